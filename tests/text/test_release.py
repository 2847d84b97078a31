"""Redacted notes, from a project file to a checked export."""

import datetime as dt
import re
import stat
import sys
from dataclasses import replace

import pytest

from tests.transforms.releases import exported, opened
from workbench.anonymize.export import export
from workbench.anonymize.verify.redaction import RedactionRule
from workbench.core.errors import InputError, UnmetError
from workbench.data.table import Column, text_array
from workbench.privacy.roles import LEFT_OUT
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project
from workbench.project.redacted_columns import RedactedColumn
from workbench.transforms.redaction import WordChoice

NAMES = ["Ada Quillon", "Bram Ostrey", "Rose Vandrel", "Ilse Marrow", "Owen Tessaly", "Nia Crozet"]
STRICT = {"role": "insensitive", "transform": {"redact": "strict"}}


def study(folder, notes, role="insensitive", **more):
    """`more` maps other columns' names to their cells and their settings."""
    cells = {"q": ["a"] * 6, "name": NAMES, "notes": notes} | {n: each[0] for n, each in more.items()}
    columns = {"name": "identifier", "notes": STRICT | {"role": role}} | {n: e[1] for n, e in more.items()}
    return opened(folder, cells, columns, k=3)


def notes_of(project, folder, settings=None):
    return exported(project.release(settings), folder)["notes"].tolist()


def with_word(settings, word, choice):
    return settings.with_transform("notes", settings.redaction("notes").with_word(word, choice))


@pytest.mark.parametrize("role", ["insensitive", "sensitive"])
def test_names_traits_and_rare_words_are_masked(tmp_path, role):
    towns, ages = ["Oban"] * 3 + ["Port Ellen"] * 3, ["47"] * 6
    notes = [
        f"{n}, 47, of {town.lower()}, takes 47 mg for a cough" for n, town in zip(NAMES, towns, strict=True)
    ]
    notes[0] += " at the lighthouse"
    project = study(tmp_path, notes, role, town=(towns, "quasi"), age=(ages, "quasi"))
    usual = "[NAME], [NUMBER], of [TOWN], takes 47 mg for a cough"
    assert notes_of(project, tmp_path) == [f"{usual} [WORD] [WORD] [WORD]", *[usual] * 5]


def test_a_column_of_names_counts_even_where_it_is_only_left_out(tmp_path):
    project = study(tmp_path, ["saw vandrel"] * 6)
    assert notes_of(project, tmp_path, project.settings.with_choice(["name"], LEFT_OUT)) == ["saw [NAME]"] * 6


def test_a_date_of_birth_masks_the_age_too(tmp_path):
    notes = ["she is 47, at 120/80 on 20 mg, back on the 14th or 28.09"] * 6
    project = study(tmp_path, notes, birth_date=(["1977-05-01"] * 6, "quasi"))
    assert (
        notes_of(project, tmp_path)[0] == "she is [NUMBER], at 120/80 on 20 mg, back on the [DATE] or [DATE]"
    )


def test_k_counts_people_and_not_rows(tmp_path):
    cells = {"q": ["a"] * 6, "who": list("111234"), "notes": ["saw kayak"] * 3 + ["saw"] * 3}
    project = opened(tmp_path, cells, {"who": "identifier", "notes": STRICT}, person="who", k=3)
    assert notes_of(project, tmp_path) == ["saw [WORD]"] * 3 + ["saw"] * 3
    assert notes_of(project, tmp_path, project.settings.with_privacy(k=1))[0] == "saw kayak"


def dated_study(folder, transform):
    seen = [f"2024-03-{day}" for day in range(11, 17)]
    notes = [f"back {day + 10}/03/2024, born 2 May 2021, in 2019, 1 Jan 1990" for day in range(11, 17)]
    return study(folder, notes, seen=(seen, {"role": "insensitive", "transform": transform}))


def test_dates_are_counted_from_the_first_event(tmp_path):
    notes = notes_of(dated_study(tmp_path, {"days": "since_first"}), tmp_path)
    assert notes == ["back [DAY 10], born [DATE], in [DATE], [DATE]"] * 6


