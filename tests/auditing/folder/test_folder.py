"""Folders as they are handed over, through the front doors."""

import hashlib
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench
from workbench.auditing.folder import contents
from workbench.core.errors import InputError

PEOPLE = 120
GIVEN, FAMILY = (
    ("Mary", "John", "Susan", "David", "Laura", "Peter"),
    ("Smith", "Jones", "Brown", "Davis", "Moore"),
)


def people():
    return pd.DataFrame(
        {
            "patient_id": [f"P{7919 * n % 10007:05}" for n in range(PEOPLE)],
            "sex": ["FM"[n % 2] for n in range(PEOPLE)],
            "age": [("20-39", "40-59", "60-79")[n % 3] for n in range(PEOPLE)],
        }
    )


def visits():
    who = np.repeat(np.arange(PEOPLE), 3)
    illnesses = [("asthma", "flu", "gout", "diabetes", "eczema")[n % 5] for n in range(len(who))]
    return pd.DataFrame({"patient_id": people()["patient_id"].to_numpy()[who], "diagnosis": illnesses})


def names():
    return [f"{GIVEN[n % 6]} {FAMILY[n % 5]}" for n in range(PEOPLE)]


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "handover"
    path.mkdir()
    people().to_csv(path / "patients.csv", index=False)
    visits().to_csv(path / "visits.csv", index=False)
    return path


def audited(folder, **roles):
    return workbench.audit(folder, k=5, **roles).summary()


def by_file(summary, key):
    return {entry["file"]: entry[key] for entry in summary["files"]}


def test_linked_tables_pass_with_k_counted_in_people(folder, cli):
    (folder / "README.txt").write_text("Two tables, joined on patient_id. See https://example.org.\n")
    pd.DataFrame({"variable": ["sex", "age", "diagnosis"], "meaning": ["Sex", "Age band", "Illness"]}).to_csv(
        folder / "dictionary.csv", index=False
    )
    summary = audited(folder)
    assert (summary["passes"], summary["k"], summary["keys_found"]) == (True, 20, [])
    assert by_file(summary, "k") == {
        "patients.csv": 20,
        "visits.csv": 20,
        "dictionary.csv": None,
        "README.txt": None,
    }
    assert [tuple(join.values()) for join in summary["joins"]] == [
        ("visits.csv", "patient_id", "patients.csv", "patient_id")
    ]
    assert [cli("audit", folder, "--k", k).code for k in (20, 21)] == [0, 1]


@pytest.mark.parametrize("seed", range(5))
def test_k_across_three_tables_is_that_of_their_join(folder, seed):
    random, stays = np.random.default_rng(seed), visits()
    stays.insert(0, "visit_id", [f"V{31 * n + 1000}" for n in range(len(stays))])
    stays["ward"] = random.choice(["east", "west"], len(stays))
    tests = pd.DataFrame(
        {"visit_id": random.choice(stays["visit_id"], 900), "lab": random.choice(["a", "b"], 900)}
    )
    stays.to_csv(folder / "visits.csv", index=False)
    tests.to_csv(folder / "tests.csv", index=False)
    whole = tests.merge(stays).merge(people())
    expected = whole.groupby(["sex", "age", "ward", "lab"])["patient_id"].nunique().min()
    assert by_file(audited(folder, quasi=["sex", "age", "visits.ward", "lab"]), "k")["tests.csv"] == expected


def test_tables_that_pass_alone_fail_together(folder):
    places = pd.DataFrame({"pid": people()["patient_id"], "region": [f"R{n // 6}" for n in range(PEOPLE)]})
    places.to_csv(folder / "places.csv", index=False)
    summary = audited(folder, quasi=["sex", "age", "region"])
    joins = next(finding for finding in summary["findings"] if finding["name"] == "joins")
    assert (summary["passes"], summary["k"], joins["grade"]) == (False, 1, "exposed")
    assert "alone, but k = 1" in joins["sentence"]


