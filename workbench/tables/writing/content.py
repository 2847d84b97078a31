"""What a writer is given: the values that rows hold and no others, and which of them may be numbers."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.arrays import Codes, distinct_keys
from workbench.errors import InputError
from workbench.tables.table import Column, Table
from workbench.translation import _, quoted

# No leading zero, trailing zero, plus sign or exponent: a number does not remember them.
_PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]*(\.[0-9]*[1-9])?|-?0\.0{0,3}[1-9]([0-9]*[1-9])?")
_PERHAPS_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}(\.[0-9]{3})?|0")
# A double holds any number of this many digits.
_MOST_DIGITS = 15


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    codes: Codes
    values: Sequence[str]
    # Whether every value comes back from a number as the very same text.
    numeric: bool

    @cached_property
    def decimals(self) -> int:
        return max(len(value.partition(".")[2]) for value in self.values)

    def spread(self, convert: Callable[[str], Any] = str, dtype: type = object) -> NDArray[Any]:
        """A converted value for each row."""
        return np.array([convert(value) for value in self.values], dtype).take(self.codes)

    def refuse_if(self, unfit: Callable[[str], object], problem: str) -> None:
        for value in self.values:
            if unfit(value):
                message = _(
                    "Column {name} cannot be written, because of {value}: {problem} "
                    "Correct the value, leave the column out, or export to CSV or Parquet."
                )
                raise InputError(message.format(name=quoted(self.name), value=quoted(value), problem=problem))


@dataclass(frozen=True, eq=False)
class Content:
    fields: Sequence[Field]

    @classmethod
    def of(cls, table: Table, keep_text: Collection[str] = ()) -> "Content":
        return cls([_field(column, column.name in keep_text) for column in table.columns])

    @property
    def rows(self) -> int:
        return len(self.fields[0].codes)

    @property
    def names(self) -> list[str]:
        return [field.name for field in self.fields]


def _field(column: Column, keep_text: bool) -> Field:
    # The column's own dictionary still holds the values of suppressed rows, in the order of the input.
    ranks, codes = distinct_keys(column.text_ranks(), column.distinct, ordered=True)
    values = column.dictionary.take(pc.sort_indices(column.dictionary).take(ranks)).to_pylist()
    # Many programs end a text there, pandas among them, so the check could take two classes for one.
    if cut := next((text for text in (column.name, *values) if "\0" in text), None):
        message = _("Column {name} holds a null character, in {value}. Correct it, or leave the column out.")
        raise InputError(message.format(name=quoted(column.name), value=quoted(cut)))
    return Field(column.name, codes, values, not keep_text and _all_numbers([v for v in values if v]))


def _all_numbers(values: Sequence[str]) -> bool:
    if not values or not all(map(_is_number, values)):
        return False
    # 1.234 may be a thousand and more, and a number would settle that for the reader.
    return not (all(map(_PERHAPS_THOUSANDS.fullmatch, values)) and any("." in value for value in values))


def _is_number(text: str) -> bool:
    return bool(_PLAIN_NUMBER.fullmatch(text)) and len(text.lstrip("-").replace(".", "")) <= _MOST_DIGITS
