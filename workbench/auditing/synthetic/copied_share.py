"""The share of a table's rows that lie nearer to a real row than chance allows.

Each row has two distances: to the nearest real person, and to the next. A copy is far nearer to the first
than to the second. But so are some honest rows, the more so the better the generator, so no one cut-off
serves. Instead the two distances are tabulated for rows whose origin is known:

- chance: other real people, as they are and with some or all of their cells shuffled;
- copies: real rows, as they are, with noise in their amounts, and with one cell changed.

The table's own distances are fitted as a mixture of those, by expectation-maximisation. The copied share is
the weight of the copies, and its interval comes from a bootstrap.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from workbench.auditing.synthetic.distance import Nearest, Rows
from workbench.auditing.synthetic.tables import ComparedTables
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Floats, spread

_CONTROL_ROWS, _SHUFFLED_ROWS, _COPIED_ROWS = 30_000, 10_000, 3000
_SHUFFLED_SHARES = (0.3, 1)
# In standard deviations of each column.
_JITTERS = (0.02, 0.05, 0.1)
# How much of an altered copy's distribution must differ from chance's for it to be plain, or fitted at all.
_PLAIN, _BLURRED = 0.7, 0.45
# Below this, not even an exact copy can be told from chance.
_NO_CONTRAST = 0.02
# The second distance is cut at these quantiles, and the first at these fractions of the second.
_QUANTILES = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9, 0.97)
_RATIOS = (1e-9, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9)
# A cell that no chance row fell in still counts as this many, so that one stray row is no copy.
_PRIOR_ROWS = 0.2
_RESAMPLES, _STEPS = 200, 400
# The fit can be out by this share of the rows for a generator that is like none of the references.
_MARGIN = 0.005


@dataclass(frozen=True, eq=False)
class CopiedShare:
    share: float
    # The 95 % interval.
    low: float
    high: float
    # The part of an exact copy's distribution that differs from chance's. It is low if real rows repeat.
    contrast: float
    # For each row, the probability that it is a copy.
    probabilities: Floats

    @property
    def beyond_chance(self) -> bool:
        return self.low * self.contrast >= _MARGIN


def copied_share(
    found: Nearest, tables: ComparedTables, control: Codes, cancel: TaskContext, *, near: bool
) -> tuple[CopiedShare, Nearest]:
    """`control` are the real rows that stand for chance. Their own distances are returned too.

    Without `near`, only exact copies count.
    """
    random = np.random.default_rng(0)

    def search(rows: Rows) -> Nearest:
        return tables.nearest(rows, tables.real, cancel)

    others = tables.rows.take(control.take(spread(len(control), _CONTROL_ROWS)))
    by_chance = search(others)
    edges = np.unique(np.maximum([1, *np.quantile([by_chance.first, by_chance.second], _QUANTILES)], 1))
    shape = len(edges) + 1, len(_RATIOS) + 1

    def cells(each: Nearest) -> Codes:
        ratios = np.searchsorted(_RATIOS, each.first / np.maximum(each.second, 1), "right")
        return np.asarray(np.searchsorted(edges, each.second, "right") * shape[1] + ratios)

    def tabulate(each: Nearest) -> Floats:
        return np.bincount(cells(each), minlength=shape[0] * shape[1]).astype(np.float64)

    plain = tabulate(by_chance)
    # A generator may favour common people or rare ones, so each stratum of them has a weight of its own.
    strata = plain * (np.arange(len(plain)) // shape[1] == np.arange(shape[0])[:, None])
    chance = [*strata[strata.any(axis=1)]]
    some = others.take(spread(len(others), _SHUFFLED_ROWS))
    chance += [tabulate(search(_shuffled(some, share, random))) for share in _SHUFFLED_SHARES]
    exact, *altered = (
        tabulate(search(rows)) for rows in islice(_copies(tables, random), None if near else 1)
    )
    if (contrast := _contrast(exact, plain)) < _NO_CONTRAST:
        return CopiedShare(0, 0, 1, 0, np.zeros(len(found.rows))), by_chance

    def fitted(least_contrast: float) -> tuple[float, float, float, Floats]:
        copies = [exact, *(each for each in altered if _contrast(each, plain) >= least_contrast)]
        return _estimate(tabulate(found), chance, copies, random, cancel)

    share, low, high, probabilities = fitted(_BLURRED)
    plain_share, plain_low, _high, plain_probabilities = fitted(_PLAIN)
    # Blurred copies are easily seen in noise, and real ones always come with some plain ones.
    if not plain_low and plain_share < share:
        share, low, probabilities = plain_share, plain_low, plain_probabilities
    # The resamples are too sure where the table shows no copy, or where the fit has little to go on.
    noise = 1.5 * np.sqrt(1 / len(found.rows) + 1 / len(others)) * (1 - contrast) / np.sqrt(contrast)
    high = min(1, max(high, share + max(3 / len(found.rows), noise)))
    share, low = (share, min(low, share - noise)) if share > noise else (0, 0)
    share, low, high = (round(float(figure), 4) for figure in (share, low, high))
    return CopiedShare(share, low, high, contrast, probabilities.take(cells(found))), by_chance


def _estimate(
    observed: Floats,
    chance: list[Floats],
    copies: list[Floats],
    random: np.random.Generator,
    cancel: TaskContext,
) -> tuple[float, float, float, Floats]:
    """The share, its interval, and for each cell the probability that a row in it is a copy."""
    counts = _resampled(np.array([observed, *chance, *copies]), random)
    kinds = counts[:, 1:] / np.maximum(counts[:, 1:].sum(axis=2, keepdims=True), 1)
    kinds[:, : len(chance)] += _PRIOR_ROWS / chance[-1].sum()
    weights = _fit(counts[:, 0], kinds, len(chance), cancel)
    shares = weights[:, len(chance) :].sum(axis=1)
    # No weight can be negative, so noise inflates the share. The resamples have twice the noise, and show it.
    bias = max(0, shares[1:].mean() - shares[0])
    share = max(0, shares[0] - bias)
    low, high = np.quantile(shares[1:], (0.025, 0.975))
    parts = weights[0][:, None] * kinds[0]
    probabilities = parts[len(chance) :].sum(axis=0) / np.maximum(parts.sum(axis=0), 1e-300)
    return share, round(float(np.clip(low - 2 * bias, 0, share)), 4), high, probabilities


def _shuffled(rows: Rows, share: float, random: np.random.Generator) -> Rows:
    changed = random.random(rows.levels.shape) < share
    return Rows(np.where(changed, random.permuted(rows.levels, axis=1), rows.levels), rows.people)


def _copies(tables: ComparedTables, random: np.random.Generator) -> Iterator[Rows]:
    """Copies of real rows, each passed off as a new person's. The exact ones come first."""
    rows = tables.real.take(spread(len(tables.real), _COPIED_ROWS))
    levels, nobody = tables.rows.levels[:, rows], np.full(len(rows), len(tables.rows))
    yield Rows(levels, nobody)
    for deviations in _JITTERS:
        jittered = np.stack([column.jittered(rows, deviations, random) for column in tables.columns])
        if (jittered != levels).any():
            yield Rows(jittered, nobody)
    # A change moves a copy much further in a column of many values than in one of few.
    by_detail = np.argsort([len(column.distances) for column in tables.columns])
    for columns in np.array_split(by_detail, 2):
        changed = np.arange(len(levels))[:, None] == random.choice(columns, len(rows))
        yield Rows(np.where(changed, random.permuted(levels, axis=1), levels), nobody)


def _contrast(one: Floats, other: Floats) -> float:
    return float(np.abs(one / one.sum() - other / other.sum()).sum() / 2)


def _resampled(counts: Floats, random: np.random.Generator) -> Floats:
    """The counts as they are, and then each resample of them."""
    return np.concatenate([counts[None], random.poisson(counts, (_RESAMPLES, *counts.shape))])


def _fit(observed: Floats, kinds: Floats, by_chance: int, cancel: TaskContext) -> Floats:
    """For each resample, the likeliest weight of each kind of row. The first `by_chance` are no copies."""
    weights = np.ones(kinds.shape[:2])
    # Where the distances cannot decide, the fit stays where it starts: at hardly any copies.
    weights[:, by_chance:] = 0.01
    for _step in cancel.between(range(_STEPS)):
        fitted = (weights[:, None] @ kinds)[:, 0]
        weights *= (kinds @ (observed / np.maximum(fitted, 1e-300))[:, :, None])[:, :, 0]
        weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return weights
