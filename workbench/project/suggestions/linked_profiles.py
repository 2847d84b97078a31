"""Corrects the suggested roles of linked tables for what the tables say together: trait, or event."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.i18n.translation import _, number
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.table import Column, DataTable
from workbench.data.values.notation import ValueType
from workbench.pii.column_names import speaks_of
from workbench.pii.demographics import Demographic, trait_of
from workbench.pii.event_dates import follows_an_age, sampled_days, varies
from workbench.pii.pii_type import PiiType
from workbench.privacy.people import People
from workbench.privacy.roles import Role
from workbench.project.linked_joins import LinkedTable, follow_all, joined_column, joined_name, rows_above
from workbench.project.linked_tables import linking_columns
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.known_days import EventDates, without_known_days
from workbench.project.suggestions.parse_options import suggested_reading
from workbench.project.suggestions.profile import ColumnProfile
from workbench.project.suggestions.study_over_time import suggested, without_calendar_clues
from workbench.project.suggestions.table_settings import profile_table
from workbench.transforms.days_since_first import DaysSinceFirst

# A column is part of the event, and no trait, if it varies for this share of the people who have several.
_VARYING = 0.25
_KEYS = PiiType.RECORD_NUMBERS, PiiType.RANDOM_KEYS, PiiType.PERSON
_DIAGNOSES = PiiType.CLINICAL_CODES, PiiType.HEALTH, PiiType.HEALTH_VALUES
# A person's one date is taken for their birth if it mostly lies this many days before the events.
_LONG_BEFORE = 3650
# A column of text is one of dates if this share of its cells holds one.
_DATED = 0.05

_LINK = _("It links the tables, so it is released as a pseudonym.")
_EVENT = _("It dates an event, so it is released as days since the person's first.")
_BIRTH = _("Its dates follow an age or lie long before the events, as dates of birth do.")
_OF_EVENT = _("It changes from one event of a person to the next, so it is no trait.")
_SHARED_KEY = _("It is a key that several people share, so it is released as a pseudonym.")
_FIXED_KEY = _("It is the same in all of a person's events, so even a pseudonym would split their class.")
_CARE_UNIT = _("It says which kind of care a visit was for, as the diagnosis does.")
_CODE = _("It numbers the entries of a vocabulary, and names nobody.")


class _Table:
    def __init__(self, linked: LinkedTable, settings: Settings, people: int, cancel: TaskContext) -> None:
        self.prepared, self.profiles = (
            PreparedColumns(linked.table),
            profile_table(linked.table, settings, cancel),
        )
        self.people = People(np.where(linked.join.person_rows < 0, people, linked.join.person_rows), people)
        self.linking = linking_columns(settings, settings.name)
        dated = [p.name for p in self.profiles if p.type is ValueType.DATE and p.name not in self.linking]
        for name in dated:
            reading = suggested_reading(linked.table.column(name), settings.column(name).reading)
            settings = settings.with_columns([name], reading=reading)
        self.settings = settings
        found = {
            name: self.prepared.quantities_in(self.column(name), settings.column(name).reading)
            for name in dated
        }
        self.dates = {name: dates for name, dates in found.items() if dates and dates.type is ValueType.DATE}

    @property
    def events(self) -> list[str]:
        return [profile.name for profile in self.profiles if isinstance(profile.transform, DaysSinceFirst)]

    def column(self, name: str) -> Column:
        return self.prepared.table.column(name)

    def varies(self, name: str, least: float = _VARYING) -> bool:
        return varies(self.column(name).codes.astype(np.intp), self.people, least)


def profile_linked(
    settings: Settings, tables: Mapping[str, DataTable], cancel: TaskContext = NEVER
) -> dict[str, list[ColumnProfile]]:
    linked, people = follow_all(settings, tables), tables[settings.person_table].rows
    steps = cancel.subtask(0, 0.8).steps(list(linked))
    own = {name: _Table(linked[name], settings.showing(name), people, step) for name, step in steps}
    days = [sampled_days(dates)[1] for table in own.values() for dates in table.dates.values()]
    usual_day = float(np.median(pooled)) if len(pooled := np.concatenate([[], *days])) else 0.0
    for table in own.values():
        table.profiles = [_corrected(table, profile, usual_day, cancel) for profile in table.profiles]
    events = [EventDates(t.dates[name], t.people) for t in own.values() for name in t.events]
    profiles = {name: _without_clues(own, linked, name, cancel) for name in cancel.between(own)}
    return {
        name: without_known_days(
            profiles[name], {each: EventDates(t.dates[each], t.people) for each in t.events}, events
        )
        for name, t in own.items()
    }


def _corrected(table: _Table, profile: ColumnProfile, usual_day: float, cancel: TaskContext) -> ColumnProfile:
    name, column = profile.name, table.column(profile.name)
    filled, of_events = len(column.codes) - profile.missing, bool(table.settings.links.parents)
    if name in table.linking:
        return suggested(profile, Role.IDENTIFIER, _LINK)
    if trait_of(column) is Demographic.BIRTH or profile.transform:
        return profile
    if name in table.dates:
        born = _is_birth(table, name, usual_day)
        return (
            suggested(profile, Role.QUASI, _BIRTH)
            if born
            else suggested(profile, Role.INSENSITIVE, _EVENT, DaysSinceFirst())
        )
    if profile.type is ValueType.TEXT and profile.role is not Role.IDENTIFIER:
        matches = table.prepared.pii_matches(table.settings, name, cancel)
        dated = sum(match.count for match in matches if match.kind is PiiType.DATES)
        if dated > _DATED * filled:
            message = _(
                "It holds dates, but {count} of its cells are no whole date, so it cannot become days."
            )
            reason = message.format(count=number(filled - dated))
            return replace(suggested(profile, profile.role, reason), left_out=True)
    if of_events and profile.guessed and not profile.left_out and table.varies(name):
        return suggested(profile, Role.SENSITIVE, _OF_EVENT)
    clinical = any(each.kind in _DIAGNOSES for each in table.profiles)
    if of_events and clinical and profile.choice is Role.QUASI and speaks_of(name, "care_units"):
        # Were it hidden as a place, the diagnoses would give it back, and would have to go too.
        return suggested(profile, Role.SENSITIVE, _CARE_UNIT) if table.varies(name) else profile
    if (
        of_events
        and profile.role is Role.IDENTIFIER
        and profile.kind in _KEYS
        and 0 < 2 * profile.distinct <= filled
    ):
        if speaks_of(name, "vocabularies"):
            return suggested(profile, Role.SENSITIVE, _CODE)
        if not table.varies(name, least=0.1):
            return suggested(profile, Role.IDENTIFIER, _FIXED_KEY)
        return replace(suggested(profile, Role.IDENTIFIER, _SHARED_KEY), shared_key=True)
    return profile


def _is_birth(table: _Table, name: str, usual_day: float) -> bool:
    """Counted as the first event, a birth would make every number of days an exact age."""
    rows, days = sampled_days(table.dates[name])
    if not len(rows) or speaks_of(name, "death") or table.varies(name, least=0.1):
        return False
    columns = (column for column in table.prepared.table.columns if trait_of(column) is Demographic.AGE)
    ages = (table.prepared.quantities_in(c, table.settings.column(c.name).reading) for c in columns)
    long_before = float(np.median(days)) < usual_day - _LONG_BEFORE
    return long_before or any(follows_an_age(rows, days, each) for each in ages if each)


def _without_clues(
    tables: Mapping[str, _Table], linked: Mapping[str, LinkedTable], name: str, cancel: TaskContext
) -> Sequence[ColumnProfile]:
    """Deals with what would give the calendar or a birthday back, by the table's dates or those above it."""
    own = tables[name]
    table, settings, events = own.prepared.table, own.settings, own.events
    for above, rows in rows_above(linked, name).items():
        for each in tables[above].events if above != settings.person_table else ():
            column = joined_column(tables[above].column(each), joined_name(above, each), rows, table)
            table, events = replace(table, columns=(*table.columns, column)), [*events, column.name]
            settings = settings.with_columns(
                [column.name], reading=tables[above].settings.column(each).reading
            )
    if not (events and settings.links.parents):
        return own.profiles
    return without_calendar_clues(PreparedColumns(table), settings, own.profiles, events, own.people, cancel)
