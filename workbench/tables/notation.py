"""The ways in which numbers and dates are written, and which of them a column uses."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Flags, Floats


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


Quantity = Decimal | datetime


@dataclass(frozen=True)
class Notation:
    """`parse` gives None for text that is not written this way."""

    type: ValueType
    variant: DecimalMark | DateOrder
    parse: Callable[[str], Quantity | None]


_GAPS = " \u00a0\u202f'’"


def _number_pattern(mark: str, grouping: str) -> str:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{grouping}{_GAPS}][0-9]{{3}})+)"
    return rf"^[-+−]?(?:{whole}(?:[{mark}][0-9]+)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]{{1,2}})?$"


_NUMBER = {
    DecimalMark.POINT: re.compile(_number_pattern(".", ",")),
    DecimalMark.COMMA: re.compile(_number_pattern(",", ".")),
}
_PLAIN_DIGITS = {
    DecimalMark.POINT: str.maketrans("−", "-", "," + _GAPS),
    DecimalMark.COMMA: str.maketrans("−,", "-.", "." + _GAPS),
}

_TIME = (
    r"(?:[T ](?P<hour>\d{1,2}):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r" ?(?P<half>[AaPp][Mm])?(?:Z|[-+]\d\d:?\d\d)?)?"
)
_DATES = tuple(
    re.compile(pattern + _TIME)
    for pattern in (
        r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
        r"(?P<first>\d{1,2})[-/.](?P<next>\d{1,2})[-/.](?P<year>\d{4})",
        r"(?P<day>\d{1,2})(?:er)?[- ](?P<name>[^\W\d]{3,9})\.?[- ](?P<year>\d{4})",
        r"(?P<name>[^\W\d]{3,9})\.? (?P<day>\d{1,2}),? (?P<year>\d{4})",
    )
)
_MONTH_NAMES = (
    ("january", "janvier"),
    ("february", "février"),
    ("march", "mars"),
    ("april", "avril"),
    ("may", "mai"),
    ("june", "juin"),
    ("july", "juillet"),
    ("august", "août"),
    ("september", "septembre"),
    ("october", "octobre"),
    ("november", "novembre"),
    ("december", "décembre"),
)


def parse_number(text: str, mark: DecimalMark) -> Decimal | None:
    return Decimal(text.translate(_PLAIN_DIGITS[mark])) if _NUMBER[mark].match(text) else None


def parse_date(text: str, order: DateOrder) -> datetime | None:
    """The date and time as written. A time zone is ignored, so the day never shifts."""
    match = next((found for pattern in _DATES if (found := pattern.fullmatch(text))), None)
    if match is None:
        return None
    part = match.groupdict()
    if "first" in part:
        pair = (part["first"], part["next"])
        part["day"], part["month"] = pair if order is DateOrder.DAY_FIRST else pair[::-1]
    month = _month_named(part["name"]) if "name" in part else int(part["month"])
    hour = int(part["hour"] or 0)
    if part["half"]:
        hour = hour % 12 + (12 if part["half"].lower() == "pm" else 0)
    time = hour, int(part["minute"] or 0), int(part["second"] or 0)
    microsecond = int((part["fraction"] or "").ljust(6, "0")[:6])
    try:
        return datetime(int(part["year"]), month, int(part["day"]), *time, microsecond)
    except ValueError:
        return None


def _month_named(name: str) -> int:
    months = [i for i, names in enumerate(_MONTH_NAMES, 1) if any(n.startswith(name.lower()) for n in names)]
    return months[0] if len(months) == 1 else 0


NOTATIONS = (
    *(Notation(ValueType.NUMBER, mark, partial(parse_number, mark=mark)) for mark in DecimalMark),
    *(Notation(ValueType.DATE, order, partial(parse_date, order=order)) for order in DateOrder),
)


def fits_all(notation: Notation, values: pa.Array) -> bool:
    # Text mostly fails at its first value, which spares compiling the pattern for all.
    if len(values) and notation.parse(values[0].as_py()) is None:
        return False
    if isinstance(notation.variant, DecimalMark):
        return bool(pc.all(pc.match_substring_regex(values, _NUMBER[notation.variant].pattern)).as_py())
    return all(notation.parse(value.as_py()) is not None for value in values)


def which_are_numbers(values: pa.Array) -> Flags:
    point, comma = (pc.match_substring_regex(values, pattern.pattern) for pattern in _NUMBER.values())
    return np.asarray(pc.or_(point, comma), np.bool_)


def as_floats(values: pa.Array, mark: DecimalMark) -> Floats:
    """NaN for text that is no number with this decimal mark."""
    numbers = pc.if_else(pc.match_substring_regex(values, _NUMBER[mark].pattern), values, None)
    grouping = "," if mark is DecimalMark.POINT else "."
    if pc.any(pc.match_substring_regex(numbers, r"[^-0-9.]" if grouping == "," else r"[^-0-9]")).as_py():
        numbers = pc.replace_substring_regex(numbers, f"^\\+|[{grouping}{_GAPS}]", "")
        numbers = pc.replace_substring(pc.replace_substring(numbers, "−", "-"), ",", ".")
    return np.asarray(numbers.cast(pa.float64()).to_numpy(zero_copy_only=False), np.float64)


def has_leading_zero(values: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(values, "^0[0-9]")).as_py())
