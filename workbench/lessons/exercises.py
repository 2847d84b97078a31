"""The three kinds of exercise in which a lesson's step is done: custom, release and simulation.

Each turns what the trainee did into named facts. A step's goal tests them, and its explanation quotes them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.anonymize.result import AnonymizationResult
from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.dp.simulation.simulator import SimulatedView, SimulationRequest, SimulationView
from workbench.lessons.blocks import Block
from workbench.lessons.controls import Choice, Control, ControlValues
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import Study, sample
from workbench.project.settings.query import PlannedQuery, Query
from workbench.project.settings.settings import Settings

Facts = Mapping[str, Any]
# Controls by name, each with the value to give it, in order.
Moves = Mapping[str, Any]

QUESTION = "question"


@dataclass(frozen=True, eq=False)
class ExerciseOutput:
    blocks: Sequence[Block]
    facts: Facts = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class CustomExercise:
    """Controls, and a function of their values that runs on a worker at every change.

    The function gives the same for the same values, so it seeds what is random. If it is long, it calls
    `cancel.check(share_done)`. A `WorkbenchError` from it is shown in place. The values are facts too.
    """

    controls: Sequence[Control]
    run: Callable[[ControlValues, LessonText, TaskContext], ExerciseOutput]
    # Values that no control of this step changes, so that steps can share one function.
    fixed: Moves = field(default_factory=dict)
    # Makes the exercise to use instead while the user has a table open. It must not change that study.
    on_open_table: Callable[[Study], "CustomExercise"] | None = None

    def for_study(self, study: Study | None) -> "CustomExercise":
        return self.on_open_table(study) if study and self.on_open_table else self

    def start(self) -> ControlValues:
        return ControlValues({**self.fixed, **{control.name: control.start for control in self.controls}})

    def control(self, name: str) -> Control:
        by_name = {control.name: control for control in self.controls}
        if name not in by_name:
            problem = _("This step has no control {name}.").format(name=quoted(name))
            raise InputError(f"{problem} {suggestion(name, by_name)}")
        return by_name[name]

    def observe(
        self, values: ControlValues, words: LessonText, cancel: TaskContext = NEVER
    ) -> ExerciseOutput:
        shown = self.run(values, words, cancel)
        return ExerciseOutput(shown.blocks, {**values, **shown.facts})

    def texts(self) -> Iterator[str]:
        """The keys that the lesson's text must have for these controls."""
        for control in self.controls:
            yield f"controls.{control.name}"
            if isinstance(control, Choice) and control.translated:
                yield from (f"options.{control.name}.{option}" for option in control.options)


@dataclass(frozen=True, eq=False)
class ReleaseExercise:
    """The Release workspace. A move names a setting: "k", "method", "l_kind", or a column's, as "age.role".

    Its facts are the keys of `anonymize --json`, `result`, `settings`, and any from `measure`. While no
    release meets the settings there are none.
    """

    start: Moves = field(default_factory=dict)
    # The controls in view, of "k", "l", "t", "max_suppression_percent", "method" and "columns". Beside
    # "columns", three fit.
    controls: Sequence[str] = ("k",)
    # What is in view besides the rows, of "status" (the status line) and "classes" (their sizes and list).
    views: Sequence[str] = ("status",)
    study: Callable[[], Study] = sample
    measure: Callable[[AnonymizationResult], Facts] = lambda _result: {}

    def set_up(self) -> Study:
        anonymizer, settings = self.study()
        return Study(anonymizer, apply_moves(settings, self.start))

    def observe(self, result: AnonymizationResult) -> Facts:
        return {**result.summary(), "result": result, "settings": result.settings, **self.measure(result)}

    def texts(self) -> Iterator[str]:
        return iter(())


@dataclass(frozen=True, eq=False)
class SimulationExercise:
    """One view of the Explore pane. A move names "epsilon", "delta", "runs", "beta" or "question".

    Those are its facts too, with the view's `result` and any from `measure`. Its noise differs at each visit,
    so a goal should rest on a bound or a scale rather than on one draw.
    """

    view: SimulationView
    # The exercise starts on the first question. Where there are several, the trainee chooses.
    questions: Mapping[str, Query]
    start: Moves = field(default_factory=dict)
    # The sliders in view besides ε, of "delta", "runs" and "beta".
    controls: Sequence[str] = ()
    # The queries that the composition view adds up.
    planned: tuple[PlannedQuery, ...] = ()
    study: Callable[[], Study] = sample
    measure: Callable[[Any], Facts] = lambda _result: {}

    def observe(self, request: SimulationRequest, explored: SimulatedView) -> Facts:
        params = request.params
        asked = next((name for name, query in self.questions.items() if query == request.query), None)
        sliders = {"epsilon": params.epsilon, "delta": params.delta, "runs": params.runs, "beta": params.beta}
        return {**sliders, QUESTION: asked, "result": explored.result, **self.measure(explored.result)}

    def texts(self) -> Iterator[str]:
        return (f"options.{QUESTION}.{name}" for name in self.questions)


Exercise = CustomExercise | ReleaseExercise | SimulationExercise


def apply_moves(settings: Settings, moves: Moves) -> Settings:
    for name, value in moves.items():
        column, _dot, setting = name.rpartition(".")
        change: dict[str, Any] = {setting: value}
        if column:
            settings = settings.with_columns([column], **change)
        elif hasattr(settings.privacy, setting):
            settings = settings.with_privacy(**change)
        else:
            settings = replace(settings, **change)
    return settings
