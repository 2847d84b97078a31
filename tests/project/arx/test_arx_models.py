"""ARX's models and steering come over as they were, or with a warning."""

import math

import pytest

import workbench
from tests.project.arx.arx_archives import AGES, DATA, SENSITIVE, imported, tags
from tests.support import accepting, write_file
from workbench.project.settings.columns import LevelLimits
from workbench.project.settings.privacy import Privacy
from workbench.project.settings.protection import DiversityKind, LikenessKind, Protection

pytestmark = pytest.mark.slow

ON_ILLNESS = " for attribute 'illness'"
QUASI = {"type": "QUASI_IDENTIFYING_ATTRIBUTE"}
ENTROPY, RECURSIVE = DiversityKind.ENTROPY, DiversityKind.RECURSIVE


def released(folder):
    return workbench.open_project(folder / "study.toml").anonymize()


@pytest.mark.parametrize(
    ("criterion", "privacy"),
    [
        ("shannon-entropy-1.5-diversity" + ON_ILLNESS, {"l": 1.5, "l_kind": ENTROPY}),
        ("entropy-2.0-diversity" + ON_ILLNESS, {"l": 2, "l_kind": ENTROPY}),
        ("recursive-(3.0,2)-diversity" + ON_ILLNESS, {"l": 2, "l_kind": RECURSIVE, "c": 3}),
        ("1.0E-4-closeness with equal ground-distance" + ON_ILLNESS, {"t": 1e-4}),
        ("basic-0.5-likeness" + ON_ILLNESS, {"beta": 0.5}),
        ("enhanced-1.0-likeness" + ON_ILLNESS, {"beta": 1, "beta_kind": LikenessKind.ENHANCED}),
        ("(0.3)-avg-reidentification-risk", {"max_average_risk": 0.3}),
    ],
)
def test_a_model_comes_over_whole_and_is_met(tmp_path, criterion, privacy):
    settings, warnings, _all = imported(tmp_path, criteria=("2-anonymity", criterion), limit="0.0")
    assert (settings.privacy, warnings) == (Privacy(k=2, **privacy), "")
    assert released(tmp_path).summary()["rows_out"] == 4


@pytest.mark.parametrize(
    ("criterion", "privacy", "said"),
    [
        ("grassberger-entropy-2.0-diversity" + ON_ILLNESS, {"l": 2, "l_kind": ENTROPY}, "may not meet"),
        ("0.1-closeness with hierarchical distance" + ON_ILLNESS, {"t": 0.1}, "equal distance"),
        ("0.3-closeness with ordered distance" + ON_ILLNESS, {"t": 0.3}, "equal distance"),
        ("(9)-map estimated as (3)-anonymity (Poisson)", {"k": 3}, "became k ≥ 3"),
        ("(9)-map estimated as (unknown)-anonymity (Poisson)", {"k": 9}, "became k ≥ 9"),
        ("distinct-2-diversity for attribute 'gone'", {}, '"gone"'),
        ("distinct-2-diversity for attribute 'pay'", {}, '"pay"'),
        ("7.0-closeness with equal distance" + ON_ILLNESS, {}, "may not meet it"),
        ("(0.5,0.2)-presence", {}, "may not meet it"),
        ("(0.01)-sample-uniqueness", {}, "may not meet it"),
        ("a {model} of the future", {}, "may not meet it"),
        ("Inclusion", {}, "research subset"),
    ],
)
def test_a_dropped_or_changed_model_is_a_warning_and_a_comment(tmp_path, criterion, privacy, said):
    settings, warnings, _all = imported(tmp_path, criteria=("2-anonymity", criterion), limit="0.0")
    assert settings.privacy == Privacy(**{"k": 2, **privacy})
    assert said in warnings
    comments = (tmp_path / "study.toml").read_text(encoding="utf-8").partition("format = ")[0]
    assert said in comments


@pytest.mark.parametrize(
    ("criterion", "limit", "said"),
    [
        ("basic-0.5-likeness", "0.5", True),
        ("0.3-closeness with equal distance", "0.5", True),
        ("0.3-closeness with equal distance", "0.0", False),
        ("distinct-2-diversity", "0.5", False),
    ],
)
def test_the_import_says_where_suppression_makes_a_model_stricter_than_in_arx(
    tmp_path, criterion, limit, said
):
    _settings, _warnings, notices = imported(
        tmp_path, criteria=("2-anonymity", criterion + ON_ILLNESS), limit=limit
    )
    assert ("may lose more than ARX" in notices) == said


def test_disclosure_is_converted_from_logarithms_to_base_two(tmp_path):
    settings, warnings, _all = imported(tmp_path, criteria=["1.0-disclosure privacy" + ON_ILLNESS])
    # δ = 1 lets a share double, and no more.
    assert 2 - 1e-8 < math.exp(settings.privacy.delta_disclosure) <= 2
    assert "natural logarithms" in warnings


def test_a_second_model_of_one_family_never_replaces_the_first_unsaid(tmp_path):
    criteria = ("2-anonymity", "entropy-2.0-diversity" + ON_ILLNESS, "distinct-1-diversity" + ON_ILLNESS)
    settings, warnings, _all = imported(tmp_path, criteria=criteria)
    assert (settings.privacy.l, settings.privacy.l_kind) == (2, ENTROPY)
    assert "distinct-1-diversity" in warnings


@pytest.mark.parametrize(
    ("criteria", "k", "added"),
    [
        ([], 5, True),
        (["(0.01)-sample-uniqueness"], 5, True),
        (["entropy-1.5-diversity" + ON_ILLNESS], 2, False),
        (["(0.5)-avg-reidentification-risk"], 1, False),
    ],
)
def test_k_is_added_only_to_make_up_for_a_lost_model(tmp_path, criteria, k, added):
    settings, warnings, _all = imported(tmp_path, criteria=criteria)
    assert (settings.privacy.k, "k = 5 was added" in warnings) == (k, added)


