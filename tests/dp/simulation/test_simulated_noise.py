"""Simulated answers: their scales, their spread, their bounds and what they cost."""

import math

import numpy as np
import pandas as pd
import pytest

from tests.dp.exploring_support import Study, ask, staff_project
from workbench.core.errors import InputError
from workbench.dp.publishing.plan import make_plan
from workbench.dp.publishing.randomised_response import RandomisedResponses, plan_responses
from workbench.dp.simulation.parameters import small_delta
from workbench.dp.simulation.repeated_answers import analytic_sigma
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery

pytestmark = pytest.mark.slow

QUERIES = [
    ask("count", None, "sex=F"),
    ask("histogram", "age", group_by="sex"),
    ask("sum", "pay", group_by="sex"),
    ask("mean", "pay"),
    ask("median", "age", "sex=M"),
]
UNITS = [(None, "add_remove"), (None, "replace"), (2, "add_remove"), (2, "replace")]


@pytest.fixture
def study(tmp_path):
    return Study(staff_project(tmp_path))


@pytest.mark.parametrize(("epsilon", "sigma"), [(0.5, 7.0318), (1, 3.7306), (5, 0.8919), (10, 0.4999)])
def test_the_analytic_sigma_is_the_known_smallest_and_publishing_uses_no_less(study, epsilon, sigma):
    gaussian = study.result("noise", ask("count"), epsilon, 1e-5, 10).summary()["gaussian"]
    assert round(gaussian["analytic_scale"], 4) == sigma
    assert sigma < gaussian["scale"] < 1.1 * sigma


@pytest.mark.parametrize("epsilon", [0.001, 0.1, 1, 20, 100])
def test_the_analytic_sigma_spends_exactly_delta(epsilon):
    sigma = analytic_sigma(epsilon, 1e-6)
    # δ by its definition: the mass by which one answer's density exceeds e^ε times its neighbour's.
    x = np.linspace(-12 * sigma, 12 * sigma, 400_001)
    here, there = (np.exp(-((x - mean) ** 2) / (2 * sigma**2)) for mean in (0, 1))
    excess = np.maximum(here - math.exp(epsilon) * there, 0) / (sigma * math.sqrt(2 * math.pi))
    assert np.trapezoid(excess, x) == pytest.approx(1e-6, rel=1e-3)


@pytest.mark.parametrize("rows", [1, 5_000, 999_999, 10**7])
def test_delta_stays_far_below_one_in_the_rows(rows):
    assert 0 < small_delta(rows) <= min(1e-6, 0.1 / rows)


@pytest.mark.parametrize("unit", UNITS)
def test_every_query_gets_the_mechanism_of_publishing_and_keeps_its_bound(study, unit):
    study.protect(*unit)
    for query in QUERIES:
        simulation = study.result("noise", query, 0.5, beta=0.1)
        for kind, noisy in simulation.noisy.items():
            budget = Budget.of(0.5, 1e-6 * (kind == "gaussian"))
            assert (
                noisy.mechanism == make_plan(study.settings, [PlannedQuery(query)], budget).steps[0].mechanism
            )
            # Whole counts, and a median's rough bound, leave some of β unused.
            least = {"sum": 0.09, "mean": 0.09, "median": 0}.get(query.statistic, 0.05)
            for errors in filter(None, (noisy.errors, noisy.largest)):
                assert least <= errors.share_beyond <= 0.108
        assert {int(counts.sum()) for counts in simulation.histograms().counts} == {20_000}
        assert {int(counts.sum()) for counts in simulation.relative_errors().counts} == {20_000}


def test_the_bound_of_a_mean_holds_over_a_handful_of_rows(study):
    for youngest in (70, 80, 85):
        for noisy in study.result("noise", ask("mean", "age", f"age>={youngest}")).noisy.values():
            assert noisy.errors.share_beyond <= 0.055


def test_counts_follow_the_discrete_distributions(study):
    simulation = study.result("noise", ask("count"), 2, runs=100_000)
    steps, sigma = np.arange(-40, 41), simulation.noisy["gaussian"].scale
    weights = {"laplace": np.exp(-2 * abs(steps)), "gaussian": np.exp(-(steps**2) / (2 * sigma**2))}
    for kind, weight in weights.items():
        shares = [np.mean(simulation.noisy[kind].answers == 300 + step) for step in steps]
        assert shares == pytest.approx(weight / weight.sum(), abs=0.004)


def test_a_median_is_chosen_as_by_noise_on_every_score(study):
    simulation = study.result("noise", ask("median", "age"), 0.1)
    noisy = simulation.noisy["exponential"]
    ages, candidates = simulation.figure.values[:, None], noisy.mechanism.candidates
    scores = np.maximum((ages < candidates).sum(axis=0), (ages > candidates).sum(axis=0))
    noise = np.random.default_rng(0).exponential(noisy.scale, (5_000, len(scores)))
    direct = candidates[np.argmin(scores - noise, axis=1)]
    shares = [[np.mean(answers <= age) for age in range(100)] for answers in (direct, noisy.answers)]
    assert shares[0] == pytest.approx(shares[1], abs=0.025)


