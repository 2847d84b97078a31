"""A thread-safe cache of the latest result of each computation, kept while its inputs stay the same."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from workbench.core.tasks import checkpoint

Made = TypeVar("Made")


class Memo:
    """Holds one result for each slot, so that moving a slider recomputes only what depends on it."""

    def __init__(self) -> None:
        self._latest: dict[Hashable, tuple[object, Any]] = {}
        self._making: dict[Hashable, threading.Lock] = {}

    def reuse(self, slot: Hashable, inputs: object, make: Callable[[], Made]) -> Made:
        """Return the slot's cached result, or call `make` if the slot is empty or `inputs` have changed."""
        # Each slot has a lock, so two threads never make the same thing twice, nor wait on each other's.
        with self._making.setdefault(slot, threading.Lock()):
            if slot not in self._latest or self._latest[slot][0] != inputs:
                checkpoint()
                self._latest[slot] = inputs, make()
            return cast(Made, self._latest[slot][1])
