"""Reading a written file as a recipient would, with none of the code that wrote it or that reads inputs."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
from pandas.io.stata import StataMissingValue

from workbench.anonymize.verify.cells import CodedColumn, text_array
from workbench.anonymize.verify.read_back_sheet import read_sheet
from workbench.core.files.pyreadstat_file import watched

Progress = Callable[[float], None]

_BYTES_AT_ONCE = 2_000_000
_CELLS_AT_ONCE = 250_000
_STATA_EPOCH = datetime(1960, 1, 1)
_STATA_UNITS = {"%td": timedelta(days=1), "%tc": timedelta(milliseconds=1)}


@dataclass(frozen=True)
class FileContents:
    header: Sequence[str]
    # Each column in the pieces that it was read in.
    columns: Sequence[Sequence[CodedColumn]]
    labels: Sequence[str] = ()
    # How many things the file holds besides its table, such as notes or formulas.
    extras: int = 0
    # The library that read the file, where it is not the format's usual one.
    reader: str | None = None
    # By the position of their column, and then by the text of their code. `columns` hold the codes.
    value_labels: Mapping[int, Mapping[str, str]] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(len(piece.codes) for piece in self.columns[0]) if self.columns else 0


def _delimited(separator: str, path: Path, progress: Progress) -> FileContents:
    from pyarrow import csv

    syntax = csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False)

    def parse(data: bytes, width: int = 0) -> pa.Table:
        whole = csv.ReadOptions(use_threads=False, block_size=len(data) + 1, autogenerate_column_names=True)
        as_text = csv.ConvertOptions(column_types={f"f{i}": pa.large_string() for i in range(width)})
        return csv.read_csv(pa.BufferReader(data), whole, syntax, as_text)

    size, blocks = path.stat().st_size, []
    with path.open("rb") as file:
        heading = _records(file, 0)
        width = parse(heading).num_columns
        while records := _records(file, _BYTES_AT_ONCE):
            progress(file.tell() / size)
            # The heading goes before each block, so that every record is held to its width.
            table = parse(heading + records, width)
            blocks.append([CodedColumn.of(column.combine_chunks()[1:]) for column in table.columns])
    (header,) = parse(heading, width).to_pylist()
    return FileContents(list(header.values()), _columns(blocks))


def _records(file: IO[bytes], size: int) -> bytes:
    """Reads whole records. pyarrow's own blocks may end inside a quoted line break, and lose half of it."""
    parts = [file.read(size) + file.readline()]
    quotes = parts[0].count(b'"')
    while quotes % 2 and (line := file.readline()):
        parts.append(line)
        quotes += line.count(b'"')
    return b"".join(parts)


def _excel(path: Path, progress: Progress) -> FileContents:
    sheet = read_sheet(path, lambda share: progress(0.9 * share))
    header, *lines = sheet.lines
    # A cell beyond the last name makes a column with none.
    header += [""] * (max(map(len, sheet.lines)) - len(header))
    blocks = (
        [CodedColumn.of(text_array(cells[1:])) for cells in zip_longest(header, *lines[rows], fillvalue="")]
        for rows in _chunks(len(lines), len(header), lambda share: progress(0.9 + 0.1 * share))
    )
    return FileContents(header, _columns(blocks), (), sheet.extras, sheet.reader)


def _parquet(path: Path, progress: Progress) -> FileContents:
    from pyarrow import parquet

    with path.open("rb") as file:
        reader = parquet.ParquetFile(file)
        about, blocks, rows = reader.metadata, [], 0
        for batch in reader.iter_batches(_rows_at_once(about.num_columns), use_threads=False):
            progress(rows / about.num_rows)
            blocks.append([_as_text(column) for column in batch.columns])
            rows += batch.num_rows
    return FileContents(reader.schema_arrow.names, _columns(blocks), (), len(about.metadata or ()))


def _spss(path: Path, progress: Progress) -> FileContents:
    import pyreadstat

    with path.open("rb") as opened, watched(opened, path.stat().st_size, lambda s: progress(s / 2)) as file:
        frame, about = pyreadstat.read_sav(file, user_missing=True)
    extras = [about.file_label, about.notes, about.missing_ranges]
    chunks = _chunks(len(frame), frame.shape[1], lambda share: progress((1 + share) / 2))
    blocks = (_frame_as_text(frame[rows]) for rows in chunks)
    sets = [about.variable_to_label.get(name) for name in about.column_names]
    found = FileContents(about.column_names, _columns(blocks), about.column_labels, sum(map(bool, extras)))
    return _with_value_labels(found, sets, about.value_labels)


def _stata(path: Path, progress: Progress) -> FileContents:
    # Stata has 27 missing values, which a recipient can tell apart.
    as_stored = {"convert_categoricals": False, "convert_dates": False, "convert_missing": True}
    with pd.read_stata(path, iterator=True, **as_stored) as reader:
        labels, blocks = reader.variable_labels(), list[list[CodedColumn]]()
        rows = _rows_at_once(len(labels))
        while True:
            # The reader does not tell how many rows are to come.
            progress(len(blocks) / (len(blocks) + 20))
            try:
                # pandas has no public way to tell a column's display format, or its set of labels.
                blocks.append(list(map(_as_displayed, _frame_as_text(reader.read(rows)), reader._fmtlist)))
            except StopIteration:
                break
        sets, value_labels, extras = reader._lbllist, reader.value_labels(), bool(reader.data_label)
    found = FileContents(list(labels), _columns(blocks), list(labels.values()), extras)
    return _with_value_labels(found, sets, value_labels)


