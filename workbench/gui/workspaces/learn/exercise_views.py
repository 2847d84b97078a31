"""The views in which a lesson's step is done: its own controls, the Release workspace, or Explore."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QMenu, QToolButton, QWidget

from workbench.core.i18n.translation import _
from workbench.gui.budget.state import StatisticsState
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.document import Document, DocumentState
from workbench.gui.widgets.card import BusyOverlay
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import hbox, scroll_area, vbox
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.progress import ProgressBar
from workbench.gui.widgets.text import Label
from workbench.gui.workspaces.learn.blocks import BlockColumn
from workbench.gui.workspaces.learn.controls import ControlPanel
from workbench.gui.workspaces.release.live_release import ReleaseAnswer
from workbench.gui.workspaces.release.tabs import CLASSES, ORIGINAL, RELEASE, REVIEW
from workbench.gui.workspaces.release.view import ReleaseView
from workbench.gui.workspaces.statistics.explore.pane import ExplorePane, ShownSimulation
from workbench.gui.workspaces.statistics.explore.views import PAGES
from workbench.lessons import exercises
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import Study

_SLOW_MILLISECONDS = 250
_CLASS_COLUMNS, _LISTED_LINES = 2, 14


class ExerciseView(QWidget):
    # Emitted with the facts that result from the controls' present values.
    observed = Signal(object)
    # Emitted when the last facts are stale. New ones may not follow.
    outdated = Signal()
    # Emitted when the undo history or the menus change.
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Experiment"))
        # Whether its controls exist yet.
        self.ready = False
        self.document: Document | None = None
        self.menus: tuple[QMenu, ...] = ()
        self.problem = NoticeBar()
        self.jobs = JobRunner(self, on_failure=self.problem.show_notice)
        self.jobs.failed.connect(self.outdated)
        waiting = Label(_("Setting up the experiment…"))
        waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        # On a small screen the exercise scrolls, or it would push the window's edge out of reach.
        self.area = scroll_area(waiting, _("Experiment"))
        self.area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.column = vbox(self.problem, (self.area, 1), on=self, margins=0)

    def solve(self, moves: Sequence[tuple[str, Any]]) -> None:
        """Go back to the step's start, then make these moves."""
        raise NotImplementedError


class CustomExerciseView(ExerciseView):
    def __init__(self, custom_exercise: exercises.CustomExercise, words: LessonText) -> None:
        super().__init__()
        self._custom_exercise, self._words, self._values = custom_exercise, words, custom_exercise.start()
        self.panel, self.blocks = ControlPanel(custom_exercise.controls, words), BlockColumn()
        self.column.insertWidget(0, self.panel)
        self.area.setWidget(self.blocks)
        self._overlay = BusyOverlay(self.area)
        self.progress = ProgressBar(240, self.jobs)
        self.progress.setParent(self._overlay)
        self._slow_timer = QTimer(self, singleShot=True, interval=_SLOW_MILLISECONDS)
        self._slow_timer.timeout.connect(self._show_working)
        self.panel.moved.connect(self._move)
        self.jobs.failed.connect(self._refuse)
        self.ready = True
        self._run()

    def solve(self, moves: Sequence[tuple[str, Any]]) -> None:
        self._values = self._custom_exercise.start()
        for name, value in moves:
            self._values = self._values.after_move(self._custom_exercise.control(name), value)
        self.panel.show_values(self._values)
        self._run()

    def _move(self, name: str, value: object) -> None:
        self._values = self._values.after_move(self._custom_exercise.control(name), value)
        self._run()

    def _run(self) -> None:
        if not self._slow_timer.isActive():
            self._slow_timer.start()
        self.jobs.submit(partial(self._custom_exercise.observe, self._values, self._words), self._present)

    def _present(self, shown: exercises.ExerciseOutput) -> None:
        self._slow_timer.stop()
        self._overlay.hide()
        self.problem.hide()
        self.blocks.show_blocks(shown.blocks)
        self.observed.emit(shown.facts)

    def _refuse(self) -> None:
        """Keeps the output faded, because it belongs to earlier values."""
        self._slow_timer.stop()
        self.progress.hide()
        self._overlay.show()

    def _show_working(self) -> None:
        self.progress.move(self._overlay.rect().center() - self.progress.rect().center())
        self.progress.show()
        self._overlay.show()


