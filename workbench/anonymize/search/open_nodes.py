"""Sets of a lattice's nodes as the bits of one integer, so that thousands are compared in one step."""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from workbench.anonymize.search.cache import Node
from workbench.data.grouping import Floats, one_member


class NodeOrder:
    """Gives each node a bit, from the least loss before suppression to the most."""

    def __init__(self, shape: Sequence[int], base_losses: Floats) -> None:
        order = np.argsort(base_losses)
        self.shape, self.losses = shape, base_losses.take(order)
        self.strides = [math.prod(shape[column + 1 :]) for column in range(len(shape))]
        self.index_of_bit = order.astype(np.int32)
        self.bit_of_index = one_member(order, len(order)).astype(np.int32)
        # For each column and step, the nodes that are at that step or lower.
        self.up_to: list[list[int]] = []
        for count, stride in zip(shape, self.strides, strict=True):
            period = np.arange(count, dtype=np.int8).repeat(stride)
            steps = np.tile(period, len(order) // len(period)).take(order)
            bits = (np.packbits(steps <= step, bitorder="little") for step in range(count))
            self.up_to.append([int.from_bytes(each.tobytes(), "little") for each in bits])


class OpenNodes:
    """The nodes that might still beat the best release."""

    def __init__(self, order: NodeOrder) -> None:
        self._order = order
        self._open = (1 << len(order.losses)) - 1
        self._most_loss = math.inf
        # A penalty that closed only some of the nodes below closes more once a better release is found.
        self._penalties: list[tuple[Node, float]] = []

    def __bool__(self) -> bool:
        return bool(self._open)

    def lower_bound(self) -> float:
        return float(self._order.losses[self._lowest_bit()]) if self._open else math.inf

    def most_promising(self) -> Node:
        order = self._order
        index = int(order.index_of_bit[self._lowest_bit()])
        return tuple(index // stride % count for stride, count in zip(order.strides, order.shape, strict=True))

    def gains(self, node: Node, columns: Iterable[int]) -> dict[int, int]:
        """For each of `columns`, how many more open nodes lie below the node once it goes up a step."""
        # `below` has the open nodes that exceed the node in no column, and `nearly` those in one at most.
        below = nearly = self._open
        for up_to, step in zip(self._order.up_to, node, strict=True):
            if step + 1 < len(up_to):
                nearly = (nearly & up_to[step]) | (below & up_to[step + 1])
                below &= up_to[step]
        nearly ^= below
        return {c: (nearly ^ (nearly & self._order.up_to[c][node[c]])).bit_count() for c in columns}

    def close(self, node: Node, penalty: float, most_loss: float) -> int:
        """Closes the node, and those below that lose over `most_loss` with `penalty`. Returns how many."""
        if most_loss < self._most_loss:
            self._most_loss = most_loss
            self._open &= (1 << self._count_up_to(most_loss)) - 1
            self._penalties = [earlier for earlier in self._penalties if self._close_below(*earlier)[1]]
        closed, some_left = self._close_below(node, penalty)
        if some_left:
            self._penalties.append((node, penalty))
            own = 1 << int(self._order.bit_of_index[sum(map(operator.mul, node, self._order.strides))])
            closed |= self._open & own
            self._open &= ~own
        return closed.bit_count()

    def _close_below(self, node: Node, penalty: float) -> tuple[int, bool]:
        """The nodes closed, and whether any below stays open."""
        below = reduce(operator.and_, map(operator.getitem, self._order.up_to, node), self._open)
        spared = self._count_up_to(self._most_loss - penalty) if below and penalty < math.inf else 0
        closed = below >> spared << spared
        self._open ^= closed
        return closed, closed != below

    def _count_up_to(self, loss: float) -> int:
        return int(self._order.losses.searchsorted(loss, "right"))

    def _lowest_bit(self) -> int:
        return (self._open & -self._open).bit_length() - 1
