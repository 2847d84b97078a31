"""The optimal full-domain search: branch and bound or, in a huge lattice, descents and a lower bound."""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from random import Random

from workbench.anonymize.search.branch_and_bound import BranchAndBound
from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.lattice import Lattice, moved
from workbench.anonymize.search.problem import NO_RELEASE, TIE, BestNodes, Recoding, Score, SearchProblem
from workbench.anonymize.search.search_budget import SearchBudget
from workbench.hierarchy.hierarchy import MOST_NODES

# Branch and bound may find its first good release late. From this many nodes, a descent runs first.
MANY_NODES = 50_000
_FIRST_EVALUATIONS = 400
_MOST_REMEMBERED = 200_000
_MOST_COLUMNS_PERTURBED = 4
# Ever larger blocks bound more tightly, and take longer.
_BLOCK_NODES = (2**6, 2**10, 2**14, 2**17, MOST_NODES)


def search_optimal(problem: SearchProblem, budget: SearchBudget) -> Recoding | None:
    return next(iter(best_nodes(problem, budget, 1)), None)


def good_node(problem: SearchProblem, budget: SearchBudget) -> Recoding | None:
    """The best node of a short descent, with no proof."""
    best = BestNodes()
    for _evaluation in islice(descents(problem, best), _FIRST_EVALUATIONS):
        if budget.spent():
            break
    return next(iter(best.recodings(0.0, finished=False)), None)


def best_nodes(problem: SearchProblem, budget: SearchBudget, count: int) -> list[Recoding]:
    """The `count` choices of levels that lose least, or the best found when the time runs out."""
    best, lattice = BestNodes(count), problem.lattice
    top = problem.score(lattice.top)
    if top.penalty > best.loss:
        return []
    best.offer(lattice.top, top)
    bound: BranchAndBound | BlockBound = (
        BranchAndBound(problem, best) if lattice.size <= MOST_NODES else BlockBound(problem)
    )

    def evaluations() -> Generator[None, None, None]:
        descent = descents(problem, best)
        if lattice.size > MANY_NODES:
            yield from islice(descent, _FIRST_EVALUATIONS)
        if isinstance(bound, BranchAndBound):
            yield from bound.evaluations()
            return
        bounding = bound.evaluations()
        while bound.lower_bound < best.loss - TIE:
            yield
            next(descent)
            next(bounding, None)

    def so_far() -> list[Recoding]:
        return best.recodings(bound.lower_bound, finished=False)

    with closing(evaluations()) as work:
        for _evaluation in work:
            if budget.spent():
                return so_far()
            budget.report(lambda: next(iter(so_far()), None))
    return best.recodings(best.loss, finished=True)


def descents(problem: SearchProblem, best: BestNodes) -> Iterator[None]:
    """Descends from the top, then again and again from near the best. Yields before each node evaluation."""
    lattice, random = problem.lattice, Random(0)
    scores: dict[Node, tuple[float, float]] = {}

    def evaluate(node: Node) -> Generator[None, None, tuple[float, float]]:
        yield
        if node not in scores:
            if len(scores) > _MOST_REMEMBERED:
                scores.clear()
            score = problem.score(node)
            best.offer(node, score)
            scores[node] = score.loss, score.penalty
        return scores[node]

    node, noise = lattice.top, 0.0
    while True:
        loss, _penalty = yield from evaluate(node)
        # A step that must suppress too many rows here does so further down too.
        barred: set[tuple[int, int]] = set()
        moves = _finer_steps(lattice, node, random, noise)
        while moves:
            column, step = moves.pop()
            if (column, step) in barred:
                continue
            finer = moved(node, column, step - node[column])
            finer_loss, penalty = yield from evaluate(finer)
            if math.isinf(penalty):
                barred.update((column, lower) for lower in range(step + 1))
            elif finer_loss < loss - TIE or math.isinf(loss):
                node, loss = finer, finer_loss
                moves = _finer_steps(lattice, node, random, noise)
        node, noise = (
            _perturbed(lattice, best.ranking[0][0] if best.ranking else node, random),
            random.random(),
        )


def _finer_steps(lattice: Lattice, node: Node, random: Random, noise: float) -> list[tuple[int, int]]:
    """Each column's finer steps, ending with the one that regains most detail for the bits it reveals."""
    worth = {}
    for column, (losses, bits) in enumerate(zip(lattice.level_losses, lattice.level_entropies, strict=True)):
        now = node[column]
        for step in range(now):
            ratio = (losses[now] - losses[step]) / (bits[step] - bits[now] + 0.01)
            worth[column, step] = ratio * random.lognormvariate(0, noise / 2)
    return sorted(worth, key=worth.__getitem__)


def _perturbed(lattice: Lattice, node: Node, random: Random) -> Node:
    below_top = [column for column, top in enumerate(lattice.top) if node[column] < top]
    for column in random.sample(below_top, min(random.randint(1, _MOST_COLUMNS_PERTURBED), len(below_top))):
        node = moved(node, column, random.randint(1, lattice.top[column] - node[column]))
    return node


class _LowerBoundProblem(SearchProblem):
    def score(self, node: Node, most_loss: float = NO_RELEASE) -> Score:
        score = super().score(node, -math.inf)
        return score._replace(loss=self.lattice.base_loss(node) + score.penalty)


class BlockBound:
    """A lower bound on the loss in a lattice too large to list.

    The loss is a sum over blocks of columns. Rows that must be suppressed with every other column at its top
    must be in the release too, so each block's least loss, found on its own, bounds its part.
    """

    def __init__(self, problem: SearchProblem) -> None:
        self._problem = problem
        self.lower_bound = problem.lattice.base_loss((0,) * len(problem.lattice.top))

    def evaluations(self) -> Iterator[None]:
        """Yields before each node evaluation. The bound rises on the way."""
        lattice = self._problem.lattice
        for most_nodes in _BLOCK_NODES:
            blocks = list(_blocks(lattice.shape, most_nodes))
            bounds = [sum(lattice.level_losses[column][0] for column in block) for block in blocks]
            for position, block in enumerate(blocks):
                problem = _LowerBoundProblem(
                    _block_lattice(lattice, block), self._problem.models, self._problem.most_rows
                )
                proof = BranchAndBound(problem, BestNodes())
                yield from proof.evaluations()
                bounds[position] = proof.lower_bound
                self.lower_bound = max(self.lower_bound, sum(bounds))


def _blocks(shape: Sequence[int], most_nodes: int) -> Iterator[list[int]]:
    block: list[int] = []
    for column, steps in enumerate(shape):
        if block and math.prod(shape[other] for other in block) * steps > most_nodes:
            yield block
            block = []
        block.append(column)
    yield block


def _block_lattice(lattice: Lattice, block: Sequence[int]) -> Lattice:
    dimensions = [
        dimension if column in block else replace(dimension, levels=dimension.levels[-1:], weight=0.0)
        for column, dimension in enumerate(lattice.dimensions)
    ]
    return Lattice(dimensions, lattice.values, lattice.tuples)
