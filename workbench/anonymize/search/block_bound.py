"""A lower bound on the loss in a lattice too large to list."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.anonymize.search.branch_and_bound import BranchAndBound
from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.lattice import Lattice
from workbench.anonymize.search.problem import NO_RELEASE, BestNodes, Score, SearchProblem

# Ever larger blocks bound more tightly, and take longer. Past these, the bound gains next to nothing.
_BLOCK_NODES = (2**6, 2**10, 2**14)


class _LowerBoundProblem(SearchProblem):
    def score(self, node: Node, most_loss: float = NO_RELEASE) -> Score:
        score = super().score(node, -math.inf)
        return score._replace(loss=self.lattice.base_loss(node) + score.penalty)


class BlockBound:
    """The loss is a sum over blocks of columns, and each block's least loss bounds its part.

    That is so because rows that must be suppressed with every other column at its top must go in any release.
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
    return Lattice(dimensions, lattice.values, lattice.tuples).with_own_cache()
