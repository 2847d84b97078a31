"""The ways in which numbers and dates are written."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.tasks import checkpoint
from workbench.data.grouping import Flags, Floats
from workbench.data.values.date_forms import SURE_DAY, TIME_OF_DAY, read_date, read_day_number
from workbench.data.values.patterns import matching


class ValueType(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


class DecimalMark(StrEnum):
    POINT = "."
    COMMA = ","


class DateOrder(StrEnum):
    DAY_FIRST = "dmy"
    MONTH_FIRST = "mdy"


EPOCH = datetime(1970, 1, 1)

Quantity = Decimal | datetime
# What stands before and after a number, with its space: ("$", ""), ("", " €") or ("", " kg").
Unit = tuple[str, str]

_SPACES = " \u00a0\u202f"
_GAPS = _SPACES + "'’"
_CURRENCY = "(?:[A-Z]{0,2}[$¢£¥\u20a0-\u20c0]|EUR|USD|GBP|CAD|AUD|CHF|JPY|INR|SEK|NOK|DKK|Rs\\.?|kr\\.?)"
_SYMBOL = f"(?:{_CURRENCY}|%|kg|cm|km|mg|lbs?)"
_SYMBOL_BESIDE_A_NUMBER = re.compile(rf"(?<!\w){_CURRENCY}\s?(?=[-−]?\d)|(?<=\d)\s?{_SYMBOL}(?![^\W\d])")
# Any word after a number is its unit. Before it only a currency is, since "Ward 12" is a code.
_UNIT = re.compile(
    rf"[-+−(]?({_CURRENCY}\s?)?[-+−(]?[.,]?\d(?:[\d.,{_GAPS}]*\d)?"
    rf"(\s?{_SYMBOL}|\s(?![AaPp][Mm]$)[^\W\d]{{2,9}}\.?|\s[ghms])?\)?"
)
_PLAIN_DIGITS = {
    DecimalMark.POINT: str.maketrans("−", "-", "," + _GAPS),
    DecimalMark.COMMA: str.maketrans("−,", "-.", "." + _GAPS),
}
# Anything longer is no quantity, and could be more than a float holds.
_LONGEST_NUMBER = 64
_NEGATIVE = "^[^0-9]*[-−(][^0-9]*[0-9]"
_SURELY_A_DATE = f"^{SURE_DAY}(?: 0:00)?$"

ISO_MOMENT = rf"^[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}(?:{TIME_OF_DAY})?$"


def _digits_pattern(mark: DecimalMark) -> str:
    grouping = f"[{',' if mark is DecimalMark.POINT else '.'}{_GAPS}]"
    # India groups by two above the thousands, as in 12,34,567.
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark is DecimalMark.POINT else ""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{grouping}[0-9]{{3}})+{lakhs})"
    return rf"(?:{whole}(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?"


_NUMBER = {mark: re.compile(f"^[-+−]?{_digits_pattern(mark)}$") for mark in DecimalMark}


@dataclass(frozen=True)
class Notation:
    """One way to read a cell as a number or a date. It never looks at another cell."""

    type: ValueType
    variant: DecimalMark | DateOrder
    # A number may have this unit, or none. With None it may have any currency, or a percent sign.
    unit: Unit | None = None
    # The last year that two digits can stand for. With None, no such date is in the future.
    last_year: int | None = None
    # Whether a plain number is a spreadsheet's day number.
    day_numbers: bool = False

    def parse(self, text: str) -> Quantity | None:
        """The number or date, or None if it is not written so. 10% is 10, ($5) is −5, and $- is 0."""
        if isinstance(self.variant, DateOrder):
            found = read_date(text, day_first=self.variant is DateOrder.DAY_FIRST, last_year=self.last_year)
            return read_day_number(text) if found is None and self.day_numbers else found
        if (number := parse_number(text, self.variant)) is not None:
            return number
        if len(text) > _LONGEST_NUMBER or (amount := self._amount.match(text)) is None:
            return None
        number = Decimal((amount[1] or amount[2] or "0").translate(_PLAIN_DIGITS[self.variant]))
        return number.copy_negate() if re.search(_NEGATIVE, text) else number

    def reads(self, values: pa.Array) -> Flags:
        """For each value, whether `parse` reads it. This is quick for a million values."""
        if isinstance(self.variant, DecimalMark):
            # Bare digits need no pattern.
            known = np.array(pc.ascii_is_decimal(values), np.bool_)
            known[~known] = matching(values.filter(~known), self._amount.pattern)
            known &= np.asarray(pc.utf8_length(values)) <= _LONGEST_NUMBER
            return known
        days = without_times(values)
        known = matching(days.dictionary, _SURELY_A_DATE)
        known[~known] = [self.parse(day) is not None for day in days.dictionary.filter(~known).to_pylist()]
        return np.asarray(known.take(days.indices.to_numpy()), np.bool_)

    def days(self, values: pa.Array) -> Floats:
        """For a notation of dates: each value's days since `EPOCH`, whatever its time of day, or NaN."""
        dates = without_times(values)
        texts, plain = dates.dictionary, matching(dates.dictionary, _SURELY_A_DATE)
        days = np.empty(len(texts))
        days[plain] = pc.utf8_slice_codeunits(texts.filter(plain), 0, 10).cast(pa.date32()).cast(pa.int32())
        others = map(self.parse, texts.filter(~plain).to_pylist())
        days[~plain] = [(day - EPOCH).days if isinstance(day, datetime) else np.nan for day in others]
        return np.asarray(days.take(dates.indices.to_numpy()), np.float64)

    def floats(self, values: pa.Array) -> Floats:
        """For a notation of numbers: each value's number, or NaN."""
        numbers = pc.if_else(self.reads(values), values, None)
        point = self.variant is DecimalMark.POINT
        negative = np.zeros(len(values), np.bool_)
        if pc.match_substring_regex(numbers, "[^-0-9.]" if point else "[^-0-9]").true_count:
            negative = matching(values, _NEGATIVE)
            numbers = pc.replace_substring_regex(numbers, self._amount.pattern, r"\1\2")
            numbers = pc.replace_substring_regex(numbers, f"[{',' if point else '.'}{_GAPS}]", "")
            numbers = pc.utf8_lpad(pc.replace_substring(numbers, ",", "."), 1, "0")
        floats = np.asarray(numbers.cast(pa.float64()).to_numpy(zero_copy_only=False), np.float64)
        return np.where(negative, -floats, floats)

    def other(self) -> "Notation":
        """The same notation, with the other decimal mark or the other order of day and month."""
        return replace(self, variant=next(each for each in type(self.variant) if each is not self.variant))

    @cached_property
    def _amount(self) -> re.Pattern[str]:
        before, after = _CURRENCY, f"(?:{_CURRENCY}|%)"
        if self.unit is not None:
            # A column may have its currency on either side, but no other currency.
            after = f"(?:{'|'.join(re.escape(side.strip(_SPACES)) for side in self.unit if side)})"
            before = after if is_money(self.unit) else ""
        before, after = f"(?:{before}[{_SPACES}]*)", f"(?:[{_SPACES}]*{after})"
        digits = _digits_pattern(DecimalMark(self.variant))
        signed = f"(?:[-+−]?{before}?|{before}[-+−])({digits}){after}?"
        # Accountants put a negative amount in brackets, and write a dash for zero.
        bracketed = rf"(?:\({before}?|{before}\()({digits}){after}?\)"
        zero = f"{_CURRENCY}[{_SPACES}]*-|-[{_SPACES}]*{_CURRENCY}"
        return re.compile(f"^(?:{signed}|{bracketed}|{zero})$")


