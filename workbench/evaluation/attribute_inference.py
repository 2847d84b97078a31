"""Attribute inference: guessing a person's sensitive value from a model and the rest of their row.

The attack of Fredrikson and others, "Privacy in Pharmacogenetics" (2014). Its baseline is the same attack on
people whom the model never saw, as in the attribute advantage of Yeom and others (2018).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.i18n.translation import _, listing, percent, quoted
from workbench.core.notices import Notice, Severity
from workbench.data.grouping import Codes, Counts, Flags, Floats
from workbench.data.values.typed_column import TypedColumn
from workbench.evaluation.classifiers import Classifier
from workbench.evaluation.confidence_intervals import Estimate, difference, exceeds, wilson_interval
from workbench.evaluation.dataset_variant import DatasetVariant
from workbench.evaluation.membership_inference import TELLING_GAIN
from workbench.evaluation.prediction_task import PredictionTask, subsample

# The attacker tries the commonest values, each of which costs a prediction for every row.
_MOST_TRIED, _MOST_GUESSED = 20, 10_000


@dataclass(frozen=True)
class AttributeInference:
    """The attack's share of correct guesses for the model's members, and for people whom it never saw."""

    column: str
    members: Estimate
    baseline: Estimate
    # By how much the members are easier to guess anyway, for a model that saw none of them.
    prior_advantage: float

    @classmethod
    def of(
        cls, column: str, right: Flags, unseen: Flags, members: Flags, clustering: float
    ) -> "AttributeInference":
        """The flags tell the correct guesses, those of a model that saw nobody, and who is a member."""
        ours, theirs = (
            wilson_interval(float(r.mean()), len(r) / clustering) for r in (right[members], right[~members])
        )
        return cls(column, ours, theirs, float(unseen[members].mean() - unseen[~members].mean()))

    @property
    def advantage(self) -> Estimate:
        return difference(self.members, self.baseline)

    @property
    def leaks(self) -> bool:
        """Whether the attack does clearly and much better on members. False is no proof of privacy."""
        return self.leaks_among(1)

    def leaks_among(self, comparisons: int) -> bool:
        gain = difference(self.advantage, Estimate.exactly(max(self.prior_advantage, 0)))
        return exceeds(gain, TELLING_GAIN * (1 - self.baseline.value), comparisons)


def guess_attributes(
    task: PredictionTask,
    sensitive: Sequence[str],
    variant: DatasetVariant,
    model: Classifier,
    probabilities: Floats,
) -> dict[str, tuple[Codes, Flags]]:
    """For each sensitive column, or else for the target: the probes attacked, and which guesses are right."""
    everybody = np.arange(len(task.probes))
    some = subsample(everybody, _MOST_GUESSED)
    found = {
        n: (some, _correct_guesses(task, variant, model, n, some)) for n in sensitive if n in task.features
    }
    if not found or task.target.name in sensitive:
        found[task.target.name] = everybody, probabilities.argmax(axis=1) == task.truth[task.probes]
    return found


def rare_value_warnings(task: PredictionTask, sensitive: Sequence[str]) -> Iterator[Notice]:
    """Warns of the values that the attack never guesses, whose failure would pass for no leak."""
    untried = {
        quoted(column.name): 1
        - np.isin(column.codes[task.members], _candidate_values(task, column)[0]).mean()
        for column in (task.features[name] for name in sensitive if name in task.features)
        if column.distinct > _MOST_TRIED
    }
    if untried:
        message = _(
            "The attack on {names} tries only the {most} commonest values. It says nothing of the rows with "
            "a rarer one (up to {share}), which a model may give away most easily."
        )
        share = percent(float(max(untried.values())))
        yield Notice(message.format(names=listing(untried), most=_MOST_TRIED, share=share), Severity.WARNING)


def _candidate_values(task: PredictionTask, column: TypedColumn) -> tuple[Codes, Counts]:
    """The values to try, and their counts in the reference rows, so that the prior favours no member."""
    prior = np.bincount(column.codes[task.reference_rows], minlength=column.distinct)
    tried = np.argsort(-prior, kind="stable")[:_MOST_TRIED]
    return tried, prior[tried]


def _correct_guesses(
    task: PredictionTask, variant: DatasetVariant, model: Classifier, name: str, among: Codes
) -> Flags:
    """Whether the attack guesses the column correctly, for the probes at the positions `among`.

    It guesses the likeliest value, by how common that is and how well it makes the model predict the true
    class.
    """
    column, of_value = task.features[name], variant.features[name].of_value
    if of_value is None:
        raise AssertionError("a sensitive column is never recoded by the rest of its row")
    rows = task.probes[among]
    tried, priors = _candidate_values(task, column)
    known = {other: feature.probes[among] for other, feature in variant.features.items()}
    likelihoods = []
    for value, prior in zip(tried, priors, strict=True):
        probabilities = model.probabilities({**known, name: np.full(len(rows), of_value[value])})
        likelihoods.append(prior * probabilities[np.arange(len(rows)), task.truth[rows]])
    return np.asarray(tried[np.argmax(likelihoods, axis=0)] == column.codes[rows])
