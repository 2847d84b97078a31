"""Saving and restoring the window's geometry, workspace, appearance, splitters and tabs."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QRect, QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QSplitter, QTabBar, QWidget

from workbench.gui.shell.layout_file import read_layout, write_layout
from workbench.gui.widgets.layouts import KEPT_PART, LAYOUT_NAME

# The Qt properties that hold a part's key in the layout file, and its state before restoring.
_KEY, _FIRST = "layout_key", "layout_first"
_Part = QSplitter | QTabBar
WINDOW_SIZE = 1366, 768

_TITLE_BAR = 50
_SMALLEST = QSize(400, 300)
# Of a window's top edge, this much must be on a screen for the user to take hold of it.
_GRIP = 200


class PartSaver(QObject):
    def __init__(self, window: QWidget, saved: dict[str, list[int]]) -> None:
        super().__init__(window)
        self._window, self._saved = window, saved

    def restore_parts(self, workspace: str, page: QWidget) -> None:
        """Gives each new part of a workspace's page its saved state, once the part is shown."""
        for part in _parts_of(page):
            if part.property(_KEY) is None:
                part.setProperty(_KEY, f"{workspace}/{part.property(LAYOUT_NAME)}")
                if part.isVisible():
                    self._restore(part)
                else:
                    part.installEventFilter(self)

    def reset(self) -> None:
        for part in _parts_of(self._window):
            if first := part.property(_FIRST):
                _arrange(part, first)
        self._saved.clear()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and isinstance(watched, _Part):
            watched.removeEventFilter(self)
            self._restore(watched)
        return False

    def _restore(self, part: _Part) -> None:
        part.setProperty(_FIRST, _state(part))
        if saved := self._saved.get(part.property(_KEY)):
            _arrange(part, saved)
        moved = part.splitterMoved if isinstance(part, QSplitter) else part.currentChanged
        moved.connect(partial(self._save, part))

    def _save(self, part: _Part, *_where: int) -> None:
        if part.isVisible() and min(state := _state(part)) >= 0:
            self._saved[part.property(_KEY)] = state


def _parts_of(place: QWidget) -> list[_Part]:
    return [part for part in place.findChildren(QWidget, KEPT_PART) if isinstance(part, _Part)]


def _state(part: _Part) -> list[int]:
    return part.sizes() if isinstance(part, QSplitter) else [part.currentIndex()]


def _arrange(part: _Part, state: list[int]) -> None:
    if isinstance(part, QSplitter):
        if len(state) == part.count() and any(state):
            part.setSizes(state)
    elif part.isTabEnabled(state[0]):
        part.setCurrentIndex(state[0])


class LayoutSaver:
    def __init__(self, window: QWidget, state_folder: Path | None) -> None:
        self._window, self._state_folder = window, state_folder
        self.saved = read_layout(state_folder)
        self.parts = PartSaver(window, self.saved.parts)

    def show_window(self) -> None:
        window, place = self._window, self.saved.place
        if place and _within_reach(QRect(*place)):
            window.setGeometry(*place)
            maximised = self.saved.maximised
        else:
            room = QGuiApplication.primaryScreen().availableSize()
            window.resize(QSize(*WINDOW_SIZE).boundedTo(room))
            # On a small screen the window is maximised, to leave room for its title bar.
            maximised = room.height() < WINDOW_SIZE[1] + _TITLE_BAR
        if maximised:
            window.showMaximized()
        else:
            window.showNormal()

    def save_appearance(self, appearance: str) -> None:
        self.saved.appearance = appearance
        write_layout(self._state_folder, self.saved)

    def save(self, workspace: str) -> None:
        place = self._window.normalGeometry()
        self.saved.place = [place.x(), place.y(), place.width(), place.height()]
        self.saved.maximised, self.saved.workspace = self._window.isMaximized(), workspace
        write_layout(self._state_folder, self.saved)

    def reset(self) -> None:
        self.saved.place, self.saved.maximised, self.saved.workspace = [], False, ""
        self._window.showNormal()
        self.show_window()
        self.parts.reset()
        write_layout(self._state_folder, self.saved)


def _within_reach(place: QRect) -> bool:
    """Whether a saved position is still usable. A screen may have been unplugged or replaced."""
    edge = QRect(place.x(), place.y(), place.width(), 1)
    return place.size().expandedTo(_SMALLEST) == place.size() and any(
        screen.availableGeometry().intersected(edge).width() >= _GRIP
        and place.size().boundedTo(screen.virtualSize()) == place.size()
        and place.top() + _SMALLEST.height() <= screen.availableGeometry().bottom()
        for screen in QGuiApplication.screens()
    )
