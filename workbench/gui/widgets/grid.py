"""A read-only table of any length, whose text is fetched only for the cells on screen."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, QRect, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.core.blocks import Mark, TableBlock
from workbench.data.table import Column
from workbench.gui.widgets.text import tooltip
from workbench.gui.widgets.theme import Tone, text_colour

AnyIndex = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()

_SHADES = {Mark.LOOK: Tone.INFO, Mark.GOOD: Tone.GOOD, Mark.BAD: Tone.ERROR, Mark.BAND: Tone.QUIET}
_PADDING = 7
_BAR_LENGTH = 50
_MEASURED_VALUES = 200
_MEASURED_COLUMNS = 40
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_SELECTED = QStyle.StateFlag.State_Selected
_ONE_LINE = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextSingleLine)
_WRAPPED = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextWordWrap)


@dataclass(frozen=True)
class GridContents:
    header: Sequence[str] = ()
    rows: int = 0
    text: Callable[[int, int], str] = lambda _row, _column: ""
    # A row's background, where it has one.
    shade: Callable[[int], Tone | None] = lambda _row: None
    explanations: Mapping[int, str] = field(default_factory=dict)
    # The table whose columns are the last ones shown, if any: its longest values set their widths.
    source: Sequence[Column] = ()
    # How many further columns follow those.
    after_source: int = 0
    # By column: the bars beside a row's text, one over the other, each with its share of the full length.
    bars: Mapping[int, Callable[[int], Sequence[tuple[Tone, float]]]] = field(default_factory=dict)
    widest_column: int = 340
    # How many rows, evenly spread, set the columns' widths.
    measured_rows: int = 12
    # Whether the last column's text runs on to further lines. Only a short grid makes room for them.
    wraps: bool = False
    # What a row means, on hover.
    meaning: Callable[[int], str] = lambda _row: ""

    @classmethod
    def of(cls, table: TableBlock, widest_column: int = 340, measured_rows: int = 12) -> "GridContents":
        """Renders a table block. A marked row is shaded, and its first cell opens with the mark's sign."""

        def text(row: int, column: int) -> str:
            sign = "" if column else table.sign(row)
            return f"{sign} {table.text(row, column)}" if sign else table.text(row, column)

        return cls(
            table.header,
            len(table.rows),
            text,
            lambda row: _SHADES[table.marks[row]] if row in table.marks else None,
            table.column_explanations,
            widest_column=widest_column,
            measured_rows=measured_rows,
            meaning=lambda row: table.row_explanations.get(row, ""),
        )


class _Model(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.contents = GridContents()

    def replace(self, contents: GridContents) -> None:
        if contents.header != self.contents.header:
            self.beginResetModel()
            self.contents = contents
            self.endResetModel()
            return
        # A reset would lay the columns out again, and paint every cell twice.
        before, after = self.contents.rows, contents.rows
        if after > before:
            self.beginInsertRows(ROOT, before, after - 1)
            self.contents = contents
            self.endInsertRows()
        elif after < before:
            self.beginRemoveRows(ROOT, after, before - 1)
            self.contents = contents
            self.endRemoveRows()
        self.contents = contents
        if after:
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(contents.header) - 1))

    def rowCount(self, parent: AnyIndex = ROOT) -> int:
        return 0 if parent.isValid() else self.contents.rows

    def columnCount(self, parent: AnyIndex = ROOT) -> int:
        return 0 if parent.isValid() else len(self.contents.header)

    def data(self, index: AnyIndex, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP):
            return None
        text = self.contents.text(index.row(), index.column())
        if role == _DISPLAY:
            return text
        return tooltip(f"{text if len(text) > 30 else ''}\n{self.contents.meaning(index.row())}".strip())

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _TOOLTIP) or orientation is Qt.Orientation.Vertical:
            return None
        name = self.contents.header[section] if section < len(self.contents.header) else ""
        return tooltip(self.contents.explanations.get(section, name)) if role == _TOOLTIP else name


