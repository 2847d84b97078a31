"""How a delimited text file is laid out: its encoding, its separator and where its header is."""

import csv
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from workbench.cancellation import NEVER, Cancellation
from workbench.errors import InputError
from workbench.notices import Notice, Severity
from workbench.tables.collecting import Record
from workbench.tables.encoding import find_encoding
from workbench.tables.header import SAMPLE_LINES, filled_cells, find_header, header_notices
from workbench.tables.options import ReadOptions
from workbench.tables.table import Origin
from workbench.translation import _, quoted

__all__ = ["Dialect", "Record", "detect_dialect", "open_text", "parse_records", "read_records"]

# In order of preference: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 1 << 20
_EXCEL_HINT = re.compile(r'"?sep=([\t;|,])"?\s*$')

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    header_line: int
    notices: tuple[Notice, ...] = ()
    # False where only the start was looked at, and any encoding would read that.
    encoding_known: bool = True


def detect_dialect(
    path: Path, options: ReadOptions, cancel: Cancellation = NEVER, *, whole: bool = True
) -> Dialect:
    encoding = find_encoding(path, options, cancel, whole=whole)
    with open_text(path, encoding.name) as file:
        lines = file.readlines(_SAMPLE_CHARACTERS)[:SAMPLE_LINES]
    hint = _EXCEL_HINT.match(lines[0]) if lines else None
    below_title = lines[max((options.header_line or 1) - 1, 0) :] or lines
    likeliest = hint[1] if hint else _likeliest_separator(below_title)
    separator = options.separator or likeliest
    sample = _sample(lines, separator)
    if hint:
        sample[0] = (1, ["# " + lines[0]])
    notices = [*encoding.notices, *header_notices(sample, options.header_line, Origin(path.name))]
    if (
        separator != likeliest
        and _splits(lines, likeliest, options)
        and not _splits(lines, separator, options)
    ):
        message = _(
            "{file}: the separator is set to {stated}, but the values seem to be separated by {found}. "
            "If so, set separator to {found}."
        )
        shown = [quoted(mark.replace("\t", "\\t")) for mark in (separator, likeliest)]
        notices.append(
            Notice(message.format(file=path.name, stated=shown[0], found=shown[1]), Severity.WARNING)
        )
    header_line = find_header(sample) if options.header_line is None else options.header_line
    return Dialect(encoding.name, separator, header_line, tuple(notices), encoding.known)


def read_records(path: Path, dialect: Dialect) -> Generator[Record, None, None]:
    """Every record from the header on."""
    skipped = max(dialect.header_line - 1, 0)
    with open_text(path, dialect.encoding) as file:
        for line, _next, cells in parse_records(islice(file, skipped, None), skipped + 1, path, dialect):
            yield line, cells


def parse_records(
    lines: Iterable[str], first: int, path: Path, dialect: Dialect
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's line, the next record's, and its cells. A stray quote would fold rows into one cell."""
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            following = first + reader.line_num
            yield line, following, cells
            line = following
    except csv.Error:
        raise InputError(
            _(
                "{file}, line {line}: a quoted value does not end where its cell does. "
                'Close the quotation mark, and write any mark inside a value twice ("").'
            ).format(file=path.name, line=line)
        ) from None


def open_text(path: Path, encoding: str) -> TextIO:
    return path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, line = [], 1
    for cells in reader:
        records.append((line, cells))
        line = reader.line_num + 1
    return records


def _widths(lines: Sequence[str], separator: str) -> Counter[int]:
    return Counter(len(cells) for _line, cells in _sample(lines, separator) if filled_cells(cells))


def _splits(lines: Sequence[str], separator: str, options: ReadOptions) -> bool:
    """Whether the separator splits the header and most lines."""
    widths, sample = _widths(lines, separator), _sample(lines, separator)
    header = dict(sample).get(options.header_line or find_header(sample), ())
    return len(header) > 1 and max(widths, key=widths.__getitem__, default=1) > 1


def _likeliest_separator(lines: Sequence[str]) -> str:
    def regularity(separator: str) -> int:
        widths = _widths(lines, separator)
        split = [count for width, count in widths.items() if width > 1]
        # A mark that splits few lines is part of some values. One that splits most of them alike is it.
        return max(split) + sum(split) if split and sum(split) >= widths[1] / 3 else 0

    best = max(_SEPARATORS, key=regularity)
    return best if regularity(best) else ","
