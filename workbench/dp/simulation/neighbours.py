"""Noisy answers on two neighbouring tables that differ as much as they can, which shows what ε means."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, percent
from workbench.data.grouping import Floats
from workbench.dp.publishing.advice import EXPLAINED_ABOVE
from workbench.dp.simulation.binning import BinnedAnswers, binned
from workbench.dp.simulation.description import SimulationDescription, amount, best_guess
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.parameters import SimulationParameters
from workbench.dp.simulation.repeated_answers import grain_of
from workbench.dp.simulation.simulated_noise import noisy_answers
from workbench.project.settings.query import Query, Statistic
from workbench.project.settings.statistics import Neighbours


@dataclass(frozen=True, eq=False)
class NeighbourOverlay:
    answers: tuple[Floats, Floats]
    bins: BinnedAnswers
    # How often a guess at the table, from one answer, was right; and the most that the guarantee allows.
    guessed: float
    allowed: float


@dataclass(frozen=True, eq=False)
class NeighbouringTables:
    params: SimulationParameters
    figures: tuple[TrueFigure, TrueFigure]
    overlays: dict[FigureKind, NeighbourOverlay]

    @property
    def captions(self) -> tuple[str, str]:
        unit = self.figures[0].unit
        if unit.neighbours is Neighbours.REPLACE:
            return (_("With one person") if unit.person else _("With one row")), _(
                "With another in its place"
            )
        return _("This table"), _("With one more person") if unit.person else _("With one more row")

    def description(self) -> SimulationDescription:
        one, other = (figure.noiseless for figure in self.figures)
        message = _(
            "The tables differ by {unit}, at its most extreme. From one answer, a guess at which table it "
            "came from is right up to {share} of the time."
        )
        epsilon = self.params.epsilon
        sentence = message.format(unit=self.figures[0].unit.describe(), share=percent(best_guess(epsilon)))
        if epsilon > EXPLAINED_ABOVE:
            sentence += " " + _("That is far better than a coin, so this ε protects little.")
        if one == other:
            sentence += " " + _("Here both have the same value, even without noise.")
        header = (
            _("Noise"),
            *self.captions,
            _("Table guessed right"),
            _("Limit in theory (a coin gets 50\u00a0%)"),
        )
        values = [amount(value, abs(one - other)) for value in (one, other)]
        rows = [
            (kind.caption, *values, percent(o.guessed), percent(o.allowed))
            for kind, o in self.overlays.items()
        ]
        explanations = {
            3: _("How often these runs let somebody who saw one answer tell which table it came from."),
            4: _("The most that ε allows any guess, but for the chance δ. A few runs may pass it by luck."),
        }
        return SimulationDescription(sentence, TableBlock("", header, rows, column_explanations=explanations))

    def summary(self) -> dict[str, Any]:
        drawn = {
            kind.value: {
                "guessed": o.guessed,
                "allowed": o.allowed,
                "answers": [a.tolist() for a in o.answers],
            }
            for kind, o in self.overlays.items()
        }
        return {"values": [figure.noiseless for figure in self.figures], **drawn}


def simulate_neighbours(figure: TrueFigure, params: SimulationParameters) -> NeighbouringTables:
    figures = figure.memo.reuse("neighbours", None, lambda: _worst_pair(figure))
    overlays = {}
    for stream, kind in enumerate(figure.kinds(params.delta)):
        mechanism = figure.mechanism(kind, params.budget)
        one, other = (
            noisy_answers(table, mechanism, params.runs, params.random(stream, 2, side))
            for side, table in enumerate(figures)
        )
        # The guess is by the side of the midpoint that an answer falls on.
        middle = (figures[0].noiseless + figures[1].noiseless) / 2
        if figures[0].noiseless == figures[1].noiseless:
            middle = float(one.mean() + other.mean()) / 2
        guessed = (1 + abs(float(np.mean(other > middle) - np.mean(one > middle)))) / 2
        delta = params.delta if kind is FigureKind.GAUSSIAN else 0
        bins = binned((one, other), figures[0].noiseless, grain_of(figure, mechanism))
        overlays[kind] = NeighbourOverlay((one, other), bins, guessed, best_guess(params.epsilon, delta))
    return NeighbouringTables(params, figures, overlays)


def _worst_pair(figure: TrueFigure) -> tuple[TrueFigure, TrueFigure]:
    """The two neighbouring tables that differ most. Under add-or-remove, the first is the table as it is."""
    unit, replaced = figure.unit, figure.unit.neighbours is Neighbours.REPLACE
    # What each of the unit's rows holds; None is a row outside this figure, or none.
    first: float | None = None
    second: float | None = 1
    if figure.bounds is None:
        if replaced and unit.person is None and figure.query == Query(Statistic.COUNT):
            first = 1
    elif figure.query.statistic is Statistic.SUM and replaced:
        low, high = figure.bounds
        first, second = low if low < 0 else None, high if high > 0 else None
    elif replaced:
        first, second = figure.bounds
    else:
        origin = 0 if figure.query.statistic is Statistic.SUM else figure.noiseless
        second = max(figure.bounds, key=lambda bound: abs(bound - origin))
    one, other = (
        figure.joined_by([] if value is None else [value] * unit.most_rows) for value in (first, second)
    )
    return one, other
