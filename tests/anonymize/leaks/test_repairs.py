"""Leaks are refused by every door, and leave only once they are repaired or accepted."""

from random import Random

import pytest

import workbench
from tests.support import accepting, read_rows, snapshot, write_file, write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.core.errors import InputError
from workbench.data.values.type_inference import ParseOptions
from workbench.project.file.loading import load_project, read_data

pytestmark = pytest.mark.slow

TENS = {"role": "quasi", "hierarchy": {"intervals": [10, 20]}}


def staff(folder, columns=(), **privacy):
    """`pay` is different for everybody, and `band` gives `age` back."""
    random, rows = Random(0), [["age", "sex", "band", "pay", "team", "weight"]]
    for number in range(120):
        age = random.randint(20, 59)
        pay, weight = 30_000 + 137 * number + random.randint(0, 99), 50 + number * 7 % 113 + 0.25
        rows.append([age, random.choice("FM"), f"b{age // 3}", pay, random.choice("ABC"), weight])
    roles = {"age": TENS, "sex": "quasi", "band": "insensitive", "pay": "sensitive", "team": "insensitive"}
    return write_project(folder, rows, roles | dict(columns), **{"k": 5, **privacy})


def with_data_keys(project, text):
    return write_file(project, project.read_text("utf-8").replace("[data]\n", f"[data]\n{text}\n"))


def leaks(project, **overrides):
    found = workbench.open_project(project).anonymize(**overrides).summary()["leaks"]
    return {(leak["leak"], leak["column"]) for leak in found if not leak["accepted"]}


def test_the_command_names_the_leaks_and_writes_nothing(cli, tmp_path):
    project = staff(tmp_path)
    before = snapshot(tmp_path)
    refused = cli("anonymize", project, "-o", tmp_path / "out.csv", "--report", tmp_path / "r.html", "--json")
    assert (refused.code, snapshot(tmp_path)) == (1, before)
    assert "was not written" in refused.json["error"]
    found = {leak["column"]: (leak["leak"], leak["accepted"]) for leak in refused.json["leaks"]}
    assert found == {"band": ("proxy", False), "pay": ("unique_values", False)}
    assert refused.json["leaks"][-1]["rows"] == 120


def test_fix_writes_the_repairs_beside_the_comments_and_then_has_nothing_to_do(cli, tmp_path):
    project = staff(tmp_path)
    write_file(project, "# Ours.\n" + project.read_text("utf-8"))
    fixed = cli("fix", project, "--json")
    assert (fixed.code, fixed.json["leaks"]) == (0, [])
    assert [repair["column"] for repair in fixed.json["repairs"]] == ["band", "pay"]
    assert "nearest" in fixed.json["repairs"][1]["repair"]
    text = project.read_text("utf-8")
    assert text.startswith("# Ours.") and 'round = "auto"' in text and 'withhold = "proxy"' in text
    assert "nothing to repair" in cli("fix", project).out
    assert project.read_text("utf-8") == text


@pytest.mark.parametrize("method", ["optimal", "greedy", "subtree", "sibling", "local", "values", "cells"])
def test_the_repairs_hold_as_the_thresholds_move(method, cli, tmp_path):
    project = staff(tmp_path)
    assert cli("fix", project).code == 0
    opened = workbench.open_project(project)
    for asked in ({"k": 2}, {"k": 9, "max_suppression_percent": 20}, {"k": 3, "l": 3}, {"k": 4, "t": 0.2}):
        release = opened.anonymize(method=method, **asked)
        release.export(tmp_path / "out.csv")
        frame = release.to_frame()
        assert frame["pay"].value_counts().min() >= min(3, asked["k"]), asked
        assert frame.groupby(["age", "sex", "band"]).size().min() >= asked["k"], asked
        assert frame.groupby(["age", "sex"])["pay"].nunique().min() >= asked.get("l", 2), asked


def test_fix_leaves_the_project_alone_where_no_repaired_release_exists(cli, tmp_path):
    columns = {"id": "identifier", "age": "quasi"}
    project = write_project(tmp_path, "id,age\n" + "P1,30\nP2,30\n" * 3, columns, k=5)
    before = snapshot(tmp_path)
    finished = cli("fix", project)
    assert (finished.code, snapshot(tmp_path)) == (1, before)
    assert 'Count people by "id"' in finished.err


def test_an_acceptance_covers_its_own_leak_and_column_only(tmp_path):
    project = accepting(staff(tmp_path), ("unique_values", "pay"), ("unique_values", "band"), ("proxy", None))
    assert leaks(project) == {("proxy", "band")}


