"""What a list of queries costs one person, and a group.

Sequential and parallel composition: McSherry, "Privacy Integrated Queries" (2009).
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice, product
from typing import Any

import numpy as np

from workbench.core.blocks import TableBlock
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number, significant
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.tidying import tidy_text
from workbench.data.table import Column, DataTable, Origin, text_array
from workbench.dp import domain
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.plan import share_budget
from workbench.dp.sensitivity import rows_changed
from workbench.dp.simulation.description import SimulationDescription
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery, Query, RowFilter
from workbench.project.settings.settings import Settings

GROUP, LARGEST_GROUP = 4, 1_000
# Past these numbers of sets and combinations, a looser bound is used.
_MOST_SETS, _MOST_CHOICES = 2_000, 5_000
# A file that stores numbers and a file of text read some spellings differently.
_ORIGINS = Origin(""), Origin("", options=ReadOptions(separator=","))


@dataclass(frozen=True, eq=False)
class QueryCosts:
    """A list of queries and how they overlap, which does not depend on the sliders."""

    planned: tuple[PlannedQuery, ...]
    unit: PrivacyUnit
    # The sets of queries that one row could be in.
    overlapping: tuple[frozenset[int], ...]

    @classmethod
    def of(cls, settings: Settings, unit: PrivacyUnit, planned: Sequence[PlannedQuery]) -> "QueryCosts":
        if not planned:
            raise InputError(
                _("Your list is empty. Add some questions to it, to see what they cost together.")
            )
        found = tuple(islice(overlapping_sets(settings, [item.query for item in planned]), _MOST_SETS))
        return cls(
            tuple(planned), unit, found if len(found) < _MOST_SETS else (frozenset(range(len(planned))),)
        )


@dataclass(frozen=True, eq=False)
class Composition:
    listed: QueryCosts
    costs: tuple[tuple[Query, Budget], ...]
    sequential: Budget
    # The cost of the dearest set of queries that one unit can be in together.
    parallel: Budget
    group: int

    def for_group(self, size: int) -> tuple[float, float]:
        """The ε and δ of group privacy for `size` people. A δ of 1 guarantees nothing."""
        epsilon, delta = float(self.parallel.epsilon), float(self.parallel.delta)
        if not delta:
            return size * epsilon, 0
        return size * epsilon, math.exp(min(math.log(size * delta) + (size - 1) * epsilon, 0))

    def description(self) -> SimulationDescription:
        rows = [(query.describe(), *_amounts(*cost.floats())) for query, cost in self.costs]
        group = _("For a group of {count}").format(count=number(self.group))
        totals = [
            (
                _("One after another (sequential): what the ledger charges"),
                *_amounts(*self.sequential.floats()),
            ),
            (_("Where filters keep questions apart (parallel)"), *_amounts(*self.parallel.floats())),
            (group, *_amounts(*self.for_group(self.group))),
        ]
        return SimulationDescription(self._sentence(), TableBlock("", (_("Cost"), "ε", "δ"), totals + rows))

    def summary(self) -> dict[str, Any]:
        def both(epsilon: float | Fraction, delta: float | Fraction) -> dict[str, float]:
            return {"epsilon": float(epsilon), "delta": float(delta)}

        return {
            "queries": [
                {"description": query.describe(), **both(**vars(cost))} for query, cost in self.costs
            ],
            "sequential": both(**vars(self.sequential)),
            "parallel": both(**vars(self.parallel)),
            "group": {"size": self.group, **both(*self.for_group(self.group))},
        }

    def _sentence(self) -> str:
        count = len(self.costs)
        adding = ngettext(
            "The list has {count} question, which costs ε = {total}.",
            "Answers about the same people add up: these {count} cost ε = {total}.",
            count,
        )
        if self.parallel.epsilon < self.sequential.epsilon:
            apart = _("Their filters keep some apart, so at most {each} is lost for {unit}.")
        elif len(self.listed.overlapping) > 1:
            apart = _("Their filters keep rows apart, but {unit} can still touch them all.")
        else:
            apart = _("One person may be in all of them.") if count > 1 else ""
        group = _("A group of {size}, such as a family, is protected only at ε = {shared}.")
        return " ".join(filter(None, (adding, apart, group))).format(
            count=number(count),
            total=significant(float(self.sequential.epsilon), 4),
            each=significant(float(self.parallel.epsilon), 4),
            unit=self.listed.unit.describe(),
            size=number(self.group),
            shared=significant(self.for_group(self.group)[0], 4),
        )


def compose(listed: QueryCosts, budget: Budget, group: int = GROUP) -> Composition:
    """Add up the queries' costs. They share `budget` as they would in a plan."""
    if not 1 <= group <= LARGEST_GROUP:
        message = _("The group has {value} members, but it must have from 1 to {most}.")
        raise InputError(message.format(value=group, most=number(LARGEST_GROUP)))
    costs = share_budget(listed.planned, budget)
    parallel = Budget(_worst(listed, [c.epsilon for c in costs]), _worst(listed, [c.delta for c in costs]))
    by_query = tuple(zip((item.query for item in listed.planned), costs, strict=True))
    return Composition(listed, by_query, sum(costs, Budget()), parallel, group)


