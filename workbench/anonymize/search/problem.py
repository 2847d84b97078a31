"""The search problem, the score of a node, and the recoding that a method returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.anonymize.search.cache import Grouping, Node
from workbench.anonymize.search.lattice import Lattice
from workbench.data.grouping import Codes, Flags
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.household_suppression import HouseholdSuppression, suppress_households
from workbench.privacy.k_anonymity import KAnonymity
from workbench.privacy.model import ModelVerdict, PrivacyModel, judge_all, settle, together

# Losses closer than this are equal. It is far above rounding error and far below one cell's worth.
TIE = 1e-13
# Above any loss.
NO_RELEASE = 2.0


class Score(NamedTuple):
    # Infinite where the node does not meet the models within the suppression limit, or loses too much.
    loss: float
    # The loss that suppression is sure to add here and at every finer node; infinite past the limit.
    penalty: float
    # A lower bound on the rows that must be suppressed, here and at every finer node.
    must_suppress: int = 0
    suppressed: int = 0


@dataclass(frozen=True, eq=False)
class Recoding:
    """A method's result. Exactly one of `node`, `cut` and `cells` gives the step of each cell."""

    loss: float
    suppressed: int
    # Full-domain generalisation: a step for each column.
    node: Node | None = None
    # Subtree or sibling generalisation: a step for each column and value.
    cut: Sequence[Codes] | None = None
    # Local recoding: a step for each column and distinct tuple.
    cells: Sequence[Codes] | None = None
    # Proven: no choice of levels loses less.
    optimal: bool = False
    # No recoding that the method could choose loses less than this.
    lower_bound: float = 0.0
    # Whether the time limit or the user stopped the search, or it is still running.
    cut_short: bool = False
    seconds: float = 0.0
    # Where earlier groups are kept: how many of the suppressed rows are held back for that.
    held_back: int | None = None


