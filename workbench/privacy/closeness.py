from dataclasses import dataclass

import numpy as np

from workbench.arrays import Counts, Flags, Floats, sums
from workbench.errors import UnmetError
from workbench.notices import Fix
from workbench.privacy.classes import Classes, Distribution
from workbench.privacy.model import TOLERANCE, Model, Verdict
from workbench.translation import _, quoted


@dataclass(frozen=True)
class Closeness(Model):
    """Every class's sensitive values lie within an earth mover's distance `maximum` of the table's."""

    column: str
    maximum: float

    def judge(self, classes: Classes) -> Verdict:
        spread = classes.sensitive[self.column]
        distance, farthest = _distances(spread, spread.overall)
        limit = self.maximum + TOLERANCE
        empty = spread.present == 0
        failing = distance > limit
        # The distance is convex, so the parts of a class that pass are together within the limit too.
        # If a share r goes, distance <= (1 - r) * limit + r * farthest, which bounds r from below.
        share = np.divide(distance - limit, farthest - limit, out=np.zeros(len(distance)), where=failing)
        doomed = np.ceil(share * spread.present - 1e-4).astype(np.int64)
        return Verdict(failing | empty, np.where(empty, classes.sizes, doomed))

    def failing_among(self, classes: Classes, kept: Flags) -> Flags:
        spread = classes.sensitive[self.column]
        return kept & (distances(spread, spread.within(kept)) > self.maximum + TOLERANCE)

    def obstacle(self, whole_table: Classes) -> UnmetError:
        message = _("No release can meet t: column {column} is empty. Switch t off, or give it another role.")
        return UnmetError(message.format(column=quoted(self.column)), Fix(_("Switch t off"), "t", None))


def distances(spread: Distribution, table: Counts) -> Floats:
    """Each class's distance from the distribution `table`. A class with no value present is at 1."""
    return _distances(spread, table)[0]


def _distances(spread: Distribution, table: Counts) -> tuple[Floats, Floats]:
    """Also, for each class, the most that any of its rows can weigh in that distance."""
    ones = np.ones(spread.class_count)
    if not table.any():
        return ones, ones
    distance, farthest = (_ordered(spread, table), ones) if spread.ordered else _equal(spread, table)
    empty = spread.present == 0
    return np.where(empty, 1.0, np.clip(distance, 0, 1)), np.where(empty, 1.0, farthest)


def _equal(spread: Distribution, table: Counts) -> tuple[Floats, Floats]:
    expected = (table / table.sum()).take(spread.values)
    excess = spread.counts / spread.present.take(spread.classes) - expected
    over = excess > 0
    distance = sums(spread.classes, spread.class_count, excess * over)
    return distance, 1 - sums(spread.classes, spread.class_count, expected * over)


def _ordered(spread: Distribution, table: Counts) -> Floats:
    """The area between two cumulative distributions, summed over the steps of each class's own."""
    occurs = table > 0
    width = int(occurs.sum())
    if width == 1:
        return np.zeros(spread.class_count)
    cumulative = np.cumsum(table[occurs]) / table.sum()
    area = np.concatenate([[0.0], np.cumsum(cumulative)])

    first = np.diff(spread.classes, prepend=-1) != 0
    start: Counts = (np.cumsum(occurs) - occurs).take(spread.values)
    end = np.where(np.roll(first, -1), width, np.roll(start, -1))
    earlier = (np.cumsum(spread.present) - spread.present).take(spread.classes)
    height = (np.cumsum(spread.counts) - earlier) / spread.present.take(spread.classes)

    crossing = np.clip(np.searchsorted(cumulative, height), start, end)
    above = height * (crossing - start) - (area[crossing] - area[start])
    below = area[end] - area[crossing] - height * (end - crossing)
    before_first = area[start] * first
    return np.asarray(sums(spread.classes, spread.class_count, above + below + before_first) / (width - 1))
