"""Equivalence classes, and how each sensitive column's values are spread over them."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from workbench.data.grouping import Codes, Counts, Flags, Floats, combine, sums, totals, totals_by_key
from workbench.data.values.typed_column import TypedColumn

Figure = TypeVar("Figure")

# The class number of a suppressed row.
SUPPRESSED = -1


@dataclass(frozen=True, eq=False)
class ValueDistribution:
    """Row counts by class and value: sparse, sorted in that order, and without missing values."""

    classes: Codes
    values: Codes
    counts: Counts
    class_count: int
    # Rows with each value in the whole input.
    overall: Counts
    ordered: bool
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, column: TypedColumn, class_of_row: Codes, class_count: int) -> "ValueDistribution":
        by_row = cls.by_row(column.codes, len(column.present), ordered=column.ordered)
        return by_row.merged(class_of_row, class_count)

    @classmethod
    def by_row(cls, codes: Codes, width: int, *, ordered: bool = False) -> "ValueDistribution":
        """Makes each row a class of its own. A code of `width` or more is a missing value."""
        rows = np.flatnonzero(codes < width)
        values = codes.take(rows)
        return cls(rows, values, np.ones(len(rows), np.int64), len(codes), totals(values, width), ordered)

    @cached_property
    def present(self) -> Counts:
        """Rows that have a value, in each class."""
        return totals(self.classes, self.class_count, self.counts)

    @cached_property
    def distinct(self) -> Counts:
        return totals(self.classes, self.class_count)

    @property
    def shares(self) -> Floats:
        """Each entry's share of the rows of its class that have a value."""
        return self.counts / self.present.take(self.classes)

    @cached_property
    def largest_shares(self) -> Floats:
        """Infinite for a class with no value present."""
        return self.largest(self.shares, np.inf)

    @property
    def rarest_share(self) -> float:
        """The share of the rarest value in the whole input, which must not be empty."""
        return float(self.overall[self.overall > 0].min() / self.overall.sum())

    def expected(self, table: Counts) -> Floats:
        """The share of each entry's value in `table`. Never 0, even if only suppressed rows have it."""
        shares: Floats = np.maximum(table, 0.5) / max(int(table.sum()), 1)
        return shares.take(self.values)

    def largest(self, figures: Floats, otherwise: float) -> Floats:
        """For each class, the largest of its entries' `figures`."""
        result = np.full(self.class_count, otherwise, np.float64)
        filled = np.flatnonzero(self.distinct)
        if len(filled):
            result[filled] = np.maximum.reduceat(figures, (np.cumsum(self.distinct) - self.distinct)[filled])
        return result

    def remembered(self, name: Hashable, work_out: Callable[["ValueDistribution"], Figure]) -> Figure:
        """Caches a figure that depends on no threshold, so that moving a slider does not recompute it."""
        if name not in self._known:
            self._known[name] = work_out(self)
        return cast(Figure, self._known[name])

    def forget(self) -> None:
        self._known.clear()

    def within(self, kept: Flags) -> Counts:
        """Rows with each value in the classes that are kept."""
        return totals(self.values, len(self.overall), self.counts * kept.repeat(self.distinct))

    def merged(self, new_class: Codes, class_count: int) -> "ValueDistribution":
        width = max(len(self.overall), 1)
        parts = (new_class.take(self.classes), class_count), (self.values, width)
        pairs, counts = totals_by_key(*combine(parts, len(self.values)), self.counts)
        classes = pairs // width
        return ValueDistribution(
            classes, pairs - classes * width, counts, class_count, self.overall, self.ordered
        )

    def only(self, kept: Flags) -> "ValueDistribution":
        entries = np.flatnonzero(kept.repeat(self.distinct))
        classes = (np.cumsum(kept) - 1).take(self.classes.take(entries))
        values, counts = self.values.take(entries), self.counts.take(entries)
        return ValueDistribution(classes, values, counts, int(kept.sum()), self.overall, self.ordered)


@dataclass(frozen=True, eq=False)
class EquivalenceClasses:
    sizes: Counts
    sensitive: Mapping[str, ValueDistribution]
    # Where a person may have several rows: whose rows each class holds.
    people: ValueDistribution | None = None
    # With a population table: its people in each class. A class may then have no row.
    population: Counts | None = None
    population_total: int = 0
    # Where a risk is estimated from sampling weights: their sum in each class.
    weights: Floats | None = None
    # For each class, the highest risk of a household with a row in it. `merged` and `only` drop it.
    riskiest_household: Floats | None = None

    @classmethod
    def of(cls, class_of_row: Codes, count: int, sensitive: Iterable[TypedColumn]) -> "EquivalenceClasses":
        spread = {column.name: ValueDistribution.of(column, class_of_row, count) for column in sensitive}
        return cls(totals(class_of_row, count), spread)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def headcounts(self) -> Counts:
        """What k counts: people where they can be told apart, and otherwise rows."""
        return self.people.distinct if self.people else self.sizes

    def in_population(self) -> Counts:
        if self.population is None:
            raise AssertionError("a model needs a population table, and none was given")
        return self.population

    def household_risks(self) -> Floats:
        if self.riskiest_household is None:
            raise AssertionError("a model needs the households' risks, and they were not measured")
        return self.riskiest_household

    def merged(self, new_class: Codes, count: int) -> "EquivalenceClasses":
        return EquivalenceClasses(
            totals(new_class, count, self.sizes),
            {name: values.merged(new_class, count) for name, values in self.sensitive.items()},
            self.people and self.people.merged(new_class, count),
            None if self.population is None else totals(new_class, count, self.population),
            self.population_total,
            None if self.weights is None else sums(new_class, count, self.weights),
        )

    def only(self, kept: Flags) -> "EquivalenceClasses":
        return EquivalenceClasses(
            self.sizes[kept],
            {name: values.only(kept) for name, values in self.sensitive.items()},
            self.people and self.people.only(kept),
            None if self.population is None else self.population[kept],
            self.population_total,
            None if self.weights is None else self.weights[kept],
        )