class ReleaseExerciseView(ExerciseView):
    """The Release workspace itself, on a document that belongs to the lesson."""

    workspace: ReleaseView

    def __init__(self, exercise: exercises.ReleaseExercise) -> None:
        super().__init__()
        self._exercise = exercise
        self.jobs.submit(lambda _cancel: exercise.set_up(), self._build)

    def solve(self, moves: Sequence[tuple[str, Any]]) -> None:
        self.workspace.document.change(exercises.apply_moves(self._start, dict(moves)))

    def _build(self, study: Study) -> None:
        self._start = study.settings
        self.document = Document(DocumentState(*study))
        self.workspace = ReleaseView(self.document)
        self.workspace.setParent(self)
        self.workspace.built.connect(self._show)
        self.workspace.live.answered.connect(self._observe)
        self.workspace.live.outdated.connect(self.jobs.cancel)
        self.workspace.live.outdated.connect(self.outdated)
        self.document.changed.connect(self.changed)

    def _show(self) -> None:
        """Hides every part that the step does not use."""
        view, controls, views = self.workspace, self._exercise.controls, self._exercise.views
        thresholds, tabs = view.thresholds, view.tabs
        for unused in (view.noise, view.uniqueness, view.hierarchy, thresholds.more):
            unused.hide()
        for name, slider in thresholds.sliders.items():
            slider.setVisible(name in controls)
        for part in (thresholds.method, thresholds.method_heading):
            part.setVisible("method" in controls)
        thresholds.setVisible(bool(set(controls) - {"columns"}))
        (view.sidebar.parentWidget() or view.sidebar).setVisible("columns" in controls)
        # The buttons of the roles go right under the few columns, where the eye finds them.
        view.columns.list.setFixedHeight(_LISTED_LINES * view.columns.list.sizeHintForRow(0))
        view.columns.body.addStretch(1)
        for extra in (*view.columns.findChildren(QLineEdit), *view.columns.findChildren(QToolButton)):
            if view.columns.header.indexOf(extra) >= 0:
                extra.hide()
        self.menus = (view.columns.menu,) if "columns" in controls else ()
        if plots := view.class_sizes.parentWidget():
            plots.setVisible("classes" in views)
        wanted = {RELEASE: True, ORIGINAL: True, CLASSES: "classes" in views, REVIEW: "status" in views}
        for tab in range(tabs.count()):
            tabs.setTabVisible(tab, wanted.get(tab, False))
        if "status" not in views:
            # The status line shows itself at each answer, so it is given a hidden parent.
            unseen = QWidget(view)
            unseen.hide()
            view.verdict.setParent(unseen)
            view.live.answered.connect(self._show_problem)
            tabs.grids[RELEASE].model().modelReset.connect(self._hide_classes)
        if layout := view.layout():
            layout.setContentsMargins(0, 0, 0, 0)
        self.area.setWidget(view)
        self.ready = True
        self.changed.emit()

    def _observe(self) -> None:
        exercise = self._exercise
        if result := self.workspace.live.result:
            self.jobs.submit(lambda _cancel: exercise.observe(result), self.observed.emit)

    def _hide_classes(self) -> None:
        """A step with no status line comes before classes are explained."""
        for column in range(_CLASS_COLUMNS):
            self.workspace.tabs.grids[RELEASE].hideColumn(column)

    def _show_problem(self, answer: ReleaseAnswer) -> None:
        if answer.problem:
            self.problem.show_notice(replace(answer.problem, fixes=()))
        else:
            self.problem.hide()


class SimulationExerciseView(ExerciseView):
    """One view of the Explore pane. It cannot publish, so it has no ledger."""

    pane: ExplorePane

    def __init__(self, exercise: exercises.SimulationExercise, words: LessonText) -> None:
        super().__init__()
        self._exercise, self._state = exercise, StatisticsState(self)
        self._state.set_list(exercise.planned)
        options = [(name, words(f"options.{exercises.QUESTION}.{name}"), "") for name in exercise.questions]
        self.question = ChoiceBox(_("Question"), _("What is worked out."), options)
        self.question.setEnabled(len(options) > 1)
        self.question.chosen.connect(self._ask)
        row = hbox(
            Label(_("Question"), bold=True), self.question if len(options) > 1 else Label(options[0][1]), None
        )
        self.column.insertLayout(0, row)
        self.jobs.submit(lambda _cancel: exercise.study(), self._build)

    def solve(self, moves: Sequence[tuple[str, Any]]) -> None:
        for name, value in {**self._start, **dict(moves)}.items():
            if name == exercises.QUESTION:
                self._ask(value)
            else:
                self.sliders[name].box.setValue(value)

    def _build(self, study: Study) -> None:
        document = Document(DocumentState(*study))
        document.setParent(self)
        self.pane = pane = ExplorePane(document, self._state, QWidget())
        pane.tabs.setCurrentIndex(list(PAGES).index(self._exercise.view))
        pane.tabs.hide()
        pane.answered.connect(self._observe)
        own = pane.sliders
        own.keep_to(self._exercise.controls)
        self.sliders = {"epsilon": own.epsilon, "delta": own.delta, "runs": own.runs, "beta": own.beta}
        usual = {name: slider.value() for name, slider in self.sliders.items()}
        self._start = {
            **usual,
            exercises.QUESTION: next(iter(self._exercise.questions)),
            **self._exercise.start,
        }
        self.solve(())
        self.area.setWidget(pane)
        self.ready = True

    def _ask(self, name: str) -> None:
        self.question.set_value(name)
        self._state.ask(self._exercise.questions[name])

    def _observe(self, shown: ShownSimulation) -> None:
        exercise = self._exercise
        self.jobs.submit(lambda _cancel: exercise.observe(shown.request, shown.explored), self.observed.emit)