def test_each_column_keeps_its_own_thresholds_and_distance(tmp_path):
    criteria = (
        "distinct-2-diversity" + ON_ILLNESS,
        "distinct-2-diversity for attribute 'pay'",
        "0.2-closeness with hierarchical distance" + ON_ILLNESS,
        "0.5-closeness with equal distance for attribute 'pay'",
    )
    changes = {"pay": SENSITIVE, "illness": {"ref": "hierarchies/illness.csv"}}
    members = {"input/hierarchies/illness.csv": "flu;lungs;*\ngout;joints;*\n"}
    settings, warnings, _all = imported(tmp_path, criteria=criteria, changes=changes, members=members)
    assert (settings.privacy.l, settings.privacy.t, warnings) == (2, None, "")
    assert settings.column("illness").protection == Protection(t=0.2, t_distance="hierarchical")
    assert settings.column("pay").protection == Protection(t=0.5, t_distance="equal")
    assert released(tmp_path).summary()["t"] == pytest.approx(0.5)


def test_missing_sensitive_values_are_a_warning(tmp_path):
    members = {"data/input.csv": DATA.replace("31;flu", "31;")}
    warnings = imported(tmp_path, criteria=["basic-1.0-likeness" + ON_ILLNESS], members=members)[1]
    assert '"illness" has missing values' in warnings


@pytest.mark.parametrize(
    ("criterion", "privacy"), [("(0.0,0.5)-presence", {"max_presence": 0.5}), ("(2)-map", {"k_map": 2})]
)
def test_the_whole_input_is_the_population_and_a_lost_subset_is_the_users_to_make(
    tmp_path, criterion, privacy
):
    settings, warnings, _all = imported(tmp_path, criteria=[criterion], limit="0.0")
    assert settings.privacy == Privacy(k=1, **privacy)
    assert "research subset" in warnings
    assert settings.population.read_text(encoding="utf-8") == DATA
    header, ada, _bea, carl, _dan = DATA.splitlines(keepends=True)
    write_file(settings.data_file, header + ada + carl)
    with pytest.raises(workbench.WorkbenchError, match="research subset"):
        released(tmp_path).to_frame()
    accepting(tmp_path / "study.toml", ("input", None))
    assert list(released(tmp_path).to_frame()["age"]) == ["30 à 39", "40 à 49"]


def test_level_limits_come_over(tmp_path):
    changes = {"age": {"min": "1", "max": "1"}}
    settings, warnings, _all = imported(tmp_path, criteria=["1-anonymity"], changes=changes)
    assert (settings.column("age").limits, warnings) == (LevelLimits(1, 1), "")
    assert released(tmp_path).summary()["levels"] == {"age": 1}


@pytest.mark.parametrize(
    ("age", "ages"),
    [
        ({"min": "one"}, AGES),
        ({"min": "2", "max": "1"}, AGES),
        ({"min": "1"}, AGES.replace("30 à 39", "")),
        ({"min": "1"}, None),
    ],
)
def test_a_lowest_level_that_may_mean_less_here_is_a_warning(tmp_path, age, ages):
    warnings = imported(tmp_path, changes={"age": age}, members={"input/hierarchies/age.csv": ages})[1]
    assert "more detail" in warnings


def test_a_mean_without_a_hierarchy_is_taken_over_the_classes_of_the_other_columns(tmp_path):
    changes = {"pay": QUASI | {"microaggregationFunction": "Arithmetic mean"}}
    assert imported(tmp_path, changes=changes)[1] == ""
    assert [float(pay) for pay in released(tmp_path).to_frame()["pay"]] == [15, 15, 35, 35]


@pytest.mark.parametrize(
    ("name", "function", "aggregate", "said"),
    [
        ("age", "Median", "median", "If ARX did not cluster"),
        ("age", "Geometric mean", None, "generalised instead"),
        ("seen", "Median", None, "generalised instead"),
    ],
)
def test_other_micro_aggregation_is_a_warning(tmp_path, name, function, aggregate, said):
    changes = {name: QUASI | {"microaggregationFunction": function}}
    settings, warnings, _all = imported(tmp_path, changes=changes)
    assert settings.column(name).aggregate == aggregate
    assert said in warnings


@pytest.mark.parametrize(
    ("written", "weights"),
    [
        (("0.9", "0.9"), [1, 1]),
        (("1.0", "0.25"), [2, 0.5]),
        (("0.0", "0.5"), [0.001, 1]),
        (("x", "1"), [1, 1]),
    ],
)
def test_weights_keep_their_ratios(tmp_path, written, weights):
    config = "".join(
        f"<attributeWeight>{tags([('attribute', name), ('weight', weight)])}</attributeWeight>"
        for name, weight in zip(("age", "pay"), written, strict=True)
    )
    settings = imported(tmp_path, changes={"pay": QUASI}, config=config)[0]
    assert [settings.column(name).weight for name in ("age", "pay")] == weights


def test_all_else_that_is_left_behind_is_listed(tmp_path):
    changes = {"seen": {"type": "NEW_KIND"}, "illness": {"datatype": "Integer"}, "gone": SENSITIVE}
    settings, warnings, every = imported(tmp_path, changes=changes, config="<metric>Height</metric>")
    assert (settings.column("seen").role, settings.column("illness").reading.type) == (None, "text")
    for said in ("NEW_KIND", '"gone"'):
        assert said in warnings
    for said in ('"Height"', '"illness" is read as text'):
        assert said in every
