"""What every privacy model provides, and what a set of them suppresses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Counts, Flags
from workbench.errors import UnmetError
from workbench.privacy.classes import Classes

TOLERANCE = 1e-9


@dataclass(frozen=True)
class Verdict:
    """A model's view of some classes.

    `doomed` counts, for each class, rows that must go however the class is split. The search prunes by
    it, so it may understate but never overstate.
    """

    failing: Flags
    doomed: Counts


class Model:
    """Subclasses are frozen dataclasses."""

    def judge(self, classes: Classes) -> Verdict:
        """Against the input table."""
        raise NotImplementedError

    def failing_among(self, classes: Classes, kept: Flags) -> Flags | None:
        """Against what remains of the table. None for a model that looks at one class at a time."""
        return None

    def obstacle(self, whole_table: Classes) -> UnmetError:
        """Why even the whole table as one class fails, and the nearest setting that works."""
        raise NotImplementedError


def judge_all(models: Sequence[Model], classes: Classes) -> Verdict:
    verdict, *others = (model.judge(classes) for model in models)
    for other in others:
        verdict = Verdict(verdict.failing | other.failing, np.maximum(verdict.doomed, other.doomed))
    return verdict


def settle(models: Sequence[Model], classes: Classes, failing: Flags, most_rows: int) -> Flags | None:
    """The classes to suppress: those `failing` against the input, then against what remains.

    None if that takes more than `most_rows` rows.
    """
    while (suppressed := int(classes.sizes @ failing)) <= most_rows:
        if not suppressed:
            return failing
        wider = failing
        for model in models:
            if (also := model.failing_among(classes, ~failing)) is not None:
                wider = wider | also
        if wider is failing or np.array_equal(wider, failing):
            return failing
        failing = wider
    return None
