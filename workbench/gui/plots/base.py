"""The base classes of all plots: labelled axes, theme colours, keyboard access and no panning or zooming."""

from collections.abc import Mapping, Sequence

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QToolTip, QWidget

from workbench.core.axes import nice_step
from workbench.core.blocks import EMPTY_TABLE, TableBlock, cell_text
from workbench.core.i18n.translation import _, labelled, ngettext, number, one_line
from workbench.gui.plots.image_export import PlotImage, paint_heading
from workbench.gui.plots.saving import SaveButton
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.widgets.theme import Tone, text_colour

_ROWS_DESCRIBED = 12
_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
_CHOOSING_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)


class Plot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A plot that can be saved, read aloud and worked by keys, once its owner has called `set_numbers`.

    It is not a PlotWidget, which spends most of its construction on menus that are never shown.
    """

    # Where the user clicked, in the plot's own units.
    clicked = Signal(QPointF)
    # Whether the plot draws its own title and stamp, so that a saved picture need not add them.
    draws_heading = False
    is_saving = False

    def __init__(self, name: str, across: str, up: str, up_right: str | None = None) -> None:
        super().__init__()
        self.view = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.view.disableAutoRange()
        titles = {"bottom": across, "left": up} | ({"right": up_right} if up_right else {})
        axes = {side: pg.AxisItem(side, linkView=self.view, maxTickLength=3) for side in titles}
        for item, row, column in ((axes["left"], 0, 0), (self.view, 0, 1), (axes["bottom"], 1, 1)):
            self.ci.addItem(item, row, column)
        if up_right:
            self.ci.addItem(axes["right"], 0, 2)
        self.ci.setContentsMargins(0, 2, 2, 0)
        self.ci.setSpacing(0)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(110)
        self._axes = axes
        self._extent: tuple[float, float, float] | None = None
        self._ticks_of: dict[str, Sequence[tuple[float, str]]] = {}
        for axis, title in zip(axes.values(), titles.values(), strict=True):
            axis.enableAutoSIPrefix(False)
            axis.setLabel(title)
            axis.setStyle(maxTickLevel=0, tickTextOffset=3, hideOverlappingLabels=False)
        self._markers: list[pg.InfiniteLine] = []
        # The watermark of all that is saved. Only a plot of nothing but published figures may clear it.
        self.stamp = _("Internal: drawn from the original data")
        # What the plot shows now, such as a column's name. It is added to a saved picture's title.
        self.subject = ""
        self.numbers = EMPTY_TABLE
        self._outside_key: Mapping[Tone, str] = {}
        self._spots: Sequence[QRectF] = ()
        self._spot = 0
        self.save_button = SaveButton(self, self.image, lambda: self.numbers)
        self._follow_palette()

    def sizeHint(self) -> QSize:
        return QSize(280, 160)

    @property
    def title(self) -> str:
        return " · ".join(filter(None, (self.accessibleName(), self.subject)))

    def set_numbers(
        self, numbers: TableBlock, spots: Sequence[QRectF] = (), key: Mapping[Tone, str] | None = None
    ) -> None:
        """Gives the plot its figures, for saving as CSV and for screen readers.

        `spots` are where each row is drawn, in the plot's units. Arrow keys reach them, and Return clicks.
        `key` names the series whose legend stands outside the plot, so that a saved picture has one too.
        """
        self.numbers, self._spots, self._outside_key = numbers, spots, key or {}
        self._spot = max(min(self._spot, len(spots) - 1), 0)
        if spots:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        lines = [_row_in_words(numbers, row) for row in range(min(len(numbers.rows), _ROWS_DESCRIBED))]
        if more := len(numbers.rows) - len(lines):
            rest = ngettext(
                "Save the numbers to read {count} more line.",
                "Save the numbers to read {count} more lines.",
                more,
            )
            lines.append(rest.format(count=number(more)))
        self.setAccessibleDescription("\n".join(filter(None, (self.stamp, *lines))))

    def image(self) -> PlotImage:
        return PlotImage(self, self.title, self.stamp, self._outside_key, self.draws_heading)

    def add_marker(self) -> pg.InfiniteLine:
        """An upright dashed line with a label beside its top."""
        marker = pg.InfiniteLine(label=" ", labelOpts={"position": 1.0, "anchors": [(0, 0), (0, 0)]})
        marker.setZValue(10)
        self.view.addItem(marker)
        self._markers.append(marker)
        self._follow_palette()
        return marker

    def set_extent(self, left: float, right: float, tallest: float) -> None:
        """Leaves room above `tallest` for a marker's label."""
        if (extent := (left, right, tallest)) == self._extent:
            return
        self._extent = extent
        self.view.setRange(xRange=(left, right), yRange=(0, 1.18 * tallest), padding=0)
        # Left to the paint, the new scale would ask for a second paint.
        self.view.updateMatrix()
        step = round_step(tallest / 3)
        self.set_scale("left", [(i * step, number(i * step)) for i in range(int(1.1 * tallest / step) + 1)])

    def set_scale(self, side: str, ticks: Sequence[tuple[float, str]]) -> None:
        """Sets an upright axis's ticks, and its width from the last tick, which must be the widest."""
        self.set_ticks(ticks, side)
        if (width := self.fontMetrics().horizontalAdvance(ticks[-1][1]) + 28) != self._axes[side].fixedWidth:
            self._axes[side].setWidth(width)

    def name_axis(self, side: str, title: str) -> None:
        self._axes[side].setLabel(title)
        # pyqtgraph centres a title only when its axis is resized.
        self._axes[side].resizeEvent()

    def set_ticks(self, ticks: Sequence[tuple[float, str]], side: str = "bottom") -> None:
        # pyqtgraph lays an axis out again at every call, which is slow, so unchanged ticks are skipped.
        if ticks != self._ticks_of.get(side):
            self._ticks_of[side] = ticks
            self._axes[side].setTicks([ticks])

    def data_position(self, event: QMouseEvent) -> QPointF:
        return QPointF(self.view.mapSceneToView(self.mapToScene(event.position().toPoint())))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self.clicked.emit(self.data_position(event))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.save_button.show_menu()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = _STEPS.get(Qt.Key(event.key()))
        if self._spots and step:
            self._spot = min(max(self._spot + step, 0), len(self._spots) - 1)
            reading = _row_in_words(self.numbers, self._spot)
            self.setAccessibleDescription(reading)
            QToolTip.showText(self.mapToGlobal(self._spot_area().bottomLeft()), tooltip(reading), self)
            self.viewport().update()
        elif self._spots and event.key() in _CHOOSING_KEYS:
            self.clicked.emit(self._spots[self._spot].center())
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._spots and self.hasFocus():
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(text_colour(), 1, Qt.PenStyle.DotLine))
                painter.drawRect(self._spot_area())

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self.place_save_button()

    def place_save_button(self) -> None:
        if button := vars(self).get("save_button"):
            # The corner between the axes, where nothing is ever drawn.
            button.move(0, self.height() - button.height() - int(self.ci.layout.getContentsMargins()[3]))

    def _spot_area(self) -> QRect:
        area = self._spots[self._spot].intersected(self.view.viewRect())
        return QRect(self.mapFromScene(self.view.mapViewToScene(area)).boundingRect())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "save_button" in vars(self):
            self._follow_palette()
        super().changeEvent(event)

    def _follow_palette(self) -> None:
        self.setBackground(Tone.QUIET.tint(0))
        for axis in self._axes.values():
            axis.setPen(Tone.QUIET.tint(0.6))
            axis.setTextPen(Tone.QUIET.colour)
        for marker in self._markers:
            marker.setPen(pg.mkPen(text_colour(), style=Qt.PenStyle.DashLine))
            marker.label.setColor(text_colour())


