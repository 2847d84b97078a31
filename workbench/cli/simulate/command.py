"""`workbench simulate`: try differential privacy with simulated noise, which spends no budget."""

import secrets
from pathlib import Path
from typing import Annotated

import typer

from workbench.anonymize.anonymizer import Anonymizer
from workbench.cli.dp.options import GroupBy, Thresholded, Where
from workbench.cli.options import Project, option
from workbench.cli.output import AsJson
from workbench.cli.progress import show_progress
from workbench.cli.simulate.views import print_simulation, show_synthetic, show_training
from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, quoted
from workbench.dp.noise_distributions import BETA
from workbench.dp.publishing.plan import load_plan
from workbench.dp.simulation.composition import GROUP
from workbench.dp.simulation.parameters import RUNS, SimulationParameters, small_delta
from workbench.dp.simulation.simulator import SimulationRequest, SimulationView, Simulator
from workbench.dp.simulation.true_answer import existing_value
from workbench.dp.synthetic.plan import with_only_columns
from workbench.dp.training.methods import TrainingMethod
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.query import PlannedQuery, Query, RowFilter, Statistic

HELP = _(
    "Simulate differential privacy. It spends nothing and shows true values, so it is not for publishing."
)

_SYNTHETIC, _TRAINING = "synthetic", "training"
_VIEWS = (*(view.value for view in SimulationView), _SYNTHETIC, _TRAINING)
_OWN_FLAGS: dict[str, str] = {
    "--within": SimulationView.ACCURACY,
    "--plan": SimulationView.COMPOSITION,
    "--group-size": SimulationView.COMPOSITION,
    "--target": _TRAINING,
    "--group": _TRAINING,
    "--method": _TRAINING,
}
_HELP = {
    "epsilon": _("Smaller is more private and noisier. For training, repeat it for each, or leave it out."),
    "runs": _("How many answers to simulate, or for training how many models at each point."),
    "target": _("For training: the column to predict."),
    "group": _("For training: the column whose groups to compare."),
    "method": _("For training: one of {methods}. Repeat it for each; without it, all.").format(
        methods=", ".join(TrainingMethod)
    ),
    "view": _("What to show: {views}.").format(views=", ".join(_VIEWS)),
    "statistic": _("What to ask: {names}. A count, unless stated.").format(names=", ".join(Statistic)),
    "column": _("The column to ask about. For synthetic rows or training, repeat it for each to use."),
    "value": _("Count the rows that have this value in the column."),
    "figure": _("Which group or category to simulate. The fullest, unless stated."),
    "delta": _("For the Gaussian noise. One in a million, or less for a large table, unless stated."),
    "beta": _("The chance that an error may exceed its bound."),
    "within": _("For accuracy: the error that you could accept."),
    "plan": _(
        "For composition: a file of queries that share ε, as for `dp plan`. Without it, the project's list."
    ),
    "size": _("For composition: how many are in a group, such as a family. {size} unless stated.").format(
        size=GROUP
    ),
}


