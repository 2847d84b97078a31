"""An audit together with the officer's record: what is still open, what is recommended, what is decided."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

from workbench.auditing.decision.answers import Answer, answers_of
from workbench.auditing.decision.concerns import Concern, concerns_of
from workbench.auditing.decision.record import AcceptedFinding, Decision, DecisionRecord, Outcome
from workbench.auditing.run_audit import AuditResult
from workbench.auditing.synthetic.verdict import all_clear
from workbench.core.errors import InputError, UnmetError, suggestion
from workbench.core.i18n.translation import _, joined, listing, ngettext, number, quoted
from workbench.core.notices import Notice, Severity, notices_as_json
from workbench.project.settings.report import ReportDetails, refuse_past_review


@dataclass(frozen=True, eq=False)
class Assessment:
    audited: AuditResult
    record: DecisionRecord = field(default_factory=DecisionRecord)

    @cached_property
    def concerns(self) -> list[Concern]:
        """Each has its reason if it was accepted, and has not grown worse since."""
        found = []
        for concern in concerns_of(self.audited):
            accepted = self.record.accepted.get(concern.name)
            if accepted and concern.grade <= accepted.grade and concern.extent <= accepted.extent:
                concern = replace(concern, reason=accepted.reason)
            found.append(concern)
        return found

    @property
    def open(self) -> list[Concern]:
        return [concern for concern in self.concerns if concern.reason is None]

    @property
    def accepted(self) -> list[Concern]:
        return [concern for concern in self.concerns if concern.reason is not None]

    @cached_property
    def answers(self) -> list[Answer]:
        return answers_of(self.audited, self.concerns)

    @property
    def recommendation(self) -> Outcome:
        return next(outcome for outcome in Outcome if not self.obstacles(outcome))

    @property
    def headline(self) -> str:
        if self.audited.audit_input.folder_path:
            return {
                Outcome.APPROVE: _("This folder can be approved."),
                Outcome.WITH_CONDITIONS: _("Approve this folder only with conditions."),
                Outcome.REFUSE: _("Refuse this folder."),
            }[self.recommendation]
        return {
            Outcome.APPROVE: _("This file can be approved."),
            Outcome.WITH_CONDITIONS: _("Approve this file only with conditions."),
            Outcome.REFUSE: _("Refuse this file."),
        }[self.recommendation]

    @property
    def grounds(self) -> str:
        """Why that is recommended, and what an approval takes for granted."""
        if self.recommendation is Outcome.REFUSE:
            return self.open[0].lead
        return " ".join([self._why_approve(), *self._assumptions()])

    def _assumptions(self) -> Iterator[str]:
        audit_input = self.audited.audit_input
        given = audit_input.settings
        if audit_input.original or audit_input.folder_path or given.count:
            return
        named = {*given.quasi, *given.pseudonyms, *given.identifiers, given.person}
        # Sensitive values, such as a height and a weight, can single a row out as well as any others.
        whole_rows = self.audited.finding("all_columns")
        unique = [whole_rows.sentence] if whole_rows and whole_rows.rate else []
        named |= set() if unique else set(given.sensitive)
        if others := [c.name for c in audit_input.table.columns if c.name not in named and c.distinct > 1]:
            message = _("That holds only if no outsider knows {names}.")
            yield message.format(names=listing(map(quoted, others)))
            yield from unique
        if not given.sensitive:
            yield _("No column was named as sensitive.")

    def _why_approve(self) -> str:
        if self.open:
            conditions = _(
                "The recipient should undertake not to look for people, to join the file to another, "
                "or to pass it on."
            )
            return f"{self.open[0].lead} {conditions}"
        if count := len(self.accepted):
            message = ngettext(
                "{count} finding stands against it, and was accepted with a reason.",
                "{count} findings stand against it, and each was accepted with a reason.",
                count,
            )
            return message.format(count=number(count))
        if self.audited.audit_input.original:
            return all_clear(self.audited.audit_input, self.audited.findings)
        return _("None of the tests that were made exposes anyone.")

    @property
    def decision(self) -> Decision | None:
        """The decision on record, unless it is an approval that the findings no longer allow."""
        decision = self.record.decision
        return None if decision is None or self.obstacles(decision.outcome) else decision

    def obstacles(self, outcome: Outcome) -> list[Concern]:
        """What must be accepted, or mended, before that outcome can be recorded."""
        if outcome is Outcome.REFUSE:
            return []
        return [concern for concern in self.open if concern.grave or outcome is Outcome.APPROVE]

    def accept(self, name: str, reason: str) -> "Assessment":
        """Like any change to what is accepted, it withdraws the decision."""
        by_name = {concern.name: concern for concern in self.concerns}
        if name not in by_name:
            problem = _("There is no finding {name} to accept.").format(name=quoted(name))
            raise InputError(f"{problem} {suggestion(name, by_name)}" if by_name else problem)
        accepted = AcceptedFinding(reason.strip(), by_name[name].grade, by_name[name].extent)
        return self._with(accepted={**self.record.accepted, name: accepted}, decision=None)

    def reopen(self, name: str) -> "Assessment":
        """Takes an acceptance back."""
        others = {other: each for other, each in self.record.accepted.items() if other != name}
        return self._with(accepted=others, decision=None)

    def decide(self, outcome: Outcome, note: str, details: ReportDetails) -> "Assessment":
        """`details` replace those on record, except where they are empty."""
        decision = Decision(outcome, note.strip())
        record = replace(self.record, decision=None).with_details(details)
        refuse_past_review(record.details)
        if obstacles := self.obstacles(outcome):
            message = _(
                "The file cannot be approved while these findings are open: {findings}. "
                "Accept each with a reason, or refuse the file."
            )
            raise UnmetError(message.format(findings=joined(f"{c.title} ({c.name})" for c in obstacles)))
        return self._with(details=record.details, decision=decision)

    def with_details(self, details: ReportDetails) -> "Assessment":
        return self._with(details=replace(self.record, decision=self.decision).with_details(details).details)

    def notices(self) -> Iterator[Notice]:
        if self.audited.law_applied is not self.audited.audit_input.settings.law:
            yield Notice(_("The Safe Harbor checklist is not run on this kind of table."), Severity.WARNING)
        due = self.record.details.review_date
        if self.record.decision and not self.decision:
            text = _("The approval on record no longer holds, since a finding is open. Decide again.")
            yield Notice(text, Severity.WARNING)
        elif self.decision and due and due < date.today():
            message = _("This decision was due for review on {date}. Decide again, with a new review date.")
            yield Notice(message.format(date=due.isoformat()), Severity.WARNING)

    def summary(self, notices: Sequence[Notice] = ()) -> dict[str, Any]:
        """The audit's own summary and more, with `notices` before its own."""
        decision, audited = self.decision, self.audited.summary()
        told = notices_as_json([*notices, *self.notices()])
        return {
            **audited,
            **{key: [*texts, *audited[key]] for key, texts in told.items()},
            "questions": [
                {"threat": a.threat.value, "answer": a.reply.value, "sentence": a.sentence}
                for a in self.answers
            ],
            "concerns": [
                {"name": c.name, "sentence": c.sentence, "grave": c.grave, "reason": c.reason}
                for c in self.concerns
            ],
            "recommendation": self.recommendation.value,
            "decision": decision and decision.outcome.value,
            "decision_note": decision and decision.note,
            "decision_date": decision and decision.day.isoformat(),
        }

    def _with(self, **changes: Any) -> "Assessment":
        return Assessment(self.audited, replace(self.record, **changes))
