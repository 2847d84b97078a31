"""The internal edition of a release's report: how the release was made, its checks, risk and loss."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.export import ExportResult
from workbench.anonymize.leaks.repair_notes import RepairNote
from workbench.anonymize.redaction_notices import redaction_sentence
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.search.methods import RECIPES
from workbench.anonymize.views.distributions import shown
from workbench.anonymize.views.recipient_loss import recipient_loss
from workbench.anonymize.views.suppression_bias import suppressed_groups
from workbench.auditing.decision.answers import standing_figures
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import Threat
from workbench.auditing.missing_marks import missing_marks_table
from workbench.auditing.own_release import original_for_audit, release_for_audit
from workbench.auditing.run_audit import AuditResult, audit
from workbench.auditing.verdict import figure_lines_by_key
from workbench.core.blocks import BoldCell, Paragraph, TableBlock, bar_chart
from workbench.core.i18n.translation import _, clauses, joined, listing, number, percent, quoted
from workbench.core.notices import warnings_among
from workbench.core.tasks import TaskContext
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.privacy.size_bands import band_starts, rows_by_band
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.report import Edition
from workbench.project.settings.settings import RecodingMethod
from workbench.report import cover
from workbench.report.document import Block, Bullets, FieldList, Report, ReportSection, fit_to_page, shorten
from workbench.report.findings import findings_section, notices_section, unique_notices, untested_section
from workbench.report.internal_audit import missing_values_section
from workbench.report.leaks import accepted_section, accepted_sentence, repairs_section
from workbench.report.provenance import Fingerprint, provenance_section
from workbench.report.terms import glossary, role_name
from workbench.report.usefulness import usefulness_section
from workbench.transforms.rescaling import Rescaling


def release_report(
    result: AnonymizationResult,
    exported: ExportResult,
    name: str,
    files: Sequence[Fingerprint],
    cancel: TaskContext,
) -> Report:
    before, after = audit(original_for_audit(result), cancel), audit(release_for_audit(result), cancel)
    details, quasi = result.settings.report, list(result.labels)
    of_files = (notice for file in files for notice in file.notices)
    # The repairs have a section of their own.
    own = (notice for notice in result.notices if not isinstance(notice, RepairNote))
    notices = unique_notices([*own, *exported.notices, *after.all_notices(), *of_files])
    prepared = PreparedTable(result.source)
    loses = recipient_loss(prepared, result, cancel).sentence
    summary = list(_summary_sentences(result, loses))
    verdict = cover.audit_verdict(after.findings, True, summary, len(warnings_among(notices)))
    columns: dict[str, Mapping[Threat, object]] = {
        _("Before, without identifiers"): standing_figures(before),
        _("After"): _answers(after),
    }
    marks = missing_marks_table(
        result.source.column,
        (hierarchy.column for hierarchy in result.hierarchies.values()),
        (prepared.counted_column(result.settings, column) for column in result.classes.sensitive),
    )
    return Report(
        _("Data release report"),
        cover.with_date(
            _("{release}, made from {input}").format(release=name, input=result.source.origin.name)
        ),
        Edition.INTERNAL,
        cover.cover(
            details,
            cover.default_attacker(quasi),
            verdict,
            columns,
            [Fingerprint(_("Release"), name, exported.sha256)],
            audience=result.settings.recipient,
        ),
        [
            *cover.details_in_full(details),
            *accepted_section(result.leaks),
            *making_sections(result),
            checks_section(exported.checks),
            *outcome_sections(prepared, result, before, after, cancel),
            *usefulness_section(prepared, result.settings, cancel),
            missing_values_section(marks),
            notices_section(notices),
            untested_section(after, list(release_limits(result))),
            provenance_section(files),
            glossary(),
        ],
        annexes=True,
    )


def _answers(after: AuditResult) -> dict[Threat, BoldCell]:
    """Each answer has the figure that the column before it has, so that the two compare."""
    figures = standing_figures(after)
    return {
        threat: cell if figures[threat] in cell.text else replace(cell, text=f"{cell.text} {figures[threat]}")
        for threat, cell in cover.answers(Assessment(after)).items()
    }


def making_sections(result: AnonymizationResult) -> Iterator[ReportSection]:
    """What was done to the table's own columns."""
    yield _roles_section(result)
    yield from repairs_section(result)
    if result.own_generalisations:
        yield _hierarchies_section(result)
        yield _method_section(result)
    yield from _perturbation_section(result)


