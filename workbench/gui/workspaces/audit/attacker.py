"""What the attacker holds, and what share of the population the file is."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy, QToolButton

from workbench.core.i18n.translation import _, number
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import FormCard
from workbench.gui.widgets.slider_box import SliderBox
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import icon
from workbench.gui.workspaces.audit.case import AuditDocument

# The name and explanation of each table, keyed by the field of `AuditCase` that holds it.
OTHER_TABLES = {
    "outside": (_("Outside file"), glossary.OUTSIDE),
    "population": (_("Population table"), glossary.POPULATION),
    "earlier": (_("Earlier release"), glossary.EARLIER),
    "original": (_("Original, if synthetic"), glossary.ORIGINAL),
    "holdout": (_("Holdout"), glossary.HOLDOUT),
}
_PERCENT_STOPS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, *range(10, 101, 10))


class AttackerCard(FormCard):
    topic = "audit.md#linkage"
    # Emitted with a key of `OTHER_TABLES`.
    table_wanted = Signal(str)

    def __init__(self, document: AuditDocument) -> None:
        super().__init__(_("What the attacker holds"), glossary.ATTACKER)
        self._document = document
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.names: dict[str, ElidedLabel] = {}
        self.choose: dict[str, QPushButton] = {}
        self.labels: dict[str, Label] = {}
        self.clear: dict[str, QToolButton] = {}
        grid = QGridLayout()
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        for row, (kind, (title, explanation)) in enumerate(OTHER_TABLES.items()):
            label, self.names[kind] = Label(title), ElidedLabel(quiet=True)
            self.labels[kind] = label
            choose = self.choose[kind] = QPushButton(_("Choose…"))
            choose.setAccessibleName(_("{table}: choose").format(table=title))
            choose.clicked.connect(partial(self.table_wanted.emit, kind))
            clear = self.clear[kind] = QToolButton(autoRaise=True)
            clear.setIcon(icon("close"))
            clear.setAccessibleName(_("{table}: clear").format(table=title))
            clear.setToolTip(tooltip(_("Audit without this file.")))
            clear.clicked.connect(partial(self._clear, kind))
            for part in (label, choose):
                part.setToolTip(tooltip(explanation))
            grid.addWidget(label, row, 0)
            grid.addWidget(self.names[kind], row, 1, 1, 2)
            grid.addWidget(choose, row, 2, 1, 2)
            grid.addWidget(clear, row, 3)
            self.names[kind].setMinimumHeight(choose.sizeHint().height())
        self.fraction = SliderBox(
            _("Sampling fraction"),
            glossary.SAMPLING_FRACTION,
            _PERCENT_STOPS,
            (0.000001, 100),
            start=1,
            optional=True,
            suffix=" %",
            one_row=True,
        )
        self.fraction.edited.connect(self._set_fraction)
        self.body.addLayout(grid)
        self.body.addWidget(self.fraction)
        document.changed.connect(self._follow)
        self._follow()

    def ask_fraction(self) -> None:
        if self.fraction.switch:
            self.fraction.switch.setChecked(True)
        self.fraction.box.setFocus()
        self.fraction.box.selectAll()

    def _clear(self, kind: str) -> None:
        cleared: dict[str, Any] = {kind: None} | ({"holdout": None} if kind == "original" else {})
        self._document.change(replace(self._document.case, **cleared))
        self.choose[kind].setFocus()

    def _set_fraction(self, percent: float | None) -> None:
        fraction = percent and round(percent / 100, 12)
        self._document.change_settings("fraction", sampling_fraction=fraction)

    def _follow(self) -> None:
        case = self._document.case
        for kind, name in self.names.items():
            table = getattr(case, kind)
            name.setText(table.origin.name if table else "")
            about = _("{file}\nRows: {rows}")
            name.explain(about.format(file=table.origin.name, rows=number(table.rows)) if table else "")
            # A synthetic table is set against its original alone, and only that can have a holdout.
            if case.original:
                offered = kind in ("original", "holdout")
            elif case.settings.count:
                # A table of counts is judged alone.
                offered = table is not None
            else:
                offered = kind != "holdout" and not (kind == "original" and case.result)
            for part in (self.labels[kind], name):
                part.setVisible(offered)
            self.choose[kind].setVisible(offered and table is None)
            self.clear[kind].setVisible(offered and table is not None)
        self.title.setText(_("The real people") if case.original else _("What the attacker holds"))
        self.labels["original"].setText(_("Original") if case.original else OTHER_TABLES["original"][0])
        self.fraction.setVisible(not (case.original or case.settings.count))
        self.setHidden(all(label.isHidden() for label in self.labels.values()))
        fraction = case.settings.sampling_fraction
        self.fraction.set_value(fraction and round(100 * fraction, 9))
