import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.driver import Driver
from tests.gui.officer import Officer
from tests.report.reading import Page
from tests.support import clinic_project, write_file
from workbench.auditing.decision.record import DecisionRecord, Outcome
from workbench.auditing.finding import Threat
from workbench.gui.widgets.dialogs import Button
from workbench.gui.workspaces.audit import roles
from workbench.gui.workspaces.audit.findings import TITLE
from workbench.gui.workspaces.audit.view import DECISION
from workbench.pii.grades import Grade

pytestmark = pytest.mark.slow

ROWS = [[70001 + 7 * row, "FM"[row % 2], ("flu", "gout", "mumps")[row % 3]] for row in range(60)]
HEADER = ["id", "sex", "diagnosis"]


@pytest.fixture
def officer(user, tmp_path):
    officer = Officer(user.window, user.qtbot)
    officer.audit(write_file(tmp_path / "keyed.csv", [HEADER, *ROWS]), tab=None)
    return officer


def test_it_opens_on_the_questions_and_repairs_in_release(officer, tmp_path):
    questions, findings = officer.space.questions, officer.space.findings
    assert questions.isVisible() and officer.verdict.startswith("Refuse this file.")
    assert [row.reply.text() for row in questions.rows.values()] == ["Yes", "Yes", "No case found"]
    assert questions.steps.text() == '1. Remove "id".'
    officer.click(questions.rows[Threat.LINKABILITY].reply)
    assert officer.space.detail.isVisible() and officer.space.detail.finding.name == "identifiers"
    items = list(map(findings.list.topLevelItem, range(len(findings.findings))))
    assert [item.isHidden() for item in items] == [f.grade is Grade.NOT_TESTED for f in findings.findings]
    officer.click(findings.untested)
    assert not any(item.isHidden() for item in items)
    assert findings.list.columnWidth(TITLE) >= findings.list.sizeHintForColumn(TITLE)

    officer.turn_to(DECISION)
    officer.click(questions.repair)
    steward = Driver(officer.window, officer.qtbot)
    officer.qtbot.waitUntil(lambda: steward.can_export and officer.window.in_view is officer.window.release)
    steward.export(tmp_path / "mended.csv")
    officer.audit(tmp_path / "mended.csv", tab=None)
    assert officer.case.table.names == HEADER[1:] and officer.verdict.startswith("This file can be approved.")
    assert not questions.repair.isVisible()


def test_the_repair_of_a_release_changes_its_own_settings(user, tmp_path):
    user.open(clinic_project(tmp_path))
    before, officer = user.settings, Officer(user.window, user.qtbot)
    officer.trigger(user.window.commands.audit_release)
    assert not user.window.commands.save.isEnabled()
    officer.choose(officer.space.thresholds.preset, "k-5: k ≥ 5")
    officer.click(officer.space.questions.repair)
    assert user.window.release.result.figures.k >= 5 > before.privacy.k
    user.trigger(user.window.commands.undo)
    assert user.settings == before


def test_a_decision_is_made_saved_and_reopened_and_stays_with_its_file(officer, tmp_path):
    card, commands = officer.space.decision, officer.window.commands
    officer.click(card.buttons[Outcome.APPROVE])
    assert not officer.dialog().confirm.isEnabled()
    officer.dialog().reject()
    QTest.keyClick(card.list, Qt.Key.Key_Return)
    officer.fill_in(" ")
    assert "only with a reason" in officer.dialog().problem.label.text()
    officer.fill_in("Drawn at random.")
    officer.decide(Outcome.WITH_CONDITIONS, "No joins.", recipient="The university")
    assert officer.verdict.startswith("Approved with conditions on") and officer.window.isWindowModified()

    officer.give(roles.OTHER, "diagnosis")
    assert card.status.text() == "Not decided." and "withdrawn" in officer.message
    officer.trigger(commands.undo)
    officer.trigger(commands.report)
    assert not officer.dialog().fields["recipient"].isEnabled()
    officer.write_report(tmp_path / "r.html", purpose="A flu study")
    assert "Conditions No joins." in Page(tmp_path / "r.html").first_page
    decided = officer.case.record

    officer.will_choose(Button.Save, tmp_path / "keyed.audit")
    officer.audit(write_file(tmp_path / "other.csv", [HEADER, *ROWS]), tab=None)
    assert officer.case.record == DecisionRecord()
    officer.switch(0)
    officer.open(tmp_path / "keyed.audit")
    assert officer.space.isVisible() and officer.case.record == decided
    assert "No joins." in card.status.text() and not officer.window.isWindowModified()

    write_file(tmp_path / "keyed.csv", [HEADER, *ROWS[1:]])
    officer.trigger(commands.reread)
    officer.click(officer.dialog().confirm)
    assert officer.case.record == DecisionRecord()
    officer.open(tmp_path / "keyed.audit")
    assert officer.case.record == DecisionRecord() and "no longer holds" in officer.message
