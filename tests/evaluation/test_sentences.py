"""With a rare outcome every model is accurate, and the verdict must still tell good from bad."""

import re
import shutil

import numpy as np
import pytest

from workbench.core.notices import Severity
from workbench.evaluation.accuracy_and_fairness import majority, score
from workbench.evaluation.prediction_task import suggested_target
from workbench.evaluation.results import Evaluation, InferenceResults, VariantKind, VariantResult
from workbench.evaluation.sentences import verdict
from workbench.project.file.loading import load_project, read_data
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.prediction import Prediction

ROWS = 8000
TRUTH, WOMEN = (np.arange(ROWS) < 400).astype(int), np.arange(ROWS) % 20 < 3
NOISE = np.random.default_rng(0).normal(size=ROWS)


def model(signal, offset=12):
    """Its risks are `signal` deviations higher for the rare rows. By default it never predicts one."""
    risk = 1 / (1 + np.exp(offset - NOISE - signal * TRUTH))
    return score(TRUTH, np.column_stack([1 - risk, risk]), WOMEN.astype(int), ["M", "F"])


def told(original, release):
    results = tuple(
        VariantResult(kind, scores, leaks_by_group=(InferenceResults(), InferenceResults()))
        for kind, scores in ((VariantKind.ORIGINAL, original), (VariantKind.RELEASE, release))
    )
    baseline = score(TRUTH, majority(TRUTH, ROWS, 2))
    task = Prediction("stroke", "sex"), ("age",), ("0", "1"), "1"
    return verdict(Evaluation(*task, ROWS, ROWS, False, baseline, results, ()))


@pytest.mark.parametrize(
    ("before", "after", "words", "good"),
    [
        (0, 0, "Cannot tell", False),
        (1.5, 1.5, 'is good enough to predict "stroke". It keeps all', True),
        (1.5, 1.307, "is probably good enough", True),
        (1.5, 1.29, "is probably not good enough", False),
        (1.5, 0.5, "is not good enough", False),
        (1.5, -1, "keeps 0\u00a0%", False),
        (4.5, 4.5, "too easy", False),
        (0.3, 0.3, "only weakly", False),
        (2, np.where(WOMEN, 1, 2), 'serves these groups worse: "F"', False),
    ],
)
def test_models_of_equal_accuracy_get_different_verdicts(before, after, words, good):
    original, release = model(before), model(after)
    notice = told(original, release)
    assert original.accuracy == release.accuracy
    assert words in notice.text and (notice.severity is Severity.INFO) == good
    assert len(re.findall(r"[\d.]*\d", notice.text)) <= 2


def test_a_model_that_ranks_well_but_no_longer_names_the_rare_outcome_is_not_passed_in_silence():
    notice = told(model(2, offset=2), model(2))
    assert notice.severity is Severity.WARNING and "miss more of the rarer values" in notice.text


@pytest.mark.slow
def test_strokes_are_told_apart_by_the_command_and_its_report(shared, tmp_path, cli):
    project, report = tmp_path / "stroke.toml", tmp_path / "report.html"
    cli("init", shutil.copy(shared / "data" / "stroke.csv", tmp_path), "-o", project)
    settings = load_project(project)
    assert suggested_target(PreparedTable(read_data(settings, project)), settings) == "stroke"
    found = cli("evaluate", project, "--target", "stroke", "--report", report, "--json").json
    assert found["release"]["balanced_accuracy"] < 0.55 and found["release"]["auc_95"][0] > 0.75
    assert found["majority"]["auc"] == 0.5 and "good enough to predict" in report.read_text()
