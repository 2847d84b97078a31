"""Compares each method of private training, at each ε, with the model that has no privacy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from workbench.core.i18n.translation import _, percent, quoted, significant
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.dp.mechanisms import check_cost
from workbench.dp.training.methods import TrainingMethod
from workbench.evaluation.accuracy_and_fairness import Scores
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.private_training.simulator import TrainingResult, TrainingSimulator
from workbench.project.settings.budget import Budget

EPSILONS = (0.1, 0.3, 1.0, 3.0, 10.0)
RUNS = 3
_USUAL_EPSILON = 1


@dataclass(frozen=True)
class MethodAtEpsilon:
    method: TrainingMethod
    cost: Budget
    # From the least accurate to the most.
    runs: tuple[TrainingResult, ...]

    @property
    def typical(self) -> TrainingResult:
        return self.runs[(len(self.runs) - 1) // 2]

    @property
    def accuracy_range(self) -> tuple[float, float]:
        return self.runs[0].scores.accuracy.value, self.runs[-1].scores.accuracy.value

    def summary(self) -> dict[str, Any]:
        amounts = {name: float(amount) for name, amount in vars(self.cost).items()}
        terms = {"method": self.method.value, **amounts, "target_only": self.method is TrainingMethod.LABELS}
        return terms | _result_summary(self.typical) | {"accuracy_range": self.accuracy_range}


@dataclass(frozen=True)
class MethodComparison:
    majority: Scores
    non_private: TrainingResult
    points: tuple[MethodAtEpsilon, ...] = ()

    def series(self) -> dict[TrainingMethod, list[MethodAtEpsilon]]:
        """For each method, its points by rising ε."""
        methods = dict.fromkeys(point.method for point in self.points)
        return {method: [point for point in self.points if point.method is method] for method in methods}

    def summary(self) -> dict[str, Any]:
        return {
            "majority": _scores_summary(self.majority),
            "non_private": _result_summary(self.non_private),
            "private": [point.summary() for point in self.points],
        }


def compare_methods(
    simulator: TrainingSimulator,
    methods: Sequence[TrainingMethod] = tuple(TrainingMethod),
    epsilons: Sequence[float] = EPSILONS,
    delta: float = 1e-6,
    runs: int = RUNS,
    seed: int = 0,
    cancel: TaskContext = NEVER,
    so_far: MethodComparison | None = None,
) -> MethodComparison:
    """`cancel.interim` holds the comparison so far, for a plot. Pass it back as `so_far` to resume."""
    budgets = [Budget.of(epsilon, delta) for epsilon in sorted(set(epsilons))]
    for budget in budgets:
        check_cost(budget, simulator.unit)
    wanted = [(method, budget) for method in dict.fromkeys(methods) for budget in budgets]
    comparison = so_far or MethodComparison(simulator.baseline(), simulator.non_private(cancel))
    for done, (method, budget) in list(enumerate(wanted))[len(comparison.points) :]:
        cancel.interim = comparison
        results = []
        for run in range(runs):
            start, total = done * runs + run, len(wanted) * runs
            stage = cancel.subtask(start / total, (start + 1) / total)
            stage.check(0.0)
            results.append(simulator.private(method, budget, (seed, run), stage))
        results.sort(key=lambda result: result.scores.accuracy.value)
        point = MethodAtEpsilon(method, method.cost(budget), tuple(results))
        comparison = replace(comparison, points=(*comparison.points, point))
    return comparison


def _result_summary(result: TrainingResult) -> dict[str, Any]:
    return _scores_summary(result.scores) | {"membership_auc": result.membership.attack.auc.value}


def _scores_summary(scores: Scores) -> dict[str, Any]:
    groups = [_figures(group) for group in scores.groups]
    return _figures(scores) | {"groups": groups}


def _figures(scores: object) -> dict[str, Any]:
    return {key: x.value if isinstance(x, Estimate) else x for key, x in vars(scores).items()}


def training_verdict(comparison: MethodComparison) -> Notice:
    """Names the best method of a finished comparison. Label DP promises less, so it does not compete."""
    plain = comparison.non_private.scores.auc
    if not (plain and plain.beats_chance):
        message = _(
            "Even with no privacy, the model does no better than chance. Try another target or other columns "
            "before you spend anything."
        )
        return Notice(message, Severity.WARNING)
    rivals = [
        p
        for p in comparison.points
        if p.cost.epsilon == _USUAL_EPSILON and p.method is not TrainingMethod.LABELS
    ]
    best = max(rivals, key=lambda point: (point.typical.scores.auc or plain).value)
    ranking, epsilon = best.typical.scores.auc, significant(_USUAL_EPSILON)
    if not (ranking and ranking.beats_chance):
        message = _("At ε = {epsilon}, no method that protects every column learns anything of use.")
        return Notice(message.format(epsilon=epsilon), Severity.WARNING)
    message = _(
        "At ε = {epsilon}, the best method that protects every column is {method}. It keeps {share} of the "
        "predictive power of a model with no privacy."
    )
    share = percent(min(ranking.share_of(plain).value, 1), 0)
    return Notice(message.format(epsilon=epsilon, method=quoted(best.method.describe()), share=share))
