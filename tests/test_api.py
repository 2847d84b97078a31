"""The Python API."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.support import clinic_project


def test_a_summary_is_what_the_command_prints(cli, tmp_path):
    project = clinic_project(tmp_path)
    printed = cli("anonymize", project, "-o", tmp_path / "out.csv", "--json").json
    assert workbench.open_project(str(project)).anonymize().summary() | {"seconds": 0} == printed | {
        "seconds": 0
    }

    printed = cli("audit", tmp_path / "out.csv", "--quasi", "age", "--sensitive", "illness", "--json").json
    table = workbench.read_table(str(tmp_path / "out.csv"))
    assert workbench.audit(table, quasi=["age"], sensitive=["illness"]).summary() == printed


def test_keywords_hold_for_one_call_and_none_switches_a_model_off(tmp_path):
    project = workbench.open_project(clinic_project(tmp_path, l=3))
    assert project.anonymize(l=None).summary()["l"] == 2
    assert project.anonymize(k=np.int64(10), t=np.float64(0.5)).summary()["k"] == 10
    assert project.anonymize().summary()["l"] == 3


def test_a_frame_gives_the_release_that_its_file_does_and_is_left_alone(tmp_path):
    project = workbench.open_project(clinic_project(tmp_path))
    frame = pd.read_csv(tmp_path / "data.csv").set_index(pd.Index(list("jihgfedcba")))
    before = frame.copy()
    released = project.anonymize(data=frame).to_frame()
    pd.testing.assert_frame_equal(released, project.anonymize().to_frame())
    pd.testing.assert_frame_equal(frame, before)
    assert list(released.index) == list(range(9))


def test_a_project_outlasts_a_change_of_folder(tmp_path, monkeypatch):
    clinic_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    project = workbench.open_project("study.toml")
    monkeypatch.chdir(tmp_path.parent)
    assert project.anonymize().summary()["rows_in"] == 10


@pytest.mark.parametrize(
    "keywords",
    [
        {"k": 11},
        {"k": "5"},
        {"k": None},
        {"t": 2},
        {"method": "best"},
        {"data": [1]},
        {"data": pd.DataFrame()},
    ],
    ids=range(7),
)
def test_a_mistake_is_a_workbench_error(keywords, tmp_path):
    with pytest.raises(workbench.WorkbenchError):
        workbench.open_project(clinic_project(tmp_path)).anonymize(**keywords)


def test_an_audit_needs_a_quasi_identifier():
    with pytest.raises(workbench.WorkbenchError, match="needs a quasi-identifier"):
        workbench.audit(pd.DataFrame({"age": [30]}), quasi=[])
