"""What must hold of the window at every moment, and what must hold once it is at rest."""

from PySide6.QtCore import Qt

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.trade_off.frontier import run_trial
from workbench.anonymize.verdict import verdict
from workbench.anonymize.views.recipient_loss import recipient_loss
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.run_audit import audit
from workbench.auditing.verdict import figure_lines_by_key
from workbench.core.tasks import TaskContext
from workbench.gui.widgets.notices import WORKING
from workbench.gui.workspaces.audit.page import AuditPage
from workbench.gui.workspaces.release import listings, tabs
from workbench.gui.workspaces.release.live_release import answer, linked_answer
from workbench.gui.workspaces.release.review import review_lines
from workbench.gui.workspaces.release.uniqueness import UniquenessCard
from workbench.gui.workspaces.release.view import ReleaseView

# All of the walk's own tables, and the start of the sample.
ROWS_COMPARED = 100


def check_in_passing(window):
    """Nothing is exportable, or shown as current, unless it answers the present settings."""
    space, commands = window.workspace, window.commands
    if space and space.live.current:
        assert space.document.is_answered_by(space.live.current.settings), "an old answer passes for current"
    elif space and space.isVisible():
        assert space.verdict._look == WORKING, f"outdated, but shown as current: {space.verdict.label.text()}"
        assert not space.verdict.text.detail, "an old release's losses pass for current"
    if commands.export.isEnabled() and window.in_view is window.release:
        assert space.live.result or space.live.interim, "there is no release, yet it can be exported"
    if commands.audit_release.isEnabled():
        assert space.live.result, "there is no release, yet it can be audited"
    if (space := _audit_in_view(window)) and (commands.report.isEnabled() or commands.save.isEnabled()):
        case, audited = space.document.case, space.live.audited
        assert audited and audited.audit_input.settings == case.settings, "an old audit can be reported"
        assert case.result in (None, window.release.result), "the audit of an old release can be reported"


def check_at_rest(window):
    """Returns how many workspaces it compared with a fresh computation. A lesson may hold one."""
    releases = [space for space in window.findChildren(ReleaseView) if space.isVisible()]
    if window.workspace and window.in_view is window.release:
        assert releases == [window.workspace], "the work that is open is not in view"
    for space in releases:
        _check_release(space)
    if (space := _audit_in_view(window)) and space.live.audited:
        _check_audit(space)
        return 1
    return len(releases)


def _audit_in_view(window):
    return window.in_view.workspace if isinstance(window.in_view, AuditPage) else None


def _same(what, shown, fresh):
    assert shown == fresh, f"stale {what}:\n  shown {str(shown)[:500]}\n  fresh {str(fresh)[:500]}"


def _check_release(space):
    document, current = space.document, space.live.current
    assert current, "nothing is running, yet there is no answer"
    assert space.verdict._look != WORKING and not any(overlay.isVisible() for overlay in space.overlays), (
        "still faded"
    )
    if space.live.result and space.live.result.recoding.cut_short:
        return  # where a search was stopped cannot be repeated
    for name, slider in space.thresholds.sliders.items():
        _same(f"slider {name}", slider.value(), getattr(document.settings.privacy, name))

    known = space.uniqueness._ticks
    project = None if document.is_sample else document.project
    if document.linked:
        tables = {name: document.table_named(name) for name in document.settings.tables}
        fresh = linked_answer(LinkedAnonymizer.of(tables), document.settings, known, TaskContext(), project)
    else:
        fresh = answer(Anonymizer(document.table), document.settings, known, TaskContext(), project)
    result = fresh.released and fresh.released.result
    said = fresh.linked.verdict() if fresh.linked else verdict(result) if result else fresh.problem.text
    _same("verdict", space.verdict.label.text(), said)
    loses = recipient_loss(fresh.released.anonymizer, result).sentence if result else ""
    _same("losses", space.verdict.text.detail, loses)
    _same("notices", *({n.text for n in review_lines(each)} for each in (space.fix_applier.answer, fresh)))
    if space.tabs.currentIndex() == tabs.REVIEW:
        shown = {line.label.text() for line in space.tabs.review.lines if line.isVisibleTo(space)}
        _same("review", shown, {notice.text for notice in review_lines(fresh)})
    if fresh.comparison:
        _check_plots(space, fresh.comparison, known)
    else:
        assert not space.class_sizes.plot.isVisible() and not space.uniqueness.list.isVisible(), "stale plots"
    _check_tab(space, fresh.released)


