"""Sets a table beside the exports that count as sent: who is still there, who changed, and who went."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from workbench.anonymize.earlier.cohorts import NEWCOMERS, Cohorts
from workbench.anonymize.earlier.digests import TableDigests, digested_columns, own_quasi
from workbench.anonymize.earlier.matching import Keys, lacking_columns, match_rows
from workbench.anonymize.earlier.record import MAIN_TABLE, Digests, Export, ExportedTable, Extract, Record
from workbench.anonymize.earlier.sent import Holding, SentExports
from workbench.core.i18n.translation import listing
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, group_rows
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.privacy.people import People
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import Settings


@dataclass(frozen=True, eq=False, repr=False)
class EarlierReleases:
    sent: SentExports
    # The table's own cohorts, for each set of those exports that a recipient may hold.
    by_holding: Mapping[Holding, Cohorts]
    # Of a person table: the cohorts of those who had a row in one group of an event table.
    by_events: Sequence[Cohorts]
    # For each quasi-identifier: the level whose labels the latest export had, if the hierarchy still has it.
    levels: Mapping[str, int]
    # Each row's place in an order that only the record's key tells, and the digest of its person.
    rank: Codes
    persons: Digests
    # The columns that the table lacks, and without which it cannot be compared.
    lacking: Sequence[str]

    @property
    def views(self) -> list[Cohorts]:
        return [*self.by_holding.values(), *self.by_events]

    @property
    def latest(self) -> Cohorts:
        """The cohorts of the latest export alone."""
        return self.views[0]

    @property
    def names(self) -> str:
        return listing(dict.fromkeys(export.name for export in self.sent.exports), most=3)


class TablesAbove(NamedTuple):
    """What a recipient of an event table sees in the tables that it points to."""

    # Each of those tables, with the row there of each row here.
    parents: Sequence[tuple[EarlierReleases, Codes]]
    # The digests of the people who are released.
    released: Digests

    @property
    def identity(self) -> object:
        """What a cache compares."""
        return [parent for parent, _rows in self.parents], self.released.tobytes()


def earlier_releases(
    prepared: PreparedTable,
    settings: Settings,
    sent: SentExports | None,
    cancel: TaskContext,
    above: TablesAbove | None = None,
) -> EarlierReleases | None:
    """It is cached until the record or a column's settings change."""
    if sent is None:
        return None
    hierarchies = {
        n: prepared.coded_hierarchy(settings, n) for n in own_quasi(settings, prepared.table.names)
    }
    inputs = (
        sent,
        hierarchies,
        digested_columns(prepared, settings),
        settings.person,
        above and above.identity,
    )

    def compared() -> EarlierReleases:
        digests = TableDigests(prepared, settings, sent.record.key.secret, cancel)
        comparison = Comparison(sent.record, name_in_record(settings), digests, hierarchies, cancel)
        return comparison.beside(sent, settings.person, above)

    return prepared.memo.reuse("earlier releases", inputs, compared)


def name_in_record(settings: Settings) -> str:
    return settings.name if settings.is_linked and settings.name != settings.person_table else MAIN_TABLE


