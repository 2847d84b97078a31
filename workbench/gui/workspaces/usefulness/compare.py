"""Compare mode: the verdict, the datasets side by side, and the same figures as k or ε varies."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal

from workbench.core.errors import InputError
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice, Severity, warnings_among
from workbench.evaluation import sentences
from workbench.evaluation.evaluator import DEFAULT_COST, Evaluator
from workbench.evaluation.prediction_task import suggested_target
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
from workbench.gui.widgets.layouts import column_of, hbox
from workbench.gui.widgets.notices import SUCCESS
from workbench.gui.widgets.text import Label
from workbench.gui.workspaces.usefulness import terms
from workbench.gui.workspaces.usefulness.charts import curve_picture
from workbench.gui.workspaces.usefulness.evaluation_pane import AWAITED, EvaluationPane
from workbench.gui.workspaces.usefulness.figures import EvaluationTabs
from workbench.gui.workspaces.usefulness.task import target_of
from workbench.project.settings.budget import Budget
from workbench.project.settings.report import ReportDetails
from workbench.project.settings.settings import Settings
from workbench.report.writing import REPORT_FORMATS, check_report_path, release_files, write_usefulness_report


class ComparePane(EvaluationPane):
    # Emitted when `can_report` may have changed.
    changed = Signal()
    # Emitted with the column that is predicted while the user has chosen none, or with None.
    suggested = Signal(object)

    def __init__(self, context: WindowContext, document: Document) -> None:
        super().__init__()
        self._context, self._document = context, document
        # Set only while they match the page's controls. Either may still be incomplete.
        self.evaluation: Evaluation | None = None
        self.curve: UtilityCurve | None = None
        self._evaluator: Evaluator | None = None
        self._basis: object = None
        self._curve_begun = False
        self._asked: tuple[Budget, CurveParameter] | None = None
        self.amount = BudgetFields(_("Synthetic table: ε"), DEFAULT_COST)
        moved = [
            (CurveParameter.K, _("Plot against k"), CurveParameter.K.word),
            (CurveParameter.EPSILON, _("Plot against ε"), CurveParameter.EPSILON.word),
        ]
        self.against = ChoiceBox(_("Plot against"), _("What the plot varies."), moved)
        self.against.set_value(CurveParameter.K)
        self.measure = ChoiceBox(_("Figure to show"), _("What the plot shows."))
        self.measure.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToContents)
        self.plot = ChartPlot()
        self.plot.stamp = terms.STAMP
        self.plot_pages = ContentOrHint(self.plot)
        choices = hbox(self.measure, self.against, (self.amount, 1), spacing=12)
        self.curve_page = column_of(choices, (self.plot_pages, 1), margins=8)
        self.figures = EvaluationTabs(self.curve_page)
        self.writer = FileWriter(context, self)
        question = Label(_("Is the release good enough for this prediction?"), bold=True, scale=1.4)
        self.lay_out(hbox(question, (self.runner, 1), margins=(4, 4, 0, 4)), self.figures)

        for signal in (document.changed, self.amount.changed, self.against.chosen):
            signal.connect(self.refresh)
        self.figures.currentChanged.connect(self._go_on)
        self.figures.notices.fix_chosen.connect(self.fix_chosen)
        self.measure.chosen.connect(self._show_curve)
        for signal in (self.runner.changed, self.writer.jobs.busy_changed):
            signal.connect(self.changed)

    @property
    def can_report(self) -> bool:
        return self._is_whole and not self.runner.running and not self.writer.jobs.busy

    @property
    def _is_whole(self) -> bool:
        return self.evaluation is not None and len(self.evaluation.results) == len(VariantKind)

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
        if settings.prediction.target is None:
            settings = settings.with_prediction(target=suggested_target(self._document.anonymizer, settings))
            self.suggested.emit(settings.prediction.target)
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
            # The tabs stay in view, since they hold the box to correct.
            self.runner.drop()
            self._asked = self.curve = None
            self.plot_pages.show_hint(str(error))
            return
        if asked != self._asked:
            self._start(self._evaluator, *asked)

    def _start(self, evaluator: Evaluator, cost: Budget, against: CurveParameter) -> None:
        """Starts the evaluation, and keeps in view the figures that the change does not affect."""
        earlier, self._asked = self._asked, (cost, against)
        self.curve, self._curve_begun = None, False
        if self.evaluation and not (earlier and earlier[0] == cost):
            self.evaluation = replace(self.evaluation, results=self.evaluation.results[:2])
        self._show()

        def go_on(evaluation: Evaluation) -> None:
            self._take(evaluation)
            self._go_on()

        self.runner.run(_("Training and testing…"), partial(evaluator.evaluate, cost), self._take, go_on)

    def _go_on(self) -> None:
        """Begins the curve once it is looked at, since each of its points takes another search."""
        wanted = self.figures.currentWidget() is self.curve_page and not self._curve_begun
        if wanted and self._is_whole and self._evaluator and self._asked:
            self._curve_begun, (cost, against) = True, self._asked
            work = partial(self._evaluator.curve, against, cost)
            self.runner.run(_("Trying other values…"), work, self._take_curve, self._take_curve)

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
        if verdict := evaluation and sentences.verdict(evaluation):
            self.verdict.show_notice(verdict, SUCCESS if verdict.severity is Severity.INFO else None)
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
            notices = [*warnings_among(list(sentences.findings(evaluation))), *evaluation.all_notices()]
        if self.curve:
            notices += map(Notice, sentences.missing_points(self.curve))
            names, chosen = list(self.curve.figures()), self.measure.currentText()
            self.measure.set_options([(name, name, "") for name in names])
            self.measure.set_value(name := chosen if chosen in names else names[0])
            self.plot.subject = self.figures.chart.subject
            self.plot.draw(curve_picture(self.curve, name))
            self.plot_pages.show_content()
        else:
            self.plot_pages.show_hint(AWAITED)
        self.measure.setEnabled(self.curve is not None)
        self.figures.show_notices(notices)


def _basis(settings: Settings) -> object:
    """Everything that the figures depend on, including the hierarchies' files."""
    plain = replace(settings, report=ReportDetails()).with_statistics(budget=None, ledger=None, queries=())
    return plain, [file_fingerprint(path) for path in release_files(plain, None)]
