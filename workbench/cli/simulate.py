"""`workbench simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.output import AsJson, print_json, print_notices, print_table, say
from workbench.dp.calibration import Guarantee, small_delta
from workbench.dp.simulation import RUNS, count_of, simulate_count
from workbench.errors import InputError
from workbench.notices import Notice
from workbench.project.loading import load_project, read_data
from workbench.release.anonymizer import Anonymizer
from workbench.translation import _, number

HELP = _("Simulate noisy answers to a count. It shows the true value, so it is not for publishing.")


def command(
    project: Annotated[Path, typer.Argument(help=_("The project file."))],
    epsilon: Annotated[float, typer.Option(metavar="E", help=_("Smaller is more private and noisier."))],
    column: Annotated[
        str | None, typer.Option(metavar="COL", help=_("Count only rows where this column…"))
    ] = None,
    value: Annotated[str | None, typer.Option(help=_("…has this value."))] = None,
    as_json: AsJson = False,
) -> None:
    if (column is None) != (value is None):
        raise InputError(_("Give --column and --value together, or neither to count all rows."))
    settings = load_project(project)
    table = read_data(settings, project)
    guarantee = Guarantee(epsilon, small_delta(table.rows))
    if column is None or value is None:
        true_value = table.rows
    else:
        true_value = count_of(Anonymizer(table).column(settings, column), value)
    simulation = simulate_count(true_value, guarantee)
    print_notices([Notice(_("This is a simulation that shows the true count. Do not publish it."))])

    mechanisms = {"laplace": simulation.laplace, "gaussian": simulation.gaussian}
    if as_json:
        drawn = {
            name: {**vars(noisy), "answers": noisy.answers.tolist()} for name, noisy in mechanisms.items()
        }
        print_json({"true_value": true_value, **vars(guarantee), **drawn})
        return
    message = _("{runs} simulated answers around the true count of {count}, at ε = {epsilon:g} for each row.")
    say(message.format(runs=number(RUNS), count=number(true_value), epsilon=epsilon))
    names = _("Laplace"), _("Gaussian, δ = {delta:g}").format(delta=guarantee.delta)
    print_table(
        (_("Noise"), _("Scale"), _("95 % within ±"), _("Lowest"), _("Highest")),
        (
            (
                name,
                *(
                    number(x, 2)
                    for x in (noisy.scale, noisy.error_95, min(noisy.answers), max(noisy.answers))
                ),
            )
            for name, noisy in zip(names, mechanisms.values(), strict=True)
        ),
    )
