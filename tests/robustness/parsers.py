"""Each of the product's own parsers, given one damaged input and made to use what it read.

A case takes a seeded `Random`, works in the current folder, and raises nothing but `WorkbenchError`.
"""

import hashlib
import io
import json
import re
import shutil
import tomllib
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from random import Random
from unittest import mock

import tomlkit

from tests.anonymize.linked.hospital import LINKED_PROJECT, hospital, write_tables
from tests.data.sources.databases.makes import sqlite_file
from tests.postgresql import SECRETS, holds_password
from tests.project.arx.arx_archives import make_deid
from tests.robustness.mutation import TEXTS, in_archive, in_bytes, in_text, in_tree, nested
from tests.robustness.ward import TRANSFORMS, carried_columns, ward_rows
from tests.support import REPOSITORY, write_file
from workbench.anonymize.pseudonyms.key import find_key
from workbench.anonymize.pseudonyms.lookup import read_lookup
from workbench.cli import main
from workbench.cli.exit_codes import BAD_INPUT
from workbench.core.errors import WorkbenchError
from workbench.data.other_contents.listing import contents_of
from workbench.data.sources.databases.address import parse_url
from workbench.data.sources.named_tables import list_tables
from workbench.data.sources.read_table import read_table
from workbench.hierarchy import label_parsing
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project
from workbench.project.presets.presets_file import own_presets_path
from workbench.text_models.offer import folder_offer

TESTS = REPOSITORY / "tests"
DATA = "name,age,sex,zip,seen,job,pay\n" + "".join(
    f"P{n},{20 + n * 3},{'FM'[n % 2]},0213{n % 4},2020-0{1 + n % 9}-11,{'abc'[n % 3]},{n % 5}.5\n"
    for n in range(18)
)
TREES = "a;ab;*\nb;ab;*\nc;cd;*\n", "value,level 1,level 2\na,ab,*\nb,ab,*\nc,cd,*\n"
RULES = [
    ("age", {"intervals": [5, 10], "bottom": 25, "top": 60}),
    ("age", {"quantiles": [4, 2]}),
    ("age", {"breaks": [[25, 30.5, 50], [50]]}),
    ("zip", {"mask": 3, "pad": 6, "side": "start", "step": 1}),
    ("seen", {"dates": ["month", "year", "5 years"]}),
    ("job", {"order": ["a", "b", "c"], "sizes": [2]}),
    ("job", {"rare": [2, 7], "label": "Other"}),
    ("job", {"tree": [["a", "ab", "*"], ["b", "ab", "*"], ["c", "cd", "*"]]}),
]
_BESIDE = [{}, {}, {}, {"together": "costs"}, {"round": 10}, {"withhold": "proxy"}, {"level": 1}]
PRIVACY = [
    {"k": 2, "max_suppression_percent": 20},
    {"k": 2, "l": 2, "l_kind": "recursive", "c": 3, "max_average_risk": 0.5},
    {"l": 1.5, "l_kind": "entropy", "t": 0.9, "alpha": 0.9, "beta": 9, "delta_disclosure": 9},
    {"k_map": 2, "min_presence": 0, "max_presence": 1},
]
PUBLIC = {
    "format": 1,
    "data": {"path": "data.csv"},
    "columns": {
        "age": {"role": "quasi", "bounds": [17, 90], "band": 10},
        "sex": {"role": "quasi", "categories": ["F", "M"]},
    },
    "dp": {"budget": {"epsilon": 9, "delta": 1e-5}, "max_rows_per_person": 1},
}
PLAN = [
    {"statistic": "count", "where": ["sex=F", "age>=65"], "noise": "laplace", "weight": 2},
    {"statistic": "mean", "column": "age", "group_by": "sex", "weight": 3},
    {"statistic": "median", "column": "age"},
    {"statistic": "histogram", "column": "sex", "thresholded": True},
]
_SCHEMA = """
    PRAGMA page_size = 1024;
    CREATE TABLE people (id INTEGER PRIMARY KEY, name TEXT, pay REAL, born DATE);
    CREATE TABLE visits (who INT REFERENCES people (id), day DATE, PRIMARY KEY (who, day));
    CREATE VIEW seen AS SELECT name, day FROM people JOIN visits ON who = id;
    INSERT INTO people VALUES {rows};
    INSERT INTO visits SELECT id, born FROM people;
"""
_SECRET = bytes(range(32))


