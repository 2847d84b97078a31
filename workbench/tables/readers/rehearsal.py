"""Trying a file in another process first: some damaged headers crash pyreadstat, and the window with it."""

import atexit
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

from workbench.cancellation import Cancellation

# Not a module of the package, whose import would take longer than most reads. It ends when its input does.
_SCRIPT = """
import json, sys, pyreadstat
for line in sys.stdin:
    function, path, arguments = json.loads(line)
    try:
        with open(path, "rb") as file:
            getattr(pyreadstat, function)(file, output_format="dict", **arguments)
    except Exception:
        pass
    print("survived", flush=True)
"""
_POLL_SECONDS = 0.05


class Rehearsal:
    """The process is kept for the next file. For one thread at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)

    def survives(self, function: str, path: Path, arguments: dict[str, object], cancel: Cancellation) -> bool:
        if self._process is None or self._process.poll() is not None:
            self._stop()
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _SCRIPT],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps([function, str(path.absolute()), arguments]).encode() + b"\n")
        survived = False
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(self._await_reply, self._process)
            try:
                while not wait([reply], _POLL_SECONDS).done:
                    cancel.check()
                survived = reply.result()
            finally:
                if not survived:
                    self._process.kill()
                    self._process.wait()
        return survived

    @staticmethod
    def _await_reply(process: "subprocess.Popen[bytes]") -> bool:
        return any(line.strip() == b"survived" for line in process.stdout or ())

    def _stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
            self._process = None