def read_sqlite_table(
    path: Path, progress: Progress, table: str = "data", others: Collection[str] = ()
) -> FileContents:
    """One table of an SQLite file. Anything beside it and the tables named in `others` is an extra."""
    content, name = path.read_bytes(), '"' + table.replace('"', '""') + '"'
    with closing(sqlite3.connect(":memory:")) as database:
        # A draft may have no name by which SQLite could open it.
        database.deserialize(content)
        declared = dict(database.execute("SELECT name, type FROM pragma_table_xinfo(?)", [table]))
        (rows,) = database.execute(f"SELECT count(*) FROM {name}").fetchone()
        # An index with no SQL is a primary key's own.
        objects = {
            found for (found,) in database.execute("SELECT name FROM sqlite_master WHERE sql NOT NULL")
        }
        pages, size, free = (
            database.execute(f"PRAGMA {fact}").fetchone()[0]
            for fact in ("page_count", "page_size", "freelist_count")
        )
        extras = len(objects - {table, *others}) + free + (len(content) != pages * size)
        # Rowids that did more than count the rows could tell where each one was in the input.
        for rowid in sorted({"rowid", "_rowid_", "oid"} - set(map(str.lower, declared)))[:1]:
            extras += database.execute(f"SELECT min({rowid}), max({rowid}) FROM {name}").fetchone() != (
                1,
                rows,
            )
        cursor, blocks = database.execute(f"SELECT * FROM {name} NOT INDEXED"), []
        for _rows in _chunks(rows, len(declared), progress):
            columns = zip(*cursor.fetchmany(_rows_at_once(len(declared))), strict=True)
            blocks.append(list(map(_sqlite_text, columns, declared.values())))
    return FileContents(list(declared), _columns(blocks), (), extras)


def _sqlite_text(values: Sequence[Any], declared: str) -> CodedColumn:
    """Raises for values that a recipient could tell apart although they read the same, like NULL and ""."""
    column = pa.array(values)
    if len(set(map(type, values)) - {type(None)}) > 1 or "" in values:
        raise ValueError("A column mixes types.")
    if declared == "BOOLEAN":
        column = pa.array([{None: None, 0: False, 1: True}[value] for value in values])
    return _as_text(column)


def _as_displayed(column: CodedColumn, display: str) -> CodedColumn:
    """Stata's dates as text. pandas cannot convert them while it tells the missing values apart."""
    if not (unit := _STATA_UNITS.get(display)):
        return column
    numbers = column.values.to_pylist()
    texts = [_text(_STATA_EPOCH + float(n) * unit) if n and not n.startswith(".") else n for n in numbers]
    return CodedColumn.of(text_array(texts).take(column.codes))


def _with_value_labels(
    found: FileContents, set_of_column: Sequence[str | None], sets: Mapping[str, Mapping[Any, str]]
) -> FileContents:
    labels = {
        position: {_text(code): label for code, label in sets[name].items()}
        for position, name in enumerate(set_of_column)
        if name and name in sets
    }
    return replace(found, extras=found.extras + len(sets.keys() - set(set_of_column)), value_labels=labels)


def _rows_at_once(width: int) -> int:
    return max(_CELLS_AT_ONCE // width, 1)


def _chunks(rows: int, width: int, progress: Progress) -> Iterator[slice]:
    step = _rows_at_once(width)
    for start in range(0, rows, step):
        progress(start / rows)
        yield slice(start, start + step)


def _columns(blocks: Iterable[Sequence[CodedColumn]]) -> list[Sequence[CodedColumn]]:
    return list(zip(*blocks, strict=True))


def _frame_as_text(frame: pd.DataFrame) -> list[CodedColumn]:
    return [_series_as_text(series) for _name, series in frame.items()]


def _series_as_text(series: pd.Series) -> CodedColumn:
    try:
        return _as_text(pa.array(series, from_pandas=True))
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        # A column with one of Stata's missing values is of mixed types.
        return CodedColumn.of(text_array([_text(value) for value in series.tolist()]))


def _as_text(column: pa.Array) -> CodedColumn:
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return CodedColumn.of(column.fill_null(""))
    encoded = column.dictionary_encode(null_encoding="encode")
    texts = text_array([_text(value) for value in encoded.dictionary.to_pylist()])
    return CodedColumn.of(texts.take(encoded.indices))


def _text(value: Any) -> str:
    if isinstance(value, float):
        text = "" if value != value else repr(value).removesuffix(".0")
        return f"{Decimal(text):f}" if "e" in text else text
    if isinstance(value, Decimal):
        return f"{value:f}"
    if isinstance(value, StataMissingValue):
        return "" if value.string == "." else str(value.string)
    if isinstance(value, datetime):
        whole, _point, fraction = value.isoformat(" ").partition(".")
        return f"{whole}.{fraction.removesuffix('000')}" if fraction else whole.removesuffix(" 00:00:00")
    return "" if value is None else str(value)


# For each suffix: its reader, and the library that the checks table names.
READERS: dict[str, tuple[Callable[[Path, Progress], FileContents], str]] = {
    ".csv": (partial(_delimited, ","), "pyarrow"),
    ".tsv": (partial(_delimited, "\t"), "pyarrow"),
    ".xlsx": (_excel, "openpyxl"),
    ".parquet": (_parquet, "pyarrow"),
    ".sav": (_spss, "pyreadstat"),
    ".dta": (_stata, "pandas"),
    ".sqlite": (read_sqlite_table, "sqlite3"),
    ".db": (read_sqlite_table, "sqlite3"),
}
