"""The `proxy` leak: a carried column gives back what was generalised, and so splits classes under k."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from workbench.arrays import Codes, Flags, group_rows, one_member, spread, totals
from workbench.cancellation import Cancellation
from workbench.profiling.dependence import Dependence, Relation, Variable, relation
from workbench.profiling.kinds import Kind
from workbench.profiling.names import read_name, speaks_of
from workbench.profiling.roles import suggest_role
from workbench.profiling.traits import trait_of
from workbench.profiling.values import present_values
from workbench.risk.leaks.leak import Leak, LeakCheck, ReleasedRows, Repair, leaving_out
from workbench.risk.leaks.person import person_columns
from workbench.risk.leaks.weights import averaging, is_weight
from workbench.risk.prepared_columns import PreparedColumns
from workbench.settings.acceptance import LeakKind
from workbench.settings.columns import Role
from workbench.settings.study import Settings
from workbench.tables.counting import missing_marks
from workbench.tables.detection import Reading
from workbench.tables.quantities import Quantities
from workbench.tables.table import Column, text_array
from workbench.transforms.transform import ResultRows
from workbench.transforms.withholding import Withholding
from workbench.translation import _, listing, ngettext, number, percent, quoted

_ROWS_SAMPLED = 20_000
# How likely it may be, over all pairs of columns, that a relation on a handful of rows is chance.
_DOUBT, _MOST_DOUBT = 0.04, 0.01
# A column that was left out is a quasi-identifier if something is known of it that says so.
_KNOWABLE = Kind.POSTAL, Kind.POSTAL_CODES, Kind.DATE, Kind.DATES, Kind.PLACE, Kind.TRAIT
_LARGEST_HOUSEHOLD = 12


def relations(
    prepared: PreparedColumns, settings: Settings, cancel: Cancellation
) -> Mapping[str, list[Relation]]:
    """For each carried column that has any, the quasi-identifiers that it follows from or tells."""
    names, memo = prepared.table.names, prepared.memo
    carried = {name: prepared.cells(settings, name)[1] for name in settings.carried(names)}
    if not carried:
        return {}
    knowable, unknown = _left_out(prepared, settings, cancel)
    quasi = [*prepared.columns(settings, Role.QUASI), *knowable]
    person = settings.person or person_columns(prepared, settings, cancel).likeliest
    people = prepared.people_by(settings, person) if person else None
    households = _households(prepared, settings, person)
    units = households.codes if households else people.of_row if people else None
    doubt = min(_DOUBT / (len(carried) * max(len(quasi), 1)), _MOST_DOUBT)
    sizes = [memo.reuse("household sizes", households, lambda: _sizes(households))] if households else []

    def variable(column: Column) -> Variable:
        reading = settings.column(column.name).reading
        return memo.reuse(
            ("variable", column.name),
            (column, reading),
            lambda: _variable(column, prepared.quantities_in(column, reading)),
        )

    def related(name: str, others: list[Column]) -> list[Relation]:
        own, weight = variable(carried[name]), is_weight(prepared, settings, name)
        found = (relation(own, variable(q), units, doubt, is_weight=weight) for q in cancel.between(others))
        return list(filter(None, found))

    found = {}
    for name, column in carried.items():
        # A sensitive column is worth too much to give up for a column of which nothing is known.
        others = [*quasi, *sizes, *(unknown if settings.column(name).role is Role.INSENSITIVE else ())]
        inputs = column, others, households, people, doubt, settings.weight
        found[name] = memo.reuse(("relations", name), inputs, partial(related, name, others))
    return {name: each for name, each in found.items() if each}


@dataclass(frozen=True, eq=False, repr=False)
class Splits:
    """How the proxies divide the classes of one result. They are judged together, as dummies must be."""

    relations: Mapping[str, list[Relation]]
    # The proxies as they are released.
    columns: Mapping[str, Column]
    rows: ResultRows
    decided: Callable[[str, Codes], Flags]
    quasi: frozenset[str]

    def small_parts(self, name: str) -> Flags:
        """The rows that it helps to put in a group under k."""
        return self._small & self.rows.rows_in(
            self._dividing.get(name, np.zeros(self.rows.classes, np.bool_))
        )

    def revealing_classes(self, name: str) -> Flags | None:
        """Where it puts anybody in a group under k: all the classes whose labels do not decide it."""
        if name not in self.relations or not self.small_parts(name).any():
            return None
        return np.asarray(np.logical_or.reduce([self._undecided(found) for found in self.relations[name]]))

    def sources(self, name: str) -> list[Relation]:
        """The relations by which it divides a class."""
        return [found for found in self.relations[name] if self._divided[name, found].any()]

    def _undecided(self, found: Relation) -> Flags:
        """A quasi-identifier that was left out has no label, and one rare value concerns its classes only."""
        mixed = self._mixed(found.part_of_row)
        if found.quasi not in self.quasi:
            return mixed
        open_labels = ~self.decided(found.quasi, found.part_of_value)
        rare = found.dependence is Dependence.TELLS_A_RARE_VALUE
        return open_labels & mixed if rare else open_labels

    @cached_property
    def _divided(self) -> dict[tuple[str, Relation], Flags]:
        """The classes in which each proxy tells rows apart by what the label hides."""
        divided = {}
        for name, related in self.relations.items():
            shown = self._mixed(self.columns[name].codes)
            for found in related:
                divided[name, found] = shown & self._mixed(found.part_of_row) & self._undecided(found)
        return divided

    @cached_property
    def _dividing(self) -> dict[str, Flags]:
        return {
            name: np.logical_or.reduce([self._divided[name, found] for found in related])
            for name, related in self.relations.items()
        }

    @cached_property
    def _small(self) -> Flags:
        rows = self.rows
        parts = [
            (np.where(rows.rows_in(classes), found.part_of_row, 0), found.parts)
            for (_name, found), classes in self._divided.items()
            if classes.any()
        ]
        if not parts:
            return np.zeros(len(rows.kept), np.bool_)
        groups, count = group_rows([(rows.class_of_row + 1, rows.classes + 1), *parts], len(rows.kept))
        return (rows.headcounts(groups, count) < rows.k).take(groups) & rows.kept

    @cached_property
    def _members(self) -> Codes:
        return one_member(self.rows.class_of_row + 1, self.rows.classes + 1)[1:]

    def _mixed(self, of_row: Codes) -> Flags:
        """The classes whose rows do not all agree."""
        rows = self.rows
        differs = rows.kept & (of_row != of_row.take(self._members).take(rows.class_of_row))
        return totals(rows.class_of_row[differs], rows.classes) > 0


def find(released: ReleasedRows, cancel: Cancellation) -> Iterator[Leak]:
    if released.decided is None:
        return
    prepared, settings, rows = released.prepared, released.settings, released.rows
    related = relations(prepared, settings, cancel)
    splits = Splits(related, released.carried, rows, released.decided, frozenset(released.labels))
    for name in cancel.between(related):
        if len(small := np.flatnonzero(splits.small_parts(name))):
            message = ngettext(
                "{name} gives away {quasi}, and so leaves {count} row in a group under {k}.",
                "{name} gives away {quasi}, and so leaves {count} rows in groups under {k}.",
                len(small),
            )
            told = (
                f.quasi if f.quasi not in prepared.table.names else quoted(f.quasi)
                for f in splits.sources(name)
            )
            text = message.format(
                name=quoted(name), quasi=listing(told, 3), count=number(len(small)), k=number(rows.k)
            )
            cost = partial(_cost, splits, name)
            yield Leak(
                LeakKind.PROXY, name, small, text, _repair(prepared, settings, name, related[name], cost)
            )


def prevent(prepared: PreparedColumns, settings: Settings, cancel: Cancellation) -> Iterator[Repair]:
    for name, related in relations(prepared, settings, cancel).items():
        if settings.reason_for(LeakKind.PROXY, name) is None:
            yield _repair(prepared, settings, name, related, str)


def _repair(
    prepared: PreparedColumns, settings: Settings, name: str, related: list[Relation], cost: Callable[[], str]
) -> Repair:
    if is_weight(prepared, settings, name):
        return averaging(name)
    whole = [found for found in related if found.dependence is not Dependence.TELLS_A_RARE_VALUE]
    # No label can decide a column that follows from one that was left out. And where a label does decide a
    # sensitive value, it gives that value away.
    unlabelled = whole and all(settings.column(found.quasi).role is not Role.QUASI for found in whole)
    sensitive = settings.column(name).role is Role.SENSITIVE
    if unlabelled or (sensitive and any(_gives_its_value(prepared, settings, name, f) for f in whole)):
        return leaving_out(name, LeakKind.PROXY, None)
    action = _("Release {name} only in the classes where it gives nothing away.").format(name=quoted(name))
    return Repair(action, lambda before: before.with_transform(name, Withholding()), cost, is_rule=True)


def _gives_its_value(prepared: PreparedColumns, settings: Settings, name: str, found: Relation) -> bool:
    """Whether the quasi-identifier gives more than who was not asked, as of men and pregnancy."""
    if found.dependence is not Dependence.FOLLOWS:
        return False
    column = prepared.cells(settings, name)[1]
    real = ~column.blank_values() & ~missing_marks(column, settings.column(name).reading)
    return bool(real.take(np.unique(found.part_of_value)).sum() > 1)


def _cost(splits: Splits, name: str) -> str:
    classes, rows = splits.revealing_classes(name), splits.rows
    share = 0 if classes is None else rows.rows_in(classes).sum() / rows.kept.sum()
    return _("It will be blank in {share} of the rows.").format(share=percent(share))


def _variable(column: Column, found: Quantities | None) -> Variable:
    sample = spread(len(column.codes), _ROWS_SAMPLED)
    if found is None:
        return Variable(column, sample)
    values, position = np.unique(column.codes.take(sample), return_inverse=True)
    return Variable(column, sample, found.numbers_of(values)[position])


def _left_out(
    prepared: PreparedColumns, settings: Settings, cancel: Cancellation
) -> tuple[list[Column], list[Column]]:
    """The columns with no role that an outsider could know; and those that may be such, for all we can tell.

    A column that was left out as a repair is neither.
    """
    found: dict[bool | None, list[Column]] = {True: [], None: [], False: []}
    for name in cancel.between(settings.having(None, prepared.table.names)):
        if settings.column(name).dropped_for is None:
            column = prepared.table.column(name)
            found[prepared.memo.reuse(("knowable", name), None, partial(_is_knowable, column))].append(column)
    return found[True], found[None]


def _is_knowable(column: Column) -> bool | None:
    suggested = suggest_role(column.name, present_values(column, Reading()))
    if trait_of(column) or suggested.kind in _KNOWABLE:
        return True
    # A code mostly has its description beside it, which is what the user chose to release.
    coded = read_name(column.name).coded
    return None if suggested.kind in (Kind.UNKNOWN, Kind.FIVE_DIGITS) and not coded else False


def _households(prepared: PreparedColumns, settings: Settings, person: str | None) -> Column | None:
    """A key that a few rows share and that is no person's. Neighbours know how many live together."""
    table = prepared.table
    named = [
        name for name in table.names if speaks_of(name, "households") and not settings.column(name).carried
    ]
    for name in dict.fromkeys([*named, *settings.having(Role.IDENTIFIER, table.names)]):
        column = table.column(name)
        small_groups = 1.2 * column.distinct < table.rows <= _LARGEST_HOUSEHOLD * column.distinct
        if name != person and small_groups and (name in named or person is None):
            return column if not column.blank_values().any() else None
    return None


def _sizes(households: Column) -> Column:
    sizes, codes = np.unique(households.counts, return_inverse=True)
    name = _("how many rows share a {name}").format(name=quoted(households.name))
    return Column(name, codes.take(households.codes), text_array([str(n) for n in sizes]), households.origin)


CHECK = LeakCheck(find, prevent)