def _row_in_words(table: TableBlock, row: int) -> str:
    cells = (one_line(cell) if isinstance(cell, str) else cell_text(cell) for cell in table.rows[row])
    return " · ".join(labelled(name, text) for name, text in zip(table.header, cells, strict=True) if text)


def round_step(least: float) -> int:
    """The smallest of 1, 2, 5, 10, 20… that is at least `least`."""
    return round(nice_step(max(least, 1)))


class Swatch(QWidget):
    """A series in a legend: filled like its bars, or outlined like its curve."""

    def __init__(self, tone: Tone, *, outline: bool = False) -> None:
        super().__init__()
        self._tone, self._outline = tone, outline
        self.setFixedSize(12, 12)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(QPen(self._tone.colour, 2 if self._outline else 1))
            painter.setBrush(Qt.BrushStyle.NoBrush if self._outline else self._tone.brush())
            painter.drawRect(QRectF(1, 1, 10, 10))


def legend(*entries: tuple[Swatch, Label]) -> QHBoxLayout:
    row = QHBoxLayout()
    row.setSpacing(4)
    for swatch, label in entries:
        row.addSpacing(4)
        row.addWidget(swatch)
        row.addWidget(label)
    return row


class StampedPlot(Plot):
    """A plot of a simulation. The stamp is drawn inside the picture, so that no screenshot loses it."""

    draws_heading = True

    def __init__(self, name: str, across: str, up: str) -> None:
        super().__init__(name, across, up)
        self.heading, self.stamp = "", _("Simulation, internal")
        self.ci.setContentsMargins(0, self.fontMetrics().height() + 1, 2, 0)

    def drawForeground(self, painter: QPainter, _exposed: QRectF) -> None:
        painter.save()
        painter.setFont(self.font())
        self.draw_margins(painter)
        painter.restore()

    def draw_margins(self, painter: QPainter) -> None:
        band = QRect(4, 0, self.viewport().width() - 8, self.fontMetrics().height())
        paint_heading(painter, band, self.title if self.is_saving else self.heading, self.stamp)
