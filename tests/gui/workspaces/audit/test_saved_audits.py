import json
from dataclasses import replace

import pytest

from tests.gui.officer import Officer
from tests.support import write_file
from workbench.data.sources.read_table import read_table
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.gui.shell.files.recent import RecentFiles
from workbench.gui.workspaces.audit import roles
from workbench.gui.workspaces.audit.case import AuditCase
from workbench.gui.workspaces.audit.saved_audits import load_choices, save_choices
from workbench.project.settings.audit import AuditSettings, AuditThresholds

pytestmark = pytest.mark.slow

WARD = "age,sex,diagnosis,tally\n30,F,flu,10\n30,F,gout,10\n50,M,flu,10\n"
# As the first format wrote it. It must stay readable.
FROZEN = """{
    "roles": {"age": "quasi", "sex": "", "diagnosis": "sensitive", "tally": "weight"},
    "readings": {"age": {"type": "text", "missing": ["?"]}},
    "sampling_fraction": 0.1,
    "thresholds": {"k": 2, "l": null, "t": null, "max_risk": null, "max_average_risk": null,
                   "name": "ours", "source": "Minutes"}
}"""
# The same, for a table of counts and for one that the user says is none.
FROZEN_COUNTS = """{
    "roles": {"age": "quasi", "sex": "quasi", "diagnosis": "", "tally": "count"},
    "readings": {}, "sampling_fraction": null, "thresholds": "k-5"
}"""
FROZEN_NO_COUNT = """{
    "roles": {"age": "quasi", "sex": "quasi", "diagnosis": "", "tally": ""},
    "readings": {}, "sampling_fraction": null, "no_count": true, "thresholds": "k-5"
}"""
SETTINGS = AuditSettings(
    quasi=("age",),
    sensitive=("diagnosis",),
    weight="tally",
    readings={"age": ParseOptions(ValueType.TEXT, ("?",))},
    sampling_fraction=0.1,
    thresholds=AuditThresholds(k=2, name="ours", source="Minutes"),
)


@pytest.fixture
def table(tmp_path):
    return read_table(write_file(tmp_path / "ward.csv", WARD))


@pytest.fixture
def recent(tmp_path, table):
    recent = RecentFiles(tmp_path / "memory")
    recent.add(table.origin.path)
    return recent


def recalled(table, recent, choices, version=1):
    recent.audits.write_text(json.dumps({"format": version, "files": {str(table.origin.path): choices}}))
    return load_choices(table, recent)


def test_a_file_is_audited_again_as_it_was_left_and_the_window_says_so(user, tmp_path):
    officer, ward = Officer(user.window, user.qtbot), write_file(tmp_path / "ward.csv", WARD)
    officer.audit(ward)
    officer.give(roles.OTHER, "sex")
    officer.choose(officer.space.thresholds.preset, "k-5: k ≥ 5")
    left = officer.case.settings
    officer.audit(write_file(tmp_path / "other.csv", WARD))
    assert "sex" in officer.case.settings.quasi
    officer.audit(ward)
    assert officer.case.settings == left and "as you last left them" in officer.message


def test_the_first_format_is_read(table, recent):
    assert recalled(table, recent, json.loads(FROZEN)) == SETTINGS
    assert recalled(table, recent, json.loads(FROZEN), version=2) is None


@pytest.mark.parametrize(
    ("frozen", "count", "no_count"), [(FROZEN_COUNTS, ("tally",), False), (FROZEN_NO_COUNT, (), True)]
)
def test_what_was_said_of_counts_is_read_and_written_in_the_first_format(
    table, recent, frozen, count, no_count
):
    settings = recalled(table, recent, json.loads(frozen))
    assert (settings.quasi, settings.count, settings.no_count) == (("age", "sex"), count, no_count)
    save_choices(AuditCase(table, settings), recent)
    assert json.loads(recent.audits.read_text())["files"] == {str(table.origin.path): json.loads(frozen)}


def test_nothing_about_a_person_is_kept_and_clearing_the_recent_files_forgets_the_rest(table, recent):
    save_choices(
        AuditCase(table, replace(SETTINGS, known={"sex": "Female"}, ruled_out={"diagnosis": ("gout",)})),
        recent,
    )
    assert json.loads(recent.audits.read_text())["files"] == {str(table.origin.path): json.loads(FROZEN)}
    recent.clear()
    assert not recent.audits.exists()


@pytest.mark.parametrize(
    "damage",
    [
        {"roles": {"age": "quasi"}},
        {"roles": {"age": "qausi", "sex": "", "diagnosis": "", "tally": ""}},
        {"roles": []},
        {"readings": {"gone": {"type": None, "missing": []}}},
        {"readings": {"age": {"type": "colour", "missing": []}}},
        {"sampling_fraction": 7},
        {"sampling_fraction": "half"},
        {"thresholds": {"k": "five"}},
        {"thresholds": "no such preset"},
    ],
)
def test_choices_that_are_damaged_or_for_other_columns_are_ignored(table, recent, damage):
    assert recalled(table, recent, json.loads(FROZEN) | damage) is None