def outcome_sections(
    prepared: PreparedTable,
    result: AnonymizationResult,
    before: AuditResult,
    after: AuditResult,
    cancel: TaskContext,
) -> Iterator[ReportSection]:
    """What that gained, and what it cost."""
    yield _comparison_section(before, after, result.settings.privacy.k)
    yield findings_section(after, before)
    yield _loss_section(result)
    yield _suppression_section(prepared, result, cancel)


def _summary_sentences(result: AnonymizationResult, loses: str) -> Iterator[str]:
    settings = result.settings
    yield cover.smallest_group(result.figures.k, people=settings.person is not None)
    yield _("An independent check of the written file confirmed every threshold.")
    yield _("It keeps {kept} of {rows} rows and loses {loss} of their detail.").format(
        kept=number(result.rows_out), rows=number(result.source.rows), loss=percent(result.loss)
    )
    yield loses
    yield from accepted_sentence(result.leaks)
    if settings.person is not None:
        yield _("The findings below count people. The chart of class sizes counts rows.")
    if RECIPES[settings.method].overlapping:
        yield _("Someone who knows the method can narrow its labels, and learn more than the figures say.")


def _perturbation_section(result: AnonymizationResult) -> Iterator[ReportSection]:
    if not result.linkages:
        return
    introduction = _(
        "The attacker knows a person's quasi-identifiers and true values, and takes the row of their class "
        "with the nearest values. Whoever has the project's key and a guess at a row can test that guess."
    )
    header = [_("Column"), _("Values changed"), _("Rows linked"), _("Rows linked with no change")]
    lines = [
        [
            shorten(joined(each.columns)),
            *map(percent, (each.changed_share, each.linked_share, each.linked_share_unperturbed)),
        ]
        for each in result.linkages
    ]
    yield ReportSection(_("Random changes"), [Paragraph(introduction), TableBlock("", header, lines)])


def checks_section(checks: Sequence[ThresholdCheck]) -> ReportSection:
    introduction = _(
        "The written file was read back and measured by code that shares nothing with the search. "
        "It took its name only after every check had passed."
    )
    lines = [[c.subject, c.asked, c.obtained, c.status, c.checker] for c in checks]
    header = [_("Check"), _("Asked"), _("Obtained"), _("Status"), _("Checked by")]
    return ReportSection(_("Independent checks"), [Paragraph(introduction), TableBlock("", header, lines)])


def _comparison_section(before: AuditResult, after: AuditResult, k: int) -> ReportSection:
    earlier, later = (
        dict(figure_lines_by_key(before.audit_input).values()),
        figure_lines_by_key(after.audit_input),
    )
    # Our own releases leave suppressed rows out, so none is all *.
    later.pop("suppressed", None)
    lines = [[name, earlier.get(name, ""), figure] for name, figure in later.values()]
    sizes = {_("Before"): before.audit_input.classes.sizes, _("After"): after.audit_input.classes.sizes}
    starts = band_starts(k, max(int(each.max()) for each in sizes.values()))
    labels = [
        number(start) if end == start + 1 else f"{number(start)}–{number(end - 1)}"
        for start, end in pairwise(starts)
    ]
    bars = bar_chart(
        _("Rows by the size of their class"),
        [*labels, _("{size} or more").format(size=number(starts[-1]))],
        {name: rows_by_band(each, starts) for name, each in sizes.items()},
        _("Class size"),
        _("Rows"),
    )
    return ReportSection(_("Before and after"), [TableBlock("", [_("Figure"), *sizes], lines), bars])