def test_an_accepted_leak_leaves_with_a_warning_and_both_reports_print_its_reason(tmp_path):
    project = staff(tmp_path, {"band": {}})
    reason = "Published by law, <b>since</b> 1996."
    entry = f'[[accept]]\nleak = "unique_values"\ncolumn = "pay"\nreason = "{reason}"\n'
    release = workbench.open_project(write_file(project, project.read_text() + entry)).anonymize()
    for edition in ("internal", "recipient"):
        with pytest.warns(UserWarning, match="This leak is accepted"):
            release.export(tmp_path / "out.csv", report=tmp_path / "report.html", edition=edition)
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "Published by law, &lt;b&gt;since&lt;/b&gt; 1996." in page
    assert len({row[2] for row in read_rows(tmp_path / "out.csv")[1:]}) == 120


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('leak = "proxy"\ncolumn = "band"', "only with a reason"),
        ('leak = "proxy"\ncolumn = "band"\nreason = " "', "only with a reason"),
        ('column = "band"\nreason = "Fine."', "Say which leak"),
        ('leak = "proxi"\nreason = "Fine."', 'Did you mean "proxy"'),
    ],
)
def test_an_acceptance_must_name_its_leak_and_give_a_reason(entry, cause, tmp_path):
    project = staff(tmp_path)
    with pytest.raises(InputError, match=cause):
        load_project(write_file(project, f"{project.read_text()}\n[[accept]]\n{entry}\n"))


def test_a_named_weight_becomes_its_class_s_mean_and_keeps_its_total(cli, tmp_path):
    project = with_data_keys(staff(tmp_path, {"weight": "insensitive"}), 'weight = "weight"')
    assert cli("fix", project).code == 0
    frame = workbench.open_project(project).anonymize().to_frame()
    assert frame.groupby(["age", "sex"])["weight"].nunique().max() == 1
    total = sum(float(row[-1]) for row in read_rows(tmp_path / "data.csv")[1:])
    assert frame["weight"].astype(float).sum() == pytest.approx(total, abs=0.01)


def test_where_nothing_shows_who_a_person_is_the_user_is_asked(cli, tmp_path):
    rows = [["a", "b", "q"], *([f"A{n // 3}", f"B{n % 9}", f"q{n // 6}"] for n in range(36))]
    project = write_project(tmp_path, rows, {"a": "identifier", "b": "identifier", "q": "quasi"}, k=5)
    asked = cli("fix", project)
    assert (asked.code, "Which column tells people apart?" in asked.err) == (1, True)
    assert leaks(with_data_keys(project, "person = false")) == set()


def test_a_class_with_only_the_usual_value_is_no_leak(tmp_path):
    rows = [["q", "stroke"], *[["a", "no"]] * 30, *[["b", "no"]] * 3, *[["b", "yes"]] * 2]
    columns = {"q": "quasi", "stroke": "sensitive"}
    assert leaks(write_project(tmp_path, rows, columns, k=2)) == set()
    assert leaks(write_project(tmp_path, [*rows, *[["c", "yes"]] * 2], columns, k=2)) == {
        ("homogeneous", "stroke")
    }


def test_forbidding_homogeneous_classes_costs_less_than_l_2(tmp_path):
    rows = [["q", "stroke"], *[["a", "no"]] * 30, *[["b", "no"], ["b", "yes"]] * 2, *[["c", "yes"]] * 2]
    columns = {"q": "quasi", "stroke": {"role": "sensitive", "forbid_homogeneous": True}}
    opened = workbench.open_project(write_project(tmp_path, rows, columns, k=2, max_suppression_percent=10))
    assert sorted(set(opened.anonymize().to_frame()["q"])) == ["a", "b"]
    assert set(opened.anonymize(l=2).to_frame()["q"]) == {"*"}


def with_column(folder, name, cell, keys="insensitive", rows=400, **more):
    """Random ages and sexes, and a column whose cells `cell(random, row's number, age)` gives."""
    random = Random(1)
    ages = [random.randint(20, 79) for _row in range(rows)]
    data = [[age, random.choice("FM"), cell(random, number, age)] for number, age in enumerate(ages)]
    columns = {"age": {**TENS, "min_level": 1}, "sex": "quasi", name: keys}
    return write_project(folder, [list(columns), *data], columns, **{"k": 5, **more})


def released(project, name):
    return set(workbench.open_project(project).anonymize().to_frame()[name])


