"""A cache of the equivalence classes at each evaluated node, with a cap on its memory."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np

from workbench.data.grouping import Codes, Floats, totals
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.model import ModelVerdict, PrivacyModel

# A step for each column.
Node = tuple[int, ...]

_MOST_BYTES = 96 * 2**20
_MOST_ENTRIES = 8192
_LARGEST_K_LISTED = 128


@dataclass(eq=False)
class Grouping:
    classes: EquivalenceClasses
    # One of the table's distinct tuples from each class.
    members: Codes
    # Filled in by `Lattice.detail`: most nodes are ruled out without it.
    detail: Floats | None = None
    # For each model of the last problem: its id, its verdict and the rows that it must suppress.
    verdicts: dict[int, tuple[int, ModelVerdict, int]] = field(default_factory=dict)

    @cached_property
    def rows_under(self) -> list[int]:
        """For each k up to a limit, the rows of the classes that fall short of it."""
        headcounts = np.minimum(self.classes.headcounts, _LARGEST_K_LISTED)
        return [0, *np.cumsum(totals(headcounts, 1, self.classes.sizes)[:-1]).tolist()]

    def bytes(self, models: Sequence[PrivacyModel]) -> int:
        """The memory that it takes, with all that judging it by these models will add."""
        classes = self.classes
        spreads = [*classes.sensitive.values(), *filter(None, [classes.people])]
        own = 4096 + (24 if classes.population is None else 32) * len(classes)
        own += 0 if classes.weights is None else 8 * len(classes)
        values = sum(24 * len(spread.counts) + 16 * len(classes) for spread in spreads)
        return own + values + sum(model.footprint(classes) for model in models)

    def forget(self) -> None:
        self.verdicts.clear()
        for spread in self.classes.sensitive.values():
            spread.forget()


class GroupingCache:
    """Groupings by node. The least recently used is evicted first."""

    def __init__(self, columns: int, share: float = 1.0) -> None:
        self._most_bytes = share * _MOST_BYTES
        self._entries: OrderedDict[Node, tuple[int, Grouping]] = OrderedDict()
        self._bytes = 0
        self._slot_nodes = np.zeros((columns, _MOST_ENTRIES), np.int8)
        self._slot_sizes = np.zeros(_MOST_ENTRIES, np.int32)
        self._free_slots = list(reversed(range(_MOST_ENTRIES)))
        self._slots_used = 0
        self._models: Sequence[PrivacyModel] = ()
        self._ids: dict[PrivacyModel, int] = {}
        self._new_ids = count()

    def use_models(self, models: Sequence[PrivacyModel]) -> list[int]:
        """Returns an id for each model, which equal models share and which is much quicker to compare.

        When the kinds of model change, what the earlier ones cached is dropped, to stay within the cap.
        """
        if [model.kind for model in models] != [model.kind for model in self._models]:
            self._models = models
            self._ids.clear()
            for _slot, grouping in self._entries.values():
                grouping.forget()
            self._bytes = sum(grouping.bytes(models) for _slot, grouping in self._entries.values())
            self._make_room()
        return [self._ids.setdefault(model, next(self._new_ids)) for model in models]

    def __contains__(self, node: Node) -> bool:
        return node in self._entries

    def get(self, node: Node) -> Grouping | None:
        if node not in self._entries:
            return None
        self._entries.move_to_end(node)
        return self._entries[node][1]

    def smallest_finer(self, node: Node, most_classes: int) -> Grouping | None:
        finer = (self._slot_nodes[:, : self._slots_used] <= np.array(node, np.int8)[:, None]).all(axis=0)
        slots = finer.nonzero()[0]
        if not len(slots):
            return None
        slot = slots[self._slot_sizes.take(slots).argmin()]
        if self._slot_sizes[slot] > most_classes:
            return None
        return self._entries[tuple(self._slot_nodes[:, slot].tolist())][1]

    def add(self, node: Node, grouping: Grouping) -> None:
        self._bytes += grouping.bytes(self._models)
        self._make_room()
        slot = self._free_slots.pop()
        self._slots_used = max(self._slots_used, slot + 1)
        self._slot_nodes[:, slot] = node
        self._slot_sizes[slot] = len(grouping.classes)
        self._entries[node] = slot, grouping

    def _make_room(self) -> None:
        while self._entries and (self._bytes > self._most_bytes or not self._free_slots):
            _node, (slot, evicted) = self._entries.popitem(last=False)
            self._bytes -= evicted.bytes(self._models)
            self._slot_nodes[:, slot] = np.iinfo(np.int8).max
            self._free_slots.append(slot)
