"""Sensitivities by brute force over neighbouring tables, and scales against OpenDP's own account."""

import math
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from opendp import combinators, domains, measurements, metrics

from tests.dp.publishing_support import settings_of, step_of, table_of
from workbench.dp.mechanisms import CountMechanism, MeanMechanism
from workbench.dp.publishing import noise_samplers, queries
from workbench.dp.publishing.randomised_response import plan_responses
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import Query, RowFilter, Statistic
from workbench.project.settings.statistics import Neighbours

ADD, REPLACE = Neighbours
UNITS = list(product([None, 2], Neighbours))
# Group, value, filter. The values lie beyond both bounds.
ROWS = [*product("AB", [-50, 99], "y"), ("A", "", "y"), ("A", 99, "n")]
OTHERS = [("o", "A", 1, "y"), ("o", "B", 3, "y"), ("q", "B", 0, "y")]
WHERE = (RowFilter("keep", ("y",)),)


@cache
def tables(most_rows):
    """The table without the unit, then with each thing that the unit could hold."""
    holdings = [[("p", *row)] for row in ROWS]
    if most_rows:
        holdings += [[("p", *row) for row in pair] for pair in combinations_with_replacement(ROWS, 2)]
        holdings += [[(who, *row) for who in ("p", "P", "", "p")] for row in ROWS]
    columns = (zip(*held, *OTHERS, strict=True) for held in [[], *holdings])
    return [table_of(**dict(zip(("who", "g", "x", "keep"), cells, strict=True))) for cells in columns]


def differences(vectors, neighbours):
    absent, *held = np.array(vectors)
    return np.array([a - b for a in held for b in ([absent] if neighbours is ADD else held)])


def study(most_rows, neighbours, bounds=(-2, 5)):
    return settings_of(most_rows, neighbours, g=["A", "B"], x=bounds)


def noises(mechanism):
    if isinstance(mechanism, MeanMechanism):
        return [mechanism.total, mechanism.count]
    return [mechanism.count if isinstance(mechanism, CountMechanism) else mechanism.total]


@pytest.mark.parametrize(("most_rows", "neighbours"), UNITS)
@pytest.mark.parametrize("group_by", [None, "g"])
@pytest.mark.parametrize(
    ("statistic", "bounds"),
    [
        ("count", (-2, 5)),
        ("histogram", (-2, 5)),
        ("sum", (-2, 5)),
        ("sum", (3, 5)),
        ("sum", (-5, 4)),
        ("mean", (3, 5)),
    ],
)
def test_the_sensitivity_is_the_most_that_a_neighbour_moves(
    monkeypatch, statistic, bounds, group_by, most_rows, neighbours
):
    settings, seen = study(most_rows, neighbours, bounds), {}
    step = step_of(settings, Query(Statistic(statistic), "x", WHERE, group_by))
    monkeypatch.setattr(
        queries, "noisy", lambda exact, noise, _: seen.setdefault(noise, []).append(exact) or exact
    )
    for table in tables(most_rows):
        queries.draw(table, settings, step)
    assert list(seen) == noises(step.mechanism)
    for noise, vectors in seen.items():
        moved = differences(vectors, neighbours).astype(float)
        assert np.abs(moved).sum(axis=1).max() == noise.sensitivity.l1
        assert np.linalg.norm(moved, axis=1).max() == pytest.approx(noise.sensitivity.l2, rel=1e-14)


@pytest.mark.parametrize(("most_rows", "neighbours"), UNITS)
@pytest.mark.parametrize("group_by", [None, "g"])
def test_a_median_and_its_error_each_lose_half_at_most(monkeypatch, group_by, most_rows, neighbours):
    settings, seen = study(most_rows, neighbours), {}
    step = step_of(settings, Query(Statistic.MEDIAN, "x", WHERE, group_by))

    def recording(scale, monotonic):
        seen.setdefault(scale, []).append(scores := [])
        return lambda offered: scores.append(offered) or len(offered) // 2

    monkeypatch.setattr(queries, "noisy_min", recording)
    for table in tables(most_rows):
        queries.draw(table, settings, step)
    # A noisy choice loses the range of its scores' changes over its scale, and groups add up.
    value, radius = (
        np.ptp(differences(v, neighbours), axis=2).sum(axis=1).max() / s for s, v in seen.items()
    )
    assert value == 0.5
    assert 0 < radius <= 0.5
    changed = (most_rows or 1) * (1 if neighbours is ADD else 2)
    for scale, monotonic in zip(seen, (True, False), strict=True):
        assert noise_samplers.noisy_min(scale, monotonic=monotonic).map(changed) == 0.5


