"""Whether an audited file meets its thresholds, and what a reader must hear first."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import NOT_EXAMINED, Finding
from workbench.auditing.synthetic import verdict as synthetic
from workbench.core.i18n.translation import _, joined, ngettext, number, number_rounded_up, percent, quoted
from workbench.core.notices import Severity
from workbench.pii.grades import Grade
from workbench.privacy.average_risk import average_risk
from workbench.privacy.model import TOLERANCE


@dataclass(frozen=True)
class ThresholdResult:
    """One threshold, and the file's figure against it."""

    asked: str
    obtained: str
    met: bool
    # Whether it is about the sensitive values in a class, and not the class's size.
    on_values: bool = False


@dataclass(frozen=True)
class AuditVerdict:
    sentence: str
    # None where no threshold was chosen. A file can meet its thresholds and still name everybody.
    met: bool | None
    severity: Severity
    thresholds: tuple[ThresholdResult, ...]
    # False where someone is identified or part of the file was not examined. Otherwise it is as `met`,
    # unless the audit refuses the file for giving people away.
    passes: bool | None


def plain_figures(audit_input: AuditInput) -> dict[str, Any]:
    sizes, headcounts = audit_input.classes.sizes, audit_input.headcounts
    return {
        "rows": audit_input.table.rows,
        "suppressed": audit_input.table.rows - int(sizes.sum()),
        "classes": len(sizes),
        "uniques": int(sizes[headcounts == 1].sum()),
        **audit_input.figures.worst(),
        "max_risk": 1 / int(headcounts.min()),
        "average_risk": average_risk(sizes, headcounts),
        **audit_input.own_figures,
    }


def figure_lines(audit_input: AuditInput, findings: Sequence[Finding]) -> list[tuple[str, str]]:
    return list(figure_lines_by_key(audit_input, findings).values())


def figure_lines_by_key(
    audit_input: AuditInput, findings: Sequence[Finding] = ()
) -> dict[str, tuple[str, str]]:
    figures = {key: figure for finding in findings for key, figure in finding.figures.items()}
    if audit_input.original:
        return synthetic.figure_lines({**figures, "rows": audit_input.table.rows})
    figures |= plain_figures(audit_input)
    expected = partial(number, decimals=1)
    person = audit_input.settings.person
    k = _("k: people in the smallest class") if person else _("k: rows in the smallest class")
    lines = (
        ("rows", _("Rows"), number),
        ("people", _("People"), number),
        ("suppressed", _("Suppressed rows (all *)"), number),
        ("classes", _("Equivalence classes"), number),
        ("uniques", _("Unique rows"), number),
        ("k", k, number),
        ("l", _("ℓ: fewest sensitive values in a class"), number),
        ("entropy_l", _("Entropy ℓ"), number),
        ("t", _("t: farthest class from the whole file"), number_rounded_up),
        ("max_risk", _("Highest re-identification risk"), percent),
        ("average_risk", _("Average re-identification risk"), percent),
        ("expected_reidentifications", _("Expected re-identifications"), expected),
        ("expected_reidentifications_household", _("Expected re-identifications, by household"), expected),
    )
    return {
        key: (audit_input.figure_labels.get(key, label), show(figures[key]))
        for key, label, show in lines
        if figures.get(key) is not None
    }


def judge(audit_input: AuditInput, findings: Sequence[Finding]) -> AuditVerdict:
    """`findings` have the gravest first."""
    if audit_input.original:
        return _judge_synthetic(audit_input, findings)
    results, file = _check_thresholds(audit_input), audit_input.name
    if audit_input.table.origin.path is None:
        # The name is a phrase such as "the release", and it opens the sentence.
        file = file[:1].upper() + file[1:]
    missed = [entry for entry in results if not entry.met]
    told = missed or results
    if not results:
        sentence = _("{file} has k = {obtained} on the named quasi-identifiers.")
    elif missed:
        sentence = _("{file} does not meet {asked} on the named quasi-identifiers: it has {obtained}.")
    else:
        sentence = ngettext(
            "{file} meets the chosen threshold, {asked}, on the named quasi-identifiers: it has {obtained}.",
            "{file} meets the chosen thresholds, {asked}, on the named quasi-identifiers: it has {obtained}.",
            len(results),
        )
    obtained = joined(entry.obtained for entry in told) or number(audit_input.figures.k)
    parts = [sentence.format(file=file, asked=joined(entry.asked for entry in told), obtained=obtained)]
    gravest = max((finding.grade for finding in findings), default=Grade.NOT_TESTED)
    unread = unread_sentences(findings)
    failing = [finding.sentence for finding in findings if finding.fails]
    parts = [*unread, *failing, *parts]
    if gravest is Grade.IDENTIFIED:
        parts = [findings[0].lead, _("No threshold makes up for that."), *parts]
    elif exposing := sum(finding.grade is Grade.EXPOSED for finding in findings):
        message = ngettext("{count} finding exposes people.", "{count} findings expose people.", exposing)
        parts.append(message.format(count=exposing))
    doubt = inconclusive_sentences(findings)
    withheld = gravest is Grade.IDENTIFIED or bool(unread or failing)
    if withheld and results:
        parts.insert(0, _does_not_pass(audit_input))
    if missed or gravest is Grade.IDENTIFIED or ((unread or failing) and results):
        severity = Severity.ERROR
    else:
        severity = Severity.WARNING if gravest is Grade.EXPOSED or doubt or unread else Severity.INFO
    met = not missed if results else None
    return AuditVerdict(" ".join([*parts, *doubt]), met, severity, results, False if withheld else met)


