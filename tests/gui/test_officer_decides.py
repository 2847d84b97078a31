"""A newcomer decides on a workbook, a synthetic table and a table of counts, in so many clicks."""

import pandas as pd
import pytest
from PySide6.QtWidgets import QPushButton

from tests.auditing.decision.test_advice import people as patients
from tests.auditing.synthetic.generators import people, thirds
from tests.gui.officer import Officer
from tests.report.reading import Page
from tests.support import write_file
from workbench.auditing.decision.record import Outcome
from workbench.gui.workspaces.audit.page import AuditPage

pytestmark = pytest.mark.slow


class Newcomer(Officer):
    """Uses only what is on the screen. Choosing a file counts as one click."""

    clicks = 0

    def click(self, widget):
        self.clicks += 1
        super().click(widget)

    def pick_file(self, button, path):
        self.clicks += 1
        self.supply(button, path)

    def begin(self, path):
        self.clicks += 1
        self.switch(1)
        self.pick_file(self.window.page(AuditPage).welcome.open_file, path)

    def sign(self, outcome, path):
        """Returns the report's first page."""
        self.click(self.space.decision.buttons[outcome])
        self.click(self.dialog().confirm)
        self.click(self.window.commands.main_button)
        self.clicks += 1
        self.write_report(path)
        return Page(path).first_page

    @property
    def to_do(self):
        return [line.partition(" ")[2] for line in self.space.questions.steps.text().splitlines()]


@pytest.fixture
def officer(user):
    return Newcomer(user.window, user.qtbot)


def test_a_workbook_with_a_hidden_sheet_is_refused(officer, tmp_path):
    table = patients().rename(columns={"band": "age", "illness": "diagnosis"})
    with pd.ExcelWriter(file := tmp_path / "care.xlsx", engine="openpyxl") as book:
        table.to_excel(book, sheet_name="Data", index=False)
        table.assign(patient_id=range(7001, 7241)).to_excel(book, sheet_name="working", index=False)
        book.sheets["working"].sheet_state = "hidden"
    officer.begin(file)
    assert officer.verdict.startswith("Refuse this file.") and 'hidden sheet "working"' in officer.verdict
    assert officer.to_do == ["Send the table alone, in a new file."]
    page = officer.sign(Outcome.REFUSE, tmp_path / "r.html")
    assert "Refused on" in page and officer.to_do[0] in page and officer.clicks == 9


def test_a_synthetic_table_asks_for_its_original_and_is_approved(officer, tmp_path):
    original, _holdout, made = (table[["sex", "age", "region", "glucose"]] for table in thirds(people(1500)))
    original.to_csv(tmp_path / "real.csv", index=False)
    made.to_csv(tmp_path / "synthetic.csv", index=False)
    officer.begin(tmp_path / "synthetic.csv")
    offered = officer.space.notices.findChildren(QPushButton)
    (button,) = (each for each in offered if each.isVisible() and "original" in each.text())
    officer.pick_file(button, tmp_path / "real.csv")
    assert officer.verdict.startswith("This file can be approved. No copy of anyone in real.csv")
    assert not (officer.to_do or officer.space.thresholds.isVisible())
    assert "Approved on" in officer.sign(Outcome.APPROVE, tmp_path / "r.html") and officer.clicks == 12


def test_a_table_of_counts_is_refused_for_what_its_total_gives_back(officer, tmp_path):
    text = "ward,asthma,flu,measles,Total\nA,12,30,x,44\nB,20,31,9,60\nC,17,25,11,53\n"
    officer.begin(write_file(tmp_path / "admissions.csv", text))
    assert officer.verdict.startswith("Refuse this file.") and not officer.space.attacker.isVisible()
    assert "Leave out the totals and percentages that give suppressed cells back." in officer.to_do
    page = officer.sign(Outcome.REFUSE, tmp_path / "r.html")
    assert "holds 2" in page and officer.clicks == 9
