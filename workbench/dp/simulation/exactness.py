"""The first question of a steward: what an answer of a given exactness costs, and what it looks like."""

from dataclasses import dataclass, replace
from typing import cast

from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.dp.simulation.accuracy import AccuracyCurve
from workbench.dp.simulation.parameters import SimulationParameters, small_delta
from workbench.dp.simulation.repeated_answers import RepeatedAnswers, simulate
from workbench.dp.simulation.simulator import SimulationRequest, SimulationView, Simulator
from workbench.project.settings.query import Query, Statistic
from workbench.project.settings.settings import Settings

_RUNS = 10_000


@dataclass(frozen=True, eq=False)
class Exactness:
    accuracy: AccuracyCurve
    # Simulated at the cost, where there is one.
    answers: RepeatedAnswers | None
    # The cost, unless it was worked out from the rows. A published ε is public, and would then tell of them.
    public_cost: float | None
    notices: tuple[Notice, ...]


def exactness(
    simulator: Simulator,
    settings: Settings,
    query: Query,
    wanted: float | None,
    rows: int,
    cancel: TaskContext = NEVER,
) -> Exactness:
    """Prices the answer's fullest figure. There is no δ, unless the query cannot do without one."""
    params = SimulationParameters(1, small_delta(rows) if query.thresholded else 0, _RUNS)
    request = SimulationRequest(SimulationView.ACCURACY, settings, query, params, wanted_error=wanted)
    explored = simulator.simulate(request, cancel)
    accuracy = cast(AccuracyCurve, explored.result)
    cost, figure = accuracy.cost, accuracy.figure
    answers = simulate(figure, replace(params, epsilon=cost)) if cost else None
    stated = explored.truth.settings.statistics == settings.statistics and (
        figure.bounds is None or figure.bounds == settings.column(query.column or "").domain.bounds
    )
    public = stated and query.statistic not in (Statistic.MEAN, Statistic.MEDIAN)
    return Exactness(accuracy, answers, cost if public else None, explored.truth.notices)
