"""Tables of counts as offices publish them, through the front doors."""

import io
import json
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

import workbench
from workbench.auditing.counts.cells import CellKind, read_cell
from workbench.auditing.suggested_roles import suggest_audit
from workbench.core.errors import InputError
from workbench.data.sources.dataframe import from_frame


def audited(tmp_path: Path, text: str, k: int | None = 5, **roles: Any) -> dict[str, Any]:
    path = tmp_path / "table.csv"
    path.write_text("\n".join(line.strip() for line in text.strip().splitlines()) + "\n", encoding="utf-8")
    return workbench.audit(path, k=k, **roles).summary()


def given_back(summary: dict[str, Any]) -> list[tuple[int, int]]:
    return sorted((cell["low"], cell["high"]) for cell in summary["given_back"])


def frequency_table(heading: str = "count", rare: int = 1) -> str:
    illnesses = "Asthma", "Diabetes", "HIV", "Cancer", "Flu", "Gout"
    lines = [
        f"{region},{sex},{illness},{rare if illness == 'HIV' else 30 + 7 * place + len(region)}"
        for region in ("North", "South", "East")
        for sex in "FM"
        for place, illness in enumerate(illnesses)
    ]
    return "\n".join([f"region,sex,diagnosis,{heading}", *lines])


@pytest.mark.parametrize("heading", ["count", "n", "Number of patients", "effectif", "Anzahl", "admitted"])
@pytest.mark.parametrize("named", [True, False])
def test_people_are_counted_whether_or_not_the_column_is_named(tmp_path, heading, named):
    roles = {"quasi": ["region", "sex"], "sensitive": "diagnosis", "count": [heading] * named}
    summary = audited(tmp_path, frequency_table(heading), **roles)
    assert (summary["passes"], summary["k"], summary["small_cells"], summary["l"]) == (False, 1, 6, 6)
    assert any("seems to hold counts" in warning for warning in summary["warnings"]) != named


@pytest.mark.parametrize(
    ("header", "line", "roles"),
    [
        ("region,cases", "North,{n}", {}),
        ("id,region,kind,count", "{n},North,k{n},{n}", {}),
        ("name,region,count", "Practice {n},North,{n}", {}),
        ("kind,region,freq", "k{n},North,{n}", {"weight": "freq"}),
    ],
)
def test_a_column_called_a_count_is_one_whatever_lies_beside_it(tmp_path, header, line, roles):
    text = "\n".join([header, *(line.format(n=n) for n in range(1, 9))])
    assert audited(tmp_path, text, quasi="region", **roles)["k"] == 1


def test_the_numbers_of_the_lines_are_no_counts(tmp_path):
    text = "\n".join([",kind,count", *(f"{n},k{n},{n * n + 10}" for n in range(8))])
    assert audited(tmp_path, text, count="count")["k"] == 10


def test_counts_named_as_sensitive_are_still_counts(tmp_path):
    assert not audited(tmp_path, frequency_table(), quasi="region", sensitive="count")["passes"]


def test_large_cells_pass_and_a_guess_never_makes_a_pass(tmp_path):
    text, quasi = frequency_table(rare=9), ["region", "sex", "diagnosis"]
    summary = audited(tmp_path, text, quasi=quasi, count="count")
    assert (summary["passes"], summary["k"]) == (True, 9)
    by_lines = audited(tmp_path, text, quasi=quasi)
    assert (by_lines["passes"], by_lines["k"]) == (False, 1)
    assert any("--count" in warning for warning in by_lines["warnings"])


def test_a_wrong_guess_can_be_overruled(tmp_path):
    assert audited(tmp_path, frequency_table(), quasi="region", no_count=True)["k"] == 12


def test_the_cell_size_preset_counts_people(tmp_path):
    summary = audited(tmp_path, frequency_table(rare=10), None, quasi="region", preset="cms-cell-size")
    assert (summary["passes"], summary["k"]) == (False, 10)


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (frequency_table(), ("count",)),
        ("ward,2021,2022\nA,12,0\nB,20,30", ("2021", "2022")),
        ("age,sex,platelet count\n34,F,250\n51,M,310\n67,F,190\n23,M,275", ()),
        ("patient id,sex,count\n1,F,250\n2,M,310\n3,F,190", ()),
    ],
)
def test_the_role_is_suggested_only_for_a_table_of_counts(text, counts):
    table = from_frame(pd.read_csv(io.StringIO(text), dtype=str))
    assert suggest_audit(table).settings.count == counts


