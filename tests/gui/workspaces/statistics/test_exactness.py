"""The pane that Private statistics opens on."""

import math

import pytest

from tests.gui.steward import Steward, budgeted_project, rows_of
from workbench.gui.workspaces.statistics.page import StatisticsPage
from workbench.gui.workspaces.statistics.view import EXACTNESS
from workbench.project.settings.budget import Budget

pytestmark = pytest.mark.slow


@pytest.fixture
def steward(user, tmp_path):
    user.open(budgeted_project(tmp_path))
    user.window.show_page(StatisticsPage)
    user.settle()
    return Steward(user.window, user.qtbot)


def test_a_wanted_error_is_priced_explained_and_kept_in_publishing(steward, tmp_path, cli):
    space, pane = steward.statistics, steward.statistics.exactness
    assert pane.verdict.isVisible() and not space.explore.isVisible() and not space.domains.isVisible()
    steward.type_value(pane.wanted, 30)
    cost = pane.shown.accuracy.cost
    # Discrete Laplace noise exceeds 30 with this chance.
    assert 0.049 < 2 * math.exp(-31 * cost) / (1 + math.exp(-cost)) <= 0.05
    assert "within ±\u00a030 costs ε = 0.098" in pane.verdict.label.text() and "52.5" in pane.meaning.text()
    printed = cli("simulate", tmp_path / "study.toml", "--view", "accuracy", "--within", 30).out
    assert "costs ε = 0.098" in printed and "52.5" in printed
    steward.click(pane.go_on)
    assert [row[2] for row in rows_of(steward.page.grid)] == ["± 30"]

    steward.click(space.modes.buttons[EXACTNESS])
    steward.choose(space.question.statistic, "Histogram")
    steward.type_value(pane.wanted, 1)
    assert "protects people little" in pane.verdict.label.text()
    steward.click(pane.go_on)
    assert rows_of(steward.page.grid)[1][2] == "± 1" and not list(tmp_path.glob("*.ledger"))


@pytest.mark.parametrize("statistic", ["Sum", "Mean"])
def test_a_cost_worked_out_from_the_rows_is_not_carried_into_publishing(steward, statistic):
    steward.choose(steward.statistics.question.statistic, statistic)
    assert steward.statistics.exactness.shown.accuracy.cost
    steward.click(steward.statistics.exactness.go_on)
    assert steward.page.amount.value() == Budget.of(0.5)
