"""A hierarchy's nodes for a tree view."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QObject, Qt, Signal
from PySide6.QtGui import QFont

from workbench.core.i18n.translation import _, listing, ngettext, number, percent, quoted
from workbench.gui.hierarchy.levels_in_use import LevelUse, Usage, levels_of
from workbench.gui.widgets.grid import ROOT, AnyIndex
from workbench.gui.widgets.text import tooltip
from workbench.gui.widgets.theme import Tone, icon
from workbench.hierarchy.nodes import Node
from workbench.hierarchy.outline import Outline, OutlineMatches

LABEL, ROWS, USED = range(3)
# A view asks about every child of an open node, so a long list of them is offered a page at a time.
PAGE = 100
# The level of the "Show more" row.
_MORE = -2

_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _TOOLTIP = _Role.DisplayRole.value, _Role.EditRole.value, _Role.ToolTipRole.value
_FONT, _ALIGNMENT = _Role.FontRole.value, _Role.TextAlignmentRole.value
_ICON, _DESCRIPTION = _Role.DecorationRole.value, _Role.AccessibleDescriptionRole.value
_COLOUR = _Role.ForegroundRole.value
_ROLES = frozenset((_DISPLAY, _FONT, _EDIT, _TOOLTIP, _ICON, _DESCRIPTION, _COLOUR))
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_MOVABLE = _PLAIN | Qt.ItemFlag.ItemIsDragEnabled | Qt.ItemFlag.ItemIsDropEnabled
_GROUP = _MOVABLE | Qt.ItemFlag.ItemIsEditable


class TreeModel(QAbstractItemModel):
    renamed = Signal(Node, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.outline: Outline | None = None
        self.found: OutlineMatches | None = None
        self.root: Node | None = None
        self.usage: Usage | None = None
        # The levels that the search may choose, where they are limited.
        self.allowed: range | None = None
        self._listed: dict[Node, list[Node]] = {}
        # The "Show more" row of each node that has more children than one page.
        self._rest: dict[Node, Node] = {}
        self._rows: dict[Node, int] = {}
        self._matches: frozenset[Node] = frozenset()
        self._bold, self._underlined = QFont(), QFont()
        self._bold.setBold(True)
        self._underlined.setUnderline(True)

    def replace(self, outline: Outline | None, found: OutlineMatches | None = None) -> None:
        self.beginResetModel()
        self.outline, self.found, self.root = outline, found, outline.root if outline else None
        self._listed, self._rest, self._rows = {}, {}, {}
        self._matches = frozenset(found.matches if found else ())
        self.endResetModel()

    def node(self, index: AnyIndex) -> Node | None:
        """None for a "Show more" row."""
        node: Node | None = index.internalPointer() if index.isValid() else None
        return None if node is None or node.level == _MORE else node

    def offered(self, node: Node) -> Sequence[Node]:
        """The children of `node` that the search has not filtered out."""
        if self.found is None:
            return node.children
        return self.found.paths.get(node, () if node is self.root else node.children)

    def listed(self, node: Node) -> list[Node]:
        if (listed := self._listed.get(node)) is None:
            offered = self.offered(node)
            listed = self._listed[node] = list(offered[:PAGE])
            self._rows.update((child, row) for row, child in enumerate(listed))
            if len(offered) > PAGE:
                self._rest[node] = Node("", _MORE)
                self._rest[node].parent = node
        return listed

    def is_match(self, node: Node) -> bool:
        return node in self._matches

    def index_of(self, node: Node) -> QModelIndex:
        """Lists the node if it is not yet, without listing the thousands that may come before it."""
        if node.parent is None:
            return self.index(0, LABEL)
        parent = self.index_of(node.parent)
        self.listed(node.parent)
        if node not in self._rows:
            self._list(parent, node.parent, [node])
        return self.createIndex(self._rows[node], LABEL, node)

    def list_more(self, parent: QModelIndex) -> None:
        if node := self.node(parent):
            self.listed(node)
            self._list(
                parent, node, list(islice((c for c in self.offered(node) if c not in self._rows), PAGE))
            )

    def index(self, row: int, column: int, parent: AnyIndex = ROOT) -> QModelIndex:
        above: Node | None = parent.internalPointer()
        if above is None:
            return self.createIndex(0, column, self.root) if self.root and row == 0 else QModelIndex()
        listed = self.listed(above)
        if 0 <= row < len(listed):
            return self.createIndex(row, column, listed[row])
        if row == len(listed) and above in self._rest:
            return self.createIndex(row, column, self._rest[above])
        return QModelIndex()

    def parent(self, index: AnyIndex = ROOT) -> QModelIndex:  # type: ignore[override]
        above = index.internalPointer().parent if index.isValid() else None
        return QModelIndex() if above is None else self.createIndex(self._rows.get(above, 0), LABEL, above)

    def rowCount(self, parent: AnyIndex = ROOT) -> int:
        if not parent.isValid():
            return int(self.root is not None)
        node: Node = parent.internalPointer()
        return len(self.listed(node)) + (node in self._rest) if node.children and not parent.column() else 0

    def hasChildren(self, parent: AnyIndex = ROOT) -> bool:
        node: Node | None = parent.internalPointer()
        return self.root is not None if node is None else not parent.column() and bool(self.offered(node))

    def columnCount(self, parent: AnyIndex = ROOT) -> int:
        return 3

    def flags(self, index: AnyIndex) -> Qt.ItemFlag:
        if (node := self.node(index)) is None:
            return _PLAIN if index.isValid() else Qt.ItemFlag.NoItemFlags
        return _GROUP if node.is_group and index.column() == LABEL else _MOVABLE

    def data(self, index: AnyIndex, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT:
            return _RIGHT if index.column() == ROWS else None
        if role not in _ROLES:
            return None
        node, column = index.internalPointer(), index.column()
        if node.level == _MORE:
            return self._rest_text(node.parent) if role == _DISPLAY and column == LABEL else None
        if role == _COLOUR:
            return Tone.QUIET.colour if self._limit_note(node) else None
        used = self.usage.of(node) if self.usage else None
        if role == _FONT:
            if column == LABEL and node in self._matches:
                return self._underlined
            return self._bold if used or node.is_heading else None
        if role == _ICON:
            if column == USED and self._limit_note(node):
                return icon("cancel", Tone.QUIET)
            if column != LABEL or not self._warning(node):
                return None
            return icon("help-circle", Tone.ERROR) if node.is_heading else icon("alert", Tone.WARNING)
        if role == _DESCRIPTION:
            return self._warning(node) or self._limit_note(node)
        if role == _TOOLTIP:
            if column == USED and used:
                return tooltip(_explained(node, used))
            return tooltip(self._warning(node) or f"{node.label}\n{self._limit_note(node)}".strip())
        if column == LABEL:
            return _("Not yet placed") if node.is_heading else node.label or _("(missing)")
        if column == ROWS:
            return number(node.rows)
        return (
            _mark(node, used)
            if used
            else _("outside")
            if self.outline and node in self.outline.out_of_range
            else ""
        )

    def setData(self, index: AnyIndex, value: Any, role: int = _EDIT) -> bool:
        if (node := self.node(index)) and value != node.label:
            self.renamed.emit(node, value)
        return False

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role == _ALIGNMENT and section == ROWS:
            return _RIGHT
        return (_("Group or value"), _("Rows"), _("Released"))[section] if role == _DISPLAY else None

    def supportedDropActions(self) -> Qt.DropAction:
        return Qt.DropAction.MoveAction

    def _list(self, parent: QModelIndex, node: Node, children: list[Node]) -> None:
        listed = self._listed[node]
        if children:
            self.beginInsertRows(parent, len(listed), len(listed) + len(children) - 1)
            self._rows.update((child, row) for row, child in enumerate(children, len(listed)))
            listed += children
            self.endInsertRows()

    def _limit_note(self, node: Node) -> str:
        if self.allowed is None or node.is_heading:
            return ""
        if node.level > self.allowed[-1]:
            return _("Never used: coarser than the highest level that you allow.")
        if levels_of(node)[-1] < self.allowed[0]:
            return _("Never used: finer than the lowest level that you allow.")
        return ""

    def _warning(self, node: Node) -> str:
        if node.is_heading:
            return _("The hierarchy does not list these values. There is no release until each has a place.")
        if self.outline is None or node.parent is None:
            return ""
        if label := self.outline.out_of_range.get(node):
            message = _("{value} is outside the range of {label}.")
            return message.format(value=quoted(node.label), label=quoted(label))
        if count := self.outline.out_of_range_under.get(node):
            return ngettext(
                "{label} holds {count} value outside the range of its label.",
                "{label} holds {count} values outside the range of their labels.",
                count,
            ).format(label=quoted(node.label), count=number(count))
        return ""

    def _rest_text(self, node: Node) -> str:
        left = len(self.offered(node)) - len(self.listed(node))
        return _("Show more ({count} left)…").format(count=number(left)) if left else _("That is all.")


def _mark(node: Node, use: LevelUse) -> str:
    if use.coded:
        return _("✓ capped")
    return _("✓ yes") if use.rows == node.rows else f"✓ {percent(use.rows / node.rows, 0)}"


def _explained(node: Node, use: LevelUse) -> str:
    if use.coded:
        message = _("With top or bottom coding, rows under this label read {labels}.")
        return message.format(labels=listing(map(quoted, use.coded)))
    if use.rows == node.rows:
        return _("Rows under this label are released as it.")
    message = _("Of the {rows} rows under this label, it is released for {count}.")
    return message.format(rows=number(node.rows), count=number(use.rows))
