"""From a table and settings to a release, reusing all that the last settings share with these."""

import threading
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from typing import Any, TypeVar, cast

from workbench.arrays import Counts, totals
from workbench.atomic import file_stamp
from workbench.cancellation import NEVER, Cancellation
from workbench.errors import InputError, suggestion
from workbench.hierarchy.levels import Hierarchy, build_hierarchy
from workbench.notices import Fix, Notice
from workbench.recoding.greedy import use_optimal
from workbench.recoding.lattice import Lattice
from workbench.recoding.methods import search
from workbench.recoding.problem import TIE, Problem, Recoding
from workbench.release.caveats import caveats, identifying_values, untagged_notice
from workbench.release.outcome import Outcome, apply_recoding
from workbench.risk.uniqueness import Exposure, class_of_row, exposures
from workbench.settings.columns import Role
from workbench.settings.study import Method, Settings
from workbench.tables.interpretation import TypedColumn, interpret
from workbench.tables.table import Table
from workbench.translation import _, percent, quoted

Made = TypeVar("Made")


class Anonymizer:
    """Any thread may call any method; searches take turns."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._stamp = file_stamp(table.origin.path) if table.origin.path else None
        self._latest: dict[Hashable, tuple[object, Any]] = {}
        self._making: dict[Hashable, threading.Lock] = {}
        self._searching = threading.Lock()

    @property
    def data_replaced(self) -> bool:
        """Whether the table's file has been written since it was read."""
        path = self.table.origin.path
        return path is not None and file_stamp(path) not in (None, self._stamp)

    def column(self, settings: Settings, name: str) -> TypedColumn:
        reading = settings.column(name).reading
        return self._reuse(("column", name), reading, lambda: interpret(self.table.column(name), reading))

    def hierarchy(self, settings: Settings, name: str) -> Hierarchy:
        column, rule = self.column(settings, name), settings.column(name).hierarchy
        inputs = column, rule, [file_stamp(path) for path in rule.files()]
        return self._reuse(("hierarchy", name), inputs, lambda: build_hierarchy(column, rule))

    def class_sizes_before(self, settings: Settings) -> Counts:
        columns = self._columns(settings, Role.QUASI)
        return self._reuse("sizes", columns, lambda: totals(*class_of_row(columns)))

    def exposures_before(self, settings: Settings, names: list[str]) -> list[Exposure]:
        columns = [self.column(settings, name) for name in names]
        return self._reuse("exposures", columns, lambda: exposures(columns))

    def notices(self, settings: Settings) -> list[Notice]:
        """What there is to say of the input, whether or not a release can be made."""
        columns = self._columns(settings, Role.QUASI) + self._columns(settings, Role.SENSITIVE)
        as_they_are = [
            n for role in (Role.SENSITIVE, Role.INSENSITIVE) for n in settings.having(role, self.table.names)
        ]
        return [
            *self.table.notices,
            *self.changes(settings),
            *(notice for column in columns for notice in column.notices),
            *(notice for name in as_they_are for notice in self._identifiers_in(settings, name)),
            *untagged_notice(settings, self.table),
        ]

    def changes(self, settings: Settings) -> list[Notice]:
        """What is new in the data since the project was saved."""
        seen, released = settings.seen, settings.released()
        if seen is None:
            return []
        tagged = {name for name, column in settings.columns.items() if column.role}
        return self._reuse(
            "changes", (seen, released, tagged), lambda: list(seen.changes(self.table, released, tagged))
        )

    def release(self, settings: Settings, cancel: Cancellation = NEVER) -> Outcome:
        quasi = self._checked_quasi(settings)
        sensitive = self._columns(settings, Role.SENSITIVE)
        models = settings.privacy.models([column.name for column in sensitive])
        hierarchies = []
        for name in quasi:
            cancel.check()
            hierarchies.append(self.hierarchy(settings, name))
        insensitive = settings.having(Role.INSENSITIVE, self.table.names)
        carried = [*sensitive, *map(self.table.column, insensitive)]

        with self._searching:
            lattice = self._reuse(
                "lattice", (hierarchies, sensitive), lambda: Lattice(hierarchies, sensitive)
            )
            problem = Problem(lattice, models, settings.privacy.suppression_limit(self.table.rows))
            recoding = self._search(settings.method, problem, cancel)
            outcome = apply_recoding(settings, self.table, carried, problem, recoding)
            comparison = list(self._what_the_optimum_gains(outcome, problem, cancel))
        misplaced = [notice for hierarchy in hierarchies for notice in hierarchy.notices]
        return replace(outcome, notices=(*comparison, *caveats(outcome), *misplaced, *self.notices(settings)))

    def _identifiers_in(self, settings: Settings, name: str) -> list[Notice]:
        column, reading = self.table.column(name), settings.column(name).reading
        return self._reuse(("content", name), reading, lambda: list(identifying_values(column, reading)))

    def _search(self, method: Method, problem: Problem, cancel: Cancellation) -> Recoding:
        return self._reuse(method, problem, lambda: search(method, problem, cancel))

    def _what_the_optimum_gains(
        self, outcome: Outcome, problem: Problem, cancel: Cancellation
    ) -> Iterator[Notice]:
        if outcome.settings.method is Method.OPTIMAL:
            return
        best = problem.score(self._search(Method.OPTIMAL, problem, cancel).levels).loss
        if best < outcome.loss - TIE:
            message = _("The optimal method loses {best} of detail here, where this one loses {loss}.")
            yield Notice(
                message.format(best=percent(best), loss=percent(outcome.loss)), fixes=(use_optimal(),)
            )
        else:
            yield Notice(_("The optimal method finds no better release at these settings."))

    def _checked_quasi(self, settings: Settings) -> list[str]:
        names = self.table.names
        # A column that the data once had is gone, which `changes` tells. Any other is likely a typo.
        once_there = settings.seen.distinct if settings.seen else ()
        for name in sorted(settings.columns.keys() - {*names, *once_there}):
            if settings.column(name).role is not None:
                message = _("The project names a column {name}, which {file} does not have.")
                problem = message.format(name=quoted(name), file=self.table.origin.name)
                without = Fix(_("Go on without it"), "role", None, name)
                raise InputError(f"{problem} {suggestion(name, names)}", without)
        if quasi := settings.having(Role.QUASI, names):
            return quasi
        raise InputError(
            _(
                "No column is a quasi-identifier, so there is nothing to meet. "
                "Tag the columns that an outsider could know, such as age or postal code."
            )
        )

    def _columns(self, settings: Settings, role: Role) -> list[TypedColumn]:
        return [self.column(settings, name) for name in settings.having(role, self.table.names)]

    def _reuse(self, slot: Hashable, inputs: object, make: Callable[[], Made]) -> Made:
        # A lock a slot: two threads never make the same thing twice, nor wait on each other's columns.
        with self._making.setdefault(slot, threading.Lock()):
            if slot not in self._latest or self._latest[slot][0] != inputs:
                self._latest[slot] = inputs, make()
            return cast(Made, self._latest[slot][1])


def file_stamps(settings: Settings) -> list[tuple[int, int] | None]:
    return [file_stamp(path) for column in settings.columns.values() for path in column.hierarchy.files()]
