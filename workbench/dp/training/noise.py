"""The sources of randomness in training. A published model takes OpenDP's noise, which has no seed."""

import math
import secrets
from fractions import Fraction
from typing import Protocol

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts, Floats
from workbench.dp.noise_distributions import AdditiveNoise, usual_noise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.noise_samplers import noisy, response_measurement
from workbench.dp.sensitivity import Sensitivity, count_sensitivity
from workbench.dp.training.logistic import TOLERANCE
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind

# Weights get their noise in whole steps of this size.
WEIGHT_STEP = 2.0**-30
_COUNTING_SHARE = Fraction(1, 25)
_RESPONSES_AT_ONCE = 200


class TrainingNoise(Protocol):
    def noisy(self, steps: Counts, additive: AdditiveNoise, cancel: TaskContext) -> Counts: ...

    def integers(self, below: int, count: int) -> Codes:
        """Independent uniform integers, exactly uniform where `below` is a power of two."""
        ...

    def responses(self, truths: Codes, choices: int, truthful: float, cancel: TaskContext) -> Codes: ...


class PublishedTrainingNoise:
    def noisy(self, steps: Counts, additive: AdditiveNoise, cancel: TaskContext) -> Counts:
        return noisy(steps, additive, cancel)

    def integers(self, below: int, count: int) -> Codes:
        return (np.frombuffer(secrets.token_bytes(4 * count), np.uint32) % below).astype(np.intp)

    def responses(self, truths: Codes, choices: int, truthful: float, cancel: TaskContext) -> Codes:
        respond, given = response_measurement(choices, truthful), []
        # Progress is not reported: it would give the number of rows, for free to whoever then cancels.
        for start in cancel.between(range(0, len(truths), _RESPONSES_AT_ONCE)):
            given += [respond(truth) for truth in truths[start : start + _RESPONSES_AT_ONCE].tolist()]
        return np.array(given, np.intp)


def weight_noise(distance: float, count: int, cost: Budget) -> AdditiveNoise:
    """The noise for `count` weights, whose exact values one unit moves by this L2 `distance` at most.

    Either table's may be off by the optimiser's tolerance, and by half a step each once they are rounded.
    """
    l2 = (distance + 2 * TOLERANCE) / WEIGHT_STEP + math.sqrt(count)
    return AdditiveNoise.calibrated(
        usual_noise(cost), Sensitivity(math.sqrt(count) * l2, l2), cost, WEIGHT_STEP
    )


def noisy_weights(
    weights: Floats, additive: AdditiveNoise, source: TrainingNoise, cancel: TaskContext
) -> Floats:
    steps = source.noisy(np.rint(weights / additive.step).astype(np.int64), additive, cancel)
    return steps.astype(np.float64) * additive.step


def row_count_noise(unit: PrivacyUnit, cost: Budget) -> tuple[AdditiveNoise, Budget]:
    """Noise for the number of rows, which is private like all else, and what that leaves of `cost`."""
    share = Budget(cost.epsilon * _COUNTING_SHARE)
    noise = AdditiveNoise.calibrated(NoiseKind.LAPLACE, count_sensitivity(unit, several=False), share)
    return noise, cost.less(share)


def noisy_count(rows: int, additive: AdditiveNoise, source: TrainingNoise, cancel: TaskContext) -> int:
    return max(1, int(source.noisy(np.array([rows], np.int64), additive, cancel)[0]))
