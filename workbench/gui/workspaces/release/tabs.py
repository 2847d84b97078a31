"""The tabs beneath the plots: the rows, the classes, the checks, two views, and the leaks."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import QTabWidget, QToolButton, QVBoxLayout, QWidget

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.views.class_list import original_rows_in_band, rows_in_band
from workbench.core.i18n.translation import _, number
from workbench.data.grouping import Codes
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.grid import Grid, GridContents
from workbench.gui.widgets.layouts import row_of
from workbench.gui.widgets.text import Label
from workbench.gui.workspaces.release import listings
from workbench.gui.workspaces.release.distributions import DistributionsTab
from workbench.gui.workspaces.release.live_release import LiveRelease, ReleaseAnswer
from workbench.gui.workspaces.release.review import ReviewList, review_lines
from workbench.gui.workspaces.release.text_guesses import TextGuessesTab
from workbench.gui.workspaces.release.trade_off import TradeOffTab
from workbench.gui.workspaces.release.trade_off_searches import TradeOffSearches

# The saved layout holds a tab's number, so a new tab goes last.
RELEASE, ORIGINAL, CLASSES, CHECKS, TRADE_OFF, DISTRIBUTIONS, REVIEW, FREE_TEXT = range(8)


class ResultTabs(QTabWidget):
    def __init__(self, document: Document, live: LiveRelease) -> None:
        super().__init__()
        self._document = document
        self._answer = ReleaseAnswer(document.settings)
        self._exported: tuple[AnonymizationResult | None, Sequence[ThresholdCheck]] = None, ()
        # The filtered tab, the rows that it lists, and a description of those rows.
        self._filter: tuple[int, Codes, str] | None = None
        self._jobs = JobRunner(self)
        titles = _("Release"), _("Original"), _("Classes"), _("Checks")
        self.grids = [Grid(title) for title in titles]
        self.pages = [ContentOrHint(grid) for grid in self.grids]
        for title, page in zip(titles, self.pages, strict=True):
            self.addTab(page, title)
        # These two are built when first shown.
        self.trade_off: TradeOffTab | None = None
        self.distributions: DistributionsTab | None = None
        self._holders = {TRADE_OFF: QVBoxLayout(), DISTRIBUTIONS: QVBoxLayout()}
        for title, holder in zip((_("Trade-off"), _("Distributions")), self._holders.values(), strict=True):
            frame = QWidget()
            frame.setLayout(holder)
            holder.setContentsMargins(0, 0, 0, 0)
            self.addTab(frame, title)
        # Its searches are of one table, and would promise releases that the others do not allow.
        self.setTabVisible(TRADE_OFF, not document.linked)
        self.review = ReviewList()
        self.addTab(self.review, _("Review"))
        self.text_guesses = TextGuessesTab(live)
        self.addTab(self.text_guesses, _("Free text"))
        self.setTabVisible(FREE_TEXT, False)
        self.text_guesses.measured.connect(self._offer_free_text)
        self._searches = TradeOffSearches(document, live, self)

        self.caption = Label()
        self.show_all = QToolButton()
        self.show_all.setText(_("Show all"))
        self.show_all.clicked.connect(partial(self._set_filter, None))
        corner = row_of(self.caption, self.show_all, margins=(0, 0, 2, 2))
        self.setCornerWidget(corner, Qt.Corner.TopRightCorner)
        self.currentChanged.connect(self._fill)
        self._fill()

    def show_answer(self, answer: ReleaseAnswer) -> None:
        self._answer = answer
        self._jobs.cancel()
        self._set_filter(None)

    def show_notes(self, answer: ReleaseAnswer) -> None:
        """Takes an answer that differs from the present one only in its notes."""
        self._answer = answer
        if self.currentIndex() == REVIEW:
            self._fill()

    def show_review(self) -> None:
        self.setCurrentIndex(REVIEW)
        self.review.take_focus()

    def show_export(self, result: AnonymizationResult, checks: Sequence[ThresholdCheck]) -> None:
        self._exported = result, checks
        self.setCurrentIndex(CHECKS)
        self._fill()

    def show_band(self, of_release: bool, smallest: int, beyond: int) -> None:
        """List only the rows whose class has from `smallest` to under `beyond` rows."""
        if not beyond:
            what = _("in classes of {size} or more").format(size=number(smallest))
        elif beyond == smallest + 1:
            what = _("in classes of {size}").format(size=number(smallest))
        else:
            what = _("in classes of {size} to {most}").format(size=number(smallest), most=number(beyond - 1))
        released, settings, anonymizer = (
            self._answer.released,
            self._answer.settings,
            self._document.anonymizer,
        )
        if released:
            settings, anonymizer = released.result.settings, released.anonymizer
        if of_release and released:
            tab, sizes = RELEASE, released.result.classes.sizes
            rows = partial(rows_in_band, released.class_of_row, sizes, smallest, beyond)
        else:
            tab, rows = ORIGINAL, partial(original_rows_in_band, anonymizer, settings, smallest, beyond)
        self._jobs.submit(lambda _cancel: rows(), lambda found: self._set_filter((tab, found, what)))

    def _offer_free_text(self) -> None:
        found = self.text_guesses.found
        self.setTabVisible(FREE_TEXT, bool(found and found.texts))

    def _set_filter(self, chosen: tuple[int, Codes, str] | None) -> None:
        self._filter = chosen
        if chosen:
            self.setCurrentIndex(chosen[0])
        self._fill()

    def _fill(self) -> None:
        """Only the tab in view is kept up to date."""
        tab, released = self.currentIndex(), self._answer.released
        if not self.isTabVisible(tab):
            # A saved layout may name it.
            self.setCurrentIndex(RELEASE)
            return
        if tab in (REVIEW, FREE_TEXT):
            self.show_all.hide()
            self.caption.clear()
            if tab == REVIEW:
                self.review.show_lines(review_lines(self._answer))
            return
        if tab in self._holders:
            self._fill_view(tab)
            return
        only, what = self._filter[1:] if self._filter and self._filter[0] == tab else (None, "")
        contents, caption = GridContents(), ""
        if tab == ORIGINAL:
            contents = listings.original_rows(
                self._document.table, released.result if released else None, only
            )
            caption = _("Rows {which}: {count}") if what else _("Rows as read: {count}")
        elif released is None:
            self.pages[tab].show_hint(listings.NO_RELEASE)
        elif tab == RELEASE:
            contents = listings.released_rows(released, only)
            caption = _("Rows {which}: {count}") if what else _("Released rows: {count}")
        elif tab == CLASSES:
            contents, caption = listings.class_rows(released), _("Classes, weakest first: {count}")
        elif self._exported[0] is released.result:
            contents, caption = (
                listings.check_rows(self._exported[1]),
                _("The exported file, read back and checked"),
            )
        else:
            contents = listings.check_rows(released.result.checks())
            caption = _("An export is checked again, independently")
        self.grids[tab].show_contents(contents)
        if contents.header:
            self.pages[tab].show_content()
        self.caption.setText(caption.format(which=what, count=number(contents.rows)))
        self.show_all.setVisible(only is not None)
        # A new caption lays the tabs out again. Left for later, that would paint every cell a second time.
        for part in (self.cornerWidget(), self):
            QCoreApplication.sendPostedEvents(part, QEvent.Type.LayoutRequest)

    def _fill_view(self, tab: int) -> None:
        self.show_all.hide()
        if tab == TRADE_OFF:
            self.caption.setText(_("Click a point or a row to choose it"))
            if self.trade_off is None:
                self.trade_off = TradeOffTab(self._document, self._searches)
                self._holders[tab].addWidget(self.trade_off)
            return
        self.caption.setText(_("Click a value to list its suppressed rows"))
        if self.distributions is None:
            self.distributions = DistributionsTab()
            self.distributions.rows_chosen.connect(
                lambda rows, what: self._set_filter((ORIGINAL, rows, what))
            )
            self._holders[tab].addWidget(self.distributions)
        self.distributions.show_release(self._answer.released)