class Comparison:
    """Gives each row of the table its number in the record. A row that was in no extract gets a new one."""

    def __init__(
        self,
        record: Record,
        table: str,
        digests: TableDigests,
        hierarchies: Mapping[str, Hierarchy],
        cancel: TaskContext,
    ) -> None:
        self._table, self._digests, self._hierarchies, self._cancel = table, digests, hierarchies, cancel
        exported = record.latest_of_extracts(table)
        known = max((int(each.extract.members.max()) + 1 for each in exported), default=0)
        self.members, free = np.full(digests.table.rows, -1), np.ones(known, np.bool_)
        for each in cancel.between(exported):
            left = self.members < 0, free.take(each.extract.members)
            entries = match_rows(digests, each.extract, self._shown(each), *left)
            self.members[entries >= 0] = found = each.extract.members.take(entries[entries >= 0])
            free[found] = False
        # New numbers follow the digests, so that they do not tell the order of the input.
        self._order = np.argsort(digests.of_all_columns, kind="stable")
        new = self._order[self.members.take(self._order) < 0]
        self.members[new] = known + np.arange(len(new))
        self._count = known + len(new)
        # The numbers of the table's rows, and then of those that left it.
        self._all = np.append(self.members, np.flatnonzero(free))

    def changed_since(self, extract: Extract) -> Flags:
        """Flags the rows that were in the extract with other carried values."""
        then = self._by_member(extract, extract.rows.carried).take(self.members)
        return np.asarray((then != 0) & (then != self._digests.of_rows(extract.columns).carried))

    def beside(self, sent: SentExports, person: str | None, above: TablesAbove | None) -> EarlierReleases:
        rows = len(self.members)
        own = {export: export.tables[self._table] for export in sent.exports if self._table in export.tables}
        groups = {e: self._by_member(t.extract, t.groups + 1).take(self._all) for e, t in own.items()}
        changed = {e: self.changed_since(t.extract) & (groups[e][:rows] > 0) for e, t in own.items()}
        persons = self._persons(list(own.values()), person)
        codes, distinct = pd.factorize(persons)
        people = People(np.where(persons == 0, len(distinct), codes), len(distinct)) if person else None
        # The events of those who went are a cohort of their own, which the person table answers for.
        apart = [~np.isin(persons, above.released)] if above else []

        def cohorts(held: Holding) -> Cohorts:
            had = [export for export in held if export in own]
            released = np.logical_or.reduce([np.zeros(len(persons), np.bool_), *(groups[e] > 0 for e in had)])
            codes = grouped([*(groups[e] for e in had), *apart], len(persons))
            changes = grouped([*(changed[e] for e in had), *_seen_above(above, held)], rows)
            return Cohorts(np.where(released, codes + 1, NEWCOMERS), changes, people)

        views = {held: cohorts(held) for held in self._cancel.between(sent.holdings)}
        pairs = {export: self._event_groups(export) for export in own if not above and len(export.tables) > 1}
        by_events = [
            views[held].by_events(pairs[export])
            for held in self._cancel.between(views)
            for export in held
            # With none of those people left, no release can part them.
            if export in pairs and (pairs[export][0] < rows).any()
        ]
        lacking = dict.fromkeys(n for t in own.values() for n in lacking_columns(self._digests, t.extract))
        latest = list(own.values())[-1:]
        levels = self._same_groups(*latest) | self._levels(*latest) if latest else {}
        rank = np.argsort(self._order)
        return EarlierReleases(sent, views, by_events, levels, rank, persons[:rows], list(lacking))

    def _event_groups(self, export: Export) -> tuple[Codes, Codes]:
        """Each member, in rising order, beside each group of an event table that they had a row in."""
        extract = export.tables[MAIN_TABLE].extract
        persons = self._by_member(extract, extract.rows.identity).take(self._all)
        events = pd.concat(
            pd.DataFrame({"person": t.extract.rows.identity, "table": place, "group": t.groups})
            .query("group >= 0")
            .drop_duplicates()
            for place, (name, t) in enumerate(export.tables.items())
            if name != MAIN_TABLE
        )
        pairs = pd.DataFrame({"person": persons}).reset_index().merge(events).sort_values("index")
        groups = grouped([pairs["table"].to_numpy(), pairs["group"].to_numpy()], len(pairs))
        return pairs["index"].to_numpy(), groups

    def _by_member(self, extract: Extract, of_entry: Codes | Digests) -> Codes:
        """0 for a member that the extract does not have."""
        spread = np.zeros(self._count, of_entry.dtype)
        spread[extract.members] = of_entry
        return spread

    def _persons(self, exported: Sequence[ExportedTable], person: str | None) -> Digests:
        identities = np.zeros(self._count, np.uint64)
        for table in exported:
            identities[table.extract.members] = table.extract.rows.identity
        identities[self.members] = self._digests.identities(person)
        return identities.take(self._all)

    def _levels(self, export: ExportedTable) -> dict[str, int]:
        """For each column, the level where most rows have one of the export's labels, if half do."""
        found = {}
        for name in export.labels.keys() & self._hierarchies.keys():
            hierarchy = self._hierarchies[name]
            shares = [
                np.isin(self._digests.labels(hierarchy, level), export.labels[name]) @ hierarchy.column.counts
                for level in range(hierarchy.top + 1)
            ]
            if 2 * max(shares) >= len(self.members):
                found[name] = int(np.argmax(shares))
        return found

    def _same_groups(self, export: ExportedTable) -> dict[str, int]:
        """For each column, the level that groups the rows as the export did, though its labels may differ.

        A label names only those of its values that enough people have, so it changes as a table grows.
        """
        found: dict[str, int] = {}
        groups = self._by_member(export.extract, export.groups + 1).take(self.members) - 1
        stayed = np.flatnonzero(groups >= 0)
        for name in export.labels.keys() & self._hierarchies.keys() if len(stayed) else ():
            hierarchy = self._hierarchies[name]
            then = pd.factorize(export.labels[name].take(groups.take(stayed)))[0]
            for height, level in enumerate(hierarchy.levels):
                now = pd.factorize(level.codes.take(hierarchy.column.codes.take(stayed)))[0]
                if np.array_equal(then, now):
                    found.setdefault(name, height)
        return found

    def _shown(self, export: ExportedTable) -> Keys | None:
        """The rows as the export showed them, so that one is found again though its exact age has changed."""
        levels, extract = self._levels(export), export.extract
        if levels.keys() != set(extract.columns.quasi):
            return None
        now, then = self._digests.of_rows(extract.columns).carried.copy(), extract.rows.carried.copy()
        for name, level in levels.items():
            hierarchy = self._hierarchies[name]
            now += self._digests.labels(hierarchy, level).take(hierarchy.column.codes)
            then += export.labels[name].take(export.groups)
        return now, then * (export.groups >= 0)


def _seen_above(above: TablesAbove | None, held: Holding) -> Iterator[Codes]:
    """An event stands apart with its person or its visit, where that is new or has changed."""
    for parent, rows in above.parents if above else ():
        cohorts = parent.by_holding[held]
        yield from (
            np.where(rows < 0, 0, codes.take(rows) + 1) for codes in (cohorts.of_member, cohorts.changes)
        )


def grouped(columns: Sequence[Codes | Flags], rows: int) -> Codes:
    """A code for each combination of the columns' codes."""
    parts = [(codes.astype(np.intp), int(codes.max()) + 1) for codes in columns]
    return group_rows(parts, rows)[0] if parts else np.zeros(rows, np.intp)