def test_dates_move_with_the_persons_shift(tmp_path):
    project = dated_study(tmp_path, {"shift": 180})
    settings = replace(
        project.settings, pseudonyms=replace(project.settings.pseudonyms, key=tmp_path / "k.key")
    )
    frame = exported(project.release(settings), tmp_path)
    for row, (seen, note) in enumerate(zip(frame["seen"], frame["notes"], strict=True)):
        later = dt.date.fromisoformat(seen) + dt.timedelta(10)
        assert seen != f"2024-03-{11 + row}"
        assert note == f"back [DATE {later}], born [DATE], in [DATE], [DATE]"


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("saw ada@example.org", "pattern"),
        ("saw 01 23 45 67 89", "pattern"),
        ("saw kayak", "fewer than k people"),
        ("saw [KAYAK]", "fewer than k people"),
        ("saw rose", "their row's identifier"),
        ("saw port ellen", "quasi-identifier"),
        ("saw cough", "to be masked"),
        ("saw [DAY 3]", "untrue"),
        ("saw 52, saw", "with an age"),
        ("saw aged 7", "with an age"),
        ("saw R.P. saw", "initials"),
        ("saw AQ saw", "initials"),
    ],
)
def test_the_independent_check_refuses_what_a_faulty_redaction_leaves(tmp_path, monkeypatch, text, check):
    traits = {"town": (["Port Ellen"] * 6, "quasi"), "age": (["47"] * 6, "quasi")}
    project = study(tmp_path, ["saw rose cough port ellen 52 aged 7 R.P. AQ"] * 6, **traits)
    read = project.anonymizer.table.column("notes")
    monkeypatch.setattr(
        RedactedColumn, "column", Column("notes", read.codes, text_array([text]), read.origin)
    )
    with pytest.raises(UnmetError, match=re.escape(check)):
        export(project.release(with_word(project.settings, "Cough", WordChoice.MASK)), tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("text", ["will [NAME] saw", "[NAME] saw vandrle"])
def test_the_independent_check_knows_other_forms_of_the_rows_name(tmp_path, monkeypatch, text):
    cells = {"q": ["a"] * 3, "name": ["Will Vandrel"] * 3, "notes": ["will vandrel saw"] * 3}
    project = opened(tmp_path, cells, {"name": "identifier", "notes": STRICT}, k=3)
    read = project.anonymizer.table.column("notes")
    monkeypatch.setattr(
        RedactedColumn, "column", Column("notes", read.codes, text_array([text]), read.origin)
    )
    # As under `entities`, where a word may be rare.
    monkeypatch.setattr(
        RedactionRule, "strict", property(lambda _rule: False, lambda *_set: None), raising=False
    )
    with pytest.raises(UnmetError, match="form of their row's name"):
        export(project.release(), tmp_path / "out.csv")


def test_a_word_needs_k_of_the_released_people(tmp_path):
    cells = {"q": list("aaaaaabc"), "notes": ["saw"] * 5 + ["saw kayak"] * 3}
    columns = {"q": {"role": "quasi", "max_level": 0}, "notes": STRICT}
    project = opened(tmp_path, cells, columns, k=3, max_suppression_percent=25)
    assert notes_of(project, tmp_path) == ["saw"] * 5 + ["saw [WORD]"]


def test_the_lists_of_words_are_kept_apart_and_guarded(tmp_path):
    project = study(tmp_path, ["saw a cough"] * 5 + ["saw a Kayak Crozet"])
    settings = with_word(project.settings, "COUGH", WordChoice.MASK)
    for word in ("kayak", "Crozet"):
        settings = with_word(settings, word, WordChoice.KEEP)
    save_project(settings, path := tmp_path / "saved.toml")
    assert not re.search(
        "cough|kayak|crozet", (path.read_text() + repr(settings)).lower().replace(tmp_path.name, "")
    )
    words = tmp_path / "saved.words"
    assert sys.platform == "win32" or stat.S_IMODE(words.stat().st_mode) == 0o600
    loaded = load_project(path)
    assert loaded == settings
    assert notes_of(project, tmp_path, loaded)[4:] == ["saw a [WORD]", "saw a Kayak [NAME]"]
    saved = words.read_text()
    words.write_bytes(saved.replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_project(path) == settings
    for damaged, cause in [
        ("", "missing or damaged"),
        (saved.replace("format = 1", "format = 2"), "newer"),
        (saved.replace('"notes"', '"note"'), "redacts no column"),
        (saved.replace("kayak", "sea kayak"), "not one word"),
    ]:
        words.write_text(damaged)
        with pytest.raises(InputError, match=cause):
            load_project(path)
    words.unlink()
    with pytest.raises(InputError, match="missing or damaged"):
        load_project(path)


def test_a_redaction_that_would_be_ignored_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be redacted"):
        study(tmp_path, ["saw"] * 6, "quasi").release()