def command(line, *more):
    """The exit code. What would be told as a fault is raised instead."""

    def again(error):
        raise error

    with (
        mock.patch.object(main, "describe_fault", again),
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()) as said,
    ):
        code = main.run([*line.split(), *more])
    assert code != BAD_INPUT or said.getvalue(), "refused without a word"
    return code


def _write(name, content):
    return write_file(Path(name), content)


def _toml(name, tree):
    return _write(name, nested(tomlkit.dumps(tree)))


def _study(column="age", rule=RULES[0][1], privacy=PRIVACY[0]):
    _write("data.csv", DATA)
    return {
        "format": 1,
        "data": {"path": "data.csv", **({"population": "data.csv"} if "k_map" in privacy else {})},
        "columns": {
            column: {"role": "quasi", "hierarchy": rule, "weight": 2, "min_level": 0, "max_level": 9},
            "pay": {"role": "sensitive", "top_coding": 4, "missing": ["?"]},
        },
        "privacy": privacy,
        "search": {"time_limit": 2},
    }


def delimited(random):
    content = DATA.replace(",", random.choice([",", ";", "\t", '","', "|"]))
    _write("in.csv", in_text(random, content.encode()))
    command("inspect in.csv")


def xlsx(random):
    content = (TESTS / "data/sources/saved/awkward.xlsx").read_bytes()
    read_table(_write("in.xlsx", in_archive(random, content, "worksheets/sheet|styles|Strings|workbook.xml")))


def ods(random):
    content = (TESTS / "data/sources/saved/awkward.ods").read_bytes()
    read_table(_write("in.ods", in_archive(random, content, "content.xml")))


def sqlite(random):
    rows = ", ".join(f"({n}, 'P{n}', {n % 5}.5, '2020-03-1{n % 9}')" for n in range(40))
    content = sqlite_file(Path("sound.db"), _SCHEMA.format(rows=rows)).read_bytes()
    # The schema is text, on the first pages. A swap of the same length leaves their structure sound.
    word = random.choice(list(re.finditer(rb"[A-Za-z(),]{2,}", content[100:1024])))
    other = random.choice([*TEXTS, "people", "visits", "NULL", "id"]).encode()
    if random.random() < 0.4:
        start, size = 100 + word.start(), len(word[0])
        content = content[:start] + other.ljust(size)[:size] + content[start + size :]
    else:
        for _change in range(random.choice([1, 2, 8])):
            content = in_bytes(random, content)
    path = _write("in.db", content)
    command("inspect in.db --table", random.choice(["people", "visits", "seen"]))
    for table in list_tables(path).tables:
        contents_of(table.source.read(table.options))


def database_url(random):
    """Only taken apart: a damaged URL may name any host, so nothing connects to it."""
    url = random.choice(["ana:{}@127.0.0.1:5432/clinic?sslmode=require", "ana@[::1]/clinic?password={}"])
    url = "postgresql://" + in_text(random, url.encode()).decode(errors="replace").replace("{}", SECRETS[0])
    try:
        address, _password = parse_url(url)
    except WorkbenchError as error:
        assert not holds_password(error)
        raise
    assert parse_url(address.url) == (address, None)


def project_file(random):
    text = random.choice(sorted(TESTS.glob("project/file/format-1*.toml"))).read_text(encoding="utf-8")
    if random.random() < 0.3:
        path = _write("study.toml", in_text(random, text.encode()))
    else:
        path = _toml("study.toml", in_tree(random, tomllib.loads(text)))
    with suppress(WorkbenchError):
        save_project(load_project(path), Path("again.toml"), path)
    # It may go bad while it is open.
    save_project(load_project(_write("sound.toml", "format = 1")), path, path)


