"""The card that edits the query. In Publish mode it uses only column names and public values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6 import QtWidgets
from PySide6.QtCore import Qt, Signal

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, clauses, one_line
from workbench.core.notices import Fix
from workbench.dp.domain import has_public_domain, missing_domains, queryable_columns
from workbench.gui.budget import terms
from workbench.gui.budget.domain_dialog import missing_domain_notice
from workbench.gui.budget.fields import add_row, number_box, typed_number
from workbench.gui.budget.state import StatisticsState
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import FormCard
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import row_of
from workbench.gui.widgets.notices import Command, NoticeBar
from workbench.gui.widgets.text import ElidedLabel, button_text, tooltip
from workbench.gui.widgets.theme import icon
from workbench.project.settings.query import RowFilter, Statistic
from workbench.project.settings.settings import Settings

_THRESHOLD = Fix(_("They are not public"), Command.USE_THRESHOLD)


class FilterDialog(FormDialog):
    chosen = Signal(RowFilter)

    def __init__(self, parent: QtWidgets.QWidget, settings: Settings, names: Sequence[str]) -> None:
        super().__init__(parent, _("Filter"), _("Keep the rows with some values, or in a range."), _("Add"))
        self._settings = settings
        self.column = ChoiceBox(_("Column"), terms.FILTER, [(n, one_line(n), "") for n in names]).shrinkable()
        self.categories = QtWidgets.QListWidget()
        self.values = QtWidgets.QPlainTextEdit(placeholderText=_("One value a line"), tabChangesFocus=True)
        self.low, self.high = number_box(None, _("No lower end")), number_box(None, _("No upper end"))
        add_row(self.form, _("Column"), terms.FILTER, self.column)
        add_row(self.form, _("Is one of"), _("Tick the public categories to keep."), self.categories)
        add_row(self.form, _("Is one of"), _("Type the values to keep. Case does not matter."), self.values)
        add_row(self.form, _("Or is at least"), _("The lowest number to keep."), self.low)
        add_row(self.form, _("and at most"), _("The highest number to keep."), self.high)
        self.problem = NoticeBar()
        self.body.addWidget(self.problem)
        self.column.chosen.connect(self._offer)
        self._offer(next((name for name in names if settings.column(name).shows_values), names[0]))
        self.column.setFocus()

    def accept(self) -> None:
        items = map(self.categories.item, range(self.categories.count()))
        ticked = [item.text() for item in items if item.checkState() is Qt.CheckState.Checked]
        typed = filter(None, map(str.strip, self.values.toPlainText().splitlines()))
        try:
            ends = typed_number(self.low.text()), typed_number(self.high.text())
            self.chosen.emit(RowFilter(self._name, (*ticked, *typed), *ends))
        except InputError as error:
            self.problem.show_notice(error.notice())
            return
        super().accept()

    def _offer(self, name: str) -> None:
        self._name, categories = name, self._settings.column(name).domain.categories or ()
        self.column.set_value(name)
        self.values.clear()
        self.categories.clear()
        for category in categories:
            QtWidgets.QListWidgetItem(category, self.categories).setCheckState(Qt.CheckState.Unchecked)
        self.form.setRowVisible(self.categories, bool(categories))
        self.form.setRowVisible(self.values, not categories)


class QuestionCard(FormCard):
    topic = "statistics.md#queries"
    fix_chosen = Signal(Fix)

    def __init__(self, document: Document, state: StatisticsState) -> None:
        super().__init__(_("Question"), terms.QUESTION)
        self._document, self._state = document, state
        kinds = [(statistic, *words) for statistic, words in terms.STATISTICS.items()]
        self.statistic = ChoiceBox(_("Statistic"), _("What is worked out."), kinds)
        self.column = ChoiceBox(_("Column"), _("The column that the question is about.")).shrinkable()
        self.group_by = ChoiceBox(_("Group by"), terms.GROUP_BY).shrinkable()
        self.thresholded = QtWidgets.QCheckBox(_("Its categories are not public"))
        self.thresholded.setToolTip(tooltip(terms.THRESHOLDED))
        self.filters = ElidedLabel()
        self.filter = QtWidgets.QPushButton(_("Change"))
        self.filter.setAccessibleName(_("Change the filters"))
        self.filter_menu = QtWidgets.QMenu(self.filter)
        self.filter.setMenu(self.filter_menu)
        filtering = row_of((self.filters, 1), self.filter)
        self._form = form = QtWidgets.QFormLayout(verticalSpacing=4)
        add_row(form, _("Statistic"), self.statistic.accessibleDescription(), self.statistic)
        add_row(form, _("Column"), self.column.accessibleDescription(), self.column)
        form.addRow("", self.thresholded)
        add_row(form, _("Group by"), terms.GROUP_BY, self.group_by)
        add_row(form, _("Filter"), terms.FILTER, filtering)
        self.need = NoticeBar(narrow=True)
        self.add = QtWidgets.QPushButton(icon("playlist-plus"), _("Add to my &list"))
        self.add.setToolTip(tooltip(terms.LIST))
        self.body.addLayout(form)
        self.body.addWidget(self.need)
        self.body.addWidget(self.add)

        self.statistic.chosen.connect(self._choose_statistic)
        self.column.chosen.connect(lambda name: self._ask(column=name, thresholded=False))
        self.group_by.chosen.connect(lambda name: self._ask(group_by=name))
        self.thresholded.clicked.connect(lambda ticked: self._ask(thresholded=ticked))
        self.need.fix_chosen.connect(self._apply_fix)
        self.add.clicked.connect(lambda: state.add(state.query))
        for signal in (document.changed, state.query_changed, state.mode_changed):
            signal.connect(self._show)
        self._show()

    def _ask(self, **changes: Any) -> None:
        self._state.ask(replace(self._state.query, **changes))

    def _choose_statistic(self, statistic: Statistic) -> None:
        settings, column = self._document.settings, self._state.query.column
        names = [*filter(None, [column]), *queryable_columns(settings, self._document.table.names)] or list(
            self._document.table.names
        )
        if statistic is Statistic.COUNT:
            column = None
        elif statistic is Statistic.HISTOGRAM:
            column = column or next((name for name in names if has_public_domain(settings, name)), names[0])
        else:
            column = self._column_of_numbers(names)
        self._ask(statistic=statistic, column=column, thresholded=False)

    def _column_of_numbers(self, names: list[str]) -> str:
        """A numeric column for a sum, mean or median: the first of `names`, if that is suitable."""
        settings = self._document.settings
        bounded = [name for name in names if settings.column(name).domain.bounds]
        likely = (name for name in names if not has_public_domain(settings, name))
        if self._state.exploring:
            likely = (name for name in likely if self._holds_numbers(name))
        guess = next(likely, None)
        if self._state.exploring and guess is not None and guess == self._state.query.column:
            return guess
        return bounded[0] if bounded else guess or names[0]

    def _holds_numbers(self, name: str) -> bool:
        try:
            return self._document.anonymizer.holds_numbers(self._document.settings, name)
        except InputError:
            return False  # the values do not fit their type, which a query on them reports

    def _apply_fix(self, fix: Fix) -> None:
        if fix == _THRESHOLD:
            self._ask(thresholded=True)
        else:
            self.fix_chosen.emit(fix)

    def _ask_filter(self) -> None:
        settings, names = self._document.settings, self._document.table.names
        dialog = FilterDialog(self, settings, queryable_columns(settings, names) or names)
        dialog.chosen.connect(lambda condition: self._ask(where=(*self._state.query.where, condition)))
        dialog.open()

    def _drop_filter(self, dropped: RowFilter) -> None:
        self._ask(where=tuple(condition for condition in self._state.query.where if condition != dropped))

    def _show(self) -> None:
        query, settings = self._state.query, self._document.settings
        columns = [
            (name, one_line(name), "") for name in queryable_columns(settings, self._document.table.names)
        ]
        whole = [(None, _("(whole rows)"), "")] if query.statistic is Statistic.COUNT else []
        self.column.set_options([*whole, *columns])
        self.group_by.set_options([(None, _("(no groups)"), ""), *columns])
        self.statistic.set_value(query.statistic)
        self.column.set_value(query.column)
        self.group_by.set_value(query.group_by)
        self.thresholded.setChecked(query.thresholded)
        histogram = query.statistic is Statistic.HISTOGRAM
        self._form.setRowVisible(self.thresholded, histogram)
        self.filters.setText(clauses(condition.describe() for condition in query.where) or _("All rows"))
        for action in self.filter_menu.actions():
            self.filter_menu.removeAction(action)
            action.deleteLater()
        self.filter_menu.addAction(_("&Add a filter…")).triggered.connect(self._ask_filter)
        for condition in query.where:
            text = _("Remove: {filter}").format(filter=button_text(condition.describe()))
            self.filter_menu.addAction(text).triggered.connect(partial(self._drop_filter, condition))
        self.need.hide()
        for name, bounds in missing_domains(settings, [] if self._state.exploring else [query]).items():
            own = histogram and name == query.column and name != query.group_by
            self.need.show_notice(missing_domain_notice(name, bounds, *[_THRESHOLD] * own))
