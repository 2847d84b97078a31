"""Refuses "public" texts that were taken from the private table, since the prompt would quote them.

The check is exact, and so lies outside ε: the guarantee holds between tables that pass it. No noisy test
could notice one copied text. Leaving such texts out would tell, by their absence, who is in the table.
"""

from collections.abc import Collection, Sequence

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags
from workbench.dp.training.prompt_plan import PromptPlan
from workbench.text.words import words_of

# Texts are compared by their runs of so many characters, which outlast a changed name or a misspelling.
_RUN = 8
# Two texts are alike if they share this much of the shorter one.
_SHARE = 0.5
# A few words turn up in a longer text by chance, so a text counts as having at least so many runs.
_FEWEST_RUNS = 48
# The tests are never quoted, and among a hundred some may be as plain as "No complaints".
_TESTS_BY_CHANCE = 0.1


def refuse_extract(plan: PromptPlan, private: Collection[str], cancel: TaskContext) -> None:
    alike = resembling([*plan.questions, *(test.text for test in plan.tests)], private, cancel)
    questions, tests = np.split(alike, [len(plan.questions)])
    if questions.any() or tests.sum() > _TESTS_BY_CHANCE * len(tests):
        message = _(
            "Some of the public texts are in the private table, or nearly so, and the prompt could quote "
            "them. Nothing was spent. Give texts from another source: deleting only the shared ones could "
            "show who is in the table."
        )
        raise InputError(message)


def resembling(public: Sequence[str], private: Collection[str], cancel: TaskContext) -> Flags:
    """Which of the public texts are like a private one, part of one, or hold one."""
    own = list(map(_runs, public))
    every, sizes = set[str]().union(*own), np.array(list(map(len, own)))
    alike = np.zeros(len(public), np.bool_)
    # Progress is not reported: it would give the number of rows.
    for runs in map(_runs, cancel.between(private)):
        shared = runs & every
        needed = _SHARE * np.clip(_FEWEST_RUNS, np.minimum(sizes, len(runs)), np.maximum(sizes, len(runs)))
        for place in np.flatnonzero(needed <= len(shared)).tolist():
            alike[place] |= len(shared & own[place]) >= needed[place]
    return alike


def _runs(text: str) -> set[str]:
    plain = " ".join(words_of(text)) or text
    return {plain[start : start + _RUN] for start in range(max(len(plain) - _RUN, 0) + 1)}
