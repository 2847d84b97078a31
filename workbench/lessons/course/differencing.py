"""Lesson on the differencing attack, and on neighbouring tables, the privacy unit, ε and δ."""

import math

import numpy as np

from workbench.core.blocks import Mark, Paragraph, TableBlock
from workbench.core.tasks import TaskContext
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import count_sensitivity
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.neighbours import NeighbouringTables, simulate_neighbours
from workbench.dp.simulation.parameters import FEWEST_RUNS, SimulationParameters
from workbench.dp.simulation.simulated_noise import error_bound, noisy_answers
from workbench.dp.simulation.simulator import SimulationView
from workbench.lessons.blocks import Block, SimulationBlock
from workbench.lessons.controls import Button, Choice, ControlValues, Slider
from workbench.lessons.exercises import CustomExercise, ExerciseOutput, Facts, SimulationExercise
from workbench.lessons.lesson import CHALLENGE, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import cells, count_in_sample, sample
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import Query, RowFilter, Statistic
from workbench.project.settings.statistics import Neighbours

# The sample has one pilot.
_JOB, _DIAGNOSIS, _VISITS = "Pilot", "Migraine", 6
_DIAGNOSES = ("Asthma", "Cancer", "Diabetes", _DIAGNOSIS)
_QUERY = Query(Statistic.COUNT, where=(RowFilter("diagnosis", (_DIAGNOSIS,)),))
_EACH, _TRIES, _RUNS = 0.5, 5, 10_000
_UNIT = Choice("unit", ("row", "person"))
_DELTA = Slider("delta", [float(f"1e-{power}") for power in range(9, 1, -1)], 0.01)
_WANTED = {"rows": 15, "most_guessed": 0.7, "most_error": 200}


