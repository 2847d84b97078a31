"""Error against ε, and the reverse: what a wanted error costs."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.core.blocks import TableBlock
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, percent, significant
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Floats
from workbench.dp.mechanisms import LEAST_EPSILON, MOST_EPSILON
from workbench.dp.noise_distributions import BETA
from workbench.dp.publishing.advice import EXPLAINED_ABOVE
from workbench.dp.simulation.description import SimulationDescription, amount, best_guess, confidence, within
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.parameters import SimulationParameters
from workbench.dp.simulation.simulated_noise import error_bound
from workbench.project.settings.budget import Budget
from workbench.project.settings.statistics import Neighbours

EPSILONS = np.geomspace(0.01, 10, 25)
# Every ε of three digits that one answer may have.
_PRICES = [n / 10**p for p in range(5, 0, -1) for n in range(100, 1000) if n / 10**p >= LEAST_EPSILON]
_PRICES.append(float(MOST_EPSILON))


@dataclass(frozen=True, eq=False)
class ErrorPricing:
    # The error at each of `EPSILONS`, and at the simulation's own ε.
    errors: Floats
    error: float
    # The least ε that gives the wanted error, if any does.
    cost: float | None


@dataclass(frozen=True, eq=False)
class AccuracyCurve:
    figure: TrueFigure
    params: SimulationParameters
    wanted: float
    pricings: dict[FigureKind, ErrorPricing]

    @property
    def cost(self) -> float | None:
        """The least ε at which some kind of noise gives the wanted error."""
        return min((p.cost for p in self.pricings.values() if p.cost is not None), default=None)

    def verdict(self) -> Notice:
        wanted = within(self.wanted)
        if self.cost is None:
            message = _("No private answer can be within {wanted}. Allow a larger error.")
            return Notice(message.format(wanted=wanted), Severity.WARNING)
        figures = {"wanted": wanted, "cost": significant(self.cost)}
        if self.cost > EXPLAINED_ABOVE:
            message = _(
                "An answer within {wanted} costs ε = {cost}, which protects people little. "
                "Allow a larger error if you can."
            )
            return Notice(message.format(**figures), Severity.WARNING)
        return Notice(
            _("An answer within {wanted} costs ε = {cost} of the privacy budget.").format(**figures)
        )

    def meaning(self) -> Iterator[str]:
        """What that cost means for one person, and what it does not buy."""
        unit = self.figure.unit
        if self.cost is not None:
            if unit.neighbours is Neighbours.REPLACE:
                message = _(
                    "For one person, it means this: somebody who knows all the other rows, and must choose "
                    "between two records for that person, is right at most {share} of the time, "
                    "instead of half."
                )
            else:
                message = _(
                    "For one person, it means this: somebody who knows all the other rows, and must guess "
                    "whether that person is in the table, is right at most {share} of the time, "
                    "instead of half."
                )
            yield message.format(share=percent(best_guess(self.cost)))
            if unit.person is None:
                yield _("That holds if nobody has two rows.")
        if self.figure.bias:
            message = _("No ε removes the {bias} that clamping or the limit on each person's rows adds.")
            yield message.format(bias=amount(abs(self.figure.bias)))

    def description(self) -> SimulationDescription:
        wanted, told = within(self.wanted), [self.verdict().text, *self.meaning()]
        if not all(pricing.errors.all() for pricing in self.pricings.values()):
            told.append(_("A curve ends where its error falls to 0."))
        header = (
            _("Noise"),
            _("Error at ε = {epsilon}").format(epsilon=significant(self.params.epsilon)),
            _("Cost of {wanted}, for {share} of answers").format(
                wanted=wanted, share=confidence(self.params.beta)
            ),
        )
        rows = [
            (
                kind.caption,
                within(p.error),
                _("out of reach") if p.cost is None else f"ε = {significant(p.cost)}",
            )
            for kind, p in self.pricings.items()
        ]
        return SimulationDescription(" ".join(told), TableBlock("", header, rows))

    def summary(self) -> dict[str, Any]:
        priced = {k.value: {**vars(p), "errors": p.errors.tolist()} for k, p in self.pricings.items()}
        return {"within": self.wanted, "epsilons": EPSILONS.tolist(), **priced}


def accuracy(
    figure: TrueFigure, params: SimulationParameters, wanted: float | None = None, cancel: TaskContext = NEVER
) -> AccuracyCurve:
    """The error at each ε, and the cost of the `wanted` error, which defaults to a round one that fits."""
    if wanted is not None and not 0 <= wanted < math.inf:
        raise InputError(
            _("The wanted error is {value}, but it must be a number from 0 up.").format(
                value=significant(wanted)
            )
        )

    def error(kind: FigureKind, epsilon: float) -> float:
        cancel.check()
        return error_bound(figure, figure.mechanism(kind, Budget.of(epsilon, params.delta)), params.beta)

    def curve(kind: FigureKind) -> Floats:
        return np.array([error(kind, epsilon) for epsilon in EPSILONS.tolist()])

    def cost(kind: FigureKind, most: float) -> float | None:
        position = bisect_left(_PRICES, True, key=lambda epsilon: error(kind, epsilon) <= most)
        return _PRICES[position] if position < len(_PRICES) else None

    kinds, pricings = figure.kinds(params.delta), {}
    if wanted is None:
        wanted = figure.memo.reuse("usual error", None, partial(_usual_error, figure))
    for kind in kinds:
        inputs = params.beta, params.delta if kind is FigureKind.GAUSSIAN else None
        pricings[kind] = ErrorPricing(
            figure.memo.reuse(("curve", kind), inputs, partial(curve, kind)),
            error(kind, params.epsilon),
            figure.memo.reuse(("cost", kind), (inputs, wanted), partial(cost, kind, wanted)),
        )
    return AccuracyCurve(figure, params, wanted, pricings)


def _usual_error(figure: TrueFigure) -> float:
    mechanism = figure.mechanism(figure.kinds(0)[0], Budget.of(0.3, 1e-6))
    error = error_bound(figure, mechanism, BETA)
    return float(f"{error:.0e}") if error else 1.0
