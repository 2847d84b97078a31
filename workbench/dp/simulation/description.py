"""A simulation in words and figures, the same in the window and on the command line."""

import math
from dataclasses import dataclass

from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, number, percent

_MOST_DECIMALS = 12


@dataclass(frozen=True)
class SimulationDescription:
    # What to see, for somebody who is new to the subject.
    sentence: str
    table: TableBlock


def amount(value: float, error: float | None = None) -> str:
    """A figure to three digits, or as closely as its `error` deserves. The whole part is never cut."""
    if math.isnan(value):
        return "–"
    size = min(abs(value) or math.inf, (error or math.inf) * 10)
    decimals = min(max(2 - math.floor(math.log10(size)), 0), _MOST_DECIMALS) if size < math.inf else 0
    return number(round(float(value), decimals) + 0.0, decimals)


def within(error: float) -> str:
    return _("±\u00a0{error}").format(error=amount(error))


def best_guess(epsilon: float, delta: float = 0) -> float:
    """The most often that one answer lets anybody tell two neighbouring tables apart, from even odds."""
    odds = math.exp(-epsilon)
    return (1 + delta * odds) / (1 + odds)


def confidence(beta: float) -> str:
    return percent(1 - beta, 4)
