"""The part of `workbench audit` that ends in a decision: its options, and acting on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from workbench.auditing.decision.advice import Advice
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.audit_file import SavedAudit, check_audit_path, save_audit
from workbench.auditing.decision.record import Outcome
from workbench.cli.options import option
from workbench.cli.output import print_table, say
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, labelled, quoted
from workbench.project.settings.audit import Law
from workbench.project.settings.recipient import Recipient
from workbench.project.settings.report import ReportDetails, refuse_past_review

Audience = Annotated[Recipient | None, typer.Option(help=_("Who would get the file."))]
WhichLaw = Annotated[Law | None, typer.Option(help=_("gdpr if not given. hipaa adds Safe Harbor."))]
Accept = Annotated[list[str] | None, option("NAME=REASON", _("Let a finding stand, for that reason."))]
WhichDecision = Annotated[Outcome | None, typer.Option(help=_("Record a decision on the file."))]
Note = Annotated[str, option("TEXT", _("The decision's conditions, or its reason."))]
Save = Annotated[Path | None, option("FILE", _("Save the audit and its decision, as a .audit file."))]
Repair = Annotated[Path | None, option("PROJECT", _("Write a project that makes the advised changes."))]
WithAdvice = Annotated[bool, typer.Option("--advice", help=_("Work out what to do, with --json too."))]


@dataclass(frozen=True)
class DecisionOptions:
    details: ReportDetails
    accept: Sequence[str]
    outcome: Outcome | None
    note: str
    save: Path | None

    def check(self, protected: Sequence[Path | None]) -> None:
        """Refuses, before any work, what is wrong whatever the audit finds."""
        refuse_past_review(self.details)
        if self.note and not self.outcome:
            raise InputError(_("A note is given, but no decision. Add --decision."))
        for entry in (entry for entry in self.accept if "=" not in entry):
            message = _("--accept {entry} gives no reason. Write the finding's name, then =, then why.")
            raise InputError(message.format(entry=quoted(entry)))
        if self.save:
            check_audit_path(self.save, protected)

    def applied_to(self, assessment: Assessment) -> Assessment:
        for name, _sign, reason in (entry.partition("=") for entry in self.accept):
            assessment = assessment.accept(name, reason)
        if self.outcome:
            return assessment.decide(self.outcome, self.note, self.details)
        return assessment.with_details(self.details)

    def save_if_asked(self, saved: SavedAudit, assessment: Assessment) -> None:
        if self.save:
            save_audit(replace(saved, record=assessment.record), self.save)


def print_decision(assessment: Assessment, advice: Advice) -> None:
    print_table((_("Question"), _("Answer")), [(a.threat.word, a.word) for a in assessment.answers])
    if advice.steps:
        print_table((_("What to do"),), [(step.sentence,) for step in advice.steps])
    if concerns := assessment.concerns:
        # The findings have had their sentences printed, and the other concerns have not.
        told = {finding.name for finding in assessment.audited.findings}
        rows = [
            (c.title if c.name in told else labelled(c.title, c.sentence), c.name, c.reason or _("open"))
            for c in concerns
        ]
        print_table((_("Stands against approval"), _("Name"), _("Accepted because")), rows)
    say("")
    why = advice.outcome if assessment.open else assessment.grounds
    say(labelled(_("The audit's recommendation"), f"{assessment.headline} {why}".strip()))
    if decision := assessment.decision:
        say(labelled(_("Decision"), f"{decision.sentence} {decision.note}".strip()))
