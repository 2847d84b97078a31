"""From cells as any reader found them to a Table: trimmed text, usable names, no empty filler."""

import unicodedata
from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, ngettext, number, quoted
from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags, distinct_keys, narrow
from workbench.data.limits import check_shape
from workbench.data.table import Column, DataTable, Origin, Storage, recode, text_array

# A column as read: a code for each row, and the text of each code.
Cells = tuple[Codes, pa.Array]

_VALUES_A_STEP = 20_000
# Soft hyphens, zero-width spaces and joiners, direction marks: none of them shows.
INVISIBLE = "".join(
    chr(code)
    for code in (
        0xAD,
        0x34F,
        0x61C,
        0x180E,
        0xFEFF,
        *range(0x200B, 0x2010),
        *range(0x202A, 0x202F),
        *range(0x2060, 0x2070),
    )
)
_BLANK = INVISIBLE + "".join(filter(str.isspace, map(chr, range(0x3001))))


def tidy_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip(_BLANK))


def tidy_name(name: str) -> str:
    return " ".join(tidy_text(name).split())


def assemble(
    header: Sequence[str],
    cells: Sequence[Cells],
    origin: Origin,
    notices: Sequence[Notice] = (),
    *,
    cancel: TaskContext = NEVER,
    numeric: Container[int] = (),
    skipped: int = 0,
    all_records: bool | Flags = False,
    labels: Sequence[str] = (),
    storage: Sequence[Storage] = (),
) -> DataTable:
    """`numeric` are the positions of columns stored as numbers; `skipped` counts empty rows left out.

    With `all_records`, the format has no filler, so an empty row is somebody whose values are all missing.
    Flags say so of single rows. `labels` and `storage` have an entry for each column, or none.
    """
    check_shape(origin.name, len(cells[0][0]) if cells else 0, len(cells))
    names = [tidy_name(name) for name in header]
    columns = [_tidy_column(column, cancel) for column in cells]
    # Trailing separators leave columns that have neither a name nor a value.
    real = [i for i, name in enumerate(names) if name or not _blank_rows(columns[i]).all()]
    kept = _rows_with_content([columns[i] for i in real])
    if not kept.any():
        raise no_rows(origin.name, origin.options.sheet)
    kept |= all_records
    notices = list(notices)
    if skipped := skipped + int((~kept).sum()):
        message = ngettext(
            "{file}: skipped {count} empty row.", "{file}: skipped {count} empty rows.", skipped
        )
        notices.append(Notice(message.format(file=origin.name, count=number(skipped))))
    if not kept.all():
        for i in real:
            cancel.check()
            columns[i] = keep_rows(columns[i], kept)
        origin = _with_lines_of(origin, kept)
    usable = _distinct_names(names)
    renamed = [
        _("column {position} is now {name}").format(position=i + 1, name=quoted(usable[i]))
        for i in real
        if usable[i] != names[i]
    ]
    if renamed:
        message = _("{file}: some column names were blank or repeated, so {changes}.")
        notices.append(Notice(message.format(file=origin.name, changes=listing(renamed))))
    stored = replace(origin, stored_numbers=True)
    labels, storage = labels or [""] * len(names), storage or [Storage()] * len(names)
    finished = (
        Column(
            usable[i], *columns[i], stored if i in numeric else origin, label=labels[i], storage=storage[i]
        )
        for i in real
    )
    return DataTable(tuple(finished), origin, tuple(notices), skipped)


def no_rows(file: str, sheet: str | None = None) -> InputError:
    where = file if sheet is None else _("{file}, sheet {name}").format(file=file, name=quoted(sheet))
    message = _("{file} has no rows. It needs a line of column names, then a line for each record.")
    return InputError(message.format(file=where))


def _with_lines_of(origin: Origin, kept: Flags) -> Origin:
    lines = origin.lines
    if isinstance(lines, range):
        return replace(origin, lines=np.flatnonzero(kept) + lines.start)
    return origin if lines is None else replace(origin, lines=np.asarray(lines)[kept])


def _tidy_column(column: Cells, cancel: TaskContext) -> Cells:
    codes, values = column
    parts = [text_array([])]
    for start in range(0, len(values), _VALUES_A_STEP):
        cancel.check()
        parts.append(tidy_values(values[start : start + _VALUES_A_STEP]))
    return recode(codes, pa.concat_arrays(parts))


def tidy_values(values: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(values)).as_py():
        return pc.utf8_trim_whitespace(values).cast(pa.large_string())
    return text_array([tidy_text(value) for value in values.to_pylist()])


def _blank_rows(column: Cells) -> Flags:
    codes, values = column
    return np.asarray(codes == pc.index(values, "").as_py())


def _rows_with_content(columns: Sequence[Cells]) -> Flags:
    """Each row is judged alone: if one row could make records of others, no published count would be safe."""
    if not columns:
        return np.zeros(0, np.bool_)
    filled = np.zeros(len(columns[0][0]), np.bool_)
    for column in columns:
        filled |= ~_blank_rows(column)
        if filled.all():
            break
    return np.asarray(filled)


def keep_rows(column: Cells, kept: Flags) -> Cells:
    codes, values = column
    used, codes = distinct_keys(codes[kept], len(values))
    return narrow(codes, len(used)), values.take(used)


def _distinct_names(names: Sequence[str]) -> list[str]:
    # Projects refer to these names, so they do not follow the language.
    taken = set(names)
    usable: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        if not name or name in usable:
            stem, suffix = (name, 2) if name else ("column", position)
            while (name := f"{stem}_{suffix}") in taken:
                suffix += 1
            taken.add(name)
        usable[name] = None
    return list(usable)
