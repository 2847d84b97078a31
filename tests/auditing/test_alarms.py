"""An alarm means that an attacker gains something, and a real exposure is not graded as a mere figure."""

import re
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from tests.auditing.examining import audit_input_of, examined, in_classes
from tests.auditing.test_own_releases import people, released
from tests.support import write_file
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.inference.background_knowledge import background
from workbench.auditing.inference.belief import belief
from workbench.auditing.inference.chance import ChanceShifts
from workbench.auditing.inference.homogeneity import homogeneity
from workbench.auditing.linkage.composition import composition
from workbench.auditing.linkage.lookup import lookup
from workbench.auditing.linkage.pseudonym_trails import linked_rows
from workbench.auditing.linkage.record_linkage import record_linkage
from workbench.auditing.measures.prosecutor import prosecutor
from workbench.auditing.missing_marks import audited_marks
from workbench.auditing.own_release import release_for_audit
from workbench.auditing.run_audit import audit
from workbench.auditing.suggested_roles import suggest_audit
from workbench.core.tasks import NEVER
from workbench.data.sources.read_table import read_table
from workbench.data.table import text_array
from workbench.data.values.type_inference import ParseOptions
from workbench.pii.grades import Grade
from workbench.privacy.equivalence_classes import ValueDistribution
from workbench.project.settings.audit import AuditSettings, AuditThresholds

FIVE = AuditThresholds(k=5)


def attacked(attack, rows, outside=None, **settings):
    (finding,) = examined(attack, audit_input_of(rows, outside, **settings)).values()
    return finding


def audited(rows, **settings):
    return audit(audit_input_of(rows, thresholds=FIVE, **settings))


