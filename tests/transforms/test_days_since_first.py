"""`days = "since_first"`: its definition, its formats, and what it refuses."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest

from tests.random_studies import seeds
from tests.transforms.test_rules import result_of
from tests.transforms.visits import DAYS, STYLES, as_rows, random_visits, read_release, visits_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.core.errors import InputError, UnmetError
from workbench.project import event_days, prepared_columns
from workbench.project.file.loading import load_project, read_data
from workbench.project.suggestions.column_settings import with_fix

pytestmark = pytest.mark.slow


def days_from(visits, first):
    return {
        name: {
            visit: "" if day is None else str((day - first[visit]).days)
            for visit, day in visits[name].items()
        }
        for name in ("in", "out")
    }


def first_events(visits, by="patient"):
    earliest = visits.apply(lambda row: min(filter(None, row[["in", "out"]])), axis=1)
    return earliest.groupby(visits[by] if by else visits.index).transform("min")


def released(project):
    export(result_of(project), out := project.with_name("out.csv"))
    return read_release(out)[["in", "out"]].to_dict()


@pytest.mark.parametrize("seed", seeds(len(STYLES)))
def test_each_date_becomes_the_calendar_days_since_its_persons_first(seed, tmp_path):
    visits = random_visits(seed)
    project = visits_project(tmp_path, as_rows(visits, STYLES[seed % len(STYLES)]))
    assert released(project) == days_from(visits, first_events(visits))


def test_with_one_row_each_a_rows_dates_keep_their_intervals(tmp_path):
    visits = random_visits(1)
    project = visits_project(tmp_path, as_rows(visits), person=False, patient=None)
    assert released(project) == days_from(visits, first_events(visits, by=None))


def test_linked_tables_can_state_the_first_event(tmp_path):
    visits = random_visits(2)
    visits["first"] = [date(2010, 1, 1 + int(name[1:])) for name in visits["patient"]]
    project = visits_project(tmp_path, as_rows(visits))
    settings = replace(load_project(project), first_event="first")
    prepared = Anonymizer(read_data(settings, project))
    export(prepared.release(settings), tmp_path / "out.csv")
    assert read_release(tmp_path / "out.csv")[["in", "out"]].to_dict() == days_from(visits, visits["first"])
    people = prepared.people(settings)
    earliest = event_days.first_event_of_rows(prepared.table, replace(settings, first_event=None), people)
    assert earliest.astype("datetime64[D]").tolist() == first_events(visits).tolist()


def test_later_transforms_and_the_models_see_numbers(tmp_path):
    visits = random_visits(3)
    weeks = {"role": "sensitive", "type": "date", "l": 2, "transform": {"days": "since_first", "round": 7}}
    untouched = {**DAYS, "transform": {"days": "since_first", "round": "auto"}}
    found = released(visits_project(tmp_path, as_rows(visits), untouched, out=weeks))
    exact = days_from(visits, first_events(visits))
    assert found["in"] == exact["in"]
    assert found["out"] == {v: days and str(round(int(days) / 7) * 7) for v, days in exact["out"].items()}


@pytest.mark.parametrize("stored", [pa.date32(), pa.string()])
def test_days_are_numbers_in_every_format_and_in_the_codebook(stored, cli, tmp_path):
    visits = random_visits(4)
    table = pa.Table.from_pandas(visits.reset_index())
    pq.write_table(table.set_column(3, "in", table["in"].cast(stored)), tmp_path / "data.parquet")
    project = visits_project(tmp_path, tmp_path / "data.parquet")
    readers = {
        "parquet": pd.read_parquet,
        "xlsx": pd.read_excel,
        "sav": lambda path: pyreadstat.read_sav(path)[0],
    }
    expected = {visit: int(days) for visit, days in days_from(visits, first_events(visits))["in"].items()}
    for suffix, read in readers.items():
        out, pages = tmp_path / f"out.{suffix}", [tmp_path / f"{name}-{suffix}.html" for name in ("r", "c")]
        assert cli("anonymize", project, "-o", out, "--report", pages[0], "--codebook", pages[1]).code == 0
        assert read(out).set_index("visit")["in"].to_dict() == expected
        assert all("whole days since the person" in page.read_text() for page in pages)
    assert "Date" not in pages[1].read_text().split("<table", 2)[2]


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("2016-02-30", r'"out": 1 value, in 2 rows, cannot be read as a date: "2016-02-30" \(line 4\)'),
        ("ongoing", "cannot be read as a date"),
        ("9999-12-31 00:00:00", r"\(line 4\), in 2 rows, seems to stand for “no date”"),
        ("1900-01-01", "seems to stand for “no date”"),
    ],
)
def test_a_cell_that_is_no_real_date_is_refused_until_it_is_listed_as_missing(cell, said, tmp_path):
    visits = random_visits(5)
    rows = as_rows(visits)
    rows[3][4] = rows[9][4] = cell
    project = visits_project(tmp_path, rows)
    with pytest.raises(InputError, match=said) as refusal:
        result_of(project)
    table = read_data(settings := load_project(project), project)
    export(Anonymizer(table).release(with_fix(settings, table, refusal.value.fixes[0])), tmp_path / "out.csv")
    visits.loc[[rows[3][0], rows[9][0]], "out"] = None
    assert read_release(tmp_path / "out.csv")[["in", "out"]].to_dict() == days_from(
        visits, first_events(visits)
    )


def test_what_would_make_the_days_wrong_or_let_a_date_through_is_refused(tmp_path):
    rows = as_rows(random_visits(6))
    with pytest.raises(InputError, match="nothing says whose a row is"):
        result_of(visits_project(tmp_path, rows, person=None))
    with pytest.raises(
        InputError, match='"in" is a quasi-identifier, so its hierarchy groups its true dates'
    ):
        result_of(visits_project(tmp_path, rows, {**DAYS, "role": "quasi"}))
    with pytest.raises(InputError, match="may have the day or the month first"):
        result_of(visits_project(tmp_path, [rows[0], *([*row[:3], "01/02/2020", ""] for row in rows[1:])]))
    rows[4][1] = rows[7][1] = ""
    with pytest.raises(InputError, match='2 rows have a date but no "patient", from line 5 on'):
        result_of(visits_project(tmp_path, rows))


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("days_column", lambda like, _days: like),
        ("first_event_of_rows", lambda table, *_: np.zeros(table.rows)),
        ("first_event_of_rows", lambda table, settings, _: event_days.days_of_rows(table, settings, "in")),
    ],
)
def test_the_independent_check_catches_wrong_days(name, fault, tmp_path, monkeypatch):
    project = visits_project(tmp_path, as_rows(random_visits(7)))
    monkeypatch.setattr(prepared_columns, name, fault)
    with pytest.raises(UnmetError, match="Days that are not those since the person's first event"):
        export(replace(result_of(project), checked_leaks=()), tmp_path / "out.csv")
