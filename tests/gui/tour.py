"""Visits every workspace and each of its tabs, for the checks that hold throughout the window."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMenu, QMessageBox, QPushButton, QTabBar

from tests.gui.officer import Officer
from tests.gui.steward import Steward
from tests.gui.trainee import Trainee
from workbench.auditing.decision.record import Outcome
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.main_window import WORKSPACES
from workbench.gui.plots.base import Plot
from workbench.gui.workspaces.audit.page import AuditPage
from workbench.gui.workspaces.learn.page import LearnPage
from workbench.gui.workspaces.partners.page import PartnersPage
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.gui.workspaces.statistics.page import StatisticsPage
from workbench.gui.workspaces.usefulness.page import UsefulnessPage
from workbench.gui.workspaces.usefulness.view import PUBLISH, SIMULATE
from workbench.partners.guide import ProtocolStep


def _read_a_plot(user):
    officer = Officer(user.window, user.qtbot)
    for finding in officer.space.findings.findings:
        officer.read(finding.name)
        if officer.space.detail.findChild(Plot):
            return


def _protect_values(user):
    user.space.thresholds.more.setChecked(False)
    user.protect(user.settings.carried(user.space.document.table.names)[0])


def _explore(user):
    space = user.window.in_view.workspace
    user.click(space.modes.buttons[EXPLORE])
    user.click(space.explore.sliders.more)


def _publish(user):
    steward = Steward(user.window, user.qtbot).begin()
    steward.add("Histogram", "sex")
    steward.publish()


def _learn(lesson, step, user):
    trainee = Trainee(user.window, user.qtbot)
    trainee.jump_to(lesson, step)
    trainee.click(trainee.guide.help)


# What to do in a workspace, a step at a time, once a project is open. It is looked at before and after each.
STEPS = {
    ReleasePage: [
        lambda user: user.steer("age"),
        lambda user: user.select_nodes("31"),
        lambda user: user.more_models(),
    ],
    AuditPage: [
        lambda user: user.trigger(user.window.commands.audit_release),
        _read_a_plot,
    ],
    StatisticsPage: [_explore, _publish],
    UsefulnessPage: [
        lambda user: user.choose(user.window.in_view.workspace.task.target, "sex"),
        lambda user: user.click(user.window.in_view.workspace.modes.buttons[SIMULATE]),
        lambda user: user.click(user.window.in_view.workspace.modes.buttons[PUBLISH]),
    ],
    PartnersPage: [lambda user, step=step: user.window.in_view.go_to(step) for step in ProtocolStep],
    # One for each bench, and each kind of control.
    LearnPage: [
        partial(_learn, "generalisation", "challenge"),
        partial(_learn, "noise", "sum"),
        partial(_learn, "pseudonyms", "link"),
        partial(_learn, "pseudonyms", "challenge"),
        partial(_learn, "k_anonymity", "homogeneity"),
    ],
}

# A workspace's dialogs are found by the "…" of its menus and buttons. These open the others.
OTHER_DIALOGS = {
    ReleasePage: [
        lambda user: user.window.commands.reread.trigger(),
        _protect_values,
        lambda user: user.window.commands.connect_to_server.trigger(),
        lambda user: user.window.commands.terms.trigger(),
        lambda user: user.window.commands.about.trigger(),
    ],
    AuditPage: [
        lambda user: user.window.commands.report.trigger(),
        lambda user: user.window.in_view.workspace.decision.buttons[Outcome.REFUSE].click(),
    ],
    StatisticsPage: [
        lambda user: user.window.in_view.workspace.question.filter_menu.actions()[0].trigger(),
        lambda user: user.window.in_view.workspace.domains.ask_domain("age", bounds=True),
        lambda user: user.window.in_view.workspace.publish.budget.change.click(),
        lambda user: Steward(user.window, user.qtbot).add(),
        lambda user: Steward(user.window, user.qtbot).page.button.click(),
    ],
}


def tour(user):
    """Yields the workspace in view, whenever it shows something new."""
    for position in range(len(WORKSPACES)):
        user.window.commands.workspaces.setCurrentIndex(position)
        page, seen = user.window.in_view, set()
        for step in (lambda _user: None, *STEPS.get(type(page), ())):
            step(user)
            user.settle()
            yield page
            for _tab in each_tab(user, page, seen):
                yield page


def dialogs(user):
    """Yields each dialog while it is open. It follows `tour`, which fills the workspaces."""
    decliner = QTimer(user.window, interval=10)
    decliner.timeout.connect(_decline_qts_own)
    decliner.start()
    for position in range(len(WORKSPACES)):
        user.window.commands.workspaces.setCurrentIndex(position)
        user.settle()
        page = user.window.in_view
        actions = [action for menu in page.command_state().menus for action in _actions(menu)]
        openers = [
            lambda _user, action=action: action.trigger() for action in actions if "…" in action.text()
        ]
        buttons = [one for one in page.findChildren(QPushButton) if one.isVisible() and "…" in one.text()]
        openers += [lambda _user, button=button: button.click() for button in buttons]
        for opener in (*openers, *OTHER_DIALOGS.get(type(page), ())):
            opener(user)
            user.settle()
            for dialog in [child for child in user.window.findChildren(QDialog) if child.isVisible()]:
                yield dialog
                for _tab in each_tab(user, dialog, set()):
                    yield dialog
                dialog.reject()
    decliner.stop()


def _actions(menu):
    inner = {child.menuAction(): child for child in menu.parent().findChildren(QMenu)}
    for action in menu.actions():
        yield from _actions(inner[action]) if action in inner else [action]


def _decline_qts_own():
    if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog | QMessageBox):
        dialog.reject()


def each_tab(user, place, seen):
    for bar in place.findChildren(QTabBar):
        if bar in seen or not bar.isVisible():
            continue
        seen.add(bar)
        first = bar.currentIndex()
        for position in range(bar.count()):
            if position != first and bar.isTabEnabled(position):
                bar.setFocus()
                bar.setCurrentIndex(position)
                user.settle()
                yield
                yield from each_tab(user, place, seen)
        bar.setCurrentIndex(first)
        user.settle()
