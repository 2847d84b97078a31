"""What the window's commands do in the Usefulness workspace, which shares Release's document."""

from dataclasses import replace
from typing import TYPE_CHECKING

from workbench.core.i18n.translation import _
from workbench.gui.shell.document import Document
from workbench.gui.shell.page import CommandState, WindowContext
from workbench.gui.shell.welcome import SharedDocumentWelcome
from workbench.gui.widgets.text import make_action
from workbench.gui.workspaces.shared_document_page import SharedDocumentPage

if TYPE_CHECKING:
    from workbench.gui.workspaces.usefulness.view import UsefulnessView


class UsefulnessPage(SharedDocumentPage["UsefulnessView"]):
    topic = "usefulness.md#how-the-versions-are-compared"

    def __init__(self, context: WindowContext) -> None:
        purpose = _("Find out whether the release is good enough for a prediction, and why.")
        super().__init__(
            context, SharedDocumentWelcome("scale-balance", _("Usefulness"), purpose), _("Export…")
        )
        explanation = _("Write what Compare shows as an internal report.")
        self._report = make_action(self, _("Report…"), explanation, context.commands.report.trigger)

    def command_state(self) -> CommandState:
        commands, state, view = self.context.commands, super().command_state(), self.workspace
        if view and view.publishing:
            return state
        report = view.compare.report if view and view.comparing and view.compare.can_report else None
        self._report.setEnabled(report is not None and not state.reading)
        offered = {**state.offered, commands.report: report}
        renamed = {commands.export: state.renamed[commands.export]}
        return replace(state, main=self._report, offered=offered, renamed=renamed)

    def may_close(self) -> bool:
        return super().may_close() and (self.workspace is None or self.workspace.compare.writer.may_abandon())

    def came_into_view(self) -> None:
        super().came_into_view()
        if self.workspace:
            self.workspace.compare.refresh()

    def make_workspace(self, document: Document) -> "UsefulnessView":
        from workbench.gui.workspaces.usefulness.view import UsefulnessView

        return UsefulnessView(self.context, document)
