"""The three steps that open on a new table."""

import shutil
import threading
from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.mnemonics import clashes_in
from tests.gui.test_keyboard import faults_in
from tests.project.suggestions.test_study_over_time import stays
from tests.support import write_file
from workbench.gui.workspaces.release.steps import dialog as steps_dialog
from workbench.gui.workspaces.release.steps.column_list import LABEL, NAME, VALUES
from workbench.gui.workspaces.release.steps.known_step import UNIQUE
from workbench.privacy.roles import LEFT_OUT, Role
from workbench.project.file.loading import load_project
from workbench.project.settings.recipient import Recipient
from workbench.project.suggestions.answers import Outcome

pytestmark = pytest.mark.slow


def begin(user, data):
    user.open(data)
    user.click(user.dialog().confirm)
    return user.dialog()


def press(user, step, key, *names):
    for position, name in enumerate(names):
        user.click_item(step.list, step.list.indexFromItem(step.items[name], VALUES), position > 0)
    QTest.keyClick(step.list, key)
    user.settle()


@pytest.fixture
def data(sample):
    path = sample.with_name("patients.csv")
    pd.read_csv(path, dtype=str, keep_default_na=False).head(400).to_csv(path, index=False)
    return path


def same_project(user, project):
    return user.settings == replace(load_project(project), source=user.settings.source)


def test_return_three_times_gives_the_project_of_init_in_one_step(user, cli, data):
    begin(user, data)
    assert user.settings.columns == {}
    user.finish_steps()
    assert user.verdict.startswith("Ready") and "proven best" in user.verdict
    cli("init", data, "-o", project := data.with_name("first.toml"))
    assert same_project(user, project)
    user.trigger(user.window.commands.undo)
    assert user.settings.columns == {}


def test_a_table_of_events_is_offered_as_days_once_the_recipient_is_under_contract(user, cli, tmp_path):
    stays().to_csv(data := tmp_path / "stays.csv", index=False)
    steps = begin(user, data)
    steps.recipient.buttons[Recipient.CONTRACT].click()
    user.click(steps.confirm)
    said = {name: item.text(steps.known.outcome_cell) for name, item in steps.known.items.items()}
    assert "pseudonym" in said["patient_id"] and "Days since the first event" in said["admitted"]
    user.finish_steps()
    assert user.verdict.startswith("Ready") and "1 leak accepted" in user.verdict
    cli("init", data, "-o", project := data.with_name("first.toml"), "--recipient", "contract")
    assert same_project(user, project)


def test_answers_give_the_project_of_the_matching_options(user, cli, data):
    steps = begin(user, data)
    steps.recipient.buttons[Recipient.PUBLIC].click()
    user.click(steps.confirm)
    known, rows = steps.known, pd.read_csv(data, dtype=str, keep_default_na=False)
    press(user, known, Qt.Key.Key_Space, "birth_date")
    assert "Sensitive" in known.items["birth_date"].text(known.outcome_cell)
    before, after = (
        (~rows.duplicated(["sex", "postal_code", "job", *more], keep=False)).sum()
        for more in ([], ["birth_date"])
    )
    assert f"make {before:,} of {len(rows):,} rows unique" in known.summary.text()
    assert known.items["birth_date"].text(UNIQUE) == f"(+{after - before:,})"
    press(user, known, Qt.Key.Key_Space)
    press(user, known, Qt.Key.Key_Space, "job")
    assert not [*faults_in(steps, set()), *clashes_in(steps)]

    user.click(steps.confirm)
    assert "name" not in steps.needs.items
    press(user, steps.needs, Qt.Key.Key_Space, "postal_code")
    press(user, steps.needs, Qt.Key.Key_Delete, "visits", "diagnosis")
    assert not [*faults_in(steps, set()), *clashes_in(steps)]
    user.click(steps.back)
    assert known.items["job"].checkState(NAME) is Qt.CheckState.Unchecked
    user.finish_steps()

    assert "k ≥ 11" in user.verdict and user.settings.column("postal_code").weight == 3
    options = "--recipient public --sensitive job --need postal_code --leave-out visits --leave-out diagnosis"
    cli("init", data, "-o", project := data.with_name("first.toml"), "--quasi=birth_date", *options.split())
    assert same_project(user, project)


def test_a_project_keeps_its_own_choices_until_a_suggestion_is_taken(clinic):
    clinic.select_columns("age")
    clinic.trigger(clinic.space.columns.role_actions[LEFT_OUT])
    clinic.trigger(clinic.space.columns.suggest)
    clinic.finish_steps()
    assert clinic.settings.column("age").choice is LEFT_OUT and clinic.settings.privacy.k == 2

    clinic.trigger(clinic.space.columns.suggest)
    steps = clinic.dialog()
    clinic.click(steps.confirm)
    press(clinic, steps.known, Qt.Key.Key_Shift, "age")
    clinic.trigger(steps.known.take)
    clinic.finish_steps()
    assert clinic.settings.column("age").role is Role.QUASI


def test_cancelling_the_work_keeps_the_answers_and_changes_nothing(clinic, monkeypatch):
    def endless(*arguments):
        while True:
            threading.Event().wait(0.005)
            arguments[-1].check(0.5)

    monkeypatch.setattr(steps_dialog, "_project", endless)
    before = clinic.settings
    clinic.trigger(clinic.space.columns.suggest)
    steps = clinic.dialog()
    clinic.click(steps.confirm)
    clinic.click(steps.confirm)
    press(clinic, steps.needs, Qt.Key.Key_Space, "age")
    steps.confirm.click()
    assert not steps.confirm.isEnabled()
    clinic.click(steps.message.cancel)
    assert steps.confirm.isEnabled() and steps.needs.answers.needed == {"age"}
    clinic.click(steps.decline)
    assert clinic.settings == before


def test_a_wide_survey_is_sorted_by_its_labels_and_by_whole_groups(user, shared, tmp_path):
    steps = begin(user, shutil.copy(shared / "data" / "nhanes2.dta", tmp_path))
    user.click(steps.confirm)
    known = steps.known
    user.type_text(known.find_box, "BLOOD PRESSURE")
    QTest.keyClick(known.find_box, Qt.Key.Key_Return)
    assert known.isVisible() and {"bpsystol", "bpdiast"} <= set(found := known.selected())
    assert all("blood pressure" in known.items[name].text(LABEL).lower() for name in found)
    user.click(known.known)
    assert all(known.items[name].checkState(NAME) is Qt.CheckState.Checked for name in found)

    QTest.keyClick(known.find_box, Qt.Key.Key_Escape)
    user.click_item(known.list, known.list.indexFromItem(known.groups[Outcome.QUASI]))
    group = known.selected()
    user.click(known.unknown)
    assert "age" in group and {known.answers.roles[name] for name in group} == {Role.SENSITIVE}
    user.click(steps.decline)


def test_a_table_too_wide_for_suggestions_says_so_and_still_opens(user, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.data.limits.MOST_COLUMNS_SUGGESTED", 2)
    user.open(write_file(tmp_path / "wide.csv", "age,sex,town\n31,F,Oban\n42,M,Oban\n"))
    user.click(user.dialog().confirm)
    assert "suggested for 2 at most" in user.dialog().message.label.text()
    user.click(user.dialog().decline)
    assert user.space.document.table.names == ["age", "sex", "town"]
