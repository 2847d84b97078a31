"""The controls of a simulation: the sliders, and the options of each view."""

import secrets
from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from workbench.core.i18n.translation import _, one_line
from workbench.dp.domain import queryable_columns
from workbench.dp.mechanisms import LEAST_EPSILON, MOST_EPSILON
from workbench.dp.noise_distributions import BETA
from workbench.dp.simulation.accuracy import AccuracyCurve
from workbench.dp.simulation.composition import GROUP, LARGEST_GROUP
from workbench.dp.simulation.parameters import (
    FEWEST_RUNS,
    LEAST_BETA,
    MOST_BETA,
    MOST_RUNS,
    SimulationParameters,
    small_delta,
)
from workbench.dp.simulation.simulator import SimulatedView, SimulationView
from workbench.dp.simulation.true_answer import TrueAnswer
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import paint_control_background
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.slider_box import SliderBox
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.privacy.roles import Role
from workbench.project.settings.query import Query, Statistic

_EPSILONS = (0.01, 0.02, 0.03, 0.05, 0.07, *(step / 10 for step in range(1, 21)), 2.5, 3, 4, 5, 6, 8, 10)
_DELTAS = tuple(float(f"1e-{power}") for power in range(9, 1, -1))
_RUNS = (100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000)
_BETAS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)

_DELTA = _(
    "δ is the chance that more leaks than ε promises. Gaussian noise needs it, and Laplace noise does not."
)
_RUNS_EXPLAINED = _("How many times the answer is simulated. Publishing gives a single one.")
_BETA = _("β is the chance that an error exceeds its bound: 0.05 gives a bound for 95 % of answers.")
_FIGURES_OFFERED = 500
ERRORS = tuple(float(f"{factor}e{power}") for power in range(-3, 6) for factor in (1, 2, 5))


class NoiseSliders(QWidget):
    moved = Signal()

    def __init__(self, rows: int) -> None:
        super().__init__()
        self._seed = secrets.randbits(32)
        limits = float(LEAST_EPSILON), float(MOST_EPSILON)
        self.epsilon = SliderBox(_("Privacy loss ε"), glossary.EPSILON, _EPSILONS, limits, start=1)
        self.delta = SliderBox(
            _("Chance of a leak δ"), _DELTA, _DELTAS, (_DELTAS[0], 0.5), start=small_delta(rows)
        )
        self.runs = SliderBox(_("Runs"), _RUNS_EXPLAINED, _RUNS, (FEWEST_RUNS, MOST_RUNS), start=10_000)
        self.beta = SliderBox(_("Failure probability β"), _BETA, _BETAS, (LEAST_BETA, MOST_BETA), start=BETA)
        self.delta.box.setFixedWidth(self.fontMetrics().horizontalAdvance("0.000000001") + 16)
        row = hbox(on=self, margins=(9, 4, 9, 5), spacing=16)
        for slider in (self.epsilon, self.delta, self.runs, self.beta):
            slider.edited.connect(self.moved)
            slider.setMaximumWidth(420)
            row.addWidget(slider, 100)
        self.more = QPushButton(_("&More settings"))
        self.more.setCheckable(True)
        self.more.setToolTip(tooltip(_("Shows δ, the number of runs and β, where the view uses them.")))
        self.more.toggled.connect(self._show)
        row.addStretch(1)
        row.addWidget(self.more)
        self._offered: Collection[str] = ()
        self._only: Collection[str] | None = None

    def parameters(self) -> SimulationParameters:
        epsilon, delta, runs, beta = (s.box.value() for s in (self.epsilon, self.delta, self.runs, self.beta))
        if self._only is not None and "delta" not in self._only:
            # With no δ to move, the Gaussian noise is left out.
            delta = 0
        return SimulationParameters(epsilon, delta, int(runs), beta, self._seed)

    def offer(self, names: Collection[str]) -> None:
        """`names` are the sliders, besides ε, that the view uses."""
        self._offered = names
        self._show()

    def keep_to(self, names: Collection[str]) -> None:
        """Shows these sliders besides ε, whatever the view, and no way to the others."""
        self._only = names
        self.more.hide()
        self._show()

    def _show(self) -> None:
        unfolded = self._offered if self.more.isChecked() else ()
        for name, slider in (("delta", self.delta), ("runs", self.runs), ("beta", self.beta)):
            slider.setVisible(name in (unfolded if self._only is None else self._only))

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_control_background(self)


