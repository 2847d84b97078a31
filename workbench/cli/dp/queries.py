"""`workbench dp plan`, and `count`, `histogram`, `sum`, `mean` and `median`, each a plan of one query."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from workbench.cli.dp.options import Delta, DryRun, Epsilon, GroupBy, Output, Thresholded, Where
from workbench.cli.dp.output import (
    Destinations,
    abort_with_ledger_hint,
    balance,
    print_balance,
    print_entries,
)
from workbench.cli.options import Project, option
from workbench.cli.output import AsJson, print_json, print_notices, print_table, say
from workbench.cli.progress import show_progress
from workbench.cli.report_options import ReportFile
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.notices import notices_as_json
from workbench.dp.ledger.ledger import open_ledger
from workbench.dp.private_table import load_for_publishing, read_for_publishing
from workbench.dp.publishing.answers import NoiseUsed
from workbench.dp.publishing.entry_text import entry_summary
from workbench.dp.publishing.plan import QueryPlan, load_plan, make_plan
from workbench.dp.publishing.queries import publish
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery, Query, RowFilter, Statistic

HELP = {
    Statistic.COUNT: _("Publish a noisy count of the rows, or of those with a value in a column."),
    Statistic.HISTOGRAM: _("Publish a noisy count for each of a column's public categories or bands."),
    Statistic.SUM: _("Publish a noisy sum of a column, clamped to its public bounds."),
    Statistic.MEAN: _("Publish a noisy mean of a column, clamped to its public bounds."),
    Statistic.MEDIAN: _("Publish a noisy median of a column, within its public bounds."),
}
PLAN_HELP = _("Publish several queries that share a budget: all of them, or none.")
_PLAN_FILE_HELP = _("A TOML file with a [[query]] section for each. Without it, the project's own list.")


def command_for(statistic: Statistic) -> Callable[..., None]:
    def command(
        project: Project,
        epsilon: Epsilon,
        column: Annotated[str | None, option("COL", _("The column to ask about."))] = None,
        delta: Delta = 0,
        where: Where = None,
        group_by: GroupBy = None,
        thresholded: Thresholded = False,
        dry_run: DryRun = False,
        output: Output = None,
        report: ReportFile = None,
        as_json: AsJson = False,
    ) -> None:
        query = Query(statistic, column, tuple(map(RowFilter.parse, where or ())), group_by, thresholded)
        planned, budget = [PlannedQuery(query)], Budget.of(epsilon, delta)
        if result := _run_plan(project, planned, budget, output, report, dry_run=dry_run, as_json=as_json):
            print_json(result.pop("answers")[0] | result)

    return command


def plan_command(
    project: Project,
    epsilon: Epsilon,
    plan: Annotated[Path | None, typer.Argument(help=_PLAN_FILE_HELP)] = None,
    delta: Delta = 0,
    dry_run: DryRun = False,
    output: Output = None,
    report: ReportFile = None,
    as_json: AsJson = False,
) -> None:
    budget, planned = Budget.of(epsilon, delta), load_plan(plan) if plan else None
    if result := _run_plan(project, planned, budget, output, report, dry_run=dry_run, as_json=as_json):
        print_json(result)


def _run_plan(
    project: Path,
    planned: Sequence[PlannedQuery] | None,
    budget: Budget,
    output: Path | None,
    report: Path | None,
    *,
    dry_run: bool,
    as_json: bool,
) -> dict[str, Any] | None:
    """Publishes the queries, or else the project's. It prints the result, or with `as_json` returns it."""
    settings = load_for_publishing(project)
    if planned is None and not settings.statistics.queries:
        raise InputError(
            _("The project lists no query. Add one, or name a file of queries."),
            in_project='[[dp.query]] statistic = "count"',
        )
    plan = make_plan(settings, settings.statistics.queries if planned is None else planned, budget)
    destinations = Destinations.check(settings, project, output, report)
    ledger = open_ledger(settings, project)
    account = ledger.check(plan.cost)
    print_notices(notices := [*account.notices, *plan.notices])
    if dry_run and as_json:
        return {"answers": _expected_json(plan), **balance(account), **notices_as_json(notices)}
    if dry_run:
        _print_expected(plan)
        print_balance(account)
        return None

    with abort_with_ledger_hint():
        with show_progress(_("Drawing the answers…")) as work:
            published = publish(read_for_publishing(settings, project, work), plan, ledger, work)
        written = destinations.write_new(published)
    if as_json:
        answers = [entry_summary(entry) for entry in published.entries]
        return {"answers": answers, **balance(published.account), **notices_as_json(notices)}
    print_entries(published.account, published.entries, written)
    return None


def _expected_json(plan: QueryPlan) -> list[dict[str, Any]]:
    return [
        {
            "description": step.query.describe(),
            **{name: float(amount) for name, amount in vars(step.cost).items()},
            **vars(NoiseUsed.of(step.mechanism)),
            "expected_error": step.expected_error(),
        }
        for step in plan.steps
    ]


def _print_expected(plan: QueryPlan) -> None:
    message = _("This would spend {cost}, for {unit}. Nothing was spent.")
    say(message.format(cost=plan.cost.describe(), unit=plan.steps[0].unit.describe()))
    print_table(
        (_("Query"), _("Share"), _("Expected error (95 %)"), _("Noise")),
        (
            (s.query.describe(), s.cost.describe(), s.describe_error(), NoiseUsed.of(s.mechanism).describe())
            for s in plan.steps
        ),
    )
    print()
