"""The hierarchy of the current column: shown, built and edited."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QMenu, QPushButton, QSizePolicy, QToolButton

from workbench.cancellation import Cancellation
from workbench.gui import glossary
from workbench.gui.document import Document
from workbench.gui.jobs import JobRunner
from workbench.gui.release.build_menu import BuildMenu
from workbench.gui.release.tree_view import HierarchyTree
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.text import Line, tooltip
from workbench.hierarchy import editing
from workbench.hierarchy.levels import Flat, Hierarchy, Rule
from workbench.hierarchy.nodes import Node, grow_tree
from workbench.release.anonymizer import Anonymizer
from workbench.settings.columns import ColumnSettings, Role
from workbench.settings.study import Settings
from workbench.tables.tidying import tidy_name
from workbench.translation import _, quoted


class HierarchyCard(Card):
    # The same file was chosen again, and may have been corrected since.
    reread = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(_("Hierarchy"), glossary.HIERARCHY)
        self._document = document
        self._name = ""
        self._asked: tuple[str, ColumnSettings] | None = None
        self.hierarchy: Hierarchy | None = None
        self._released: Mapping[str, tuple[Hierarchy, int]] = {}
        self._select: str | None = None
        self._loading, self._editing = JobRunner(self), JobRunner(self)

        self.build_menu = BuildMenu(self, document)
        self.build_menu.built.connect(self._set_rule)
        self.build = QPushButton(_("Build"))
        self.build.setMenu(self.build_menu)
        self.header.addWidget(self.build)
        self.status = Line(quiet=True)
        self.problem = NoticeBar(narrow=True, closable=True)
        self.problem.fix_chosen.connect(document.apply)
        self.tree = HierarchyTree()
        self.tree.dropped_on.connect(self._move_to)
        self.tree.nodes.renamed.connect(self._rename)
        self.tree.selectionModel().selectionChanged.connect(self._enable_actions)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for source in (self._loading, self._editing, self.build_menu):
            source.failed.connect(self.problem.show_notice)
        self._loading.failed.connect(self._show_nothing)

        self.menu = QMenu(_("H&ierarchy"), self)
        self.menu.addMenu(self.build_menu)
        self._buttons = QHBoxLayout()
        self._buttons.setSpacing(3)
        self.group = self._action(
            _("&Group…"), "Ctrl+G", _("Put the selection in a new group."), self._ask_group
        )
        self.rename = self._action(_("&Rename"), "F2", _("Rename the selected group."), self._start_rename)
        self.move_to = self._action(
            _("&Move to…"),
            "Ctrl+M",
            _("Move the selection into another group, as dragging does."),
            self._ask_move,
        )
        self.ungroup = self._action(
            _("&Ungroup"), "Ctrl+Shift+G", _("Dissolve the selected groups."), self._ungroup
        )
        self.body.addWidget(self.status)
        self.body.addWidget(self.problem)
        self.body.addWidget(self.tree, 1)
        self.body.addLayout(self._buttons)
        document.changed.connect(self._follow)

    def show_column(self, name: str) -> None:
        self._name = self.build_menu.column = name
        self._follow()

    def mark_levels(self, released: Mapping[str, tuple[Hierarchy, int]]) -> None:
        """Each quasi-identifier's hierarchy in the release, and its level there."""
        self._released = released
        if (
            self._name in released
            and released[self._name][0] is not self.hierarchy
            and not self._loading.busy
        ):
            self._follow(again=True)  # its file has changed
        self._mark()

    def _action(self, text: str, keys: str, explanation: str, slot: Callable[[], None]) -> QAction:
        action = self.menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.setIconText(text.replace("&", ""))
        action.setToolTip(tooltip(explanation))
        action.triggered.connect(slot)
        self.tree.addAction(action)
        button = QToolButton()
        button.setDefaultAction(action)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self._buttons.addWidget(button)
        return action

    def _follow(self, *, again: bool = False) -> None:
        settings, name = self._document.settings, self._name
        asked = name, settings.column(name)
        if asked == self._asked and not again:
            return
        same_column = self._asked is not None and self._asked[0] == name
        self._asked, self.hierarchy = asked, None
        self._editing.cancel()
        self.problem.hide()
        self.title.setText(_("Hierarchy: {name}").format(name=name))
        is_quasi = asked[1].role is Role.QUASI
        self.build.setEnabled(is_quasi)
        self.build_menu.setEnabled(is_quasi)
        if not (same_column and is_quasi):
            self._show_nothing()
        if is_quasi:
            self.pages.show_content()
            self._loading.submit(partial(_load, self._document.anonymizer, settings, name), self._show)
        else:
            self._loading.cancel()
            hint = _("Only a quasi-identifier has a hierarchy. Select one above, or tag {name} as one.")
            self.pages.show_hint(hint.format(name=quoted(name)))
        self._enable_actions()

    def _show(self, loaded: tuple[Hierarchy, Node]) -> None:
        self.hierarchy, root = loaded
        self.tree.show_tree(root, same_column=True, select=self._select)
        self._select = None
        self._mark()
        self._enable_actions()

    def _show_nothing(self) -> None:
        self.tree.show_tree(None, same_column=False)
        self.status.clear()

    def _mark(self) -> None:
        hierarchy, level = self._released.get(self._name, (None, None))
        if self.hierarchy is None:
            return
        if hierarchy is not self.hierarchy:
            level = None
        self.tree.mark_level(level)
        if isinstance(self.hierarchy.rule, Flat):
            self.status.setText(_("No groups yet: it is kept exact or hidden whole."))
        elif level is None:
            self.status.setText(self.hierarchy.rule.describe())
        else:
            message = _("Released at level {level} of {top}: {name}")
            self.status.setText(
                message.format(level=level, top=self.hierarchy.top, name=self.hierarchy.level_name(level))
            )

    def _enable_actions(self) -> None:
        nodes = [node for node in self.tree.selected_nodes() if node.parent] if self.hierarchy else []
        self.group.setEnabled(bool(nodes))
        self.move_to.setEnabled(bool(nodes))
        self.rename.setEnabled(len(nodes) == 1 and bool(nodes[0].children))
        self.ungroup.setEnabled(any(node.children for node in nodes))

    def _set_rule(self, name: str, rule: Rule) -> None:
        self.problem.hide()
        settings = self._document.settings
        if settings.column(name).hierarchy == rule:
            self._follow(again=True)
            self.reread.emit()
        self._document.change(settings.with_columns([name], hierarchy=rule))

    def _edit(self, operation: Callable[..., Rule], *arguments: object, select: str | None = None) -> None:
        if (hierarchy := self.hierarchy) is None:
            return

        def apply(rule: Rule) -> None:
            self._select = select
            self._set_rule(hierarchy.column.name, rule)

        self._editing.submit(lambda _cancel: operation(hierarchy, *arguments), apply)

    def _keys(self) -> list[tuple[int, str]]:
        return [node.key for node in self.tree.selected_nodes()]

    def _ask_group(self) -> None:
        keys = self._keys()
        dialog = FormDialog(
            self, _("New group"), _("A release shows this name in place of the selected values."), _("Group")
        )
        name = QLineEdit()
        dialog.form.addRow(_("&Name:"), name)
        name.setFocus()
        dialog.accepted.connect(
            lambda: self._edit(editing.group, keys, name.text(), select=tidy_name(name.text()))
        )
        dialog.open()

    def _ask_move(self) -> None:
        if self.tree.nodes.root is None:
            return
        groups = [node for node in self.tree.nodes.root.walk() if node.children]
        dialog = FormDialog(self, _("Move"), _("Choose the group that is to hold the selection."), _("Move"))
        choice = QComboBox()
        choice.addItems([node.label if node.parent else _("The top: no group") for node in groups])
        dialog.form.addRow(_("&Group:"), choice)
        choice.setFocus()
        dialog.accepted.connect(lambda: self._move_to(groups[choice.currentIndex()]))
        dialog.open()

    def _move_to(self, target: Node) -> None:
        if (nodes := self.tree.selected_nodes()) and target not in nodes:
            self._edit(editing.move, self._keys(), target.key, select=nodes[0].label)

    def _start_rename(self) -> None:
        self.tree.edit(self.tree.nodes.index_of(self.tree.selected_nodes()[0]))

    def _rename(self, node: Node, label: str) -> None:
        self._edit(editing.rename, node.key, label, select=tidy_name(label))

    def _ungroup(self) -> None:
        self._edit(editing.ungroup, self._keys())


def _load(
    anonymizer: Anonymizer, settings: Settings, name: str, _cancel: Cancellation
) -> tuple[Hierarchy, Node]:
    hierarchy = anonymizer.hierarchy(settings, name)
    return hierarchy, grow_tree(hierarchy)