class ViewOptions(QWidget):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        # None until the user chooses, which leaves the choice to the engine.
        self.chosen_figure: str | None = None
        self.wanted_error: float | None = None
        self._chosen_column: str | None = None
        self._listed: TrueAnswer | None = None
        self.subject = ElidedLabel(bold=True)
        self.figure = ChoiceBox(
            _("Figure"), _("The answer has several figures. This one is plotted.")
        ).shrinkable()
        self.column = ChoiceBox(_("Column"), _("The column whose values are randomised.")).shrinkable()
        explanation = _("The largest error that you could accept, in the answer's own units.")
        self.wanted = SliderBox(_("I need ±"), explanation, ERRORS, (0, 1e15), start=10, one_row=True)
        explanation = _("A group, such as a family, is protected less than each of its members.")
        sizes = range(1, 21)
        self.group = SliderBox(
            _("Group of"), explanation, sizes, (1, LARGEST_GROUP), start=GROUP, one_row=True
        )
        self.wanted.box.setFixedWidth(self.fontMetrics().horizontalAdvance("000000000") + 16)
        self._labels = {self.figure: Label(_("Figure")), self.column: Label(_("Column"))}
        row = hbox((self.subject, 1), on=self, margins=0)
        for box, label in self._labels.items():
            box.setFixedWidth(200)
            box.setStyleSheet("combobox-popup: 0")
            row.addWidget(label)
            row.addWidget(box)
        for slider in (self.wanted, self.group):
            slider.setFixedWidth(270)
            row.addWidget(slider)
        self.setMinimumHeight(self.wanted.sizeHint().height())
        self.figure.chosen.connect(self._choose_figure)
        self.column.chosen.connect(self._choose_column)
        self.wanted.edited.connect(self._want)
        self.group.edited.connect(self.changed)

    def forget(self) -> None:
        """Clears the choices, when the query changes."""
        self.wanted_error = self._chosen_column = None
        self.forget_figures()

    def forget_figures(self) -> None:
        self.chosen_figure = self._listed = None
        self.figure.set_options([])
        self.figure.setEnabled(False)

    def offer(self, view: SimulationView, query: Query) -> Query:
        """Shows the options that `view` takes, and returns the query that it is about."""
        split = query.group_by is not None or query.statistic is Statistic.HISTOGRAM
        shown = {
            self.figure: split and view not in (SimulationView.RESPONSES, SimulationView.COMPOSITION),
            self.column: view is SimulationView.RESPONSES,
        }
        for box, label in self._labels.items():
            box.setVisible(shown[box])
            label.setVisible(shown[box])
        self.wanted.setVisible(view is SimulationView.ACCURACY)
        self.group.setVisible(view is SimulationView.COMPOSITION)
        subjects = {
            SimulationView.RESPONSES: _("Every row gives one response, whatever the question's filter"),
            SimulationView.COMPOSITION: _(
                "The questions of your list, sharing the ε and δ above by their weights"
            ),
        }
        self.subject.setText(subjects.get(view) or query.describe())
        return (
            Query(Statistic.COUNT, self._offer_columns(query)) if view is SimulationView.RESPONSES else query
        )

    def follow(self, explored: SimulatedView) -> None:
        if isinstance(explored.result, AccuracyCurve):
            self.wanted.set_value(explored.result.wanted)
        if explored.figure is None:
            return
        if (truth := explored.truth) is not self._listed:
            self._listed = truth
            labels = map(truth.label, truth.fullest(_FIGURES_OFFERED))
            self.figure.set_options([(label, one_line(label), "") for label in labels])
        self.figure.setEnabled(True)
        self.figure.set_value(explored.figure.label)

    def _offer_columns(self, query: Query) -> str | None:
        settings, names = self._document.settings, self._document.table.names
        offered = queryable_columns(settings, names)
        wishes = (
            self._chosen_column,
            query.column,
            query.group_by,
            *settings.columns_with_role(Role.SENSITIVE, names),
            *offered,
        )
        name = next((wish for wish in wishes if wish in offered), None)
        self.column.set_options([(column, column, "") for column in offered])
        self.column.set_value(name)
        return name

    def _choose_figure(self, label: str) -> None:
        self.chosen_figure = label
        self.changed.emit()

    def _choose_column(self, name: str) -> None:
        self._chosen_column = name
        self.changed.emit()

    def _want(self, error: float) -> None:
        self.wanted_error = error
        self.changed.emit()
