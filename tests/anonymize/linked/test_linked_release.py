"""Linked tables, from their files to a release that a plain script can join and measure."""

import random
import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.anonymize.linked.hospital import (
    NAMES,
    edit,
    exported,
    hospital,
    originals,
    read_frames,
    smallest_class,
    with_people,
    write_tables,
)
from tests.support import snapshot
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project

pytestmark = pytest.mark.slow

QUASI = "patients.age", "patients.sex", "visits.treatment"


@pytest.mark.parametrize("seed", range(6))
def test_k_counts_people_across_the_tables_and_every_row_is_accounted_for(cli, start, seed):
    k = random.Random(seed).choice([2, 3, 5, 8])
    project = start(hospital(60 + 40 * seed, seed), *["--quasi", "visits.treatment"] * (seed % 2))
    summary, frames, _lookup = exported(cli, project, "--k", k)
    quasi = QUASI[: 2 + seed % 2]
    assert smallest_class(with_people(frames), quasi, "patients.patient_id") == summary["k"] >= k
    for name, table in summary["tables"].items():
        lost = table["suppressed"] + table["orphans"] + table["taken_along"] + table["capped"]
        assert len(frames[name]) == table["rows_out"] == table["rows_in"] - lost


def test_the_joins_and_the_intervals_are_the_inputs_and_no_date_is(cli, start):
    project = start()
    _summary, frames, lookup = exported(cli, project)
    people, visits = originals(lookup, "patients.patient_id"), originals(lookup, "visits.visit_id")
    true, released = read_frames(project.parent)["visits"].set_index("visit_id"), frames["visits"]
    source = true.loc[released["visit_id"].map(visits)]
    assert released["patient_id"].map(people).tolist() == source["patient_id"].tolist()
    first = pd.to_datetime(true["admitted"]).groupby(true["patient_id"]).transform("min")[source.index]
    for name in ("admitted", "discharged"):
        assert released[name].astype(int).tolist() == (pd.to_datetime(source[name]) - first).dt.days.tolist()
    assert len(set(zip(released["provider_id"], source["provider_id"], strict=True))) == 9
    text = "".join(path.read_text() for path in project.with_name("out").iterdir())
    assert not any(secret in text for secret in ("2021-", "2022-", "@", "DR1", "V5", "P1"))


def test_synthea_is_released_by_accepting_what_is_offered(cli, shared, tmp_path):
    source, project = shared / "data" / "linked" / "synthea", tmp_path / "study.toml"
    assert cli("init", *sorted(source.glob("*.csv")), "-o", project, "--recipient", "contract").code == 0
    out, lookup = tmp_path / "out", tmp_path / "lookup.csv"
    assert cli("anonymize", project, "-o", out, "--lookup", lookup).code == 0
    names = "patients", "encounters", "conditions"
    frames, true = read_frames(out, names), read_frames(source, names)
    links = {"encounters": {"PATIENT": "patients"}, "conditions": {"ENCOUNTER": "encounters"}}
    joined = with_people(frames, links)
    assert joined["conditions"]["conditions.PATIENT"].equals(joined["conditions"]["patients.Id"])
    quasi = "patients.BIRTHDATE", "patients.GENDER", "patients.STATE"
    assert smallest_class(joined, quasi, "patients.Id") >= 5
    assert all(len(frames[name]) > 0.85 * len(true[name]) for name in names)
    visits = frames["encounters"]
    before = true["encounters"].set_index("Id").loc[visits["Id"].map(originals(lookup, "encounters.Id"))]
    days = (pd.to_datetime(before["START"].str[:10]) - pd.Timestamp(0)).dt.days.to_numpy()
    counted = pd.to_numeric(visits["START"])
    assert (counted - days).groupby(visits["PATIENT"]).nunique().max() == 1
    born = pd.to_datetime(before["PATIENT"].map(true["patients"].set_index("Id")["BIRTHDATE"]))
    ages = days - (born - pd.Timestamp(0)).dt.days.to_numpy()
    assert counted.isna().equals(pd.Series(ages < 365)) and (ages - counted).min() >= 365
    assert not any(
        frame[name].str.contains(r"\d{4}-\d\d").any() for frame in frames.values() for name in frame
    )


