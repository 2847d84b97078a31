"""Telling a column of days since a person's first event from one of dates or amounts."""

import re

import numpy as np

from workbench.data.table import Column
from workbench.pii.column_names import read_name, words_of
from workbench.pii.pii_type import PiiType

_MOMENTS = frozenset({"start", "stop", "end", "onset", "debut", "fin"})
# In days. Larger numbers are timestamps, or dates written without separators.
_LONGEST_LIFE = 40_000


def whole_numbers(column: Column) -> list[int]:
    """The column's values, or nothing if any is not a whole number."""
    texts = [text for text in column.values if text]
    return list(map(int, texts)) if all(re.fullmatch(r"-?[0-9]{1,9}", text) for text in texts) else []


def counts_days(column: Column) -> bool:
    """Whether a date's column holds numbers that start near 0, and so are no years, months or day numbers."""
    named = PiiType.DATE in read_name(column.name).kinds or _MOMENTS.intersection(words_of(column.name))
    if not named or not (numbers := whole_numbers(column)):
        return False
    return bool(np.ptp(numbers) > 366 and 2 * min(numbers) < max(numbers))


def are_event_days(column: Column) -> bool:
    """Such days are exact on purpose, and outsiders know dates. Days since birth are an exact age, though."""
    if re.search(r"(?i)birth|born|dob|naiss", column.name):
        return False
    return counts_days(column) and max(whole_numbers(column)) <= _LONGEST_LIFE