@pytest.mark.parametrize(
    ("step", "cell", "expected"),
    [
        (10_000, lambda r, n, _age: r.randint(26_000, 54_000) if n else 900_000, {"30000", "40000"}),
        (
            "year",
            lambda r, n, _age: f"{r.choice([2022, 2023, 2024]) if n else 1990}-03-0{n % 9 + 1}",
            {"2023", "2024"},
        ),
    ],
)
def test_a_repair_never_makes_the_user_s_own_rounding_finer(step, cell, expected, cli, tmp_path):
    project = with_column(tmp_path, "v", cell, {"role": "insensitive", "transform": {"round": step}})
    assert leaks(project) == {("unique_values", "v")}
    assert cli("fix", project).code == cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0
    assert {text for text in released(project, "v") if text[0] not in "<>"} == expected


def test_a_weight_with_blanks_is_repaired(cli, tmp_path):
    project = with_column(tmp_path, "finalwgt", lambda _r, n, age: "" if n in (3, 90) else 100 + age // 3)
    assert leaks(project) == {("proxy", "finalwgt")}
    assert (cli("fix", project).code, leaks(project)) == (0, set())


@pytest.mark.parametrize("rows", [30, 40, 60])
def test_a_band_is_a_proxy_in_a_small_table(rows, tmp_path):
    project = with_column(tmp_path, "q3", lambda _r, _n, age: "abcdef"[age // 15], rows=rows, k=4)
    assert leaks(project) == {("proxy", "q3")}


def test_a_band_is_a_proxy_though_some_cells_are_blank(cli, tmp_path):
    project = with_column(
        tmp_path, "q3", lambda r, _n, age: "" if r.random() < 0.1 else "abcdefghijkl"[age // 7]
    )
    assert leaks(project) == {("proxy", "q3")}
    assert cli("fix", project).code == cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0


def test_individual_salaries_beside_a_pay_scale_are_no_codes(tmp_path):
    def pay(random, number, _age):
        return 31_003 + 1_717 * (number % 20) if number % 6 else random.randint(30_000, 90_000)

    assert leaks(with_column(tmp_path, "q7", pay, "sensitive")) == {("unique_values", "q7")}


@pytest.mark.parametrize("forms", [["{:02}May2024"], ["{:02}/05/24"], ["{}/05/2024", "05/{}/2024"]])
def test_dates_are_too_exact_however_they_are_written(forms, cli, tmp_path):
    def day(random, *_):
        return random.choice(forms).format(random.randint(13, 28)).replace("24", str(random.randint(13, 19)))

    project = with_column(tmp_path, "q4", day)
    assert leaks(project) == {("unique_values", "q4")}
    assert cli("fix", project).code == 0
    assert leaks(project) == set()


@pytest.mark.parametrize(
    ("text", "stopped"),
    [
        ("Fracture of neck of femur", False),
        ("Saint John Fisher", False),
        ("lives above the old bakery", True),
    ],
)
def test_a_long_label_is_no_prose(text, stopped, tmp_path):
    project = with_column(tmp_path, "q5", lambda r, n, _age: r.choice(["Asthma", "Gout"]) if n else text)
    assert leaks(project) == ({("identifier", "q5")} if stopped else set())


def test_an_exact_age_gives_back_a_date_of_birth_that_is_tagged_as_an_identifier(tmp_path):
    rows = [[f"{2020 - n % 60}-0{n % 9 + 1}-1{n % 7}", "FM"[n // 60 % 2], n % 60] for n in range(240)]
    columns = {"birth_date": "identifier", "sex": "quasi", "q4": "insensitive"}
    assert ("proxy", "q4") in leaks(write_project(tmp_path, [list(columns), *rows], columns, k=5))


def test_to_accept_counting_rows_lets_out_no_second_key_of_the_same_people(tmp_path):
    rows = [
        [f"P{n}", f"Z{n * 7919 % 1000}", 20 + n % 37, "FM"[n % 3 == 0]]
        for n in range(60)
        for _visit in range(5)
    ]
    columns = {"patient_id": "identifier", "q2": "insensitive", "age": "quasi", "sex": "quasi"}
    project = write_project(tmp_path, [list(columns), *rows], columns, [("person", "patient_id")], k=5)
    assert leaks(project) == {("identifier", "q2")}


def test_an_acceptance_of_one_doubt_does_not_cover_another(tmp_path):
    project = write_project(tmp_path, "47,F\n" + "47,F\n31,M\n" * 4, {"47": "quasi", "F": "quasi"}, k=2)
    entry = '[[accept]]\nleak = "input"\ndoubt = "not_imported"\nreason = "Done by hand."\n'
    project = with_data_keys(
        write_file(project, project.read_text() + entry), 'not_imported = ["research subset"]'
    )
    found = workbench.open_project(project).anonymize().summary()["leaks"]
    assert [("header" in leak["sentence"], leak["accepted"]) for leak in found] == [
        (True, False),
        (False, True),
    ]


def test_acceptances_of_two_doubts_are_both_read(tmp_path):
    project = write_project(tmp_path, "47,F\n" + "47,F\n31,M\n" * 4, {"47": "quasi", "F": "quasi"}, k=2)
    reasons = {"header": "These are the names.", "not_imported": "Done by hand."}
    entries = (f'[[accept]]\nleak = "input"\ndoubt = "{d}"\nreason = "{r}"\n' for d, r in reasons.items())
    project = write_file(project, project.read_text() + "".join(entries))
    assert {each.doubt: each.reason for each in load_project(project).accepted} == reasons


def test_a_new_reading_of_a_column_is_checked_afresh(tmp_path):
    text = {"role": "insensitive", "type": "text"}
    project = with_column(tmp_path, "x", lambda r, _n, age: round(age + r.random() / 2, 5), text)
    settings = load_project(project)
    anonymizer, as_numbers = (
        Anonymizer(read_data(settings, project)),
        settings.with_columns(["x"], reading=ParseOptions()),
    )
    anonymizer.release(settings)
    assert "proxy" in {leak.kind for leak in anonymizer.release(as_numbers).leaks}


def test_a_repair_that_takes_the_only_sensitive_column_from_l_is_named(cli, tmp_path):
    project = with_column(tmp_path, "q3", lambda _r, n, _age: f"K{n}x", "sensitive", l=2)
    finished = cli("fix", project)
    assert (finished.code, 'Leave "q3" out' in finished.err, "needs a sensitive column" in finished.err) == (
        1,
        True,
        True,
    )


def test_a_statement_that_the_data_contradicts_stands_with_a_warning(tmp_path):
    rows = [[f"P{n}", 20 + n % 37, "FM"[n % 3 == 0]] for n in range(60) for _visit in range(5)]
    columns = {"q1": "identifier", "age": "quasi", "sex": "quasi"}
    project = with_data_keys(write_project(tmp_path, [list(columns), *rows], columns, k=5), "person = false")
    summary = workbench.open_project(project).anonymize().summary()
    assert summary["leaks"] == [] and '"q1" looks as if it tells people apart' in summary["warnings"][0]


def test_a_code_that_begins_with_the_region_gives_it_back(tmp_path):
    random = Random(2)
    regions = [random.randint(10, 55) for _row in range(400)]
    rows = [[f"R{region}", region * 1000 + random.randint(1, 199)] for region in regions]
    columns = {"region": {"role": "quasi", "min_level": 1}, "q2": "insensitive"}
    assert ("proxy", "q2") in leaks(write_project(tmp_path, [list(columns), *rows], columns, k=5))


def test_a_column_that_shows_a_proxy_is_one_too(cli, tmp_path):
    random = Random(3)
    ages = [random.randint(20, 79) for _row in range(400)]
    rows = [
        [age, "FM"[age % 2], age >= 69, f"{'pension' if age >= 69 else 'wage'} {random.choice('ABC')}"]
        for age in ages
    ]
    columns = {"age": {**TENS, "min_level": 1}, "sex": "quasi", "q3": "insensitive", "q4": "insensitive"}
    project = write_project(tmp_path, [list(columns), *rows], columns, k=8)
    assert leaks(project) == {("proxy", "q3"), ("proxy", "q4")}
    assert cli("fix", project).code == cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0


def test_the_ticked_boxes_of_a_form_are_no_prose(tmp_path):
    boxes = "Linux", "Windows Server", "Mac OS X", "Free BSD", "IBM i", "Open VMS"

    def ticked(random, number, _age):
        return ", ".join(random.sample(boxes, 5 if number % 20 == 0 else 1))

    assert leaks(with_column(tmp_path, "q6", ticked)) == set()


def test_a_column_that_is_nearly_a_proxy_is_withheld_only_where_it_splits_a_class(cli, tmp_path):
    rows = [["North", "adult" if n % 10 else "carer", "paid"] for n in range(300)]
    rows += [["North", "adult", "unpaid"]] * 60
    rows += (
        [["North", "child", "none"]] * 100
        + [["South", "adult", "paid"]] * 20
        + [["South", "child", "none"]] * 2
    )
    columns = {
        "area": {"role": "quasi", "max_level": 0},
        "status": {"role": "quasi", "min_level": 1},
        "q3": "insensitive",
    }
    project = write_project(tmp_path, [list(columns), *rows], columns, k=5)
    assert leaks(project) == {("proxy", "q3")}
    assert cli("fix", project).code == cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0
    shown = {(area, text) for area, _status, text in read_rows(tmp_path / "out.csv")[1:]}
    assert shown == {("North", "paid"), ("North", "unpaid"), ("North", "none"), ("South", "")}
