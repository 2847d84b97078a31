"""The earth mover's distance from each class's sensitive values to a table's, for t-closeness."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from workbench.data.grouping import Codes, Counts, Floats, combine, sums, totals, totals_by_key
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.privacy.equivalence_classes import ValueDistribution


class Distance(StrEnum):
    EQUAL = "equal"
    ORDERED = "ordered"
    HIERARCHICAL = "hierarchical"


@dataclass(frozen=True)
class GroundDistance:
    """How far apart two values are. With no `distance`: ordered for numbers and dates, and else equal."""

    distance: Distance | None = None
    hierarchy: Hierarchy | None = None

    def distances(self, spread: ValueDistribution, table: Counts) -> Floats:
        """A class with no value present is at 1."""
        return self.with_reach(spread, table)[0]

    def with_reach(self, spread: ValueDistribution, table: Counts) -> tuple[Floats, Floats]:
        """Each class's distance, and its reach: the most that any of its rows can weigh in that distance."""
        ones = np.ones(spread.class_count)
        if not table.any():
            return ones, ones
        if self.hierarchy:
            distance, reach = _hierarchical(spread, table, self.hierarchy)
        elif self._is_ordered(spread):
            distance, reach = _ordered(spread, table), ones
        else:
            distance, reach = _equal(spread, table)
        empty = spread.present == 0
        return np.where(empty, 1.0, np.clip(distance, 0, 1)), np.where(empty, 1.0, reach)

    def at_most(self, spread: ValueDistribution, from_input: Floats, table: Counts) -> Floats:
        """A bound on each class's distance from `table`, a part of the input, by the triangle inequality."""
        gaps = table / max(int(table.sum()), 1) - spread.overall / spread.overall.sum()
        if not self._is_ordered(spread):
            return from_input + float(np.abs(gaps).sum()) / 2
        # The ordered distance is a mean over the steps between the values that a table has.
        steps, input_steps = np.count_nonzero(table) - 1, np.count_nonzero(spread.overall) - 1
        return (from_input * input_steps + float(np.abs(np.cumsum(gaps))[table > 0].sum())) / max(steps, 1)

    def _is_ordered(self, spread: ValueDistribution) -> bool:
        return not self.hierarchy and spread.ordered and self.distance is not Distance.EQUAL


def _equal(spread: ValueDistribution, table: Counts) -> tuple[Floats, Floats]:
    expected = (table / table.sum()).take(spread.values)
    excess = spread.shares - expected
    over = excess > 0
    distance = sums(spread.classes, spread.class_count, excess * over)
    return distance, 1 - sums(spread.classes, spread.class_count, expected * over)


def _hierarchical(spread: ValueDistribution, table: Counts, hierarchy: Hierarchy) -> tuple[Floats, Floats]:
    """Two values are as far apart as the share of the levels, below the top, at which their labels differ.

    The distance is therefore the mean of the equal distances at those levels.
    """
    by_level = []
    for level in hierarchy.levels[:-1]:
        labels = level.codes[: len(table)]
        by_level.append(
            _equal(_relabelled(spread, labels, level.distinct), totals(labels, level.distinct, table))
        )
    distance, reach = np.mean(by_level, axis=0)
    return distance, reach


def _relabelled(spread: ValueDistribution, labels: Codes, width: int) -> ValueDistribution:
    parts = (spread.classes, spread.class_count), (labels.take(spread.values), width)
    pairs, counts = totals_by_key(*combine(parts, len(spread.values)), spread.counts)
    return ValueDistribution(
        pairs // width, pairs % width, counts, spread.class_count, spread.overall, ordered=False
    )


def _ordered(spread: ValueDistribution, table: Counts) -> Floats:
    """The area between two cumulative distributions, summed over the steps of each class's own."""
    occurs = table > 0
    width = int(occurs.sum())
    if width == 1 or not len(spread.counts):
        return np.zeros(spread.class_count)
    cumulative = np.cumsum(table[occurs]) / table.sum()
    area = np.concatenate([[0.0], np.cumsum(cumulative)])

    # An entry's step runs at `height` from its own value to the class's next value, or to the end.
    filled = np.flatnonzero(spread.distinct)
    entries, present = spread.distinct.take(filled), spread.present.take(filled)
    lasts = np.cumsum(entries) - 1
    firsts = lasts - entries + 1
    start: Codes = (np.cumsum(occurs) - occurs).take(spread.values)
    end = np.roll(start, -1)
    end[lasts] = width
    height = spread.counts.astype(np.float64)
    height[firsts[1:]] -= present[:-1]
    np.cumsum(height, out=height)
    height /= present.repeat(entries)

    # Most steps lie wholly on one side of the table's curve. Only those that cross it need a search.
    between = area.take(end) - area.take(start)
    between -= height * (end - start)
    np.abs(between, out=between)
    crosses = np.flatnonzero(
        (cumulative.take(start, mode="clip") < height) & (height < cumulative.take(end - 1))
    )
    low, high, level = start.take(crosses), end.take(crosses), height.take(crosses)
    crossing = np.clip(np.searchsorted(cumulative, level), low, high)
    between[crosses] = level * (2 * crossing - low - high) + area[low] + area[high] - 2 * area[crossing]

    distance = np.zeros(spread.class_count)
    distance[filled] = np.add.reduceat(between, firsts) + area.take(start.take(firsts))
    return distance / (width - 1)
