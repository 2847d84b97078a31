"""The findings on a folder: keys beside the data, files not examined, joins, and each table's own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import NOT_EXAMINED, Finding, Threat
from workbench.auditing.folder.folder_input import FolderInput, TableAudit
from workbench.auditing.folder.roles import Folder, Lookup, TableKind
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import (
    _,
    clauses,
    joined,
    labelled,
    listing,
    ngettext,
    number,
    percent,
    quoted,
)
from workbench.core.tasks import TaskContext
from workbench.pii.detector import scan_texts
from workbench.pii.grades import Grade
from workbench.pii.pii_type import PiiType

_MOST_NAMED, _MOST_EXPOSURES = 4, 30
# A document may give its publisher's web address.
_USUAL_IN_A_DOCUMENT = frozenset({PiiType.ONLINE})


def folder_findings(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    assert isinstance(audit_input, FolderInput)
    yield _keys(audit_input.folder)
    yield from _unread(audit_input)
    yield from _documents(audit_input.folder, cancel)
    yield _joins(audit_input)
    yield from _of_tables(audit_input)
    yield _files(audit_input)


def _keys(folder: Folder) -> Finding:
    found = folder.contents.secrets | {
        lookup.key.file.name: _lookup_words(lookup) for lookup in folder.lookups
    }
    sentence = _("No key or look-up table was found in the folder.")
    if found:
        message = ngettext(
            "The folder holds the way back to its people: {files}. Take it out, and keep it apart.",
            "The folder holds the way back to its people: {files}. Take them out, and keep them apart.",
            len(found),
        )
        named = [_("{file} is {what}").format(file=name, what=what) for name, what in found.items()]
        sentence = message.format(files=clauses(named[:_MOST_NAMED]))
    return Finding(
        "keys",
        _("Keys and look-up tables"),
        Threat.LINKABILITY,
        Grade.IDENTIFIED if found else Grade.NOTHING_FOUND,
        sentence,
        figures={"keys_found": list(found)},
        listings=[TableBlock(_("What was found"), (_("File"), _("Holds")), list(found.items()))]
        * bool(found),
        method=_(
            "The workbench's own keys and look-up tables are known by their first line, whatever their "
            "names. Any other table is one if it has a key beside names, contact details or another record "
            "number."
        ),
    )


def _lookup_words(lookup: Lookup) -> str:
    words = _("a table from {key} to {names}").format(
        key=quoted(lookup.key.column.name), names=listing(map(quoted, lookup.leads_to), _MOST_NAMED)
    )
    if not lookup.opens:
        return words
    files = listing((key.file.name for key in lookup.opens), _MOST_NAMED)
    return _("{table}, which joins {files}").format(table=words, files=files)


def _unread(audit_input: FolderInput) -> Iterator[Finding]:
    unread = [
        *audit_input.folder.contents.unread,
        *(each.refusal for each in audit_input.audits if each.refusal),
    ]
    if not unread:
        return
    message = ngettext(
        "{count} file was not examined: {files}.", "{count} files were not examined: {files}.", len(unread)
    )
    sentence = message.format(count=number(len(unread)), files=listing((each.part for each in unread), 12))
    lines = [(each.part, each.advice) for each in unread]
    yield Finding(
        NOT_EXAMINED,
        _("Files that were not examined"),
        Threat.SINGLING_OUT,
        Grade.NOT_TESTED,
        f"{sentence} {unread[0].advice}" if len(unread) == 1 else sentence,
        listings=[TableBlock(_("What was not examined"), (_("File"), _("What to do")), lines)],
        method=_(
            "A recipient can open these files, and they could identify anyone. So the folder does not pass."
        ),
    )


def _documents(folder: Folder, cancel: TaskContext) -> Iterator[Finding]:
    """The scan for direct identifiers in the texts, and in the files' own names."""
    contents, lines = folder.contents, []
    spots = [(name, _("its name"), name.rsplit(".", 1)[0].replace("_", " ")) for name in contents.files]
    for name, texts in contents.documents.items():
        spots += [
            (name, _("line {number}").format(number=n), text)
            for n, text in enumerate(texts, 1)
            if text.strip()
        ]
    for (name, spot, _text), kinds in zip(spots, scan_texts([s[2] for s in spots], (), cancel), strict=True):
        if direct := [
            kind
            for kind in PiiType
            if kind in kinds - _USUAL_IN_A_DOCUMENT and kind.grade is Grade.IDENTIFIED
        ]:
            lines.append((name, spot, joined(kind.words for kind in direct)))
    if lines:
        named = (
            _("{kind} in {columns}").format(kind=kind, columns=f"{name} ({spot})")
            for name, spot, kind in lines
        )
        yield Finding(
            "documents",
            _("Identifiers outside the tables"),
            Threat.SINGLING_OUT,
            Grade.IDENTIFIED,
            _("Outside its tables, the folder holds {finds}.").format(finds=listing(named, _MOST_NAMED)),
            listings=[
                TableBlock(
                    _("What was found"), (_("File"), _("Where"), _("Holds")), lines[:200], total=len(lines)
                )
            ],
        )


