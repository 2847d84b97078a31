"""Simulates private training on one table, split into training and test rows, and attacks the model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, number, quoted
from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Floats
from workbench.dp import domain
from workbench.dp.domain import has_public_domain
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.simulation.inferred_domains import infer_domains, infer_synthesis_domains
from workbench.dp.synthetic.plan import released_columns, with_only_columns
from workbench.dp.training.encoding import MOST_CLASSES, FeatureEncoding, encoding_for
from workbench.dp.training.examples import Examples, all_examples, training_rows
from workbench.dp.training.logistic import LogisticObjective, one_hot, probabilities
from workbench.dp.training.methods import TrainingMethod
from workbench.evaluation.accuracy_and_fairness import FEWEST_IN_GROUP, Scores, majority, score
from workbench.evaluation.confidence_intervals import design_effect
from workbench.evaluation.membership_inference import MembershipInference, confidence, membership
from workbench.evaluation.private_training.simulated_noise import SimulatedTrainingNoise
from workbench.evaluation.train_test_split import hold_out
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import Query, Statistic
from workbench.project.settings.settings import Settings

_FEWEST_ROWS = 100
# Of PATE's training rows, this share stands for its public table, and its teachers never see it.
_PUBLIC_SHARE = 0.1
# As in scikit-learn's logistic regression.
_USUAL_PENALTY = 1.0


@dataclass(frozen=True)
class TrainingResult:
    scores: Scores
    membership: MembershipInference
    # What the attack saw: the `confidence` of each training row, and of each test row.
    confidences: tuple[Floats, Floats] = field(compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class TrainingSimulator:
    encoding: FeatureEncoding
    unit: PrivacyUnit
    train: Examples
    test: Examples
    # Each test row's position in `group_names`.
    groups: Codes | None
    group_names: tuple[str, ...]
    notices: tuple[Notice, ...]

    def baseline(self) -> Scores:
        return self._scores(majority(self.train.labels, len(self.test.rows), len(self.encoding.classes)))

    def non_private(self, cancel: TaskContext = NEVER, penalty: float = _USUAL_PENALTY) -> TrainingResult:
        """Trains with no noise. A `penalty` near 0 lets the model overfit."""
        targets = one_hot(self.train.labels, len(self.encoding.classes))
        return self._evaluate(
            LogisticObjective(self.train.rows, targets, penalty).minimum(cancel), self.train
        )

    def private(
        self, method: TrainingMethod, budget: Budget, seed: Sequence[int], cancel: TaskContext = NEVER
    ) -> TrainingResult:
        members, public = self.train, None
        if method is TrainingMethod.PATE:
            kept, aside = hold_out(members.labels, members.owners, _PUBLIC_SHARE)
            members, public = members.take(kept), members.rows.take(aside)
        unit = method.unit(self.unit, self.encoding.target)
        trainer = method.calibrated(self.encoding, unit, method.cost(budget), public)
        return self._evaluate(
            trainer.train(members, SimulatedTrainingNoise(np.random.default_rng(seed)), cancel), members
        )

    def _evaluate(self, weights: Floats, members: Examples) -> TrainingResult:
        inside, outside = (probabilities(side.rows, weights) for side in (members, self.test))
        sure = confidence(inside, members.labels), confidence(outside, self.test.labels)
        return TrainingResult(
            self._scores(outside),
            membership(*sure, clustering=design_effect(self.test.owners)),
            sure,
        )

    def _scores(self, likelihoods: Floats) -> Scores:
        return score(self.test.labels, likelihoods, self.groups, self.group_names, people=self.test.owners)


def make_simulator(
    prepared: PreparedTable,
    settings: Settings,
    target: str,
    group: str | None = None,
    columns: Sequence[str] = (),
    cancel: TaskContext = NEVER,
) -> TrainingSimulator:
    """Uses the columns that publishing would. Only if there are none are domains taken from the data."""
    table = prepared.table
    table.column(target)
    stated = has_public_domain(settings, target)
    settings, notices = infer_domains(prepared, settings, Query(Statistic.HISTOGRAM, target))
    if not stated:
        _check_classes(len(domain.labels_of(settings, target)) - 1, target)
    others = [name for name in released_columns(settings) if name != target]
    if columns or not any(has_public_domain(settings, name) for name in others):
        settings, more = infer_synthesis_domains(prepared, with_only_columns(settings, columns or others))
        notices += more
    encoding, unit = encoding_for(settings, target, columns), PrivacyUnit.of(settings)
    counted = np.flatnonzero(training_rows(table, settings, encoding, unit))
    examples = all_examples(table, settings, encoding, cancel).take(counted)
    _check_examples(examples, target)
    train, test = hold_out(examples.labels, examples.owners)
    groups, names = None, ()
    if group is not None:
        table.column(group)
        cells = domain.cells(
            table, infer_domains(prepared, settings, Query(Statistic.HISTOGRAM, group))[0], group
        )
        found, groups = np.unique(cells.codes[counted[test]], return_inverse=True)
        names = tuple(cells.labels[code] for code in found)
        if (np.bincount(groups) < FEWEST_IN_GROUP).any():
            message = _(
                "A group with fewer than {count} held-out rows is too small to judge, and enters no gap."
            )
            notices.append(Notice(message.format(count=FEWEST_IN_GROUP)))
    said = (*notices, *encoding.notices())
    return TrainingSimulator(encoding, unit, examples.take(train), examples.take(test), groups, names, said)


def _check_examples(examples: Examples, target: str) -> None:
    if (count := len(np.unique(examples.owners))) < _FEWEST_ROWS:
        message = _(
            "Only {count} rows or people have a listed value of {name}, and a comparison needs {least}. "
            "Check its public categories, or choose another target."
        )
        raise InputError(message.format(count=number(count), name=quoted(target), least=_FEWEST_ROWS))
    _check_classes(len(np.unique(examples.labels)), target)


def _check_classes(count: int, target: str) -> None:
    if count < 2:
        message = _("All rows have the same {name}, so there is nothing to predict. Choose another target.")
        raise InputError(message.format(name=quoted(target)))
    if count > MOST_CLASSES:
        message = _(
            "{name} has more than {most} values, which is too many to predict. Choose another target."
        )
        raise InputError(message.format(name=quoted(target), most=MOST_CLASSES))
