"""Greedy descents through the lattice, which find a good release early and prove nothing."""

import math
from collections.abc import Generator, Iterator
from random import Random

from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.lattice import Lattice, moved
from workbench.anonymize.search.problem import TIE, BestNodes, SearchProblem

_MOST_REMEMBERED = 200_000
_MOST_COLUMNS_PERTURBED = 4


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
