"""The window's renderer of a `ChartSpec`: lines, points, histograms and bars, with a legend."""

import math
from collections.abc import Iterator
from typing import get_args

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QResizeEvent

from workbench.core import blocks
from workbench.core.axes import ChartAxis
from workbench.data.grouping import Floats
from workbench.gui.plots.base import StampedPlot
from workbench.gui.widgets.theme import Tone, text_colour

# The least length of a bar, as a share of the axis.
_SHORTEST_BAR = 0.006
_SAMPLE_WIDTH, _WIDEST_BAR = 24, 36
_LINES, _POINTS = get_args(blocks.LineStyle), get_args(blocks.PointStyle)
_HISTOGRAMS, _STROKES = get_args(blocks.HistogramStyle), (*get_args(blocks.StrokeStyle), "bars")
_THICK = "bars", "ranges"
_PENS = {
    "filled": (1, Qt.PenStyle.SolidLine),
    "dashed": (2, Qt.PenStyle.DashLine),
    "dotted": (2, Qt.PenStyle.DotLine),
    "dash_dot": (2, Qt.PenStyle.DashDotLine),
    "dash_dot_dot": (2, Qt.PenStyle.DashDotDotLine),
    "limits": (1, Qt.PenStyle.DotLine),
    **dict.fromkeys(_THICK, (12, Qt.PenStyle.SolidLine)),
}


