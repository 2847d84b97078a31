"""Lesson on free text: redact the sample's notes, then guess who they are about from the words that stay."""

from collections.abc import Collection
from functools import cache

import numpy as np

from workbench.core.blocks import Mark, Paragraph, TableBlock
from workbench.core.resources import sample_project
from workbench.core.tasks import TaskContext
from workbench.data.sources.read_table import read_table
from workbench.data.table import Column, DataTable
from workbench.lessons.blocks import Block, beside, percent_bars
from workbench.lessons.controls import Choice, ControlValues, Slider
from workbench.lessons.exercises import CustomExercise, ExerciseOutput
from workbench.lessons.lesson import CHALLENGE, Conditions, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import cells
from workbench.privacy.roles import Role
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.settings import Settings
from workbench.text.inference.attack import Attempt, attack
from workbench.text.inference.targets import Target
from workbench.text.inference.vocabulary import Vocabulary
from workbench.text.words import fold, words_of
from workbench.transforms.redaction import Redaction

_K, _NOTES_SHOWN = 5, 5
_SETTINGS = (
    Settings()
    .with_columns(["name", "patient_number"], role=Role.IDENTIFIER)
    .with_columns(["sex", "job", "birth_date"], role=Role.QUASI)
    .with_columns(["diagnosis"], role=Role.SENSITIVE)
    .with_columns(["notes"], role=Role.INSENSITIVE)
)
_WANTED = {"most_job": 0.3, "least_diagnosis": 0.9}
# By their rows in the sample.
_NEIGHBOURS = {0: "Chloé Rosova", 1: "Rafael Salier", 2: "Anton Norford", 5: "Léa Alette", 6: "Ravi Aldale"}
_AUTHOR, _KNOWN = 2, ("name", "sex", "job")

# The words that each round finds, so that a slider's every move does not look for them again.
_rounds: dict[int, list[str]] = {}


@cache
def _table() -> DataTable:
    return read_table(sample_project().with_name("notes.csv"))


@cache
def _prepared() -> PreparedColumns:
    return PreparedColumns(_table())


def _redacted(k: int, cancel: TaskContext, masked: Collection[str] = ()) -> Column:
    settings = _SETTINGS.with_transform("notes", Redaction(mask=frozenset(masked))).with_privacy(k=k)
    return _prepared().redacted(settings, "notes", cancel).column


def _target(name: str) -> Target:
    return Target.of(_prepared().column(_SETTINGS, name))


def _guess(notes: Column, names: list[str], cancel: TaskContext) -> list[Attempt]:
    targets = list(map(_target, names))
    attempts = attack(notes, targets, None, None, cancel)
    return [attempts[target] for target in targets]


def _first_notes(notes: Column, words: LessonText) -> TableBlock:
    rows = [(notes.text(row),) for row in range(_NOTES_SHOWN)]
    return TableBlock(words("notes.heading"), [words("notes.note")], rows)


def _redact(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    names, method = _table().column("name"), values["method"]
    notes = _redacted(_K, cancel) if method == "strict" else _table().column("notes")
    named = sum(
        not set(words_of(names.text(row))).isdisjoint(words_of(notes.text(row)))
        for row in range(_table().rows)
    )
    facts = {"named": named, "notes": _table().rows}
    told = Paragraph(words("notes.named", **facts), Mark.LOOK)
    return ExerciseOutput([told, _first_notes(notes, words)], facts)


def _recognise(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    right = values["person"] == _table().column("name").text(_AUTHOR)
    neighbours = [[*row[:2], words(f"jobs.{row[2]}")] for row in cells(_table(), _KNOWN, list(_NEIGHBOURS))]
    blocks: list[Block] = [
        Paragraph(words("author.note", note=_redacted(_K, cancel).text(_AUTHOR)), Mark.LOOK),
        TableBlock(words("author.heading"), words.each("author", *_KNOWN), neighbours),
        Paragraph(words("author.right" if right else "author.wrong", **values)),
    ]
    return ExerciseOutput(blocks, {"right": right})


def _infer(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    column = [values["column"]]
    (before,) = _guess(_table().column("notes"), column, cancel.subtask(0, 0.5))
    (after,) = _guess(_redacted(_K, cancel.subtask(0.5, 0.5)), column, cancel.subtask(0.5, 1))
    facts = {"usual": after.score.baseline, "before": before.score.accuracy, "after": after.score.accuracy}
    percents = {words(f"chart.{name}"): 100 * share for name, share in facts.items()}
    rows = [(each.word, each.value) for each in after.words]
    figures = beside(
        percent_bars(words("chart.heading"), percents, words("chart.source"), words("chart.right")),
        TableBlock(words("telling.heading"), words.each("telling", "word", "value"), rows),
    )
    return ExerciseOutput([Paragraph(words("guessed", **facts), Mark.LOOK), figures], facts)


def _telling_words(count: int, cancel: TaskContext) -> list[str]:
    """The words that tell most of the job. Once they are masked others take their place, hence the rounds."""
    job, rows, masked = _target("job"), np.arange(_table().rows), list[str]()
    for turn in cancel.between(range(count)):
        if len(masked) >= count:
            break
        if turn not in _rounds:
            texts = _redacted(_K, cancel, masked)
            found = Vocabulary([texts.text(row) for row in rows], cancel).evidence(job, rows).telling_words()
            _rounds[turn] = [fold(each.word) for each in found if not each.word.startswith("[")]
        masked += _rounds[turn]
    return masked[:count]


def _defend(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    masked = _telling_words(values["masked"], cancel.subtask(0, 0.5))
    notes = _redacted(values["k"], cancel.subtask(0.5, 0.5), masked)
    job, diagnosis = _guess(notes, ["job", "diagnosis"], cancel.subtask(0.5, 1))
    facts = {"job": job.score.accuracy, "usual": job.score.baseline, "diagnosis": diagnosis.score.accuracy}
    return ExerciseOutput(
        [Paragraph(words("balance", **facts), Mark.LOOK), _first_notes(notes, words)], facts
    )


LESSON = Lesson(
    LessonStep(
        "redact",
        CustomExercise([Choice("method", ("none", "strict"))], _redact),
        lambda facts: facts["named"] == 0,
        {"method": "strict"},
        given={"k": _K},
    ),
    LessonStep(
        "author",
        CustomExercise([Choice("person", tuple(_NEIGHBOURS.values()), translated=False)], _recognise),
        lambda facts: facts["right"],
        {"person": _NEIGHBOURS[_AUTHOR]},
    ),
    LessonStep(
        "infer",
        CustomExercise([Choice("column", ("sex", "birth_date", "job"))], _infer),
        lambda facts: facts["after"] >= 2 * facts["usual"],
        {"column": "job"},
    ),
    LessonStep(
        CHALLENGE,
        CustomExercise(
            [Slider("k", (_K, 10, 20, 50, 100, 150), _K), Slider("masked", range(0, 101, 10), 0)], _defend
        ),
        Conditions(
            job=lambda facts: facts["job"] <= _WANTED["most_job"],
            diagnosis=lambda facts: facts["diagnosis"] >= _WANTED["least_diagnosis"],
        ),
        {"masked": 80},
        given=_WANTED,
    ),
)
