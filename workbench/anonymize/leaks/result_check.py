"""Runs the leak check on a result, and refuses to let one out that has an open leak."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.anonymize.earlier.comparison import EarlierReleases
from workbench.anonymize.generalisation import decided_classes
from workbench.anonymize.leaks.leak import Leak, ReleasedRows, find_leaks, open_leaks
from workbench.anonymize.leaks.person import person_columns
from workbench.anonymize.result import AnonymizationResult
from workbench.core.errors import UnmetError
from workbench.core.i18n.translation import _, ngettext, number
from workbench.core.tasks import TaskContext
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import Settings

_MOST_TOLD = 5
_LARGE = 100_000


class LeakError(UnmetError):
    """A release has a leak that is neither repaired nor accepted."""

    def __init__(self, message: str, leaks: Sequence[Leak]) -> None:
        super().__init__(message)
        self._leaks = leaks

    def figures(self) -> dict[str, Any]:
        return {"leaks": [leak.summary() for leak in self._leaks]}


@contextmanager
def scan_in_background(prepared: PreparedTable, settings: Settings, cancel: TaskContext) -> Iterator[None]:
    """On a large table, scans for people and identifiers while the search runs. The scans need no result.

    What they find is cached for the leak check. If one fails, the check meets its error and reports it.
    """
    with ThreadPoolExecutor(1) as pool:
        if prepared.table.rows >= _LARGE:
            pool.submit(copy_context().run, person_columns, prepared, settings, cancel)
            for name in prepared.table.names:
                if settings.column(name).shows_values:
                    pool.submit(copy_context().run, prepared.pii_matches, settings, name, cancel)
        yield


def with_leaks(
    prepared: PreparedTable,
    result: AnonymizationResult,
    cancel: TaskContext,
    earlier: EarlierReleases | None = None,
) -> AnonymizationResult:
    columns = result.generalisations
    released = ReleasedRows(
        prepared,
        result.settings,
        result.rows,
        result.labels,
        frozenset(name for name, column in columns.items() if column.hidden),
        result.carried,
        result.sensitive,
        result.classes.sensitive,
        partial(decided_classes, columns, result.rows),
        earlier,
        result,
    )
    return replace(result, checked_leaks=find_leaks(released, cancel), earlier=earlier)


def refuse_leaks(leaks: Sequence[Leak], path: Path | None = None) -> None:
    """Raises if a leak is open. Every way out calls it. `path` is the file to be written."""
    if not (stopping := open_leaks(leaks)):
        return
    count = len(stopping)
    found = ngettext("The release has {count} leak.", "The release has {count} leaks.", count)
    parts = [_("{path} was not written.").format(path=path)] if path else []
    parts += [found.format(count=number(count)), *(leak.full_sentence for leak in stopping[:_MOST_TOLD])]
    if count > _MOST_TOLD:
        parts.append(_("Further leaks: {count}.").format(count=number(count - _MOST_TOLD)))
    if any(leak.repair for leak in stopping):
        parts.append(_("Run “workbench fix” on the project to make the repairs."))
    parts.append(
        _("To release a leak all the same, accept it with a reason, under [[accept]] in the project.")
    )
    raise LeakError(" ".join(parts), leaks)
