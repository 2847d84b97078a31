"""`workbench [FILE]`: open the window."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _


def command(
    file: Annotated[Path | None, typer.Argument()] = None,
    # For the window's own restart: the workspace that was in view, and a table that only it had open.
    workspace: Annotated[int, typer.Option(hidden=True)] = 0,
    beside: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> None:
    require_display()
    # Modules are never freed, so looking for garbage while they load would only delay the first paint.
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    from workbench.gui.application import run_window

    gc.freeze()
    gc.set_threshold(*thresholds)
    raise typer.Exit(run_window(file, workspace, beside))


def require_display() -> None:
    """Raises InputError if Linux has no display, where Qt would abort the whole process."""
    offered = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform == "linux" and not offered:
        raise InputError(
            _(
                "The window needs a display, and there is none. Run this on a desktop or over ssh -X, "
                "or use the commands that `workbench --help` lists."
            )
        )
