"""The two methods that perturb a minimisation: its output, or its objective.

Output perturbation: noise on the weights that minimise the penalised loss.

Chaudhuri, Monteleoni and Sarwate, "Differentially Private Empirical Risk Minimization" (2011), Algorithm 1.
It assumes a convex, differentiable loss whose gradient has a norm of at most G, and a λ-strongly convex
penalty. Their bound 2G / (nλ) is for a mean and a replaced row. For a sum, each row that is added or removed
moves the minimum by G / λ, and n is not needed. Their noise is spherical, which OpenDP does not draw: here
it is Gaussian, or else Laplace for the L1 distance, which is at most √(weights) times the L2 one.

Objective perturbation: a random linear term, the tilt, is added to the loss before it is minimised.

Chaudhuri, Monteleoni and Sarwate (2011), Algorithm 2; on sums, Kifer, Smith and Thakurta, "Private Convex
Empirical Risk Minimization and High-dimensional Regression" (2012). It assumes a convex loss with a
continuous Hessian, and weights that are not constrained. Each minimum w comes from exactly one tilt,
b = −(gradient at w), so its density is b's times the Hessian's determinant, and ε pays for three things:

- One unit moves b by its rows' gradients. The papers draw a spherical b for their L2 norm. OpenDP draws each
  coordinate alone, so b is Laplace for their L1 norm, which is small because few features are 1.
- Its rows add a positive semi-definite E to a Hessian of at least λ, which multiplies the determinant by
  at most exp(trace(E) / λ). That holds for any number of classes, and for a replaced unit too.
- The proof is for the exact minimum. As in Iyengar et al., "Towards Practical Differentially Private Convex
  Optimization" (2019), the optimiser stops within a known distance of it, which a last noise covers.

The tilt is drawn in whole steps. Discrete Laplace noise is the difference of two exponentials, each rounded
down, so it lies within a step of a continuous draw, and that step is inside the optimiser's tolerance.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Floats
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.sensitivity import Sensitivity, rows_changed
from workbench.dp.training.encoding import FeatureEncoding
from workbench.dp.training.examples import Examples
from workbench.dp.training.logistic import LogisticObjective, curvature_bound, gradient_bound, one_hot
from workbench.dp.training.noise import WEIGHT_STEP, TrainingNoise, noisy_weights, weight_noise
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind

# The penalty is the one that leaves noise of this deviation in a row's score.
_SCORE_NOISE = 0.3
_TILT_SHARE, _CURVATURE_SHARE, _FINISH_SHARE = Fraction(88, 100), Fraction(10, 100), Fraction(2, 100)
# The least penalty, in scales of the tilt. It keeps a rare category's weight from following noise alone.
_LEAST_PENALTY = 3
# Covers the rounding of our arithmetic.
_MARGIN = 1 + 1e-9


@dataclass(frozen=True)
class OutputPerturbation:
    encoding: FeatureEncoding
    penalty: float
    noise: AdditiveNoise

    @classmethod
    def calibrated(cls, encoding: FeatureEncoding, unit: PrivacyUnit, cost: Budget) -> "OutputPerturbation":
        pull = rows_changed(unit) * gradient_bound(encoding).l2
        unpenalised = weight_noise(pull, encoding.weights, cost).deviation * math.sqrt(encoding.active)
        penalty = max(unpenalised / _SCORE_NOISE, 1)
        return cls(encoding, penalty, weight_noise(pull / penalty, encoding.weights, cost))

    def train(self, examples: Examples, source: TrainingNoise, cancel: TaskContext) -> Floats:
        targets = one_hot(examples.labels, len(self.encoding.classes))
        exact = LogisticObjective(examples.rows, targets, self.penalty).minimum(cancel)
        return noisy_weights(exact, self.noise, source, cancel)


@dataclass(frozen=True)
class ObjectivePerturbation:
    encoding: FeatureEncoding
    penalty: float
    tilt: AdditiveNoise
    finish: AdditiveNoise

    @classmethod
    def calibrated(
        cls, encoding: FeatureEncoding, unit: PrivacyUnit, cost: Budget
    ) -> "ObjectivePerturbation":
        bound, rows = gradient_bound(encoding), rows_changed(unit)
        needed = _MARGIN * unit.most_rows * curvature_bound(encoding) / (cost * _CURVATURE_SHARE).floats()[0]
        penalty = max(needed, _LEAST_PENALTY * rows * bound.l1 / (cost * _TILT_SHARE).floats()[0], 1)
        step = math.ldexp(WEIGHT_STEP, math.floor(math.log2(penalty)))
        moved = Sensitivity(rows * bound.l1 / step, rows * bound.l2 / step)
        tilt = AdditiveNoise.calibrated(NoiseKind.LAPLACE, moved, cost * _TILT_SHARE, step)
        return cls(encoding, penalty, tilt, weight_noise(0, encoding.weights, cost * _FINISH_SHARE))

    def train(self, examples: Examples, source: TrainingNoise, cancel: TaskContext) -> Floats:
        tilt = noisy_weights(
            np.zeros((self.encoding.features, self.encoding.outputs)), self.tilt, source, cancel
        )
        targets = one_hot(examples.labels, len(self.encoding.classes))
        near = LogisticObjective(examples.rows, targets, self.penalty, tilt).minimum(cancel)
        return noisy_weights(near, self.finish, source, cancel)
