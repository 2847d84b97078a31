"""What the two editions of an audit's report say of a synthetic table."""

from collections.abc import Sequence

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision.advice import Advice
from workbench.auditing.decision.answers import Reply
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import Threat
from workbench.auditing.run_audit import AuditResult
from workbench.auditing.synthetic.verdict import attack_of, exposing_findings
from workbench.auditing.verdict import figure_lines
from workbench.core.blocks import BoldCell, Paragraph, TableBlock
from workbench.core.i18n.translation import _, listing, quoted
from workbench.pii.grades import Grade
from workbench.project.settings.report import Edition
from workbench.report import cover
from workbench.report.decision_page import concern_sections, decision_page, told_decision
from workbench.report.document import Bullets, FieldList, Report, ReportSection, VerdictBlock
from workbench.report.findings import findings_section, notices_section, untested_section
from workbench.report.provenance import Fingerprint, provenance_section

_ATTACKER = _("Someone who holds the synthetic table, and knows some or all of a real person's other values.")
_LIMITS = (
    _("The generator itself, and other tables that it has made. Only differential privacy bounds those."),
    _("Copies of people who are not in the original that was given."),
)


def synthetic_report(assessment: Assessment, advice: Advice, files: Sequence[Fingerprint]) -> Report:
    audited = assessment.audited
    audit_input = audited.audit_input
    figures = TableBlock("", [_("Figure"), _("Value")], figure_lines(audit_input, audited.findings))
    return Report(
        _("Disclosure risk audit"),
        cover.with_date(audit_input.table.origin.name),
        Edition.INTERNAL,
        decision_page(assessment, advice, _ATTACKER, files),
        [
            *cover.details_in_full(assessment.record.details, assessment.decision),
            *concern_sections(assessment, advice),
            ReportSection(_("Figures"), [_columns(audit_input), figures]),
            findings_section(audited),
            notices_section([*audited.all_notices(), *(notice for file in files for notice in file.notices)]),
            untested_section(audited, _LIMITS),
            provenance_section(files),
        ],
        annexes=True,
    )


def synthetic_recipient_report(assessment: Assessment, sha256: str) -> Report:
    """It gives the results in words alone: a figure or a row would tell of the original."""
    audited, details, decision = assessment.audited, assessment.record.details, told_decision(assessment)
    file = Fingerprint(_("The file described"), "", sha256)
    omitted = _("This edition gives no figure and no row, since those would tell of the real people.")
    answers = {threat: _answer(audited, threat) for threat in Threat}
    return Report(
        _("Disclosure risk audit"),
        cover.with_date(_("For the recipient of the file")),
        Edition.RECIPIENT,
        cover.cover(
            details,
            _ATTACKER,
            cover.with_refusal(_verdict(audited, [omitted]), decision),
            {_("This file"): answers},
            [file],
            decision=decision,
            groups=False,
        ),
        [
            *cover.details_in_full(details, decision),
            ReportSection(
                _("Method"),
                [
                    _columns(audited.audit_input),
                    Paragraph(_("The table was compared with the real one, to find copies, and attacked.")),
                ],
            ),
            ReportSection(_("What was not tested"), [Bullets(list(_LIMITS))]),
            provenance_section([file]),
        ],
        annexes=True,
    )


def _verdict(audited: AuditResult, paragraphs: list[str]) -> VerdictBlock:
    if exposing_findings(audited.findings):
        lead = _("The synthetic table gives real people away.")
    elif not audited.verdict.passes:
        lead = _("The file does not pass, since part of it was not examined.")
    else:
        lead = _("The synthetic table passes these tests.")
    return VerdictBlock(lead, audited.verdict.severity, paragraphs)


def _answer(audited: AuditResult, threat: Threat) -> BoldCell:
    attack = attack_of(threat, audited.findings)
    graver = (f for f in audited.findings if f.threat is threat and f.grade >= Grade.EXPOSED)
    worst = next(graver, attack)
    reply = Reply.YES if worst.grade >= Grade.EXPOSED else Reply.NOT_FOUND
    return BoldCell(
        reply.word if worst.grade is not Grade.NOT_TESTED else worst.grade.word,
        "",
        cover.severity_of(worst.grade),
    )


def _columns(audit_input: AuditInput) -> FieldList:
    return FieldList([(_("Columns"), listing(map(quoted, audit_input.table.names), most=60))])
