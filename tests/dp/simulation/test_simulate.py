"""Exploring beside the release and over a list of queries, and the `simulate` command."""

import math
from dataclasses import replace

import pytest

from tests.dp.exploring_support import Study, ask, staff_project
from tests.support import clinic_project, snapshot, write_file, write_project
from workbench.core.errors import InputError
from workbench.project.settings.query import PlannedQuery
from workbench.project.settings.settings import RecodingMethod

pytestmark = pytest.mark.slow


@pytest.fixture
def study(tmp_path):
    return Study(staff_project(tmp_path))


@pytest.mark.parametrize(
    "method", [method for method in RecodingMethod if method is not RecodingMethod.GREEDY]
)
def test_the_range_from_a_release_holds_the_truth(study, method):
    study.settings = replace(study.settings, method=method)
    queries = [
        ask("count", "pay", "age>=33", "ward=A|C"),
        ask("histogram", "age", group_by="ward"),
    ]
    for statistic in ("sum", "mean", "median"):
        queries += [ask(statistic, "age", "age<=62", group_by="ward"), ask(statistic, "pay", group_by="age")]
    for query in queries:
        for figure in study.result("release", query).summary()["figures"]:
            (low, high), (least, most) = figure["released"], figure["whole"]
            assert least - 1e-9 <= figure["true_value"] <= most + 1e-9
            assert math.isnan(figure["estimate"]) or least - 1e-9 <= low <= figure["estimate"] + 1e-9
            assert math.isnan(figure["estimate"]) or most + 1e-9 >= high >= figure["estimate"] - 1e-9


def test_a_lucky_guess_from_the_release_is_not_called_exact(tmp_path):
    rows = [["age", "sex"], *([age, "F"] for age in (31, 32, 33, 34))]
    columns = {"age": {"role": "quasi", "hierarchy": {"intervals": [10]}}, "sex": "insensitive"}
    study = Study(write_project(tmp_path, rows, columns, k=4))
    guessed, known = (study.result("release", query) for query in (ask("mean", "age"), ask("count")))
    assert guessed.summary()["figures"][0]["estimate"] == 32.5
    assert "exactly" not in guessed.description().sentence and "exactly" in known.description().sentence


def test_the_release_answers_from_its_labels_and_tells_what_it_lacks(tmp_path):
    clinic = Study(clinic_project(tmp_path))

    def read(query):
        (figure,) = clinic.result("release", query).summary()["figures"]
        return figure["true_value"], figure["estimate"], figure["released"], figure["whole"]

    # Five rows are [30, 40), which covers 31, 32, 33, 36 and 38. Four are [40, 50), and 88 is suppressed.
    assert read(ask("count")) == (10, 9, (9, 9), (10, 10))
    assert read(ask("count", None, "age>=35")) == (7, 6, (4, 9), (4, 10))
    assert read(ask("count", None, "illness=flu")) == (4, 3, (3, 3), (3, 4))
    assert read(ask("sum", "age")) == (438, 350, (5 * 31 + 4 * 41, 5 * 38 + 4 * 49), (319, 386 + 88))
    assert read(ask("median", "age")) == (39.5, 38, (31, 38), (31, 49))
    assert "lacks 1 suppressed row." in clinic.result("release", ask("count")).description().sentence
    with pytest.raises(InputError, match='does not show "note"'):
        clinic.result("release", ask("count", None, "note=n1"))


def test_class_means_are_taken_as_they_are_released(tmp_path):
    rows = [["age", "sex"], [30, "F"], [31, "F"], [38, "M"], [39, "M"]]
    age = {"role": "quasi", "hierarchy": {"intervals": [10]}, "aggregate": "mean"}
    study = Study(write_project(tmp_path, rows, {"age": age, "sex": "quasi"}, k=2))
    figures = study.result("release", ask("mean", "age", group_by="sex")).summary()["figures"]
    assert [figure["estimate"] for figure in figures] == [30.5, 38.5]


@pytest.mark.parametrize(
    ("filters", "unit", "parallel"),
    [
        (["ward=A", "ward=B", "ward=C"], (None,), 1),
        (["ward=A", "ward=B", "ward=C"], (None, "replace"), 2),
        (["ward=A", "ward=B", "ward=C"], (2,), 2),
        (["ward=A", "ward=B", "ward=C"], (2, "replace"), 3),
        (["ward=A", "ward=a|B", "ward=C"], (None,), 2),
        (["ward=A", "sex=F", "sex=M"], (None,), 2),
        (["age<=40", "age>=40", "age=40.0"], (None,), 3),
        (["age<=39", "age>=41", "age=40"], (None,), 1),
        # No row is in two of these, but only the data could tell.
        (["ward=Z", "illness=none", "age>=200"], (None,), 3),
    ],
)
def test_parallel_composition_needs_filters_that_no_unit_can_straddle(study, filters, unit, parallel):
    study.protect(*unit)
    planned = tuple(PlannedQuery(ask("count", None, text)) for text in filters)
    costs = study.result("composition", ask("count"), 3, 3e-7, planned=planned, group=2).summary()
    assert costs["sequential"] == {"epsilon": 3, "delta": 3e-7}
    assert costs["parallel"] == pytest.approx({"epsilon": parallel, "delta": parallel * 1e-7})
    delta = 2 * math.exp(parallel) * parallel * 1e-7
    assert costs["group"] == pytest.approx({"size": 2, "epsilon": 2 * parallel, "delta": delta})


