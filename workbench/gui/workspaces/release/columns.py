"""The release's columns, grouped by role, with what becomes of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QToolButton, QTreeWidgetItem

from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.result import AnonymizationResult
from workbench.core.i18n.translation import _, labelled, ngettext, number
from workbench.core.notices import Fix, Notice, Severity
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.gui.hierarchy.wording import describe_options, is_limited
from workbench.gui.jobs import JobRunner
from workbench.gui.shell import glossary
from workbench.gui.shell.columns_card import NAME, ROLE, TYPE, ColumnsCard
from workbench.gui.shell.document import Document
from workbench.gui.widgets.menu_list import OPENS_A_MENU
from workbench.gui.widgets.notices import LOOKS, NoticeBar
from workbench.gui.widgets.text import tooltip
from workbench.gui.widgets.theme import Tone, icon
from workbench.gui.workspaces.release.fates import GROUPS, fate_of, group_of
from workbench.gui.workspaces.release.pseudonyms import PseudonymsDialog
from workbench.gui.workspaces.release.roles import ROLE_LOOKS, role_icons
from workbench.gui.workspaces.release.steps.dialog import StepsDialog
from workbench.gui.workspaces.release.values_dialog import ValuesDialog
from workbench.privacy.roles import Role, RoleChoice
from workbench.project.settings.changes import PlainChange
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.column_settings import retagged, with_roles

_COLUMN = Qt.ItemDataRole.UserRole
# A longer group starts folded, so that those after it are in sight.
_MOST_UNFOLDED = 12
_TOO_COSTLY = _("Releasing it would cost the other columns too much detail. Give it a role if it is needed.")


class RoleAssigner(QObject):
    """Applies roles at once, and then the hierarchies and types that they suggest, which can take seconds."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        # Each column as it was just after tagging.
        self._awaiting: dict[str, ColumnSettings] = {}
        self._since = 0
        self._jobs = JobRunner(self)

    def tag(self, roles: Mapping[str, RoleChoice]) -> None:
        before = self._document.settings
        settings = retagged(before, roles, keep_pseudonyms=False)
        if not self._awaiting:
            self._since = self._document.steps
        self._document.change(settings)
        for name, role in roles.items():
            if role in (Role.QUASI, Role.SENSITIVE) and role is not before.column(name).role:
                self._awaiting[name] = settings.column(name)
        if self._awaiting:
            untagged = settings.with_columns(self._awaiting, role=None)
            wanted = {name: column.role for name, column in self._awaiting.items()}
            self._jobs.submit(partial(with_roles, untagged, self._document.table, wanted), self._complete)

    def _complete(self, suggested: Settings) -> None:
        """Applies the suggestions, except to columns that the user has changed since tagging them."""
        tagged, self._awaiting = self._awaiting, {}

        def completed(settings: Settings) -> Settings:
            untouched = {
                n: suggested.column(n) for n, column in tagged.items() if settings.column(n) == column
            }
            return replace(settings, columns={**settings.columns, **untouched})

        self._document.amend(completed, self._since)


