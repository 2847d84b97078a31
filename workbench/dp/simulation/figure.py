"""One figure of a query's answer, with all that a simulation needs of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from workbench.core.i18n.translation import _
from workbench.core.memo import Memo
from workbench.data.grouping import Counts, Floats, totals
from workbench.dp.mechanisms import Mechanism, mechanism_for
from workbench.dp.median import MedianMechanism
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind, Query, Statistic


class FigureKind(StrEnum):
    LAPLACE = "laplace"
    GAUSSIAN = "gaussian"
    # A median is chosen, and gets no noise of its own.
    EXPONENTIAL = "exponential"

    @property
    def caption(self) -> str:
        names = {
            FigureKind.LAPLACE: _("Laplace"),
            FigureKind.GAUSSIAN: _("Gaussian"),
            FigureKind.EXPONENTIAL: _("Noisy choice"),
        }
        return names[self]


@dataclass(frozen=True, eq=False)
class TrueFigure:
    query: Query
    unit: PrivacyUnit
    # The exact answer, with no clamping and no limit on each person's rows.
    true: float
    # The rows that count once each person's are limited, and their values for a sum, mean or median.
    rows: int
    values: Floats = field(default_factory=lambda: np.empty(0))
    bounds: tuple[float, float] | None = None
    label: str = ""
    # How many figures the answer has.
    among: int = 1
    memo: Memo = field(default_factory=Memo, init=False, repr=False)

    @classmethod
    def of_count(cls, rows: int) -> "TrueFigure":
        """A plain count, protected against one row added or removed."""
        return cls(Query(Statistic.COUNT), PrivacyUnit(), rows, rows)

    @cached_property
    def noiseless(self) -> float:
        """What the noise is added to: the true value after clamping and the limit on each person's rows."""
        if self.bounds is None:
            return self.rows
        clamped = np.clip(self.values, *self.bounds)
        if self.query.statistic is Statistic.SUM:
            return float(clamped.sum())
        if not self.rows:
            return sum(self.bounds) / 2
        return float(clamped.mean() if self.query.statistic is Statistic.MEAN else np.median(clamped))

    @property
    def bias(self) -> float:
        """How far clamping and the limit on rows move the answer. Mere rounding counts as 0."""
        return 0 if np.isclose(self.noiseless, self.true, rtol=1e-10, atol=0) else self.noiseless - self.true

    def kinds(self, delta: float) -> list[FigureKind]:
        if self.query.statistic is Statistic.MEDIAN:
            return [FigureKind.EXPONENTIAL]
        return (
            [FigureKind.LAPLACE, FigureKind.GAUSSIAN]
            if delta and not self.query.thresholded
            else [FigureKind.LAPLACE]
        )

    def mechanism(self, kind: FigureKind, budget: Budget) -> Mechanism:
        """The same mechanism that publishing would use."""
        noise = NoiseKind.GAUSSIAN if kind is FigureKind.GAUSSIAN else NoiseKind.LAPLACE
        return mechanism_for(self.query, self.unit, budget, noise, self.bounds)

    def ranked(self, median: MedianMechanism) -> tuple[Floats, Counts]:
        """A median's candidates, and by how many rows each is worse than the best."""

        def rank() -> tuple[Floats, Counts]:
            scores = median.scores(totals(median.nearest(self.values), len(median.candidates)))
            return median.candidates, scores - scores.min()

        return self.memo.reuse("ranked", median.bounds, rank)

    def joined_by(self, values: Sequence[float]) -> "TrueFigure":
        """The same figure in a table with further rows, which hold `values`."""
        joined = self.values if self.bounds is None else np.append(self.values, values)
        return replace(self, rows=self.rows + len(values), values=joined)
