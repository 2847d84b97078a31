"""A report's first page: the verdict, the three questions with their answers, and the decision."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date

from workbench.auditing.decision.answers import Reply
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.record import Decision, Outcome
from workbench.auditing.finding import Finding, Threat
from workbench.core.blocks import BoldCell, Paragraph, TableBlock
from workbench.core.i18n.translation import _, labelled, listing, ngettext, number, quoted
from workbench.core.notices import Severity
from workbench.pii.grades import Grade
from workbench.project.settings.audit import Law
from workbench.project.settings.recipient import Recipient
from workbench.project.settings.report import ReportDetails, refuse_past_review
from workbench.report.document import Block, FieldList, Heading, ReportSection, VerdictBlock, shorten
from workbench.report.provenance import Fingerprint

_LONGEST_ANSWER, _LONGEST_DETAIL, _LONGEST_NOTE = 330, 260, 600
# A linked release or a folder may have many files.
_MOST_HASHES = 4


def cover(
    details: ReportDetails,
    attacker: str,
    verdict: VerdictBlock,
    answers: Mapping[str, Mapping[Threat, object]],
    files: Sequence[Fingerprint],
    *,
    remarks: Sequence[Block] = (),
    decision: Decision | None = None,
    audience: Recipient | None = None,
    law: Law = Law.GDPR,
    groups: bool = True,
) -> list[Block]:
    """`answers` has the columns that go beside the three questions, and `files` are those signed for."""
    refuse_past_review(details)
    lines = [
        [BoldCell(threat.word, threat.question), *(column[threat] for column in answers.values())]
        for threat in Threat
    ]
    *about, responsible = (
        (name, shorten(text, _LONGEST_DETAIL)) for name, text in _entries(details, attacker)
    )
    about[2:2] = [(_("Audience"), audience.word)] if audience else []
    hashes = [labelled(file.name, file.sha256) if len(files) > 1 else file.sha256 for file in files]
    if len(hashes) > _MOST_HASHES:
        hashes = [_("See the annex “Files and versions”, which has that of each file.")]
    review = details.review_date.isoformat() if details.review_date else ""
    return [
        verdict,
        TableBlock("", [_("Question"), *answers], lines, prominent=True),
        *remarks,
        Paragraph(" ".join(_footnotes(verdict, law, groups=groups)), aside=True),
        Heading(_("The file and its use")),
        FieldList([*((_("Fingerprint (SHA-256)"), text) for text in hashes), *about]),
        Heading(_("Decision")),
        *_decision(decision),
        FieldList([responsible, (_("Review by"), review), (_("Signature and date"), "")]),
    ]


def _decision(decision: Decision | None) -> list[Block]:
    if decision is None:
        boxes = "\u00a0\u00a0 \u00a0\u00a0".join(f"☐\u00a0{outcome.action}" for outcome in Outcome)
        return [
            Paragraph(_("No decision is recorded. A signature approves nothing unless one box is ticked.")),
            FieldList([(_("Tick one"), boxes), (_("Conditions or reason"), "")]),
        ]
    note = [(decision.outcome.note_name, shorten(decision.note, _LONGEST_NOTE))] if decision.note else []
    return [FieldList([(_("Outcome"), decision.sentence), *note])]


def _footnotes(verdict: VerdictBlock, law: Law, *, groups: bool) -> Iterator[str]:
    if groups:
        yield _("A group, or class, is the rows that look alike in the columns that an outsider could know.")
    if any(_("Quasi-identifier").casefold() in text.casefold() for text in verdict.paragraphs):
        yield _("Those columns are called quasi-identifiers.")
    yield _(
        "The questions are the usual test of anonymity under the GDPR (Article 29 Working Party, "
        "Opinion 05/2014)."
    )
    if law is Law.HIPAA:
        yield _(
            "For HIPAA, the file was also held to the Safe Harbor list of 45 CFR 164.514(b)(2). This report "
            "is no expert determination."
        )
    yield _("The figures hold against the assumed attacker alone, and are no legal opinion.")


def details_in_full(details: ReportDetails, decision: Decision | None = None) -> Iterator[ReportSection]:
    """A section with the whole text of any entry that was cut to fit the first page."""
    long = [(name, text) for name, text in _entries(details, "") if len(text) > _LONGEST_DETAIL]
    if decision and len(decision.note) > _LONGEST_NOTE:
        long.append((decision.outcome.note_name, decision.note))
    if long:
        blocks: list[Block] = []
        for name, text in long:
            blocks += [Heading(name), Paragraph(text)]
        yield ReportSection(_("The first page's entries in full"), blocks)


def _entries(details: ReportDetails, attacker: str) -> list[tuple[str, str]]:
    return [
        (_("Purpose"), details.purpose.strip()),
        (_("Recipient"), details.recipient.strip()),
        (_("Assumed attacker"), details.attacker.strip() or attacker),
        (_("Responsible person"), details.responsible.strip()),
    ]


def default_attacker(quasi: Sequence[str]) -> str:
    message = _("Someone who knows that a person is in the file, and knows their {columns}.")
    return message.format(columns=listing(map(quoted, dict.fromkeys(quasi)), most=9))


def with_date(subject: str) -> str:
    return f"{subject} · {date.today().isoformat()}"


def severity_of(grade: Grade) -> Severity:
    return {Grade.IDENTIFIED: Severity.ERROR, Grade.EXPOSED: Severity.WARNING}.get(grade, Severity.INFO)


def worst_grade(findings: Sequence[Finding]) -> Grade:
    return max((finding.grade for finding in findings), default=Grade.NOT_TESTED)


def headline(grade: Grade, met: bool | None) -> tuple[str, Severity]:
    """The verdict's first line. The worst news leads: a file can meet its thresholds and name everybody."""
    if grade is Grade.IDENTIFIED:
        return _("People in this file can be identified."), Severity.ERROR
    if met is False:
        return _("The file does not meet the chosen thresholds."), Severity.ERROR
    if grade is Grade.EXPOSED and met:
        return _("The file meets the chosen thresholds, but some people are exposed."), Severity.WARNING
    if grade is Grade.EXPOSED:
        return _("Some people in this file are exposed."), Severity.WARNING
    if met:
        return _("The file meets the chosen thresholds."), Severity.INFO
    return _("The file was measured, but no threshold was chosen."), Severity.INFO


