"""The Usefulness workspace: the task at the left, and Compare, Simulate or Publish at the right."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from workbench.core.i18n.translation import _
from workbench.gui.budget import modes
from workbench.gui.budget.modes import Mode, ModeSwitcher
from workbench.gui.budget.two_mode_view import TwoModeView
from workbench.gui.shell.document import Document
from workbench.gui.shell.page import WindowContext
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.usefulness.compare import ComparePane
from workbench.gui.workspaces.usefulness.figures import MethodCard
from workbench.gui.workspaces.usefulness.publish_pane import TrainingPane
from workbench.gui.workspaces.usefulness.simulation import SimulationPane
from workbench.gui.workspaces.usefulness.task import TaskCard
from workbench.project.settings.query import Query, Statistic

COMPARE = Mode(
    _("&Compare"),
    _("Train a model on the original, the release and a synthetic table, and test them alike."),
    _("INTERNAL · Measured on original rows. Spends nothing."),
    "scale-balance",
    Tone.QUIET,
    Qt.PenStyle.DotLine,
)
SIMULATE = replace(
    modes.EXPLORE,
    name=_("Si&mulate private training"),
    explanation=_("Try each method of private training at several ε, with simulated noise."),
)
PUBLISH = replace(modes.PUBLISH, name=_("Train and &publish"))


class UsefulnessView(TwoModeView[TrainingPane]):
    def __init__(self, context: WindowContext, document: Document) -> None:
        super().__init__(context, document, ModeSwitcher((COMPARE, SIMULATE, PUBLISH)))
        self.task, self.compare = TaskCard(document, self.state), ComparePane(context, document)
        # Made when it is first shown.
        self.simulation: SimulationPane | None = None
        self.method = MethodCard()
        self.lay_out({self.task: 0, self.method: 1, self.domains: 1}, width=330)
        self.setFocusProxy(self.task.target)

        self.task.columns.fix_chosen.connect(self.apply_fix)
        self.compare.fix_chosen.connect(self.apply_fix)
        self.compare.suggested.connect(self.task.show_suggestion)
        self.compare.changed.connect(self.changed)
        document.changed.connect(self._need_target)
        self._need_target()
        self.show_mode(COMPARE)

    @property
    def comparing(self) -> bool:
        return self.modes.mode is COMPARE

    def make_publishing_pane(self) -> TrainingPane:
        return TrainingPane(self.context, self.document, self.state, self.watch)

    def exploring_pane(self, mode: Mode) -> QWidget:
        if mode is COMPARE:
            return self.compare
        if self.simulation is None:
            self.simulation = SimulationPane(self.document, self.state)
            self.simulation.fix_chosen.connect(self.apply_fix)
        return self.simulation

    def show_mode(self, mode: Mode) -> None:
        # A suggestion comes from the rows, so only Compare shows it.
        self.task.show_suggestion(None)
        self.task.show_fields(private=mode is not COMPARE, tested=mode is not PUBLISH)
        (self.domains if mode is COMPARE else self.method).hide()
        (self.method if mode is COMPARE else self.domains).show()
        super().show_mode(mode)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pane = self.compare if self.comparing else self.simulation
        if event.key() == Qt.Key.Key_Escape and pane and pane.isVisible():
            pane.runner.pause()
        else:
            event.ignore()

    def _need_target(self) -> None:
        """Makes the target's histogram the current query, so that the card asks for its public values."""
        target = self.document.settings.prediction.target
        self.state.ask(Query(Statistic.HISTOGRAM, target) if target else Query(Statistic.COUNT))