def test_what_is_not_stated_is_borrowed_and_said_to_be(study):
    assert study.simulate("noise", ask("mean", "age", group_by="sex")).notices == ()
    study.settings = replace(study.settings, person="who")
    explored = study.simulate("noise", ask("histogram", "illness"))
    assert 'rows of one person (3), the categories of "illness"' in explored.notices[0].text
    assert explored.result.noisy["laplace"].scale == 3 and explored.figure.label == "flu"


def test_numbers_with_a_decimal_comma_are_explored_at_once(tmp_path):
    study = Study(write_project(tmp_path, "a;b\n1,5;x\n2,25;y\n", {"a": "insensitive"}))
    explored = study.simulate("noise", ask("sum", "a"))
    assert (explored.figure.true, explored.figure.bounds) == (3.75, (1.5, 2.25))


def test_the_command_counts_a_value_and_warns_against_publishing(cli, tmp_path):
    command = ("simulate", clinic_project(tmp_path), "--epsilon", 1, "--column", "illness")
    result = cli(*command, "--value", "FLU", "--json")
    assert (result.code, result.json["true_value"], len(result.json["laplace"]["answers"])) == (0, 4, 1_000)
    assert (result.json["epsilon"], result.json["delta"]) == (1, 1e-6)
    assert (result.json["laplace"]["scale"], result.json["gaussian"]["error_95"]) == (1, 9)
    assert "Do not publish" in result.err
    assert "true count of 3" in cli(*command, "--value", "gout").out
    assert 'Did you mean "gout"?' in cli(*command, "--value", "gaut").err
    assert cli(*command).code == 2


@pytest.mark.parametrize(
    ("view", "key"),
    [
        ("noise", "gaussian"),
        ("neighbours", "values"),
        ("accuracy", "epsilons"),
        ("clamping", "bias"),
        ("release", "figures"),
        ("responses", "estimates"),
        ("composition", "parallel"),
        ("synthetic", "mean_distance"),
    ],
)
def test_every_view_works_with_nothing_stated_and_writes_nothing(cli, tmp_path, configuration, view, key):
    command = [
        "simulate",
        clinic_project(tmp_path),
        "--epsilon",
        2,
        "--view",
        view,
        "--seed",
        3,
        "--runs",
        50,
    ]
    command += ["--column", "age"]
    if view not in ("responses", "synthetic"):
        command += ["--statistic", "mean", "--group-by", "sex", "--where", "ward=A|B"]
    before, told, result = snapshot(tmp_path), cli(*command), cli(*command, "--json")
    assert told.out.startswith("Simulation, internal") and result.json["simulation"] and result.json[key]
    assert ("Borrowed from the data" in told.err) == (view != "composition")
    assert snapshot(tmp_path) == before and not configuration.exists()


def test_a_plan_shares_epsilon_by_weight(cli, tmp_path):
    query = '[[query]]\nstatistic = "count"\nwhere = ["sex={}"]\nweight = {}\n'
    plan = write_file(tmp_path / "plan.toml", query.format("F", 3) + query.format("M", 1))
    arguments = "--epsilon", 1, "--delta", 0, "--view", "composition", "--plan", plan, "--json"
    costs = cli("simulate", clinic_project(tmp_path), *arguments).json
    assert [query["epsilon"] for query in costs["queries"]] == [0.75, 0.25]
    assert (costs["parallel"]["epsilon"], costs["group"]) == (0.75, {"size": 4, "epsilon": 3, "delta": 0})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--epsilon 0", "must be a number above 0"),
        ("--epsilon nan", "must be a number above 0"),
        ("--epsilon 101", "from 0.001 to 100"),
        ("--delta 1", "below 1"),
        ("--runs 0", "number of runs"),
        ("--beta nan", "β is nan"),
        ("--view nois", 'Did you mean "noise"'),
        ("--within 3", "goes with --view accuracy"),
        ("--group-size 3", "goes with --view composition"),
        ("--view synthetic --where sex=F", "does not use --where"),
        ("--view synthetic --column name", "not among the released columns"),
        ("--view responses --column sex --group-by ward", "does not use --group-by"),
        ("--view composition --figure F", "does not use --figure"),
        ("--view composition --plan plan.toml --statistic count", "Leave out --statistic"),
        ("--statistic sum --column age --column sex", "Give --column once"),
        ("--view accuracy --within -1", "from 0 up"),
        ("--view responses", "needs a column"),
        ("--view composition --group-size 0", "from 1 to"),
        ("--statistic sum --column sex", "holds no numbers"),
        ("--statistic sum --column agee", 'Did you mean "age"'),
        ("--statistic histogram --column name", "identifies people"),
        ("--statistic mean --column age --where age>=99", "No row with a number"),
        ("--group-by illness --figure gaut", 'Did you mean "gout"'),
    ],
)
def test_bad_input_is_refused_in_words(cli, tmp_path, arguments, message):
    epsilon = () if "--epsilon" in arguments else ("--epsilon", 1)
    result = cli("simulate", clinic_project(tmp_path), *epsilon, *arguments.split())
    assert (result.code, result.out) == (2, "") and message in result.err
