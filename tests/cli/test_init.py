"""`workbench init`."""

import shutil

import pytest

from tests.support import CLINIC, REPOSITORY, read_rows, snapshot, write_file
from workbench.project.file.loading import load_project
from workbench.project.settings.privacy import Privacy

pytestmark = pytest.mark.slow


def test_the_sample_gets_its_own_roles_and_a_first_release(cli, sample):
    data, project, release = (sample.with_name(name) for name in ("patients.csv", "new.toml", "out.csv"))
    result = cli("init", data, "-o", project)
    assert "Review each one" in result.out
    written, by_hand = load_project(project), load_project(sample)
    assert {n: c.role for n, c in written.columns.items()} == {n: c.role for n, c in by_hand.columns.items()}
    assert written.privacy == Privacy(k=5, max_suppression_percent=5)
    assert "# The name suggests health information." in project.read_text(encoding="utf-8")
    summary = cli("anonymize", project, "-o", release, "--json").json
    assert summary["optimal"] and summary["k"] >= 5 and summary["loss"] < 0.5
    assert "name" not in read_rows(release)[0]


def test_json_agrees_with_inspect(cli, tmp_path):
    data = write_file(tmp_path / "a.csv", CLINIC)
    result = cli("init", data, "-o", tmp_path / "a.toml", "--json").json
    inspected = cli("inspect", data, "--json").json["columns"]
    expected = [{key: c[key] for key in ("name", "role", "left_out", "reason")} for c in inspected]
    # Ten people cannot keep their ward beside their age and sex.
    expected[4] |= {"role": None, "reason": "It does not fit beside the other quasi-identifiers."}
    assert result["columns"] == expected
    assert "Review each one" in result["notices"][-1]


@pytest.mark.parametrize(
    ("rows", "person"),
    [
        ("Ada,a@x.org\nBea,b@x.org\n", None),
        ("Ada,a@x.org\nAda,b@x.org\nBea,c@x.org\n", None),
        ("Ada,a@x.org\nAda,a@x.org\nBea,b@x.org\n", "email"),
    ],
)
def test_people_are_counted_by_an_identifier_that_repeats_but_not_by_a_first_name(
    rows, person, cli, tmp_path
):
    result = cli("init", write_file(tmp_path / "a.csv", "name,email\n" + rows), "-o", tmp_path / "a.toml")
    assert load_project(tmp_path / "a.toml").person == person
    assert ('Count people by "email"' in result.err) == (person is not None)


def test_the_options_are_kept_in_the_project(cli, tmp_path):
    rows = "".join(f"0{day}/02/2020|F\n" for day in range(1, 7))
    data, project = write_file(tmp_path / "a.csv", "a|b\nseen|sex\n" + rows), tmp_path / "a.toml"
    assert cli("init", data, "-o", project, "--header-line", 2, "--date-order", "dmy").code == 0
    options = load_project(project).read_options
    assert (options.separator, options.header_line, options.date_order) == ("|", 2, "dmy")
    assert cli("anonymize", project, "-o", tmp_path / "out.csv").code == 0


@pytest.mark.parametrize(
    ("source", "target", "said"),
    [
        ("a.csv", "old.toml", "exists already"),
        ("a.csv", "a.csv", "input files"),
        ("a.csv", "out.csv", ".toml"),
        ("a.csv", "absent/new.toml", "folder"),
        ("absent.csv", "new.toml", "does not exist"),
        ("old.toml", "new.toml", "a project already"),
        ("a.deid", "old.toml", "exists already"),
        ("a.deid", "new.toml", "no ARX project"),
    ],
)
def test_a_refusal_changes_nothing(cli, tmp_path, source, target, said):
    for name in ("a.csv", "a.deid", "old.toml"):
        write_file(tmp_path / name, CLINIC)
    before = snapshot(tmp_path)
    result = cli("init", tmp_path / source, "-o", tmp_path / target)
    assert (result.code, snapshot(tmp_path)) == (2, before)
    assert said in result.err


