"""A list in which some cells open a menu for every selected row."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QTreeWidget

OPENS_A_MENU = " ▾"


class MenuList(QTreeWidget):
    # Emitted with the list's column whose menu is wanted, and the position on the screen.
    menu_wanted = Signal(int, QPoint)

    def __init__(self, name: str, header: Sequence[str], menu_columns: Sequence[int]) -> None:
        """The first of `menu_columns` is also the context menu, and opens on the space bar."""
        super().__init__()
        self._menu_columns = menu_columns
        self.setAccessibleName(name)
        self.setHeaderLabels(header)
        self.header().setSectionsMovable(False)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        # Long names tend to differ at their ends.
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        plain = event.button() is Qt.MouseButton.LeftButton and not event.modifiers()
        heading = not index.flags() & Qt.ItemFlag.ItemIsSelectable
        if heading or not (plain and index.column() in self._menu_columns):
            super().mousePressEvent(event)
            return
        if not self.selectionModel().isSelected(index):
            self.setCurrentIndex(index.siblingAtColumn(0))
        self._ask(index.column(), self.visualRect(index).bottomLeft())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and not event.modifiers() and self._menu_columns:
            column = self._menu_columns[0]
            self._ask(column, self.visualRect(self.currentIndex().siblingAtColumn(column)).bottomLeft())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._menu_columns:
            self._ask(self._menu_columns[0], event.pos())

    def _ask(self, column: int, position: QPoint) -> None:
        self.menu_wanted.emit(column, self.viewport().mapToGlobal(position))
