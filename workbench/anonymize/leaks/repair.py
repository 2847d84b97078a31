"""Repairing a release until it has no leak, or only questions are left."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from workbench.anonymize.leaks.leak import Leak, Repair, check_for, open_leaks
from workbench.anonymize.leaks.weights import is_weight, keeping_total
from workbench.anonymize.result import AnonymizationResult
from workbench.core.errors import WorkbenchError
from workbench.core.tasks import NEVER, TaskContext
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import Settings
from workbench.project.survey_design import weight_fault

# One repair can uncover another, as when a column of names is found and its values are then sought elsewhere.
_MOST_ROUNDS = 4


# The release of one table, or of linked ones.
Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class RepairResult(Generic[Result]):
    settings: Settings
    # The leaks whose repairs were made, in that order.
    leaks: tuple[Leak, ...]
    # The result under the repaired settings, or the error that prevents one.
    result: Result | WorkbenchError


def repair_all(
    prepared: PreparedColumns, result: AnonymizationResult, search: Callable[[Settings], AnonymizationResult]
) -> RepairResult[AnonymizationResult]:
    """Repairs every leak that has a repair, and then any that those repairs uncover."""

    def repair(settings: Settings, found: AnonymizationResult, done: set[str]) -> tuple[Settings, list[Leak]]:
        leaks = [leak for leak in found.leaks if leak.repair and leak.repair.action not in done]
        return with_repairs(prepared, settings, leaks)

    return repair_in_rounds(result.settings, result, repair, search)


def repair_in_rounds(
    settings: Settings,
    result: Result,
    repair: Callable[[Settings, Result, set[str]], tuple[Settings, list[Leak]]],
    search: Callable[[Settings], Result],
) -> RepairResult[Result]:
    """Repairs and searches in turn. `repair` is told the actions that were made before, and leaves those."""
    fixed = list[Leak]()
    while True:
        # A repair is made once, so this ends even if two of them should undo each other.
        settings, repairable = repair(settings, result, {leak.repair.action for leak in fixed if leak.repair})
        if not repairable:
            return RepairResult(settings, tuple(fixed), result)
        fixed += repairable
        try:
            result = search(settings)
        except WorkbenchError as error:
            return RepairResult(settings, tuple(fixed), error)


def with_repairs(
    prepared: PreparedColumns, settings: Settings, leaks: Iterable[Leak], cancel: TaskContext = NEVER
) -> tuple[Settings, list[Leak]]:
    """The settings with each open leak repaired, and the leaks whose repairs changed them."""
    fixed = []
    for leak in open_leaks(leaks):
        # A column that an earlier repair has left out needs no other.
        gone = leak.column and leak.kind is not LeakKind.PERSON and not settings.column(leak.column).released
        if not leak.repair or gone:
            continue
        leak.repair.prepare(cancel)
        if (changed := leak.repair.apply(settings)) != settings:
            settings = changed
            fixed.append(leak)
    if fixed:
        # Standing rules are added too: they cost nothing now, and prevent the leaks of other thresholds.
        settings = with_leaks_prevented(prepared, settings, cancel, rules_only=True)[0]
    return settings, fixed


def with_first_repairs(
    prepared: PreparedColumns, settings: Settings, cancel: TaskContext = NEVER
) -> tuple[Settings, list[Repair]]:
    """Completes a new project's suggested settings: names its sampling weight, and makes its repairs."""
    for name in settings.carried(prepared.table.names):
        if is_weight(prepared, settings, name) and not weight_fault(prepared, settings, name):
            settings = keeping_total(replace(settings, weight=settings.weight or name), name)
    return with_leaks_prevented(prepared, settings, cancel)


def with_leaks_prevented(
    prepared: PreparedColumns, settings: Settings, cancel: TaskContext = NEVER, *, rules_only: bool = False
) -> tuple[Settings, list[Repair]]:
    """Makes each check's preventive repairs. No search is needed, since most are standing rules."""
    prepared.redacted_columns(settings, cancel)  # the checks' own calls for them could not be cancelled
    made = []
    for check in map(check_for, LeakKind):
        for _round in range(_MOST_ROUNDS):
            before = settings
            for repair in list(check.prevent(prepared, settings, cancel)):
                if (repair.is_rule or not rules_only) and (repaired := repair.apply(settings)) != settings:
                    settings = repaired
                    made.append(repair)
            if settings == before:
                break
    return settings, made
