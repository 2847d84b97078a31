"""The results of an evaluation, and their JSON. All are internal: they are measured on original rows."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Notice, notices_as_json
from workbench.evaluation.accuracy_and_fairness import Scores
from workbench.evaluation.attribute_inference import AttributeInference
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.membership_inference import MembershipInference
from workbench.project.settings.prediction import Prediction

_SCORES = "auc", "accuracy", "balanced_accuracy", "demographic_parity_gap", "equalised_odds_gap"


class VariantKind(StrEnum):
    ORIGINAL = "original"
    RELEASE = "release"
    SYNTHETIC = "synthetic"

    @property
    def word(self) -> str:
        return {"original": _("Original"), "release": _("Release"), "synthetic": _("Synthetic")}[self]


@dataclass(frozen=True)
class InferenceResults:
    """The results of both attacks on a model. It is empty where there are too few rows to attack."""

    membership: MembershipInference | None = None
    inferences: tuple[AttributeInference, ...] = ()

    def summary(self) -> dict[str, Any]:
        found = self.membership
        return {
            **_with_intervals(
                membership_auc=found.attack.auc if found else None,
                membership_tpr=found.attack.true_positive_rate if found else None,
                membership_baseline_auc=found.baseline.auc if found else None,
                membership_baseline_tpr=found.baseline.true_positive_rate if found else None,
            ),
            "attribute_inference": [
                {"column": one.column, **_with_intervals(accuracy=one.members, baseline=one.baseline)}
                for one in self.inferences
            ],
        }


@dataclass(frozen=True)
class VariantResult:
    """One variant's figures, or else the `explanation` of why it has none."""

    kind: VariantKind
    scores: Scores | None = None
    leaks: InferenceResults = InferenceResults()
    # In the order of `scores.groups`.
    leaks_by_group: tuple[InferenceResults, ...] = ()
    description: str = ""
    notices: tuple[Notice, ...] = ()
    explanation: Notice | None = None

    def summary(self) -> dict[str, Any]:
        summary = _scores_summary(self.scores)
        for group, leaks in zip(summary["groups"], self.leaks_by_group, strict=True):
            group |= leaks.summary()
        return {**summary, **self.leaks.summary(), "explanation": self.explanation and self.explanation.text}


@dataclass(frozen=True)
class Evaluation:
    prediction: Prediction
    features: tuple[str, ...]
    classes: tuple[str, ...]
    # The class that the groups' rates are about.
    positive_class: str
    rows_train: int
    rows_test: int
    by_person: bool
    # The scores of the baseline, which always answers the commonest class.
    majority: Scores
    results: tuple[VariantResult, ...]
    # The notices that concern every variant.
    notices: tuple[Notice, ...]

    def all_notices(self) -> list[Notice]:
        """The common notices, then each variant's own, prefixed with its name."""
        own = [
            Notice(labelled(result.kind.word, n.text), n.severity, n.fixes)
            for result in self.results
            for n in filter(None, (result.explanation, *result.notices))
        ]
        return [*self.notices, *own]

    def summary(self) -> dict[str, Any]:
        return {
            **asdict(self.prediction),
            "watched_class": self.positive_class,
            "rows_train": self.rows_train,
            "rows_test": self.rows_test,
            "majority": _scores_summary(self.majority),
            **{result.kind.value: result.summary() for result in self.results},
            **notices_as_json(self.all_notices()),
        }


def _scores_summary(scores: Scores | None) -> dict[str, Any]:
    groups = [
        {"name": group.name, "rows": group.rows}
        | _with_intervals(**{key: value for key, value in vars(group).items() if key not in ("name", "rows")})
        for group in (scores.groups if scores else ())
    ]
    return {**_with_intervals(**{key: getattr(scores, key, None) for key in _SCORES}), "groups": groups}


def _with_intervals(**figures: Estimate | None) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, figure in figures.items():
        flat |= {key: figure and figure.value, f"{key}_95": figure and [figure.low, figure.high]}
    return flat
