"""Whether a value lies in the range that a label such as 30-39 names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial

from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions, allowed_notations
from workbench.data.values.typed_column import TypedColumn

Parse = Callable[[str], object]

_N = r"[-+−]?\d+(?:[.,]\d+)*"
_END = rf"{_N}|[-+−]?(?:inf(?:inity)?|∞)"
_INTERVAL = re.compile(rf"([\[\](])\s*({_END})\s*(?:[,;–-]|\.\.)\s*({_END})\s*([\[\])])", re.I)
_SPAN = re.compile(rf"({_N})\s*(?:[-–—~]|\.\.|to|à)\s*({_N})", re.I)
_BOUND = re.compile(rf"(<=|>=|[<>≤≥]|under|over)\s*({_N})", re.I)
_AND_OVER = re.compile(rf"({_N})\s*(?:\+|(?:and|or) (?:over|older|above|more))", re.I)
_MASK = re.compile(r"(\**)([^*]*\d[^*]*)(\**)")
_LONGEST_LABEL = 60
EARLIEST_YEAR = 1000
_ENDLESS = Decimal("inf")


@dataclass(frozen=True)
class Span:
    """A range of numbers. An open end is infinite."""

    low: Decimal
    high: Decimal
    with_low: bool = True
    with_high: bool = True
    # The 39 of 30-39, whose `high` is 40, since somebody of 39.5 is in it.
    last: Decimal | None = None

    def __contains__(self, value: Decimal) -> bool:
        at_end = (self.with_low and value == self.low) or (self.with_high and value == self.high)
        return at_end or self.low < value < self.high


def names_range(label: str) -> bool:
    """Whether a label is written like a range or a mask. No value can contradict any other."""
    if len(label) > _LONGEST_LABEL:
        return False
    return any(pattern.fullmatch(label) for pattern in (_INTERVAL, _SPAN, _AND_OVER, _BOUND)) or (
        "*" in label and bool(_MASK.fullmatch(label))
    )


def range_check(column: TypedColumn) -> Callable[[int, str], bool]:
    """A test of whether a value, given by its code, contradicts a label. In doubt, it answers no."""
    marks = [notation.parse for notation in allowed_notations(ParseOptions(type=ValueType.NUMBER))]
    dates = column.ordered and column.notations[0].type is ValueType.DATE

    @cache
    def quantity(code: int) -> Decimal | None:
        parsed = (column.notations[0].parse if column.ordered else marks[0])(column.values[code])
        return parsed if parsed is None or isinstance(parsed, Decimal) else Decimal(parsed.year)

    @cache
    def readings(label: str) -> list[Span]:
        # A label need not use the column's decimal mark, so a value passes if either reading holds it.
        spans = (read_span(label, parse, years=dates) for parse in marks)
        return [span for span in spans if span]

    def outside(code: int, label: str) -> bool:
        if len(label) > _LONGEST_LABEL or label == column.values[code]:
            return False
        if "*" in label:
            value = column.values[code]
            return not value.startswith(label.rstrip("*")) and _breaks_mask(value, label)
        if not (spans := readings(label)) or (amount := quantity(code)) is None:
            return False
        return not any(amount in span for span in spans)

    return outside


def read_span(label: str, parse: Parse, *, years: bool = False) -> Span | None:
    """The range that a label names, with `parse` reading its ends."""
    if len(label) > _LONGEST_LABEL:
        return None
    edge = partial(_edge, parse, years=years)
    if found := _INTERVAL.fullmatch(label):
        return _between(edge(found[2]), edge(found[3]), with_low=found[1] == "[", with_high=found[4] == "]")
    if found := _SPAN.fullmatch(label):
        low, high = edge(found[1]), edge(found[2])
        if low is None or high is None or low > high:
            return None
        return Span(low, high + Decimal(1).scaleb(int(high.as_tuple().exponent)), with_high=False, last=high)
    if found := _AND_OVER.fullmatch(label):
        return _between(edge(found[1]), _ENDLESS)
    if found := _BOUND.fullmatch(label):
        sign = found[1].lower()
        inclusive = sign in ("<=", ">=", "≤", "≥")
        if sign in ("<", "<=", "≤", "under"):
            return _between(-_ENDLESS, edge(found[2]), with_high=inclusive)
        return _between(edge(found[2]), _ENDLESS, with_low=inclusive)
    return None


def _edge(parse: Parse, text: str, *, years: bool) -> Decimal | None:
    if not text[-1].isdigit():
        return -_ENDLESS if text[0] in "-−" else _ENDLESS
    edge = parse(text)
    return edge if isinstance(edge, Decimal) and not (years and edge < EARLIEST_YEAR) else None


def _between(
    low: Decimal | None, high: Decimal | None, *, with_low: bool = True, with_high: bool = True
) -> Span | None:
    return None if low is None or high is None or low > high else Span(low, high, with_low, with_high)


def _breaks_mask(value: str, label: str) -> bool:
    found = _MASK.fullmatch(label)
    if not found or (found[1] and found[3]):
        return False
    shown = found[2].casefold().replace(" ", "")
    # A code may have lost its leading zeros.
    padded = value.rjust(len(label), "0") if value.isdigit() else value
    forms = (form.casefold().replace(" ", "") for form in (value, padded))
    return not any(form.endswith(shown) if found[1] else form.startswith(shown) for form in forms)
