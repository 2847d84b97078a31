"""A search that cannot finish says so, and one that is told to stop does."""

import threading
from dataclasses import replace
from functools import cache
from itertools import count, pairwise, product
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

import workbench
from tests import brute_force
from tests.random_studies import random_privacy, random_study
from tests.support import write_file, write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.search import huge_lattice, optimal, search_budget
from workbench.anonymize.search.open_nodes import NodeBox
from workbench.anonymize.search.problem import Recoding
from workbench.anonymize.trade_off.alternatives import all_fixed
from workbench.anonymize.verdict import verdict
from workbench.core.resources import sample_project
from workbench.core.tasks import Cancelled, TaskContext
from workbench.data import grouping
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.changes import SetTimeLimit, apply_change
from workbench.project.settings.settings import TIME_LIMIT_SECONDS, RecodingMethod

pytestmark = pytest.mark.slow

OUR_METHODS = [method for method in RecodingMethod if method is not RecodingMethod.GREEDY]


class After(TaskContext):
    """Cancels or stops the work at one of its checks."""

    def __init__(self, checks, act):
        super().__init__()
        self.left, self._act = checks, act

    def check(self, progress=None):
        self.left -= 1
        if self.left < 0:
            self._act(self)
        super().check(progress)


def allow_looks(monkeypatch, looks):
    """A clock on which the time limit passes after about that many looks of each search."""
    ticks = count(step=TIME_LIMIT_SECONDS / (looks + 0.5))
    monkeypatch.setattr(search_budget, "time", SimpleNamespace(monotonic=lambda: next(ticks)))


def opened(project):
    settings = load_project(project)
    return Anonymizer(read_data(settings, project)), settings


def wide_project(folder):
    random = Random(0)
    names = [f"q{i}" for i in range(24)]
    rows = [[random.choice("aab") for _ in names] for _ in range(80)]
    return write_project(folder, [names, *rows], dict.fromkeys(names, "quasi"), k=3)


@cache
def solved(seed):
    random = Random(seed)
    study = random_study(random, quasi=(3, 4), rows=(20, 40), sensitive=(0, 1))
    privacy = random_privacy(random, study)
    return study, privacy, brute_force.least_loss(study, **privacy)


@cache
def undisturbed_loss(method):
    anonymizer, settings = opened(sample_project())
    return anonymizer.release(replace(settings, method=method)).loss


@pytest.mark.parametrize("limit", ["time", "size"])
def test_an_unfinished_search_meets_the_models_and_its_bound_is_true(limit, tmp_path, monkeypatch):
    unproven = bounded = 0
    for seed in range(40):
        study, privacy, least = solved(seed)
        if least is None:
            continue
        allow_looks(monkeypatch, seed % 3 if limit == "time" else 4 * seed)
        if limit == "size":
            monkeypatch.setattr(optimal, "MOST_NODES", 1)
            monkeypatch.setattr("workbench.anonymize.search.block_bound._BLOCK_NODES", (1, 16))
        summary = workbench.open_project(study.write(tmp_path)).anonymize(**privacy).summary()

        loss, _rows = brute_force.release(study, summary["levels"].values(), **privacy)
        assert summary["loss"] == pytest.approx(float(loss), abs=1e-12), seed
        assert summary["lower_bound"] <= least + 1e-12, seed
        assert loss == least or not summary["optimal"], seed
        assert summary["optimal"] != summary["cut_short"], seed
        unproven += not summary["optimal"]
        bounded += not summary["optimal"] and summary["lower_bound"] > 0
    assert unproven >= 10
    assert bounded >= 5


def test_the_verdict_of_a_search_cut_short_says_so(cli, sample, tmp_path, monkeypatch):
    allow_looks(monkeypatch, 0)
    result = cli("anonymize", sample, "-o", tmp_path / "out.csv")
    assert result.code == 0
    assert "cut short, not proven best" in result.out


