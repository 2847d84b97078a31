"""The report of a linked release, in both editions: one first page, the links, and then each table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from workbench.anonymize.leaks.repair_notes import RepairNote
from workbench.anonymize.linked.export import LinkedExport
from workbench.anonymize.linked.result import LinkedResult
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import Threat
from workbench.auditing.own_release import original_for_audit, release_for_audit
from workbench.auditing.run_audit import AuditResult, audit
from workbench.core.blocks import BoldCell, Paragraph, TableBlock
from workbench.core.i18n.translation import _, labelled, listing, number, percent
from workbench.core.notices import warnings_among
from workbench.core.tasks import TaskContext
from workbench.project.linked_tables import describe_links
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.report import Edition
from workbench.report import cover, internal_release, recipient
from workbench.report.document import Report, ReportSection
from workbench.report.findings import findings_section, notices_section, unique_notices, untested_section
from workbench.report.leaks import accepted_section, accepted_sentence
from workbench.report.provenance import Fingerprint, provenance_section
from workbench.report.recipient_summary import from_release
from workbench.report.terms import glossary


def linked_report(
    linked: LinkedResult, exported: LinkedExport, files: Sequence[Fingerprint], cancel: TaskContext
) -> Report:
    results = {name: table.result for name, table in linked.tables.items()}
    after = {name: audit(release_for_audit(result), cancel) for name, result in results.items()}
    people, details = linked.settings.person_table, linked.settings.report
    before = audit(original_for_audit(linked.people), cancel)
    told = [notice for notice in linked.notices if not isinstance(notice, RepairNote)]
    told += [
        replace(n, text=labelled(name, n.text)) for name, own in after.items() for n in own.all_notices()
    ]
    notices = unique_notices([*told, *exported.notices, *(n for file in files for n in file.notices)])
    findings = [
        replace(finding, sentence=labelled(name, finding.sentence), brief=labelled(name, finding.lead))
        for name, own in after.items()
        for finding in own.findings
    ]
    verdict = cover.audit_verdict(findings, True, list(_summary(linked)), len(warnings_among(notices)))
    answers = _answers(people, after, {name: cover.answers(Assessment(own)) for name, own in after.items()})
    released = [Fingerprint(_("Release"), file.name, sha256) for file, sha256 in exported.sha256.items()]
    sections = [_links_section(linked), _rows_section(linked)]
    sections.append(
        replace(
            internal_release.checks_section(exported.link_checks), title=_("Checks of the tables together")
        )
    )
    for name, result in results.items():
        own = [
            *internal_release.making_sections(result),
            internal_release.checks_section(exported.checks[name]),
        ]
        if name == people:
            own += internal_release.outcome_sections(
                PreparedTable(result.source), result, before, after[name], cancel
            )
        else:
            own.append(findings_section(after[name]))
        sections += _of_table(name, own)
    return Report(
        _("Data release report"),
        cover.with_date(_subject(linked)),
        Edition.INTERNAL,
        cover.cover(
            details, _attacker(linked), verdict, answers, released, audience=linked.settings.recipient
        ),
        [
            *cover.details_in_full(details),
            *accepted_section(linked.leaks),
            *sections,
            notices_section(notices),
            untested_section(after[people], list(internal_release.release_limits(linked.people))),
            provenance_section(files),
            glossary(),
        ],
        annexes=True,
    )


def linked_recipient_report(
    linked: LinkedResult, files: Sequence[Fingerprint], cancel: TaskContext
) -> Report:
    tables = {name: from_release(table.result, "") for name, table in linked.tables.items()}
    audits = {name: audit(table.audit_input, cancel) for name, table in tables.items()}
    people, details = linked.settings.person_table, linked.settings.report
    worst = max(audits, key=lambda name: cover.worst_grade(audits[name].findings))
    verdict = recipient.recipient_verdict(replace(tables[worst], accepted=linked.leaks), audits[worst])
    answers = {name: recipient.recipient_answers(tables[name], audits[name]) for name in tables}
    return Report(
        _("Data release report"),
        cover.with_date(_("For the recipient of the files")),
        Edition.RECIPIENT,
        cover.cover(details, _attacker(linked), verdict, _answers(people, audits, answers), files),
        [
            *cover.details_in_full(details),
            *accepted_section(linked.leaks, partial(recipient.shown_count, tables[people]), in_full=False),
            _links_section(linked),
            *(
                s
                for name in tables
                for s in _of_table(name, recipient.file_sections(tables[name], audits[name]))
            ),
            *recipient.general_sections(),
            provenance_section(files),
            glossary(),
        ],
        annexes=True,
    )


def _subject(linked: LinkedResult) -> str:
    return _("Linked tables: {names}").format(names=listing(linked.tables, 6))


def _attacker(linked: LinkedResult) -> str:
    known = [name for table in linked.tables.values() for name in table.result.own_generalisations]
    return f"{cover.default_attacker(known)} {_('They may know one event of that person.')}"


def _summary(linked: LinkedResult) -> Iterator[str]:
    yield cover.smallest_group(min(table.result.figures.k for table in linked.tables.values()), people=True)
    yield _(
        "An independent check of the written files confirmed every threshold, and every link between them."
    )
    message = _("The release {keeps}, and loses {loss} of the people's detail.")
    yield message.format(keeps=linked.kept_sentence(), loss=percent(linked.people.loss))
    yield from accepted_sentence(linked.leaks)


def _answers(
    people: str, audits: Mapping[str, AuditResult], answers: Mapping[str, dict[Threat, BoldCell]]
) -> dict[str, dict[Threat, BoldCell]]:
    """The person table's answers, and for each question that of the event table which does worst."""
    events = {}
    for threat in Threat:
        grades = {
            name: cover.worst_grade([finding for finding in own.findings if finding.threat is threat])
            for name, own in audits.items()
            if name != people
        }
        name = max(grades, key=grades.__getitem__)
        cell = answers[name][threat]
        events[threat] = replace(cell, text=labelled(name, cell.text))
    return {_("The people"): answers[people], _("With their events"): events}


def _links_section(linked: LinkedResult) -> ReportSection:
    how = _(
        "A key has the same pseudonym wherever it stands. k counts people: on their own quasi-identifiers, "
        "and on those together with any one event's."
    )
    return ReportSection(_("Links"), [Paragraph(describe_links(linked.settings)), Paragraph(how)])


def _rows_section(linked: LinkedResult) -> ReportSection:
    header = [
        _("Table"),
        _("Rows"),
        _("Suppressed"),
        _("Gone with their person"),
        _("Beyond a cap"),
        _("Nobody's"),
        _("Released"),
    ]
    lines = [
        [
            name,
            *map(
                number,
                (t.result.source.rows, t.suppressed, t.taken_along, t.capped, t.orphans, t.result.rows_out),
            ),
        ]
        for name, t in linked.tables.items()
    ]
    return ReportSection(_("What became of the rows"), [TableBlock("", header, lines)])


def _of_table(name: str, sections: Iterable[ReportSection]) -> list[ReportSection]:
    return [replace(section, title=labelled(name, section.title)) for section in sections]
