"""Near copies of a few unusual people: too few to show as a share, but each too close to be chance.

A row's closeness is its distance to the second nearest real person, less twice that to the nearest. So it is
high only beside someone whom nobody else is like. Distances are logarithms of likelihoods, so the closeness
that chance gives has about an exponential tail, which is fitted to the real rows that stand for chance.
"""

import numpy as np
from scipy.stats import poisson

from workbench.auditing.synthetic.distance import Nearest
from workbench.data.grouping import Codes

_TAIL_ROWS = 30
# One such row may be a person who is in the real data twice.
_FEWEST_COPIES = 2
# Far below the usual levels, since the tail is extrapolated.
_SIGNIFICANCE = 1e-4
# A row is listed if chance would give fewer than this many as close.
_MOST_EXPECTED = 0.3


def lone_copies(found: Nearest, by_chance: Nearest) -> Codes:
    """The positions in `found` of the rows that are closer than chance allows, the closest first."""
    own, chance = (each.second - 2 * each.first for each in (found, by_chance))
    *tail, start = np.sort(chance)[::-1][: min(_TAIL_ROWS, len(chance) // 4) + 1]
    # Distances are whole steps, so rows that tie still leave the tail a width.
    width = np.mean(tail) - start + 0.5
    beyond = np.flatnonzero((own > tail[0]) & (4 * found.first <= found.second))
    beyond = beyond.take(np.argsort(-own.take(beyond), kind="stable"))
    expected = len(own) * len(tail) / len(chance) * np.exp((start - own.take(beyond)) / width)
    beyond, expected = beyond[expected < _MOST_EXPECTED], expected[expected < _MOST_EXPECTED]
    as_many = poisson.sf(np.arange(len(beyond)), expected)
    return np.asarray(beyond if (as_many[_FEWEST_COPIES - 1 :] < _SIGNIFICANCE).any() else beyond[:0])