def test_labels_that_are_numbers_are_no_counts(tmp_path):
    lines = [f"{area},{group},{20 + 3 * area + group}" for area in (1, 2, 3) for group in (1, 2)]
    summary = audited(tmp_path, "\n".join(["zone,kind,n", *lines]), count="n")
    assert (summary["passes"], summary["k"], summary["count_columns"]) == (True, 24, ["n"])


PUBLISHED = {
    "a long table": (
        """region,sex,n
        North,F,40
        North,M,x
        North,Total,43
        South,F,25
        South,M,31
        South,Total,56""",
        [(3, 3)],
    ),
    "a cross-tabulation with thousands": (
        """Ward,Asthma,HIV,Flu,Total
        Abbey,"1,204",<5,"2,310","3,516"
        Bank,980,17,"1,455","2,452"
        Total,"2,184",19,"3,765","5,968\"""",
        [(2, 2)],
    ),
    "French, with a title and a footnote": (
        """Tableau 3 : naissances;;;
        Commune;Garçons;Filles;Ensemble
        Ay;1 204;s;1 208
        Bu;88;79;167
        s : secret statistique;;;""",
        [(4, 4)],
    ),
    "a rectangle of marks, which protects": (
        """area,A,B,C,Total
        p,x,x,30,49
        q,x,x,41,62
        r,22,23,24,69
        Total,40,45,95,180""",
        [],
    ),
    "a cell that only several sums together give back": (
        """area,A,B,C,D,Total
        p,x,x,x,50,93
        q,x,x,31,32,108
        r,33,34,x,x,112
        s,35,36,x,x,118
        Total,108,115,79,129,431""",
        [(3, 3)],
    ),
    "two marks that the total narrows": ("age,n\nyoung,<5\nmiddle,<5\nold,50\nTotal,57", [(3, 4), (3, 4)]),
    "two marks that it does not": ("age,n\nyoung,<5\nmiddle,<5\nold,50\nTotal,55", []),
    "zeros are printed, so marks are not 0": ("age,n\na,*\nb,*\nc,0\nd,50\nTotal,52", [(1, 1), (1, 1)]),
    "a footnote that gives the range": (
        "age,n\na,*\nb,*\nd,50\nTotal,58\n* fewer than 5 people in the cell,",
        [(4, 4), (4, 4)],
    ),
    "subtotals with one name": (
        """place,n
        Abbey,20
        Bank,c
        Subtotal,22
        Cole,30
        Dale,c
        Subtotal,34
        Total,56""",
        [(2, 2), (4, 4)],
    ),
    "a pivot table": (
        """region,sex,n
        North,F,40
        ,M,x
        North Total,,43
        South,F,x
        ,M,31
        South Total,,33
        Grand Total,,76""",
        [(2, 2), (3, 3)],
    ),
    "a grand total alone": ("region,sex,n\nN,F,40\nN,M,x\nS,F,20\nS,M,31\nTotal,,94", [(3, 3)]),
    "totals with no such word": (
        """area,2021,2022,2023
        England,1500,1620,1733
        North,700,800,833
        Leeds,688,786,830
        Otley,12,14,*
        South,800,820,900
        Bath,500,510,570
        Wells,300,310,330""",
        [(3, 3)],
    ),
    "a code beside each name, and a flag": (
        """code,region,sex,value,status
        E1,North,F,40,
        E1,North,M,,x
        E2,South,F,25,
        E2,South,M,31,
        E0,All regions,F,65,
        E0,All regions,M,33,""",
        [(2, 2)],
    ),
    "sections that each hold everybody": (
        """group,level,n
        Sex,F,60
        Sex,M,40
        Age,young,<5
        Age,old,97
        Total,,100""",
        [(3, 3)],
    ),
    "sections under headings": (
        """Characteristic,Cases,Controls
        Total,100,200
        Sex,,
        F,60,110
        M,40,90
        Age,,
        young,<5,20
        old,97,180""",
        [(3, 3)],
    ),
    "two rows of headings": (
        """,2021,,,2022,,
        area,Male,Female,Total,Male,Female,Total
        p,10,12,22,14,x,16
        q,20,21,41,22,23,45
        r,30,31,61,32,33,65""",
        [(2, 2)],
    ),
    "a percentage column and no total": ("kind,n,%\na,120,60.0\nb,47,23.5\nc,<5,1.5\nd,x,", [(3, 3)]),
    "percentages in the cells": ("kind,n\na,120 (60.0%)\nb,47 (23.5%)\nc,<5 (1.0%)\nd,x", [(2, 2)]),
    "a rate beside its population": (
        "area,deaths,population,rate per 1000\na,20,4000,5.0\nb,*,1500,2.0\nc,33,11000,3.0",
        [(3, 3)],
    ),
    "bands that overlap": (
        """age,n
        All ages,500
        Under 1 year,x
        0-17 years,60
        1-14 years,40
        15-64 years,157
        65 years and over,300""",
        [(3, 3)],
    ),
    "a wider band beside its parts": ("age,n\n0-4,x\n18+,900\n5-17,57\n0-17,60", [(3, 3)]),
    "blanks that a note explains": (
        "age,n,note\na,,1-4 suppressed\nb,,1-4 suppressed\nc,50,\nTotal,52,",
        [(1, 1), (1, 1)],
    ),
    "a dash for nil": ("area,A,B,C,Total\np,20,-,x,23\nq,15,16,17,48", [(3, 3)]),
    "a total that holds unlisted people": (
        "area,A,B,Total\np,20,x,43\nq,15,16,48\nr,30,31,90",
        [],
    ),
    "a category that only sounds like a total": (
        "operation,n\nTotal hip replacement,52\nAppendix,50\nCataract,x\nHernia,300",
        [],
    ),
    "a rounded table": (
        """area,A,B,Total
        p,20,x,25
        q,15,35,55
        r,30,45,70
        s,60,85,145""",
        [],
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
def test_suppressed_cells_are_worked_out(tmp_path, name):
    text, expected = PUBLISHED[name]
    lines = [line.strip() for line in text.splitlines()]
    header = lines[1] if name in ("two rows of headings", "French, with a title and a footnote") else lines[0]
    names = header.replace(";", ",").split(",")
    count = next((n for n in names if n in ("n", "value", "deaths")), names[1])
    summary = audited(tmp_path, text, count=count)
    assert given_back(summary) == expected
    assert summary["passes"] == (not expected)
    if expected:
        assert given_back(workbench.audit(tmp_path / "table.csv", quasi=names[0], k=5).summary()) == expected


def test_a_line_that_was_left_out_is_given_back(tmp_path):
    summary = audited(tmp_path, "area,sex,n\nN,F,40\nN,Total,42\nS,F,20\nS,M,21\nS,Total,41", count="n")
    assert (summary["small_remainders"], summary["passes"], summary["meets_thresholds"]) == (1, False, True)
    assert "line 3" in summary["verdict"]


def test_a_mark_that_its_total_contradicts_does_not_pass(tmp_path):
    summary = audited(tmp_path, "kind,n\na,>50\nb,20\nTotal,30", count="n")
    assert not summary["passes"]
    assert "could not be checked" in summary["verdict"]


@pytest.mark.parametrize(
    ("text", "roles", "groups"),
    [
        ("ward,result,n\nA,pos,12\nA,neg,0\nB,pos,20\nB,neg,30", {"sensitive": "result", "count": "n"}, 1),
        ("ward,result,n\nA,pos,12\nB,pos,20\nB,neg,30", {"count": "n"}, 1),
        ("ward,result,n\nA,pos,12\nA,neg,x\nB,pos,20\nB,neg,30", {"count": "n"}, 0),
        ("ward,result,n\nA,neg,12\nB,pos,6\nB,neg,90", {"count": "n"}, 0),
        ("ward,pos,neg,Total\nA,12,x,12\nB,20,30,50", {"count": "pos"}, 1),
        ("ward,positive,tested\nA,12,12\nB,20,70\nC,9,40", {"count": "positive"}, 1),
        ("ward,2021,2022\nA,12,0\nB,20,30", {"count": "2021"}, 0),
    ],
)
def test_groups_that_share_a_value(tmp_path, text, roles, groups):
    assert audited(tmp_path, text, quasi="ward", **roles).get("groups_sharing_a_value", 0) == groups


@pytest.mark.parametrize("bad", ["-3", "2.5", "about twelve"])
@pytest.mark.parametrize("named", [True, False])
def test_a_bad_count_is_named(tmp_path, bad, named):
    text = frequency_table(rare=9).replace("North,F,HIV,9", f"North,F,HIV,{bad}")
    with pytest.raises(InputError, match=rf"{bad}.*line 4"):
        audited(tmp_path, text, quasi="region", count=["count"] * named)


def test_a_negative_code_can_be_listed_as_a_mark(tmp_path):
    summary = audited(tmp_path, "kind,n\na,-1\nb,20\nTotal,22", count="n", missing={"n": [-1]})
    assert given_back(summary) == [(2, 2)]
    assert next(each for each in summary["findings"] if each["name"] == "small_cells")["grade"] == "exposed"


@pytest.mark.parametrize(
    "text", ["1234", "1,234", "1 234", "1\u202f234", "1.234", "1'234", "1234.0", "1,234*"]
)
def test_numbers_as_they_are_printed(text):
    assert read_cell(text)[:2] == (CellKind.SHOWN, 1234)


def test_three_decimals_are_no_thousands(tmp_path):
    assert audited(tmp_path, "kind,n\na,2.000\nb,40.000", count="n")["k"] == 2


def test_a_data_frame_and_a_workbook(tmp_path):
    frame = pd.DataFrame({"ward": ["A", "B", "Total"], "n": [1200, "x", 1203]})
    frame.to_excel(tmp_path / "table.xlsx", index=False)
    for table in (frame.astype(str), tmp_path / "table.xlsx"):
        assert given_back(workbench.audit(table, count="n", k=5).summary()) == [(3, 3)]


@pytest.mark.parametrize("edition", ["internal", "recipient"])
def test_the_report_does_not_pass_a_cell_that_is_given_back(tmp_path, edition):
    (tmp_path / "t.csv").write_text("kind,n\na,x\nb,20\nTotal,37\n")
    result = workbench.audit(tmp_path / "t.csv", count="n", k=5)
    result.report(tmp_path / "r.html", edition=edition)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Suppressed cells given back" in page
    assert "The file meets" not in page
    assert ("holds 17" in page) == (edition == "internal")
    json.dumps(result.summary())


@pytest.mark.parametrize("base", ["respondents", "Sample size", "Répondants", "screened"])
@pytest.mark.parametrize(("line", "concern"), [("412,411", "suppressed_cells"), ("12,12", "homogeneity")])
def test_a_count_is_set_against_its_denominator(tmp_path, base, line, concern):
    text = f"region,{base},positive\nA,{line}\nB,530,28\nC,561,34\nD,497,20"
    summary = audited(tmp_path, text, quasi="region", count=[base, "positive"])
    assert summary["recommendation"] == "refuse" and [c["name"] for c in summary["concerns"]] == [concern]


def test_respondents_are_no_denominator_of_non_respondents(tmp_path):
    text = "region,respondents,non-respondents\nA,41,40\nB,53,28\nC,56,34"
    summary = audited(tmp_path, text, quasi="region", count=["respondents", "non-respondents"])
    assert (summary["recommendation"], summary["people"]) == ("approve", 252)


@pytest.mark.parametrize("base", ["pupils", "Schüler", "on roll"])
@pytest.mark.parametrize(
    ("line", "concerns"),
    [("412,411", ["suppressed_cells"]), ("12,12", ["homogeneity"]), ("412,300", []), ("40,41", [])],
)
def test_a_denominator_is_found_whatever_its_heading(tmp_path, base, line, concerns):
    text = f"school,{base},free meals\nA,{line}\nB,530,28\nC,561,34\nD,497,20"
    summary = audited(tmp_path, text, quasi="school", count=[base, "free meals"])
    assert ([c["name"] for c in summary["concerns"]], summary["passes"]) == (concerns, not concerns)
    assert any("was taken to count everybody" in notice for notice in summary["notices"]) == bool(concerns)


@pytest.mark.parametrize("headings", ["yes,no", "women,men", "smokers,non-smokers", "2021,2022"])
def test_categories_that_come_close_are_no_denominator(tmp_path, headings):
    text = f"region,{headings}\nA,41,40\nB,53,28\nC,56,34"
    assert audited(tmp_path, text, quasi="region", count=headings.split(","))["passes"]


def test_measurements_with_coded_tails_are_no_counts():
    sizes = [("< 140", ">= 200")[row % 2] if row % 9 == 0 else str(141 + row * 7 % 58) for row in range(240)]
    iron = [40 + row // 4 for row in range(236)] + [40] * 4
    table = pd.DataFrame({"sex": list("FM" * 120), "area": list("NNSS" * 60), "iron": iron, "height": sizes})
    summary = workbench.audit(table, quasi=["sex", "area"], k=5).summary()
    assert not any("counts" in warning for warning in summary["warnings"])


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("region,pupils,hiv_positive\nNE,12,12\nMW,530,28\nS,561,34\nW,497,20\nTotal,1600,94", "pupils"),
        ("ward,result,n\nA,pos,12\nA,neg,0\nB,pos,20\nB,neg,30", "n"),
    ],
)
def test_a_group_that_shares_a_value_is_found_with_no_role_but_the_count(tmp_path, text, count):
    summary = audited(tmp_path, text, count=count)
    assert (summary["groups_sharing_a_value"], summary["passes"]) == (1, False)
