"""The three plots and the tabs beneath them."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPalette, QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from tests.gui.driver import LEFT, NO_MODIFIER
from tests.support import adult_project, write_project
from workbench.core.resources import sample_project
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.tabs import CHECKS, CLASSES, ORIGINAL, RELEASE

pytestmark = pytest.mark.slow


def bars(card, tone):
    """Rows drawn for each band, by the band's smallest size."""
    options = card.bars[tone].opts
    return {
        card.comparison.band_starts[int(x)]: h for x, h in zip(options["x0"], options["height"], strict=True)
    }


def click_plot(user, x):
    plot = user.space.class_sizes.plot
    at = plot.mapFromScene(plot.view.mapViewToScene(QPointF(x, 1)))
    QTest.mouseClick(plot.viewport(), LEFT, NO_MODIFIER, at)
    user.settle()


def uniqueness(user):
    view = user.space.uniqueness.list
    items = (view.topLevelItem(row) for row in range(view.topLevelItemCount()))
    return [[item.text(column).replace("\u00a0", "") for column in range(3)] for item in items]


def test_class_sizes_before_and_after_with_k_marked(clinic):
    card = clinic.space.class_sizes
    assert (bars(card, Tone.BEFORE), bars(card, Tone.AFTER)) == ({1: 10}, {2: 9})
    clinic.type_value("k", 4)
    assert card.comparison.band_starts[card.marker.value()] == 4
    assert min(bars(card, Tone.AFTER)) >= 4


def test_a_click_on_a_bar_lists_its_rows(user, tmp_path):
    user.open(
        write_project(
            tmp_path, "a\nx\n" + "y\n" * 2 + "z\n" * 6, {"a": "quasi"}, k=2, max_suppression_percent=20
        )
    )
    click_plot(user, 1.7)
    assert user.space.tabs.currentIndex() == RELEASE
    assert [row[2] for row in user.tab(RELEASE)[1]] == ["y", "y"]
    user.click(user.space.tabs.show_all)
    assert len(user.tab(RELEASE)[1]) == 8
    click_plot(user, 0.3)
    assert user.space.tabs.currentIndex() == ORIGINAL
    assert user.tab(ORIGINAL)[1] == [["suppressed", "x"]]


def test_uniqueness_counts_the_ticked_columns_one_by_one(user, tmp_path):
    data = "a,b\nx,1\nx,2\ny,1\nz,1\nz,1\n"
    user.open(write_project(tmp_path, data, {"a": "quasi", "b": "quasi"}, k=1))
    assert uniqueness(user) == [["a", "20%", "20%"], ["b", "60%", "60%"]]
    user.type_value("k", 2)
    assert uniqueness(user) == [["a", "20%", "0%"], ["b", "60%", "0%"]]
    user.space.uniqueness.list.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    user.settle()
    assert uniqueness(user) == [["a", "", ""], ["b", "20%", "0%"]]


def test_noise_surrounds_the_chosen_count_and_follows_epsilon(clinic):
    card = clinic.space.noise
    assert (card.column.currentText(), card.value.currentText(), card.marker.value()) == (
        "illness",
        "= flu",
        4,
    )
    assert card.column.findText("name") == -1
    QTest.keyClick(card.value, Qt.Key.Key_Down)
    assert card.marker.value() == 3
    for epsilon in (1, 0.1):
        clinic.type_value(card.epsilon, epsilon)
        assert [curve.yData.sum() for curve in card.curves.values()] == [1000, 1000]
        errors = np.abs(card.simulation.noisy["laplace"].answers - 3)
        assert errors.mean() == pytest.approx(1 / np.sinh(epsilon), rel=0.25)
    QTest.keyClick(card.column, Qt.Key.Key_Home)
    clinic.settle()
    assert card.marker.value() == 10


