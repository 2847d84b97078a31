"""The pane that the workspace opens on: how exact the answer must be, and what that costs."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.core.blocks import ChartSpec, bar_chart
from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Notice
from workbench.dp.simulation.description import best_guess
from workbench.dp.simulation.exactness import Exactness, exactness
from workbench.dp.simulation.simulator import Simulator
from workbench.gui.budget import terms
from workbench.gui.budget.state import StatisticsState
from workbench.gui.jobs import JobRunner
from workbench.gui.plots.chart import ChartPlot
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.layouts import column_of, hbox, vbox
from workbench.gui.widgets.notices import WORKING, NoticeBar, NoticeList
from workbench.gui.widgets.slider_box import SliderBox
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import icon
from workbench.gui.workspaces.statistics.explore import histograms
from workbench.gui.workspaces.statistics.explore.choices import ERRORS


class ExactnessPane(QWidget):
    # Emitted with the ε that the question needs, or None where that may not be carried into publishing.
    publishing_wanted = Signal(object)

    topic = "statistics.md"

    def __init__(self, document: Document, state: StatisticsState) -> None:
        super().__init__()
        self._document, self._state, self._simulator = document, state, Simulator(document.anonymizer)
        # None until the user chooses, which leaves the choice to the engine.
        self._wanted: float | None = None
        self.shown: Exactness | None = None
        self._jobs = JobRunner(self, on_failure=self._refuse)
        self.subject = ElidedLabel()
        title = _("19 times in 20, within ±")
        self.wanted = SliderBox(title, terms.ERROR, ERRORS, (0, 1e15), start=10, one_row=True)
        self.wanted.box.setFixedWidth(self.fontMetrics().horizontalAdvance("000000000") + 16)
        self.wanted.setMaximumWidth(620)
        self.verdict, self.meaning, self.notices = NoticeBar(bold=True), Label(wrap=True), NoticeList(1)
        self.answers, self.guesses = ChartPlot(), ChartPlot()
        self.pages = ContentOrHint(column_of(hbox((self.answers, 1), (self.guesses, 1), spacing=12)))
        self.pages.show_hint("")
        self.go_on = QPushButton(icon("arrow-right"), _("Go &on to publish it"))
        self.go_on.setMinimumHeight(32)
        self.go_on.setToolTip(
            tooltip(_("Adds the question to your list, and opens Publish. It spends nothing."))
        )
        vbox(
            Label(_("How exact must the answer be?"), bold=True, scale=1.4),
            self.subject,
            self.wanted,
            self.verdict,
            self.meaning,
            (self.pages, 1),
            self.notices,
            hbox(None, self.go_on),
            on=self,
            margins=(8, 6, 8, 4),
            spacing=9,
        )
        self.wanted.edited.connect(self._want)
        state.query_changed.connect(lambda: self._want(None))
        document.changed.connect(self._refresh)
        self.verdict.fix_chosen.connect(document.apply)
        self.go_on.clicked.connect(lambda: self.publishing_wanted.emit(self.shown and self.shown.public_cost))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._jobs.cancel()

    def _want(self, error: float | None) -> None:
        self._wanted = error
        self._refresh()

    def _refresh(self) -> None:
        self.shown = None
        if self.isVisible():
            document, query = self._document, self._state.query
            self.verdict.set_look(WORKING)
            asked = document.settings, query, self._wanted, document.table.rows
            self._jobs.submit(partial(exactness, self._simulator, *asked), self._present)

    def _present(self, shown: Exactness) -> None:
        self.shown, accuracy = shown, shown.accuracy
        subject = accuracy.figure.query.describe()
        if label := accuracy.figure.label:
            subject = _("{question}, shown for its largest group").format(question=subject)
            subject = labelled(subject, label)
        self.subject.setText(subject)
        self.wanted.set_value(accuracy.wanted)
        self.verdict.show_notice(accuracy.verdict())
        self.meaning.setText(" ".join(accuracy.meaning()))
        self.notices.show_notices(shown.notices)
        if shown.answers:
            self.answers.draw(_where_answers_fall(histograms.noise(shown.answers)[0]))
            self.guesses.draw(_guesses(shown.answers.params.epsilon))
            self.pages.show_content()
        else:
            self.pages.show_hint("")

    def _refuse(self, problem: Notice) -> None:
        self.subject.setText(self._state.query.describe())
        self.verdict.show_notice(problem)
        self.meaning.clear()
        self.notices.show_notices([])
        self.pages.show_hint("")


def _where_answers_fall(picture: ChartSpec) -> ChartSpec:
    """There is one kind of noise here, so its name is left out."""
    answers, *limits = picture.series
    series = [replace(answers, name=_("Simulated answers")), *limits]
    return replace(picture, title=_("Where the answer may fall"), series=series)


def _guesses(epsilon: float) -> ChartSpec:
    seen = {_("No answer"): 50, _("This answer"): 100 * best_guess(epsilon), _("No noise"): 100}
    axes = _("Having seen"), _("Right guesses, at most (%)")
    return bar_chart(
        _("Guessing about one person"), list(seen), {"": list(seen.values())}, *axes, highest=105
    )
