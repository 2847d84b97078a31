"""What type of value a column holds, judged from all of its distinct values."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.tables.notation import (
    NOTATIONS,
    DateOrder,
    DecimalMark,
    Notation,
    ValueType,
    fits_all,
    has_leading_zero,
    which_are_numbers,
)
from workbench.tables.table import Column, text_array

# Missing among numbers or dates. Elsewhere they may be real: NA is Namibia.
MISSING_MARKERS = ("NA", "N/A", "#N/A", "NaN", "NULL", "?", ".")
_FOLDED_MARKERS = tuple(marker.lower() for marker in MISSING_MARKERS)
# With this many different numbers for each other value, a column was meant to hold numbers.
_NUMBERS_PER_STRAY = 4


@dataclass(frozen=True)
class Reading:
    """What the user said about a column's values. Whatever is None is detected."""

    type: ValueType | None = None
    missing: tuple[str, ...] = ()
    merge_spellings: bool = True
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # Marks such as "unknown" that are real values of a sensitive column.
    not_missing: tuple[str, ...] = ()


def is_missing_marker(text: str) -> bool:
    return text.lower() in _FOLDED_MARKERS


def allowed_notations(reading: Reading) -> list[Notation]:
    stated = {ValueType.NUMBER: reading.decimal, ValueType.DATE: reading.date_order}
    return [n for n in NOTATIONS if reading.type in (None, n.type) and stated[n.type] in (None, n.variant)]


def present_values(values: pa.Array, reading: Reading) -> pa.Array:
    blanks = text_array(["", *_FOLDED_MARKERS, *(text.lower() for text in reading.missing)])
    return values.filter(pc.invert(pc.is_in(pc.utf8_lower(values), blanks)))


def doubtful_marks(column: Column) -> str:
    """1.234 can be a thousand and more only where the separator betrays a decimal-comma locale."""
    return "[.,]" if column.origin.separator == ";" else ","


def fitting_notations(column: Column, reading: Reading) -> list[Notation]:
    """The notations that read every value present: none for text, two where the writing is ambiguous."""
    values = present_values(column.dictionary, reading)
    allowed = allowed_notations(reading)
    if not len(values):
        return allowed[:1] if reading.type else []
    if reading.type is None and has_leading_zero(values):
        allowed = [notation for notation in allowed if notation.type is ValueType.DATE]
    fitting = [notation for notation in allowed if fits_all(notation, values)]
    if len(fitting) < 2:
        return fitting
    stated = column.origin.options
    decimal = DecimalMark.POINT if column.origin.stored_numbers else stated.decimal
    if settled := [notation for notation in fitting if notation.variant in (decimal, stated.date_order)]:
        return settled[:1]
    if fitting[0].type is ValueType.NUMBER:
        ambiguous = pc.any(pc.match_substring_regex(values, doubtful_marks(column))).as_py()
    else:
        unordered = values.filter(pc.match_substring_regex(values, r"^\d{1,2}[-/.]\d")).to_pylist()
        ambiguous = any(fitting[0].parse(text) != fitting[1].parse(text) for text in unordered)
    return fitting if ambiguous else fitting[:1]


def strays_among_numbers(column: Column, present: Sequence[int]) -> list[int]:
    """The codes of the few values, such as a unit or #DIV/0!, that keep a column of numbers text."""
    codes = np.array(present, np.intp)
    values = column.dictionary.take(codes)
    others = codes[~which_are_numbers(values)].tolist()
    if len(codes) - len(others) < _NUMBERS_PER_STRAY * len(others) or has_leading_zero(values):
        return []
    # A star is a suppressed cell, as any release may have.
    return [
        code for code in others if column.values[code] != "*" and not is_missing_marker(column.values[code])
    ]


def detect_type(column: Column, reading: Reading) -> ValueType:
    if reading.type:
        return reading.type
    fitting = fitting_notations(column, reading)
    return fitting[0].type if fitting else ValueType.TEXT
