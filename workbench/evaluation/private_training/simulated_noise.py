"""The noise that private training would draw, from a generator that can be seeded, and so never published."""

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.project.settings.query import NoiseKind


class SimulatedTrainingNoise:
    def __init__(self, random: np.random.Generator) -> None:
        self._random = random

    def noisy(self, steps: Counts, additive: AdditiveNoise, cancel: TaskContext) -> Counts:
        cancel.check()
        if additive.noise is NoiseKind.GAUSSIAN:
            return steps + np.rint(self._random.normal(0, additive.steps, steps.shape)).astype(np.int64)
        up, down = np.floor(self._random.exponential(additive.steps, (2, *steps.shape))).astype(np.int64)
        return np.asarray(steps + up - down)

    def integers(self, below: int, count: int) -> Codes:
        return self._random.integers(below, size=count)

    def responses(self, truths: Codes, choices: int, truthful: float, cancel: TaskContext) -> Codes:
        cancel.check()
        lies = (truths + self._random.integers(1, choices, len(truths))) % choices
        return np.where(self._random.random(len(truths)) < truthful, truths, lies)
