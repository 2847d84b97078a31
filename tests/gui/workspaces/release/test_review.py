"""Leaks in the window: the status line, the list, and their buttons."""

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.anonymize.leaks.test_repairs import staff
from tests.support import read_rows, write_file, write_project
from workbench.gui.widgets.notices import SUCCESS

pytestmark = pytest.mark.slow


def test_a_leak_stops_the_export_until_one_click_repairs_it_and_undo_brings_it_back(user, tmp_path):
    user.open(staff(tmp_path))
    bar, before, plots = user.space.verdict, user.settings, user.space.class_sizes.geometry()
    assert user.verdict.startswith("Not ready: 2 leaks") and bar._look != SUCCESS
    assert user.space.uniqueness.after.text().startswith("After: 120 unique")
    user.click(user.window.commands.main_button)
    assert user.space.tabs.review.isVisible() and "it will be blank in" in user.notices

    assert bar.repair.text() == "&Repair both"
    user.click(bar.repair)
    assert user.verdict.startswith("Ready") and bar._look == SUCCESS
    assert user.space.class_sizes.geometry() == plots
    user.type_value("k", 3)
    user.export(tmp_path / "out.csv")
    assert len({row[3] for row in read_rows(tmp_path / "out.csv")[1:]}) <= 40

    user.trigger(user.window.commands.undo)
    user.trigger(user.window.commands.undo)
    assert user.settings == before and user.verdict.startswith("Not ready: 2 leaks")


def test_a_repair_for_earlier_settings_is_not_made(user, tmp_path):
    user.open(staff(tmp_path))
    user.space.document.change(changed := user.settings.with_privacy(k=4))
    user.space.verdict.repair.click()
    user.settle()
    assert user.settings == changed and user.verdict.startswith("Not ready")


def test_one_leak_is_repaired_and_the_other_accepted_with_a_reason(user, tmp_path):
    user.open(staff(tmp_path))
    user.review('"band" gives away "age"', "Repair")
    assert user.verdict.startswith("Not ready: 1 leak")
    user.review('"pay"', "Accept…")
    dialog = user.dialog()
    assert dialog.focusWidget() is dialog.reason
    QTest.keyClicks(dialog.reason, "  ")
    assert not dialog.confirm.isEnabled()
    QTest.keyClicks(dialog.reason, "Published by law.")
    user.click(dialog.confirm)
    assert "1 leak accepted" in user.verdict and user.space.verdict._look != SUCCESS
    assert "Published by law." in user.notices
    user.review("This leak is accepted", "Withdraw")
    assert user.verdict.startswith("Not ready: 1 leak") and user.settings.accepted == ()


def test_the_keys_review_and_repair(user, tmp_path):
    user.open(staff(tmp_path))
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    QTest.keyClick(user.space.columns.list, Qt.Key.Key_W, Qt.KeyboardModifier.AltModifier)
    user.qtbot.waitUntil(user.space.tabs.review.isVisible)
    assert user.window.focusWidget() is user.space.tabs.review.lines[0].buttons[0]
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_R, Qt.KeyboardModifier.AltModifier)
    user.qtbot.waitUntil(lambda: user.verdict.startswith("Ready"))


def test_a_hidden_row_is_left_out_on_request(user, tmp_path):
    book = openpyxl.Workbook()
    for row in [["age"], *[[30]] * 4]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "ward.xlsx")
    user.open(write_project(tmp_path, tmp_path / "ward.xlsx", {"age": "quasi"}, k=2))
    assert user.verdict.startswith("Not ready: 1 leak") and not user.space.verdict.repair.isVisible()
    user.review("row 3 is hidden", "Leave hidden rows out")
    assert user.verdict.startswith("Ready") and "keeps 3 of 3 rows" in user.verdict


def test_a_header_that_is_a_record_becomes_a_row_and_its_columns_keep_their_roles(user, tmp_path):
    data = write_file(tmp_path / "data.csv", "47,F\n" + "47,F\n31,M\n" * 4)
    user.open(write_project(tmp_path, data, {"47": "quasi", "F": "quasi"}, k=2))
    user.review("Is that line a record?", "It is a record")
    assert user.verdict.startswith("Ready") and "keeps 9 of 9 rows" in user.verdict
    assert "47" not in user.settings.columns
