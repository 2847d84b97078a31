"""Methods as the tree shows them, and steering from the tree."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.support import leaks_of_values, read_rows, write_project
from workbench.anonymize.search.methods import RECIPES
from workbench.gui.shell.columns_card import NAME
from workbench.project.file.loading import load_project
from workbench.project.settings.columns import LevelLimits

pytestmark = pytest.mark.slow

_TENS = {"role": "quasi", "hierarchy": {"intervals": [10]}}


def _ages(*ages):
    return [["age"], *([age] for age in ages)]


@pytest.mark.parametrize(
    ("method", "marks"),
    [
        ("Subtree", {"11": "✓ yes", "12": "✓ yes", "[20, 30)": "✓ yes"}),
        ("Sibling", {"11": "✓ yes", "12": "✓ yes", "21": "✓ yes", "[20, 30)": "✓ 50\u00a0%"}),
    ],
)
def test_the_tree_marks_the_cut(user, tmp_path, method, marks):
    user.open(write_project(tmp_path, _ages(11, 11, 12, 12, 21, 21, 22, 23), {"age": _TENS}, k=2))
    assert user.marks() == {"[10, 20)": "✓ yes", "[20, 30)": "✓ yes"}
    user.choose(user.space.thresholds.method, method)
    assert user.marks() == marks
    assert user.space.hierarchy.status.text().startswith("Levels differ by value")
    assert not user.space.hierarchy.limits.fix_all.isEnabled()


def test_a_local_column_is_said_to_mix_levels(user, tmp_path):
    user.open(write_project(tmp_path, _ages(11, 11, 11, 12, 13, 14, 15, 15), {"age": _TENS}, k=2))
    methods = user.space.thresholds.method
    assert methods.count() == len(RECIPES)
    assert all(methods.itemData(row, Qt.ItemDataRole.ToolTipRole) for row in range(methods.count()))
    user.choose(methods, "Local")
    status = user.space.hierarchy.status.text()
    assert status.startswith("Mixes levels row by row") and "exact values (" in status
    assert user.marks()["11"] == "✓ yes" and "12" not in user.marks()
    assert "detail varies from row to row" in user.verdict


def test_limits_are_set_from_a_node_and_stay_in_sight(clinic):
    card, columns = clinic.space.hierarchy, clinic.space.columns
    clinic.select_nodes("*")
    clinic.trigger(card.limits.at_least)
    assert clinic.space.live.result.levels["age"] == 3
    assert card.column_options.summary.text() == "At least level 3"
    barred = card.tree.nodes.index_of(clinic.node("[30, 40)"))
    assert "finer than the lowest" in barred.data(Qt.ItemDataRole.ToolTipRole)
    assert columns.limited.isVisible() and not columns.items["age"].icon(NAME).isNull()

    clinic.select_nodes("31")
    clinic.trigger(card.limits.at_most)
    assert clinic.settings.column("age").limits == LevelLimits(0, 0)
    assert "level limits" in clinic.verdict and not clinic.can_export
    clinic.click(columns.limited.buttons[0])
    assert clinic.can_export and not columns.limited.isVisible()
    assert columns.items["age"].icon(NAME).isNull()


def test_fixed_levels_hold_while_k_moves(clinic):
    levels = clinic.space.live.result.levels
    clinic.click(clinic.steer("age").fix_all)
    clinic.tag("insensitive", "illness")  # or the patient who is alone would give his away
    clinic.type_value("k", 1)
    assert clinic.space.live.result.levels == levels and "levels set by hand" in clinic.verdict
    clinic.choose(clinic.steer("age").lowest, "0: exact values")
    assert clinic.space.live.result.levels["age"] == 0


def test_a_weight_spares_its_column(user, tmp_path):
    user.open(write_project(tmp_path, "a,b\nx,p\nx,q\ny,p\ny,q\n", {"a": "quasi", "b": "quasi"}, k=2))
    for name, weight in (("a", 2), ("b", 3)):
        user.type_value(user.steer(name).weight, weight)
        assert user.space.live.result.levels[name] == 0


def test_numbers_are_coded_and_averaged(user, tmp_path):
    rows = [["age", "pay"], [11, 1], [14, 2], [85, 3], [97, 900]]
    user.open(
        write_project(tmp_path, rows, {"age": _TENS, "pay": "insensitive"}, leaks_of_values("pay"), k=2)
    )
    fold = user.steer("pay")
    assert not fold.weight.isVisible() and not fold.aggregate.isVisible()
    user.type_text(fold.top, "100")
    user.type_text(user.steer("age").top, "80")
    assert fold.aggregate.currentText() == "Interval"
    assert user.marks() == {"[10, 20)": "✓ yes", "[80, 90)": "✓ capped", "[90, 100)": "✓ capped"}
    user.type_text(fold.bottom, "x")
    assert "Not applied" in fold.problem.label.text()
    QTest.keyClick(fold.bottom, Qt.Key.Key_Return)
    assert fold.bottom.text() == ""
    user.choose(fold.aggregate, "Mean of the class")
    assert user.space.hierarchy.status.text().endswith("intervals 10 wide, as class means")
    user.export(tmp_path / "out.csv")
    released = read_rows(tmp_path / "out.csv")
    assert ["12.5", "1"] in released and [">= 80", ">= 100"] in released


def test_the_list_of_levels_counts_groups_as_the_release_does(user, tmp_path):
    (tmp_path / "ages.csv").write_text("".join(f"{age};g{age // 10};*\n" for age in (11, 12, 81, 91)))
    age = {"role": "quasi", "hierarchy": {"file": "ages.csv"}, "min_level": 1}
    user.open(write_project(tmp_path, _ages(11, 12, 81, 91), {"age": age}, k=2))
    fold = user.steer("age")
    assert fold.lowest.currentText() == "1: 3 groups"
    user.type_text(fold.top, "80")
    assert fold.lowest.currentText() == "1: 2 groups"
    assert user.space.hierarchy.status.text().endswith(": 2 groups")


def test_steering_is_saved_and_does_not_spoil_a_retagged_column(clinic, tmp_path):
    fold = clinic.steer("age")
    clinic.type_value(fold.weight, "2.5")
    clinic.choose(fold.highest, fold.highest.itemText(2))
    clinic.choose(fold.aggregate, "Median of the class")
    clinic.type_text(fold.bottom, "18")
    clinic.trigger(clinic.window.commands.save)
    assert load_project(tmp_path / "study.toml") == clinic.settings
    clinic.tag("sensitive", "age")
    assert not clinic.space.columns.limited.isVisible()
    clinic.trigger(clinic.window.commands.save)
    saved = load_project(tmp_path / "study.toml")
    assert replace(saved, columns=clinic.settings.columns) == clinic.settings
    assert saved.column("age").top_bottom == clinic.settings.column("age").top_bottom
