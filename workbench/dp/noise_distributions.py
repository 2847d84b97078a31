"""The published noise, in whole steps of a public grid, so that rounding cannot reveal a value.

Discrete Laplace: Ghosh, Roughgarden and Sundararajan, "Universally Utility-Maximizing Privacy Mechanisms".
Discrete Gaussian: Canonne, Kamath and Steinke, "The Discrete Gaussian for Differential Privacy" (2020).
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from workbench.data.grouping import Floats
from workbench.dp.sensitivity import Sensitivity
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind

BETA = 0.05
# Above this σ, the discrete Gaussian's tails are the continuous one's.
_SMOOTH_SIGMA = 200
# Leaves room for OpenDP, which rounds every step of its own account upwards.
_MARGIN = 1 - 1e-9


@dataclass(frozen=True)
class AdditiveNoise:
    """Noise for each cell. The sensitivity and `steps`, its scale or σ, are counted in steps."""

    noise: NoiseKind
    sensitivity: Sensitivity
    steps: float
    step: float = 1

    @classmethod
    def calibrated(
        cls, noise: NoiseKind, sensitivity: Sensitivity, budget: Budget, step: float = 1, parts: int = 1
    ) -> "AdditiveNoise":
        """The noise for one of `parts` draws that share `budget` equally."""
        if noise is NoiseKind.LAPLACE:
            return cls(noise, sensitivity, laplace_scale(sensitivity.l1 * parts, budget), step)
        return cls(noise, sensitivity, sensitivity.l2 / math.sqrt(2 * rho_for(budget) / parts), step)

    @property
    def scale(self) -> float:
        """Laplace's b or the Gaussian's σ, in the answer's own units."""
        return self.steps * self.step

    @property
    def deviation(self) -> float:
        return self.scale * (math.sqrt(2) if self.noise is NoiseKind.LAPLACE else 1)

    def error(self, beta: float = BETA, answers: int = 1) -> float:
        """The least error that any of `answers` cells exceeds with a probability of at most `beta`."""
        beta = -math.expm1(math.log1p(-beta) / answers)
        if self.noise is NoiseKind.LAPLACE:
            return (laplace_tail_bound(self.steps, beta / 2) - 1) * self.step
        if self.steps > _SMOOTH_SIGMA:
            return math.ceil(-self.steps * NormalDist().inv_cdf(beta / 2) - 0.5) * self.step
        weights = self._weights(np.arange(math.ceil(12 * self.steps) + 2.0))
        beyond = 2 * (weights.sum() - np.cumsum(weights)) / (2 * weights.sum() - 1)
        return int(np.argmax(beyond <= beta)) * self.step

    def results(self) -> tuple[Floats, Floats]:
        """The noise's values and their probabilities. For a large scale, evenly spaced ones stand for all."""
        values = np.arange(-250.0, 251.0) * max(1, self.steps / 16)
        weights = self._weights(values)
        return values * self.step, weights / weights.sum()

    def above(self, values: Floats) -> Floats:
        """The chance of noise above each value, where the steps are too fine to matter."""
        if self.noise is NoiseKind.LAPLACE:
            tail = np.exp(-np.abs(values) / self.scale) / 2
            return np.where(values >= 0, tail, 1 - tail)
        from scipy.special import ndtr

        return np.asarray(ndtr(-values / self.scale))

    def _weights(self, steps: Floats) -> Floats:
        scaled = np.abs(steps) / self.steps
        return np.asarray(np.exp(-scaled if self.noise is NoiseKind.LAPLACE else -(scaled**2) / 2))


def laplace_scale(sensitivity: float, budget: Budget) -> float:
    """Δ / ε, rounded up."""
    exact = Fraction(sensitivity) / Fraction(budget.floats()[0])
    return float(exact) if float(exact) >= exact else math.nextafter(float(exact), math.inf)


def laplace_tail_bound(scale: float, chance: float) -> int:
    """The least k from 1 such that discrete Laplace noise is k or more with at most this chance."""
    return max(1, math.ceil(-scale * math.log(chance * (1 + math.exp(-1 / scale)))))


@lru_cache(maxsize=1024)
def rho_for(budget: Budget) -> float:
    """The largest ρ of zero-concentrated privacy that gives `budget` (Canonne et al., section 2.3)."""
    epsilon, delta = budget.floats()

    def allowed(log_excess: float) -> float:
        excess = math.exp(log_excess)  # the Rényi order, less 1
        slack = math.log(delta) + log_excess + (1 + excess) * math.log1p(1 / excess)
        return (epsilon + slack / excess) / (1 + excess)

    # Every order gives a sound ρ, so the search can only fall short of the best.
    low, high = math.log(0.01), math.log(1e9)
    for _narrowing in range(50):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if allowed(left) < allowed(right) else (low, right)
    return allowed(low) * _MARGIN


def usual_noise(cost: Budget) -> NoiseKind:
    return NoiseKind.GAUSSIAN if cost.delta else NoiseKind.LAPLACE
