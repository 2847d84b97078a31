"""The ledger beside the document: its link, its budget, and jobs that end badly."""

import threading

import pytest
from PySide6.QtTest import QTest

from tests.gui.driver import LEFT
from tests.gui.steward import Steward, budgeted_project, rows_of, told
from tests.support import CLINIC
from workbench.dp.ledger.ledger import Ledger
from workbench.gui.main_window import MainWindow
from workbench.gui.widgets.dialogs import Button
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import Query, RowFilter, Statistic

pytestmark = pytest.mark.slow

# With the count listed already, adding it is no change to the project.
LISTED = 'query = [{ statistic = "count" }]'


@pytest.fixture
def project(tmp_path):
    return budgeted_project(tmp_path, budget=f"budget = {{ epsilon = 2.0, delta = 1e-6 }}\n{LISTED}")


@pytest.fixture
def steward(user, project):
    return Steward(user.window, user.qtbot).begin(project)


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "other").mkdir()
    return tmp_path / "other" / "copy.toml"


def stall(steward, monkeypatch, method):
    """Begin to publish a count, and hold the worker at this step of the ledger until the gate is set."""
    reached, gate, real = threading.Event(), threading.Event(), getattr(Ledger, method)

    def stalled(*arguments):
        reached.set()
        gate.wait(30)
        return real(*arguments)

    steward.add()
    dialog = steward.ask_to_publish()
    monkeypatch.setattr(Ledger, method, stalled)
    QTest.mouseClick(dialog.confirm, LEFT)
    steward.qtbot.waitUntil(reached.is_set, timeout=30_000)
    return gate


def test_the_link_is_no_change_and_outlives_undo_and_saving(steward, project, elsewhere):
    commands, stated = steward.window.commands, steward.statistics.domains
    steward.choose(stated.neighbours, "One replaced")
    steward.publish_count()
    link = load_project(project).statistics.ledger
    ledger = link.path.read_bytes()
    steward.trigger(commands.undo)
    assert steward.settings.statistics.ledger == link and not commands.undo.isEnabled()
    assert not steward.window.isWindowModified() and not steward.space.document.changed_on_disk
    steward.trigger(commands.redo)
    steward.trigger(commands.save)
    steward.will_choose(elsewhere)
    steward.trigger(commands.save_as)
    assert load_project(project).statistics.ledger == load_project(elsewhere).statistics.ledger == link
    assert link.path.read_bytes() == ledger
    steward.publish_count()
    assert steward.on_disk.spent == Budget.of(1) and not list(elsewhere.parent.glob("*.ledger"))


def test_save_as_keeps_a_ledger_that_another_program_began(user, project, elsewhere, cli):
    user.open(project)
    assert cli("dp", "count", project, "--epsilon", 1).code == 0
    user.will_choose(elsewhere)
    user.trigger(user.window.commands.save_as)
    assert load_project(elsewhere).statistics.ledger == load_project(project).statistics.ledger is not None


def test_recovered_work_keeps_a_ledger_that_began_after_it_was_kept(user, project, elsewhere, tmp_path, cli):
    slot = tmp_path / "memory" / "recovery" / "crashed"
    slot.mkdir(parents=True)
    save_project(load_project(project).with_privacy(k=3), slot / "work.toml")
    (slot / "about.txt").write_text(f"study.toml\n{project}")
    cli("dp", "count", project, "--epsilon", 1)
    window = MainWindow(tmp_path / "memory")
    window.show()
    steward = Steward(window, user.qtbot)
    steward.click(window.offer.buttons[0])
    steward.will_choose(elsewhere)
    steward.trigger(window.commands.save_as)
    assert window.close()
    window.deleteLater()
    saved = load_project(elsewhere)
    assert (
        saved.privacy.k == 3
        and saved.statistics.ledger == load_project(project).statistics.ledger is not None
    )


def test_another_programs_spending_shows_and_its_other_edits_are_still_asked_about(steward, project, cli):
    steward.add()
    project.write_text(project.read_text().replace("k = 2", "k = 3"))
    cli("dp", "count", project, "--epsilon", 1.75)
    steward.qtbot.waitUntil(lambda: "Left: ε = 0.25" in steward.pane.budget.figures.text(), timeout=30_000)
    steward.settle()
    assert "has ε = 0.25" in told(steward.page.notices) and not steward.page.button.isEnabled()
    assert steward.space.document.changed_on_disk


