"""Finds the values of a table's other columns in its texts: identifiers, misspelt too, and traits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.text.short_forms import own_uses
from workbench.text.words import Words, following, listed, previous, words_of

# Shorter words and numbers would match by chance.
_SHORTEST_MISSPELT, _SHORTEST_NUMBER = 4, 3
# No name is longer, and the cost of finding a word misspelt grows with the square of its length.
_LONGEST_MISSPELT = 30
# A smaller number is far more often a count.
_AGES = range(11, 111)
# Shorthand joins letters to an age: "48y", "48f", "M48", "48th", "40s".
_AGE_IN_A_WORD = re.compile(r"(?:age|[yfm])?(\d{2,3})(?:(?:yo?|yrs?)[fm]?|[fmas]|ans|st|nd|rd|th|e|eme)?")


@dataclass(frozen=True)
class TableValues:
    """The columns whose values must not show in the texts. Each has a row for every row of the texts."""

    names: Sequence[Column] = ()
    other_identifiers: Sequence[Column] = ()
    quasi_identifiers: Sequence[Column] = ()
    # Whether one of them tells the age, though its values may be dates of birth or bands.
    has_age: bool = False


@dataclass(frozen=True, eq=False, repr=False)
class IdentifierUses:
    """Each array has a flag for each use of a word in the texts."""

    # The word is in some row's identifier, or is one slip of the keyboard away from such a word.
    anybody: Flags
    misspelt: Flags
    # It is in the identifier of a row that has this text.
    own: Flags


def identifier_uses(
    words: Words, text_of_row: Codes, columns: Sequence[Column], cancel: TaskContext
) -> IdentifierUses:
    known, own = set[str](), np.zeros(len(words), np.bool_)
    for column in cancel.between(columns):
        theirs = Words(column.values)
        known.update(theirs.vocabulary)
        code = np.array([words.code_of.get(word, -1) for word in theirs.vocabulary], np.intp)[theirs.word]
        pairs = pd.DataFrame({"value": theirs.text, "word": code})[code >= 0]
        own |= own_uses(words, text_of_row, column, pairs)
    slips = {slip for word in cancel.between(known) for slip in _slips(word)}
    misspelt = {word for word in cancel.between(words.vocabulary) if not slips.isdisjoint(_slips(word))}
    telling = words.written(lambda word: len(word) >= (_SHORTEST_NUMBER if word.isdigit() else 2))
    grammar = words.among(listed("grammar")) & words.written(str.islower)
    telling &= ~measures(words)
    # "will" is a name where it stands beside the rest of that person's name.
    sure, spaced = own & telling & ~grammar, words.follows(" ")
    telling &= ~grammar | (own & (following(sure & spaced) | (previous(sure) & spaced)))
    return IdentifierUses(words.among(known) & telling, words.among(misspelt), own & telling)


def value_uses(words: Words, column: Column, cancel: TaskContext) -> Iterator[tuple[int, int]]:
    """The first and last word of each of a quasi-identifier's values in the texts, whoever's value it is.

    If only a row's own were masked, "seen by the [JOB]" would tell that the patient is a nurse.
    """
    values = (
        tuple(words_of(re.sub(r"^(\d+)[.,]0+$", r"\1", text))) for text in cancel.between(column.values)
    )
    phrases = {value for value in values if not listed("grammar").issuperset(value)}
    single = {value[0] for value in phrases if len(value) == 1 and (len(value[0]) > 1 or value[0].isdigit())}
    plurals = {f"{word}s" for word in single if word.isalpha() and len(word) > 3}
    for use in np.flatnonzero(words.among(single | plurals) & ~measures(words)).tolist():
        yield use, use
    longer = [value for value in phrases if len(value) > 1]
    begins = words.among({value[0] for value in longer}) & following(words.among({v[1] for v in longer}))
    lengths = sorted(set(map(len, longer)), reverse=True)
    for use in cancel.between(np.flatnonzero(begins).tolist()):
        ahead = tuple(words.vocabulary[code] for code in words.word[use : use + lengths[0]])
        for last in (use + n - 1 for n in lengths if n <= len(ahead) and ahead[:n] in phrases):
            if words.text[last] == words.text[use]:
                yield use, last
                break


def possible_ages(words: Words) -> Flags:
    """The numbers that stand by themselves, and could be someone's age."""
    number = words.written(str.isdecimal)
    linked = number & previous(number) & words.follows("[.,/:]")
    found = filter(None, map(_AGE_IN_A_WORD.fullmatch, words.vocabulary))
    in_range = words.among({each[0] for each in found if int(each[1]) in _AGES})
    return in_range & ~linked & ~following(linked) & ~measures(words)


def ages_in_words(words: Words) -> Flags:
    """Every word of a number such as "fifty-two" or "soixante et onze", unless a unit follows it."""
    large, joined = words.among(listed("large_numbers")), words.follows("[ \u00a0\\-‐‑–]|\r?\n")
    part = large | words.among(listed("small_numbers"))
    part |= words.among({"and", "et"}) & previous(large) & following(part & joined)
    number = np.cumsum(~(part & previous(part) & joined))
    measured = part & following(words.among(listed("units")) & words.follows(" "))
    return np.isin(number, number[large]) & ~np.isin(number, number[measured])


def measures(words: Words) -> Flags:
    """The numbers that a unit follows."""
    return words.written(str.isdigit) & following(words.among(listed("units")) & words.follows(" "))


def _slips(word: str) -> list[str]:
    """Two words share one of these if a letter was added, lost, changed or swapped with the next."""
    if not (_SHORTEST_MISSPELT <= len(word) <= _LONGEST_MISSPELT and word.isalpha()):
        return []
    shorter = (word[:place] + word[place + 1 :] for place in range(len(word)))
    return [word, *(shorter if len(word) > _SHORTEST_MISSPELT else ())]
