import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLabel, QTabBar

from tests.gui.steward import Steward, budgeted_project, rows_of, told
from tests.support import CLINIC, read_rows, snapshot, write_file
from workbench.core.resources import sample_project
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.widgets.dialogs import Button
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import RowFilter

pytestmark = pytest.mark.slow


@pytest.fixture
def steward(user, tmp_path):
    return Steward(user.window, user.qtbot).begin(budgeted_project(tmp_path))


def all_that_shows(widget):
    def visible(kind):
        return [child for child in widget.findChildren(kind) if child.isVisible()]

    boxes = [box.itemText(i) for box in visible(QComboBox) for i in range(box.count())]
    lists = [view.model() for view in visible(QAbstractItemView)]
    cells = [m.index(row, column).data() for m in lists for row in range(m.rowCount()) for column in range(4)]
    return [part.text() for part in (*visible(QLabel), *visible(QAbstractButton))], boxes, cells


def test_a_plan_is_priced_for_free_then_published_exported_and_shown_again(steward, tmp_path, cli):
    steward.add()
    steward.add("Histogram", "sex")
    steward.type_text(steward.statistics.list.weight, "3")
    steward.type_value(steward.page.amount.epsilon, 0.4)
    assert [row[1:] for row in rows_of(steward.page.grid)] == [["ε = 0.1", "± 30"], ["ε = 0.3", "± 10"]]
    dialog = steward.ask_to_publish()
    assert {"ε = 0.4", "Each row", "Tables with one row added or removed"} <= set(all_that_shows(dialog)[0])
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    steward.settle()
    assert not list(tmp_path.glob("*.ledger"))

    steward.publish()
    ledger, shown = steward.page, rows_of(steward.page.answer.grid)
    assert "Left: ε = 1.6" in steward.pane.budget.figures.text()
    written = read_rows(steward.write(steward.window.commands.main_button, tmp_path / "answers.csv"))
    assert [row[3:6] for row in written[2:]] == shown and len(shown) == 3
    assert "ε = 0.4 for one row" in steward.write(ledger.report, tmp_path / "answers.html").read_text()
    steward.click_item(ledger.grid, ledger.grid.model().index(1, 0))
    count = cli("dp", "ledger", tmp_path / "study.toml", "--json").json["entries"][0]["value"]
    assert rows_of(ledger.answer.grid) == [[str(count), "30"]] and steward.on_disk.spent == Budget.of(0.4)
    steward.turn_to(steward.pane.queries)
    assert "in the ledger already, as entry 2" in told(steward.ask_to_publish().notices)
    steward.click(steward.dialog().decline)
    steward.click(steward.page.notices.bars[0].buttons[0])
    assert [row[1] for row in rows_of(steward.statistics.list.grid)] == ['Histogram of "sex"']


def test_the_list_is_undone_saved_and_opened_with_the_project(steward, tmp_path, cli):
    steward.add("Histogram", "sex")
    steward.trigger(steward.window.commands.undo)
    assert not rows_of(steward.statistics.list.grid)
    steward.trigger(steward.window.commands.redo)
    steward.trigger(steward.window.commands.save)
    assert 'Histogram of "sex"' in cli("dp", "plan", tmp_path / "study.toml", "--epsilon", 1, "--dry-run").out
    steward.begin(tmp_path / "study.toml")
    assert [row[1] for row in rows_of(steward.statistics.list.grid)] == ['Histogram of "sex"']


def test_nothing_on_the_publish_side_depends_on_the_rows(user, tmp_path):
    other = CLINIC.replace("31,F,flu", "old,X,plague").replace("Jon,88,M,flu,B,n10\n", "")
    steward, seen = Steward(user.window, user.qtbot), []
    for data in (CLINIC, other):
        steward.begin(budgeted_project(tmp_path, data)).add("Histogram", "sex")
        pages = steward.pane.queries, steward.pane.responses, steward.pane.synthetic
        seen.append([steward.turn_to(page) and all_that_shows(steward.window) for page in pages])
        steward.trigger(steward.window.commands.undo)
    assert seen[0] == seen[1] and "± 6" in seen[0][0][2]
    steward.click(steward.statistics.modes.buttons[EXPLORE])
    assert "rows: 9" in steward.window.commands.caption.text() and not steward.can_export
    assert "SIMULATION" in steward.statistics.modes.banner.text() and not steward.pane.isVisible()


