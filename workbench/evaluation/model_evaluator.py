"""Trains a model on one variant of the table, then tests and attacks it, the same way for every variant."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from workbench.anonymize.anonymizer import Anonymizer
from workbench.core.errors import WorkbenchError
from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags, Floats
from workbench.evaluation.accuracy_and_fairness import (
    FEWEST_FOR_RATE,
    FEWEST_IN_GROUP,
    Scores,
    majority,
    score,
)
from workbench.evaluation.attribute_inference import AttributeInference, guess_attributes, rare_value_warnings
from workbench.evaluation.classifiers import Classifier
from workbench.evaluation.confidence_intervals import design_effect
from workbench.evaluation.dataset_variant import DatasetVariant, original_variant, subtable
from workbench.evaluation.membership_inference import confidence, membership
from workbench.evaluation.prediction_task import make_task
from workbench.evaluation.released_variant import released_variant
from workbench.evaluation.results import Evaluation, InferenceResults, VariantKind, VariantResult
from workbench.privacy.roles import Role
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import Settings

# The share of one variant's work that is done once it is made, and once its model is trained.
_MADE, _TRAINED = 0.4, 0.85


class _AttackResults(NamedTuple):
    """What the attacks make of each probe."""

    confidence: Floats
    guesses: dict[str, tuple[Codes, Flags]]


class ModelEvaluator:
    """Raises InputError where the target or the group cannot be used. One thread at a time may use it."""

    def __init__(self, prepared: PreparedTable, settings: Settings, cancel: TaskContext = NEVER) -> None:
        self.prepared, self.settings = prepared, settings
        self.task = task = make_task(prepared, settings, cancel)
        self.training = Anonymizer(subtable(prepared.table, task, task.train))
        self._is_member = np.arange(len(task.probes)) < len(task.members)
        self._sensitive = settings.columns_with_role(Role.SENSITIVE, prepared.table.names)
        self._clustering = design_effect(task.people_of(task.probes))
        self._majority = self._score(majority(task.truth[task.fit_rows], len(task.test), len(task.classes)))
        # The attacks' baseline: a model that knows the population, but none of the people under attack.
        population = original_variant(task, task.reference_rows)
        self._unseen = self._attack(population, *self._train(population, cancel))

    def original(self, cancel: TaskContext = NEVER) -> VariantResult:
        return self.evaluate_variant(
            VariantKind.ORIGINAL, lambda _cancel: original_variant(self.task, self.task.fit_rows), cancel
        )

    def release(self, settings: Settings, cancel: TaskContext = NEVER) -> VariantResult:
        """Evaluates a release. `settings` may differ from the evaluator's own in thresholds and method."""
        make = partial(released_variant, self.task, self.prepared, self.training, settings)
        return self.evaluate_variant(VariantKind.RELEASE, make, cancel)

    def evaluate_variant(
        self, kind: VariantKind, make: Callable[[TaskContext], DatasetVariant], cancel: TaskContext
    ) -> VariantResult:
        try:
            variant = make(cancel.subtask(0, _MADE))
        except WorkbenchError as error:
            return VariantResult(kind, explanation=replace(error.notice(), severity=Severity.WARNING))
        model, probabilities = self._train(variant, cancel.subtask(_MADE, _TRAINED))
        scores = self._score(probabilities[~self._is_member])
        cancel.check(_TRAINED)
        attacked, task = self._attack(variant, model, probabilities), self.task
        overall = self._leaks(attacked, np.ones(len(task.probes), np.bool_))
        groups = task.group.codes[task.probes] if task.group else None
        by_group = [self._leaks(attacked, np.asarray(groups == g)) for g in range(len(task.group_names))]
        cancel.check(1.0)
        notices = (*variant.notices, *self._remarks(scores))
        return VariantResult(kind, scores, overall, tuple(by_group), variant.description, notices)

    def evaluation(self, *results: VariantResult) -> Evaluation:
        task = self.task
        return Evaluation(
            self.settings.prediction,
            tuple(task.features),
            tuple(task.classes),
            task.classes[task.positive_class],
            len(task.train),
            len(task.test),
            task.people is not None,
            self._majority,
            results,
            (*task.notices, *self._small_groups(), *rare_value_warnings(task, self._sensitive)),
        )

    def _train(self, variant: DatasetVariant, cancel: TaskContext) -> tuple[Classifier, Floats]:
        model = Classifier(variant, len(self.task.classes), self.settings.prediction.model, cancel)
        return model, model.probabilities({name: f.probes for name, f in variant.features.items()})

    def _score(self, probabilities: Floats) -> Scores:
        task, rows = self.task, self.task.test
        groups, people = task.group.codes[rows] if task.group else None, task.people_of(rows)
        return score(
            task.truth[rows],
            probabilities,
            groups,
            task.group_names,
            positive_class=task.positive_class,
            people=people,
        )

    def _attack(self, variant: DatasetVariant, model: Classifier, probabilities: Floats) -> _AttackResults:
        task = self.task
        sure = confidence(probabilities, task.truth[task.probes])
        return _AttackResults(sure, guess_attributes(task, self._sensitive, variant, model, probabilities))

    def _leaks(self, attacked: _AttackResults, among: Flags) -> InferenceResults:
        """`among` are the probes that count."""
        inside, outside = among & self._is_member, among & ~self._is_member
        if min(inside.sum(), outside.sum()) < FEWEST_IN_GROUP:
            return InferenceResults()
        inferences = []
        for name, (some, right) in attacked.guesses.items():
            if min(inside[some].sum(), outside[some].sum()) >= FEWEST_IN_GROUP:
                ours, unseen = among[some], self._unseen.guesses[name][1]
                inferences.append(
                    AttributeInference.of(
                        name, right[ours], unseen[ours], inside[some][ours], self._clustering
                    )
                )
        sure, baseline = (
            (each.confidence[inside], each.confidence[outside]) for each in (attacked, self._unseen)
        )
        return InferenceResults(membership(*sure, baseline, self._clustering), tuple(inferences))

    def _remarks(self, scores: Scores) -> Iterator[Notice]:
        if not scores.learnt:
            message = _(
                "The model does no better than chance. "
                "Such a model can have small gaps and leak little, and still be of no use."
            )
            yield Notice(message, Severity.WARNING)

    def _small_groups(self) -> Iterator[Notice]:
        if (column := self.task.group) is None:
            return
        groups = self._majority.groups
        if small := [quoted(group.name) for group in groups if group.accuracy is None]:
            message = _(
                "Too small to judge, with fewer than {fewest} held-out rows: {groups}. Such a group gets no "
                "figure and is left out of the gaps, though it may be served worst."
            )
            yield Notice(message.format(fewest=FEWEST_IN_GROUP, groups=listing(small)), Severity.WARNING)
        if thin := [quoted(g.name) for g in groups if g.accuracy and g.balanced_accuracy is None]:
            message = _(
                "Fewer than {fewest} held-out rows have some value of {target} in: {groups}. Such a group "
                "gets no balanced accuracy, and is left out of the equalised odds gap for that value."
            )
            target = quoted(self.task.target.name)
            yield Notice(message.format(fewest=FEWEST_FOR_RATE, target=target, groups=listing(thin)))
        if self._majority.demographic_parity_gap is None:
            message = _("{name} has no two groups large enough to compare, so there are no gaps to show.")
            yield Notice(message.format(name=quoted(column.name)), Severity.WARNING)
