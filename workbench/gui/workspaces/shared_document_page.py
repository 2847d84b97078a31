"""The base page of the workspaces that spend a budget on the Release workspace's document."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from PySide6.QtGui import QShowEvent

from workbench.core.i18n.translation import _
from workbench.core.resources import sample_project
from workbench.gui.jobs import cancel_jobs
from workbench.gui.shell.page import CommandState, WindowContext, WorkspacePage
from workbench.gui.shell.welcome import SharedDocumentWelcome
from workbench.gui.widgets.text import make_action
from workbench.gui.workspaces.release.page import ReleasePage

if TYPE_CHECKING:
    from workbench.gui.budget.two_mode_view import TwoModeView
    from workbench.gui.shell.document import Document

View = TypeVar("View", bound="TwoModeView[Any]")


class SharedDocumentPage(WorkspacePage, Generic[View]):
    def __init__(self, context: WindowContext, welcome: SharedDocumentWelcome, export_text: str) -> None:
        super().__init__(context)
        self.workspace: View | None = None
        self._document: Document | None = None
        self._release = cast(ReleasePage, context.window.findChild(ReleasePage))
        self.welcome = welcome
        welcome.open_file.clicked.connect(context.commands.open.trigger)
        welcome.open_sample.clicked.connect(lambda: self.open(sample_project()))
        self.addWidget(welcome)
        self._release.changed.connect(self._follow)
        explanation = _("Write the answers that are chosen in the ledger, under Publish.")
        self.export_action = make_action(self, export_text, explanation, context.commands.export.trigger)

    def make_workspace(self, document: "Document") -> View:
        """Builds the view. It is called on first showing, so that the window opens no slower."""
        raise NotImplementedError

    def command_state(self) -> CommandState:
        """Release's commands on the project, and in Publish mode those on the ledger's answers."""
        commands, state, view = self.context.commands, self._release.command_state(), self.workspace
        on_project = commands.open, commands.save, commands.save_as, commands.undo, commands.redo
        offered = {action: state.offered.get(action) for action in on_project}
        publishing = view and view.publishing
        if publishing and publishing.can_write:
            offered |= {commands.export: publishing.export, commands.report: publishing.report}
        reading = state.reading or bool(view and view.publish and view.publish.publisher.jobs.busy)
        self.export_action.setEnabled(commands.export in offered and not reading)
        renamed = {commands.export: _("&Export answers…"), commands.report: _("Re&port on answers…")}
        # Publish mode shows no true value, and the number of rows in the caption is one.
        table = None if publishing else state.table
        return CommandState(
            self.export_action, offered, renamed, (), reading, state.name, state.modified, table
        )

    def may_close(self) -> bool:
        pane = self.workspace and self.workspace.publish
        return not pane or pane.may_close()

    def came_into_view(self) -> None:
        if self.workspace:
            self.workspace.watch.read()

    def open(self, path: Path) -> None:
        self._release.open(path)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        document = self._release.workspace.document if self._release.workspace else None
        if (
            document
            and self.isVisible()
            and document.settings.name != document.settings.showing_people().name
        ):
            # A budget is spent on people, so only their table is used. The new document comes here too.
            document.show_table(document.settings.person_table)
            return
        if (earlier := self.workspace) and self._document is not document:
            cancel_jobs(earlier)
            self.workspace = self._document = None
            self.removeWidget(earlier)
            earlier.deleteLater()
        if document and self.workspace is None and self.isVisible():
            self._document = document
            self.workspace = view = self.make_workspace(document)
            view.changed.connect(self.changed)
            self.addWidget(view)
            self.setCurrentWidget(view)
            view.setFocus()
        self.changed.emit()