def word_lists(random):
    example = TESTS / "text" / "format-1-redacted.words"
    text = example.read_text(encoding="utf-8")
    if random.random() < 0.3:
        _write(example.name, in_text(random, text.encode()))
    else:
        _toml(example.name, in_tree(random, tomllib.loads(text)))
    path = _write("study.toml", example.with_suffix(".toml").read_bytes())
    save_project(load_project(path), Path("again.toml"), path)


def project_in_use(random):
    study = _study(*random.choice(RULES), random.choice(PRIVACY))
    part = random.choice(["columns", "columns", "privacy", "privacy", "search", "data"])
    study["search"]["method"] = random.choice(["optimal", "greedy", "subtree", "local", "cells"])
    _toml("study.toml", study | {part: in_tree(random, study[part])})
    command(random.choice(["anonymize study.toml -o out.csv --report r.html", "audit study.toml --json"]))


def _ward(random, rows=None):
    _write("data.csv", rows or ward_rows(random, 40))
    columns = {"name": {"role": "identifier"}, "illness": {"role": "sensitive"}, "age": {"role": "quasi"}}
    data = {"path": "data.csv", "person": "name"}
    return {"format": 1, "data": data, "columns": columns, "privacy": PRIVACY[0]}


def _damaged_rows(random, rows):
    rows = [list(row) for row in rows]
    for _change in range(random.choice([1, 2, 6])):
        row = random.choice(rows[1:])
        row[random.randrange(len(row))] = random.choice(TEXTS).replace("\0", "")
    return rows


def _repaired_and_released(output="out.csv"):
    if command("fix study.toml") != BAD_INPUT:
        command(f"anonymize study.toml -o {output} --codebook book.csv")


def transform(random):
    study, name = _ward(random), random.choice(list(TRANSFORMS))
    column = {"role": random.choice(["insensitive", "sensitive"])}
    column["transform"] = in_tree(random, random.choice(TRANSFORMS[name]) | random.choice(_BESIDE))
    study["columns"][name] = column
    _toml("study.toml", study)
    command(f"preview study.toml --column {name}") if random.random() < 0.3 else _repaired_and_released()


def transformed_cells(random):
    """Sound settings, over cells that the leak check, the transforms and the redaction must read."""
    study = _ward(random, _damaged_rows(random, ward_rows(random, 40)))
    study["columns"] |= carried_columns(random)
    _toml("study.toml", study)
    _repaired_and_released()


def fitted_cells(random):
    _write("data.csv", _damaged_rows(random, [row[1:8] for row in ward_rows(random, 40)]))
    if command("init data.csv -o study.toml") == 0:
        command("anonymize study.toml -o out.csv")


def notes(random):
    rows = ward_rows(random, 20)
    for row in random.sample(rows[1:], 3):
        row[-1] = in_text(random, f"{row[-1]} on 3 May 2024 with Dr Vandrel".encode()).decode(
            errors="replace"
        )
    study = _ward(random, rows)
    study["columns"]["notes"] = {"role": "insensitive", "transform": TRANSFORMS["notes"][0]}
    _toml("study.toml", study)
    command(random.choice(["words study.toml --column notes", "anonymize study.toml -o out.csv"]))


def linked_project(random):
    write_tables(Path(), hospital(20))
    study = tomllib.loads(LINKED_PROJECT.read_text(encoding="utf-8"))
    part = random.choice(["data", "accept", "tables", "tables", "tables"])
    _toml("study.toml", study | {part: in_tree(random, study[part], ["visits", "patients", "visit_id"])})
    _repaired_and_released("out")


def linked_cells(random):
    tables = hospital(20)
    name = random.choice(list(tables))
    write_tables(Path(), tables | {name: _damaged_rows(random, tables[name])})
    if random.random() < 0.5:
        shutil.copy(LINKED_PROJECT, "study.toml")
    elif command("init patients.csv visits.csv diagnoses.csv -o study.toml --recipient contract"):
        return
    _repaired_and_released("out")


def hierarchy(random):
    column, tree = random.choice(
        [
            *(("job", tree) for tree in TREES),
            ("age", "".join(f"{n};[{n // 20 * 20}, {n // 20 * 20 + 20}[;*\n" for n in range(20, 72, 3))),
        ]
    )
    _write("tree.csv", in_text(random, tree.encode()))
    _toml("study.toml", _study(column, {"file": "tree.csv"}))
    command(
        random.choice(["anonymize study.toml -o out.csv", f"hierarchy study.toml --column {column} -o h.csv"])
    )


