"""A hierarchy's nodes for a tree view."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QFont

from workbench.gui.widgets.grid import ROOT, AnyIndex
from workbench.gui.widgets.text import tooltip
from workbench.hierarchy.nodes import Node
from workbench.translation import _, number

LABEL, ROWS, USED = range(3)
# A view asks about every child of an open node, so a long list of them is offered a page at a time.
PAGE = 300

_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _TOOLTIP = _Role.DisplayRole.value, _Role.EditRole.value, _Role.ToolTipRole.value
_FONT, _ALIGNMENT = _Role.FontRole.value, _Role.TextAlignmentRole.value
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MOVABLE = _PLAIN | Qt.ItemFlag.ItemIsDragEnabled | Qt.ItemFlag.ItemIsDropEnabled
_GROUP = _MOVABLE | Qt.ItemFlag.ItemIsEditable


class TreeModel(QAbstractItemModel):
    renamed = Signal(Node, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.root: Node | None = None
        # The level that the release uses.
        self.level: int | None = None
        self._pages: dict[Node, int] = {}
        # For a node with children still to list, the stand-in that follows the listed ones.
        self._rest: dict[Node, Node] = {}
        self._rows: dict[Node, int] = {}
        self._bold = QFont()
        self._bold.setBold(True)

    def replace(self, root: Node | None) -> None:
        self.beginResetModel()
        self.root = root
        self._pages, self._rest, self._rows = {}, {}, {}
        self.endResetModel()

    def node(self, index: AnyIndex) -> Node | None:
        """None for the row that stands for unlisted children."""
        node: Node | None = index.internalPointer() if index.isValid() else None
        return None if node is None or node.level < 0 else node

    def index_of(self, node: Node) -> QModelIndex:
        """Lists more of the node's siblings if it is not among those listed."""
        if node.parent is None:
            return self.index(0, LABEL)
        parent, row = self.index_of(node.parent), node.parent.children.index(node)
        while row >= self._listed(node.parent):
            self.list_more(parent)
        return self.index(row, LABEL, parent)

    def list_more(self, parent: QModelIndex) -> None:
        if (node := self.node(parent)) is None or (listed := self._listed(node)) == len(node.children):
            return
        self.beginInsertRows(parent, listed, min(listed + PAGE, len(node.children)) - 1)
        self._pages[node] = self._pages.get(node, 1) + 1
        self.endInsertRows()

    def index(self, row: int, column: int, parent: AnyIndex = ROOT) -> QModelIndex:
        if not parent.isValid():
            return self.createIndex(0, column, self.root) if self.root and row == 0 else QModelIndex()
        above: Node = parent.internalPointer()
        if 0 <= row < self._listed(above):
            child = above.children[row]
        elif row == self._listed(above) and len(above.children) > PAGE:
            child = self._rest.setdefault(above, Node("", level=-1, parent=above))
        else:
            return QModelIndex()
        self._rows[child] = row
        return self.createIndex(row, column, child)

    def parent(self, index: AnyIndex = ROOT) -> QModelIndex:  # type: ignore[override]
        above = index.internalPointer().parent if index.isValid() else None
        return QModelIndex() if above is None else self.createIndex(self._rows.get(above, 0), LABEL, above)

    def rowCount(self, parent: AnyIndex = ROOT) -> int:
        if not parent.isValid():
            return int(self.root is not None)
        node: Node = parent.internalPointer()
        return 0 if parent.column() else self._listed(node) + (len(node.children) > PAGE)

    def columnCount(self, parent: AnyIndex = ROOT) -> int:
        return 3

    def flags(self, index: AnyIndex) -> Qt.ItemFlag:
        if (node := self.node(index)) is None:
            return _PLAIN if index.isValid() else Qt.ItemFlag.NoItemFlags
        return _GROUP if node.children and node.parent and index.column() == LABEL else _MOVABLE

    def data(self, index: AnyIndex, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT:
            return _RIGHT if index.column() == ROWS else None
        if role not in (_DISPLAY, _FONT, _EDIT, _TOOLTIP):
            return None
        node, column = index.internalPointer(), index.column()
        if node.level < 0:
            return self._rest_text(node.parent) if role == _DISPLAY and column == LABEL else None
        used = self.level is not None and node.released_at(self.level)
        if role == _FONT:
            return self._bold if used else None
        if role == _TOOLTIP:
            return tooltip(
                _("Rows under this label are released as it.") if column == USED and used else node.label
            )
        if column == LABEL:
            return node.label or _("(missing)")
        return number(node.rows) if column == ROWS else _("◀ used") if used else ""

    def setData(self, index: AnyIndex, value: Any, role: int = _EDIT) -> bool:
        if (node := self.node(index)) and value != node.label:
            self.renamed.emit(node, value)
        return False

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT and section == ROWS:
            return _RIGHT
        return (_("Group or value"), _("Rows"), "")[section] if role == _DISPLAY else None

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def _listed(self, node: Node) -> int:
        return min(len(node.children), PAGE * self._pages.get(node, 1))

    def _rest_text(self, node: Node) -> str:
        left = len(node.children) - self._listed(node)
        return _("Show more ({count} left)…").format(count=number(left)) if left else _("That is all.")
