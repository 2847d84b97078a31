"""Damaged input gives a result or a clear error. `fuzz.py` run by hand tries thousands of each kind."""

import hashlib
import json
import zipfile
from random import Random

import pytest
import tomlkit

from tests.data.files import ods_row, write_ods, write_zip
from tests.robustness.parsers import CASES, PUBLIC, TESTS, run_case, write_entry
from tests.robustness.ward import HEADER, ward_rows
from tests.support import clinic_project, write_file, write_project
from workbench.core.errors import InputError
from workbench.data.sources.read_table import read_table
from workbench.dp.ledger.local_record import read_local_records
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project

pytestmark = pytest.mark.slow

DEEP = "[" * 5000 + "]" * 5000


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", CASES)
def test_damage_is_never_a_fault(name, seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run_case(name, seed) != ""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("privacy = { k = " + "9" * 400 + " }", "k is too large"),
        ("privacy = { t = 0x" + "f" * 5000 + " }", "too many digits"),
        ("a" + ".a" * 100_000 + " = 1", "nested too deeply"),
        ("data = { path" + ".a" * 2000 + " = 1 }", "nested too deeply"),
        (f"data = {DEEP}", "nested too deeply"),
    ],
    ids=["long k", "hexadecimal", "dotted key", "inline key", "lists"],
)
def test_a_project_beyond_reason_is_refused(text, said, tmp_path):
    with pytest.raises(InputError, match=said):
        load_project(write_file(tmp_path / "study.toml", f"format = 1\n{text}"))


@pytest.mark.parametrize(
    "text",
    ["columns = 1", "columns = { age = 1.5 }", "privacy = 'k'", pytest.param(f"a = {DEEP}", id="deep")],
)
def test_settings_are_saved_over_a_project_that_has_gone_bad(text, tmp_path):
    settings = load_project(project := clinic_project(tmp_path))
    save_project(settings, write_file(project, text), project)
    assert load_project(project) == settings


@pytest.mark.parametrize(
    ("keys", "value", "said"),
    [
        (["epsilon"], "1e999999999", "is damaged"),
        (["epsilon"], "9" * 400, "is damaged"),
        (["description"], "\ud800", "is damaged"),
        (["unit", "person"], [], "is damaged"),
        (["answer", "figures"], [[None, None, float("nan"), 1]], "is damaged"),
        (["answer", "figures"], [[None, None, "1", 1]], "cannot show"),
        (["answer", "method", "scale"], 10**400, "cannot show"),
        (["answer", "query", "group_by"], 1.5, "cannot show"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_a_ledger_with_a_true_checksum_may_still_be_misshapen(keys, value, said, cli, tmp_path):
    content = json.loads((TESTS / "dp/ledger/format-1-answers.ledger").read_bytes().partition(b"\n")[2])
    holder = content["entries"][1]
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = value
    body = json.dumps(content)
    checksum = hashlib.sha256(body.encode()).hexdigest()
    write_file(tmp_path / "study.ledger", f"workbench-ledger 1 {checksum}\n{body}")
    finished = cli("dp", "ledger", write_file(tmp_path / "study.toml", tomlkit.dumps(PUBLIC)))
    assert (finished.code, said in finished.err) == (2, True)


def test_synthetic_rows_are_not_drawn_from_impossible_counts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert write_entry("synthetic", lambda answer: answer) == 0
    assert write_entry("synthetic", lambda answer: answer | {"deviation": -1}) == 2
    assert run_case("ledger_entry", 168) is None

    def with_empty_groups(answer):
        first = answer["columns"][0]
        first["groups"] = " ".join("7" for _cell in first["groups"].split())
        return answer | {"pairs": []}

    assert write_entry("synthetic", with_empty_groups) == 2


def test_damaged_memories_of_ledgers_are_passed_over(configuration):
    (folder := configuration / "anonymization-workbench" / "ledgers").mkdir(parents=True)
    sound = (TESTS / "dp/ledger/format-1-memory.json").read_text()
    for number, text in enumerate([sound, DEEP, sound.replace("7/20", "1e999999999")]):
        write_file(folder / f"{number}.json", text)
    assert [known.id for known in read_local_records()] == ["5f1c"]


def test_more_responses_than_a_table_holds_are_refused(cli, tmp_path):
    write_file(tmp_path / "data.csv", [["name", "age", "sex"], *([f"P{n}", 30, "F"] for n in range(2001))])
    study = PUBLIC | {"data": {"path": "data.csv", "person": "name"}}
    study["dp"] = {"budget": {"epsilon": 9}, "max_rows_per_person": 10_000}
    project = write_file(tmp_path / "study.toml", tomlkit.dumps(study))
    finished = cli("dp", "respond", project, "--column", "sex", "--epsilon", 1, "-o", tmp_path / "o.csv")
    assert (finished.code, "20,000,000 responses" in finished.err) == (2, True)


def test_an_age_of_thousands_of_digits_is_audited(cli, tmp_path):
    data = write_file(tmp_path / "in.csv", f"age,sex\n{'9' * 5000},F\n30,M\n")
    assert cli("audit", data, "--quasi", "age", "--json").code in (0, 1)


@pytest.mark.parametrize("vast", [str(10**30), "-9e99", "9" * 400], ids=lambda text: text[:5])
def test_one_vast_amount_is_fitted_and_rounded_or_else_named(vast, cli, tmp_path):
    rows = ward_rows(Random(1), 40)
    rows[3][HEADER.index("age")] = rows[3][HEADER.index("pay")] = vast
    pay = {"role": "insensitive", "transform": {"round": 1000}}
    project = write_project(tmp_path, rows, {"age": "quasi", "pay": pay}, k=3, max_suppression_percent=20)
    if len(vast) > 100:
        assert '"pay": 1 value is not a number' in cli("fix", project).err
        return
    assert (cli("fit", project).code, cli("fix", project).code) == (0, 0)
    assert cli("anonymize", project, "-o", out := tmp_path / "out.csv").code == 0
    assert vast not in out.read_text()


def test_workbooks_that_swell_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bzip.ods", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("content.xml", "<a/>")
    for path in (tmp_path / "bzip.ods", write_zip(tmp_path / "same.ods", {"content.xml": b" " * 9_000_000})):
        with pytest.raises(InputError, match="unpacks to far more"):
            read_table(path)


@pytest.mark.parametrize(("tag", "count"), [('<text:s text:c="1000"/>', 200), ("<a>", 1_100_000)])
def test_a_cell_that_swells_is_refused(tag, count, tmp_path):
    rows = ods_row("name") + ods_row("x@y").replace("@", tag * count + "</a>" * count * (tag == "<a>"))
    with pytest.raises(InputError, match="damaged"):
        read_table(write_ods(tmp_path / "in.ods", sheet=rows))
