"""The scale of the noise, and the simulated answers."""

import math

import numpy as np
import pytest

from tests.support import clinic_project
from workbench.dp.calibration import Guarantee, small_delta
from workbench.dp.simulation import simulate_count
from workbench.errors import InputError


@pytest.mark.parametrize(("epsilon", "sigma"), [(0.5, 7.0318), (1, 3.7306), (5, 0.8919), (10, 0.4999)])
def test_the_gaussian_sigma_is_the_known_smallest(epsilon, sigma):
    assert round(Guarantee(epsilon, 1e-5).gaussian_sigma(), 4) == sigma


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 1, 20, 100])
def test_the_gaussian_sigma_spends_exactly_delta(epsilon):
    sigma = Guarantee(epsilon, 1e-6).gaussian_sigma()
    # δ by its definition: the mass by which one answer's density exceeds e^ε times its neighbour's.
    x = np.linspace(-12 * sigma, 12 * sigma, 400_001)
    here, there = (np.exp(-((x - mean) ** 2) / (2 * sigma**2)) for mean in (0, 1))
    excess = np.maximum(here - math.exp(epsilon) * there, 0) / (sigma * math.sqrt(2 * math.pi))
    assert np.trapezoid(excess, x) == pytest.approx(1e-6, rel=1e-3)


@pytest.mark.parametrize(
    ("epsilon", "delta"), [(0, 1e-6), (math.nan, 1e-6), (math.inf, 1e-6), (1, 0), (1, 1)]
)
def test_a_meaningless_guarantee_is_refused(epsilon, delta):
    with pytest.raises(InputError, match="must be"):
        Guarantee(epsilon, delta)


@pytest.mark.parametrize("rows", [1, 5_000, 999_999, 10**7])
def test_delta_stays_far_below_one_in_the_rows(rows):
    assert 0 < small_delta(rows) <= min(1e-6, 0.1 / rows)


def test_answers_spread_as_stated_and_all_are_in_the_histogram():
    simulation = simulate_count(200, Guarantee(0.5, 1e-5), seed=1)
    assert simulation.laplace.scale == 2
    for noisy in (simulation.laplace, simulation.gaussian):
        assert np.mean(np.abs(noisy.answers - 200) <= noisy.error_95) == pytest.approx(0.95, abs=0.02)
    _edges, laplace, gaussian = simulation.histograms()
    assert laplace.sum() == gaussian.sum() == 1_000


def test_the_command_counts_a_value_and_warns_against_publishing(cli, tmp_path):
    command = ("simulate", clinic_project(tmp_path), "--epsilon", 1, "--column", "illness")
    result = cli(*command, "--value", "FLU", "--json")
    assert (result.code, result.json["true_value"], len(result.json["laplace"]["answers"])) == (0, 4, 1_000)
    assert "Do not publish" in result.err
    assert "true count of 3" in cli(*command, "--value", "gout").out
    assert 'Did you mean "gout"?' in cli(*command, "--value", "gaut").err
    assert cli(*command).code == 2