def _label(random):
    shape = random.choice(
        ["{}", "[{}, {}[", "{}-{}", "{} to {}", "≥{}", "<{}", "{}+", "{{{}, {}}}", "{}**", "({};{}]"]
    )
    return shape.format(
        *(random.choice(random.choice([TEXTS, ["20", "35", "2020-03"]])) for _end in range(2))
    )


def label(random):
    text = _label(random)
    for read in (
        label_parsing.span_of,
        label_parsing.midpoint,
        label_parsing.period_of,
        label_parsing.mask_of,
        label_parsing.members_of,
    ):
        read(text)


def released_file(random):
    _write("data.csv", DATA)
    rows = [[f"[{20 + n % 3 * 20}, {40 + n % 3 * 20}[", "021**", "2020", f"{n % 5}.5"] for n in range(9)]
    for _change in range(2):
        random.choice(rows)[random.randrange(4)] = _label(random)
    _write("released.csv", [["age", "zip", "seen", "pay"], *rows])
    attack = random.choice(
        ["--outside data.csv", "--population data.csv", "--earlier released.csv", "--know age=23"]
    )
    command(f"audit released.csv --quasi age --quasi zip --quasi seen --sensitive pay --json {attack}")


def arx(random):
    criteria = [
        "2-anonymity",
        "distinct-2-diversity for attribute 'illness'",
        "(0.5)-average-reidentification-risk",
    ]
    criteria += ["0.2-closeness with equal ground-distance for attribute 'illness'"]
    weights = "<attributeWeight><attribute>age</attribute><weight>0.5</weight></attributeWeight>"
    weights = f"<attributeWeights>{weights}</attributeWeights>"
    path = make_deid(Path(), criteria, {"age": {"min": "0", "max": "2"}}, config=weights)
    _write(path, in_archive(random, path.read_bytes(), "input"))
    if command("init old.deid -o study.toml") == 0:
        load_project(Path("study.toml"))


def _frozen_ledgers():
    paths = sorted(TESTS.rglob("format-1*.ledger"))
    return [json.loads(path.read_bytes().partition(b"\n")[2]) for path in paths]


def _ledger_project(content):
    body = nested(json.dumps(content))
    _write("study.ledger", f"workbench-ledger 1 {hashlib.sha256(body.encode()).hexdigest()}\n{body}")
    _write("data.csv", DATA)
    _toml("study.toml", PUBLIC)


def ledger(random):
    _ledger_project(in_tree(random, random.choice(_frozen_ledgers()), [None, "\ud800"]))
    line = random.choice(["", "--json", "-o out.csv", "--report r.html", None])
    command("dp count study.toml --epsilon 0.01" if line is None else f"dp ledger study.toml {line}")


def ledger_entry(random):
    kind = random.choice(["synthetic", "synthetic", "responses", "model"])
    others = [None, "0 0", "-1 0", "0 99999999999", "-5 -5 -5"]
    write_entry(kind, lambda answer: in_tree(random, answer, others))


def write_entry(kind, change):
    """One that goes to a file of its own, from a frozen ledger."""
    content, entry = next((c, e) for c in _frozen_ledgers() for e in c["entries"] if e["kind"] == kind)
    entry["answer"] = change(entry["answer"])
    _ledger_project(content | {"entries": [content["entries"][0], entry]})
    return command("dp ledger study.toml --entry 2 -o", "out.json" if kind == "model" else "out.csv")


def ledger_memory(random):
    memory = json.loads((TESTS / "dp/ledger/format-1-memory.json").read_bytes())
    memory["id"] = json.loads(
        Path(shutil.copy(TESTS / "dp/ledger/format-1.ledger", "study.ledger"))
        .read_bytes()
        .partition(b"\n")[2]
    )["id"]
    folder = own_presets_path().with_name("ledgers")
    folder.mkdir(parents=True)
    _write(folder / "a.json", nested(json.dumps(in_tree(random, memory, [None]))))
    _write("data.csv", DATA)
    _toml("study.toml", PUBLIC)
    command(random.choice(["dp ledger study.toml", "dp count study.toml --epsilon 0.01"]))


