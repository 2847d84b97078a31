"""Roles, types and missing values in the window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.driver import CONTROL
from tests.support import CLINIC, write_file, write_project
from workbench.data.values.notation import ValueType
from workbench.gui.shell.columns_card import NAME, ROLE, TYPE
from workbench.gui.workspaces.release.tabs import RELEASE
from workbench.privacy.roles import LEFT_OUT, Role


def listed(card):
    groups = map(card.list.topLevelItem, range(card.list.topLevelItemCount()))
    return {
        group.text(NAME): [
            n for n, item in card.items.items() if item.parent() is group and not item.isHidden()
        ]
        for group in groups
        if not group.isHidden()
    }


def test_only_tagged_columns_other_than_identifiers_are_released(user, tmp_path):
    user.open_untagged(write_file(tmp_path / "clinic.csv", CLINIC))
    user.tag("identifier", "name")
    user.tag("quasi", "age", "sex")
    user.tag("sensitive", "illness")
    user.tag("insensitive", "ward")
    assert user.tab(RELEASE)[0] == ["Class", "Size", "age", "sex", "illness", "ward"]
    assert '1 column is undecided, and is not released until it has a role: "note"' in user.notices
    assert listed(user.space.columns) == {
        "Outsiders could know (2)": ["age", "sex"],
        "Sensitive columns (1)": ["illness"],
        "Also released (1)": ["ward"],
        "Undecided, so not released (1)": ["note"],
        "Not released (1)": ["name"],
    }
    QTest.keyClicks(user.space.columns.find_box, "ILL")
    assert listed(user.space.columns) == {"Sensitive columns (1)": ["illness"]}


def test_the_list_says_what_becomes_of_each_column(clinic):
    def fates():
        return [clinic.space.columns.items[name].text(ROLE) for name in ("name", "age", "illness")]

    assert fates() == ["identifier ▾", "2 groups ▾", "unchanged ▾"]
    clinic.type_value("k", 10)
    assert fates()[1] == "hidden ▾"
    clinic.type_value("k", 1)
    assert fates()[1] == "unchanged ▾"


def test_a_column_that_is_left_out_draws_no_note(clinic):
    card = clinic.space.columns
    assert card.items["note"].text(ROLE).startswith("choose a role")
    clinic.review("1 column is undecided", "Leave it out")
    clinic.select_columns("ward")
    clinic.trigger(card.role_actions[LEFT_OUT])
    assert all(card.items[name].text(ROLE).startswith("left out") for name in ("ward", "note"))
    assert "undecided" not in clinic.notices and "ward" not in clinic.tab(RELEASE)[0]
    clinic.tag("insensitive", "ward")
    assert not clinic.settings.column("ward").left_out


def test_a_role_cell_sets_every_selected_column(clinic):
    card = clinic.space.columns
    clinic.select_columns("ward", "note")
    clinic.click_item(card.list, card.list.indexFromItem(card.items["note"], ROLE))
    assert card.menu.isVisible()
    card.menu.close()
    clinic.trigger(card.role_actions[Role.IDENTIFIER])
    assert clinic.settings.columns_with_role(Role.IDENTIFIER, card.items) == ["name", "ward", "note"]


def test_roles_are_set_from_the_keyboard(clinic, qtbot):
    qtbot.waitUntil(clinic.window.isActiveWindow)
    columns = clinic.space.columns.list
    QTest.keyClick(columns, Qt.Key.Key_End)
    for _past_the_identifier_and_its_heading in range(2):
        QTest.keyClick(columns, Qt.Key.Key_Up)
    QTest.keyClick(columns, Qt.Key.Key_3, CONTROL)
    assert clinic.settings.column("note").role is Role.SENSITIVE


def test_overruling_a_type_changes_the_distance(user, tmp_path):
    data = "g,code\na,1\na,3\nb,2\nb,2\n"
    user.open(write_project(tmp_path, data, {"g": "quasi", "code": "sensitive"}, k=2))
    card = user.space.columns
    assert card.items["code"].text(TYPE).startswith("Number")
    assert user.space.live.result.summary()["t"] == 0.25
    user.select_columns("code")
    user.trigger(card.type_actions[ValueType.TEXT])
    assert card.items["code"].text(TYPE).startswith("Text")
    assert user.space.live.result.summary()["t"] == 0.5


def test_a_type_that_does_not_fit_is_refused_with_the_values(clinic):
    clinic.select_columns("illness")
    clinic.trigger(clinic.space.columns.type_actions[ValueType.NUMBER])
    assert '3 values are not numbers: "flu" (line 2)' in clinic.verdict
    assert not clinic.can_export
    clinic.trigger(clinic.space.columns.type_actions[None])
    assert clinic.can_export


def test_a_mark_for_no_value_becomes_a_value_with_one_click(user, tmp_path):
    data = "g,illness\na,flu\na,?\n"
    user.open(write_project(tmp_path, data, {"g": "quasi", "illness": "sensitive"}, k=2))
    assert user.space.live.result.summary()["l"] == 1
    user.review('"?" is taken to mean', "Count as a real value")
    assert user.space.live.result.summary()["l"] == 2


def test_missing_values_are_listed_in_a_dialog(clinic):
    clinic.select_columns("illness")
    clinic.trigger(clinic.space.columns.values_action)
    clinic.dialog().missing.setPlainText(" flu \n\ngout")
    clinic.click(clinic.dialog().confirm)
    assert {row[4] for row in clinic.tab(RELEASE)[1]} == {"", "asthma"}
