"""Text that was redacted before it was audited. Its sentences count only where something was left in them."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags
from workbench.data.table import Column, recode, text_array
from workbench.pii.pattern_scan import matching
from workbench.pii.pii_type import PiiMatch, PiiType
from workbench.text.masks import ANY_MASK, STANDARD_MASK
from workbench.text.redactor import Redactor
from workbench.transforms.transform import FEWEST_SHARING

# What the scan says of any prose. A date inside a mask is a shifted one.
_OF_ANY_TEXT = PiiType.PROSE, PiiType.FREE_TEXT, PiiType.DATES
_LEAST_MASKED = 0.05


def is_redacted(column: Column, cancel: TaskContext) -> bool:
    masked = column.counts[matching(column.dictionary, STANDARD_MASK, cancel)].sum()
    return bool(masked and masked >= _LEAST_MASKED * column.counts[~column.blank_values()].sum())


def with_leftovers(column: Column, matches: Iterable[PiiMatch], cancel: TaskContext) -> Iterator[PiiMatch]:
    """The scan's matches in a redacted column, with its prose narrowed to what redaction should not leave."""
    yield from (match for match in matches if match.kind not in _OF_ANY_TEXT)
    named, rare = _leftovers(column, cancel)
    for kind, left in ((PiiType.PROSE, named), (PiiType.FREE_TEXT, rare & ~named)):
        if left.any():
            yield PiiMatch(column, kind, np.flatnonzero(left))


def _leftovers(column: Column, cancel: TaskContext) -> tuple[Flags, Flags]:
    """The values with a pattern or a name, and those with a rare word, which may be a name in lower case."""
    text_of_value, texts = recode(
        np.arange(column.distinct), text_array([re.sub(ANY_MASK, "*", text) for text in column.values])
    )
    redactor = Redactor(
        Column(column.name, text_of_value.take(column.codes), texts, column.origin), cancel=cancel
    )
    words, usage = redactor.words, redactor.usage
    rare = (redactor.people_using(np.ones(len(words), np.bool_)) < FEWEST_SHARING).take(words.word)
    left = (redactor.fixed > 0) | usage.monogram | (usage.name_word & usage.named) | (usage.as_name & rare)
    return np.isin(text_of_value, words.text[left]), np.isin(text_of_value, words.text[rare])