def command(
    project: Project,
    epsilons: Annotated[list[float] | None, option("E", _HELP["epsilon"], "--epsilon")] = None,
    view: Annotated[str, option("NAME", _HELP["view"])] = SimulationView.NOISE.value,
    statistic: Annotated[Statistic | None, option("NAME", _HELP["statistic"])] = None,
    columns: Annotated[list[str] | None, option("COL", _HELP["column"], "--column")] = None,
    value: Annotated[str | None, typer.Option(help=_HELP["value"])] = None,
    where: Where = None,
    group_by: GroupBy = None,
    thresholded: Thresholded = False,
    figure: Annotated[str | None, option("LABEL", _HELP["figure"])] = None,
    delta: Annotated[float | None, option("D", _HELP["delta"])] = None,
    runs: Annotated[int | None, option("N", _HELP["runs"])] = None,
    beta: Annotated[float | None, option("B", _HELP["beta"])] = None,
    within: Annotated[float | None, option("X", _HELP["within"])] = None,
    plan: Annotated[Path | None, option("FILE", _HELP["plan"])] = None,
    group_size: Annotated[int | None, option("N", _HELP["size"])] = None,
    target: Annotated[str | None, option("COL", _HELP["target"])] = None,
    group: Annotated[str | None, option("COL", _HELP["group"])] = None,
    methods: Annotated[list[TrainingMethod] | None, option("M", _HELP["method"], "--method")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help=_("To repeat a simulation."))] = None,
    as_json: AsJson = False,
) -> None:
    if view not in _VIEWS:
        problem = _("There is no view {name}.").format(name=quoted(view))
        raise InputError(f"{problem} {suggestion(view, _VIEWS)}")
    flags = {
        "--statistic": statistic,
        "--column": columns or None,
        "--value": value,
        "--where": where or None,
        "--group-by": group_by,
        "--thresholded": thresholded or None,
        "--figure": figure,
        "--within": within,
        "--plan": plan,
        "--group-size": group_size,
        "--target": target,
        "--group": group,
        "--method": methods or None,
    }
    _check_flags(view, [flag for flag, given in flags.items() if given is not None])
    seed = secrets.randbits(32) if seed is None else seed
    if view == _TRAINING:
        if beta is not None:
            raise _unused("--beta", view)
        if target is None:
            raise InputError(_("--view training needs the column to predict. Give it as --target."))
        options = columns or (), methods or (), epsilons or (), delta, runs, seed
        show_training(project, target, group, *options, as_json=as_json)
        return
    if within is not None:
        epsilons = epsilons or [1]
    if not epsilons or len(epsilons) > 1:
        raise InputError(_("--view {name} simulates one ε. Give --epsilon once.").format(name=view))
    column = columns[0] if columns and view != _SYNTHETIC else None
    if column is not None and columns != [column]:
        raise InputError(_("A question is about one column. Give --column once."))
    if value is not None and (column is None or statistic not in (None, Statistic.COUNT)):
        raise InputError(
            _("--value counts the rows that have it in --column. For any other filter, use --where.")
        )
    if column is not None and value is None and statistic is None and view != SimulationView.RESPONSES:
        raise InputError(_("Give --column with a --value to count, or with a --statistic."))
    settings = load_project(project)
    anonymizer = Anonymizer(read_data(settings, project))
    delta = small_delta(anonymizer.table.rows) if delta is None else delta
    params = SimulationParameters(
        epsilons[0], delta, RUNS if runs is None else runs, BETA if beta is None else beta, seed
    )
    if view == _SYNTHETIC:
        show_synthetic(
            anonymizer, with_only_columns(settings, columns) if columns else settings, params, as_json=as_json
        )
        return

    conditions = tuple(map(RowFilter.parse, where or ()))
    if column is not None and value is not None:
        conditions += (existing_value(anonymizer, settings, column, value),)
        column = None
    query = Query(statistic or Statistic.COUNT, column, conditions, group_by, thresholded)
    planned = tuple(load_plan(plan)) if plan else (PlannedQuery(query),)
    if all(given is None for flag, given in flags.items() if flag != "--group-size"):
        planned = settings.statistics.queries or planned
    size = GROUP if group_size is None else group_size
    with show_progress(_("Simulating…")) as work:
        request = SimulationRequest(
            SimulationView(view), settings, query, params, figure, within, planned, size
        )
        explored = Simulator(anonymizer).simulate(request, work)
    print_simulation(explored, params, as_json=as_json)


def _check_flags(view: str, given: list[str]) -> None:
    """Refuses a flag that the view would ignore, or the figures could pass for another question's."""
    for flag in given:
        if view != (needed := _OWN_FLAGS.get(flag, view)):
            raise InputError(_("{flag} goes with --view {name}. Add that.").format(flag=flag, name=needed))
        asks_question = flag != "--column" and flag not in _OWN_FLAGS
        whole_columns = asks_question and view in (SimulationView.RESPONSES, _SYNTHETIC, _TRAINING)
        if whole_columns or (view, flag) == (SimulationView.COMPOSITION, "--figure"):
            raise _unused(flag, view)
        if "--plan" in given and flag not in _OWN_FLAGS:
            raise InputError(
                _("With --plan, the questions come from the file. Leave out {flag}.").format(flag=flag)
            )


def _unused(flag: str, view: str) -> InputError:
    return InputError(_("--view {name} does not use {flag}. Leave it out.").format(flag=flag, name=view))
