"""Simulated noisy answers to a count. They show the true value, so they are never for publishing."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from workbench.arrays import Counts, Floats
from workbench.dp.calibration import Guarantee
from workbench.errors import InputError, suggestion
from workbench.tables.interpretation import TypedColumn, fold
from workbench.translation import _, quoted

RUNS = 1_000
_BINS = 61
_REACH_IN_SIGMAS = 4


@dataclass(frozen=True, eq=False)
class NoisyAnswers:
    scale: float
    # 95 % of answers fall within this of the true value, by the distribution that was drawn from.
    error_95: float
    answers: Floats


@dataclass(frozen=True, eq=False)
class Simulation:
    true_value: int
    guarantee: Guarantee
    laplace: NoisyAnswers
    gaussian: NoisyAnswers

    def histograms(self) -> tuple[Floats, Counts, Counts]:
        """Shared bin edges that hold every answer, then the Laplace and the Gaussian counts."""
        both = np.concatenate([self.laplace.answers, self.gaussian.answers])
        reach = max(1.001 * np.abs(both - self.true_value).max(), _REACH_IN_SIGMAS * self.gaussian.scale)
        edges = np.linspace(self.true_value - reach, self.true_value + reach, _BINS + 1)
        return (
            edges,
            np.histogram(self.laplace.answers, edges)[0],
            np.histogram(self.gaussian.answers, edges)[0],
        )


def simulate_count(true_value: int, guarantee: Guarantee, seed: int | None = None) -> Simulation:
    generator = np.random.default_rng(seed)
    scale, sigma = guarantee.laplace_scale(), guarantee.gaussian_sigma()
    return Simulation(
        true_value,
        guarantee,
        NoisyAnswers(scale, scale * math.log(20), generator.laplace(true_value, scale, RUNS)),
        NoisyAnswers(sigma, sigma * NormalDist().inv_cdf(0.975), generator.normal(true_value, sigma, RUNS)),
    )


def commonest_values(column: TypedColumn, most: int) -> list[tuple[str, int]]:
    order = np.argsort(-column.counts, kind="stable")[:most]
    return [(column.values[code], int(column.counts[code])) for code in order]


def count_of(column: TypedColumn, value: str) -> int:
    for same in (str, fold):
        if codes := [code for code, text in enumerate(column.values) if same(text) == same(value)]:
            return int(column.counts[codes[0]])
    problem = _("{where}: no row has the value {value}.").format(where=column.where, value=quoted(value))
    raise InputError(
        f"{problem} {suggestion(value, (text for text, _rows in commonest_values(column, 500)))}"
    )
