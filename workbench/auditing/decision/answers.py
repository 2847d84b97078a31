"""The answers to the three questions: singling out, linkability and inference."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision.concerns import DIVERSITY, GROUP_SIZE, INCONCLUSIVE, Concern
from workbench.auditing.finding import NOT_EXAMINED, SAFE_HARBOR, Finding, Threat
from workbench.auditing.run_audit import AuditResult
from workbench.auditing.synthetic.verdict import attack_of
from workbench.auditing.verdict import plain_figures
from workbench.core.i18n.translation import _, listing, percent, quoted
from workbench.core.notices import Severity
from workbench.pii.grades import Grade
from workbench.privacy.homogeneity import homogeneous_classes, usual_values


class Reply(StrEnum):
    YES = auto()
    # Nobody was reached, but a threshold is missed or a test could not be finished.
    POSSIBLY = auto()
    NOT_FOUND = auto()
    NOT_TESTED = auto()

    @property
    def word(self) -> str:
        return {
            Reply.YES: _("Yes"),
            Reply.POSSIBLY: _("Not ruled out"),
            Reply.NOT_FOUND: _("No case found"),
            Reply.NOT_TESTED: _("Not tested"),
        }[self]


@dataclass(frozen=True)
class Answer:
    threat: Threat
    reply: Reply
    sentence: str
    # The open ones first, and of those the gravest.
    concerns: Sequence[Concern] = ()

    @property
    def open(self) -> list[Concern]:
        return [concern for concern in self.concerns if concern.reason is None]

    @property
    def word(self) -> str:
        if self.concerns and not self.open:
            return _("{answer}, but accepted").format(answer=self.reply.word)
        return self.reply.word

    @property
    def severity(self) -> Severity:
        if any(concern.grave for concern in self.open):
            return Severity.ERROR
        return Severity.WARNING if self.concerns else Severity.INFO


def threats_of(concern: Concern) -> set[Threat]:
    """Whoever has an identifier, a key or a unique row's traits can both pick the row out and link it."""
    if concern.name in ("identifiers", "keys", "prosecutor"):
        return {Threat.SINGLING_OUT, Threat.LINKABILITY}
    return {concern.threat}


def answers_of(audited: AuditResult, concerns: Sequence[Concern]) -> list[Answer]:
    figures = standing_figures(audited)
    return [_answer(audited, threat, concerns, figures[threat]) for threat in Threat]


def _answer(audited: AuditResult, threat: Threat, concerns: Sequence[Concern], figure: str) -> Answer:
    doubts = GROUP_SIZE, DIVERSITY, INCONCLUSIVE, NOT_EXAMINED, SAFE_HARBOR
    own = sorted(
        (concern for concern in concerns if threat in threats_of(concern)),
        key=lambda c: (c.reason is not None, not c.grave, c.name in doubts, c.threat is not threat),
    )
    if own:
        reply = Reply.POSSIBLY if all(concern.name in doubts for concern in own) else Reply.YES
        sentence = own[0].lead if own[0].threat is threat else _as_linkage(audited, own[0])
        return Answer(threat, reply, sentence, own)
    found = [finding for finding in audited.findings if finding.threat is threat]
    if threat is Threat.INFERENCE and not _tries_inference(audited, found):
        return Answer(threat, Reply.NOT_TESTED, figure)
    if any(finding.name == "linkage" and finding.grade is Grade.NOT_TESTED for finding in found):
        figure = f"{figure} {_('No outside file was tried.')}"
    return Answer(threat, Reply.NOT_FOUND, figure)


def _tries_inference(audited: AuditResult, found: Sequence[Finding]) -> bool:
    if audited.audit_input.folder_path:
        return audited.audit_input.own_figures["l"] is not None
    return any(finding.grade is not Grade.NOT_TESTED and finding.name != "models" for finding in found)


def _as_linkage(audited: AuditResult, concern: Concern) -> str:
    finding = audited.finding(concern.name)
    if concern.name == "prosecutor":
        return _("Any list of people that has the same columns can put names to those rows.")
    if concern.name == "keys" or not (finding and finding.figures):
        return concern.lead
    if names := dict.fromkeys(entry["column"] for entry in finding.figures["identifiers_found"]):
        message = _("Any other file that has {names} can be joined to this one.")
        return message.format(names=listing(map(quoted, names), 4))
    return _("What the file holds outside its table can be tied to people.")


def standing_figures(audited: AuditResult) -> dict[Threat, str]:
    """For each question, a figure that any table has, so that two tables compare."""
    audit_input = audited.audit_input
    if audit_input.original:
        return {threat: attack_of(threat, audited.findings).lead for threat in Threat}
    if audit_input.short_answers:
        return dict(audit_input.short_answers)
    figures = plain_figures(audit_input)
    alone = _("No row is alone in its group.")
    if figures["uniques"]:
        share = percent(figures["uniques"] / figures["rows"])
        alone = _("{share} of rows are alone in their group.").format(share=share)
    guess = _("A guess within a group is right {average} of the time, and {worst} at worst.")
    return {
        Threat.SINGLING_OUT: alone,
        Threat.LINKABILITY: guess.format(
            average=percent(figures["average_risk"]), worst=percent(figures["max_risk"])
        ),
        Threat.INFERENCE: _homogeneity_sentence(audit_input),
    }


def _homogeneity_sentence(audit_input: AuditInput) -> str:
    if not audit_input.figures.sensitive:
        return _("No column was named as sensitive.")
    single = [
        homogeneous_classes(
            audit_input.classes.sensitive[column.name], usual_values(column, audit_input.people)
        )
        for column in audit_input.sensitive
    ]
    rows = int(audit_input.classes.sizes[sum(single) > 0].sum())
    if not rows:
        return _("No group gives a sensitive value away.")
    message = _("{share} of rows are in a group that gives a sensitive value away.")
    return message.format(share=percent(rows / audit_input.table.rows))
