"""The frame around each part of a workspace, and the hints, overlays and emblems that go with it."""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QStackedLayout, QVBoxLayout, QWidget

from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.text import ElidedLabel, Label
from workbench.gui.widgets.theme import Tone, icon, is_dark


def paint_panel(widget: QWidget, fill: QColor, edge: QColor) -> None:
    with QPainter(widget) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(edge)
        painter.setBrush(fill)
        painter.drawRoundedRect(QRectF(widget.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)


def paint_control_background(widget: QWidget) -> None:
    """Paints a panel of controls. On a dark palette, their outlines only show on a lighter background."""
    paint_panel(widget, Tone.QUIET.tint(0.2 if is_dark() else 0), Tone.QUIET.tint(0.3))


class ContentOrHint(QWidget):
    """Shows its content or, while there is none, a hint on how to get it."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self.hint = Label(wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMargin(12)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(content)
        self._stack.addWidget(self.hint)

    def show_hint(self, text: str) -> None:
        self.hint.setText(text)
        self._stack.setCurrentIndex(1)

    def show_content(self) -> None:
        # Unlike `clear`, this asks for no new layout where the hint is empty already.
        self.hint.setText("")
        self._stack.setCurrentIndex(0)

    def hasHeightForWidth(self) -> bool:
        return False


class Card(QWidget):
    def __init__(self, title: str, explanation: str) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.title = ElidedLabel(title, bold=True)
        self.title.explain(explanation)
        self.header = hbox((self.title, 1))
        content = QWidget()
        self.body = vbox(on=content, margins=0, spacing=4)
        self.pages = ContentOrHint(content)
        self.frame = layout = QVBoxLayout(self)
        layout.setContentsMargins(9, 7, 9, 7)
        layout.setSpacing(4)
        layout.addLayout(self.header)
        layout.addWidget(self.pages, 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_panel(self, Tone.QUIET.tint(0), Tone.QUIET.tint(0.3))


class FormCard(Card):
    """A card of controls."""

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_control_background(self)


class BusyOverlay(QWidget):
    """Fades a widget whose figures are stale."""

    def __init__(self, covered: QWidget) -> None:
        super().__init__(covered)
        covered.installEventFilter(self)
        self.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.setGeometry(watched.rect())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        colour = self.palette().window().color()
        colour.setAlphaF(0.75)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colour)


class Emblem(QWidget):
    """Paints its icon each time, because a label's pixmap would not follow a change of palette."""

    def __init__(self, icon_name: str, size: int) -> None:
        super().__init__()
        self._icon = icon(icon_name, Tone.AFTER)
        self.setFixedSize(size, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