def _subtract(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    diagnosis, job = values["diagnosis"], values["job"]
    everybody, difference = (
        count_in_sample(diagnosis=diagnosis),
        count_in_sample(diagnosis=diagnosis, job=job),
    )
    facts = {"everybody": everybody, "others": everybody - difference, "difference": difference}
    named = {name: words(f"options.{name}.{values[name]}") for name in ("diagnosis", "job")}
    rows = [(words(f"exact.{name}", **named), count) for name, count in facts.items()]
    answers = TableBlock(words("exact.heading"), words.each("exact", "question", "answer"), rows)
    holders = count_in_sample(job=job)
    finding = "crowd" if holders > 1 else "found" if difference else "excluded"
    said = words(f"exact.{finding}", holders=holders, **named)
    return ExerciseOutput([answers, Paragraph(said, Mark.LOOK)], {**facts, "finding": finding})


def _subtract_noisy(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    everybody, tries = count_in_sample(diagnosis=_DIAGNOSIS), values["ask"] + 1
    figures = TrueFigure.of_count(everybody), TrueFigure.of_count(everybody - 1)
    mechanism = figures[0].mechanism(FigureKind.LAPLACE, Budget.of(_EACH))
    first, second = (
        noisy_answers(figure, mechanism, tries, np.random.default_rng(side))
        for side, figure in enumerate(figures)
    )
    differences = first - second
    header = words.each("noisy", "try", "everybody", "others", "difference")
    rows = list(zip(range(1, tries + 1), first, second, differences, strict=True))
    facts = {"tries": tries, "least": differences.min(), "most": differences.max()}
    return ExerciseOutput(
        [TableBlock(words("noisy.heading"), header, rows, marks={tries - 1: Mark.LOOK})], facts
    )


def _odds(result: NeighbouringTables) -> Facts:
    return {"factor": math.exp(result.params.epsilon), "allowed": result.overlays[FigureKind.LAPLACE].allowed}


def _change_a_row(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    neighbours = Neighbours(values["neighbours"])
    changes = {_DIAGNOSIS: -1, _DIAGNOSES[0]: int(neighbours is Neighbours.REPLACE)}
    counts = [(name, count_in_sample(diagnosis=name), changes.get(name, 0)) for name in _DIAGNOSES]
    table = TableBlock(
        words(f"kinds.{neighbours}"),
        [words("controls.diagnosis"), words("kinds.table"), words("kinds.neighbour")],
        [(words(f"options.diagnosis.{name}"), count, count + change) for name, count, change in counts],
        marks={row: Mark.LOOK for row, (_name, _true, change) in enumerate(counts) if change},
    )
    moved = count_sensitivity(PrivacyUnit(neighbours=neighbours), several=True).l1
    return ExerciseOutput([table, Paragraph(words("kinds.moved", moved=moved))], {"moved": moved})


def _visits(most_rows: int, *, by_person: bool = True) -> TrueFigure:
    """A count of visits, in a table with a row for each of a patient's first `most_rows`."""
    total = sum(min(int(visits), most_rows) for (visits,) in cells(sample().table, ["visits"]))
    return TrueFigure(
        Query(Statistic.COUNT), PrivacyUnit("name", most_rows) if by_person else PrivacyUnit(), total, total
    )


def _hide_a_person(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    # The noise that gives each of his rows ε = 1 is the noise that gives him ε = _VISITS.
    exposed, hidden = (
        simulate_neighbours(_visits(_VISITS), SimulationParameters(e, 0, _RUNS)) for e in (_VISITS, 1)
    )
    result = hidden if values["unit"] == "person" else exposed
    said = Paragraph(words(f"units.{values['unit']}", visits=_VISITS), Mark.LOOK)
    facts = {**_odds(result), "before": exposed.overlays[FigureKind.LAPLACE].guessed}
    return ExerciseOutput([said, SimulationBlock(SimulationView.NEIGHBOURS, result)], facts)


def _is_small(delta: float) -> bool:
    return not SimulationParameters(1, delta).notices(sample().table.rows)


def _leak(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    table, delta = sample().table, values["delta"]
    leaked = np.flatnonzero(np.random.default_rng(0).random(table.rows) < delta).tolist()
    facts = {"patients": table.rows, "expected": delta * table.rows, "small": _is_small(delta)}
    blocks: list[Block] = [
        Paragraph(words("leak.expected", **facts), Mark.GOOD if facts["small"] else Mark.BAD),
        TableBlock(
            words("leak.heading", count=len(leaked)),
            words.each("leak", "name", "born", "postal_code"),
            cells(table, ("name", "birth_date", "postal_code"), leaked),
        ),
    ]
    return ExerciseOutput(blocks, facts)


def _choose_guarantee(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    person = values["unit"] == "person"
    params = SimulationParameters(values["epsilon"], values["delta"], FEWEST_RUNS)
    figure = _visits(int(_WANTED["rows"]), by_person=person)
    facts = {
        "allowed": simulate_neighbours(figure, params).overlays[FigureKind.GAUSSIAN].allowed,
        "error": error_bound(figure, figure.mechanism(FigureKind.GAUSSIAN, params.budget), params.beta),
        "true": figure.true,
        "expected": params.delta * sample().table.rows,
    }
    checks = {
        values["unit"]: person and facts["allowed"] <= _WANTED["most_guessed"],
        "delta": _is_small(params.delta),
        "error": facts["error"] <= _WANTED["most_error"],
    }
    blocks = [
        Paragraph(words(f"promise.{name}", **facts, **_WANTED), Mark.GOOD if met else Mark.BAD)
        for name, met in checks.items()
    ]
    return ExerciseOutput(blocks, {**facts, "met": all(checks.values())})


LESSON = Lesson(
    LessonStep(
        "subtract",
        CustomExercise(
            [Choice("diagnosis", _DIAGNOSES), Choice("job", ("Nurse", "Lawyer", _JOB))], _subtract
        ),
        lambda facts: facts["finding"] == "found",
        {"job": _JOB, "diagnosis": _DIAGNOSIS},
    ),
    LessonStep(
        "noise",
        CustomExercise([Button("ask")], _subtract_noisy),
        lambda facts: facts["tries"] >= _TRIES,
        {"ask": _TRIES - 1},
        given={"wanted": _TRIES},
    ),
    LessonStep(
        "epsilon",
        SimulationExercise(SimulationView.NEIGHBOURS, {"count": _QUERY}, {"epsilon": 0.5}, measure=_odds),
        lambda facts: 3 <= facts["epsilon"] <= 10,
        {"epsilon": 3},
    ),
    LessonStep(
        "neighbours",
        CustomExercise([Choice("neighbours", [kind.value for kind in Neighbours])], _change_a_row),
        lambda facts: facts["moved"] > 1,
        {"neighbours": Neighbours.REPLACE.value},
    ),
    LessonStep(
        "unit",
        CustomExercise([_UNIT], _hide_a_person),
        lambda facts: facts["unit"] == "person",
        {"unit": "person"},
        given={"visits": _VISITS},
    ),
    LessonStep("delta", CustomExercise([_DELTA], _leak), lambda facts: facts["small"], {"delta": 1e-6}),
    LessonStep(
        CHALLENGE,
        CustomExercise(
            [_UNIT, Slider("epsilon", [*(n / 10 for n in range(1, 11)), 1.5, 2, 3], 2), _DELTA],
            _choose_guarantee,
        ),
        lambda facts: facts["met"],
        {"unit": "person", "epsilon": 0.8, "delta": 1e-6},
        given=_WANTED,
    ),
)
