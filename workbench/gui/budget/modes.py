"""The switch between Explore and Publish. Each mode has its own banner, icon and background."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QButtonGroup, QPushButton, QStackedLayout, QWidget

from workbench.core.i18n.translation import _
from workbench.gui.budget import terms
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.text import ElidedLabel, tooltip
from workbench.gui.widgets.theme import Tone, icon

_BANNER_HEIGHT = 38


@dataclass(frozen=True)
class Mode:
    name: str
    explanation: str
    banner: str
    icon_name: str
    tone: Tone
    edge: Qt.PenStyle


EXPLORE = Mode(
    _("E&xplore"),
    terms.EXPLORE,
    _("SIMULATION · True values: keep them internal. Spends nothing."),
    "flask-outline",
    Tone.BEFORE,
    Qt.PenStyle.DashLine,
)
PUBLISH = Mode(
    _("&Publish"),
    terms.PUBLISH,
    _("PUBLISHING · Spends the budget for good. Shows no true value."),
    "send-lock",
    Tone.AFTER,
    Qt.PenStyle.SolidLine,
)


class ModeSwitcher(QWidget):
    chosen = Signal(Mode)

    def __init__(self, modes: Sequence[Mode]) -> None:
        super().__init__()
        self.mode = modes[0]
        self.buttons: dict[Mode, QPushButton] = {}
        self.banner = ElidedLabel(bold=True)
        group, top = QButtonGroup(self), QWidget()
        top.setFixedHeight(_BANNER_HEIGHT)
        row = hbox(on=top, margins=0)
        for mode in modes:
            button = self.buttons[mode] = QPushButton(mode.name)
            button.setCheckable(True)
            button.setToolTip(tooltip(mode.explanation))
            button.clicked.connect(lambda _checked=False, mode=mode: self.chosen.emit(mode))
            group.addButton(button)
            row.addWidget(button)
        row.addSpacing(8)
        row.addWidget(self.banner, 1)
        self._panes = QStackedLayout()
        vbox(top, (self._panes, 1), on=self, margins=(6, 1, 6, 6), spacing=4)
        self._style_buttons()

    def show_mode(self, mode: Mode, pane: QWidget) -> None:
        self.mode = mode
        if self._panes.indexOf(pane) < 0:
            self._panes.addWidget(pane)
        self._panes.setCurrentWidget(pane)
        self.buttons[mode].setChecked(True)
        self.banner.setText(mode.banner)
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._style_buttons()

    def paintEvent(self, event: QPaintEvent) -> None:
        tone, area = self.mode.tone, QRectF(self.rect()).adjusted(1, 1, -1, -1)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(area, tone.tint(0.1))
            painter.fillRect(QRectF(1, 1, area.width(), _BANNER_HEIGHT), tone.tint(0.28))
            painter.setPen(QPen(tone.colour, 2, self.mode.edge))
            painter.drawRoundedRect(area, 3, 3)

    def _style_buttons(self) -> None:
        for mode, button in self.buttons.items():
            button.setIcon(icon(mode.icon_name))
            button.setStyleSheet(
                "QPushButton { padding: 4px 14px; border-radius: 4px; border: 2px solid transparent;"
                " font-weight: bold }"
                "QPushButton:hover { border-color: palette(mid) }"
                "QPushButton:checked { background: palette(base);"
                f" border-color: {mode.tone.colour.name()} }}"
                "QPushButton:focus { text-decoration: underline }"
            )
