"""The audited file's columns, where each gets its role, its type and perhaps a hierarchy."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QToolButton

from workbench.core.i18n.translation import _
from workbench.data.table import DataTable
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.gui.jobs import JobRunner
from workbench.gui.shell import glossary
from workbench.gui.shell.columns_card import ColumnsCard
from workbench.gui.shell.files.recent import RecentLocations
from workbench.gui.widgets.dialogs import ask_to_open
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.text import ElidedLabel, tooltip
from workbench.gui.widgets.theme import Tone, icon
from workbench.gui.workspaces.audit.case import AuditCase, AuditDocument
from workbench.gui.workspaces.audit.folder_tables import FolderTables
from workbench.gui.workspaces.audit.roles import COUNT, OTHER, ROLES, AuditRole, roles_in, with_role
from workbench.hierarchy.listed import HierarchyFile


class AuditColumns(ColumnsCard[AuditRole]):
    def __init__(self, document: AuditDocument, files: RecentLocations) -> None:
        with_buttons = [role for role in ROLES if not role.single and role is not COUNT]
        super().__init__(glossary.AUDITED_COLUMNS, {role: role for role in ROLES}, with_buttons)
        self._document, self._files = document, files
        self._shown: AuditCase | None = None
        self.caption = ElidedLabel(quiet=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.header.addWidget(self.caption, 3)
        self.problem = NoticeBar(closable=True)
        self.body.insertWidget(1, self.problem)
        self.tables = FolderTables(document)
        self.body.insertWidget(0, self.tables)
        self.tables.follow()
        self._reading = JobRunner(self, on_failure=self.problem.show_notice)

        self.menu.addSeparator()
        self.menu.addMenu(self.type_menu)
        self.attach = self.menu.addAction(_("Attach a &hierarchy file…"))
        self.attach.setToolTip(tooltip(glossary.AUDITED_HIERARCHY))
        self.attach.triggered.connect(self._ask_hierarchy)
        self.detach = self.menu.addAction(_("&Remove the hierarchy"))
        self.detach.triggered.connect(self._remove_hierarchies)
        more = QToolButton()
        more.setIcon(icon("dots-horizontal"))
        more.setAccessibleName(_("More roles, the type and a hierarchy"))
        more.setToolTip(tooltip(more.accessibleName()))
        more.clicked.connect(lambda: self.menu.popup(more.mapToGlobal(more.rect().bottomLeft())))
        self.button_row.addWidget(more)
        document.changed.connect(self._follow)
        self._follow()

    def set_type(self, kind: ValueType | None) -> None:
        typed = {name: replace(self.parse_options(name), type=kind) for name in self.selected()}
        self._document.change_settings(readings={**self._document.case.settings.readings, **typed})

    def parse_options(self, name: str) -> ParseOptions:
        return self._document.case.settings.readings.get(name, ParseOptions())

    def set_role(self, role: AuditRole, names: list[str]) -> None:
        case = self._document.case
        if names:
            settings = with_role(case.settings, role, names, case.table.names)
            self._document.change(replace(case, settings=settings))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and (shown := vars(self).get("_shown")):
            self._show_roles(shown)

    def _ask_hierarchy(self) -> None:
        table = self._document.case.table
        name = table.names[self.list.currentIndex().row()]
        filters = [
            _("Hierarchies: a line a value, finest to coarsest (*.csv *.tsv *.txt)"),
            _("All files (*)"),
        ]
        title = _("Choose a hierarchy for {column}").format(column=name)
        if path := ask_to_open(self, title, self._files.folder, filters):
            self._reading.submit(
                lambda _cancel: HierarchyFile(path).branches(), partial(self._attach, table, name, path)
            )

    def _attach(self, table: DataTable, name: str, path: Path, branches: object) -> None:
        if (case := self._document.case).table is table:
            attached = replace(case, hierarchy_files={**case.hierarchy_files, name: path})
            self._document.change(attached.with_settings(branches={**case.settings.branches, name: branches}))

    def _remove_hierarchies(self) -> None:
        case, names = self._document.case, self.selected()
        files = {name: path for name, path in case.hierarchy_files.items() if name not in names}
        branches = {name: tree for name, tree in case.settings.branches.items() if name not in names}
        self._document.change(replace(case, hierarchy_files=files).with_settings(branches=branches))

    def _follow(self) -> None:
        before, case = self._shown, self._document.case
        self._shown = case
        self.problem.hide()
        if before is None or before.table is not case.table:
            self.list_columns(case.table)
            self.list.setCurrentItem(self.items[case.table.names[0]])
            self.caption.setText(_("Roles are guesses: check them") if case.reasons else "")
            self.caption.explain(glossary.AUDITED_COLUMNS)
            before = None
        if before is None or _marks(before) != _marks(case):
            self._show_roles(case)
        if before is None or before.settings.readings != case.settings.readings:
            self.detect_types()

    def _show_roles(self, case: AuditCase) -> None:
        roles, icons = roles_in(case.settings), {role: role.icon() for role in ROLES}
        tree = icon("file-tree", Tone.INFO)
        for name in self.items:
            role = roles.get(name, OTHER)
            guess = _("First guess: {reason}").format(reason=case.reasons[name]) if case.reasons else ""
            self.show_role(name, role.name, f"{role.explanation}\n{guess}".strip(), icons[role])
            explained = _hierarchy(case, name)
            self.show_remarks(name, explained, tree if explained else QIcon())
        self.detach.setEnabled(bool(case.settings.branches))


def _marks(case: AuditCase) -> object:
    return roles_in(case.settings), list(case.settings.branches), case.hierarchy_files


def _hierarchy(case: AuditCase, name: str) -> str:
    if name in case.hierarchy_files:
        return _("Its labels are explained by {file}.").format(file=case.hierarchy_files[name].name)
    return _("Its labels are explained by the release's hierarchy.") if name in case.settings.branches else ""