class ChartPlot(StampedPlot):
    def __init__(self) -> None:
        super().__init__("", " ", " ")
        self.spec: blocks.ChartSpec | None = None
        self._titles: dict[str, str] = {}
        self._curves: list[pg.PlotCurveItem] = []
        self._points = pg.ScatterPlotItem(size=9)
        self._points.setZValue(5)
        self.view.addItem(self._points)
        self._marker = self.add_marker()
        self._key_lines = 0
        self._fit_key()

    def draw(self, spec: blocks.ChartSpec) -> None:
        self.spec, self.heading = spec, spec.title
        self.setAccessibleName(spec.title)
        self.set_numbers(spec.as_table())
        self._fit_key()
        self.view.setAspectLocked(spec.to_scale)
        left, right = self._draw_axes(spec.x_axis, spec.y_axis)
        self._points.clear()
        for series in (series for series in spec.series if series.style in _POINTS):
            fill = _colour(series) if series.style == "dots" else None
            # A pen for each point, or a saved picture would draw all series like the last one.
            looks = {"pen": [_pen(series)] * len(series.x), "brush": [pg.mkBrush(fill)] * len(series.x)}
            x, y = _positions(spec.x_axis, series.x), _positions(spec.y_axis, series.y)
            self._points.addPoints(x=x, y=y, **looks)
        self._draw_curves(spec, _SHORTEST_BAR * (right - left))
        self._marker.setVisible(spec.marker is not None)
        if spec.marker:
            (position,) = _positions(spec.x_axis, [spec.marker[0]]).tolist()
            self._marker.label.anchors = [(int(position - left > 0.62 * (right - left)), 0)] * 2
            self._marker.setValue(position)
            self._marker.label.setFormat(spec.marker[1])
        # If this were left to the paint event, the new range would ask for a second paint.
        self.scene().prepareForPaint()
        self.scene().update()

    def draw_margins(self, painter: QPainter) -> None:
        super().draw_margins(painter)
        metrics = self.fontMetrics()
        for series, left, line in self._key():
            top = self.viewport().height() - (self._key_lines - line) * metrics.height() - 1
            middle = top + metrics.height() // 2
            painter.setPen(_pen(series))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            if series.style in ("filled", "dots"):
                painter.setBrush(_colour(series, 0.6))
            if series.style in _HISTOGRAMS:
                painter.drawRect(left + _SAMPLE_WIDTH - 11, middle - 5, 10, 10)
            elif series.style in _POINTS:
                painter.drawEllipse(QPointF(left + _SAMPLE_WIDTH - 6, middle), 4, 4)
            else:
                painter.drawLine(left, middle, left + _SAMPLE_WIDTH, middle)
            painter.setPen(text_colour())
            text = QRect(
                left + _SAMPLE_WIDTH + 4, top, metrics.horizontalAdvance(series.name) + 2, metrics.height()
            )
            painter.drawText(text, Qt.AlignmentFlag.AlignLeft, series.name)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        if vars(self).get("spec"):
            self._fit_key()
        super().resizeEvent(event)
        if (spec := vars(self).get("spec")) and self._has_wide_bars(spec):
            self.draw(spec)

    def _key(self) -> Iterator[tuple[blocks.ChartSeries, int, int]]:
        """The legend's layout: each named series, the x at which its entry starts, and its line."""
        left, line = 6, 0
        for series in self.spec.series if self.spec else ():
            if series.name:
                width = _SAMPLE_WIDTH + 4 + self.fontMetrics().horizontalAdvance(series.name)
                if left > 6 and left + width > self.viewport().width():
                    left, line = 6, line + 1
                yield series, left, line
                left += width + 9

    def _fit_key(self) -> None:
        lines = 1 + max((line for _series, _left, line in self._key()), default=0)
        if lines != self._key_lines:
            self._key_lines, height = lines, self.fontMetrics().height()
            self.ci.setContentsMargins(0, height + 6, 2, lines * height + 4)
            self.place_save_button()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and (spec := vars(self).get("spec")):
            self.draw(spec)

    def _draw_axes(self, x_axis: ChartAxis, y_axis: ChartAxis) -> list[float]:
        """Returns the left and right ends, in the plot's units."""
        x_range, y_range = (_positions(axis, [axis.low, axis.high]).tolist() for axis in (x_axis, y_axis))
        self.view.setRange(xRange=x_range, yRange=y_range, padding=0)
        for side, axis in (("bottom", x_axis), ("left", y_axis)):
            if axis.title != self._titles.get(side):
                self._titles[side] = axis.title
                self.name_axis(side, axis.title)
        self.set_ticks(_ticks(x_axis))
        width = self.fontMetrics().horizontalAdvance
        self.set_scale("left", sorted(_ticks(y_axis), key=lambda tick: width(tick[1])) or [(y_range[0], "")])
        return list(x_range)

    @staticmethod
    def _has_wide_bars(spec: blocks.ChartSpec) -> bool:
        """A few thin bars would be lost in a tall plot, so their width follows its height."""
        return 0 < len(spec.y_axis.names) <= 3 and sum(each.style in _THICK for each in spec.series) == 1

    def _draw_curves(self, spec: blocks.ChartSpec, shortest_bar: float) -> None:
        drawn = [series for series in spec.series if series.style not in _POINTS]
        while len(self._curves) < len(drawn):
            self._curves.append(pg.PlotCurveItem())
            self.view.addItem(self._curves[-1])
        for position, curve in enumerate(self._curves):
            curve.setVisible(position < len(drawn))
        for curve, series in zip(self._curves, drawn, strict=False):
            style, x, y = series.style, _positions(spec.x_axis, series.x), _positions(spec.y_axis, series.y)
            if style == "bars":
                x, y = np.column_stack([np.zeros_like(x), x]).ravel(), np.repeat(y, 2)
            if style in _THICK:
                # A bar of no length, such as an error of 0, must not leave its row empty.
                lacking = np.maximum(shortest_bar - (x[1::2] - x[::2]), 0)
                x[::2] -= lacking / 2
                x[1::2] += lacking / 2
            pen = _pen(series)
            if style in _THICK and self._has_wide_bars(spec):
                pen.setWidth(min(max(self.height() // 14, pen.width()), _WIDEST_BAR))
            curve.setData(
                x,
                y,
                pen=pen,
                stepMode="center" if style in _HISTOGRAMS else None,
                connect="pairs" if style in _STROKES else "all",
                fillLevel=0 if style == "filled" else None,
                brush=_colour(series, 0.6) if style == "filled" else None,
                antialias=style in _LINES,
            )


def _positions(axis: ChartAxis, values: blocks.Coordinates) -> Floats:
    """From the data's units to the plot's, in which a logarithmic axis is linear."""
    copy = np.array(values, np.float64)
    return np.log10(copy) if axis.logarithmic else copy


def _ticks(axis: ChartAxis) -> list[tuple[float, str]]:
    return [(math.log10(at) if axis.logarithmic else at, text) for at, text in axis.ticks]


def _colour(series: blocks.ChartSeries, strength: float = 1) -> QColor:
    return text_colour() if series.colour == "text" else Tone[series.colour.upper()].tint(strength)


def _pen(series: blocks.ChartSeries) -> QPen:
    width, dashes = _PENS.get(series.style, (2, Qt.PenStyle.SolidLine))
    pen = QPen(_colour(series, 0.55 if series.style in _THICK else 1), width, dashes, Qt.PenCapStyle.FlatCap)
    pen.setCosmetic(True)
    return pen
