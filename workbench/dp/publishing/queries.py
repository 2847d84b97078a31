"""Publishing a plan: all of its answers are drawn, then charged together, and only then handed over."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from workbench.core.i18n.translation import in_english
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Counts, totals
from workbench.data.table import DataTable
from workbench.dp import domain
from workbench.dp.ledger.account import Account, EntryKind, LedgerEntry
from workbench.dp.ledger.ledger import Ledger
from workbench.dp.mechanisms import CountMechanism, MeanMechanism, SumMechanism
from workbench.dp.median import MedianMechanism
from workbench.dp.publishing.answers import NoiseUsed, NoisyFigure, PublishedAnswer, rounded
from workbench.dp.publishing.noise_samplers import noisy, noisy_min
from workbench.dp.publishing.plan import PricedQuery, QueryPlan
from workbench.project.settings.query import Statistic
from workbench.project.settings.settings import Settings


@dataclass(frozen=True)
class PublishedQueries:
    account: Account
    # The new entries, as they are on disk.
    entries: tuple[LedgerEntry, ...]


def publish(
    table: DataTable, plan: QueryPlan, ledger: Ledger, cancel: TaskContext = NEVER
) -> PublishedQueries:
    ledger.check(plan.cost)
    entries = []
    for done, step in enumerate(plan.steps):
        cancel.check(done / len(plan.steps))
        answer = draw(table, plan.settings, step, cancel)
        with in_english():
            entries.append(
                LedgerEntry(EntryKind.QUERY, step.cost, step.query.describe(), step.unit, answer.stored())
            )
    cancel.check(1.0)
    account = ledger.charge(entries)
    return PublishedQueries(account, account.entries[-len(entries) :])


def draw(
    table: DataTable, settings: Settings, step: PricedQuery, cancel: TaskContext = NEVER
) -> PublishedAnswer:
    """Draw a noisy answer. It has not been paid for, so only `publish` may show it."""
    query, mechanism, name = step.query, step.mechanism, step.query.column or ""
    rows = domain.answering_rows(table, settings, query, step.unit)
    groups: Codes = np.zeros(table.rows, np.intp)
    if query.group_by is not None:
        groups = domain.cells(table, settings, query.group_by).codes
    labels = (*step.groups, None)

    if not isinstance(mechanism, CountMechanism):
        values = domain.numbers(table, settings, name)
        rows &= ~np.isnan(values)
        groups, values = groups[rows], values[rows]
        if isinstance(mechanism, MedianMechanism):
            found = _medians(mechanism, groups, mechanism.nearest(values), len(labels), cancel)
        else:
            found = _totals(mechanism, groups, mechanism.grid.steps(values), len(labels), cancel)
        figures = [
            NoisyFigure(label, None, *rounded(*pair)) for label, pair in zip(labels, found, strict=True)
        ]
        return PublishedAnswer(query, NoiseUsed.of(mechanism), tuple(figures))

    places: Iterable[tuple[str | None, str | None]] = product(labels, (*step.categories, None))
    width = len(step.categories) + 1
    if query.thresholded:
        cells = domain.folded_cells(table, settings, name)
        width = len(cells.labels)
        rows &= cells.codes < width - 1
        # Sorted by group and folded text, so the order says nothing of the rows.
        keys, counts = np.unique((groups * width + cells.codes)[rows], return_counts=True)
        places = ((labels[key // width], cells.labels[key % width]) for key in keys.tolist())
    elif query.statistic is Statistic.HISTOGRAM:
        counts = totals(
            (groups * width + domain.cells(table, settings, name).codes)[rows], len(labels) * width
        )
    else:
        if query.column is not None:
            rows &= domain.present(table, settings, name)
        counts = totals(groups[rows], len(labels))
    error, drawn = int(mechanism.count.error()), noisy(counts, mechanism.count, cancel).tolist()
    # OpenDP 0.16's own threshold is not used: it shows a count equal to it, which its δ leaves out.
    least = -math.inf if mechanism.threshold is None else mechanism.threshold
    figures = [
        NoisyFigure(*place, count, error)
        for place, count in zip(places, drawn, strict=True)
        if count >= least
    ]
    return PublishedAnswer(query, NoiseUsed.of(mechanism), tuple(figures))


def _totals(
    mechanism: SumMechanism | MeanMechanism, groups: Codes, steps: Counts, size: int, cancel: TaskContext
) -> Iterator[tuple[float, float]]:
    exact = np.zeros(size, np.int64)
    np.add.at(exact, groups, steps)
    sums = noisy(exact, mechanism.total, cancel).astype(np.float64) * mechanism.grid.step
    if isinstance(mechanism, SumMechanism):
        return ((total, mechanism.total.error()) for total in sums.tolist())
    counts = noisy(totals(groups, size), mechanism.count, cancel).astype(np.float64)
    means = mechanism.estimate(sums, counts)
    return zip(means.tolist(), mechanism.error(means, counts).tolist(), strict=True)


def _medians(
    median: MedianMechanism, groups: Codes, nearest: Codes, size: int, cancel: TaskContext
) -> Iterator[tuple[float, float]]:
    # A radius is scored in half rows.
    value, radius = noisy_min(median.scale, monotonic=True), noisy_min(2 * median.scale, monotonic=False)
    width = len(median.candidates)
    for counts in cancel.between(totals(groups * width + nearest, size * width).reshape(size, width)):
        chosen = value(median.scores(counts).tolist())
        error = median.error(chosen, radius(median.radius_scores(counts, chosen).tolist()))
        yield float(median.candidates[chosen]), error
