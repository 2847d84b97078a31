"""The window: opening, saving and exporting, around the workspace."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMessageBox, QStackedWidget, QVBoxLayout, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.commands import Commands
from workbench.gui.document import Document, Opened, open_file
from workbench.gui.help import show_about, show_terms
from workbench.gui.jobs import JobRunner, cancel_jobs
from workbench.gui.release.workspace import ReleaseWorkspace
from workbench.gui.theme import Tone, icon
from workbench.gui.welcome import Welcome
from workbench.gui.widgets.dialogs import ask_to_open, ask_to_save
from workbench.gui.widgets.notices import SUCCESS, WORKING, NoticeBar
from workbench.notices import Notice
from workbench.release.checks import Check
from workbench.release.export import export
from workbench.release.outcome import Outcome
from workbench.shipped import sample_project
from workbench.translation import _, listing, number

_Button = QMessageBox.StandardButton


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.workspace: ReleaseWorkspace | None = None
        self.setWindowIcon(icon("account-group", Tone.AFTER))
        self.setAcceptDrops(True)
        self._folder = Path.cwd()
        self._opening, self._exporting = JobRunner(self), JobRunner(self)

        self.message = NoticeBar(closable=True)
        self.welcome = Welcome()
        centre = QWidget()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        layout = QVBoxLayout(centre)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self._pages, 1)
        # At the bottom, so that its coming and going never moves a slider from under the pointer.
        layout.addWidget(self.message)
        self.setCentralWidget(centre)
        for jobs in (self._opening, self._exporting):
            jobs.failed.connect(self.message.show_notice)
            jobs.busy_changed.connect(self._follow)

        self.commands = commands = Commands(self)
        commands.open.triggered.connect(self._ask_open)
        commands.open_sample.triggered.connect(lambda: self.open(sample_project()))
        commands.save.triggered.connect(lambda: self._save())
        commands.save_as.triggered.connect(lambda: self._save(ask=True))
        commands.export.triggered.connect(self._ask_export)
        commands.quit.triggered.connect(self.close)
        commands.terms.triggered.connect(lambda: show_terms(self))
        commands.about.triggered.connect(lambda: show_about(self))
        self.welcome.open_file.clicked.connect(commands.open.trigger)
        self.welcome.open_sample.clicked.connect(commands.open_sample.trigger)
        self._follow()

    def open(self, path: Path) -> None:
        """What is open stays so until the new file has been read."""
        self.message.show_notice(Notice(_("Reading {file}…").format(file=path.name)), WORKING)
        self._opening.submit(partial(open_file, path), self._adopt)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_file(event.mimeData()):
            # Never a move, after which the file manager would delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _local_file(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self._may_abandon_export() and self._may_discard())
        if event.isAccepted():
            cancel_jobs(self)

    def _ask_open(self) -> None:
        filters = [_("Tables and projects (*.csv *.tsv *.txt *.toml)"), _("All files (*)")]
        if path := ask_to_open(self, _("Open a table or a project"), self._folder, filters):
            self.open(path)

    def _adopt(self, opened: Opened) -> None:
        self.message.hide()
        if not self._may_discard():
            return
        if self.workspace:
            cancel_jobs(self.workspace)
            self.workspace.setEnabled(False)
            self.commands.undo.triggered.disconnect()
            self.commands.redo.triggered.disconnect()
        document = Document(opened)
        self.workspace = workspace = ReleaseWorkspace(document)
        # It appears with its first answer: no empty panels flash, and making and drawing it are two
        # short pauses instead of one long one.
        self._pages.addWidget(workspace)
        workspace.live.answered.connect(self._reveal)
        workspace.live.slow.connect(self._reveal)
        if not document.is_sample and (source := opened.project or opened.settings.data):
            self._folder = source.parent
        self.commands.set_workspace_menus([workspace.columns.menu, workspace.hierarchy.menu])
        self.commands.undo.triggered.connect(document.undo)
        self.commands.redo.triggered.connect(document.redo)
        for signal in (document.changed, document.saved, workspace.live.outdated, workspace.live.answered):
            signal.connect(self._follow)
        document.changed.connect(self._dismiss_message)
        self._follow()

    def _reveal(self) -> None:
        if self.workspace is None or self._pages.currentWidget() is self.workspace:
            return
        self._pages.setCurrentWidget(self.workspace)
        self.workspace.columns.list.setFocus()
        for earlier in self._pages.findChildren(ReleaseWorkspace):
            if earlier is not self.workspace:
                earlier.deleteLater()

    def _follow(self) -> None:
        commands, workspace = self.commands, self.workspace
        document = workspace.document if workspace else None
        commands.save.setEnabled(document is not None)
        commands.save_as.setEnabled(document is not None)
        commands.undo.setEnabled(document is not None and document.can_undo)
        commands.redo.setEnabled(document is not None and document.can_redo)
        commands.export.setEnabled(bool(workspace and workspace.live.outcome) and not self._exporting.busy)
        product = _("Anonymization Workbench")
        self.setWindowTitle(f"{document.name}[*] — {product}" if document else product)
        if document:
            self.setWindowModified(document.modified)
            table = document.table
            caption = _("{file} · rows: {rows} · columns: {columns}")
            commands.caption.setText(
                caption.format(
                    file=table.origin.name, rows=number(table.rows), columns=number(len(table.columns))
                )
            )

    def _dismiss_message(self) -> None:
        if not (self._opening.busy or self._exporting.busy):
            self.message.hide()

    def _save(self, *, ask: bool = False) -> bool:
        if self.workspace is None:
            return False
        document = self.workspace.document
        path = document.project
        if ask or path is None or document.is_sample:
            suggested = self._folder / Path(document.name).with_suffix(".toml")
            path = ask_to_save(self, _("Save the project"), suggested, _("Projects (*.toml)"))
            if path is None:
                return False
        try:
            document.save(path)
        except WorkbenchError as error:
            self.message.show_notice(error.notice())
            return False
        self.message.show_notice(Notice(_("Saved the project as {path}.").format(path=path)), SUCCESS)
        return True

    def _ask_export(self) -> None:
        if self.workspace is None:
            return
        workspace, document = self.workspace, self.workspace.document
        suggested = self._folder / f"{Path(document.table.origin.name).stem}-release.csv"
        path = ask_to_save(self, _("Export the release"), suggested, _("CSV or TSV (*.csv *.tsv)"))
        if path is None:
            return
        # Taken after the dialog, during which an edit or another file may have arrived.
        if workspace is not self.workspace or (outcome := workspace.live.outcome) is None:
            self.message.show_notice(
                Notice(_("The release changed meanwhile, so nothing was written. Export again."))
            )
            return
        self.message.show_notice(Notice(_("Writing {file} and checking it…").format(file=path.name)), WORKING)
        protected = [document.project] if document.project else []
        self._exporting.submit(
            partial(export, outcome, path, protected), partial(self._exported, outcome, path)
        )

    def _exported(self, outcome: Outcome, path: Path, checks: list[Check]) -> None:
        message = _(
            "Exported {rows} rows to {path}. Read back, it meets {thresholds} (checked by {checkers})."
        )
        text = message.format(
            rows=number(outcome.rows_out),
            path=path,
            thresholds=outcome.settings.privacy.describe(),
            checkers=listing(sorted({check.checker for check in checks}, reverse=True)),
        )
        self.message.show_notice(Notice(text), SUCCESS)
        if self.workspace and self.workspace.live.outcome is outcome:
            self.workspace.tabs.show_export(outcome, checks)

    def _may_discard(self) -> bool:
        if self.workspace is None or not self.workspace.document.modified:
            return True
        question = _("Save your work on {file} as a project?").format(file=self.workspace.document.name)
        choice = self._ask(question, _Button.Save | _Button.Discard | _Button.Cancel)
        return choice == _Button.Discard or (choice == _Button.Save and self._save())

    def _may_abandon_export(self) -> bool:
        question = _("An export is still being checked. Quit without it?")
        return not self._exporting.busy or self._ask(question, _Button.Yes | _Button.No) == _Button.Yes

    def _ask(self, question: str, buttons: QMessageBox.StandardButton) -> int:
        box = QMessageBox(QMessageBox.Icon.Question, _("Anonymization Workbench"), question, buttons, self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        choice = box.exec()
        box.deleteLater()
        return choice


def _local_file(payload: QMimeData) -> Path | None:
    urls = payload.urls()
    return Path(urls[0].toLocalFile()) if len(urls) == 1 and urls[0].isLocalFile() else None