def write_key(path, secret):
    return write_file(path, f"workbench-key 1\n{secret.hex()}\n{hashlib.sha256(secret).hexdigest()[:8]}\n")


def key(random):
    _write("study.key", in_text(random, write_key(Path("study.key"), _SECRET).read_bytes()))
    project = _write("study.toml", "format = 1")
    assert find_key(load_project(project), project).secret == _SECRET


def lookup(random):
    text = b"workbench-lookup,1,../out.csv,e3b0\r\ncolumn,pseudonym,original\r\nid,1,P-0413\r\nid,2,'=1\r\n"
    read_lookup(_write("lookup.csv", in_text(random, text)))


def record_of_exports(random):
    shutil.copytree(TESTS / "anonymize/earlier/format-1", ".", dirs_exist_ok=True)
    path = Path(random.choice(["study.exports", "study.exports", "study.exports-key"]))
    _write(path, in_text(random, path.read_bytes()))
    command(random.choice(["exports study.toml --sent 1", "anonymize study.toml -o out"]))


def text_model_record(random):
    record = json.loads((TESTS / "text_models/format-1-model.json").read_bytes())
    Path("model").mkdir()
    _write("model/workbench-model.json", nested(json.dumps(in_tree(random, record, [None]))))
    folder_offer(Path("model")).card.describe()


def presets(random):
    text = (TESTS / "project/presets/presets-format-1.toml").read_text(encoding="utf-8")
    own_presets_path().parent.mkdir(parents=True)
    if random.random() < 0.2:
        _write(own_presets_path(), in_text(random, text.encode()))
    else:
        _toml(own_presets_path(), in_tree(random, tomllib.loads(text)))
    _write("data.csv", DATA)
    if command("presets") == 0:
        command("audit data.csv --quasi sex --sensitive job --preset", "Ethics board")


def saved_audit(random):
    shutil.copytree(TESTS / "auditing/decision/format-1", ".", dirs_exist_ok=True)
    name = random.choice(["ward.audit", "sent.audit"])
    text = Path(name).read_text(encoding="utf-8")
    if random.random() < 0.2:
        _write(name, in_text(random, text.encode()))
    else:
        _toml(name, in_tree(random, tomllib.loads(text)))
    command(f"audit {name} --json")


def plan(random):
    _write("data.csv", DATA)
    queries = {"query": random.sample(PLAN, 2)}
    in_plan = random.random() < 0.6
    _toml("study.toml", PUBLIC if in_plan else in_tree(random, PUBLIC))
    _toml("plan.toml", in_tree(random, queries) if in_plan else queries)
    command("dp plan study.toml plan.toml --epsilon 1 --delta 1e-6", *random.choice([["--dry-run"], []]))


def filters(random):
    _write("data.csv", DATA)
    _toml("study.toml", PUBLIC)
    sign = random.choice(["=", ">=", "<=", "<", ">", "!=", "==", ""])
    value = _label(random) if random.random() < 0.3 else random.choice(TEXTS)
    where = random.choice(["age", "age", "sex", random.choice(TEXTS)]) + sign + value
    command(
        "dp count study.toml --epsilon",
        random.choice(["1", "1", "1", random.choice(TEXTS)]),
        "--where",
        where,
    )


CASES = {
    case.__name__: case
    for case in (
        *(delimited, xlsx, ods, project_file, project_in_use, hierarchy, label, released_file),
        *(transform, transformed_cells, fitted_cells, notes, linked_project, linked_cells),
        *(sqlite, database_url, saved_audit, word_lists, text_model_record),
        *(arx, ledger, ledger_entry, ledger_memory, key, lookup, record_of_exports, presets, plan, filters),
    )
}


def run_case(name, seed):
    """What the error said, or None."""
    try:
        CASES[name](Random(f"{name} {seed}"))
    except WorkbenchError as error:
        return str(error)
    return None