def test_warns_of_a_poor_start(cli, tmp_path):
    rows, said = [["name", "illness"], ["Ada", "flu"]], "No column looks like a quasi-identifier"
    assert said in cli("init", write_file(tmp_path / "a.csv", rows), "-o", tmp_path / "a.toml").err


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        ("census-with-zip.csv", []),
        ("households.csv", ["ori_hid"]),
        ("stroke.csv", ["id"]),
        ("students.sav", ["Student", "Teacher"]),
    ],
)
def test_real_tables_give_an_optimal_first_release(cli, shared, tmp_path, name, dropped):
    columns = cli("init", shared / "data" / name, "-o", tmp_path / "a.toml", "--json").json["columns"]
    assert [column["name"] for column in columns if column["role"] == "identifier"] == dropped
    summary = cli("anonymize", tmp_path / "a.toml", "-o", tmp_path / "out.csv", "--json").json
    assert summary["optimal"] and summary["k"] >= 5 and summary["loss"] < 0.6


@pytest.mark.parametrize(("recipient", "k"), [("public", 11), ("contract", 5), ("internal", 5), (None, 5)])
def test_the_recipient_sets_k_and_says_why(cli, tmp_path, recipient, k):
    data, project = write_file(tmp_path / "a.csv", CLINIC), tmp_path / "a.toml"
    result = cli("init", data, "-o", project, *(["--recipient", recipient] if recipient else []))
    written = load_project(project)
    assert (written.recipient, written.privacy.k, written.accepted) == (recipient, k, ())
    assert (f"k = {k}, " in result.err) == (recipient is not None)


def test_a_public_release_under_its_k_is_warned_of(cli, tmp_path):
    project = shutil.copy(REPOSITORY / "tests" / "project" / "file" / "format-1-recipient.toml", tmp_path)
    write_file(tmp_path / "data.csv", "sex\n" + "F\nM\n" * 11)
    for k, warned in ((11, False), (10, True)):
        summary = cli("anonymize", project, "-o", tmp_path / f"{k}.csv", "--k", k, "--json").json
        assert any("calls for k ≥ 11" in text for text in summary["warnings"]) == warned


def test_stated_columns_overrule_the_suggestions(cli, tmp_path):
    data, project = write_file(tmp_path / "a.csv", CLINIC), tmp_path / "a.toml"
    options = "--quasi illness --insensitive sex --identifier ward --need age --leave-out name"
    assert cli("init", data, "-o", project, *options.split()).code == 0
    columns = load_project(project).columns
    choices = [columns[name].choice for name in ("illness", "sex", "ward", "age", "name")]
    assert choices == ["quasi", "insensitive", "identifier", "quasi", "left_out"]
    assert (columns["age"].weight, columns["illness"].weight) == (3, 1)


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        ("a.csv", "--recipient friends", "public"),
        ("a.csv", "--need agee", 'Did you mean "age"'),
        ("a.csv", "--need name", "it is an identifier"),
        ("a.csv", "--need age --leave-out age", "contradict"),
        ("a.csv", "--quasi age --sensitive age", "contradict"),
        ("a.deid", "--recipient public", "of its own"),
    ],
)
def test_answers_that_cannot_hold_are_refused(cli, tmp_path, source, options, said):
    result = cli("init", write_file(tmp_path / source, CLINIC), "-o", tmp_path / "a.toml", *options.split())
    assert result.code == 2 and said in result.err and not (tmp_path / "a.toml").exists()


def test_a_needed_column_is_kept_where_the_fit_would_leave_it_out(cli, tmp_path):
    rows = [["sex", "town"], *(["FM"[n % 2], ("Lyon", "Nice", "Metz")[n % 3]] for n in range(12))]
    data = write_file(tmp_path / "a.csv", rows)
    for options, role in (([], None), (["--need", "town"], "quasi")):
        project = tmp_path / f"{role}.toml"
        assert cli("init", data, "-o", project, *options).code == 0
        assert load_project(project).column("town").role == role


def test_a_table_too_wide_for_suggestions_is_refused_but_can_be_inspected(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.data.limits.MOST_COLUMNS_SUGGESTED", 2)
    data = write_file(tmp_path / "wide.csv", "age,sex,town\n31,F,Oban\n42,M,Oban\n")
    result = cli("init", data, "-o", tmp_path / "wide.toml")
    assert result.code == 2
    assert "wide.csv has 3 columns, and a first project is suggested for 2 at most." in result.err
    assert not (tmp_path / "wide.toml").exists()
    assert cli("inspect", data).code == 0
