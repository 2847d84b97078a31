"""The hierarchy tree, which keeps the user's place through edits and keeps the level in use in sight."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QMimeData, QModelIndex, Qt, Signal
from PySide6.QtGui import QDrag, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeView

from workbench.core.i18n.translation import _
from workbench.gui.hierarchy.levels_in_use import MixedLevels, Usage
from workbench.gui.hierarchy.tree_model import LABEL, PAGE, ROWS, USED, TreeModel
from workbench.hierarchy.nodes import Node
from workbench.hierarchy.outline import Outline, OutlineMatches

# With more labels in use than this, only the first branch is opened to show them.
_FEW_LABELS = 24
# Every open row costs calls into Python whenever the tree is laid out.
_MOST_OPEN_ROWS = 2 * PAGE


class HierarchyTree(QTreeView):
    dropped_on = Signal(Node)
    escaped = Signal()

    def __init__(self) -> None:
        super().__init__(
            uniformRowHeights=True, allColumnsShowFocus=True, indentation=14, autoExpandDelay=600
        )
        self.setAccessibleName(_("Hierarchy"))
        self.nodes = TreeModel(self)
        self.setModel(self.nodes)
        self.setFrameShape(QTreeView.Shape.NoFrame)
        self.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
        self.setDragDropMode(QTreeView.DragDropMode.InternalMove)
        self.setDragDropOverwriteMode(True)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(LABEL, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(ROWS, self.fontMetrics().horizontalAdvance("0,000,000") + 10)
        header.resizeSection(USED, self.fontMetrics().horizontalAdvance(_("✓ capped")) + 20)

        # In the order of opening.
        self._opened_by_user: dict[str, None] = {}
        self._opened_for_level: list[Node] = []
        self._arranging = False
        self.expanded.connect(lambda index: self._note(index, opened=True))
        self.collapsed.connect(lambda index: self._note(index, opened=False))
        self.clicked.connect(self._list_more)
        self.activated.connect(self._list_more)

    def selected_nodes(self) -> list[Node]:
        indexes = (index for index in self.selectedIndexes() if index.column() == LABEL)
        return [node for index in indexes if (node := self.nodes.node(index))]

    def show_tree(self, outline: Outline | None, *, select: str | None = None) -> None:
        """Keeps the scroll position, selection and open groups. An `outline` of None resets them."""
        position, current = self.verticalScrollBar().value(), self.nodes.node(self.currentIndex())
        self._opened_for_level = []
        if isinstance(self.nodes.usage, MixedLevels) and outline is not self.nodes.outline:
            self.nodes.usage = None  # it refers to the nodes of the old tree
        self.nodes.replace(outline)
        if outline is None:
            self._opened_by_user.clear()
            self.nodes.usage = self.nodes.allowed = None
            return
        opened = (outline.by_label.get(label) for label in reversed(self._opened_by_user))
        headings = [node for node in outline.root.children[:1] if node.is_heading]
        self._open([outline.root, *headings, *(node for node in opened if node and node.is_group)])
        self._open_to_level()
        chosen = outline.by_label.get(select) if select else None
        if chosen:
            self._open([chosen])
        if node := chosen or (outline.by_label.get(current.label) if current and current.label else None):
            self._open(list(node.ancestors()), limited=False)
            self.setCurrentIndex(self.nodes.index_of(node))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
        if chosen:
            self.scrollTo(self.currentIndex())

    def show_found(self, found: OutlineMatches | None) -> None:
        outline = self.nodes.outline
        if outline is None or found is self.nodes.found:
            return
        if found is None:
            self.show_tree(outline)
            self.scrollTo(self.currentIndex(), QTreeView.ScrollHint.PositionAtCenter)
            return
        self.nodes.replace(outline, found)
        # Groups open from the top down, or the row limit could leave the first match hidden.
        ways = (reversed(list(match.ancestors())) for match in found.matches[:PAGE])
        self._open([group for way in ways for group in way if group in found.paths])
        if found.matches:
            self._open(list(found.matches[0].ancestors()), limited=False)
            self.setCurrentIndex(self.nodes.index_of(found.matches[0]))

    def forget_place(self) -> None:
        self._opened_by_user.clear()
        self.selectionModel().clear()
        self.scrollToTop()

    def take_focus(self) -> None:
        self.setFocus()
        if not self.currentIndex().isValid():
            self.setCurrentIndex(self.nodes.index(0, LABEL))

    def rename(self, node: Node, text: str) -> None:
        index = self.nodes.index_of(node)
        self.setCurrentIndex(index)
        if self.indexWidget(index) is None:
            self.edit(index)
        if isinstance(box := self.indexWidget(index), QLineEdit):
            box.setText(text)
            box.selectAll()

    def selectAll(self) -> None:
        """After a search, selects only the matches. Their groups would include the hidden values."""
        if self.nodes.found is None or self.nodes.root is None:
            super().selectAll()
            return
        selection, waiting = QItemSelection(), [self.nodes.root]
        while waiting:
            node = waiting.pop()
            index = self.nodes.index_of(node)
            if self.nodes.is_match(node):
                selection.select(index, index.siblingAtColumn(USED))
            elif self.isExpanded(index):
                waiting += reversed(self.nodes.listed(node))
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Asterisk:
            self.expand(self.currentIndex())  # Qt would open all beneath it, which may be 50,000 rows
        elif event.key() == Qt.Key.Key_Escape and self.nodes.found:
            self.escaped.emit()
        else:
            super().keyPressEvent(event)

    def mark_usage(self, usage: Usage | None) -> None:
        if usage != self.nodes.usage:
            self.nodes.usage = usage
            self._open_to_level()
            self.viewport().update()

    def mark_limits(self, allowed: range | None) -> None:
        if allowed != self.nodes.allowed:
            self.nodes.allowed = allowed
            self.viewport().update()

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        # The payload is empty, so that no value can be dropped on another program. The selection is what
        # moves.
        payload = QMimeData()
        payload.setData(self.nodes.mimeTypes()[0], b"")
        drag = QDrag(self)
        drag.setMimeData(payload)
        drag.exec(Qt.DropAction.MoveAction)

    def dropEvent(self, event: QDropEvent) -> None:
        target = self.nodes.node(self.indexAt(event.position().toPoint())) or self.nodes.root
        self.stopAutoScroll()
        self.setState(QTreeView.State.NoState)
        self.viewport().update()
        event.accept()
        if target:
            self.dropped_on.emit(target)

    def _open(self, nodes: list[Node], *, limited: bool = True) -> None:
        self._arranging, rows = True, 0
        # With a layout pending, Qt only notes each node, and then lays them out together.
        self.scheduleDelayedItemsLayout()
        for node in dict.fromkeys(nodes):
            if limited and rows > _MOST_OPEN_ROWS:
                break
            if node.children:
                rows += len(self.nodes.listed(node))
                self.expand(self.nodes.index_of(node))
        self._arranging = False

    def _open_to_level(self) -> None:
        root, usage = self.nodes.root, self.nodes.usage
        if root is None or usage is None or self.nodes.found:
            return
        wanted: list[Node] = []
        above = [root] if usage.lies_under(root) else []
        while above and sum(len(node.children) for node in wanted + above) <= _FEW_LABELS:
            wanted += above
            above = [child for node in above for child in node.children if usage.lies_under(child)]
        while above:
            wanted.append(above[0])
            above = [child for child in above[0].children[:PAGE] if usage.lies_under(child)]
        self._arranging = True
        # The selection stays in sight.
        current = self.nodes.node(self.currentIndex())
        kept = {*wanted, *(current.ancestors() if current else ())}
        for node in self._opened_for_level:
            if node not in kept and node.parent and node.label not in self._opened_by_user:
                self.collapse(self.nodes.index_of(node))
        for node in wanted:
            self.expand(self.nodes.index_of(node))
        self._opened_for_level, self._arranging = wanted, False

    def _note(self, index: QModelIndex, *, opened: bool) -> None:
        if not (self._arranging or self.nodes.found) and (node := self.nodes.node(index)) and node.parent:
            if opened:
                self._opened_by_user[node.label] = None
            else:
                self._opened_by_user.pop(node.label, None)

    def _list_more(self, index: QModelIndex) -> None:
        if index.isValid() and self.nodes.node(index) is None:
            self.nodes.list_more(index.parent())
