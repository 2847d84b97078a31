"""A forecast of how many rows a node must suppress, learnt from the nodes evaluated so far.

It only chooses which node to evaluate next, so a wrong forecast cannot spoil a proof.
"""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from workbench.anonymize.search.cache import Node

# Before any evaluation, a bit of entropy is taken to change the log-odds of suppression by this much.
_SLOPE = 0.5
# Standard deviations of that first guess: of the constant, of the slope, and of one step's own slope.
_CONSTANT_ERROR, _SLOPE_ERROR, _STEP_ERROR = 3.0, 0.3, 0.3
# The standard deviation of an observation at the threshold, and how it grows with the distance from there.
_NOISE, _NOISE_GROWTH = 0.1, 0.3


class SuppressionForecast:
    """Bayesian regression: the log-odds that a row is suppressed is a constant, less a drop for each step."""

    def __init__(self, level_entropies: Sequence[Sequence[float]], rows: int) -> None:
        self._rows = rows
        bits = np.array([0.0, *(low - high for levels in level_entropies for low, high in pairwise(levels))])
        self._starts = list(accumulate((len(levels) - 1 for levels in level_entropies), initial=1))
        # For each column and step, which of the column's drops apply.
        self._terms = [
            [[-1.0] * n + [0.0] * (len(levels) - 1 - n) for n in range(len(levels))]
            for levels in level_entropies
        ]
        # With one class for every ten rows, about half of the rows are taken to go.
        bits[0] = bits.sum() - math.log2(max(rows / 10, 1))
        self._weights = _SLOPE * bits
        self._covariance = _SLOPE_ERROR**2 * np.outer(bits, bits) + np.diag((_STEP_ERROR * bits) ** 2 + 1e-3)
        self._covariance[0, 0] += _CONSTANT_ERROR**2

    def log_odds(self, rows: float) -> float:
        return math.log((rows + 0.5) / (max(self._rows - rows, 0) + 0.5))

    def drops(self) -> tuple[float, list[list[float]]]:
        """The log-odds at the finest node, and for each column and step what one step up takes off."""
        # Rounded, so that a tie between columns is not broken by the processor's own rounding errors.
        weights = self._weights.round(6).tolist()
        return weights[0], [weights[start:end] for start, end in pairwise(self._starts)]

    def learn(self, node: Node, rows: int, threshold: float) -> None:
        """The forecast matters only near the `threshold`, so it heeds other observations less."""
        terms = [1.0]
        for by_step, step in zip(self._terms, node, strict=True):
            terms += by_step[step]
        x, seen = np.array(terms), self.log_odds(rows)
        spread = self._covariance @ x
        gain = spread / (float(x @ spread) + (_NOISE + _NOISE_GROWTH * abs(seen - threshold)) ** 2)
        self._weights += gain * (seen - float(x @ self._weights))
        self._covariance -= gain[:, None] * spread
