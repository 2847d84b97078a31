"""Subtree and sibling generalisation, and value suppression: a coarser cut, improved move by move.

The starting cut is usually at the suppression limit, where no single move helps. So the search puts a price
on a suppressed row and lets the limit be passed, raising the price while it is and lowering it while it is
not.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np

from workbench.anonymize.search.cut_scorer import CutScorer
from workbench.anonymize.search.cuts import Moves, groups
from workbench.anonymize.search.problem import TIE, Recoding, SearchProblem
from workbench.anonymize.search.recoded_classes import recoded_at, steps_of
from workbench.anonymize.search.search_budget import SearchBudget
from workbench.core.tasks import TaskContext

_ROUNDS = 12
_PASSES_AT_ONE_PRICE = 2
# The first price of a suppressed row, in rows' worth of loss, on top of the detail that it loses.
_FIRST_PRICE = 1.5
# Groups are tried largest first. After this many in a row with no good move, the rest are skipped.
_PATIENCE = 20


def refine(problem: SearchProblem, start: Recoding, moves: Moves, budget: SearchBudget) -> Recoding:
    """Improves `start` by `moves`, and never returns a worse recoding."""
    lattice = problem.lattice
    cut = start.cut or [
        np.full(d.costs.shape[1], step, np.int8)
        for d, step in zip(lattice.dimensions, start.node or (), strict=True)
    ]
    first = Recoding(start.loss, start.suppressed, cut=cut, cut_short=start.cut_short)
    search = _Refinement(problem, first, moves, budget.cancel)

    def so_far() -> Recoding:
        best = first if search.best is first else _checked(problem, search.best, first, budget.cancel)
        return replace(best, cut_short=True)

    for progress in search.evaluations():
        if budget.spent(progress):
            return so_far()
        budget.report(so_far)
    return _checked(problem, search.best, first, budget.cancel)


def _checked(problem: SearchProblem, found: Recoding, start: Recoding, cancel: TaskContext) -> Recoding:
    """Scores `found` again by its text: the search takes labels of two levels to differ even if alike."""
    recoded = recoded_at(problem, steps_of(problem.lattice, found), cancel)
    if recoded is None or recoded.loss >= start.loss - TIE:
        return start
    return replace(found, loss=recoded.loss, suppressed=recoded.rows_suppressed)


class _Refinement:
    def __init__(self, problem: SearchProblem, start: Recoding, moves: Moves, cancel: TaskContext) -> None:
        self._problem, self._lattice, self._moves = problem, problem.lattice, moves
        self._cancel = cancel
        self._groups = [groups(d, problem.k) for d in cancel.between(self._lattice.dimensions)]
        self._scores: dict[int, tuple[float, int]] = {}
        self._bounds: dict[int, tuple[float, int]] = {}
        self.best = start
        self._return_to_best()

    def evaluations(self) -> Iterator[float]:
        """Yields the share of the work that is done, before each evaluation of a cut."""
        price, factor = _FIRST_PRICE, 3.0
        for round_number in range(_ROUNDS):
            was_over = self._suppressed > self._problem.most_rows
            for _evaluation in self._descend(price, _PASSES_AT_ONE_PRICE):
                yield round_number / (_ROUNDS + 1)
            over = self._suppressed > self._problem.most_rows
            factor = math.sqrt(factor) if over != was_over and round_number else factor
            price = price * factor if over else price / factor
        self._return_to_best()
        for _evaluation in self._descend(None, _ROUNDS):
            yield _ROUNDS / (_ROUNDS + 1)

    def _return_to_best(self) -> None:
        self._cut = list(self.best.cut or ())
        self._loss, self._suppressed = self.best.loss, self.best.suppressed

    def _descend(self, price: float | None, passes: int) -> Iterator[None]:
        """Makes improving moves in each column. With no `price`, the suppression limit may not be passed."""
        for _pass in range(passes):
            before = self._loss
            for column in range(len(self._cut)):
                yield from self._improve(column, price)
            if self._loss == before:
                return

    def _improve(self, column: int, price: float | None) -> Iterator[None]:
        if not self._lattice.top[column]:
            return
        dimension, limit = self._lattice.dimensions[column], self._problem.most_rows
        scorer = cache(partial(CutScorer, self._problem, self._cut, column, self._cancel))
        rest = hash(tuple(b"" if c == column else cut.tobytes() for c, cut in enumerate(self._cut)))
        charge = (price or 0.0) / self._lattice.rows
        most_rows = limit if price is None else self._lattice.rows - 1
        fruitless = 0
        for group in self._groups[column]:
            if (fruitless := fruitless + 1) > _PATIENCE:
                return
            for cut in self._moves(dimension, self._cut[column], group, self._problem.k):
                yield
                # Rounds come back to the same cuts. A clash of hashes could cost detail, but no more.
                key = hash((rest, cut.tobytes()))
                to_beat = self._loss + charge * self._suppressed - TIE
                if key not in self._scores:
                    if key not in self._bounds:
                        if scorer().base_loss(cut) >= to_beat:
                            continue
                        self._bounds[key] = scorer().at_least(cut, self._cut[column])
                    loss, suppressed = self._bounds[key]
                    may_be_best = suppressed <= limit and loss < self.best.loss
                    if suppressed > most_rows or not (may_be_best or loss + charge * suppressed <= to_beat):
                        continue
                loss, suppressed = self._scores.get(key) or scorer().score(cut, most_rows)
                if math.isinf(loss) or suppressed > most_rows:
                    continue
                self._scores[key] = loss, suppressed
                changed = [*self._cut[:column], cut, *self._cut[column + 1 :]]
                if suppressed <= limit and loss < self.best.loss - TIE:
                    self.best = replace(self.best, loss=loss, suppressed=suppressed, cut=changed)
                if loss + charge * suppressed < to_beat:
                    self._cut, self._loss, self._suppressed = changed, loss, suppressed
                    fruitless = 0
