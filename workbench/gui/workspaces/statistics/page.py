"""What the window's commands do in the Private statistics workspace, which shares Release's document."""

from typing import TYPE_CHECKING

from workbench.core.i18n.translation import _
from workbench.gui.shell.document import Document
from workbench.gui.shell.page import WindowContext
from workbench.gui.shell.welcome import SharedDocumentWelcome
from workbench.gui.workspaces.shared_document_page import SharedDocumentPage

if TYPE_CHECKING:
    from workbench.gui.workspaces.statistics.view import StatisticsView


class StatisticsPage(SharedDocumentPage["StatisticsView"]):
    topic = "statistics.md"

    def __init__(self, context: WindowContext) -> None:
        purpose = _(
            "Say how exact a count or an average must be, see what that costs in privacy, and publish it."
        )
        welcome = SharedDocumentWelcome("chart-bell-curve", _("Private statistics"), purpose)
        super().__init__(context, welcome, _("Export answers…"))

    def make_workspace(self, document: Document) -> "StatisticsView":
        from workbench.gui.workspaces.statistics.view import StatisticsView

        view = StatisticsView(self.context, document)
        view.setFocusProxy(view.question.statistic)
        return view
