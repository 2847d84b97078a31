"""Projects that meet a later extract, and large ones."""

import shutil
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

import workbench
from tests.support import CLINIC, clinic_project, write_file, write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.read_table import read_table
from workbench.hierarchy.listed import Tree
from workbench.project.file.loading import load_project, read_data
from workbench.project.file.long_trees import parse_project
from workbench.project.file.saving import save_project
from workbench.project.settings.settings import PseudonymFiles

pytestmark = pytest.mark.slow


def resave(project, **changes):
    settings = replace(load_project(project), **changes)
    return save_project(settings, project, project, table=read_data(settings, project))


def notices(project):
    return " ".join(workbench.open_project(project).anonymize().summary()["notices"])


@pytest.fixture
def project(tmp_path):
    resave(path := clinic_project(tmp_path, max_suppression_percent=50))
    return path


def test_unchanged_data_is_no_news_and_leaves_no_value_in_the_project(project):
    assert "has changed" not in notices(project)
    assert not any(value in project.read_text() for value in ("Ada", "flu", '"F"', "n10"))


def test_new_values_are_named_for_categories_and_counted_for_the_rest(project):
    write_file(project.with_name("data.csv"), CLINIC + "Kim,52,X,mumps,a,n11\n")
    every = workbench.open_project(project).anonymize().summary()["notices"]
    (news,) = (text for text in every if "has changed" in text)
    assert 'new in "sex": "X"' in news
    assert '"illness" had 3 distinct values and has 4' in news
    assert '"ward"' not in news


def test_a_column_that_has_gone_is_told_and_keeps_its_settings(project):
    data = project.with_name("data.csv")
    write_file(data, CLINIC.replace("sex", "gender"))
    for _save in range(2):
        assert 'column "sex" is gone' in notices(project)
        assert list(workbench.open_project(project).anonymize().to_frame()) == ["age", "illness", "ward"]
        resave(project)
    write_file(data, CLINIC)
    assert "sex" in workbench.open_project(project).anonymize().summary()["levels"]


def test_a_column_that_was_never_there_is_still_a_mistake(project):
    project.write_text(project.read_text().replace("columns.sex", "columns.sexe"))
    with pytest.raises(workbench.WorkbenchError, match='Did you mean "sex"'):
        notices(project)


@pytest.mark.parametrize("rows", [3, 5000])
def test_a_tree_of_any_size_is_saved_with_the_comments_around_it(project, rows):
    project.write_text("# mine\n" + project.read_text())
    for label in ('a "b" \\ ]\x7f\n', "é"):
        tree = Tree(tuple((f"v{n}", label, "*") for n in range(rows)))
        assert (
            resave(project, columns=load_project(project).with_columns(["sex"], hierarchy=tree).columns) == []
        )
        assert load_project(project).column("sex").hierarchy == tree
    assert project.read_text().startswith("# mine\n")


@pytest.mark.parametrize("row", ['"a", "*"', '"", ", ", ""', '"é ]", "a,"', r'"\u00e9", "*"', '"a",  "*"'])
@pytest.mark.parametrize("around", ["[a.b]\n{0}\n[c]\nd = {{ {0} }}", "a = '''\n{0}'''", "[[a]]\n{0}"])
def test_a_long_tree_is_read_as_tomllib_reads_it(row, around):
    text = around.format("tree = [\n" + f"    [{row}],\n" * 200 + "]")
    assert parse_project(text) == tomllib.loads(text)
    with pytest.raises(ValueError, match=f"line {len(text.splitlines()) + 1},"):
        parse_project(text + "\n= 1")


@pytest.mark.parametrize(
    "text",
    [
        '[columns.a]\nbounds = "wide"',
        "[columns.a]\nbounds = [9, 0]",
        "[columns.a]\ncategories = 3",
        "[dp]\nbudget = { epsilno = 1 }",
        '[dp]\nbudget = { epsilon = "x" }',
        "[seen]\ncolumns = [1]",
    ],
)
def test_keys_that_no_release_uses_are_still_checked(tmp_path, text):
    with pytest.raises(workbench.WorkbenchError, match=r"p\.toml, \["):
        workbench.open_project(write_file(tmp_path / "p.toml", f"format = 1\n{text}\n"))


