"""The Distributions tab: each released column before and after, and whose rows were suppressed."""

from collections import Counter
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QWidget

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.views.distributions import (
    ColumnDistribution,
    ValueCounts,
    distributed_columns,
    distribution,
    other_labels,
    shown,
)
from workbench.anonymize.views.suppression_bias import SuppressedGroup, mostly_suppressed_groups
from workbench.core.i18n.translation import _, number, quoted
from workbench.core.tasks import TaskContext
from workbench.gui.jobs import JobRunner
from workbench.gui.plots.bars import HorizontalBars, cell_bars_save_button
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.grid import GridContents
from workbench.gui.widgets.layouts import hbox, split
from workbench.gui.widgets.short_grid import ShortGrid
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.listings import NO_RELEASE
from workbench.gui.workspaces.release.live_release import ShownRelease

_Counted = tuple[AnonymizationResult, list[SuppressedGroup], ColumnDistribution]


class DistributionsTab(QWidget):
    topic = "window.md#the-views"
    # Emitted with some suppressed rows of the input, and a description of them.
    rows_chosen = Signal(object, str)

    def __init__(self) -> None:
        super().__init__()
        self._anonymizer: Anonymizer
        self._result: AnonymizationResult | None = None
        self._counted: _Counted | None = None
        self._was_hidden = False
        # The column in view. At first it is the one with the largest group that was wholly suppressed.
        self._name: str | None = None
        self.columns, self.groups = ShortGrid(_("Released columns")), ShortGrid(_("Values before and after"))
        self.labels = ShortGrid(_("The column as released"))
        self.group_pages = ContentOrHint(self.groups)
        sizes: dict[QWidget, int] = {self.columns: 190, self.group_pages: 575, self.labels: 235}
        parts = split("distributions", Qt.Orientation.Horizontal, sizes)
        self.pages = ContentOrHint(parts)
        layout = hbox(self.pages, on=self, margins=0, spacing=0)
        self.save_button = cell_bars_save_button(self, _("Values before and after"), self._plot)
        self.save_button.setEnabled(False)
        layout.addWidget(self.save_button, 0, Qt.AlignmentFlag.AlignTop)

        self._jobs = JobRunner(self, on_failure=lambda problem: self.group_pages.show_hint(problem.text))
        self.columns.chosen.connect(self._choose_column)
        self.columns.moved.connect(self._choose_column)
        self.groups.chosen.connect(self._choose_group)

    def show_release(self, released: ShownRelease | None) -> None:
        if released is None:
            self._result = self._counted = None
            self._jobs.cancel()
            self.save_button.setEnabled(False)
            self.pages.show_hint(NO_RELEASE)
        elif (result := released.result) is not self._result:
            # During a drag the last figures stay for a moment. After another tab they are stale, so hide
            # them.
            if self._counted is None or self._was_hidden:
                self.pages.show_hint(_("Counting…"))
            self._anonymizer, self._result = released.anonymizer, result
            self._count(result)
        self._was_hidden = False

    def hideEvent(self, event: QHideEvent) -> None:
        self._was_hidden = True

    def _count(self, result: AnonymizationResult) -> None:
        self._jobs.submit(partial(_counted, self._anonymizer, result, self._name), self._show)

    def _show(self, counted: _Counted) -> None:
        self._counted = result, depleted, spread = counted
        self._name = spread.column
        self.columns.show_contents(_column_rows(distributed_columns(result), depleted, spread.column))
        self.groups.show_contents(_group_rows(spread))
        self.labels.setVisible(spread.released is not None)
        if spread.released:
            self.labels.show_contents(_label_rows(spread.released))
        self.group_pages.show_content()
        self.pages.show_content()
        self.save_button.setEnabled(True)

    def _plot(self, plot: HorizontalBars) -> None:
        if self._counted is None:
            return
        spread = self._counted[2]
        before, after = np.array([(group.rows, group.kept) for group in spread.groups], np.float64).T
        labels, names = [shown(group.label) for group in spread.groups], (_("Before"), _("After"))
        plot.subject = quoted(spread.column)
        plot.show_bars(_("Rows"), labels, {Tone.BEFORE: before, Tone.AFTER: after}, names=names)

    def _choose_column(self, row: int) -> None:
        if self._result and self._counted:
            self._name = distributed_columns(self._counted[0])[row]
            # Empty the grids, so that their columns are measured again.
            self.groups.show_contents(GridContents())
            self.labels.show_contents(GridContents())
            self.group_pages.show_hint(_("Counting…"))
            self._count(self._result)

    def _choose_group(self, row: int) -> None:
        if self._counted is None or self._counted[0] is not self._result:
            return
        spread = self._counted[2]
        if spread.groups[row].suppressed:
            what = _("suppressed with {value}").format(value=quoted(shown(spread.groups[row].label)))
            self.rows_chosen.emit(spread.suppressed_in(row), what)


def _counted(
    anonymizer: Anonymizer, result: AnonymizationResult, name: str | None, cancel: TaskContext
) -> _Counted:
    names, depleted = distributed_columns(result), mostly_suppressed_groups(anonymizer, result, cancel)
    if name is None or name not in names:
        name = min(depleted, key=lambda group: not group.gone).column if depleted else names[0]
    return result, depleted, distribution(anonymizer, result, name)


def _column_rows(names: list[str], depleted: list[SuppressedGroup], chosen: str) -> GridContents:
    counts = Counter((group.column, group.gone) for group in depleted)

    def text(row: int, column: int) -> str:
        name = names[row]
        if not column:
            return "▶ " * (name == chosen) + name
        if gone := counts[name, True]:
            return _("{count} gone").format(count=number(gone))
        return _("{count} thinned").format(count=number(counts[name, False])) if counts[name, False] else ""

    return GridContents(
        (_("Column"), _("Groups")),
        len(names),
        text,
        lambda row: Tone.AFTER if names[row] == chosen else None,
        {1: _("Values or ranges with no row left (gone), or with most of their rows suppressed (thinned).")},
        widest_column=112,
    )


def _group_rows(spread: ColumnDistribution) -> GridContents:
    groups = spread.groups
    most = max(group.rows for group in groups)

    def text(row: int, column: int) -> str:
        group = groups[row]
        rows = f"{number(group.rows)} → {number(group.kept)}"
        return (shown(group.label), rows, group.share_suppressed(), group.describe_release())[column]

    return GridContents(
        (_("Value"), _("Rows before → after"), _("Suppressed"), _("Released as")),
        len(groups),
        text,
        lambda row: Tone.BEFORE if groups[row].depleted else None,
        {
            1: _("The pale bar is the rows in the input, and the solid one those that are released."),
            2: _("The share of this value's rows that is left out. Those that lose most of them come first."),
            3: _("What the release shows in place of this value."),
        },
        bars={
            1: lambda row: ((Tone.BEFORE, groups[row].rows / most), (Tone.AFTER, groups[row].kept / most)),
            2: lambda row: ((Tone.BEFORE, groups[row].suppressed / groups[row].rows),),
        },
    )


def _label_rows(released: ValueCounts) -> GridContents:
    rows = [(shown(label), count) for label, count in released.labels]
    if released.other_labels:
        rows.append((other_labels(released.other_labels), released.other_rows))
    most = max(count for _label, count in rows)
    return GridContents(
        (_("In the release"), _("Rows")),
        len(rows),
        lambda row, column: number(rows[row][1]) if column else rows[row][0],
        explanations={0: _("The column as a recipient sees it.")},
        bars={1: lambda row: ((Tone.AFTER, rows[row][1] / most),)},
        widest_column=125,
    )
