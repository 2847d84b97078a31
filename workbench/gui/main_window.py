"""The window: which workspace is in view, and the commands that act on it."""

import os
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, TypeVar, cast

from PySide6.QtCore import QEvent, QMimeData, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from workbench.core.i18n.translation import _, number
from workbench.core.resources import sample_project
from workbench.gui.jobs import cancel_jobs
from workbench.gui.shell.appearance import AppearanceMenu
from workbench.gui.shell.commands import Commands
from workbench.gui.shell.files.recent import RecentLocations
from workbench.gui.shell.help_menu import ManualLauncher, show_about, show_definitions
from workbench.gui.shell.language_menu import LanguageMenu, fault_bars
from workbench.gui.shell.layout_saver import LayoutSaver
from workbench.gui.shell.page import WindowContext, WorkspacePage
from workbench.gui.widgets.dialogs import ask_for_folder
from workbench.gui.widgets.keyboard import FocusWatch, move_focus
from workbench.gui.widgets.layouts import vbox
from workbench.gui.widgets.messages import MessageBar
from workbench.gui.widgets.notices import Command
from workbench.gui.workspaces.release.page import ReleasePage

if TYPE_CHECKING:
    from workbench.data.table import DataTable
    from workbench.gui.workspaces.release.view import ReleaseView
    from workbench.project.settings.settings import Settings

SomePage = TypeVar("SomePage", bound=WorkspacePage)

# In the order of the bar: the package under workspaces/, the title and the explanation. The page of "audit"
# is workspaces.audit.page.AuditPage, and is imported only when it is first shown.
WORKSPACES: dict[str, tuple[str, str]] = {
    "release": (_("Release"), _("Make a release of a table that meets your thresholds.")),
    "audit": (_("Audit"), _("Measure how exposed the people in any file are, and attack it.")),
    "statistics": (_("Private statistics"), _("Explore and publish noisy answers and synthetic rows.")),
    "usefulness": (_("Usefulness"), _("Test models on a release, or train privately.")),
    "partners": (
        _("Partners"),
        _("Get answers across organisations by passing small files, with no rows exchanged."),
    ),
    "learn": (_("Learn"), _("Short lessons, each an experiment that ends in a challenge.")),
}


