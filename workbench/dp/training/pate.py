"""PATE: private teacher models label some public rows by a noisy vote, and a student learns from those alone.

Papernot et al., "Semi-supervised Knowledge Transfer for Deep Learning from Private Training Data" (2017) with
Laplace noise, and "Scalable Private Learning with PATE" (2018) with Gaussian. It assumes only that one unit
changes one teacher. That moves one vote on each question: 2 in L1 and √2 in L2. The accounting is the
data-independent one, since the papers' tighter ε depends on the rows. The public table is not protected.
"""

import math
from dataclasses import dataclass

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts, Floats, totals
from workbench.dp.noise_distributions import AdditiveNoise, usual_noise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import Sensitivity
from workbench.dp.training.encoding import FeatureEncoding
from workbench.dp.training.examples import Examples, FeatureRows
from workbench.dp.training.logistic import LogisticObjective, by_class, chances, one_hot
from workbench.dp.training.noise import TrainingNoise, noisy_count, row_count_noise
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind

# As many rows are labelled as keep the noise of a count below this share of the teachers.
_NOISE_SHARE = 0.3
_LEAST_QUESTIONS, _MOST_QUESTIONS = 10, 5_000
_STUDENT_PENALTY = 1.0
ROWS_A_TEACHER = 40
_LEAST_TEACHERS, _MOST_TEACHERS, _MOST_WEIGHTS = 10, 2_000, 4_000_000
_STEPS, _PENALTY, _MOMENTUM = 40, 0.3, 0.8


@dataclass(frozen=True)
class Pate:
    encoding: FeatureEncoding
    unit: PrivacyUnit
    public: FeatureRows
    counting: AdditiveNoise
    voting: Budget

    @classmethod
    def calibrated(
        cls, encoding: FeatureEncoding, unit: PrivacyUnit, cost: Budget, public: FeatureRows
    ) -> "Pate":
        return cls(encoding, unit, public, *row_count_noise(unit, cost))

    def train(self, examples: Examples, source: TrainingNoise, cancel: TaskContext) -> Floats:
        rows = noisy_count(len(examples.rows), self.counting, source, cancel)
        classes = len(self.encoding.classes)
        teachers = teachers_for(rows, self.encoding, self.unit)
        shuffled = np.argsort(source.integers(2**31, len(self.public)))
        questions = self.public.take(shuffled[: self._affordable(teachers)])
        counts = votes(
            examples, assign_teachers(examples, teachers, source), teachers, questions, classes, cancel
        )
        labels = source.noisy(counts, vote_noise(len(questions), self.voting), cancel).argmax(axis=1)
        return LogisticObjective(questions, one_hot(labels, classes), _STUDENT_PENALTY).minimum(cancel)

    def _affordable(self, teachers: int) -> int:
        one = vote_noise(1, self.voting)
        room = _NOISE_SHARE * teachers / one.deviation
        return min(
            max(int(room**2 if one.noise is NoiseKind.GAUSSIAN else room), _LEAST_QUESTIONS), _MOST_QUESTIONS
        )


def teachers_for(noisy_rows: int, encoding: FeatureEncoding, unit: PrivacyUnit) -> int:
    wanted = noisy_rows // max(ROWS_A_TEACHER, unit.most_rows)
    return max(min(wanted, _MOST_TEACHERS, _MOST_WEIGHTS // encoding.weights), _LEAST_TEACHERS)


def vote_noise(questions: int, cost: Budget) -> AdditiveNoise:
    return AdditiveNoise.calibrated(
        usual_noise(cost), Sensitivity(2 * questions, math.sqrt(2 * questions)), cost
    )


def assign_teachers(examples: Examples, teachers: int, source: TrainingNoise) -> Codes:
    """Each row's teacher. Units draw theirs at random: dealt in turn, one more would move all after it."""
    return source.integers(teachers, examples.units)[examples.owners]


def votes(
    examples: Examples,
    teacher: Codes,
    teachers: int,
    questions: FeatureRows,
    classes: int,
    cancel: TaskContext,
) -> Counts:
    """The true number of teachers that give each class to each question. One with no rows abstains."""
    features, active = examples.rows.features, examples.rows.active
    # Side by side in one matrix, each teacher with features of its own. The steps are fixed, since a
    # shared rule for stopping would let one teacher's rows reach the others.
    matrix = FeatureRows(examples.rows.cells + teacher[:, None] * features, teachers * features).matrix
    targets = one_hot(examples.labels, classes)
    curvature = (matrix.T @ np.ones((len(targets), 1))) * active / (4 if classes == 2 else 2) + _PENALTY
    weights = ahead = np.zeros((teachers * features, targets.shape[1]))
    for step in range(_STEPS):
        cancel.check(step / _STEPS)
        gradient = matrix.T @ (chances(matrix @ ahead) - targets) + _PENALTY * ahead
        before, weights = weights, ahead - gradient / curvature
        ahead = weights + _MOMENTUM * (weights - before)
    counts, asked = np.zeros((len(questions), classes), np.int64), np.arange(len(questions))
    for own in cancel.between(weights.reshape(teachers, features, -1)[totals(teacher, teachers) > 0]):
        counts[asked, by_class(questions.matrix @ own).argmax(axis=1)] += 1
    return counts
