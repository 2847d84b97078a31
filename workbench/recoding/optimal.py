"""The optimal full-domain search: branch and bound over the whole lattice.

A node's loss is at least its loss before suppression, plus the penalty found at any coarser node. The
search ends when no node's bound is below the best loss, which proves that loss optimal. All else here
only chooses where to look, and cannot change the result.
"""

import math
import time

from workbench.arrays import Flags
from workbench.cancellation import Cancellation
from workbench.recoding.descent import descend
from workbench.recoding.lattice import Levels, moved
from workbench.recoding.open_nodes import MOST_NODES, OpenNodes
from workbench.recoding.problem import TIE, Best, Problem, Recoding

TIME_LIMIT_SECONDS = 60.0

# In bits: how the aim moves after a look that ruled its target out, and after one that did not.
_BOLDER, _WARIER = 0.03, 0.08


def search_optimal(problem: Problem, cancel: Cancellation, seconds: float = TIME_LIMIT_SECONDS) -> Recoding:
    deadline = time.monotonic() + seconds
    if problem.lattice.size > MOST_NODES:
        return descend(problem, cancel, deadline)
    return _Search(problem, cancel).run(deadline)


class _Search:
    def __init__(self, problem: Problem, cancel: Cancellation) -> None:
        self._problem, self._lattice, self._cancel = problem, problem.lattice, cancel
        self._best = Best(problem)
        self._open = OpenNodes(problem.lattice)
        self._penalties: dict[Levels, float] = {}
        self._closed_by: dict[Levels, int] = {}
        # The entropy near which nodes stop suppressing enough to rule out those below them.
        self._aim = -math.inf

    def run(self, deadline: float) -> Recoding:
        try:
            for levels in self._lattice.hints:
                if self._lattice.is_cached(levels) and (below := self._open.below(levels)).any():
                    self._look(levels, below)
            while len(self._open) and time.monotonic() < deadline:
                self._rule_out(self._open.most_promising())
        finally:
            # A cancelled search leaves its hints too: the next is usually one slider step away.
            if self._closed_by:
                useful = sorted(self._closed_by, key=self._closed_by.__getitem__, reverse=True)
                self._lattice.hints = [self._best.levels, *useful]
        lower_bound = min(self._best.loss, self._open.lower_bound())
        return Recoding(self._best.levels, optimal=not len(self._open), lower_bound=lower_bound)

    def _look(self, levels: Levels, below: Flags | None = None) -> float:
        if levels not in self._penalties:
            self._cancel.check()
            score = self._problem.score(levels)
            self._penalties[levels] = score.penalty
            self._best.offer(levels, score.loss)
            below = self._open.below(levels) if below is None else below
            if closed := self._open.close(levels, below, score.penalty, self._best.loss + TIE):
                self._closed_by[levels] = closed
        return self._penalties[levels]

    def _rule_out(self, target: Levels) -> None:
        """Close `target`, from as coarse a node as will do it, since that closes the most besides."""
        path = self._climb(target)
        base = self._lattice.base_loss(target)

        def rules_out(step: int) -> bool:
            # Twice the tie, so that rounding cannot leave open a target that seems ruled out.
            return base + self._look(path[step]) > self._best.loss + 2 * TIE

        if rules_out(len(path) - 1):
            self._aim -= _BOLDER
            return
        low, high = 0, len(path) - 2
        while low <= high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if rules_out(middle) else (low, middle - 1)
        if len(path) > 1:
            reached = self._lattice.entropy(path[max(high, 0)])
            self._aim = reached if math.isinf(self._aim) else self._aim + _WARIER

    def _climb(self, levels: Levels) -> list[Levels]:
        """A path up to the aim, whose steps cover many open nodes and merge few classes."""
        entropies, top = self._lattice.level_entropies, self._lattice.top
        path, entropy = [levels], self._lattice.entropy(levels)
        while levels != top:
            drops = {c: entropies[c][n] - entropies[c][n + 1] for c, n in enumerate(levels) if n < top[c]}
            affordable = [column for column, drop in drops.items() if entropy - drop >= self._aim]
            if not affordable:
                break
            gains = self._open.gains(levels)
            column = max(affordable, key=lambda c: (gains[c] + 0.01) / (drops[c] + 0.05))
            if not gains[column] and not math.isinf(self._aim):
                break
            levels, entropy = moved(levels, column, +1), entropy - drops[column]
            path.append(levels)
        return path
