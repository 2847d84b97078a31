"""Every choice of one level a column, and the equivalence classes that each gives."""

import math
import operator
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Codes, Floats, group_rows, one_member
from workbench.hierarchy.levels import Hierarchy
from workbench.privacy.classes import Classes
from workbench.tables.interpretation import TypedColumn

Levels = tuple[int, ...]

_CACHE_BYTES = 96 * 2**20
_CACHE_ENTRIES = 8192
# Grouping from a finer node costs a gather a column, which pays only if that node is this much smaller.
_ROLL_UP_GAIN = 2


def moved(levels: Levels, column: int, steps: int) -> Levels:
    return (*levels[:column], levels[column] + steps, *levels[column + 1 :])


@dataclass(frozen=True, eq=False)
class Grouping:
    classes: Classes
    # One of the table's distinct tuples from each class.
    members: Codes
    # What a row of each class still says, from 1 (all exact) to 0; suppressing the row loses that.
    detail: Floats

    def bytes(self) -> int:
        entries = sum(len(spread.counts) + len(self.classes) for spread in self.classes.sensitive.values())
        return 24 * (len(self.classes) + entries)


class Lattice:
    """Works on the table's distinct tuples, and keeps the groupings it has made. For one thread at a time."""

    def __init__(self, hierarchies: Sequence[Hierarchy], sensitive: Sequence[TypedColumn]) -> None:
        self.hierarchies = tuple(hierarchies)
        self.sensitive = tuple(sensitive)
        self.shape = tuple(len(hierarchy.levels) for hierarchy in hierarchies)
        self.top: Levels = tuple(hierarchy.top for hierarchy in hierarchies)
        self.size = math.prod(self.shape)
        self.rows = len(hierarchies[0].column.codes)

        parts = [(hierarchy.column.codes, hierarchy.column.distinct) for hierarchy in hierarchies]
        self.tuple_of_row, tuples = group_rows(parts, self.rows)
        rows = one_member(self.tuple_of_row, tuples)
        self._finest = Classes.of(self.tuple_of_row, tuples, sensitive)
        self._labels = [[h.generalise(level, rows).codes for level in range(h.top + 1)] for h in hierarchies]
        self._radices = [[level.distinct for level in hierarchy.levels] for hierarchy in hierarchies]
        self._label_losses = [_label_losses(hierarchy, len(hierarchies)) for hierarchy in hierarchies]
        # For each column and level, its term of the loss before any row is suppressed.
        self.level_losses = [
            [float(losses @ h.column.counts) / (self.rows * len(hierarchies)) for losses in h.losses]
            for h in hierarchies
        ]
        # For each column and level, the bits that its labels tell about a row.
        self.level_entropies = [_entropies(hierarchy) for hierarchy in hierarchies]
        # The nodes that proved the last optimum, which mostly prove the next one too.
        self.hints: list[Levels] = []

        self._cache: OrderedDict[Levels, tuple[int, Grouping]] = OrderedDict()
        self._cached_bytes = 0
        self._slot_levels = np.zeros((len(hierarchies), _CACHE_ENTRIES), np.int8)
        self._slot_sizes = np.zeros(_CACHE_ENTRIES, np.int32)
        self._free_slots = list(reversed(range(_CACHE_ENTRIES)))
        self._slots_used = 0

    def base_loss(self, levels: Levels) -> float:
        return sum(map(operator.getitem, self.level_losses, levels))

    def entropy(self, levels: Levels) -> float:
        return sum(bits[level] for bits, level in zip(self.level_entropies, levels, strict=True))

    def is_cached(self, levels: Levels) -> bool:
        return levels in self._cache

    def grouping(self, levels: Levels) -> Grouping:
        if levels in self._cache:
            self._cache.move_to_end(levels)
            return self._cache[levels][1]
        grouping, _new_class = self._group(levels, self._smallest_finer(levels))
        self._remember(levels, grouping)
        return grouping

    def class_of_row(self, levels: Levels) -> tuple[Codes, Grouping]:
        grouping, class_of_tuple = self._group(levels, None)
        return class_of_tuple.take(self.tuple_of_row), grouping

    def _group(self, levels: Levels, finer: Grouping | None) -> tuple[Grouping, Codes]:
        source = finer.classes if finer else self._finest
        parts = []
        for column, level in enumerate(levels):
            if (radix := self._radices[column][level]) > 1:
                labels = self._labels[column][level]
                parts.append((labels.take(finer.members) if finer else labels, radix))
        new_class, count = group_rows(parts, len(source))
        members = one_member(new_class, count)
        if finer:
            members = finer.members.take(members)
        detail = np.ones(count)
        for column, level in enumerate(levels):
            losses = self._label_losses[column][level]
            if len(losses) == 1:
                detail -= losses[0]
            elif level:
                detail -= losses.take(self._labels[column][level].take(members))
        return Grouping(source.merged(new_class, count), members, detail), new_class

    def _smallest_finer(self, levels: Levels) -> Grouping | None:
        used = self._slots_used
        finer = (self._slot_levels[:, :used] <= np.array(levels, np.int8)[:, None]).all(axis=0)
        slots = np.flatnonzero(finer)
        if not len(slots):
            return None
        slot = slots[self._slot_sizes.take(slots).argmin()]
        if self._slot_sizes[slot] * _ROLL_UP_GAIN > len(self._finest):
            return None
        return self._cache[tuple(self._slot_levels[:, slot].tolist())][1]

    def _remember(self, levels: Levels, grouping: Grouping) -> None:
        self._cached_bytes += grouping.bytes()
        while self._cache and (self._cached_bytes > _CACHE_BYTES or not self._free_slots):
            _levels, (slot, evicted) = self._cache.popitem(last=False)
            self._cached_bytes -= evicted.bytes()
            self._slot_levels[:, slot] = np.iinfo(np.int8).max
            self._free_slots.append(slot)
        slot = self._free_slots.pop()
        self._slots_used = max(self._slots_used, slot + 1)
        self._slot_levels[:, slot] = levels
        self._slot_sizes[slot] = len(grouping.classes)
        self._cache[levels] = slot, grouping


def _label_losses(hierarchy: Hierarchy, columns: int) -> list[Floats]:
    return [
        losses.take(one_member(level.codes, level.distinct)) / columns
        for level, losses in zip(hierarchy.levels, hierarchy.losses, strict=True)
    ]


def _entropies(hierarchy: Hierarchy) -> list[float]:
    shares = hierarchy.column.counts / len(hierarchy.column.codes)
    by_label = (np.bincount(level.codes, shares) for level in hierarchy.levels)
    return [float(-(share * np.log2(share)).sum()) for share in by_label]