def test_the_same_count_is_made_from_the_release(user, tmp_path):
    data = "age,illness\n" + "31,flu\n32,flu\n33,gout\n31,flu\n" * 2 + "75,flu\n"
    ages = {"role": "quasi", "hierarchy": {"intervals": [10]}}
    user.open(
        write_project(tmp_path, data, {"age": ages, "illness": "sensitive"}, k=3, max_suppression_percent=20)
    )
    card = user.space.noise
    assert (card.true.text(), card.released.text()) == ("True: 7", "From the release: 6")
    user.choose(card.column, "age")
    assert (card.true.text(), card.released.text()) == ("True: 4", "From the release: 0 to 8")
    user.type_value("k", 2)
    assert card.released.text() == "From the release: 4"


def test_released_rows_are_banded_by_class(clinic):
    _header, rows = clinic.tab(RELEASE)
    shade = clinic.space.tabs.grids[RELEASE].contents.shade
    for row in range(1, len(rows)):
        same_class = rows[row][2:4] == rows[row - 1][2:4]
        assert (rows[row][0] == rows[row - 1][0]) == (shade(row) == shade(row - 1)) == same_class
    assert len({row[0] for row in rows}) == 4


def test_classes_come_weakest_first_with_their_values(user, tmp_path):
    data = "g,s\n" + "a,x\na,y\na,z\n" * 2 + "b,x\n" * 5 + "b,y\n" + "c,x\nc,y\nc,z\n"
    user.open(write_project(tmp_path, data, {"g": "quasi", "s": "sensitive"}, k=2, l=2))
    header, rows = user.tab(CLASSES)
    assert header == ["Class", "Size", "ℓ", "t", "g", "s"]
    assert rows[0][1:] == ["6", "2", "0.3", "b", "x × 5, y × 1"]
    assert [row[4] for row in rows] == ["b", "c", "a"]
    assert [row[1:4] for row in user.tab(CHECKS)[1]] == [
        ["≥ 2", "3", "✔ Met"],
        ["≥ 2", "2", "✔ Met"],
        ["≤ 0", "0", "✔ Met"],
    ]


def test_text_that_looks_like_markup_stays_text(user, tmp_path):
    name = "<b>a</b> & <img src=x>"
    user.open(write_project(tmp_path, [[name, "<i>"], ["<u>x", "1"], ["<u>x", "2"]], {name: "quasi"}, k=2))
    user.trigger(user.space.hierarchy.build_menu.masking)
    user.click(user.space.verdict.review)
    showing = [
        label
        for label in user.window.findChildren(QLabel)
        if "<" in label.text() and "<span" not in label.text()
    ]
    assert len(showing) >= 3
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    rendered = QTextDocument()
    rendered.setHtml(user.space.columns.items[name].toolTip(0))
    assert rendered.toPlainText().startswith(name)
    user.dialog().reject()


def test_the_window_fits_a_small_screen(user, shared, tmp_path):
    user.open(adult_project(tmp_path, shared, ["occupation"], k=5, l=3, max_suppression_percent=5))
    assert user.window.minimumSizeHint().width() <= 1366
    assert user.window.minimumSizeHint().height() <= 700


def test_plots_follow_a_dark_palette(user):
    user.open(sample_project())
    light = QApplication.palette()
    try:
        dark = QPalette(QColor("#333333"))
        QApplication.setPalette(dark)
        user.settle()
        for plot in (user.space.class_sizes.plot, user.space.noise.plot):
            picture = plot.grab().toImage()
            assert picture.pixelColor(picture.width() - 2, 2).lightness() < 100
    finally:
        QApplication.setPalette(light)


def test_classes_show_people_and_entropy_where_those_are_asked(user, tmp_path):
    data = "who,g,s\nA,a,x\nA,a,x\nB,a,x\nC,a,y\n"
    columns = {"who": "identifier", "g": "quasi", "s": "sensitive"}
    project = write_project(tmp_path, data, columns, k=2, l=1.5, l_kind="entropy")
    project.write_text(project.read_text().replace("[data]", '[data]\nperson = "who"'))
    user.open(project)
    header, (row,) = user.tab(CLASSES)
    assert dict(zip(header[1:5], row[1:5], strict=True)) == {
        "Size": "4",
        "People": "3",
        "ℓ": "2",
        "Entropy ℓ": "1.754",
    }
