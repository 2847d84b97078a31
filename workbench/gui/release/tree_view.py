"""The hierarchy tree, which keeps the user's place through edits and keeps the level in use in sight."""

from PySide6.QtCore import QMimeData, QModelIndex, Qt, Signal
from PySide6.QtGui import QDrag, QDropEvent
from PySide6.QtWidgets import QHeaderView, QTreeView

from workbench.gui.release.tree_model import LABEL, PAGE, ROWS, USED, TreeModel
from workbench.hierarchy.nodes import Node
from workbench.translation import _

# With more labels in use than this, only the first branch is opened to show them.
_FEW_LABELS = 24


class HierarchyTree(QTreeView):
    dropped_on = Signal(Node)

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
        header.resizeSection(USED, self.fontMetrics().horizontalAdvance(_("◀ used")) + 20)

        self._opened_by_user: set[str] = set()
        self._opened_for_level: list[Node] = []
        self._arranging = False
        self.expanded.connect(lambda index: self._note(index, opened=True))
        self.collapsed.connect(lambda index: self._note(index, opened=False))
        self.clicked.connect(self._list_more)
        self.activated.connect(self._list_more)

    def selected_nodes(self) -> list[Node]:
        indexes = (index for index in self.selectedIndexes() if index.column() == LABEL)
        return [node for index in indexes if (node := self.nodes.node(index))]

    def show_tree(self, root: Node | None, *, same_column: bool, select: str | None = None) -> None:
        position = self.verticalScrollBar().value() if same_column else 0
        if not same_column:
            self._opened_by_user.clear()
        self._opened_for_level = []
        self.nodes.replace(root)
        if root is None:
            return
        self.expand(self.nodes.index_of(root))
        for node in root.walk() if self._opened_by_user or select else ():
            if node.children and node.label in self._opened_by_user:
                self.expand(self.nodes.index_of(node))
        self._open_to_level()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)
        if chosen := next((node for node in root.walk() if node.label == select), None) if select else None:
            index = self.nodes.index_of(chosen)
            self.expand(index)
            self.setCurrentIndex(index)
            self.scrollTo(index)

    def mark_level(self, level: int | None) -> None:
        if level != self.nodes.level:
            self.nodes.level = level
            self._open_to_level()
            self.viewport().update()

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        # An empty payload: the selection says what moves, and no value can be dropped on another program.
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

    def _open_to_level(self) -> None:
        root, level = self.nodes.root, self.nodes.level
        if root is None or level is None:
            return
        wanted: list[Node] = []
        above = [root] if root.level > level else []
        while above and sum(len(node.children) for node in wanted + above) <= _FEW_LABELS:
            wanted += above
            above = [child for node in above for child in node.children if child.level > level]
        while above:
            wanted.append(above[0])
            above = [child for child in above[0].children[:PAGE] if child.level > level]
        self._arranging = True
        for node in self._opened_for_level:
            if node not in wanted and node.parent and node.label not in self._opened_by_user:
                self.collapse(self.nodes.index_of(node))
        for node in wanted:
            self.expand(self.nodes.index_of(node))
        self._opened_for_level, self._arranging = wanted, False

    def _note(self, index: QModelIndex, *, opened: bool) -> None:
        if not self._arranging and (node := self.nodes.node(index)) and node.parent:
            if opened:
                self._opened_by_user.add(node.label)
            else:
                self._opened_by_user.discard(node.label)

    def _list_more(self, index: QModelIndex) -> None:
        if index.isValid() and self.nodes.node(index) is None:
            self.nodes.list_more(index.parent())
