"""The recipient's edition of a report, built from a `RecipientSummary`. It shows no cell or small count."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from workbench.auditing.decision.record import Decision
from workbench.auditing.finding import Threat
from workbench.auditing.run_audit import AuditResult, audit
from workbench.auditing.verdict import plain_figures, unread_sentences
from workbench.core.blocks import BoldCell, Paragraph, TableBlock
from workbench.core.i18n.translation import _, clauses, labelled, listing, number, percent, quoted
from workbench.core.notices import Severity
from workbench.core.tasks import TaskContext
from workbench.pii.grades import Grade
from workbench.privacy.roles import Role
from workbench.project.settings.recipient import k_for
from workbench.project.settings.report import Edition, ReportDetails
from workbench.report import cover
from workbench.report.document import Block, Bullets, Report, ReportSection, VerdictBlock, shorten
from workbench.report.findings import general_limits, grade_mark
from workbench.report.leaks import accepted_section, accepted_sentence
from workbench.report.provenance import Fingerprint, provenance_section
from workbench.report.recipient_summary import SMALL_COUNT, RecipientSummary
from workbench.report.terms import glossary, missing_value_rules, preset_source, role_name


def recipient_report(
    file: RecipientSummary, details: ReportDetails, cancel: TaskContext, decision: Decision | None = None
) -> Report:
    # Only this audit's grades and large counts are used, since a finding's sentence may hold a small count.
    own_audit = audit(file.audit_input, cancel)
    file = replace(file, audit_input=own_audit.audit_input)
    attacker = cover.default_attacker(file.audit_input.settings.quasi)
    described, given = Fingerprint(_("The file described"), "", file.sha256), file.audit_input.settings
    return Report(
        _("Data release report") if file.checked else _("Disclosure risk audit"),
        cover.with_date(_("For the recipient of the file")),
        Edition.RECIPIENT,
        cover.cover(
            details,
            attacker,
            cover.with_refusal(recipient_verdict(file, own_audit), decision),
            {_("This file"): recipient_answers(file, own_audit)},
            [described],
            decision=decision,
            audience=given.audience,
            law=own_audit.law_applied,
        ),
        [
            *cover.details_in_full(details, decision),
            *accepted_section(file.accepted, partial(shown_count, file), in_full=False),
            *file_sections(file, own_audit),
            *general_sections(),
            provenance_section([described]),
            glossary(),
        ],
        annexes=True,
    )


def file_sections(file: RecipientSummary, own_audit: AuditResult) -> list[ReportSection]:
    return [_columns(file), _thresholds(file, own_audit), _findings(file, own_audit)]


def general_sections() -> list[ReportSection]:
    return [
        ReportSection(_("Missing values"), [missing_value_rules()]),
        ReportSection(_("What this edition does not tell"), [Bullets(list(_omissions()))]),
        ReportSection(_("What was not tested"), [Bullets(general_limits())]),
    ]


def _smallest_shown(file: RecipientSummary) -> int:
    return max(SMALL_COUNT, file.audit_input.settings.thresholds.k or 0)


def shown_count(file: RecipientSummary, count: int) -> str:
    small = _smallest_shown(file)
    return number(count) if count >= small else _("fewer than {count}").format(count=number(small))


def recipient_verdict(file: RecipientSummary, own_audit: AuditResult) -> VerdictBlock:
    grade = cover.worst_grade(own_audit.findings)
    fails = any(finding.fails for finding in own_audit.findings)
    lead, severity = cover.headline(grade, own_audit.verdict.met and not fails)
    parts = []
    audience = file.audit_input.settings.audience
    too_small = audience and not file.checked and own_audit.audit_input.figures.k < k_for(audience)
    if too_small and severity is not Severity.ERROR:
        parts.append(lead)
        message = _("The file has groups below the {k} that its audience needs.")
        lead, severity = message.format(k=number(k_for(audience))), Severity.ERROR
    if grade is Grade.IDENTIFIED:
        parts.append(_("It holds values that identify people directly. No threshold makes up for that."))
    if file.checked:
        parts.append(_("An independent check of the written file confirmed every threshold."))
    parts += accepted_sentence(file.accepted)
    parts.append(
        _(
            "This edition tells only what the file itself shows. It leaves out every test against other "
            "files, and does not say that those found nothing."
        )
    )
    unread = [_("It holds more than its table, and not all of that could be examined.")]
    told = unread if unread_sentences(own_audit.findings) else []
    return cover.with_unexamined(VerdictBlock(lead, severity, parts), told, own_audit.verdict.met)


def recipient_answers(file: RecipientSummary, own_audit: AuditResult) -> dict[Threat, BoldCell]:
    figures = plain_figures(file.audit_input)
    k = (file.audit_input.settings.thresholds.k or 1) if file.counts_people else figures["k"]
    if k >= _smallest_shown(file) or file.counts_people:
        people = file.counts_people or file.audit_input.counts_people
        size = (
            _("Every group has at least {k} people.") if people else _("Every group has at least {k} rows.")
        )
        size = size.format(k=number(k))
        guess = _("A guess within a group is right {worst} of the time at worst.").format(
            worst=percent(1 / k)
        )
    else:
        size = _("The smallest group has fewer than {k} members.").format(k=number(_smallest_shown(file)))
        guess = _("In that group, a guess is right more than {share} of the time.")
        guess = guess.format(share=percent(1 / _smallest_shown(file)))
    if figures["l"] is None and file.perturbed:
        values = _("The sensitive values were changed at random, so the file does not show their diversity.")
    elif figures["l"] is None:
        values = _("No column was named as sensitive.")
    elif figures["l"] > 1:
        values = _("Every group has at least {l} different sensitive values.").format(l=number(figures["l"]))
    else:
        values = _("Not every group has different sensitive values.")
    answers = {}
    for threat, text in zip(Threat, (size, guess, values), strict=True):
        grade = cover.worst_grade([finding for finding in own_audit.findings if finding.threat is threat])
        grade = max(grade, Grade.MEASURED)
        if threat is Threat.INFERENCE and figures["l"] is None and grade is Grade.MEASURED:
            grade = Grade.NOT_TESTED
        titles = [f.title for f in own_audit.findings if f.threat is threat and f.grade is grade]
        reason = _("See “{test}”.").format(test=titles[0]) if grade >= Grade.EXPOSED else ""
        answers[threat] = BoldCell(
            cover.reply_word(grade), f"{text} {reason}".strip(), cover.severity_of(grade)
        )
    return answers


def _columns(file: RecipientSummary) -> ReportSection:
    settings = file.audit_input.settings
    roles = {
        **dict.fromkeys((*settings.identifiers, *settings.pseudonyms), Role.IDENTIFIER),
        **dict.fromkeys(settings.quasi, Role.QUASI),
        **dict.fromkeys((*settings.sensitive, *file.perturbed), Role.SENSITIVE),
    }
    other = Role.INSENSITIVE if file.checked else None
    lines = [[shorten(name), role_name(Role.IDENTIFIER), _("Pseudonyms")] for name in file.pseudonyms]
    for name in (name for name in file.audit_input.table.names if name not in file.joined):
        lines.append([shorten(name), role_name(roles.get(name, other)), file.treatments.get(name, "")])
    width = 3 if any(line[2] for line in lines) else 2
    grid = TableBlock(
        "", [_("Column"), _("Role"), _("Released as")][:width], [line[:width] for line in lines]
    )
    return ReportSection(_("Columns and their roles"), [grid])


def _thresholds(file: RecipientSummary, own_audit: AuditResult) -> ReportSection:
    audit_input = file.audit_input
    blocks: list[Block] = [Paragraph(_("No threshold was chosen."))]
    if file.checked:
        message = _(
            "The file meets {thresholds}. It was read back and measured by code that shares nothing with "
            "the search that made it."
        )
        blocks = [Paragraph(message.format(thresholds=file.checked))]
        if file.perturbed:
            message = _("The thresholds hold for the true values of {names}, before the random changes.")
            blocks.append(Paragraph(message.format(names=listing(map(quoted, file.perturbed)))))
    elif held := own_audit.verdict.thresholds:
        missed = BoldCell(_("Not met"), severity=Severity.ERROR)
        blocks = [
            TableBlock(
                "", [_("Threshold"), _("Status")], [[h.asked, _("Met") if h.met else missed] for h in held]
            )
        ]
    blocks += preset_source(audit_input.settings.thresholds)
    lines = [
        [_("Rows"), shown_count(file, audit_input.table.rows)],
        [_("Equivalence classes"), shown_count(file, len(audit_input.classes))],
        [_("Rows in the smallest class"), shown_count(file, int(audit_input.classes.sizes.min()))],
    ]
    return ReportSection(
        _("Thresholds and figures"), [*blocks, TableBlock("", [_("Figure"), _("Value")], lines)]
    )


def _findings(file: RecipientSummary, own_audit: AuditResult) -> ReportSection:
    """The findings that need no other file, with the grades and counts that the recipient could reproduce."""
    lines: list[list[str | BoldCell]] = []
    for finding in own_audit.findings:
        if finding.grade is not Grade.NOT_TESTED:
            reached = []
            if people := finding.figures.get("people_singled_out"):
                reached.append(labelled(_("People"), shown_count(file, people)))
            if finding.rows is not None and len(finding.rows):
                reached.append(labelled(_("Rows"), shown_count(file, len(finding.rows))))
            lines.append([finding.title, finding.threat.word, grade_mark(finding), clauses(reached)])
    return ReportSection(
        _("Findings"), [TableBlock("", [_("Test"), _("Question"), _("Result"), _("Reaches")], lines)]
    )


def _omissions() -> Iterator[str]:
    yield _("Which rows or groups are most at risk, and any count that is small.")
    yield _(
        "Anything about the data that the file was made from, such as whether rows were left out. If any "
        "were, they are the unusual ones, and the file under-represents rare groups."
    )
    yield _(
        "How the values were grouped. Where a column mixes fine and coarse labels, a count of the fine ones "
        "is too low, and the coarse ones may protect less than they seem to."
    )
    yield _("The attacks, warnings and checks in detail. Those are in the internal edition.")
