import json
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QAbstractSlider, QComboBox, QLineEdit

from tests.gui.trainee import Trainee
from tests.support import clinic_project
from workbench.core.resources import resource_path, sample_project
from workbench.gui.shell.layout_saver import WINDOW_SIZE
from workbench.gui.workspaces.learn.contents import PROGRESS
from workbench.lessons import lesson_text
from workbench.lessons.progress import progress_path
from workbench.lessons.registry import THEMES

pytestmark = pytest.mark.slow

LESSONS = [name for names in THEMES.values() for name in names]


def files_in(*folders):
    return {path: path.read_bytes() for folder in folders for path in folder.rglob("*") if path.is_file()}


def save_progress(text):
    progress_path().parent.mkdir(parents=True, exist_ok=True)
    progress_path().write_text(text)


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_played_to_its_end_and_leaves_only_its_progress(user, name, configuration, request):
    if name == "prompts":
        request.getfixturevalue("instruction_model")
    trainee = Trainee(user.window, user.qtbot)
    watched = configuration, user.window.release.context.state_folder, sample_project().parent
    before = files_in(*watched)
    trainee.begin(name)
    steps = trainee.page.attempt.lesson.steps
    for step in steps:
        attempt, exercise = trainee.page.attempt, trainee.page.exercise
        assert attempt.step is step and not attempt.reached and not trainee.problems, step.name
        assert trainee.guide.next.isEnabled() == step.is_challenge
        trainee.solve()
        assert not trainee.problems and attempt.reached and trainee.guide.explanation.text(), step.name
        assert user.window.width() <= WINDOW_SIZE[0] and not exercise.area.horizontalScrollBar().maximum()
        trainee.click(trainee.guide.next)

    assert trainee.select(name).text(PROGRESS) == "Challenge passed"
    after = files_in(*watched)
    assert json.loads(after.pop(progress_path()))["done"] == {name: [step.name for step in steps]}
    assert after == before and user.space is None


def test_lessons_leave_the_open_project_and_its_ledger_alone(user, cli, tmp_path, sample):
    assert cli("dp", "count", sample, "--epsilon", 0.5).code == 0
    user.open(sample)
    user.type_value("k", 7)
    work, before = user.settings, files_in(tmp_path)
    save_progress('{"format": 1, "done": {"noise": ["sensitivity"]}}')
    trainee, commands = Trainee(user.window, user.qtbot), user.window.commands
    for name in ("noise", "threats"):
        trainee.begin(name)
        trainee.solve()
        assert trainee.page.attempt.reached
        assert not commands.save.isEnabled() and not commands.export.isEnabled()
        if name == "threats":
            trainee.trigger(commands.undo)
            assert trainee.settings.column("visits").role is None
        trainee.click(commands.main_button)
    assert user.settings == work and files_in(tmp_path) == before

    user.window.release.workspace.document.undo()
    (tmp_path / "other").mkdir()
    user.open(clinic_project(tmp_path / "other"))
    assert user.window.in_view is user.window.release and user.space.isVisible()


def test_a_solution_that_is_shown_does_a_step_but_passes_no_challenge(user):
    save_progress('{"format": 1, "done": {"noise": ["sensitivity", "laplace", "sum", "gaussian"]}}')
    user.click(user.window.welcome.learn)
    assert user.window.commands.main_button.text() == "Next lesson"
    trainee = Trainee(user.window, user.qtbot)
    guide = trainee.guide
    assert trainee.select("noise").text(PROGRESS) == "Steps done: 4 of 6"
    trainee.begin("noise")
    trainee.click(guide.help)
    assert "curves cross" in guide.hint.label.text() and not guide.next.isEnabled()
    trainee.click(guide.help)
    assert trainee.page.exercise.panel.widgets["counts"].value() == 30
    assert (
        "With 30 counts" in guide.explanation.text() and "±\u00a090 with Laplace" in guide.explanation.text()
    )

    trainee.click(guide.next)
    trainee.move("epsilon", 5)
    for _press in ("hint", "solution"):
        trainee.click(guide.help)
    assert "worked solution" in trainee.status and "ε = 0.3" in guide.explanation.text()
    assert "challenge" not in progress_path().read_text()
    trainee.click(guide.reset)
    trainee.move("epsilon", 0.5)
    assert trainee.status == "Your turn." and trainee.ticks == [True, False]
    trainee.move("epsilon", 0.35)
    assert trainee.status == "Challenge passed." and trainee.ticks == [True] * 2
    trainee.move("epsilon", 0.1)
    assert "changed the settings" in trainee.status and "ε = 0.35" in guide.explanation.text()

    trainee.click(guide.back)
    assert "done this before" in trainee.status and guide.next.isEnabled()
    trainee.click(user.window.commands.main_button)
    trainee.select("noise")
    trainee.click(trainee.contents.again)
    assert trainee.page.attempt.place == 0 and json.loads(progress_path().read_text())["done"] == {}


