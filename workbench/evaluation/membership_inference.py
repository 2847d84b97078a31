"""Membership inference: telling the rows that a model learnt from by how sure it is of them.

The loss attack of Yeom, Giacomelli, Fredrikson and Jha (2018), judged at a low false-positive rate as well as
on average, as Carlini and others urge in "Membership Inference Attacks From First Principles" (2022).
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.data.grouping import Codes, Floats
from workbench.evaluation.auc import auc
from workbench.evaluation.confidence_intervals import Estimate, difference, exceeds, wilson_interval

FALSE_POSITIVES = 0.01
# An attack gives people away if it avoids this share of the errors that guessing makes: an AUC of 0.55.
TELLING_GAIN = 0.1
_LEAST_PROBABILITY = 1e-6


@dataclass(frozen=True)
class MembershipAttack:
    # The chance that a member scores above an outsider. A coin gives 0.5.
    auc: Estimate
    # The share of members caught when 1 % of outsiders are accused. None with fewer than 100 outsiders.
    true_positive_rate: Estimate | None


CHANCE = MembershipAttack(Estimate.exactly(0.5), Estimate.exactly(FALSE_POSITIVES))


@dataclass(frozen=True)
class MembershipInference:
    attack: MembershipAttack
    # The same attack on a model that saw none of these rows.
    baseline: MembershipAttack

    @property
    def leaks(self) -> bool:
        """Whether the attack gains much over both its baseline and a coin. False proves nothing."""
        return self.leaks_among(1)

    def leaks_among(self, comparisons: int) -> bool:
        """The same for one of several groups, of which one would often seem to by chance."""
        return self.leaks_on_average(comparisons) or self._catches_some(comparisons)

    def leaks_on_average(self, comparisons: int = 1) -> bool:
        return all(
            exceeds(difference(self.attack.auc, other.auc), TELLING_GAIN * (1 - other.auc.value), comparisons)
            for other in (self.baseline, CHANCE)
        )

    @property
    def has_an_edge(self) -> bool:
        """Whether the AUC beats both by more than chance explains, however little that is."""
        return all(exceeds(difference(self.attack.auc, other.auc), 0) for other in (self.baseline, CHANCE))

    def _catches_some(self, comparisons: int) -> bool:
        """Whether at least twice as many members are caught as outsiders are accused."""
        ours = self.attack.true_positive_rate
        return all(
            ours and theirs and exceeds(difference(ours, theirs), FALSE_POSITIVES, comparisons)
            for theirs in (self.baseline.true_positive_rate, CHANCE.true_positive_rate)
        )


def confidence(probabilities: Floats, truth: Codes) -> Floats:
    """Each row's score: the log-probability that the model gives to its true class."""
    return np.asarray(np.log(np.maximum(probabilities[np.arange(len(truth)), truth], _LEAST_PROBABILITY)))


def membership(
    members: Floats, outsiders: Floats, baseline: tuple[Floats, Floats] | None = None, clustering: float = 1
) -> MembershipInference:
    """Runs the attack on the scores, of which a higher one says "member".

    `baseline` is the same rows' scores from a model that saw none of them; without it the baseline is a coin.
    `clustering` is the `design_effect` of people with several rows.
    """
    return MembershipInference(
        attack(members, outsiders, clustering), attack(*baseline, clustering) if baseline else CHANCE
    )


def attack(members: Floats, outsiders: Floats, clustering: float = 1) -> MembershipAttack:
    members, outsiders = np.sort(members), np.sort(outsiders)
    return MembershipAttack(
        auc(members, outsiders, clustering),
        _true_positive_rate(members, outsiders, clustering)
        if len(outsiders) * FALSE_POSITIVES >= 1
        else None,
    )


def _true_positive_rate(members: Floats, outsiders: Floats, clustering: float) -> Estimate:
    def caught_at(rate: float) -> float:
        """Rows that tie at the threshold are accused at random, so a constant score catches `rate`."""
        accused = rate * len(outsiders)
        threshold = outsiders[-min(int(accused) + 1, len(outsiders))]
        over, tied = (outsiders > threshold).sum(), (outsiders == threshold).sum()
        return float((members > threshold).mean() + (members == threshold).mean() * (accused - over) / tied)

    # Both the members and the threshold, which is set on the outsiders, are a sample.
    rate = wilson_interval(FALSE_POSITIVES, len(outsiders) / clustering)
    caught = wilson_interval(min(caught_at(rate.value), 1.0), len(members) / clustering)
    down = math.hypot(caught.value - caught.low, caught.value - caught_at(rate.low))
    up = math.hypot(caught.high - caught.value, caught_at(rate.high) - caught.value)
    return Estimate(caught.value, max(caught.value - down, 0.0), min(caught.value + up, 1.0))
