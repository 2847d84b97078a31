"""The user's display for the window, and a private one for the tests."""

import os
import secrets
import select
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from processes import ask

SCREEN = "1600x1000x24"

_START_SECONDS = 30
_STOP_SECONDS = 5
_ANY_HOST = 0xFFFF

# Qt aborts when it cannot start. The handler leaves first, so that no core is dumped.
_START_QT = """
import os
from PySide6.QtCore import QtMsgType, qInstallMessageHandler
from PySide6.QtGui import QGuiApplication
qInstallMessageHandler(lambda kind, *_: os._exit(1) if kind == QtMsgType.QtFatalMsg else None)
application = QGuiApplication([])
os._exit(0)
"""


def is_offered() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform != "linux"


def qt_starts(python: str) -> bool:
    """On Linux a display can be named yet dead, or Qt can lack a library."""
    return sys.platform != "linux" or ask([python, "-P", "-c", _START_QT]) is not None


@contextmanager
def private_display() -> Iterator[dict[str, str] | None]:
    """Runs Xvfb and gives the variables that lead Qt to it, or None if it does not start."""
    with tempfile.TemporaryDirectory(prefix="workbench-display-") as folder:
        authority = Path(folder, "authority")
        authority.write_bytes(_authority_record())
        # Xvfb picks a free number and prints it once ready. A reset would refuse the next client.
        options = ["-displayfd", "1", "-screen", "0", SCREEN, "-dpi", "96", "-nolisten", "tcp", "-noreset"]
        try:
            server = subprocess.Popen(
                ["Xvfb", *options, "-auth", str(authority)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError:
            server = None
        if server is None:
            yield None
            return
        with server:
            try:
                number = _display_number(server)
                variables = {"DISPLAY": f":{number}", "XAUTHORITY": str(authority), "QT_QPA_PLATFORM": "xcb"}
                yield variables if number.isdigit() else None
            finally:
                _stop(server)


def _authority_record() -> bytes:
    """An Xauthority entry with a new secret, which keeps other users off the display."""
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", secrets.token_bytes(16))
    return struct.pack(">H", _ANY_HOST) + b"".join(struct.pack(">H", len(field)) + field for field in fields)


def _display_number(server: subprocess.Popen[bytes]) -> str:
    if server.stdout and select.select([server.stdout], [], [], _START_SECONDS)[0]:
        return server.stdout.readline().decode(errors="replace").strip()
    return ""


def _stop(server: subprocess.Popen[bytes]) -> None:
    server.terminate()
    try:
        server.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        server.kill()
