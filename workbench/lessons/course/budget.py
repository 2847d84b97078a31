"""Lesson on the privacy budget: composition, group privacy and post-processing. It uses no ledger file."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from workbench.core.blocks import Mark, Paragraph, TableBlock
from workbench.core.tasks import TaskContext
from workbench.dp.ledger.account import Account, EntryKind, LedgerEntry
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.plan import make_plan
from workbench.dp.simulation.composition import QueryCosts, compose
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.simulated_noise import error_bound, noisy_answers
from workbench.dp.simulation.simulator import SimulationView
from workbench.lessons.blocks import Block, SimulationBlock
from workbench.lessons.controls import Button, Choice, ControlValues, Slider, Tick
from workbench.lessons.exercises import CustomExercise, ExerciseOutput
from workbench.lessons.lesson import CHALLENGE, Lesson, LessonStep
from workbench.lessons.lesson_text import LessonText
from workbench.lessons.studies import count_in_sample, sample
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery, Query, RowFilter, Statistic


def _where(column: str, value: str) -> Query:
    return Query(Statistic.COUNT, where=(RowFilter(column, (value,)),))


_BUDGET, _EACH = 1, 0.2
_QUESTIONS = {
    "cancer": _where("diagnosis", "Cancer"),
    "nurses": _where("job", "Nurse"),
    "men": _where("sex", "M"),
    "women": _where("sex", "F"),
    "histogram": Query(Statistic.HISTOGRAM, "sex"),
    "total": Query(Statistic.COUNT),
}
_JOBS = ("Nurse", "Teacher", "Farmer", "Lawyer", "Librarian", "Pilot")
_WANTED = {"most_error": 6, "most_total_error": 15}
_FAMILY_EPSILON = 3


def _account(costs: Iterable[Budget]) -> Account:
    entries = [LedgerEntry(EntryKind.QUERY, cost, "", PrivacyUnit()) for cost in costs]
    return Account(Path(), None, (LedgerEntry(EntryKind.BUDGET, Budget.of(_BUDGET), ""), *entries))


def _noisy(true: int, answers: int, seed: int) -> list[float]:
    figure = TrueFigure.of_count(true)
    mechanism = figure.mechanism(FigureKind.LAPLACE, Budget.of(_EACH))
    return list(noisy_answers(figure, mechanism, answers, np.random.default_rng(seed)).tolist())


def _repeat(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    cost, paid = Budget.of(_EACH), list[Budget]()
    while len(paid) < values["ask"] and _account(paid).remaining.covers(cost):
        paid.append(cost)
    true, account = count_in_sample(diagnosis="Cancer"), _account(paid)
    answers = _noisy(true, len(paid), 0)
    rows = [
        (n, answer, round(sum(answers[:n]) / n, 1), float(_account(paid[:n]).spent.epsilon))
        for n, answer in enumerate(answers, 1)
    ]
    refused = len(paid) < values["ask"]
    left = words("repeat.refused" if refused else "repeat.left", left=float(account.remaining.epsilon))
    header = words.each("repeat", "number", "answer", "mean", "spent")
    blocks: list[Block] = [
        Paragraph(left, Mark.BAD if refused else Mark.LOOK),
        TableBlock(words("repeat.heading"), header, rows),
        Paragraph(account.guarantee()),
    ]
    mean = sum(answers) / max(len(answers), 1)
    return ExerciseOutput(blocks, {"refused": refused, "answers": len(paid), "mean": mean, "true": true})


def _compose(values: ControlValues, _words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    planned = [PlannedQuery(_QUESTIONS[name]) for name in ("women", values["second"])]
    result = compose(
        QueryCosts.of(sample().settings, PrivacyUnit(), planned), Budget.of(_BUDGET), values["family"]
    )
    each, together = float(result.parallel.epsilon), result.for_group(result.group)[0]
    facts = {
        "sequential": float(result.sequential.epsilon),
        "parallel": each,
        "together": together,
        "factor": math.exp(each),
        "family_factor": math.exp(together),
    }
    return ExerciseOutput([SimulationBlock(SimulationView.COMPOSITION, result)], facts)


def _tidy(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    true = [count_in_sample(diagnosis="Cancer", job=job) for job in _JOBS]
    published = [_noisy(count, 1, seed)[0] for seed, count in enumerate(true)]
    shown = [float(count) for count in true] if values["correct"] else published
    if values["raise"]:
        shown = [max(count, 0) for count in shown]
    rows = [(words(f"jobs.{job}"), *pair) for job, *pair in zip(_JOBS, published, shown, strict=True)]
    if values["add"]:
        rows.append((words("tidy.total"), "", sum(shown)))
    table = TableBlock(
        words("tidy.heading"),
        words.each("tidy", "job", "published", "shown"),
        rows,
        marks={row: Mark.LOOK for row, count in enumerate(shown) if count < 0},
    )
    guarantee = Paragraph(_account([Budget.of(_EACH)]).guarantee(), Mark.GOOD)
    return ExerciseOutput(
        [Paragraph(words("tidy.broken"), Mark.BAD) if values["correct"] else guarantee, table]
    )


def _plan(values: ControlValues, words: LessonText, _cancel: TaskContext) -> ExerciseOutput:
    names = ["women", "men"] if values["sexes"] == "counts" else ["histogram"]
    names += ["cancer", "total"] if values["total"] == "asked" else ["cancer"]
    each = Budget.of(values["epsilon"])
    plan = make_plan(sample().settings, [PlannedQuery(_QUESTIONS[name]) for name in names], each * len(names))
    errors = [step.expected_error() for step in plan.steps]
    total = errors[-1]
    if values["total"] == "added":
        # Two counts that each stray 2.5 % of the time both stay within their bounds 95 % of the time.
        total = 2 * error_bound(TrueFigure.of_count(0), plan.steps[0].mechanism, 0.025)
    facts = {"cost": float(plan.cost.epsilon), "error": max(errors), "total_error": total}
    checks = {
        "cost": Budget.of(_BUDGET).covers(plan.cost),
        "error": facts["error"] <= _WANTED["most_error"],
        "total_error": total <= _WANTED["most_total_error"],
    }
    table = TableBlock(
        words("plan.heading"),
        [words("plan.query"), "ε", words("plan.within")],
        [(words(f"queries.{name}"), values["epsilon"], e) for name, e in zip(names, errors, strict=True)],
    )
    verdicts = [
        Paragraph(words(f"plan.{name}", budget=_BUDGET, **facts, **_WANTED), Mark.GOOD if met else Mark.BAD)
        for name, met in checks.items()
    ]
    return ExerciseOutput([*verdicts, table], {**facts, "met": all(checks.values())})


LESSON = Lesson(
    LessonStep(
        "repeat",
        CustomExercise([Button("ask")], _repeat),
        lambda facts: facts["refused"],
        {"ask": 6},
        given={"budget": _BUDGET, "each": _EACH},
    ),
    LessonStep(
        "parallel",
        CustomExercise([Choice("second", ("cancer", "nurses", "men"))], _compose, {"family": 4}),
        lambda facts: facts["parallel"] < facts["sequential"],
        {"second": "men"},
    ),
    LessonStep(
        "group",
        CustomExercise([Slider("family", range(2, 11), 2)], _compose, {"second": "men"}),
        lambda facts: facts["together"] >= _FAMILY_EPSILON,
        {"family": 6},
        given={"wanted": _FAMILY_EPSILON},
    ),
    LessonStep(
        "tidy",
        CustomExercise([Tick("raise"), Tick("add"), Tick("correct")], _tidy),
        lambda facts: facts["raise"] and facts["add"] and not facts["correct"],
        {"raise": True, "add": True},
        given={"each": _EACH},
    ),
    LessonStep(
        CHALLENGE,
        CustomExercise(
            [
                Choice("sexes", ("counts", "histogram")),
                Choice("total", ("asked", "added")),
                Slider("epsilon", [n / 20 for n in range(2, 21)], 0.25),
            ],
            _plan,
        ),
        lambda facts: facts["met"],
        {"sexes": "histogram", "total": "added", "epsilon": 0.5},
        given={"budget": _BUDGET, **_WANTED},
    ),
)
