"""The field that states the question of a total. It offers names of columns, and never their values."""

from enum import Enum, auto

from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.gui.budget import terms
from workbench.gui.budget.fields import BudgetFields, add_row, number_box, typed_number
from workbench.gui.shell import glossary
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import row_of
from workbench.gui.workspaces.partners import fields
from workbench.partners.totals.question import MOST_DECIMALS, USUAL_DECIMALS, TotalQuestion
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import RowFilter, Statistic
from workbench.project.settings.statistics import Domain


class TotalKind(Enum):
    ROWS = auto()
    VALUES = auto()
    SUM = auto()
    CATEGORIES = auto()
    BANDS = auto()


_ADDED = {
    TotalKind.ROWS: (Statistic.COUNT, _("Count of rows")),
    TotalKind.VALUES: (Statistic.COUNT, _("Count of rows with a value in a column")),
    TotalKind.SUM: (Statistic.SUM, _("Sum of a column")),
    TotalKind.CATEGORIES: (Statistic.HISTOGRAM, _("Count in each category (histogram)")),
    TotalKind.BANDS: (Statistic.HISTOGRAM, _("Count in each band of numbers (histogram)")),
}


class QuestionField(fields.StepField):
    def __init__(self, context: fields.FieldContext) -> None:
        self._context, form, about = context, context.form, _("What the sites add up.")
        self._names: list[str] = []
        options = [(added, name, "") for added, (_statistic, name) in _ADDED.items()]
        self.control = self.what = ChoiceBox(_("Add up"), about, options).shrinkable()
        self.what.set_value(TotalKind.ROWS)
        self.column = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.column.setCompleter(None)  # type: ignore[arg-type]
        self.column.setSizeAdjustPolicy(self.what.sizeAdjustPolicy())
        self.categories = fields.lines_box(_("One value a line"), 3)
        self.low, self.high = number_box(None, _("Lowest")), number_box(None, _("Highest"))
        self.low.setAccessibleName(_("Lowest"))
        self.high.setAccessibleName(_("Highest"))
        self.band = number_box(None, _("Automatic"))
        self.decimals = QSpinBox(maximum=MOST_DECIMALS, value=USUAL_DECIMALS)
        self.decimals.setMaximumWidth(90)
        self.where = fields.lines_box(_("Optional. One filter a line, such as age>=65 or sex=F"), 2)
        self.noisy = fields.tick(
            _("Add noise, with differential privacy"),
            _("Each site then needs a project with a budget. An exact total can give away a rare person."),
        )
        self.amount = BudgetFields("ε", Budget.of(0.5), with_delta=False)
        bounds, public = (
            row_of((self.low, 1), (self.high, 1)),
            _("Every site sees this, so do not take it from the data."),
        )
        add_row(form, _("Add up"), about, self.what)
        add_row(form, _("Column"), _("A site with another name for it chooses its own."), self.column)
        add_row(form, _("Categories"), f"{terms.CATEGORIES} {public}", self.categories)
        add_row(form, _("Bounds"), f"{terms.BOUNDS} {public}", bounds)
        add_row(form, _("Band width"), _("How wide each band is."), self.band)
        add_row(form, _("Decimals"), _("The decimals of a sum."), self.decimals)
        add_row(form, _("Only rows where"), terms.FILTER, self.where)
        form.addRow("", self.noisy)
        add_row(form, _("Each site spends"), glossary.EPSILON, self.amount)
        self._needed_by: dict[QWidget, set[TotalKind]] = {
            self.column: set(TotalKind) - {TotalKind.ROWS},
            self.categories: {TotalKind.CATEGORIES},
            bounds: {TotalKind.SUM, TotalKind.BANDS},
            self.band: {TotalKind.BANDS},
            self.decimals: {TotalKind.SUM},
        }
        self.what.chosen.connect(lambda: self.refresh())
        self.noisy.toggled.connect(lambda: self.refresh())

    @property
    def _added(self) -> TotalKind:
        return list(_ADDED)[self.what.currentIndex()]

    def refresh(self) -> None:
        table, form = self._context.sources.table, self._context.form
        if (names := list(table.names) if table else []) != self._names:
            self._names, typed = names, self.column.currentText()
            self.column.clear()
            self.column.addItems(names)
            self.column.setEditText(typed)
        for row, kinds in self._needed_by.items():
            form.setRowVisible(row, self._added in kinds)
        form.setRowVisible(self.amount, self.noisy.isChecked())

    def arguments(self) -> fields.Arguments:
        added = self._added
        column = None if added is TotalKind.ROWS else self.column.currentText()
        if column == "":
            raise InputError(_("Type the name of the column to ask about."))
        domain = Domain(
            self._bounds() if added in (TotalKind.SUM, TotalKind.BANDS) else None,
            (tuple(fields.lines_of(self.categories)) or None) if added is TotalKind.CATEGORIES else None,
            typed_number(self.band.text()) if added is TotalKind.BANDS else None,
        )
        where = tuple(map(RowFilter.parse, fields.lines_of(self.where)))
        epsilon = float(self.amount.value().epsilon) if self.noisy.isChecked() else None
        return {
            "question": TotalQuestion(_ADDED[added][0], column, where, domain, self.decimals.value(), epsilon)
        }

    def _bounds(self) -> tuple[float, float] | None:
        low, high = typed_number(self.low.text()), typed_number(self.high.text())
        if (low is None) != (high is None):
            raise InputError(_("Give both bounds, or neither."))
        return None if low is None or high is None else (low, high)
