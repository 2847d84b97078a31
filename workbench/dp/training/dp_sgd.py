"""DP-SGD: Abadi et al., "Deep Learning with Differential Privacy" (2016), Algorithm 1.

Each step takes a Poisson sample of the units, clips each one's gradient, and adds noise to their sum. It
assumes nothing of the loss. The paper divides by the expected size of a batch, which needs the number of
rows: here that is a noisy count, and paid for. All that follows the noisy sums is post-processing.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Counts, Floats, distinct_keys, sums
from workbench.dp.noise_distributions import AdditiveNoise, usual_noise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import Sensitivity
from workbench.dp.training.accounting import add_remove_budget, gaussian_multiplier, laplace_multiplier
from workbench.dp.training.encoding import FeatureEncoding
from workbench.dp.training.examples import Examples
from workbench.dp.training.logistic import chances, gradient_bound, one_hot
from workbench.dp.training.noise import TrainingNoise, noisy_count, row_count_noise
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind
from workbench.project.settings.statistics import Neighbours

# Powers of two, so that the chance of being sampled is exact.
_ONE_IN = {NoiseKind.GAUSSIAN: 8, NoiseKind.LAPLACE: 16}
_MOST_STEPS = {NoiseKind.GAUSSIAN: 200, NoiseKind.LAPLACE: 48}
# A large model takes fewer steps, since drawing the noise is most of the work.
_LEAST_STEPS, _USUAL_DRAWS = 24, 100_000
# The clipping norm, in steps of the grid and as a share of the largest gradient that a row can have.
_CLIP_STEPS, _CLIP_SHARE = 2.0**24, 0.7
_MOMENTUM, _PACE = 0.8, 6.0
# A small table gets a lower learning rate, so that all the noise moves a score by about this much at most.
_SCORE_NOISE = 2.0
# Rounding must not carry a clipped gradient past its norm.
_INSIDE = 1 - 1e-9


@dataclass(frozen=True)
class DpSgd:
    encoding: FeatureEncoding
    unit: PrivacyUnit
    one_in: int
    steps: int
    noise: AdditiveNoise
    counting: AdditiveNoise

    @classmethod
    def calibrated(cls, encoding: FeatureEncoding, unit: PrivacyUnit, cost: Budget) -> "DpSgd":
        counting, rest = row_count_noise(unit, cost)
        rest = add_remove_budget(rest) if unit.neighbours is Neighbours.REPLACE else rest
        kind, bound = usual_noise(cost), gradient_bound(encoding)
        steps = min(max(_USUAL_DRAWS // encoding.weights, _LEAST_STEPS), _MOST_STEPS[kind])
        if kind is NoiseKind.GAUSSIAN:
            largest, multiplier = bound.l2, gaussian_multiplier(rest, 1 / _ONE_IN[kind], steps)
            clipped = Sensitivity(_CLIP_STEPS * math.sqrt(encoding.weights), _CLIP_STEPS)
        else:
            largest, multiplier = bound.l1, laplace_multiplier(rest, 1 / _ONE_IN[kind], steps)
            clipped = Sensitivity(_CLIP_STEPS, _CLIP_STEPS)
        # A person's rows seldom all pull the same way.
        clip = _CLIP_SHARE * largest * math.sqrt(unit.most_rows)
        noise = AdditiveNoise(kind, clipped, multiplier * _CLIP_STEPS, clip / _CLIP_STEPS)
        return cls(encoding, unit, _ONE_IN[kind], steps, noise, counting)

    def train(self, examples: Examples, source: TrainingNoise, cancel: TaskContext) -> Floats:
        rate = self._learning_rate(noisy_count(len(examples.rows), self.counting, source, cancel))
        weights, velocity, mean = np.zeros((3, self.encoding.features, self.encoding.outputs))
        averaged = self.steps // 2
        for step in range(self.steps):
            cancel.check(step / self.steps)
            sampled = source.integers(self.one_in, examples.units) == 0
            total = self.clipped_sum(examples.take(np.flatnonzero(sampled[examples.owners])), weights)
            velocity = _MOMENTUM * velocity + source.noisy(total, self.noise, cancel) * self.noise.step
            weights = weights - rate * velocity
            if step >= self.steps - averaged:
                mean += weights / averaged
        return np.asarray(mean)

    def clipped_sum(self, batch: Examples, weights: Floats) -> Counts:
        """The clipped gradients' sum, in whole steps. Each is cut towards 0, so that no norm grows."""
        rows, power = batch.rows, 2 if self.noise.noise is NoiseKind.GAUSSIAN else 1
        residuals = chances(rows.matrix @ weights) - one_hot(batch.labels, len(self.encoding.classes))
        residuals /= self.noise.step
        if self.unit.most_rows == 1:
            norms = (rows.active * (np.abs(residuals) ** power).sum(axis=1)) ** (1 / power)
            return np.asarray(rows.matrix.T @ _clipped(residuals, norms), np.int64)
        # A person's gradient has an entry for each feature that any of their rows has.
        keys = (batch.owners[:, None] * rows.features + rows.cells).ravel()
        entries, position = distinct_keys(keys, batch.units * rows.features)
        owners, features = np.divmod(entries, rows.features)
        gradients = np.column_stack(
            [sums(position, len(entries), r.repeat(rows.active)) for r in residuals.T]
        )
        norms = sums(owners, batch.units, (np.abs(gradients) ** power).sum(axis=1)) ** (1 / power)
        clipped = _clipped(gradients, norms[owners])
        return np.column_stack([sums(features, rows.features, part) for part in clipped.T]).astype(np.int64)

    def _learning_rate(self, rows: int) -> float:
        active = self.encoding.active
        drift = self.noise.deviation * math.sqrt(self.steps * active) / (1 - _MOMENTUM)
        return min(_PACE * self.one_in / (rows * active), _SCORE_NOISE / drift)


def _clipped(gradients: Floats, norms: Floats) -> Floats:
    limit = _CLIP_STEPS * _INSIDE
    return np.asarray(np.trunc(gradients * (limit / np.maximum(norms, limit))[:, None]))
