import json
import random
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.dp.training.prompt_studies import notes_study, public_file
from tests.gui.steward import Steward, rows_of, told
from tests.gui.test_keyboard import faults_in
from tests.gui.workspaces.statistics.test_publishing import all_that_shows
from tests.support import write_file, write_project
from workbench.core.i18n.translation import percent
from workbench.dp.training.methods import TrainingMethod
from workbench.evaluation.private_training.comparison import training_verdict
from workbench.gui.jobs import jobs_running
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.gui.workspaces.usefulness import measures
from workbench.gui.workspaces.usefulness.page import UsefulnessPage
from workbench.gui.workspaces.usefulness.view import PUBLISH, SIMULATE
from workbench.project.settings.budget import Budget

pytestmark = pytest.mark.slow

COLUMNS = {
    "zone": {"role": "quasi", "categories": ["N", "S"]},
    "sex": {"role": "insensitive", "categories": ["F", "M"]},
    "ill": {"role": "sensitive", "categories": ["no", "yes"]},
    "ward": "insensitive",
}
ASKED = "zone,sex\nN,F\nS,M\n"


def study(folder, seed=0, rows=400, k=5):
    """Illness mostly follows the zone."""
    draw, lines = random.Random(seed), ["zone,sex,ill,ward"]
    for _row in range(rows):
        zone = draw.choice("NS")
        ill = (zone == "N") == (draw.random() < 0.85)
        lines.append(f"{zone},{draw.choice('FM')},{'yes' if ill else 'no'},A")
    project = write_project(folder, "\n".join(lines) + "\n", COLUMNS, k=k)
    project.write_text(f"{project.read_text()}\n[dp]\nbudget = {{ epsilon = 3.0, delta = 1e-6 }}\n")
    return project


class Modeller(Steward):
    @property
    def usefulness(self):
        return self.window.page(UsefulnessPage).workspace

    @property
    def pane(self):
        return self.usefulness.publish

    def begin(self, project, side=None):
        self.open(project)
        self.window.show_page(UsefulnessPage)
        if side:
            self.click(self.usefulness.modes.buttons[side])
        return self

    def predict(self, name):
        self.choose(self.usefulness.task.target, name)

    def choose_file(self, field, path):
        self.will_choose(path)
        self.click(field.button)


@pytest.fixture
def modeller(user):
    return Modeller(user.window, user.qtbot)


def test_the_versions_are_compared_as_the_command_does_and_reported(modeller, tmp_path, cli):
    project = study(tmp_path)
    space = modeller.begin(project).usefulness
    compare, main = space.compare, modeller.window.commands.main_button
    modeller.settle()
    assert 'good enough to predict "ill"' in compare.verdict.label.text() and compare.curve is None
    assert space.task.target.placeholderText() == "ill (suggested)" and not modeller.window.isWindowModified()
    modeller.predict("ward")
    assert "nothing to predict" in compare.verdict.label.text() and not compare.figures.isVisible()
    modeller.choose(space.task.group, "sex")
    modeller.predict("ill")
    modeller.trigger(modeller.window.commands.save)
    expected = cli("evaluate", project, "--json").json
    shares = [percent(expected[version]["accuracy"]) for version in ("original", "release", "synthetic")]
    assert [cell.split(" (")[0] for cell in rows_of(compare.figures.overall)[1][1:4]] == shares
    assert compare.figures.chart.numbers.rows[1] == ("Release", expected["release"]["auc"])
    assert [row[0][:9] for row in rows_of(compare.figures.groups)[3:6]] == [
        "Accuracy",
        'Group "F"',
        'Group "M"',
    ]
    meaning = compare.figures.attacks.model().index(0, 1).data(Qt.ItemDataRole.ToolTipRole)
    assert "0.5 is a coin" in meaning
    compare.figures.setCurrentWidget(compare.curve_page)
    modeller.settle()
    modeller.choose(compare.measure, "Accuracy")
    plotted = {row[1]: row[2] for row in compare.plot.numbers.rows if row[0] == "Accuracy"}
    assert list(plotted) == ["Original", 2, 5, 10, 25, 50, 100]
    assert plotted[5] == expected["release"]["accuracy"] and "Internal" in compare.plot.stamp
    assert list(faults_in(modeller.window, set())) == []
    assert shares[2] in modeller.write(main, tmp_path / "usefulness.html").read_text()


def test_no_stale_figure_shows_and_work_stops_out_of_view_or_when_cancelled(modeller, tmp_path):
    space = modeller.begin(study(tmp_path)).usefulness
    compare, main = space.compare, modeller.window.commands.main_button
    modeller.predict("ill")
    compare.amount.set_value(Budget.of(2, 1e-6))
    assert "Synthetic" not in compare.figures.overall.contents.header and not main.isEnabled()
    QTest.keyClick(space.task.target, Qt.Key.Key_Escape)
    modeller.settle()
    assert compare.runner.button.text() == "Resume" and len(compare.evaluation.results) == 2
    modeller.click(compare.runner.button)
    assert "ε = 2" in compare.evaluation.results[2].description and main.isEnabled()

    # At this k the zone must go, and no room is left to suppress.
    modeller.window.show_page(ReleasePage)
    modeller.type_value("k", 200)
    modeller.window.show_page(UsefulnessPage)
    assert not (compare.figures.isVisible() or compare.verdict.isVisible() or main.isEnabled())
    modeller.window.show_page(ReleasePage)
    modeller.settle()
    assert compare.evaluation is None and not jobs_running(compare)
    modeller.window.show_page(UsefulnessPage)
    modeller.predict("zone")
    assert "generalised away" in compare.verdict.label.text()
    assert rows_of(compare.figures.overall)[0][2] == "–"
    modeller.click(compare.verdict.buttons[0])
    assert "No release can be made" in compare.verdict.label.text()
    modeller.trigger(modeller.window.commands.undo)
    assert "generalised away" in compare.verdict.label.text()


