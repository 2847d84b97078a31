"""A model's accuracy and its fairness gaps (demographic parity, equalised odds), from arrays of classes."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from workbench.data.grouping import Codes, Counts, Floats
from workbench.evaluation import confidence_intervals
from workbench.evaluation.auc import Auc, auc_of_classes

# A group with fewer held-out rows gets no figure, and enters no gap.
FEWEST_IN_GROUP = 30
# Error rates need this many of a group's rows with a class, and as many without it.
FEWEST_FOR_RATE = 10


@dataclass(frozen=True)
class GroupScores:
    """A figure is None where the group has too few rows for it."""

    name: str
    rows: int
    accuracy: confidence_intervals.Estimate | None = None
    balanced_accuracy: confidence_intervals.Estimate | None = None
    # These three are about the positive class. A gap is the spread of such a rate among the groups.
    selection_rate: confidence_intervals.Estimate | None = None
    true_positive_rate: confidence_intervals.Estimate | None = None
    false_positive_rate: confidence_intervals.Estimate | None = None
    auc: Auc | None = None


@dataclass(frozen=True)
class Scores:
    """The gaps are None unless two groups can be judged."""

    rows: int
    accuracy: confidence_intervals.Estimate
    balanced_accuracy: confidence_intervals.Estimate
    demographic_parity_gap: confidence_intervals.Estimate | None = None
    equalised_odds_gap: confidence_intervals.Estimate | None = None
    groups: tuple[GroupScores, ...] = ()
    auc: Auc | None = None

    @property
    def learnt(self) -> bool:
        """Whether the model ranks the rows better than chance, even if it never predicts a rare class."""
        return self.auc is not None and self.auc.beats_chance

    def beats(self, other: "Scores") -> bool:
        """Whether balanced accuracy, which missing a rare class ruins, is higher by more than chance."""
        return confidence_intervals.difference(self.balanced_accuracy, other.balanced_accuracy).low > 0


def score(
    truth: Codes,
    probabilities: Floats,
    groups: Codes | None = None,
    names: Sequence[str] = (),
    *,
    positive_class: int = 1,
    people: Codes | None = None,
) -> Scores:
    """A row's prediction is its likeliest class.

    `groups` are positions in `names`. With more than two classes, a gap is the widest of any class
    against the rest. `people` widens the intervals where one person has several rows.
    """
    predicted = probabilities.argmax(axis=1)
    classes = max(int(truth.max()), int(predicted.max()), positive_class, 1) + 1
    group = np.zeros(len(truth), np.intp) if groups is None else groups.astype(np.intp)
    cells = (group * classes + truth) * classes + predicted
    # By group, true class and predicted class.
    counts = np.bincount(cells, minlength=max(len(names), 1) * classes**2).reshape(-1, classes, classes)
    clustering, whole = confidence_intervals.design_effect(people), counts.sum(axis=0)
    overall = len(truth), _rate(whole.trace(), len(truth), clustering), _balanced(whole, clustering)
    ranking = auc_of_classes(truth, probabilities, clustering)
    if groups is None:
        return Scores(*overall, auc=ranking)
    judged = counts[counts.sum(axis=(1, 2)) >= FEWEST_IN_GROUP]
    sides = [_against_rest(judged, one) for one in ([1] if classes == 2 else range(classes))]
    by_group = []
    for place, (name, own) in enumerate(zip(names, counts, strict=True)):
        scores, inside = _of_group(name, own, whole, positive_class, clustering), group == place
        if scores.balanced_accuracy:
            scores = replace(scores, auc=auc_of_classes(truth[inside], probabilities[inside], clustering))
        by_group.append(scores)
    gaps = _parity_gap(sides, clustering), _odds_gap(sides, clustering)
    return Scores(*overall, *gaps, tuple(by_group), ranking)


def majority(train: Codes, rows: int, classes: int) -> Floats:
    """The probabilities of the baseline, which always answers the commonest class."""
    return np.tile(np.bincount(train, minlength=classes) / len(train), (rows, 1))


def _rate(hits: int, rows: int, clustering: float, comparisons: int = 1) -> confidence_intervals.Estimate:
    return confidence_intervals.wilson_interval(float(hits / rows), float(rows / clustering), comparisons)


def _balanced(counts: Counts, clustering: float) -> confidence_intervals.Estimate:
    by_class = zip(counts.diagonal(), counts.sum(axis=1), strict=True)
    return confidence_intervals.mean_of([_rate(hits, rows, clustering) for hits, rows in by_class if rows])


def _of_group(
    name: str, counts: Counts, whole: Counts, positive_class: int, clustering: float
) -> GroupScores:
    rows = int(counts.sum())
    if rows < FEWEST_IN_GROUP:
        return GroupScores(name, rows)
    side = _against_rest(counts[None], positive_class)[0]
    false, true = (
        _rate(row[1], row.sum(), clustering) if row.sum() >= FEWEST_FOR_RATE else None for row in side
    )
    # A mean over fewer classes than the whole has could not be compared with the whole's.
    complete = counts.sum(axis=1)[whole.sum(axis=1) > 0].min() >= FEWEST_FOR_RATE
    balanced = _balanced(counts, clustering) if complete else None
    selected = _rate(side[:, 1].sum(), rows, clustering)
    return GroupScores(name, rows, _rate(counts.trace(), rows, clustering), balanced, selected, true, false)


def _against_rest(counts: Counts, one: int) -> Counts:
    """Counts for one class against the rest: by group, by having the class, and by its prediction."""
    has = np.arange(counts.shape[1]) == one
    fold = np.array([~has, has], np.int64)
    return np.asarray(fold @ counts @ fold.T)


def _parity_gap(sides: list[Counts], clustering: float) -> confidence_intervals.Estimate | None:
    from fairlearn.metrics import demographic_parity_difference

    return _gap(demographic_parity_difference, sides, lambda side: [side.sum(axis=1)], clustering)


def _odds_gap(sides: list[Counts], clustering: float) -> confidence_intervals.Estimate | None:
    from fairlearn.metrics import equalized_odds_difference

    # fairlearn takes a rate over no rows for 0, which would pass for a gap.
    sides = [side[side.sum(axis=2).min(axis=1) >= FEWEST_FOR_RATE] for side in sides]
    return _gap(equalized_odds_difference, sides, lambda side: [side[:, 0], side[:, 1]], clustering)


def _gap(
    definition: Callable[..., Any],
    sides: list[Counts],
    rates: Callable[[Counts], list[Counts]],
    clustering: float,
) -> confidence_intervals.Estimate | None:
    """`rates` gives, for each rate that is compared, each group's noes and yeses.

    The differences of all pairs are bounded together, since the widest of many is wide by chance alone.
    """
    compared = [(side, rate) for side in sides if len(side) > 1 for rate in rates(side)]
    if not compared:
        return None
    comparisons = sum(math.comb(len(rate), 2) for _side, rate in compared)
    shares = [[_rate(yes, no + yes, clustering, comparisons) for no, yes in rate] for _side, rate in compared]
    pairs = [confidence_intervals.difference(*pair) for groups in shares for pair in permutations(groups, 2)]
    low, high = max(pair.low for pair in pairs), max(pair.high for pair in pairs)
    widest = compared[np.argmax([np.ptp([share.value for share in groups]) for groups in shares])][0]
    group, truth, predicted = cells = np.nonzero(widest)
    gap = float(definition(truth, predicted, sensitive_features=group, sample_weight=widest[cells]))
    return confidence_intervals.Estimate(gap, min(max(low, 0.0), gap), max(min(high, 1.0), gap))
