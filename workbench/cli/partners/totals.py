"""The `workbench partners` steps of a total across sites, by secret sharing or homomorphic encryption."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.dp.options import Where
from workbench.cli.options import option
from workbench.cli.output import AsJson
from workbench.cli.partners.steps import NewSecret, Output, QuestionFile, Secret, run_step
from workbench.cli.read_options import NO_OPTIONS, with_read_options
from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.sources.named_tables import source_named
from workbench.data.sources.options import ReadOptions
from workbench.dp.cell_parser import with_decimal_mark
from workbench.dp.ledger.ledger import open_ledger
from workbench.dp.private_table import load_for_publishing, read_for_publishing
from workbench.partners.identify import identify
from workbench.partners.totals import encrypted, secret_sharing
from workbench.partners.totals.contribution import SiteInput
from workbench.partners.totals.question import USUAL_DECIMALS, TotalQuestion
from workbench.partners.totals.sites import make_site_key
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.query import RowFilter, Statistic
from workbench.project.settings.settings import Settings
from workbench.project.settings.statistics import Domain


class TotalKindOption(StrEnum):
    COUNT = "count"
    SUM = "sum"
    HISTOGRAM = "histogram"


What = Annotated[TotalKindOption, typer.Argument(help=_("What the sites add up."))]
Column = Annotated[str | None, option("COL", _("The column to ask about."), "--column")]
Categories = Annotated[
    list[str] | None, option("VALUE", _("A public category of a histogram. Give each."), "--category")
]
Bounds = Annotated[
    tuple[float, float] | None,
    option("LOW HIGH", _("Public bounds, for a sum or a histogram's bands."), "--bounds"),
]
Band = Annotated[float | None, option("WIDTH", _("How wide each band is."), "--band")]
Decimals = Annotated[int, option("N", _("The decimals of a sum."), "--decimals")]
Epsilon = Annotated[
    float | None, option("E", _("Have each site add noise, and spend this from its ledger."), "--epsilon")
]
Source = Annotated[
    Path, typer.Argument(help=_("Your data file or project. A question with an ε needs a project."))
]
OwnColumn = Annotated[str | None, option("COL", _("Your name for the question's column."), "--column")]


def site_key(
    name: Annotated[str, typer.Argument(help=_("Your site's name, as the others will see it."))],
    secret: NewSecret,
    output: Output,
    as_json: AsJson = False,
) -> None:
    run_step(lambda work: make_site_key(name, secret, output, work), as_json=as_json)


def total_ask(
    statistic: What,
    cards: Annotated[list[Path], typer.Argument(help=_("The card of each site."))],
    output: Output,
    column: Column = None,
    where: Where = None,
    category: Categories = None,
    bounds: Bounds = None,
    band: Band = None,
    decimals: Decimals = USUAL_DECIMALS,
    epsilon: Epsilon = None,
    as_json: AsJson = False,
) -> None:
    question = _make_question(statistic, column, where, category, bounds, band, decimals, epsilon)
    run_step(lambda work: secret_sharing.ask(question, cards, output, work), as_json=as_json)


@with_read_options(without=["date_order"])
def total_deal(
    file: Source,
    question: QuestionFile,
    secret: Secret,
    output: Output,
    column: OwnColumn = None,
    options: ReadOptions = NO_OPTIONS,
    as_json: AsJson = False,
) -> None:
    run_step(
        lambda work: secret_sharing.deal(
            _read_site_input(file, question, column, options, work), question, secret, output, work
        ),
        as_json=as_json,
    )


def total_add(
    question: QuestionFile,
    shares: Annotated[list[Path], typer.Argument(help=_("Each site's file of shares."))],
    secret: Secret,
    output: Output,
    as_json: AsJson = False,
) -> None:
    run_step(lambda work: secret_sharing.add(question, shares, secret, output, work), as_json=as_json)


def total_read(
    question: QuestionFile,
    subtotals: Annotated[list[Path], typer.Argument(help=_("Each site's subtotal."))],
    secret: Secret,
    as_json: AsJson = False,
) -> None:
    run_step(lambda work: secret_sharing.read(question, subtotals, secret, work), as_json=as_json)


def encrypted_ask(
    statistic: What,
    site: Annotated[list[str], option("NAME", _("A site that takes part. Give each."))],
    secret: NewSecret,
    output: Output,
    column: Column = None,
    where: Where = None,
    category: Categories = None,
    bounds: Bounds = None,
    band: Band = None,
    decimals: Decimals = USUAL_DECIMALS,
    epsilon: Epsilon = None,
    as_json: AsJson = False,
) -> None:
    question = _make_question(statistic, column, where, category, bounds, band, decimals, epsilon)
    run_step(lambda work: encrypted.ask(question, site, secret, output, work), as_json=as_json)


@with_read_options(without=["date_order"])
def encrypted_give(
    file: Source,
    question: QuestionFile,
    site: Annotated[str, option("NAME", _("Your site's name in the question."))],
    output: Output,
    column: OwnColumn = None,
    options: ReadOptions = NO_OPTIONS,
    as_json: AsJson = False,
) -> None:
    run_step(
        lambda work: encrypted.give(
            _read_site_input(file, question, column, options, work), question, site, output, work
        ),
        as_json=as_json,
    )


def encrypted_add(
    question: QuestionFile,
    tallies: Annotated[list[Path], typer.Argument(help=_("Each site's encrypted tally."))],
    output: Output,
    as_json: AsJson = False,
) -> None:
    run_step(lambda work: encrypted.add(question, tallies, output, work), as_json=as_json)


def encrypted_read(
    total: Annotated[Path, typer.Argument(help=_("The encrypted sum that you received."))],
    secret: Secret,
    as_json: AsJson = False,
) -> None:
    run_step(lambda work: encrypted.read(total, secret, work), as_json=as_json)


def _read_site_input(
    source: Path, question: Path, column: str | None, options: ReadOptions, cancel: TaskContext
) -> SiteInput:
    """Reads a site's data file or project. A question with an ε also opens the project's ledger."""
    asked = identify(question).question
    if source.suffix.lower() != ".toml":
        table = source_named(source).read(options, cancel)
        return SiteInput(table, Settings(table.origin.source, options), column=column)
    settings = load_for_publishing(source) if asked and asked.cost else load_project(source)
    stated = {name: value for name, value in vars(options).items() if value is not None}
    settings = replace(settings, read_options=replace(settings.read_options, **stated))
    if asked and asked.cost:
        table, ledger = read_for_publishing(settings, source, cancel), open_ledger(settings, source)
        # Only a decimal mark from the command line is public. The project's may come from the rows.
        settings = with_decimal_mark(settings, table.names, options.decimal)
        return SiteInput(table, settings, ledger, column, [source, ledger.path])
    return SiteInput(read_data(settings, source, cancel), settings, None, column, [source])


def _make_question(
    what: TotalKindOption,
    column: str | None,
    where: list[str] | None,
    categories: list[str] | None,
    bounds: tuple[float, float] | None,
    band: float | None,
    decimals: int,
    epsilon: float | None,
) -> TotalQuestion:
    domain = Domain(bounds, tuple(categories) if categories else None, band)
    conditions = tuple(map(RowFilter.parse, where or ()))
    return TotalQuestion(Statistic(what), column, conditions, domain, decimals, epsilon)
