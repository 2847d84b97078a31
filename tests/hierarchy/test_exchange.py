"""Hierarchy files written for ARX and anjana, and read back."""

import json
from decimal import Decimal

import pandas as pd
import pytest

from tests.hierarchy.test_rules import JOB_FILE, JOBS, study
from tests.support import read_rows
from workbench.cli import hierarchy as command_line
from workbench.core.errors import InputError
from workbench.data.sources.dataframe import from_frame
from workbench.data.sources.read_table import read_table
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import interpret
from workbench.hierarchy.csv_export import ExportFormat, export_hierarchy
from workbench.hierarchy.hierarchy import build_hierarchy
from workbench.hierarchy.listed import HierarchyFile


@pytest.mark.parametrize("form", ExportFormat)
@pytest.mark.parametrize(
    ("values", "rule"),
    [
        (["1", "7", "12.5", ""], {"intervals": [5, 10], "top": 10}),
        (["1", "7"], {"breaks": [0, 5, 10]}),
        (["02138", "7"], {"mask": 2}),
        (["a;b", "c;d", 'say "é"', "x|y", "two\nlines", "Flu", "flu"], {"rare": [2]}),
        (["value", "a, b"], {}),
        (["a", "b", "c"], {"tree": [["a", "ab", "all"], ["b", "ab", "all"], ["c", "all"]]}),
    ],
    ids=str,
)
def test_a_hierarchy_comes_back_as_it_left(values, rule, form, tmp_path):
    anonymizer, settings = study(tmp_path, values, rule)
    hierarchy, path = anonymizer.hierarchy(settings, "x"), tmp_path / "out.csv"
    export_hierarchy(hierarchy, anonymizer.table.column("x"), path, form)
    assert build_hierarchy(hierarchy.column, HierarchyFile(path)).branches() == hierarchy.branches()
    rows = read_rows(path, ";" if form is ExportFormat.ARX else ",")
    assert sorted(row[0] for row in rows) == sorted(values)
    assert {len(row) for row in rows} == {hierarchy.top + 1}


def test_anjana_applies_an_exported_hierarchy(tmp_path):
    from anjana.anonymity import k_anonymity

    anonymizer, settings = study(tmp_path, [31, 37, 42, 48], {"intervals": [5, 10]})
    path = tmp_path / "out.csv"
    export_hierarchy(
        anonymizer.hierarchy(settings, "x"), anonymizer.table.column("x"), path, ExportFormat.ANJANA
    )
    # anjana does not take the text columns of pandas 3.
    with pd.option_context("future.infer_string", False):
        levels = {"x": dict(pd.read_csv(path, header=None))}
        released = k_anonymity(pd.read_csv(settings.data_file), [], ["x"], 2, 0, levels)
    assert list(released["x"]) == ["[30, 40)", "[30, 40)", "[40, 50)", "[40, 50)"]


def test_the_command_writes_unused_values_too(tmp_path, capsys):
    study(tmp_path, JOBS[:2], {"file": "tree.csv"}, JOB_FILE)
    command_line.command(tmp_path / "study.toml", "x", tmp_path / "out.csv", as_json=True)
    assert json.loads(capsys.readouterr().out) == {
        "column": "x",
        "lines": 3,
        "labels": [2, 1, 1],
        "outside": 0,
        "notices": ["A hierarchy file lists every value, even the rarest. Guard it like the data."],
        "warnings": [],
    }
    assert (tmp_path / "out.csv").read_text() == JOB_FILE.replace(",", ";")


def test_the_command_overwrites_no_input_and_writes_no_partial_list(tmp_path):
    _anonymizer, settings = study(tmp_path, [*JOBS, "pilot"], {"file": "tree.csv"}, JOB_FILE)
    project = tmp_path / "study.toml"
    for target in (project, settings.data_file, tmp_path / "tree.csv"):
        with pytest.raises(InputError, match="input files"):
            command_line.command(project, "x", target)
    with pytest.raises(InputError, match="pilot"):
        command_line.command(project, "x", tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


def test_arxs_ages_for_adult_are_off_by_one_and_still_usable(shared):
    folder = shared / "data" / "adult"
    ages = interpret(read_table(folder / "adult.csv").column("age"), ParseOptions())
    hierarchy = build_hierarchy(ages, HierarchyFile(folder / "age.csv"))
    assert list(map(Decimal, hierarchy.out_of_range)) == list(range(20, 95, 5))
    assert hierarchy.top == 4


@pytest.mark.parametrize(
    "saved",
    [
        "b;y;*\na;x;*\nc;y;*\nd;x;*\n",
        "b;y;*\r\na;x;*\r\n\r\nc;y;*",
        "b;y;*\ra;x;*\rc;y;*\r",
        '"b";"y";"*"\n"a";"x";"*"\n"c";"y";"*"\n',
        "b; y; *\na; x; *\nc;y ;*\n",
        "value;group;top\nb;y;*\na;x;*\nc;y;*\n",
        "B;y;*\na;x;*\nc;y;*\n",
        "b;y;*\na;x;*\nc;y;*\nc;y;*\n",
        "b;y;*;\na;x;*;\nc;y;*;\n",
    ],
)
def test_a_list_gives_one_hierarchy_however_it_is_saved(saved, tmp_path):
    (path := tmp_path / "list.csv").write_bytes(saved.encode())
    table = from_frame(pd.DataFrame({"id": range(4), "x": ["c", "a", "", "b"]}))
    hierarchy = build_hierarchy(interpret(table.column("x"), ParseOptions()), HierarchyFile(path))
    assert hierarchy.branches() == [("a", "x", "*"), ("b", "y", "*"), ("c", "y", "*"), ("", "", "*")]
