"""The bias that a tighter bound brings to a sum or a mean, against the noise that it saves."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.blocks import TableBlock
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.data.grouping import Floats
from workbench.dp.mechanisms import MeanMechanism
from workbench.dp.sensitivity import sum_sensitivity
from workbench.dp.simulation.description import SimulationDescription, amount, within
from workbench.dp.simulation.figure import FigureKind, TrueFigure
from workbench.dp.simulation.parameters import SimulationParameters
from workbench.dp.simulation.simulated_noise import error_bound, mean_bounds
from workbench.project.settings.query import Statistic

_POINTS = 60


@dataclass(frozen=True, eq=False)
class ClampingCurve:
    # Whether it is the upper bound that moves. The other stays.
    upper: bool
    present: float
    bounds: Floats
    bias: Floats
    # Laplace's error bound.
    noise: Floats

    @property
    def total(self) -> Floats:
        return self.bias + self.noise

    @property
    def best(self) -> int:
        return int(np.argmin(self.total))

    @property
    def caption(self) -> str:
        return _("Upper bound") if self.upper else _("Lower bound")

    def description(self) -> SimulationDescription:
        sentence = _(
            "Values beyond a bound are cut back to it. "
            "A tighter bound needs less noise but biases the answer; "
            "here the two add up least at {best}. To publish, choose it without looking at this curve."
        ).format(best=amount(self.bounds[self.best]))
        places = {_("Now"): int(np.argmin(np.abs(self.bounds - self.present))), _("Least error"): self.best}
        rows = [
            (name, amount(self.bounds[i]), amount(self.bias[i]), within(self.noise[i]), amount(self.total[i]))
            for name, i in places.items()
        ]
        return SimulationDescription(
            sentence, TableBlock("", ("", self.caption, _("Bias"), _("Noise (Laplace)"), _("Together")), rows)
        )

    def summary(self) -> dict[str, Any]:
        curves = {"bounds": self.bounds, "bias": self.bias, "noise": self.noise}
        moved = {"moved": "upper" if self.upper else "lower", "best": float(self.bounds[self.best])}
        return moved | {name: curve.tolist() for name, curve in curves.items()}


def clamping(figure: TrueFigure, params: SimulationParameters) -> ClampingCurve:
    if figure.bounds is None or figure.query.statistic is Statistic.MEDIAN:
        raise InputError(_("Clamping matters to a sum or a mean. Ask for one of those to see its effect."))
    low, high = figure.bounds
    upper = abs(high) >= abs(low)
    bounds, noiseless = figure.memo.reuse("clamped", None, lambda: _swept(figure, low, high, upper=upper))
    lows, highs = np.broadcast_arrays(*((low, bounds) if upper else (bounds, high)))
    # Noise is in proportion to the bounds, so one calibration serves for all.
    mechanism = figure.mechanism(FigureKind.LAPLACE, params.budget)
    if isinstance(mechanism, MeanMechanism):
        stretch = (highs - lows) / (high - low)
        rows = np.full(len(bounds), float(figure.rows))
        noise = stretch * mean_bounds(mechanism, low + (noiseless - lows) / stretch, rows, params.beta)
    else:
        several = figure.query.group_by is not None
        pairs = [figure.bounds, *zip(lows.tolist(), highs.tolist(), strict=True)]
        present, *moved = (sum_sensitivity(figure.unit, *pair, several=several).l1 for pair in pairs)
        noise = error_bound(figure, mechanism, params.beta) * np.array(moved) / present
    bias = np.where(
        np.isclose(noiseless, figure.true, rtol=1e-10, atol=0), 0, np.abs(noiseless - figure.true)
    )
    return ClampingCurve(upper, high if upper else low, bounds, bias, noise)


def _swept(figure: TrueFigure, low: float, high: float, *, upper: bool) -> tuple[Floats, Floats]:
    """Bounds up to a little past both the present one and every value, and the clamped answer at each."""
    if upper:
        fixed, present, farthest = low, high, figure.values.max(initial=high)
    else:
        fixed, present, farthest = high, low, figure.values.min(initial=low)
    bounds = np.unique([present, *np.linspace(fixed, fixed + 1.2 * (farthest - fixed), _POINTS + 1)[1:]])
    sums = np.array([np.clip(figure.values, min(fixed, end), max(fixed, end)).sum() for end in bounds])
    if figure.query.statistic is Statistic.SUM:
        return bounds, sums
    return bounds, sums / figure.rows if figure.rows else (fixed + bounds) / 2
