"""The Private statistics workspace: the question at the left, and Explore or Publish at the right."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QPushButton, QSpinBox, QWidget

from workbench.core.i18n.translation import _, percent
from workbench.dp.publishing.plan import total_for
from workbench.gui.budget import terms
from workbench.gui.budget.modes import EXPLORE, PUBLISH, Mode, ModeSwitcher
from workbench.gui.budget.state import StatisticsState
from workbench.gui.budget.two_mode_view import TwoModeView
from workbench.gui.shell.document import Document
from workbench.gui.shell.page import WindowContext
from workbench.gui.widgets.card import FormCard
from workbench.gui.widgets.grid import Grid, GridContents
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.workspaces.statistics.explore.exactness_pane import ExactnessPane
from workbench.gui.workspaces.statistics.explore.pane import ExplorePane
from workbench.gui.workspaces.statistics.publish_pane import PublishPane
from workbench.gui.workspaces.statistics.question import QuestionCard
from workbench.gui.workspaces.statistics.synthetic_simulation import SyntheticSimulation
from workbench.project.settings.budget import Budget

EXACTNESS = replace(
    EXPLORE,
    name=_("How ex&act?"),
    explanation=_("Say how exact the answer must be, and see what that costs."),
    icon_name="target",
)


class ListCard(FormCard):
    """The user's list of queries, with each one's weight. Selecting one makes it the current query."""

    def __init__(self, state: StatisticsState) -> None:
        super().__init__(_("My list"), terms.LIST)
        self._state = state
        self.grid = Grid(_("My list"))
        self.grid.setMinimumHeight(60)
        self.weight = QSpinBox(minimum=1, maximum=100)
        self.weight.setAccessibleName(_("Weight"))
        self.remove = QPushButton(_("Remove"))
        self.remove.setToolTip(tooltip(_("Take this query off the list. (Delete)")))
        self._weighing = Label(_("Weight")), self.weight
        for part in self._weighing:
            part.setToolTip(tooltip(terms.WEIGHT))
            self.header.addWidget(part)
        self.header.addWidget(self.remove)
        self.body.addWidget(self.grid)

        self.grid.selectionModel().selectionChanged.connect(self._choose)
        self.weight.valueChanged.connect(lambda weight: state.weigh(state.query, weight))
        self.remove.clicked.connect(self._remove)
        delete = QShortcut(Qt.Key.Key_Delete, self.grid, context=Qt.ShortcutContext.WidgetShortcut)
        delete.activated.connect(self._remove)
        state.list_changed.connect(self._show)
        state.query_changed.connect(self._mark)
        self._show()

    def _choose(self) -> None:
        for index in self.grid.selectionModel().selectedRows():
            self._state.ask(self._state.planned[index.row()].query)

    def _remove(self) -> None:
        self._state.remove([self._state.query])

    def _show(self) -> None:
        listed = zip(self._state.shares, self._state.planned, strict=True)
        rows = [(percent(float(share), 0), item.query.describe()) for share, item in listed]
        header, explained = (_("Share"), _("Query")), {0: terms.WEIGHT, 1: terms.LIST}
        self.grid.show_contents(
            GridContents(
                header, len(rows), lambda r, c: rows[r][c], explanations=explained, widest_column=150
            )
        )
        for part in self._weighing:
            part.setVisible(len(rows) > 1)
        self.remove.setVisible(bool(rows))
        if rows:
            self.pages.show_content()
        else:
            self.pages.show_hint(
                _("Add the questions that you mean to publish. They are saved with the project.")
            )
        self._mark()

    def _mark(self) -> None:
        queries = [item.query for item in self._state.planned]
        listed = self._state.query in queries
        self.weight.setEnabled(listed)
        self.remove.setEnabled(listed)
        if listed:
            self.grid.selectRow(row := queries.index(self._state.query))
            with QSignalBlocker(self.weight):
                self.weight.setValue(int(self._state.planned[row].weight))
        else:
            self.grid.clearSelection()


class StatisticsView(TwoModeView[PublishPane]):
    def __init__(self, context: WindowContext, document: Document) -> None:
        super().__init__(context, document, ModeSwitcher((EXACTNESS, EXPLORE, PUBLISH)))
        self._read_list()
        document.changed.connect(self._read_list)
        self.state.list_changed.connect(self._keep_list)
        self.question, self.list = QuestionCard(document, self.state), ListCard(self.state)
        self.synthetic = SyntheticSimulation(document, self.state, self.watch)
        self.exactness = ExactnessPane(document, self.state)
        self.explore = ExplorePane(document, self.state, self.synthetic)
        self.lay_out({self.question: 0, self.list: 2, self.domains: 3}, width=340)
        self.question.fix_chosen.connect(self.apply_fix)
        self.exactness.publishing_wanted.connect(self._go_on_to_publish)
        # It belongs to the view before it is first shown, so that it is deleted with it.
        self.explore.setParent(self)
        self.explore.hide()
        self.show_mode(EXACTNESS)

    def make_publishing_pane(self) -> PublishPane:
        return PublishPane(self.context, self.document, self.state, self.watch)

    def exploring_pane(self, mode: Mode) -> QWidget:
        return self.exactness if mode is EXACTNESS else self.explore

    def show_mode(self, mode: Mode) -> None:
        self.domains.setVisible(mode is not EXACTNESS)
        super().show_mode(mode)

    def _go_on_to_publish(self, epsilon: float | None) -> None:
        state = self.state
        state.add(state.query)
        self.switch_to(PUBLISH)
        if pane := self.publish:
            pane.tabs.setCurrentWidget(pane.queries)
            pane.queries.amount.epsilon.box.setFocus()
            if epsilon:
                pane.queries.amount.set_value(total_for(state.planned, state.query, Budget.of(epsilon)))

    def _read_list(self) -> None:
        self.state.set_list(self.document.settings.statistics.queries)

    def _keep_list(self) -> None:
        self.document.change(self.document.settings.with_statistics(queries=self.state.planned))
