"""Notes on the command line: from `init` to the export, with the review of their words."""

import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
import tomlkit

from tests.support import write_file, write_project
from tests.text.notes import REDACTED
from workbench.core.resources import sample_project
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project
from workbench.transforms.redaction import Redaction

pytestmark = pytest.mark.slow


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pd.read_csv(sample_project().with_name("notes.csv"), dtype=str)[:300]


def test_notes_are_offered_redaction_and_their_words_can_be_reviewed(cli, notes):
    address = [f"{n} Old Mill Road, Upper Town, North Shire" for n in range(len(notes))]
    notes.assign(home=address).to_csv("notes.csv", index=False)
    cli("init", "notes.csv", "-o", "p.toml")
    settings = load_project(Path("p.toml"))
    repaired = settings.redaction("notes")
    assert repaired == Redaction(mask_sentence=repaired.mask_sentence) != Redaction()
    assert not settings.column("home").released
    words = cli("words", "p.toml", "--column", "notes", "--json").json["words"]
    assert (words[0]["word"], words[0]["kept"], words[0]["doubtful"]) == ("tylenol", 0, True)
    chosen = "--keep", "Tylenol", "--keep", "nurse", "--mask", "pension", "--mask", "pensoin"
    warnings = cli("words", "p.toml", "--column", "notes", *chosen, "--json").json["warnings"]
    assert [re.findall(r"nurse|pensoin", each) for each in warnings] == [["nurse"], ["pensoin"]]
    cli("anonymize", "p.toml", "-o", "out.csv", "--report", "report.html", "--codebook", "codebook.csv")
    written = set(re.findall(r"\w+", " ".join(pd.read_csv("out.csv")["notes"])))
    assert {"Tylenol", "headache"} <= written
    assert not written & {"pension", "nurse", "Millbrook", "555", *" ".join(notes["name"]).split()}
    report, codebook = Path("report.html").read_text(), Path("codebook.csv").read_text()
    assert f"by a repair: {len(repaired.mask_sentence) + 2}" in report
    assert "[PHONE],A phone number" in codebook
    assert "pensoin" not in report + codebook + Path("p.toml").read_text()
    resets = (part for word in (*chosen[1::2], *repaired.mask_sentence) for part in ("--reset", word))
    cli("words", "p.toml", "--column", "notes", *resets)
    assert load_project(Path("p.toml")).redaction("notes") == Redaction()
    assert not Path("p.words").exists()


def test_redaction_repairs_the_leak_of_a_column_of_notes(cli, notes, tmp_path):
    columns = {"name": "identifier", "sex": "quasi", "notes": "sensitive"}
    project = write_project(tmp_path, notes[list(columns)].to_csv(index=False), columns, k=5)
    assert [each["repair"][:6] for each in cli("fix", project, "--json").json["repairs"]] == ["Redact"]
    assert cli("anonymize", project, "-o", "out.csv", "--json").json["leaks"] == []


def test_an_event_table_hides_the_person_tables_values_and_counts_days(cli, notes):
    people = notes[["patient_number", "name", "sex", "job"]]
    people.to_csv("people.csv", index=False)
    visits = [
        (number, f"2024-03-1{visit}", f"saw {name.lower()} the {job.lower()}, back on 2024-03-2{visit}")
        for number, name, _sex, job in people.itertuples(index=False)
        for visit in (1, 3)
    ]
    pd.DataFrame(visits, columns=["patient_number", "seen", "notes"]).to_csv("visits.csv", index=False)
    cli("init", "people.csv", "visits.csv", "-o", "p.toml", "--recipient", "contract")
    cli("words", "p.toml", "--column", "visits.notes", "--mask", "back")
    cli("anonymize", "p.toml", "-o", "out")
    written = set(pd.read_csv("out/visits.csv")["notes"])
    assert written == {f"saw [NAME] the [JOB], [WORD] on [DAY {day}]" for day in (10, 12)}


def test_the_notes_of_a_table_with_no_dates_count_from_the_first_event_in_another(cli, notes):
    people = notes[["patient_number", "sex"]][:60].assign(
        sex=list("FM" * 30), notes="was told to come back on 2024-03-21"
    )
    people.to_csv("people.csv", index=False)
    people[:50][["patient_number"]].assign(seen="2024-03-11").to_csv("visits.csv", index=False)
    key = {"role": "identifier", "action": "integer"}
    visits = {"patient_number": key, "seen": {"role": "insensitive", "transform": {"days": "since_first"}}}
    project = {
        "format": 1,
        "data": {"path": "people.csv", "name": "people", "key": "patient_number"},
        "columns": {"patient_number": key, "sex": {"role": "quasi"}, "notes": REDACTED},
        "tables": {
            "visits": {
                "data": {"path": "visits.csv", "links": {"patient_number": "people"}},
                "columns": visits,
            }
        },
    }
    finished = cli("anonymize", write_file(Path("p.toml"), tomlkit.dumps(project)), "-o", "out")
    assert finished.code == 0, finished.err
    assert pd.read_csv("out/people.csv")["notes"].str[25:].value_counts().to_dict() == {
        "[DAY 10]": 50,
        "[DATE]": 10,
    }


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("redacted", Redaction(keep=frozenset({"tylenol"}), mask=frozenset({"phare", "ecluse"}))),
        ("sentences", Redaction(mask_sentence=frozenset({"ward"}))),
    ],
)
def test_the_frozen_project_and_its_lists_keep_their_meaning(tmp_path, name, wanted):
    for suffix in (".words", ".toml"):
        example = shutil.copy(Path(__file__).with_name(f"format-1-{name}{suffix}"), tmp_path)
    save_project(load_project(Path(example)), copy := tmp_path / "copy.toml")
    for project in (Path(example), copy):
        assert load_project(project).redaction("notes") == wanted
