"""Numbers in ever wider bands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import pairwise

from workbench.errors import InputError
from workbench.hierarchy.levels import MOST_LEVELS, TOP, Rule
from workbench.tables.interpretation import TypedColumn
from workbench.tables.notation import ValueType
from workbench.translation import _


@dataclass(frozen=True)
class Intervals(Rule):
    widths: tuple[Decimal, ...]

    def __post_init__(self) -> None:
        sound = all(width.is_finite() and width > 0 and abs(width.adjusted()) < 20 for width in self.widths)
        if not sound or not 0 < len(self.widths) <= MOST_LEVELS - 2:
            message = _("Intervals need from 1 to {most} widths above zero, such as 5, 10, 20.")
            raise InputError(message.format(most=MOST_LEVELS - 2))
        for narrow, wide in pairwise(self.widths):
            if wide <= narrow or Fraction(wide) % Fraction(narrow):
                raise InputError(
                    _(
                        "Intervals {narrow} wide do not fit inside intervals {wide} wide. "
                        "Make each width a larger multiple of the one before, such as {narrow}, {double}."
                    ).format(narrow=_plain(narrow), wide=_plain(wide), double=_plain(2 * narrow))
                )

    def labels(self, column: TypedColumn) -> tuple[Sequence[Sequence[str]], str]:
        ratios = [value.as_integer_ratio() for value in column.quantities(ValueType.NUMBER)]
        return [_bands(ratios, width) for width in self.widths], TOP

    def describe(self) -> str:
        return _("Intervals {widths} wide").format(widths=", ".join(map(_plain, self.widths)))

    def level_name(self, level: int) -> str:
        return _("intervals {width} wide").format(width=_plain(self.widths[level - 1]))


def round_widths(column: TypedColumn) -> tuple[Decimal, ...]:
    """Three nested round widths, the narrowest of which cuts the column's range into about twenty."""
    values = column.quantities(ValueType.NUMBER)
    step = (max(values) - min(values)) / 20 if values else 0
    if all(value == value.to_integral_value() for value in values):
        step = max(step, 2)
    power = Decimal(10) ** min(max(math.floor(math.log10(step or 1)), -9), 15)
    for first, *rest in ((1, 5, 10), (2, 10, 20), (5, 10, 20)):
        if step <= first * power:
            return tuple(factor * power for factor in (first, *rest))
    return tuple(factor * power for factor in (10, 50, 100))


def _bands(ratios: Sequence[tuple[int, int]], width: Decimal) -> list[str]:
    # Whole-number arithmetic: floats would put 0.3 in [0.2, 0.3).
    above, below = width.as_integer_ratio()
    places = max(-int(width.normalize().as_tuple().exponent), 0)
    units = above * 10**places // below

    @cache
    def label(band: int) -> str:
        low, high = (_plain(Decimal(f"{edge * units}e-{places}")) for edge in (band, band + 1))
        return f"[{low}, {high})"

    return [label(numerator * below // (denominator * above)) for numerator, denominator in ratios]


def _plain(value: Decimal) -> str:
    text = f"{value:f}"
    return text.rstrip("0").rstrip(".") if "." in text else text
