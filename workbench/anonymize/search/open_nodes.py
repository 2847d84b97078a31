"""Sets of a lattice's nodes as the bits of one integer, so that thousands are compared in one step."""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from workbench.anonymize.search.cache import Node
from workbench.data.grouping import Floats, one_member


def node_losses(level_losses: Iterable[Sequence[float]]) -> Floats:
    """The loss before suppression of every choice of one step a column, in the order in which nodes sort."""
    return reduce(lambda one, other: np.add.outer(one, other).ravel(), map(np.array, level_losses))


class NodeBox:
    """The nodes whose steps lie in a range for each column. Each has a bit, in the order of their losses."""

    def __init__(self, level_losses: Sequence[Sequence[float]], ranges: Sequence[range]) -> None:
        self._ranges = ranges
        self._strides = [math.prod(map(len, ranges[column + 1 :])) for column in range(len(ranges))]
        losses = node_losses(
            own[steps.start : steps.stop] for own, steps in zip(level_losses, ranges, strict=True)
        )
        # Otherwise the order of equal losses depends on the processor.
        order = np.argsort(losses, kind="stable")
        # Each node's loss before suppression, from the least to the most.
        self.losses: Floats = losses.take(order)
        self._index_of_bit = order.astype(np.int32)
        self._bit_of_index = one_member(order, len(order)).astype(np.int32)
        self.every = (1 << len(order)) - 1
        # For each column and each of its steps in the whole lattice, the nodes at that step or lower.
        self.up_to: list[list[int]] = []
        for own, steps, stride in zip(level_losses, ranges, self._strides, strict=True):
            up_to = [0] * steps.start + [self.every] * (len(own) - steps.start)
            if len(steps) > 1:
                period = np.array(steps, np.int8).repeat(stride)
                step_of_bit = np.tile(period, len(order) // len(period)).take(order)
                for step in steps[:-1]:
                    bits = np.packbits(step_of_bit <= step, bitorder="little")
                    up_to[step] = int.from_bytes(bits.tobytes(), "little")
            self.up_to.append(up_to)

    def node(self, bit: int) -> Node:
        index = int(self._index_of_bit[bit])
        return tuple(
            steps[index // stride % len(steps)]
            for steps, stride in zip(self._ranges, self._strides, strict=True)
        )

    def only(self, node: Node) -> int:
        """The set of this node alone, which is empty if it lies outside the box."""
        if not all(map(operator.contains, self._ranges, node)):
            return 0
        index = sum(map(operator.mul, map(range.index, self._ranges, node), self._strides))
        return 1 << int(self._bit_of_index[index])


class OpenNodes:
    """The nodes that might still beat the best release."""

    def __init__(self, box: NodeBox) -> None:
        self._box, self._open = box, box.every
        self._most_loss = math.inf
        # A penalty that closed only some of the nodes below closes more once a better release is found.
        self._penalties: list[tuple[Node, float]] = []

    def __bool__(self) -> bool:
        return bool(self._open)

    def lower_bound(self) -> float:
        return float(self._box.losses[self._lowest_bit()]) if self._open else math.inf

    def most_promising(self) -> Node:
        return self._box.node(self._lowest_bit())

    def gains(self, node: Node, columns: Iterable[int]) -> dict[int, int]:
        """For each of `columns`, how many more open nodes lie below the node once it goes up a step."""
        # `below` has the open nodes that exceed the node in no column, and `nearly` those in one at most.
        below = nearly = self._open
        for up_to, step in zip(self._box.up_to, node, strict=True):
            if up_to[step] is not self._box.every:
                nearly = (nearly & up_to[step]) | (below & up_to[step + 1])
                below &= up_to[step]
        nearly ^= below
        return {c: (nearly ^ (nearly & self._box.up_to[c][node[c]])).bit_count() for c in columns}

    def close(self, node: Node, penalty: float, most_loss: float) -> int:
        """Closes the node, and those below that lose over `most_loss` with `penalty`. Returns how many."""
        if most_loss < self._most_loss:
            self._most_loss = most_loss
            self._open &= (1 << self._count_up_to(most_loss)) - 1
            self._penalties = [earlier for earlier in self._penalties if self._close_below(*earlier)[1]]
        closed, some_left = self._close_below(node, penalty)
        if some_left:
            self._penalties.append((node, penalty))
            own = self._box.only(node)
            closed |= self._open & own
            self._open &= ~own
        return closed.bit_count()

    def _close_below(self, node: Node, penalty: float) -> tuple[int, bool]:
        """The nodes closed, and whether any below stays open."""
        below = reduce(operator.and_, map(operator.getitem, self._box.up_to, node), self._open)
        spared = self._count_up_to(self._most_loss - penalty) if below and penalty < math.inf else 0
        closed = below >> spared << spared
        self._open ^= closed
        return closed, closed != below

    def _count_up_to(self, loss: float) -> int:
        return int(self._box.losses.searchsorted(loss, "right"))

    def _lowest_bit(self) -> int:
        return (self._open & -self._open).bit_length() - 1