def _check_plots(space, comparison, known):
    bars = {(series, size): rows for series, size, _largest, rows in space.class_sizes.plot.numbers.rows}
    series = {"Before": comparison.rows_before, "After": comparison.rows_after or ()}
    starts = comparison.band_starts
    fresh = {(name, starts[i]): n for name, counts in series.items() for i, n in enumerate(counts) if n}
    _same("class sizes", bars, fresh)
    twin = UniquenessCard()
    twin._ticks = known
    twin.show_comparison(comparison)
    _same("uniqueness", _uniqueness(space.uniqueness), _uniqueness(twin))
    twin.deleteLater()


def _uniqueness(card):
    items = map(card.list.topLevelItem, range(card.list.topLevelItemCount()))
    lines = [(item.checkState(0) is Qt.CheckState.Checked, *map(item.text, range(3))) for item in items]
    return lines, card.before.text(), card.after.text()


def _check_tab(space, released):
    """Only the one in view is kept up to date."""
    results, tab = space.tabs, space.tabs.currentIndex()
    result = released and released.result
    if tab == tabs.REVIEW:
        return
    if tab == tabs.DISTRIBUTIONS:
        counted = results.distributions._counted
        _same("distributions", counted and counted[0], space.live.result)
        return
    if tab == tabs.TRADE_OFF:
        if not space.document.linked:
            _check_curve(space.document, results._searches)
        return
    if tab == tabs.ORIGINAL:
        fresh = listings.original_rows(space.document.table, result)
    elif results.caption.text().startswith("The exported file"):
        return
    elif released is None:
        assert not results.grids[tab].isVisible(), "there is no release, yet its rows are listed"
        return
    elif tab == tabs.CHECKS:
        fresh = listings.check_rows(result.checks())
    else:
        fresh = listings.released_rows(released) if tab == tabs.RELEASE else listings.class_rows(released)
    shown, what = results.grids[tab].model().contents, f"tab {results.tabText(tab)}"
    if not results.show_all.isVisible():
        _same(what, (shown.rows, _cells(shown)), (fresh.rows, _cells(fresh)))
    elif fresh.rows <= ROWS_COMPARED:
        _same(f"rows in {what}", set(_cells(shown)) - set(_cells(fresh)), set())


def _check_curve(document, explorer):
    """The point found last stands for them all."""
    for value, shown in list(explorer.points().items())[-1:]:
        fresh = run_trial(
            Anonymizer(document.table), explorer.axis.set(document.settings, value), TaskContext()
        )
        if not (shown.cut_short or fresh.cut_short):
            _same(f"trade-off at {value}", (shown.loss, shown.rows_out), (fresh.loss, fresh.rows_out))


def _cells(contents):
    rows, columns = range(min(contents.rows, ROWS_COMPARED)), range(len(contents.header))
    return [tuple(contents.header), *(tuple(contents.text(row, c) for c in columns) for row in rows)]


def _check_audit(space):
    fresh = audit(space.document.case.audit_input(), TaskContext(), None)
    assessment = Assessment(fresh, space.document.case.record)
    expected = fresh.verdict.sentence if space.findings.isVisible() else assessment.headline
    assert expected in space.verdict.label.text(), "stale audit verdict"
    _same("answers", [row.answer for row in space.questions.rows.values()], assessment.answers)
    assert space.document.case.record.decision == assessment.decision, "a decision outlived its audit"
    _same("findings", *([(f.name, f.grade) for f in side.findings] for side in (space.findings, fresh)))
    figures = {name.text(): value.text() for name, value in space.figures.lines if name.isVisible()}
    expected = dict(figure_lines_by_key(fresh.audit_input, fresh.findings).values())
    _same("audit figures", figures, {name: expected.get(name) for name in figures})
