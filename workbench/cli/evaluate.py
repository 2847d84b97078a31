"""`workbench evaluate`: the utility and fairness of models trained on a release."""

from functools import partial
from typing import Annotated

import typer

from workbench.cli import report_options as reports
from workbench.cli.exit_codes import UNMET
from workbench.cli.options import Project, option
from workbench.cli.output import AsJson, print_block, print_json, print_notices, say
from workbench.cli.progress import abort_on_interrupt, show_progress
from workbench.core.i18n.translation import _
from workbench.data.sources.tidying import tidy_name
from workbench.evaluation import figure_tables, sentences
from workbench.evaluation.evaluator import DEFAULT_COST, Evaluator
from workbench.evaluation.results import Evaluation, VariantKind
from workbench.evaluation.utility_curve import CurveParameter, UtilityCurve
from workbench.project.file.loading import load_project, read_data
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.budget import Budget
from workbench.project.settings.prediction import Learner
from workbench.report.writing import release_files, write_usefulness_report

HELP = _("Compare models trained on the original, the release and a synthetic table. Nothing is spent.")


def command(
    project: Project,
    target: Annotated[str | None, option("COL", _("The column to predict."))] = None,
    group: Annotated[str | None, option("COL", _("The column whose groups are compared."))] = None,
    model: Annotated[Learner | None, typer.Option(help=_("What is trained; logistic if not given."))] = None,
    epsilon: Annotated[float, option("E", _("The ε of the simulated synthetic table."))] = float(
        DEFAULT_COST.epsilon
    ),
    delta: Annotated[float, option("D", _("The δ of the simulated synthetic table."))] = float(
        DEFAULT_COST.delta
    ),
    against: Annotated[
        CurveParameter | None, typer.Option(help=_("Also show the figures as this moves."))
    ] = None,
    report: reports.ReportFile = None,
    as_json: AsJson = False,
) -> None:
    asked = {"target": target and tidy_name(target), "group": group and tidy_name(group), "model": model}
    settings = load_project(project).with_prediction(**{k: v for k, v in asked.items() if v is not None})
    cost = Budget.of(epsilon, delta)
    reports.check_report(report, release_files(settings, project))
    with abort_on_interrupt():
        with show_progress(_("Reading…")) as work:
            table = read_data(settings, project, work)
        print_notices(table.notices)
        evaluator, curve = Evaluator(PreparedTable(table), settings), None
        with show_progress(_("Training and testing…"), logged=True) as work:
            evaluation = evaluator.evaluate(cost, work)
        if against:
            with show_progress(_("Trying other values…"), logged=True) as work:
                curve = evaluator.curve(against, cost, work)
        print_notices(evaluation.all_notices())
        if report:
            reports.write_report(partial(write_usefulness_report, evaluation, curve, table, report))

    unmet = next(result.explanation for result in evaluation.results if result.kind is VariantKind.RELEASE)
    if as_json:
        error = {"error": unmet.text} if unmet else {}
        print_json(evaluation.summary() | (curve.summary() if curve else {}) | error)
    else:
        _print(evaluation, curve)
        reports.say_written(report)
    if unmet:
        raise typer.Exit(UNMET)


def _print(evaluation: Evaluation, curve: UtilityCurve | None) -> None:
    if evaluation.results[1].scores and (verdict := sentences.verdict(evaluation)):
        say(verdict.text)
        say(sentences.rule())
        say("")
    say(" ".join(sentences.method(evaluation)))
    for text in (*sentences.descriptions(evaluation), *(n.text for n in sentences.findings(evaluation))):
        say(text)
    for table in (
        figure_tables.overall(evaluation),
        figure_tables.attacks(evaluation),
        *figure_tables.by_group(evaluation),
    ):
        print_block(table)
    if curve:
        print_block(figure_tables.curve_table(curve))
        for text in sentences.missing_points(curve):
            say(text)
    say("")
    say(sentences.caveat())
