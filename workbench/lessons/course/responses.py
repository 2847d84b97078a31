"""Lesson on randomised response: flip the coins, then recover the true share."""

import math

import numpy as np

from workbench.core.blocks import ChartSpec, Mark, Paragraph, TableBlock
from workbench.core.i18n.translation import quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.dp.publishing.randomised_response import RandomisedResponses
from workbench.dp.simulation.randomised_response import SimulatedResponses
from workbench.dp.simulation.simulator import SimulationView
from workbench.evaluation.private_training.simulated_noise import SimulatedTrainingNoise
from workbench.lessons.blocks import Block, percent_bars
from workbench.lessons.controls import Button, ControlValues, Slider
from workbench.lessons.exercises import CustomExercise, ExerciseOutput, Facts, SimulationExercise
from workbench.lessons.lesson import CHALLENGE, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import cells, sample
from workbench.project.settings.query import Query, Statistic

_PEOPLE, _TRUE_SHARE = 1_000, 0.2
# The chance of a true response, with the two coins and in the challenge.
_COINS, _SPINNER = 0.75, 0.7
# The challenge's true shares, in turn.
_HIDDEN = (0.15, 0.8, 0.35, 0.65, 0.1, 0.9, 0.25)
_GUESS = Slider("guess", range(101), 50)
_POINTS, _CHALLENGE_POINTS = 1, 2
# With this seed, the fifth patient is the first to say a false yes.
_SEED, _FLIPS = 26, 5


def _flip(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    table, asked = sample().table, values["flip"]
    names = cells(table, ["name"], [person % table.rows for person in range(asked)])
    draws = np.random.default_rng(_SEED).random((asked, 3)) < (_TRUE_SHARE, 0.5, 0.5)
    rows, accused = list[list[str]](), dict[int, str]()
    for (name,), (truth, first, second) in zip(names, draws.tolist(), strict=True):
        response = truth if first else second
        if response and not truth:
            accused[len(rows)] = name
        coins = ("heads", "unused") if first else ("tails", "heads" if second else "tails")
        said = "yes" if truth else "no", *coins, "yes" if response else "no"
        rows.append([name, *(words(f"coins.{word}") for word in said)])
    header = words.each("coins", "name", "truth", "first", "second", "response")
    shown = TableBlock(words("coins.heading"), header, rows, marks=dict.fromkeys(accused, Mark.LOOK))
    odds = _COINS / (1 - _COINS)
    facts = {"accused": next(iter(accused.values()), ""), "odds": odds, "epsilon": math.log(odds)}
    return ExerciseOutput(
        [shown, Paragraph(words("coins.seen"))], {**facts, "truthful": _COINS, "lying": 1 - _COINS}
    )


def _survey(share: float, truthful: float) -> dict[str, float]:
    # Yes is choice 0, and no is the leftover.
    truths = (np.arange(_PEOPLE) >= round(share * _PEOPLE)).astype(np.intp)
    source = SimulatedTrainingNoise(np.random.default_rng(round(share * 100)))
    noes = int(source.responses(truths, 2, truthful, NEVER).sum())
    responses = RandomisedResponses("", ("yes",), truthful, (_PEOPLE - noes, noes))
    return {
        "said": 1 - noes / _PEOPLE,
        "truthful": truthful,
        "lying": responses.lying,
        "spread": truthful - responses.lying,
        "estimate": responses.estimate(0) / _PEOPLE,
        "points": 100 * responses.error_95(0) / _PEOPLE,
        "true": share,
    }


def _miss(guess: int, survey: Facts) -> float:
    """How far the guess is from the survey's estimate, in percentage points."""
    return float(abs(guess - 100 * survey["estimate"]))


def _bars(words: LessonText, **shares: float) -> ChartSpec:
    heading = words("survey.heading", people=_PEOPLE, said=shares["said"])
    lengths = {words(f"survey.{name}"): 100 * share for name, share in shares.items()}
    return percent_bars(heading, lengths, "", words("survey.axis"))


def _recover(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    survey, guess = _survey(_TRUE_SHARE, _COINS), values["guess"]
    parts = {"honest": guess * _COINS, "false": (100 - guess) * (1 - _COINS)}
    expected = sum(parts.values())
    said = Paragraph(words("survey.parts", guess=guess, sum=expected, **parts), Mark.LOOK)
    chart = _bars(words, said=survey["said"], expected=expected / 100)
    return ExerciseOutput([said, chart], {**survey, "near": _miss(values["guess"], survey) <= _POINTS})


def _errors(result: SimulatedResponses) -> Facts:
    return {
        "truthful": result.truthful,
        "label": quoted(result.labels[result.commonest]),
        "local": result.local.bound,
        "central": result.central.bound,
    }


def _challenge_survey(turn: int) -> dict[str, float]:
    return _survey(_HIDDEN[turn % len(_HIDDEN)], _SPINNER)


def _check_guess(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    """A wrong answer brings a new survey, so that trying every answer in turn is no short cut."""
    turn, right = 0, False
    verdict: list[Block] = []
    for checked in values.at_presses("check"):
        survey = _challenge_survey(turn)
        right = _miss(checked["guess"], survey) <= _CHALLENGE_POINTS
        said = words("survey.right" if right else "survey.wrong", **survey)
        verdict = [Paragraph(said, Mark.GOOD if right else Mark.BAD)]
        turn += not right
    survey = _challenge_survey(turn)
    return ExerciseOutput([*verdict, _bars(words, said=survey["said"])], {**survey, "right": right})


def _answer(survey: Facts) -> int:
    return round(100 * float(survey["estimate"]))


LESSON = Lesson(
    LessonStep(
        "coins",
        CustomExercise([Button("flip")], _flip),
        lambda facts: bool(facts["accused"]),
        {"flip": _FLIPS},
    ),
    LessonStep(
        "recover",
        CustomExercise([_GUESS], _recover),
        lambda facts: facts["near"],
        {"guess": _answer(_survey(_TRUE_SHARE, _COINS))},
        given={"people": _PEOPLE},
    ),
    LessonStep(
        "price",
        SimulationExercise(
            SimulationView.RESPONSES,
            {"sex": Query(Statistic.HISTOGRAM, "sex")},
            {"epsilon": 2},
            measure=_errors,
        ),
        lambda facts: facts["epsilon"] <= 0.5,
        {"epsilon": 0.5},
    ),
    LessonStep(
        CHALLENGE,
        CustomExercise([_GUESS, Button("check")], _check_guess),
        lambda facts: facts["right"],
        {"guess": _answer(_challenge_survey(0)), "check": 1},
        given={"truthful": _SPINNER, "lying": 1 - _SPINNER, "within": _CHALLENGE_POINTS},
    ),
)
