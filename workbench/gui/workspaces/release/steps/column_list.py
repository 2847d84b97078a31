"""The list that the second and third steps share: a table's columns in groups, with a find box."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidgetItem,
    QWidget,
)

from workbench.core.i18n.translation import _, labelled, number, one_line
from workbench.core.tasks import TaskContext
from workbench.data.table import DataTable
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.grid import AnyIndex
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.menu_list import MenuList
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.roles import role_icons
from workbench.privacy.roles import Role
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.answers import Answers, Outcome
from workbench.project.suggestions.profile import ColumnProfile, example_values
from workbench.project.suggestions.study_over_time import study_profiles
from workbench.transforms.days_since_first import DaysSinceFirst
from workbench.transforms.pseudonyms import Pseudonyms
from workbench.transforms.redaction import Redaction
from workbench.transforms.transform import Transform

# Every step's list starts with these, and ends with what becomes of the column.
NAME, LABEL, VALUES, HISTOGRAM = range(4)

_BARS = Qt.ItemDataRole.UserRole
_BAR_WIDTH = 5
_HISTOGRAM_WIDTH = 12 * _BAR_WIDTH + 16
_WIDEST = {NAME: 220, LABEL: 250}

# Each outcome's heading, and what it means for one column.
_WORDS = {
    Outcome.QUASI: (_("Outsiders could know these"), _("Quasi-identifier: made coarser")),
    Outcome.GUESSED: (_("Not sure: only you can tell"), _("Made coarser if it fits, or else left out")),
    Outcome.SENSITIVE: (_("Private"), _("Sensitive: released, checked for leaks")),
    Outcome.INSENSITIVE: (_("Neither known nor private"), _("Insensitive: released as it is")),
    Outcome.IDENTIFIER: (_("These name a person"), _("Identifier: dropped")),
    Outcome.UNDECIDED: (_("No role yet"), _("Undecided: not released")),
    Outcome.LEFT_OUT: (_("Not wanted"), _("Left out")),
}
_TRANSFORMED: dict[type[Transform], str] = {
    Pseudonyms: _("Identifier: becomes a pseudonym"),
    DaysSinceFirst: _("Days since the first event"),
    Redaction: _("Redacted: names and rare words masked"),
}


@dataclass(frozen=True)
class ColumnRow:
    profile: ColumnProfile
    label: str
    values: str
    # Its profile where the recipient may have a study over time, if the table is one.
    in_study: ColumnProfile | None = None


def column_rows(
    table: DataTable, settings: Settings, profiles: Sequence[ColumnProfile], cancel: TaskContext
) -> list[ColumnRow]:
    study = {profile.name: profile for profile in study_profiles(table, settings, profiles, cancel) or ()}
    return [
        ColumnRow(
            profile, one_line(column.label), "  ·  ".join(example_values(column)), study.get(column.name)
        )
        for profile, column in zip(profiles, table.columns, strict=True)
    ]


def offered_rows(rows: Sequence[ColumnRow], answers: Answers) -> list[ColumnRow]:
    """The rows with the suggestions that suit the recipient."""
    offered = answers.offered([row.profile for row in rows], [row.in_study for row in rows if row.in_study])
    return [replace(row, profile=profile) for row, profile in zip(rows, offered, strict=True)]


def check_state(ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked


class _HistogramPainter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: AnyIndex) -> None:
        super().paint(painter, option, index)
        counts, area = index.data(_BARS) or [], option.rect.adjusted(6, 4, 0, -3)
        selected = option.state & QStyle.StateFlag.State_Selected
        colour = option.palette.highlightedText().color() if selected else Tone.AFTER.colour
        for position, count in enumerate(counts):
            height = max(round(area.height() * count / max(counts)), 1) if count else 0
            painter.fillRect(
                area.left() + position * _BAR_WIDTH,
                area.bottom() + 1 - height,
                _BAR_WIDTH - 1,
                height,
                colour,
            )

    def sizeHint(self, option: QStyleOptionViewItem, index: AnyIndex) -> QSize:
        return QSize(_HISTOGRAM_WIDTH, option.fontMetrics.height() + 6)


class _List(MenuList):
    # Emitted with the space bar or Delete, which act on every selected row.
    key_pressed = Signal(Qt.Key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Delete) and not event.modifiers():
            self.key_pressed.emit(Qt.Key(event.key()))
        else:
            super().keyPressEvent(event)


class ColumnStep(QWidget):
    """Rows are grouped by their outcome when the step is entered, and stay in place while it is answered."""

    question: str
    advice: str

    def __init__(self, settings: Settings, own_header: Sequence[str], *, has_menu: bool) -> None:
        """The first of `own_header` follows the shared cells. With `has_menu`, the last cell opens a menu."""
        super().__init__()
        self.answers = Answers()
        self.rows: dict[str, ColumnRow] = {}
        self.items: dict[str, QTreeWidgetItem] = {}
        self.groups: dict[Outcome, QTreeWidgetItem] = {}
        self._settings, self._icons = settings, role_icons()
        header = _("Column"), _("Label"), _("Some values"), _("Spread"), *own_header, _("What becomes of it")
        self.outcome_cell = len(header) - 1
        self.list = _List(self.question, header, [self.outcome_cell] if has_menu else [])
        self.list.setIndentation(12)
        self.list.setItemsExpandable(False)
        self.list.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.list.setItemDelegateForColumn(HISTOGRAM, _HistogramPainter(self.list))
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(VALUES, QHeaderView.ResizeMode.Stretch)
        self.list.itemChanged.connect(self._box_clicked)
        self.list.key_pressed.connect(self._key_pressed)
        self.list.currentItemChanged.connect(self._describe)
        self.find_box = QLineEdit(placeholderText=_("Find (Ctrl+F)"), clearButtonEnabled=True)
        self.find_box.setAccessibleName(_("Find a column by its name, label or values"))
        self.find_box.setFixedWidth(220)
        self.find_box.textChanged.connect(self._filter)
        self.find_box.installEventFilter(self)
        QShortcut(QKeySequence("Ctrl+F"), self).activated.connect(self.find_box.setFocus)
        self.summary, self.detail = Label(bold=True, wrap=True), ElidedLabel(quiet=True)
        self.button_row = hbox(self.find_box, None)
        content = QWidget()
        vbox(self.button_row, (self.list, 1), self.detail, self.summary, on=content, margins=0)
        self._pages = ContentOrHint(content)
        self._pages.show_hint(_("Looking at the columns…"))
        vbox(self._pages, on=self, margins=0)

    def tick(self, cell: int, names: list[str], ticked: bool) -> Answers:
        """The answers once the boxes in `cell` of these columns are ticked or cleared."""
        raise NotImplementedError

    def boxes(self, profile: ColumnProfile) -> Mapping[int, Qt.CheckState]:
        """The state of each cell that has a box. The space bar works the first."""
        raise NotImplementedError

    def summarise(self) -> None:
        raise NotImplementedError

    def add_button(self, text: str, explanation: str, answer: Callable[[list[str]], Answers]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        button.setToolTip(tooltip(explanation))
        button.clicked.connect(lambda: self.change(answer(self.selected())))
        self.button_row.addWidget(button)
        return button

    def show_rows(self, rows: Iterable[ColumnRow]) -> None:
        self.rows = {row.profile.name: row for row in rows}
        outcomes = {name: self.answers.outcome(row.profile) for name, row in self.rows.items()}
        with QSignalBlocker(self.list):
            self.list.clear()
            self.items, self.groups = {}, {}
            for outcome in Outcome:
                if names := [name for name in outcomes if outcomes[name] is outcome]:
                    group = self.groups[outcome] = self._add_group(outcome, len(names))
                    self.items |= {name: self._add_row(group, self.rows[name]) for name in names}
        self.change(self.answers)
        self._size_cells()
        self._filter()
        self._pages.show_content()
        if self.items:
            self.list.setCurrentItem(next(iter(self.items.values())))

    def take_focus(self) -> None:
        self.list.setFocus()

    def selected(self) -> list[str]:
        """The selected columns that are in view. A selected heading stands for its whole group."""
        shown = ((name, item) for name, item in self.items.items() if not item.isHidden())
        return [name for name, item in shown if item.isSelected() or _group_of(item).isSelected()]

    def change(self, answers: Answers) -> None:
        self.answers = answers
        with QSignalBlocker(self.list):
            for name, item in self.items.items():
                profile = self.rows[name].profile
                for cell, state in self.boxes(profile).items():
                    item.setCheckState(cell, state)
                role = answers.choice(profile)
                item.setText(self.outcome_cell, self.outcome_words(profile))
                item.setIcon(self.outcome_cell, self._icons[role])
                item.setToolTip(self.outcome_cell, tooltip(glossary.ROLES[role]))
        self.summarise()

    def outcome_words(self, profile: ColumnProfile) -> str:
        role = self.answers.choice(profile)
        if role is Role.IDENTIFIER and (
            profile.shared_key or self._settings.column(profile.name).pseudonymised
        ):
            return _("Identifier: replaced by a pseudonym")
        if role is Role.QUASI and profile.name in self.answers.needed:
            return _("Made coarser, but spared first")
        if profile.transform and self.answers.choice(profile) in profile.transform.roles:
            return _TRANSFORMED.get(type(profile.transform), _WORDS[self.answers.outcome(profile)][1])
        return _WORDS[self.answers.outcome(profile)][1]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """In the find box, Enter and Down select what was found, and Esc clears the text."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() == Qt.Key.Key_Escape:
            self.find_box.clear()
        elif event.key() not in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            return False
        elif self.find_box.text() and (found := [i for i in self.items.values() if not i.isHidden()]):
            self.list.setCurrentItem(found[0])
            for item in found:
                item.setSelected(True)
        self.take_focus()
        return True

    def _add_group(self, outcome: Outcome, count: int) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self.list, [f"{_WORDS[outcome][0]} ({number(count)})"])
        font = group.font(NAME)
        font.setBold(True)
        group.setFont(NAME, font)
        group.setBackground(NAME, QColor(128, 128, 128, 36))  # translucent, to suit light and dark
        group.setFirstColumnSpanned(True)
        group.setExpanded(True)
        return group

    def _add_row(self, group: QTreeWidgetItem, row: ColumnRow) -> QTreeWidgetItem:
        texts = [row.profile.name, row.label, row.values]
        item = QTreeWidgetItem(group, texts)
        bars = row.profile.histogram
        spread = "\n".join(labelled(label, number(rows)) for label, rows in bars)
        item.setData(HISTOGRAM, _BARS, [rows for _label, rows in bars])
        item.setData(HISTOGRAM, Qt.ItemDataRole.AccessibleTextRole, spread)
        item.setData(NAME, Qt.ItemDataRole.AccessibleDescriptionRole, _about(row.profile))
        for cell, text in enumerate([*texts, spread]):
            item.setToolTip(cell, tooltip(text))
        return item

    def _size_cells(self) -> None:
        self.list.setColumnHidden(LABEL, not any(row.label for row in self.rows.values()))
        for cell in (NAME, LABEL, *range(HISTOGRAM, self.outcome_cell)):
            self.list.resizeColumnToContents(cell)
            self.list.setColumnWidth(cell, min(self.list.columnWidth(cell) + 10, _WIDEST.get(cell, 200)))
        widest = max(self.fontMetrics().horizontalAdvance(words) for _heading, words in _WORDS.values())
        self.list.setColumnWidth(self.outcome_cell, widest + 52)

    def _filter(self) -> None:
        sought = self.find_box.text().strip().casefold()
        for name, item in self.items.items():
            row = self.rows[name]
            item.setHidden(not any(sought in text.casefold() for text in (name, row.label, row.values)))
        in_view = [_group_of(item) for item in self.items.values() if not item.isHidden()]
        for group in self.groups.values():
            group.setHidden(not any(group is each for each in in_view))

    def _box_clicked(self, item: QTreeWidgetItem, cell: int) -> None:
        name, selected = item.text(NAME), self.selected()
        ticked = item.checkState(cell) is Qt.CheckState.Checked
        self.change(self.tick(cell, selected if name in selected else [name], ticked))

    def _key_pressed(self, key: Qt.Key) -> None:
        if not (names := self.selected()):
            return
        if key is Qt.Key.Key_Delete:
            out = all(self.answers.outcome(self.rows[name].profile) is Outcome.LEFT_OUT for name in names)
            self.change(self.answers.with_left_out(names, not out))
            return
        cell = min(self.boxes(self.rows[names[0]].profile))
        ticked = all(self.items[name].checkState(cell) is Qt.CheckState.Checked for name in names)
        self.change(self.tick(cell, names, not ticked))

    def _describe(self, item: QTreeWidgetItem | None) -> None:
        if item and item.parent():
            self.detail.setText(labelled(item.text(NAME), _about(self.rows[item.text(NAME)].profile)))
        else:
            self.detail.setText(_("With a heading selected, the keys and buttons act on its whole group."))


def _group_of(item: QTreeWidgetItem) -> QTreeWidgetItem:
    return item.parent() or item


def _about(profile: ColumnProfile) -> str:
    figures = _("{type}. Different values: {distinct}. Missing: {missing}.").format(
        type=glossary.TYPE_NAMES[profile.type],
        distinct=number(profile.distinct),
        missing=number(profile.missing),
    )
    return f"{figures} {profile.reason}"
