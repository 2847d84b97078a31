"""Completing a new project, for `workbench init` and the window alike: its first repairs, then the fit."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.fit.fitting import fit_hierarchies
from workbench.anonymize.leaks.leak import Repair
from workbench.anonymize.leaks.repair import with_first_repairs, with_repairs
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.tasks import NEVER, TaskContext
from workbench.hierarchy.hierarchy import TOP
from workbench.privacy.roles import LEFT_OUT
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.profile import ColumnProfile


class FirstProject(NamedTuple):
    settings: Settings
    repairs: list[Repair]
    # The suggested columns that did not fit, and are now undecided.
    left_out: tuple[str, ...] = ()


def first_project(
    anonymizer: Anonymizer, settings: Settings, profiles: Sequence[ColumnProfile], cancel: TaskContext = NEVER
) -> FirstProject:
    """`settings` have the columns' roles. What a text gives back shows only in a release."""
    made = fitted_project(anonymizer, settings, profiles, cancel.subtask(0, 0.9))
    if any(map(made.settings.redaction, made.settings.columns)):
        with suppress(WorkbenchError):
            leaks = anonymizer.release(made.settings, cancel.subtask(0.9, 1)).leaks
            telling = [leak for leak in leaks if leak.kind is LeakKind.TELLING_TEXT]
            repaired, fixed = with_repairs(anonymizer, made.settings, telling, cancel)
            return FirstProject(
                repaired, [*made.repairs, *filter(None, (leak.repair for leak in fixed))], made.left_out
            )
    return made


def fitted_project(
    prepared: PreparedColumns,
    settings: Settings,
    profiles: Sequence[ColumnProfile],
    cancel: TaskContext = NEVER,
) -> FirstProject:
    """The repairs come first, since the fit must meet what they ask."""
    if dates := _uncountable_days(prepared, settings):
        # The first release will name the cells at fault, with their fix. The rest is prepared without them.
        aside = settings.with_columns(dates, role=None, dropped_for=LeakKind.UNIQUE_VALUES)
        made = fitted_project(prepared, aside, profiles, cancel)
        columns = {**made.settings.columns, **{name: settings.column(name) for name in dates}}
        return made._replace(settings=replace(made.settings, columns=columns))
    shown = settings.showing_values() - {profile.name for profile in profiles if profile.stated}
    starred = [
        c.name for c in prepared.table.columns if c.name in shown and c.distinct == 1 and c.values == [TOP]
    ]
    settings = settings.with_choice(starred, LEFT_OUT)
    unrepaired = settings
    settings, repairs = with_first_repairs(prepared, settings, cancel.subtask(0, 0.2))
    guessed = [profile.name for profile in profiles if profile.guessed]
    stated = [profile.name for profile in profiles if profile.stated]
    try:
        fit = fit_hierarchies(
            prepared, settings, cancel.subtask(0.2, 0.9), optional=guessed, stated=stated, first_release=True
        )
    except WorkbenchError:
        # No release can be made yet, and the first search will say why. Until then the suggestions stand.
        return FirstProject(settings, repairs)
    if not fit.left_out:
        return FirstProject(fit.settings, repairs)
    # The repairs are made anew, since the proxies depend on which columns are quasi-identifiers.
    settings = unrepaired.with_columns(fit.left_out, role=None, did_not_fit=True)
    for name in (*fit.refitted, *fit.left_out):
        fitted = fit.settings.column(name)
        settings = (
            settings.with_suggested_hierarchy(name, fitted.hierarchy, fitted.limits)
            if fitted.may_be_refitted
            else settings
        )
    return FirstProject(*with_first_repairs(prepared, settings, cancel.subtask(0.9, 1)), fit.left_out)


def _uncountable_days(prepared: PreparedColumns, settings: Settings) -> list[str]:
    """The columns that are to be released as days, if any of their dates is refused."""
    names = settings.counting_days(prepared.table.names)
    try:
        for name in names:
            prepared.source(settings, name)
    except InputError:
        return names
    return []
