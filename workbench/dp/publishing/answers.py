"""Noisy answers to queries and noisy predictions: as the ledger keeps them, and as they are shown again."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from decimal import Decimal
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, clauses, localised, number, round_up, significant
from workbench.dp.domain import leftover_label
from workbench.dp.ledger.account import LedgerEntry
from workbench.dp.ledger.file import has_type
from workbench.dp.mechanisms import CountMechanism, MeanMechanism, Mechanism, SumMechanism
from workbench.dp.median import MedianMechanism
from workbench.hierarchy.edges import plain
from workbench.project.settings.query import NoiseKind, Query, RowFilter, Statistic

# What reading a stored answer of another form may raise.
MALFORMED = (ArithmeticError, LookupError, TypeError, ValueError)

# A figure in the middle of its bounds, with an error of half their span, could be anything between them.
_NEARLY_HALF = 0.49


@dataclass(frozen=True)
class NoisyFigure:
    # None stands for the leftover, or for all rows where the query has no groups or no categories.
    group: str | None
    category: str | None
    value: float
    error_95: float


@dataclass(frozen=True)
class NoiseUsed:
    """The noise that was drawn. A median's is exponential, and its `noise` is None."""

    noise: NoiseKind | None
    scale: float
    # The 95 % error, where it is the same for every figure and known beforehand.
    error_95: float | None = None
    # The scale of the noise on a mean's count. `scale` is that on its sum.
    count_scale: float | None = None
    bounds: tuple[float, float] | None = None
    threshold: int | None = None

    @classmethod
    def of(cls, mechanism: Mechanism) -> "NoiseUsed":
        match mechanism:
            case CountMechanism(count, threshold):
                return cls(count.noise, count.scale, int(count.error()), threshold=threshold)
            case SumMechanism(grid, total):
                return cls(total.noise, total.scale, rounded(0, total.error())[1], bounds=grid.bounds)
            case MeanMechanism(grid, total, count):
                return cls(total.noise, total.scale, None, count.scale, grid.bounds)
            case MedianMechanism(bounds, scale):
                return cls(None, scale, bounds=bounds)

    def describe(self) -> str:
        name = {
            NoiseKind.LAPLACE: _("discrete Laplace, scale {scale}"),
            NoiseKind.GAUSSIAN: _("discrete Gaussian, σ = {scale}"),
            None: _("exponential mechanism, scale {scale}"),
        }[self.noise]
        parts = [name.format(scale=significant(self.scale, 4))]
        if self.count_scale is not None:
            message = _("{noise} on the sum and {scale} on the count")
            parts = [message.format(noise=parts[0], scale=significant(self.count_scale, 4))]
        if self.bounds is not None:
            low, high = (localised(exact_text(bound)) for bound in self.bounds)
            parts.append(_("values clamped to [{low}, {high}]").format(low=low, high=high))
        if self.threshold is not None:
            parts.append(_("noisy counts under {least} left out").format(least=number(self.threshold)))
        return clauses(parts)