def test_only_explore_looks_for_numbers_and_only_publish_asks_for_bounds(steward):
    question, sides = steward.statistics.question, steward.statistics.modes
    steward.click(sides.buttons[EXPLORE])
    steward.choose(question.column, "illness")
    steward.choose(question.statistic, "Sum")
    assert steward.statistics.state.query.column == "age" and not question.need.isVisible()
    assert "Needed" not in str(rows_of(steward.statistics.domains.grid))
    steward.begin()
    assert question.need.isVisible() and "Needed" in str(rows_of(steward.statistics.domains.grid))
    steward.choose(question.column, "illness")
    steward.choose(question.statistic, "Mean")
    assert steward.statistics.state.query.column == "illness"


def test_public_values_are_stated_by_the_user_and_checked(steward, tmp_path):
    steward.add("Mean", "age")
    assert "needs public bounds" in told(steward.page.notices) and not steward.page.button.isEnabled()
    dialog = steward.state("age")
    assert dialog.low.text() == dialog.high.text() == dialog.categories.toPlainText() == ""
    for low, high, problem in (("110", "0", "the lower first"), ("0", "1,100", "not a plain number")):
        dialog.low.setText(low)
        dialog.high.setText(high)
        steward.click(dialog.confirm)
        assert problem in dialog.problem.label.text()
    steward.type_text(dialog.high, "110")
    steward.click(dialog.confirm)
    assert steward.settings.column("age").domain.bounds == (0, 110) and steward.page.button.isEnabled()
    steward.trigger(steward.window.commands.undo)
    assert not steward.page.button.isEnabled()

    dialog = steward.state("ward")
    steward.write(dialog.from_file, tmp_path / "data.csv")
    assert dialog.categories.toPlainText() == "" and "the data itself" in dialog.problem.label.text()
    steward.write(dialog.from_file, write_file(tmp_path / "wards.csv", "A,*\nB,*\nC,*\n"))
    steward.click(dialog.confirm)
    assert steward.settings.column("ward").domain.categories == ("A", "B", "C")


def test_a_column_joins_the_synthetic_rows_from_their_list_and_unseen_categories_are_told_of(steward):
    columns = steward.turn_to(steward.pane.synthetic).columns
    (item,) = columns.findItems("age (left out", Qt.MatchFlag.MatchStartsWith)
    steward.click_item(columns, columns.indexFromItem(item))
    dialog = steward.dialog()
    dialog.categories.setPlainText("young")
    assert not dialog.both.isVisible()
    dialog.low.setText("0")
    dialog.high.setText("110")
    assert dialog.both.isVisible()
    dialog.categories.clear()
    steward.click(dialog.confirm)
    assert '"age"' in steward.page.request.parts[0].description


def test_a_filtered_histogram_without_public_categories_spends_delta_for_people(steward):
    question, stated = steward.statistics.question, steward.statistics.domains
    steward.choose(stated.unit, 'People, told apart by "name"')
    steward.type_text(stated.most_rows, "2")
    steward.choose(question.statistic, "Histogram")
    steward.choose(question.column, "illness")
    steward.click(question.need.buttons[1])
    steward.trigger(question.filter_menu.actions()[0])
    steward.type_text(steward.dialog().low, "40")
    steward.click(steward.dialog().confirm)
    steward.click(question.add)
    steward.click(steward.page.notices.bars[0].buttons[0])
    steward.publish()
    entry = steward.on_disk.entries[-1]
    assert (entry.amount, entry.unit.person, entry.unit.most_rows) == (Budget.of(0.5, 1e-7), "name", 2)
    assert RowFilter("age", low=40).describe() in entry.description
    assert steward.page.answer.pages.hint.text() == "No value reached the threshold."


