"""Reading CSV and TSV files."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from workbench.cancellation import NEVER, Cancellation
from workbench.errors import InputError, unreadable
from workbench.notices import Notice, Severity
from workbench.tables.dialect import (
    Dialect,
    Record,
    detect_dialect,
    looks_like_data,
    read_records,
)
from workbench.tables.encoding import LIKELY_CODE_PAGE
from workbench.tables.options import ReadOptions
from workbench.tables.table import Origin, Table, text_array
from workbench.tables.tidying import Cells, assemble
from workbench.translation import _, ngettext

_BATCH = 5_000
_CODED_TEXT = pa.dictionary(pa.int32(), pa.string())
_TOTAL = re.compile(r"(grand )?(total|totals|totaux|sum|somme)( général)? ?:?", re.IGNORECASE)


def read_delimited(path: Path, options: ReadOptions | None = None, cancel: Cancellation = NEVER) -> Table:
    options = options or ReadOptions()
    try:
        dialect = detect_dialect(path, options)
        with closing(read_records(path, dialect)) as records:
            first = next(records, (1, []))
            header = first[1] if dialect.header_line else [""] * len(first[1])
            cells = _read_regular(path, dialect, header)
            if cells is None:
                body = records if dialect.header_line else chain([first], records)
                cells, lines = _read_irregular(path, header, body, cancel)
                origin = Origin(path.name, path.absolute(), np.array(lines), dialect.separator)
            else:
                start = dialect.header_line + 1
                consecutive = range(start, start + len(cells[0][0]))
                origin = Origin(path.name, path.absolute(), consecutive, dialect.separator)
    except OSError as error:
        raise unreadable(path, error) from error
    cancel.check()
    table = assemble(header, cells, origin, list(_guesses(path, options, dialect, header)))
    return replace(table, notices=(*table.notices, *_total_row(table)))


def _read_regular(path: Path, dialect: Dialect, header: list[str]) -> list[Cells] | None:
    """The quick way, for a file with one record a line; None where the careful reader must judge."""
    if not header or any("\n" in name or "\r" in name for name in header):
        return None
    names = [str(position) for position in range(len(header))]
    try:
        with path.open("rb") as file:
            table = pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    skip_rows=dialect.header_line, column_names=names, encoding=dialect.encoding
                ),
                pyarrow.csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, _CODED_TEXT)),
            )
    except ValueError:
        return None
    cells = [_cells(column) for column in table.columns]
    # A line break in a value, or a quote after a space, needs quoting rules that pyarrow does not check.
    if any(pc.any(pc.match_substring_regex(values, r'[\r\n]|^ +"')).as_py() for _codes, values in cells):
        return None
    return cells


def _read_irregular(
    path: Path, header: list[str], records: Iterator[Record], cancel: Cancellation
) -> tuple[list[Cells], list[int]]:
    width = len(header)
    named = max((i + 1 for i, name in enumerate(header) if name.strip()), default=width)
    chunks: list[list[pa.Array]] = [[text_array([]).dictionary_encode()] for _name in header]
    lines: list[int] = []
    while batch := list(islice(records, _BATCH)):
        cancel.check()
        for line, cells in batch:
            if len(cells) == width:
                continue
            too_few = len(cells) < named and any(map(str.strip, cells))
            if too_few or any(map(str.strip, cells[width:])):
                raise _wrong_width(path, line, len(cells), width)
            cells[:] = cells[:width] + [""] * (width - len(cells))
        lines.extend(line for line, _cells in batch)
        for chunk, values in zip(chunks, zip(*(cells for _line, cells in batch), strict=True), strict=True):
            chunk.append(text_array(values).dictionary_encode())
    return [_cells(pa.chunked_array(chunk)) for chunk in chunks], lines


def _cells(column: pa.ChunkedArray) -> Cells:
    whole = column.combine_chunks()
    return whole.indices.to_numpy(), whole.dictionary


def _wrong_width(path: Path, line: int, found: int, expected: int) -> InputError:
    problem = ngettext(
        "{file}, line {line}: {found} value, where the table has {expected}.",
        "{file}, line {line}: {found} values, where the table has {expected}.",
        found,
    ).format(file=path.name, line=line, found=found, expected=expected)
    if found > expected:
        fix = _("Remove the extra value, or put quotation marks around a value that holds the separator.")
    else:
        fix = _("Add the missing separators, or delete the line if it is not a record.")
    return InputError(f"{problem} {fix}")


def _guesses(path: Path, options: ReadOptions, dialect: Dialect, header: list[str]) -> Iterator[Notice]:
    if options.encoding is None and dialect.encoding == LIKELY_CODE_PAGE:
        message = _("{file} is not UTF-8, so it was read as Windows-1252. Check that its accents look right.")
        yield Notice(message.format(file=path.name))
    if options.header_line is None and dialect.header_line > 1:
        message = _("{file}: the column names are on line {line}. The title lines above it were skipped.")
        yield Notice(message.format(file=path.name, line=dialect.header_line))
    if options.header_line is None and looks_like_data(header):
        message = _(
            "{file}: line {line} was taken as the column names, but it holds numbers. "
            "If it is somebody's record, add a line of names above it."
        )
        yield Notice(message.format(file=path.name, line=dialect.header_line), Severity.WARNING)


def _total_row(table: Table) -> Iterator[Notice]:
    last = table.rows - 1
    column = next(column for column in table.columns if column.text(last))
    if _TOTAL.fullmatch(column.text(last)) and column.counts[column.codes[last]] == 1:
        message = _("{file}, {place} looks like a total, but counts as a record. Delete it if it is a total.")
        yield Notice(message.format(file=table.origin.name, place=table.origin.place(last)), Severity.WARNING)
