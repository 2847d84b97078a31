"""Notices of what a study over time still tells of the calendar, and of people's ages."""

from collections.abc import Iterator

import numpy as np

from workbench.core.i18n.translation import _, listing, ngettext, number, quoted
from workbench.core.notices import Fix, Notice, Severity
from workbench.data.values.notation import ValueType
from workbench.pii.demographics import Demographic, trait_of
from workbench.privacy.people import People
from workbench.project.calendar_clues import Clue, calendar_clues
from workbench.project.event_days import days_of_rows, first_event_of_rows
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.changes import LeaveOut
from workbench.project.settings.settings import Settings
from workbench.transforms.date_shift import DateShift
from workbench.transforms.lowest_of_person import LowestOfPerson


def time_caveats(prepared: PreparedColumns, settings: Settings) -> list[Notice]:
    names, people = prepared.table.names, prepared.people(settings)
    if not (events := [name for name in names if settings.is_study_over_time([name])]):
        return []

    def found() -> list[Notice]:
        clues = _clues(prepared, settings, events, people) if people else ()
        births = *_first_events_at_birth(prepared, settings, people), *_infancy(prepared, settings, people)
        return [*clues, *_shift_notice(settings, events), *births]

    # Neither the thresholds nor the hierarchies play a part.
    columns = [(c.role, c.reading, c.transforms) for c in map(settings.column, names)]
    return prepared.memo.reuse("time caveats", (columns, people, settings.first_event), found)


def _clues(
    prepared: PreparedColumns, settings: Settings, events: list[str], people: People
) -> Iterator[Notice]:
    shown = [name for name in prepared.table.names if settings.column(name).shows_values]
    others = [n for n in shown if n not in events and not settings.column(n).transform(LowestOfPerson)]
    for name, clue in calendar_clues(prepared, settings, others, events, people).items():
        if clue is Clue.CALENDAR:
            message = _(
                "{name} tells when events took place. Beside the intervals that {events} keeps, it can give "
                "the true dates back."
            )
        else:
            message = _(
                "{name} changes between a person's events. Beside the intervals that {events} keeps, it can "
                "give an exact age back. Leave it out, or release each person's lowest."
            )
        yield Notice(
            message.format(name=quoted(name), events=quoted(events[0])),
            Severity.WARNING,
            (Fix(_("Leave it out"), LeaveOut((name,))),),
            in_project='transform = { per_person = "lowest" }' if clue is Clue.AGE else "",
        )


def _shift_notice(settings: Settings, events: list[str]) -> Iterator[Notice]:
    shifts = {name: each for name in events if (each := settings.column(name).transform(DateShift))}
    if shifts:
        message = _(
            "The shift of {names} still tells each date to within {days} days, which can narrow a "
            "band of ages or of birth dates. Whoever knows one of a person's dates can work out the others."
        )
        days = max(shift.days for shift in shifts.values())
        yield Notice(message.format(names=listing(map(quoted, shifts)), days=number(days)))


def _infancy(prepared: PreparedColumns, settings: Settings, people: People | None) -> Iterator[Notice]:
    table = prepared.table
    if names := settings.counting_days(table.names):
        earliest = np.fmin.reduce([days_of_rows(table, settings, name) for name in names])
        if count := int((earliest < first_event_of_rows(table, settings, people)).sum()):
            message = ngettext(
                "{count} row has a blank for a date in its person's first year of life, since days counted "
                "from then would be an exact age. To count from birth, release the date of birth as days.",
                "{count} rows have a blank for a date in their person's first year of life, since days "
                "counted from then would be an exact age. To count from birth, release the date of birth as "
                "days.",
                count,
            )
            yield Notice(message.format(count=number(count)))


def _first_events_at_birth(
    prepared: PreparedColumns, settings: Settings, people: People | None
) -> Iterator[Notice]:
    table = prepared.table
    for column in table.columns if settings.counting_days(table.names) else ():
        if trait_of(column) is not Demographic.BIRTH:
            continue
        births = prepared.quantities_in(column, settings.column(column.name).reading)
        if births is None or births.type is not ValueType.DATE:
            continue
        born = np.floor(births.numbers).take(column.codes) == first_event_of_rows(table, settings, people)
        if count := len(np.unique(people.of_row[born])) if people else int(born.sum()):
            message = ngettext(
                "For {count} person the first event is on the day of birth, so their days are an exact age.",
                "For {count} people the first event is on the day of birth, so their days are an exact age.",
                count,
            )
            yield Notice(message.format(count=number(count)), Severity.WARNING)
            return
