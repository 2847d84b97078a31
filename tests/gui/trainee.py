"""Works the Learn workspace as a trainee does."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton

from tests.gui.driver import Driver
from workbench.anonymize.search.methods import RECIPES
from workbench.core.i18n.translation import _
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.workspaces.learn.exercise_views import CustomExerciseView, SimulationExerciseView
from workbench.gui.workspaces.learn.page import LearnPage
from workbench.lessons.exercises import apply_moves


class Trainee(Driver):
    def __init__(self, window, qtbot):
        super().__init__(window, qtbot)
        self.workspace_page = window.show_page(LearnPage)
        self.contents, self.page, self.guide = (
            self.workspace_page.contents,
            self.workspace_page.page,
            self.workspace_page.page.guide,
        )

    @property
    def space(self):
        return self.page.exercise.workspace

    @property
    def status(self):
        return self.guide.status.label.text()

    @property
    def problems(self):
        bars = self.guide.problem, self.page.exercise.problem
        return [bar.label.text() for bar in bars if bar.isVisible()]

    @property
    def ticks(self):
        """Whether each condition is shown as met, or None while there is no result."""
        meanings = {_("Condition met"): True, _("Condition not met"): False}
        bars = [bar for bar in self.guide.checklist.bars if bar.isVisible()]
        return [meanings.get(bar.label.accessibleDescription()) for bar in bars]

    def select(self, name):
        (item,) = (item for lesson, item in self.contents.items.items() if lesson.name == name)
        self.contents.list.setCurrentItem(item)
        return item

    def begin(self, name):
        self.select(name)
        QTest.keyClick(self.contents.list, Qt.Key.Key_Return)
        self.settle()

    def jump_to(self, name, step):
        """As if the lesson began there."""
        (lesson,) = (lesson for lesson in self.contents.lessons if lesson.name == name)
        place = [known.name for known in lesson.steps].index(step)
        self.contents.chosen.emit(replace(lesson, steps=lesson.steps[place:]))
        self.settle()

    def solve(self):
        for name, value in self.page.attempt.step.moves():
            self.move(name, value)

    def move(self, name, value):
        exercise = self.page.exercise
        if isinstance(exercise, CustomExerciseView):
            self._move_in_custom_exercise(name, value)
        elif isinstance(exercise, SimulationExerciseView) and name == "question":
            self.choose(exercise.question, self.page.attempt.lesson.words(f"options.question.{value}"))
        elif isinstance(exercise, SimulationExerciseView):
            self._type_number(exercise.sliders[name], value)
        else:
            self._move_in_release(name, value)

    def _move_in_custom_exercise(self, name, value):
        widget = self.page.exercise.panel.widgets[name]
        if isinstance(widget, ChoiceBox):
            options = self.page.attempt.step.exercise.control(name).options
            self.choose(widget, widget.itemText(options.index(value)))
        elif isinstance(widget, QLineEdit):
            self.type_text(widget, value)
        elif isinstance(widget, QCheckBox | QPushButton):
            for _press in range(value != widget.isChecked() if widget.isCheckable() else value):
                self.press(widget)
        else:
            self._type_number(widget, value)

    def press(self, widget):
        assert widget.isVisible()
        QTest.keyClick(widget, Qt.Key.Key_Space)
        self.settle()

    def _move_in_release(self, name, value):
        thresholds = self.space.thresholds
        if name.endswith(".role") and value is not None:
            self.tag(value, name.removesuffix(".role"))
        elif name in thresholds.sliders and value is not None:
            self._type_number(thresholds.sliders[name], value)
        elif name == "method":
            self.choose(thresholds.method, RECIPES[value].title)
        else:
            # The other models and the steering, whose controls have tests of their own.
            self.space.document.change(apply_moves(self.settings, {name: value}))
            self.settle()

    def _type_number(self, slider, value):
        assert slider.isVisible() and slider.isEnabled()
        self.type_value(slider, slider.box.textFromValue(value))
