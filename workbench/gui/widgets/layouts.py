"""Shorthand for Qt's box layouts, scroll areas and splitters."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

_HANDLE_WIDTH = 6
# The Qt property that holds the name under which a part is saved.
LAYOUT_NAME = "layout_name"
# The object name of every such part, by which Qt finds them far sooner than by their classes.
KEPT_PART = "kept_part"

Box = TypeVar("Box", bound=QBoxLayout)
# A widget or a layout, perhaps with its stretch factor. None is empty space that stretches.
Part = QWidget | QLayout | tuple[QWidget | QLayout | None, int] | None
# Left, top, right and bottom, or one figure for all four.
Margins = int | tuple[int, int, int, int]


def vbox(
    *parts: Part, on: QWidget | None = None, margins: Margins | None = None, spacing: int = -1
) -> QVBoxLayout:
    """Lays `parts` out from top to bottom. With `on`, the layout becomes that widget's."""
    return _filled(QVBoxLayout() if on is None else QVBoxLayout(on), parts, margins, spacing)


def hbox(
    *parts: Part, on: QWidget | None = None, margins: Margins | None = None, spacing: int = -1
) -> QHBoxLayout:
    """Lays `parts` out from left to right. With `on`, the layout becomes that widget's."""
    return _filled(QHBoxLayout() if on is None else QHBoxLayout(on), parts, margins, spacing)


def column_of(*parts: Part, margins: Margins | None = 0, spacing: int = -1) -> QWidget:
    vbox(*parts, on=(widget := QWidget()), margins=margins, spacing=spacing)
    return widget


def row_of(*parts: Part, margins: Margins | None = 0, spacing: int = -1) -> QWidget:
    hbox(*parts, on=(widget := QWidget()), margins=margins, spacing=spacing)
    return widget


def scroll_area(content: QWidget, name: str = "", *, transparent: bool = False) -> QScrollArea:
    """A frameless scroll area. `name` is for screen readers, and Tab skips an area that has none."""
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setAccessibleName(name)
    if not name:
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    if transparent:
        content.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
    return area


def _filled(layout: Box, parts: tuple[Part, ...], margins: Margins | None, spacing: int) -> Box:
    if margins is not None:
        layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for part in parts:
        content, stretch = part if isinstance(part, tuple) else (part, 0)
        if content is None:
            layout.addStretch(stretch)
        elif isinstance(content, QLayout):
            layout.addLayout(content, stretch)
        else:
            layout.addWidget(content, stretch)
    return layout


def split(name: str, orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    """A splitter whose sizes the layout file stores under `name`."""
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=_HANDLE_WIDTH)
    keep_layout(splitter, name)
    for widget in sizes:
        splitter.addWidget(widget)
    splitter.setSizes(list(sizes.values()))
    return splitter


def keep_layout(part: QSplitter | QTabBar, name: str) -> None:
    """Has the window save this part's state. `name` is stored, so it must not change between versions."""
    part.setProperty(LAYOUT_NAME, name)
    part.setObjectName(KEPT_PART)
