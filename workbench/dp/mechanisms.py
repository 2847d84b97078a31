"""The noise that a query gets and the error that it brings. None of this needs the table."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, number, significant
from workbench.data.grouping import Counts, Floats
from workbench.dp.median import MedianMechanism
from workbench.dp.noise_distributions import BETA, AdditiveNoise, laplace_scale, laplace_tail_bound
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import count_sensitivity, rows_changed, sum_sensitivity
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind, Query, Statistic

# Within these limits, no total or noise comes near the end of 64-bit integers.
LEAST_EPSILON, MOST_EPSILON, LEAST_DELTA = Fraction(1, 1000), Fraction(100), Fraction(1, 10**20)
_MOST_ROWS_A_PERSON = 10_000
_GRID_BITS = 30


@dataclass(frozen=True)
class SumGrid:
    """Clamped numbers as whole steps from `centre`, which add up exactly in any order."""

    bounds: tuple[float, float]
    centre: float = 0

    @property
    def step(self) -> float:
        reach = max(abs(bound - self.centre) for bound in self.bounds)
        return math.ldexp(1, max(math.frexp(reach)[1] - _GRID_BITS, -1074))

    @property
    def ends(self) -> list[int]:
        return list(self.steps(np.array(self.bounds, np.float64)).tolist())

    def steps(self, values: Floats) -> Counts:
        return np.rint((np.clip(values, *self.bounds) - self.centre) / self.step).astype(np.int64)


@dataclass(frozen=True)
class CountMechanism:
    """A count or a histogram. With a `threshold`, only the cells whose noisy count reaches it are shown."""

    count: AdditiveNoise
    threshold: int | None = None


@dataclass(frozen=True)
class SumMechanism:
    grid: SumGrid
    total: AdditiveNoise


@dataclass(frozen=True)
class MeanMechanism:
    """A noisy sum of distances from the middle of the bounds, over a noisy count. Each takes half."""

    grid: SumGrid
    total: AdditiveNoise
    count: AdditiveNoise

    def estimate(self, totals: Floats, counts: Floats) -> Floats:
        """The noisy means, from noisy counts and noisy totals about the centre, in the column's units."""
        offsets = np.where(counts >= 1, totals / np.maximum(counts, 1), 0)
        return np.asarray(np.clip(self.grid.centre + offsets, *self.grid.bounds))

    def error(self, estimates: Floats, counts: Floats, beta: float = BETA) -> Floats:
        """The error bound of each mean, computed from noisy values alone.

        With the true mean d from the centre, the error is exactly (sum's noise − d × count's noise) over the
        noisy count. So each bound on d gives a bound on the error, and that a closer bound on d.
        """
        distances, spreads = _spreads(self, beta)
        distance = np.abs(estimates - self.grid.centre)
        error: Floats = distance + distances[-1]
        for _closer in range(4):
            bound = np.interp(distance + error, distances, spreads) / np.maximum(counts, 1)
            error = np.where(counts >= 1, np.minimum(error, bound), error)
        return error

    def expected_error(self, rows: float, beta: float = BETA) -> float:
        """The worst error bound over this many rows, which is that of a mean that lies at a bound."""
        low, high = self.grid.bounds
        return min(float(_spreads(self, beta)[1][-1]) / max(rows, 1), high - low)


Mechanism = CountMechanism | SumMechanism | MeanMechanism | MedianMechanism


def mechanism_for(
    query: Query,
    unit: PrivacyUnit,
    budget: Budget,
    noise: NoiseKind,
    bounds: tuple[float, float] | None = None,
) -> Mechanism:
    """A sum, mean or median needs its column's `bounds`. A median and a threshold ignore `noise`."""
    check_cost(budget, unit)
    several = query.group_by is not None or query.statistic is Statistic.HISTOGRAM
    if spends_delta(query, noise) and not budget.delta:
        raise InputError(_("Gaussian noise and thresholded histograms need a δ above 0, such as 1e-6."))
    counts = count_sensitivity(unit, several=several)
    if query.thresholded:
        count = AdditiveNoise.calibrated(NoiseKind.LAPLACE, counts, budget)
        # δ covers the chance of showing a category that only this unit's rows hold.
        chance = budget.floats()[1] / rows_changed(unit)
        return CountMechanism(count, unit.most_rows + laplace_tail_bound(count.steps, chance))
    if query.statistic in (Statistic.COUNT, Statistic.HISTOGRAM):
        return CountMechanism(AdditiveNoise.calibrated(noise, counts, budget))
    if bounds is None:
        raise InputError(_("A sum, mean or median needs its column's bounds. State them."))
    if query.statistic is Statistic.MEDIAN:
        return MedianMechanism(bounds, laplace_scale(2 * rows_changed(unit), budget))
    grid = SumGrid(bounds, sum(bounds) / 2 if query.statistic is Statistic.MEAN else 0)
    totals = sum_sensitivity(unit, *grid.ends, several=several)
    if query.statistic is Statistic.SUM:
        return SumMechanism(grid, AdditiveNoise.calibrated(noise, totals, budget, grid.step))
    total = AdditiveNoise.calibrated(noise, totals, budget, grid.step, parts=2)
    return MeanMechanism(grid, total, AdditiveNoise.calibrated(noise, counts, budget, parts=2))


def spends_delta(query: Query, noise: NoiseKind) -> bool:
    return query.thresholded or (noise is NoiseKind.GAUSSIAN and query.statistic is not Statistic.MEDIAN)


def check_cost(cost: Budget, unit: PrivacyUnit) -> None:
    if not LEAST_EPSILON <= cost.epsilon <= MOST_EPSILON:
        message = _("One answer would get ε = {value}, but it must be from {least} to {most}.")
        value, least, most = (significant(float(x)) for x in (cost.epsilon, LEAST_EPSILON, MOST_EPSILON))
        raise InputError(message.format(value=value, least=least, most=most))
    if cost.delta and not LEAST_DELTA <= cost.delta < 1:
        message = _("One answer would get δ = {value}, but it must be 0, or from {least} to below 1.")
        value, least = (significant(float(x)) for x in (cost.delta, LEAST_DELTA))
        raise InputError(message.format(value=value, least=least))
    if unit.most_rows > _MOST_ROWS_A_PERSON:
        message = _("The noise grows with max_rows_per_person, which can be {most} at most. Lower it.")
        raise InputError(message.format(most=number(_MOST_ROWS_A_PERSON)))


@lru_cache(maxsize=256)
def _spreads(mean: MeanMechanism, beta: float) -> tuple[Floats, Floats]:
    """For some d, the size that (sum's noise − d × count's noise) exceeds with a chance of `beta`."""
    distances = np.linspace(0, mean.grid.bounds[1] - mean.grid.centre, 9)
    values, chances = mean.count.results()
    likely = chances > beta * 1e-7
    shifts, chances = np.outer(distances, values[likely]), chances[likely]
    low, high = np.zeros_like(distances), mean.total.error(beta / 2) + distances * mean.count.error(beta / 2)
    for _halving in range(16):
        middle = (low + high) / 2
        too_small = 2 * mean.total.above(middle[:, None] + shifts) @ chances > beta
        low, high = np.where(too_small, middle, low), np.where(too_small, high, middle)
    return distances, high
