"""The release for the present settings, recomputed in the background on every change."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from workbench.anonymize.anonymizer import Anonymizer, file_fingerprints
from workbench.anonymize.leaks.leak import Leak, open_leaks
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.result import LinkedResult
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.views.before_and_after import BeforeAndAfter, compare
from workbench.anonymize.views.class_list import weakest_first
from workbench.anonymize.views.recipient_loss import recipient_loss
from workbench.core.errors import WorkbenchError
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes
from workbench.data.table import DataTable
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.document import Document
from workbench.gui.shell.live_result import LiveResult
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.privacy.roles import Role
from workbench.project.settings.settings import Settings

_GRACE_SECONDS = 0.12
_SLOW_MILLISECONDS = 350
_PAINT_SECONDS = 0.02


@dataclass(frozen=True, eq=False)
class ShownRelease:
    # The one that made the result. Of a linked table, it has the columns joined from the tables above.
    anonymizer: Anonymizer
    result: AnonymizationResult
    # The released rows, sorted by class.
    rows: DataTable
    class_of_row: Codes
    weakest: Codes
    # The quasi-identifiers' hierarchies as the tree shows them, without top and bottom coding.
    trees: Mapping[str, Hierarchy]


@dataclass(frozen=True, eq=False)
class ReleaseAnswer:
    """All that the workspace draws for one state of the settings. It has a release or else a problem."""

    settings: Settings
    released: ShownRelease | None = None
    problem: Notice | None = None
    notices: tuple[Notice, ...] = ()
    comparison: BeforeAndAfter | None = None
    # The release of all the tables, where `released` is one of several.
    linked: LinkedResult | None = None

    @property
    def leaks(self) -> tuple[Leak, ...]:
        if self.linked:
            return tuple(self.linked.leaks)
        return self.released.result.leaks if self.released else ()


def answer(
    anonymizer: Anonymizer,
    settings: Settings,
    known: Mapping[str, bool],
    cancel: TaskContext,
    project: Path | None = None,
) -> ReleaseAnswer:
    def found(so_far: AnonymizationResult) -> None:
        cancel.interim = _with_new_bound(cancel.interim, so_far) or _drawn(anonymizer, so_far, known, cancel)

    try:
        return _drawn(anonymizer, anonymizer.release(settings, cancel, found, project), known, cancel)
    except WorkbenchError as error:
        return _refusal(anonymizer, settings, known, error.notice())


def linked_answer(
    linked: LinkedAnonymizer,
    settings: Settings,
    known: Mapping[str, bool],
    cancel: TaskContext,
    project: Path | None = None,
) -> ReleaseAnswer:
    """The table that the settings show is drawn, under the leaks and notes of all."""
    try:
        result = linked.release(settings, cancel, project)
    except WorkbenchError as error:
        return _refusal(linked.anonymizers[settings.name], settings, known, error.notice())
    table = result.tables[settings.name]
    drawn = _drawn(table.anonymizer, table.result, known, cancel)
    _cache_costs(result.leaks, cancel)
    return replace(drawn, settings=settings, notices=tuple(result.notices), linked=result)


def _with_new_bound(earlier: object, result: AnonymizationResult) -> ReleaseAnswer | None:
    """Reuses the earlier answer's rows and plots if only the search's lower bound has changed."""
    if isinstance(earlier, ReleaseAnswer) and (released := earlier.released):
        same = result.levels and result.levels == released.result.levels
        return replace(earlier, released=replace(released, result=result)) if same else None
    return None


def _drawn(
    anonymizer: Anonymizer, result: AnonymizationResult, known: Mapping[str, bool], cancel: TaskContext
) -> ReleaseAnswer:
    settings = result.settings
    trees = {name: anonymizer.hierarchy(settings, name) for name in result.own_generalisations}
    cancel.check()
    rows, class_of_row = result.table_by_class()
    cancel.check()
    released = ShownRelease(
        anonymizer, result, result.without_joined(rows), class_of_row, weakest_first(result), trees
    )
    cancel.check()
    comparison = compare(anonymizer, settings, result, known, cancel)
    _cache_costs(result.leaks, cancel)
    return ReleaseAnswer(settings, released, None, result.notices, comparison)


def _cache_costs(leaks: Sequence[Leak], cancel: TaskContext) -> None:
    """Works out each repair's cost here, off the window's thread."""
    for leak in cancel.between(open_leaks(leaks)):
        if leak.repair:
            _cost = leak.repair.cost


def _refusal(
    anonymizer: Anonymizer, settings: Settings, known: Mapping[str, bool], problem: Notice
) -> ReleaseAnswer:
    """The answer when there is no release: the problem, and what can still be shown of the input."""
    try:
        notices = tuple(notice for notice in anonymizer.notices(settings) if notice.text != problem.text)
        tagged = settings.columns_with_role(Role.QUASI, anonymizer.table.names)
        return ReleaseAnswer(
            settings, None, problem, notices, compare(anonymizer, settings, None, known) if tagged else None
        )
    except WorkbenchError:
        return ReleaseAnswer(settings, None, problem, anonymizer.table.notices)


class LiveRelease(LiveResult[ReleaseAnswer]):
    # Emitted with what the recipient of the current release loses, and with "" as soon as that is stale.
    loses_changed = Signal(str)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent, _SLOW_MILLISECONDS, _GRACE_SECONDS)
        self._document = document
        self._known: Mapping[str, bool] = {}
        self._fingerprints = file_fingerprints(document.settings)
        self.loses_jobs = JobRunner(
            self, delay=_PAINT_SECONDS, on_failure=lambda problem: self.loses_changed.emit(problem.text)
        )
        self.outdated.connect(self._forget_loses)
        document.changed.connect(self.refresh)

    @property
    def result(self) -> AnonymizationResult | None:
        """The release for the present settings, and so the only one that may be exported."""
        return self.current.released.result if self.current and self.current.released else None

    @property
    def linked(self) -> LinkedResult | None:
        """The release of all the tables, where `result` is one of several."""
        return self.current.linked if self.current else None

    def set_known(self, names: Mapping[str, bool]) -> None:
        self._known = names
        self.refresh()

    def refresh_if_files_changed(self) -> None:
        """A hierarchy file may have been edited in another program."""
        if self._fingerprints != file_fingerprints(self._document.settings):
            self.refresh()

    def refresh(self) -> None:
        self._fingerprints = file_fingerprints(self._document.settings)
        document = self._document
        project = None if document.is_sample else document.project
        work = (
            partial(linked_answer, document.linked)
            if document.linked
            else partial(answer, document.anonymizer)
        )
        self.compute(partial(work, document.settings, self._known, project=project))

    def refuse(self, reason: Notice) -> None:
        """The workspace draws a failure like any other answer that has a problem."""
        self._finish(ReleaseAnswer(self._document.settings, problem=reason))

    def _forget_loses(self) -> None:
        self.loses_jobs.cancel()
        self.loses_changed.emit("")

    def _finish(self, drawn: ReleaseAnswer) -> None:
        super()._finish(drawn)
        # What the recipient loses is found once the release is painted, so that no slider step waits for it.
        if drawn is self.current and (released := drawn.released):
            work = partial(recipient_loss, released.anonymizer, released.result)
            self.loses_jobs.submit(work, lambda found: self.loses_changed.emit(found.sentence))