def test_conditions_outlast_wrong_moves_and_are_not_ticked_without_a_release(user):
    trainee = Trainee(user.window, user.qtbot)
    trainee.jump_to("threats", "challenge")
    assert trainee.ticks == [False, False, False]
    trainee.move("k", 5)
    assert trainee.ticks == [False, True, True]
    trainee.move("l", 11)
    assert trainee.ticks == [None] * 3
    trainee.move("l", None)
    trainee.move("diagnosis.role", "insensitive")
    assert trainee.ticks == [False, True, False]
    trainee.jump_to("threats", "roles")
    trainee.tag("insensitive", "sex", "job", "birth_date")
    assert not any(trainee.ticks) and "No column is a quasi-identifier" in trainee.problems[0]


def test_the_circle_of_isolation_is_round(user):
    trainee = Trainee(user.window, user.qtbot)
    trainee.jump_to("presence", "isolate")
    view = trainee.page.exercise.blocks.views[1].plot.view
    user.qtbot.waitUntil(lambda: view.width() > view.height() > 0)  # A plot is laid out a turn late.
    shown = view.viewRect()
    assert view.width() / shown.width() == pytest.approx(view.height() / shown.height(), rel=0.01)


def test_damaged_files_are_reported_and_stop_nothing(user, tmp_path, monkeypatch):
    shutil.copytree(resource_path("lessons"), tmp_path / "lessons")
    (tmp_path / "lessons" / "en" / "threats.toml").write_text("title = ")
    monkeypatch.setattr(lesson_text, "resource_path", tmp_path.joinpath)
    save_progress("{")
    trainee = Trainee(user.window, user.qtbot)
    lesson, progress = (notice.text for notice in trainee.contents.notices.notices)
    assert "left out" in lesson and "threats.toml" in lesson and "lessons.json" in progress
    assert len(trainee.contents.lessons) == len(LESSONS) - 1

    trainee.begin("pseudonyms")
    trainee.solve()
    assert "Asthma" in trainee.guide.explanation.text() and progress_path().read_text() == "{"
    trainee.click(trainee.guide.problem.buttons[0])
    assert not trainee.problems and json.loads(progress_path().read_text())["done"] == {
        "pseudonyms": ["guess"]
    }


def test_the_keys_go_from_the_text_to_the_experiment_and_every_control_has_a_name(user):
    save_progress('{"format": 1, "done": {"pseudonyms": ["guess", "reverse", "key", "link"]}}')
    trainee = Trainee(user.window, user.qtbot)
    trainee.begin("pseudonyms")
    reached = []
    while (focused := user.window.focusWidget()) not in reached:
        reached.append(focused)
        user.window.focusNextChild()
    assert reached[0] is trainee.guide.text
    controls = list(trainee.page.exercise.panel.widgets.values())
    assert [widget for widget in reached if widget in controls] == controls and trainee.guide.next in reached
    for widget in reached:
        if isinstance(widget, QAbstractItemView | QAbstractSlider | QComboBox | QLineEdit):
            assert widget.accessibleName()
        elif isinstance(widget, QAbstractButton):
            assert widget.accessibleName() or widget.text()

    trainee.move("pseudonym", "0000")
    QTest.keyClick(trainee.page.exercise.panel.widgets["pseudonym"], Qt.Key.Key_Return)
    trainee.settle()
    assert "not her pseudonym" in trainee.page.exercise.blocks.views[0].marked.label.text()
    assert not trainee.page.attempt.reached
