"""Branch and bound over a whole lattice.

A node's loss is at least its loss before suppression, plus the penalty found at any coarser node. The proof
ends when no node's bound is below the best loss, which is then optimal. Everything else here only chooses
which node to evaluate next, and cannot change the result.
"""

from collections.abc import Iterator

from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.lattice import moved
from workbench.anonymize.search.open_nodes import NodeBox, OpenNodes
from workbench.anonymize.search.problem import TIE, BestNodes, Score, SearchProblem
from workbench.anonymize.search.suppression_forecast import SuppressionForecast

_HINTS_A_TURN = 8
_HINTS_LEARNT = 40
_SCORES_CARRIED = 2000
# In log-odds: how far the margin on the forecast moves after an evaluation that pruned its target, and one
# that did not.
_MARGIN_DOWN, _MARGIN_UP = 0.01, 0.05
# Added to each step's drop, so that one which is forecast to be free is still weighed by what it covers.
_LEAST_DROP = 0.3


class BranchAndBound:
    def __init__(self, problem: SearchProblem, best: BestNodes) -> None:
        self._problem, self._lattice, self._best = problem, problem.lattice, best
        self._forecast = SuppressionForecast(problem.lattice.level_entropies, problem.lattice.rows)
        self._scores: dict[Node, Score] = {}
        self._closed_by: dict[Node, int] = {}
        self._margin = 0.0
        # Until a search starts, the finest node stands for all that are open.
        self._open = OpenNodes(NodeBox(problem.lattice.level_losses, [range(1)] * len(problem.lattice.top)))

    @property
    def lower_bound(self) -> float:
        return min(self._best.loss, self._open.lower_bound())

    def evaluations(self) -> Iterator[None]:
        """Yields before each node evaluation, and ends when the proof is done."""
        self._open = OpenNodes(self._lattice.all_nodes)
        hints = [node for node in self._lattice.hints if node in self._lattice.cache]
        try:
            for count, node in enumerate(hints):
                if not count % _HINTS_A_TURN:
                    yield
                self._evaluate(node)
            if self._open:
                threshold = self._threshold(self._open.most_promising())
                for node in hints[:: len(hints) // _HINTS_LEARNT + 1]:
                    self._forecast.learn(node, self._scores[node].must_suppress, threshold)
            while self._open:
                yield from self._prune(self._open.most_promising())
        finally:
            # A cancelled search leaves its hints too: the next is usually one slider step away.
            useful = sorted(self._closed_by, key=self._closed_by.__getitem__, reverse=True)
            best = (node for node, _score in self._best.ranking)
            untried = (node for node in hints if node not in self._scores)
            self._lattice.hints = list(dict.fromkeys([*best, *useful, *untried]))

    def evaluations_within(self, box: NodeBox) -> Iterator[None]:
        """Searches only a box of the lattice, with what its latest evaluations in other boxes have shown."""
        self._open = OpenNodes(box)
        self._scores = dict(list(self._scores.items())[-_SCORES_CARRIED:])
        self._closed_by.clear()
        for node, score in self._scores.items():
            self._open.close(node, score.penalty, self._best.loss + TIE)
        while self._open:
            yield from self._prune(self._open.most_promising())

    def _evaluate(self, node: Node, threshold: float | None = None) -> Score:
        if node not in self._scores:
            score = self._scores[node] = self._problem.score(node, self._best.loss)
            self._best.offer(node, score)
            if closed := self._open.close(node, score.penalty, self._best.loss + TIE):
                self._closed_by[node] = closed
            if threshold is not None:
                self._forecast.learn(node, score.must_suppress, threshold)
        return self._scores[node]

    def _threshold(self, target: Node) -> float:
        """The log-odds of suppression from which a node above `target` prunes it."""
        base = self._lattice.base_loss(target)
        affordable = (self._best.loss - base) / max(1 - self._best.loss, 1e-3) * self._lattice.rows
        return self._forecast.log_odds(max(min(self._problem.most_rows, affordable), 0) + 0.5)

    def _prune(self, target: Node) -> Iterator[None]:
        """Prunes `target` by evaluating the coarsest node that can do it, which prunes most others too."""
        base = self._lattice.base_loss(target)
        while target not in self._scores:
            threshold = self._threshold(target)
            path = self._climb(target, threshold + self._margin)
            node = next(node for node in reversed(path) if node not in self._scores)
            yield
            # Twice the tie, so that rounding cannot leave open a target that seems ruled out.
            if base + self._evaluate(node, threshold).penalty > self._best.loss + 2 * TIE:
                self._margin -= _MARGIN_DOWN * (node != target)
                return
            self._margin += _MARGIN_UP * (node != target)

    def _climb(self, node: Node, floor: float) -> list[Node]:
        """A path up while the forecast is over `floor`, by the steps that cover most for their drop."""
        odds, drops = self._forecast.drops()
        odds -= sum(sum(own[:step]) for own, step in zip(drops, node, strict=True))
        path = [node]
        while True:
            steps = enumerate(zip(drops, node, strict=True))
            affordable = {c: own[n] for c, (own, n) in steps if n < len(own) and odds - own[n] >= floor}
            gains = self._open.gains(node, affordable) if affordable else {}
            if not any(gains.values()):
                return path
            column = max(gains, key=lambda c: gains[c] / (max(affordable[c], 0) + _LEAST_DROP))
            node, odds = moved(node, column, +1), odds - affordable[column]
            path.append(node)
