"""Queries that share a budget: checked, priced and given their expected errors, all without the table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from workbench.core.errors import InputError, refuse_later_format, unreadable
from workbench.core.files.toml_text import parse_toml
from workbench.core.i18n.translation import _, labelled, number, quoted
from workbench.core.notices import Notice
from workbench.dp import mechanisms
from workbench.dp.cell_parser import decimal_mark_warnings
from workbench.dp.domain import bounds_of, check_condition, check_not_identifier, labels_of, read_as_numbers
from workbench.dp.mechanisms import CountMechanism, MeanMechanism, Mechanism, SumMechanism
from workbench.dp.median import MedianMechanism
from workbench.dp.noise_distributions import AdditiveNoise, usual_noise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.advice import advice
from workbench.project.file.query_keys import read_query
from workbench.project.file.section import TomlSection
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind, PlannedQuery, Query, Statistic
from workbench.project.settings.settings import Settings

MOST_CELLS = 10_000
# A mean's error falls with its number of rows, which is not public.
_EXAMPLE_ROWS = 1_000
_PLAN_FORMAT = 1


@dataclass(frozen=True)
class PricedQuery:
    """One query with its share of the budget and its mechanism, ready to be answered."""

    query: Query
    unit: PrivacyUnit
    cost: Budget
    mechanism: Mechanism
    # The public labels, without the leftover. Empty where there are none.
    groups: tuple[str, ...]
    categories: tuple[str, ...]

    def expected_error(self) -> float:
        """The 95 % error. A mean's is for a thousand rows, and a median's is a number of rows."""
        match self.mechanism:
            case CountMechanism(count=noise) | SumMechanism(total=noise):
                return noise.error()
            case MeanMechanism() as mean:
                return mean.expected_error(_EXAMPLE_ROWS)
            case MedianMechanism() as median:
                return median.rank_error()

    def describe_error(self) -> str:
        match self.mechanism:
            case CountMechanism(threshold=int(threshold)):
                message = _("± {error}; shows counts from {threshold} up")
                return message.format(error=error_text(self.expected_error()), threshold=number(threshold))
            case MeanMechanism():
                message = _("± {error} over {rows} rows; a tenth of that over ten times as many")
            case MedianMechanism():
                message = _("within {error} rows of the middle")
            case _:
                message = _("± {error}")
        return message.format(error=error_text(self.expected_error()), rows=number(_EXAMPLE_ROWS))


@dataclass(frozen=True)
class QueryPlan:
    settings: Settings
    steps: tuple[PricedQuery, ...]
    notices: tuple[Notice, ...]

    @property
    def cost(self) -> Budget:
        return sum((step.cost for step in self.steps), Budget())


def make_plan(settings: Settings, planned: Sequence[PlannedQuery], budget: Budget) -> QueryPlan:
    """Check the queries, and give each its share of the budget and its mechanism."""
    if not planned:
        raise InputError(_("The plan has no query. Add one."))
    unit, costs, steps = PrivacyUnit.of(settings), share_budget(planned, budget), []
    for item, cost in zip(planned, costs, strict=True):
        try:
            steps.append(_step(settings, item.query, unit, cost, item.noise or usual_noise(budget)))
        except InputError as error:
            raise InputError(labelled(item.query.describe(), error), *error.fixes) from None
    notices = advice(spent := sum(costs, Budget()))
    notices += decimal_mark_warnings(
        settings, (n for i in planned for n in read_as_numbers(settings, i.query))
    )
    if budget.delta and not spent.delta:
        notices.append(Notice(_("Nothing here uses δ, so none of it is spent.")))
    if any(map(_better_with_laplace, steps)):
        notices.append(Notice(_("With no δ the noise would be Laplace, whose error is smaller here.")))
    return QueryPlan(settings, tuple(steps), tuple(notices))


def share_budget(planned: Sequence[PlannedQuery], budget: Budget) -> list[Budget]:
    """Share ε by weight among all the queries, and δ among those that use it."""
    weights, usual = [Fraction(str(item.weight)) for item in planned], usual_noise(budget)
    of_delta = [
        w * mechanisms.spends_delta(i.query, i.noise or usual) for i, w in zip(planned, weights, strict=True)
    ]
    epsilon, delta = budget.epsilon / sum(weights), budget.delta / (sum(of_delta) or 1)
    return [Budget(epsilon * weight, delta * part) for weight, part in zip(weights, of_delta, strict=True)]


def total_for(planned: Sequence[PlannedQuery], query: Query, cost: Budget) -> Budget:
    """What the whole list must spend for `query`, which is on it, to get `cost`."""
    weights = [Fraction(str(item.weight)) for item in planned]
    return cost * (sum(weights) / weights[[item.query for item in planned].index(query)])


def error_text(error: float) -> str:
    """Three digits of an error, or all of its whole part, rounded up."""
    decimals = max(2 - math.floor(math.log10(error)), 0) if error > 1e-100 else 0
    return number(math.ceil(round(error * 10**decimals, 6)) / 10**decimals, decimals)


def _step(settings: Settings, query: Query, unit: PrivacyUnit, cost: Budget, noise: NoiseKind) -> PricedQuery:
    name, bounds = query.column or "", None
    for condition in query.where:
        check_condition(settings, condition)
    groups = labels_of(settings, query.group_by)[:-1] if query.group_by is not None else ()
    categories: tuple[str, ...] = ()
    if query.thresholded:
        check_not_identifier(settings, name)
        # A repair or the fit takes a role away for what it found in the rows, which must not decide this.
        if not (settings.column(name).role or settings.column(name).dropped_by_rows):
            message = _("The project gives {name} no role, so it may identify people. Give it one first.")
            raise InputError(message.format(name=quoted(name)))
    elif query.statistic is Statistic.HISTOGRAM:
        categories = _categories(settings, name)
    elif query.statistic is not Statistic.COUNT:
        bounds = bounds_of(settings, name)
    if (len(groups) + 1) * (len(categories) + 1) > MOST_CELLS:
        message = _("That makes more than {most} figures. Use fewer categories or wider bands.")
        raise InputError(message.format(most=number(MOST_CELLS)))
    return PricedQuery(
        query, unit, cost, mechanisms.mechanism_for(query, unit, cost, noise, bounds), groups, categories
    )


def _categories(settings: Settings, name: str) -> tuple[str, ...]:
    check_not_identifier(settings, name)
    try:
        return labels_of(settings, name)[:-1]
    except InputError as error:
        if (domain := settings.column(name).domain).bounds or domain.categories:
            raise
        other_way = _("If they are not public, a thresholded histogram shows the common ones, and spends δ.")
        raise InputError(f"{error} {other_way}") from None


def _better_with_laplace(step: PricedQuery) -> bool:
    if isinstance(step.mechanism, MedianMechanism):
        return False
    drawn = step.mechanism.count if isinstance(step.mechanism, CountMechanism) else step.mechanism.total
    parts = 2 if isinstance(step.mechanism, MeanMechanism) else 1
    laplace = AdditiveNoise.calibrated(NoiseKind.LAPLACE, drawn.sensitivity, step.cost, drawn.step, parts)
    return laplace.error() < drawn.error()


def load_plan(path: Path) -> list[PlannedQuery]:
    """Read a TOML file of queries."""
    try:
        top = TomlSection(parse_toml(path.read_text(encoding="utf-8-sig")), path.name)
    except OSError as error:
        raise unreadable(path, error) from error
    except ValueError as error:
        message = _("{file} is not valid TOML: {reason}. Correct it in a text editor.")
        raise InputError(message.format(file=path.name, reason=error)) from None
    refuse_later_format(path.name, top.entries.get("format", _PLAN_FORMAT), _PLAN_FORMAT)
    with top.reading(("format", "query")):
        top.get("format", int)
        listed = top.items("query", (dict,), _("sections headed [[query]]"))
    return [read_query(TomlSection(entries, path.name, f"query {n}")) for n, entries in enumerate(listed, 1)]