def with_column(name, cells):
    return {"q": ["a", "b"] * (len(cells) // 2), name: cells}


@pytest.mark.parametrize(
    ("name", "telling"),
    [
        ("comments", ["Seen with Marc Dubois", "Mrs Rossi called", "the one-armed lighthouse keeper"]),
        ("notes", ["Zelda Quibble"] * 12),
        ("other", ["zq@example.org", "ob@example.org", "if@example.org"]),
    ],
)
def test_stock_phrases_in_an_identifier_column_name_nobody(name, telling):
    cells = [*telling, *["Follow up", "No change", "N/A"] * 40][:100]
    result = audited(with_column(name, cells), identifiers=(name,))
    finding = result.finding("identifiers")
    assert (finding.grade, list(finding.rows)) == (Grade.IDENTIFIED, list(range(len(telling))))
    assert result.verdict.passes is False and result.finding("linked_rows") is None


@pytest.mark.parametrize("name", ["surname", "code"])
def test_a_name_or_a_key_identifies_however_many_share_it(name):
    finding = audited(with_column(name, ["Quibble", "Brindle"] * 20), identifiers=(name,)).finding(
        "identifiers"
    )
    assert len(finding.rows) == 40


def test_people_who_share_a_surname_are_not_one_person():
    random = Random(0)
    surnames = [
        f"{start}{end}" for start in ("Har", "Wil", "Mor", "Ben", "Dal") for end in ("ton", "ley", "son")
    ]
    rows = [
        {"age": random.randint(18, 80), "sex": random.choice("FM"), "surname": random.choice(surnames)}
        for _row in range(120)
    ]
    result = audited(rows, quasi=("age", "sex"), sensitive=(), identifiers=("surname",))
    assert result.finding("linked_rows") is None
    assert result.finding("identifiers").grade is Grade.IDENTIFIED


def test_one_persons_five_rows_do_not_pass_for_five_people():
    rows = [{"x": f"K{n}Z", "age": 30 + 7 * n, "sex": "FM"[n % 2]} for n in range(8) for _visit in range(5)]
    result = audited(rows, quasi=("age", "sex"), sensitive=())
    assert (result.verdict.passes, result.summary()["k"]) == (False, 5)
    assert 'k = 1 when people are counted by "x"' in result.verdict.sentence
    assert (result.finding("prosecutor").grade, len(result.finding("prosecutor").rows)) == (Grade.EXPOSED, 40)


@pytest.mark.parametrize("name", ["leadwt", "area_income"])
def test_an_amount_that_a_class_shares_is_no_person(name):
    rows = [{name: 9000 + 937.25 * n, "age": 30 + 7 * n, "sex": "FM"[n % 2]} for n in range(8)] * 5
    result = audited(rows, quasi=("age", "sex"), sensitive=())
    assert result.verdict.passes
    if name == "leadwt":
        assert result.finding("linked_rows") is None and not result.summary()["leaks"]


@pytest.mark.parametrize(
    ("cell", "grade"),
    [("HIV, dob 1971-03-09, lives at G12 8QQ", Grade.IDENTIFIED), ("flu since 2021-03-09", Grade.EXPOSED)],
)
def test_a_story_with_a_date_of_birth_identifies(cell, grade):
    assert (
        audited(with_column("s", [cell, *["flu", "gout", "pox"] * 13])).finding("identifiers").grade is grade
    )


@pytest.mark.parametrize(
    ("asked", "rows"), [(AuditThresholds(), []), (FIVE, [0, 1]), (AuditThresholds(max_risk=0.4), [0, 1])]
)
def test_a_class_under_the_threshold_exposes_though_nobody_is_unique(asked, rows):
    finding = attacked(prosecutor, {"q": list("aabbbbb")}, thresholds=asked)
    assert (finding.grade, list(finding.rows)) == (Grade.EXPOSED if rows else Grade.MEASURED, rows)


def test_what_is_true_of_most_people_is_no_disclosure():
    rows = in_classes(a=["no"] * 20, b=["no"] * 19 + ["yes"], c=["no"] * 17 + ["yes"] * 3)
    for finding in (
        attacked(homogeneity, rows),
        attacked(background, rows),
        attacked(background, rows, ruled_out={"s": ("yes",)}),
    ):
        assert (finding.grade, len(finding.rows)) == (Grade.NOTHING_FOUND, 0)
    found = attacked(lookup, rows, known={"q": "a"})
    assert found.grade is Grade.MEASURED and "gives away" not in found.sentence


@pytest.mark.parametrize("outside", [None, {"q": ["a", "b"]}])
@pytest.mark.parametrize(("others", "told"), [("well", False), ("flu", True)])
def test_two_releases_give_nothing_away_by_leaving_the_usual_value(outside, others, told):
    later = audit_input_of(in_classes(a=["well", "well", "gout"], b=[others] * 12), outside)
    earlier = audit_input_of(in_classes(a=["well", "well", "pox"], b=[others] * 12)).table
    (finding,) = examined(composition, replace(later, earlier=earlier)).values()
    assert (finding.grade is Grade.EXPOSED, "this release gives away" in finding.sentence) == (told, told)


def test_a_range_that_holds_most_people_is_not_narrow():
    rows = in_classes(a=[0, 1] * 20, b=[0, 1, 500, 900, 1000, 700])
    assert attacked(homogeneity, rows).grade is Grade.NOTHING_FOUND


def test_a_file_with_one_diagnosis_tells_it_of_whoever_is_in_it():
    finding = attacked(homogeneity, in_classes(a=["HIV"] * 5, b=["HIV"] * 5))
    assert finding.grade is Grade.MEASURED and "one value alone" in finding.sentence


def test_the_column_that_is_given_away_leads():
    rows = {"q": list("aaabbb"), "s1": list("xyxyxy"), "s2": list("uuuvwv")}
    assert '"s2"' in attacked(belief, rows).listings[0].title


def dealt(held, classes=100):
    """Classes of five, which hold so many of the rare value, and then one each."""
    counts = [*held, *[1] * (classes - len(held))]
    return in_classes(**{f"c{n}": ["yes"] * count + ["no"] * (5 - count) for n, count in enumerate(counts)})


@pytest.mark.parametrize(
    ("rows", "grade"),
    [
        (dealt([4]), Grade.MEASURED),
        (dealt([4] * 8), Grade.EXPOSED),
        (dealt([5]), Grade.EXPOSED),
        (dealt([4] * 1) + in_classes(large=["yes"] * 25 + ["no"] * 5), Grade.EXPOSED),
    ],
)
def test_a_shift_in_belief_exposes_if_it_is_certain_or_beyond_chance(rows, grade):
    finding = attacked(belief, rows)
    assert finding.grade is grade and len(finding.rows)


def test_the_shifts_expected_by_chance_are_those_of_shuffling():
    random = np.random.default_rng(0)
    classes, values = np.sort(random.integers(0, 150, 600)), random.choice(4, 600, p=[0.5, 0.3, 0.15, 0.05])

    def spread(codes):
        return ValueDistribution.by_row(codes, 4).merged(classes, 150)

    shuffled = (spread(random.permutation(values)) for _run in range(400))
    rows = [each.counts[each.shares - each.expected(each.overall) > 0.5 + 1e-9].sum() for each in shuffled]
    assert ChanceShifts.of(spread(values), 0.5).rows == pytest.approx(np.mean(rows), rel=0.06)


@pytest.mark.parametrize(("size", "grade"), [(2, Grade.EXPOSED), (50, Grade.MEASURED)])
def test_one_outside_person_who_fits_a_crowd_names_nobody(size, grade):
    finding = attacked(record_linkage, {"q": ["a"] * size}, {"q": ["a", "b"]})
    assert (finding.grade, finding.figures["unique_matches"]) == (grade, size)


def test_coded_tails_leave_a_column_its_order():
    rows = in_classes(a=[">= 90", ">= 90", 88, 89], b=["< 10", "< 10", 10, 40, 50, 60, 70, 80, "", 20, 30])
    result = audited(rows)
    column = result.audit_input.column("s")
    assert column.present[:2] == ["< 10", "10"] and column.present[-1] == ">= 90"
    assert [column.text(row) for row in range(len(rows))] == [str(row["s"]) for row in rows]
    assert list(result.finding("homogeneity").rows) == [0, 1, 2, 3]
    assert not result.all_notices()


def test_one_account_says_how_each_mark_counts(cli, tmp_path):
    rows = [["[20, 40)", "flu", "5"], ["NULL", "NULL", "NULL"], ["", "unknown", "7"]] * 5
    file = write_file(tmp_path / "t.csv", [["q", "s1", "s2"], *rows])
    settings = AuditSettings(
        quasi=("q",), sensitive=("s1", "s2"), readings={"s1": ParseOptions(not_missing=("unknown",))}
    )
    assert [line[:4] for line in audited_marks(AuditInput(read_table(file), settings)).rows] == [
        ["q", '"NULL", an empty cell', "A value, as written", "10"],
        ["s1", '"NULL"', "Missing: adds nothing to ℓ", "5"],
        ["s1", '"unknown"', "A real value", "5"],
        ["s2", '"NULL"', "Missing: adds nothing to ℓ", "5"],
    ]
    cli("audit", file, "--quasi", "q", "--sensitive", "s2", "--report", report := tmp_path / "audit.html")
    text = report.read_text(encoding="utf-8")
    assert "A value, as written" in text and "list it as missing" not in text and "So are NA" not in text


@pytest.mark.slow
def test_an_accepted_history_leak_is_still_an_exposure(tmp_path):
    rows = [[f"P{n % 50}", *row[1:]] for n, row in enumerate(people(100) * 2)]
    pseudonym = {"role": "identifier", "action": "integer"}
    accept = [{"leak": "history", "reason": "A study over time"}]
    result = released(tmp_path, rows, name=pseudonym, data={"person": "name"}, accept=accept)
    (leak,) = (leak for leak in result.leaks if leak.kind == "history")
    own = audit(release_for_audit(result)).finding("leaks")
    assert leak.accepted and own.grade is Grade.EXPOSED
    assert leak.sentence in own.sentence and "was accepted" in own.sentence
    assert [leak.title, "name", str(len(leak.rows)), "A study over time"] in own.listings[0].rows


@pytest.mark.slow
def test_a_key_that_people_share_is_not_counted_as_a_person(tmp_path):
    rows = [[f"P{n % 50}", *row[1:]] for n, row in enumerate(people(100) * 2)]
    pseudonym = {"role": "identifier", "action": "integer"}
    own = release_for_audit(released(tmp_path, rows, name=pseudonym, data={"person": "name"}))
    (person,) = own.table.pseudonyms
    codes = np.random.default_rng(0).integers(0, 80, own.table.rows)
    ward = replace(person, name="ward", codes=codes, dictionary=text_array(list(map(str, range(80)))))
    (finding,) = linked_rows(replace(own, table=replace(own.table, pseudonyms=(person, ward))), NEVER)
    (alone,) = linked_rows(own, NEVER)
    assert finding.sentence == alone.sentence


@pytest.mark.slow
def test_the_command_counts_six_named_comments_and_reads_a_second_sheet(cli, shared):
    cases = shared / "cases" / "audit"
    done = cli("audit", cases / "six-named-comments.csv", "--quasi", "sex", "--k", "5", "--json")
    assert (done.code, done.json["findings"][0]["name"], done.json["findings"][0]["rows"]) == (
        1,
        "identifiers",
        6,
    )
    done = cli(
        "audit", cases / "second-sheet.xlsx", "--quasi", "age_band", "--quasi", "sex", "--k", "5", "--json"
    )
    assert (done.code, done.json["passes"]) == (1, False) and done.json["identifiers_outside_table"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("name-in-comment.xlsx", "C2"),
        ("hidden-sheet.xlsx", '"raw"'),
        ("name-in-title.csv", "line 1"),
        ("emails-in-index.parquet", '"email"'),
        ("ages-declared-missing.sav", "k = 1"),
        ("unique-as-written.csv", "k = 1"),
        ("six-named-comments.csv", r"pass\. 6 rows \(1\s%\)"),
    ],
)
def test_no_case_passes_with_the_suggested_roles(shared, name, place):
    table = read_table(shared / "cases" / "audit" / name)
    verdict = audit(AuditInput(table, replace(suggest_audit(table).settings, thresholds=FIVE))).verdict
    assert verdict.passes is False and re.search(place, verdict.sentence)
