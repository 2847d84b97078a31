"""The window's menus and toolbar."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QSizePolicy, QWidget

from workbench.gui.theme import Tone, icon
from workbench.gui.widgets.text import Line, button_text, tooltip
from workbench.translation import _

_Keys = QKeySequence.StandardKey


class Commands:
    """Holds the actions; the window says what they do."""

    def __init__(self, window: QMainWindow) -> None:
        self._bar = bar = window.menuBar()
        file, edit = bar.addMenu(_("&File")), bar.addMenu(_("&Edit"))
        self.open = _add(file, _("&Open…"), _Keys.Open, "folder-open-outline")
        self.recent = file.addMenu(_("Open &recent"))
        self.forget_recent = QAction(_("Clear this list"), window)
        self.open_sample = _add(file, _("Open the sa&mple"))
        file.addSeparator()
        self.reread = _add(file, _("&How the data is read…"))
        self.replace_data = _add(file, _("Use a &new extract…"))
        file.addSeparator()
        self.save = _add(file, _("&Save project"), _Keys.Save, "content-save-outline")
        self.save_as = _add(file, _("Save project &as…"), "Ctrl+Shift+S")
        self.export = _add(file, _("&Export release…"), "Ctrl+E", "export-variant")
        file.addSeparator()
        self.quit = _add(file, _("&Quit"), "Ctrl+Q")
        self.undo = _add(edit, _("&Undo"), _Keys.Undo, "undo")
        self.redo = _add(edit, _("&Redo"), _Keys.Redo, "redo")
        self._help = bar.addMenu(_("&Help"))
        self.terms = _add(self._help, _("&Terms"), _Keys.HelpContents)
        self.about = _add(self._help, _("&About"))

        toolbar = window.addToolBar(_("Main"))
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        toolbar.setIconSize(QSize(18, 18))
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toolbar.addActions([self.open, self.save])
        toolbar.addSeparator()
        toolbar.addActions([self.undo, self.redo])
        self.caption = Line(quiet=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.caption.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        toolbar.addWidget(self.caption)
        self.export_button = QPushButton(_("Export release…"))
        self.export_button.setToolTip(tooltip(_("Write the release, read it back and check it.")))
        self.export_button.setStyleSheet(
            "QPushButton { padding: 5px 16px; border-radius: 4px; font-weight: bold; color: white;"
            f" background: {Tone.AFTER.value[0]}; border: 1px solid {Tone.AFTER.value[0]} }}"
            "QPushButton:hover, QPushButton:focus { border-color: palette(text) }"
            "QPushButton:disabled { color: palette(placeholder-text); background: palette(window);"
            " border-color: palette(mid) }"
        )
        self.export_button.clicked.connect(self.export.trigger)
        self.export.enabledChanged.connect(self.export_button.setEnabled)
        toolbar.addWidget(self.export_button)
        margin = QWidget()
        margin.setFixedWidth(3)
        toolbar.addWidget(margin)
        self._borrowed: list[QMenu] = []

    def set_recent(self, paths: Sequence[Path], open_file: Callable[[Path], None]) -> None:
        for action in self.recent.actions():
            self.recent.removeAction(action)
            if action is not self.forget_recent:
                action.deleteLater()
        for position, path in enumerate(paths, 1):
            action = self.recent.addAction(f"&{position}  {button_text(str(path))}")
            action.triggered.connect(partial(open_file, path))
        self.recent.addSeparator()
        self.recent.addAction(self.forget_recent)
        self.recent.setEnabled(bool(paths))

    def set_workspace_menus(self, menus: list[QMenu]) -> None:
        for menu in self._borrowed:
            self._bar.removeAction(menu.menuAction())
        self._borrowed = menus
        for menu in menus:
            self._bar.insertMenu(self._help.menuAction(), menu)


def _add(menu: QMenu, text: str, keys: QKeySequence.StandardKey | str = "", picture: str = "") -> QAction:
    action = menu.addAction(text)
    if isinstance(keys, str):
        action.setShortcut(QKeySequence(keys))
    else:
        action.setShortcuts(keys)
    if picture:
        action.setIcon(icon(picture))
    return action
