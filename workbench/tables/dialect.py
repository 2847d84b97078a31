"""How a delimited text file is laid out: its encoding, its separator and where its header is."""

import csv
import re
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from workbench.errors import InputError
from workbench.tables.encoding import find_encoding
from workbench.tables.options import ReadOptions
from workbench.translation import _

# In order of preference: a comma is the likeliest to be part of a value.
_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 300
_LONGEST_PREAMBLE = 30
_EXCEL_HINT = re.compile(r'"?sep=([\t;|,])"?\s*$')
_FIGURE = re.compile(r"[-+]?\d[\d\s.,/:-]*")

csv.field_size_limit(2**30)

# The line that a record starts on, and its cells.
Record = tuple[int, list[str]]


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    header_line: int


def detect_dialect(path: Path, options: ReadOptions) -> Dialect:
    encoding = find_encoding(path, options.encoding)
    first = max(options.header_line or 1, 1)
    with _open(path, encoding) as file:
        lines = list(islice(file, first - 1, first - 1 + _SAMPLE_LINES))
    hint = _EXCEL_HINT.match(lines[0]) if lines else None
    separator = options.separator or (hint[1] if hint else _likeliest_separator(lines))
    if options.header_line is not None:
        return Dialect(encoding, separator, options.header_line)
    if hint:
        lines[0] = "\n"
    return Dialect(encoding, separator, _header_line(_sample(lines, separator)))


def read_records(path: Path, dialect: Dialect) -> Generator[Record, None, None]:
    """Every record from the header on. A stray quote is an error: it would fold rows into one cell."""
    skipped = max(dialect.header_line - 1, 0)
    with _open(path, dialect.encoding) as file:
        reader = csv.reader(
            islice(file, skipped, None), delimiter=dialect.separator, skipinitialspace=True, strict=True
        )
        line = skipped + 1
        try:
            for cells in reader:
                yield line, cells
                line = skipped + reader.line_num + 1
        except csv.Error:
            raise InputError(
                _(
                    "{file}, line {line}: a quoted value does not end where its cell does. "
                    'Close the quotation mark, and write any mark inside a value twice ("").'
                ).format(file=path.name, line=line)
            ) from None


def looks_like_data(cells: Sequence[str]) -> bool:
    return any(_FIGURE.fullmatch(cell.strip()) for cell in cells)


def _open(path: Path, encoding: str) -> TextIO:
    return path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, line = [], 1
    for cells in reader:
        records.append((line, cells))
        line = reader.line_num + 1
    return records


def _filled(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _likeliest_separator(lines: Sequence[str]) -> str:
    def regularity(separator: str) -> int:
        widths = Counter(len(cells) for _line, cells in _sample(lines, separator) if _filled(cells))
        split = [count for width, count in widths.items() if width > 1]
        # A mark that splits few lines is part of some values. One that splits most of them alike is it.
        return max(split) + sum(split) if split and sum(split) >= widths[1] / 3 else 0

    best = max(_SEPARATORS, key=regularity)
    return best if regularity(best) else ","


def _header_line(records: Sequence[Record]) -> int:
    """The first line after any title, notes and blank lines."""
    filled = [_filled(cells) for _line, cells in records]
    if not any(filled):
        return 1
    first = next(i for i, count in enumerate(filled) if count)
    usual = Counter(count for count in filled[first:] if count).most_common()
    width = max(count for count, times in usual if times >= usual[0][1] / 4)

    def is_note(i: int) -> bool:
        cells = records[i][1]
        if not filled[i]:
            return True
        if cells[0].startswith("# ") and filled[i] != width:
            return True
        lone_title = filled[i] == 1 and (bool(cells[0].strip()) or width > 2)
        set_apart = 0 in filled[i + 1 : i + 6] and filled[i] <= 2
        return filled[i] < width and (lone_title or set_apart or spans_names(i))

    def spans_names(i: int) -> bool:
        """Merged cells above a full line of words, which is the last line to hold no figure."""
        below = [cells for _line, cells in records[i + 1 :] if _filled(cells)]
        if 2 * filled[i] > width or len(below) < 3 or _filled(below[0]) < width:
            return False
        return not looks_like_data(below[0]) and all(map(looks_like_data, below[1:]))

    header = next((i for i in range(first, min(len(records), _LONGEST_PREAMBLE)) if not is_note(i)), first)
    # Skipping to a record would put somebody's values in the header of a release.
    return records[first if looks_like_data(records[header][1]) else header][0]
