"""The interface between the window and a workspace."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from workbench.gui.shell.commands import Commands
from workbench.gui.shell.files.recent import RecentLocations
from workbench.gui.widgets.messages import MessageBar

if TYPE_CHECKING:
    from workbench.data.table import DataTable


@dataclass(frozen=True)
class WindowContext:
    """The parts of the window that every workspace uses."""

    window: QWidget
    commands: Commands
    message: MessageBar
    files: RecentLocations
    # The folder for what is stored between sessions, or None if nothing may be stored.
    state_folder: Path | None


@dataclass(frozen=True)
class CommandState:
    """What the window's title, menus and toolbar show for the workspace in view."""

    main: QAction
    # The handler of each enabled command. The other commands are disabled.
    offered: Mapping[QAction, Callable[[], object] | None]
    # Commands that have another name here.
    renamed: Mapping[QAction, str] = field(default_factory=dict)
    menus: tuple[QMenu, ...] = ()
    # True while a file is read. All commands are then disabled, as the document is about to be replaced.
    reading: bool = False
    name: str = ""
    modified: bool = False
    table: "DataTable | None" = None
    # What the header says, where it is about more than `table`.
    caption: str = ""


class WorkspacePage(QStackedWidget):
    """A workspace's page and command handler. It shows a welcome screen until something is opened."""

    # Emitted when `command_state()` may have changed.
    changed = Signal()
    # Emitted with a file that was chosen here but belongs in another workspace.
    open_requested = Signal(object)
    # Emitted with a table and the settings to release it under, or with None for the table open in Release.
    repair_requested = Signal(object, object)
    # What F1 opens: a page of the manual, perhaps with a heading, as in "audit.md#linkage".
    topic = "README.md"

    def __init__(self, context: WindowContext) -> None:
        super().__init__()
        self.context = context

    def command_state(self) -> CommandState:
        raise NotImplementedError

    def open(self, path: Path) -> None:
        raise NotImplementedError

    def open_chosen(self, path: Path) -> None:
        from workbench.auditing.decision.audit_file import is_saved_audit
        from workbench.partners.envelope import is_partners_file

        if is_partners_file(path) or is_saved_audit(path):
            self.open_requested.emit(path)
        else:
            self.open(path)

    def may_close(self) -> bool:
        raise NotImplementedError

    def came_into_view(self) -> None:
        """Called when the page is shown or the window is activated, since files may have changed."""

    def inputs(self) -> list[Path]:
        """The files that this workspace reads, which a saved plot must never overwrite."""
        table = self.command_state().table
        return [table.origin.path] if table and table.origin.path else []


def pages_around(widget: QWidget) -> list[WorkspacePage]:
    """The pages of the main window that `widget` belongs to, even through a dialog."""
    while parent := widget.parentWidget():
        widget = parent
    return list(widget.findChildren(WorkspacePage))
