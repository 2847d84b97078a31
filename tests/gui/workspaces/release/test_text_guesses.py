"""What free text gives away, in the Release and Audit workspaces."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.officer import Officer
from tests.support import write_file
from tests.text.notes import hidden_jobs, rows_of, workers
from workbench.core.notices import Severity
from workbench.gui.widgets.notices import LOOKS
from workbench.gui.workspaces.release.tabs import FREE_TEXT
from workbench.text.inference.text_model import TextModel

pytestmark = pytest.mark.slow


def measured(user):
    tab = user.space.tabs.text_guesses
    user.qtbot.waitUntil(lambda: tab.found is not None, timeout=60_000)
    return tab


def cells(grid):
    contents = grid.contents
    return [[contents.text(row, at) for at in range(len(contents.header))] for row in range(contents.rows)]


def test_the_leak_and_the_words_follow_the_release(user, tmp_path):
    user.open(hidden_jobs(tmp_path))
    tab = measured(user)
    assert user.space.tabs.isTabVisible(FREE_TEXT) and user.space.verdict._look == LOOKS[Severity.ERROR]
    user.click(user.space.verdict.review)
    assert '"job" is guessed right 100' in user.space.tabs.review.lines[0].label.text()
    user.space.tabs.setCurrentIndex(FREE_TEXT)
    assert cells(tab.grid)[0][0] == "job" and "cockpit" in cells(tab.grid)[0][-1]
    QTest.keyClick(tab.words, Qt.Key.Key_Space)
    assert ["cockpit", "job", "pilot"] in [line[1:4] for line in cells(tab.grid)]
    user.click(tab.models[TextModel.EMBEDDINGS])
    assert "not installed" in tab.notice.label.text() or "Text models" in tab.notice.label.text()

    user.click(user.space.verdict.review)
    user.click(user.space.tabs.review.lines[0].buttons[0])
    assert user.settings.redaction("notes").mask >= {"cockpit", "oven"}
    assert not measured(user).found.exposing and "Before redaction it did" in tab.notice.label.text()


def test_a_release_with_no_text_has_no_such_tab(clinic):
    measured(clinic)
    assert not clinic.space.tabs.isTabVisible(FREE_TEXT)


@pytest.mark.usefixtures("embedding_model")
def test_an_officer_ticks_a_model_beneath_the_finding(user, tmp_path):
    officer = Officer(user.window, user.qtbot)
    officer.audit(write_file(tmp_path / "notes.csv", rows_of(workers(40))))
    assert len(officer.read("text_inference").listings[0].rows) == 2
    boxes = officer.space.text_models.boxes
    assert not boxes[TextModel.INSTRUCTIONS].isEnabled()
    QTest.keyClick(boxes[TextModel.EMBEDDINGS], Qt.Key.Key_Space)
    officer.settle()
    assert len(officer.read("text_inference").listings[0].rows) == 4
