"""Logistic regression and random forests, trained on one variant of the table as a recipient might."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Floats
from workbench.evaluation.dataset_variant import DatasetVariant, Feature
from workbench.evaluation.prediction_task import UNKNOWN
from workbench.project.settings.prediction import Learner

# Text keeps its commonest labels. Numbers and dates with more labels than this are cut into quantiles.
_MOST_LABELS, _MOST_ORDERED_LABELS, _QUANTILES = 500, 100, 20
# Training goes in short rounds, so that it can be cancelled between them.
_STEPS_AT_ONCE, _MOST_ROUNDS = 60, 5
_TREES, _TREES_AT_ONCE, _LEAF = 50, 2, 5
# Trees grow far quicker on a dense matrix.
_MOST_DENSE_CELLS = 30_000_000
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, eq=False)
class _Encoder:
    """Encodes labels one-hot, and numbers and dates also by standardised rank. UNKNOWN comes last."""

    slots: Codes
    places: Floats

    @classmethod
    def of(cls, feature: Feature) -> "_Encoder":
        others = [feature.probes] if feature.of_value is None else [feature.probes, feature.of_value]
        count = max(int(labels.max()) for labels in (feature.train, *others)) + 2
        rows = np.bincount(feature.train, minlength=count)
        commonest = np.argsort(-rows, kind="stable")[: min(np.count_nonzero(rows), _MOST_LABELS)]
        slots, places = np.full(count, UNKNOWN), np.full(count, np.nan)
        slots[commonest] = np.arange(len(commonest))
        if feature.places is not None:
            places[: count - 1] = feature.places[: count - 1]
        met = places[feature.train]
        if not len(met := met[~np.isnan(met)]):
            return cls(slots, np.zeros(count))
        if len(commonest) > _MOST_ORDERED_LABELS:
            edges = np.unique(np.quantile(met, np.arange(1, _QUANTILES) / _QUANTILES))
            slots[:-1] = np.where(np.isnan(places), len(edges) + 1, np.searchsorted(edges, places))[:-1]
        return cls(slots, np.nan_to_num((places - met.mean()) / (met.std() or 1)))

    @property
    def width(self) -> int:
        return int(self._by_label.shape[1])

    def matrix(self, labels: Codes) -> Any:
        return self._by_label[labels.astype(np.intp)]

    def times(self, labels: Codes, weights: Floats) -> Floats:
        """`matrix(labels) @ weights`, without making the matrix."""
        if len(self.slots) > len(labels):
            return np.asarray(self.matrix(labels) @ weights)
        return np.asarray(self._by_label @ weights)[labels]

    @cached_property
    def _by_label(self) -> Any:
        from scipy import sparse

        by_label = np.flatnonzero(self.slots != UNKNOWN)
        shape = len(self.slots), int(self.slots.max()) + 1
        one_hot = sparse.csr_matrix((np.ones(len(by_label)), (by_label, self.slots[by_label])), shape)
        parts = [one_hot, sparse.csr_matrix(self.places[:, None])] if self.places.any() else [one_hot]
        return sparse.hstack(parts, "csr")


class Classifier:
    def __init__(self, variant: DatasetVariant, classes: int, learner: Learner, cancel: TaskContext) -> None:
        self._classes, self._cancel = classes, cancel
        self._encoders = {name: _Encoder.of(f) for name, f in cancel.between(variant.features.items())}
        matrix = self._matrix({name: feature.train for name, feature in variant.features.items()})
        if learner is Learner.LOGISTIC:
            self._fitted = _logistic(matrix, variant.truth, cancel)
        else:
            self._fitted = _forest(matrix, variant.truth, learner is Learner.OVERFITTED, cancel)

    def probabilities(self, labels: Mapping[str, Codes]) -> Floats:
        """A probability for each row and each of the task's classes, even one that the model never met."""
        if hasattr(self._fitted, "coef_"):
            return self._from_weights(labels)
        matrix = self._matrix(labels)
        result = np.zeros((matrix.shape[0], self._classes))
        for start in self._cancel.between(range(0, len(result), _ROWS_AT_ONCE)):
            rows = slice(start, start + _ROWS_AT_ONCE)
            result[rows, self._fitted.classes_] = self._fitted.predict_proba(matrix[rows])
        return result

    def _from_weights(self, labels: Mapping[str, Codes]) -> Floats:
        """A logistic regression's probabilities, a column at a time.

        Attribute inference asks hundreds of times on a wide table, and stacking a matrix for each would
        take minutes.
        """
        from scipy.special import softmax

        fitted, start = self._fitted, 0
        scores = fitted.intercept_
        for name, encoder in self._cancel.between(self._encoders.items()):
            scores = scores + encoder.times(labels[name], fitted.coef_.T[start : start + encoder.width])
            start += encoder.width
        if len(fitted.classes_) == 2:
            scores = np.column_stack([np.zeros(len(scores)), scores])
        result = np.zeros((len(scores), self._classes))
        result[:, fitted.classes_] = softmax(scores, axis=1)
        return result

    def _matrix(self, labels: Mapping[str, Codes]) -> Any:
        from scipy import sparse

        return sparse.hstack([each.matrix(labels[name]) for name, each in self._encoders.items()], "csr")


def _logistic(matrix: Any, truth: Codes, cancel: TaskContext) -> Any:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

    # Each round but the last stops short on purpose. `catch_warnings` would disturb other threads.
    warnings.filterwarnings("ignore", category=ConvergenceWarning)
    warnings.filterwarnings("ignore", "The number of unique classes")
    model = LogisticRegression(max_iter=_STEPS_AT_ONCE, warm_start=True)
    for done in range(_MOST_ROUNDS):
        cancel.check(done / _MOST_ROUNDS)
        if model.fit(matrix, truth).n_iter_.max() < _STEPS_AT_ONCE:
            break
    return model


def _forest(matrix: Any, truth: Codes, overfitted: bool, cancel: TaskContext) -> Any:
    """If `overfitted`, every tree sees every row and splits until each leaf has one answer."""
    from sklearn.ensemble import RandomForestClassifier

    matrix = matrix.astype(np.float32)
    matrix = matrix.toarray() if np.prod(matrix.shape) <= _MOST_DENSE_CELLS else matrix.tocsc()
    model = RandomForestClassifier(
        min_samples_leaf=1 if overfitted else _LEAF, bootstrap=not overfitted, warm_start=True, random_state=0
    )
    for trees in range(0, _TREES, _TREES_AT_ONCE):
        cancel.check(trees / _TREES)
        model.set_params(n_estimators=trees + _TREES_AT_ONCE).fit(matrix, truth)
    return model
