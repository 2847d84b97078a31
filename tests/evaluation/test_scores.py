"""The split, the scores and the membership attack, against their definitions."""

from statistics import NormalDist

import numpy as np
import pytest
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from workbench.core.tasks import NEVER
from workbench.evaluation.accuracy_and_fairness import score
from workbench.evaluation.auc import auc
from workbench.evaluation.classifiers import Classifier
from workbench.evaluation.dataset_variant import DatasetVariant, Feature
from workbench.evaluation.figure_tables import FigureLine, figure_table
from workbench.evaluation.membership_inference import attack, membership
from workbench.evaluation.train_test_split import hold_out
from workbench.project.settings.prediction import Learner

pytestmark = pytest.mark.slow


def test_each_class_gives_its_share_and_nobody_is_on_both_sides():
    classes = np.repeat([0, 1, 2], [900, 90, 10])
    assert np.bincount(classes[hold_out(classes).test]).tolist() == [270, 27, 3]
    people = np.random.default_rng(0).integers(0, 200, 1000)
    train, test = hold_out(classes, people)
    assert not set(people[train]) & set(people[test])
    assert sorted([*train, *test]) == list(range(1000))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_gaps_are_fairlearns_for_the_worst_class(classes):
    random = np.random.default_rng(classes)
    truth, groups = random.integers(0, classes, 1500), random.integers(0, 3, 1500)
    predicted = np.where(random.random(1500) < 0.15 * groups, 0, truth)
    scores = score(truth, np.eye(classes)[predicted], groups, "abc")
    assert scores.balanced_accuracy.value == pytest.approx(balanced_accuracy_score(truth, predicted))
    gaps = scores.demographic_parity_gap, scores.equalised_odds_gap
    for gap, definition in zip(gaps, (demographic_parity_difference, equalized_odds_difference), strict=True):
        each = [definition(truth == c, predicted == c, sensitive_features=groups) for c in range(classes)]
        assert 0 < gap.low < gap.value == pytest.approx(max(each))


@pytest.mark.parametrize("classes", [2, 4])
def test_the_auc_is_scikit_learns_for_everybody_and_for_a_group(classes):
    random = np.random.default_rng(classes)
    truth, groups = random.integers(0, classes, 900), random.integers(0, 2, 900)
    weights = random.integers(1, 6, (900, classes)) + np.eye(classes)[truth]
    likelihoods = weights / weights.sum(axis=1, keepdims=True)
    scores, given = score(truth, likelihoods, groups, "ab"), likelihoods if classes > 2 else likelihoods[:, 1]
    for found, rows in ((scores.auc, groups >= 0), (scores.groups[1].auc, groups == 1)):
        assert found.value == pytest.approx(roc_auc_score(truth[rows], given[rows], multi_class="ovr"))


def test_the_interval_of_the_power_kept_holds_the_truth_19_times_in_20():
    random, held = np.random.default_rng(0), 0
    # With normal scores, the AUC follows from the distance between the two sets' means.
    leads = [
        NormalDist().cdf(shift / (2 * variance) ** 0.5) - 0.5 for shift, variance in ((1.5, 2), (1.5, 1))
    ]
    for _sample in range(400):
        sharp = random.normal(1.5, 1, 75), random.normal(0, 1, 1000)
        blurred = (scores + random.normal(0, 1, len(scores)) for scores in sharp)
        kept = auc(*blurred).share_of(auc(*sharp))
        held += kept.low <= leads[0] / leads[1] <= kept.high
    assert 368 <= held <= 392


@pytest.mark.parametrize("met", [[0, 2], [0, 1, 3]])
def test_a_logistic_models_probabilities_are_scikit_learns(met):
    random = np.random.default_rng(0)
    # One column has more labels than there are probes, and some probes have a label that was never met.
    features = {
        name: Feature(random.integers(0, count, 300), random.integers(-1, count + 2, 50), places)
        for name, count, places in (
            ("job", 4, None),
            ("age", 200, np.arange(202.0)),
            ("size", 6, np.arange(8.0)),
        )
    }
    model = Classifier(DatasetVariant(features, random.choice(met, 300)), 4, Learner.LOGISTIC, NEVER)
    probes = {name: feature.probes for name, feature in features.items()}
    assert model.probabilities(probes)[:, met] == pytest.approx(
        model._fitted.predict_proba(model._matrix(probes))
    )


def test_a_small_group_has_no_figure_and_makes_no_gap():
    truth, groups = np.arange(205) % 2, np.repeat([0, 1, 2], [100, 100, 5])
    scores = score(truth, np.eye(2)[np.where(groups == 2, 0, truth)], groups, "abc")
    assert scores.groups[2].accuracy is None
    assert scores.equalised_odds_gap.value == 0


def test_rows_of_one_person_widen_the_intervals():
    truth, predicted = np.arange(400) % 2, np.eye(2)[np.arange(400) % 3 % 2]
    assert (
        score(truth, predicted, people=np.arange(400) // 10).accuracy.low
        < score(truth, predicted).accuracy.low
    )


def test_the_attack_handles_ties_and_gains_nothing_from_a_constant():
    random = np.random.default_rng(0)
    members, outsiders = random.normal(0.5, 1, 800).round(), random.normal(0, 1, 600).round()
    expected = roc_auc_score(np.arange(1400) < 800, np.concatenate([members, outsiders]))
    assert attack(members, outsiders).auc.value == pytest.approx(expected)
    blind = attack(np.zeros(500), np.zeros(500))
    assert (blind.auc.value, blind.true_positive_rate.value) == pytest.approx((0.5, 0.01))
    assert attack(members, outsiders[:99]).true_positive_rate is None


def test_what_a_model_that_saw_nobody_can_tell_is_no_leak():
    scores = tuple(np.random.default_rng(0).normal([[1], [0]], 1, (2, 500)))
    assert membership(*scores).leaks
    assert not membership(*scores, baseline=scores).leaks


@pytest.mark.parametrize(("shift", "auc", "leaks"), [(0.085, 0.524, False), (0.25, 0.57, True)])
def test_a_slight_edge_over_a_coin_gives_nobody_away(shift, auc, leaks):
    outsiders = np.random.default_rng(0).normal(0, 1, 20_000)
    found = membership(outsiders + shift, outsiders)
    assert found.attack.auc.value == pytest.approx(auc, abs=0.002)
    assert (found.has_an_edge, found.leaks) == (True, leaks)


def test_a_few_members_who_stand_out_are_a_leak_whatever_the_auc():
    outsiders = np.random.default_rng(0).normal(0, 1, 5000)
    found = membership(np.append(outsiders[150:], np.full(150, 9)), outsiders)
    assert found.attack.auc.value < 0.524 and found.leaks and not found.leaks_on_average()


def test_among_many_groups_chance_names_none():
    random = np.random.default_rng(0)
    groups = [membership(*random.normal(0, 1, (2, 60))) for _group in range(200)]
    assert any(group.leaks for group in groups) and not any(group.leaks_among(200) for group in groups)


def test_a_line_that_is_still_being_computed_has_a_cell_for_every_column():
    table = figure_table("", ["Method", "ε = 1", "ε = 3"], [FigureLine("DP-SGD", "", [None])])
    assert [table.text(0, column) for column in range(3)] == ["DP-SGD", "–", ""]
