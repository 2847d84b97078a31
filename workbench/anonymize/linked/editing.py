"""Repairs and fits a linked project's settings, table by table."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from workbench.anonymize.first_project import FirstProject, fitted_project
from workbench.anonymize.fit.fitting import Fit, fit_hierarchies
from workbench.anonymize.fit.gain import FitGain
from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.leaks.repair import RepairResult, repair_in_rounds, with_repairs
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.joined_table import JoinedTable, without_joined
from workbench.anonymize.linked.result import LinkedResult, leak_in_table
from workbench.core.errors import WorkbenchError
from workbench.core.tasks import NEVER, TaskContext
from workbench.privacy.roles import Role
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.profile import ColumnProfile


def first_linked_project(
    linked: LinkedAnonymizer,
    settings: Settings,
    profiles: Mapping[str, Sequence[ColumnProfile]],
    cancel: TaskContext = NEVER,
) -> tuple[Settings, dict[str, FirstProject]]:
    """Makes each table's first repairs and fit, within the classes of the tables above it."""
    done = {}
    for name, step in cancel.subtask(0, 0.8).steps(linked.order(settings)):
        try:
            joined = joined_table(linked, settings, name, step)
        except WorkbenchError:
            # No release can be made yet, and the first search will say why. Until then the suggestions stand.
            continue
        done[name] = fitted_project(joined.anonymizer, joined.settings, profiles[name], step)
        settings = with_choices_of(settings, done[name].settings)
    with suppress(WorkbenchError):
        if people := _widened(linked, settings, cancel.subtask(0.8, 0.85)):
            name = settings.person_table
            again = fitted_project(
                people.anonymizer, people.settings, profiles[name], cancel.subtask(0.85, 0.9)
            )
            # The new groups may widen the classes otherwise. If no release is left, the old ones stand.
            _widened(linked, refitted := with_choices_of(settings, again.settings), cancel.subtask(0.9, 0.9))
            settings, first = refitted, done[name]
            done[name] = FirstProject(
                again.settings, [*first.repairs, *again.repairs], (*first.left_out, *again.left_out)
            )
        if any(
            table.redaction(name)
            for table in map(settings.showing, settings.tables)
            for name in table.columns
        ):
            # What a text gives back shows only in a release.
            result = linked.release(settings, cancel.subtask(0.9, 1))
            others = {
                leak.repair.action
                for leak in result.leaks
                if leak.repair and leak.kind is not LeakKind.TELLING_TEXT
            }
            settings = with_linked_repairs(result, others, cancel)[0].showing(settings.name)
    return settings, done


def fit_linked(
    linked: LinkedAnonymizer, settings: Settings, cancel: TaskContext = NEVER
) -> tuple[Settings, dict[str, Fit]]:
    fits = {}
    for name, step in cancel.subtask(0, 0.8).steps(linked.order(settings)):
        joined = joined_table(linked, settings, name, step)
        fits[name] = fit_hierarchies(joined.anonymizer, joined.settings, step)
        settings = with_choices_of(settings, fits[name].settings)
    if people := _widened(linked, settings, cancel.subtask(0.8, 0.85)):
        fits[settings.person_table] = fit_hierarchies(
            people.anonymizer, people.settings, cancel.subtask(0.85, 1)
        )
        settings = with_choices_of(settings, fits[settings.person_table].settings)
    return settings, fits


def _widened(linked: LinkedAnonymizer, settings: Settings, cancel: TaskContext) -> JoinedTable | None:
    """The person table, if the events need wider classes of it than k does. It must be fitted to those."""
    people = linked.release_tables(settings, linked.order(settings), cancel)[settings.person_table]
    wider = people.result.settings.privacy.k != settings.privacy.k
    return JoinedTable(people.anonymizer, people.result.settings) if wider else None


def repair_linked(
    result: LinkedResult, search: Callable[[Settings], LinkedResult]
) -> RepairResult[LinkedResult]:
    """Repairs every leak that has a repair, and then any that those repairs uncover."""
    return repair_in_rounds(
        result.settings, result, lambda _settings, found, done: with_linked_repairs(found, done), search
    )


def with_linked_repairs(
    result: LinkedResult, done: Collection[str] = (), cancel: TaskContext = NEVER
) -> tuple[Settings, list[Leak]]:
    """Makes the repair of each of these leaks, but for the actions that were `done` before."""
    settings, fixed = result.settings, list[Leak]()
    for name, table in result.tables.items():
        named = ((leak, leak_in_table(leak, name).repair) for leak in table.result.leaks)
        leaks = [leak for leak, repair in named if repair and repair.action not in done]
        changed, repaired = with_repairs(table.anonymizer, table.result.settings, leaks, cancel)
        settings = with_choices_of(settings, changed) if repaired else settings
        fixed += [leak_in_table(leak, name) for leak in repaired]
    return settings, fixed


def linked_fit_gain(
    linked: LinkedAnonymizer, settings: Settings, before: float | None, cancel: TaskContext
) -> FitGain:
    """The losses are the person table's. The fitted settings show the same table as `settings`."""
    fitted, fits = fit_linked(linked, settings, cancel.subtask(0, 0.9))
    after = linked.release(fitted, cancel.subtask(0.9, 1)).people.loss
    columns = [column for table in settings.tables.values() for column in table.columns.items()]
    own = tuple(name for name, column in columns if column.role is Role.QUASI and not column.may_be_refitted)
    return FitGain(fitted, before, after, own, tuple(name for fit in fits.values() for name in fit.sent))


def joined_table(linked: LinkedAnonymizer, settings: Settings, name: str, cancel: TaskContext) -> JoinedTable:
    """One table as its search sees it, once the tables above it are released."""
    above, step = linked.above(settings, name), cancel.subtask(0, 0)
    try:
        # Its own search may widen the classes above it.
        released = linked.release_tables(settings, [*above, name] if above else [], step)
    except WorkbenchError:
        released = linked.release_tables(settings, above, step)
    return linked.joined(settings, name, released, settings.privacy.k, cancel)[0]


def with_choices_of(settings: Settings, joined: Settings) -> Settings:
    """Takes over what was changed in the settings of a joined table, less all that the joining added."""
    own, changed = settings.tables[joined.name], without_joined(joined)
    person = changed.person if joined.name == settings.person_table else own.person
    return replace(settings, keep_earlier_groups=joined.keep_earlier_groups).with_table(
        replace(own, columns=changed.columns, accepted=changed.accepted, weight=changed.weight, person=person)
    )
