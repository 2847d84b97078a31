"""From cells as any reader found them to a Table: trimmed text, usable names, no empty filler."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Codes, Flags, distinct_keys, narrow
from workbench.errors import InputError
from workbench.notices import Notice
from workbench.tables.table import Column, Origin, Table, recode, text_array
from workbench.translation import _, listing, ngettext, number, quoted

# A column as read: a code for each row, and the text of each code.
Cells = tuple[Codes, pa.Array]

_ZERO_WIDTH = "\u200b\ufeff"


def tidy_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip().strip(_ZERO_WIDTH).strip())


def tidy_name(name: str) -> str:
    return " ".join(tidy_text(name).split())


def assemble(
    header: Sequence[str], cells: Sequence[Cells], origin: Origin, notices: Sequence[Notice] = ()
) -> Table:
    names = [tidy_name(name) for name in header]
    columns = [recode(codes, _tidy_values(values)) for codes, values in cells]
    # Trailing separators leave columns that have neither a name nor a value.
    real = [i for i, name in enumerate(names) if name or not _blank_rows(columns[i]).all()]
    kept = _rows_with_content([columns[i] for i in real])
    if not kept.any():
        raise InputError(
            _("{file} has no rows. It needs a line of column names, then a line for each record.").format(
                file=origin.name
            )
        )
    notices = list(notices)
    if not kept.all():
        skipped = int((~kept).sum())
        message = ngettext(
            "{file}: skipped {count} empty row.", "{file}: skipped {count} empty rows.", skipped
        )
        notices.append(Notice(message.format(file=origin.name, count=number(skipped))))
        columns = [_keep(column, kept) for column in columns]
        lines = None if origin.lines is None else np.asarray(origin.lines)[kept]
        origin = replace(origin, lines=lines)
    usable = _distinct_names(names)
    renamed = [
        _("column {position} is now {name}").format(position=i + 1, name=quoted(usable[i]))
        for i in real
        if usable[i] != names[i]
    ]
    if renamed:
        message = _("{file}: some column names were blank or repeated, so {changes}.")
        notices.append(Notice(message.format(file=origin.name, changes=listing(renamed))))
    return Table(tuple(Column(usable[i], *columns[i], origin) for i in real), origin, tuple(notices))


def _tidy_values(values: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(values)).as_py():
        return pc.utf8_trim_whitespace(values).cast(pa.large_string())
    return text_array([tidy_text(value) for value in values.to_pylist()])


def _blank_rows(column: Cells) -> Flags:
    codes, values = column
    return np.asarray(codes == pc.index(values, "").as_py())


def _rows_with_content(columns: Sequence[Cells]) -> Flags:
    if not columns:
        return np.zeros(0, np.bool_)
    filled = ~np.logical_and.reduce([_blank_rows(column) for column in columns])
    if len(columns) == 1:
        # In a single column an empty line is somebody's missing value, unless it ends the file.
        filled = np.logical_or.accumulate(filled[::-1])[::-1]
    return np.asarray(filled)


def _keep(column: Cells, kept: Flags) -> Cells:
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
