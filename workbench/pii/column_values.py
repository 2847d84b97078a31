"""A column's present values and their type, found without parsing every one of a very large column."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.data.grouping import Codes, Counts, Flags, spread
from workbench.data.table import Column, text_array
from workbench.data.values.notation import Notation, ValueType
from workbench.data.values.patterns import matching
from workbench.data.values.type_inference import MISSING_MARKERS, ParseOptions, detect

_SAMPLED = 1000
# A column needs this many rows before a cell can count as a stray entry, unlike all the others.
FEWEST_ROWS_FOR_A_STRAY = 10
_MOST_STRAYS = 5


@dataclass(frozen=True, eq=False)
class ColumnValues:
    """A column's distinct values that are not missing, and how many rows hold each."""

    texts: pa.Array
    counts: Counts
    type: ValueType
    # Empty for text. There are two where the numbers or dates can be read in two ways.
    notations: tuple[Notation, ...]
    # Each text's code in the column.
    codes: Codes
    label: str = ""

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @property
    def distinct(self) -> int:
        return len(self.texts)

    @cached_property
    def sample(self) -> list[str]:
        """An evenly spread, repeatable sample of the distinct values."""
        return list(self.texts.take(spread(self.distinct, _SAMPLED)).to_pylist())

    def typical(self) -> "ColumnValues":
        """Drops the few values that occur once, if all the column's other values recur."""
        kept = self.counts > 1
        lone = np.count_nonzero(~kept)
        if not 0 < lone <= min(_MOST_STRAYS, self.rows // FEWEST_ROWS_FOR_A_STRAY):
            return self
        return replace(self, texts=self.texts.filter(kept), counts=self.counts[kept], codes=self.codes[kept])

    def matching(self, pattern: str) -> Flags:
        return matching(self.texts, pattern)


def present_values(column: Column, reading: ParseOptions) -> ColumnValues:
    detected = detect(column, reading)
    notations = detected.notations
    texts, absent = column.dictionary, ["", *reading.missing]
    if reading.merge_spellings:
        texts, absent = pc.utf8_lower(texts), [text.lower() for text in absent]
    missing = np.array(pc.is_in(texts, text_array(absent)), np.bool_)
    kind = reading.type or (notations[0].type if notations else ValueType.TEXT)
    if kind is not ValueType.TEXT:
        markers = text_array([marker.lower() for marker in MISSING_MARKERS])
        missing |= np.asarray(pc.is_in(pc.utf8_lower(texts), markers), np.bool_)
        missing[detected.odd] = True
    if kind is ValueType.NUMBER and len(notations) == 1 and reading.missing and reading.merge_spellings:
        # Where 999 is listed as missing, so is 999.0.
        missing |= np.isin(notations[0].floats(column.dictionary), notations[0].floats(text_array(absent)))
    kept = ~missing & (column.counts > 0)
    texts = column.dictionary.filter(kept)
    return ColumnValues(
        texts, column.counts[kept], kind, tuple(notations), np.flatnonzero(kept), column.label
    )
