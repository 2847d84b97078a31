"""One count answered three ways: truly, from the release, and a thousand times over with noise."""

import math
import secrets
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QComboBox

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.views.released_count import released_count
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, number, significant
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.values.type_inference import ParseOptions
from workbench.dp.mechanisms import LEAST_EPSILON, MOST_EPSILON
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.parameters import RUNS, SimulationParameters, small_delta
from workbench.dp.simulation.repeated_answers import RepeatedAnswers, simulate
from workbench.dp.simulation.true_answer import commonest_values
from workbench.gui.jobs import JobRunner
from workbench.gui.plots.base import StampedPlot, Swatch, legend, round_step
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.slider_box import SliderBox
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.live_release import LiveRelease
from workbench.privacy.roles import Role
from workbench.project.settings.settings import Settings

_EPSILON_STOPS = (0.05, *(step / 10 for step in range(1, 21)), 2.5, 3, 3.5, 4, 5, 6, 8, 10)
_VALUES_OFFERED = 500
_THREE_ANSWERS = _(
    "The true count, what the recipient would count in the release, and what differential privacy would "
    "answer instead. It adds random noise, so that no one row shows."
)


class NoiseCard(Card):
    topic = "window.md#the-views"

    def __init__(self, document: Document, live: LiveRelease) -> None:
        super().__init__(_("Noise: one count, three answers"), _THREE_ANSWERS)
        self._document, self._live = document, live
        # The least and the most that the release allows the count to be. None while that is not known.
        self.from_release: tuple[int, int] | None = None
        self._counting = JobRunner(self)
        self.simulation: RepeatedAnswers | None = None
        # The seed is fixed, so that moving ε stretches the histogram instead of reshuffling it.
        self._seed = secrets.randbits(32)
        self._offered: list[str] = []
        self._listed: tuple[str | None, ParseOptions | None] | None = None
        self._values: list[str] = []
        self._chosen_by_user = False
        self._jobs = JobRunner(self, on_failure=self._cannot_count)

        self.column, self.value = QComboBox(), QComboBox()
        picker = hbox(Label(_("Count")))
        for box, name in ((self.column, _("Column to count by")), (self.value, _("Value to count"))):
            box.setAccessibleName(name)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setStyleSheet("combobox-popup: 0")
            box.setMaxVisibleItems(16)
            picker.addWidget(box, 1)
        self.column.activated.connect(self._choose_column)
        self.value.activated.connect(self._ask)

        across = _("{runs} noisy answers to the count").format(runs=number(RUNS))
        self.plot = StampedPlot(across, across, _("Answers"))
        self.curves = {tone: pg.PlotCurveItem() for tone in (Tone.LAPLACE, Tone.GAUSSIAN)}
        for curve in self.curves.values():
            self.plot.view.addItem(curve)
        self.marker = self.plot.add_marker()
        self.laplace, self.gaussian = Label(), Label()
        self.band = pg.LinearRegionItem(movable=False)
        self.plot.view.addItem(self.band, ignoreBounds=True)
        self.true, self.released = Label(), ElidedLabel()
        self.released.explain(_("Suppressed rows are not counted. A group of values gives only a range."))
        exact = legend((Swatch(Tone.AFTER), self.released))
        exact.insertWidget(0, self.true)
        exact.setStretchFactor(self.released, 1)
        keys = legend(
            (Swatch(Tone.LAPLACE), self.laplace), (Swatch(Tone.GAUSSIAN, outline=True), self.gaussian)
        )
        keys.insertWidget(0, Label(_("With noise:")))
        keys.addStretch()
        limits = float(LEAST_EPSILON), float(MOST_EPSILON)
        self.epsilon = SliderBox("ε", glossary.EPSILON, _EPSILON_STOPS, limits, start=1, one_row=True)
        self.epsilon.edited.connect(self._simulate)

        self.body.addLayout(picker)
        self.body.addWidget(self.plot, 1)
        self.body.addLayout(exact)
        self.body.addLayout(keys)
        self.body.addWidget(self.epsilon)
        document.changed.connect(self._follow)
        # That signal comes once the release is drawn, so no slider step waits for the count.
        live.loses_changed.connect(self._count_released)
        self._follow()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and vars(self).get("simulation"):
            self._simulate()

    def _follow(self) -> None:
        settings, names = self._document.settings, self._document.table.names
        offered = [name for name in names if settings.column(name).shows_values]
        chosen = self.column.currentData()
        if not self._chosen_by_user:
            chosen = next(iter(settings.columns_with_role(Role.SENSITIVE, names)), None)
        if offered != self._offered or not self.column.count():
            self._offered = offered
            self.column.clear()
            self.column.addItem(_("All rows"), None)
            for name in offered:
                self.column.addItem(name, name)
        self.column.setCurrentIndex(offered.index(chosen) + 1 if chosen in offered else 0)
        self._list_values()

    def _choose_column(self) -> None:
        self._chosen_by_user = True
        self._list_values()

    def _list_values(self) -> None:
        name, settings = self.column.currentData(), self._document.settings
        listed = name, settings.column(name).reading if name else None
        if listed != self._listed:
            self._listed = listed
            self._jobs.submit(partial(_counts, self._document.anonymizer, settings, name), self._offer)

    def _offer(self, counts: list[tuple[str, int]]) -> None:
        chosen = self.value.currentText()
        self.value.clear()
        self._values = [value for value, _rows in counts]
        for value, rows in counts:
            self.value.addItem(f"= {value or _('(missing)')}" if self.column.currentData() else "", rows)
        self.value.setCurrentIndex(max(self.value.findText(chosen, Qt.MatchFlag.MatchExactly), 0))
        self.value.setVisible(self.column.currentData() is not None)
        self._ask()

    def _ask(self) -> None:
        self.from_release = None
        self._simulate()
        self._count_released()

    def _count_released(self) -> None:
        released = self._live.current.released if self._live.current else None
        if released is None or self._jobs.busy or not self._values:
            self._counting.cancel()
            self.released.setText(_("From the release: {count}").format(count="…"))
            return
        asked = self.column.currentData(), self._values[self.value.currentIndex()]
        count = partial(released_count, released.anonymizer, released.result, *asked)
        self._counting.submit(lambda _cancel: count(), self._show_released)

    def _show_released(self, found: tuple[int, int]) -> None:
        least, most = map(number, found)
        count = least if least == most else _("{low} to {high}").format(low=least, high=most)
        self.released.setText(_("From the release: {count}").format(count=count))
        if found != self.from_release:
            self.from_release = found
            self._place_marks()

    def _cannot_count(self, _problem: Notice) -> None:
        # The column's values do not fit its type, which the status line explains. Count all rows instead.
        self._chosen_by_user = True
        self.column.setCurrentIndex(0)
        self._list_values()

    def _simulate(self) -> None:
        if self.value.currentData() is None:
            return
        true = self.value.currentData()
        parameters = SimulationParameters(
            self.epsilon.box.value(), small_delta(self._document.table.rows), seed=self._seed
        )
        self.simulation = simulation = simulate(TrueFigure.of_count(true), parameters)
        bins = simulation.histograms()
        edges, (laplace, gaussian) = bins.edges, bins.counts
        fill = Tone.LAPLACE.tint(0.6)
        self.curves[Tone.LAPLACE].setData(
            edges, laplace, stepMode="center", fillLevel=0, brush=fill, pen=Tone.LAPLACE.colour
        )
        outline = pg.mkPen(Tone.GAUSSIAN.colour, width=2)
        self.curves[Tone.GAUSSIAN].setData(edges, gaussian, stepMode="center", pen=outline)

        key = {Tone.LAPLACE: FigureKind.LAPLACE.caption, Tone.GAUSSIAN: FigureKind.GAUSSIAN.caption}
        rows = list(zip(edges[:-1], edges[1:], laplace, gaussian, strict=True))
        counted = f"{self.column.currentText()} {self.value.currentText()}".strip()
        self.plot.subject = f"{counted} · ε = {number(parameters.epsilon)}"
        header = _("Answers from"), _("Answers up to"), *key.values()
        self.plot.set_numbers(TableBlock("", header, rows), key=key)

        self._bins = bins
        self._place_marks()
        self.marker.setValue(true)
        self.marker.label.setFormat(_("true: {count}").format(count=number(true)))
        self.true.setText(_("True: {count}").format(count=number(true)))

        laplace_error, gaussian_error = (number(noisy.errors.bound) for noisy in simulation.noisy.values())
        self.laplace.setText(_("Laplace ±{error}").format(error=laplace_error))
        self.gaussian.setText(_("Gaussian ±{error}").format(error=gaussian_error))
        explanation = _(
            "95 % of answers are this close to the true count. For one row added or removed, "
            "Laplace noise has scale {scale}; Gaussian noise has σ = {sigma} and also needs δ = {delta}."
        ).format(
            scale=number(simulation.noisy[FigureKind.LAPLACE].scale),
            sigma=number(simulation.noisy[FigureKind.GAUSSIAN].scale),
            delta=significant(parameters.delta),
        )
        for label in (self.laplace, self.gaussian):
            label.setToolTip(tooltip(explanation))

    def _place_marks(self) -> None:
        """The scale moves in big steps, so that a change of ε is seen as a change of width."""
        true, bins = self.value.currentData(), self._bins
        least, most = self.from_release or (true, true)
        reach = 20 * 3.0 ** math.ceil(math.log((bins.edges[-1] - true) / 20, 3))
        # One step wider for the release's count. Any more would squeeze the noise into a line.
        reach *= 3 if 0.9 * reach < max(true - most, least - true) < 3 * reach else 1
        self.plot.set_extent(true - reach, true + reach, float(max(each.max() for each in bins.counts)))
        step = round_step(reach / 2.5)
        ticks = range(math.ceil((true - 0.8 * reach) / step) * step, math.floor(true + 0.8 * reach) + 1, step)
        self.plot.set_ticks([(tick, number(tick)) for tick in ticks])
        self.band.setVisible(self.from_release is not None)
        self.band.setRegion((least, most))
        self.band.setBrush(Tone.AFTER.tint(0.15))
        for line in self.band.lines:
            line.setPen(Tone.AFTER.colour, width=2)


def _counts(
    anonymizer: Anonymizer, settings: Settings, name: str | None, _cancel: TaskContext
) -> list[tuple[str, int]]:
    if name is None:
        return [("", anonymizer.table.rows)]
    return commonest_values(anonymizer.column(settings, name), _VALUES_OFFERED)
