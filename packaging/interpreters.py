"""Finds a Python that the dependencies support. Runs on Python 3.6."""

import importlib.util
import os
import shutil
import sys
from pathlib import Path

from processes import LaunchError, ask

# Best first. Keep in step with requires-python in pyproject.toml.
SUPPORTED = ("3.12", "3.11")

SUITS, NO_VENV, UNSUPPORTED = "suits", "no-venv", "unsupported"


def own_verdict() -> str:
    version = f"{sys.version_info[0]}.{sys.version_info[1]}"
    # Qt is built for 64-bit CPython alone.
    if version not in SUPPORTED or sys.implementation.name != "cpython" or sys.maxsize < 2**32:
        return UNSUPPORTED
    # Debian and Ubuntu ship ensurepip in a package of its own.
    return SUITS if importlib.util.find_spec("ensurepip") else NO_VENV


def running_one_suits() -> bool:
    return own_verdict() == SUITS


def verdict(python: str) -> str:
    return ask([python, __file__]) or UNSUPPORTED


def find() -> str:
    lacking_venv = None
    for python in candidates():
        answer = verdict(python)
        if answer == SUITS:
            return python
        if answer == NO_VENV:
            lacking_venv = lacking_venv or python
    if lacking_venv:
        raise LaunchError(
            f"{lacking_venv} cannot make virtual environments. On Debian or Ubuntu, run:\n"
            f"    sudo apt-get install {Path(lacking_venv).resolve().name}-venv"
        )
    raise LaunchError(
        f"The workbench needs 64-bit Python {' or '.join(sorted(SUPPORTED))}, and none was found "
        f"(this is {sys.version.split()[0]}). Install one, then run this command again:\n"
        f"    {_how_to_install()}"
    )


def candidates() -> "list[str]":
    names = ["python" + version for version in SUPPORTED] + ["python3", "python"]
    # Every folder of PATH, because a pyenv shim that leads nowhere may hide a real Python.
    found = [shutil.which(name, path=folder) for name in names for folder in os.get_exec_path() if folder]
    found += _from_py_launcher() + _from_pyenv() + [sys.executable]
    return list(dict.fromkeys(python for python in found if python))


def _from_py_launcher() -> "list[str | None]":
    launcher = shutil.which("py")
    if not launcher or sys.platform != "win32":
        return []
    where = "import sys; sys.stdout.buffer.write(sys.executable.encode())"
    return [ask([launcher, "-" + version, "-c", where]) for version in SUPPORTED]


def _from_pyenv() -> "list[str | None]":
    root = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    layouts = ("versions/{}*/bin/python", "versions/{}*/python.exe", "pyenv-win/versions/{}*/python.exe")
    return [
        str(python)
        for version in SUPPORTED
        for layout in layouts
        for python in sorted(root.glob(layout.format(version)))
    ]


def _how_to_install() -> str:
    best = SUPPORTED[0]
    return {
        "win32": f"winget install Python.Python.{best}",
        "darwin": f"brew install python@{best}",
    }.get(sys.platform, f"pyenv install {best}    (or your distribution's python{best} package)")


if __name__ == "__main__":
    print(own_verdict())
