"""The readable groupings of one column, and the hierarchy rule that holds a chosen few.

A *partition* gives each of a column's values the number of its group. The fit takes a partition from a fixed
list, such as dates by month, or makes one by joining *units*: round bands, years, prefixes or categories.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from workbench.data.grouping import Codes, Counts, Floats, totals
from workbench.data.values.notation import DecimalMark, ValueType, parse_number
from workbench.data.values.sentinels import sentinel_codes
from workbench.data.values.typed_column import TypedColumn
from workbench.hierarchy.breaks import Breaks
from workbench.hierarchy.dates import DatePeriod, Dates
from workbench.hierarchy.edges import is_valid_edge, round_step, roundest
from workbench.hierarchy.groups import LONGEST_LIST, UNLISTED, Groups
from workbench.hierarchy.hierarchy import TOP, Flat, Hierarchy, HierarchyRule, build_hierarchy
from workbench.hierarchy.icd import Icd
from workbench.hierarchy.intervals import round_widths
from workbench.hierarchy.masks import Mask
from workbench.hierarchy.ranges import read_span
from workbench.pii.demographics import Demographic, trait_of

_MOST_BANDS = 24
_MOST_CATEGORIES = 48
_MOST_CODES = 12
# An even grid is used unless one of its bands would hold this share of the different values.
_CROWDED_BAND = 0.3

# Makes the rule whose levels are these partitions of the values, from the finest to the coarsest.
RuleMaker = Callable[[Sequence[Codes]], HierarchyRule]


@dataclass(frozen=True, eq=False)
class ColumnChoices:
    column: TypedColumn
    # The partitions that are taken whole, from the finest. The last is the one that hides the column.
    fixed: Sequence[Codes]
    # Each value's unit, or None for a hierarchy that stays as it is. The blank is last, and is never joined.
    units: Codes | None = None
    # Whether only neighbouring units may be joined.
    ordered: bool = False
    make_rule: RuleMaker | None = None

    @cached_property
    def joinable(self) -> int:
        """The number of units, without the blank's."""
        return 0 if self.units is None else int(self.units[: len(self.column.present)].max()) + 1

    @cached_property
    def label_lengths(self) -> Floats:
        """The characters that each unit takes in a label that lists it."""
        assert self.units is not None
        lengths = np.bincount(self.units, [len(value) + 2 for value in self.column.values])
        return np.asarray(lengths / np.bincount(self.units))[: self.joinable]

    @cached_property
    def _telling_rows(self) -> Counts:
        """The rows of each value present. A star that the input already has tells nothing."""
        present = self.column.present
        return np.asarray(
            self.column.counts[: len(present)] * np.array([value != TOP for value in present], np.int64)
        )

    @cached_property
    def _is_sex(self) -> bool:
        return trait_of(self.column) is Demographic.SEX

    def tells_nothing(self, partition: Codes) -> bool:
        """Whether nearly all the values present get one label though they vary, or women and men do."""
        rows = self._telling_rows
        if self._is_sex and len(rows) > 1 and len(set(partition.take(np.argsort(-rows)[:2]).tolist())) == 1:
            return True
        labelled = np.bincount(partition[: len(rows)], rows, 1)
        return bool(labelled.max() > 0.98 * rows.sum() > 1.08 * rows.max(initial=0))

    def partition(self, group_of_unit: Codes) -> Codes:
        assert self.units is not None
        return renumbered(np.append(group_of_unit, self.joinable).take(self.units))

    def joined_as(self, partition: Codes) -> "ColumnChoices":
        """These choices, less those that are finer than `partition` or that would split one of its groups."""
        fixed = [each for each in self.fixed if is_coarser(each, partition)]
        if self.units is None or is_coarser(self.units, partition):
            return replace(self, fixed=fixed)
        # The groups keep the order of their units.
        first = np.full(len(partition), len(partition))
        np.minimum.at(first, partition, self.units)
        units = np.unique(first.take(partition), return_inverse=True)[1]
        return replace(self, fixed=fixed, units=units)


def renumbered(partition: Codes) -> Codes:
    """Numbers the groups by their first value, so that equal partitions are equal arrays."""
    _groups, first, inverse = np.unique(partition, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first)).take(inverse)


