"""A whole table's profiles, and the first settings that follow from them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.table import Column, DataTable
from workbench.data.values.notation import ValueType
from workbench.data.values.sensitive_values import counted, notices_of
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import interpret
from workbench.pii.column_values import present_values
from workbench.pii.free_text import holds_notes
from workbench.privacy.roles import Role
from workbench.project.settings.privacy import Privacy
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.column_settings import with_roles
from workbench.project.suggestions.parse_options import suggested_reading
from workbench.project.suggestions.profile import ColumnProfile, profile_column
from workbench.project.suggestions.related_columns import with_relations
from workbench.transforms.redaction import Redaction

FIRST_PRIVACY = Privacy(k=5, max_suppression_percent=5)
# Larger columns take seconds to interpret, so their notices wait for the release.
_MOST_INTERPRETED = 50_000


def profile_table(
    table: DataTable, settings: Settings | None = None, cancel: TaskContext = NEVER
) -> list[ColumnProfile]:
    """A column that has a role in `settings` is parsed as they say, and any other as suggested."""
    profiles, readings, settings = [], [], settings or Settings()
    for position, column in enumerate(table.columns):
        cancel.check(position / len(table.columns))
        chosen = settings.column(column.name)
        reading = chosen.reading if chosen.role else suggested_reading(column, chosen.reading)
        readings.append(reading)
        profiles.append(profile_column(column, reading, cancel))
    profiles = with_relations(table, profiles, readings, cancel)
    return [_with_redaction(table.column(p.name), p) for p in cancel.between(profiles)]


def _with_redaction(column: Column, profile: ColumnProfile) -> ColumnProfile:
    """Notes are insensitive only in that no model is asked of them: each is a value of its own."""
    if profile.role is not Role.IDENTIFIER or profile.type is not ValueType.TEXT:
        return profile
    if not holds_notes(column.name, present_values(column, ParseOptions())):
        return profile
    reason = _("It holds free text, so its identifiers, names and rare words are masked.")
    return replace(profile, role=Role.INSENSITIVE, explanation=reason, transform=Redaction())


def first_settings(
    settings: Settings, table: DataTable, profiles: Sequence[ColumnProfile], cancel: TaskContext = NEVER
) -> Settings:
    settings = replace(settings, privacy=FIRST_PRIVACY)
    return with_roles(settings, table, {profile.name: profile.choice for profile in profiles}, cancel)


def table_notices(table: DataTable, profiles: Sequence[ColumnProfile]) -> Iterator[Notice]:
    """What to know about the file, and about the columns that a release would depend on."""
    yield from table.notices
    columns = []
    for profile in profiles:
        if profile.choice in (Role.QUASI, Role.SENSITIVE) and profile.distinct <= _MOST_INTERPRETED:
            with suppress(InputError):
                column = table.column(profile.name)
                typed = interpret(column, suggested_reading(column, ParseOptions(), profile.role))
                columns.append(counted(column, typed) if profile.role is Role.SENSITIVE else typed)
    yield from notices_of(columns)
    if not any(profile.choice is Role.QUASI for profile in profiles):
        message = _(
            "No column looks like a quasi-identifier, and a release needs one. Tag what others can know."
        )
        yield Notice(message, Severity.WARNING)
