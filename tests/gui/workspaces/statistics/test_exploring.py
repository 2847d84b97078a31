"""The Explore side of the Private statistics workspace."""

import numpy as np
import pytest

from tests.dp.exploring_support import ask
from tests.support import CLINIC, snapshot, write_project
from workbench.dp.simulation.simulator import SimulationView
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.gui.workspaces.statistics.page import StatisticsPage

pytestmark = pytest.mark.slow


@pytest.fixture
def space(clinic):
    space = clinic.window.show_page(StatisticsPage).workspace
    clinic.click(space.modes.buttons[EXPLORE])
    return space


def turn(user, pane, view):
    pane.tabs.setCurrentIndex(list(SimulationView).index(view))
    user.settle()


def test_the_noise_follows_the_question_the_figure_and_every_slider(clinic, space):
    pane, stated = space.explore, clinic.settings
    assert pane.panel.charts[0].spec.marker == (10, "true: 10")
    space.state.ask(ask("histogram", "illness"))
    clinic.settle()
    clinic.choose(pane.choices.figure, "gout")
    assert not pane.sliders.delta.isVisible()
    clinic.click(pane.sliders.more)
    assert pane.sliders.delta.isVisible()
    for name, value in {"epsilon": 0.1, "delta": 0.001, "runs": 5000, "beta": 0.2}.items():
        clinic.type_value(getattr(pane.sliders, name), value)
        assert getattr(pane.shown.request.params, name) == value
    picture = pane.panel.charts[0].spec
    laplace = picture.series[0]
    assert picture.marker[0] == 3 and laplace.y.sum() == 5000
    errors = abs((laplace.x[1:] + laplace.x[:-1]) / 2 - 3)
    assert np.average(errors, weights=laplace.y) == pytest.approx(10, rel=0.15)
    assert "80\u00a0% of the answers (Laplace) fall within ±\u00a016" in pane.panel.sentence.text()
    assert 'the categories of "illness"' in pane.notices.notices[0].text and pane.notices.isVisible()
    assert clinic.settings == stated


def test_every_view_draws_stamped_labelled_plots_and_writes_nothing(clinic, space, tmp_path):
    pane, before, size = space.explore, snapshot(tmp_path), clinic.window.size()
    for query in (ask("median", "age"), ask("count", None, "age>=99"), ask("mean", "age", group_by="sex")):
        space.state.ask(query)
        space.state.add(query)
        for view in SimulationView:
            turn(clinic, pane, view)
            if view is SimulationView.CLAMPING and query.statistic != "mean":
                assert "a sum or a mean" in pane.pages.hint.text() and not pane.panel.isVisible()
                continue
            assert pane.shown.request.view is view and pane.panel.sentence.text()
            charts = [chart for chart in pane.panel.charts if chart.isVisible()]
            assert charts and pane.panel.table.contents.rows
            for chart in charts:
                assert all(scale.title and scale.ticks for scale in (chart.spec.x_axis, chart.spec.y_axis))
                stamped, words, chart.stamp = chart.grab().toImage(), chart.stamp, ""
                assert words == "Simulation, internal" and chart.grab().toImage() != stamped
                chart.stamp = words
    assert not clinic.can_export and snapshot(tmp_path) == before and clinic.window.size() == size


def test_a_wanted_error_is_priced_and_the_release_is_followed(clinic, space):
    pane = space.explore
    turn(clinic, pane, SimulationView.ACCURACY)
    clinic.type_value(pane.choices.wanted, 30)
    assert "within ±\u00a030 costs ε = 0.098" in pane.panel.sentence.text()
    turn(clinic, pane, SimulationView.RELEASE)
    assert "lacks 1 suppressed row" in pane.panel.sentence.text()
    space.document.change(clinic.settings.with_privacy(k=11))
    clinic.settle()
    assert "no release to compare with" in pane.pages.hint.text()


def test_out_of_view_it_does_no_work_and_catches_up_later(clinic, space):
    pane, shown = space.explore, space.explore.shown
    clinic.window.show_page(ReleasePage)
    space.state.ask(ask("count", None, "sex=F"))
    clinic.settle()
    assert pane.shown is shown
    clinic.window.show_page(StatisticsPage)
    clinic.settle()
    assert pane.shown.explored.figure.true == 5


def test_a_column_that_is_not_of_its_stated_type_does_not_stop_a_mean(user, tmp_path):
    columns = {"name": {"role": "insensitive", "type": "date"}, "age": "quasi"}
    user.open(write_project(tmp_path, CLINIC, columns, k=2))
    space = user.window.show_page(StatisticsPage).workspace
    user.settle()
    user.choose(space.question.statistic, "Mean")
    assert space.state.query.column == "age"
