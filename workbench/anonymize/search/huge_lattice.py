"""The search of a lattice too large to list: two local searches side by side, until neither gains.

One solves small boxes of nodes around the best by branch and bound, which does well where the models prune
well. The other descends greedily, which does better under models such as t-closeness. They trade their best
nodes after every round of a fixed length, so the result does not depend on which thread is quicker.
"""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import count, islice
from random import Random

from workbench.anonymize.search.block_bound import BlockBound
from workbench.anonymize.search.branch_and_bound import BranchAndBound
from workbench.anonymize.search.cache import Node
from workbench.anonymize.search.descents import descents
from workbench.anonymize.search.lattice import Lattice
from workbench.anonymize.search.open_nodes import NodeBox
from workbench.anonymize.search.problem import TIE, BestNodes, SearchProblem
from workbench.core.tasks import TaskContext, running

_FIRST_DESCENT = 100
_ROUND = 30
_CANCEL_SECONDS = 0.05
# The lower bound seldom comes near the loss, so it gets only one round in so many, on the descents' thread.
_ROUNDS_PER_BOUND = 8
# A box doubles after every few that brought nothing, and starts small again after a gain.
_FEWEST_BOX_NODES, _MOST_BOX_NODES, _BOXES_OF_A_SIZE = 2**8, 2**16, 4
_MOST_EVALUATIONS_A_BOX = 300
# The search ends after this long with no gain, or this share of its time limit if that is more. The time is
# reckoned from the work done, so that every computer gives the same release.
_PATIENCE_SECONDS, _PATIENCE_SHARE = 4.0, 1 / 15
_SECONDS_AN_EVALUATION, _SECONDS_A_TUPLE = 5e-4, 2e-8


class HugeLatticeSearch:
    def __init__(self, problem: SearchProblem, best: BestNodes, time_limit: float) -> None:
        self._problem, self._best = problem, best
        self._bound = BlockBound(problem)
        seconds_a_round = _ROUND * (_SECONDS_AN_EVALUATION + _SECONDS_A_TUPLE * len(problem.lattice.tuples))
        self._patience = max(_PATIENCE_SECONDS, _PATIENCE_SHARE * time_limit) / seconds_a_round

    @property
    def lower_bound(self) -> float:
        return self._bound.lower_bound

    def evaluations(self) -> Generator[None, None, None]:
        """Yields before each node evaluation of this thread."""
        best, theirs, their_task = self._best, BestNodes(self._best.count), TaskContext()
        descending = descents(replace(self._problem, lattice=self._problem.lattice.with_own_cache()), theirs)
        boxes, bounding = _boxes(self._problem, best), self._bound.evaluations()

        def one_round(work: Iterator[None]) -> None:
            with running(their_task):
                for _evaluation in islice(work, _ROUND):
                    their_task.check()

        for _evaluation in islice(descending, _FIRST_DESCENT):
            best.trade_with(theirs)
            yield
        last_gain, loss = 0, best.loss
        with ThreadPoolExecutor(1, "descents") as pool:
            try:
                for round_number in count():
                    best.trade_with(theirs)
                    if best.loss < loss - TIE:
                        last_gain, loss = round_number, best.loss
                    if self.lower_bound >= loss - TIE or round_number - last_gain > self._patience:
                        return
                    other = pool.submit(
                        one_round, descending if round_number % _ROUNDS_PER_BOUND else bounding
                    )
                    yield from islice(boxes, _ROUND)
                    while not wait([other], _CANCEL_SECONDS).done:
                        yield
                    other.result()
            finally:
                their_task.cancel()


def _boxes(problem: SearchProblem, best: BestNodes) -> Iterator[None]:
    """Searches one box after another around the best node. Yields before each node evaluation."""
    lattice, random, search = problem.lattice, Random(0), BranchAndBound(problem, best)
    fruitless = 0
    while True:
        yield
        loss, centre = best.loss, best.ranking[0][0] if best.ranking else lattice.top
        most_nodes = min(_FEWEST_BOX_NODES << fruitless // _BOXES_OF_A_SIZE, _MOST_BOX_NODES)
        box = _box_around(lattice, centre, most_nodes, random)
        yield from islice(search.evaluations_within(box), _MOST_EVALUATIONS_A_BOX)
        fruitless = 0 if best.loss < loss - TIE else fruitless + 1


def _box_around(lattice: Lattice, centre: Node, most_nodes: int, random: Random) -> NodeBox:
    """Widens columns at random, by up to two steps either way."""
    ranges, nodes = [range(step, step + 1) for step in centre], 1
    widenings = [(column, up) for column in range(len(centre)) for up in (False, True)] * 2
    random.shuffle(widenings)
    for column, up in widenings:
        now = ranges[column]
        wider = range(max(now.start - (not up), 0), min(now.stop + up, lattice.shape[column]))
        if (size := nodes // len(now) * len(wider)) <= most_nodes:
            ranges[column], nodes = wider, size
    return NodeBox(lattice.level_losses, ranges)
