"""The list of findings, most severe first, and the file's summary figures."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QHeaderView, QSizePolicy, QToolButton, QTreeWidget, QTreeWidgetItem

from workbench.auditing.finding import NOT_EXAMINED, Finding
from workbench.core.i18n.translation import _, number, percent
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import Tone, icon
from workbench.pii.grades import Grade

GRADE, TITLE, RATE = range(3)
_LONGEST_TITLE = 50
GRADE_LOOKS = {
    Grade.IDENTIFIED: ("close-octagon", Tone.ERROR),
    Grade.EXPOSED: ("alert", Tone.WARNING),
    Grade.MEASURED: ("information-outline", Tone.INFO),
    Grade.NOTHING_FOUND: ("check-circle-outline", Tone.GOOD),
    Grade.NOT_TESTED: ("help-circle-outline", Tone.QUIET),
}


class FindingsCard(Card):
    chosen = Signal(Finding)

    def __init__(self) -> None:
        super().__init__(_("Findings"), glossary.FINDING)
        self.findings: Sequence[Finding] = ()
        # The finding that the user selected, kept when the order changes. If None, the first is shown.
        self._wanted: Finding | None = None
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setAccessibleName(_("Findings"))
        self.list.setFrameShape(QTreeWidget.Shape.NoFrame)
        self.list.setHeaderLabels([_("Result"), _("Examination"), _("Rate")])
        self.list.headerItem().setToolTip(RATE, tooltip(glossary.RATE))
        self.list.headerItem().setTextAlignment(RATE, Qt.AlignmentFlag.AlignRight)
        header, measure = self.list.header(), self.fontMetrics().horizontalAdvance
        header.setSectionsMovable(False)
        header.setStretchLastSection(False)
        header.setSectionResizeMode(TITLE, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(GRADE, max(measure(grade.word) for grade in Grade) + 30)
        header.resizeSection(RATE, measure(percent(0.9999)) + 8)
        self.list.currentItemChanged.connect(self._choose)
        self.untested = QToolButton(autoRaise=True)
        self.untested.setCheckable(True)
        self.untested.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.untested.setToolTip(tooltip(_("Show or hide the tests that lack a file or a column.")))
        self.untested.toggled.connect(self._fold)
        self.body.addWidget(self.list)
        self.body.addWidget(self.untested)

    def keep_choice(self) -> None:
        """Pins the finding in view, so that no other replaces it while the user edits its inputs."""
        if (position := self.list.currentIndex().row()) >= 0:
            self._wanted = self.findings[position]

    def forget_choice(self) -> None:
        self._wanted = None

    def show_findings(self, findings: Sequence[Finding]) -> None:
        self.findings = findings
        wanted = self._wanted
        alike = [p for p, finding in enumerate(findings) if wanted and finding.name == wanted.name]
        position = min(alike, key=lambda p: not wanted or findings[p].title != wanted.title, default=0)
        with QSignalBlocker(self.list):
            self.list.clear()
            for finding in findings:
                rate = "" if finding.rate is None else percent(finding.rate)
                item = QTreeWidgetItem(self.list, [finding.grade.word, finding.title, rate])
                item.setTextAlignment(RATE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                item.setToolTip(GRADE, tooltip(glossary.GRADES[finding.grade]))
                item.setToolTip(TITLE, tooltip(f"{finding.title}\n{finding.sentence}"))
                item.setToolTip(RATE, tooltip(glossary.RATE))
            self.list.setCurrentIndex(self.list.model().index(position, GRADE))
        self._show_icons()
        self._fold()
        self.pages.show_content()
        if findings:
            self.chosen.emit(findings[position])

    def choose(self, position: int) -> None:
        if _is_folded(self.findings[position]):
            self.untested.setChecked(True)
        self.list.setCurrentIndex(self.list.model().index(position, GRADE))

    def _fold(self) -> None:
        shown, folded = self.untested.isChecked(), list(map(_is_folded, self.findings))
        for position, fold in enumerate(folded):
            self.list.setRowHidden(position, self.list.rootIndex(), fold and not shown)
        if not shown and folded and folded[self.list.currentIndex().row()]:
            self.list.setCurrentIndex(self.list.model().index(0, GRADE))
        self.untested.setText(_("Tests that were not run: {count}").format(count=number(sum(folded))))
        self.untested.setIcon(icon("chevron-down" if shown else "chevron-right"))
        self.untested.setVisible(any(folded))
        # The list is wide enough for its titles, unless they have a long file's name in them.
        header, bar = self.list.header(), self.list.verticalScrollBar().sizeHint().width()
        listed = (f for f, fold in zip(self.findings, folded, strict=True) if shown or not fold)
        titles = max((self.fontMetrics().horizontalAdvance(f.title) for f in listed), default=0)
        titles = min(titles, _LONGEST_TITLE * self.fontMetrics().averageCharWidth())
        self.list.setMinimumWidth(header.sectionSize(GRADE) + titles + header.sectionSize(RATE) + bar + 12)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and "list" in vars(self):
            self._show_icons()

    def _show_icons(self) -> None:
        icons = {grade: icon(*look) for grade, look in GRADE_LOOKS.items()}
        for position, finding in enumerate(self.findings):
            if item := self.list.topLevelItem(position):
                item.setIcon(GRADE, icons[finding.grade])

    def _choose(self, item: QTreeWidgetItem | None) -> None:
        if item:
            self._wanted = self.findings[self.list.indexOfTopLevelItem(item)]
            self.chosen.emit(self._wanted)


def _is_folded(finding: Finding) -> bool:
    """A part of the file that was not examined keeps it from passing, so that stays in view."""
    return finding.grade is Grade.NOT_TESTED and finding.name != NOT_EXAMINED


class FiguresCard(Card):
    topic = "audit.md#measures"

    def __init__(self) -> None:
        super().__init__(_("Figures"), _("Measured on the quasi-identifiers, with no attack."))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.lines: list[tuple[ElidedLabel, Label]] = []
        self._grid = QGridLayout()
        self._grid.setVerticalSpacing(1)
        self._grid.setColumnStretch(0, 1)
        self.body.addLayout(self._grid)

    def show_figures(self, figures: Mapping[str, tuple[str, str]]) -> None:
        for row in range(len(self.lines), len(figures)):
            self.lines.append((ElidedLabel(), Label(bold=True)))
            self._grid.addWidget(self.lines[row][0], row, 0)
            self._grid.addWidget(self.lines[row][1], row, 1, Qt.AlignmentFlag.AlignRight)
        for (name, value), key in zip(self.lines, chain(figures, repeat("")), strict=False):
            label, figure = figures.get(key, ("", ""))
            name.setText(label)
            name.explain(glossary.FIGURES.get(key, ""))
            value.setText(figure)
            name.setVisible(bool(label))
            value.setVisible(bool(label))
        self.pages.show_content()