def is_coarser(partition: Codes, other: Codes) -> bool:
    """Whether each group of `other` lies within one of `partition`. A partition is coarser than itself."""
    parent = np.empty(len(other), np.intp)
    parent[other] = partition
    return bool((parent.take(other) == partition).all())


def kept_choices(hierarchy: Hierarchy, levels: Sequence[int]) -> ColumnChoices:
    return ColumnChoices(hierarchy.column, [renumbered(hierarchy.levels[level].codes) for level in levels])


def free_choices(column: TypedColumn, suggested: HierarchyRule, people: Counts, k: int) -> ColumnChoices:
    """`suggested` tells what kind of column it is, and `people` how many have each value."""
    if isinstance(suggested, Icd):
        # Groups of prefixes would cut across the blocks and chapters, which are what a recipient can use.
        hierarchy = build_hierarchy(column, suggested)
        return replace(kept_choices(hierarchy, range(hierarchy.top + 1)), make_rule=lambda _levels: suggested)
    if len(column.present) < 2:
        return kept_choices(build_hierarchy(column, Flat()), (0, 1))
    if isinstance(suggested, Mask):
        return _codes(column, suggested, people, k)
    if column.ordered and column.notations[0].type is ValueType.DATE:
        return _dates(column, people, k)
    if column.ordered and not _are_numbered_categories(column):
        return _numbers(column, people, k)
    units, names, ordered = _categories(column.present, people, k)
    return _choices(column, Flat(), units, ordered, partial(_category_rule, units, names))


def _choices(
    column: TypedColumn, finer: HierarchyRule, units: Codes, ordered: bool, make_rule: RuleMaker
) -> ColumnChoices:
    """`finer` has the fixed levels. `units` is by value present."""
    hierarchy, count = build_hierarchy(column, finer), int(units.max()) + 1
    fixed = kept_choices(hierarchy, range(hierarchy.top + 1)).fixed
    with_blank = np.append(units, [count] * (column.distinct - len(units))).astype(np.intp)
    return ColumnChoices(column, fixed, with_blank, ordered, make_rule)


def _are_numbered_categories(column: TypedColumn) -> bool:
    """A count or a scale runs through its numbers, and has one peak. A list of codes has gaps, or several.

    Codes are small numbers, but for those such as 99 that stand for no answer.
    """
    values = column.quantities(ValueType.NUMBER)
    if (
        len(values) > _MOST_CODES
        or trait_of(column)
        or any(not (0 <= value <= _MOST_CODES or 88 <= value < 100) or value % 1 for value in values)
    ):
        return False
    rows = np.zeros(int(max(values)) + 1)
    rows[[int(value) for value in values]] = column.counts[: len(values)]
    peaks = np.minimum(np.maximum.accumulate(rows), np.maximum.accumulate(rows[::-1])[::-1])
    return bool((peaks > 3 * rows + 0.01 * rows.sum()).any())


def _numbers(column: TypedColumn, people: Counts, k: int) -> ColumnChoices:
    values = column.quantities(ValueType.NUMBER)
    width = round_widths(column)[0]
    units, starts = _banded(values, _round_edges(values, column.counts[: len(values)], width), people, k)
    sentinels = set(sentinel_codes(column, column.reading))
    highest = max(value for code, value in enumerate(values) if code not in sentinels)

    def closed(edges: tuple[Decimal, ...]) -> tuple[Decimal, ...]:
        """Below a sentinel such as 999, the last real band ends where the real values do."""
        end = (int(highest / width) + 1) * width
        return tuple(sorted({*edges, end})) if edges[-1] > end else edges

    def rule(partitions: Sequence[Codes]) -> HierarchyRule:
        found = _breaks(values, units, starts, partitions)
        return replace(found, edges=tuple(dict.fromkeys(map(closed, found.edges)))) if found else Flat()

    return _choices(column, Flat(), units, True, rule)


