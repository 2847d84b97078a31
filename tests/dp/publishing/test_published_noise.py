"""The noise that OpenDP draws. It has no seed: a sound product fails a test under once in a million."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

from tests.dp.publishing_support import settings_of, step_of, table_of
from workbench.core.tasks import Cancelled, TaskContext
from workbench.dp.ledger.account import EntryKind, LedgerEntry
from workbench.dp.publishing.entry_text import remarks
from workbench.dp.publishing.queries import draw
from workbench.dp.publishing.randomised_response import RandomisedResponses, draw_responses, plan_responses
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import Query, Statistic

pytestmark = pytest.mark.slow

RARE = 1e-8


def assert_covers(hits, least=0.95, most=0.96):
    assert binom.ppf(RARE, len(hits), least) <= sum(hits) <= binom.isf(RARE, len(hits), most)


@pytest.mark.parametrize(("share", "private"), [(1, True), (0.5, False)])
def test_neighbours_can_be_told_apart_only_once_the_noise_is_halved(share, private):
    settings, runs = settings_of(), 900
    step = step_of(settings, Query(Statistic.COUNT), epsilon=1)
    noise = replace(step.mechanism.count, steps=step.mechanism.count.steps * share)
    step = replace(step, mechanism=replace(step.mechanism, count=noise))
    without, with_one = (
        np.mean([draw(table, settings, step).figures[0].value >= 4 for _run in range(runs)])
        for table in (table_of(x="abc"), table_of(x="abcd"))
    )
    # By Hoeffding's inequality. The excess is 0 at ε = 1, and 0.557 at ε = 2: over twice this margin.
    margin = math.sqrt((1 + math.e**2) * math.log(1e7) / (2 * runs))
    assert (with_one - math.e * without <= margin) == private


@pytest.mark.parametrize(("share", "private"), [(1, True), (0.5, False)])
@pytest.mark.parametrize(
    ("statistic", "most_rows", "adds"), [("sum", None, 10), ("sum", 3, 30), ("count", 3, 3)]
)
def test_nor_can_a_far_value_or_a_person_with_many_rows(statistic, most_rows, adds, share, private):
    """Each group is a run: the first half of them hold a unit beyond its limits, and the rest nobody."""
    runs, drawn = 3_000, "total" if statistic == "sum" else "count"
    settings = settings_of(most_rows, g=list(range(2 * runs)), x=(-4, 10))
    groups = list(range(runs)) * (7 if most_rows else 1)
    step = step_of(settings, Query(Statistic(statistic), "x", (), "g"), epsilon=1)
    noise = getattr(step.mechanism, drawn)
    noise = replace(noise, steps=noise.steps * share)
    step = replace(step, mechanism=replace(step.mechanism, **{drawn: noise}))
    figures = draw(table_of(who=groups, g=groups, x=[999] * len(groups)), settings, step).figures[:-1]
    with_one, without = np.reshape([figure.value >= adds for figure in figures], (2, runs)).mean(axis=1)
    # The excess is 0 at ε = 1, and at least 0.316 at ε = 2: over twice this margin.
    margin = math.sqrt((1 + math.e**2) * math.log(1e7) / (2 * runs))
    assert (with_one - math.e * without <= margin) == private


@pytest.mark.parametrize("delta", [0, 1e-6])
@pytest.mark.parametrize(
    ("statistic", "epsilon", "truth"), [("count", 0.05, 20), ("sum", 1, 114), ("mean", 10, 5.7)]
)
def test_errors_cover_about_95_percent(statistic, epsilon, truth, delta):
    groups, rows = 2_000, 20
    settings = settings_of(g=list(range(groups)), x=(0, 10))
    table = table_of(g=list(range(groups)) * rows, x=[5.7] * groups * rows)
    step = step_of(settings, Query(Statistic(statistic), "x", (), "g"), epsilon, delta)
    figures = draw(table, settings, step).figures[:-1]
    assert_covers([abs(f.value - truth) <= f.error_95 for f in figures])


@pytest.mark.parametrize("delta", [0, 1e-6])
@pytest.mark.parametrize(
    ("rows", "mean", "most"), [(5_000, 5, 0.955), (5_000, 9.5, 0.955), (30, 9.5, 1), (1, 0, 1)]
)
def test_a_means_error_holds_wherever_the_mean_lies(rows, mean, most, delta):
    mechanism = step_of(settings_of(x=(0, 10)), Query(Statistic.MEAN, "x"), 1, delta).mechanism
    random, runs, whole = np.random.default_rng(1), 40_000, np.arange(-200, 201)
    scaled = np.abs(whole) / mechanism.count.scale
    weights = np.exp(-(scaled**2) / 2 if delta else -scaled)
    counts = rows + random.choice(whole, runs, p=weights / weights.sum())
    totals = (random.normal if delta else random.laplace)(rows * (mean - 5), mechanism.total.scale, runs)
    estimates = mechanism.estimate(totals, counts)
    assert 0.946 <= np.mean(np.abs(estimates - mean) <= mechanism.error(estimates, counts)) <= most


@pytest.mark.parametrize("delta", [0, 1e-6])
@pytest.mark.parametrize("epsilon", [0.01, 0.3, 1, 20])
def test_a_counts_error_is_the_least_that_covers(epsilon, delta):
    noise = step_of(settings_of(), Query(Statistic.COUNT), epsilon, delta).mechanism.count
    sizes = np.abs(np.arange(-9_000, 9_001))
    weights = np.exp(-((sizes / noise.scale) ** 2) / 2 if delta else -sizes / noise.scale)
    assert (
        weights[sizes < noise.error()].sum() < 0.95 * weights.sum() <= weights[sizes <= noise.error()].sum()
    )


def test_a_medians_errors_hold_and_are_of_use():
    groups, values = 120, np.arange(301) / 3
    settings = settings_of(g=list(range(groups)), x=(0, 130))
    table = table_of(g=np.repeat(np.arange(groups), len(values)), x=np.tile(values, groups))
    step = step_of(settings, Query(Statistic.MEDIAN, "x", (), "g"))
    figures = draw(table, settings, step).figures[:-1]
    assert_covers([abs(f.value - 50) <= f.error_95 < 15 for f in figures], most=1)
    assert_covers([3 * abs(f.value - 50) <= step.expected_error() for f in figures], most=1)
    assert len({f.value for f in figures}) > 5


def test_a_median_among_ties_is_the_tied_value():
    settings, table = settings_of(x=(0, 110)), table_of(x=[20] * 400 + [37] * 500 + [38] * 100)
    assert draw(table, settings, step_of(settings, Query(Statistic.MEDIAN, "x"))).figures[0].value == 37


def test_a_threshold_shows_neither_rare_values_nor_spelling_nor_order():
    settings = settings_of(most_rows=2, x=None)
    values = ["Zed"] * 300 + ["ABE", "Abe"] * 150 + ["30.0"] * 300 + [""] * 300 + ["lone"] * 300
    table = table_of(who=[*range(1_200), *["one"] * 300], x=values)
    step = step_of(settings, Query(Statistic.HISTOGRAM, "x", thresholded=True), 1, 1e-9)
    assert [figure.category for figure in draw(table, settings, step).figures] == ["30", "abe", "zed"]


def test_responses_are_as_often_true_as_they_say():
    survey = plan_responses(settings_of(x=["a", "b"]), "x", Budget.of(math.log(4)))
    responses = draw_responses(table_of(x="a" * 900), survey)
    for count, chance in zip(responses.counts, (4 / 6, 1 / 6, 1 / 6), strict=True):
        assert binom.ppf(RARE, 900, chance) <= count <= binom.isf(RARE, 900, chance)
    assert np.bincount(responses.shuffled()).tolist() == list(responses.counts)
    assert responses.shuffled().tolist() != responses.shuffled().tolist()


def test_corrected_responses_cover_about_95_percent():
    random, hits = np.random.default_rng(2), []
    for _run in range(2_000):
        counts = random.multinomial(700, [0.6, 0.2, 0.2]) + random.multinomial(300, [0.2, 0.6, 0.2])
        responses = RandomisedResponses("x", ("a", "b"), 0.6, tuple(counts))
        hits.append(abs(responses.estimate(0) - 700) <= responses.error_95(0))
    assert 0.935 <= np.mean(hits) <= 0.965


def test_the_number_of_responses_hides_how_many_rows_a_person_has():
    survey = plan_responses(settings_of(most_rows=3, x=["a", "b"]), "x", Budget.of(1))
    for people in ("pq", "pqq", "pppppq"):
        assert sum(draw_responses(table_of(who=people, x="a" * len(people)), survey).counts) == 6


def test_no_progress_tells_the_number_of_rows_before_responses_are_paid_for():
    survey, cancel = plan_responses(settings_of(x=["a"]), "x", Budget.of(1)), TaskContext()
    draw_responses(table_of(x="a" * 300), survey, cancel)
    assert cancel.progress is None


def test_a_mean_whose_error_spans_its_bounds_is_remarked_on():
    settings, query = settings_of(x=(0, 10), g=["a", "b"]), Query(Statistic.MEAN, "x", group_by="g")
    step = step_of(settings, query, epsilon=100)
    answer = draw(table_of(x=[7] * 50, g="a" * 50), settings, step)
    entry = LedgerEntry(EntryKind.QUERY, Budget.of(100), "", step.unit, answer.stored())
    assert 'Do not use the figures for "b", "(missing or other)"' in remarks(entry, answer)[-1]


def test_drawing_responses_can_be_cancelled():
    (cancel := TaskContext()).cancel()
    with pytest.raises(Cancelled):
        draw_responses(table_of(x="ab"), plan_responses(settings_of(x=["a"]), "x", Budget.of(1)), cancel)
