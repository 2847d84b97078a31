"""`workbench evaluate`, and what stands behind it."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import adult_project, read_rows, snapshot, write_file, write_project
from workbench.core.tasks import Cancelled, TaskContext
from workbench.evaluation.attribute_inference import AttributeInference
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.evaluator import Evaluator
from workbench.evaluation.membership_inference import membership
from workbench.evaluation.model_evaluator import ModelEvaluator
from workbench.evaluation.released_variant import released_variant
from workbench.evaluation.results import InferenceResults
from workbench.evaluation.sentences import findings
from workbench.evaluation.utility_curve import CurveParameter
from workbench.project.file.loading import load_project, read_data
from workbench.project.file.saving import save_project
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.prediction import Learner, Prediction
from workbench.project.settings.settings import RecodingMethod

pytestmark = pytest.mark.slow

AGE = {"role": "quasi", "hierarchy": {"intervals": [5, 10, 20]}}
COLUMNS = {"id": "identifier", "age": AGE, "sex": "quasi", "ward": "quasi", "ill": "sensitive"}


def study(folder, columns=(), rows=600, **privacy):
    """`ill` follows from age, `stage` too, and `coin` from nothing."""
    random = np.random.default_rng(0)
    lines = [["id", "age", "sex", "ward", "ill", "coin", "stage", "same", "town", "weight", "gaps"]]
    for row in range(rows):
        age = int(random.integers(20, 80))
        ill = "yes" if age + random.normal(0, 5) > 60 else "no"
        drawn = random.choice(["F", "M"]), random.choice(list("ABCD")), ill, random.choice(["heads", "tails"])
        town = "Tiny" if row < 9 else "North" if row % 2 else "South"
        lines.append(
            [row, age, *drawn, f"s{age // 20}", "x", town, 5000 + row * 7 % 599, ill * bool(row % 5)]
        )
    return write_project(folder, lines, COLUMNS | dict(columns), **{"k": 5, **privacy})


def opened(project, **prediction):
    settings = load_project(project).with_prediction(**prediction)
    return PreparedTable(read_data(settings, project)), settings


def test_three_versions_side_by_side_and_nothing_spent(cli, tmp_path):
    project = study(tmp_path, k=60)
    before = snapshot(tmp_path)
    done = cli("evaluate", project, "--target", "ill", "--group", "sex", "--epsilon", 10, "--json")
    assert done.code == 0
    assert snapshot(tmp_path) == before
    assert "Borrowed from the data" in done.err
    for variant in ("original", "release", "synthetic"):
        figures = done.json[variant]
        low, high = figures["accuracy_95"]
        assert done.json["majority"]["accuracy"] < low < figures["accuracy"] < high
        assert 0.4 < figures["membership_auc"] < 0.6
        assert figures["demographic_parity_gap"] < 0.2
        assert [group["name"] for group in figures["groups"]] == ["F", "M"]


@pytest.mark.parametrize("age", [AGE, AGE | {"aggregate": "mean", "top_coding": 75}])
def test_no_row_is_placed_by_its_target(tmp_path, age):
    coin = {"role": "quasi", "max_level": 0}
    prepared, settings = opened(study(tmp_path, {"age": age, "coin": coin}), target="coin")
    model_evaluator = ModelEvaluator(prepared, settings)
    rows = list(
        zip(
            *(column.codes[model_evaluator.task.probes] for column in model_evaluator.task.features.values()),
            strict=True,
        )
    )
    for method in set(RecodingMethod) - {RecodingMethod.GREEDY}:
        chosen = replace(settings, method=method)
        variant = released_variant(
            model_evaluator.task, prepared, model_evaluator.training, chosen, TaskContext()
        )
        labels = zip(*(feature.probes for feature in variant.features.values()), strict=True)
        assert list(variant.features) == ["age", "sex", "ward", "ill"]
        # Rows that differ only in the target get the same labels.
        assert len(set(zip(rows, labels, strict=True))) == len(set(rows)) < len(rows), method


@pytest.mark.parametrize("rule", [{"intervals": [100]}, {"quantiles": [6]}])
@pytest.mark.parametrize("more", [{}, {"aggregate": "median"}])
def test_values_that_no_training_row_has_get_the_releases_labels(tmp_path, rule, more):
    lines = [["weight", "heavy"], *([weight, weight >= 300] for weight in range(600))]
    columns = {"weight": {"role": "quasi", "hierarchy": rule, **more}, "heavy": "insensitive"}
    prepared, settings = opened(write_project(tmp_path, lines, columns, k=5), target="heavy")
    model_evaluator = ModelEvaluator(prepared, settings)
    for method in (RecodingMethod.OPTIMAL, RecodingMethod.SIBLING, RecodingMethod.LOCAL):
        assert model_evaluator.release(replace(settings, method=method)).scores.accuracy.value > 0.95


def test_the_versions_are_made_from_other_people_than_those_tested(tmp_path):
    prepared, settings = opened(study(tmp_path), target="ill")
    model_evaluator = ModelEvaluator(prepared, replace(settings, person="age"))
    ages = prepared.table.column("age")
    assert not set(model_evaluator.training.table.column("age").values) & set(
        map(ages.text, model_evaluator.task.test)
    )
    assert "age" not in model_evaluator.task.features


def test_an_overfitted_model_gives_its_members_away(tmp_path):
    project = study(tmp_path, {"coin": "sensitive", "weight": "insensitive"})
    model_evaluator = ModelEvaluator(*opened(project, target="coin", model=Learner.OVERFITTED))
    result = model_evaluator.original()
    found = result.leaks.membership
    assert found.attack.auc.low > 0.6 > found.baseline.auc.value
    said = " ".join(notice.text for notice in findings(model_evaluator.evaluation(result)))
    assert "gives away who was in its training rows" in said
    assert 'gives away "coin"' in said


def test_a_leak_of_few_rows_or_within_a_group_is_told_and_so_are_values_never_tried(tmp_path):
    model_evaluator = ModelEvaluator(
        *opened(study(tmp_path, {"weight": "sensitive"}), target="ill", group="sex")
    )
    (untried,) = model_evaluator.evaluation().notices
    assert '"weight" tries only the 20 commonest values' in untried.text

    outsiders = np.linspace(0, 1, 2000)
    few = membership(np.where(outsiders > 0.9, 2, outsiders), outsiders, (outsiders, outsiders))
    guessed = AttributeInference("ill", Estimate(0.9, 0.85, 0.95), Estimate(0.5, 0.45, 0.55), 0)
    overall = InferenceResults(few, (replace(guessed, members=guessed.baseline),))
    result = replace(
        model_evaluator.original(),
        leaks=overall,
        leaks_by_group=(InferenceResults(None, (guessed,)), InferenceResults()),
    )
    members, attribute = (notice.text for notice in findings(model_evaluator.evaluation(result)))
    assert "some of its training rows: 10\u00a0%" in members and "AUC" not in members
    assert attribute == 'Original: The attack on "ill" beats its baseline within: "F".'


@pytest.mark.parametrize(
    ("privacy", "met"),
    [
        ({"min_presence": 0.4, "max_presence": 0.6}, True),
        ({"max_presence": 0.4}, False),
        ({"min_presence": 0.6}, False),
        ({"k_map": 40}, True),
    ],
)
def test_a_population_judges_the_training_rows_as_it_does_the_whole(tmp_path, privacy, met):
    project = study(tmp_path, **privacy)
    header, *rows = read_rows(tmp_path / "data.csv")
    # The data is half of it.
    write_file(tmp_path / "all.csv", [row[1:4] for row in (header, *rows, *rows)])
    project.write_text(project.read_text().replace("[data]\n", '[data]\npopulation = "all.csv"\n'))
    prepared, settings = opened(project, target="ill")
    result = ModelEvaluator(prepared, settings).release(settings)
    assert (result.scores is not None) == met
    said = result.notices if met else [result.explanation]
    assert any("δ-presence is scaled" in notice.text for notice in said) == ("k_map" not in privacy)
    assert not any(
        getattr(fix.action, "key", "").endswith("_presence") for notice in said for fix in notice.fixes
    )


@pytest.mark.parametrize(
    ("options", "explanation"),
    [
        ((), "Choose a column to predict"),
        (("--target", "same"), "one value or none"),
        (("--target", "weight"), "599 different values"),
        (("--target", "id"), "not released"),
        (("--target", "town"), "not released"),
        (("--target", "il"), 'Did you mean "ill"?'),
        (("--target", "ill", "--group", "ill"), "it is the column to predict"),
        (("--target", "ill", "--group", "id"), "identifies people"),
        (("--target", "ill", "--group", "weight"), "too many groups"),
        (("--target", "ill", "--epsilon", "0"), "above 0"),
    ],
)
def test_bad_input_is_explained(cli, tmp_path, options, explanation):
    done = cli("evaluate", study(tmp_path, {"same": "insensitive", "weight": "insensitive"}), *options)
    assert (done.code, done.out) == (2, "")
    assert explanation in done.err


def test_too_few_rows_are_explained(cli, tmp_path):
    assert "only 60 rows" in cli("evaluate", study(tmp_path, rows=60), "--target", "ill").err


def test_a_target_that_is_generalised_away_gets_no_figure(cli, tmp_path):
    project = study(tmp_path, {"coin": {"role": "quasi", "min_level": 1}})
    done = cli("evaluate", project, "--target", "coin", "--json")
    assert done.code == 1
    assert done.json["release"]["accuracy"] is None
    assert "generalised away" in done.json["release"]["explanation"]
    assert done.json["original"]["accuracy"]


def test_a_partly_hidden_target_and_an_impossible_release(tmp_path):
    prepared, settings = opened(
        study(tmp_path, {"coin": {"role": "quasi", "weight": 0.5}}, k=10), target="coin"
    )
    model_evaluator = ModelEvaluator(prepared, settings)
    partly = model_evaluator.release(replace(settings, method=RecodingMethod.LOCAL))
    assert partly.scores
    assert "The model learns from the others" in partly.notices[0].text
    impossible = model_evaluator.release(settings.with_privacy(k=500))
    assert impossible.scores is None
    assert "500" in impossible.explanation.text


def test_missing_targets_and_a_small_group_that_is_not_released(tmp_path):
    model_evaluator = ModelEvaluator(
        *opened(study(tmp_path, {"gaps": "insensitive"}), target="gaps", group="town")
    )
    summary = model_evaluator.evaluation(model_evaluator.original()).summary()
    assert summary["rows_test"] == 144
    assert "120 rows have no value" in summary["notices"][0]
    assert '"Tiny"' in summary["warnings"][0]
    tiny = summary["original"]["groups"][2]
    assert (tiny["name"], tiny["accuracy"], tiny["membership_auc"]) == ("Tiny", None, None)


def test_the_curve_of_three_classes_can_be_cancelled_and_taken_up_again(tmp_path):
    evaluator = Evaluator(*opened(study(tmp_path, {"stage": "insensitive"}, k=421), target="stage"))

    class Halfway(TaskContext):
        def check(self, progress=None):
            if (progress or 0) > 0.5:
                self.cancel()
            super().check(progress)

    with pytest.raises(Cancelled):
        evaluator.curve(CurveParameter.K, cancel=(halfway := Halfway()))
    curve = evaluator.curve(CurveParameter.K)
    assert 0 < len(halfway.interim.values) < len(curve.values)
    original, *points = curve.figures()["Accuracy"]
    assert original.value > 0.9
    assert points[-1] is None
    assert curve.summary()["curve"][-1]["explanation"]


def test_the_project_keeps_the_choice_and_only_internal_reports_tell_of_it(cli, tmp_path):
    project = study(tmp_path, {"ill": {"role": "sensitive", "forbid_homogeneous": True}})
    project.write_text(
        project.read_text() + '\n[evaluate]\ntarget = "ill"\ngroup = "town"\nmodel = "trees"\n'
    )
    settings = load_project(project)
    assert settings.prediction == Prediction("ill", "town", Learner.TREES)
    save_project(settings.with_prediction(model=Learner.LOGISTIC), project, project)
    assert load_project(project).prediction == Prediction("ill", "town")

    report, release = tmp_path / "report.html", ("anonymize", project, "-o", tmp_path / "out.csv")
    for command, told in (
        (("evaluate", project, "--against", "k"), True),
        (release, True),
        ((*release, "--edition", "recipient"), False),
    ):
        assert cli(*command, "--report", report).code == 0
        page = report.read_text(encoding="utf-8")
        assert [words in page for words in ("Usefulness", "Membership AUC", "North")] == [told] * 3


def test_adult_gives_the_reference_figures(shared, tmp_path):
    prepared, settings = opened(adult_project(tmp_path, shared), target="salary-class", group="sex")
    model_evaluator = ModelEvaluator(prepared, settings)
    result = model_evaluator.original()
    scores = result.scores
    assert model_evaluator.evaluation().majority.accuracy.value == pytest.approx(0.751, abs=0.001)
    assert scores.accuracy.value == pytest.approx(0.828, abs=0.005)
    assert scores.balanced_accuracy.value == pytest.approx(0.74, abs=0.01)
    assert scores.demographic_parity_gap.value == pytest.approx(0.21, abs=0.015)
    # It rests on some 350 women, and moves by 0.03 from one split to another.
    assert scores.equalised_odds_gap.low < 0.21 < scores.equalised_odds_gap.high
    assert not result.leaks.membership.leaks
