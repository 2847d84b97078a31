"""A query's true answer. It is worked out once, so that a slider only redraws noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, quoted
from workbench.core.notices import Notice
from workbench.data.grouping import Codes, Counts, Flags, Floats, totals
from workbench.data.values.typed_column import TypedColumn, fold
from workbench.dp import domain
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.simulation.figure import TrueFigure
from workbench.dp.simulation.inferred_domains import infer_domains
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.query import Query, RowFilter, Statistic
from workbench.project.settings.settings import Settings

_SUMMARIES: dict[Statistic, Callable[[Floats], Any]] = {
    Statistic.SUM: np.sum,
    Statistic.MEAN: np.mean,
    Statistic.MEDIAN: np.median,
}


@dataclass(frozen=True, eq=False)
class TrueAnswer:
    query: Query
    # The settings, completed with the domains that were inferred from the data. The notices list those.
    settings: Settings
    notices: tuple[Notice, ...]
    unit: PrivacyUnit
    # What splits the answer into figures: the groups, then a histogram's categories.
    splits: tuple[tuple[str, domain.DomainCells], ...]
    # For each row: its figure as a mixed-radix key, whether it answers the query, and whether it is counted.
    key_of_row: Codes
    answering: Flags
    counted: Flags
    numbers: Floats | None
    _figures: dict[int, TrueFigure] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def keys(self) -> Codes:
        """The figures to choose from: those with rows, or else the first."""
        keys = np.unique(self.key_of_row[self.answering])
        return keys if len(keys) else np.zeros(1, np.intp)

    @cached_property
    def sizes(self) -> Counts:
        return totals(np.searchsorted(self.keys, self.key_of_row[self.answering]), len(self.keys))

    def fullest(self, most: int) -> list[int]:
        """The positions of the figures with most rows, in their own order."""
        return sorted(np.argsort(-self.sizes, kind="stable")[:most].tolist())

    def place(self, position: int) -> list[int]:
        """A figure's code in each split."""
        shape = [len(cells.labels) for _name, cells in self.splits]
        return list(map(int, np.unravel_index(self.keys[position], shape))) if shape else []

    def label(self, position: int) -> str:
        pairs = zip(self.splits, self.place(position), strict=True)
        return " / ".join(cells.labels[code] for (_name, cells), code in pairs)

    def position_of(self, label: str | None) -> int:
        """The position of the figure with this label or, given None, of the one with most rows."""
        if label is None:
            return self.fullest(1)[0]
        labels = [self.label(position) for position in range(len(self.keys))]
        if not self.splits:
            raise InputError(_("This answer is a single figure, so there is none to choose."))
        if fold(label) not in (folded := list(map(fold, labels))):
            problem = _("No figure with rows is called {label}.").format(label=quoted(label))
            raise InputError(f"{problem} {suggestion(label, labels)}")
        return folded.index(fold(label))

    def figure(self, position: int) -> TrueFigure:
        if position not in self._figures:
            self._figures[position] = self._figure(position)
        return self._figures[position]

    def _figure(self, position: int) -> TrueFigure:
        inside, label = self.answering & (self.key_of_row == self.keys[position]), self.label(position)
        counted, among = inside & self.counted, math.prod(len(c.labels) for _name, c in self.splits)
        if self.query.thresholded:
            among = len(self.keys)
        rows = int(counted.sum())
        if self.numbers is None:
            return TrueFigure(self.query, self.unit, int(inside.sum()), rows, label=label, among=among)
        if not inside.any() and self.query.statistic is not Statistic.SUM:
            raise InputError(
                _("No row with a number passes the filter, so there is no true value. Widen it.")
            )
        true = float(_SUMMARIES[self.query.statistic](self.numbers[inside]))
        bounds = domain.bounds_of(self.settings, self.query.column or "")
        return TrueFigure(self.query, self.unit, true, rows, self.numbers[counted], bounds, label, among)


def truth_of(prepared: PreparedTable, settings: Settings, query: Query) -> TrueAnswer:
    table, name = prepared.table, query.column
    for named in (name, query.group_by):
        if named is not None:
            table.column(named)
    settings, notices = infer_domains(prepared, settings, query)
    for condition in query.where:
        domain.check_condition(settings, condition)
    unit, numbers = PrivacyUnit.of(settings), None
    answering = domain.matching(table, settings, query.where)
    counted = domain.counted_rows(table, settings, unit, answering)
    splits = (
        [] if query.group_by is None else [(query.group_by, domain.cells(table, settings, query.group_by))]
    )
    if name is not None and query.statistic is Statistic.HISTOGRAM:
        domain.check_not_identifier(settings, name)
        splits.append(
            (name, (domain.folded_cells if query.thresholded else domain.cells)(table, settings, name))
        )
    if name is not None and query.statistic in _SUMMARIES:
        numbers = domain.numbers(table, settings, name)
        answering = answering & ~np.isnan(numbers)
    elif name is not None and (query.statistic is Statistic.COUNT or query.thresholded):
        answering = answering & domain.present(table, settings, name)
    key: Codes = np.zeros(table.rows, np.intp)
    for _name, cells in splits:
        key = key * len(cells.labels) + cells.codes
    if not answering.any():
        notices.append(Notice(_("No row answers this query, so every answer is noise alone.")))
    return TrueAnswer(query, settings, tuple(notices), unit, tuple(splits), key, answering, counted, numbers)


def existing_value(prepared: PreparedTable, settings: Settings, name: str, value: str) -> RowFilter:
    condition = RowFilter(name, (value,))
    if not domain.matching(prepared.table, settings, [condition]).any():
        column = prepared.column(settings, name)
        problem = _("{where}: no row has the value {value}.").format(where=column.where, value=quoted(value))
        known = (text for text, _rows in commonest_values(column, 500))
        raise InputError(f"{problem} {suggestion(value, known)}")
    return condition


def commonest_values(column: TypedColumn, most: int) -> list[tuple[str, int]]:
    order = np.argsort(-column.counts, kind="stable")[:most]
    return [(column.values[code], int(column.counts[code])) for code in order]
