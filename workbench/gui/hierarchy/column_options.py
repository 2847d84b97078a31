"""The options of the tree's column: level limits, weight, averaging, coding, and the way to a transform."""

from decimal import Decimal
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QToolButton, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Notice, Severity
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions, detect_type
from workbench.gui.hierarchy import wording
from workbench.gui.hierarchy.level_limits import LevelLimitCommands
from workbench.gui.hierarchy.transform_dialog import TransformDialog
from workbench.gui.hierarchy.words_dialog import WordsDialog
from workbench.gui.jobs import JobRunner
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import paint_control_background
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import column_of, hbox, row_of, vbox
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.slider_box import SliderBox
from workbench.gui.widgets.text import Label, tooltip
from workbench.hierarchy.edges import read_typed, shown
from workbench.privacy.roles import Role
from workbench.transforms.microaggregation import Aggregate, ClassAverage
from workbench.transforms.top_bottom_coding import TopBottomCoding

_WEIGHTS = (0.1, 0.2, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10)


class ColumnOptionsForm(QWidget):
    topic = "hierarchies.md#a-columns-options"

    def __init__(self, document: Document, limits: LevelLimitCommands) -> None:
        super().__init__()
        self._document, self._limits = document, limits
        self._name = ""
        self._shown: tuple[str, TopBottomCoding] | None = None
        self.lowest = ChoiceBox(_("Lowest level"), glossary.LOWEST).shrinkable()
        self.highest = ChoiceBox(_("Highest level"), glossary.HIGHEST).shrinkable()
        self.lowest.chosen.connect(limits.set_lowest)
        self.highest.chosen.connect(limits.set_highest)
        self.weight = SliderBox(_("Weight"), glossary.WEIGHT, _WEIGHTS, (1e-9, 1e9), start=1, one_row=True)
        self.weight.edited.connect(lambda weight: self._change(f"weight of {self._name}", weight=weight))
        self.fix_all = QToolButton()
        self.fix_all.setDefaultAction(limits.fix_all)
        self.aggregate = ChoiceBox(_("Release as"), glossary.AGGREGATE, glossary.AGGREGATES)
        self.aggregate.chosen.connect(self._set_aggregate)
        self.bottom = self._make_limit_box(_("Bottom coding"), glossary.BOTTOM_CODING)
        self.top = self._make_limit_box(_("Top coding"), glossary.TOP_CODING)
        self.problem = NoticeBar(narrow=True, closable=True)

        self._levels = _row(Label(_("Levels")), self.lowest, Label(_("to")), self.highest)
        self._weight = _row(self.weight, self.fix_all)
        self._aggregate = _row(Label(_("Release as")), self.aggregate)
        self._coding = _row(Label(_("Merge all below")), self.bottom, Label(_("and all from")), self.top)
        vbox(
            self._levels,
            self._weight,
            self._aggregate,
            self._coding,
            self.problem,
            on=self,
            margins=(5, 4, 5, 4),
            spacing=3,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_control_background(self)

    def show_column(self, name: str, kind: ValueType) -> None:
        self._name, column, hierarchy = name, self._document.settings.column(name), self._limits.hierarchy
        quasi, numbers = column.role is Role.QUASI, kind is ValueType.NUMBER
        self._levels.setVisible(quasi)
        self._weight.setVisible(quasi)
        self._aggregate.setVisible(quasi and (numbers or column.aggregate is not None))
        self._coding.setVisible(numbers or bool(column.top_bottom))
        self._levels.setEnabled(hierarchy is not None)
        if hierarchy:
            coded = self._limits.coded() or hierarchy
            names = [labelled(str(level), coded.level_name(level)) for level in range(hierarchy.top)]
            names.append(_("{level}: hidden").format(level=hierarchy.top))
            allowed = column.limits.allowed(hierarchy.top)
            for choice, level in ((self.lowest, allowed[0]), (self.highest, allowed[-1])):
                choice.set_options([(position, text, text) for position, text in enumerate(names)])
                choice.set_value(level)
        self.weight.set_value(column.weight)
        self.aggregate.set_value(column.aggregate)
        if self._shown != (name, column.top_bottom):
            self.problem.hide()
            self._show_coding()

    def _make_limit_box(self, name: str, explanation: str) -> QLineEdit:
        box = QLineEdit(placeholderText=_("none"))
        box.setAccessibleName(name)
        box.setAccessibleDescription(explanation)
        box.setToolTip(tooltip(explanation))
        # Every keystroke is applied at once, so that an export never uses a value that has been typed over.
        box.textEdited.connect(self._edit_coding)
        box.editingFinished.connect(self._show_coding)
        return box

    def _show_coding(self) -> None:
        coding = self._document.settings.column(self._name).top_bottom
        self._shown = self._name, coding
        for box, end in ((self.bottom, coding.bottom), (self.top, coding.top)):
            box.setText("" if end is None else shown(end))

    def _edit_coding(self) -> None:
        try:
            coding = TopBottomCoding(_number(self.bottom), _number(self.top))
        except InputError as error:
            self.problem.show_notice(Notice(_("Not applied. {reason}").format(reason=error), Severity.ERROR))
            return
        self.problem.hide()
        self._shown = self._name, coding
        self._document.change(
            self._document.settings.with_transform(self._name, coding), f"coding of {self._name}"
        )

    def _set_aggregate(self, figure: Aggregate | None) -> None:
        settings = self._document.settings.without_transforms(self._name, ClassAverage)
        self._document.change(
            settings.with_transform(self._name, ClassAverage(figure)) if figure else settings
        )

    def _change(self, gesture: str | None = None, **changes: Any) -> None:
        self._document.change(self._document.settings.with_columns([self._name], **changes), gesture)


def _number(box: QLineEdit) -> Decimal | None:
    return read_typed(box.text()) if box.text().strip() else None


def _row(*parts: QWidget) -> QWidget:
    return row_of(*((part, 0 if isinstance(part, Label | QToolButton) else 1) for part in parts))


class ColumnOptions(QWidget):
    # Emitted with whether the form is shown.
    expanded = Signal(bool)

    def __init__(self, document: Document, limits: LevelLimitCommands, header: QHBoxLayout) -> None:
        super().__init__()
        self._document, self._limits = document, limits
        self._name = ""
        self._typed: tuple[str, ParseOptions] | None = None
        self._kind = ValueType.TEXT
        self._jobs = JobRunner(self)
        self.form: ColumnOptionsForm | None = None
        self.toggle = QAction(_("Option&s of this column"), self, checkable=True, iconText=_("Options"))
        self.toggle.setShortcut(QKeySequence("Ctrl+L"))
        self.toggle.setToolTip(tooltip(glossary.COLUMN_OPTIONS))
        self.toggle.toggled.connect(self._toggled)
        self.button = QToolButton()
        self.button.setDefaultAction(self.toggle)
        header.addWidget(self.button)
        self.summary = Label(bold=True, wrap=True)
        self.protect = QAction(_("Pr&otect values…"), self, iconText=_("Protect values…"), enabled=False)
        self.protect.setShortcut(QKeySequence("Ctrl+J"))
        self.protect.setToolTip(tooltip(glossary.PROTECT))
        self.protect.triggered.connect(lambda: TransformDialog(self.window(), document, self._name).open())
        self.protect_button = QToolButton()
        self.protect_button.setDefaultAction(self.protect)
        self.review_words = QAction(_("Review &words…"), self, iconText=_("Review words…"), enabled=False)
        self.review_words.setToolTip(tooltip(_("See the texts with their masks, and keep or mask a word.")))
        self.review_words.triggered.connect(lambda: WordsDialog(self.window(), document, self._name).open())
        self.review_button = QToolButton()
        self.review_button.setDefaultAction(self.review_words)
        buttons = column_of(self.protect_button, self.review_button, spacing=3)
        self._layout = vbox(hbox((self.summary, 1), buttons), on=self, margins=0)

    def show_column(self, name: str) -> None:
        column = self._document.settings.column(name)
        self._name = name
        if column.shows_values and self._typed != (name, column.reading):
            self._typed, self._kind = (name, column.reading), ValueType.TEXT
            source = self._document.table.column(name)
            self._jobs.submit(lambda _cancel: detect_type(source, column.reading), self._take_type)
        has_options = column.role is Role.QUASI or (
            column.shows_values and (self._kind is ValueType.NUMBER or bool(column.top_bottom))
        )
        self.toggle.setEnabled(has_options)
        expanded = has_options and self.toggle.isChecked()
        if expanded and self.form is None:
            self.form = ColumnOptionsForm(self._document, self._limits)
            self._layout.addWidget(self.form)
        if self.form:
            self.form.show_column(name, self._kind)
            self.form.setVisible(expanded)
        summary = "" if expanded and not column.carried else wording.describe_options(column)
        summary = summary or (_("As recorded") if column.carried else "")
        self.summary.setText(summary)
        self.summary.setVisible(bool(summary))
        self.protect.setEnabled(column.carried)
        self.protect_button.setVisible(column.carried)
        self.review_words.setEnabled(self._document.settings.redaction(name) is not None)
        self.review_button.setVisible(self.review_words.isEnabled())
        self.setVisible(expanded or bool(summary))
        self.expanded.emit(expanded)

    def _take_type(self, kind: ValueType) -> None:
        self._kind = kind
        self.show_column(self._name)

    def _toggled(self, opened: bool) -> None:
        self.show_column(self._name)
        if opened and self.form:
            (self.form.lowest if self.form.lowest.isVisible() else self.form.bottom).setFocus()
