"""Colours and icons that follow the light or dark palette."""

from enum import Enum

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication


class Tone(Enum):
    """Each is a colour for a light background, then one for a dark."""

    BEFORE = "#c96a00", "#f0a441"
    AFTER = "#1668b3", "#62aef0"
    LAPLACE = "#00806b", "#3cc7ae"
    GAUSSIAN = "#9c3f98", "#de94db"
    GOOD = "#1a7f37", "#57c474"
    WARNING = "#9a6700", "#e3b341"
    ERROR = "#c62828", "#ff7b72"
    INFO = "#2569b0", "#6cb2f5"
    QUIET = "#5c6670", "#a4adb7"

    @property
    def colour(self) -> QColor:
        return QColor(self.value[_base().lightness() < 128])

    def tint(self, strength: float = 0.1) -> QColor:
        """The colour thinned with the background, for text to stand on."""
        parts = zip(self.colour.getRgbF()[:3], _base().getRgbF()[:3], strict=True)  # type: ignore[index]
        return QColor.fromRgbF(*(strength * own + (1 - strength) * base for own, base in parts))

    def brush(self) -> QBrush:
        """Before is pale and After is solid, so that they differ in more than hue."""
        return QBrush(self.tint(0.3) if self is Tone.BEFORE else self.colour)


def text_colour() -> QColor:
    return QApplication.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)


def icon(name: str, tone: Tone | None = None) -> QIcon:
    """A Material Design icon. With no tone it takes the palette's text colour whenever it is drawn."""
    options = {"color": tone.colour, "color_selected": QColor(Qt.GlobalColor.white)} if tone else {}
    return QIcon(qtawesome.icon(f"mdi6.{name}", **options))


def _base() -> QColor:
    return QApplication.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)
