"""Finds the proxies: carried columns that depend on a quasi-identifier. The thresholds play no part."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from workbench.anonymize.leaks.person import person_columns
from workbench.anonymize.leaks.weights import is_weight
from workbench.core.i18n.translation import _, quoted
from workbench.core.tasks import TaskContext
from workbench.data.grouping import spread
from workbench.data.table import Column, text_array
from workbench.data.values.quantities import Quantities
from workbench.pii.column_names import speaks_of
from workbench.pii.demographics import Demographic, trait_of
from workbench.pii.proxies import Dependence, Relation, Variable, decides, relation
from workbench.privacy.roles import Role
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.settings import Settings

_ROWS_SAMPLED = 20_000
# Significance levels for a relation on few rows: over all pairs of columns, and at most for one pair.
_ALPHA, _MOST_ALPHA = 0.04, 0.01
_LARGEST_HOUSEHOLD = 12


def find_proxies(
    prepared: PreparedColumns, settings: Settings, cancel: TaskContext
) -> Mapping[str, list[Relation]]:
    """For each carried column that is a proxy, its relations to the quasi-identifiers."""
    names, memo = prepared.table.names, prepared.memo
    carried = {name: _revealing_part(prepared, settings, name) for name in settings.carried(names)}
    if not carried:
        return {}
    knowable, unknown = _left_out(prepared, settings, cancel)
    tagged = prepared.columns(settings, Role.QUASI)
    quasi = [*tagged, *knowable]
    person = settings.person or person_columns(prepared, settings, cancel).likeliest
    people = prepared.people_by(settings, person) if person else None
    households = _households(prepared, settings, person)
    units = households.codes if households else people.of_row if people else None
    alpha = min(_ALPHA / (len(carried) * max(len(quasi), 1)), _MOST_ALPHA)
    sizes = [memo.reuse("household sizes", households, lambda: _sizes(households))] if households else []

    @cache
    def variable(column: Column) -> Variable:
        reading = settings.reading(column.name)
        return memo.reuse(
            ("variable", column.name),
            (column, reading),
            lambda: _variable(column, prepared.quantities_in(column, reading)),
        )

    def related(name: str, others: list[Column]) -> list[Relation]:
        own, weight = variable(carried[name]), is_weight(prepared, settings, name)
        found = (relation(own, variable(q), units, alpha, is_weight=weight) for q in cancel.between(others))
        # A near relation counts only with a tagged column, where suppression can make it exact.
        return [f for f in found if f and (f.dependence is not Dependence.NEARLY or f.column in tagged)]

    found, known = {}, [*quasi, *sizes]
    readings = [settings.column(each.name).reading for each in (*known, *unknown)]
    for name, column in carried.items():
        # A sensitive column is too valuable to withhold for a dropped column of unknown kind.
        others = [*known, *(unknown if settings.column(name).role is Role.INSENSITIVE else ())]
        read_as = settings.column(name).reading, readings[: len(others)]
        inputs = column, others, read_as, households, people, alpha, settings.weight
        found[name] = memo.reuse(("relations", name), inputs, partial(related, name, others))

    def with_inherited() -> dict[str, list[Relation]]:
        """A column that decides a proxy inherits its relations, or withholding the proxy would be no use."""
        proxies, completed = {name: each for name, each in found.items() if each}, {}
        for name, column in cancel.between(carried.items()):
            own = {each.quasi: each for each in found[name]}
            for proxy, related in proxies.items():
                new = [each for each in related if each.quasi not in own]
                if new and decides(variable(column), variable(carried[proxy])):
                    own |= {each.quasi: _inherited(each) for each in new}
            if own:
                completed[name] = list(own.values())
        return completed

    return memo.reuse("inherited relations", (found, carried), with_inherited)


def _inherited(found: Relation) -> Relation:
    """The inheriting column tells what its proxy tells, but need not itself follow from anything."""
    return replace(found, dependence=Dependence.TELLS) if found.dependence is Dependence.FOLLOWS else found


def _revealing_part(prepared: PreparedColumns, settings: Settings, name: str) -> Column:
    """The column as it could leak. A class's mean is the same in all its rows, so only its blanks can."""
    if not settings.is_averaged(name):
        return prepared.cells(settings, name)[1]
    typed = prepared.column(settings, name)

    def filled() -> Column:
        return Column(
            name, (typed.codes < len(typed.present)).astype(np.int8), text_array(["no", "yes"]), typed.origin
        )

    return prepared.memo.reuse(("filled", name), typed, filled)


def _variable(column: Column, found: Quantities | None) -> Variable:
    sample = spread(len(column.codes), _ROWS_SAMPLED)
    if found is None:
        return Variable(column, sample)
    values, position = np.unique(column.codes.take(sample), return_inverse=True)
    return Variable(column, sample, found.numbers_of(values)[position])


def knowable_columns(prepared: PreparedColumns, settings: Settings, cancel: TaskContext) -> list[str]:
    """The columns that an outsider could know, released or not. A linked table must not give them back."""
    left_out = [column.name for column in _left_out(prepared, settings, cancel)[0]]
    return [*settings.columns_with_role(Role.QUASI, prepared.table.names), *left_out]


def _left_out(
    prepared: PreparedColumns, settings: Settings, cancel: TaskContext
) -> tuple[list[Column], list[Column]]:
    """The dropped columns that an outsider could know, and those of unknown kind.

    A column that was left out as a repair is neither.
    """
    found: dict[bool | None, list[Column]] = {True: [], None: [], False: []}
    for name in cancel.between(settings.columns_with_role(None, prepared.table.names)):
        if settings.column(name).dropped_for is None:
            found[prepared.is_knowable(settings, name)].append(prepared.table.column(name))
    # People often tag a date of birth as an identifier. An exact age beside it gives most of it back.
    identifiers = map(
        prepared.table.column, settings.columns_with_role(Role.IDENTIFIER, prepared.table.names)
    )
    return [
        *found[True],
        *(column for column in identifiers if trait_of(column) is Demographic.BIRTH),
    ], found[None]


def _households(prepared: PreparedColumns, settings: Settings, person: str | None) -> Column | None:
    """The column of household keys, if any. It matters because neighbours know a household's size."""
    table = prepared.table
    named = [
        name for name in table.names if speaks_of(name, "households") and not settings.column(name).carried
    ]
    if settings.household in table.names and not settings.column(settings.household).carried:
        named.insert(0, settings.household)
    for name in dict.fromkeys([*named, *settings.columns_with_role(Role.IDENTIFIER, table.names)]):
        column = table.column(name)
        small_groups = 1.2 * column.distinct < table.rows <= _LARGEST_HOUSEHOLD * column.distinct
        if name != person and small_groups and (name in named or person is None):
            return column if not column.blank_values().any() else None
    return None


def _sizes(households: Column) -> Column:
    sizes, codes = np.unique(households.counts, return_inverse=True)
    name = _("how many rows share a {name}").format(name=quoted(households.name))
    return Column(name, codes.take(households.codes), text_array([str(n) for n in sizes]), households.origin)
