"""Lesson on k-anonymity, and the homogeneity, background-knowledge and composition attacks on it."""

from collections.abc import Collection
from decimal import Decimal
from functools import cache

from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.audit_input import AuditInput
from workbench.core.blocks import Mark, Paragraph, TableBlock
from workbench.core.i18n.translation import joined
from workbench.core.tasks import TaskContext
from workbench.hierarchy.intervals import Intervals
from workbench.hierarchy.masks import Mask
from workbench.lessons.blocks import Block, beside
from workbench.lessons.controls import Choice, ControlValues, Slider, Tick
from workbench.lessons.exercises import CustomExercise, ExerciseOutput, ReleaseExercise
from workbench.lessons.lesson import CHALLENGE, Conditions, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import Study, at_levels, by_input_row, small_study
from workbench.project.settings.audit import AuditSettings

_K = 4
# One patient for each decade and postal code, so that three different releases have k = 4.
_PATIENTS = {
    "Alice": (23, "04111", "asthma"),
    "Bruno": (27, "04112", "flu"),
    "Chloé": (21, "04121", "migraine"),
    "David": (28, "04122", "asthma"),
    "Emma": (34, "04111", "flu"),
    "Farid": (31, "04112", "fracture"),
    "Gus": (38, "04121", "migraine"),
    "Hana": (36, "04122", "flu"),
    "Inès": (45, "04111", "diabetes"),
    "Jules": (42, "04112", "diabetes"),
    "Kim": (47, "04121", "cancer"),
    "Léo": (49, "04122", "fracture"),
    "Maya": (52, "04111", "diabetes"),
    "Nils": (58, "04112", "diabetes"),
    "Omar": (55, "04121", "diabetes"),
    "Paula": (53, "04122", "cancer"),
}
_NOT_ALICES = ("diabetes", "fracture", "flu")
_AGES, _CODES = ("exact", "ten", "twenty", "hidden"), ("exact", "district", "hidden")
_MOST_LOSS = 0.7

_HOLDS = Conditions(
    k=lambda facts: facts["k"] >= _K,
    loss=lambda facts: facts["loss"] < _MOST_LOSS,
    attacks=lambda facts: not facts["reached"],
)


@cache
def _study() -> Study:
    quasi = {"age": Intervals((Decimal(10), Decimal(20))), "postal_code": Mask(1)}
    return small_study(quasi, list(_PATIENTS.values()), "diagnosis")


@cache
def _with_k(k: int) -> AnonymizationResult:
    anonymizer, settings = _study()
    return anonymizer.release(settings.with_privacy(k=k))


def _look_up(
    result: AnonymizationResult, person: str, words: LessonText, heading: str, ruled_out: Collection[str] = ()
) -> tuple[TableBlock, set[str]]:
    """The release with the person's class marked, and the diagnoses that are left in it."""
    released = by_input_row(result)
    labels, rows = released[list(_PATIENTS).index(person)][:-1], sorted(released.values())
    marks = {
        place: Mark.BAND if row[-1] in ruled_out else Mark.LOOK
        for place, row in enumerate(rows)
        if row[:-1] == labels
    }
    left = {rows[place][-1] for place, mark in marks.items() if mark is Mark.LOOK}
    return _table(result, words, heading, marks), left


def _table(
    result: AnonymizationResult, words: LessonText, heading: str, marks: dict[int, Mark]
) -> TableBlock:
    rows = [words.cells(row) for row in sorted(by_input_row(result).values())]
    return TableBlock(
        words(heading, k=result.figures.k), words.each("columns", *result.source.names), rows, marks=marks
    )


def _conclusion(
    person: str, left: set[str], tables: Block, words: LessonText, **facts: object
) -> ExerciseOutput:
    age, postal_code, _diagnosis = _PATIENTS[person]
    diagnoses = joined(sorted(map(str, words.cells(left))))
    text = words("left", person=person, age=age, postal_code=postal_code, diagnoses=diagnoses)
    sentence = Paragraph(text, Mark.BAD if len(left) == 1 else Mark.LOOK)
    return ExerciseOutput([sentence, tables], {"left": len(left), "diagnosis": diagnoses, **facts})


