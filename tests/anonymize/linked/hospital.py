"""Made-up patients with their visits and diagnoses, and a check of their release in plain pandas."""

import random
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from tests.support import write_file

# A project of the tables that `hospital` makes.
LINKED_PROJECT = Path(__file__).with_name("format-1-linked.toml")
NAMES = "patients", "visits", "diagnoses"
ILLNESSES = "Asthma", "Diabetes", "Fracture", "Migraine", "Hypertension", "Depression"
# For each table, its linking columns with the tables that they point to. A key is a first column.
LINKS = {"visits": {"patient_id": "patients"}, "diagnoses": {"visit_id": "visits"}}


def hospital(people=120, seed=0):
    draw, tables = (
        random.Random(seed),
        {
            "patients": [["patient_id", "email", "age", "sex"]],
            "visits": [["visit_id", "patient_id", "admitted", "discharged", "provider_id", "treatment"]],
            "diagnoses": [["visit_id", "diagnosis"]],
        },
    )
    for person in draw.sample(range(10**5, 10**6), people):
        tables["patients"].append(
            [f"P{person}", f"p{person}@example.org", draw.randint(20, 79), draw.choice("FM")]
        )
        for _visit in range(draw.randint(0, 5)):
            visit, day = f"V{len(tables['visits']) + 5000}", date(2021, 1, 1) + timedelta(draw.randrange(900))
            stay = day + timedelta(draw.randrange(9))
            what = draw.choice(("Surgery", "Dialysis", "Chemotherapy", "Vaccination"))
            tables["visits"].append(
                [visit, f"P{person}", day, stay, f"DR{draw.randrange(9) * 977 + 10_000}", what]
            )
            tables["diagnoses"] += ([visit, name] for name in draw.sample(ILLNESSES, draw.randint(0, 2)))
    return tables


def with_traits(tables, seed=0):
    """Adds two tables of one row a person."""
    draw, people = random.Random(seed), [row[0] for row in tables["patients"][1:]]
    tables["patients"] = [row[:2] + row[3:] for row in tables["patients"]]
    social = ([each, draw.choice(("Married", "Single", "Divorced"))] for each in people)
    work = ([each, draw.choice(("Nurse", "Teacher", "Driver", "Farmer"))] for each in people)
    return tables | {
        "social": [["patient_id", "marital_status"], *social],
        "work": [["patient_id", "occupation"], *work],
    }


def write_tables(folder, tables):
    return [write_file(folder / f"{name}.csv", rows) for name, rows in tables.items()]


def read_frames(folder, names=NAMES):
    return {name: pd.read_csv(folder / f"{name}.csv", dtype=str, keep_default_na=False) for name in names}


def with_people(frames, links=LINKS):
    """Each event table joined, as a recipient would, to all the tables above it. No row may be lost."""
    people = next(iter(frames))
    joined = {people: frames[people].add_prefix(f"{people}.")}
    for name, own in links.items():
        column, parent = list(own.items())[-1]
        key = f"{parent}.{frames[parent].columns[0]}"
        joined[name] = (
            frames[name]
            .add_prefix(f"{name}.")
            .merge(joined[parent], left_on=f"{name}.{column}", right_on=key, validate="many_to_one")
        )
        assert len(joined[name]) == len(frames[name]), f"{name} has orphans"
    return joined


def smallest_class(joined, quasi, person):
    """The fewest people who share their released quasi-identifiers, in any table and those above it."""
    return min(
        frame.groupby([name for name in quasi if name in frame])[person].nunique().min()
        for frame in joined.values()
    )


def originals(lookup, column):
    """From each pseudonym of `column` to what it stands for."""
    entries = pd.read_csv(lookup, dtype=str, keep_default_na=False, skiprows=1)
    entries = entries[entries["column"] == column]
    return dict(zip(entries["pseudonym"], entries["original"], strict=True))


def exported(cli, project, *options):
    out, lookup = project.with_name("out"), project.with_name("lookup.csv")
    finished = cli("anonymize", project, "-o", out, "--lookup", lookup, "--json", *options)
    assert finished.code == 0, finished.err
    return finished.json, read_frames(out, finished.json["tables"]), lookup


def edit(project, old, new):
    text = project.read_text("utf-8")
    assert old in text
    project.write_text(text.replace(old, new), "utf-8")
