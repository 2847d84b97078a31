"""The numbers or dates in a column that mostly holds them, read quickly and despite a few odd cells."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Codes, Flags, Floats, spread
from workbench.tables.counting import missing_marks
from workbench.tables.detection import Reading, allowed_notations, fitting_notations
from workbench.tables.notation import DecimalMark, Notation, ValueType, as_floats, has_leading_zero
from workbench.tables.table import Column, text_array

EPOCH = datetime(1970, 1, 1)

_SAMPLED = 1000
# The share of a column's values, or of its rows, that must be numbers or dates.
_MOSTLY = 0.7
# It begins with no letter, or has a month's name and a year.
_MAY_BE_A_QUANTITY = r"^\PL|\pL{3}.*\d{4}"
_UNITS = re.compile(r"([$€£¥]\s?)?(.*?\d)(\s?(?:[$€£¥%]|EUR|USD|GBP|CAD|CHF|kg|cm|km|mg|lbs?))?")


@dataclass(frozen=True, eq=False, repr=False)
class Quantities:
    column: Column
    # Two where the writing is ambiguous. The first is then used.
    notations: tuple[Notation, ...]
    # For each value of the column: whether it is neither blank, listed as missing, nor a mark such as N/A.
    present: Flags
    # What stands before and after each number, such as a currency's sign.
    units: tuple[str, str] = ("", "")

    @property
    def type(self) -> ValueType:
        return self.notations[0].type

    @cached_property
    def numbers(self) -> Floats:
        """For each value of the column, NaN if it is no quantity. A date is its days since `EPOCH`."""
        return self.numbers_of(np.arange(self.column.distinct))

    def numbers_of(self, codes: Codes) -> Floats:
        texts, notation = _bare(self.column.dictionary.take(codes), self.units), self.notations[0]
        if isinstance(notation.variant, DecimalMark):
            numbers = as_floats(texts, notation.variant)
        else:
            dates = map(notation.parse, texts.to_pylist())
            seconds = [(d - EPOCH).total_seconds() if isinstance(d, datetime) else np.nan for d in dates]
            numbers = np.array(seconds, np.float64) / 86_400
        return np.where(self.present.take(codes), numbers, np.nan)

    def written(self, number: str) -> str:
        """A plain number, with the column's own decimal mark and unit."""
        comma = self.notations[0].variant is DecimalMark.COMMA
        return f"{self.units[0]}{number.replace('.', ',') if comma else number}{self.units[1]}"


def read_quantities(column: Column, reading: Reading) -> Quantities | None:
    """None for a column of text, and for one whose leading zeros show that it holds codes."""
    listed = pc.is_in(pc.utf8_lower(column.dictionary), text_array(["", *map(str.lower, reading.missing)]))
    present = ~np.asarray(listed, np.bool_) & ~missing_marks(column, reading) & (column.counts > 0)
    codes = np.flatnonzero(present)
    codes = codes.take(spread(len(codes), _SAMPLED))
    if reading.type is ValueType.TEXT or not len(codes):
        return None
    texts, counts = column.dictionary.take(codes), column.counts.take(codes)
    matches = filter(None, map(_UNITS.fullmatch, texts.to_pylist()))
    usual = Counter((match[1] or "", match[3] or "") for match in matches).most_common(1)
    units = usual[0][0] if usual else ("", "")
    texts = _bare(texts, units)
    if not pc.any(pc.match_substring_regex(texts, _MAY_BE_A_QUANTITY)).as_py():
        return None
    notations = allowed_notations(reading)
    fits: list[Flags] = []
    for notation in notations:
        fits.append(np.array([notation.parse(text) is not None for text in texts.to_pylist()]))
        if fits[-1].all():
            break
    best = max(range(len(fits)), key=lambda position: int(fits[position].sum()))
    if max(fits[best].mean(), counts[fits[best]].sum() / counts.sum()) < _MOSTLY:
        return None
    readable = texts.filter(fits[best])
    if notations[best].type is ValueType.NUMBER and reading.type is None and has_leading_zero(readable):
        return None
    sample = Column(column.name, np.arange(len(readable)), readable, column.origin)
    fitting = tuple(fitting_notations(sample, reading)) or (notations[best],)
    quantities = Quantities(column, fitting, present, units)
    if sentinels := [number for number in map(fitting[0].parse, reading.missing) if number is not None]:
        # Where 999 is listed as missing, so is 999.0.
        numbers = [float(number) for number in sentinels if not isinstance(number, datetime)]
        return Quantities(column, fitting, present & ~np.isin(quantities.numbers, numbers), units)
    return quantities


def _bare(texts: pa.Array, units: tuple[str, str]) -> pa.Array:
    if not any(units):
        return texts
    before, after = (re.escape(unit.strip()) for unit in units)
    gap = r"[\s\x{a0}\x{202f}]?"
    return pc.replace_substring_regex(texts, f"^(?:{before}{gap})?(.*?)(?:{gap}{after})?$", r"\1")
