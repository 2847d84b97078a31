"""The columns that hold a person's sex, age or date of birth, known by their names or by their values."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from workbench.data.grouping import Counts, spread
from workbench.data.table import Column
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import Quantities
from workbench.pii.column_names import speaks_of, words_of
from workbench.pii.questions import is_about_the_interviewer, label_words
from workbench.pii.subjects import mentions
from workbench.pii.words import word_lists

_WOMEN = {"f", "w", "female", "woman", "girl", "femme", "féminin", "fille", "weiblich", "mujer", "femenino"}
_MEN = {"m", "h", "male", "man", "boy", "homme", "masculin", "garçon", "männlich", "hombre", "masculino"}
_MOST_SEXES = 8
_LONGEST_LABEL = 4
OLDEST = 115
_SAMPLED = 1000


class Demographic(Enum):
    SEX = auto()
    AGE = auto()
    BIRTH = auto()


def trait_of(column: Column) -> Demographic | None:
    # A long label is a question, which may mention an age or a birth only in passing.
    label = column.label if len(column.label.split()) <= _LONGEST_LABEL else ""

    def says(topic: str) -> bool:
        return speaks_of(column.name, topic) or speaks_of(label, topic)

    if is_about_the_interviewer(column):
        return None
    if column.distinct <= _MOST_SEXES and (says("sex") or are_both_sexes(column.values, column.counts)):
        return Demographic.SEX
    if says("age"):
        return Demographic.AGE
    elsewhere = any(map(says, ("place", "health alone", "measure")))
    if elsewhere or not says("birth"):
        return None
    # A few answers in words are those of "born abroad" or "born again".
    in_words = column.distinct <= _MOST_SEXES and not any(map(str.isdigit, "".join(column.values)))
    return None if in_words else Demographic.BIRTH


def breakdown_of(column: Column) -> int | None:
    """Its place among the traits by which answers are usually tabulated, such as schooling or region."""
    texts = words_of(column.name), label_words(column)[:3]
    titles = (title for title in word_lists() if title.startswith("breakdown "))
    return next((n for n, title in enumerate(titles) if any(mentions(title, each) for each in texts)), None)


def may_be_ages(quantities: Quantities | None) -> bool:
    """Whether the values are whole numbers within a lifespan, and not a few codes numbered from 1."""
    if quantities is None or quantities.type is not ValueType.NUMBER:
        return False
    codes = np.flatnonzero(quantities.present)
    numbers = quantities.numbers_of(codes.take(spread(len(codes), _SAMPLED)))
    numbers = numbers[~np.isnan(numbers)]
    if len(numbers) < 3 or (numbers % 1).any() or not 0 <= numbers.min() <= numbers.max() <= OLDEST:
        return False
    return bool(numbers.max() >= 40 or numbers.min() >= 10)


def are_both_sexes(values: Sequence[str], counts: Counts) -> bool:
    texts = [text.lower() for text in values]
    women, men = (sum(counts[[text in words for text in texts]]) for words in (_WOMEN, _MEN))
    return bool(women and men and women + men >= 0.9 * counts[[bool(text) for text in texts]].sum())
