"""A column of text as it is redacted, given the rest of its table: the people, their values and dates."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags, Floats
from workbench.data.table import Column, recode, text_array
from workbench.data.values.notation import ValueType
from workbench.pii.column_content import holds_names, is_free_text
from workbench.pii.column_roles import suggest_role
from workbench.pii.demographics import Demographic, trait_of
from workbench.pii.detector import shown_values
from workbench.pii.pii_type import PiiType
from workbench.privacy.roles import Role
from workbench.project.event_days import days_of_rows, first_event_of_rows
from workbench.project.settings.settings import Settings
from workbench.text import text_dates
from workbench.text.redactor import Entities, Redacted, Redactor
from workbench.text.table_values import TableValues
from workbench.transforms.redaction import Redaction, RedactionMode

if TYPE_CHECKING:
    from workbench.project.prepared_columns import PreparedColumns


@dataclass(frozen=True, eq=False, repr=False)
class RedactedColumn:
    redacted: Redacted
    # The `movable_dates`, where the table has a date rule.
    dates: pd.DataFrame | None = None
    # Each row's first event, where that rule counts days from it. A shift waits for the project's key.
    first_events: Floats | None = None

    @cached_property
    def column(self) -> Column:
        read = self.redacted.redactor.column
        cells = recode(read.codes, text_array(self.redacted.texts))
        column = Column(read.name, *cells, read.origin, label=read.label)
        if self.dates is None or self.first_events is None:
            return column
        return text_dates.as_days(column, self.dates, self.first_events)


def redacted_column(
    prepared: "PreparedColumns",
    settings: Settings,
    name: str,
    redaction: Redaction,
    cancel: TaskContext,
    released: Flags | None = None,
) -> RedactedColumn:
    """Once the `released` rows are known, a word needs k of their people."""
    table, people, k = prepared.table, prepared.people(settings), settings.privacy.k
    values = table_values(prepared, settings)
    # A linked table shares its cache with the same table alone, which has no joined columns.
    slot = name, any(column.joined for column in settings.columns.values())

    def read() -> Redactor:
        persons = (
            np.where(people.of_row < people.count, people.of_row.astype(np.intp), -1) if people else None
        )
        return Redactor(table.column(name), persons, values, cancel)

    redactor = prepared.memo.reuse(("redactor", slot), (people, values), read)
    dated = [each for each in table.names if settings.is_study_over_time([each])]
    # In linked tables, the events may all be in another one.
    dated = dated or list(filter(None, [settings.first_event]))

    entities = (
        _entities(prepared, slot, redactor, cancel) if redaction.mode is RedactionMode.ENTITIES else None
    )

    users = redactor.ordinary_people
    if released is not None and counts_released_people(settings, name) and not released.all():
        count = partial(redactor.people_using, redactor.usage.ordinary, released)
        users = prepared.memo.reuse(("users of words", slot), (redactor, released.tobytes()), count)

    def redact() -> RedactedColumn:
        redacted = redactor.redact(
            k, redaction.keep, redaction.mask, entities, redaction.mask_sentence, users
        )
        if not dated:
            return RedactedColumn(redacted)
        events = np.fmin.reduce([days_of_rows(table, settings, each) for each in dated])
        known = [
            found.numbers.take(column.codes)
            for column in (*values.quasi_identifiers, *values.other_identifiers)
            if (found := prepared.quantities_in(column, settings.column(column.name).reading))
            and found.type is ValueType.DATE
        ]
        dates = text_dates.movable_dates(redacted, events, known, settings.column(name).reading.date_order)
        if not (settings.first_event or settings.counting_days(table.names)):
            return RedactedColumn(redacted, dates)
        first = first_event_of_rows(table, settings, people)
        # Where the row's own date is blank for its person's infancy, those in its text stay masked.
        early = (events < first).take(dates["row"])
        if dated == [settings.first_event]:
            early = dates["day"].to_numpy() < first.take(dates["row"])
        return RedactedColumn(redacted, dates[~early], first)

    readings = [settings.column(each).reading for each in table.names] if dated else None
    first = settings.first_event and table.column(settings.first_event)
    rule = dated, settings.counting_days(table.names), readings, first, settings.states_one_row_each
    # Most steps of k's slider keep the same words, and then the same column serves.
    inputs = redactor, entities, (users >= k).tobytes(), redaction, rule
    narrowed = not np.array_equal(users >= k, redactor.ordinary_people >= k)
    return prepared.memo.reuse(("redacted", slot, narrowed), inputs, redact)


def counts_released_people(settings: Settings, name: str) -> bool:
    """The search judges a sensitive column's values, so those cannot depend on the rows that it keeps."""
    others = (each for each in settings.transforms(name) if not isinstance(each, Redaction))
    return settings.column(name).role is Role.INSENSITIVE and all(each.repairs for each in others)


def _entities(
    prepared: "PreparedColumns", slot: Hashable, redactor: Redactor, cancel: TaskContext
) -> Entities:
    # Imported here, so that work without a model does not wait for SciPy.
    from workbench.text.entities import EntityReader
    from workbench.text_models.store import load_entity_recogniser

    recogniser = load_entity_recogniser(cancel)
    reader = prepared.memo.reuse("entity reader", recogniser, partial(EntityReader, recogniser))
    return prepared.memo.reuse(
        ("entities", slot), (reader, redactor), lambda: reader.entities(redactor, cancel)
    )


def table_values(prepared: "PreparedColumns", settings: Settings) -> TableValues:
    """The identifiers and quasi-identifiers, whether they are released or left out."""
    names, others, quasi = list[Column](), list[Column](), list[Column]()
    for column in prepared.table.columns:
        chosen = settings.column(column.name)
        kind = None
        if not chosen.shows_values:
            kind = prepared.memo.reuse(("identifies by", column.name), column, partial(_kind, column))
        if kind is PiiType.NAMES:
            names.append(column)
        elif chosen.role is Role.IDENTIFIER:
            # Another column of notes holds every word.
            others += [] if kind in (PiiType.FREE_TEXT, PiiType.REMARKS) else [column]
        elif chosen.role is Role.QUASI:
            quasi += [] if chosen.joined else [column]  # the joined one holds the classes of another table
        elif chosen.role is None and chosen.dropped_for is None and column.name != settings.first_event:
            quasi += [column] if prepared.is_knowable(settings, column.name) else []
    traits = {
        prepared.memo.reuse(("trait for text", column.name), column, partial(trait_of, column))
        for column in (*others, *quasi)
    }
    return TableValues(names, others, quasi, not traits.isdisjoint({Demographic.AGE, Demographic.BIRTH}))


def _kind(column: Column) -> PiiType:
    values = shown_values(column)
    if holds_names(column.name, values):
        return PiiType.NAMES
    kind = suggest_role(column.name, values).kind
    if kind is PiiType.TITLED_NAMES:
        return PiiType.NAMES
    return PiiType.FREE_TEXT if kind is not PiiType.STREETS and is_free_text(values) else kind
