"""One measure of association for numbers and categories alike: the first canonical correlation.

Between numbers it is Pearson's r, and between a number and categories the correlation ratio η. Between
categories it is Cramér's V where either side has two. Unlike V, it cannot grow when categories are joined.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.anonymize.views.variables import Variable
from workbench.core.tasks import checkpoint
from workbench.data.grouping import Codes, Floats

# How far above the correlation that chance gives, in standard errors, one must lie to count as real.
_BEYOND_CHANCE = 2
_NO_VARIANCE = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Observations:
    """A variable in some rows."""

    # Each row's number, centred and scaled so that sums of squares keep their precision, or its category.
    values: Floats | Codes
    # 1 for a row that has a value, and 0 for one that has none.
    present: Floats
    # 0 for numbers.
    categories: int = 0

    @classmethod
    def of(cls, variable: Variable, rows: Codes, fewest: int) -> "Observations":
        """Categories of under `fewest` people are left out, or a few people could make a correlation."""
        checkpoint()
        codes = variable.column.codes.take(rows).astype(np.intp)
        if variable.numbers is not None:
            numbers, present = variable.numbers.take(codes), variable.present.take(codes)
            numbers = np.where(present, numbers - numbers[present].mean() if present.any() else 0, 0)
            return cls(numbers / (np.abs(numbers).max(initial=0) or 1), present.astype(np.float64))
        common, category = variable.common_categories(fewest), np.full(variable.column.distinct, -1)
        category[common] = np.arange(len(common))
        of_row = category.take(codes)
        return cls(np.maximum(of_row, 0), (of_row >= 0).astype(np.float64), max(len(common), 1))


@dataclass(frozen=True)
class Correlation:
    # It has a sign only between two numbers.
    value: float
    beyond_chance: bool


def correlation(one: Observations, other: Observations, weights: Floats, fewest: int) -> Correlation | None:
    """Over the rows that have both values. None if those are under `fewest`, or a side does not vary."""
    checkpoint()
    both = one.present * other.present
    if (rows := both.sum()) < fewest or not (weights := weights * both).any():
        return None
    weights /= weights.sum()
    if one.categories < other.categories:
        one, other = other, one
    measure = _canonical if other.categories else _ratio if one.categories else _pearson
    if (value := measure(one, other, weights)) is None:
        return None
    by_chance = sum(math.sqrt(max(side.categories - 1, 1)) for side in (one, other))
    return Correlation(value, abs(value) * math.sqrt(rows) > by_chance + _BEYOND_CHANCE)


def _centred(numbers: Observations, weights: Floats) -> tuple[Floats, float]:
    checkpoint()
    deviations = numbers.values - (weights * numbers.values).sum()
    return deviations, float((weights * deviations**2).sum())


def _pearson(one: Observations, other: Observations, weights: Floats) -> float | None:
    (x, of_x), (y, of_y) = _centred(one, weights), _centred(other, weights)
    return float((weights * x * y).sum()) / math.sqrt(of_x * of_y) if min(of_x, of_y) > _NO_VARIANCE else None


def _ratio(groups: Observations, numbers: Observations, weights: Floats) -> float | None:
    (deviations, variance), codes = _centred(numbers, weights), np.asarray(groups.values, np.intp)
    shares, sums = np.bincount(codes, weights), np.bincount(codes, weights * deviations)
    if np.count_nonzero(filled := shares > 0) < 2 or variance <= _NO_VARIANCE:
        return None
    return math.sqrt((sums[filled] ** 2 / shares[filled]).sum() / variance)


def _canonical(one: Observations, other: Observations, weights: Floats) -> float | None:
    cells = np.asarray(one.values * other.categories + other.values, np.intp)
    joint = np.bincount(cells, weights, one.categories * other.categories).reshape(one.categories, -1)
    joint = joint[joint.any(axis=1)][:, joint.any(axis=0)]
    if min(joint.shape) < 2:
        return None
    expected = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return float(np.linalg.norm((joint - expected) / np.sqrt(expected), 2))
