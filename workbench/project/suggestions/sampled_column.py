"""A column in a sample of rows, and the tests of whether it gives, copies, bands or follows another."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.data.grouping import Codes, Counts, Flags, Floats, distinct_keys
from workbench.data.table import Column
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import read_quantities, real_values
from workbench.data.values.type_inference import ParseOptions
from workbench.pii.column_content import MOST_CATEGORIES
from workbench.pii.column_names import read_name, speaks_of
from workbench.pii.demographics import Demographic, trait_of
from workbench.pii.proxies import prediction_errors
from workbench.project.suggestions.profile import ColumnProfile

_ROWS_GLANCED = 300
# One column gives another if it makes at most this share of the errors of chance, which makes at least these.
_OF_CHANCE, _FEWEST_BY_CHANCE = 0.08, 8
# Two dates move together if their ranks correlate this well.
_IN_STEP = 0.9
# A period's end need only follow its start this closely.
_ONE_PERIOD = 0.6
_FEWEST_CORRELATED = 20


@dataclass(eq=False)
class SampledColumn:
    """A column's profile, with its values in the rows that are compared."""

    profile: ColumnProfile
    column: Column
    reading: ParseOptions
    rows: Codes

    @cached_property
    def codes(self) -> Codes:
        return distinct_keys(self.column.codes.take(self.rows), self.column.distinct)[1]

    @cached_property
    def filled(self) -> Flags:
        return real_values(self.column, self.reading).take(self.column.codes.take(self.rows))

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.codes[self.filled]))

    @cached_property
    def numbers(self) -> Floats | None:
        """Each row's number or date, or NaN. None for text and for codes."""
        found = None if self.profile.code else read_quantities(self.column, self.reading)
        values, position = np.unique(self.column.codes.take(self.rows), return_inverse=True)
        return found.numbers_of(values)[position] if found else None

    @cached_property
    def order(self) -> Codes | None:
        """The rows by their numbers. Ties are shuffled, or the table's own order could pass for theirs."""
        shuffled = np.random.default_rng(0).permutation(len(self.rows))
        return (
            None
            if self.numbers is None
            else shuffled.take(self.numbers.take(shuffled).argsort(kind="stable"))
        )

    @cached_property
    def counts(self) -> Counts:
        return np.bincount(self.codes[self.filled], minlength=1)

    @cached_property
    def trait(self) -> Demographic | None:
        return trait_of(self.column)

    def readability(self) -> tuple[object, ...]:
        """A sort key, the most readable first: words before numbers, and a plain name before a code's."""
        profile = self.profile
        named = self.trait and speaks_of(profile.name, self.trait.name.lower())
        in_words = profile.type is ValueType.TEXT and not profile.code
        return (
            profile.guessed,
            not self.trait,
            not in_words,
            read_name(profile.name).coded,
            not named,
            profile.missing,
        )

    def gives(self, other: "SampledColumn", *, where_filled: bool = False) -> bool:
        """Whether this column's value tells the other's, wherever that has one, or else where both have."""
        rows = other.filled & self.filled if where_filled else other.filled
        known, wanted = self.codes[rows], other.codes[rows]
        if not len(known) or other.distinct < 2:
            return False
        # Chance makes no more errors than the commonest value would, so a few rows rule out most pairs.
        most_errors = _OF_CHANCE * (len(known) - other.counts.max())
        step = 1 + len(known) // _ROWS_GLANCED
        if prediction_errors(known[::step], wanted[::step]) > 2 * most_errors / step + _FEWEST_BY_CHANCE:
            return False
        by_chance = prediction_errors(known, np.random.default_rng(0).permutation(wanted))
        return by_chance >= _FEWEST_BY_CHANCE and prediction_errors(known, wanted) <= _OF_CHANCE * by_chance

    def is_copy_of(self, other: "SampledColumn") -> bool:
        alike = abs(self.distinct - other.distinct) <= 0.2 * max(self.distinct, other.distinct) - 0.2
        return (
            (alike or self.distinct == other.distinct)
            and other.gives(self)
            and self.gives(other, where_filled=True)
        )

    def is_band_of(self, other: "SampledColumn") -> bool:
        """Whether each of its values has one stretch of the other's order."""
        if not 2 <= self.distinct < other.distinct or other.order is None:
            return False
        in_order = self.codes.take(other.order[self.filled.take(other.order)])
        breaks = np.count_nonzero(np.diff(in_order)) - self.distinct + 1
        by_chance = len(in_order) - (self.counts**2).sum() / len(in_order) - self.distinct + 1
        return bool(by_chance >= 2 * _FEWEST_BY_CHANCE and breaks <= _OF_CHANCE * by_chance)

    def correlation(self, other: "SampledColumn") -> float:
        """How closely the two columns' ranks go together, in either direction. 0 where too few rows tell."""
        if self.numbers is None or other.numbers is None:
            return 0
        both = ~np.isnan(self.numbers + other.numbers)
        pair = [np.unique(each[both], return_inverse=True)[1] for each in (self.numbers, other.numbers)]
        if both.sum() < _FEWEST_CORRELATED or not all(ranks.any() for ranks in pair):
            return 0
        return float(abs(np.asarray(np.corrcoef(np.array(pair, np.float64)))[0, 1]))

    def moves_with(self, other: "SampledColumn") -> bool:
        return min(self.distinct, other.distinct) > MOST_CATEGORIES and self.correlation(other) >= _IN_STEP

    def ends(self, start: "SampledColumn") -> bool:
        """Whether its dates close the periods that the other's open, however long some of them are."""
        if self.numbers is None or start.numbers is None or start.trait:
            return False
        return not (self.numbers < start.numbers).any() and self.correlation(start) >= _ONE_PERIOD