class ReleaseColumns(ColumnsCard[RoleChoice]):
    topic = "suggestions.md"
    current_changed = Signal(str)
    # Emitted when the three steps have ended, and with them a fit of the hierarchies.
    fitted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(_("A column's role decides what happens to it in the release."), ROLE_LOOKS, Role)
        self._document = document
        self._shown: dict[str, ColumnSettings] = {}
        # Each column that has a leak: what it is, and whether it is accepted.
        self._leaks: dict[str, tuple[str, bool]] = {}
        self._role_assigner = RoleAssigner(document, self)
        self._result: AnonymizationResult | None = None
        self._fates: dict[str, str] = {}
        self._list_by_group()
        self.limited = NoticeBar()
        self.limited.fix_chosen.connect(document.apply)
        self.body.insertWidget(1, self.limited)

        self._fill_menu()
        suggest = QToolButton()
        suggest.setDefaultAction(self.suggest)
        self.find_box = QLineEdit(placeholderText=_("Find a column"), clearButtonEnabled=True)
        self.find_box.setAccessibleName(_("Find a column"))
        self.find_box.textChanged.connect(self._find)
        self.header.addWidget(self.find_box, 2)
        self.header.addWidget(suggest)
        self.list.currentItemChanged.connect(self._announce)
        document.changed.connect(self._follow)
        self._follow()

    def select_a_quasi_identifier(self) -> None:
        """Selects the quasi-identifier with the most values or, with none, another that has a hierarchy."""
        table, settings = self._document.table, self._document.settings
        quasi, sensitive = (settings.columns_with_role(r, table.names) for r in (Role.QUASI, Role.SENSITIVE))
        name = max(quasi, key=lambda n: table.column(n).distinct, default=(sensitive or table.names)[0])
        self.list.setCurrentItem(self.items[name])

    def show_release(self, result: AnonymizationResult | None) -> None:
        self._result = result
        for name, column in self._shown.items():
            self._show_fate(name, column)

    def mark_leaks(self, leaks: Sequence[Leak]) -> None:
        earlier, self._leaks = self._leaks, {}
        for leak in sorted(leaks, key=lambda leak: not leak.accepted):
            if leak.column in self.items:
                self._leaks[leak.column] = labelled(_("Leak"), leak.title), leak.accepted
        for name in earlier.keys() | self._leaks.keys():
            if earlier.get(name) != self._leaks.get(name):
                if name in self._leaks:
                    self._groups[group_of(self._shown[name])].setExpanded(True)
                self._show_options(name, self._document.settings.column(name))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and vars(self).get("_shown"):
            self._shown.clear()
            self._follow()

    def set_role(self, role: RoleChoice, names: list[str]) -> None:
        self._role_assigner.tag(dict.fromkeys(names, role))

    def set_type(self, kind: ValueType | None) -> None:
        settings = self._document.settings
        for name in self.selected():
            settings = settings.with_columns([name], reading=replace(self.parse_options(name), type=kind))
        self._document.change(settings)

    def parse_options(self, name: str) -> ParseOptions:
        return self._document.settings.column(name).reading

    def explain_type(self, options: ParseOptions) -> str:
        origin = _("Chosen by you.") if options.type else _("Detected from the values.")
        return f"{origin} {super().explain_type(options)}"

    def _list_by_group(self) -> None:
        self.list_columns(self._document.table)
        for name, item in self.items.items():
            item.setData(NAME, _COLUMN, name)
            # A survey's names are often mere numbers, which its labels then repeat.
            label = self._document.table.column(name).label
            first, _space, rest = label.partition(" ")
            label = rest if name.lower().startswith(first.rstrip(".").lower()) and "." in first else label
            item.setText(NAME, f"{name} · {label}" if label and label.lower() != name.lower() else name)
        self.list.invisibleRootItem().takeChildren()
        self._groups = {title: QTreeWidgetItem(self.list) for title in GROUPS}
        bold = self.list.font()
        bold.setBold(True)
        for group in self._groups.values():
            group.setFlags(Qt.ItemFlag.ItemIsEnabled)
            group.setFirstColumnSpanned(True)
            group.setFont(NAME, bold)
        self.list.setRootIsDecorated(True)
        self.list.setIndentation(11)
        self.list.setHeaderHidden(True)
        self.list.setColumnHidden(TYPE, True)
        if any(column.label for column in self._document.table.columns):
            self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        widest = max(
            self.fontMetrics().horizontalAdvance(text + OPENS_A_MENU)
            for text in (_("choose a role"), _("partly grouped"), glossary.ROLE_NAMES[Role.QUASI])
        )
        self.list.header().resizeSection(ROLE, widest + 30)

    def _regroup(self) -> None:
        """Moves each column to its role's group, and keeps the selection."""
        members: dict[str, list[QTreeWidgetItem]] = {title: [] for title in GROUPS}
        for name, item in self.items.items():
            members[group_of(self._shown[name])].append(item)
        if all(item.parent() is self._groups[title] for title, items in members.items() for item in items):
            return
        current, selected = self.list.currentItem(), self.list.selectedItems()
        with QSignalBlocker(self.list):
            before = {title: len(group.takeChildren()) for title, group in self._groups.items()}
            for position, (title, items) in enumerate(each for each in members.items() if each[1]):
                group = self._groups[title]
                group.addChildren(items)
                group.setText(NAME, f"{title} ({number(len(items))})")
                if not before[title] or abs(len(items) - before[title]) > _MOST_UNFOLDED:
                    group.setExpanded(not position or len(items) <= _MOST_UNFOLDED)
            if current:
                self.list.setCurrentItem(current)
            for item in selected:
                item.setSelected(True)
        self._find()

    def _find(self) -> None:
        wanted = self.find_box.text().strip().casefold()
        for item in self.items.values():
            item.setHidden(wanted not in item.text(NAME).casefold())
        found = [item.parent() for item in self.items.values() if not item.isHidden()]
        for group in self._groups.values():
            group.setHidden(not any(each is group for each in found))
            if wanted:
                group.setExpanded(True)

    def _announce(self, item: QTreeWidgetItem | None) -> None:
        if item and (name := item.data(NAME, _COLUMN)) is not None:
            self.current_changed.emit(name)

    def _fill_menu(self) -> None:
        menu = self.menu
        self.pseudonyms = menu.addAction(ROLE_LOOKS[Role.IDENTIFIER].icon(), _("&Pseudonym…"))
        self.pseudonyms.setToolTip(tooltip(glossary.PSEUDONYM))
        self.pseudonyms.triggered.connect(self._ask_pseudonyms)
        menu.addSeparator()
        self.suggest = menu.addAction(_("Three questions, with &suggested answers…"))
        self.suggest.setIconText(_("Suggest…"))
        self.suggest.setShortcut("Ctrl+R")
        self.suggest.triggered.connect(self._suggest)
        menu.addMenu(self.type_menu)
        self.values_action = menu.addAction(_("&Missing values and spellings…"))
        self.values_action.triggered.connect(self._edit_values)

    def _suggest(self) -> None:
        dialog = StepsDialog(self.window(), self._document)
        dialog.accepted.connect(self.select_a_quasi_identifier)
        dialog.accepted.connect(self.fitted)
        dialog.open()

    def _ask_pseudonyms(self) -> None:
        if names := self.selected():
            PseudonymsDialog(self, self._document, names).open()

    def _edit_values(self) -> None:
        if (item := self.list.currentItem()) and (name := item.data(NAME, _COLUMN)) is not None:
            ValuesDialog(self, self._document, name).open()

    def _follow(self) -> None:
        settings = self._document.settings
        changed = [name for name in self.items if self._shown.get(name) != settings.column(name)]
        if not changed:
            return
        icons = role_icons()
        for name in changed:
            column = self._shown[name] = settings.column(name)
            role = _("Pseudonym") if column.pseudonymised else glossary.ROLE_NAMES[column.choice]
            meaning = glossary.PSEUDONYM if column.pseudonymised else glossary.ROLES[column.choice]
            meaning = _TOO_COSTLY if column.did_not_fit and column.choice is None else meaning
            self.items[name].setIcon(ROLE, icons[column.choice])
            self.items[name].setToolTip(ROLE, tooltip(labelled(role, meaning)))
            self._show_fate(name, column)
            self._show_options(name, column)
        self._show_limited()
        self._regroup()
        self.detect_types()

    def _show_fate(self, name: str, column: ColumnSettings) -> None:
        if (fate := fate_of(name, column, self._result)) != self._fates.get(name):
            self._fates[name] = fate
            self.items[name].setText(ROLE, fate + OPENS_A_MENU)

    def _show_options(self, name: str, column: ColumnSettings) -> None:
        options = describe_options(column)
        leak, accepted = self._leaks.get(name, ("", False))
        if leak:
            mark = icon(*LOOKS[Severity.WARNING if accepted else Severity.ERROR][:2])
        else:
            mark = icon("pin", Tone.INFO) if is_limited(column) else QIcon()
        self.show_remarks(name, "\n".join(filter(None, (leak, options))), mark)

    def _show_limited(self) -> None:
        if count := sum(map(is_limited, self._shown.values())):
            text = ngettext("Limits on {count} column", "Limits on {count} columns", count)
            notice = Notice(
                text.format(count=number(count)),
                fixes=(Fix(_("Lift all limits"), PlainChange.LIFT_LEVEL_LIMITS),),
            )
            self.limited.show_notice(notice, ("pin", Tone.INFO, _("Level limits")))
        else:
            self.limited.hide()