def test_a_shift_is_the_same_for_a_person_in_every_table(cli, start):
    tables = hospital()
    admitted = {row[0]: row[2] for row in tables["visits"]}
    tables["diagnoses"] = [[*row, admitted[row[0]]] for row in tables["diagnoses"]]
    project = start(tables)
    edit(project, 'days = "since_first"', "shift = 180")
    _summary, frames, lookup = exported(cli, project)
    both = with_people(frames)["diagnoses"]
    assert both["diagnoses.admitted"].equals(both["visits.admitted"])
    true = both["visits.visit_id"].map(originals(lookup, "visits.visit_id")).map(admitted)
    moved = (pd.to_datetime(both["visits.admitted"]) - pd.to_datetime(true)).dt.days
    assert moved.groupby(both["patients.patient_id"]).nunique().max() == 1
    assert moved.nunique() > 20


def test_the_public_gets_no_histories(cli, start):
    project = start(recipient="public")
    before = snapshot(project.parent)
    finished = cli("anonymize", project, "-o", project.with_name("out"), "--json")
    assert finished.code == 1
    assert [(leak["leak"], leak["table"]) for leak in finished.json["leaks"]] == [("history", "patients")]
    assert snapshot(project.parent) == before
    assert not project.with_name("out").exists()


def test_a_year_or_an_age_beside_each_event_does_not_give_the_dates_back(cli, start):
    tables = hospital(200)
    ages = {row[0]: row[2] for row in tables["patients"]}
    header, *visits = tables["visits"]
    more = ([*row, row[2].year, ages[row[1]] + row[2].year - 2021] for row in visits)
    tables["visits"] = [[*header, "fiscal", "age_at_visit"], *more]
    released = exported(cli, start(tables))[1]["visits"]
    assert "fiscal" not in released
    assert (
        "age_at_visit" not in released or released.groupby("patient_id")["age_at_visit"].nunique().max() == 1
    )


def test_a_persons_trait_copied_into_an_event_table_splits_no_class(cli, start):
    tables = hospital(200)
    ages = {row[0]: row[2] for row in tables["patients"]}
    tables["visits"] = [
        [*row, "score" if row[0] == "visit_id" else 3 * ages[row[1]]] for row in tables["visits"]
    ]
    frames = exported(cli, start(tables, "--insensitive", "score"))[1]
    assert smallest_class(with_people(frames), [*QUASI[:2], "visits.score"], "patients.patient_id") >= 5


def test_a_persons_identifier_in_an_event_table_is_not_released(cli, start):
    tables = hospital()
    tables["diagnoses"][5][1] = tables["patients"][3][0]
    project = start(tables)
    exported(cli, project)
    assert tables["patients"][3][0] not in (project.with_name("out") / "diagnoses.csv").read_text()


def test_someone_with_far_more_events_keeps_their_earliest(cli, start):
    tables = hospital()
    busy = tables["patients"][1][0]
    for n in range(60):
        tables["visits"].append([f"V9{n:03}", busy, *[date(2020 - n, 1, 1)] * 2, "DR10000", "Dialysis"])
    summary, frames, lookup = exported(cli, start(tables), "--max-suppression", 0)
    own = frames["visits"][
        frames["visits"]["patient_id"].map(originals(lookup, "patients.patient_id")) == busy
    ]
    assert sorted(own["visit_id"].map(originals(lookup, "visits.visit_id"))) == [
        f"V90{n}" for n in range(55, 60)
    ]
    assert summary["tables"]["visits"]["capped"] >= 55


def test_a_workbook_and_a_database_give_the_same_project_as_files(cli, start, tmp_path):
    expected = exported(cli, start())[0]["tables"]
    frames = read_frames(tmp_path)
    with (
        pd.ExcelWriter(tmp_path / "all.xlsx") as book,
        closing(sqlite3.connect(tmp_path / "all.db")) as database,
    ):
        for name, frame in frames.items():
            frame.to_excel(book, sheet_name=name, index=False)
            frame.to_sql(name, database, index=False)
    for source in ("all.xlsx", "all.db"):
        project = tmp_path / f"{source}.toml"
        assert cli("init", tmp_path / source, "-o", project, "--recipient", "contract").code == 0
        assert exported(cli, project)[0]["tables"] == expected


