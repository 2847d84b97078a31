"""Lesson on sensitivity, Laplace and Gaussian noise, and their error."""

import math

from workbench.core.axes import logarithmic_axis
from workbench.core.blocks import ChartSeries, ChartSpec, Mark, Paragraph, TableBlock
from workbench.core.tasks import TaskContext
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import Sensitivity, count_sensitivity, sum_sensitivity
from workbench.dp.simulation.figure import FigureKind
from workbench.dp.simulation.repeated_answers import RepeatedAnswers
from workbench.dp.simulation.simulator import SimulationView
from workbench.lessons.controls import ControlValues, Slider
from workbench.lessons.exercises import CustomExercise, ExerciseOutput, Facts, SimulationExercise
from workbench.lessons.lesson import CHALLENGE, Conditions, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import cells, sample
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind, Query, RowFilter, Statistic

_FEWEST_VISITS, _MOST_VISITS = 1, 15
_PATIENTS = 6
_COUNTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
_BUDGET = {"epsilon": 1, "delta": 1e-6}

_COUNT = {"count": Query(Statistic.COUNT, where=(RowFilter("diagnosis", ("Cancer",)),))}
_SUM = {"sum": Query(Statistic.SUM, "visits", where=(RowFilter("diagnosis", ("Cancer",)),))}


def _add_a_patient(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    patients = [(name, int(n)) for name, n in cells(sample().table, ("name", "visits"), range(_PATIENTS))]
    visits = values["visits"]
    counted, total = min(visits, _MOST_VISITS), sum(n for _name, n in patients)
    answers = [
        (words("sensitivity.count"), _PATIENTS, _PATIENTS + 1, 1),
        (words("sensitivity.sum"), total, total + counted, counted),
    ]
    header = words.each("sensitivity", "question", "without", "with", "change")
    blocks = [
        TableBlock(
            words("sensitivity.patients"),
            words.each("sensitivity", "name", "visits"),
            [*patients, (words("sensitivity.newcomer"), visits)],
            marks={_PATIENTS: Mark.LOOK},
        ),
        TableBlock(words("sensitivity.answers"), header, answers),
    ]
    cut = [Paragraph(words("sensitivity.cut", most=_MOST_VISITS), Mark.LOOK)] if counted < visits else []
    facts = {
        "change": counted,
        "of_count": count_sensitivity(PrivacyUnit(), several=False).l1,
        "of_sum": sum_sensitivity(PrivacyUnit(), _FEWEST_VISITS, _MOST_VISITS, several=False).l1,
    }
    return ExerciseOutput([*blocks, *cut], facts)


def _errors(simulation: RepeatedAnswers) -> Facts:
    laplace, gaussian = simulation.noisy[FigureKind.LAPLACE], simulation.noisy.get(FigureKind.GAUSSIAN)
    return {
        "true": simulation.figure.true,
        "scale": laplace.scale,
        "laplace": laplace.errors.bound,
        "observed": laplace.errors.observed,
        "sigma": gaussian and gaussian.scale,
        "gaussian": gaussian and gaussian.errors.bound,
        "confidence": 1 - simulation.params.beta,
    }


def _error(noise: NoiseKind, counts: int) -> float:
    """The error of each among several counts, all of which one person can move by 1."""
    return AdditiveNoise.calibrated(
        noise, Sensitivity(counts, math.sqrt(counts)), Budget.of(**_BUDGET)
    ).error()


def _ask_many(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    counts, laplace, gaussian = values["counts"], NoiseKind.LAPLACE, NoiseKind.GAUSSIAN
    of_laplace, of_gaussian = ([_error(noise, n) for n in _COUNTS] for noise in (laplace, gaussian))
    errors = of_laplace + of_gaussian
    chart = ChartSpec(
        words("many.heading"),
        logarithmic_axis(words("controls.counts"), _COUNTS[0], _COUNTS[-1]),
        logarithmic_axis(words("many.error"), min(errors), max(errors)),
        [
            ChartSeries(FigureKind.LAPLACE.caption, _COUNTS, of_laplace, "line", "laplace"),
            ChartSeries(FigureKind.GAUSSIAN.caption, _COUNTS, of_gaussian, "dashed", "gaussian"),
        ],
        (counts, words("many.mark", counts=counts)),
    )
    facts = {"laplace": _error(laplace, counts), "gaussian": _error(gaussian, counts)}
    return ExerciseOutput([Paragraph(words("many.errors", **facts), Mark.LOOK), chart], facts)


LESSON = Lesson(
    LessonStep(
        "sensitivity",
        CustomExercise([Slider("visits", range(1, 31), 2)], _add_a_patient),
        lambda facts: facts["change"] == facts["of_sum"],
        {"visits": 20},
        given={"least": _FEWEST_VISITS, "most": _MOST_VISITS},
    ),
    LessonStep(
        "laplace",
        SimulationExercise(SimulationView.NOISE, _COUNT, measure=_errors),
        lambda facts: facts["epsilon"] <= 0.1,
        {"epsilon": 0.1},
    ),
    LessonStep(
        "sum",
        SimulationExercise(SimulationView.NOISE, _COUNT | _SUM, measure=_errors),
        lambda facts: facts["question"] == "sum",
        {"question": "sum"},
        given={"most": _MOST_VISITS},
    ),
    LessonStep(
        "gaussian",
        SimulationExercise(SimulationView.NOISE, _COUNT, controls=["delta"], measure=_errors),
        lambda facts: facts["delta"] <= 1e-9,
        {"delta": 1e-9},
    ),
    LessonStep(
        "many",
        CustomExercise([Slider("counts", _COUNTS, 1)], _ask_many),
        lambda facts: facts["gaussian"] < facts["laplace"],
        {"counts": 30},
    ),
    LessonStep(
        CHALLENGE,
        SimulationExercise(SimulationView.NOISE, _SUM, {"epsilon": 2}, measure=_errors),
        Conditions(
            accurate=lambda facts: facts["laplace"] <= 150,
            thrifty=lambda facts: facts["laplace"] >= 120,
        ),
        {"epsilon": 0.3},
    ),
)
