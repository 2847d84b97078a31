"""Draws all published noise, with OpenDP. It takes no seed, and is shown only once it is in the ledger."""

from functools import cache, lru_cache
from typing import Any

import numpy as np

from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Counts
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.project.settings.query import NoiseKind

_DRAWN_AT_ONCE = 2_000


@lru_cache(maxsize=16)
def noise_measurement(additive: AdditiveNoise) -> Any:
    """OpenDP's measurement that adds noise to a vector of whole numbers."""
    measurements, metrics, _measures, vectors = _opendp()
    if additive.noise is NoiseKind.LAPLACE:
        return measurements.make_laplace(vectors, metrics.l1_distance(T="i64"), additive.steps)
    return measurements.make_gaussian(vectors, metrics.l2_distance(T="f64"), additive.steps)


def noisy_min(scale: float, *, monotonic: bool) -> Any:
    """The measurement that picks the lowest score. A new row moves `monotonic` scores all one way."""
    measurements, metrics, measures, vectors = _opendp()
    metric = metrics.linf_distance(T="i64", monotonic=monotonic)
    return measurements.make_noisy_max(vectors, metric, measures.max_divergence(), scale, negate=True)


def noisy_max(scale: float, beside: NoiseKind) -> Any:
    """The measurement that picks the highest score, accounted like the noise `beside`: in pure ε or zCDP."""
    measurements, metrics, measures, vectors = _opendp()
    measure = (
        measures.max_divergence if beside is NoiseKind.LAPLACE else measures.zero_concentrated_divergence
    )
    return measurements.make_noisy_max(vectors, metrics.linf_distance(T="i64"), measure(), scale)


def response_measurement(choices: int, truthful: float) -> Any:
    return _opendp()[0].make_randomized_response(list(range(choices)), truthful)


def noisy(values: Counts, additive: AdditiveNoise, cancel: TaskContext = NEVER) -> Counts:
    measurement, flat, drawn = noise_measurement(additive), values.ravel(), []
    for start in cancel.between(range(0, len(flat), _DRAWN_AT_ONCE)):
        drawn += measurement(flat[start : start + _DRAWN_AT_ONCE].tolist())
    return np.array(drawn, np.int64).reshape(values.shape)


@cache
def _opendp() -> tuple[Any, Any, Any, Any]:
    # OpenDP's prelude is avoided, since it loads scikit-learn.
    from opendp import domains, measurements, measures, metrics, mod

    mod.enable_features("contrib")
    return measurements, metrics, measures, domains.vector_domain(domains.atom_domain(T="i64"))
