"""Equivalence classes, and how each sensitive column's values are spread over them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Codes, Counts, Flags, combine, distinct_keys, totals
from workbench.tables.interpretation import TypedColumn


@dataclass(frozen=True, eq=False)
class Distribution:
    """Row counts by class and value: sparse, sorted in that order, and without missing values."""

    classes: Codes
    values: Codes
    counts: Counts
    class_count: int
    # Rows with each value in the whole input.
    overall: Counts
    ordered: bool

    @classmethod
    def of(cls, column: TypedColumn, class_of_row: Codes, class_count: int) -> "Distribution":
        overall = column.counts[: len(column.present)]
        present = column.codes < len(overall)
        values = column.codes[present]
        by_row = cls(
            np.flatnonzero(present), values, np.ones(len(values), np.int64), 0, overall, column.ordered
        )
        return by_row.merged(class_of_row, class_count)

    @cached_property
    def present(self) -> Counts:
        """Rows that have a value, in each class."""
        return totals(self.classes, self.class_count, self.counts)

    @cached_property
    def distinct(self) -> Counts:
        return totals(self.classes, self.class_count)

    def within(self, kept: Flags) -> Counts:
        """Rows with each value in the classes that are kept."""
        return totals(self.values, len(self.overall), self.counts * kept.take(self.classes))

    def merged(self, new_class: Codes, class_count: int) -> "Distribution":
        width = max(len(self.overall), 1)
        parts = (new_class.take(self.classes), class_count), (self.values, width)
        pairs, position = distinct_keys(*combine(parts, len(self.values)), ordered=True)
        classes = pairs // width
        counts = totals(position, len(pairs), self.counts)
        return Distribution(classes, pairs - classes * width, counts, class_count, self.overall, self.ordered)

    def only(self, kept: Flags) -> "Distribution":
        entries = np.flatnonzero(kept.take(self.classes))
        classes = (np.cumsum(kept) - 1).take(self.classes.take(entries))
        values, counts = self.values.take(entries), self.counts.take(entries)
        return Distribution(classes, values, counts, int(kept.sum()), self.overall, self.ordered)


@dataclass(frozen=True, eq=False)
class Classes:
    sizes: Counts
    sensitive: Mapping[str, Distribution]

    @classmethod
    def of(cls, class_of_row: Codes, count: int, sensitive: Iterable[TypedColumn]) -> "Classes":
        spread = {column.name: Distribution.of(column, class_of_row, count) for column in sensitive}
        return cls(totals(class_of_row, count), spread)

    def __len__(self) -> int:
        return len(self.sizes)

    def merged(self, new_class: Codes, count: int) -> "Classes":
        spread = {name: values.merged(new_class, count) for name, values in self.sensitive.items()}
        return Classes(totals(new_class, count, self.sizes), spread)

    def only(self, kept: Flags) -> "Classes":
        return Classes(self.sizes[kept], {name: values.only(kept) for name, values in self.sensitive.items()})
