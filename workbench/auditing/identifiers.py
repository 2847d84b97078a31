"""The finding on identifiers left behind in an audited file."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.event_days import are_event_days
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.listings import MOST_LINES
from workbench.auditing.other_contents.scanning import OutsideMatch, scan_other_contents
from workbench.auditing.redacted_text import is_redacted, with_leftovers
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, clauses, joined, listing, ngettext, number, percent, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.pii.detector import audit_column
from workbench.pii.grades import Grade
from workbench.pii.pii_type import PiiMatch, PiiType
from workbench.pii.tagged_columns import tagged_matches

_MOST_NAMED = 4
_STRAY_SHARE = 0.01
_TITLE = _("Identifiers left behind")
_METHOD = _(
    "Every value of every column was searched, inside longer text too: by shape and check digits, by the "
    "column's name, and for the values of the identifier columns. So was the text that the file holds "
    "outside its table. Outside the quasi-identifiers, a column counts as near-unique if half of its rows "
    "have a value of their own. An uncommon name with no title can be missed in free text."
)

# The Safe Harbor checklist reads the same scan.
_SCANS: WeakKeyDictionary[AuditInput, list[PiiMatch]] = WeakKeyDictionary()


def pii_matches(audit_input: AuditInput, cancel: TaskContext) -> list[PiiMatch]:
    """Scans every column. Direct identifiers come first, and ties keep the order of the columns."""
    if audit_input not in _SCANS:
        settings, matches = audit_input.settings, []
        for column in map(audit_input.written, audit_input.table.names):
            if column.name in settings.identifiers:
                matches += tagged_matches(column, cancel)
            else:
                # A pseudonym is near-unique by design, and k covers a quasi-identifier's rare values.
                counted = column.name in (*settings.quasi, *settings.pseudonyms) or are_event_days(column)
                found = audit_column(column, audit_input.known_values, cancel, quasi=counted)
                matches += with_leftovers(column, found, cancel) if is_redacted(column, cancel) else found
        _SCANS[audit_input] = sorted(matches, key=lambda match: -match.kind.grade)
    return _SCANS[audit_input]


def identifiers(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    matches, table = pii_matches(audit_input, cancel), audit_input.table
    other = scan_other_contents(audit_input, cancel)
    grade = matches[0].kind.grade if matches else Grade.NOTHING_FOUND
    gravest = [match for match in matches if match.kind.grade is grade]
    reached = np.zeros(table.rows, np.bool_)
    for match in cancel.between(gravest):
        reached |= match.in_rows()
    rows = np.flatnonzero(reached)
    parts = [_sentence(gravest, len(matches) - len(gravest), len(rows), audit_input)]
    listings, notices = [_listing(matches, cancel)] if matches else [], []
    if other.matches:
        sentence, graver = outside_sentence(other.matches), other.matches[0].grade > grade
        # Saying that the columns are clean would mislead when the rest of the file names people.
        if not matches and other.matches[0].grade is Grade.IDENTIFIED:
            parts.clear()
        parts.insert(0 if graver else 1, sentence)
        listings.insert(0 if graver else 1, outside_listing(other.matches))
        if other.matches[0].grade >= Grade.EXPOSED:
            notices.append(Notice(sentence, Severity.WARNING))
        grade = max(grade, other.matches[0].grade)
    if other.unread and grade is not Grade.IDENTIFIED:
        parts.append(_("Nothing is known of the parts of the file that were not examined."))
        grade = max(grade, Grade.MEASURED)
    if redacted := [column.name for column in table.columns if is_redacted(column, cancel)]:
        message = _("The text of {names} is redacted, but a story can identify someone with no name in it.")
        parts.append(message.format(names=listing(map(quoted, redacted))))
        grade = max(grade, Grade.MEASURED)
    entries = [
        {"column": match.column.name, "kind": match.kind.value, "rows": match.count} for match in matches
    ]
    yield Finding(
        "identifiers",
        _TITLE,
        Threat.SINGLING_OUT,
        grade,
        " ".join(parts),
        # Identifiers that are only outside the table cannot be given as a share of its rows.
        rate=len(rows) / table.rows if matches or grade is Grade.NOTHING_FOUND else None,
        rows=rows if matches else None,
        figures={
            "identifiers_found": entries,
            "identifiers_outside_table": [match.summary() for match in other.matches],
            "not_examined": [unread.part for unread in other.unread],
        },
        listings=listings,
        method=_METHOD,
        notices=notices,
        proviso=_proviso(matches, other.matches, len(rows) / table.rows, cancel)
        if grade is Grade.EXPOSED
        else "",
    )


def _proviso(
    matches: Sequence[PiiMatch], outside: Sequence[OutsideMatch], share: float, cancel: TaskContext
) -> str:
    """For text in which no name was found: a remark outside the table, or a stray word in redacted text."""
    kinds = {match.kind for match in outside if match.grade >= Grade.EXPOSED} | {m.kind for m in matches}
    stray = share <= _STRAY_SHARE and all(is_redacted(match.column, cancel) for match in matches)
    if kinds == {PiiType.FREE_TEXT} and stray:
        return _("It passes only if the text that was found tells of nobody, so read it.")
    return ""


def outside_sentence(matches: Sequence[OutsideMatch]) -> str:
    """`matches` have the gravest first."""
    by_part: dict[str, list[OutsideMatch]] = {}
    for match in matches:
        if match.grade is matches[0].grade:
            by_part.setdefault(match.part, []).append(match)
    named = [
        _("{kind} in {columns}").format(
            kind=joined(dict.fromkeys(match.kind.words for match in found)), columns=_first_place(found)
        )
        for found in by_part.values()
    ]
    text = _("Outside its table, the file holds {finds}.").format(finds=clauses(named[:_MOST_NAMED]))
    further = len(named[_MOST_NAMED:])
    more = ngettext("{count} more place is listed.", "{count} more places are listed.", further)
    return f"{text} {more.format(count=number(further))}" if further else text


def _first_place(matches: Sequence[OutsideMatch]) -> str:
    """Naming one row alone would suggest that the others hold nothing."""
    if matches[0].first and (count := max(match.count for match in matches)) > 1:
        message = _("{part} ({count} found, the first at {spot})")
        return message.format(part=matches[0].part, count=number(count), spot=matches[0].first)
    return matches[0].place


def outside_listing(matches: Sequence[OutsideMatch]) -> TableBlock:
    lines = [
        (match.part, match.kind.words, match.grade.word, number(match.count), match.first)
        for match in matches[:MOST_LINES]
    ]
    header = _("Where"), _("Holds"), _("Result"), _("Found"), _("First at")
    return TableBlock(_("What was found outside the table"), header, lines, total=len(matches))


def _sentence(gravest: Sequence[PiiMatch], others: int, rows: int, audit_input: AuditInput) -> str:
    if not gravest:
        columns = len(audit_input.table.columns)
        return ngettext(
            "The scan of {count} column found no direct identifier, full date or near-unique column.",
            "The scan of {count} columns found no direct identifier, full date or near-unique column.",
            columns,
        ).format(count=number(columns))
    if gravest[0].kind.grade is Grade.IDENTIFIED:
        message = ngettext(
            "{count} row ({share}) still holds a direct identifier: {finds}.",
            "{count} rows ({share}) still hold a direct identifier: {finds}.",
            rows,
        )
    else:
        message = ngettext(
            "{count} row ({share}) holds something by which another file could find it: {finds}.",
            "{count} rows ({share}) hold something by which another file could find them: {finds}.",
            rows,
        )
    named = [
        _named(kind, [quoted(match.column.name) for match in gravest if match.kind is kind])
        for kind in dict.fromkeys(match.kind for match in gravest)
    ]
    text = message.format(
        count=number(rows), share=percent(rows / audit_input.table.rows), finds=listing(named, _MOST_NAMED)
    )
    more = ngettext(
        "{count} less serious item is listed too.", "{count} less serious items are listed too.", others
    )
    return f"{text} {more.format(count=number(others))}" if others else text


def _named(kind: PiiType, columns: Sequence[str]) -> str:
    message = _("{kind} in {columns}")
    if kind is PiiType.TAGGED:
        message = ngettext("the column {columns}", "the columns {columns}", len(columns))
    return message.format(kind=kind.words, columns=listing(columns, _MOST_NAMED))


def _listing(matches: Sequence[PiiMatch], cancel: TaskContext) -> TableBlock:
    lines = [
        (match.column.name, match.kind.words, match.kind.grade.word, number(match.count), match.first_place)
        for match in cancel.between(matches[:MOST_LINES])
    ]
    return TableBlock(
        _("What was found"),
        (_("Column"), _("Holds"), _("Result"), _("Rows"), _("First at")),
        lines,
        lambda line: np.flatnonzero(matches[line].in_rows()),
        len(matches),
    )
