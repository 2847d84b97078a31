"""Building and editing hierarchies in the window."""

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QAbstractItemModelTester, QTest
from PySide6.QtWidgets import QComboBox, QLineEdit

from tests.gui.driver import LEFT, NO_MODIFIER
from tests.support import read_rows, write_file, write_project
from workbench.gui.hierarchy.tree_model import PAGE, ROWS, USED
from workbench.gui.release.tabs import RELEASE

JOBS = "job\n" + "nurse\ndoctor\nvet\nwelder\nmason\n" * 2


@pytest.fixture
def jobs(user, tmp_path):
    user.open(write_project(tmp_path, JOBS, {"job": "quasi"}, k=4))
    return user


def shape(node):
    return {child.label: shape(child) for child in node.children} or node.rows


def tree(user):
    return shape(user.space.hierarchy.tree.nodes.root)


def used(user):
    model = user.space.hierarchy.tree.nodes
    rows = (model.index_of(node) for node in model.root.walk())
    return {row.data(): row.siblingAtColumn(ROWS).data() for row in rows if row.siblingAtColumn(USED).data()}


def group(user, name, *labels):
    user.select_nodes(*labels)
    user.trigger(user.space.hierarchy.group)
    user.fill_in(name)


def drop_on(user, label):
    view = user.space.hierarchy.tree
    at = view.visualRect(view.nodes.index_of(user.node(label))).center()
    payload = QMimeData()
    view.dropEvent(QDropEvent(QPointF(at), Qt.DropAction.MoveAction, payload, LEFT, NO_MODIFIER))
    user.settle()


def test_the_level_in_use_is_marked_and_follows_the_slider(clinic):
    clinic.select_columns("age")
    assert used(clinic) == {"[30, 40)": "5", "[40, 50)": "4", "[80, 90)": "1"}
    clinic.type_value("k", 5)
    assert used(clinic) == {"*": "10"}


def test_group_drag_rename_and_ungroup(jobs):
    card = jobs.space.hierarchy
    group(jobs, "health", "nurse", "doctor")
    group(jobs, "trades", "welder", "mason")
    jobs.select_nodes("vet")
    drop_on(jobs, "health")
    assert tree(jobs) == {"health": {"doctor": 2, "nurse": 2, "vet": 2}, "trades": {"mason": 2, "welder": 2}}

    jobs.select_nodes("health")
    jobs.trigger(card.rename)
    editor = card.tree.findChild(QLineEdit)
    QTest.keyClicks(editor, "care")
    QTest.keyClick(editor, Qt.Key.Key_Return)
    jobs.settle()
    assert {row[2] for row in jobs.tab(RELEASE)[1]} == {"care", "trades"}
    assert used(jobs) == {"care": "6", "trades": "4"}

    jobs.select_nodes("trades")
    jobs.trigger(card.ungroup)
    assert tree(jobs) == {"care": {"doctor": 2, "nurse": 2, "vet": 2}, "mason": 2, "welder": 2}
    jobs.trigger(jobs.window.commands.undo)
    assert set(tree(jobs)) == {"care", "trades"}


def test_moving_works_without_a_mouse(jobs):
    group(jobs, "health", "nurse")
    jobs.select_nodes("vet")
    jobs.trigger(jobs.space.hierarchy.move_to)
    jobs.dialog().findChild(QComboBox).setCurrentText("health")
    jobs.fill_in()
    assert tree(jobs)["health"] == {"nurse": 2, "vet": 2}


def test_a_refused_edit_says_why_and_changes_nothing(jobs):
    before = jobs.settings
    group(jobs, "Vet", "nurse", "doctor")
    assert "already in this hierarchy" in jobs.space.hierarchy.problem.label.text()
    assert jobs.settings == before


def test_a_file_that_lacks_a_value_is_refused_until_it_is_mended(jobs, tmp_path):
    lines = "nurse;health\ndoctor;health\nwelder;trades\nmason;trades\n"
    path = write_file(tmp_path / "job.csv", lines)
    jobs.will_choose(path)
    jobs.trigger(jobs.space.hierarchy.build_menu.file)
    assert '1 value is not in job.csv: "vet" (line 4)' in jobs.verdict
    assert jobs.space.hierarchy.problem.isVisible()
    assert not jobs.can_export

    write_file(path, lines + "vet;health\n")
    jobs.will_choose(path)
    jobs.trigger(jobs.space.hierarchy.build_menu.file)
    assert used(jobs) == {"health": "6", "trades": "4"}
    assert jobs.can_export


def test_widths_that_do_not_nest_cannot_be_built(clinic):
    before = clinic.settings
    clinic.select_columns("age")
    clinic.trigger(clinic.space.hierarchy.build_menu.intervals)
    clinic.fill_in("5, 7")
    assert "do not fit" in clinic.dialog().problem.label.text()
    assert clinic.settings == before
    clinic.fill_in("25")
    assert set(tree(clinic)) == {"[25, 50)", "[75, 100)"}


def test_intervals_on_text_are_refused_in_place(jobs):
    jobs.trigger(jobs.space.hierarchy.build_menu.intervals)
    assert "5 values are not numbers" in jobs.space.hierarchy.problem.label.text()


def test_ambiguous_dates_get_a_question(user, tmp_path):
    user.open(write_project(tmp_path, "seen\n01/02/2020\n03/02/2020\n", {"seen": "quasi"}, k=2))
    card = user.space.hierarchy
    user.trigger(card.build_menu.dates)
    assert [button.text() for button in card.problem.buttons] == ["Day first", "Month first"]
    user.click(card.problem.buttons[0])
    user.trigger(card.build_menu.dates)
    user.fill_in()
    assert used(user) == {"2020-02": "2"}


def test_a_long_list_of_values_comes_a_page_at_a_time(user, tmp_path):
    count = 2 * PAGE + 5
    user.open(write_project(tmp_path, [["n"], *([n] for n in range(count))], {"n": "quasi"}))
    view = user.space.hierarchy.tree
    root = view.nodes.index(0, 0)
    for listed in (PAGE, 2 * PAGE):
        more = view.nodes.index(listed, 0, root)
        assert more.data() == f"Show more ({count - listed} left)…"
        user.click_item(view, more)
    assert [view.nodes.index(row, 0, root).data() for row in range(count)] == [str(n) for n in range(count)]


@pytest.mark.qt_log_level_fail("WARNING")
def test_the_tree_keeps_qts_rules_for_a_model(clinic):
    clinic.select_columns("age")
    model = clinic.space.hierarchy.tree.nodes
    QAbstractItemModelTester(model, QAbstractItemModelTester.FailureReportingMode.Warning, model)
    assert model.rowCount(model.index(0, 0)) == 3


def test_the_census_goes_from_opening_to_export(user, shared, tmp_path):
    user.open(shared / "data" / "census-with-zip.csv")
    user.tag("quasi", "Zip", "Age", "Sex")
    user.tag("sensitive", "Occupation")
    user.select_columns("Zip")
    user.trigger(user.space.hierarchy.build_menu.masking)
    user.fill_in()
    user.select_columns("Age")
    user.trigger(user.space.hierarchy.build_menu.intervals)
    user.fill_in("5, 10")
    user.type_value("k", 10)
    user.type_value("max_suppression_percent", 40)
    assert (
        user.verdict == "Meets k ≥ 10 · keeps 4,554 of 4,624 rows · loses 34.7\u00a0% of detail · proven best"
    )
    user.export(tmp_path / "census.csv")
    assert len(read_rows(tmp_path / "census.csv")) == 1 + 4554