def release_limits(result: AnonymizationResult) -> Iterator[str]:
    if result.pseudonymised:
        yield _(
            "Pseudonyms. Their key, their look-up table or another file that has them links rows to people."
        )
    yield _("Other releases of the same people. Two that each meet their thresholds may fail them together.")


def _roles_section(result: AnonymizationResult) -> ReportSection:
    settings, names = result.settings, result.without_joined(result.source).names
    lines = [
        [shorten(name), role_name(settings.column(name).role), _treatment(result, name)]
        for name in names
        if settings.column(name).role
    ]
    blocks: list[Block] = [TableBlock("", [_("Column"), _("Role"), _("Released as")], lines)]
    if untagged := settings.columns_with_role(None, names):
        message = _("With no role, and so not released: {names}.")
        blocks.append(Paragraph(message.format(names=listing(map(quoted, untagged), most=60))))
    return ReportSection(_("Columns and their roles"), blocks)


def _treatment(result: AnonymizationResult, name: str) -> str:
    applied = result.transforms_of(name)
    parts = [transform.describe() for transform in applied]
    if name in result.generalisations:
        parts.insert(0, result.generalisations[name].describe())
    return clauses(parts) or (_("exact values") if name in result.carried else _("not released"))


def _hierarchies_section(result: AnonymizationResult) -> ReportSection:
    lines = [
        [
            shorten(name),
            shorten(hierarchy.rule.describe()),
            " → ".join(number(level.distinct) for level in hierarchy.levels),
            _example(hierarchy),
            _("mixed") if (level := result.generalisations[name].level) is None else str(level),
        ]
        for name, hierarchy in result.hierarchies.items()
        if name not in result.joined
    ]
    header = [_("Column"), _("Rule"), _("Labels at each level"), _("The commonest value"), _("Level used")]
    introduction = _(
        "A hierarchy groups a column's values step by step, from the exact value (level 0) to *."
    )
    return ReportSection(_("Hierarchies"), [Paragraph(introduction), TableBlock("", header, lines)])


def _example(hierarchy: Hierarchy) -> str:
    commonest = int(hierarchy.column.counts.argmax())
    return shorten(" → ".join(shorten(shown(level.text(commonest)), 40) for level in hierarchy.levels))


def _method_section(result: AnonymizationResult) -> ReportSection:
    settings, recipe = result.settings, RECIPES[result.settings.method]
    limit = _("{share} of rows at most").format(
        share=percent(settings.privacy.max_suppression_percent / 100, 3)
    )
    counted = (
        _("people, told apart by {name}").format(name=quoted(settings.person))
        if settings.person
        else _("rows")
    )
    facts = [
        (_("Method"), f"{recipe.title}. {recipe.explanation}"),
        (_("Thresholds"), settings.thresholds()),
        (_("k counts"), counted),
        (_("Suppression"), limit),
        *_survey_facts(result),
    ]
    return ReportSection(_("Method"), [FieldList(facts), Bullets(list(_method_caveats(result)))])


def _survey_facts(result: AnonymizationResult) -> Iterator[tuple[str, str]]:
    if (household := result.settings.household) is not None:
        message = _("Told apart by {name}. Each is released whole or suppressed whole.")
        yield _("Households"), message.format(name=quoted(household))
    for name, applied in result.transforms.items():
        for rescaling in (transform for transform in applied if isinstance(transform, Rescaling)):
            message = _("{name} is multiplied by {factor}, so that its total is the input's.")
            if rescaling.too_few_lost:
                message = _(
                    "{name} is not rescaled, since the factor would tell the weights of fewer than k people "
                    "or households who were left out. Its total is short by their weights."
                )
            yield _("Sampling weight"), message.format(name=quoted(name), factor=number(rescaling.factor, 6))


