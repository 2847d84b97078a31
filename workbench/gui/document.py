"""What is open in the window: a table, its settings and their history."""

import time
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.cancellation import Cancellation
from workbench.notices import Fix
from workbench.project.loading import is_project, load_project, read_data
from workbench.project.saving import save_project
from workbench.release.anonymizer import Anonymizer
from workbench.settings.privacy import Privacy
from workbench.settings.study import Settings
from workbench.shipped import sample_project
from workbench.tables.reading import read_table
from workbench.tables.table import Table

_STARTING_PRIVACY = Privacy(k=5, max_suppression_percent=5)
_GESTURE_SECONDS = 1.0


@dataclass(frozen=True)
class Opened:
    table: Table
    settings: Settings
    project: Path | None


def open_file(path: Path, cancel: Cancellation) -> Opened:
    path = path.absolute()
    if is_project(path):
        settings = load_project(path)
        return Opened(read_data(settings, path, cancel), settings, path)
    return Opened(read_table(path, cancel=cancel), Settings(path, privacy=_STARTING_PRIVACY), None)


class Document(QObject):
    changed = Signal()
    saved = Signal()

    def __init__(self, opened: Opened) -> None:
        super().__init__()
        self.table, self.settings, self.project = opened.table, opened.settings, opened.project
        self.anonymizer = Anonymizer(opened.table)
        self._saved_settings = opened.settings
        self._undo: list[Settings] = []
        self._redo: list[Settings] = []
        self._gesture: tuple[str | None, float] = None, 0.0

    @property
    def name(self) -> str:
        return self.project.name if self.project else self.table.origin.name

    @property
    def is_sample(self) -> bool:
        return self.project is not None and self.project.resolve() == sample_project()

    @property
    def modified(self) -> bool:
        # Playing with the sample's sliders is not work to be saved.
        if self.is_sample:
            return self.settings.columns != self._saved_settings.columns
        return self.settings != self._saved_settings

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def change(self, settings: Settings, gesture: str | None = None) -> None:
        """Changes of one `gesture` in quick succession, such as a drag, are undone together."""
        if settings == self.settings:
            return
        last, when = self._gesture
        if gesture is None or gesture != last or time.monotonic() - when > _GESTURE_SECONDS:
            self._undo.append(self.settings)
        self._redo.clear()
        self._become(settings, gesture)

    def apply(self, fix: Fix) -> None:
        self.change(self.settings.fixed(fix))

    def undo(self) -> None:
        if self._undo:
            self._redo.append(self.settings)
            self._become(self._undo.pop())

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self.settings)
            self._become(self._redo.pop())

    def save(self, path: Path) -> None:
        save_project(self.settings, path, self.project)
        self.project, self._saved_settings = path, self.settings
        self.saved.emit()

    def _become(self, settings: Settings, gesture: str | None = None) -> None:
        self.settings, self._gesture = settings, (gesture, time.monotonic())
        self.changed.emit()