@pytest.mark.parametrize(("fixes", "person"), [((1,), None), ((0, 0), "name")])
def test_publishing_waits_until_the_user_says_who_a_person_is(user, tmp_path, fixes, person):
    steward = Steward(user.window, user.qtbot).begin(budgeted_project(tmp_path, person=""))
    steward.add()
    assert "who a person is" in told(steward.page.notices)
    for position in fixes:
        assert not steward.page.button.isEnabled()
        steward.click(steward.page.notices.bars[0].buttons[position])
    steward.publish()
    assert steward.on_disk.entries[-1].unit.person == person
    shown = 'People, told apart by "name"' if person else "Rows: each is another person"
    assert steward.statistics.domains.unit.currentText() == shown


def test_an_amount_is_explained_or_refused_before_anything_is_spent(steward):
    steward.add()
    page = steward.page
    for epsilon, words, possible in ((0, "above 0", False), (1.5, "above 1.", True), (11, "above 10", False)):
        steward.type_value(page.amount.epsilon, epsilon)
        assert words in told(page.notices) and page.button.isEnabled() == possible
    steward.click(page.notices.bars[0].buttons[0])
    assert page.request.cost == Budget.of(2) and page.button.isEnabled()
    for delta, words in (("1", "below 1"), ("nan", "not a plain number")):
        steward.type_text(page.amount.delta.lineEdit(), delta)
        assert words in told(page.notices) and not page.button.isEnabled()


def test_responses_and_synthetic_rows_are_exported_and_only_explore_compares_with_the_truth(
    steward, tmp_path
):
    steward.turn_to(steward.pane.responses)
    steward.publish()
    header, *responses = read_rows(steward.write(steward.page.export, tmp_path / "responses.csv"))
    assert header == ["sex"] and len(responses) == 10 and (tmp_path / "responses-readme.txt").exists()

    steward.turn_to(steward.pane.synthetic)
    steward.publish()
    public = steward.page.answer.synthetic.comparison
    header, *rows = read_rows(steward.write(steward.page.export, tmp_path / "rows.csv"))
    assert (header, len(rows), public.internal) == (["sex"], public.synthetic_rows, False)
    assert not steward.window.isWindowModified()

    steward.click(steward.statistics.modes.buttons[EXPLORE])
    views = steward.statistics.explore.findChild(QTabBar)
    views.setCurrentIndex(views.count() - 1)
    trial = steward.statistics.synthetic
    steward.settle()
    assert len(trial.view.comparison.columns) > 1 and "Borrowed from the data" in told(trial.notices)
    steward.click(trial.only_stated)
    assert [column.name for column in trial.view.comparison.columns] == ["sex"] and not told(trial.notices)
    steward.choose(trial.source, "Published rows: entry 3")
    assert list(trial.view.comparison.columns[0].reference) == [0.5, 0.5, 0]
    assert "internal" in trial.view.plot.stamp and steward.on_disk.spent == Budget.of(2, 1e-7)


def test_the_sample_publishes_from_a_copy_and_its_folder_never_gets_a_ledger(user, tmp_path, cli):
    before = snapshot(sample_project().parent)
    steward = Steward(user.window, user.qtbot).begin(sample_project())
    steward.add("Mean")
    steward.will_choose(Button.Save, tmp_path / "mine.toml")
    steward.publish()
    assert steward.on_disk.path == tmp_path / "mine.ledger" and steward.on_disk.spent == Budget.of(0.5)
    assert not steward.window.isWindowModified() and not steward.space.document.changed_on_disk
    assert "own folder" in cli("dp", "count", sample_project(), "--epsilon", 1).err
    assert snapshot(sample_project().parent) == before