def test_a_lattice_too_large_to_list_shows_ever_better_releases_and_bounds(tmp_path, monkeypatch):
    anonymizer, settings = opened(wide_project(tmp_path))
    allow_looks(monkeypatch, 3000)
    shown = []
    final = anonymizer.release(settings, found=shown.append)

    assert len({result.loss for result in shown}) > 1
    for earlier, later in pairwise([*shown, final]):
        assert later.loss <= earlier.loss
        assert earlier.recoding.lower_bound <= later.recoding.lower_bound < later.loss
    assert final.recoding.lower_bound > 0
    for result in (*shown, final):
        assert result.figures.k >= 3
        assert not result.summary()["optimal"]
    assert "still searching" in verdict(shown[0], searching=True)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(huge_lattice, "_PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(huge_lattice, "_PATIENCE_SHARE", 0)


def test_a_search_that_gains_no_more_ends_by_itself_with_the_same_release_and_no_proof(tmp_path, impatient):
    results = [opened(wide_project(tmp_path)) for _run in range(2)]
    first, second = (anonymizer.release(settings) for anonymizer, settings in results)

    assert first.levels == second.levels
    assert not first.recoding.cut_short
    assert not first.recoding.optimal
    assert "best found, not proven best" in verdict(first)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("descents")]


def test_nodes_of_equal_loss_are_tried_in_one_order_on_any_processor():
    box = NodeBox([[0.0, 1.0]] * 8, [range(2)] * 8)
    assert [box.node(bit) for bit in range(2**8)] == sorted(product((0, 1), repeat=8), key=sum)


def test_the_scores_that_steer_a_search_do_not_depend_on_earlier_searches(tmp_path):
    random = Random(0)
    rows = [[random.choice("abcd"), random.choice("abcd"), random.choice("xxy")] for _ in range(60)]
    roles = {"p": "quasi", "q": "quasi", "s": "sensitive"}
    project = write_project(
        tmp_path, [list(roles), *rows], roles, k=1, l=2, t=0.05, max_suppression_percent=0
    )
    (fresh, settings), (used, _same) = opened(project), opened(project)
    used.problem(settings.with_privacy(t=1.0)).score((0, 0))
    assert used.problem(settings).score((0, 0)) == fresh.problem(settings).score((0, 0))


def test_an_audit_s_repair_fixes_the_levels_of_an_unproven_release(tmp_path, monkeypatch, impatient):
    monkeypatch.setattr(optimal, "MOST_NODES", 1)
    monkeypatch.setattr("workbench.anonymize.search.block_bound._BLOCK_NODES", ())
    rows = [["FM"[row % 2], 20 + row * 7 % 61] for row in range(120)]
    audit = workbench.audit(write_file(tmp_path / "sent.csv", [["sex", "age"], *rows]), quasi=["sex", "age"])
    audit.repair(tmp_path / "repair.toml")
    assert all_fixed(load_project(tmp_path / "repair.toml"))


def test_the_local_searches_reach_the_optimum_of_small_lattices(tmp_path, monkeypatch, impatient):
    monkeypatch.setattr(optimal, "MOST_NODES", 1)
    for seed in range(12):
        study, privacy, least = solved(seed)
        if least is not None:
            summary = workbench.open_project(study.write(tmp_path)).anonymize(**privacy).summary()
            assert summary["loss"] == pytest.approx(float(least), abs=1e-12), seed


def test_a_wide_survey_with_no_suppression_is_not_left_at_the_first_dead_end(shared, impatient):
    anonymizer, settings = opened(shared / "data/wide/acs30/project.toml")
    # Descents alone stay at 0.85 however long they run.
    assert anonymizer.recoding(settings.with_privacy(max_suppression_percent=0)).loss < 0.75


@pytest.mark.parametrize("method", OUR_METHODS)
def test_any_method_that_is_stopped_gives_a_release_that_passes_the_check(method, cli, tmp_path, monkeypatch):
    allow_looks(monkeypatch, 450)
    result = cli(
        "anonymize", wide_project(tmp_path), "-o", tmp_path / "out.csv", "--method", method, "--json"
    )
    assert result.code == 0, result.err
    assert not result.json["optimal"]
    assert result.json["lower_bound"] < result.json["loss"] < 1


@pytest.mark.parametrize("method", OUR_METHODS)
def test_the_stages_of_a_method_share_one_time_limit(method, tmp_path, monkeypatch):
    anonymizer, settings = opened(wide_project(tmp_path))
    allow_looks(monkeypatch, 100)
    assert anonymizer.recoding(replace(settings, method=method)).cut_short
    # The clock moves whenever it is read, so it counts looks and not the machine's speed.
    assert search_budget.time.monotonic() < 1.25 * TIME_LIMIT_SECONDS


def test_optimal_does_not_settle_for_what_it_found_as_another_method_s_first_stage(tmp_path, monkeypatch):
    anonymizer, settings = opened(wide_project(tmp_path))
    allow_looks(monkeypatch, 100)
    anonymizer.recoding(replace(settings, method=RecodingMethod.SUBTREE))
    start = search_budget.time.monotonic()
    anonymizer.recoding(settings)
    assert search_budget.time.monotonic() - start >= TIME_LIMIT_SECONDS