def test_methods_are_simulated_under_a_stamp_and_spend_nothing(modeller, tmp_path):
    space = modeller.begin(study(tmp_path), SIMULATE).usefulness
    simulation = space.simulation
    space.task.target.chosen.emit("ill")
    modeller.qtbot.waitUntil(lambda: bool(rows_of(simulation.grid)[2:]), timeout=60_000)
    modeller.click(simulation.runner.button)
    assert not simulation.verdict.isVisible() and len(rows_of(simulation.grid)) < 7
    modeller.click(simulation.runner.button)
    rows = rows_of(simulation.grid)
    assert [row[0] for row in rows] == [
        *(m.describe() for m in TrainingMethod),
        "Not private",
        "Commonest value",
    ]
    assert all(len(row) == len(measures.header()) and all(row) for row in rows)
    assert "of the predictive power" in simulation.verdict.label.text()
    found = simulation._run.so_far
    blind = replace(found.non_private, scores=found.majority)
    assert "Even with no privacy" in training_verdict(replace(found, non_private=blind)).text
    modeller.choose(simulation.measure, "Membership AUC")
    assert all(0.3 < row[2] < 0.7 for row in simulation.plot.numbers.rows)
    assert simulation.plot.stamp == "Simulation, internal" and not list(tmp_path.glob("*.ledger"))
    assert list(faults_in(modeller.window, set())) == []


def test_a_model_and_predictions_are_charged_and_the_model_is_written_again_for_free(modeller, tmp_path):
    space = modeller.begin(study(tmp_path), PUBLISH).usefulness
    page = modeller.page
    modeller.predict("ward")
    assert "needs public categories" in told(page.notices) and not page.button.isEnabled()
    modeller.predict("ill")
    page.methods[TrainingMethod.LABELS].click()
    modeller.settle()
    dialog = modeller.ask_to_publish()
    said = " ".join(all_that_shows(dialog)[0])
    assert 'in the column "ill" only' in said and "not protected at all" in said and "Hides" not in said
    modeller.click(dialog.decline)

    page.methods[TrainingMethod.PATE].click()
    modeller.choose_file(page.public, modeller.settings.data_file)
    assert "the project's own data" in told(page.notices) and not page.button.isEnabled()
    page.methods[TrainingMethod.OBJECTIVE].click()
    space.task.columns.item(space.task.columns.names.index("sex")).setCheckState(Qt.CheckState.Unchecked)
    modeller.settle()
    assert "Differentially private at ε = 1" in page.guarantee.text()
    modeller.publish()
    model = modeller.write(modeller.window.commands.main_button, tmp_path / "model.json").read_text()
    assert [column["name"] for column in json.loads(model)["columns"]] == ["zone"]

    page = modeller.turn_to(modeller.pane.predictions)
    modeller.choose_file(page.asked, write_file(tmp_path / "asked.csv", ASKED))
    modeller.publish()
    assert len(rows_of(modeller.page.answer.grid)) == 2

    steward = Steward(modeller.window, modeller.qtbot).begin()
    ledger = steward.turn_to(steward.pane.ledger)
    steward.click_item(ledger.grid, ledger.grid.model().index(1, 0))
    assert steward.write(ledger.export, tmp_path / "again.json").read_text() == model
    assert steward.on_disk.spent == Budget.of(2, 1e-7)


def test_a_prompt_asks_for_its_model_and_is_then_published_with_noise(modeller, tmp_path, request):
    modeller.begin(notes_study(tmp_path), PUBLISH).predict("clinic")
    page = modeller.turn_to(modeller.pane.prompt)
    assert "text" in told(page.notices) and "Choose the column" not in told(page.notices)
    request.getfixturevalue("instruction_model")
    modeller.choose(page.text, "note")
    modeller.choose_file(page.public, public_file(tmp_path, ["I cough.", "My hip aches."], {}))
    page.teachers.setValue(1)
    page.amount.set_value(Budget.of(0.001))
    modeller.settle()
    assert "word for word" in told(page.notices) and list(faults_in(modeller.window, set())) == []
    modeller.publish()
    assert {row[0] for row in rows_of(modeller.page.answer.grid)} == {"I cough.", "My hip aches."}
    assert "accuracy is unknown" in modeller.page.answer.remarks.text()
    written = json.loads(modeller.write(modeller.page.export, tmp_path / "prompt.json").read_text())
    assert max(abs(count) for example in written["examples"] for count in example["votes"]) > 1
    assert modeller.on_disk.spent == Budget.of(0.001)


def test_nothing_on_the_publishing_side_depends_on_the_rows(modeller, tmp_path):
    seen = []
    for seed, rows in ((0, 150), (1, 30)):
        space = modeller.begin(study(tmp_path, seed, rows), PUBLISH).usefulness
        modeller.predict("ill")
        seen.append((all_that_shows(modeller.window), "suggested" in space.task.target.placeholderText()))
        modeller.trigger(modeller.window.commands.undo)
    assert seen[0] == seen[1] and not seen[0][1]
    assert not space.task.group.isVisible()
    modeller.click(space.modes.buttons[SIMULATE])
    assert space.task.group.isVisible()
