"""Where the column names are, in a text file or a sheet, and the doubts about that."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from workbench.core.i18n.translation import _
from workbench.core.notices import InputWarning, Notice, RecordDoubt, Severity
from workbench.data.sources.cell_collector import Record
from workbench.data.table import DataTable, Origin

SAMPLE_LINES = 300
# Projects refer to this name, so it does not follow the language.
ROW_NAMES = "row_names"
_LONGEST_PREAMBLE = 30
_ROWS_BELOW_UNITS = 6
_FIGURE = re.compile(r"[-+]?\d[\d\s.,/:-]*")
_YEAR = re.compile(r"(19|20)\d\d")
_TOTAL = re.compile(r"(grand )?(total|totals|totaux|sum|somme)( général)? ?:?", re.IGNORECASE)


def filled_cells(cells: Sequence[str]) -> int:
    return len(cells) - list(map(str.strip, cells)).count("")


def looks_like_data(cells: Sequence[str]) -> bool:
    return any(_FIGURE.fullmatch(cell.strip()) for cell in cells)


def find_header(records: Sequence[Record]) -> int:
    """The first line after any title, notes and blank lines."""
    filled = [filled_cells(cells) for _line, cells in records]
    if not any(filled):
        return 1
    first = next(i for i, count in enumerate(filled) if count)
    usual = Counter(count for count in filled[first:] if count).most_common()
    width = max(count for count, times in usual if times >= usual[0][1] / 4)
    margin = min(i for _line, cells in records for i, cell in enumerate(cells) if cell.strip())

    def is_note(i: int) -> bool:
        cells = records[i][1][margin:]
        if not filled[i]:
            return True
        if cells[0].startswith("# ") and filled[i] != width:
            return True
        lone_title = filled[i] == 1 and (bool(cells[0].strip()) or width > 2)
        set_apart = 0 in filled[i + 1 : i + 6] and filled[i] <= 2
        return filled[i] < width and (lone_title or set_apart or spans_names(i))

    def spans_names(i: int) -> bool:
        """Merged cells above a full line of words, which is the last line to hold no figure."""
        below = [cells for _line, cells in records[i + 1 :] if filled_cells(cells)]
        if 2 * filled[i] > width or len(below) < 3 or filled_cells(below[0]) < width:
            return False
        return not looks_like_data(below[0]) and all(map(looks_like_data, below[1:]))

    candidates = range(first, min(len(records), first + _LONGEST_PREAMBLE))
    header = next((i for i in candidates if not is_note(i)), first)
    # Skipping to a record would put somebody's values in the header of a release.
    return records[first if looks_like_data(records[header][1]) else header][0]


def has_row_names(sample: Sequence[Record], lines: Sequence[str], header_line: int) -> bool:
    """Whether every record has one cell more than the header: a row's name, as R writes it."""
    width = len(dict(sample).get(header_line, ()))
    rows = [(line, cells) for line, cells in sample if line > header_line and filled_cells(cells)]
    # The sample may end inside its last record.
    rows = rows[:-1] if len(lines) == SAMPLE_LINES else rows
    if not width or not rows or any(len(cells) != width + 1 for _line, cells in rows):
        return False
    names = [cells[0] for _line, cells in rows]
    in_quotes = all(lines[line - 1].startswith('"') for line in (header_line, *dict(rows)))
    # Where the last cell is mostly blank, the records end in a separator instead.
    return (
        len(set(names)) == len(names)
        and (in_quotes or all(map(str.isdigit, names)))
        and 2 * filled_cells([cells[-1] for _line, cells in rows]) >= len(rows)
    )


def header_notices(sample: Sequence[Record], stated: int | None, origin: Origin) -> Iterator[Notice]:
    """What the first lines of a file say for or against the header that is used."""
    found = find_header(sample)
    used = found if stated is None else stated
    cells = dict(sample)
    names = {"file": origin.name, "place": origin.at(used), "found": origin.at(found), "number": found}
    if stated is None and any(filled_cells(cells[line]) for line in cells if line < found):
        message = _("{file}: the column names are on {place}. The title lines above it were skipped.")
        yield Notice(message.format(**names))
    if used != found and _is_elsewhere(sample, used, found):
        message = _(
            "{file}: header_line is {stated}, but the column names seem to be on {found}. "
            "Records may be lost or misread. If so, set header_line to {number}."
        )
        yield Notice(message.format(stated=used, **names), Severity.WARNING)
    # Years are common names, and stating the line says that they are meant.
    elif looks_like_data([c for c in cells.get(used, ()) if not (stated and _YEAR.fullmatch(c.strip()))]):
        message = _(
            "{file}: {place} was taken as the column names, but it holds numbers. "
            "If it is somebody's record, add a line of names above it, or set header_line to 0."
        )
        yield InputWarning(message.format(**names), Severity.WARNING)


def odd_rows(table: DataTable, header_line: int, *, whole: bool) -> Iterator[Notice]:
    """A header that is a record, and records that are a header, units or a total."""
    if header_line:
        yield from _recurring_names(table, header_line)
        yield from _units_row(table)
    last = table.rows - 1
    column = next((column for column in table.columns if column.text(last)), table.columns[0])
    if whole and _TOTAL.fullmatch(column.text(last)) and column.counts[column.codes[last]] == 1:
        message = _("{file}, {place} looks like a total, but counts as a record. Delete it if it is a total.")
        yield RecordDoubt(
            message.format(file=table.origin.name, place=table.origin.place(last)), Severity.WARNING
        )


def _units_row(table: DataTable) -> Iterator[Notice]:
    filled = [column for column in table.columns if column.text(0)]
    below = range(1, min(table.rows, _ROWS_BELOW_UNITS))
    if len(filled) < 2 or len(below) < 2 or looks_like_data([column.text(0) for column in filled]):
        return
    if all(looks_like_data([column.text(row)]) for column in filled for row in below):
        message = _(
            "{file}, {place} looks like a row of units, but counts as a record. Delete it if it holds units."
        )
        yield Notice(message.format(file=table.origin.name, place=table.origin.place(0)), Severity.WARNING)


def _is_elsewhere(sample: Sequence[Record], stated: int, found: int) -> bool:
    cells = dict(sample)
    names = cells.get(found, [])
    if not filled_cells(names) or looks_like_data(names):
        return False
    if not stated:
        below = [row for line, row in sample if line > found and filled_cells(row)]
        return bool(below) and all(map(looks_like_data, below))
    if stated < found:
        return True
    # A line as full as the stated one is skipped: it is no title.
    own = cells.get(stated, names)
    skipped = (row for line, row in sample if found <= line < stated)
    return looks_like_data(own) or any(filled_cells(row) >= filled_cells(own) for row in skipped)


def _recurring_names(table: DataTable, header_line: int) -> Iterator[Notice]:
    codes = [(column, pc.index(column.dictionary, column.name).as_py()) for column in table.columns]
    recurring = [(column, code) for column, code in codes if code >= 0]
    # One name among its own values is common in a wide table: a ticked box is exported that way.
    if 3 * len(recurring) >= len(codes):
        column, code = recurring[0]
        message = _(
            "{file}: {place} was taken as the column names, but they recur as values, as on {again}. "
            "If it is somebody's record, add a line of names above it, or set header_line to 0. "
            "If the names are repeated among the records, delete them there."
        )
        origin = table.origin
        again = origin.place(int(np.argmax(column.codes == code)))
        text = message.format(file=origin.name, place=origin.at(header_line), again=again)
        yield Notice(text, Severity.WARNING)
