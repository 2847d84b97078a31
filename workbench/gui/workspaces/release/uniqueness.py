"""Unique rows as an attacker learns the ticked columns one by one, before and after."""

import numpy as np
from PySide6 import QtWidgets
from PySide6.QtCore import QEvent, QObject, QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QPainter

from workbench.anonymize.views.before_and_after import BeforeAndAfter
from workbench.core.i18n.translation import _, ngettext, number, percent
from workbench.gui.plots.bars import HorizontalBars, cell_bars_save_button
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.grid import AnyIndex
from workbench.gui.widgets.text import ElidedLabel, tooltip
from workbench.gui.widgets.theme import Tone, text_colour
from workbench.privacy.uniqueness import Exposure

_NAME, _BEFORE, _AFTER = range(3)
# A bar's data: the share of rows that were unique without this column, and the share with it.
_SHARES = Qt.ItemDataRole.UserRole


class _BarPainter(QtWidgets.QStyledItemDelegate):
    """Paints the percentage above a bar from 0 to 100 %, whose solid end is what this column adds."""

    def paint(self, painter: QPainter, option: QtWidgets.QStyleOptionViewItem, index: AnyIndex) -> None:
        if (shares := index.data(_SHARES)) is None:
            return
        tone = Tone.BEFORE if index.column() == _BEFORE else Tone.AFTER
        area = option.rect.adjusted(4, 0, -4, -1)
        thickness = min(max(area.height() - option.fontMetrics.height(), 3), 8)
        area.setBottom(area.bottom() - (thickness > 3) * 2)
        track = QRect(area.left(), area.bottom() - thickness + 1, area.width(), thickness)
        earlier, total = (max(round(share * track.width()), 1) if share else 0 for share in shares)
        painter.fillRect(track, Tone.QUIET.tint(0.14))
        painter.fillRect(track.left(), track.top(), total, thickness, tone.colour)
        painter.fillRect(track.left(), track.top(), earlier, thickness, tone.tint(0.4))
        area.setBottom(track.top())
        painter.setPen(text_colour())
        painter.drawText(area, Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom, index.data())
        if index.column() == _BEFORE and (added := index.data(_SHARES + 1)):
            painter.setPen(Tone.QUIET.colour)
            # If the added count does not fit, it is left to the bar's solid end and the tooltip.
            if option.fontMetrics.horizontalAdvance(index.data() + added) < area.width():
                painter.drawText(area, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, added)