def with_unexamined(verdict: VerdictBlock, sentences: Sequence[str], met: bool | None) -> VerdictBlock:
    """Adds the `sentences` on parts of the file that were not examined. They lead, unless it fails anyway."""
    if not sentences:
        return verdict
    if verdict.severity is Severity.ERROR:
        return replace(verdict, paragraphs=[*verdict.paragraphs[:1], *sentences, *verdict.paragraphs[1:]])
    paragraphs = [*sentences, *verdict.paragraphs]
    if met:
        return VerdictBlock(
            _("The file does not pass, since part of it was not examined."), Severity.ERROR, paragraphs
        )
    return VerdictBlock(
        _("The file was measured, but not all of it was examined."), Severity.WARNING, paragraphs
    )


def with_refusal(verdict: VerdictBlock, decision: Decision | None) -> VerdictBlock:
    """A refusal leads the recipient's edition, whose own verdict may find nothing wrong."""
    if decision is None or decision.outcome is not Outcome.REFUSE:
        return verdict
    return VerdictBlock(decision.sentence, Severity.ERROR, [verdict.lead, *verdict.paragraphs])


def audit_verdict(
    findings: Sequence[Finding], met: bool | None, summary: Sequence[str], warnings: int
) -> VerdictBlock:
    """A release's internal verdict. `summary` tells how the file stands against its thresholds."""
    news = [finding.sentence for finding in findings if finding.grade is Grade.IDENTIFIED]
    if news:
        news.append(_("No threshold makes up for that."))
    elif worst_grade(findings) is Grade.EXPOSED:
        news = [_worst_finding(findings).lead]
    if failing := [finding.sentence for finding in findings if finding.fails]:
        news, met = list(dict.fromkeys([*news, *failing])), met and False
    parts = [*news, *_further([finding.grade for finding in findings], warnings)], summary
    return VerdictBlock(*headline(worst_grade(findings), met), [" ".join(part) for part in parts if part])


def _further(grades: Sequence[Grade], warnings: int) -> Iterator[str]:
    if (others := sum(grade >= Grade.EXPOSED for grade in grades) - 1) > 0:
        message = ngettext(
            "{count} other finding exposes people too.", "{count} other findings expose people too.", others
        )
        yield message.format(count=others)
    if warnings:
        message = ngettext("See also the warning.", "See also the {count} warnings.", warnings)
        yield message.format(count=warnings)


def smallest_group(size: int, *, people: bool) -> str:
    if people:
        message = ngettext("The smallest group has {k} person.", "The smallest group has {k} people.", size)
    else:
        message = ngettext("The smallest group has {k} row.", "The smallest group has {k} rows.", size)
    return message.format(k=number(size))


def answers(assessment: Assessment) -> dict[Threat, BoldCell]:
    return {
        answer.threat: BoldCell(answer.word, shorten(answer.sentence, _LONGEST_ANSWER), answer.severity)
        for answer in assessment.answers
    }


def reply_word(grade: Grade) -> str:
    """For the recipient's edition, which leaves out the tests against other files."""
    if grade >= Grade.EXPOSED:
        return Reply.YES.word
    return Reply.NOT_TESTED.word if grade is Grade.NOT_TESTED else _("No case in the file itself")


def _worst_finding(findings: Sequence[Finding]) -> Finding:
    """Of the findings with the worst grade, the one that reaches most people."""
    return max(findings, key=lambda finding: (finding.grade, _reach(finding)))


def _reach(finding: Finding) -> float:
    """The share of people reached. A look-up's rate is one person's chance, so it counts as 0."""
    return 0 if finding.name == "lookup" else finding.rate or 0
