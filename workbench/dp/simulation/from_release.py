"""A query answered from the k-anonymous release, whose labels give a range and an estimate."""

import math
from dataclasses import dataclass, replace

import numpy as np

from workbench.anonymize.result import AnonymizationResult
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags, Floats, group_rows, one_member, sums, totals
from workbench.data.table import DataTable
from workbench.dp import domain
from workbench.dp.simulation.true_answer import TrueAnswer
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.query import Statistic

Range = tuple[float, float]


@dataclass(frozen=True)
class ReleaseEstimate:
    """A figure as the release gives it. NaN where no released row can give a mean or a median."""

    # The answer if each label's rows are spread evenly over its values.
    estimate: float
    # The range of possible answers over the released rows, and with the suppressed rows added.
    released: Range
    whole: Range


@dataclass(frozen=True, eq=False)
class LabelValues:
    """One column's labels, each as the set of the column's values that lie under it."""

    # An input row that holds each value.
    examples: Codes
    # A pair for each value under each label.
    labels: Codes
    values: Codes
    # For each released row.
    label_of_row: Codes

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1

    def shares(self, wanted: Flags) -> Floats:
        """The share of each label's values that are wanted. `wanted` has a flag for each input row."""
        found = totals(self.labels[self.among(wanted)], self.count)
        return np.asarray(found / np.maximum(totals(self.labels, self.count), 1))

    def among(self, wanted: Flags) -> Flags:
        """Whether the value of each (label, value) pair is wanted."""
        return wanted.take(self.examples).take(self.values)

    def extremes(self, numbers: Floats, wanted: Flags) -> tuple[Floats, Floats]:
        """The least and the greatest wanted number under each label."""
        pairs = self.among(wanted)
        labels, found = self.labels[pairs], numbers.take(self.examples).take(self.values[pairs])
        least, most = np.full(self.count, np.inf), np.full(self.count, -np.inf)
        np.minimum.at(least, labels, found)
        np.maximum.at(most, labels, found)
        return least, most

    def spread(self, weights: Floats, wanted: Flags) -> Floats:
        """Each label's weight, shared evenly among its wanted values."""
        pairs = self.among(wanted)
        labels = self.labels[pairs]
        each = weights.take(labels) / totals(labels, self.count).take(labels)
        return sums(self.values[pairs], len(self.examples), each)


def label_values_of(prepared: PreparedTable, result: AnonymizationResult, name: str) -> LabelValues:
    column, kept = prepared.column(result.settings, name), result.kept_rows()
    examples, values = one_member(column.codes, column.distinct), np.arange(column.distinct)
    if name not in result.generalisations:
        # Rounding and top coding give labels to these columns too, and a value may have more than one.
        released = result.carried[name]
        parts = (released.codes, released.distinct), (column.codes, column.distinct)
        pairs = one_member(*group_rows(parts, len(column.codes)))
        return LabelValues(
            examples, released.codes.take(pairs), column.codes.take(pairs), released.codes.take(kept)
        )
    generalisation = result.generalisations[name]
    hierarchy = generalisation.hierarchy
    coded, first = hierarchy.column.codes.take(examples), 0
    labels = np.empty((len(hierarchy.levels), column.distinct), np.intp)
    for position, level in enumerate(hierarchy.levels):
        labels[position] = level.codes.take(coded).astype(np.intp) + first
        first += level.distinct
    of_row = labels[generalisation.level_of_row().take(kept), column.codes.take(kept)]
    return LabelValues(examples, labels.ravel(), np.tile(values, len(labels)), of_row)


def columns_asked(truth: TrueAnswer) -> list[str]:
    query = truth.query
    named = (query.column, query.group_by, *(condition.column for condition in query.where))
    return [name for name in dict.fromkeys(named) if name is not None]


