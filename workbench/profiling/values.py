"""A column's present values and their type, found without parsing every one of a very large column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.arrays import Codes, Counts, Flags, spread
from workbench.tables.detection import MISSING_MARKERS, Reading, fitting_notations
from workbench.tables.notation import Notation, ValueType
from workbench.tables.table import Column, text_array

_SAMPLED = 1000
# Above this, dates are recognised from a sample and from whatever does not look like one.
_MOST_PARSED = 5000
_DATE_LIKE = r"^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|.{4,14}\d{4})(?:[T ]\d\d?:\d\d.{0,24})?$"


@dataclass(frozen=True, eq=False)
class Values:
    """The different values that are not missing, and how many rows hold each."""

    texts: pa.Array
    counts: Counts
    type: ValueType
    # None for text; two where the writing is ambiguous.
    notations: tuple[Notation, ...]
    # Their codes in the column.
    codes: Codes

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def distinct(self) -> int:
        return len(self.texts)

    @cached_property
    def sample(self) -> list[str]:
        """Some of the different values, always the same ones."""
        return list(self.texts.take(spread(self.distinct, _SAMPLED)).to_pylist())

    def matching(self, pattern: str) -> Flags:
        return _matching(self.texts, pattern)


def present_values(column: Column, reading: Reading) -> Values:
    notations = _notations(column, reading)
    texts, absent = column.dictionary, ["", *reading.missing]
    if reading.merge_spellings:
        texts, absent = pc.utf8_lower(texts), [text.lower() for text in absent]
    missing = np.array(pc.is_in(texts, text_array(absent)), np.bool_)
    kind = reading.type or (notations[0].type if notations else ValueType.TEXT)
    if kind is not ValueType.TEXT:
        markers = text_array([marker.lower() for marker in MISSING_MARKERS])
        missing |= np.asarray(pc.is_in(pc.utf8_lower(texts), markers), np.bool_)
    if (
        len(notations) == 1
        and reading.missing
        and reading.merge_spellings
        and column.distinct <= _MOST_PARSED
    ):
        # Where 999 is listed as missing, so is 999.0.
        listed = set(map(notations[0].parse, reading.missing))
        missing |= np.array([notations[0].parse(text) in listed for text in column.values], np.bool_)
    kept = ~missing & (column.counts > 0)
    texts = column.dictionary.filter(kept)
    return Values(texts, column.counts[kept], kind, tuple(notations), np.flatnonzero(kept))


def _notations(column: Column, reading: Reading) -> list[Notation]:
    if column.distinct <= _MOST_PARSED:
        return fitting_notations(column, reading)
    some = spread(column.distinct, _MOST_PARSED)
    found = fitting_notations(_part(column, some), reading)
    if not found:
        return []
    if found[0].type is ValueType.NUMBER:
        return fitting_notations(column, reading)
    odd = np.flatnonzero(~_matching(column.dictionary, _DATE_LIKE))[:_MOST_PARSED]
    return fitting_notations(_part(column, np.union1d(some, odd)), reading) if len(odd) else found


def _part(column: Column, codes: Codes) -> Column:
    return Column(column.name, np.arange(len(codes)), column.dictionary.take(codes), column.origin)


def _matching(texts: pa.Array, pattern: str) -> Flags:
    return np.asarray(pc.match_substring_regex(texts, pattern), np.bool_)
