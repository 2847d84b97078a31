"""What stands in the way of approving a file: the findings that expose people, and the thresholds missed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.auditing.counts.count_input import small_below
from workbench.auditing.finding import NOT_EXAMINED, SAFE_HARBOR, TEXT_INFERENCE, Finding, Threat
from workbench.auditing.run_audit import AuditResult
from workbench.auditing.verdict import inconclusive_sentences
from workbench.core.i18n.translation import _, clauses, joined, number
from workbench.pii.grades import Grade
from workbench.pii.pii_type import PiiType
from workbench.project.settings.audit import AuditSettings
from workbench.project.settings.recipient import Recipient, k_for

# The concerns that are no finding's.
GROUP_SIZE, DIVERSITY, INCONCLUSIVE = "group_size", "diversity", "inconclusive"
# One look-up is the auditor's own experiment, and says nothing of how many people are at risk.
LOOKUP = "lookup"
# The field's names for these findings say nothing in a list that a manager reads.
_PLAIN_TITLES = {
    _("Prosecutor risk"): _("Rows that can be picked out"),
    _("Homogeneous classes"): _("Groups that share one value"),
    _("Shift in belief"): _("Private values made easier to guess"),
    _("Isolation"): _("Rows that their numbers set apart"),
}


@dataclass(frozen=True)
class Concern:
    # Never translated: the user accepts it by this name.
    name: str
    title: str
    threat: Threat
    grade: Grade
    sentence: str
    # Whether it calls for refusal. A lesser one can be answered by conditions on the recipient.
    grave: bool
    # How many rows it reaches, to tell whether it has grown since it was accepted.
    extent: int = 0
    # The officer's reason for accepting it, or None while it is open.
    reason: str | None = None
    # As for a finding.
    proviso: str = ""
    brief: str = ""

    @property
    def lead(self) -> str:
        return self.brief or self.sentence


def needed_k(settings: AuditSettings) -> int:
    """The smallest group that approval takes: the audience's, and the usual one where nothing was chosen."""
    asked = settings.thresholds
    chosen = small_below(settings, otherwise=1 if asked.max_average_risk else k_for(None))
    return max(chosen, k_for(settings.audience)) if settings.audience else chosen


def concerns_of(audited: AuditResult) -> list[Concern]:
    """The gravest first. Findings that share a name make one concern, since they are accepted together."""
    public = audited.audit_input.settings.audience is Recipient.PUBLIC
    by_name: dict[str, Concern] = {}
    for each in (*_of_findings(audited), *_of_thresholds(audited)):
        if first := by_name.get(each.name):
            title = first.title if first.title == each.title else clauses([first.title, each.title])
            worse, lesser = sorted((first, each), key=lambda c: (not c.grave, bool(c.proviso)))
            sentence = f"{worse.sentence} {lesser.sentence}"
            each = replace(worse, title=title, sentence=sentence, extent=first.extent + each.extent)
            each = replace(each, grade=max(worse.grade, lesser.grade))
        # No condition binds the public.
        by_name[each.name] = replace(each, grave=each.grave or public)
    if GROUP_SIZE in by_name and audited.audit_input.figures.k > 1:
        # Where nobody is unique, that finding only repeats that the groups are too small.
        by_name.pop("prosecutor", None)
    return sorted(by_name.values(), key=lambda concern: not concern.grave)


def _of_findings(audited: AuditResult) -> Iterator[Concern]:
    for finding in audited.findings:
        # A folder has a table's checklist only where it lists something, and without its figures.
        listed = finding.name == SAFE_HARBOR and (not finding.figures or finding.figures["safe_harbor_found"])
        if finding.grade >= Grade.EXPOSED or finding.name == NOT_EXAMINED or finding.fails or listed:
            sizes = (each.total or len(each.rows) for each in finding.listings)
            extent = sum(sizes) if finding.rows is None else len(finding.rows)
            grave = _is_grave(finding, audited)
            yield Concern(
                finding.name,
                _PLAIN_TITLES.get(finding.title, finding.title),
                finding.threat,
                finding.grade,
                finding.sentence,
                grave,
                extent,
                proviso=finding.proviso,
                brief=finding.lead,
            )
    for sentence in inconclusive_sentences(audited.findings):
        title = _("Inconclusive linkage")
        yield Concern(INCONCLUSIVE, title, Threat.LINKABILITY, Grade.MEASURED, sentence, grave=False)


def _is_grave(finding: Finding, audited: AuditResult) -> bool:
    """Conditions can answer for a better guess, but not for a person found or a value told."""
    if finding.of_histories:
        # As in a linked release, only a contract can answer for these.
        return False
    if finding.grade is Grade.EXPOSED and (found := finding.figures.get("identifiers_found")):
        # The groups cover a date that is a quasi-identifier, and are judged on their own.
        quasi = audited.audit_input.settings.quasi
        covered = all(each["kind"] == PiiType.DATES and each["column"] in quasi for each in found)
        return not covered or bool(finding.figures["identifiers_outside_table"])
    if finding.name == "homogeneity":
        # Where the leak check runs, it has the values that are told outright, and this adds narrow ranges.
        return audited.finding("leaks") is None
    return finding.name not in ("belief", "background", "isolation", TEXT_INFERENCE, LOOKUP)


def _of_thresholds(audited: AuditResult) -> Iterator[Concern]:
    audit_input = audited.audit_input
    if audit_input.original:
        return
    missed = [entry for entry in audited.verdict.thresholds if not entry.met]
    k, needed = audit_input.figures.k, needed_k(audit_input.settings)
    message = _("The file does not meet {asked}: it has {obtained}.")
    for name, title, threat, entries in (
        (GROUP_SIZE, _("Groups too small"), Threat.SINGLING_OUT, [e for e in missed if not e.on_values]),
        (DIVERSITY, _("Groups too much alike"), Threat.INFERENCE, [e for e in missed if e.on_values]),
    ):
        sentence = message.format(
            asked=joined(e.asked for e in entries), obtained=joined(e.obtained for e in entries)
        )
        extent = len(entries)
        if name == GROUP_SIZE and k < needed:
            extent += int(np.sum(audit_input.classes.sizes[audit_input.headcounts < needed]))
            if needed > small_below(audit_input.settings, otherwise=1):
                told = _too_small(audit_input.settings, k, needed)
                sentence = f"{told} {sentence}" if entries else told
        if extent:
            yield Concern(name, title, threat, Grade.MEASURED, sentence, True, extent)


def _too_small(settings: AuditSettings, k: int, needed: int) -> str:
    if settings.audience is Recipient.PUBLIC:
        message = _("The smallest group has a size of {k}, and a public file needs {needed}.")
    else:
        message = _("The smallest group has a size of {k}, and the usual minimum is {needed}.")
    return message.format(k=number(k), needed=number(needed))
