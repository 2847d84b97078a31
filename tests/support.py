"""Helpers for making small studies and reading what the product wrote."""

import csv
import json
from dataclasses import dataclass
from pathlib import Path

import tomlkit

REPOSITORY = Path(__file__).resolve().parents[1]
# The public survey of the README, which is not ours to ship.
README_SURVEY = REPOSITORY.parent / "shared" / "data" / "nhanes2.dta"
REASON = "These rows are made up."

ADULT_COLUMNS = (
    "sex",
    "age",
    "race",
    "marital-status",
    "education",
    "native-country",
    "workclass",
    "occupation",
    "salary-class",
)

# With `CLINIC_COLUMNS` and k = 2, ages in tens leave only the last patient alone.
CLINIC = """\
name,age,sex,illness,ward,note
Ada,31,F,flu,A,n1
Bea,36,F,gout,B,n2
Carl,32,M,flu,A,n3
Dan,38,M,asthma,B,n4
Eve,41,F,gout,A,n5
Fay,47,F,asthma,A,n6
Gus,43,M,flu,B,n7
Hal,49,M,gout,B,n8
Ida,33,F,asthma,A,n9
Jon,88,M,flu,B,n10
"""
CLINIC_COLUMNS = {
    "name": "identifier",
    "age": {"role": "quasi", "hierarchy": {"intervals": [5, 10]}},
    "sex": "quasi",
    "illness": "sensitive",
    "ward": "insensitive",
}


@dataclass(frozen=True)
class Finished:
    """What a command returned and printed."""

    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def write_file(path, content):
    """`content` is bytes, text or a list of rows. Line ends are written as they are."""
    if isinstance(content, list):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(content)
    else:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read_rows(path, separator=","):
    """The header and the records, by the standard library's reader."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter=separator))


def write_project(folder, data, columns, accept=(), **privacy):
    """A project file in `folder`. `data` is a path or a file's content; a column is its keys or its role.

    `accept` has pairs of a leak and a column, for a test of something else whose few rows cannot but leak.
    """
    source = data if isinstance(data, Path) else write_file(folder / "data.csv", data).name
    document = {
        "format": 1,
        "data": {"path": str(source)},
        "columns": {name: {"role": c} if isinstance(c, str) else c for name, c in columns.items()},
        "privacy": privacy,
    }
    return accepting(write_file(folder / "study.toml", tomlkit.dumps(document)), *accept)


def accepting(project, *leaks):
    """Adds to a project file an acceptance of each pair of a leak and a column."""
    entries = [{"leak": leak, **({"column": name} if name else {}), "reason": REASON} for leak, name in leaks]
    if entries:
        write_file(project, project.read_text("utf-8") + "\n" + tomlkit.dumps({"accept": entries}))
    return project


def leaks_of_values(*names):
    """The leaks that a handful of made-up values has as a matter of course."""
    return [
        (leak, name) for name in names for leak in ("identifier", "proxy", "unique_values", "homogeneous")
    ]


def clinic_project(folder, **privacy):
    return write_project(folder, CLINIC, CLINIC_COLUMNS, **{"k": 2, "max_suppression_percent": 10, **privacy})


def adult_project(folder, shared, sensitive=(), **privacy):
    """Adult, with every column a quasi-identifier but the `sensitive` ones."""
    adult = shared / "data" / "adult"
    columns = {
        name: {"role": "quasi", "hierarchy": {"file": str(adult / f"{name}.csv")}} for name in ADULT_COLUMNS
    }
    return write_project(
        folder, adult / "adult.csv", columns | dict.fromkeys(sensitive, "sensitive"), **privacy
    )


def snapshot(folder):
    """Every file under `folder` with its bytes, to show that nothing was written."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
