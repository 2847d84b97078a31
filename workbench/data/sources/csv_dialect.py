"""How a delimited text file is laid out: its encoding, its separator and where its header is."""

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import pyarrow as pa
from pyarrow import csv as arrow_csv

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import checkpoint
from workbench.data.limits import check_shape
from workbench.data.sources import header
from workbench.data.sources.cell_collector import Record
from workbench.data.sources.encoding import find_encoding, undecodable
from workbench.data.sources.input_file import InputFile
from workbench.data.sources.options import ReadOptions
from workbench.data.table import Origin

# The separators in order of preference. A comma is the likeliest to be part of a value.
SEPARATORS = "\t;|,"
# The separator of a file of one column, whose values may hold any of the usual ones.
NO_SEPARATOR = "\x1f"
_SAMPLE_CHARACTERS = 1 << 20
_PREVIEWED_BYTES = 16 << 20
_LONGEST_TITLE = 5
EXCEL_HINT = re.compile(r'"?sep=([\t;|,])"?\s*$')
_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html|<table[\s>]|MIME-Version:)", re.IGNORECASE)

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Dialect:
    encoding: str
    separator: str
    header_line: int
    notices: tuple[Notice, ...] = ()
    # False where only the start was looked at, and any encoding would read that.
    encoding_known: bool = True
    # Each record starts with a name of its own, for which the header has no cell. R writes tables so.
    row_names: bool = False
    # What becomes of bytes that are not in the encoding: the name of one of Python's error handlers.
    errors: str = "strict"


def _encoding_of(source: InputFile, options: ReadOptions, *, whole: bool) -> tuple[str, list[Notice], bool]:
    """The encoding, what to say about it, and whether enough was read to know it."""
    data = source.read(-1 if whole else _PREVIEWED_BYTES)
    # Without quotes each line is a row, so too long a file is refused before it is parsed.
    if b'"' not in data:
        check_shape(source.name, rows=data.count(b"\n") - (options.header_line or header.SAMPLE_LINES))
    encoding, notices = find_encoding(source.name, data, options.encoding)
    return encoding, notices, bool(options.encoding) or len(data) == source.size or not data.isascii()


def detect_dialect(source: InputFile, options: ReadOptions, *, whole: bool = True) -> Dialect:
    encoding, notices, known = _encoding_of(source, options, whole=whole)
    lines = _first_lines(source, encoding)
    hint = EXCEL_HINT.match(lines[0]) if lines else None
    below_title = lines[max((options.header_line or 1) - 1, 0) :] or lines
    likeliest = hint[1] if hint else _likeliest_separator(below_title)
    separator = options.separator or likeliest
    sample = _sample(lines, separator)
    # The header's finder passes over comments.
    for position in range(max(bool(hint), _title_length(sample, lines, separator))):
        line = sample[position][0]
        sample[position] = (
            line,
            ["# " + lines[line - 1]] if header.filled_cells(sample[position][1]) else [],
        )
    notices += header.header_notices(sample, options.header_line, Origin(source.name))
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
            Notice(message.format(file=source.name, stated=shown[0], found=shown[1]), Severity.WARNING)
        )
    header_line = header.find_header(sample) if options.header_line is None else options.header_line
    row_names = header.has_row_names(sample, lines, header_line)
    return Dialect(encoding, separator, header_line, tuple(notices), known, row_names)


def _dialect_without_header(source: InputFile) -> Dialect:
    encoding, _notices, _known = _encoding_of(source, ReadOptions(header_line=0), whole=True)
    lines = _first_lines(source, encoding)
    hint = EXCEL_HINT.match(lines[0]) if lines else None
    return Dialect(encoding, hint[1] if hint else _likeliest_separator(lines), header_line=0)


def read_records(path: Path) -> Generator[Record, None, None]:
    """Every record of a file that has no header."""
    source = InputFile.of(path)
    dialect = _dialect_without_header(source)
    try:
        with open_text(source, dialect.encoding) as file:
            for line, _next, cells in parse_records(file, 1, path, dialect):
                yield line, cells
    except UnicodeError:
        raise undecodable(source, dialect.encoding) from None


