"""Runs an audit of any file, whoever made it, and collects the findings and the verdict."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import SAFE_HARBOR, Finding
from workbench.auditing.synthetic import verdict as synthetic
from workbench.auditing.verdict import AuditVerdict, judge, plain_figures, refused
from workbench.core.i18n.translation import _, listing, ngettext, number, quoted
from workbench.core.notices import Notice, Severity, notices_as_json
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.values.tail_labels import with_tails
from workbench.data.values.value_warnings import MarkerNotice, MergeNotice
from workbench.project.settings.audit import Law
from workbench.project.settings.recipient import Recipient

_MERGING = MergeNotice, MarkerNotice
# The settings for the attacker's knowledge, each with the one finding that depends on it.
_KNOWLEDGE = {
    "known": "lookup",
    "ruled_out": "background",
    "isolation_c": "isolation",
    "isolation_t": "isolation",
    "text_models": "text_inference",
}


@dataclass(frozen=True, eq=False)
class AuditResult:
    audit_input: AuditInput
    # The gravest first.
    findings: tuple[Finding, ...]
    verdict: AuditVerdict
    # About the file as a whole. Each finding has its own too.
    notices: tuple[Notice, ...]
    # The findings of each entry of the registry, which the next audit may reuse.
    by_attack: tuple[tuple[Finding, ...], ...] = ()

    def finding(self, name: str) -> Finding | None:
        return next((finding for finding in self.findings if finding.name == name), None)

    @property
    def law_applied(self) -> Law:
        """HIPAA only where its checklist was run, which it is not on a synthetic table."""
        checked = self.finding(SAFE_HARBOR) or self.audit_input.folder_path
        return self.audit_input.settings.law if checked else Law.GDPR

    def all_notices(self) -> list[Notice]:
        own = (notice for finding in self.findings for notice in finding.notices)
        return list({notice.text: notice for notice in (*self.notices, *own)}.values())

    def summary(self) -> dict[str, Any]:
        return {
            **(
                {"rows": self.audit_input.table.rows}
                if self.audit_input.original
                else plain_figures(self.audit_input)
            ),
            **{key: figure for found in self.by_attack for f in found for key, figure in f.figures.items()},
            "verdict": self.verdict.sentence,
            "meets_thresholds": self.verdict.met,
            "passes": self.verdict.passes,
            "findings": [finding.summary() for finding in self.findings],
            # A finding covers the suppressed rows too, but a script may read only the notices.
            **notices_as_json([*self.all_notices(), *_suppressed_row_notices(self.audit_input)]),
        }


def audit(
    audit_input: AuditInput, cancel: TaskContext = NEVER, before: AuditResult | None = None
) -> AuditResult:
    """Where only the attacker's knowledge has changed since `before`, all else is taken from it."""
    # SciPy's solver is slow to import, and most runs audit nothing.
    from workbench.auditing.counts.count_input import by_counts

    audit_input.prepare(cancel)
    audit_input = by_counts(audit_input, cancel)
    kept: dict[int, tuple[Finding, ...]] = {}
    if before and only_knowledge_differs(before.audit_input, audit_input):
        was, now = vars(before.audit_input.settings), vars(audit_input.settings)
        due = {name for setting, name in _KNOWLEDGE.items() if was[setting] != now[setting]}
        for position, found in enumerate(before.by_attack):
            if found and due.isdisjoint(finding.name for finding in found):
                kept[position] = found
        audit_input, notices = before.audit_input.with_settings(audit_input.settings), before.notices
    else:
        usual = synthetic.notices if audit_input.original else _notices
        notices = (*audit_input.notices, *(audit_input.own_notices() or usual(audit_input)))
    by_attack = []
    for position, attack in enumerate(audit_input.attacks):
        cancel.check(position / len(audit_input.attacks))
        by_attack.append(kept.get(position) or tuple(attack(audit_input, cancel)))
    hipaa = audit_input.settings.law is Law.HIPAA
    findings = [finding for found in by_attack for finding in found if hipaa or finding.name != SAFE_HARBOR]
    findings.sort(key=lambda finding: -finding.urgency)
    audited = AuditResult(
        audit_input, tuple(findings), judge(audit_input, findings), notices, tuple(by_attack)
    )
    return _failed_if_refused(audited)


