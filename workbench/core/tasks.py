"""Cancellation and progress for long work."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")


class Cancelled(Exception):
    """Raised by `TaskContext.check` to unwind a task that was cancelled."""


class TaskContext:
    """Shared by a long task, which calls `check` often, and its caller, which may cancel it."""

    def __init__(self) -> None:
        self._deadline = math.inf
        # The share of the work that is done, or None if the task cannot tell. Another thread may read it.
        self.progress: float | None = None
        # The best result so far, for a task that has one before it ends.
        self.interim: object | None = None
        self.stopped = False

    def cancel(self, grace: float = 0.0) -> None:
        """Stop the task at its first check from `grace` seconds on."""
        self._deadline = min(self._deadline, time.monotonic() + grace)

    def stop(self) -> None:
        """Ask a search to end early and return its best result, which `cancel` would discard."""
        self.stopped = True

    def check(self, progress: float | None = None) -> None:
        """Record the progress, from 0 to 1, and raise `Cancelled` if the task was cancelled."""
        if progress is not None:
            self.progress = progress
        if time.monotonic() >= self._deadline:
            raise Cancelled

    def between(self, items: Iterable[Item]) -> Iterator[Item]:
        """Yield the items, and check for cancellation before each."""
        for item in items:
            self.check()
            yield item

    def steps(self, items: Sequence[Item]) -> Iterator[tuple[Item, "TaskContext"]]:
        """Yield the items, each with a subtask for its equal share of the work."""
        for place, item in enumerate(items):
            self.check(place / len(items))
            yield item, self.subtask(place / len(items), (place + 1) / len(items))

    def subtask(self, start: float, end: float) -> "TaskContext":
        """A context for one step, whose progress from 0 to 1 moves this task's from `start` to `end`."""
        return _Subtask(self, start, end)


class _Subtask(TaskContext):
    def __init__(self, parent: TaskContext, start: float, end: float) -> None:
        super().__init__()
        self._parent, self._start, self._end = parent, start, end

    def check(self, progress: float | None = None) -> None:
        self._parent.check(None if progress is None else self._start + progress * (self._end - self._start))


_running: ContextVar[TaskContext | None] = ContextVar("running", default=None)


@contextmanager
def running(task: TaskContext) -> Iterator[None]:
    """Makes `task` the job of this thread, which `checkpoint` asks."""
    token = _running.set(task)
    try:
        yield
    finally:
        _running.reset(token)


def checkpoint() -> None:
    """Raises `Cancelled` if this thread's job was cancelled. It is for code too low to be handed a context.

    Grouping rows and reading values call it, so a cache must be whole whenever it does either.
    """
    if task := _running.get():
        task.check()


def end_checkpoints() -> None:
    """A job that has changed a file must go on to say so. From here, only its own context can stop it."""
    _running.set(None)


class _Default(TaskContext):
    def check(self, progress: float | None = None) -> None:
        checkpoint()


# The default context. It is never cancelled itself, but a job that calls code without its own still can be.
NEVER: TaskContext = _Default()
