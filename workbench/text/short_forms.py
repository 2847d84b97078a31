"""Finds short forms of a table's values in its texts: nicknames, initials, and "MK" for Milton Keynes.

"Arm" begins Armstrong and is an ordinary word. So a short form is one whose uses go with the value.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np
import pandas as pd

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.text.usage import everyday_words
from workbench.text.words import Words, following, listed, words_of

_SHORTEST_CUT, _LONGEST_WORD, _MOST_WORDS = 3, 30, 5
# A word stands for a value if this share of the rows that use it have the value.
_OWN_SHARE = 0.4
# An everyday word needs this many such rows too.
_FEWEST_OWN = 3


def short_form_uses(words: Words, text_of_row: Codes, column: Column, cancel: TaskContext) -> Flags:
    """Every use of a word that stands for values of the column, in any row."""
    forms = [
        (value, form)
        for value, text in enumerate(cancel.between(column.values))
        for form in _forms(text, words)
    ]
    pairs = pd.DataFrame(forms, columns=["value", "word"], dtype=np.intp).drop_duplicates()
    size = len(words.vocabulary)
    used = np.unique((words.text * size + words.word)[np.isin(words.word, pairs["word"])])
    rows = np.bincount(used % size, np.bincount(text_of_row).take(used // size), size)
    held = _held(words, text_of_row, column, pairs)
    own = np.bincount(held[np.isin(held, used)] % size, minlength=size)
    share = own / np.maximum(rows, 1)
    chance = np.bincount(pairs["word"], column.counts.take(pairs["value"]), size) / len(text_of_row)
    # Beside a value that most rows have, the shares tell nothing, and only capitals do.
    capitals = words.written(lambda word: not word.islower()) & ~words.follows(r".*[\0\n.!?].*")
    beyond_chance = (share >= 2 * chance) | (words.uses(capitals) > words.uses(~capitals))
    stands_for = ((share >= _OWN_SHARE) & beyond_chance).take(words.word) & ~words.among(listed("grammar"))
    by_accident = words.among(everyday_words()) & (own < _FEWEST_OWN).take(words.word)
    return np.asarray(stands_for & ~by_accident)


def own_initials(words: Words, text_of_row: Codes, names: Sequence[Column], cancel: TaskContext) -> Flags:
    """Capitals that are the initials of the row's own person. Before a number they are a test, as BP is."""
    capitals = words.written(lambda word: word.isupper() and 2 <= len(word) <= _MOST_WORDS)
    capitals &= ~words.among(listed("grammar")) & ~following(
        words.written(str.isdigit) & words.follows(":? ?")
    )
    if not names or not capitals.any():
        return np.zeros(len(words), np.bool_)
    # A name may be in one column, or in several.
    spelt = [list(map(words_of, cancel.between(column.values))) for column in names]
    found = set[int]()
    for row in cancel.between(np.flatnonzero(np.isin(text_of_row, words.text[capitals])).tolist()):
        parts = [own[column.codes[row]] for own, column in zip(spelt, names, strict=True)]
        forms = {form for name in (*parts, list(chain(*parts))) for form in _initials(name)}
        start = int(text_of_row[row]) * len(words.vocabulary)
        found.update(start + words.code_of[form] for form in forms & words.code_of.keys())
    return capitals & np.isin(words.text * len(words.vocabulary) + words.word, list(found))


def own_uses(words: Words, text_of_row: Codes, column: Column, pairs: pd.DataFrame) -> Flags:
    """The uses of a "word" in the text of a row that has the "value" which it is paired with."""
    return np.isin(words.text * len(words.vocabulary) + words.word, _held(words, text_of_row, column, pairs))


def _held(words: Words, text_of_row: Codes, column: Column, pairs: pd.DataFrame) -> Codes:
    """For each row and each word of its value, a key of the row's text and that word."""
    pairs = pd.DataFrame({"value": column.codes, "text": text_of_row}).merge(pairs)
    return np.asarray(pairs["text"].astype(np.int64) * len(words.vocabulary) + pairs["word"])


def _forms(value: str, words: Words) -> Iterator[int]:
    parts = [word for word in words_of(value) if word.isalpha() and len(word) <= _LONGEST_WORD]
    if len(parts) > _MOST_WORDS:
        return
    cuts = [word[:length] for word in parts for length in range(_SHORTEST_CUT, len(word) + 1)]
    pet_names = (cut + ending for cut in cuts[:3] for ending in ("y", "ie", "s"))
    nicknames = (nickname for word in parts for nickname in _nicknames().get(word, ()))
    forms = *cuts, *pet_names, *nicknames, *_initials(parts)
    yield from (words.code_of[form] for form in forms if form in words.code_of)


def _initials(parts: Sequence[str]) -> list[str]:
    """All of them, and the first with the last, in both orders."""
    if len(parts) < 2:
        return []
    first, last = parts[0][0], parts[-1][0]
    return ["".join(part[0] for part in parts), first + last, last + first]


@cache
def _nicknames() -> dict[str, list[str]]:
    entries = (entry.partition(":") for entry in listed("nicknames"))
    return {name: short.split(",") for name, _colon, short in entries}
