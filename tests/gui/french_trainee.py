"""The trainee's job. It is run as a program, since a process speaks one language."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from tests.gui.trainee import Trainee
from workbench.core.files.app_folders import configuration_folder
from workbench.gui.application import start_application
from workbench.gui.main_window import MainWindow
from workbench.gui.shell.layout_saver import WINDOW_SIZE
from workbench.gui.workspaces.learn.contents import PROGRESS
from workbench.gui.workspaces.learn.controls import ControlPanel
from workbench.lessons.exercises import CustomExercise, ReleaseExercise

FIRST = ("threats", "pseudonyms", "generalisation", "k_anonymity")
# For their 23 steps, with no wrong move.
MOST_CLICKS = 88


class CountedTrainee(Trainee):
    """Counts the clicks that a mouse would need. A list takes two, and a box to type in takes one."""

    clicks = 0

    def click(self, widget):
        self.clicks += 1
        super().click(widget)

    def click_item(self, view, index, extend=False):
        self.clicks += 1
        super().click_item(view, index, extend)

    def press(self, widget):
        self.clicks += 1
        super().press(widget)

    def choose(self, box, text):
        self.clicks += 2
        super().choose(box, text)

    def type_value(self, slider, value):
        self.clicks += 1 + bool(slider.switch and not slider.switch.isChecked())
        super().type_value(slider, value)

    def type_text(self, box, text):
        self.clicks += 1
        super().type_text(box, text)


def arrive():
    window = MainWindow(configuration_folder() / "memory")
    window.resize(*WINDOW_SIZE)
    window.show()
    window.activateWindow()
    QTest.mouseClick(window.welcome.learn, Qt.MouseButton.LeftButton)
    return CountedTrainee(window, QtBot(None))


def err(trainee):
    trainee.begin("threats")
    assert "job (métier)" in trainee.guide.gloss.text() and trainee.guide.gloss.isVisible()
    space = trainee.space
    assert not any(part.isVisible() for part in (space.hierarchy, space.class_sizes, space.verdict))
    assert space.tabs.grids[0].isColumnHidden(0)
    trainee.move("name.role", "identifier")
    trainee.move("postal_code.role", "insensitive")
    assert trainee.ticks == [True, False, False, False, True] and trainee.status == "À vous de jouer."
    trainee.click(trainee.window.commands.main_button)


def finish(trainee, name):
    guide, explained = trainee.guide, []
    trainee.click(trainee.window.commands.main_button)
    assert trainee.page.attempt.lesson.name == name
    for step in trainee.page.attempt.lesson.steps:
        assert (guide.next.text() == "&Plus tard") == step.is_challenge
        assert not list(unused_controls(trainee, step)), step.name
        trainee.solve()
        assert trainee.page.attempt.reached and not trainee.problems, step.name
        assert trainee.window.width() <= WINDOW_SIZE[0], step.name
        assert not trainee.page.exercise.area.horizontalScrollBar().maximum(), step.name
        explained.append(guide.explanation.text())
        trainee.click(guide.next)
    return " ".join(explained)


def unused_controls(trainee, step):
    """Release's sliders that are in view, though neither the solution nor the goal names them."""
    if isinstance(step.exercise, ReleaseExercise):
        used = {*dict(step.moves()), *step.conditions}
        sliders = trainee.space.thresholds.sliders
        yield from (name for name, slider in sliders.items() if slider.isVisible() and name not in used)


def too_wide(trainee):
    """The steps of any lesson whose controls would not fit beside its text."""
    room = WINDOW_SIZE[0] - trainee.guide.width() - 20
    for lesson in trainee.contents.lessons:
        for step in lesson.steps:
            if isinstance(step.exercise, CustomExercise):
                panel = ControlPanel(step.exercise.controls, lesson.words)
                if panel.minimumSizeHint().width() > room:
                    yield lesson.name, step.name


def labels_of_a_file_dialog(trainee):
    dialog = QFileDialog(trainee.window)
    dialog.open()
    trainee.qtbot.waitUntil(dialog.isActiveWindow)
    dialog.reject()
    return [dialog.labelText(label) for label in (dialog.DialogLabel.LookIn, dialog.DialogLabel.FileType)]


def main():
    qt_api.set_qt_api("pyside6")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    start_application()
    trainee = arrive()
    assert not (faults := trainee.contents.notices.notices), faults
    err(trainee)
    trainee.clicks = 0
    explained = " ".join(finish(trainee, name) for name in FIRST)
    assert "Diabète" in explained and "Arthrite" in explained and "20,5\u00a0%" in explained
    assert trainee.clicks <= MOST_CLICKS, trainee.clicks
    assert not list(too_wide(trainee))
    assert trainee.window.close()

    trainee = arrive()
    assert trainee.contents.next_lesson().name == "diversity"
    assert labels_of_a_file_dialog(trainee) == ["&Voir dans\u00a0:", "Fichiers de &type\u00a0:"]
    for name in FIRST:
        print(trainee.select(name).text(PROGRESS))
    trainee.window.close()


if __name__ == "__main__":
    main()