def read_plain_columns(path: Path) -> list[pa.Array] | None:
    """The columns of a file that has no header, read at once. None if it has quotes or uneven lines."""
    source = InputFile.of(path)
    dialect = _dialect_without_header(source)
    try:
        with open_text(source, dialect.encoding) as file:
            text = file.read()
    except UnicodeError:
        raise undecodable(source, dialect.encoding) from None
    if '"' in text or "\0" in text:
        return None
    first_line = re.split("[\r\n]", text, maxsplit=1)[0]
    names = [str(place) for place in range(first_line.count(dialect.separator) + 1)]
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(text.encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=dialect.separator),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def parse_records(
    lines: Iterable[str], first: int, path: Path, dialect: Dialect
) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's line, the next record's, and its cells. A stray quote would fold rows into one cell."""
    reader = csv.reader(lines, delimiter=dialect.separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            checkpoint()
            if "\0" in "".join(cells):
                message = _(
                    "{file}, line {line} holds a null character, which is no part of a text. "
                    "Delete it in a text editor, or export the file again."
                )
                raise InputError(message.format(file=path.name, line=line))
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


def open_text(source: InputFile, encoding: str, errors: str = "strict") -> TextIO:
    codec = "utf-8-sig" if encoding == "utf-8" else encoding
    return io.TextIOWrapper(source.open(), codec, errors, newline="")


def _first_lines(source: InputFile, encoding: str) -> list[str]:
    try:
        with open_text(source, encoding) as file:
            lines = file.readlines(_SAMPLE_CHARACTERS)[: header.SAMPLE_LINES]
    except UnicodeError:
        raise undecodable(source, encoding) from None
    if _MARKUP.match("".join(lines[:_LONGEST_TITLE])):
        message = _(
            "{file} is a web page or XML. Open it in a spreadsheet program and save it as CSV or XLSX."
        )
        raise InputError(message.format(file=source.name))
    return lines


def _title_length(sample: Sequence[Record], lines: Sequence[str], separator: str) -> int:
    """How many of the first records are a title whose punctuation happens to be the separator."""
    filled = [
        (i, lines[line - 1], cells) for i, (line, cells) in enumerate(sample) if header.filled_cells(cells)
    ]

    def is_prose(text: str) -> bool:
        return '"' not in text and not re.search(rf"{re.escape(separator)}(?! |\d{{3}})", text)

    for count in range(1, min(_LONGEST_TITLE + 1, len(filled) - 1)):
        titles, (position, text, names), rows = filled[:count], filled[count], filled[count + 1 :]
        if len(names) < 2 or is_prose(text) or header.looks_like_data(names):
            continue
        above_figures = all(header.looks_like_data(cells) for _i, _text, cells in rows)
        # A line as wide as the table may be its header, and then the next is somebody's record.
        if all(
            is_prose(title) and (len(cells) != len(names) or (above_figures and re.search(r"\b\d", title)))
            for _i, title, cells in titles
        ) and any(len(cells) > 1 for _i, _title, cells in titles):
            return position
        break
    return 0


def _sample(lines: Sequence[str], separator: str) -> list[Record]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    records, line = [], 1
    for cells in reader:
        records.append((line, cells))
        line = reader.line_num + 1
    return records


def _widths(lines: Sequence[str], separator: str) -> Counter[int]:
    records = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return Counter(len(cells) for cells in records if header.filled_cells(cells))


def _splits(lines: Sequence[str], separator: str, options: ReadOptions) -> bool:
    """Whether the separator splits the header and most lines."""
    widths, sample = _widths(lines, separator), _sample(lines, separator)
    headings = dict(sample).get(options.header_line or header.find_header(sample), ())
    return len(headings) > 1 and max(widths, key=widths.__getitem__, default=1) > 1


def _likeliest_separator(lines: Sequence[str]) -> str:
    """csv.Sniffer gives up on a file with a title or one uneven line, and takes decimal commas for it."""

    def regularity(separator: str) -> int:
        widths = _widths(lines, separator)
        split = [count for width, count in widths.items() if width > 1]
        # A mark that splits few lines is part of some values. One that splits most of them alike is it.
        return max(split) + sum(split) if split and sum(split) >= widths[1] / 3 else 0

    text = "".join(lines)
    found = {separator: regularity(separator) if separator in text else 0 for separator in SEPARATORS}
    return max(found, key=found.__getitem__) if any(found.values()) else ","
