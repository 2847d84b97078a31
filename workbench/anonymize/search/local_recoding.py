"""Local recoding and cell suppression: each row is released at the first node where its class passes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import product, starmap
from random import Random

import numpy as np
from numpy.typing import NDArray

from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.lattice import Lattice, moved
from workbench.anonymize.search.open_nodes import node_losses
from workbench.anonymize.search.problem import TIE, Recoding, SearchProblem
from workbench.anonymize.search.recoded_classes import recoded_at
from workbench.anonymize.search.search_budget import SearchBudget
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, totals
from workbench.privacy.average_risk import AverageRisk, average_risk
from workbench.privacy.individual_risk import HouseholdRisk, IndividualRisk
from workbench.privacy.k_anonymity import KAnonymity
from workbench.privacy.model import judge_all

# A larger lattice is swept along paths from its bottom to its top, which have about so many nodes.
_MOST_NODES_SWEPT = 20_000
_NODES_ON_PATHS = 3_000
# A sweep that is cut short still visits so many of the nodes ahead.
_LAST_NODES = 12
_KEYS_AT_ONCE = 2**16
# A table of every row's number at every level is quicker, as long as it is small.
_MOST_TERMS_LISTED = 2**22


def search_local(problem: SearchProblem, budget: SearchBudget, interim: Recoding | None) -> Recoding | None:
    """Sweeps the nodes from least loss to most. `interim` is shown meanwhile: half a sweep is no release."""
    # No class can hold more, and a larger number may not fit an array.
    beyond = problem.lattice.rows + 1
    k = min(problem.k, beyond)
    risk = min((model.maximum for model in problem.models if isinstance(model, AverageRisk)), default=1.0)
    risk = max(risk, 1 / beyond)
    each_class = [model for model in problem.models if not isinstance(model, AverageRisk | KAnonymity)]
    each_class += _risk_of_members(problem)
    nodes = _nodes(problem.lattice)
    while True:
        sweep = _Sweep(replace(problem, models=(KAnonymity(k), *each_class)), k)
        finished = sweep.run(nodes, budget, interim and replace(interim, cut_short=True))
        # Average risk cannot be judged class by class. A larger k lowers it, and k = 1 / risk meets it.
        excess = sweep.average_risk() / risk
        if excess <= 1 or k >= 1 / risk:
            return sweep.completed(problem, budget.cancel, cut_short=not finished)
        k = min(max(math.floor(k * excess), k + 1), math.ceil(1 / risk))


def _risk_of_members(problem: SearchProblem) -> Iterator[IndividualRisk]:
    """The sweep sees no households, so it holds each row to a risk that the largest one can bear."""
    lattice = problem.lattice
    for model in problem.models:
        if isinstance(model, HouseholdRisk) and (households := lattice.households):
            largest = int(totals(households.of_row, households.count, lattice.tuples.sizes).max())
            yield IndividualRisk(1 - (1 - model.maximum) ** (1 / largest))


class _Sweep:
    def __init__(self, problem: SearchProblem, k: int) -> None:
        self._problem, self._lattice, self._k = problem, problem.lattice, k
        self._waiting: Codes = np.arange(len(self._lattice.tuples))
        self._classes = self._lattice.tuples
        self._steps = np.tile(np.array(self._lattice.top, np.int8)[:, None], len(self._waiting))
        # Each tuple's class, numbered as they were formed.
        self._class_of = np.full(len(self._waiting), -1)
        self._formed = 0

    def run(self, nodes: Sequence[Node], budget: SearchBudget, interim: Recoding | None) -> bool:
        """Places the rows, and returns whether the sweep reached the last node in time."""
        prefilter, position = HashPrefilter(self._lattice, self._k), 0
        filtered = None
        while position < len(nodes) and len(self._waiting):
            if budget.spent(position / len(nodes)):
                for last in np.unique(np.linspace(position, len(nodes) - 1, _LAST_NODES).astype(int)):
                    budget.spent()
                    self._place(nodes[last])
                return False
            if filtered is not self._waiting:
                prefilter.set_rows(filtered := self._waiting)
            batch = nodes[position : position + prefilter.batch]
            position += len(batch)
            for node in prefilter.candidates(batch):
                budget.cancel.check()
                self._place(node)
            budget.report(lambda: interim)
        return True

    def average_risk(self) -> float:
        classes = self._lattice.tuples.merged(self._class_of + 1, self._formed + 1)
        return average_risk(classes.sizes[1:], classes.headcounts[1:]) if self._formed else 0.0

    def completed(self, problem: SearchProblem, cancel: TaskContext, *, cut_short: bool) -> Recoding | None:
        """The rows left over are suppressed. If they are too many, the last classes join them at the top.

        With households, a few rows left over take many along, so it may pay to go on until none is left.
        """
        top = np.array(self._lattice.top, np.int8)[:, None]
        best: Recoding | None = None
        for dissolved in _growing(self._formed):
            steps = list(np.where(self._class_of >= self._formed - dissolved, top, self._steps))
            if recoded := recoded_at(problem, steps, cancel):
                if best is None or recoded.loss < best.loss - TIE:
                    best = Recoding(recoded.loss, recoded.rows_suppressed, cells=steps, cut_short=cut_short)
                if not (self._lattice.households and recoded.rows_suppressed):
                    break
        return best

    def _place(self, node: Node) -> None:
        if not len(self._waiting):
            return
        new_class, count = self._lattice.group(node, self._waiting)
        large = totals(new_class, count, self._classes.sizes) >= self._k
        if not large.any():
            return
        passing = ~judge_all(self._problem.models, self._classes.merged(new_class, count)).failing
        placed = passing.take(new_class)
        tuples = self._waiting[placed]
        if not len(tuples):
            return
        self._steps[:, tuples] = np.array(node, np.int8)[:, None]
        self._class_of[tuples] = self._formed - 1 + np.cumsum(passing).take(new_class[placed])
        self._formed += int(passing.sum())
        self._waiting, self._classes = self._waiting[~placed], self._classes.only(~placed)


def _growing(most: int) -> Iterator[int]:
    count = 0
    while count < most:
        yield count
        count += count // 4 + 1
    yield most


def _nodes(lattice: Lattice) -> list[Node]:
    """The nodes to sweep, from least loss to most."""
    if lattice.size > _MOST_NODES_SWEPT:
        return sorted(_on_paths(lattice), key=lambda node: (lattice.base_loss(node), node))
    nodes = list(product(*map(range, lattice.shape)))
    order = np.argsort(np.round(node_losses(lattice.level_losses) / (1000 * TIE)), kind="stable")
    return [nodes[position] for position in order.tolist()]


def _on_paths(lattice: Lattice) -> set[Node]:
    """The nodes on random paths to the top, which favour steps that hide many bits for little loss."""
    random, nodes = Random(0), {lattice.top}
    losses, bits = lattice.level_losses, lattice.level_entropies
    for _path in range(_NODES_ON_PATHS // sum(lattice.top) + 1):
        node = (0,) * len(lattice.top)
        bias = [random.lognormvariate(0, 0.5) for _column in node]
        while node != lattice.top:
            nodes.add(node)
            worth = {
                c: bias[c] * (bits[c][s] - bits[c][s + 1] + 1e-3) / (losses[c][s + 1] - losses[c][s] + 1e-6)
                for c, s in enumerate(node)
                if s < lattice.top[c]
            }
            node = moved(node, max(worth, key=worth.__getitem__), +1)
    return nodes


class HashPrefilter:
    """Finds the few nodes at which the rows still waiting may form a class of k.

    A row's key at a node is a sum of random numbers, one for each of its labels. Rows of one class share a
    key, so every class of k shows as k equal keys once sorted. A collision costs only a needless evaluation.
    """

    def __init__(self, lattice: Lattice, k: int) -> None:
        self._k, random = k, np.random.default_rng(0)
        self._numbers = [
            [random.integers(2**32, size=radix, dtype=np.uint32) for radix in dimension.radices]
            for dimension in lattice.dimensions
        ]
        self._lattice = lattice
        self._firsts = np.cumsum([0, *lattice.shape[:-1]])

    def set_rows(self, tuples: Codes) -> None:
        self._rows = np.repeat(tuples, np.minimum(self._lattice.tuples.sizes.take(tuples), self._k))
        self._terms = None
        if len(self._rows) * sum(self._lattice.shape) <= _MOST_TERMS_LISTED:
            shape = enumerate(self._lattice.shape)
            self._terms = np.array([self._term(c, step) for c, steps in shape for step in range(steps)])

    @property
    def batch(self) -> int:
        """How many nodes to filter at once."""
        return _KEYS_AT_ONCE // max(len(self._rows), 1) + 1

    def candidates(self, nodes: Sequence[Node]) -> list[Node]:
        rows = len(self._rows)
        if rows < self._k:
            return []
        keys = self._keys(nodes)
        keys.sort(axis=1)
        found = (keys[:, self._k - 1 :] == keys[:, : rows - self._k + 1]).any(axis=1)
        return [nodes[position] for position in found.nonzero()[0].tolist()]

    def _keys(self, nodes: Sequence[Node]) -> Codes:
        if self._terms is None:
            return np.array([reduce(np.add, starmap(self._term, enumerate(node))) for node in nodes])
        first, *others = (np.array(nodes) + self._firsts).T
        keys: NDArray[np.uint32] = self._terms.take(first, axis=0)
        for terms in others:
            keys += self._terms.take(terms, axis=0)
        return keys

    def _term(self, column: int, step: int) -> Codes:
        return self._numbers[column][step].take(self._lattice.labels[column][step].take(self._rows))
