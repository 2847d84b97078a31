"""Runs the patterns of `patterns.py` over a column or over single texts."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, spread
from workbench.data.values import patterns
from workbench.data.values.notation import ValueType
from workbench.pii.column_content import fitting_patterns, holds_names, is_categories, linking_content
from workbench.pii.column_names import topics_of
from workbench.pii.column_values import ColumnValues
from workbench.pii.patterns import BARE_CARD, BY_TOPIC, FULL_DATE, MENTIONS, TextPattern
from workbench.pii.pii_type import PiiType

# Every pattern in `MENTIONS` needs one of these, and most values have none.
_PREFILTER = r"@|(?i:www\.|://)|\d.*\d.*\d|\d\w?,? \S+ \S|\b(?:Mrs?|Ms|Miss|Dre?|Prof|Mme|Mlle)\b| M\. "
_NEW_YEAR = r"^\d{4}[-/.]0?1[-/.]0?1(?:[T ]00:00.*)?$|^0?1[-/.]0?1[-/.]\d{4}$"
_BARE_DATE = re.compile(r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])")
_BATCH = 20_000
_SAMPLED = 500


def matching(texts: pa.Array, pattern: str, cancel: TaskContext) -> Flags:
    flags = np.zeros(len(texts), np.bool_)
    for start in cancel.between(range(0, len(texts), _BATCH)):
        flags[start : start + _BATCH] = patterns.matching(texts.slice(start, _BATCH), pattern)
    return flags


def patterns_in_column(values: ColumnValues, cancel: TaskContext) -> Iterator[tuple[PiiType, Codes]]:
    """Yields each type with the positions of the `values` that match. A type may come more than once."""
    if values.type is ValueType.DATE:
        # One date for all, or New Year's Day for a year, tells nobody's day.
        if values.distinct > 1 and not matching(values.texts, _NEW_YEAR, cancel).all():
            yield PiiType.DATES, np.arange(values.distinct)
        return
    if values.distinct > 1 and all(map(_BARE_DATE.fullmatch, values.sample)):
        yield PiiType.DATES, np.arange(values.distinct)
    texts = values.texts
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        for space in cancel.between("\u00a0\u202f"):
            texts = pc.replace_substring(texts, space, " ")
    matched = np.zeros(values.distinct, np.bool_)
    for pattern in fitting_patterns(values):
        # In a column of such numbers, a mistyped one identifies someone too, so no check digit is tested.
        whole = matching(texts, f"^(?:{pattern.pattern})$", cancel) & ~matched
        matched |= whole
        yield pattern.kind, np.flatnonzero(whole)
    if values.type is ValueType.TEXT and linking_content(values) is PiiType.DATES:
        yield (
            PiiType.DATES,
            np.flatnonzero(matching(texts, r"^\d{1,4}[-/.]\w{1,3}[-/.]\d", cancel) & ~matched),
        )
    places = np.flatnonzero(matching(texts, f"(?s){_PREFILTER}", cancel))
    if not len(places):
        return
    texts = texts.take(places)
    for mention in (BARE_CARD,) if values.type is ValueType.NUMBER else MENTIONS:
        # An address may go on to give a phone number, but a cell that is all one number holds nothing else.
        unsettled = ~matched[places] | (np.asarray(pc.utf8_length(texts)) > 24) if matched.any() else True
        found = np.flatnonzero(matching(texts, mention.pattern, cancel) & unsettled)
        yield mention.kind, places[found[_passing(mention, texts.take(found), cancel)]]
    if values.type is ValueType.TEXT:
        yield PiiType.DATES, places[matching(texts, FULL_DATE, cancel)]


def patterns_in_texts(texts: pa.Array, cancel: TaskContext) -> Iterator[tuple[PiiType, Codes]]:
    """For unrelated texts, such as comments, where the others say nothing of what one of them holds."""
    texts = pc.replace_substring_regex(texts, "[\u00a0\u202f]", " ")
    for mention in MENTIONS:
        found = np.flatnonzero(matching(texts, mention.pattern, cancel))
        yield mention.kind, found[_passing(mention, texts.take(found), cancel)]


def patterns_by_name(name: str, values: ColumnValues, cancel: TaskContext) -> Iterator[tuple[PiiType, Codes]]:
    """Yields the type that the column's name suggests, if most of its values agree."""
    topics = topics_of(name)
    if holds_names(name, values):
        first_only = "first_name" in topics and "last_name" not in topics
        yield PiiType.FIRST_NAMES if first_only else PiiType.NAMES, np.arange(values.distinct)
    elif values.type is not ValueType.DATE and not is_categories(values):
        for kind, wanted, pattern in BY_TOPIC:
            if (
                wanted & topics
                and 2 * (found := matching(values.texts, pattern, cancel)).sum() >= values.distinct
            ):
                yield kind, np.flatnonzero(found)
                return


def _passing(mention: TextPattern, texts: pa.Array, cancel: TaskContext) -> Flags:
    if mention.check is None or not len(texts):
        return np.ones(len(texts), np.bool_)
    sample = texts.take(spread(len(texts), _SAMPLED)).to_pylist()
    if sum(map(mention.passes, sample)) < mention.share * len(sample):
        return np.zeros(len(texts), np.bool_)
    return np.array([mention.passes(text.as_py()) for text in cancel.between(texts)], np.bool_)
