"""The output of `workbench simulate`: one query's noise, synthetic rows, or private training compared."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from workbench.anonymize.anonymizer import Anonymizer
from workbench.cli.dp.synthesize import print_comparison
from workbench.cli.output import print_block, print_json, print_notices, print_table, say
from workbench.cli.progress import abort_on_interrupt, show_progress
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, number, percent, significant
from workbench.core.notices import Notice, notices_as_json
from workbench.dp.simulation.inferred_domains import infer_synthesis_domains
from workbench.dp.simulation.parameters import SimulationParameters, small_delta
from workbench.dp.simulation.simulator import SimulatedView
from workbench.dp.simulation.synthetic import simulate_synthesis
from workbench.dp.training.methods import TrainingMethod
from workbench.evaluation.accuracy_and_fairness import Scores
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.private_training.comparison import EPSILONS, RUNS, MethodComparison, compare_methods
from workbench.evaluation.private_training.simulator import make_simulator
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.settings import Settings

_MOST_RUNS = 100


def _simulation_notice() -> Notice:
    return Notice(_("This is a simulation that shows true values. Do not publish it."))


def print_simulation(explored: SimulatedView, params: SimulationParameters, *, as_json: bool) -> None:
    common, figure = _begin_output(params, list(explored.notices)), explored.figure
    if as_json:
        if figure:
            common |= {
                "figure": figure.label or None,
                "true_value": figure.true,
                "noiseless_value": figure.noiseless,
            }
        print_json(common | {"runs": params.runs, "beta": params.beta} | explored.result.summary())
        return
    description, terms = (
        explored.result.description(),
        f"ε = {significant(params.epsilon)}, δ = {significant(params.delta)}",
    )
    say(
        _("Simulation, internal: {terms}, for {unit}.").format(
            terms=terms, unit=explored.truth.unit.describe()
        )
    )
    if figure:
        say(": ".join(filter(None, (figure.query.describe(), figure.label))))
    say(description.sentence)
    print_block(description.table)


def show_synthetic(
    anonymizer: Anonymizer, settings: Settings, params: SimulationParameters, *, as_json: bool
) -> None:
    settings, notices = infer_synthesis_domains(anonymizer, settings)
    with show_progress(_("Simulating…")) as work:
        comparison = simulate_synthesis(anonymizer.table, settings, params.budget, params.seed, work)
    common = _begin_output(params, [*notices, *params.notices(anonymizer.table.rows)])
    if as_json:
        print_json(common | comparison.summary())
        return
    message = _(
        "Simulation, internal: synthetic rows at {cost} lie {distance} from the true table on average. "
        "A distance is the share of rows that would have to change."
    )
    say(message.format(cost=params.budget.describe(), distance=number(comparison.mean_distance)))
    print_comparison(comparison)


def _begin_output(params: SimulationParameters, notices: list[Notice]) -> dict[str, Any]:
    """Prints the notices, and returns the keys that every view has."""
    notices = [_simulation_notice(), *notices]
    print_notices(notices)
    return {"simulation": True, "epsilon": params.epsilon, "delta": params.delta, **notices_as_json(notices)}


def show_training(
    project: Path,
    target: str,
    group: str | None,
    columns: Sequence[str],
    methods: Sequence[TrainingMethod],
    epsilons: Sequence[float],
    delta: float | None,
    runs: int | None,
    seed: int,
    *,
    as_json: bool,
) -> None:
    runs = RUNS if runs is None else runs
    if not 1 <= runs <= _MOST_RUNS:
        raise InputError(
            _("For training, --runs is from 1 to {most}. Give a number in that range.").format(
                most=_MOST_RUNS
            )
        )
    settings = load_project(project)
    with abort_on_interrupt(), show_progress(_("Simulating…"), logged=True) as work:
        prepared = Anonymizer(read_data(settings, project, work))
        simulator = make_simulator(prepared, settings, target, group, columns, work)
        delta = small_delta(prepared.table.rows) if delta is None else delta
        comparison = compare_methods(
            simulator, methods or list(TrainingMethod), epsilons or EPSILONS, delta, runs, seed, work
        )
    notices = [_simulation_notice(), *simulator.notices]
    print_notices(notices)
    if as_json:
        print_json({"simulation": True, "runs": runs} | comparison.summary() | notices_as_json(notices))
        return
    message = _("Simulation, internal: for {unit}, at δ = {delta} where one is used. Held-out rows: {rows}.")
    say(
        message.format(
            unit=simulator.unit.describe(), delta=significant(delta), rows=number(comparison.majority.rows)
        )
    )
    _print_methods(comparison)


def _print_methods(comparison: MethodComparison) -> None:
    results = [(_("Not private"), "", comparison.non_private)]
    results += [(p.method.describe(), number(float(p.cost.epsilon)), p.typical) for p in comparison.points]
    models: list[tuple[str, str, Scores, Estimate | None]]
    models = [(_("Commonest class"), "", comparison.majority, None)]
    models += [(name, epsilon, r.scores, r.membership.attack.auc) for name, epsilon, r in results]
    grouped = bool(comparison.majority.groups)
    gaps = [_("Parity gap"), _("Odds gap")] if grouped else []
    print_table(
        [_("Model"), "ε", _("Prediction AUC"), _("Accuracy"), _("Balanced"), *gaps, _("Membership AUC")],
        ([name, epsilon, *_figures(scores), _figure(auc)] for name, epsilon, scores, auc in models),
    )
    if grouped:
        print_table(
            [_("Model"), "ε", _("Group"), _("Rows"), _("Accuracy"), _("Balanced")],
            (
                [name, epsilon, g.name, number(g.rows), _share(g.accuracy), _share(g.balanced_accuracy)]
                for name, epsilon, scores, _auc in models
                for g in scores.groups
            ),
        )


def _figures(scores: Scores) -> list[str]:
    gaps = [scores.demographic_parity_gap, scores.equalised_odds_gap] if scores.groups else []
    return [
        _figure(scores.auc),
        _share(scores.accuracy),
        _share(scores.balanced_accuracy),
        *map(_figure, gaps),
    ]


def _share(estimate: Estimate | None) -> str:
    return percent(estimate.value) if estimate else "–"


def _figure(estimate: Estimate | None) -> str:
    return number(estimate.value) if estimate else "–"