def test_true_values_are_those_of_the_rows_and_the_noise_surrounds_the_clamped_ones(study):
    rows = pd.read_csv(study.project.with_name("data.csv"))
    study.protect(2)
    explored = study.simulate("noise", ask("sum", "pay", "age<=50", group_by="sex"), figure="m")
    young = rows[rows.age <= 50]
    counted = young.groupby("who").head(2)
    assert explored.figure.true == pytest.approx(young.pay[young.sex == "M"].sum())
    assert explored.figure.noiseless == pytest.approx(counted.pay[counted.sex == "M"].clip(-20, 60).sum())
    assert explored.result.noisy["laplace"].answers.mean() == pytest.approx(explored.figure.noiseless, abs=5)
    assert "clamping or the limit" in explored.result.description().sentence


def test_a_slider_reuses_the_true_answer(study):
    first, second = (study.simulate("noise", QUERIES[2], epsilon, runs=100) for epsilon in (1, 0.5))
    assert first.figure is second.figure
    errors = [e.result.noisy["laplace"].answers - first.figure.noiseless for e in (first, second)]
    assert errors[1] == pytest.approx(2 * errors[0], abs=1e-5)


def test_a_rare_value_seldom_passes_the_threshold(study):
    query = ask("histogram", "age", thresholded=True)
    assert study.result("noise", query, figure="18").noisy["laplace"].share_shown < 0.01
    assert study.result("noise", ask("histogram", "ward", thresholded=True)).noisy["laplace"].share_shown == 1


@pytest.mark.parametrize("unit", UNITS)
def test_neighbours_differ_by_the_sensitivity_and_are_guessed_as_often_as_epsilon_allows(study, unit):
    study.protect(*unit)
    rows, replaced = unit[0] or 1, unit[1] == "replace"
    one, other = study.result("neighbours", ask("sum", "pay"), runs=10).summary()["values"]
    assert other - one == pytest.approx(rows * (80 if replaced else 60))
    for query in QUERIES:
        for overlay in study.result("neighbours", query).overlays.values():
            assert overlay.allowed == pytest.approx(math.e / (1 + math.e), abs=1e-5)
            assert overlay.guessed < overlay.allowed + 0.01


def test_a_count_is_e_to_the_epsilon_times_likelier_on_one_neighbour(study):
    one, other = study.result("neighbours", ask("count"), 0.5).overlays["laplace"].answers
    assert np.mean(other > 300) / np.mean(one > 300) == pytest.approx(math.exp(0.5), rel=0.04)


@pytest.mark.parametrize(("query", "wanted"), list(zip(QUERIES, (10, 10, 500, 2, 3), strict=True)))
def test_the_cost_of_an_error_is_the_least_epsilon_that_gives_it(study, query, wanted):
    for kind, pricing in study.result("accuracy", query, wanted_error=wanted).pricings.items():
        paid, less = (study.result("noise", query, e, runs=10) for e in (pricing.cost, pricing.cost * 0.98))
        assert paid.noisy[kind].errors.bound <= wanted < less.noisy[kind].errors.bound
        assert (np.diff(pricing.errors) <= 1e-3 * pricing.errors[1:]).all()


def test_an_error_that_no_epsilon_gives_is_said_to_be_out_of_reach(study):
    assert (
        "No private answer" in study.result("accuracy", QUERIES[2], wanted_error=1e-3).description().sentence
    )


@pytest.mark.parametrize("statistic", ["sum", "mean"])
def test_each_point_of_the_clamping_curve_is_what_stating_that_bound_gives(study, tmp_path, statistic):
    curve = study.result("clamping", ask(statistic, "pay"))
    assert curve.bias[0] > curve.bias[-1] == 0 and curve.noise[0] < curve.noise[-1]
    for point in (5, curve.best, -1):
        stated = {"role": "insensitive", "bounds": [-20, float(curve.bounds[point])]}
        simulation = Study(staff_project(tmp_path, pay=stated)).result(
            "noise", ask(statistic, "pay"), runs=10
        )
        assert curve.bias[point] == pytest.approx(abs(simulation.figure.bias))
        assert curve.noise[point] == pytest.approx(simulation.noisy["laplace"].errors.bound, rel=2e-3)
    with pytest.raises(InputError, match="a sum or a mean"):
        study.result("clamping", ask("count"))


def test_randomised_response_is_corrected_as_when_published_and_errs_more_than_a_collector(study):
    result = study.result("responses", ask("count", "sex"), math.log(3))
    survey = plan_responses(study.settings, "sex", Budget.of(math.log(3)))
    published = RandomisedResponses("sex", survey.categories, survey.truthful, tuple(result.responses))
    assert result.truthful == pytest.approx(3 / 5) and result.responses.sum() == 300
    assert result.estimates == pytest.approx([published.estimate(choice) for choice in range(3)])
    assert result.intervals == pytest.approx([published.error_95(choice) for choice in range(3)])
    assert result.local.share_beyond == pytest.approx(0.05, abs=0.012)
    assert result.local.observed > 5 * result.central.observed > 0
    surveys = [study.result("responses", ask("count", "sex"), runs=10, seed=seed) for seed in range(200)]
    assert np.mean([one.estimates for one in surveys], axis=0) == pytest.approx(result.true, abs=5)