def _homogeneity(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    result = _with_k(values["least"])
    table, left = _look_up(result, values["person"], words, "release")
    return _conclusion(values["person"], left, table, words, k=result.figures.k)


def _background(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    ruled_out = [name for name in _NOT_ALICES if values[name]]
    table, left = _look_up(_with_k(_K), "Alice", words, "release", ruled_out)
    return _conclusion("Alice", left, table, words)


def _composition(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    from workbench.auditing.linkage.composition import rows_given_away

    person, june = values["person"], at_levels(_study(), age=3, postal_code=0)
    first, in_first = _look_up(_with_k(_K), person, words, "january")
    second, in_second = _look_up(june, person, words, "june")
    counts = {"first": len(in_first), "second": len(in_second)}
    counts["composition"] = rows_given_away(_audit_input(june), _with_k(_K).table(), cancel)
    return _conclusion(person, in_first & in_second, beside(first, second), words, **counts)


def _audit_input(june: AnonymizationResult) -> AuditInput:
    settings = AuditSettings(quasi=("age", "postal_code"), sensitive=("diagnosis",))
    return AuditInput(june.table(), settings, outside=june.source, earlier=_with_k(_K).table(), ours=True)


def _attack_counts(june: AnonymizationResult, cancel: TaskContext) -> dict[str, int]:
    """The patients whom each of the audit's attacks reaches."""
    from workbench.auditing.inference.background_knowledge import background
    from workbench.auditing.inference.homogeneity import homogeneity
    from workbench.auditing.linkage.composition import composition

    audit_input = _audit_input(june)
    findings = (next(attack(audit_input, cancel)) for attack in (homogeneity, background, composition))
    return {finding.name: 0 if finding.rows is None else len(finding.rows) for finding in findings}


def _defend(values: ControlValues, words: LessonText, cancel: TaskContext) -> ExerciseOutput:
    june = at_levels(_study(), age=_AGES.index(values["age"]), postal_code=_CODES.index(values["code"]))
    reached = _attack_counts(june, cancel)
    facts = {"k": june.figures.k, "loss": june.loss, "reached": sum(reached.values())}
    sentence = Paragraph(words("audit", **facts, **reached), Mark.GOOD if _HOLDS(facts) else Mark.BAD)
    tables = beside(_table(_with_k(_K), words, "january", {}), _table(june, words, "june", {}))
    return ExerciseOutput([sentence, tables], facts)


def _people(*names: str) -> Choice:
    return Choice("person", names, translated=False)


LESSON = Lesson(
    LessonStep(
        "reach",
        ReleaseExercise(
            {"k": 1, "l": None, "t": None},
            ["k"],
            ["status", "classes"],
            measure=lambda result: {"risk": 1 / result.figures.k},
        ),
        lambda facts: facts["k"] >= 5,
        {"k": 5},
    ),
    LessonStep(
        "homogeneity",
        CustomExercise(
            [Slider("least", (1, 2, 4, 8), 1), _people("Alice", "Kim", "Nils", "Hana")], _homogeneity
        ),
        Conditions(k=lambda facts: facts["k"] == _K, told=lambda facts: facts["left"] == 1),
        {"least": _K, "person": "Nils"},
    ),
    LessonStep(
        "background",
        CustomExercise([Tick(name) for name in _NOT_ALICES], _background),
        lambda facts: facts["left"] == 1,
        {"fracture": True, "flu": True},
    ),
    LessonStep(
        "composition",
        CustomExercise([_people("Emma", "Kim", "Gus", "Hana")], _composition),
        lambda facts: facts["left"] == 1,
        {"person": "Gus"},
    ),
    LessonStep(
        CHALLENGE,
        CustomExercise([Choice("age", _AGES), Choice("code", _CODES)], _defend),
        _HOLDS,
        {"age": "hidden", "code": "district"},
        {"most_loss": _MOST_LOSS},
    ),
)