@pytest.mark.parametrize(
    ("statistic", "group_by", "neighbours", "l1", "l2"),
    [
        ("count", None, ADD, 1, 1),
        ("count", None, REPLACE, 1, 1),
        ("count", "g", ADD, 1, 1),
        ("count", "g", REPLACE, 2, math.sqrt(2)),
        ("histogram", None, ADD, 1, 1),
        ("histogram", None, REPLACE, 2, math.sqrt(2)),
        ("sum", None, ADD, 5, 5),
        ("sum", None, REPLACE, 7, 7),
        ("sum", "g", REPLACE, 10, 5 * math.sqrt(2)),
        ("mean", None, ADD, 2 * 3.5, math.sqrt(2) * 3.5),
        ("mean", None, REPLACE, 2 * 7, math.sqrt(2) * 7),
    ],
)
@pytest.mark.parametrize("most_rows", [None, 3])
def test_scales_are_the_textbooks(statistic, group_by, neighbours, l1, l2, most_rows):
    settings, query = study(most_rows, neighbours), Query(Statistic(statistic), "x", (), group_by)
    assert noises(step_of(settings, query, 0.5).mechanism)[0].scale == (most_rows or 1) * l1 / 0.5
    sigma = noises(step_of(settings, query, 1, 1e-6).mechanism)[0].scale
    assert sigma == pytest.approx((most_rows or 1) * l2 * 4.5309, rel=1e-5)


@pytest.mark.parametrize(("most_rows", "neighbours"), UNITS)
@pytest.mark.parametrize("statistic", ["histogram", "sum", "mean"])
def test_opendp_finds_the_budget_spent_and_no_more(statistic, most_rows, neighbours):
    settings, query = study(most_rows, neighbours), Query(Statistic(statistic), "x", (), "g")
    for epsilon in (0.001, 0.3, 100):
        step = step_of(settings, query, epsilon)
        spent = sum(
            noise_samplers.noise_measurement(n).map(int(n.sensitivity.l1)) for n in noises(step.mechanism)
        )
        assert epsilon * (1 - 1e-12) <= spent <= step.cost.epsilon
    for epsilon, delta in ((0.001, 1e-20), (1, 1e-6), (100, 0.5)):
        drawn = noises(step_of(settings, query, epsilon, delta).mechanism)
        rho = sum(noise_samplers.noise_measurement(n).map(n.sensitivity.l2) for n in drawn)
        profile = combinators.make_zCDP_to_approxDP(gaussian := noise_samplers.noise_measurement(drawn[0]))
        assert (
            epsilon * (1 - 1e-6) <= profile.map(math.sqrt(rho / gaussian.map(1.0))).epsilon(delta) <= epsilon
        )


@pytest.mark.parametrize(("most_rows", "neighbours"), UNITS)
def test_the_threshold_is_the_lowest_that_delta_pays_for(most_rows, neighbours):
    settings, rows = study(most_rows, neighbours), most_rows or 1
    mechanism = step_of(settings, Query(Statistic.HISTOGRAM, "x", thresholded=True), 1, 1e-6).mechanism
    changed = rows * (1 if neighbours is ADD else 2)
    assert noise_samplers.noise_measurement(mechanism.count).map(changed) == 1
    counts = domains.map_domain(domains.atom_domain(T=str), domains.atom_domain(T="i64"))
    space = counts, metrics.l01inf_distance(metrics.absolute_distance(T="i64"))

    def spent(least_shown):
        # OpenDP accounts for the counts above its threshold.
        measurement = measurements.make_laplace_threshold(*space, mechanism.count.scale, least_shown - 1)
        return measurement.map((changed, changed, rows))

    assert spent(mechanism.threshold)[0] == 1
    assert spent(mechanism.threshold)[1] <= 1e-6 < spent(mechanism.threshold - 1)[1]
    ratio, noise = math.exp(-1 / changed), np.arange(mechanism.threshold - rows, 2_000)
    assert changed * (ratio**noise).sum() * (1 - ratio) / (1 + ratio) <= 1e-6


@pytest.mark.parametrize("most_rows", [None, 3])
@pytest.mark.parametrize("epsilon", [0.001, math.log(3), 14.9, 100])
def test_responses_share_epsilon_among_a_persons_rows(epsilon, most_rows):
    survey, rows = plan_responses(study(most_rows, ADD), "g", Budget.of(epsilon)), most_rows or 1
    spent = rows * noise_samplers.response_measurement(3, survey.truthful).map(1)
    assert min(epsilon, 15 * rows) * (1 - 1e-6) <= spent <= epsilon
    assert survey.unit.neighbours is REPLACE
