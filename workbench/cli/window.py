"""`workbench [FILE]`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.errors import InputError
from workbench.translation import _


def command(file: Annotated[Path | None, typer.Argument()] = None) -> None:
    require_display()
    from workbench.gui.application import run_window

    raise typer.Exit(run_window(file))


def require_display() -> None:
    """Qt would abort the whole process instead."""
    offered = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform == "linux" and not offered:
        raise InputError(
            _(
                "The window needs a display, and there is none. Run this on a desktop or over ssh -X, "
                "or use the commands that `workbench --help` lists."
            )
        )