LOOKUPS = {
    "our key, renamed": ("notes.txt", lambda: f"workbench-key 1\n{'ab' * 32}\n12345678\n"),
    "our look-up table": (
        "old/x.csv",
        lambda: "workbench-lookup,1,a.csv,00\r\ncolumn,pseudonym,original\r\n",
    ),
    "our words": ("study.words", lambda: 'format = 1\n[[words]]\ncolumn = "notes"\nmask = ["Smith"]\n'),
    "our words, renamed": (
        "list.txt",
        lambda: (Path(__file__).parents[2] / "text" / "format-1-redacted.words").read_text("utf-8"),
    ),
    "a salt": ("settings.txt", lambda: "salt = 9f86d081884c7d65\n"),
    "names": ("list.csv", lambda: pd.DataFrame({"code": people()["patient_id"], "name": names()})),
    "names under other headings": (
        "extra/list.xlsx",
        lambda: pd.DataFrame(
            {"a": people()["patient_id"].str.lower(), "b": [f"Dr {name}" for name in names()]}
        ),
    ),
    "some people's addresses": (
        "mail.csv",
        lambda: pd.DataFrame(
            {"ref": people()["patient_id"][:9], "to": [f"p{n}@example.org" for n in range(9)]}
        ),
    ),
    "names in two columns": (
        "list.csv",
        lambda: pd.DataFrame(
            {"code": people()["patient_id"], "first_name": "Ada", "last_name": names(), "sex": "F"}
        ),
    ),
    "hospital numbers": (
        "crosswalk.csv",
        lambda: pd.DataFrame({"study_id": people()["patient_id"], "mrn": np.arange(PEOPLE) * 37 + 500_000}),
    ),
}


