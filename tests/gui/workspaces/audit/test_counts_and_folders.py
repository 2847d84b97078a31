import pytest

from tests.auditing.counts.test_counts import frequency_table
from tests.auditing.folder.test_folder import people, visits
from tests.gui.officer import Officer
from workbench.gui.workspaces.audit.page import AuditPage
from workbench.gui.workspaces.audit.roles import COUNT, OTHER, QUASI

pytestmark = pytest.mark.slow


def test_a_table_of_counts_is_audited_by_its_people(user, tmp_path):
    (tmp_path / "counts.csv").write_text(frequency_table())
    officer = Officer(user.window, user.qtbot)
    officer.audit(tmp_path / "counts.csv")
    assert officer.case.settings.count == ("count",)
    assert officer.figures["k: people in the smallest cell"] == "1"
    assert officer.read("small_cells").rows.tolist() == list(range(2, 36, 6))

    # Taking the role away does not make the lines pass for people.
    officer.give(OTHER, "count")
    assert officer.figures["k: people in the smallest cell"] == "1"
    officer.give(COUNT, "count")
    assert not any("seems to hold" in notice.text for notice in officer.space.live.audited.notices)


def test_a_folder_is_audited_and_each_table_has_its_roles(user, tmp_path):
    folder = tmp_path / "handover"
    folder.mkdir()
    people().to_csv(folder / "patients.csv", index=False)
    visits().to_csv(folder / "visits.csv", index=False)
    (folder / "study.key").write_text("x")
    officer = Officer(user.window, user.qtbot)
    officer.switch(1)
    officer.will_choose(folder)
    officer.click(officer.window.page(AuditPage).welcome.open_folder)
    k = "k: people in the smallest class of any table"
    assert "study.key" in officer.verdict and officer.figures[k] == "20" and officer.can_report

    tables = officer.space.columns.tables
    officer.choose(tables, "visits.csv")
    officer.give(QUASI, "diagnosis")
    assert officer.figures[k] == "12"
    assert officer.window.commands.caption.text() == "handover · tables: 2"
    officer.choose(tables, "patients.csv")
    assert officer.case.table.names == ["patient_id", "sex", "age"] and officer.figures[k] == "12"

    officer.audit(folder / "patients.csv")
    assert not tables.isVisible() and "study.key" not in officer.verdict
