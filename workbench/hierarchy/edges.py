"""The edges of numeric bands: exact, and written so that no spreadsheet sees a date or a formula."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from decimal import Decimal, InvalidOperation
from itertools import pairwise

from workbench.errors import InputError
from workbench.hierarchy.levels import TOP
from workbench.translation import _, quoted


def is_sound(edge: Decimal) -> bool:
    return edge.is_finite() and abs(edge.adjusted()) < 20 and len(edge.as_tuple().digits) <= 28


def plain(value: Decimal) -> str:
    if not value:
        return "0"
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def plain_list(values: Iterable[Decimal]) -> str:
    return ", ".join(map(plain, values))


def band(low: Decimal | None, high: Decimal | None) -> str:
    """None is an open end."""
    if low is None:
        return TOP if high is None else f"< {plain(high)}"
    return f">= {plain(low)}" if high is None else f"[{plain(low)}, {plain(high)})"


def cut(values: Sequence[Decimal], edges: Sequence[Decimal]) -> list[str]:
    """Each value's band. The lowest and the highest are open, so every number has one."""
    bands = [band(low, high) for low, high in pairwise([None, *edges, None])]
    return [bands[bisect_right(edges, value)] for value in values]


def read_number(text: str) -> Decimal:
    try:
        if is_sound(value := Decimal(text)):
            return value
    except InvalidOperation:
        pass
    message = _("{text} is not a number of ordinary size. Write numbers such as 5 or 0.5.")
    raise InputError(message.format(text=quoted(text)))


def read_numbers(text: str) -> tuple[Decimal, ...]:
    return tuple(map(read_number, re.findall(r"[^,;\s]+", text)))


def read_counts(text: str) -> tuple[int, ...]:
    numbers = read_numbers(text)
    for value in numbers:
        if value != int(value):
            message = _("{value} is not a whole number. Type whole numbers with commas between them.")
            raise InputError(message.format(value=plain(value)))
    return tuple(map(int, numbers))
