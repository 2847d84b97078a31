"""Compare mode: the verdict, the datasets side by side, and the same figures as k or ε varies."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal

from workbench.core.errors import InputError
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.i18n.translation import _, quoted
from workbench.core.notices import Notice, warnings_among
from workbench.evaluation import sentences
from workbench.evaluation.evaluator import DEFAULT_COST, Evaluator
from workbench.evaluation.results import Evaluation, VariantKind
from workbench.evaluation.utility_curve import CurveParameter, UtilityCurve
from workbench.gui.budget.fields import BudgetFields
from workbench.gui.budget.ledger_watch import ledger_project
from workbench.gui.plots.chart import ChartPlot
from workbench.gui.shell.document import Document
from workbench.gui.shell.files.writing import FileWriter
from workbench.gui.shell.page import WindowContext
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import hbox, keep_layout, split
from workbench.gui.workspaces.usefulness.charts import curve_picture
from workbench.gui.workspaces.usefulness.evaluation_pane import AWAITED, EvaluationPane
from workbench.gui.workspaces.usefulness.figures import EvaluationTabs, EvaluationText
from workbench.gui.workspaces.usefulness.task import target_of
from workbench.project.settings.budget import Budget
from workbench.project.settings.report import ReportDetails
from workbench.project.settings.settings import Settings
from workbench.report.writing import REPORT_FORMATS, check_report_path, release_files, write_usefulness_report


class ComparePane(EvaluationPane):
    # Emitted when `can_report` may have changed.
    changed = Signal()

    def __init__(self, context: WindowContext, document: Document) -> None:
        super().__init__()
        self._context, self._document = context, document
        # Set only while they match the page's controls. Either may still be incomplete.
        self.evaluation: Evaluation | None = None
        self.curve: UtilityCurve | None = None
        self._evaluator: Evaluator | None = None
        self._basis: object = None
        self._asked: tuple[Budget, CurveParameter] | None = None
        self.amount = BudgetFields(_("Synthetic table: ε"), DEFAULT_COST)
        moved = [
            (CurveParameter.K, _("Plot against k"), CurveParameter.K.word),
            (CurveParameter.EPSILON, _("Plot against ε"), CurveParameter.EPSILON.word),
        ]
        self.against = ChoiceBox(_("Plot against"), _("What the plot varies."), moved)
        self.against.set_value(CurveParameter.K)
        # `UsefulnessView` places the summary among the cards at the left.
        self.figures, self.plot, self.summary = EvaluationTabs(), ChartPlot(), EvaluationText()
        self.plot.setMinimumHeight(160)
        self.plot.stamp = _("Internal: drawn from the original data")
        self.plot_pages = ContentOrHint(self.plot)
        both = split("comparison", Qt.Orientation.Vertical, {self.figures: 190, self.plot_pages: 300})
        keep_layout(self.figures.tabBar(), "figure_tabs")
        self.writer = FileWriter(context, self)
        top = hbox((self.amount, 4), self.against, (self.runner, 3))
        self.lay_out(top, both)

        for signal in (document.changed, self.amount.changed, self.against.chosen):
            signal.connect(self.refresh)
        for signal in (self.runner.changed, self.writer.jobs.busy_changed):
            signal.connect(self.changed)

    @property
    def can_report(self) -> bool:
        whole = self.evaluation is not None and len(self.evaluation.results) == len(VariantKind)
        return whole and not self.runner.running and not self.writer.jobs.busy

    def report(self) -> None:
        document = self._document
        near = ledger_project(document) or self._context.files.folder / f"{document.stem}.toml"
        suggested = near.with_name(f"{near.stem}-usefulness.pdf")
        check = partial(check_report_path, protected=release_files(document.settings, document.project))
        # Taken before the dialog, during which a changed file may restart the work. A paused curve is
        # omitted.
        evaluation, curve = self.evaluation, None if self.runner.paused else self.curve
        if evaluation and (path := self.writer.ask_path(_("Report"), suggested, REPORT_FORMATS, check)):
            work = partial(write_usefulness_report, evaluation, curve, document.table, path)
            self.writer.write(work, _("Wrote {path}.").format(path=path))

    def refresh(self) -> None:
        if not self.isVisible():
            return
        settings = self._document.settings
        if (basis := _basis(settings)) != self._basis or self._evaluator is None:
            self._basis, self._evaluator = basis, Evaluator(self._document.anonymizer, settings)
            self._asked = self.evaluation = None
        try:
            target_of(settings)
        except InputError as error:
            self.clear(str(error))
            return
        try:
            asked = self.amount.value(), list(CurveParameter)[self.against.currentIndex()]
        except InputError as error:
            self.explain(error.notice())
            return
        if asked != self._asked:
            self._start(self._evaluator, *asked)

    def _start(self, evaluator: Evaluator, cost: Budget, against: CurveParameter) -> None:
        """Starts the evaluation, and keeps in view the figures that the change does not affect."""
        earlier, self._asked = self._asked, (cost, against)
        if earlier is None or earlier[1] is not against or against is CurveParameter.EPSILON:
            self.curve = None
        if self.evaluation and earlier and earlier[0] != cost:
            self.evaluation = replace(self.evaluation, results=self.evaluation.results[:2])
        self._show()

        def go_on(evaluation: Evaluation) -> None:
            self._take(evaluation)
            work = partial(evaluator.curve, against, cost)
            self.runner.run(_("Trying other values…"), work, self._take_curve, self._take_curve)

        self.runner.run(_("Training and testing…"), partial(evaluator.evaluate, cost), self._take, go_on)

    def _take(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self._show()

    def _take_curve(self, curve: UtilityCurve) -> None:
        self.curve = curve
        self._show_curve()

    def clear(self, hint: str) -> None:
        self.runner.drop()
        self._asked = self.evaluation = self.curve = None
        self._show()
        self.pages.show_hint(hint)
        self.changed.emit()

    def _show(self) -> None:
        evaluation = self.evaluation
        self.summary.show_evaluation(evaluation)
        if verdict := evaluation and sentences.verdict(evaluation):
            self.verdict.show_notice(verdict)
        else:
            self.verdict.hide()
        if evaluation:
            self.figures.show_evaluation(evaluation)
            self.pages.show_content()
        else:
            self.pages.show_hint(AWAITED)
        self._show_curve()

    def _show_curve(self) -> None:
        notices = []
        if evaluation := self.evaluation:
            said = self.verdict.label.text() if len(evaluation.results) > 1 else None
            every = [*warnings_among(list(sentences.findings(evaluation))), *evaluation.all_notices()]
            notices = [notice for notice in every if not (said and notice.text.endswith(said))]
        if self.curve:
            notices += map(Notice, sentences.missing_points(self.curve))
            self.plot.subject = quoted(self._document.settings.prediction.target or "")
            self.plot.draw(curve_picture(self.curve))
            self.plot_pages.show_content()
        else:
            self.plot_pages.show_hint(_("The plot fills in once the three versions have been tested."))
        self.notices.show_notices(notices)


def _basis(settings: Settings) -> object:
    """Everything that the figures depend on, including the hierarchies' files."""
    plain = replace(settings, report=ReportDetails()).with_statistics(budget=None, ledger=None, queries=())
    return plain, [file_fingerprint(path) for path in release_files(plain, None)]
