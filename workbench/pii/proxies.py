"""Whether a column is a proxy of a quasi-identifier: it follows from the exact value, or reveals it."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache

import numpy as np

from workbench.data.grouping import (
    Codes,
    Counts,
    Flags,
    Floats,
    combine,
    distinct_keys,
    group_rows,
    one_member,
    totals,
)
from workbench.data.table import Column
from workbench.data.values.type_inference import are_refusals

# The share of rows in which one column may fail to predict the other.
_MOST_ERRORS = 0.05
# Suppression takes the odd rows first, so a relation with this many errors can hold among the released ones.
_MOST_ERRORS_BEFORE_SUPPRESSION = 0.07
# To beat chance, a relation makes at most this share of a shuffled column's errors, and this many fewer.
_OF_CHANCE, _FEWEST_GAINED = 0.5, 8
# A quasi-identifier's value is rare in up to this share of the rows.
_RARE = 0.1
# With fewer rows than this for each value, a column is read in ranges too.
_ROWS_A_VALUE = 8
_MOST_RANGES = 100
_MOST_BLANK = 0.8
_FEWEST_TO_RANK = 20
_CHANCE_OF_BLOCKS = 1e-7
# Pairs of values are counted in a full table if it has at most this many cells for each row.
_CELLS_A_ROW = 16


class Dependence(Enum):
    # The column follows from the exact quasi-identifier, as a band, a dummy or a copy does.
    FOLLOWS = auto()
    # The column reveals the quasi-identifier, as a hospital reveals its region.
    TELLS = auto()
    TELLS_A_RARE_VALUE = auto()
    # It would count as `TELLS`, but for slightly too many errors in the input's rows.
    NEARLY = auto()


@dataclass(frozen=True, eq=False, repr=False)
class Variable:
    """A column, with what the tests of dependence need from a sample of its rows."""

    column: Column
    # The rows that are looked at, which are the same for every variable of a table.
    sample: Codes
    # For an ordered column, a number for each of those rows. It is NaN where the row has none.
    numbers: Floats | None = None

    @cached_property
    def codes(self) -> Codes:
        return distinct_keys(self.column.codes.take(self.sample), self.column.distinct)[1]

    @cached_property
    def many_valued(self) -> bool:
        counts = totals(self.codes, 1)
        return bool(2 * counts[counts < _ROWS_A_VALUE].sum() > len(self.codes))

    @cached_property
    def near_unique(self) -> bool:
        return bool(2 * np.count_nonzero(totals(self.codes, 1) == 1) > len(self.codes))

    @cached_property
    def ranges(self) -> Codes | None:
        """For an ordered column of many values: each row's range, among ranges of about as many rows."""
        if self.numbers is None or not self.many_valued:
            return None
        known = np.sort(self.numbers[~np.isnan(self.numbers)])
        width = max(_ROWS_A_VALUE // 2 + 1, len(known) // _MOST_RANGES)
        ranges = np.searchsorted(known[width::width], self.numbers, side="right")
        return np.where(np.isnan(self.numbers), len(known), ranges)

    @cached_property
    def ranks(self) -> Codes | None:
        """For an ordered column: each row's place among the different values, or -1."""
        if self.numbers is None:
            return None
        distinct = np.unique(self.numbers[~np.isnan(self.numbers)])
        ranks = np.where(np.isnan(self.numbers), -1, np.searchsorted(distinct, self.numbers))
        return ranks if len(distinct) >= _FEWEST_TO_RANK else None

    @cached_property
    def filled(self) -> Flags | None:
        """The rows that have a value, where enough are blank to hide a relation and enough are not."""
        blank = self.column.blank_values()
        share = self.column.counts[blank].sum() / len(self.column.codes)
        return ~blank.take(self.column.codes) if 0 < share <= _MOST_BLANK else None

    @cached_property
    def examples(self) -> tuple[Codes, Codes]:
        """The first and the last row of each value, in the whole table."""
        rows = np.arange(len(self.column.codes))
        first = np.zeros(self.column.distinct, np.intp)
        first[self.column.codes[::-1]] = rows[::-1]
        return first, self.column.by_value(rows)


@dataclass(frozen=True, eq=False, repr=False)
class Relation:
    column: Column
    dependence: Dependence
    # What the proxy shows of each row: the rows that share a part can be told from all others.
    part_of_row: Codes
    parts: int
    # For each of the quasi-identifier's values, the part that its rows are in.
    part_of_value: Codes

    @property
    def quasi(self) -> str:
        return self.column.name

    def exact_part_of_row(self) -> Codes:
        """Each row's part by its true quasi-identifier, whereas `part_of_row` goes by the proxy."""
        return self.part_of_value.take(self.column.codes)


def relation(
    carried: Variable, quasi: Variable, units: Codes | None, doubt: float, *, is_weight: bool
) -> Relation | None:
    """Tests whether a released column is a proxy of a quasi-identifier.

    `units` has each row's person or household, whose rows agree anyway and so count once. `doubt` is the
    significance level for a relation that only a few rows support.
    """
    if min(carried.column.distinct, quasi.column.distinct) < 2:
        return None
    rows: Codes | slice = slice(None)
    if units is not None:
        parts = [
            (each, int(each.max()) + 1) for each in (units.take(carried.sample), carried.codes, quasi.codes)
        ]
        rows = one_member(*group_rows(parts, len(carried.codes)))
    own = carried.column
    # Two people with the same exact income are mostly of one household, and so of one region too.
    by_value = is_weight or carried.numbers is None or not carried.many_valued
    if found := _whole_relation(carried, quasi, rows, doubt, None, by_value=by_value):
        return found
    # A band is no less a proxy for having been left blank in some rows.
    if (filled := carried.filled) is not None:
        judged = np.arange(len(carried.codes))[rows]
        judged = judged[filled.take(carried.sample).take(judged)]
        if found := _whole_relation(carried, quasi, judged, 0, filled, by_value=by_value):
            return found
    most_errors = _MOST_ERRORS_BEFORE_SUPPRESSION
    if not carried.many_valued and _predicts(carried.codes[rows], quasi.codes[rows], 0, most_errors):
        return replace(_parts(own, quasi.column, None, follows=False), dependence=Dependence.NEARLY)
    # A rare value among many different amounts is dealt with by rounding, not as a proxy.
    amounts = carried.numbers is not None and own.distinct > _MOST_RANGES // 2 and not is_weight
    return None if carried.many_valued or amounts else _rare_values(carried, quasi, units, doubt)


def decides(one: Variable, other: Variable) -> bool:
    """Whether `one` determines `other`, as a category determines each of its dummy columns."""
    return (
        not one.many_valued
        and one.column.distinct > other.column.distinct
        and not prediction_errors(one.codes, other.codes)
    )


def _whole_relation(
    carried: Variable,
    quasi: Variable,
    rows: Codes | slice,
    doubt: float,
    filled: Flags | None,
    *,
    by_value: bool,
) -> Relation | None:
    follows = _gives(quasi, carried, rows, doubt, by_value=True)
    if follows or _gives(carried, quasi, rows, doubt, by_value=by_value):
        return _parts(carried.column, quasi.column, filled, follows=follows)
    return None


def _parts(own: Column, theirs: Column, filled: Flags | None, *, follows: bool) -> Relation:
    """Splits the rows by what the proxy reveals. Rows outside `filled` are blank, and form one more part."""
    dependence, parts = (Dependence.FOLLOWS, own.distinct) if follows else (Dependence.TELLS, theirs.distinct)
    known = [c if filled is None else c.take(np.flatnonzero(filled)) for c in (theirs, own)]
    part_of_value = _commonest(*known)
    if follows:
        part_of_row = part_of_value.take(theirs.codes)
    else:
        told = _commonest(*known[::-1])
        part_of_row, part_of_value = told.take(own.codes), told.take(part_of_value)
    if filled is not None:
        part_of_row, parts = np.where(filled, part_of_row, parts), parts + 1
    return Relation(theirs, dependence, part_of_row, parts, part_of_value)


def _gives(one: Variable, other: Variable, rows: Codes | slice, doubt: float, *, by_value: bool) -> bool:
    # Where both have a value for nearly every row, the few rows that repeat one are twins or duplicates.
    if (
        by_value
        and not (one.near_unique and other.near_unique)
        and _predicts(one.codes[rows], other.codes[rows], doubt)
    ):
        return True
    if one.ranges is not None and _predicts(one.ranges[rows], other.codes[rows], 0):
        return True
    if one.many_valued and one.ranks is not None and _in_blocks(one.ranks[rows], other.codes[rows]):
        return True
    return one.ranks is not None and other.ranks is not None and _in_step(one.ranks[rows], other.ranks[rows])


def _predicts(known: Codes, wanted: Codes, doubt: float, most_errors: float = _MOST_ERRORS) -> bool:
    """Whether `known` predicts `wanted`. Values of one row would do so trivially, and are left out."""
    counts = np.bincount(known)
    judged = len(known) - np.count_nonzero(counts == 1)
    # A value of one row makes no error, so those rows need not be taken out first.
    if not judged or (errors := prediction_errors(known, wanted)) > most_errors * judged:
        return False
    repeated = counts.take(known) > 1
    given, answers = known[repeated], wanted[repeated]
    # Only the judged rows are shuffled, so that a blank which both columns share is no relation by itself.
    by_chance = prediction_errors(given, _shuffled(answers))
    if errors <= _OF_CHANCE * by_chance and by_chance - errors >= _FEWEST_GAINED:
        return True
    if errors:
        return False
    shares = totals(answers, 1) / len(answers)
    sizes, groups = np.unique(totals(given, 1), return_counts=True)
    chances = (
        float((shares**size).sum()) ** count for size, count in zip(sizes, groups, strict=True) if size
    )
    return math.prod(chances) < doubt


def prediction_errors(known: Codes, wanted: Codes) -> int:
    """Counts the rows that do not have the commonest `wanted` of their `known` value."""
    width, height = int(wanted.max()) + 1, int(known.max()) + 1
    if width * height <= _CELLS_A_ROW * len(known):
        table = np.bincount(wanted.astype(np.int64) * height + known, minlength=width * height)
        return len(known) - int(table.reshape(width, height).max(axis=0).sum())
    pairs, counts = np.unique(known.astype(np.int64) * width + wanted, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // width, prepend=-1))
    return len(known) - int(np.maximum.reduceat(counts, starts).sum())


def _shuffled(values: Codes) -> Codes:
    return values.take(_shuffle(len(values)))


@lru_cache(16)
def _shuffle(rows: int) -> Codes:
    return np.random.default_rng(0).permutation(rows)


def _in_blocks(known: Codes, wanted: Codes) -> bool:
    """Whether each wanted value has one stretch of the order, as a state has among its counties' codes."""
    shuffled = _shuffled(np.flatnonzero(known >= 0))
    at_random = wanted.take(shuffled)
    ordered = at_random.take(known.take(shuffled).argsort(kind="stable"))
    needed = np.count_nonzero(np.bincount(at_random)) - 1
    breaks, by_chance = (np.count_nonzero(each[1:] != each[:-1]) - needed for each in (ordered, at_random))
    if breaks <= _MOST_ERRORS * by_chance and by_chance - breaks >= 2 * _FEWEST_TO_RANK:
        return True
    if breaks:
        return False
    # A small table cannot gain so much, so the chance of unbroken stretches is worked out. Twins count once.
    sizes = np.bincount(at_random.take(np.unique(known.take(shuffled), return_index=True)[1]))
    sizes = sizes[sizes > 0].tolist()
    if 2 * len(sizes) > sum(sizes):
        return False  # most stretches are single values, so they are no bands
    unbroken = math.lgamma(len(sizes) + 1) + sum(math.lgamma(size + 1) for size in sizes)
    return unbroken - math.lgamma(sum(sizes) + 1) < math.log(_CHANCE_OF_BLOCKS)


def _in_step(known: Codes, wanted: Codes) -> bool:
    """Whether one order gives the other to within a step, as a year of birth gives an age."""
    both = (known >= 0) & (wanted >= 0)
    if both.sum() < 2 * _FEWEST_TO_RANK:
        return False
    known, wanted = known[both], wanted[both]
    ordered, shuffled = np.sort(wanted), _shuffled(wanted)
    by_chance = np.mean(np.abs(shuffled - ordered) > 1)
    following = wanted.take(np.argsort(known, kind="stable"))
    errors = min(np.mean(np.abs(each - ordered) > 1) for each in (following, following[::-1]))
    return bool(errors <= min(_MOST_ERRORS, _MOST_ERRORS * 2 * by_chance))


def _commonest(known: Column, wanted: Column) -> Codes:
    """For each value of one column, the value of the other that most of its rows have."""
    parts = (known.codes, known.distinct), (wanted.codes, wanted.distinct)
    pairs, position = distinct_keys(*combine(parts, len(known.codes)))
    pairs = pairs.take(np.lexsort((pairs, totals(position, len(pairs)))))
    found = np.zeros(known.distinct, np.intp)
    found[pairs // wanted.distinct] = pairs % wanted.distinct
    return found


def _rare_values(carried: Variable, quasi: Variable, units: Codes | None, doubt: float) -> Relation | None:
    """The carried values whose rows all have one rare value of the quasi-identifier."""
    own, theirs, rows = carried.column, quasi.column, len(carried.column.codes)
    told, again = (theirs.codes.take(examples) for examples in carried.examples)
    if not np.count_nonzero(told == again):
        return None
    holders = theirs.counts.take(told)
    telling = (told == again) & (own.counts > 0) & (holders <= max(_RARE * rows, 1)) & (own.counts <= holders)
    if not telling.any():
        return None
    # Whoever refuses a question is not asked the next, and no outsider knows who was not asked.
    telling &= ~(are_refusals(own.dictionary) & theirs.blank_values().take(told))
    telling &= _chances(own, theirs, own.counts, holders) < doubt
    if not telling.any():
        return None
    chosen = np.flatnonzero(telling.take(own.codes))
    values = own.codes.take(chosen)
    wrong = totals(values[theirs.codes.take(chosen) != told.take(values)], own.distinct)
    telling &= wrong <= _MOST_ERRORS * own.counts
    if units is not None:
        parts = (values, own.distinct), (units.take(chosen), int(units.max()) + 1)
        apart = totals(values.take(one_member(*group_rows(parts, len(chosen)))), own.distinct)
        telling &= _chances(own, theirs, apart, holders) < doubt
    if not telling.any():
        return None
    # Part 0 is all the other rows.
    part_of_value = np.zeros(theirs.distinct, np.intp)
    part_of_value[told[telling]] = told[telling].astype(np.intp) + 1
    part_of_row = np.where(telling, told.astype(np.intp) + 1, 0).take(own.codes)
    return Relation(theirs, Dependence.TELLS_A_RARE_VALUE, part_of_row, theirs.distinct + 1, part_of_value)


def _chances(own: Column, theirs: Column, support: Counts, holders: Counts) -> Floats:
    """How many values as small as each would, by chance, lie wholly within a value as small as its own."""
    rows = len(own.codes)
    as_small, as_rare = (
        np.searchsorted(np.sort(column.counts[column.counts > 0]), counts, side="right")
        for column, counts in ((own, own.counts), (theirs, holders))
    )
    return np.asarray(as_small * as_rare * (holders / rows) ** support.astype(np.float64))
