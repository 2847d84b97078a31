"""Waiting for a call that blocks, such as a database driver's, in a way that can be cancelled."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_UNWIND_SECONDS = 1.0


def run_interruptibly(
    work: Callable[[], Result], check: Callable[[], None], interrupt: Callable[[], None] | None = None
) -> Result:
    """Runs `work` on a thread until it ends or `check` raises. `interrupt` then makes the driver give up.

    Without `interrupt` the work is left to end by itself, so it must change nothing.
    """
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # Nothing interrupts the look-up of a host's name, and only a daemon lets the program end meanwhile.
    thread = threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True)
    thread.start()
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            check()
    except BaseException:
        if interrupt:
            interrupt()
            thread.join(_UNWIND_SECONDS)
        raise
    return outcome.result()