def test_the_frozen_workbook_project_keeps_its_meaning(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("format-1-workbook.toml"), tmp_path))
    settings = load_project(path)
    assert settings.read_options == ReadOptions(sheet="Wave 2", decimal=",", date_order="mdy")
    assert [settings.column(name).action for name in ("name", "case", "home")] == ["hash", "integer", "uuid"]
    assert settings.pseudonyms == PseudonymFiles(
        tmp_path / "secrets/survey.key", tmp_path / "secrets/lookup.csv"
    )

    data = (
        "age,income,bmi,account,grade,country\n17,1,17,2138,none,a\n19,2,26,2138,low,a\n85,3,31,2138,top,b\n"
    )
    anonymizer = Anonymizer(read_table(write_file(tmp_path / "now.csv", data)))
    trees = {name: anonymizer.hierarchy(settings, name) for name in anonymizer.table.names}
    levels = {name: tree.levels[1].take(tree.column.codes) for name, tree in trees.items()}
    assert {name: [level.text(row) for row in range(3)] for name, level in levels.items()} == {
        "age": ["< 18", "[18, 20)", ">= 80"],
        "income": ["< 2", "[2, 3)", ">= 3"],
        "bmi": ["< 18.5", "[25, 30)", ">= 30"],
        "account": ["**2138"] * 3,
        "grade": ["{none, low}", "{none, low}", "top"],
        "country": ["Elsewhere (n < 10)"] * 3,
    }
    assert "rows 40 → 3" in (news := anonymizer.changes(settings)[0].text)
    assert 'new in "grade": "top".' in news

    before = path.read_text()
    save_project(settings, path, path)
    assert path.read_text().startswith(before)


def test_values_outside_their_labels_range_are_warned_of(tmp_path):
    columns = {
        "age": {"role": "quasi", "hierarchy": {"tree": [["29", "25-29"], ["30", "25-29"], ["31", "30-34"]]}}
    }
    summary = (
        workbench.open_project(write_project(tmp_path, "age\n29\n30\n", columns, k=2)).anonymize().summary()
    )
    assert any('"30"' in warning for warning in summary["warnings"])


def test_a_rare_value_leaves_no_digest(tmp_path):
    data = "q,s\n" + "a,flu\n" * 9 + "a,kuru\n"
    resave(project := write_project(tmp_path, data, {"q": "quasi", "s": "sensitive"}))
    assert len(load_project(project).seen.categories["s"]) == 1
    assert "has changed" not in notices(project)
    write_file(tmp_path / "data.csv", data + "a,gout\n")
    assert 'new or rare in "s": "kuru", "gout"' in notices(project)


def test_identifiers_that_arrive_in_a_later_extract_are_a_leak(project):
    write_file(project.with_name("data.csv"), CLINIC.replace("gout", "ada@example.org"))
    (leak,) = workbench.open_project(project).anonymize().summary()["leaks"]
    assert (leak["leak"], leak["column"], leak["rows"]) == ("identifier", "illness", 3)


def test_a_refusal_tells_that_the_data_has_changed(project, cli):
    write_file(project.with_name("data.csv"), CLINIC.replace("illness", "disease"))
    finished = cli("anonymize", project, "-o", project.with_name("out.csv"), "--l", 2)
    assert finished.code == 2
    assert 'column "illness" is gone' in finished.err


@pytest.mark.parametrize("use", [lambda release, _path: release.to_frame(), workbench.Release.export])
def test_a_script_is_warned_of_a_new_key(tmp_path, use):
    columns = {"id": {"role": "identifier", "action": "hash"}, "q": "quasi"}
    release = workbench.open_project(
        write_project(tmp_path, "id,q\nAda,x\nBea,x\n", columns, k=2)
    ).anonymize()
    with pytest.warns(UserWarning, match="A new key was made"):
        use(release, tmp_path / "out.csv")
