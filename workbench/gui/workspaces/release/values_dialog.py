"""How one column's values are read: which are missing, and whether spellings are merged."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QPlainTextEdit, QSpinBox, QWidget

from workbench.core.i18n.translation import _, quoted
from workbench.data.sources.tidying import tidy_text
from workbench.data.values.type_inference import LAST_YEARS
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.dialogs import FormDialog

_DECIMALS = {None: _("As detected")} | glossary.DECIMAL_MARKS
_DATE_ORDERS = {None: _("As detected")} | glossary.DATE_ORDERS


class ValuesDialog(FormDialog):
    topic = "data-files.md#values"

    def __init__(self, parent: QWidget, document: Document, name: str) -> None:
        introduction = _(
            "These apply while {name} is a quasi-identifier or sensitive. "
            "A missing value is released blank, and adds nothing to ℓ."
        )
        super().__init__(
            parent, _("Missing values and spellings"), introduction.format(name=quoted(name)), _("Apply")
        )
        self._document, self._name = document, name
        reading = document.settings.column(name).reading
        self.missing = QPlainTextEdit(
            tabChangesFocus=True, placeholderText=_("One value a line, such as ? or 999")
        )
        self.missing.setPlainText("\n".join(reading.missing))
        self.missing.setMaximumHeight(90)
        self.not_missing = QPlainTextEdit(
            tabChangesFocus=True, placeholderText=_("Marks such as NA or - that are real sensitive values")
        )
        self.not_missing.setPlainText("\n".join(reading.not_missing))
        self.not_missing.setMaximumHeight(50)
        self.merge = QCheckBox(_("Merge spellings of one value (Male, male; 30, 30.0)"))
        self.merge.setChecked(reading.merge_spellings)
        self.decimal, self.date_order = QComboBox(), QComboBox()
        self.decimal.addItems(list(_DECIMALS.values()))
        self.decimal.setCurrentText(_DECIMALS[reading.decimal])
        self.date_order.addItems(list(_DATE_ORDERS.values()))
        self.date_order.setCurrentText(_DATE_ORDERS[reading.date_order])
        # The lowest value stands for the default rule.
        self.last_year = QSpinBox(minimum=LAST_YEARS[0] - 1, maximum=LAST_YEARS[-1])
        self.last_year.setSpecialValueText(_("Today"))
        self.last_year.setValue(reading.last_year or self.last_year.minimum())
        self.form.addRow(_("&Missing:"), self.missing)
        self.form.addRow(_("&Not missing:"), self.not_missing)
        self.form.addRow("", self.merge)
        self.form.addRow(_("&Decimal mark:"), self.decimal)
        self.form.addRow(_("Date &order:"), self.date_order)
        self.form.addRow(_("&Two-digit years end:"), self.last_year)
        self.accepted.connect(self._apply)

    def _apply(self) -> None:
        settings = self._document.settings
        reading = replace(
            settings.column(self._name).reading,
            missing=_values(self.missing),
            not_missing=_values(self.not_missing),
            merge_spellings=self.merge.isChecked(),
            decimal=list(_DECIMALS)[self.decimal.currentIndex()],
            date_order=list(_DATE_ORDERS)[self.date_order.currentIndex()],
            last_year=self.last_year.value() if self.last_year.value() in LAST_YEARS else None,
        )
        self._document.change(settings.with_columns([self._name], reading=reading))


def _values(box: QPlainTextEdit) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy_text, box.toPlainText().splitlines()))))
