"""The thresholds that a release must meet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real

from workbench.errors import InputError
from workbench.notices import Fix
from workbench.privacy.closeness import Closeness
from workbench.privacy.diversity import DistinctDiversity
from workbench.privacy.k_anonymity import KAnonymity
from workbench.privacy.model import Model
from workbench.translation import _, number


@dataclass(frozen=True)
class Privacy:
    k: int = 5
    l: int | None = None
    t: float | None = None
    max_suppression_percent: float = 0

    def __post_init__(self) -> None:
        check_whole("k", self.k)
        if self.l is not None:
            check_whole("l", self.l)
        if self.t is not None:
            _check_range("t", self.t, 1)
        _check_range("max_suppression_percent", self.max_suppression_percent, 100)

    def suppression_limit(self, rows: int) -> int:
        # Through text, so that 0.57 % of 10,000 rows is 57 and not the 56 of binary floats.
        return math.floor(rows * Fraction(str(self.max_suppression_percent)) / 100)

    def models(self, sensitive: Sequence[str]) -> list[Model]:
        for symbol, setting, value in (("ℓ", "l", self.l), ("t", "t", self.t)):
            if value is not None and not sensitive:
                message = _(
                    "{symbol} needs a sensitive column. Tag one as sensitive, or switch {symbol} off."
                )
                off = Fix(_("Switch {symbol} off").format(symbol=symbol), setting, None)
                raise InputError(message.format(symbol=symbol), off)
        models: list[Model] = [KAnonymity(self.k)]
        if self.l is not None:
            models += [DistinctDiversity(column, self.l) for column in sensitive]
        if self.t is not None:
            models += [Closeness(column, self.t) for column in sensitive]
        return models

    def describe(self) -> str:
        parts = [f"k ≥ {number(self.k)}"]
        if self.l is not None:
            parts.append(f"ℓ ≥ {number(self.l)}")
        if self.t is not None:
            parts.append(f"t ≤ {number(self.t, 9)}")
        return ", ".join(parts)


def check_whole(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        message = _("{name} is {value}, but it must be a whole number, 1 or more.")
        raise InputError(message.format(name=name, value=repr(value)))


def _check_range(name: str, value: object, most: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= most:
        message = _("{name} is {value}, but it must be a number from 0 to {most}.")
        raise InputError(message.format(name=name, value=repr(value), most=most))
