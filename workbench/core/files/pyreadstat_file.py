"""A file for pyreadstat, which takes no callback. Its reads can be cancelled, and let other threads run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import BinaryIO

# pyreadstat keeps the file it is reading in a global, so two reads at once would mix their bytes.
_ONE_AT_A_TIME = threading.Lock()
_BYTES_A_STEP = 16_384


class WatchedFile:
    def __init__(self, file: BinaryIO, size: int, progress: Callable[[float], None]) -> None:
        self._file, self._size, self._progress = file, max(size, 1), progress
        self.seek, self.tell = file.seek, file.tell
        self._done = self._next_report = 0
        self.stopped_by: BaseException | None = None

    def read(self, size: int) -> bytes:
        if self.stopped_by:
            return b""
        try:
            self._done += size
            if self._done >= self._next_report:
                self._next_report = self._done + _BYTES_A_STEP
                self._progress(min(self._done / self._size, 1))
            return self._file.read(size)
        except BaseException as error:
            # ReadStat would take an error for a very long read, and go on. It stops at the file's end.
            self.stopped_by = error
            return b""


@contextmanager
def watched(file: BinaryIO, size: int, progress: Callable[[float], None]) -> Iterator[WatchedFile]:
    wrapped = WatchedFile(file, size, progress)
    try:
        with _ONE_AT_A_TIME:
            yield wrapped
    finally:
        if wrapped.stopped_by:
            raise wrapped.stopped_by
