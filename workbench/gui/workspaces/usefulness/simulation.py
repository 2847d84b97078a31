"""Simulate mode: each method of private training across ε. It shows true values, and spends nothing."""

from dataclasses import dataclass, replace

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, quoted, significant
from workbench.core.tasks import TaskContext
from workbench.dp.simulation.parameters import small_delta
from workbench.dp.training.methods import TrainingMethod
from workbench.evaluation.figure_tables import figure_table
from workbench.evaluation.private_training.comparison import (
    RUNS,
    MethodComparison,
    compare_methods,
    training_verdict,
)
from workbench.evaluation.private_training.simulator import TrainingSimulator, make_simulator
from workbench.gui.budget.state import StatisticsState
from workbench.gui.plots.chart import ChartPlot
from workbench.gui.shell.document import Document
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.grid import Grid
from workbench.gui.widgets.layouts import column_of, hbox
from workbench.gui.widgets.text import Label
from workbench.gui.workspaces.usefulness import measures, terms
from workbench.gui.workspaces.usefulness.evaluation_pane import AWAITED, EvaluationPane
from workbench.gui.workspaces.usefulness.figures import show_figures
from workbench.gui.workspaces.usefulness.task import predictors, target_of
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import Settings

_BASELINES = 2


@dataclass
class _ResumableRun:
    """A simulation that keeps its results so far, so that it can be resumed."""

    prepared: PreparedTable
    settings: Settings
    target: str
    columns: tuple[str, ...]
    simulator: TrainingSimulator | None = None
    so_far: MethodComparison | None = None

    @property
    def delta(self) -> float:
        return small_delta(self.prepared.table.rows)

    def run(self, cancel: TaskContext) -> MethodComparison:
        if self.simulator is None:
            group = self.settings.prediction.group
            self.simulator = make_simulator(
                self.prepared, self.settings, self.target, group, self.columns, cancel
            )
        return compare_methods(self.simulator, delta=self.delta, cancel=cancel, so_far=self.so_far)


class SimulationPane(EvaluationPane):
    topic = "usefulness.md#training-privately"

    def __init__(self, document: Document, state: StatisticsState) -> None:
        super().__init__()
        self._document, self._state = document, state
        self._run: _ResumableRun | None = None
        self._basis: object = None
        self._measure = 0
        self.measure = ChoiceBox(_("Figure to show"), _("What the plot and the table show."))
        self.measure.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.measure.setMinimumContentsLength(32)
        self.plot, self.grid, self.remark = ChartPlot(), Grid(_("Simulated figures")), Label(wrap=True)
        height = (len(TrainingMethod) + _BASELINES) * self.grid.verticalHeader().defaultSectionSize()
        self.grid.setFixedHeight(height + self.fontMetrics().height() + 10)
        content = column_of((self.plot, 1), self.grid, self.remark, spacing=4)
        top = hbox(Label(_("Figure to show")), self.measure, (self.runner, 1))
        self.lay_out(top, content)

        self.measure.chosen.connect(self._choose)
        for signal in (document.changed, state.left_out_changed):
            signal.connect(self.refresh)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        settings = self._document.settings
        try:
            target, columns = target_of(settings), predictors(settings, self._state)
        except InputError as error:
            self.clear(str(error))
            return
        stated = replace(settings.statistics, budget=None, ledger=None, queries=())
        basis = settings.columns, settings.person, stated, target, settings.prediction.group, columns
        if basis != self._basis:
            self.clear(AWAITED)
            self._basis, self._run = (
                basis,
                _ResumableRun(self._document.anonymizer, settings, target, columns),
            )
            self.runner.run(_("Simulating…"), self._run.run, self._take, self._finish)

    def clear(self, hint: str) -> None:
        self.runner.drop()
        self._basis = self._run = None
        self.verdict.hide()
        self.notices.show_notices([])
        self.measure.set_options([])
        self.measure.setEnabled(False)
        self.pages.show_hint(hint)

    def _choose(self, position: int) -> None:
        self._measure = position
        self._show()

    def _take(self, comparison: MethodComparison) -> None:
        if self._run:
            self._run.so_far = comparison
            self._show()

    def _finish(self, comparison: MethodComparison) -> None:
        self._take(comparison)
        self.verdict.show_notice(training_verdict(comparison))

    def _show(self) -> None:
        current = self._run
        if current is None or current.simulator is None or (comparison := current.so_far) is None:
            return
        offered = list(measures.measures(comparison))
        position = self._measure if self._measure < len(offered) else 0
        self.measure.set_options([(place, one.name, one.meaning) for place, one in enumerate(offered)])
        self.measure.set_value(position)
        self.measure.setEnabled(True)
        self.plot.subject = quoted(current.target)
        self.plot.draw(measures.picture(comparison, offered[position]))
        header = measures.header()
        table = figure_table("", header, measures.lines(comparison, offered[position]))
        show_figures(self.grid, table, [terms.PRIVATE_TRAINING, *[terms.INTERVAL] * len(header)])
        remark = _(
            "Each figure is from the middle one of {runs} models, at δ = {delta} where one is used. "
            "Choosing what to publish by them lets a little out that no ledger counts."
        )
        self.remark.setText(remark.format(runs=RUNS, delta=significant(current.delta)))
        self.notices.show_notices(current.simulator.notices)
        self.pages.show_content()
