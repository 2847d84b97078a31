"""Background work. Each `JobRunner` runs one job at a time, and a newer job cancels the older."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QEventLoop, QMetaMethod, QObject, Qt, QTimer, Signal

from workbench.core.errors import WorkbenchError, describe_fault
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext, running

Result = TypeVar("Result")

# A brief job's result is looked for often, since a slider step waits for it. Each look slows the worker.
_BRIEF_SECONDS, _BRIEF_POLL_MILLISECONDS, _POLL_MILLISECONDS = 0.1, 1, 5
_FINISHED = object()


@dataclass
class _Job:
    work: Callable[[TaskContext], Any]
    done: Callable[[Any], None]
    on_superseded: Callable[[Any], None] | None
    interim: Callable[[Any], None] | None
    # When it may start, by `time.monotonic`.
    due: float
    shown: object = None
    cancel: TaskContext = field(default_factory=TaskContext)
    wanted: bool = True


class JobRunner(QObject):
    """Jobs must hold no Qt object. The window's thread polls for results, so workers never call Qt."""

    failed = Signal(Notice)
    busy_changed = Signal(bool)

    def __init__(
        self,
        parent: QObject,
        grace: float = 0.0,
        *,
        delay: float = 0.0,
        on_failure: Callable[[Notice], object] | None = None,
    ) -> None:
        """A superseded job gets `grace` seconds to finish, so that results appear during a drag.

        Each job waits `delay` seconds, so that it does not slow a pending paint.
        """
        super().__init__(parent)
        self._grace, self._delay = grace, delay
        self._running: tuple[_Job, Future[Any]] | None = None
        self._next: _Job | None = None
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        if on_failure:
            self.failed.connect(on_failure)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    @property
    def progress(self) -> float | None:
        return self._running[0].cancel.progress if self._running else None

    def submit(
        self,
        work: Callable[[TaskContext], Result],
        done: Callable[[Result], None],
        on_superseded: Callable[[Result], None] | None = None,
        interim: Callable[[Result], None] | None = None,
    ) -> None:
        """`done` gets the result or, if a newer job has been submitted by then, `on_superseded` does.

        `interim` gets each value that the newest job puts in `TaskContext.interim`.
        """
        self._next = _Job(work, done, on_superseded, interim, time.monotonic() + self._delay)
        if self._running:
            self._running[0].cancel.cancel(self._grace)
        elif not self.busy:
            # The worker starts after the caller returns, or it would slow the caller by competing for the
            # GIL.
            QTimer.singleShot(0, self, self._poll)
            self._timer.start(_BRIEF_POLL_MILLISECONDS)
            self.busy_changed.emit(True)

    def run_incrementally(self, steps: Iterator[None]) -> None:
        """Runs `steps` on the window's thread, and processes events at each `yield`."""

        def advance(_nothing: None) -> None:
            if next(steps, _FINISHED) is not _FINISHED:
                self.run_incrementally(steps)

        self.submit(lambda _cancel: None, advance)

    def cancel(self) -> None:
        self._next = None
        if self._running:
            self._running[0].wanted = False
            self._running[0].cancel.cancel()

    def cancel_and_wait(self) -> None:
        """Returns once the job has ended, for work that must not be cut off while it writes."""
        if self.busy:
            self.cancel()
            loop = QEventLoop()
            self.busy_changed.connect(loop.quit)
            loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    def stop(self) -> None:
        """Asks the newest job to end early, with its best result so far."""
        if job := self._next or (self._running[0] if self._running else None):
            job.cancel.stop()

    def _deliver_interim(self, job: _Job) -> None:
        latest = job.cancel.interim
        if job.interim and latest is not job.shown and job.wanted and not self._next:
            job.shown = latest
            job.interim(latest)

    def _poll(self) -> None:
        if not self.busy:
            return
        if self._running and not self._running[1].done():
            if time.monotonic() > self._running[0].due + _BRIEF_SECONDS:
                self._timer.setInterval(_POLL_MILLISECONDS)
            self._deliver_interim(self._running[0])
            return
        if not self._running and self._next:
            if time.monotonic() >= self._next.due:
                following, self._next = self._next, None
                self._running = following, on_a_worker(following.work, following.cancel)
            return
        finished, self._running = self._running, None
        superseded = self._next is not None
        if superseded:
            # The next job starts at the next poll, so that it does not slow the drawing of this one's result.
            self._timer.start(_BRIEF_POLL_MILLISECONDS)
        else:
            self._timer.stop()
            self.busy_changed.emit(False)
        if finished is None:
            return
        job, future = finished
        error = future.exception()
        if superseded:
            if job.wanted and job.on_superseded and not error:
                job.on_superseded(future.result())
            return
        if job.wanted and error:
            if not self.isSignalConnected(QMetaMethod.fromSignal(self.failed)):
                raise error  # to the application's hook, rather than nowhere
            self.failed.emit(as_notice(error))
        elif job.wanted:
            job.done(future.result())


def on_a_worker(work: Callable[[TaskContext], Result], task: TaskContext) -> Future[Result]:
    def run() -> Result:
        with running(task):
            return work(task)

    # A thread for each job, so that none outlives the widget that it worked for.
    pool = ThreadPoolExecutor(1, "workbench")
    future = pool.submit(run)
    pool.shutdown(wait=False)
    return future


def as_notice(error: BaseException) -> Notice:
    if isinstance(error, WorkbenchError):
        return error.notice()
    return Notice(describe_fault(error), Severity.ERROR)


def cancel_jobs(owner: QObject) -> None:
    for runner in owner.findChildren(JobRunner):
        runner.cancel()


def jobs_running(owner: QObject) -> bool:
    return any(runner.busy for runner in owner.findChildren(JobRunner))
