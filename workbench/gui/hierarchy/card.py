"""The hierarchy of the current column: shown, built and edited."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QSizePolicy, QToolButton

from workbench.cancellation import Cancellation
from workbench.gui import glossary
from workbench.gui.document import Document
from workbench.gui.hierarchy.build_menu import BuildMenu
from workbench.gui.hierarchy.editor import Editor
from workbench.gui.hierarchy.finder import Finder
from workbench.gui.hierarchy.tree_view import HierarchyTree
from workbench.gui.jobs import JobRunner
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.text import Line
from workbench.hierarchy.editing import what_an_edit_ends
from workbench.hierarchy.levels import Flat, Hierarchy, Rule
from workbench.hierarchy.listed import UnplacedError
from workbench.hierarchy.outline import Outline, outline
from workbench.notices import Notice, Severity
from workbench.release.anonymizer import Anonymizer
from workbench.settings.columns import ColumnSettings, Role
from workbench.settings.study import Settings
from workbench.translation import _, ngettext, number, quoted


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
        self._loading = JobRunner(self)

        self.build_menu = BuildMenu(self, document)
        self.build_menu.built.connect(self._take_built)
        self.build = QPushButton(_("Build"))
        self.build.setMenu(self.build_menu)
        self.status = Line(quiet=True)
        self.problem = NoticeBar(narrow=True, closable=True)
        self.problem.fix_chosen.connect(document.apply)
        self.finder = Finder()
        self.tree = HierarchyTree()
        self.finder.found.connect(self.tree.show_found)
        self.finder.left.connect(self.tree.take_focus)
        self.tree.escaped.connect(self.finder.clear)
        self._editor = editor = Editor(self, self.tree)
        editor.edited.connect(self._take_edit)
        self.group, self.rename, self.move_to, self.ungroup = editor.actions
        for signal in (self._loading.failed, editor.failed, self.build_menu.noticed):
            signal.connect(self.problem.show_notice)
        self._loading.failed.connect(self._show_nothing)

        self.menu = QMenu(_("H&ierarchy"), self)
        self.menu.addMenu(self.build_menu)
        self.menu.addAction(self.build_menu.export)
        self.find_value = self.menu.addAction(_("&Find"))
        self.find_value.setShortcut(QKeySequence("Ctrl+F"))
        self.find_value.triggered.connect(self.finder.start)
        self.menu.addSeparator()
        self.menu.addActions(editor.actions)
        self.tree.addActions(editor.actions)
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._arrange()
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

    def _arrange(self) -> None:
        buttons = QHBoxLayout()
        buttons.setSpacing(3)
        for action in self._editor.actions:
            button = QToolButton()
            button.setDefaultAction(action)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            buttons.addWidget(button)
        self.header.addWidget(self.build)
        for part in (self.status, self.problem, self.finder):
            self.body.addWidget(part)
        self.body.addWidget(self.tree, 1)
        self.body.addLayout(buttons)

    def _follow(self, *, again: bool = False) -> None:
        settings, name = self._document.settings, self._name
        asked = name, settings.column(name)
        changed = asked != self._asked
        if not changed and not again:
            return
        same_column = self._asked is not None and self._asked[0] == name
        self._asked, self.hierarchy, self._select = asked, None, None
        self._editor.work_on(None)
        if changed or self.tree.nodes.outline is None or self.tree.nodes.outline.unplaced:
            self.problem.hide()
        self.title.setText(_("Hierarchy: {name}").format(name=name))
        is_quasi = asked[1].role is Role.QUASI
        for control in (self.build, self.build_menu, self.build_menu.export, self.find_value):
            control.setEnabled(is_quasi)
        if not (same_column and is_quasi):
            self._show_nothing()
        if is_quasi:
            self.pages.show_content()
            self._loading.submit(partial(_load, self._document.anonymizer, settings, name), self._show)
        else:
            self._loading.cancel()
            hint = _("Only a quasi-identifier has a hierarchy. Select one above, or tag {name} as one.")
            self.pages.show_hint(hint.format(name=quoted(name)))

    def _show(self, loaded: Outline) -> None:
        self.hierarchy = loaded.source if isinstance(loaded.source, Hierarchy) else None
        self.tree.show_tree(loaded, select=self._select)
        self._select = None
        self.finder.look_in(loaded)
        self._editor.work_on(loaded)
        self._mark()
        if loaded.unplaced:
            self.tree.mark_level(None)
            count = ngettext(
                "{count} value is not placed yet", "{count} values are not placed yet", loaded.unplaced
            )
            self.status.setText(count.format(count=number(loaded.unplaced)))
            if self.problem.isHidden():
                advice = _("To release, drag each into a group, or use Move to or Group.")
                self.problem.show_notice(Notice(advice, Severity.ERROR))

    def _show_nothing(self) -> None:
        self.tree.show_tree(None)
        self.finder.look_in(None)
        self.finder.clear()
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

    def _set_rule(self, name: str, rule: Rule) -> None:
        self.problem.hide()
        settings = self._document.settings
        if settings.column(name).hierarchy == rule:
            self._follow(again=True)
            self.reread.emit()
        self._document.change(settings.with_columns([name], hierarchy=rule))

    def _take_built(self, name: str, rule: Rule) -> None:
        self.finder.clear()
        self.tree.forget_place()
        self._set_rule(name, rule)

    def _take_edit(self, rule: Rule, select: str) -> None:
        before = self._document.settings.column(self._name).hierarchy
        self.finder.clear()
        self._set_rule(self._name, rule)
        self._select = select
        if notice := what_an_edit_ends(before):
            self.problem.show_notice(notice)


def _load(anonymizer: Anonymizer, settings: Settings, name: str, _cancel: Cancellation) -> Outline:
    try:
        return outline(anonymizer.hierarchy(settings, name))
    except UnplacedError as error:
        return outline(error.draft)