def _method_caveats(result: AnonymizationResult) -> Iterator[str]:
    recoding, settings = result.recoding, result.settings
    allowed = {name: settings.column(name).limits.allowed(h.top) for name, h in result.hierarchies.items()}
    if all(len(levels) == 1 for levels in allowed.values()):
        yield _("The levels were set by hand.")
    elif recoding.cut_short:
        yield _("The search was cut short. The release meets the thresholds, but is not proven optimal.")
    elif recoding.optimal:
        yield _("It is proven that no other allowed choice of levels meets the thresholds and loses less.")
    elif settings.method is RecodingMethod.OPTIMAL:
        yield _(
            "There are too many choices of levels for a proof. The search ended when it found nothing better."
        )
    else:
        yield _("This method gives no proof that its release is the one that loses least.")
    if settings.method is RecodingMethod.OPTIMAL and not recoding.optimal and recoding.lower_bound:
        yield _("No choice of levels can lose under {bound}.").format(bound=percent(recoding.lower_bound))
    if RECIPES[settings.method].overlapping:
        yield _(
            "Its labels can be narrowed. The method generalises only where it must, so someone who knows it "
            "can rule values out of a label or a * (minimality and downcoding attacks). "
            "The figures in this report do not allow for that."
        )
    for name in result.redacted:
        yield redaction_sentence(result, name)
        if (chosen := settings.redaction(name)) and any(chosen.lists.values()):
            message = _(
                "In {name}, words kept by hand: {kept}. Words masked by hand or by a repair: {masked}."
            )
            yield message.format(
                name=quoted(name), kept=number(len(chosen.keep)), masked=number(len(chosen.masked))
            )
    if result.keyed:
        message = _(
            "Random changes add nothing to k, ℓ or t, which are measured on the true values of {names}."
        )
        yield message.format(names=listing(map(quoted, result.keyed)))
    yield _("In the attacks, the input's own quasi-identifiers stand for the file that an attacker holds.")
    yield _("The released rows are sorted by their text, so their order tells nothing of the input's.")


def _loss_section(result: AnonymizationResult) -> ReportSection:
    message = _(
        "The release loses {loss} of the detail in its quasi-identifiers. A cell loses the share of the "
        "column's other values that its label also covers, and a suppressed row loses everything."
    )
    columns = result.generalisations
    losses = {_("Loss"): [round(100 * column.loss, 1) for column in columns.values()]}
    blocks: list[Block] = [
        Paragraph(message.format(loss=percent(result.loss))),
        bar_chart(_("Loss by column"), list(columns), losses, _("Quasi-identifier"), _("Detail lost (%)")),
    ]
    weights = {name: result.settings.column(name).weight for name in columns}
    if len(set(weights.values())) > 1:
        named = joined(f"{quoted(name)} {number(weight)}" for name, weight in weights.items())
        blocks.append(Paragraph(_("The total is weighted: {weights}.").format(weights=named), aside=True))
    return ReportSection(_("Loss"), blocks)


def _suppression_section(
    prepared: PreparedTable, result: AnonymizationResult, cancel: TaskContext
) -> ReportSection:
    title = _("Who was suppressed")
    if not result.suppressed:
        return ReportSection(title, [Paragraph(_("No row was suppressed."))])
    rows = result.source.rows
    message = _(
        "Rows left out: {count} of {rows} ({share}). They are no random sample, but the people with unusual "
        "values. The release under-represents the groups below, which lost more than that share."
    )
    lines = [
        [g.column, shown(g.label), number(g.people), number(g.suppressed), percent(g.suppressed / g.people)]
        for g in suppressed_groups(prepared, result, cancel)
    ]
    header = [_("Column"), _("Value"), _("People"), _("Suppressed"), _("Share")]
    text = message.format(
        count=number(result.suppressed), rows=number(rows), share=percent(result.suppressed / rows)
    )
    return ReportSection(
        title, [Paragraph(text), *fit_to_page(TableBlock(_("The groups hit hardest"), header, lines))]
    )