def test_an_sqlite_file_takes_every_table_with_its_keys(cli, start):
    project = start()
    summary = cli("anonymize", project, "-o", project.with_name("out.sqlite"), "--json").json
    with closing(sqlite3.connect(project.with_name("out.sqlite"))) as database:
        query = "SELECT count(*) FROM diagnoses JOIN visits USING (visit_id) JOIN patients USING (patient_id)"
        assert database.execute(query).fetchone() == (summary["tables"]["diagnoses"]["rows_out"],)
        assert database.execute("PRAGMA foreign_key_list(visits)").fetchone()[2:5] == (
            "patients",
            "patient_id",
            "patient_id",
        )


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "sav", "dta"])
def test_other_formats_are_checked_together_too(cli, start, suffix):
    project = start(hospital(60))
    assert cli("anonymize", project, "-o", project.with_name("out"), "--format", suffix).code == 0
    assert {path.name for path in project.with_name("out").iterdir()} == {
        f"{name}.{suffix}" for name in NAMES
    }


def test_one_report_and_one_codebook_cover_every_table(cli, start):
    project = start()
    for edition in ("internal", "recipient"):
        report, codebook = project.with_name(f"{edition}.html"), project.with_name("codebook.csv")
        exported(cli, project, "--report", report, "--edition", edition, "--codebook", codebook)
        text = report.read_text("utf-8")
        assert all(f"{name}: Columns and their roles" in text for name in NAMES)
        assert "under a contract that forbids" in text
        assert "▸" not in text
        assert ("What became of the rows" in text) == (edition == "internal")
    listed = pd.read_csv(codebook).groupby("table")["column"].unique()
    assert {name: list(columns) for name, columns in listed.items()} == {
        name: list(frame) for name, frame in read_frames(project.with_name("out")).items()
    }


def test_python_gives_frames_that_join_and_takes_another_extract(start, tmp_path):
    project = workbench.open_project(start())
    (later := tmp_path / "later").mkdir()
    write_tables(later, hospital(150, 1))
    for data in (later, read_frames(later)):
        release = project.anonymize(data=data, k=4)
        with pytest.warns(UserWarning, match="accepted"):
            frames = {name: release.to_frame(name) for name in NAMES}
        assert release.summary()["rows_in"] == 150
        assert smallest_class(with_people(frames), QUASI[:2], "patients.patient_id") >= 4
    with pytest.raises(workbench.WorkbenchError, match="Name one of the linked tables"):
        release.to_frame()


def test_fix_and_fit_work_on_every_table(cli, start):
    tables = hospital()
    header, *visits = tables["visits"]
    tables["visits"] = [
        [*header, "cost"],
        *([*row, 100 + n * 7919 % 1009 / 4] for n, row in enumerate(visits)),
    ]
    project = start(tables)
    edit(project, 'round = "auto"', "round = 0.01")
    refused = cli("anonymize", project, "-o", project.with_name("out"), "--json")
    assert ("unique_values", "visits") in [(leak["leak"], leak["table"]) for leak in refused.json["leaks"]]
    assert cli("fix", project).code == cli("fit", project).code == 0
    assert exported(cli, project)[1]["visits"]["cost"].value_counts().min() >= 3


def test_the_frozen_project_opens_whole(cli, tmp_path):
    write_tables(tmp_path, hospital())
    project = Path(shutil.copy(Path(__file__).with_name("format-1-linked.toml"), tmp_path))
    settings = load_project(project)
    visits = settings.tables["visits"].links
    assert (visits.key, visits.parents, visits.max_events) == ("visit_id", {"patient_id": "patients"}, 3)
    assert (visits.drop_orphans, visits.shared_keys) == (True, {"provider_id": "doctor"})
    save_project(settings, tmp_path / "again.toml")
    assert load_project(tmp_path / "again.toml") == settings
    assert exported(cli, project)[1]["visits"]["patient_id"].value_counts().max() == 3