def test_greedy_and_its_comparison_with_optimal_share_one_time_limit(tmp_path, monkeypatch):
    def slow_greedy(problem, budget):
        while not budget.spent():
            pass
        return Recoding(1.0, 0, problem.lattice.top)

    monkeypatch.setattr("workbench.anonymize.search.methods.search_greedy", slow_greedy)
    anonymizer, settings = opened(wide_project(tmp_path))
    allow_looks(monkeypatch, 100)
    anonymizer.release(replace(settings, method=RecodingMethod.GREEDY))
    assert search_budget.time.monotonic() < 1.25 * TIME_LIMIT_SECONDS


def test_a_first_stage_that_cannot_finish_leaves_time_for_the_next(tmp_path, monkeypatch):
    refined = []

    def refine(_problem, start, _moves, budget):
        refined.append(not budget.spent())
        while not budget.spent():
            pass
        return start

    monkeypatch.setattr("workbench.anonymize.search.methods.refine", refine)
    anonymizer, settings = opened(wide_project(tmp_path))
    allow_looks(monkeypatch, 100)
    anonymizer.recoding(replace(settings, method=RecodingMethod.SIBLING))
    assert refined == [True, True]


@pytest.mark.parametrize("method", OUR_METHODS)
def test_a_stopped_search_ends_at_once_and_can_be_taken_further(method, sample):
    anonymizer, settings = opened(sample)
    settings = replace(settings, method=method)
    stop = After(0, TaskContext.stop)
    anonymizer.recoding(settings, stop)
    assert stop.left > -50
    stopped = anonymizer.release(settings)
    assert "cut short" in verdict(stopped)
    assert all(check.passed is not False for check in stopped.checks())

    (longer,) = (
        fix for notice in stopped.notices for fix in notice.fixes if isinstance(fix.action, SetTimeLimit)
    )
    finished = anonymizer.release(apply_change(settings, longer.action))
    assert not finished.recoding.cut_short
    assert finished.loss < stopped.loss


def test_a_search_stopped_before_any_release_does_not_say_that_there_is_none(tmp_path):
    # The whole table fails α, so the top of the lattice is no release; without class b there is one.
    rows = [["a", "x"], ["a", "y"], *[["b", "x"]] * 4]
    roles = {"q": "quasi", "s": "sensitive"}
    project = write_project(tmp_path, [["q", "s"], *rows], roles, k=1, alpha=0.5, max_suppression_percent=90)
    anonymizer, settings = opened(project)
    with pytest.raises(workbench.WorkbenchError, match="cut short before"):
        anonymizer.release(settings, After(0, TaskContext.stop))
    assert anonymizer.release(replace(settings, time_limit=600)).rows_out == 2


@pytest.mark.parametrize("method", [RecodingMethod.SUBTREE, RecodingMethod.LOCAL])
@pytest.mark.parametrize("checks", [0, 12, 18])
def test_a_cancelled_search_stops_and_leaves_the_next_one_sound(checks, method, sample):
    anonymizer, settings = opened(sample)
    settings = replace(settings, method=method)
    cancel = After(checks, TaskContext.cancel)
    with pytest.raises(Cancelled):
        anonymizer.release(settings, cancel)
    assert cancel.left == -1

    assert anonymizer.release(settings).loss == undisturbed_loss(method)


@pytest.mark.parametrize("rows", [1, 70_000])
@pytest.mark.parametrize("space", [10**7, 2**62])
def test_large_tables_are_grouped_as_small_ones_are(rows, space):
    key = np.random.default_rng(0).integers(space, size=rows // 3 + 1).repeat(3)[::-1].copy()
    distinct, groups = grouping.distinct_keys(key, space)
    assert np.array_equal(distinct[groups], key)
    assert np.array_equal(np.sort(distinct), np.unique(key))


def test_greedy_shows_no_release_of_the_search_that_it_is_compared_with(monkeypatch, tmp_path):
    monkeypatch.setattr(search_budget, "_FIRST_REPORT_SECONDS", 0)
    project = write_project(tmp_path, "a,b\n" + "1,x\n1,y\n2,x\n2,y\n", {"a": "quasi", "b": "quasi"}, k=2)
    settings, shown = replace(load_project(project), method=RecodingMethod.GREEDY), []
    result = Anonymizer(read_data(settings, project)).release(settings, found=shown.append)
    assert "optimal method" in result.notices[0].text and not shown