class MainWindow(QMainWindow):
    def __init__(self, state_folder: Path | None = None) -> None:
        """`state_folder` holds recent files, the layout and recovery copies. With None, nothing is stored."""
        super().__init__()
        self.setAcceptDrops(True)
        self.layout_saver, self.manual = LayoutSaver(self, state_folder), ManualLauncher(self)
        self.appearance = AppearanceMenu(self, self.layout_saver.saved.appearance)
        self.message = MessageBar()
        self.commands = Commands(self, list(WORKSPACES.values()))
        self.commands.view.insertMenu(self.commands.reset_layout, self.appearance)
        self.language = LanguageMenu(self, self.message, self._restart_arguments)
        self.menuBar().insertMenu(self.menuBar().actions()[-1], self.language)
        self._context = WindowContext(
            self, self.commands, self.message, RecentLocations(state_folder, self), state_folder
        )
        self._pages: dict[type[WorkspacePage], WorkspacePage] = {}
        self._stack = QStackedWidget()
        self.release = self.page(ReleasePage)
        self.welcome, self.offer = self.release.welcome, self.release.offer

        centre = QWidget()
        layout = vbox(*fault_bars(), self.offer, (self._stack, 1), on=centre, margins=0, spacing=0)
        # The message bar is at the bottom, so that showing it never moves a slider from under the pointer.
        layout.addWidget(self.message)
        self.setCentralWidget(centre)
        self._connect()
        self._list_recent()
        self._follow()
        self.welcome.open_file.setFocus()

    @property
    def workspace(self) -> "ReleaseView | None":
        return self.release.workspace

    @property
    def in_view(self) -> WorkspacePage:
        return cast(WorkspacePage, self._stack.currentWidget())

    def page(self, kind: type[SomePage]) -> SomePage:
        if kind not in self._pages:
            self._pages[kind] = page = kind(self._context)
            self._stack.addWidget(page)
            page.changed.connect(self._follow)
            page.open_requested.connect(self.open)
            page.repair_requested.connect(self._repair)
        return cast(SomePage, self._pages[kind])

    def show_page(self, kind: type[SomePage]) -> SomePage:
        self.commands.workspaces.setCurrentIndex(list(WORKSPACES).index(_workspace_of(kind)))
        return self.page(kind)

    def show_text_models(self) -> None:
        from workbench.gui.shell.text_models_dialog import TextModelsDialog

        dialog = TextModelsDialog(self)
        if self.workspace:
            # The release may have been refused for want of a model.
            dialog.finished.connect(self.workspace.live.refresh)
        dialog.open()

    def return_to_last_workspace(self) -> None:
        if (last := self.layout_saver.saved.workspace) in WORKSPACES:
            self.commands.workspaces.setCurrentIndex(list(WORKSPACES).index(last))

    def open(self, path: Path) -> None:
        """A table opens in the workspace in view, and a project or a partner's file where it belongs."""
        from workbench.data.sources.databases.address import url_in
        from workbench.partners.envelope import is_partners_file
        from workbench.project.arx.importing import is_arx_project
        from workbench.project.file.loading import is_project

        if self.in_view.command_state().reading:
            return
        if url := url_in(path):
            self.show_page(ReleasePage).open_server(url)
        elif _opens_in_audit(path):
            from workbench.gui.workspaces.audit.page import AuditPage

            self.show_page(AuditPage).open(path)
        elif is_partners_file(path):
            from workbench.gui.workspaces.partners.page import PartnersPage

            self.show_page(PartnersPage).open(path)
        else:
            (self.show_page(ReleasePage) if is_project(path) or is_arx_project(path) else self.in_view).open(
                path
            )

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _local_files(event.mimeData()):
            # Never accept a move, after which the file manager would delete the file.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            # Opening is deferred, so that a dialog does not block the program that the file came from.
            QTimer.singleShot(0, self, partial(self._open_dropped, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        # Release is asked last: it may save the project, which another workspace may still be writing.
        event.setAccepted(all(page.may_close() for page in reversed(self._pages.values())))
        if event.isAccepted():
            cancel_jobs(self)
            self.release.end_recovery()
            self.manual.close()
            self.layout_saver.save(list(WORKSPACES)[self.commands.workspaces.currentIndex()])

    def focusNextPrevChild(self, forwards: bool) -> bool:
        return move_focus(self, forwards)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            for page in self._pages.values():
                page.came_into_view()
        super().changeEvent(event)

    def _open_dropped(self, paths: list[Path]) -> None:
        if len(paths) == 1:
            self.open(paths[0])
        elif not self.in_view.command_state().reading:
            self.show_page(ReleasePage).open_linked(paths)

    def _connect(self) -> None:
        commands, files = self.commands, self._context.files
        commands.workspaces.currentChanged.connect(self._switch)
        commands.open_sample.triggered.connect(lambda: self.open(sample_project()))
        commands.connect_to_server.triggered.connect(lambda: self.show_page(ReleasePage).open_server())
        commands.audit_file.triggered.connect(self._audit_file)
        commands.audit_folder.triggered.connect(self._audit_folder)
        commands.audit_release.triggered.connect(self._audit_release)
        self.welcome.learn.clicked.connect(lambda: commands.workspaces.setCurrentIndex(len(WORKSPACES) - 1))
        commands.forget_recent.triggered.connect(files.forget)
        commands.quit.triggered.connect(self.close)
        commands.reset_layout.triggered.connect(lambda: self.layout_saver.reset())
        commands.manual.triggered.connect(lambda: self.manual.open(self.in_view))
        self.appearance.chosen.connect(self.layout_saver.save_appearance)
        # Some parts are made on demand. They exist by the time that the focus enters them.
        FocusWatch(self, commands.manual).moved.connect(self._restore_layout)
        commands.terms.triggered.connect(self._show_terms)
        commands.about.triggered.connect(lambda: show_about(self))
        commands.text_models.triggered.connect(self.show_text_models)
        for action in commands.for_workspaces:
            action.triggered.connect(partial(self._act, action))
        files.changed.connect(self._list_recent)
        self.offer.fix_chosen.connect(
            lambda choice: choice.action is Command.RECOVER and self.show_page(ReleasePage)
        )

    def _act(self, action: QAction) -> None:
        if act := self.in_view.command_state().offered.get(action):
            act()

    def _restart_arguments(self) -> list[str]:
        """The command line that opens the same files and workspace again."""
        arguments = ["window", "--workspace", str(self.commands.workspaces.currentIndex())]
        document = self.workspace.document if self.workspace else None
        if document and (file := document.path):
            arguments.append(str(file.absolute()))
        elif document and document.settings.source and not document.linked:
            arguments.append(document.settings.source.describe())
        table = self.in_view.command_state().table
        if table and table.origin.path and not (document and table is document.table):
            arguments += ["--beside", str(table.origin.path.absolute())]
        return arguments

    def _show_terms(self) -> None:
        from workbench.gui.budget import terms as publishing
        from workbench.gui.shell import glossary
        from workbench.gui.workspaces.usefulness import terms as training

        show_definitions(self, _("Terms"), (*glossary.TERMS, *publishing.TERMS, *training.TERMS))

    def _audit_release(self) -> None:
        from workbench.gui.workspaces.audit.page import AuditPage

        self.show_page(AuditPage).audit_release(self.release)

    def _repair(self, table: "DataTable | None", settings: "Settings") -> None:
        if self.release.take_repair(table, settings):
            self.show_page(ReleasePage)

    def _audit_file(self) -> None:
        from workbench.gui.workspaces.audit.page import AuditPage

        self.show_page(AuditPage)
        self._act(self.commands.open)

    def _audit_folder(self) -> None:
        if path := ask_for_folder(self, _("Choose the folder to audit"), self._context.files.folder):
            self.open(path)

    def _switch(self, position: int) -> None:
        name = list(WORKSPACES)[position]
        kind = resolve_name(f"workbench.gui.workspaces.{name}.page:{name.title()}Page")
        self._stack.setCurrentWidget(self.page(kind))
        self._follow()
        self.in_view.came_into_view()

    def _follow(self) -> None:
        commands, command_state = self.commands, self.in_view.command_state()
        idle = not command_state.reading
        for part in (self._stack, self.offer, self.menuBar(), commands.workspaces):
            part.setEnabled(idle)
        for action in commands.for_workspaces:
            action.setEnabled(idle and command_state.offered.get(action) is not None)
        commands.connect_to_server.setEnabled(idle)
        commands.audit_release.setEnabled(idle and self.release.result is not None)
        commands.audit_button.setVisible(self.in_view is self.release and self.workspace is not None)
        commands.adapt_to(command_state.main, command_state.renamed, command_state.menus)
        product = _("Anonymization Workbench")
        self.setWindowTitle(f"{command_state.name}[*] — {product}" if command_state.name else product)
        # Qt sends the title to the window system at every call, whether or not it has changed.
        if command_state.modified != self.isWindowModified():
            self.setWindowModified(command_state.modified)
        caption = command_state.caption
        if not caption and (table := command_state.table):
            caption = _("{file} · rows: {rows} · columns: {columns}").format(
                file=table.origin.name, rows=number(table.rows), columns=number(len(table.columns))
            )
        commands.caption.setText(caption)
        self._restore_layout()

    def _restore_layout(self) -> None:
        self.layout_saver.parts.restore_parts(_workspace_of(type(self.in_view)), self.in_view)

    def _list_recent(self) -> None:
        paths = self._context.files.recent.paths()
        self.commands.set_recent(paths, self.open)
        self.welcome.set_recent(paths, self.open)


def _workspace_of(kind: type[WorkspacePage]) -> str:
    return kind.__module__.split(".")[-2]


def _opens_in_audit(path: Path) -> bool:
    from workbench.project.file.loading import is_project

    # A project is told first, so that it opens without waiting for the audit's modules.
    if is_project(path) and os.path.isfile(path):  # noqa: PTH113 (never raises)
        return False
    from workbench.auditing.decision.audit_file import is_saved_audit
    from workbench.auditing.folder.folder_input import is_folder

    return is_saved_audit(path) or is_folder(path)


def _local_files(payload: QMimeData) -> list[Path]:
    urls = payload.urls()
    return [Path(url.toLocalFile()) for url in urls] if all(url.isLocalFile() for url in urls) else []
