"""The entry point of simulations. It computes one view of a query, and caches what the views share."""

import threading
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Protocol

from workbench.anonymize.anonymizer import Anonymizer, file_fingerprints
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.memo import Memo
from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.dp.publishing.advice import advice
from workbench.dp.simulation.accuracy import accuracy
from workbench.dp.simulation.clamping import clamping
from workbench.dp.simulation.composition import GROUP, QueryCosts, compose
from workbench.dp.simulation.description import SimulationDescription
from workbench.dp.simulation.figure import TrueFigure
from workbench.dp.simulation.neighbours import simulate_neighbours
from workbench.dp.simulation.parameters import SimulationParameters
from workbench.dp.simulation.randomised_response import Respondents, simulate_responses
from workbench.dp.simulation.repeated_answers import simulate
from workbench.dp.simulation.side_by_side import from_release, side_by_side
from workbench.dp.simulation.true_answer import TrueAnswer, truth_of
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery, Query, Statistic
from workbench.project.settings.settings import Settings


class SimulationView(StrEnum):
    NOISE = "noise"
    NEIGHBOURS = "neighbours"
    ACCURACY = "accuracy"
    CLAMPING = "clamping"
    RELEASE = "release"
    RESPONSES = "responses"
    COMPOSITION = "composition"


class SimulationResult(Protocol):
    def description(self) -> SimulationDescription: ...

    def summary(self) -> dict[str, Any]: ...


@dataclass(frozen=True)
class SimulationRequest:
    view: SimulationView
    settings: Settings
    # Randomised response looks only at its column, and composition only at `planned`.
    query: Query
    params: SimulationParameters
    # The label of the figure to simulate. None means the one with most rows.
    figure: str | None = None
    wanted_error: float | None = None
    planned: tuple[PlannedQuery, ...] = ()
    group: int = GROUP


@dataclass(frozen=True, eq=False)
class SimulatedView:
    result: SimulationResult
    truth: TrueAnswer
    # None where the view is not about one figure.
    figure: TrueFigure | None
    notices: tuple[Notice, ...]


class Simulator:
    """Runs simulations from any thread. It spends nothing, and never changes the settings."""

    def __init__(self, anonymizer: Anonymizer) -> None:
        self._anonymizer = anonymizer
        self._memo = Memo()
        self._working = threading.Lock()

    def simulate(self, request: SimulationRequest, cancel: TaskContext = NEVER) -> SimulatedView:
        with self._working:
            truth, params, figure = self._truth(request), request.params, None
            result: SimulationResult
            if request.view is SimulationView.COMPOSITION:
                inputs = truth.settings, truth.unit, request.planned
                listed = self._memo.reuse("list", inputs, lambda: QueryCosts.of(*inputs))
                result = compose(listed, params.budget, request.group)
            elif request.view is SimulationView.RESPONSES:
                people = self._memo.reuse(
                    "people", truth, lambda: Respondents.of(self._anonymizer.table, truth)
                )
                result = simulate_responses(people, params)
            else:
                position = self._memo.reuse(
                    "figure", (truth, request.figure), lambda: truth.position_of(request.figure)
                )
                figure, result = truth.figure(position), self._of_figure(request, truth, position, cancel)
        warnings = *advice(Budget(params.budget.epsilon)), *params.notices(self._anonymizer.table.rows)
        return SimulatedView(result, truth, figure, (*truth.notices, *warnings))

    def _of_figure(
        self, request: SimulationRequest, truth: TrueAnswer, position: int, cancel: TaskContext
    ) -> SimulationResult:
        figure, params, settings = truth.figure(position), request.params, request.settings
        match request.view:
            case SimulationView.NEIGHBOURS:
                return simulate_neighbours(figure, params)
            case SimulationView.ACCURACY:
                return accuracy(figure, params, request.wanted_error, cancel)
            case SimulationView.CLAMPING:
                return clamping(figure, params)
            case SimulationView.RELEASE:
                release = self._memo.reuse(
                    "release",
                    (figure, file_fingerprints(settings)),
                    lambda: from_release(self._anonymizer, settings, truth, position, cancel),
                )
                return side_by_side(release, params)
            case _:
                return simulate(figure, params)

    def _truth(self, request: SimulationRequest) -> TrueAnswer:
        query, slot = request.query, "truth"
        if request.view is SimulationView.COMPOSITION:
            query, slot = Query(Statistic.COUNT), "unit"
        elif request.view is SimulationView.RESPONSES:
            if query.column is None:
                raise InputError(_("Randomised response needs a column. Name one."))
            query, slot = Query(Statistic.HISTOGRAM, query.column), "responses"
        inputs = request.settings, query
        return self._memo.reuse(slot, inputs, lambda: truth_of(self._anonymizer, *inputs))