def _worst(listed: QueryCosts, amounts: Sequence[Fraction]) -> Fraction:
    """The most that one unit can lose. Each of its rows may be in another set, and a replaced row in two."""

    def total(queries: frozenset[int]) -> Fraction:
        return sum((amounts[i] for i in queries), Fraction(0))

    sets = listed.overlapping
    touched = min(rows_changed(listed.unit), len(sets))
    if math.comb(len(sets), touched) <= _MOST_CHOICES:
        return max(total(frozenset().union(*chosen)) for chosen in combinations(sets, touched))
    return min(sum(sorted(map(total, sets))[-touched:], Fraction(0)), sum(amounts, Fraction(0)))


def _amounts(epsilon: float, delta: float) -> tuple[str, str]:
    return significant(epsilon, 4), significant(delta, 3) if delta < 1 else _("1, which promises nothing")


def disjoint(settings: Settings, one: Query, other: Query) -> bool:
    """Whether no row, real or imagined, could pass both filters. The data is never looked at."""
    return any(
        a.column == b.column and _exclusive(settings, a, b) for a, b in product(one.where, other.where)
    )


def overlapping_sets(settings: Settings, queries: Sequence[Query]) -> Iterator[frozenset[int]]:
    """The largest sets of queries of which no two are disjoint, by Bron and Kerbosch's search."""
    meets = [
        frozenset(j for j, other in enumerate(queries) if i != j and not disjoint(settings, one, other))
        for i, one in enumerate(queries)
    ]

    def grow(chosen: frozenset[int], open_: frozenset[int], done: frozenset[int]) -> Iterator[frozenset[int]]:
        if not open_ and not done:
            yield chosen
            return
        pivot = max(open_ | done, key=lambda i: len(meets[i] & open_))
        for i in open_ - meets[pivot]:
            yield from grow(chosen | {i}, open_ & meets[i], done & meets[i])
            open_, done = open_ - {i}, done | {i}

    return grow(frozenset(), frozenset(range(len(queries))), frozenset())


def _exclusive(settings: Settings, one: RowFilter, other: RowFilter) -> bool:
    if not one.values and not other.values:
        low = max(-math.inf if c.low is None else c.low for c in (one, other))
        return low > min(math.inf if c.high is None else c.high for c in (one, other))
    return not (_passes(settings, one, other) or _passes(settings, other, one))


def _passes(settings: Settings, listed: RowFilter, other: RowFilter) -> bool:
    """Whether one of the listed values, as a cell, would pass the other condition."""
    if not listed.values:
        return False
    cells = text_array([tidy_text(value) for value in listed.values])
    tables = (DataTable((Column(listed.column, np.arange(len(cells)), cells, o),), o) for o in _ORIGINS)
    return any(domain.matching(table, settings, [other]).any() for table in tables)
