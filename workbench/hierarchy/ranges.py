"""Whether a value lies in the range that a label such as 30-39 names."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial

from workbench.tables.detection import Reading, allowed_notations
from workbench.tables.interpretation import TypedColumn
from workbench.tables.notation import ValueType

Test = Callable[[Decimal], bool]
Parse = Callable[[str], object]

_N = r"[-+−]?\d+(?:[.,]\d+)*"
_INTERVAL = re.compile(rf"([\[\](])\s*({_N})\s*(?:[,;–-]|\.\.)\s*({_N})\s*([\[\])])")
_SPAN = re.compile(rf"({_N})\s*(?:[-–—]|\.\.|to|à)\s*({_N})")
_BOUND = re.compile(rf"(<=|>=|[<>≤≥])\s*({_N})")
_AND_OVER = re.compile(rf"({_N})\s*\+")
_MASK = re.compile(r"(\**)([^*]*\d[^*]*)(\**)")
_LONGEST_LABEL = 60
_EARLIEST_YEAR = 1000


def range_check(column: TypedColumn) -> Callable[[int, str], bool]:
    """A test of whether the value with some code contradicts a label. In doubt, it does not."""
    marks = [notation.parse for notation in allowed_notations(Reading(type=ValueType.NUMBER))]
    dates = column.ordered and column.notations[0].type is ValueType.DATE

    @cache
    def quantity(code: int) -> Decimal | None:
        parsed = (column.notations[0].parse if column.ordered else marks[0])(column.values[code])
        return parsed if parsed is None or isinstance(parsed, Decimal) else Decimal(parsed.year)

    @cache
    def readings(label: str) -> list[Test]:
        # A label need not use the column's decimal mark, so either may acquit a value.
        tests = (_range(label, partial(_edge, parse, years=dates)) for parse in marks)
        return [test for test in tests if test]

    def outside(code: int, label: str) -> bool:
        if len(label) > _LONGEST_LABEL or label == column.values[code]:
            return False
        if "*" in label:
            value = column.values[code]
            return not value.startswith(label.rstrip("*")) and _breaks_mask(value, label)
        if not (tests := readings(label)) or (amount := quantity(code)) is None:
            return False
        return not any(test(amount) for test in tests)

    return outside


def _edge(parse: Parse, text: str, *, years: bool) -> Decimal | None:
    edge = parse(text)
    return edge if isinstance(edge, Decimal) and not (years and edge < _EARLIEST_YEAR) else None


def _range(label: str, edge: Callable[[str], Decimal | None]) -> Test | None:
    if found := _INTERVAL.fullmatch(label):
        return _between(edge(found[2]), edge(found[3]), with_low=found[1] == "[", with_high=found[4] == "]")
    if found := _SPAN.fullmatch(label):
        low, high = edge(found[1]), edge(found[2])
        if low is None or high is None or low > high:
            return None
        # Somebody of 39.5 is in 30-39.
        return _between(low, high + Decimal(1).scaleb(int(high.as_tuple().exponent)), with_high=False)
    if found := _AND_OVER.fullmatch(label):
        return _between(edge(found[1]), Decimal("inf"))
    if found := _BOUND.fullmatch(label):
        strict = found[1] in ("<", ">")
        if found[1][0] in "<≤":
            return _between(Decimal("-inf"), edge(found[2]), with_high=not strict)
        return _between(edge(found[2]), Decimal("inf"), with_low=not strict)
    return None


def _between(
    low: Decimal | None, high: Decimal | None, *, with_low: bool = True, with_high: bool = True
) -> Test | None:
    if low is None or high is None or low > high:
        return None
    return lambda value: low < value < high or (with_low and value == low) or (with_high and value == high)


def _breaks_mask(value: str, label: str) -> bool:
    found = _MASK.fullmatch(label)
    if not found or (found[1] and found[3]):
        return False
    shown = found[2].casefold().replace(" ", "")
    # A code may have lost its leading zeros.
    padded = value.rjust(len(label), "0") if value.isdigit() else value
    forms = (form.casefold().replace(" ", "") for form in (value, padded))
    return not any(form.endswith(shown) if found[1] else form.startswith(shown) for form in forms)
