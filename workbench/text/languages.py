"""Tells the language of each sentence."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from workbench.core.interruptible import run_interruptibly
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags
from workbench.text.words import Words

# By how much, as a log-likelihood, a language must lead. A few words fit many languages.
_CLEAR_LEAD = 6.0


def languages_of(
    words: Words, telling: Flags, expected: Collection[str], cancel: TaskContext
) -> NDArray[np.str_]:
    """For each use of a word, the code of its sentence's language, or "" if that is none of the `expected`.

    Only the `telling` uses are judged, since a name or a number has no language.
    """
    from py3langid import rank

    # The first call loads the library's model.
    run_interruptibly(lambda: rank("a"), cancel.check)
    codes, spellings = np.array(["", *expected]), [each.lower() for each in words.spellings]
    bounds = [*np.flatnonzero(words.follows(r".*(?:[\0\n\"“”«»。]|[.!?;:]\s).*")).tolist(), len(words)]
    # A sentence of names and numbers alone favours no language.
    scores, judged = np.zeros((len(bounds) - 1, len(codes))), {"": [0.0] * len(codes)}
    for place, (start, end) in enumerate(cancel.between(pairwise(bounds))):
        sentence = " ".join(spellings[each] for each in words.spelling[start:end][telling[start:end]])
        if sentence not in judged:
            ranked = dict(rank(sentence))
            own = [ranked.pop(code, -np.inf) for code in expected]
            judged[sentence] = [max(ranked.values(), default=-np.inf), *own]
        scores[place] = judged[sentence]
    # A sentence that is too short to tell is taken to be like most of its column.
    votes = scores.argmax(axis=1).repeat(np.diff(bounds))[telling]
    scores[:, np.bincount(votes, minlength=len(codes)).argmax()] += _CLEAR_LEAD
    return np.asarray(codes.take(scores.argmax(axis=1)).repeat(np.diff(bounds)))
