"""What a spreadsheet's number format says about a cell's meaning. Nothing is rounded for display."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from enum import Enum
from functools import partial

from workbench.tables.readers.values import SECONDS_A_DAY, duration_text, moment_text, number_text

Render = Callable[[float], str]

_BUILT_IN = {
    **dict.fromkeys((9, 10), "0%"),
    **dict.fromkeys((*range(14, 18), 22, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd"),
    **dict.fromkeys((*range(18, 22), *range(32, 36), 45, 47), "h:mm"),
    46: "[h]:mm",
}
_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|[\\_*].|General|[Ee][-+]|.', re.IGNORECASE | re.DOTALL)
_UP_TO = re.compile(r"\[<(=?)(\d+)]")
_ELAPSED = re.compile(r"\[(h+|m+|s+)]", re.IGNORECASE)
_DAY_ZERO = datetime(1899, 12, 30)


class Calendar(Enum):
    # Excel takes 1900 for a leap year, and LibreOffice does not.
    EXCEL = 0
    LIBRE_OFFICE = 1
    FROM_1904 = 2


def plain(value: float) -> str:
    # Spreadsheets work to 15 digits: 0.1 + 0.2 is 0.3 there.
    return number_text(value, f"{value:.15g}")


def percentage(value: float) -> str:
    return f"{Decimal(f'{value:.15g}').scaleb(2):f}%"


def renderer(identifier: int, custom: dict[int, str], calendar: Calendar) -> Render:
    """How to write numbers in the format with this number, among the workbook's own or the built-in ones."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(custom.get(identifier) or _BUILT_IN.get(identifier, "")):
        sections.append([]) if token == ";" else sections[-1].append(token)
    first = _section(sections[0], calendar)
    condition = next(filter(None, map(_UP_TO.fullmatch, sections[0])), None)
    if condition is None or len(sections) < 2:
        return first
    # As in [<=99999]00000;00000-0000, for postal codes of two lengths.
    bound, second = int(condition[2]) + bool(condition[1]), _section(sections[1], calendar)
    return lambda value: first(value) if value < bound else second(value)


def _section(tokens: list[str], calendar: Calendar) -> Render:
    marks = "".join(token.lower() for token in tokens if len(token) == 1)
    if any(map(_ELAPSED.fullmatch, tokens)):
        return lambda value: duration_text(value * SECONDS_A_DAY)
    if re.search("[hs]", marks) and not re.search("[dy]", marks):
        return partial(_time, calendar)
    if re.search("[dmy]", marks):
        return partial(_date, calendar)
    if "%" in marks:
        return percentage
    if re.search("0.*[0#]", marks) and not re.search("[,?/@]", marks) and marks.count(".") != 1:
        return partial(_masked, tokens)
    return plain


def _time(calendar: Calendar, value: float) -> str:
    return duration_text(value * SECONDS_A_DAY) if value < 2 else _date(calendar, value)


def _date(calendar: Calendar, value: float) -> str:
    days = value + (
        1462 if calendar is Calendar.FROM_1904 else calendar is Calendar.EXCEL and 0 <= value < 60
    )
    try:
        return moment_text(_DAY_ZERO, days * SECONDS_A_DAY)
    except (OverflowError, ValueError):
        return plain(value)


def _masked(tokens: list[str], value: float) -> str:
    """A code such as 02138 or 046-454-286."""
    digits = plain(value)
    if not digits.isdigit():
        return digits
    places = sum(token in "0#" for token in tokens)
    written = []
    for token in reversed(tokens):
        if token in "0#":
            places -= 1
            taken, digits = (digits[-1:], digits[:-1]) if places else (digits, "")
            written.append(taken or token.strip("#"))
        elif token[0] not in "[_*":
            written.append(token[1:] if token[0] == "\\" else token.strip('"'))
    return "".join(reversed(written))
