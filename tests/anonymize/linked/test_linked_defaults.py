"""What is offered for linked tables as they really come gives nobody away, and no calendar."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest

from tests.anonymize.linked.hospital import exported, hospital, with_traits, write_tables
from tests.support import write_file, write_project
from workbench.project.file.loading import load_project
from workbench.project.linked_tables import links_of

pytestmark = pytest.mark.slow


def with_column(rows, name, value):
    return [[*rows[0], name], *([*row, value(row)] for row in rows[1:])]


def test_tables_of_one_row_a_person_count_with_the_persons_traits(cli, start):
    frames = exported(cli, start(with_traits(hospital(300))))[1]
    people = frames["patients"].merge(frames["social"]).merge(frames["work"])
    quasi = ["sex", "marital_status", "occupation"]
    assert len(people) > 250
    for joined in (people, people.merge(frames["visits"])):
        assert joined.groupby(quasi)["patient_id"].nunique().min() >= 5


def test_days_count_from_no_event_in_a_persons_first_year(cli, start):
    tables, draw, born = hospital(), random.Random(0), {}
    for visit in tables["visits"][1:]:
        born[visit[1]] = min(born.get(visit[1], date.max), visit[2])
    born = {who: day for who, day in born.items() if draw.random() < 0.3}

    def birth(row):
        return born.get(row[0], date(1950, 1, 1) + timedelta(draw.randrange(15_000)))

    tables["patients"] = with_column([row[:2] + row[3:] for row in tables["patients"]], "birth_date", birth)
    project = start(tables)
    project.write_text(
        project.read_text().replace("max_suppression_percent = 5", "max_suppression_percent = 0")
    )
    visits = exported(cli, project)[1]["visits"]
    infancy = [row for row in tables["visits"][1:] if row[1] in born and (row[2] - born[row[1]]).days < 365]
    assert (visits["admitted"] == "").sum() == len(infancy) > 30
    days = visits.set_index("patient_id")[["admitted", "discharged"]].stack()
    assert set(days[days != ""].astype(int).groupby("patient_id").min()) == {0}


def test_dates_among_years_and_months_are_not_released(cli, start):
    tables, draw = hospital(), random.Random(0)

    def began(row):
        return str(date(1990, 1, 1) + timedelta(draw.randrange(9000)))[: draw.choice((4, 4, 7, 10))]

    tables["diagnoses"] = with_column(tables["diagnoses"], "MHSTDTC", began)
    assert list(exported(cli, start(tables))[1]["diagnoses"]) == ["visit_id", "diagnosis"]


def test_a_rare_date_in_a_column_of_text_is_a_leak_in_any_project(cli, tmp_path):
    rows = [
        [
            n % 2,
            f"2011-10-{n + 1:02}"
            if n < 6
            else ("never", "2011", "as a child", "long ago", "2020-01-01")[n % 5],
        ]
        for n in range(60)
    ]
    project = write_project(
        tmp_path, [["ward", "began"], *rows], {"ward": "quasi", "began": "insensitive"}, k=5
    )
    leaks = cli("anonymize", project, "-o", tmp_path / "out.csv", "--json").json["leaks"]
    assert [(leak["leak"], leak["column"], leak["rows"]) for leak in leaks] == [("identifier", "began", 6)]
    assert cli("fix", project).code == cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0
    assert "2011-10" not in (text := (tmp_path / "out.csv").read_text())
    assert "2020-01-01" in text


@pytest.mark.parametrize("with_age", [True, False])
def test_a_date_of_birth_under_any_name_is_no_first_event(cli, start, with_age):
    tables, draw = hospital(), random.Random(0)
    # With an age beside it, the children's births are too recent to be told from their distance alone.
    tables["patients"][1:] = [
        [*row[:2], row[2] // 10 if with_age else row[2], row[3]] for row in tables["patients"][1:]
    ]

    def born(row):
        return date(2021, 1, 1) - timedelta(365 * row[2] + draw.randrange(365))

    patients = with_column(tables["patients"], "d0", born)
    tables["patients"] = patients if with_age else [row[:2] + row[3:] for row in patients]
    visits = exported(cli, start(tables))[1]["visits"]
    assert (visits["admitted"].astype(int).groupby(visits["patient_id"]).min() == 0).all()


def test_a_date_that_most_people_share_dates_nothing(cli, start):
    tables, draw = hospital(200), random.Random(0)

    def ended(row):
        return date(2023, 12, 31) - timedelta(draw.randrange(1, 150) * (draw.random() < 0.2))

    tables["patients"] = with_column(
        with_column(tables["patients"], "follow_up_end", ended), "extracted", lambda row: "2024-02-01"
    )
    patients = exported(cli, start(tables))[1]["patients"]
    own = sum(row[-2] != date(2023, 12, 31) for row in tables["patients"][1:])
    assert 0.9 * own <= (patients["follow_up_end"] != "").sum() <= own
    assert "extracted" not in patients


def test_a_table_with_no_date_does_not_tell_those_of_its_visits(cli, start):
    tables = hospital(300)
    admitted = {row[0]: row[2] for row in tables["visits"]}
    for name, form in (("batch", "%G-W%V"), ("budget", "FY%y"), ("rota", "%a")):
        tables["diagnoses"] = with_column(
            tables["diagnoses"], name, lambda row, form=form: f"{admitted[row[0]]:{form}}"
        )
    assert list(exported(cli, start(tables))[1]["diagnoses"]) == ["visit_id", "diagnosis"]


def test_a_key_is_a_pseudonym_only_where_it_belongs_to_the_event(cli, start):
    tables, draw = hospital(), random.Random(0)
    tables["visits"] = with_column(
        tables["visits"], "doctor_id", lambda row: f"GP{int(row[1][1:]) % 30 + 100}"
    )
    codes = "4112343", "40481087", "260139", "372328"
    tables["visits"] = with_column(tables["visits"], "visit_concept_id", lambda row: draw.choice(codes))
    visits = exported(cli, start(tables))[1]["visits"]
    assert ("provider_id" in visits, "doctor_id" in visits) == (True, False)
    assert set(visits["visit_concept_id"]) == set(codes)


def test_a_table_of_a_few_people_is_left_out_with_its_count(cli, tmp_path):
    tables = hospital()
    tables["deaths"] = [["patient_id", "cause"], *([row[0], "Stroke"] for row in tables["patients"][1:4])]
    made = cli(
        "init",
        *write_tables(tmp_path, tables),
        "-o",
        tmp_path / "p.toml",
        "--recipient",
        "contract",
        "--json",
    )
    assert any("only 3 people" in warning and "deaths" in warning for warning in made.json["warnings"])
    assert list(exported(cli, tmp_path / "p.toml")[1]) == ["patients", "visits", "diagnoses"]


def test_serial_numbers_are_not_linked_because_they_match(cli, tmp_path):
    homes = write_file(
        tmp_path / "households.csv", [["household_id", "region"], *([n, "AB"[n % 2]] for n in range(1, 101))]
    )
    rows = ([n, n % 100 + 1, 20 + n % 50] for n in range(1, 401))
    people = write_file(tmp_path / "persons.csv", [["person_id", "household_id", "age"], *rows])
    assert cli("init", homes, people, "-o", tmp_path / "p.toml").code == 0
    assert links_of(load_project(tmp_path / "p.toml")) == [
        ("persons", "household_id", "households", "household_id")
    ]


def test_a_databases_own_keys_are_followed_to_its_customers(cli, tmp_path):
    tables = {
        "Employee": ("EmployeeId PRIMARY KEY, Sex, BirthDate", 8, lambda n: ("FM"[n % 2], f"196{n}-01-01")),
        "Genre": ("GenreId PRIMARY KEY, Title", 5, lambda n: (f"Genre {n}",)),
        "Customer": (
            "CustomerId PRIMARY KEY, Country, Rep REFERENCES Employee",
            60,
            lambda n: ("France", n % 8 + 1),
        ),
        "Invoice": (
            "InvoiceId PRIMARY KEY, Payer REFERENCES Customer, GenreId REFERENCES Genre",
            200,
            lambda n: (n % 60 + 1, n % 5 + 1),
        ),
    }
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        for name, (columns, count, rest) in tables.items():
            database.execute(f"CREATE TABLE {name} ({columns})")
            marks = ", ".join("?" * len(columns.split(",")))
            database.executemany(
                f"INSERT INTO {name} VALUES ({marks})", [(n, *rest(n)) for n in range(1, count + 1)]
            )
    assert cli("init", tmp_path / "shop.db", "-o", tmp_path / "p.toml").code == 0
    assert links_of(load_project(tmp_path / "p.toml")) == [("Invoice", "Payer", "Customer", "CustomerId")]
