"""The utility curve: a model's accuracy, fairness and membership leakage as k or ε moves."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from workbench.core.i18n.translation import _, number
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.results import VariantResult


class CurveParameter(StrEnum):
    K = "k"
    EPSILON = "epsilon"

    @property
    def symbol(self) -> str:
        return "k" if self is CurveParameter.K else "ε"

    @property
    def word(self) -> str:
        if self is CurveParameter.K:
            return _("k of the release (higher is more private)")
        return _("ε of the synthetic table (lower is more private)")


@dataclass(frozen=True)
class UtilityCurve:
    against: CurveParameter
    # The value that the evaluation itself uses.
    present: float
    values: tuple[float, ...]
    results: tuple[VariantResult, ...]
    original: VariantResult

    @property
    def names(self) -> list[str]:
        return [f"{self.against.symbol} = {number(value, 9)}" for value in self.values]

    def figures(self) -> dict[str, list[Estimate | None]]:
        """By the figure's name: that of the original, then one for each of `values`. All lie from 0 to 1."""
        figures: dict[str, Callable[[VariantResult], Estimate | None]] = {
            _("Prediction AUC"): lambda r: r.scores.auc if r.scores else None,
            _("Accuracy"): lambda r: r.scores.accuracy if r.scores else None,
            _("Balanced accuracy"): lambda r: r.scores.balanced_accuracy if r.scores else None,
            _("Membership AUC"): lambda r: r.leaks.membership.attack.auc if r.leaks.membership else None,
            _("Demographic parity gap"): lambda r: r.scores.demographic_parity_gap if r.scores else None,
            _("Equalised odds gap"): lambda r: r.scores.equalised_odds_gap if r.scores else None,
        }
        results = self.original, *self.results
        return {name: list(map(of, results)) for name, of in figures.items() if of(self.original)}

    def summary(self) -> dict[str, Any]:
        points = [{"value": v, **r.summary()} for v, r in zip(self.values, self.results, strict=True)]
        return {"against": self.against.value, "curve": points}
