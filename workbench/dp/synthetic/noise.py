"""How a synthesis shares its budget among its steps, and the OpenDP noise that each step draws.

With δ, the steps add up in zero-concentrated privacy (Bun and Steinke, 2016) and the total is converted once.
With none, they are Laplace noise and a noisy maximum in pure ε.
"""

import math
from dataclasses import dataclass
from typing import Protocol

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Counts
from workbench.dp.noise_distributions import AdditiveNoise, rho_for
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing import noise_samplers
from workbench.dp.sensitivity import count_sensitivity
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind

_CHOOSING_SHARE = 0.1
_ROUNDS_PER_COLUMN = 2
# Covers the rounding of our arithmetic, and that of OpenDP, which rounds against us.
_MARGIN = 1 + 1e-9


@dataclass(frozen=True)
class NoiseScales:
    """Each column is counted once. Then each round chooses a pair of columns and counts it."""

    rounds: int
    # The noise on every count.
    additive: AdditiveNoise
    # The scale of the noisy maximum. None where there is one pair at most.
    choice: float | None


class SynthesisNoise(Protocol):
    def noisy(self, counts: Counts, cancel: TaskContext) -> Counts: ...

    def best(self, scores: Counts) -> int: ...


def scales_for(columns: int, unit: PrivacyUnit, cost: Budget) -> NoiseScales:
    pairs = math.comb(columns, 2)
    rounds = min(pairs, _ROUNDS_PER_COLUMN * columns)
    choosing = _CHOOSING_SHARE if pairs > 1 else 0
    share_per_marginal, share_per_choice = (1 - choosing) / (columns + rounds), choosing / max(rounds, 1)
    # A score is an L1 distance from the counts, so it moves as far as they do. One score may rise while
    # another falls, which doubles the noise of a choice.
    sensitivity = count_sensitivity(unit, several=True)
    l1, l2 = sensitivity.l1 * _MARGIN, sensitivity.l2 * _MARGIN
    epsilon, delta = cost.floats()
    if delta:
        rho = rho_for(cost)
        sigma = l2 / math.sqrt(2 * rho * share_per_marginal)
        additive = AdditiveNoise(NoiseKind.GAUSSIAN, sensitivity, sigma)
        choice_epsilon = math.sqrt(8 * rho * share_per_choice)
    else:
        additive = AdditiveNoise(NoiseKind.LAPLACE, sensitivity, l1 / (epsilon * share_per_marginal))
        choice_epsilon = epsilon * share_per_choice
    return NoiseScales(rounds, additive, 2 * l1 / choice_epsilon if choosing else None)


class PublishedSynthesisNoise:
    def __init__(self, scales: NoiseScales) -> None:
        self.additive, choice = scales.additive, scales.choice
        self.choosing = None if choice is None else noise_samplers.noisy_max(choice, self.additive.noise)

    def noisy(self, counts: Counts, cancel: TaskContext) -> Counts:
        return noise_samplers.noisy(counts, self.additive, cancel)

    def best(self, scores: Counts) -> int:
        return 0 if self.choosing is None else int(self.choosing(scores.tolist()))
