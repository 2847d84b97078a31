"""The days of a table's events, and each person's first."""

from collections.abc import Sequence

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number, quoted
from workbench.data.grouping import Codes, Flags, Floats
from workbench.data.table import Column, DataTable
from workbench.data.values.calendar_days import calendar_days
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import read_quantities
from workbench.pii.demographics import Demographic, trait_of
from workbench.privacy.people import People
from workbench.project.settings.table import TableSettings

# The days of a person's first year of life.
INFANCY = 365
# For each row, its person and a day.
Events = tuple[Codes, Floats]


def days_of_rows(table: DataTable, settings: TableSettings, name: str) -> Floats:
    """Each row's date in that column, as days since 1 January 1970, or NaN."""
    column = table.column(name)
    return calendar_days(column, settings.column(name).reading).take(column.codes)


def births_of_rows(table: DataTable, settings: TableSettings) -> Floats:
    """Each row's day of birth, or NaN. Whoever releases that date as days has chosen to count from it."""
    born = np.full(table.rows, np.nan)
    for column in table.columns:
        if trait_of(column) is Demographic.BIRTH and not settings.counts_days(column.name):
            dates = read_quantities(column, settings.column(column.name).reading)
            if dates and dates.type is ValueType.DATE:
                # Beside a parent's date of birth, the later one is the person's.
                np.fmax(born, np.floor(dates.numbers).take(column.codes), out=born)
    return born


def events_of(table: DataTable, settings: TableSettings, person_of_row: Codes) -> list[Events]:
    return [(person_of_row, days_of_rows(table, settings, n)) for n in settings.counting_days(table.names)]


def first_days(events: Sequence[Events], births: Events, people: int) -> Floats:
    """The day that each person's dates count from, or NaN. The last entry is for rows that are nobody's.

    Counted from a birth, or from a check-up soon after it, the days would be an exact age. Such a person's
    days count from their first event after `INFANCY`, and any earlier date is left blank.
    """
    first, born, later = np.full((3, people + 1), np.nan)
    np.fmax.at(born, *births)
    for who, days in events:
        np.fmin.at(first, who, days)
        np.fmin.at(later, who, np.where(days >= born.take(who) + INFANCY, days, np.nan))
    # A time zone can put the birth's own record on the day before.
    infants = (first >= born - 1) & (first < born + INFANCY)
    first[infants] = np.fmax(later, born + INFANCY)[infants]
    first[-1] = np.nan
    return np.asarray(first)


def first_event_of_rows(table: DataTable, settings: TableSettings, people: People | None) -> Floats:
    """The day that each row's dates are counted from."""
    who, count = (people.of_row, people.count) if people else (np.arange(table.rows), table.rows)
    events = events_of(table, settings, who)
    if settings.first_event is not None:
        first = days_of_rows(table, settings, settings.first_event)
    elif people or settings.states_one_row_each:
        first = first_days(events, (who, births_of_rows(table, settings)), count).take(who)
    else:
        raise nobody_named(table.column(settings.counting_days(table.names)[0]))
    dated = ~np.isnan(np.fmin.reduce([days for _who, days in events], initial=np.nan))
    refuse_dates_of_nobody(table, settings, np.isnan(first) & dated)
    return first


def nobody_named(column: Column) -> InputError:
    message = _(
        "{where} is released by each person's own calendar, but nothing says whose a row is. "
        "Name the column that tells people apart, or state that each row is another person."
    )
    return InputError(message.format(where=column.where), in_project='person = "…" / false')


def refuse_dates_of_nobody(table: DataTable, settings: TableSettings, rows: Flags) -> None:
    if count := int(rows.sum()):
        message = ngettext(
            "{file}: {count} row has a date but no {person}, at {place}, so its date cannot be released. "
            "Fill that column in, or remove the row.",
            "{file}: {count} rows have a date but no {person}, from {place} on, so their dates cannot be "
            "released. Fill that column in, or remove the rows.",
            count,
        )
        raise InputError(
            message.format(
                file=table.origin.name,
                count=number(count),
                person=quoted(settings.person or settings.first_event or ""),
                place=table.origin.place(int(rows.argmax())),
            )
        )
