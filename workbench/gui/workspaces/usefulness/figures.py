"""The tabs that show why the verdict is what it is, and the card on how it was reached."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.core.blocks import Mark, TableBlock
from workbench.core.i18n.translation import _, quoted
from workbench.core.notices import Notice, Severity
from workbench.evaluation import figure_tables, sentences
from workbench.evaluation.results import Evaluation, VariantResult
from workbench.gui.plots.chart import ChartPlot
from workbench.gui.widgets.card import Card, ContentOrHint
from workbench.gui.widgets.grid import Grid, GridContents
from workbench.gui.widgets.layouts import column_of, scroll_area
from workbench.gui.widgets.notices import NoticeList
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.workspaces.usefulness import terms


def show_figures(grid: Grid, table: TableBlock, explanations: Sequence[str]) -> None:
    """`explanations` are the columns'. The grid stays scrolled to where it was."""
    scrolled = grid.verticalScrollBar().value()
    explained = replace(table, column_explanations=dict(enumerate(explanations)))
    grid.show_contents(GridContents.of(explained, measured_rows=64))
    grid.verticalScrollBar().setValue(scrolled)


class EvaluationTabs(QTabWidget):
    topic = "usefulness.md#the-figures"

    def __init__(self, curve: QWidget) -> None:
        super().__init__()
        self.chart, self.costs, self.notices = ChartPlot(), Label(wrap=True), NoticeList(shown=7)
        self.chart.stamp = terms.STAMP
        self.addTab(column_of((self.chart, 1), self.costs, margins=8), _("Why"))
        names = _("Accuracy and fairness"), _("By group"), _("What the model leaks")
        self.overall, self.groups, self.attacks = (Grid(name) for name in names)
        self.group_pages = ContentOrHint(self.groups)
        attacks = column_of((self.attacks, 1), Label(sentences.caveat(), wrap=True), margins=4)
        leaks = "\n".join((terms.MEMBERSHIP, terms.ATTRIBUTE, terms.BASELINE))
        for page, name, explanation in zip(
            (self.overall, self.group_pages, attacks),
            names,
            (terms.HELD_OUT, terms.GROUP, leaks),
            strict=True,
        ):
            self.setTabToolTip(self.addTab(page, name), tooltip(explanation))
        self.addTab(curve, _("More or less privacy"))
        self._notes = self.addTab(scroll_area(column_of(self.notices, None, margins=8)), "")
        self.show_notices([])

    def show_notices(self, notices: Sequence[Notice]) -> None:
        self.notices.show_notices(notices)
        self.setTabText(self._notes, _("Notes ({count})").format(count=len(notices)))
        self.setTabVisible(self._notes, bool(notices))

    def show_evaluation(self, evaluation: Evaluation) -> None:
        self.chart.subject = quoted(evaluation.prediction.target or "")
        self.chart.draw(figure_tables.power_chart(evaluation))
        costs = (one.text for one in sentences.findings(evaluation) if one.severity is Severity.INFO)
        self.costs.setText("\n".join(costs))
        explanations = [terms.INTERVAL, *map(_about, evaluation.results), terms.COMMONEST]
        show_figures(self.overall, figure_tables.overall(evaluation), explanations)
        show_figures(self.attacks, figure_tables.attacks(evaluation), explanations)
        if groups := list(figure_tables.by_group(evaluation)):
            show_figures(self.groups, _interleaved(groups), explanations)
            self.group_pages.show_content()
        elif evaluation.prediction.group:
            self.group_pages.show_hint(
                _("No group is large enough to judge. Choose another column to watch.")
            )
        else:
            self.group_pages.show_hint(
                _("Choose a group to watch, at the left, to see who pays for privacy.")
            )


def _about(result: VariantResult) -> str:
    return result.explanation.text if result.explanation else result.description or result.kind.word


def _interleaved(groups: Sequence[TableBlock]) -> TableBlock:
    """One table for all groups: each figure has a shaded heading, with a row for each group under it."""
    header = groups[0].header
    figures: dict[object, list[tuple[Sequence[object], str]]] = {}
    for group in groups:
        for (name, *cells), meaning in zip(group.rows, group.row_explanations.values(), strict=True):
            heading = [name, *[""] * len(cells)]
            figures.setdefault(name, [(heading, meaning)]).append(([group.title, *cells], meaning))
    rows, meanings = zip(*chain(*figures.values()), strict=True)
    marks = {position: Mark.BAND for position, row in enumerate(rows) if not any(row[1:])}
    return TableBlock("", header, rows, marks=marks, row_explanations=dict(enumerate(meanings)))


class MethodCard(Card):
    topic = "usefulness.md#how-the-versions-are-compared"

    def __init__(self) -> None:
        super().__init__(_("How it is tested"), terms.HELD_OUT)
        method = _(
            "A model is trained on the original, on the release and on a synthetic table. "
            "All three are then tested on the same original rows, which none of them has seen."
        )
        self.body.addWidget(Label(f"{method}\n\n{sentences.rule()}", wrap=True))
        self.body.addStretch()
