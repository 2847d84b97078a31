"""Dialogs that build a hierarchy from a rule, with a preview of what it does to the column."""

import re
from decimal import Decimal, InvalidOperation
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSpinBox, QWidget

from workbench.cancellation import Cancellation
from workbench.errors import InputError
from workbench.gui.jobs import JobRunner
from workbench.gui.theme import Tone
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.grid import Contents, Grid
from workbench.gui.widgets.notices import NoticeBar
from workbench.hierarchy.dates import Dates, Period
from workbench.hierarchy.intervals import Intervals
from workbench.hierarchy.levels import MOST_LEVELS, Hierarchy, Rule, build_hierarchy
from workbench.hierarchy.masks import LONGEST_PAD, Mask
from workbench.notices import Notice
from workbench.tables.interpretation import TypedColumn
from workbench.translation import _, number, quoted


class Builder(FormDialog):
    built = Signal(Rule)

    def __init__(self, parent: QWidget, column: TypedColumn, title: str, introduction: str) -> None:
        super().__init__(parent, title, introduction.format(name=quoted(column.name)), _("Build"))
        self._column = column
        self._jobs = JobRunner(self)
        self._jobs.failed.connect(self._refuse)
        self.problem = NoticeBar()
        self.preview = Grid(_("Preview"))
        self.preview.setFrameShape(Grid.Shape.StyledPanel)
        self.body.addWidget(self.problem)
        self.body.addWidget(self.preview, 1)
        self.resize(680, 400)
        self.finished.connect(self._jobs.cancel)

    def rule(self) -> Rule:
        raise NotImplementedError

    def accept(self) -> None:
        self.built.emit(self.rule())
        super().accept()

    def refresh(self) -> None:
        try:
            rule = self.rule()
        except InputError as error:
            self._jobs.cancel()
            self._refuse(error.notice())
            return
        self.confirm.setEnabled(True)
        self._jobs.submit(partial(_build, self._column, rule), self._show)

    def _refuse(self, problem: Notice) -> None:
        self.confirm.setEnabled(False)
        self.problem.show_notice(Notice(problem.text, problem.severity))
        self.preview.show_contents(Contents())

    def _show(self, hierarchy: Hierarchy) -> None:
        levels = hierarchy.levels
        header = [_("Value ({count})").format(count=number(levels[0].distinct))]
        header += [
            _("Level {level} ({count})").format(level=position, count=number(level.distinct))
            for position, level in enumerate(levels[1:], 1)
        ]
        self.problem.hide()
        self.preview.show_contents(
            Contents(
                header,
                hierarchy.column.distinct,
                lambda row, column: levels[column].text(row),
                lambda row: Tone.QUIET if row % 2 else None,
                dict.fromkeys(range(len(levels)), _("In brackets: the number of different labels.")),
            )
        )


class IntervalsBuilder(Builder):
    def __init__(self, parent: QWidget, column: TypedColumn, start: Intervals) -> None:
        introduction = _("Put {name} in ever wider bands. Each width must be a multiple of the one before.")
        super().__init__(parent, column, _("Hierarchy of intervals"), introduction)
        self.widths = QLineEdit(", ".join(f"{width:f}" for width in start.widths))
        self.widths.selectAll()
        self.widths.textChanged.connect(self.refresh)
        self.form.addRow(_("&Widths:"), self.widths)
        self.widths.setFocus()
        self.refresh()

    def rule(self) -> Rule:
        try:
            widths = [Decimal(text) for text in re.findall(r"[^,;\s]+", self.widths.text())]
        except InvalidOperation:
            raise InputError(
                _("Type numbers with commas between them, such as 5, 10, 20 or 0.5, 1.")
            ) from None
        return Intervals(tuple(widths))


class MaskBuilder(Builder):
    def __init__(self, parent: QWidget, column: TypedColumn, start: Mask) -> None:
        introduction = _("Hide the end of {name}, one more character at each level.")
        super().__init__(parent, column, _("Hierarchy by masking"), introduction)
        self.characters = QSpinBox(minimum=1, maximum=MOST_LEVELS - 2, value=start.characters)
        self.pad = QSpinBox(minimum=0, maximum=LONGEST_PAD, value=start.pad)
        self.pad.setSpecialValueText(_("No"))
        self.form.addRow(_("&Most characters to hide:"), self.characters)
        self.form.addRow(_("&Restore leading zeros, up to a length of:"), self.pad)
        for box in (self.characters, self.pad):
            box.setMaximumWidth(80)
            box.valueChanged.connect(self.refresh)
        self.characters.setFocus()
        self.characters.selectAll()
        self.refresh()

    def rule(self) -> Rule:
        return Mask(self.characters.value(), self.pad.value())


class DatesBuilder(Builder):
    def __init__(self, parent: QWidget, column: TypedColumn, start: Dates) -> None:
        super().__init__(parent, column, _("Hierarchy of dates"), _("Put {name} in ever longer periods."))
        self.periods = {period: QCheckBox(period.describe()) for period in Period}
        row = QHBoxLayout()
        for period, box in self.periods.items():
            box.setChecked(period in start.periods)
            box.toggled.connect(self.refresh)
            row.addWidget(box)
        row.addStretch()
        self.form.addRow(_("Periods:"), row)
        self.refresh()

    def rule(self) -> Rule:
        return Dates(tuple(period for period, box in self.periods.items() if box.isChecked()))


def _build(column: TypedColumn, rule: Rule, _cancel: Cancellation) -> Hierarchy:
    return build_hierarchy(column, rule)
