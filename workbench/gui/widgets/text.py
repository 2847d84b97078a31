"""Labels, tooltips and actions that show text literally. Qt otherwise takes anything like a tag for HTML."""

import html
from bisect import bisect_left
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPointF, QSize, Qt
from PySide6.QtGui import QAction, QFont, QPainter, QPaintEvent, QTextLayout
from PySide6.QtWidgets import QLabel, QSizePolicy

from workbench.core.memo import Memo
from workbench.gui.widgets.theme import Tone, text_colour

_STATUS_LINES = 3
_LINE_BREAK = "\u2028"


def tooltip(text: str) -> str:
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def button_text(text: str) -> str:
    """Escapes ampersands, which on a button or in a menu would mark a shortcut."""
    return text.replace("&", "&&")


class Label(QLabel):
    def __init__(self, text: str = "", *, bold: bool = False, wrap: bool = False, scale: float = 1.0) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        font = self.font()
        font.setBold(bold)
        font.setPointSizeF(font.pointSizeF() * scale)
        self.setFont(font)


class ElidedLabel(Label):
    """One line that shortens itself to fit, and then shows its whole text on hover."""

    def __init__(self, text: str = "", *, bold: bool = False, quiet: bool = False) -> None:
        super().__init__(text, bold=bold)
        self._quiet = quiet
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and not self.whatsThis():
            self.setToolTip(tooltip(self.text()) if self._fitted() != self.text() else "")
        return super().event(event)

    def explain(self, sentence: str) -> None:
        self.setWhatsThis(sentence)
        self.setToolTip(tooltip(sentence))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(Tone.QUIET.colour if self._quiet else text_colour())
            painter.drawText(self.rect(), self.alignment() | Qt.TextFlag.TextSingleLine, self._fitted())

    def _fitted(self) -> str:
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())


class StatusText(Label):
    """A bold text and a plain `detail`, always three lines high, so that nothing beneath them moves.

    The detail starts a new line if there is room, and otherwise runs on. What still does not fit is elided.
    """

    def __init__(self) -> None:
        super().__init__()
        self.detail = ""
        self._memo = Memo()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_detail(self, detail: str) -> None:
        self.detail = detail
        self.setAccessibleDescription(detail)
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, _STATUS_LINES * self.fontMetrics().lineSpacing())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        # Most paints are for a change of the colour behind the text.
        drawn = self.text(), self.detail, self.width(), self.font(), self.devicePixelRatioF()
        layout = self._memo.reuse("layout", drawn, lambda: self._laid_out(self.fitted()))
        # Room is kept for one line of detail, so that the bold text does not jump when that arrives.
        lines = max(layout.lineCount(), 2)
        with QPainter(self) as painter:
            painter.setPen(text_colour())
            layout.draw(painter, QPointF(0, (self.height() - lines * self.fontMetrics().lineSpacing()) // 2))

    def fitted(self) -> str:
        """The text as it is drawn."""

        def too_long(text: str) -> bool:
            return self._laid_out(text).lineCount() > _STATUS_LINES

        for joint in (_LINE_BREAK, " · "):
            if not too_long(whole := joint.join(filter(None, (self.text(), self.detail)))):
                return whole
        words = whole.split(" ")
        count = bisect_left(range(1, len(words)), True, key=lambda n: too_long(" ".join(words[:n]) + "…"))
        return " ".join(words[:count]) + "…"

    def _laid_out(self, text: str) -> QTextLayout:
        layout, bold = (
            QTextLayout(text.replace("\n", _LINE_BREAK), self.font(), self),
            QTextLayout.FormatRange(),
        )
        # Qt counts in UTF-16 units.
        bold.start, bold.length = 0, len(self.text().encode("utf-16-le", "replace")) // 2
        bold.format.setFontWeight(QFont.Weight.Bold)
        layout.setFormats([bold])
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(self.width())
            line.setPosition(QPointF(0, line.lineNumber() * self.fontMetrics().lineSpacing()))
        layout.endLayout()
        return layout


def make_action(parent: QObject, text: str, explanation: str, slot: Callable[[], object]) -> QAction:
    action = QAction(text, parent)
    action.setToolTip(tooltip(explanation))
    action.triggered.connect(slot)
    return action