@dataclass(frozen=True)
class SearchProblem:
    lattice: Lattice
    models: tuple[PrivacyModel, ...]
    suppression_limit: int

    @cached_property
    def k(self) -> int:
        return max((model.minimum for model in self.models if isinstance(model, KAnonymity)), default=0)

    @cached_property
    def most_rows(self) -> int:
        """The most rows that may be suppressed. At least one must be left."""
        return min(self.suppression_limit, self.lattice.rows - 1)

    def suppressed(self, classes: EquivalenceClasses, most_rows: int | None = None) -> Flags | None:
        """The classes to suppress, taking no account of households. None if they hold too many rows."""
        failing = judge_all(self.models, classes).failing
        return settle(self.models, classes, failing, self.most_rows if most_rows is None else most_rows)

    def suppressed_tuples(
        self, class_of_tuple: Codes, classes: EquivalenceClasses, most_rows: int | None = None
    ) -> Flags | None:
        """The tuples to suppress, whole households included. None if they hold too many rows."""
        if self.lattice.households:
            return self._whole_households(class_of_tuple, classes, most_rows).rows
        suppressed = self.suppressed(classes, most_rows)
        return None if suppressed is None else suppressed.take(class_of_tuple)

    def _whole_households(
        self, class_of_tuple: Codes, classes: EquivalenceClasses, most_rows: int | None = None
    ) -> HouseholdSuppression:
        tuples, households = self.lattice.tuples, self.lattice.households
        assert households
        most_rows = self.most_rows if most_rows is None else most_rows
        return suppress_households(self.models, tuples, households, class_of_tuple, classes, most_rows)

    def score(self, node: Node, most_loss: float = NO_RELEASE) -> Score:
        lattice, most_rows = self.lattice, self.most_rows
        grouping = lattice.grouping(node)
        classes = grouping.classes
        verdict, rows = self._verdict(grouping)
        if verdict is None:
            return Score(math.inf, math.inf, rows)
        # A row that must be suppressed has at least as much detail at a finer node, so costs no less.
        detail = lattice.detail(node, grouping)
        penalty = float((verdict.must_suppress * detail).sum())
        if verdict.at_least:
            penalty = max(penalty, verdict.at_least * float(detail[classes.sizes > 0].min()))
        penalty /= lattice.rows
        base = lattice.base_loss(node)
        if base + penalty > most_loss + 2 * TIE:
            return Score(math.inf, penalty, rows)
        if lattice.households:
            return self._score_households(node, grouping, penalty)
        suppressed = settle(self.models, classes, verdict.failing, most_rows)
        if suppressed is None:
            return Score(math.inf, penalty, rows)
        gone = classes.sizes * suppressed
        return Score(base + float((gone * detail).sum()) / lattice.rows, penalty, rows, int(gone.sum()))

    def _score_households(self, node: Node, grouping: Grouping, penalty: float) -> Score:
        """`penalty` is that of the classes alone, which suppressing whole households can only raise."""
        lattice = self.lattice
        class_of_tuple = lattice.class_of_tuple(node, grouping)
        gone, certain = self._whole_households(class_of_tuple, grouping.classes)
        if (must := int(np.count_nonzero(certain))) > self.most_rows:
            return Score(math.inf, math.inf, must)

        def cost(rows: Flags) -> float:
            return float(lattice.detail(node, grouping).take(class_of_tuple[rows]).sum()) / lattice.rows

        penalty = max(penalty, cost(certain))
        if gone is None:
            return Score(math.inf, penalty, must)
        return Score(lattice.base_loss(node) + cost(gone), penalty, must, int(np.count_nonzero(gone)))

    def _verdict(self, grouping: Grouping) -> tuple[ModelVerdict | None, int]:
        """The verdict, or None if too many rows must be suppressed; and a lower bound on those rows.

        Only the models that changed since last time are judged. The bound steers the search of a huge
        lattice, so the models are asked in one order, whichever of them are cached.
        """
        most_rows, under = self.most_rows, grouping.rows_under
        if (rows := under[min(self.k, len(under) - 1)]) > most_rows:
            return None, rows
        ids, known = self._ids, grouping.verdicts
        for place in reversed(range(len(self.models))):
            if place not in known or known[place][0] != ids[place]:
                verdict = self.models[place].judge(grouping.classes)
                known[place] = ids[place], verdict, max(int(verdict.must_suppress.sum()), verdict.at_least)
            if (rows := max(rows, known[place][2])) > most_rows:
                return None, rows
        verdict = together(known[place][1] for place in range(len(self.models)))
        if len(self.models) > 1:
            rows = max(rows, int(verdict.must_suppress.sum()))
        return None if rows > most_rows else verdict, rows

    @cached_property
    def _ids(self) -> list[int]:
        return self.lattice.cache.use_models(self.models)


class BestNodes:
    """The best nodes so far. Ties go to the lowest levels, so no result depends on earlier searches."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self.ranking: list[tuple[Node, Score]] = []
        # The loss that a node must not exceed to enter the ranking.
        self.loss = NO_RELEASE

    def offer(self, node: Node, score: Score) -> None:
        if score.loss > self.loss + TIE or any(node == other for other, _score in self.ranking):
            return
        ahead = sum(
            theirs.loss < score.loss - TIE or (theirs.loss <= score.loss + TIE and other < node)
            for other, theirs in self.ranking
        )
        self.ranking.insert(ahead, (node, score))
        del self.ranking[self.count :]
        if len(self.ranking) == self.count:
            self.loss = self.ranking[-1][1].loss

    def trade_with(self, other: "BestNodes") -> None:
        """Leaves both with the best of the two rankings."""
        for node, score in other.ranking:
            self.offer(node, score)
        other.ranking, other.loss = list(self.ranking), self.loss

    def recodings(self, lower_bound: float, *, cut_short: bool) -> list[Recoding]:
        """`lower_bound` holds for every node outside the ranking."""
        least = self.ranking[0][1].loss if self.ranking else 0.0
        return [
            Recoding(
                score.loss,
                score.suppressed,
                node,
                optimal=not cut_short and not place and lower_bound >= least - TIE,
                lower_bound=min(lower_bound, least),
                cut_short=cut_short,
            )
            for place, (node, score) in enumerate(self.ranking)
        ]
