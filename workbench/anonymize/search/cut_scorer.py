"""The loss of a cut that differs from the present one in a single column."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.anonymize.search.problem import SearchProblem
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts, Floats, fingerprints, group_rows, one_member
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.model import judge_all


class _Failing(NamedTuple):
    """For each of the column's values, what its classes lose because they fail against the input."""

    # The fingerprint of the values that share its label. The same values make the same classes.
    company: Codes
    rows: Floats
    # The detail that those rows have in the other columns.
    detail: Floats


class CutScorer:
    """Scores cuts of one column. The others stay as they are, so their classes are formed only once."""

    def __init__(
        self, problem: SearchProblem, cut: Sequence[Codes], column: int, cancel: TaskContext
    ) -> None:
        lattice = problem.lattice
        self._problem, self._dimension = problem, lattice.dimensions[column]
        others = [
            entry
            for c, entry in enumerate(zip(lattice.dimensions, lattice.values, cut, strict=True))
            if c != column
        ]
        labelled = ((values, *d.labels_at(steps)) for d, values, steps in cancel.between(others))
        parts = ((labels.take(values), count) for values, labels, count in labelled)
        rest, self._rest_count = group_rows(parts, len(lattice.tuples))
        cancel.check()
        own = lattice.labels[column][0], self._dimension.radices[0]
        entry_of_tuple, count = group_rows([(rest, self._rest_count), own], len(rest))
        cancel.check()
        members = one_member(entry_of_tuple, count)
        self._entries, self._entry_of_tuple = lattice.tuples.merged(entry_of_tuple, count), entry_of_tuple
        self._rest, self._values = rest.take(members), lattice.values[column].take(members)
        self._rest_costs = np.zeros(count)
        for dimension, values, steps in cancel.between(others):
            self._rest_costs += dimension.costs_at(steps).take(values.take(members))
        self._rest_loss = float((self._rest_costs * self._entries.sizes).sum())
        self._rows_by_value = np.bincount(self._values, self._entries.sizes, len(cut[column]))
        self._fingerprints = fingerprints(len(cut[column]))
        self._present: tuple[Codes, _Failing] | None = None
        self._latest: _Failing | None = None

    def base_loss(self, cut: Codes) -> float:
        costs = self._dimension.costs_at(cut)
        return (self._rest_loss + float(costs @ self._rows_by_value)) / self._problem.lattice.rows

    def at_least(self, cut: Codes, present: Codes) -> tuple[float, int]:
        """Lower bounds on the score, for which only the classes that the `present` cut lacks are judged."""
        if self._problem.lattice.households:
            # Households take other classes' rows along, so a bound by class is too weak to be worth its time.
            return self.base_loss(cut), 0
        if self._present is None or self._present[0] is not present:
            self._present = present, self._failing(present, self._latest)
        failing = self._latest = self._failing(cut, self._present[1])
        lost = float(failing.detail.sum() - failing.rows @ self._dimension.costs_at(cut))
        return self.base_loss(cut) + lost / self._problem.lattice.rows, int(failing.rows.sum())

    def _failing(self, cut: Codes, known: _Failing | None) -> _Failing:
        labels, count = self._dimension.labels_at(cut)
        by_label = np.zeros(count, np.uint64)
        np.add.at(by_label, labels, self._fingerprints)
        company = by_label.take(labels)
        known = known or _Failing(~company, np.zeros(len(cut)), np.zeros(len(cut)))
        changed = company != known.company
        if not (chosen := changed.take(self._values)).any():
            return known
        entries, values = self._entries.only(chosen), self._values[chosen]
        parts = (self._rest[chosen], self._rest_count), (labels.take(values), count)
        new_class, classes = group_rows(parts, len(values))
        verdict = judge_all(self._problem.models, entries.merged(new_class, classes))
        gone = entries.sizes * verdict.failing.take(new_class)
        rows = np.bincount(values, gone, len(cut))
        detail = np.bincount(values, gone * (1 - self._rest_costs[chosen]), len(cut))
        return _Failing(company, np.where(changed, rows, known.rows), np.where(changed, detail, known.detail))

    def score(self, cut: Codes, most_rows: int) -> tuple[float, int]:
        """The loss and the rows suppressed. The loss is infinite where those are too many."""
        rows, costs = self._problem.lattice.rows, self._dimension.costs_at(cut)
        labels, count = self._dimension.labels_at(cut)
        parts = (self._rest, self._rest_count), (labels.take(self._values), count)
        new_class, classes = group_rows(parts, len(self._rest))
        merged = self._entries.merged(new_class, classes)
        if (suppressed := self._suppressed(new_class, merged, most_rows)) is None:
            return math.inf, 0
        gone, sizes = suppressed
        detail = 1 - self._rest_costs.take(gone) - costs.take(self._values.take(gone))
        return self.base_loss(cut) + float((sizes * detail).sum()) / rows, int(sizes.sum())

    def _suppressed(
        self, class_of_entry: Codes, classes: EquivalenceClasses, most_rows: int
    ) -> tuple[Codes, Counts] | None:
        """The entries that lose rows, and how many each loses. With households, an entry may repeat."""
        problem = self._problem
        if problem.lattice.households:
            tuples = problem.suppressed_tuples(class_of_entry.take(self._entry_of_tuple), classes, most_rows)
            return (
                None
                if tuples is None
                else (self._entry_of_tuple[tuples], problem.lattice.tuples.sizes[tuples])
            )
        if (suppressed := problem.suppressed(classes, most_rows)) is None:
            return None
        gone = suppressed.take(class_of_entry).nonzero()[0]
        return gone, self._entries.sizes.take(gone)
