"""The ways to give a column a new hierarchy."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from workbench.cancellation import Cancellation
from workbench.gui.document import Document
from workbench.gui.jobs import JobRunner
from workbench.gui.release.builders import Builder, DatesBuilder, IntervalsBuilder, MaskBuilder
from workbench.gui.widgets.dialogs import ask_to_open
from workbench.hierarchy.dates import Dates
from workbench.hierarchy.intervals import Intervals, round_widths
from workbench.hierarchy.levels import Flat, Rule
from workbench.hierarchy.listed import HierarchyFile
from workbench.hierarchy.masks import Mask, fitting_mask
from workbench.notices import Notice
from workbench.tables.interpretation import TypedColumn
from workbench.tables.notation import ValueType
from workbench.translation import _

Kind = TypeVar("Kind", bound=Rule)


class BuildMenu(QMenu):
    # The column's name, and its new rule.
    built = Signal(str, Rule)
    failed = Signal(Notice)

    def __init__(self, owner: QWidget, document: Document) -> None:
        super().__init__(_("&Build"), owner)
        self.column = ""
        self._owner, self._document = owner, document
        self._jobs = JobRunner(self)
        self._jobs.failed.connect(self.failed)
        self.intervals = self.addAction(_("From &intervals…"))
        self.intervals.triggered.connect(
            lambda: self._open(IntervalsBuilder, Intervals, lambda column: Intervals(round_widths(column)))
        )
        self.masking = self.addAction(_("From a &mask…"))
        self.masking.triggered.connect(lambda: self._open(MaskBuilder, Mask, fitting_mask))
        self.dates = self.addAction(_("From &dates…"))
        self.dates.triggered.connect(lambda: self._open(DatesBuilder, Dates, _all_periods))
        self.file = self.addAction(_("From a &file…"))
        self.file.triggered.connect(self._choose_file)
        self.addSeparator()
        self.flat = self.addAction(_("&Remove all groups"))
        self.flat.triggered.connect(lambda: self.built.emit(self.column, Flat()))

    def _open(
        self,
        builder: Callable[[QWidget, TypedColumn, Kind], Builder],
        kind: type[Kind],
        suggest: Callable[[TypedColumn], Kind],
    ) -> None:
        anonymizer, settings, name = self._document.anonymizer, self._document.settings, self.column

        def prepare(_cancel: Cancellation) -> tuple[TypedColumn, Kind]:
            column, rule = anonymizer.column(settings, name), settings.column(name).hierarchy
            return column, rule if isinstance(rule, kind) else suggest(column)

        def show(prepared: tuple[TypedColumn, Kind]) -> None:
            dialog = builder(self._owner, *prepared)
            dialog.built.connect(lambda rule: self.built.emit(name, rule))
            dialog.open()

        self._jobs.submit(prepare, show)

    def _choose_file(self) -> None:
        data = self._document.settings.data
        filters = [
            _("Hierarchies: a line a value, finest to coarsest (*.csv *.tsv *.txt)"),
            _("All files (*)"),
        ]
        if path := ask_to_open(
            self._owner, _("Choose a hierarchy"), data.parent if data else Path(), filters
        ):
            self.built.emit(self.column, HierarchyFile(path))


def _all_periods(column: TypedColumn) -> Dates:
    column.quantities(ValueType.DATE)  # raises where they are not dates, or their order is in doubt
    return Dates()