def _dates(column: TypedColumn, people: Counts, k: int) -> ColumnChoices:
    years = [Decimal(date.year) for date in column.quantities(ValueType.DATE)]
    first, span = int(min(years)), int(max(years) - min(years))
    step = 1 if span <= _MOST_BANDS else int(round_step(Decimal(max(5, span // _MOST_BANDS))))
    edges = [Decimal(y) for y in range(first - first % step, first + span + 1, step)]
    units, starts = _banded(years, edges, people, k)
    finer = Dates((DatePeriod.MONTH, DatePeriod.QUARTER, DatePeriod.YEAR))
    by_period = dict(zip(finer.periods, build_hierarchy(column, finer).levels[1:], strict=False))

    def rule(partitions: Sequence[Codes]) -> HierarchyRule:
        def is_wanted(period: DatePeriod) -> bool:
            return any(np.array_equal(renumbered(by_period[period].codes), each) for each in partitions)

        bands = [each for each in partitions if each.max() < by_period[DatePeriod.YEAR].distinct - 1]
        periods = tuple(filter(is_wanted, finer.periods)) or (DatePeriod.YEAR,)
        return Dates(periods, _breaks(years, units, starts, bands))

    return _choices(column, finer, units, True, rule)


def _codes(column: TypedColumn, suggested: Mask, people: Counts, k: int) -> ColumnChoices:
    """The units are the longest prefixes of which there are few enough."""
    length = max(suggested.pad, *map(len, column.present))
    if length < 2:
        return free_choices(column, Flat(), people, k)
    deepest = Mask(min(length - 1, max(suggested.characters + 1, 1), 30), suggested.pad)
    levels = build_hierarchy(column, deepest).levels[1:-1]
    hidden = next((n for n, level in enumerate(levels, 1) if level.distinct <= _MOST_BANDS), len(levels))
    mask = replace(deepest, characters=hidden, step=math.ceil(hidden / 4))
    prefixes, codes = levels[hidden - 1].values, levels[hidden - 1].codes[: len(column.present)]
    order = sorted(np.unique(codes).tolist(), key=prefixes.__getitem__)
    having = totals(codes, len(prefixes), people[: len(codes)]).take(order)
    of_prefix, names = _named([prefixes[code] for code in order], having, k, range(len(order)))
    units = np.zeros(len(prefixes), np.intp)
    units[order] = of_prefix
    units = units.take(codes)

    def rule(partitions: Sequence[Codes]) -> HierarchyRule:
        last = renumbered(levels[hidden - 1].codes)
        above = [each for each in partitions if is_coarser(each, last) and each.max() < last.max()]
        return replace(mask, groups=_groups(units, names, above))

    return _choices(column, mask, units, len(names) == len(order), rule)


def _categories(values: Sequence[str], people: Counts, k: int) -> tuple[Codes, list[str], bool]:
    """Each value's unit, the units' names, and whether they are in an order, as 18-24 and 25-34 are."""
    parse = partial(parse_number, mark=DecimalMark.POINT)
    spans = [read_span(value, parse) for value in values[: _MOST_CATEGORIES + 1]]
    lows = [span.low for span in spans if span]
    ordered = len(lows) == len(values) <= _MOST_CATEGORIES and people[: len(values)].min() >= k
    if ordered:
        order = sorted(range(len(values)), key=lows.__getitem__)
    else:
        order = np.argsort(-people[: len(values)], kind="stable").tolist()
    return *_named(values, people, k, order), bool(ordered)


def _named(values: Sequence[str], people: Counts, k: int, order: Sequence[int]) -> tuple[Codes, list[str]]:
    """Gives a unit, in this order, to each of the commonest values. All the others share the last."""
    commonest = set(np.argsort(-people[: len(values)], kind="stable")[:_MOST_CATEGORIES].tolist())
    named = [code for code in order if code in commonest and people[code] >= k and values[code] != UNLISTED]
    units = np.full(len(values), len(named))
    units[named] = np.arange(len(named))
    return units, [values[code] for code in named]


def _category_rule(units: Codes, names: Sequence[str], partitions: Sequence[Codes]) -> HierarchyRule:
    return _groups(units, names, partitions) or Flat()


def _groups(units: Codes, names: Sequence[str], partitions: Sequence[Codes]) -> Groups | None:
    levels = []
    for partition in partitions:
        group_of_unit = dict(sorted(zip(units.tolist(), partition.tolist(), strict=False)))
        members: dict[int, list[str]] = {}
        for unit, group in group_of_unit.items():
            members.setdefault(group, []).append(names[unit] if unit < len(names) else UNLISTED)
        if len(members) > 1:
            levels.append(tuple(map(_in_reading_order, members.values())))
    return Groups(tuple(levels)) if levels else None


def _in_reading_order(members: Sequence[str]) -> tuple[str, ...]:
    """A label that is cut short keeps the commonest members first, and any other has them sorted."""
    if sum(len(value) + 2 for value in members) > LONGEST_LIST:
        return tuple(members)
    return tuple(sorted(members, key=lambda v: (v == UNLISTED, v.zfill(9) if v.isdigit() else v.casefold())))


def whole_range(column: TypedColumn) -> HierarchyRule | None:
    """One round band that holds all of a column's numbers, for a table too small to be divided by them."""
    if len(column.present) <= 3 or not column.ordered or column.notations[0].type is not ValueType.NUMBER:
        return None
    values, width = column.quantities(ValueType.NUMBER), round_widths(column)[1]
    ends = math.floor(min(values) / width) * width, (math.floor(max(values) / width) + 1) * width
    return Breaks((ends,)) if all(map(is_valid_edge, ends)) else None


def _round_edges(values: Sequence[Decimal], rows: Counts, width: Decimal) -> list[Decimal]:
    """The numbers at which a band may start: every value of a short scale, or else round numbers."""
    low, high = min(values), max(values)
    if all(value == value.to_integral_value() for value in values):
        if high - low <= _MOST_BANDS:
            return [Decimal(edge) for edge in range(int(low), int(high) + 1)]
        width = max(width, Decimal(5))
    ranked = sorted(set(values))
    if len(ranked) <= _MOST_BANDS // 2:
        return [roundest(*pair) for pair in pairwise(ranked)]
    steps = totals(np.unique([float(int(value / width)) for value in ranked], return_inverse=True)[1], 1)
    if steps.max() <= _CROWDED_BAND * len(ranked) and len(steps) <= 1.5 * _MOST_BANDS:
        return sorted({math.floor(value / width) * width for value in ranked})
    # Amounts are skewed, so they get bands of about as many different values, between the roundest numbers.
    marks = [ranked[(len(ranked) - 1) * place // _MOST_BANDS] for place in range(_MOST_BANDS + 1)]
    edges = {roundest(*pair) for pair in pairwise(dict.fromkeys(marks))}
    # A value that many rows have, such as an income of 0, may get a band to itself.
    usual = values[int(rows.argmax())]
    if rows.max() > _CROWDED_BAND * rows.sum() and usual < high:
        edges.add(roundest(usual, ranked[bisect_right(ranked, usual)]))
    return sorted(edges)


def _banded(
    values: Sequence[Decimal], edges: Sequence[Decimal], people: Counts, k: int
) -> tuple[Codes, list[Decimal]]:
    """Each value's band, and where each band starts. A band holds k people, so no edge points at fewer."""
    edges = list(filter(is_valid_edge, edges))
    bands = np.array([bisect_right(edges, value) for value in values])
    below = np.cumsum(totals(bands, len(edges) + 1, people[: len(values)]))
    kept: list[int] = []
    for edge in range(len(edges)):
        if below[edge] - (below[kept[-1]] if kept else 0) >= k and below[-1] - below[edge] >= k:
            kept.append(edge)
    return np.searchsorted(kept, bands), [min(values), *(edges[edge] for edge in kept)]


def _breaks(
    values: Sequence[Decimal], units: Codes, starts: Sequence[Decimal], partitions: Sequence[Codes]
) -> Breaks | None:
    whole = all(value == value.to_integral_value() for value in values)
    levels: list[set[Decimal]] = []
    for partition in reversed(partitions):
        group = np.empty(len(starts), np.intp)
        group[units] = partition[: len(units)]
        edges = {starts[unit + 1] for unit in np.flatnonzero(np.diff(group)).tolist()}
        sizes = totals(partition, 1).take(partition[: len(units)])
        if whole:
            # A whole number that is alone in its band is written as itself, and not as < 2 or [5, 9).
            alone = (value for value, size in zip(values, sizes, strict=True) if size == 1)
            edges |= {end for value in alone if value in starts for end in (value, value + 1)}
        edges = set(filter(is_valid_edge, edges)).union(*levels)
        if edges and edges not in levels:
            levels.append(edges)
    return Breaks(tuple(tuple(sorted(edges)) for edges in reversed(levels)), whole) if levels else None
