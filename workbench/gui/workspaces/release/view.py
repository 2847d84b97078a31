"""The Release workspace: its parts, its status line, and how each answer reaches them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QStackedWidget, QWidget

from workbench.anonymize.leaks.leak import Leak, open_leaks
from workbench.anonymize.verdict import verdict
from workbench.anonymize.views.before_and_after import BeforeAndAfter
from workbench.core.i18n.translation import _, number
from workbench.core.notices import Notice, Severity, warnings_among
from workbench.gui.hierarchy.card import HierarchyCard
from workbench.gui.jobs import JobRunner
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import BusyOverlay
from workbench.gui.widgets.layouts import column_of, hbox, keep_layout, split, vbox
from workbench.gui.widgets.notices import LOOKS, SUCCESS, WORKING, Look, NoticeBar
from workbench.gui.widgets.progress import ProgressBar
from workbench.gui.widgets.text import StatusText, tooltip
from workbench.gui.workspaces.release.class_sizes import ClassSizesCard
from workbench.gui.workspaces.release.columns import ReleaseColumns
from workbench.gui.workspaces.release.linked.table_bar import TableBar
from workbench.gui.workspaces.release.live_release import LiveRelease, ReleaseAnswer
from workbench.gui.workspaces.release.noise import NoiseCard
from workbench.gui.workspaces.release.privacy_models.drawer import ModelsDrawer
from workbench.gui.workspaces.release.review import FixApplier
from workbench.gui.workspaces.release.tabs import ORIGINAL, RELEASE, ResultTabs
from workbench.gui.workspaces.release.thresholds import ThresholdSliders
from workbench.gui.workspaces.release.uniqueness import UniquenessCard
from workbench.privacy.roles import Role
from workbench.project.settings.settings import RecodingMethod

_GAP = 6


class VerdictBar(NoticeBar):
    repair_wanted = Signal()
    review_wanted = Signal()

    def __init__(self, live: LiveRelease) -> None:
        text = StatusText()
        super().__init__(label=text)
        self.text = text
        self.progress = ProgressBar(110, live.jobs)
        self.stop = QPushButton(_("&Stop"))
        self.stop.setAccessibleName(_("Stop the search"))
        self.stop.setToolTip(tooltip(glossary.STOP))
        self.stop.clicked.connect(live.jobs.stop)
        self.repair, self.review = QPushButton(_("&Repair")), QPushButton(_("Revie&w"))
        self.repair.clicked.connect(self.repair_wanted)
        self.review.clicked.connect(self.review_wanted)
        self.refit = QPushButton(_("Fit again"))
        for part in (self.progress, self.stop, self.refit, self.repair, self.review):
            self.row.addWidget(part)
            part.hide()

    def offer(self, leaks: Sequence[Leak], notes: int) -> None:
        """`leaks` are those that stop the export. `notes` counts all else that there is to review."""
        repairs = [leak.repair.sentence for leak in leaks if leak.repair]
        labels = {1: _("&Repair"), 2: _("&Repair both")}
        self.repair.setText(labels.get(len(repairs), _("&Repair all")))
        self.repair.setToolTip(tooltip("\n".join(repairs[:12])))
        self.repair.setVisible(bool(repairs))
        counts = " + ".join(number(count) for count in (len(leaks), notes) if count)
        self.review.setText(_("Revie&w ({counts})").format(counts=counts))
        summary = _("Leaks: {leaks}. Notes: {notes}.").format(leaks=number(len(leaks)), notes=number(notes))
        self.review.setToolTip(tooltip(summary))
        self.review.setAccessibleDescription(summary)
        self.review.setVisible(bool(counts))

    def show_loses(self, sentence: str) -> None:
        """What the recipient loses, or nothing while that is not known of the present release."""
        self.text.set_detail(sentence)
        self.explain()

    def explain(self) -> None:
        """The tooltip has the whole text, which the bar may have had to shorten."""
        about_loss = (self.text.detail, glossary.LOSS) if self.text.detail else ()
        self.setToolTip(tooltip("\n\n".join((self.label.text(), *about_loss))))

    def show_progress(self, *, stoppable: bool) -> None:
        self.progress.show()
        self.stop.setVisible(stoppable)

    def hide_progress(self) -> None:
        self.progress.hide()
        self.stop.hide()


class ReleaseView(QWidget):
    # Emitted once the parts exist. They are made a few at a time, so as not to freeze the window.
    built = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        document.setParent(self)
        self.live = LiveRelease(document, self)
        self.fix_applier = FixApplier(document, self)
        self._drawn: BeforeAndAfter | None = None
        self.models: ModelsDrawer | None = None
        JobRunner(self).run_incrementally(self._owning_parts(self._build(document)))

    def _owning_parts(self, steps: Iterator[None]) -> Iterator[None]:
        """Parents each new part at once, or a view deleted half built would leak its parts and the table."""
        for _step in steps:
            for part in vars(self).values():
                if isinstance(part, QWidget) and part.parent() is None:
                    part.setParent(self)
            yield

    def _build(self, document: Document) -> Iterator[None]:
        self.columns = ReleaseColumns(document)
        self.hierarchy = HierarchyCard(document)
        self.tables = TableBar(document)
        yield
        self.thresholds = ThresholdSliders(document)
        self.verdict = VerdictBar(self.live)
        yield
        self.class_sizes = ClassSizesCard()
        yield
        self.uniqueness = UniquenessCard()
        self.noise = NoiseCard(document, self.live)
        yield
        self.tabs = ResultTabs(document, self.live)
        self.overlays = [BusyOverlay(part) for part in (self.class_sizes, self.uniqueness, self.tabs)]
        self._arrange()

        self.columns.current_changed.connect(self.hierarchy.show_column)
        self.columns.menu.addAction(self.hierarchy.column_options.protect)
        self.columns.menu.addAction(self.hierarchy.column_options.review_words)
        self.hierarchy.reread.connect(self.live.refresh)
        self.thresholds.more.toggled.connect(self._show_models)
        for menu in (self.columns.menu, self.hierarchy.menu):
            menu.triggered.connect(self._close_models)
        self.verdict.fix_chosen.connect(self.fix_applier.apply)
        self.verdict.repair_wanted.connect(self.fix_applier.repair_all)
        self.verdict.review_wanted.connect(self.tabs.show_review)
        self.tabs.review.fix_chosen.connect(self.fix_applier.apply)
        self.class_sizes.band_chosen.connect(self.tabs.show_band)
        self.uniqueness.known_changed.connect(self.live.set_known)
        self.live.outdated.connect(lambda: self.verdict.set_look(WORKING))
        self.live.slow.connect(self._show_searching)
        self.live.answered.connect(self._show)
        self.live.loses_changed.connect(self.verdict.show_loses)

        settings, people = document.settings, document.settings.showing_people()
        quasi = people.columns_with_role(
            Role.QUASI, people.columns if document.linked else document.table.names
        )
        self.columns.select_a_quasi_identifier()
        self._awaiting_first_release = not quasi
        self.tabs.setCurrentIndex(RELEASE if quasi else ORIGINAL)
        # The saved tab is restored only if there can be a release. Otherwise the original rows must show.
        if quasi:
            keep_layout(self.tabs.tabBar(), "result_tabs")
        self._show_comparison(ReleaseAnswer(settings))
        self._show_searching()
        self.built.emit()
        # The first paint and the first release would together freeze the window.
        yield
        self.live.refresh()

    def show_offer(self, offer: Notice | None) -> None:
        """Shows the offer of a new fit among the notes, and its button on the status line."""
        self.verdict.refit.setToolTip(tooltip(offer.text if offer else ""))
        self.verdict.refit.setAccessibleDescription(offer.text if offer else "")
        self.verdict.refit.setVisible(offer is not None)
        answer = self.fix_applier.answer
        answer = replace(answer, notices=(*filter(None, [offer]), *answer.notices))
        self._count_notes(answer)
        self.tabs.show_notes(answer)

    def _count_notes(self, answer: ReleaseAnswer) -> None:
        leaks = open_leaks(answer.leaks)
        self.verdict.offer(leaks, len(answer.leaks) - len(leaks) + len(answer.notices))

    def _arrange(self) -> None:
        views = QWidget()
        row = hbox(on=views, margins=0, spacing=_GAP)
        for card in (self.class_sizes, self.uniqueness, self.noise):
            row.addWidget(card, 1)
        results = column_of(
            self.thresholds,
            self.verdict,
            (split("plots_and_tabs", Qt.Orientation.Vertical, {views: 297, self.tabs: 263}), 1),
            spacing=_GAP - 1,
        )
        self.sidebar = QStackedWidget()
        self.sidebar.addWidget(
            split("columns_and_hierarchy", Qt.Orientation.Vertical, {self.columns: 380, self.hierarchy: 310})
        )
        side = column_of(self.tables, (self.sidebar, 1), spacing=_GAP - 1)
        whole = split("main", Qt.Orientation.Horizontal, {side: 350, results: 1000})
        whole.setStretchFactor(1, 1)
        vbox(whole, on=self, margins=_GAP)

    def _show_models(self, shown: bool) -> None:
        if self.models is None:
            self.models = ModelsDrawer(self.document)
            self.models.dismissed.connect(self._close_models)
            self.sidebar.addWidget(self.models)
        self.sidebar.setCurrentIndex(int(shown))
        (self.models.sensitive.scope if shown else self.columns.list).setFocus()

    def _close_models(self) -> None:
        self.thresholds.more.setChecked(False)

    def _show_searching(self) -> None:
        settings = self.document.settings
        if settings.method is RecodingMethod.GREEDY:
            message = _("anjana is looking for a release that meets {thresholds}. It can take many seconds…")
        else:
            message = _("Searching for the best release that meets {thresholds}…")
        self.verdict.show_notice(Notice(message.format(thresholds=settings.thresholds())), WORKING)
        self.verdict.show_progress(
            stoppable=settings.method is not RecodingMethod.GREEDY and not settings.is_linked
        )
        self.hierarchy.show_release(None, {})
        self.verdict.offer((), 0)
        self.tabs.review.setEnabled(False)
        for overlay in self.overlays:
            overlay.raise_()
            overlay.show()

    def _show(self, answer: ReleaseAnswer) -> None:
        result = answer.released.result if answer.released else None
        if answer.problem:
            # A newly opened file has no roles yet, so that problem is shown as a note rather than an error.
            people = answer.settings.showing_people()
            just_begun = not people.columns_with_role(Role.QUASI, people.columns)
            self.verdict.show_notice(answer.problem, LOOKS[Severity.INFO] if just_begun else None)
        elif result:
            searching = answer is self.live.interim
            sentence = answer.linked.verdict() if answer.linked else verdict(result, searching=searching)
            self.verdict.show_notice(Notice(sentence), _look(answer))
        self._count_notes(answer)
        self.verdict.explain()
        if answer is not self.live.current:
            self.verdict.set_look(WORKING)
        if answer is self.live.interim:
            self.verdict.show_progress(stoppable=True)
        else:
            self.verdict.hide_progress()
        if answer is not self.live.interim or answer.comparison is not self._drawn:
            self._draw(answer)

    def _draw(self, answer: ReleaseAnswer) -> None:
        self._drawn = answer.comparison
        self.fix_applier.answer = answer
        self.tabs.review.setEnabled(True)
        self.columns.mark_leaks([leak for leak in answer.leaks if leak.table in (None, answer.settings.name)])
        self.tables.mark_leaks(answer.leaks)
        released = answer.released
        self.columns.show_release(released.result if released else None)
        self.hierarchy.show_release(released.result if released else None, released.trees if released else {})
        self._show_comparison(answer)
        self.tabs.show_answer(answer)
        if answer.released and self._awaiting_first_release:
            self._awaiting_first_release = False
            self.tabs.setCurrentIndex(RELEASE)
        for overlay in self.overlays:
            overlay.hide()

    def _show_comparison(self, answer: ReleaseAnswer) -> None:
        hints = {
            self.class_sizes: _("Tag a column as a quasi-identifier to see which rows look alike."),
            self.uniqueness: _("Tag quasi-identifiers to see how many people they single out."),
        }
        tagged = answer.settings.columns_with_role(Role.QUASI, self.document.table.names)
        for card in (self.class_sizes, self.uniqueness):
            if answer.comparison:
                card.show_comparison(answer.comparison)
            else:
                card.pages.show_hint(
                    _("Nothing to show yet. See the message above.") if tagged else hints[card]
                )


def _look(answer: ReleaseAnswer) -> Look:
    """A release with a leak is never green, even where the leak is accepted."""
    if open_leaks(answer.leaks):
        return LOOKS[Severity.ERROR]
    return LOOKS[Severity.WARNING] if answer.leaks or warnings_among(answer.notices) else SUCCESS