class _CellPainter(QStyledItemDelegate):
    """The stock delegate calls back into Python eight times a cell; this does so once."""

    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model
        self._row, self._failed = -1, False
        self._shade: QColor | None = None
        self._ink = QColor()
        self._tints: dict[Tone, QColor] = {}
        self._fitted: dict[tuple[str, int], str] = {}
        # In a column with bars, the room that the text takes before them.
        self.text_widths: dict[int, int] = {}

    def begin_frame(self) -> None:
        self._row, self._failed, self._ink = -1, False, text_colour()
        self._fitted.clear()
        self._tints.clear()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        # Qt would paint on with the exception pending, which can crash. So it is reported after the frame.
        try:
            if not self._failed:
                self._paint_cell(painter, option, index)
        except Exception as error:
            self._failed = True
            QTimer.singleShot(0, self, partial(sys.excepthook, type(error), error, error.__traceback__))

    def _paint_cell(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        contents, row, area = self._model.contents, index.row(), option.rect
        if row != self._row:
            tone = contents.shade(row)
            if tone and tone not in self._tints:
                self._tints[tone] = tone.tint(0.12)
            self._row, self._shade = row, self._tints[tone] if tone else None
        if selected := _SELECTED in option.state:
            painter.fillRect(area, option.palette.highlight())
            painter.setPen(option.palette.highlightedText().color())
        else:
            if self._shade is not None:
                painter.fillRect(area, self._shade)
            painter.setPen(self._ink)
        area = area.adjusted(_PADDING, 0, -2, 0)
        column = index.column()
        text = contents.text(row, column)[:500].replace("\n", " ")
        if column in contents.bars:
            room = area.adjusted(self.text_widths[column], 3, -4, -4)
            _paint_bars(painter, room, contents.bars[column](row), selected)
        if contents.wraps and column == len(contents.header) - 1:
            painter.drawText(area, _WRAPPED, text)
            return
        width = area.width()
        if (fitted := self._fitted.get((text, width))) is None:
            fitted = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, width)
            self._fitted[text, width] = fitted
        painter.drawText(area, _ONE_LINE, fitted)


def _paint_bars(painter: QPainter, area: QRect, bars: Sequence[tuple[Tone, float]], selected: bool) -> None:
    """Bars in a selected row are outlined in the text's colour, or a blue bar would not show."""
    painter.save()
    for tone, share in bars:
        if share:
            if not selected:
                painter.setPen(tone.colour)
            painter.setBrush(tone.brush())
            # One row among a million must still show.
            painter.drawRect(area.x(), area.y(), max(round(share * area.width()), 2), area.height())
    painter.restore()


class Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model = _Model(self)
        self.setModel(self._model)
        self._painter = _CellPainter(self._model)
        self.setItemDelegate(self._painter)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        header = self.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStyleSheet(f"QHeaderView::section {{ padding: 2px 0 2px {_PADDING - 3}px; }}")
        header.setSectionsClickable(False)
        header.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header.setStretchLastSection(True)

    @property
    def contents(self) -> GridContents:
        return self._model.contents

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.begin_frame()
        super().paintEvent(event)

    def fix_height(self, rows: int) -> None:
        """Makes the grid exactly as tall as its header and that many rows."""
        frame = self.horizontalHeader().sizeHint().height() + 2 * self.frameWidth()
        self.setFixedHeight(frame + rows * self.verticalHeader().defaultSectionSize())

    def wrapped_height(self, row: int) -> int:
        last = len(self.contents.header) - 1
        area = QRect(0, 0, max(self.columnWidth(last) - _PADDING - 2, 1), 0)
        return self.fontMetrics().boundingRect(area, _WRAPPED, self.contents.text(row, last)).height()

    def show_contents(self, contents: GridContents) -> None:
        same_columns = contents.header == self.contents.header
        count = min(len(contents.header), _MEASURED_COLUMNS)
        self.selectionModel().clear()
        self.scrollToTop()
        self._model.replace(contents)
        measure = self.fontMetrics().horizontalAdvance
        rows = range(0, contents.rows, contents.rows // contents.measured_rows + 1)
        for column in range(count):
            position = column - len(contents.header) + len(contents.source) + contents.after_source
            source = contents.source[position] if 0 <= position < len(contents.source) else None
            texts = {contents.header[column], _longest(source) if source else ""}
            # A column that has its width already need only keep room for its longest value.
            if not (same_columns and source and source.distinct <= _MEASURED_VALUES):
                texts.update(contents.text(row, column)[:100] for row in rows)
            width = min(max(map(measure, texts)) + 3 * _PADDING, contents.widest_column)
            if column in contents.bars:
                written = (measure(contents.text(row, column)) for row in rows)
                self._painter.text_widths[column] = max(written, default=0) + _PADDING
                width = max(width, self._painter.text_widths[column] + _BAR_LENGTH + 2 * _PADDING)
            # While the header is unchanged, columns only widen, so that they hold still during a drag.
            if not same_columns or width > self.columnWidth(column):
                self.setColumnWidth(column, width)
        if self.isVisible():
            # Left to the paint, this layout would ask for a second paint of every cell.
            self.executeDelayedItemsLayout()


def _longest(column: Column) -> str:
    return str(max(column.dictionary[:_MEASURED_VALUES].to_pylist(), key=len)[:100])
