"""A cancel at any checkpoint writes nothing, and leaves no cache that would change a later result."""

import math
from dataclasses import replace

import pytest

from tests.anonymize.search.test_unfinished import opened
from tests.auditing.synthetic.generators import people
from tests.support import snapshot, write_project
from workbench.anonymize.export import export
from workbench.core.tasks import Cancelled, TaskContext, running
from workbench.project.settings.settings import RecodingMethod

pytestmark = pytest.mark.slow

COLUMNS = dict.fromkeys(("sex", "region", "job"), "quasi") | {"diagnosis": "sensitive"}
COLUMNS["age"] = {"role": "quasi", "hierarchy": {"intervals": [5, 10, 20]}}
TRIALS = 6


class CancelledAt(TaskContext):
    def __init__(self, check):
        super().__init__()
        self.checks, self._last = 0, check

    def check(self, progress=None):
        self.checks += 1
        if self.checks >= self._last:
            raise Cancelled


def checks_of(work):
    with running(task := CancelledAt(math.inf)):
        return work(), task.checks


@pytest.fixture
def project(tmp_path):
    people(80)[list(COLUMNS)].to_csv(data := tmp_path / "people.csv", index=False)
    return write_project(tmp_path, data, COLUMNS, k=3, l=2, max_suppression_percent=5)


@pytest.mark.parametrize("method", [RecodingMethod.OPTIMAL, RecodingMethod.SUBTREE, RecodingMethod.LOCAL])
def test_a_search_that_follows_a_cancelled_one_finds_the_same_release(project, method):
    def released(anonymizer):
        table = anonymizer.release(settings).table()
        return [column.dictionary.take(column.codes).to_pylist() for column in table.columns]

    anonymizer, settings = opened(project)
    settings = replace(settings, method=method)
    expected, checks = checks_of(lambda: released(anonymizer))
    for trial in range(TRIALS):
        anonymizer = opened(project)[0]
        with pytest.raises(Cancelled), running(CancelledAt(1 + checks * trial // TRIALS)):
            released(anonymizer)
        assert released(anonymizer) == expected, trial


@pytest.mark.parametrize("suffix", [".csv", ".sav", ".dta"])
def test_a_cancelled_export_leaves_no_file(project, suffix):
    anonymizer, settings = opened(project)
    result, folder = anonymizer.release(settings), project.parent
    export(result, folder / f"first{suffix}", project)
    checks = checks_of(lambda: export(result, folder / f"second{suffix}", project))[1]
    before = snapshot(folder)
    for trial in range(TRIALS):
        with pytest.raises(Cancelled), running(CancelledAt(1 + checks * trial // TRIALS)):
            export(result, folder / f"third{suffix}", project)
        assert snapshot(folder) == before, trial
