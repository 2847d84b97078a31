"""Learns to guess from some people's texts, and scores the guesses on the other people's.

The learner is ridge regression on the texts' similarities. It has a closed form, so one factorisation serves
every column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.interruptible import run_interruptibly
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, Floats
from workbench.text.inference.targets import MISSING, Target

FOLDS = 5
# How far another answer must lead before the attacker leaves the usual one. Without that caution, the noise
# of texts that tell nothing would hide the few that tell a rare value.
_LEADS = (0.0, 0.1, 0.2, 0.4)
# A gain of this many standard errors is beyond chance.
_CLEAR = 3
# Such a gain is large if the text puts right this share of the mistakes.
_LARGE_GAIN = 0.15
# What the row's other columns tell is learnt from their commonest values.
_MOST_SHOWN_VALUES, _FEWEST_SHOWING, _SHOWN_PENALTY = 300, 5, 3.0
_LEAST_SHARE = 1e-6


@dataclass(frozen=True)
class Score:
    """The share of the texts for which the guess is right, and for which it is right without the text."""

    accuracy: float
    baseline: float
    texts: int
    beyond_chance: bool

    @classmethod
    def of(cls, right: Flags, usual: Flags, people: Codes, cautious: Sequence[Flags] = ()) -> "Score":
        """One person's texts are not independent, so the gains are summed by person for the test."""
        gains = (np.bincount(people, each.astype(np.int8) - usual) for each in (right, *cautious))
        clear = any(gain.sum() > _CLEAR * np.linalg.norm(gain) for gain in gains)
        accuracy, baseline = float(right.mean()), float(usual.mean())
        return cls(accuracy, baseline, len(right), clear and accuracy > baseline)

    @property
    def large(self) -> bool:
        return self.beyond_chance and self.gain >= _LARGE_GAIN

    @property
    def gain(self) -> float:
        """The share of the baseline's mistakes that the text puts right."""
        return (self.accuracy - self.baseline) / (1 - self.baseline) if self.baseline < 1 else 0.0


def folds_of(people: Codes) -> Codes:
    """A person's texts share a fold, or the attack would be credited with recognising their author."""
    distinct, person = np.unique(people, return_inverse=True)
    return np.random.default_rng(0).permutation(len(distinct)).take(person) % FOLDS


def cross_validate(
    similarities: Floats, penalty: float, targets: Sequence[Target], people: Codes, cancel: TaskContext
) -> list[Score]:
    from scipy.linalg import cho_solve

    folds = folds_of(people)
    expectations = list(map(Expectation, cancel.between(targets)))
    usual = np.zeros((len(targets), len(people)), np.intp)
    best, lead = usual.copy(), np.zeros(usual.shape)
    for fold, step in cancel.steps(range(FOLDS)):
        test, train = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        # The added 1 is an intercept.
        system = similarities[np.ix_(train, train)] + 1
        system[np.diag_indices(len(train))] += penalty
        # SciPy's factorisation would hold the interpreter's lock, and so stall the window.
        factor = run_interruptibly(partial(np.linalg.cholesky, system), step.check).T, False
        across = similarities[np.ix_(test, train)] + 1
        for at, target in enumerate(step.between(targets)):
            truth = target.of_row[train, None] == np.arange(len(target.answers))
            shares = expectations[at].learnt_from(train)
            unexplained = (truth - shares[train]) * (target.of_row[train, None] != MISSING)
            weights = cho_solve(factor, unexplained.astype(system.dtype), check_finite=False)
            scores = shares[test] + across @ weights
            if target.known is None:
                usual[at, test] = target.counts.argmax()
            else:
                usual[at, test] = shares[test].argmax(axis=1)
                # An answer that is never seen with a row's label is ruled out.
                scores[shares[test] == 0] = -np.inf
            best[at, test] = scores.argmax(axis=1)
            fallback = scores[np.arange(len(test)), usual[at, test]]
            lead[at, test] = np.nan_to_num(scores, neginf=0).max(axis=1) - np.nan_to_num(fallback, neginf=0)
    return [_score(*each, folds, people) for each in zip(targets, usual, best, lead, strict=True)]


class Expectation:
    """How likely each answer is for each row, to an attacker who does not read the text."""

    def __init__(self, target: Target) -> None:
        self._present = target.of_row != MISSING
        self._truth = (target.of_row[:, None] == np.arange(len(target.answers))).astype(np.float32)
        known = np.zeros(len(target.of_row), np.intp) if target.known is None else target.known
        self._label = np.unique(known, return_inverse=True)[1]
        values = [
            (count, column, value)
            for column, codes in enumerate(target.shown)
            for value, count in zip(*np.unique(codes, return_counts=True), strict=True)
            if _FEWEST_SHOWING <= count < len(codes)
        ]
        flags = [target.shown[at] == value for _count, at, value in sorted(values)[-_MOST_SHOWN_VALUES:]]
        self._shown = np.array(flags, np.float32).reshape(len(flags), len(known)).T

    def learnt_from(self, rows: Codes) -> Floats:
        """The answers' shares among the rows with the same label, corrected by the other columns.

        A share is 0 only for an answer that is never seen with that label.
        """
        rows = rows[self._present.take(rows)]
        shares, shown = self._by_label(self._truth, rows), self._shown - self._by_label(self._shown, rows)
        system = shown[rows].T @ shown[rows] + _SHOWN_PENALTY * np.eye(shown.shape[1], dtype=np.float32)
        corrected = shares + shown @ np.linalg.solve(system, shown[rows].T @ (self._truth - shares)[rows])
        return np.where(shares > 0, np.clip(corrected, _LEAST_SHARE, 1 - _LEAST_SHARE), 0)

    def _by_label(self, values: NDArray[Any], rows: Codes) -> Floats:
        """For each row, the mean of the given rows that have its label, or else of them all."""
        from scipy import sparse

        size = self._label.max() + 1
        members = sparse.csr_array((np.ones(len(rows)), (self._label[rows], rows)), (size, len(values)))
        sums, counts = members @ values, members.sum(axis=1)
        sums[counts == 0], counts[counts == 0] = sums.sum(axis=0), max(len(rows), 1)
        means: Floats = (sums / counts[:, None]).astype(np.float32)
        return means[self._label]


def _score(target: Target, usual: Codes, best: Codes, lead: Floats, folds: Codes, people: Codes) -> Score:
    scored = target.of_row != MISSING
    by_lead = np.array([np.where(lead >= least, best, usual) == target.of_row for least in _LEADS])
    # Each fold's caution is the one that did best on the other folds.
    chosen = np.array([by_lead[:, folds != fold].sum(axis=1).argmax() for fold in range(FOLDS)])
    right = by_lead[chosen.take(folds), np.arange(len(folds))]
    return Score.of(right[scored], (usual == target.of_row)[scored], people[scored], list(by_lead[:, scored]))
