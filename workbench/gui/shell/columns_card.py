"""The list of a table's columns, where each gets a role and a type. Release and Audit supply the roles."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QIcon, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMenu, QSizePolicy, QToolButton, QTreeWidgetItem

from workbench.core.i18n.translation import _, number
from workbench.core.tasks import TaskContext
from workbench.data.table import Column, DataTable
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions, detect_type
from workbench.gui.jobs import JobRunner
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.menu_list import OPENS_A_MENU, MenuList
from workbench.gui.widgets.text import tooltip
from workbench.gui.widgets.theme import Tone, icon

NAME, ROLE, TYPE = range(3)

RoleKey = TypeVar("RoleKey")


@dataclass(frozen=True)
class RoleLook:
    name: str
    explanation: str
    shortcut: str
    icon_name: str
    tone: Tone

    def icon(self) -> QIcon:
        return icon(self.icon_name, self.tone)


def add_role_actions(
    menu: QMenu, roles: Mapping[RoleKey, RoleLook], choose: Callable[[RoleKey], None]
) -> dict[RoleKey, QAction]:
    actions = {}
    for role, look in roles.items():
        action = actions[role] = menu.addAction(look.icon(), look.name)
        action.setShortcut(look.shortcut)
        action.setToolTip(tooltip(look.explanation))
        action.triggered.connect(lambda _checked=False, role=role: choose(role))
    return actions


class ColumnsCard(Card, Generic[RoleKey]):
    def __init__(
        self, explanation: str, roles: Mapping[RoleKey, RoleLook], with_buttons: Iterable[RoleKey]
    ) -> None:
        """The subclass adds its own entries to `menu`, and `type_menu` among them."""
        super().__init__(_("Columns"), explanation)
        self.items: dict[str, QTreeWidgetItem] = {}
        # The options under which each column's type was last detected.
        self._typed: dict[str, ParseOptions] = {}
        self._type_jobs = JobRunner(self)
        self.list = self._make_list(roles.values())

        self.menu = QMenu(_("&Column"), self, toolTipsVisible=True)
        self.role_actions = add_role_actions(
            self.menu, roles, lambda role: self.set_role(role, self.selected())
        )
        self.type_menu = QMenu(_("&Type"), self.menu)
        self.type_menu.aboutToShow.connect(self._mark_type)
        self.type_actions: dict[ValueType | None, QAction] = {}
        for kind, name in (*glossary.TYPE_NAMES.items(), (None, _("As detected"))):
            self.type_actions[kind] = self.type_menu.addAction(name)
            self.type_actions[kind].setCheckable(True)
            self.type_actions[kind].triggered.connect(partial(self.set_type, kind))

        self.buttons = {role: self._make_button(role, roles[role]) for role in with_buttons}
        self.button_row = hbox(*self.buttons.values(), spacing=3)
        self.body.addWidget(self.list, 1)
        self.body.addLayout(self.button_row)

    def set_role(self, role: RoleKey, names: list[str]) -> None:
        raise NotImplementedError

    def set_type(self, kind: ValueType | None) -> None:
        """Sets the type of the selected columns. None leaves it to detection."""
        raise NotImplementedError

    def parse_options(self, name: str) -> ParseOptions:
        raise NotImplementedError

    def explain_type(self, options: ParseOptions) -> str:
        return _("Codes written as numbers should be text, or t takes them for quantities.")

    def selected(self) -> list[str]:
        return [name for name, item in self.items.items() if item.isSelected()]

    def list_columns(self, table: DataTable) -> None:
        self.list.clear()
        self._table, self._typed = table, {}
        self.items = {name: QTreeWidgetItem(self.list, [name]) for name in table.names}

    def show_role(self, name: str, role_name: str, explanation: str, role_icon: QIcon) -> None:
        item = self.items[name]
        item.setText(ROLE, role_name + OPENS_A_MENU)
        item.setIcon(ROLE, role_icon)
        item.setToolTip(ROLE, tooltip(explanation))

    def show_remarks(self, name: str, remarks: str, mark: QIcon) -> None:
        item, count = self.items[name], number(self._table.column(name).distinct)
        about = _("{name}\nDifferent values: {count}").format(name=item.text(NAME), count=count)
        item.setToolTip(NAME, tooltip(f"{about}\n{remarks}".strip()))
        item.setData(NAME, Qt.ItemDataRole.AccessibleDescriptionRole, remarks)
        item.setIcon(NAME, mark)

    def detect_types(self) -> None:
        """Fills in, from the background, the type of each column whose options have changed."""
        every = ((column, self.parse_options(column.name)) for column in self._table.columns)
        untyped = [(column, options) for column, options in every if self._typed.get(column.name) != options]
        self._type_jobs.submit(partial(_detect_types, untyped), self._show_types)

    def _make_list(self, looks: Iterable[RoleLook]) -> MenuList:
        columns = MenuList(_("Columns"), [_("Name"), _("Role"), _("Type")], [ROLE, TYPE])
        columns.setFrameShape(MenuList.Shape.NoFrame)
        header, measure = columns.header(), columns.fontMetrics().horizontalAdvance
        header.setStretchLastSection(False)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(ROLE, max(measure(look.name + OPENS_A_MENU) for look in looks) + 34)
        header.resizeSection(TYPE, max(measure(n + OPENS_A_MENU) for n in glossary.TYPE_NAMES.values()) + 12)
        columns.menu_wanted.connect(self._pop_up)
        return columns

    def _make_button(self, role: RoleKey, look: RoleLook) -> QToolButton:
        button = QToolButton()
        button.setText(look.name)
        button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        keys = self.role_actions[role].shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        advice = _("Tags the selected columns ({keys}).").format(keys=keys)
        button.setToolTip(tooltip(f"{look.explanation} {advice}"))
        button.clicked.connect(self.role_actions[role].trigger)
        return button

    def _pop_up(self, column: int, position: QPoint) -> None:
        (self.type_menu if column == TYPE else self.menu).popup(position)

    def _mark_type(self) -> None:
        chosen = {self.parse_options(name).type for name in self.selected()}
        for kind, action in self.type_actions.items():
            action.setChecked(chosen == {kind})

    def _show_types(self, types: list[tuple[str, ParseOptions, ValueType]]) -> None:
        for name, options, kind in types:
            self._typed[name] = options
            self.items[name].setText(TYPE, glossary.TYPE_NAMES[kind] + OPENS_A_MENU)
            self.items[name].setToolTip(TYPE, tooltip(self.explain_type(options)))


def _detect_types(
    columns: list[tuple[Column, ParseOptions]], cancel: TaskContext
) -> list[tuple[str, ParseOptions, ValueType]]:
    return [
        (column.name, options, detect_type(column, options)) for column, options in cancel.between(columns)
    ]