def _failed_if_refused(audited: AuditResult) -> AuditResult:
    """A file can meet its thresholds and still give people away, and then it does not pass."""
    # The concerns are read from a finished audit, so their module imports this one.
    from workbench.auditing.decision.concerns import concerns_of

    verdict, audit_input = audited.verdict, audited.audit_input
    if not (verdict.passes and (grave := [c for c in concerns_of(audited) if c.grave])):
        return audited
    public = audit_input.settings.audience is Recipient.PUBLIC
    if failing := [concern for concern in grave if public or not concern.proviso]:
        return replace(audited, verdict=refused(audit_input, verdict, failing[0].lead))
    sentence = " ".join([verdict.sentence, *dict.fromkeys(concern.proviso for concern in grave)])
    return replace(audited, verdict=replace(verdict, sentence=sentence))


def only_knowledge_differs(one: AuditInput, other: AuditInput) -> bool:
    inputs = [
        field.name for field in fields(AuditInput) if field.init and field.name not in ("settings", "notices")
    ]
    knowledge = {setting: getattr(other.settings, setting) for setting in _KNOWLEDGE}
    same_inputs = all(getattr(one, name) == getattr(other, name) for name in inputs)
    plain = type(one) is type(other) is AuditInput
    return plain and same_inputs and replace(one.settings, **knowledge) == other.settings


def _notices(audit_input: AuditInput) -> Iterator[Notice]:
    table, settings = audit_input.table, audit_input.settings
    yield from table.notices
    # The audit merges no spellings of a quasi-identifier, and says so below. Nor does it merge marks such as
    # NULL, so listing one as missing would change no class.
    quasi = (with_tails(table.column(column.name), column) for column in audit_input.quasi)
    told = (notice for column in (*quasi, *audit_input.sensitive) for notice in column.notices)
    yield from (notice for notice in told if audit_input.ours or not isinstance(notice, _MERGING))
    if empty := [column.name for column in audit_input.sensitive if not column.present]:
        message = _(
            "No row shows a value of {names}, which makes ℓ 0 and t 1. "
            "To measure the other columns, do not name these as sensitive."
        )
        yield Notice(message.format(names=listing(map(quoted, empty))), Severity.WARNING)
    smallest = audit_input.classes.sizes.min()
    yield from _as_written_notices(audit_input)
    if 0 < table.skipped < smallest:
        message = _(
            "Empty rows were skipped. If they are people whose values are all missing, "
            "they form a class of their own, and k is {k} at most."
        )
        yield Notice(message.format(k=number(table.skipped)), Severity.WARNING)
    counted = (
        *settings.quasi,
        *settings.sensitive,
        *settings.pseudonyms,
        *settings.identifiers,
        settings.person,
    )
    if others := [c.name for c in table.columns if c.name not in counted and c.distinct > 1]:
        message = _(
            "Not counted in the classes: {names}. If an outsider knows these, the risk is higher than shown."
        )
        yield Notice(message.format(names=listing(map(quoted, others))), Severity.WARNING)


def _as_written_notices(audit_input: AuditInput) -> Iterator[Notice]:
    for written, typed in zip(audit_input.written_quasi, audit_input.quasi, strict=True):
        if written.distinct <= typed.distinct:
            continue
        meaning = written.by_value(typed.codes)
        alike = np.flatnonzero(np.bincount(meaning).take(meaning) > 1)
        if written.name in audit_input.contents().stored:
            message = _(
                "{where}: some values are declared missing but are still in the file, so each counts as "
                "written. To hide them, replace them with one code or with an empty value."
            )
        else:
            message = _(
                "{where}: spellings that may mean the same count as different values, since a reader can "
                "tell them apart: {values}. If they do mean the same, write them alike."
            )
        rarest = alike.take(np.argsort(written.counts.take(alike), kind="stable")).tolist()
        yield Notice(message.format(where=written.where, values=written.cite(rarest)), Severity.WARNING)


def _suppressed_row_notices(audit_input: AuditInput) -> Iterator[Notice]:
    for name, spread in audit_input.suppressed.sensitive.items():
        if showing := int(spread.present.sum()):
            message = ngettext(
                "{count} suppressed row still shows its {column} (ℓ = {l}). "
                "Someone who rules out the other rows can reach it.",
                "{count} suppressed rows still show their {column} (ℓ = {l}). "
                "Someone who rules out the other rows can reach them.",
                showing,
            )
            text = message.format(count=number(showing), column=quoted(name), l=int(spread.distinct[0]))
            yield Notice(text, Severity.WARNING)
