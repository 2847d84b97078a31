"""Answers the menus, questions and file dialogs that hold up the action that opened them."""

import re

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QLineEdit,
    QListView,
    QMenu,
    QMessageBox,
    QProgressDialog,
)

from tests.gui.monkey.exports import SUFFIXES, Export, LinkedExport
from workbench.gui.workspaces.release.linked.export_dialog import LinkedExportDialog

ONWARD = QMessageBox.StandardButton.Discard, QMessageBox.StandardButton.Yes
HOLDING_UP = QFileDialog, QMessageBox, QProgressDialog, LinkedExportDialog


def waiting_for_an_answer():
    """Or the dialog that a job has opened over it meanwhile, which must go first."""
    modal = QApplication.activeModalWidget()
    windows = QApplication.topLevelWidgets() if modal else ()
    held_up = any(isinstance(one, HOLDING_UP) and one.isVisible() for one in windows)
    return QApplication.activePopupWidget() or (modal if held_up else None)


class Answerer(QObject):
    def __init__(self, walk):
        super().__init__()
        self._walk, self._random = walk, walk.random
        self._look()

    def _look(self):
        # First, since an answer may itself be held up.
        QTimer.singleShot(8, self, self._look)
        asker = waiting_for_an_answer()
        if isinstance(asker, QMessageBox):
            self._reply(asker)
        elif isinstance(asker, QFileDialog):
            self._name_a_file(asker)
        elif isinstance(asker, LinkedExportDialog):
            self._name_a_folder(asker)
        elif isinstance(asker, QMenu):
            self._pick(asker)
        elif asker:
            self._walk.note(f"  {type(asker).__name__}: close")
            asker.close()

    def _reply(self, box):
        buttons = box.buttons()
        onward = [b for b in buttons if box.standardButton(b) in ONWARD]
        button = self._random.choice([*buttons, *onward, *onward])
        self._walk.note(f"  {box.text()[:70]!r}: {button.text()}")
        button.click()

    def _pick(self, menu):
        actions = [action for action in menu.actions() if action.isEnabled() and action.text()]
        if not actions or self._random.random() < 0.1:
            menu.close()
            return
        action = self._random.choice(actions)
        self._walk.note(f"  menu: {action.text()}")
        menu.setActiveAction(action)
        QTest.keyClick(menu, Qt.Key.Key_Return)

    def _name_a_folder(self, dialog):
        walk, space = self._walk, self._walk.window.workspace
        if dialog.problem.isVisible():
            dialog.reject()
            return
        path = walk.files.new_path("")
        walk.note(f"  {dialog.windowTitle()}: {path.relative_to(walk.files.folder)}")
        walk.exports.append(LinkedExport(path, space.live.linked, space.document.project))
        dialog.place.setText(str(path))
        dialog.confirm.click()

    def _name_a_file(self, dialog):
        walk, title = self._walk, dialog.windowTitle()
        if self._random.random() < 0.1 or dialog.fileMode() is QFileDialog.FileMode.Directory:
            walk.note(f"  {title}: Cancel")
            dialog.reject()
            return
        if title == "Export the release":
            path = walk.files.new_path(self._random.choice(SUFFIXES))
            walk.exports.append(Export.as_shown(walk.window.workspace, path))
        elif dialog.acceptMode() is QFileDialog.AcceptMode.AcceptSave:
            suffixes = re.findall(r"\*(\.\w+)", " ".join(dialog.nameFilters()))
            path = walk.files.new_path(self._random.choice(suffixes or [""]))
        else:
            path = walk.files.any_file() if "project" in title else walk.files.any_table()
        walk.note(f"  {title}: {path.relative_to(walk.files.folder)}")
        dialog.findChild(QListView, "listView").clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
