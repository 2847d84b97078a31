"""Bad links and bad destinations are named, and a fault in the engine is caught before any file appears."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.anonymize.linked.hospital import LINKED_PROJECT, edit, hospital, with_traits, write_tables
from tests.support import snapshot
from workbench.anonymize.linked import coordinator, export
from workbench.project.prepared_columns import PreparedColumns
from workbench.transforms.pseudonyms import Pseudonyms

pytestmark = pytest.mark.slow


def refusal(cli, project, *options, code=2, output="out"):
    before = snapshot(project.parent)
    finished = cli("anonymize", project, "-o", project.parent / output, *options)
    assert finished.code == code, finished.err
    assert snapshot(project.parent) == before
    assert not project.with_name("out").exists()
    return finished.err


def test_a_key_that_repeats_in_the_person_table_is_named(cli, start):
    tables = hospital()
    tables["patients"] += [[tables["patients"][n][0], "x@example.org", 30, "F"] for n in (1, 2)]
    told = refusal(cli, start(tables))
    assert 'column "patient_id" is a key, but 2 values are each in several rows, 4 in all' in told
    assert "Keep one row for each" in told


def test_events_of_nobody_stop_the_release_until_they_are_left_out(cli, start):
    tables = hospital()
    tables["visits"][4][1] = tables["visits"][9][1] = "P1"
    tables["visits"][12][1] = ""
    project = start(tables)
    told = refusal(cli, project)
    assert '2 rows point to no row of "patients": "P1" (line 5)' in told
    assert "is blank in 1 row, at line 13" in told
    assert "drop_orphans = true" in told
    edit(project, 'key = "visit_id"', 'key = "visit_id"\ndrop_orphans = true')
    summary = cli("anonymize", project, "-o", project.with_name("out"), "--json").json
    assert summary["tables"]["visits"]["orphans"] == 3
    assert "visits: 3 rows are nobody's, and are left out." in summary["notices"]


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        (
            '{visit_id = "visits"}',
            '{visit_id = "visit"}',
            'which the project does not have. Did you mean "visits"',
        ),
        (
            '{patient_id = "patients"}',
            '{patient_id = "patients", provider_id = "visits"}',
            "The links form a cycle",
        ),
        ('links = {visit_id = "visits"}', "", 'Nothing says whose the rows of "diagnoses" are'),
        ('key = "visit_id"', "", '"visits", which has no key'),
        ('{visit_id = "visits"}', '{visit = "visits"}', 'Did you mean "visit_id"'),
        ('"diagnoses.csv"', '"gone.csv"', "gone.csv"),
    ],
)
def test_links_that_lead_nowhere_are_named(cli, start, old, new, told):
    edit(project := start(hospital(60)), old, new)
    assert told in refusal(cli, project)


def test_a_date_that_cannot_be_read_is_named_with_its_table(cli, start):
    tables = hospital()
    tables["visits"][7][2] = "2021-02-31"
    told = refusal(cli, start(tables))
    assert told.startswith("Error: visits: visits.csv")
    assert '"2021-02-31" (line 8)' in told


def test_tables_that_share_no_people_make_no_project(cli, tmp_path):
    tables = hospital()
    files = write_tables(tmp_path, {"patients": tables["patients"], "diagnoses": tables["diagnoses"]})
    finished = cli("init", *files, "-o", tmp_path / "study.toml")
    assert (finished.code, (tmp_path / "study.toml").exists()) == (2, False)
    assert "No column of these tables points to the people of another" in finished.err


def test_a_table_of_nobody_is_left_out_with_a_warning(cli, tmp_path):
    wards = [["ward", "beds"], ["North", 12], ["South", 30]]
    files = write_tables(tmp_path, {"wards": wards, **hospital(60)})
    made = cli("init", *files, "-o", tmp_path / "study.toml", "--json").json
    assert {column["table"] for column in made["columns"]} == {"patients", "visits", "diagnoses"}
    assert any('"wards"' in warning for warning in made["warnings"])


def test_the_recipients_folder_takes_nothing_private(cli, start):
    project = start(hospital(60))
    assert "is for the recipient" in refusal(cli, project, output=".")
    assert "internal report is not" in refusal(cli, project, "--report", project.parent / "out" / "r.pdf")
    assert "lookup.csv is not" in refusal(cli, project, "--lookup", project.parent / "out" / "lookup.csv")
    assert "Give a folder" in refusal(cli, project, output="out.csv")


def test_a_join_to_another_person_is_caught(cli, start, monkeypatch):
    project, draw = start(), export.linked_pseudonyms

    def swapped(*arguments):
        drawn = draw(*arguments)
        visits = [
            replace(c, codes=np.roll(c.codes, 1)) if c.name == "patient_id" else c for c in drawn["visits"]
        ]
        return drawn | {"visits": visits}

    monkeypatch.setattr(export, "linked_pseudonyms", swapped)
    assert "check" in refusal(cli, project, code=1)


def test_classes_that_ignore_the_person_table_are_caught(cli, start, monkeypatch):
    project, inherit = start(None, "--quasi", "visits.treatment"), coordinator.inherited_classes

    def one_class(table, join, above, excluded):
        found = inherit(table, join, above, excluded)
        return replace(found, codes=np.where(excluded, found.codes, found.codes[~excluded][0]))

    monkeypatch.setattr(coordinator, "inherited_classes", one_class)
    assert "once the tables are joined" in refusal(cli, project, code=1)


def test_classes_that_ignore_a_table_of_traits_are_caught(cli, start, monkeypatch):
    project = start(with_traits(hospital(300)))
    monkeypatch.setattr(coordinator, "_of_traits", lambda linked: [])
    assert "failed the independent check" in refusal(cli, project, code=1)


def test_days_from_one_date_for_everybody_are_caught(cli, start, monkeypatch):
    project, first = start(), coordinator.LinkedAnonymizer._first_events
    monkeypatch.setattr(
        coordinator.LinkedAnonymizer, "_first_events", lambda *given: first(*given) * 0 + 18_000
    )
    assert "first event" in refusal(cli, project, code=1)


def keeps_every_event(monkeypatch):
    monkeypatch.setattr(coordinator, "cap_events", lambda *_given: None)


def keeps_the_true_keys(monkeypatch):
    monkeypatch.setattr(Pseudonyms, "generate", lambda _self, column, *_given: column)


def keeps_the_dates(monkeypatch):
    monkeypatch.setattr(PreparedColumns, "_days", lambda self, _settings, name: self.table.column(name))


@pytest.mark.parametrize("fault", [keeps_every_event, keeps_the_true_keys, keeps_the_dates])
def test_a_step_that_is_left_out_is_caught(fault, cli, tmp_path, monkeypatch):
    write_tables(tmp_path, hospital(60))
    project = Path(shutil.copy(LINKED_PROJECT, tmp_path / "study.toml"))
    fault(monkeypatch)
    assert "failed the independent check" in refusal(cli, project, code=1)


def test_a_name_that_is_too_long_is_refused(cli, start, tmp_path):
    project = start()
    for suffix in ("", ".sqlite"):
        finished = cli("anonymize", project, "-o", tmp_path / f"{'x' * 300}{suffix}")
        assert (finished.code, "too long" in finished.err) == (2, True)
    finished = cli("anonymize", tmp_path / f"{'x' * 300}.toml", "-o", tmp_path / "out")
    assert (finished.code, "too long" in finished.err) == (2, True)
