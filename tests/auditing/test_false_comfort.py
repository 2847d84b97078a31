"""Inputs whose figures would look better than they are."""

import pandas as pd
import pytest

import workbench
from tests.support import write_file


def audit(data, **columns):
    return workbench.audit(data, **({"quasi": ["q"]} | columns)).summary()


@pytest.mark.parametrize("stored", [False, True])
def test_a_record_with_every_value_missing_is_somebody(stored, tmp_path):
    frame = pd.DataFrame({"q": [30, 30, 30, None], "s": ["a", "b", "c", None]})
    if stored:
        frame.to_parquet(frame := tmp_path / "t.parquet")
    assert (audit(frame)["k"], audit(frame)["uniques"]) == (1, 1)


def test_a_skipped_line_that_could_be_somebody_is_warned_of(tmp_path):
    assert audit(write_file(tmp_path / "t.csv", 'q\n30\n30\n30\n""\n'))["k"] == 1
    (warning,) = audit(write_file(tmp_path / "t.csv", "q,s\n30,a\n30,a\n,\n30,a\n"))["warnings"]
    assert "k is 1 at most" in warning


def test_spellings_of_one_number_are_told_apart_as_a_reader_would():
    summary = audit(pd.DataFrame({"q": ["250.0", "250.0", "250.00", "250"]}))
    assert summary["k"] == 1
    assert '"250.00" (row 3), "250" (row 4)' in summary["warnings"][0]


@pytest.mark.parametrize("other", ["\u200e", "HIV\u200d", "H\u200cIV", "\u2060 \u00ad"])
def test_what_does_not_show_is_no_diversity(other):
    assert audit(pd.DataFrame({"q": ["a", "a"], "s": ["HIV", other]}), sensitive=["s"])["l"] == 1


@pytest.mark.parametrize(
    ("values", "twins"),
    [
        (["30", "30.0", "several"], True),
        (["30", "30.0", "05"], True),
        (["2020-01-05", "5 Jan 2020", "2020-02-30"], True),
        (["EUR 30", "30", "several"], True),
        (["Jan 5 2020", "2020-01-05", "several"], True),
        (["A30", "30", "several"], False),
        (["02138", "2138", "x"], False),
        (["30", "31.0", "several"], False),
    ],
)
def test_one_odd_cell_does_not_let_two_spellings_pass_unremarked(values, twins):
    warnings = audit(pd.DataFrame({"q": ["a"] * 3, "s": values}), sensitive=["s"])["warnings"]
    assert any("look like one" in warning for warning in warnings) == twins


def test_an_attack_that_could_not_read_the_labels_does_not_pass_for_one_withstood(cli, tmp_path):
    file = write_file(tmp_path / "file.csv", "school\nHigher\nHigher\n")
    outside = write_file(tmp_path / "outside.csv", "school\nMasters\nPrimary\n")
    report = tmp_path / "audit.html"
    done = cli("audit", file, "--quasi", "school", "--outside", outside, "--report", report, "--json")
    doubt = "The linkage attack is inconclusive: up to 2 rows may each fit one person alone."
    assert done.json["verdict"].endswith(doubt) and doubt in report.read_text(encoding="utf-8")
