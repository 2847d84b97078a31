"""A steward's whole jobs: a release and its report, a wide survey, and linked tables a quarter apart."""

import random
import shutil
from datetime import date

import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tests.anonymize.linked.hospital import hospital, read_frames, smallest_class, with_people, write_tables
from tests.gui.workspaces.release.test_linked import accept_all, export, open_files
from tests.project.suggestions.survey import write_survey
from workbench.project.settings.recipient import Recipient

pytestmark = pytest.mark.slow

QUASI = ["gender", "age", "ever_married", "work_type", "Residence_type"]
SENSITIVE = ["hypertension", "heart_disease", "avg_glucose_level", "bmi", "smoking_status", "stroke"]


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def press(user, text):
    buttons = user.window.findChildren(QPushButton)
    user.click(next(button for button in buttons if button.isVisible() and button.text() == text))


def export_as_suggested(user):
    QTimer.singleShot(0, user.window, lambda: QApplication.activeModalWidget().accept())
    user.click(user.window.commands.main_button)


def check(user, path):
    release = read(path)
    classes = release.groupby(QUASI)
    assert sorted(release) == sorted(QUASI + SENSITIVE)
    assert classes.size().min() >= 11 and classes.nunique().min().min() >= 2
    assert f"Ready · Meets k ≥ 11, ℓ ≥ 2 · keeps {len(release):,} of" in user.verdict


def change(data):
    table = read(data)
    added = table.tail(60).assign(id=range(90_000, 90_060), work_type="Retired")
    pd.concat([table.drop(table.index[400:520]), added]).assign(postcode="75001").to_csv(data, index=False)


def test_a_release_with_its_report_and_another_from_the_next_extract(user, shared, tmp_path):
    data, project = shutil.copy(shared / "data" / "stroke.csv", tmp_path), tmp_path / "stroke.toml"
    user.open(data)
    user.click(user.dialog().confirm)
    user.finish_steps()
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    QTest.keyClick(user.space.columns.list, Qt.Key.Key_K, Qt.KeyboardModifier.AltModifier)
    QTest.keyClicks(QApplication.focusWidget(), "11")
    user.settle()
    assert user.verdict.startswith("Ready") and "Suppression" in user.space.verdict.text.detail
    user.click(user.space.verdict.review)
    user.type_value("l", 2)

    press(user, 'Do not hide "age"')
    assert user.space.live.result.levels["age"] == user.space.live.result.hierarchies["age"].top - 1
    while user.can_export:
        hidden = next(name for name, each in user.space.live.result.generalisations.items() if each.hidden)
        press(user, f'Do not hide "{hidden}"')
    assert "The hardest to meet is ℓ on" in user.verdict and not user.can_export
    press(user, "Lift the level limits")

    export_as_suggested(user)
    check(user, first := tmp_path / "stroke-release.csv")
    press(user, "Write a report…")
    user.will_choose(report := tmp_path / "report.pdf")
    user.fill_in("A study of strokes")
    assert report.read_bytes().startswith(b"%PDF") and str(report) in user.message
    user.will_choose(project)
    user.trigger(user.window.commands.save)

    signed = first.read_bytes()
    change(data)
    user.open(project)
    for news in ("rows 5,110 → 5,050", 'new column "postcode"', '"Retired"', "comparing the two releases"):
        assert news in user.notices
    export_as_suggested(user)
    check(user, tmp_path / "stroke-release-2.csv")
    assert first.read_bytes() == signed and user.settings.report.purpose == "A study of strokes"


def test_a_wide_labelled_survey_goes_to_the_public_as_suggested(user, tmp_path):
    user.open(write_survey(tmp_path / "poll.sav"))
    accept_all(user, Recipient.PUBLIC)
    assert user.notices.count("add nothing to ℓ") == 1
    user.will_choose(tmp_path / "poll.toml")
    user.trigger(user.window.commands.save)
    user.export(tmp_path / "public.csv")
    assert (tmp_path / "poll.exports").exists()
    release, answers = read(tmp_path / "public.csv"), [f"q{n}" for n in range(1, 51)]
    quasi = [name for name in release if name not in answers]
    assert len(release) >= 950 and (release[answers] != "").all().all()
    assert {"age", "sex"} < set(quasi) <= {"age", "sex", "educ", "urbrur"}
    assert release["age"].str.fullmatch(r"\[\d+, \d+\)|(<|>=) \d+|").all() and release["age"].nunique() >= 3
    classes = release.groupby(quasi)
    assert classes.size().min() >= 11 and classes.nunique().min().min() >= 2


def test_patients_visits_and_notes_go_to_a_researcher_and_again_a_quarter_later(user, tmp_path):
    tables, draw = hospital(160), random.Random(0)
    wards = {"Surgery": "Theatre", "Dialysis": "Renal", "Chemotherapy": "Medicine", "Vaccination": "Medicine"}
    visits = [[*row, wards[row[-1]]] for row in tables["visits"][1:]]
    notes = [
        [row[0], f"Seen today by Dr Okafor, who found the patient {draw.choice(('well', 'tired'))} and calm."]
        for row in draw.sample(visits, 90)
    ]

    def extract(people, until):
        patients = tables["patients"][: people + 1]
        own = [row for row in visits if row[1] in {each[0] for each in patients} and row[2] < until]
        written = [row for row in notes if row[0] in {each[0] for each in own}]
        rows = patients, [[*tables["visits"][0], "ward"], *own], [["visit_id", "note"], *written]
        return write_tables(tmp_path, dict(zip(("patients", "visits", "notes"), rows, strict=True)))

    def released(folder, people):
        export(user, lambda dialog: dialog.place.setText(folder))
        frames = read_frames(tmp_path / folder, ("patients", "visits", "notes"))
        joined = with_people(frames, {"visits": {"patient_id": "patients"}, "notes": {"visit_id": "visits"}})
        assert smallest_class(joined, ("patients.age", "patients.sex"), "patients.patient_id") >= 5
        assert len(frames["patients"]) >= people and frames["patients"]["age"].nunique() >= 2
        assert (
            set(frames["visits"]["treatment"]) == set(wards)
            and frames["visits"]["admitted"].str.isdigit().all()
        )
        assert len(frames["notes"]) > 40 and not frames["notes"]["note"].str.contains("Okafor").any()

    open_files(user, extract(150, date(2023, 3, 1)))
    accept_all(user)
    released("first", 143)
    user.will_choose(tmp_path / "study.toml")
    user.trigger(user.window.commands.save)
    extract(160, date.max)
    user.open(tmp_path / "study.toml")
    assert "kept in line with first" in user.notices
    released("second", 140)
