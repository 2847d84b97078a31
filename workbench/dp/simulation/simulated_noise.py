"""NumPy's stand-ins for the published noise, and the error that theory allows each.

Every draw is a quantile of a uniform number, so that a new ε stretches the same picture.
"""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from workbench.data.grouping import Floats
from workbench.dp.mechanisms import CountMechanism, MeanMechanism, Mechanism, SumMechanism
from workbench.dp.median import MedianMechanism
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.dp.simulation.figure import TrueFigure
from workbench.project.settings.query import NoiseKind

# A wider discrete Gaussian is this one, stretched.
_WIDEST_TABLE = 200
_NODES = 40


def noisy_answers(figure: TrueFigure, mechanism: Mechanism, runs: int, random: np.random.Generator) -> Floats:
    # Run by run, so that more runs keep the earlier ones.
    first, second = random.random((runs, 2)).T
    match mechanism:
        case CountMechanism(count=noise) | SumMechanism(total=noise):
            return figure.noiseless + _noise(noise, first)
        case MeanMechanism():
            total = (figure.noiseless - mechanism.grid.centre) * figure.rows
            counts = figure.rows + _noise(mechanism.count, second)
            return mechanism.estimate(total + _noise(mechanism.total, first), counts)
        case MedianMechanism():
            candidates, shortfalls = figure.ranked(mechanism)
            through = np.cumsum(_chances(np.exp(-shortfalls / mechanism.scale)))
            return np.asarray(candidates[np.searchsorted(through[:-1], first * through[-1], side="right")])


def largest_errors(noise: AdditiveNoise, figures: int, runs: int, random: np.random.Generator) -> Floats:
    """The largest error among an answer's figures in each run. The least of n uniforms takes one draw."""
    return _sizes(noise, -np.expm1(np.log(1 - random.random(runs)) / figures))


def error_bound(figure: TrueFigure, mechanism: Mechanism, beta: float) -> float:
    """How far an answer may lie from the noiseless value, except with probability `beta`."""
    match mechanism:
        case CountMechanism(count=noise) | SumMechanism(total=noise):
            return noise.error(beta)
        case MeanMechanism():
            return error_bounds([figure], mechanism, beta)[0]
        case MedianMechanism():
            candidates, shortfalls = figure.ranked(mechanism)
            return float(np.abs(candidates[shortfalls < mechanism.rank_error(beta)] - figure.noiseless).max())


def error_bounds(figures: Sequence[TrueFigure], mechanism: Mechanism, beta: float) -> list[float]:
    if not isinstance(mechanism, MeanMechanism):
        return [error_bound(figure, mechanism, beta) for figure in figures]
    noiseless, rows = np.array([(figure.noiseless, figure.rows) for figure in figures], np.float64).T
    return list(mean_bounds(mechanism, noiseless, rows, beta).tolist())


def mean_bounds(mean: MeanMechanism, noiseless: Floats, rows: Floats, beta: float) -> Floats:
    """The error bounds of means, from true values. Over many rows they agree with the published ones.

    With the mean d from the centre, the error is (sum's noise − d × count's noise) over the noisy count.
    """
    miscounts, chances = mean.count.results()
    likely = chances > beta * 1e-5
    miscounts, chances = miscounts[likely], chances[likely]
    offsets, counts = (noiseless - mean.grid.centre)[:, None], rows[:, None] + miscounts
    below, above = (np.abs(noiseless - bound)[:, None] for bound in mean.grid.bounds)
    high, shifts = np.maximum(below, above), offsets * miscounts
    low = high * 1e-12
    for _halving in range(16):
        error = np.sqrt(low) * np.sqrt(high)
        # No answer passes a bound, and one with no count is the centre.
        over = mean.total.above(error * counts + shifts) * (error < above)
        under = mean.total.above(error * counts - shifts) * (error < below)
        too_small = (np.where(counts >= 1, over + under, np.abs(offsets) > error) @ chances > beta)[:, None]
        low, high = np.where(too_small, error, low), np.where(too_small, high, error)
    return np.asarray(high[:, 0])


def _noise(noise: AdditiveNoise, uniform: Floats) -> Floats:
    return np.asarray(np.copysign(_sizes(noise, 2 * np.minimum(uniform, 1 - uniform)), uniform - 0.5))


def _sizes(noise: AdditiveNoise, tails: Floats) -> Floats:
    """The size of noise that is exceeded with each of these chances."""
    tails = np.maximum(tails, 1e-300)
    if noise.noise is NoiseKind.LAPLACE:
        scaled = tails * (1 + math.exp(-1 / noise.steps)) / 2
        return np.asarray(np.floor(-noise.steps * np.log(scaled)) * noise.step)
    sigma = min(noise.steps, _WIDEST_TABLE)
    steps = np.arange(math.ceil(9 * sigma) + 2.0)
    weights = np.exp(-((steps / sigma) ** 2) / 2) * np.where(steps, 2, 1)
    reached = np.cumsum(weights[::-1]) / weights.sum()
    sizes = np.interp(tails, reached, np.maximum(steps - 0.5, 0)[::-1])
    return np.asarray(np.rint(sizes * (noise.steps / sigma)) * noise.step)


def _chances(accepted: Floats) -> Floats:
    """Each candidate's chance under permute-and-flip: p ∫ ∏ (1 − t p′) dt over the others, t from 0 to 1."""
    nodes, weights = _quadrature()
    likely = accepted > 1e-12
    # Further out the product is as good as 0.
    refused = 1 - np.outer(nodes * min(1, 30 / accepted.sum()), accepted[likely])
    chances = np.zeros_like(accepted)
    chances[likely] = accepted[likely] * ((weights * refused.prod(axis=1)) @ (1 / refused))
    return chances


@cache
def _quadrature() -> tuple[Floats, Floats]:
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)  # type: ignore[no-untyped-call, unused-ignore]
    return (nodes + 1) / 2, weights / 2
