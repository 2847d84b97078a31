import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtWidgets import QApplication, QSplitter, QToolBar, QWidget

from tests.gui.driver import Driver
from tests.gui.steward import budgeted_project
from tests.gui.tour import tour
from tests.support import clinic_project
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.main_window import WORKSPACES, MainWindow
from workbench.gui.shell.appearance import DARK, LIGHT, SYSTEM
from workbench.gui.shell.layout_file import WindowLayout, read_layout
from workbench.gui.widgets.card import Emblem
from workbench.gui.widgets.theme import Tone, is_dark, text_colour
from workbench.gui.workspaces.statistics.page import StatisticsPage

pytestmark = pytest.mark.slow

FROZEN = (
    '{"format": 1, "place": [20, 40, 700, 500], "maximised": false, "workspace": "audit.desk:AuditDesk",'
    ' "appearance": "dark", "parts": {"AuditDesk/AuditWorkspace/QSplitter": [300, 900]}}'
)


@contextmanager
def session(user, memory):
    window = MainWindow(memory)
    window.layout_saver.show_window()
    try:
        yield Driver(window, user.qtbot)
        assert window.close()
    finally:
        window.appearance.choices[SYSTEM].trigger()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def test_splitters_tabs_and_the_workspace_come_back_until_they_are_reset(user, tmp_path):
    memory, project = tmp_path / "memory", clinic_project(tmp_path)
    with session(user, memory) as first:
        first.window.showNormal()
        first.window.resize(1600, 900)
        first.open(project)
        first.space.tabs.setCurrentIndex(2)
        first.space.findChild(QSplitter).moveSplitter(450, 1)
        statistics = first.window.show_page(StatisticsPage).workspace
        first.click(statistics.modes.buttons[EXPLORE])
        statistics.explore.tabs.setCurrentIndex(1)
        first.settle()
    kept = (memory / "layout.json").read_text()
    assert not any(word in kept for word in (tmp_path.name, project.stem, "illness"))

    with session(user, memory) as second:
        second.window.showNormal()
        second.window.resize(1600, 900)
        second.open(project)
        splitter, tabs = second.space.findChild(QSplitter), second.space.tabs
        assert (splitter.sizes()[0], tabs.currentIndex()) == (450, 2)
        second.window.return_to_last_workspace()
        second.settle()
        second.click(second.window.in_view.workspace.modes.buttons[EXPLORE])
        assert second.window.in_view.workspace.explore.tabs.currentIndex() == 1
        second.window.commands.workspaces.setCurrentIndex(0)
        second.trigger(second.window.commands.reset_layout)
        assert splitter.sizes()[0] < 450 and tabs.currentIndex() == 0
    assert read_layout(memory).parts == {}


def test_the_first_format_still_opens_and_a_place_off_the_screen_is_ignored(user, tmp_path):
    (tmp_path / "layout.json").write_text(FROZEN)
    with session(user, tmp_path) as kept:
        assert kept.window.geometry().topLeft() == QPoint(20, 40) and is_dark()
        assert kept.window.appearance.choices[DARK].isChecked()
    assert not is_dark()
    (tmp_path / "layout.json").write_text(FROZEN.replace("[20,", "[90000,"))
    with session(user, tmp_path) as moved:
        assert moved.window.x() < 1000


def test_every_part_of_format_1_that_the_window_still_has_keeps_its_place(user, tmp_path):
    layouts = []
    for number in (1, 2):
        shutil.copy(Path(__file__).with_name(f"layout-format-{number}.json"), tmp_path / "layout.json")
        layouts.append(read_layout(tmp_path))
    assert layouts[0] == layouts[1] and len(layouts[0].parts) == 23
    user.open(budgeted_project(tmp_path))
    in_window = set()
    for page in tour(user):
        workspace = list(WORKSPACES)[user.window.commands.workspaces.currentIndex()]
        in_window |= {f"{workspace}/{part.property('layout_name')}" for part in page.findChildren(QWidget)}
    # Usefulness has one pane, which opens on its reasons, and no lesson shows the Distributions tab.
    removed = {"usefulness/comparison", "usefulness/figure_tabs", "learn/distributions"}
    assert set(layouts[0].parts) - in_window == removed


def test_the_chosen_appearance_reaches_the_toolbar_and_is_kept_at_once(user, tmp_path):
    with session(user, tmp_path) as chosen:
        chosen.trigger(chosen.window.appearance.choices[DARK])
        assert is_dark() and read_layout(tmp_path).appearance == DARK
        toolbar = chosen.window.findChild(QToolBar)
        user.qtbot.waitUntil(lambda: toolbar.palette().window().color().lightness() < 128)
        chosen.trigger(chosen.window.appearance.choices[LIGHT])
        user.qtbot.waitUntil(lambda: toolbar.palette().window().color().lightness() > 128)


def test_icons_made_in_one_appearance_are_drawn_in_the_next(user, tmp_path):
    def colours(picture):
        image = picture.toImage()
        return {image.pixel(x, y) for x in range(image.width()) for y in range(image.height())}

    with session(user, tmp_path) as chosen:
        window = chosen.window
        for choice in (LIGHT, DARK, LIGHT):
            chosen.trigger(window.appearance.choices[choice])
            assert Tone.AFTER.colour.rgb() in colours(window.welcome.findChild(Emblem).grab())
            for holder in (window.commands.open, window.welcome.open_sample):
                assert text_colour().rgb() in colours(holder.icon().pixmap(48, 48))


@pytest.mark.parametrize(
    "text",
    [
        FROZEN[:60],
        FROZEN.replace('"format": 1', '"format": 3'),
        "[" * 5000,
        json.dumps({"format": 1, "place": [1, 2, 3, 1e99], "workspace": [], "parts": {"a": [-1], "b": "c"}}),
    ],
    ids=["cut", "later", "deep", "wrong"],
)
def test_a_damaged_layout_is_ignored(tmp_path, text):
    (tmp_path / "layout.json").write_text(text)
    assert read_layout(tmp_path) == WindowLayout()
