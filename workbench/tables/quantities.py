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
_MAY_BE_A_QUANTITY = re.compile(r"[\W\d]|\w{3}.*\d{4}")
_CURRENCY = r"(?:[A-Z]{0,2}[$¢£¥\u20a0-\u20c0]|EUR|USD|GBP|CAD|AUD|CHF|JPY|INR|SEK|NOK|DKK|Rs\.?|kr\.?)"
# Any word after a number is its unit. Before it only a currency is, since "Ward 12" is a code.
_UNITS = re.compile(rf"({_CURRENCY}\s?)?(.*?\d)(\s?(?:{_CURRENCY}|%|kg|cm|km|mg|lbs?)|\s[^\W\d]{{1,9}}\.?)?")
_DAY = r"^[0-3]?\d(?:/[0-3]?\d/|-[0-3]\d-|\.[01]\d\.|[- ]?[a-zA-Zéû]{3,9}\.?[- ]?)(?:19|20)?\d\d(?:$|[ T:])"
# A slip of the hand writes this many amounts with a leading zero. With more, the column holds codes.
_MOST_SLIPS, _SHARE_OF_SLIPS = 2, 0.02


@dataclass(frozen=True, eq=False, repr=False)
class Quantities:
    column: Column
    # Two where the writing is ambiguous. The first is then used.
    notations: tuple[Notation, ...]
    # The column's `real_values`.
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


def real_values(column: Column, reading: Reading) -> Flags:
    """The values that some row has, and that are neither blank, listed as missing, nor a mark such as N/A."""
    listed = pc.is_in(pc.utf8_lower(column.dictionary), text_array(["", *map(str.lower, reading.missing)]))
    return ~np.asarray(listed, np.bool_) & ~missing_marks(column, reading) & (column.counts > 0)


def looks_like_dates(column: Column, reading: Reading) -> bool:
    """For a column with no quantities: whether it holds days all the same, as in 03/02/24 or 03Feb2024."""
    codes = np.flatnonzero(real_values(column, reading))
    texts = column.dictionary.take(codes.take(spread(len(codes), _SAMPLED)))
    return bool(pc.match_substring_regex(texts, _DAY).true_count >= _MOSTLY * len(texts) > 0)


def read_quantities(column: Column, reading: Reading) -> Quantities | None:
    """None for a column of text, and for one whose leading zeros show that it holds codes."""
    present = real_values(column, reading)
    codes = np.flatnonzero(present)
    codes = codes.take(spread(len(codes), _SAMPLED))
    if reading.type is ValueType.TEXT or not len(codes):
        return None
    texts, counts = column.dictionary.take(codes), column.counts.take(codes)
    matches = filter(None, map(_UNITS.fullmatch, texts.to_pylist()))
    usual = Counter((match[1] or "", match[3] or "") for match in matches).most_common(1)
    units = usual[0][0] if usual else ("", "")
    texts = _bare(texts, units)
    if not any(map(_MAY_BE_A_QUANTITY.match, texts.to_pylist())):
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
        padded = np.asarray(pc.match_substring_regex(readable, r"^0\d"), np.bool_)
        one_length = len(pc.utf8_length(readable).unique()) == 1
        if one_length or not 0 < padded.sum() <= min(_MOST_SLIPS, _SHARE_OF_SLIPS * len(readable)):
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
