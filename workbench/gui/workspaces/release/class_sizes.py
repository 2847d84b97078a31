"""Rows by the size of their class, before and after, with k marked."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal

from workbench.anonymize.views.before_and_after import BeforeAndAfter
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, class_count, number, percent
from workbench.gui.plots.base import Plot, Swatch, legend
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import Tone


class ClassSizesCard(Card):
    # Emitted with whether an "after" bar was clicked, its smallest class size, and the next band's (or 0).
    band_chosen = Signal(bool, int, int)

    def __init__(self) -> None:
        super().__init__(_("Equivalence classes"), glossary.CLASS)
        self.comparison: BeforeAndAfter | None = None
        self.header.addLayout(
            legend((Swatch(Tone.BEFORE), Label(_("Before"))), (Swatch(Tone.AFTER), Label(_("After"))))
        )
        self.plot = Plot(_("Rows by class size"), _("Class size (rows that look alike)"), _("Rows"))
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.plot.setToolTip(tooltip(_("Click a bar to list its rows.")))
        self.plot.clicked.connect(self._choose)
        self.bars = {
            tone: pg.BarGraphItem(x0=[0], width=0.42, height=[0]) for tone in (Tone.BEFORE, Tone.AFTER)
        }
        for bars in self.bars.values():
            self.plot.view.addItem(bars)
        self.marker = self.plot.add_marker()
        self._marked: tuple[int, int, int] | None = None
        self.before, self.after = ElidedLabel(), ElidedLabel()
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.before)
        self.body.addWidget(self.after)

    def show_comparison(self, comparison: BeforeAndAfter) -> None:
        self.comparison = comparison
        self._draw(comparison)
        self.pages.show_content()

    def _draw(self, comparison: BeforeAndAfter) -> None:
        starts = comparison.band_starts
        before, after = comparison.rows_before, comparison.rows_after or [0] * len(starts)
        tallest = max(*before, *after)
        for (tone, bars), rows, offset in zip(self.bars.items(), (before, after), (0.08, 0.5), strict=True):
            # A few exposed rows among thousands must still show.
            heights = [max(count, tallest / 70) for count in rows]
            shown = np.flatnonzero(rows)
            bars.setVisible(bool(len(shown)))
            if len(shown):
                bars.setOpts(
                    x0=shown + offset, height=np.take(heights, shown), brush=tone.brush(), pen=tone.colour
                )
        self.plot.set_extent(-0.15, len(starts) + 0.05, tallest)
        self._tabulate(starts, (before, after), tallest)
        labels = [_short(start) for start in starts]
        if len(labels) > 7 and len(labels[-2]) > 2 and starts[-2] != comparison.k:
            labels[-2] = ""  # it would run into the last
        self.plot.set_ticks(list(enumerate([*labels[:-1], labels[-1] + "+"])))
        position = starts.index(comparison.k)
        if (marked := (position, len(starts), comparison.k)) != self._marked:
            self._marked = marked
            self.marker.setValue(position)
            self.marker.label.anchors = [(position > len(starts) * 0.7, 0)] * 2
            self.marker.label.setFormat(f"k = {number(comparison.k)}")

        self.before.setText(
            _("Before: {classes}, {share} of rows under k").format(
                classes=class_count(comparison.classes_before),
                share=percent(comparison.rows_under_k / sum(before), 0),
            )
        )
        if comparison.classes_after is None:
            self.after.setText(_("After: no release at these settings"))
        else:
            self.after.setText(
                _("After: {classes}, none under k").format(classes=class_count(comparison.classes_after))
            )

    def _tabulate(self, starts: Sequence[int], series: Sequence[Sequence[int]], tallest: int) -> None:
        key = {Tone.BEFORE: _("Before"), Tone.AFTER: _("After")}
        ends = [*(start - 1 for start in starts[1:]), None]
        rows, spots = [], []
        for band, sizes in enumerate(zip(starts, ends, strict=True)):
            for name, counts, offset in zip(key.values(), series, (0.04, 0.5), strict=True):
                if counts[band]:
                    rows.append((name, *sizes, counts[band]))
                    spots.append(QRectF(band + offset, 0, 0.46, 1.05 * tallest))
        header = _("Series"), _("Smallest class size"), _("Largest class size"), _("Rows")
        self.plot.set_numbers(TableBlock("", header, rows), spots, key)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and (shown := vars(self).get("comparison")):
            self._draw(shown)

    def _choose(self, point: QPointF) -> None:
        band = math.floor(point.x())
        if self.comparison is None or not 0 <= band < len(self.comparison.band_starts):
            return
        before, after = (
            self.comparison.rows_before[band],
            (self.comparison.rows_after or [0] * (band + 1))[band],
        )
        if before or after:
            released = bool(after) and (point.x() - band >= 0.5 or not before)
            self.band_chosen.emit(released, *[*self.comparison.band_starts, 0][band : band + 2])


def _short(size: int) -> str:
    return f"{size // 1000}k" if size >= 1000 and size % 1000 == 0 else str(size)
