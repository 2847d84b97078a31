"""How much noise a guarantee takes, for an answer that one row moves by at most 1."""

import math
from dataclasses import dataclass

from workbench.errors import InputError
from workbench.translation import _

SMALLEST_EPSILON, LARGEST_EPSILON = 0.001, 100.0


@dataclass(frozen=True)
class Guarantee:
    """(ε, δ) for one row added or removed. Laplace noise needs no δ."""

    epsilon: float
    delta: float

    def __post_init__(self) -> None:
        if not SMALLEST_EPSILON <= self.epsilon <= LARGEST_EPSILON:
            message = _("ε is {value}, but it must be from {least:g} to {most:g}.")
            raise InputError(message.format(value=self.epsilon, least=SMALLEST_EPSILON, most=LARGEST_EPSILON))
        if not 0 < self.delta < 1:
            raise InputError(_("δ is {value}, but it must be above 0 and below 1.").format(value=self.delta))

    def laplace_scale(self) -> float:
        return 1 / self.epsilon

    def gaussian_sigma(self) -> float:
        """The smallest σ that gives the guarantee. The textbook formula holds only for ε < 1."""
        low, high = 0.0, 1.0
        while self._delta_at(high) > self.delta:
            low, high = high, 2 * high
        for _halving in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if self._delta_at(middle) > self.delta else (low, middle)
        return high

    def _delta_at(self, sigma: float) -> float:
        # The exact condition of the analytic Gaussian mechanism (Balle and Wang, 2018).
        half, shift = 1 / (2 * sigma), self.epsilon * sigma
        return _normal_cdf(half - shift) - math.exp(self.epsilon) * _normal_cdf(-half - shift)


def small_delta(rows: int) -> float:
    """One in a million, or less where that is not far below 1 / rows."""
    return float(f"1e-{max(6, len(str(rows)) + 1)}")


def _normal_cdf(x: float) -> float:
    return math.erfc(-x / math.sqrt(2)) / 2