class UniquenessCard(Card):
    # Emitted with each column that the user has ticked (True) or unticked (False).
    known_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__(_("Uniqueness: who can be singled out"), glossary.UNIQUENESS)
        self._ticks: dict[str, bool] = {}
        self._comparison: BeforeAndAfter | None = None
        self._filled: dict[int, list[Exposure]] = {}
        self.save_button = cell_bars_save_button(self, _("Unique rows, as columns are added"), self._plot)
        self.save_button.hide()
        self.header.addWidget(self.save_button)
        self.list = QtWidgets.QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setAccessibleName(_("Unique rows, for the columns that an attacker knows"))
        self.list.setHeaderLabels([_("Attacker knows"), _("Before"), _("After")])
        self.list.headerItem().setToolTip(
            _NAME, tooltip(_("Tick what an attacker knows. Each line counts the ticked columns down to it."))
        )
        self.list.headerItem().setToolTip(
            _BEFORE, tooltip(_("The share of rows that are unique, and how many this column adds."))
        )
        self.list.setFrameShape(QtWidgets.QTreeWidget.Shape.NoFrame)
        self.list.setSelectionMode(QtWidgets.QTreeWidget.SelectionMode.NoSelection)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header, measure = self.list.header(), self.fontMetrics().horizontalAdvance
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(_NAME, QtWidgets.QHeaderView.ResizeMode.Stretch)
        header.resizeSection(_AFTER, measure(percent(0.9999)) + 10)
        for column in (_BEFORE, _AFTER):
            self.list.setItemDelegateForColumn(column, _BarPainter(self.list))
        self.list.viewport().installEventFilter(self)
        self.list.itemChanged.connect(self._ticked)
        self.before, self.after = ElidedLabel(), ElidedLabel()
        self.body.addWidget(self.list, 1)
        for line in (self.before, self.after):
            line.explain(glossary.RISK)
            self.body.addWidget(line)
        self.everything = ElidedLabel(quiet=True)
        self.everything.explain(glossary.KNOWING_EVERYTHING)
        self.body.addWidget(self.everything)

    def show_comparison(self, comparison: BeforeAndAfter) -> None:
        self._comparison = comparison
        self.save_button.setVisible(bool(comparison.exposures_before))
        with QSignalBlocker(self.list):
            if [item.text(_NAME) for item in self._items()] != (
                names := comparison.quasi + comparison.carried
            ):
                self._list_columns(names)
            for item in self._items():
                known = self._ticks.get(item.text(_NAME), item.text(_NAME) in comparison.known)
                item.setCheckState(_NAME, Qt.CheckState.Checked if known else Qt.CheckState.Unchecked)
            self._fill(_BEFORE, comparison.exposures_before)
            self._fill(_AFTER, comparison.exposures_after or [])
        if not comparison.exposures_before:
            self.before.setText(_("Tick the columns that an attacker knows."))
            self.after.clear()
        else:
            self.before.setText(
                _("Before: {figures}").format(figures=_figures(comparison.exposures_before[-1]))
            )
            after = comparison.exposures_after
            figures = _figures(after[-1]) if after else _("no release at these settings")
            self.after.setText(_("After: {figures}").format(figures=figures))
        if everything := comparison.knowing_everything:
            message = _("Knowing every column: {uniques} unique ({share})")
            figures = message.format(
                uniques=number(everything.uniques), share=percent(everything.unique_share)
            )
            self.everything.setText(figures)
        self.everything.setVisible(everything is not None)
        self.pages.show_content()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            # In a narrow list, the names have more need of the room than the added counts.
            header, wide = self.list.header(), self.fontMetrics().horizontalAdvance("99.9 % +999") + 12
            roomy = self.list.viewport().width() > 3 * wide
            header.resizeSection(_BEFORE, wide if roomy else header.sectionSize(_AFTER))
            self._fit_rows()
        return False

    def _plot(self, plot: HorizontalBars) -> None:
        if not (self._comparison and (before := self._comparison.exposures_before)):
            return
        series = {
            tone: np.array([100 * exposure.unique_share for exposure in exposures])
            for tone, exposures in ((Tone.BEFORE, before), (Tone.AFTER, self._comparison.exposures_after))
            if exposures
        }
        labels, names = [exposure.column for exposure in before], (_("Before"), _("After"))
        plot.show_bars(_("Unique rows (%)"), labels, series, names=names[: len(series)])

    def _items(self) -> list[QtWidgets.QTreeWidgetItem]:
        return [item for row in range(self.list.topLevelItemCount()) if (item := self.list.topLevelItem(row))]

    def _list_columns(self, names: list[str]) -> None:
        self.list.clear()
        self._filled.clear()
        for name in names:
            item = QtWidgets.QTreeWidgetItem(self.list, [name])
            item.setToolTip(_NAME, tooltip(name))
        self._fit_rows()

    def _fit_rows(self) -> None:
        """Divides the height among the rows, so that as many as possible are visible."""
        items, text = self._items(), self.fontMetrics().height()
        height = min(max(self.list.viewport().height() // max(len(items), 1), text + 2), text + 20)
        with QSignalBlocker(self.list):
            for item in items:
                item.setSizeHint(_BEFORE, QSize(1, height))
        self.list.doItemsLayout()

    def _fill(self, column: int, exposures: list[Exposure]) -> None:
        if exposures == self._filled.get(column):
            return
        self._filled[column] = exposures
        by_name = {exposure.column: exposure for exposure in exposures}
        earlier = 0
        for item in self._items():
            exposure = by_name.get(item.text(_NAME))
            if exposure is None:
                for role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole, _SHARES):
                    item.setData(column, role, None)
                continue
            added = exposure.uniques - earlier
            item.setText(column, percent(exposure.unique_share))
            item.setData(column, _SHARES, [earlier / exposure.rows, exposure.unique_share])
            item.setData(column, _SHARES + 1, f"+{number(added)}" if added else "")
            sentence = _("Unique rows: {uniques} of {rows}. This column adds {added}.").format(
                uniques=number(exposure.uniques), rows=number(exposure.rows), added=number(added)
            )
            item.setToolTip(column, tooltip(sentence))
            earlier = exposure.uniques

    def _ticked(self, item: QtWidgets.QTreeWidgetItem) -> None:
        self._ticks = {**self._ticks, item.text(_NAME): item.checkState(_NAME) is Qt.CheckState.Checked}
        self.known_changed.emit(self._ticks)


def _figures(exposure: Exposure) -> str:
    message = ngettext(
        "{uniques} unique, average risk {risk}", "{uniques} unique, average risk {risk}", exposure.uniques
    )
    return message.format(uniques=number(exposure.uniques), risk=percent(exposure.average_risk))
