"""What is offered for one table of dated events, by who gets it."""

import re
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.transforms.test_rules import result_of
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.core.errors import UnmetError
from workbench.data.sources.read_table import read_table
from workbench.privacy.roles import Role
from workbench.project.file.loading import load_project
from workbench.transforms.days_since_first import DaysSinceFirst
from workbench.transforms.lowest_of_person import LowestOfPerson

pytestmark = pytest.mark.slow


def stays():
    """With several columns that would give the calendar or the age back. "cost" finds each row again."""
    random, rows = np.random.default_rng(0), []
    for person in range(150):
        born = date(1940, 1, 1) + timedelta(int(random.integers(20_000)))
        days = sorted(date(2015, 1, 1) + timedelta(int(n)) for n in random.integers(2500, size=4))
        died = days[-1] + timedelta(40) if person % 4 == 0 else None
        for day in days:
            left = day + timedelta(int(random.integers(9)))
            age, kind = (day - born).days * 4 // 1461, random.choice(["flu", "asthma", "fracture"])
            rows.append((f"P{person:03}", "FM"[person % 2], born, age, day, left, died, kind))
    names = ["patient_id", "sex", "birth_date", "age", "admitted", "left", "death_date", "diagnosis"]
    frame = pd.DataFrame(rows, columns=names)
    when = pd.to_datetime(frame["admitted"]).dt
    return frame.assign(year=when.year, x1=when.quarter, x2=when.day_name())


def offered(cli, folder, frame, *options):
    frame.to_csv(folder / "stays.csv", index=False)
    assert cli("init", folder / "stays.csv", "-o", folder / "p.toml", *options).code == 0
    return folder / "p.toml"


def exported(cli, project):
    assert (done := cli("anonymize", project, "-o", project.with_name("out.csv"))).code == 0, done.err
    return pd.read_csv(project.with_name("out.csv"))


@pytest.mark.parametrize("recipient", ["contract", "internal"])
def test_a_bound_recipient_gets_histories_in_days_and_nothing_that_dates_them(recipient, cli, tmp_path):
    frame = stays()
    project = offered(cli, tmp_path, frame, "--recipient", recipient)
    file = exported(cli, project)
    assert list(file) == ["patient_id", "sex", "age", "admitted", "left", "death_date", "diagnosis"]
    assert (file.groupby("patient_id")["age"].nunique() == 1).all()
    assert file.groupby(["sex", "age"])["patient_id"].nunique().min() >= 5
    first, dates = (
        frame.groupby("patient_id")["admitted"].transform("min"),
        ["admitted", "left", "death_date"],
    )
    days = frame[dates].apply(lambda column: (pd.to_datetime(column) - pd.to_datetime(first)).dt.days)

    def histories(table, people):
        return {tuple(sorted(map(tuple, own.to_numpy()))) for _, own in table.fillna(-1).groupby(people)}

    found = histories(file[dates], file["patient_id"])
    assert len(found) > 140 and found <= histories(days, frame["patient_id"])
    assert 'leak = "history"' in project.read_text()


@pytest.mark.parametrize(
    "options", [(), ("--recipient", "public"), ("--recipient", "contract", "--quasi", "admitted")]
)
def test_otherwise_nothing_ties_the_rows_and_nothing_is_accepted(options, cli, tmp_path):
    project = offered(cli, tmp_path, stays().drop(columns=["x1", "x2"]), *options)
    assert "patient_id" not in exported(cli, project)
    assert "since_first" not in project.read_text() and "[[accept]]" not in project.read_text()


def test_a_date_of_birth_is_never_an_event_even_if_it_varies(cli, tmp_path):
    frame = stays().drop(columns="age")
    frame.loc[::24, "birth_date"] += timedelta(1)
    settings = load_project(offered(cli, tmp_path, frame, "--recipient", "contract"))
    assert settings.counting_days(frame) == ["admitted", "left", "death_date"]


def test_an_unreadable_date_is_named_by_the_first_release(cli, tmp_path):
    frame = stays()
    frame.loc[7, "left"] = "2019-02-30"
    done = cli(
        "anonymize", offered(cli, tmp_path, frame, "--recipient", "contract"), "-o", tmp_path / "o.csv"
    )
    assert done.code == 2 and 'cannot be read as a date: "2019-02-30" (line 9)' in done.err


def test_a_clue_that_the_user_releases_is_warned_of(cli, tmp_path):
    project = offered(cli, tmp_path, stays(), "--recipient", "contract", "--quasi", "year")
    project.write_text(project.read_text().replace('per_person = "lowest"', ""))
    said = " ".join(notice.text for notice in result_of(project).notices)
    assert '"year" tells when events took place' in said and '"age" changes between' in said


def test_days_never_count_from_a_birth_unless_the_user_releases_it_as_days(cli, tmp_path):
    frame = stays().drop(columns=["age", "left", "death_date", "year", "x1", "x2"])
    born = date(2016, 3, 1)
    ages = [born + timedelta(days) for days in (0, 364, 365, 400)]
    frame.loc[4:7, "birth_date"], frame.loc[4:7, "admitted"] = born, ages
    project = offered(cli, tmp_path, frame, "--recipient", "contract")
    release = exported(cli, project)
    (infant,) = release["patient_id"][release["admitted"].isna()].unique()
    assert sorted(release["admitted"][release["patient_id"] == infant].fillna(-1)) == [-1, -1, 0, 35]

    settings = load_project(project)
    settings = settings.with_choice(["birth_date"], Role.INSENSITIVE).with_transform(
        "birth_date", DaysSinceFirst()
    )
    result = Anonymizer(read_table(tmp_path / "stays.csv")).release(settings)
    assert [result.carried["admitted"].text(row) for row in range(4, 8)] == ["0", "364", "365", "400"]
    assert "the first event is on the day of birth" in " ".join(notice.text for notice in result.notices)


def test_the_independent_check_catches_an_age_that_is_not_the_lowest(cli, tmp_path, monkeypatch):
    project = offered(cli, tmp_path, stays(), "--recipient", "contract")
    monkeypatch.setattr(LowestOfPerson, "on_people", lambda _self, column, *_: column)
    with pytest.raises(UnmetError, match="not the person's lowest"):
        export(replace(result_of(project), checked_leaks=()), tmp_path / "out.csv")


@pytest.mark.parametrize("name", ["admissions.csv", "linked/synthea/encounters.csv"])
def test_real_tables_of_events_export_as_offered(name, shared, cli, tmp_path):
    assert cli("init", shared / "data" / name, "-o", tmp_path / "p.toml", "--recipient", "contract").code == 0
    assert len(exported(cli, tmp_path / "p.toml")) > 0.9 * len(pd.read_csv(shared / "data" / name))
    assert not re.search(r"\d{4}-\d\d", (tmp_path / "out.csv").read_text())
    assert len(load_project(tmp_path / "p.toml").counting_days(pd.read_csv(tmp_path / "out.csv"))) >= 2
