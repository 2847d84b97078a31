"""Releases linked tables: the people first, and then each event table within the classes above it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.earlier.comparison import TablesAbove
from workbench.anonymize.earlier.sent import SentExports, sent_exports
from workbench.anonymize.leaks.proxy_search import knowable_columns
from workbench.anonymize.linked.capping import cap_events
from workbench.anonymize.linked.history import with_history_leak
from workbench.anonymize.linked.joined_table import (
    JoinedAnonymizer,
    JoinedTable,
    inherited_classes,
    with_classes,
)
from workbench.anonymize.linked.result import LinkedResult, TableRelease, lost_row_notices, widened_notice
from workbench.core.errors import InputError, UnmetError, WorkbenchError
from workbench.core.i18n.translation import _, labelled
from workbench.core.memo import Memo
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Floats
from workbench.data.table import Column, DataTable, recode, text_array
from workbench.privacy.roles import Role
from workbench.project.event_days import births_of_rows, days_of_rows, events_of, first_days
from workbench.project.linked_joins import (
    NO_ROW,
    LinkedTable,
    follow_links,
    joined_column,
    joined_name,
    key_problems,
    rows_above,
)
from workbench.project.linked_tables import ancestors, leave_table_out, table_order, with_linking_pseudonyms
from workbench.project.settings.changes import in_table
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.protection import Protection
from workbench.project.settings.settings import Settings

# Where too few people of a class have events, the classes above grow by this factor, up to this many k.
_WIDER, _WIDEST = 1.3, 20
# Rows a person, on average, up to which a table holds traits rather than events.
_ABOUT_ONE = 1.2
# Since 1970. It is none of the dates that systems write for "no date".
_ANY_DAY = 12_345


class TableFault(InputError):
    """Bad input in one table, with fixes that go to that table."""

    def __init__(self, table: str, error: InputError) -> None:
        notice = error.notice()
        super().__init__(
            labelled(table, notice.text), *in_table(table, notice.fixes), in_project=notice.in_project
        )


class TableUnmet(UnmetError):
    """No release of one table meets the thresholds."""

    def __init__(self, table: str, error: WorkbenchError, *, of_events: bool) -> None:
        notice = error.notice()
        fixes = [*in_table(table, notice.fixes), *([leave_table_out(table)] if of_events else [])]
        super().__init__(labelled(table, notice.text), *fixes, in_project=notice.in_project)


class LinkedAnonymizer:
    """Makes releases of a project's tables, and caches what they share. Any thread may call it."""

    def __init__(self, anonymizers: Mapping[str, Anonymizer]) -> None:
        self.anonymizers = anonymizers
        self._memo = Memo()

    @classmethod
    def of(cls, tables: Mapping[str, DataTable]) -> "LinkedAnonymizer":
        return cls({name: Anonymizer(table) for name, table in tables.items()})

    def release(
        self, settings: Settings, cancel: TaskContext = NEVER, project: Path | None = None
    ) -> LinkedResult:
        """Searches each table and checks for leaks. `project` tells where the key of keyed transforms is."""
        if problems := self.link_problems(settings, cancel):
            notices = [problem.notice() for problem in problems]
            raise InputError(
                " ".join(notice.text for notice in notices),
                *dict.fromkeys(fix for notice in notices for fix in notice.fixes),
                in_project=next(filter(None, (notice.in_project for notice in notices)), ""),
            )
        tables = self.release_tables(settings, self.order(settings), cancel, project)
        return with_history_leak(LinkedResult(settings.showing_people(), tables), cancel)

    def link_problems(self, settings: Settings, cancel: TaskContext = NEVER) -> list[InputError]:
        """The keys that repeat, and the orphans that the user has not chosen to leave out."""
        linked, problems = self._linked(with_linking_pseudonyms(settings), cancel), list[InputError]()
        pointed_to = {parent for table in linked.values() for parent in table.settings.links.parents.values()}
        for name, table in linked.items():
            if name in pointed_to:
                problems += key_problems(table, of_people=name == settings.person_table)
            if not table.settings.links.drop_orphans:
                problems += table.join.orphans
        return problems

    def order(self, settings: Settings) -> list[str]:
        """The tables as they are released: the people, their tables of traits, and then their events."""
        linked = self._linked(with_linking_pseudonyms(settings), NEVER)
        return list(dict.fromkeys([settings.person_table, *_of_traits(linked), *linked]))

    def above(self, settings: Settings, name: str) -> list[str]:
        """The tables within whose classes this one is searched, in the order of their release."""
        order, tables = self.order(settings), settings.tables
        traits = _of_traits(self._linked(with_linking_pseudonyms(settings), NEVER))
        known = (each for each in traits if tables[each].columns_with_role(Role.QUASI, tables[each].columns))
        wanted = {*ancestors(settings, name), *known}
        return [each for each in order[: order.index(name)] if each in wanted]

    def release_tables(
        self, settings: Settings, names: list[str], cancel: TaskContext = NEVER, project: Path | None = None
    ) -> dict[str, TableRelease]:
        """The named tables, which come after those that they point to. Orphans are left out."""
        asked, done = settings.privacy.k, dict[str, TableRelease]()
        # The tables whose classes were widened: their k, and the table that needed it.
        wider: dict[str, tuple[int, str]] = {}
        unmet: TableUnmet | None = None
        while name := next((name for name in names if name not in done), None):
            cancel.check(len(done) / len(names))
            k, needing = wider.get(name, (asked, name))
            try:
                done[name] = self._released(settings, name, done, k, cancel, project)
            except TableFault:
                raise
            except InputError as error:
                raise TableFault(name, error) from None
            except UnmetError as error:
                above = self.above(settings, name)
                if not above:
                    raise unmet or TableUnmet(name, error, of_events=False) from None
                unmet = unmet or TableUnmet(name, _too_few_with_events(), of_events=True)
                for each in above:
                    wider[each] = math.ceil(wider.get(each, (asked, name))[0] * _WIDER), name
                if max(k for k, _table in wider.values()) > _WIDEST * asked:
                    raise unmet from None
                done.clear()
        for name, (k, needing) in wider.items():
            result = done[name].result
            notices = widened_notice(k, needing), *result.notices
            done[name] = replace(done[name], result=replace(result, notices=notices))
        return done

    def joined(
        self, settings: Settings, name: str, above: Mapping[str, TableRelease], k: int, cancel: TaskContext
    ) -> tuple[JoinedTable, partial[TableRelease]]:
        """A table ready for its search, given the releases `above` it, and what wraps its result."""
        settings = with_linking_pseudonyms(settings).showing(name)
        linked, own = self._linked(settings, cancel), self.anonymizers[name]
        table, join = own.table, linked[name].join
        sent, seen = self._sent(settings, above, cancel), None
        settings, columns = self._with_joined_columns(settings, linked, cancel)
        settings = _without_idle_models(settings)
        wrap = partial(TableRelease, join=join)
        if name == settings.person_table:
            settings = settings.with_privacy(k=k)
        else:
            results = {column: above[parent].result for column, parent in settings.links.parents.items()}
            orphans = join.person_rows == NO_ROW
            gone = orphans.copy()
            for column, result in results.items():
                gone |= np.append(~result.rows.kept, False).take(join.parent_rows[column])
            people = above[settings.person_table].result.rows.people
            assert people
            dated = [each for each in table.names if settings.is_study_over_time([each])]
            days = days_of_rows(table, settings, dated[0]) if dated else None
            owners = people.of_row.take(join.person_rows)
            cap = cap_events(owners, ~gone, settings.privacy.k, settings.links.max_events, days)
            excluded = gone | cap.rows if cap else gone
            inherited = [(result, join.parent_rows[column]) for column, result in results.items()]
            traits = _trait_rows(linked, name)
            inherited += [
                (above[each].result, traits[each]) for each in self.above(settings, name) if each in traits
            ]
            found = inherited_classes(table, join, inherited, excluded)
            classes = self._memo.reuse(
                ("classes", name), (found.codes.tobytes(), found.values), lambda: found
            )
            settings, columns = with_classes(settings, classes, excluded, k), [*columns, classes]
            if earlier := above[settings.person_table].result.earlier:
                parents = [
                    (r.earlier, join.parent_rows[column]) for column, r in results.items() if r.earlier
                ]
                seen = TablesAbove(parents, earlier.persons[above[settings.person_table].result.rows.kept])
            wrap = partial(
                wrap, orphans=int(orphans.sum()), taken_along=int((gone & ~orphans).sum()), cap=cap
            )
        inputs = columns, sent, seen and seen.identity
        make = partial(JoinedAnonymizer, own, columns, sent, seen)
        return JoinedTable(self._memo.reuse(("anonymizer", name), inputs, make), settings), wrap

    def _sent(
        self, settings: Settings, above: Mapping[str, TableRelease], cancel: TaskContext
    ) -> SentExports | None:
        """An event table goes by the same exports as its people did, though the record has changed since."""
        if people := above.get(settings.person_table):
            return people.result.earlier.sent if people.result.earlier else None
        tables = [(self.anonymizers[name], settings.showing(name)) for name in settings.tables]
        return sent_exports(self._memo, tables, cancel)

    def _released(
        self,
        settings: Settings,
        name: str,
        above: Mapping[str, TableRelease],
        k: int,
        cancel: TaskContext,
        project: Path | None,
    ) -> TableRelease:
        joined, wrap = self.joined(settings, name, above, k, cancel)
        linked = self._linked(with_linking_pseudonyms(settings), cancel)
        rows = {settings.person_table: linked[name].join.person_rows, **_trait_rows(linked, name)}
        traits = {each: (above[each].result, rows[each]) for each in rows if each in above}
        result = joined.anonymizer.release(joined.settings, cancel, None, project, traits)
        table = wrap(joined.anonymizer, result)
        return replace(table, result=replace(result, notices=(*result.notices, *lost_row_notices(table))))

    def _linked(self, settings: Settings, cancel: TaskContext) -> dict[str, LinkedTable]:
        linked, tables = dict[str, LinkedTable](), settings.tables
        for name in cancel.between(table_order(settings)):
            own, table = tables[name], self.anonymizers[name].table
            parents = {column: linked[parent] for column, parent in own.links.parents.items()}
            inputs = [(column, own.column(column).reading, p.keys, p.join) for column, p in parents.items()]
            join = self._memo.reuse(("join", name), inputs, partial(follow_links, table, own, parents))
            linked[name] = LinkedTable(table, own, join)
        return linked

    def _with_joined_columns(
        self, settings: Settings, linked: Mapping[str, LinkedTable], cancel: TaskContext
    ) -> tuple[Settings, list[Column]]:
        """Joins whose row it is, their first event, and all that a cell of this table must not give back."""
        people, own = linked[settings.person_table], linked[settings.name]
        person = people.settings.person or people.key.name
        columns, chosen = [], dict(settings.columns)
        for source, name, role, rows in self._borrowed(settings, linked, person, cancel):
            make = partial(joined_column, source.table.column(name), joined_name(source.settings.name, name))
            slot = "column", settings.name, source.settings.name, name
            columns.append(self._memo.reuse(slot, (own.join, source.join), partial(make, rows, own.table)))
            reading = source.settings.column(name).reading
            chosen[columns[-1].name] = ColumnSettings(role, reading, left_out=True, joined=True)
        first_event = None
        counting = [name for name, each in linked.items() if each.settings.counting_days(each.table.names)]
        # The dates in a text are counted too, unless its table's own are shifted.
        has_text = any(map(settings.redaction, own.table.names)) and not settings.is_study_over_time(
            own.table.names
        )
        if settings.name in counting or (counting and has_text):
            first = self._first_events(linked, people, person)
            make_first = partial(_first_event_column, first, own, fill=settings.name in counting)
            columns.append(
                self._memo.reuse(("first", settings.name), (first.tobytes(), own.join, counting), make_first)
            )
            first_event = columns[-1].name
            chosen[first_event] = ColumnSettings(left_out=True, joined=True)
        whose = person if own is people else joined_name(people.settings.name, person)
        return replace(settings, columns=chosen, person=whose, first_event=first_event), columns

    def _borrowed(
        self, settings: Settings, linked: Mapping[str, LinkedTable], person: str, cancel: TaskContext
    ) -> Iterator[tuple[LinkedTable, str, Role | None, Codes]]:
        """The columns of the tables above that the leak check needs, with the row there of each row here."""
        for name, rows in (_trait_rows(linked, settings.name) | rows_above(linked, settings.name)).items():
            source = linked[name]
            named = []
            if name == settings.person_table:
                identifiers = source.settings.columns_with_role(Role.IDENTIFIER, source.table.names)
                named = list(dict.fromkeys([person, *identifiers]))
            knowable = knowable_columns(self.anonymizers[name], settings.showing(name), cancel)
            yield from ((source, column, Role.IDENTIFIER, rows) for column in named)
            yield from ((source, column, None, rows) for column in knowable if column not in named)

    def _first_events(self, linked: Mapping[str, LinkedTable], people: LinkedTable, person: str) -> Floats:
        """For each row of the person table, the day of that person's first event in any table."""
        who = self.anonymizers[people.settings.name].people_by(people.settings, person)
        dated = {
            name: [(column, table.settings.column(column).reading) for column in columns]
            for name, table in linked.items()
            if (columns := table.settings.counting_days(table.table.names))
        }

        def earliest() -> Floats:
            events = []
            for table in map(linked.__getitem__, dated):
                owners = np.append(who.of_row, who.count).take(table.join.person_rows)
                try:
                    events += events_of(table.table, table.settings, owners)
                except InputError as error:
                    raise TableFault(table.settings.name, error) from None
            births = who.of_row, births_of_rows(people.table, people.settings)
            return first_days(events, births, who.count).take(who.of_row)

        readings = [people.settings.column(name).reading for name in people.table.names]
        inputs = who, dated, readings, [linked[name].join for name in dated]
        return self._memo.reuse("first events", inputs, earliest)


