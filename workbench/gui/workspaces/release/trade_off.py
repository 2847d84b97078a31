"""The Trade-off tab: a curve over one threshold, the runner-up releases, and the methods compared."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PySide6.QtGui import QHideEvent, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QGridLayout, QSizePolicy, QWidget

from workbench.anonymize.search.methods import RECIPES
from workbench.anonymize.trade_off import alternatives
from workbench.anonymize.trade_off.frontier import SearchFigures, TradeOffAxis
from workbench.core.i18n.translation import _, labelled, listing, ngettext, number, percent, quoted
from workbench.gui.plots.curve import CurvePlot
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import ContentOrHint, paint_panel
from workbench.gui.widgets.grid import GridContents
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.short_grid import ShortGrid
from workbench.gui.widgets.text import ElidedLabel, Label
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.trade_off_searches import TradeOffSearches
from workbench.project.settings.settings import RecodingMethod

_TITLES = {
    TradeOffAxis.K: _("k: smallest class"),
    TradeOffAxis.L: _("ℓ: diversity"),
    TradeOffAxis.T: _("t: closeness"),
    TradeOffAxis.SUPPRESSION: _("Suppression limit (%)"),
}
_METHODS = list(RecodingMethod)
_IN_USE, _WAITING = "▶ ", "…"
_RANKS = _("The choices of one level for each column that lose least, each compared with the best.")
_ROWS_KEPT = _("The rows that are released, and not suppressed.")


class TradeOffTab(QWidget):
    topic = "window.md#the-views"

    def __init__(self, document: Document, searches: TradeOffSearches) -> None:
        super().__init__()
        self._document, self._searches = document, searches
        # Gives the text for whatever the pointer is over. It is called at each redraw, so it is never stale.
        self._pointed: Callable[[], str] = str
        self._listed: dict[ShortGrid, object] = {}
        self.against = QComboBox()
        self.against.addItems(list(_TITLES.values()))
        self.against.setAccessibleName(_("The threshold that the curve varies"))
        self.progress, self.readout, self.key = ElidedLabel(quiet=True), ElidedLabel(), Label()
        self.plot = CurvePlot()
        self.ranks, self.methods = ShortGrid(_("Runner-up releases")), ShortGrid(_("Methods compared"))
        self.curve_pages, self.rank_pages = ContentOrHint(self.plot), ContentOrHint(self.ranks)
        self._arrange()

        self.against.currentIndexChanged.connect(lambda position: searches.set_axis(list(_TITLES)[position]))
        self.plot.chosen.connect(lambda value: document.change(searches.axis.set(document.settings, value)))
        self.ranks.chosen.connect(self._choose_rank)
        self.methods.chosen.connect(self._choose_method)
        self.plot.pointed.connect(lambda value: self._point_at(partial(self._point_text, value)))
        self.ranks.pointed.connect(lambda row: self._point_at(partial(self._rank_text, row)))
        self.methods.pointed.connect(lambda row: self._point_at(partial(self._method_text, row)))
        searches.changed.connect(self._draw)

    def _arrange(self) -> None:
        # The chooser stands where the curve's axis would have its title.
        chooser = hbox((ElidedLabel(), 2), self.against, (self.progress, 3), spacing=6)
        grid = QGridLayout(self)
        grid.setContentsMargins(4, 2, 0, 2)
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(8)
        parts = (self.curve_pages, 1, 29), (self.rank_pages, 2, 34), (self.methods, 2, 38)
        for column, (part, rows, width) in enumerate(parts):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            grid.addWidget(part, 0, column, rows, 1)
            grid.setColumnStretch(column, width)
        grid.setRowStretch(0, 1)
        grid.addLayout(chooser, 1, 0)
        foot = hbox((self.readout, 1), self.key)
        foot.addSpacing(6)
        grid.addLayout(foot, 2, 0, 1, 3)

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_panel(self, Tone.QUIET.tint(0), Tone.QUIET.tint(0))

    def showEvent(self, event: QShowEvent) -> None:
        self._searches.set_visible(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._searches.set_visible(False)

    def _draw(self) -> None:
        searches, settings = self._searches, self._document.settings
        values, points = searches.values(), searches.points()
        outcomes = [points[value] for value in values if value in points]
        if not values or (len(outcomes) == len(values) and all(outcome.loss is None for outcome in outcomes)):
            self.curve_pages.show_hint(
                (outcomes[0].reason if outcomes else None) or _("There is no curve to draw.")
            )
        else:
            self.plot.show_curve(searches.axis, values, points, searches.axis.of(settings))
            self.curve_pages.show_content()
        signs = {
            _("× no release"): any(outcome.loss is None for outcome in outcomes),
            _("○ search cut short"): any(outcome.cut_short for outcome in outcomes),
        }
        self.key.setText("   ".join(sign for sign, drawn in signs.items() if drawn))
        if left := searches.remaining():
            self.progress.setText(ngettext("{count} to go…", "{count} to go…", left).format(count=left))
        else:
            self.progress.setText(_("levels fixed") if alternatives.all_fixed(settings) else "")
        self._draw_ranks()
        self._draw_methods()
        self._point_at(self._pointed)

    def _unfixing_hint(self) -> str:
        if own := alternatives.limited(self._searches.base_settings()):
            message = _("All levels are fixed. The best, or a method, brings back your limits on {names}.")
            return message.format(names=listing(map(quoted, own), 2))
        return _("All levels are fixed. Choosing the best, or a method, lifts every limit.")

    def _draw_ranks(self) -> None:
        ranks, settings = self._searches.ranking(), self._document.settings
        if isinstance(ranks, str):
            self.rank_pages.show_hint(ranks)
            return
        rows = [(*_figures(rank.figures), _brief(rank)) for rank in ranks or ()] or [(_WAITING,) * 3]
        used = next(
            (row for row, rank in enumerate(ranks or ()) if alternatives.is_in_use(settings, rank)), None
        )
        if alternatives.limited(self._searches.base_settings()):
            title = _("Runners-up, within your limits")
        elif alternatives.all_fixed(settings):
            title = _("Runners-up, with no level fixed")
        else:
            title = _("Runners-up, and how they differ")
        explanations = {0: glossary.LOSS, 1: _ROWS_KEPT, 2: _RANKS}
        self._fill_grid(self.ranks, (_("Lost"), _("Kept"), title), rows, used, explanations)
        self.rank_pages.show_content()

    def _draw_methods(self) -> None:
        outcomes, settings = self._searches.methods(), self._document.settings
        rows = []
        for method in _METHODS:
            if outcome := outcomes.get(method):
                cells = *_figures(outcome), outcome.status
            else:
                cells = ("", "", _("click to run")) if self._on_request(method) else (_WAITING, _WAITING, "")
            rows.append((RECIPES[method].title, *cells))
        used = None if alternatives.all_fixed(settings) else _METHODS.index(settings.method)
        header = _("Method"), _("Lost"), _("Kept"), _("Search")
        self._fill_grid(self.methods, header, rows, used, {1: glossary.LOSS, 2: _ROWS_KEPT})

    def _fill_grid(
        self,
        grid: ShortGrid,
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        used: int | None,
        explanations: Mapping[int, str],
    ) -> None:
        if self._listed.get(grid) == (header, rows, used):
            return
        self._listed[grid] = header, rows, used
        contents = GridContents(
            header,
            len(rows),
            lambda row, column: _IN_USE * (row == used and not column) + rows[row][column],
            lambda row: Tone.AFTER if row == used else None,
            explanations,
            wraps=grid is self.ranks,
        )
        grid.show_contents(contents)

    def _on_request(self, method: RecodingMethod) -> bool:
        return method not in alternatives.QUICK_METHODS and method not in self._searches.methods()

    def _rank(self, row: int) -> alternatives.RankedRelease | None:
        ranks = self._searches.ranking()
        return ranks[row] if isinstance(ranks, list) and 0 <= row < len(ranks) else None

    def _choose_rank(self, row: int) -> None:
        if rank := self._rank(row):
            self._searches.choose_rank(rank)

    def _choose_method(self, row: int) -> None:
        if self._on_request(_METHODS[row]):
            self._searches.request(_METHODS[row])
        else:
            self._searches.choose_method(_METHODS[row])

    def _point_at(self, words: Callable[[], str]) -> None:
        self._pointed, searches = words, self._searches
        present = self._point_text(searches.axis.of(self._document.settings))
        off = _("This threshold is switched off. Click a point to switch it on.")
        resting = self._unfixing_hint() if alternatives.all_fixed(self._document.settings) else present or off
        self.readout.setText(searches.fault.text if searches.fault else words() or resting)

    def _point_text(self, value: float | None) -> str:
        if value is None:
            return ""
        outcome = self._searches.points().get(value)
        return labelled(self._searches.axis.describe(value), outcome.describe() if outcome else _WAITING)

    def _rank_text(self, row: int) -> str:
        rank = self._rank(row)
        settings = self._document.settings
        # Just after a click the pointer is still on the row, but the hint on undoing the choice matters more.
        if rank is None or (alternatives.all_fixed(settings) and alternatives.is_in_use(settings, rank)):
            return ""
        return rank.changes or rank.figures.describe()

    def _method_text(self, row: int) -> str:
        if row < 0:
            return ""
        recipe, outcome = RECIPES[_METHODS[row]], self._searches.methods().get(_METHODS[row])
        return labelled(
            recipe.title, outcome.describe() if outcome and outcome.loss is None else recipe.explanation
        )


def _figures(outcome: SearchFigures) -> tuple[str, str]:
    return ("–", "–") if outcome.loss is None else (percent(outcome.loss), number(outcome.rows_out or 0))


def _brief(rank: alternatives.RankedRelease) -> str:
    return rank.difference or (_("proven best") if rank.figures.optimal else _("best found, not proven"))
