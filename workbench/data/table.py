"""A table of text, held as integer codes over each column's distinct values."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, listing, number, quoted
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts, Flags, narrow, totals
from workbench.data.sources.input_file import InputFile
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.source import Source

_VALUES_NAMED = 4


@dataclass(frozen=True, eq=False)
class Origin:
    """Where rows came from, so that a message can point at one."""

    name: str
    source: Source | None = None
    lines: Sequence[int] | Codes | None = None
    separator: str = ","
    # How the file was read. The decimal mark and the date order are here only if they were stated.
    options: ReadOptions = field(default_factory=ReadOptions)
    # The sheets, or a database's tables, that a user could choose from.
    sheets: tuple[str, ...] = ()
    # For one column: the file holds its numbers as numbers, so their point is no matter of convention.
    stored_numbers: bool = False
    # Whether `lines` counts the records of a file that has no lines.
    counts_rows: bool = False
    # The source's strict fingerprint from just before it was read.
    fingerprint: Hashable = None
    # For reading more of the file than its table. A pipe cannot be opened again.
    file: InputFile | None = None

    @property
    def path(self) -> Path | None:
        return self.source.path if self.source else None

    @property
    def stem(self) -> str:
        """What the names suggested for its files start with. A database's table may have any name."""
        if self.source and self.options.table:
            return re.sub(r"[^\w-]+", "_", f"{Path(self.source.name).stem}-{self.options.table}")[:80]
        return Path(self.name).stem

    def sha256(self, cancel: TaskContext) -> str | None:
        """The hash of the bytes that were read. None if the source no longer holds them, or cannot tell."""
        source = self.source
        if source is None or self.fingerprint is None or source.fingerprint(strict=True) != self.fingerprint:
            return None
        sha256 = source.sha256(cancel)
        return sha256 if source.fingerprint(strict=True) == self.fingerprint else None

    def place(self, row: int) -> str:
        if self.lines is None:
            return _("row {number}").format(number=row + 1)
        return self.at(int(self.lines[row]))

    def at(self, line: int) -> str:
        if self.options.sheet is not None:
            return _("sheet {name}, row {number}").format(name=quoted(self.options.sheet), number=line)
        return (_("row {number}") if self.counts_rows else _("line {number}")).format(number=line)


@dataclass(frozen=True, eq=False, repr=False)
class Storage:
    """How a file with types stores a column, so that an export can store it in the same way."""

    # None where the format does not tell more than the text does.
    type: pa.DataType | None = None
    # The code behind each text that was read from a value label.
    codes: Mapping[str, float | str] = field(default_factory=dict)
    # The value labels that only remark on a number, such as the two ends of a scale, by the number's text.
    remarks: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    codes: Codes
    dictionary: pa.Array
    origin: Origin
    # The variable label that an SPSS, Stata or SAS file gives the column.
    label: str = field(default="", kw_only=True)
    storage: Storage = field(default=Storage(), kw_only=True)

    @cached_property
    def values(self) -> list[str]:
        # Through NumPy, this is several times quicker than `to_pylist`.
        return list(self.dictionary.to_numpy(zero_copy_only=False).tolist())

    @cached_property
    def counts(self) -> Counts:
        return totals(self.codes, self.distinct)

    def text_ranks(self) -> Codes:
        """For each row, its value's position when the values are sorted by their text."""
        return np.argsort(pc.sort_indices(self.dictionary).to_numpy()).take(self.codes)

    @cached_property
    def repeats(self) -> bool:
        """Whether any value but the blank is in two rows, whatever its letter case."""
        filled = pc.not_equal(self.dictionary, "").to_numpy(zero_copy_only=False)
        different = pc.count_distinct(pc.utf8_lower(self.dictionary.filter(filled))).as_py()
        return bool(different < self.counts[filled].sum())

    @property
    def distinct(self) -> int:
        return len(self.dictionary)

    @property
    def where(self) -> str:
        return _("{file}, column {name}").format(file=self.origin.name, name=quoted(self.name))

    def text(self, row: int) -> str:
        return str(self.dictionary[int(self.codes[row])].as_py())

    def take(self, rows: Codes) -> "Column":
        origin = replace(self.origin, source=None, lines=None, file=None)
        return replace(self, codes=self.codes.take(rows), origin=origin)

    def by_value(self, of_row: Codes, otherwise: int = 0) -> Codes:
        """For each value, its rows' entry in `of_row`, on which those rows must agree."""
        found = np.full(self.distinct, otherwise, np.intp)
        found[self.codes] = of_row
        return found

    def blank_values(self) -> Flags:
        return np.asarray(pc.equal(self.dictionary, ""), np.bool_)

    def cite(self, codes: Sequence[int]) -> str:
        """Some values for a message, each with the first place where it occurs."""
        named = [
            f"{quoted(self.values[code])} ({self.origin.place(int(np.argmax(self.codes == code)))})"
            for code in codes[:_VALUES_NAMED]
        ]
        return listing(named + [""] * (len(codes) - len(named)), most=_VALUES_NAMED)


@dataclass(frozen=True, eq=False, repr=False)
class DataTable:
    columns: tuple[Column, ...]
    origin: Origin
    notices: tuple[Notice, ...] = ()
    # Empty rows that were taken for filler.
    skipped: int = 0
    # The rows that were read although their workbook hides them.
    hidden_rows: Codes = field(default_factory=lambda: np.arange(0))

    @property
    def rows(self) -> int:
        return len(self.columns[0].codes)

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def column(self, name: str) -> Column:
        if name not in self._by_name:
            problem = _("{file} has no column {name}.").format(file=self.origin.name, name=quoted(name))
            raise InputError(f"{problem} {suggestion(name, self.names)}")
        return self._by_name[name]

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    def __repr__(self) -> str:
        return f"<Table {self.origin.name}: {number(self.rows)} rows, {len(self.columns)} columns>"


def compact(column: Column, origin: Origin) -> Column:
    """The column as a file would give it, without the values that no row has."""
    used = np.flatnonzero(column.counts)
    codes = narrow(np.cumsum(column.counts > 0) - 1, len(used)).take(column.codes)
    return Column(column.name, codes, column.dictionary.take(used), origin)


def text_array(values: Sequence[str] | pa.Array) -> pa.Array:
    return pa.array(values, pa.large_string())


def recode(codes: Codes, new_values: pa.Array) -> tuple[Codes, pa.Array]:
    """Codes and distinct values once each old value is replaced by its entry in `new_values`."""
    encoded = new_values.dictionary_encode()
    return narrow(encoded.indices.to_numpy(), len(encoded.dictionary)).take(codes), encoded.dictionary
