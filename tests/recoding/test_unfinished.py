"""A search that cannot finish says so, and one that is told to stop does."""

from itertools import count
from random import Random
from types import SimpleNamespace

import pytest

import workbench
from tests import brute_force
from tests.random_studies import random_privacy, random_study
from tests.support import write_project
from workbench.cancellation import Cancellation, Cancelled
from workbench.project.loading import load_project, read_data
from workbench.recoding import optimal
from workbench.release.anonymizer import Anonymizer


class CancelledAfter(Cancellation):
    def __init__(self, checks):
        super().__init__()
        self.left = checks

    def check(self):
        self.left -= 1
        if self.left < 0:
            self.cancel()
        super().check()


def allow_steps(monkeypatch, steps):
    """A clock on which the time limit passes after that many steps of each search."""
    ticks = count(step=optimal.TIME_LIMIT_SECONDS / (steps + 0.5))
    monkeypatch.setattr(optimal, "time", SimpleNamespace(monotonic=lambda: next(ticks)))


@pytest.mark.parametrize("limit", ["time", "size"])
def test_an_unfinished_search_meets_the_models_and_its_bound_is_true(limit, tmp_path, monkeypatch):
    unproven = 0
    for seed in range(40):
        random = Random(seed)
        study = random_study(random, quasi=(3, 4), rows=(20, 40), sensitive=(0, 1))
        privacy = random_privacy(random, study)
        if (least := brute_force.least_loss(study, **privacy)) is None:
            continue
        if limit == "time":
            allow_steps(monkeypatch, seed % 3)
        else:
            monkeypatch.setattr(optimal, "MOST_NODES", 1)
        summary = workbench.open_project(study.write(tmp_path)).anonymize(**privacy).summary()

        loss, _rows = brute_force.release(study, summary["levels"].values(), **privacy)
        assert summary["loss"] == pytest.approx(float(loss), abs=1e-12), seed
        assert summary["lower_bound"] <= least + 1e-12, seed
        assert loss == least or not summary["optimal"], seed
        unproven += not summary["optimal"]
    assert unproven >= 10


def test_the_verdict_of_a_search_cut_short_says_so(cli, sample, tmp_path, monkeypatch):
    allow_steps(monkeypatch, 0)
    result = cli("anonymize", sample, "-o", tmp_path / "out.csv")
    assert result.code == 0
    assert "cut short, not proven best" in result.out


def test_a_lattice_too_large_to_list_still_gives_a_sound_release(tmp_path):
    random = Random(0)
    names = [f"q{i}" for i in range(24)]
    rows = [[random.choice("ab") for _ in names] for _ in range(60)]
    project = write_project(tmp_path, [names, *rows], dict.fromkeys(names, "quasi"), k=3)

    release = workbench.open_project(project).anonymize()
    summary = release.summary()
    assert release.to_frame().value_counts().min() >= 3
    assert not summary["optimal"]
    assert summary["lower_bound"] < summary["loss"] < 1


@pytest.mark.parametrize("checks", [0, 4, 6, 9])
def test_a_cancelled_search_stops_and_leaves_the_next_one_sound(checks, sample):
    settings = load_project(sample)
    anonymizer = Anonymizer(read_data(settings, sample))
    cancel = CancelledAfter(checks)
    with pytest.raises(Cancelled):
        anonymizer.release(settings, cancel)
    assert cancel.left == -1

    outcome = anonymizer.release(settings)
    assert outcome.recoding.optimal
    assert outcome.levels == workbench.open_project(sample).anonymize().summary()["levels"]