def _joins(audit_input: FolderInput) -> Finding:
    links, asked = audit_input.folder.joins.links, audit_input.settings.thresholds.k or 2
    with_others = sorted((each for each in audit_input.audits if each.joined), key=lambda each: each.k or 0)
    # The join is at fault only where the table alone does better.
    narrowed = [each for each in with_others if each.k and each.k < asked and (each.own_k or 0) > each.k]
    if narrowed:
        message = _(
            "{file} has k = {alone} alone, but k = {k} once it is joined to {columns}. Give each table its "
            "own pseudonyms, or widen the quasi-identifiers of the tables together."
        )
    elif with_others:
        message = _("Once the tables are joined, the lowest k is {k}: that of {file}, with {columns}.")
    elif links:
        message = _("The tables join, but that adds no quasi-identifier to any of them.")
    else:
        message = _("No two tables were found to share a key.")
    if worst := next(iter([*narrowed, *with_others]), None):
        columns = listing(map(quoted, worst.joined), _MOST_NAMED)
        message = message.format(file=worst.file.name, alone=worst.own_k, k=worst.k, columns=columns)
    entries = [
        {
            "file": link.child.file.name,
            "column": link.child.column.name,
            "to_file": link.parent.file.name,
            "to_column": link.parent.column.name,
        }
        for link in links
    ]
    lines = [[*entry.values(), percent(link.share)] for entry, link in zip(entries, links, strict=True)]
    header = _("File"), _("Column"), _("Joins"), _("Column"), _("Rows that join")
    return Finding(
        "joins",
        _("Joining the tables"),
        Threat.LINKABILITY,
        Grade.EXPOSED if narrowed else Grade.MEASURED if links else Grade.NOTHING_FOUND,
        message,
        figures={"joins": entries},
        listings=[TableBlock(_("How the tables join"), header, lines)] * bool(links),
        method=_(
            "Keys are matched by their names and values. Each table is measured with the quasi-identifiers "
            "that its keys lead to, and k counts people: on a person's quasi-identifiers, with any one "
            "event's."
        ),
    )


def _of_tables(audit_input: FolderInput) -> Iterator[Finding]:
    """What exposes people in each table. Only those of the table in view can point to its rows."""
    exposures = []
    for each in audit_input.audits:
        for finding in each.findings:
            decides = finding.fails or finding.name == NOT_EXAMINED or finding.grade is Grade.IDENTIFIED
            decides |= bool(finding.figures.get("safe_harbor_found"))
            if not (decides or finding.grade is Grade.EXPOSED):
                continue
            name = each.file.name
            told = replace(
                finding,
                title=labelled(name, finding.title),
                sentence=labelled(name, finding.sentence),
                brief=labelled(name, finding.lead),
                figures={},
                notices=(),
            )
            if each.file.table is not audit_input.table:
                listings = [replace(table, rows_of=None) for table in told.listings]
                told = replace(
                    told, rows=None, listings=listings, bars=[replace(b, rows_of=None) for b in told.bars]
                )
            if decides:
                yield told
            else:
                exposures.append(told)
    yield from sorted(exposures, key=lambda finding: -(finding.rate or 0))[:_MOST_EXPOSURES]


def _files(audit_input: FolderInput) -> Finding:
    folder = audit_input.folder
    kinds = {
        "data": _("Records"),
        "counts": _("Counts"),
        "lookup": _("Look-up table"),
        "codebook": _("Codebook or list of codes"),
        "document": _("Text"),
        "key": _("Key or look-up table"),
        "not_examined": _("Not examined"),
    }
    entries = [_entry(each, folder) for each in audit_input.audits]
    blank: dict[str, Any] = {"rows": None, "k": None, "quasi": []}
    entries += [{"file": name, "kind": "key", **blank, "passes": False} for name in folder.contents.secrets]
    entries += [
        {"file": name, "kind": "document", **blank, "passes": None} for name in folder.contents.documents
    ]
    entries += [
        {"file": each.part, "kind": "not_examined", **blank, "passes": False}
        for each in folder.contents.unread
    ]
    entries.sort(key=lambda entry: (entry["passes"] is not False, entry["file"]))
    outcomes = {True: _("Passes"), False: _("Does not pass"), None: ""}
    lines = [
        (
            e["file"],
            kinds[e["kind"]],
            outcomes[e["passes"]],
            e["rows"],
            e["k"],
            listing(map(quoted, e["quasi"]), 12),
        )
        for e in entries
    ]
    sentence = _("Files and tables in the folder: {count}. Tables whose k was measured: {measured}.").format(
        count=number(len(entries)), measured=number(len(audit_input.measured))
    )
    if failing := [entry["file"] for entry in entries if entry["passes"] is False]:
        sentence += " " + _("These do not pass: {files}.").format(files=listing(failing))
    parts = [labelled(e.file.name, p) for e in audit_input.audits for p in _parts_not_examined(e)]
    header = _("File"), _("Holds"), _("Result"), _("Rows"), "k", _("Quasi-identifiers")
    return Finding(
        "files",
        _("The folder's files"),
        Threat.SINGLING_OUT,
        Grade.MEASURED,
        sentence,
        figures={
            "files": entries,
            "not_examined": [*(e["file"] for e in entries if e["kind"] == "not_examined"), *parts],
        },
        listings=[TableBlock(_("The folder's files"), header, lines)],
        method=_(
            "Each table had the audit of a single file, of which only what exposes people is repeated here. "
            "Codebooks, lists of codes and texts were searched for identifiers."
        ),
    )


def _parts_not_examined(audited: TableAudit) -> list[str]:
    return [part for finding in audited.findings for part in finding.figures.get("not_examined", ())]


def _entry(audited: TableAudit, folder: Folder) -> dict[str, Any]:
    settings = audited.result.audit_input.settings if audited.result else None
    kind, name = folder.kinds[audited.file.name], audited.file.name
    is_lookup = kind is TableKind.LOOKUP or any(each.key.file is audited.file for each in folder.lookups)
    return {
        "file": name,
        "kind": "not_examined"
        if audited.refusal
        else "counts"
        if settings and settings.count
        else kind.value,
        "rows": audited.file.table.rows,
        "k": audited.k,
        "quasi": list(settings.quasi) if settings else [],
        "passes": False if is_lookup else audited.passes,
    }