def _of_traits(linked: Mapping[str, LinkedTable]) -> list[str]:
    """The tables with about one row a person. What outsiders know of them is known of the person."""
    people = next(iter(linked))
    return [
        name
        for name, table in linked.items()
        if set(table.settings.links.parents.values()) == {people}
        and np.count_nonzero(table.join.person_rows != NO_ROW) <= _ABOUT_ONE * len(table.join.first_rows[0])
    ]


def _trait_rows(linked: Mapping[str, LinkedTable], name: str) -> dict[str, Codes]:
    """For each other table of traits: the row there of the person of each row here."""
    people, own = next(iter(linked.values())), linked[name]
    others = [each for each in _of_traits(linked) if each != name and own is not people]
    return {each: linked[each].join.rows_of(own.join.person_rows, people.table.rows) for each in others}


def _first_event_column(first: Floats, table: LinkedTable, *, fill: bool) -> Column:
    # Any real day will do for an orphan, which is never released, and for someone with no date to count.
    known = float(np.nanmin(first, initial=np.inf))
    filled = np.nan_to_num(np.append(first, np.nan), nan=known if np.isfinite(known) else _ANY_DAY)
    days, codes = np.unique(filled.astype(np.int32), return_inverse=True)
    used, codes = np.unique(codes.take(table.join.person_rows), return_inverse=True)
    texts = pa.array(days.take(used)).cast(pa.date32()).cast(pa.large_string())
    if not fill:
        # A text may have dates, though its person has no event to count them from.
        codes[np.isnan(np.append(first, np.nan).take(table.join.person_rows))] = len(texts)
        used, codes = np.unique(codes, return_inverse=True)
        texts = pa.concat_arrays([texts, text_array([""])]).take(used)
    return Column(_("(first event)"), *recode(codes, texts), table.table.origin)


def _without_idle_models(settings: Settings) -> Settings:
    """ℓ, t and the like are for the tables with a sensitive column. With none, the search refuses them."""
    having = [name for name, t in settings.tables.items() if t.columns_with_role(Role.SENSITIVE, t.columns)]
    if not having or settings.name in having:
        return settings
    return settings.with_privacy(
        **{each.name: getattr(Protection(), each.name) for each in fields(Protection)}
    )


def _too_few_with_events() -> UnmetError:
    return UnmetError(
        _(
            "Too few people have rows in this table to meet the thresholds, even in wide classes. "
            "Allow more suppression, ask for less, or leave the table out."
        )
    )