def test_a_budget_is_set_at_once_and_raised_only_when_confirmed_and_on_record(user, tmp_path):
    project = budgeted_project(tmp_path, budget=LISTED)
    steward = Steward(user.window, user.qtbot).begin(project)
    steward.choose(steward.statistics.domains.neighbours, "One replaced")
    steward.add()
    assert "no budget" in told(steward.page.notices) and not steward.page.button.isEnabled()
    steward.set_budget(0.5)
    steward.publish()
    steward.set_budget(2, Button.No)
    assert steward.on_disk.budget == Budget.of(0.5, 1e-6)
    steward.set_budget(2, Button.Yes)
    steward.trigger(steward.window.commands.undo)
    budgets = (
        steward.on_disk.budget,
        steward.settings.statistics.budget,
        load_project(project).statistics.budget,
    )
    assert set(budgets) == {Budget.of(2, 1e-6)} and "Budget raised" in rows_of(steward.page.grid)[0][3]
    assert not steward.window.isWindowModified() and not steward.space.document.changed_on_disk


def test_the_ledgers_problems_show_in_place(steward, tmp_path, elsewhere):
    steward.publish_count()
    path = steward.on_disk.path
    old = path.read_bytes()
    steward.publish_count()
    steward.add()
    for harm, words, possible in (
        (lambda: path.write_bytes(old[:-20]), "is damaged", False),
        (path.unlink, "is not there", False),
        (lambda: path.write_bytes(old), "is an old copy", True),
    ):
        harm()
        steward.window.in_view.came_into_view()
        steward.settle()
        assert words in told(steward.pane.notices)
        assert steward.page.button.isEnabled() == steward.pane.budget.change.isEnabled() == possible
    assert "Spent: ε = 1 " in steward.pane.budget.figures.text()
    steward.begin(budgeted_project(elsewhere.parent, tmp_path / "data.csv"))
    assert "under another ledger" in told(steward.pane.notices)


def test_double_clicks_publish_once(steward):
    steward.add()
    for _click in range(2):
        QTest.mouseClick(steward.page.button, LEFT)
    steward.settle()
    confirm, button = steward.dialog().confirm, steward.page.button
    for clicked in (confirm, confirm, button):
        QTest.mouseClick(clicked, LEFT)
    steward.settle()
    assert steward.on_disk.spent == Budget.of(0.5)


def test_cancelling_spends_nothing_or_if_too_late_still_lists_the_answer(steward, monkeypatch, tmp_path):
    gate = stall(steward, monkeypatch, "check")
    QTest.mouseClick(steward.window.message.cancel, LEFT)
    gate.set()
    steward.settle()
    assert "Nothing was spent" in steward.message and not list(tmp_path.glob("*.ledger"))

    gate = stall(steward, monkeypatch, "charge")
    assert not steward.window.commands.save_as.isEnabled() and not steward.window.commands.open.isEnabled()
    QTest.mouseClick(steward.window.message.cancel, LEFT)
    gate.set()
    steward.settle()
    assert steward.message.startswith("Published") and rows_of(steward.page.grid)[0][3] == "Count of rows"
    assert steward.page.answer.entry == steward.on_disk.entries[-1]


def test_closing_in_mid_charge_loses_neither_the_entry_nor_the_link(steward, monkeypatch, project):
    steward.choose(steward.statistics.domains.neighbours, "One replaced")
    threading.Timer(0.1, stall(steward, monkeypatch, "charge").set).start()
    steward.will_choose(Button.Save)
    assert steward.window.close()
    saved = load_project(project).statistics
    assert saved == steward.settings.statistics and steward.on_disk.spent == Budget.of(0.5)


def test_one_row_in_another_encoding_does_not_garble_the_others(user, tmp_path):
    data = (CLINIC + "Al,30,F,fièvre,A,n\n" * 20).encode() + "Zoé,30,F,gout,A,n0\n".encode("cp1252")
    project = budgeted_project(tmp_path, data, "budget = { epsilon = 100 }")
    steward = Steward(user.window, user.qtbot).begin(project)
    steward.statistics.state.add(Query(Statistic.COUNT, where=(RowFilter("illness", ("fièvre",)),)))
    steward.type_value(steward.turn_to(steward.pane.queries).amount.epsilon, 50)
    steward.publish()
    assert rows_of(steward.page.answer.grid) == [["20", "0"]]