@pytest.mark.parametrize("kind", LOOKUPS)
def test_a_key_or_a_look_up_table_is_the_first_finding(folder, kind):
    name, make = LOOKUPS[kind]
    path, content = folder / name, make()
    path.parent.mkdir(exist_ok=True)
    if isinstance(content, str):
        path.write_text(content)
    else:
        (content.to_excel if path.suffix == ".xlsx" else content.to_csv)(path, index=False)
    (folder / "scan.pdf").write_bytes(b"%PDF-1.7\n")
    summary = audited(folder)
    first = summary["findings"][0]
    assert (first["name"], first["grade"], summary["passes"]) == ("keys", "identified", False)
    assert (summary["keys_found"], summary["k"]) == ([name], 20)
    assert name in first["sentence"]
    assert "Smith" not in str(summary)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("scan.pdf", b"%PDF-1.7\n"),
        ("broken.xlsx", b"PK\x03\x04\0\0\0\0"),
        ("map.json", b'{"P00000": "x"}'),
        ("empty.csv", b""),
        ("ragged.csv", b"a,b\n1,2\n1,2,3\n"),
        ("deep/.hidden", b"\0\1\2"),
        ("study.toml", b"format = 1\n[columns.age]\n"),
        ("README.md", b"".join(b"| P%d | 34 | F |\n" % n for n in range(20))),
        ("counts.csv", b"region,count\nNorth,-3\nSouth,40\nEast,50\nWest,60\nCentre,70\n"),
    ],
)
def test_a_file_that_cannot_be_examined_is_named_and_never_passes(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(content)
    summary = audited(folder)
    assert (summary["passes"], summary["meets_thresholds"], summary["not_examined"]) == (False, True, [name])
    assert name in summary["verdict"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_not_opened(folder):
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.csv")
    assert audited(folder)["not_examined"] == ["loop", "pipe.csv"]


def test_a_name_in_a_text_fails_the_folder(folder):
    (folder / "README.txt").write_text("About this extract\nP00000 is Mrs Laura Moore, who withdrew.\n")
    summary = audited(folder)
    assert not summary["passes"]
    assert "README.txt (line 2)" in summary["verdict"]


def test_each_table_is_judged_as_what_it_is(folder):
    (folder / "summary.csv").write_text("region,count\nNorth,x\nSouth,40\nTotal,42\n")
    (folder / "codes.csv").write_text(
        "diagnosis,meaning\nasthma,Of the lungs\nflu,A fever\ngout,Of the foot\ndiabetes,Of the blood\n"
    )
    summary = audited(folder)
    kinds = by_file(summary, "kind")
    assert (kinds["summary.csv"], kinds["codes.csv"]) == ("counts", "codebook")
    assert [name for name, passes in by_file(summary, "passes").items() if passes is False] == ["summary.csv"]


def test_the_tables_of_one_workbook_or_database_are_joined(tmp_path):
    for kind in ("book", "base"):
        (tmp_path / kind).mkdir()
    with (
        pd.ExcelWriter(tmp_path / "book" / "all.xlsx") as book,
        closing(sqlite3.connect(tmp_path / "base" / "all.db")) as base,
    ):
        for name, table in {"patients": people(), "visits": visits()}.items():
            table.to_excel(book, sheet_name=name, index=False)
            table.to_sql(name, base, index=False)
        base.execute("VACUUM")
    for kind in ("book", "base"):
        summary = audited(tmp_path / kind)
        assert (summary["passes"], summary["k"], len(summary["joins"])) == (True, 20, 1), summary["verdict"]


def test_a_table_from_new_numbers_to_old_ones_is_a_look_up_table(tmp_path):
    numbers = np.arange(1, PEOPLE + 1)
    people().assign(patient_id=numbers).to_csv(tmp_path / "release.csv", index=False)
    pd.DataFrame({"new_id": numbers, "old_id": numbers[::-1]}).to_csv(tmp_path / "map.csv", index=False)
    assert audited(tmp_path, quasi="sex")["keys_found"] == ["map.csv"]


def test_bad_requests_are_refused(folder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r'No table in handover has a column "agee"'):
        audited(folder, quasi="agee")
    (tmp_path / "bare").mkdir()
    (tmp_path / "bare" / "scan.pdf").write_bytes(b"%PDF")
    with pytest.raises(InputError, match=r"no table that can be measured.*scan\.pdf"):
        audited(tmp_path / "bare")
    monkeypatch.setattr(contents, "MOST_FILES", 1)
    with pytest.raises(InputError, match="more than 1 files"):
        audited(folder)


def test_the_report_names_every_file_and_stays_out_of_the_folder(folder, tmp_path):
    (folder / "study.key").write_text("x")
    result = workbench.audit(folder, k=5)
    with pytest.raises(InputError, match="would be handed over"):
        result.report(folder / "audit.html")
    with pytest.raises(InputError, match="only an internal edition"):
        result.report(tmp_path / "audit.html", edition="recipient")
    result.report(tmp_path / "audit.html")
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert "way back to its people" in page
    for file in folder.iterdir():
        assert hashlib.sha256(file.read_bytes()).hexdigest() in page


@pytest.mark.slow
def test_our_own_linked_release_passes_until_its_key_lies_beside_it(shared, tmp_path, cli):
    project, release = tmp_path / "study.toml", tmp_path / "release"
    files = sorted((shared / "data" / "linked" / "synthea").glob("*.csv"))
    assert cli("init", *files, "-o", project, "--recipient", "contract").code == 0
    extras = (
        "--codebook",
        release / "codebook.csv",
        "--report",
        release / "report.html",
        "--edition",
        "recipient",
    )
    assert cli("anonymize", project, "-o", release, *extras).code == 0
    described = audited(release)
    (release / "codebook.csv").unlink()
    for summary in (described, audited(release)):
        assert (summary["passes"], len(summary["joins"])) == (True, 3), summary["verdict"]
    assert summary["k"] == described["k"]
    (release / "k").write_bytes((tmp_path / "study.exports-key").read_bytes())
    assert audited(release)["keys_found"] == ["k"]


def test_a_look_up_table_both_singles_out_and_links(folder):
    pd.DataFrame({"code": people()["patient_id"], "name": names()}).to_csv(folder / "list.csv", index=False)
    singling_out, linkability, _inference = audited(folder)["questions"]
    assert all(q["answer"] == "yes" and "list.csv" in q["sentence"] for q in (singling_out, linkability))


def test_histories_need_a_contract_so_they_fail_a_folder_for_the_public(folder):
    for audience, outcome in (("contract", "approve-with-conditions"), ("public", "refuse")):
        summary = audited(folder, audience=audience)
        assert (summary["recommendation"], summary["passes"]) == (outcome, audience == "contract")