def read_release(
    prepared: PreparedTable,
    result: AnonymizationResult,
    truth: TrueAnswer,
    positions: list[int],
    cancel: TaskContext = NEVER,
) -> list[ReleaseEstimate]:
    """Estimate the figures at `positions`. The release must show every column that the query uses."""
    table, query, names = prepared.table, truth.query, columns_asked(truth)
    label_values = {name: label_values_of(prepared, result, name) for name in names}
    parts, averages = [(c.label_of_row, c.count) for c in label_values.values()], _averages(result, truth)
    classes = result.class_of_row.take(result.kept_rows())
    if averages is not None:
        parts.append((classes, len(averages)))
    # Rows with the same labels answer alike.
    kinds, count = group_rows(parts, result.rows_out)
    members, rows = one_member(kinds, count), totals(kinds, count).astype(np.float64)
    labels = {name: cover.label_of_row.take(members) for name, cover in label_values.items()}
    passing = {
        n: domain.matching(table, truth.settings, [c for c in query.where if c.column == n]) for n in names
    }
    if query.column is not None and truth.numbers is not None:
        passing[query.column] &= ~np.isnan(truth.numbers)
    elif query.column is not None and query.statistic is Statistic.COUNT:
        passing[query.column] &= domain.present(table, truth.settings, query.column)

    readings = []
    for position in cancel.between(positions):
        wanted, share = dict(passing), np.ones(count)
        for (name, cells), code in zip(truth.splits, truth.place(position), strict=True):
            wanted[name] = wanted[name] & (cells.codes == code)
        for name, cover in label_values.items():
            share *= cover.shares(wanted[name]).take(labels[name])
        if query.column is None or truth.numbers is None:
            low, high = float(rows[share == 1].sum()), float(rows[share > 0].sum())
            whole = (low if names else low + result.suppressed), high + result.suppressed
            readings.append(ReleaseEstimate(float(rows @ share), (low, high), whole))
        else:
            name = query.column
            column = _Numbers(label_values[name], labels[name], truth.numbers, wanted[name])
            reading = column.read(query.statistic, rows, share, result.suppressed)
            if averages is not None:
                reading = replace(
                    reading, estimate=_estimate(query.statistic, averages[classes[members]], rows * share)
                )
            readings.append(reading)
    return readings


def _averages(result: AnonymizationResult, truth: TrueAnswer) -> Floats | None:
    """Each class's number, where the release shows those in place of labels and all of them are numbers."""
    name = truth.query.column or ""
    if truth.numbers is None or name not in result.labels or not result.settings.column(name).aggregate:
        return None
    column = result.labels[name]
    averages = domain.numbers(DataTable((column,), column.origin), truth.settings, name)
    return None if np.isnan(averages).any() else averages


def _estimate(statistic: Statistic, values: Floats, rows: Floats) -> float:
    some = rows > 0
    return _least(statistic, values[some], rows[some], some[some], exact=True)


@dataclass(frozen=True, eq=False)
class _Numbers:
    label_values: LabelValues
    # For each kind of released row.
    labels: Codes
    # For each input row.
    numbers: Floats
    wanted: Flags

    def read(self, statistic: Statistic, rows: Floats, share: Floats, suppressed: int) -> ReleaseEstimate:
        possible = share > 0
        least, most = (
            e.take(self.labels[possible]) for e in self.label_values.extremes(self.numbers, self.wanted)
        )
        weights = self.label_values.spread(
            sums(self.labels, self.label_values.count, rows * share), self.wanted
        )
        estimate = _estimate(statistic, self.numbers.take(self.label_values.examples), weights)
        rows, certain = rows[possible], share[possible] == 1
        released = _least(statistic, least, rows, certain), -_least(statistic, -most, rows, certain)
        if not suppressed or not self.wanted.any():
            return ReleaseEstimate(estimate, released, released)
        any_value = self.numbers[self.wanted]
        rows, certain = np.append(rows, suppressed), np.append(certain, False)
        least, most = np.append(least, any_value.min()), np.append(most, any_value.max())
        whole = _least(statistic, least, rows, certain), -_least(statistic, -most, rows, certain)
        return ReleaseEstimate(estimate, released, whole)


def _least(
    statistic: Statistic, values: Floats, rows: Floats, certain: Flags, *, exact: bool = False
) -> float:
    """The least that the statistic can be, over the certain rows and any of the others.

    A median between two values is the lower, or if `exact` their middle.
    """
    if statistic is Statistic.SUM:
        return float(rows @ np.where(certain, values, np.minimum(values, 0)))
    if not len(values):
        return math.nan
    order = np.argsort(values)
    values, rows, certain = values[order], rows[order], certain[order]
    # Take the rows up to each value, and of the later ones only the certain.
    so_far = np.cumsum(rows)
    later = (rows * certain).sum() - np.cumsum(rows * certain)
    if statistic is Statistic.MEAN:
        sure = rows * certain * values
        return float(((np.cumsum(rows * values) + sure.sum() - np.cumsum(sure)) / (so_far + later)).min())
    middle = int(np.argmax(so_far >= later))
    return float(values[middle : middle + 1 + (exact and so_far[middle] == later[middle])].mean())
