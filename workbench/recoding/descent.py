"""For a lattice too large to list: a good release by local search, and an honest lower bound."""

import time
from collections.abc import Iterator
from functools import cache

from workbench.cancellation import Cancellation
from workbench.recoding.lattice import Levels, moved
from workbench.recoding.problem import TIE, Best, Problem, Recoding, Score


def descend(problem: Problem, cancel: Cancellation, deadline: float) -> Recoding:
    lattice, best = problem.lattice, Best(problem)

    @cache
    def score(levels: Levels) -> Score:
        cancel.check()
        return problem.score(levels)

    def improves(candidates: Iterator[Levels]) -> bool:
        before = best.levels
        for levels in sorted(candidates, key=lattice.base_loss):
            if time.monotonic() < deadline and best.beaten_by(levels, lattice.base_loss(levels)):
                best.offer(levels, score(levels).loss)
        return best.levels != before

    while improves(_finer(best.levels)) or improves(_traded(best.levels, lattice.top)):
        pass

    # A level that is too fine with every other column hidden is too fine in any company.
    floor = lattice.top
    for column, top in enumerate(lattice.top):
        alone = (moved(lattice.top, column, -steps) for steps in range(top, -1, -1))
        lowest = next(levels for levels in alone if score(levels).penalty <= best.loss + TIE)
        floor = moved(floor, column, lowest[column] - top)
    lower_bound = lattice.base_loss(floor)
    return Recoding(best.levels, optimal=best.loss <= lower_bound + TIE, lower_bound=lower_bound)


def _finer(levels: Levels) -> Iterator[Levels]:
    for column, level in enumerate(levels):
        for steps in range(1, level + 1):
            yield moved(levels, column, -steps)


def _traded(levels: Levels, top: Levels) -> Iterator[Levels]:
    """One column a level coarser, and perhaps another finer in return."""
    for column, level in enumerate(levels):
        if level < top[column]:
            yield (coarser := moved(levels, column, +1))
            yield from _finer(coarser)
