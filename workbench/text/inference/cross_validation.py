"""Learns to guess from some people's texts, and scores the guesses on the other people's.

The learner is ridge regression on the texts' similarities. It has a closed form, so one factorisation serves
every column.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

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
            shares = _shares(target, truth, train)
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


def _shares(target: Target, truth: Flags, train: Codes) -> Floats:
    """For each row, the answers' shares among the training rows that show the same, or else among all."""
    known = np.zeros(len(target.of_row), np.intp) if target.known is None else target.known
    group = np.unique(known, return_inverse=True)[1]
    counts = np.zeros((group.max() + 1, truth.shape[1]))
    np.add.at(counts, group.take(train), truth)
    counts[~counts.any(axis=1)] = truth.sum(axis=0)
    shares: Floats = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return shares[group]


def _score(target: Target, usual: Codes, best: Codes, lead: Floats, folds: Codes, people: Codes) -> Score:
    scored = target.of_row != MISSING
    by_lead = np.array([np.where(lead >= least, best, usual) == target.of_row for least in _LEADS])
    # Each fold's caution is the one that did best on the other folds.
    chosen = np.array([by_lead[:, folds != fold].sum(axis=1).argmax() for fold in range(FOLDS)])
    right = by_lead[chosen.take(folds), np.arange(len(folds))]
    return Score.of(right[scored], (usual == target.of_row)[scored], people[scored], list(by_lead[:, scored]))
