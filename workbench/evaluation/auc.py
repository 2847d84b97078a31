"""The area under the ROC curve: how well scores rank the rows that have something above those that lack it.

Unlike accuracy, it can tell two models apart where neither ever predicts a rare outcome.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from workbench.data.grouping import Codes, Floats
from workbench.evaluation.confidence_intervals import Estimate, z_score

CHANCE_AUC = 0.5


@dataclass(frozen=True)
class Auc(Estimate):
    # Each row's part in the sampling error, by DeLong's method. Their squares add up to the variance.
    influence: Floats = field(compare=False, repr=False)

    @classmethod
    def of(cls, value: float, influence: Floats) -> "Auc":
        half = _half_width(influence)
        return cls(value, max(value - half, 0.0), min(value + half, 1.0), influence)

    @property
    def beats_chance(self) -> bool:
        return self.low > CHANCE_AUC

    def share_of(self, whole: "Auc") -> Estimate:
        """How much of `whole`'s lead over chance this keeps.

        Both were measured on the same rows, so the luck of that choice mostly cancels.
        """
        lead = whole.value - CHANCE_AUC
        share = (self.value - CHANCE_AUC) / lead
        half = _half_width((self.influence - share * whole.influence) / lead)
        return Estimate(share, share - half, share + half)


def auc(having: Floats, lacking: Floats, clustering: float = 1) -> Auc:
    """Of the scores of two sets of rows. `clustering` is the `design_effect` of people with several."""
    above, below = _placements(having, lacking), _placements(lacking, having)
    value = float(above.mean())
    influence = np.concatenate([(above - value) / len(above), (1 - below - value) / len(below)])
    return Auc.of(value, influence * math.sqrt(clustering))


def auc_of_classes(truth: Codes, probabilities: Floats, clustering: float = 1) -> Auc | None:
    """Each class against the rest, averaged, so that a rare one counts in full. None for one class."""
    classes = np.unique(truth).tolist()
    if len(classes) < 2:
        return None
    value, influence = 0.0, np.zeros(len(truth))
    for one in classes:
        having, lacking = np.flatnonzero(truth == one), np.flatnonzero(truth != one)
        own = auc(probabilities[having, one], probabilities[lacking, one], clustering)
        value += own.value
        influence[np.concatenate([having, lacking])] += own.influence
    return Auc.of(value / len(classes), influence / len(classes))


def _placements(scores: Floats, others: Floats) -> Floats:
    """For each score, the share of the others beneath it. A tie counts half."""
    others = np.sort(others)
    beneath = np.searchsorted(others, scores, "left") + np.searchsorted(others, scores, "right")
    return np.asarray(beneath / (2 * len(others)))


def _half_width(influence: Floats) -> float:
    return z_score() * math.sqrt(influence @ influence)