def refused(audit_input: AuditInput, verdict: AuditVerdict, reason: str) -> AuditVerdict:
    """The verdict on a file that would have passed but for `reason`."""
    parts = [_does_not_pass(audit_input), reason, *([verdict.sentence] if verdict.thresholds else [])]
    return replace(verdict, sentence=" ".join(parts), severity=Severity.ERROR, passes=False)


def _does_not_pass(audit_input: AuditInput) -> str:
    return _("The folder does not pass.") if audit_input.folder_path else _("The file does not pass.")


def _judge_synthetic(audit_input: AuditInput, findings: Sequence[Finding]) -> AuditVerdict:
    """Chance is the threshold of a synthetic table, so it passes or fails whatever else was asked."""
    exposing, unread = synthetic.exposing_findings(findings), unread_sentences(findings)
    passes = not (exposing or unread)
    if passes:
        warnings = [finding.sentence for finding in findings if finding.grade is Grade.EXPOSED]
        parts = [
            _("The synthetic table passes these tests."),
            synthetic.all_clear(audit_input, findings),
            *warnings,
        ]
        severity = Severity.WARNING if warnings else Severity.INFO
    else:
        parts = [_("The file does not pass."), *(finding.sentence for finding in exposing[:1]), *unread]
        severity = Severity.ERROR
    return AuditVerdict(" ".join(parts), None, severity, (), passes)


def unread_sentences(findings: Sequence[Finding]) -> list[str]:
    """What to say of the parts of the file that were not examined, if there are any."""
    return [finding.sentence for finding in findings if finding.name == NOT_EXAMINED]


def inconclusive_sentences(findings: Sequence[Finding]) -> list[str]:
    """Warns if the linkage attack could not read some labels, so that its failure is not taken for safety."""
    figures = next((f.figures for f in findings if "possible_unique_matches" in f.figures), None)
    if figures is None or any(finding.grade is Grade.IDENTIFIED for finding in findings):
        return []
    if (possible := figures["possible_unique_matches"]) <= figures["unique_matches"]:
        return []
    message = ngettext(
        "The linkage attack is inconclusive: {count} row may fit one person alone.",
        "The linkage attack is inconclusive: up to {count} rows may each fit one person alone.",
        possible,
    )
    return [message.format(count=number(possible))]


def _check_thresholds(audit_input: AuditInput) -> tuple[ThresholdResult, ...]:
    asked, figures = audit_input.settings.thresholds, plain_figures(audit_input)
    results = []
    for key, threshold, name, at_least in (
        ("k", asked.k, "k", True),
        ("l", asked.l, "ℓ", True),
        ("t", asked.t, "t", False),
        ("max_risk", asked.max_risk, _("highest risk"), False),
        ("average_risk", asked.max_average_risk, _("average risk"), False),
    ):
        if threshold is None:
            continue
        wording, figure = f"{name} {'≥' if at_least else '≤'} {number(threshold, 9)}", figures[key]
        if figure is None:
            lacking = _("no sensitive column to measure {name} on").format(name=name)
            results.append(ThresholdResult(wording, lacking, False, True))
        else:
            met = figure >= threshold if at_least else figure <= threshold + TOLERANCE
            obtained = f"{name} = {number_rounded_up(figure, 4)}"
            results.append(ThresholdResult(wording, obtained, bool(met), key in ("l", "t")))
    return (*results, *_by_people(audit_input))


def _by_people(audit_input: AuditInput) -> list[ThresholdResult]:
    """A class of one person's five rows does not meet k = 5, whether or not the auditor knew of it."""
    # The leak check is slow to import, and most runs audit nothing.
    from workbench.auditing.leaks import people_in_classes

    asked = audit_input.fewest_asked
    if not 1 < asked <= audit_input.figures.k or not (found := people_in_classes(audit_input)):
        return []
    if (fewest := int(found.counts.min())) >= asked:
        return []
    wording = _("k ≥ {k} people").format(k=number(asked))
    obtained = _("k = {k} when people are counted by {column}")
    return [ThresholdResult(wording, obtained.format(k=number(fewest), column=quoted(found.column)), False)]
