"""What is open in the window: a table, its settings and their history."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QObject, Signal

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.earlier.recording import record_for
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.pseudonyms.key import record_existing_key, with_key_named
from workbench.core.errors import WorkbenchError
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.notices import Fix, Notice
from workbench.core.resources import sample_project
from workbench.data.table import DataTable, Origin
from workbench.gui.shell.history import History
from workbench.project.file import record_link, used_keys
from workbench.project.file.loading import load_project
from workbench.project.file.saving import project_text, save_project
from workbench.project.settings.columns import LevelLimits
from workbench.project.settings.protection import Protection
from workbench.project.settings.report import ReportDetails
from workbench.project.settings.settings import RecordLink, Settings
from workbench.project.suggestions.column_settings import with_fix

# The rows of a project: one table, or several that are linked.
Data: TypeAlias = Anonymizer | LinkedAnonymizer


@dataclass(frozen=True)
class DocumentState:
    """All that a Document starts from."""

    data: Data
    settings: Settings
    project: Path | None = None
    # The settings as last saved, or None if this work has never been saved.
    saved: Settings | None = None
    history: History[tuple[Data, Settings]] = field(default_factory=History)
    # The project file's fingerprint, if the file was read before this state was made.
    fingerprint: object = None
    # The project file's text when it was last read, so that its comments outlive the file.
    text: str = ""


class Document(QObject):
    """A table and its settings. A change of table emits `superseded` with the state for a new Document.

    Of linked tables it shows the one that its settings show.
    """

    changed = Signal()
    # Emitted when only the report's details change, which leaves the release as it is.
    annotated = Signal()
    saved = Signal()
    superseded = Signal(DocumentState)

    def __init__(self, state: DocumentState) -> None:
        super().__init__()
        self.data, self.settings, self.project = state.data, state.settings, state.project
        self.linked = state.data if isinstance(state.data, LinkedAnonymizer) else None
        self.anonymizer = self._anonymizers[state.settings.name]
        self.table = self.anonymizer.table
        self._saved, self.history = state.saved, state.history
        self._fingerprint = state.fingerprint or (file_fingerprint(state.project) if state.project else None)
        self._text = state.text or project_text(state.project)

    @property
    def _anonymizers(self) -> Mapping[str, Anonymizer]:
        return (
            self.data.anonymizers
            if isinstance(self.data, LinkedAnonymizer)
            else {self.settings.name: self.data}
        )

    @property
    def _origin(self) -> Origin:
        return self._anonymizers[self.settings.showing_people().name].table.origin

    @property
    def name(self) -> str:
        return self.project.name if self.project else self._origin.name

    @property
    def stem(self) -> str:
        """What the names suggested for its files start with."""
        return self.project.stem if self.project else self._origin.stem

    @property
    def is_sample(self) -> bool:
        return self.project is not None and _is_sample(self.project)

    @property
    def modified(self) -> bool:
        if self.is_sample and self._saved:
            return _without_tuning(self.settings) != _without_tuning(self._saved)
        return self.settings.showing_people() != self._saved

    @property
    def record(self) -> RecordLink | None:
        return self.settings.record

    @property
    def steps(self) -> int:
        return len(self.history.past)

    @property
    def changed_on_disk(self) -> bool:
        """Whether another program has written the project since it was opened or saved here."""
        return self.project is not None and file_fingerprint(self.project) not in (None, self._fingerprint)

    @property
    def path(self) -> Path | None:
        """The one file that opens this work again. Several linked files have none until they are saved."""
        return self.project or (None if self.linked else self.settings.data_file)

    @property
    def replaced_file(self) -> str | None:
        """The name of a table's file that has changed since it was read."""
        anonymizers = (self._anonymizers[name] for name in self.settings.tables)
        return next((each.table.origin.name for each in anonymizers if each.data_replaced), None)

    @property
    def data_replaced(self) -> bool:
        return self.replaced_file is not None

    def is_answered_by(self, settings: Settings) -> bool:
        return replace(settings, report=self.settings.report) == self.settings

    def change(self, settings: Settings, gesture: str | None = None) -> None:
        """Quick changes of one `gesture`, such as a drag, are undone together."""
        if settings != self.settings:
            self.history.record((self.data, self.settings), gesture)
            last = self.linked and not settings.is_linked
            self._become(self._anonymizers[self.settings.person_table] if last else self.data, settings)

    def table_named(self, name: str) -> DataTable:
        return self._anonymizers[name].table

    def show_table(self, name: str) -> None:
        """Turns to another of the linked tables, which is no step for Undo."""
        if name != self.settings.name:
            self._become(self.data, self.settings.showing(name))

    def with_snapshots(self, settings: Settings) -> Settings:
        """Records what each table holds now, so that its next extract can be compared with it."""
        for name, own in settings.tables.items():
            settings = settings.with_table(own.with_snapshot(self.table_named(name)))
        return settings

    def amend(self, completed: Callable[[Settings], Settings], since: int) -> None:
        """Applies `completed` to the settings and to the history after `since` steps, adding no step."""
        self.history.rewrite(lambda state: (state[0], completed(state[1])), since)
        if (settings := completed(self.settings)) != self.settings:
            self._become(self.data, settings)

    def follow_ledger(self) -> None:
        """Copies the ledger link and the budget from the project file into the settings and their history.

        Publishing writes them to the file at once, so they never count as unsaved changes.
        """
        if self.project is None or self.is_sample:
            return
        fingerprint = file_fingerprint(self.project)
        try:
            on_disk = (
                self._saved
                if self._saved and fingerprint == self._fingerprint
                else load_project(self.project)
            )
        except WorkbenchError:
            return
        own, recorded = self.settings.statistics.ledger, on_disk.statistics
        if own and not (recorded.ledger and recorded.ledger.id == own.id):
            return

        def followed(settings: Settings) -> Settings:
            return settings.with_statistics(ledger=recorded.ledger, budget=recorded.budget)

        if self._saved and followed(self._saved) != self._saved:
            self._saved = followed(self._saved)
            if on_disk == self._saved:
                self._fingerprint = fingerprint
        self.amend(followed, 0)

    def follow_export(self) -> None:
        """Accepts what an export appends to the project file, on its key and its record, as our change."""
        text = project_text(self.project)
        added = f"{self._text}\n[[{used_keys.SECTION}]]", f"{self._text}\n[{record_link.SECTION}]"
        if self.record and self.record.exists():
            self._follow_record(replace(self.record, expected=True))
        if self.project and text.startswith(added):
            with suppress(WorkbenchError):
                if load_project(self.project) == self._saved:
                    self._fingerprint, self._text = file_fingerprint(self.project), text

    def annotate(self, report: ReportDetails) -> None:
        """Sets the report's details, without adding an undo step or starting a search."""
        self.history.rewrite(lambda state: (state[0], replace(state[1], report=report)))
        self.settings = replace(self.settings, report=report)
        self.annotated.emit()

    def change_table(self, anonymizer: Anonymizer, settings: Settings) -> None:
        """Takes the table in view, read anew."""
        linked = self.linked and LinkedAnonymizer({**self.linked.anonymizers, settings.name: anonymizer})
        self.change_data(linked or anonymizer, settings)

    def change_data(self, data: Data, settings: Settings) -> None:
        self.history.record((self.data, self.settings))
        self._become(data, settings)

    def apply(self, fix: Fix) -> None:
        self.change(with_fix(self.settings, self.table, fix))

    def undo(self) -> None:
        if self.history.past:
            self._become(*self.history.undo((self.data, self.settings)))

    def redo(self) -> None:
        if self.history.future:
            self._become(*self.history.redo((self.data, self.settings)))

    def save(self, path: Path) -> list[Notice]:
        self.follow_ledger()
        settings = self.with_snapshots(
            with_key_named(self.settings, None if self.is_sample else self.project)
        )
        notices: list[Notice] = []
        with record_for(self.record, path, notices) as record:
            settings = replace(settings, record=record)
            notices += save_project(settings, path, self.project, previous_text=self._text)
        moved = self.record is None or self.record.path != record.path
        self._follow_record(record)
        notices += record_existing_key(settings, path)
        # Saving records the new extract, so the notices about its changes must be cleared.
        had_news, named = bool(self.anonymizer.changes(self.settings)), settings != self.settings
        self.project, self.settings, self._saved = path, settings, settings.showing_people()
        self._fingerprint, self._text = file_fingerprint(path), project_text(path)
        if had_news or named or moved:
            self.changed.emit()
        self.saved.emit()
        return notices

    def _follow_record(self, record: RecordLink) -> None:
        """Undo must not lead back to a record that is no longer the project's."""
        self.history.rewrite(lambda state: (state[0], replace(state[1], record=record)))
        self.settings = replace(self.settings, record=record)

    def _become(self, data: Data, settings: Settings) -> None:
        if data is self.data and settings.name == self.settings.name:
            self.settings = settings
            self.changed.emit()
        else:
            carried = self.project, self._saved, self.history, self._fingerprint, self._text
            self.superseded.emit(DocumentState(data, settings, *carried))


def _without_tuning(settings: Settings) -> Settings:
    """Resets what needs no saving on the sample: thresholds, methods, options, targets and queries."""
    plain = settings.with_columns(settings.columns, weight=1, limits=LevelLimits(), protection=Protection())
    start = Settings()
    plain = replace(plain, prediction=start.prediction, one_row_each=False).with_statistics(queries=())
    return replace(
        plain, privacy=start.privacy, method=start.method, person=None, time_limit=start.time_limit
    )


@cache
def _is_sample(project: Path) -> bool:
    # Cached, because each slider step asks several times, and a disk call would wait behind the search.
    return project.resolve() == sample_project()