@dataclass(frozen=True)
class PublishedAnswer:
    query: Query
    method: NoiseUsed
    figures: tuple[NoisyFigure, ...]

    def stored(self) -> dict[str, Any]:
        """The answer as a ledger stores it. These keys must stay readable for ever."""
        query = stored_query(self.query)
        return {"query": query, "method": vars(self.method), "figures": list(map(astuple, self.figures))}

    @classmethod
    def of(cls, entry: LedgerEntry) -> "PublishedAnswer":
        with suppress(*MALFORMED):
            method = entry.answer["method"]
            noise = method["noise"] and NoiseKind(method["noise"])
            bounds = method["bounds"] and tuple(method["bounds"])
            used = NoiseUsed(**method | {"noise": noise, "bounds": bounds})
            answer = cls(query_of(entry), used, tuple(NoisyFigure(*f) for f in entry.answer["figures"]))
            if has_type(answer, cls):
                return answer
        raise unknown_answer(entry)

    def place(self, figure: NoisyFigure) -> tuple[str, str]:
        """A figure's group and category, each blank where the query has none."""
        grouped, histogram = self.query.group_by is not None, self.query.statistic is Statistic.HISTOGRAM
        group, category = (label or leftover_label() for label in (figure.group, figure.category))
        return group * grouped, category * histogram

    def uninformative(self) -> list[NoisyFigure]:
        """Means and medians that say little more than their bounds, judged by the noisy figures alone."""
        if self.query.statistic not in (Statistic.MEAN, Statistic.MEDIAN) or self.method.bounds is None:
            return []
        low, high = self.method.bounds
        return [figure for figure in self.figures if figure.error_95 >= _NEARLY_HALF * (high - low)]

    def header(self) -> list[str]:
        column = self.query.column if self.query.statistic is Statistic.HISTOGRAM else None
        return [*filter(None, [self.query.group_by, column]), _("Noisy answer"), _("95 % within ±")]

    def rows(self) -> list[list[str]]:
        return [
            [*filter(None, self.place(figure)), grouped_text(figure.value), grouped_text(figure.error_95)]
            for figure in self.figures
        ]

    def summary(self) -> dict[str, Any]:
        """The answer as JSON. `value` has the named groups, and `figures` adds the leftovers under null."""
        named = [f for f in self.figures if f.group is not None or self.query.group_by is None]
        value: Any
        if self.query.statistic is Statistic.HISTOGRAM:
            value = {}
            for figure in (figure for figure in named if figure.category is not None):
                within = value if figure.group is None else value.setdefault(figure.group, {})
                within[figure.category] = figure.value
        else:
            value = _by_group({figure.group: figure.value for figure in named})
        error: Any = self.method.error_95
        if error is None:
            error = _by_group({figure.group: figure.error_95 for figure in named})
        figures = [vars(figure) for figure in self.figures]
        return {**vars(self.method), "value": value, "error_95": error, "figures": figures}


@dataclass(frozen=True)
class Predictions:
    """Noisy predictions. The ledger keeps the votes, and nothing of the rows that were asked about."""

    target: str
    classes: list[str]
    # For each row that was asked about, a noisy count for each class.
    votes: list[list[int]]
    error_95: int

    @classmethod
    def of(cls, entry: LedgerEntry) -> "Predictions":
        with suppress(*MALFORMED):
            found = cls(**entry.answer)
            if has_type(found, cls) and all(len(counts) == len(found.classes) > 1 for counts in found.votes):
                return found
        raise unknown_answer(entry)

    def winners(self) -> list[tuple[str, int]]:
        """Each row's class, and its noisy votes."""
        return [(self.classes[counts.index(max(counts))], max(counts)) for counts in self.votes]

    def header(self) -> list[str]:
        return [_("Row"), self.target, _("Noisy votes"), _("Runner-up's"), _("95 % within ±")]

    def rows(self) -> list[list[str]]:
        return [
            [number(row), winner, number(most), number(sorted(counts)[-2]), number(self.error_95)]
            for row, ((winner, most), counts) in enumerate(zip(self.winners(), self.votes, strict=True), 1)
        ]

    def summary(self) -> dict[str, Any]:
        return {
            "value": [winner for winner, _most in self.winners()],
            "votes": [dict(zip(self.classes, counts, strict=True)) for counts in self.votes],
            "error_95": self.error_95,
        }


def stored_query(query: Query) -> dict[str, Any]:
    return {**vars(query), "where": [vars(condition) for condition in query.where]}


def query_of(entry: LedgerEntry) -> Query:
    with suppress(*MALFORMED):
        query = entry.answer["query"]
        where = tuple(RowFilter(**c | {"values": tuple(c["values"])}) for c in query["where"])
        asked = Query(**query | {"statistic": Statistic(query["statistic"]), "where": where})
        if has_type(asked, Query):
            return asked
    raise unknown_answer(entry)


def unknown_answer(entry: LedgerEntry) -> InputError:
    message = _(
        "Entry {number} of the ledger holds an answer that this workbench cannot show. Try a newer one."
    )
    return InputError(message.format(number=entry.number))


def rounded(value: float, error: float) -> tuple[float, float]:
    """Round a value and its error, dropping the digits that are far below the error."""
    decimals = max(3 - math.floor(math.log10(error)), 0) if error > 1e-100 else 0
    return round(value, decimals) + 0.0, round_up(error, decimals)


def exact_text(value: float) -> str:
    return plain(Decimal(str(value)))


def grouped_text(value: float) -> str:
    return localised(f"{Decimal(exact_text(value)):,f}")


def _by_group(values: Mapping[str | None, float]) -> object:
    return values.get(None, values)
