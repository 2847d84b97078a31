"""Colours and icons that follow the light or dark palette."""

from enum import Enum
from functools import cache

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
    FOCUS = "#0b2f52", "#cfe6ff"

    @property
    def colour(self) -> QColor:
        return self.tint(1)

    def tint(self, strength: float) -> QColor:
        """The colour blended with the background. A low `strength` suits a background for text."""
        return _blend(self, strength, _base().rgb())

    def brush(self) -> QBrush:
        """Before is pale and After is solid, so that they differ in more than hue."""
        return QBrush(self.tint(0.3) if self is Tone.BEFORE else self.colour)


# All icons of a tone share one of these colours, so that a change of palette updates them all.
_ICON_COLOURS: dict[Tone | None, QColor] = {}


def is_dark() -> bool:
    return _base().lightness() < 128


def text_colour() -> QColor:
    return QApplication.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Text)


def icon(name: str, tone: Tone | None = None) -> QIcon:
    """A Material Design icon. With no tone it has the colour of text."""
    _ICON_COLOURS.setdefault(tone, QColor())
    recolour_icons()
    options = {"color": _ICON_COLOURS[tone], "color_disabled": QColor(Qt.GlobalColor.gray)}
    if tone:
        options["color_selected"] = QColor(Qt.GlobalColor.white)
    return QIcon(_icon_font().icon(f"mdi6.{name}", **options))


@cache
def _icon_font() -> qtawesome.IconicFont:
    """`qtawesome.icon` would load and hash twelve fonts before the window's first paint."""
    fonts = qtawesome.get_fonts_info()[1]
    font = next(name for name in fonts if name.startswith("materialdesignicons6-"))
    return qtawesome.IconicFont(
        ("mdi6", font, font.replace("webfont", "webfont-charmap").replace(".ttf", ".json"))
    )


def recolour_icons() -> None:
    for tone, colour in _ICON_COLOURS.items():
        colour.setRgb((tone.colour if tone else text_colour()).rgb())


def _base() -> QColor:
    return QApplication.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Base)


@cache
def _blend(tone: Tone, strength: float, background: int) -> QColor:
    base = QColor(background)
    own = QColor(tone.value[base.lightness() < 128])
    channels = (QColor.redF, QColor.greenF, QColor.blueF)
    return QColor.fromRgbF(*(strength * part(own) + (1 - strength) * part(base) for part in channels))
