"""What a method is asked, how a choice of levels is scored, and what a method answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.arrays import Flags
from workbench.privacy.model import Model, judge_all, settle
from workbench.recoding.lattice import Grouping, Lattice, Levels

# Losses closer than this are equal. It is far above rounding error and far below one cell's worth.
TIE = 1e-13


@dataclass(frozen=True)
class Score:
    # Infinite where the node does not meet the models within the suppression limit.
    loss: float
    # What suppression is sure to add at this node and every finer one; infinite where it is too much.
    penalty: float


@dataclass(frozen=True)
class Recoding:
    levels: Levels
    optimal: bool
    # No choice of levels that meets the models loses less.
    lower_bound: float
    seconds: float = 0.0


@dataclass(frozen=True)
class Problem:
    lattice: Lattice
    models: Sequence[Model]
    suppression_limit: int

    @property
    def most_rows(self) -> int:
        """A release with no rows is no release."""
        return min(self.suppression_limit, self.lattice.rows - 1)

    def check_solvable(self) -> None:
        """Raise the obstacle unless the top of the lattice, one class of all rows, meets every model."""
        whole_table = self.lattice.grouping(self.lattice.top).classes
        for model in self.models:
            if model.judge(whole_table).failing.any():
                raise model.obstacle(whole_table)

    def suppressed(self, grouping: Grouping) -> Flags | None:
        failing = judge_all(self.models, grouping.classes).failing
        return settle(self.models, grouping.classes, failing, self.most_rows)

    def loss(self, levels: Levels, grouping: Grouping, suppressed: Flags) -> float:
        lost = (grouping.classes.sizes * suppressed * grouping.detail).sum()
        return self.lattice.base_loss(levels) + float(lost) / self.lattice.rows

    def score(self, levels: Levels) -> Score:
        grouping = self.lattice.grouping(levels)
        verdict = judge_all(self.models, grouping.classes)
        most_rows = self.most_rows
        if verdict.doomed.sum() > most_rows:
            return Score(math.inf, math.inf)
        # A doomed row says at least as much at a finer node, so it costs at least as much there.
        penalty = float((verdict.doomed * grouping.detail).sum()) / self.lattice.rows
        suppressed = settle(self.models, grouping.classes, verdict.failing, most_rows)
        return Score(math.inf if suppressed is None else self.loss(levels, grouping, suppressed), penalty)


class Best:
    """The best node so far. Ties go to the lowest levels, so no result depends on earlier searches."""

    def __init__(self, problem: Problem) -> None:
        self.levels = problem.lattice.top
        self.loss = problem.score(self.levels).loss

    def beaten_by(self, levels: Levels, loss: float) -> bool:
        return loss < self.loss - TIE or (loss <= self.loss + TIE and levels < self.levels)

    def offer(self, levels: Levels, loss: float) -> None:
        if self.beaten_by(levels, loss):
            self.levels, self.loss = levels, loss
