"""The first page of an audit's internal report: what is recommended or decided, and what to do."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.auditing.decision.advice import Advice
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.record import Decision, Outcome
from workbench.auditing.verdict import unread_sentences
from workbench.core.blocks import BoldCell, Paragraph, TableBlock
from workbench.core.i18n.translation import _, joined, labelled
from workbench.report import cover
from workbench.report.document import Block, Bullets, Heading, ReportSection, VerdictBlock, shorten
from workbench.report.provenance import Fingerprint

_LONGEST_GROUNDS, _LONGEST_LEADING_STEP = 660, 50


def decision_page(
    assessment: Assessment, advice: Advice, attacker: str, files: Sequence[Fingerprint]
) -> list[Block]:
    audit_input = assessment.audited.audit_input
    remarks: list[Block] = []
    if advice.steps:
        remarks += [Heading(_("What to do")), Bullets([step.sentence for step in advice.steps])]
    if told := " ".join(_remarks(assessment, advice)):
        remarks.append(Paragraph(told))
    return cover.cover(
        assessment.record.details,
        attacker,
        _verdict(assessment, advice),
        {_("Answer"): cover.answers(assessment)},
        files[: len(audit_input.origins)],
        remarks=remarks,
        decision=assessment.decision,
        audience=audit_input.settings.audience,
        law=assessment.audited.law_applied,
        groups=audit_input.original is None,
    )


def _verdict(assessment: Assessment, advice: Advice) -> VerdictBlock:
    """With no decision on record, the recommendation leads, with the first thing to do if that is short."""
    paragraphs = [shorten(assessment.grounds, _LONGEST_GROUNDS)]
    paragraphs += [
        text for text in unread_sentences(assessment.audited.findings) if text not in paragraphs[0]
    ]
    lead = assessment.headline
    if advice.steps and len(advice.steps[0].sentence) <= _LONGEST_LEADING_STEP:
        lead = f"{lead} {advice.steps[0].sentence}"
        paragraphs += [_("Other changes are needed too.")] if advice.steps[1:] else []
    if decision := assessment.decision:
        recommended = labelled(_("The audit's recommendation"), lead)
        return VerdictBlock(decision.sentence, decision.outcome.severity, [recommended, *paragraphs])
    return VerdictBlock(lead, assessment.recommendation.severity, paragraphs)


def _remarks(assessment: Assessment, advice: Advice) -> Iterator[str]:
    if advice.outcome:
        yield advice.outcome
    if accepted := assessment.accepted:
        message = _("Accepted, for the reasons under “Accepted findings”: {findings}.")
        yield message.format(findings=joined(concern.title for concern in accepted))
    if held := assessment.audited.verdict.thresholds:
        message = _("Thresholds met: {met} of {count}.")
        yield message.format(met=sum(entry.met for entry in held), count=len(held))


def told_decision(assessment: Assessment) -> Decision | None:
    """For the recipient's edition: with its conditions, but with no reason, which may tell of other files."""
    decision = assessment.decision
    return (
        replace(decision, note="")
        if decision and decision.outcome is not Outcome.WITH_CONDITIONS
        else decision
    )


def concern_sections(assessment: Assessment, advice: Advice) -> Iterator[ReportSection]:
    """The accepted findings, the open ones that have no evidence of their own, and the advice in full."""
    names = {finding.name for finding in assessment.audited.findings}
    if lines := [[BoldCell(c.title), c.sentence, c.reason] for c in assessment.accepted]:
        header: Sequence[str] = _("Finding"), _("What was found"), _("Reason")
        yield ReportSection(_("Accepted findings"), [TableBlock("", header, lines)])
    if others := [Paragraph(labelled(c.title, c.sentence)) for c in assessment.open if c.name not in names]:
        yield ReportSection(_("Thresholds missed, and doubts"), others)
    if advice.particulars:
        yield ReportSection(_("The changes in detail"), [Bullets(advice.particulars)])
