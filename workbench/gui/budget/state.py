"""The current query and the user's list of queries, which Explore and Publish share."""

from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction

from PySide6.QtCore import QObject, Signal

from workbench.project.settings.query import PlannedQuery, Query, Statistic


class StatisticsState(QObject):
    """The unit and the public domains are in the document's settings, and change with the document."""

    query_changed = Signal()
    list_changed = Signal()
    left_out_changed = Signal()
    mode_changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.query = Query(Statistic.COUNT)
        self.planned: tuple[PlannedQuery, ...] = ()
        # Only while exploring may the cards at the left read the rows, or do without public values.
        self.exploring = True
        # The columns that are unticked for synthetic rows or a private model.
        self.left_out: frozenset[str] = frozenset()

    @property
    def shares(self) -> list[Fraction]:
        """Each listed query's part of the total ε."""
        weights = [Fraction(str(item.weight)) for item in self.planned]
        return [weight / sum(weights) for weight in weights]

    def set_mode(self, *, exploring: bool) -> None:
        self.exploring = exploring
        self.mode_changed.emit()

    def ask(self, query: Query) -> None:
        if query != self.query:
            self.query = query
            self.query_changed.emit()

    def add(self, query: Query) -> None:
        """Ignores a query that is listed already: doubling its weight is more accurate than asking twice."""
        if all(item.query != query for item in self.planned):
            self.set_list((*self.planned, PlannedQuery(query)))

    def weigh(self, query: Query, weight: float) -> None:
        self.set_list(tuple(replace(i, weight=weight) if i.query == query else i for i in self.planned))

    def remove(self, queries: Collection[Query]) -> None:
        self.set_list(tuple(item for item in self.planned if item.query not in queries))

    def leave_out(self, names: frozenset[str]) -> None:
        self.left_out = names
        self.left_out_changed.emit()

    def set_list(self, planned: tuple[PlannedQuery, ...]) -> None:
        if planned != self.planned:
            self.planned = planned
            self.list_changed.emit()
