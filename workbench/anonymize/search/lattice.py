"""The generalisation lattice: every choice of one level a column, and the classes that each gives."""

import math
import operator
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from workbench.anonymize.search.cache import Grouping, GroupingCache, Node
from workbench.anonymize.search.dimension import Dimension
from workbench.anonymize.search.open_nodes import NodeBox
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Floats, group_rows, one_member
from workbench.data.values.typed_column import TypedColumn
from workbench.privacy.equivalence_classes import EquivalenceClasses, ValueDistribution
from workbench.privacy.households import Households
from workbench.privacy.people import People
from workbench.privacy.sampling_weights import SamplingWeights

# Grouping from a finer node costs a gather a column, which pays only if that node is this much smaller.
_ROLL_UP_GAIN = 2
_SIDE_CACHE_SHARE = 1 / 4


def moved(node: Node, column: int, steps: int) -> Node:
    return (*node[:column], node[column] + steps, *node[column + 1 :])


class Lattice:
    """Groups the table's distinct tuples at any node, and caches the groupings.

    The cache and the hints are for one thread at a time. The rest never changes, so any thread may read it.
    """

    def __init__(
        self,
        dimensions: Sequence[Dimension],
        values: Sequence[Codes],
        rows: EquivalenceClasses,
        sensitive: Sequence[TypedColumn] = (),
        cancel: TaskContext = NEVER,
        households: Households | None = None,
    ) -> None:
        """`values` are each column's codes, for each of the `rows` or classes of rows to start from.

        With `households`, each row is a tuple of its own, since it can be suppressed without its class.
        """
        self.dimensions, self.sensitive = tuple(dimensions), tuple(sensitive)
        self.shape = tuple(len(dimension.levels) for dimension in dimensions)
        self.top: Node = tuple(dimension.top for dimension in dimensions)
        self.size = math.prod(self.shape)
        self.rows = int(rows.sizes.sum())

        lowest = (
            (d.labels[0].take(codes), d.radices[0])
            for d, codes in cancel.between(zip(dimensions, values, strict=True))
        )
        # The people of a population table, who follow the rows, still share tuples.
        apart = [(np.minimum(np.arange(len(rows)), self.rows), self.rows + 1)] if households else []
        # In order, so that the tuples of a class lie near each other in memory.
        self.tuple_of_row, tuples = group_rows(chain(lowest, apart), len(rows), ordered=True)
        cancel.check()
        members = one_member(self.tuple_of_row, tuples)
        self.tuples = rows.merged(self.tuple_of_row, tuples)
        # Each tuple's household. It means nothing for a tuple of the population.
        self.households = households and households.take(np.minimum(members, self.rows - 1))
        cancel.check()
        # For each column, one value from each tuple; then for each step, each tuple's label.
        self.values = [codes.take(members) for codes in values]
        self.labels = [
            [labels.take(codes) for labels in d.labels]
            for d, codes in cancel.between(zip(dimensions, self.values, strict=True))
        ]
        self.level_losses = [dimension.losses for dimension in dimensions]
        self.level_entropies = [dimension.entropies for dimension in dimensions]
        # The nodes that proved the last optimum, which mostly prove the next one too.
        self.hints: list[Node] = []
        self.cache = GroupingCache(len(dimensions))

    @classmethod
    def of(
        cls,
        dimensions: Sequence[Dimension],
        sensitive: Sequence[TypedColumn],
        people: People | None = None,
        population: Mapping[str, Codes] | None = None,
        cancel: TaskContext = NEVER,
        weights: SamplingWeights | None = None,
        households: Households | None = None,
    ) -> "Lattice":
        """`population` has each column's codes. Its people follow the table's rows, as classes of no row."""
        values = [dimension.hierarchy.column.codes for dimension in dimensions]
        sizes = np.ones(len(values[0]), np.int64)
        spreads = {
            c.name: ValueDistribution.by_row(c.codes, len(c.present), ordered=c.ordered) for c in sensitive
        }
        rows = EquivalenceClasses(
            sizes, spreads, ValueDistribution.by_row(people.of_row, people.count) if people else None
        )
        if population:
            values = [np.append(own, population[d.name]) for own, d in zip(values, dimensions, strict=True)]
            total = len(values[0]) - len(sizes)
            sizes = np.pad(sizes, (0, total))
            rows = replace(rows, sizes=sizes, population=1 - sizes, population_total=total)
        if weights:
            rows = replace(rows, weights=np.pad(weights.of_row, (0, rows.population_total)))
        return cls(dimensions, values, rows, sensitive, cancel, households)

    def with_own_cache(self) -> "Lattice":
        """The same lattice for another thread, with a small cache of its own."""
        other = copy(self)
        other.hints, other.cache = [], GroupingCache(len(self.dimensions), _SIDE_CACHE_SHARE)
        return other

    def levels(self, node: Node) -> dict[str, int]:
        return {d.name: d.levels[step] for d, step in zip(self.dimensions, node, strict=True)}

    def base_loss(self, node: Node) -> float:
        return sum(map(operator.getitem, self.level_losses, node))

    @cached_property
    def all_nodes(self) -> NodeBox:
        return NodeBox(self.level_losses, [range(steps) for steps in self.shape])

    def grouping(self, node: Node) -> Grouping:
        if grouping := self.cache.get(node):
            return grouping
        finer = self.cache.smallest_finer(node, len(self.tuples) // _ROLL_UP_GAIN)
        source = finer.classes if finer else self.tuples
        new_class, count = self.group(node, finer.members if finer else None)
        members = one_member(new_class, count)
        grouping = Grouping(
            source.merged(new_class, count), finer.members.take(members) if finer else members
        )
        self.cache.add(node, grouping)
        return grouping

    def group(self, node: Node, tuples: Codes | None = None) -> tuple[Codes, int]:
        """The class of each of some tuples, or of all, and the number of classes."""
        parts = [
            (labels[step] if tuples is None else labels[step].take(tuples), dimension.radices[step])
            for dimension, labels, step in zip(self.dimensions, self.labels, node, strict=True)
            if dimension.radices[step] > 1
        ]
        return group_rows(parts, len(self.tuples if tuples is None else tuples))

    def class_of_tuple(self, node: Node, grouping: Grouping) -> Codes:
        """Each tuple's class, as the node's `grouping` numbers them."""
        new_class, count = self.group(node)
        return one_member(new_class.take(grouping.members), count).take(new_class)

    def finest_classes(self) -> EquivalenceClasses:
        """The classes at the lowest levels allowed."""
        return self.tuples.merged(*self.group((0,) * len(self.top))) if self.households else self.tuples

    def detail(self, node: Node, grouping: Grouping) -> Floats:
        """The detail left in a row of each class, from 1 (all exact) to 0. Suppressing the row loses that."""
        if grouping.detail is None:
            detail = np.zeros(len(grouping.members))
            for dimension, values, step in zip(self.dimensions, self.values, node, strict=True):
                left = dimension.weight - dimension.costs[step]
                same = dimension.radices[step] == 1 or not dimension.losses[step]
                detail += left[0] if same else left.take(values.take(grouping.members))
            grouping.detail = detail
        return grouping.detail
