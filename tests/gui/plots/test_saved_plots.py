import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.gui.steward import Steward, budgeted_project
from workbench.core.blocks import TableBlock
from workbench.dp.simulation.simulator import SimulationView
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.plots.saving import write_numbers
from workbench.gui.workspaces.statistics.page import StatisticsPage

pytestmark = pytest.mark.slow


def save(user, plot, path):
    QTest.keyClick(plot.save_button, Qt.Key.Key_Space)
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(menu.actions()[[".png", ".svg", ".csv"].index(path.suffix)])
    user.will_choose(path)
    QTest.keyClick(menu, Qt.Key.Key_Return)
    user.settle()
    return path


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def words_in(drawing):
    texts = ElementTree.parse(drawing).iter("{http://www.w3.org/2000/svg}text")
    return [text.text for text in texts]


def test_plots_of_the_original_and_of_simulations_are_stamped_in_all_three_forms(clinic, tmp_path):
    sizes, noise = clinic.space.class_sizes.plot, clinic.space.noise.plot
    for name, plot, stamp in (("sizes", sizes, "Internal: drawn"), ("noise", noise, "Simulation, internal")):
        size = plot.size()
        picture = QImage(str(save(clinic, plot, tmp_path / f"{name}.png")))
        assert picture.width() > 1400 and stamp in picture.text("Warning")
        assert any(stamp in text for text in words_in(save(clinic, plot, tmp_path / f"{name}.svg")))
        assert all(
            stamp in row["Restriction"] for row in rows_in(save(clinic, plot, tmp_path / f"{name}.csv"))
        )
        assert "marked internal" in clinic.message
        clinic.click(clinic.window.message.close_button)
        assert plot.size() == size
    assert {"Before", "After", "Rows by class size"} <= set(words_in(tmp_path / "sizes.svg"))
    assert sum(int(row["Rows"]) for row in rows_in(tmp_path / "sizes.csv") if row["Series"] == "Before") == 10
    assert sum(int(row["Laplace"]) for row in rows_in(tmp_path / "noise.csv")) == 1000


def test_a_logarithmic_plot_saves_its_figures_and_not_their_logarithms(clinic, tmp_path):
    space = clinic.window.show_page(StatisticsPage).workspace
    clinic.click(space.modes.buttons[EXPLORE])
    pane = space.explore
    pane.tabs.setCurrentIndex(list(SimulationView).index(SimulationView.ACCURACY))
    clinic.settle()
    *_curves, now = rows_in(save(clinic, pane.panel.charts[0], tmp_path / "cost.csv"))
    assert float(now["ε (further right is less private)"]) == pytest.approx(pane.shown.request.params.epsilon)


def test_a_published_answer_is_not_stamped_and_no_plot_replaces_the_data(user, tmp_path):
    steward = Steward(user.window, user.qtbot).begin(budgeted_project(tmp_path))
    steward.add("Histogram", "sex")
    steward.publish()
    plot = steward.turn_to(steward.pane.ledger).answer.plot
    rows = rows_in(save(user, plot, tmp_path / "answer.csv"))
    assert {"F", "M"} <= {row["Value"] for row in rows} and "Restriction" not in rows[0]

    data = user.settings.data_file
    before = data.read_bytes()
    save(user, plot, data)
    assert "input files" in user.message and data.read_bytes() == before


def test_text_in_the_numbers_stays_text(tmp_path):
    rows = [("=1+1", np.int64(3)), ('a,"b"', -0.1 - 0.2), ("", np.nan)]
    write_numbers(TableBlock("", ("=name", "rows"), rows), tmp_path / "n.csv", "")
    assert [list(row.items()) for row in rows_in(tmp_path / "n.csv")] == [
        [("'=name", text), ("rows", figure)] for text, figure in (("'=1+1", "3"), ('a,"b"', "-0.3"), ("", ""))
    ]


def test_the_keys_reach_the_rows_of_a_bar(clinic):
    card, chosen = clinic.space.class_sizes, []
    card.band_chosen.connect(lambda *band: chosen.append(band))
    for _bar in card.plot.numbers.rows:
        QTest.keyClick(card.plot, Qt.Key.Key_Right)
    QTest.keyClick(card.plot, Qt.Key.Key_Return)
    series, smallest, *_rest = card.plot.numbers.rows[-1]
    assert chosen[0][:2] == (series == "After", smallest) and series in card.plot.accessibleDescription()
