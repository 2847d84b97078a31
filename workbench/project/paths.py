"""Paths in a project are relative to it, so that its folder can move."""

import os
from pathlib import Path

from workbench.errors import InputError
from workbench.translation import _, quoted


def path_from(folder: Path, written: str) -> Path:
    if not written or "\0" in written:
        raise InputError(_("{path} is not the name of a file.").format(path=quoted(written)))
    return Path(os.path.normpath(folder / written))


def path_to(folder: Path, path: Path) -> str:
    path = path.parent.resolve() / path.name
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on Windows, another drive
        return path.as_posix()