NOTATIONS = (
    *(Notation(ValueType.NUMBER, mark) for mark in DecimalMark),
    *(Notation(ValueType.DATE, order) for order in DateOrder),
)


def without_times(values: pa.Array) -> pa.DictionaryArray:
    """Dates with one time of day for all. Many values differ only in that, so each day is parsed once."""
    # Cutting the commonest form short is ten times quicker than replacing a pattern.
    iso = pc.match_substring_regex(values, ISO_MOMENT)
    days = pc.utf8_slice_codeunits(values, 0, 10)
    if iso.false_count:
        others = values.filter(pc.invert(iso))
        if pc.match_substring_regex(others, "[:h]").true_count:
            others = pc.replace_substring_regex(others, f"{TIME_OF_DAY}$", " 0:00")
        days = pc.replace_with_mask(days, pc.invert(iso), others)
    return days.dictionary_encode()


def parse_number(text: str, mark: DecimalMark) -> Decimal | None:
    """A number with no unit."""
    checkpoint()
    is_number = len(text) <= _LONGEST_NUMBER and _NUMBER[mark].match(text)
    return Decimal(text.translate(_PLAIN_DIGITS[mark])) if is_number else None


def parse_date(text: str, order: DateOrder) -> datetime | None:
    return read_date(text, day_first=order is DateOrder.DAY_FIRST)


def usual_unit(texts: Iterable[str]) -> Unit:
    """The unit that most of these numbers have, if a good share of them have one."""
    units = Counter((found[1] or "", found[2] or "") for found in map(_UNIT.fullmatch, texts) if found)
    named = [unit for unit, count in units.most_common() if any(unit) and 4 * count >= units.total()]
    return named[0] if named else ("", "")


def is_money(unit: Unit | None) -> bool:
    sides = [side.strip(_SPACES) for side in unit or () if side]
    return bool(sides) and all(re.fullmatch(_CURRENCY, side) for side in sides)


def without_symbols(label: str) -> str:
    """Drops the currencies, percent signs and units beside a label's numbers: $10 - $19 gives 10 - 19."""
    return _SYMBOL_BESIDE_A_NUMBER.sub("", label)


def which_are_numbers(values: pa.Array) -> Flags:
    point, comma = (matching(values, pattern.pattern) for pattern in _NUMBER.values())
    return point | comma


def has_leading_zero(values: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(values, "^0[0-9]")).as_py())
