"""Random settings, repaired and exported: python -m tests.robustness.releases FIRST COUNT.

Each is refused with a reason, or gives a file in which the oracle finds no leak.
"""

import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from random import Random

import pandas as pd

from tests.anonymize.leaks.judging import unaccepted_leaks
from tests.robustness.parsers import command, write_key
from tests.robustness.ward import CODES, carried_columns, ward_rows
from tests.support import write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.anonymize.keyed_columns import as_exported
from workbench.core.errors import WorkbenchError
from workbench.project.file.loading import load_project, read_data


def random_project(random):
    columns = {"name": "identifier", "illness": "sensitive"}
    columns["age"] = {"role": "quasi", "hierarchy": {"intervals": random.choice([[5, 10, 20], [4, 8, 40]])}}
    columns |= dict.fromkeys(random.sample(["sex", "job", "zip"], random.randrange(3)), "quasi")
    privacy = {"k": random.choice([2, 3, 5, 11]), "max_suppression_percent": random.choice([0, 5, 20])}
    privacy |= random.choice([{}, {}, {"l": 2}, {"t": 0.4}])
    rows = ward_rows(random, random.choice([40, 120, 300]))
    project = write_project(Path(), rows, columns | carried_columns(random), **privacy)
    method = random.choice(["optimal", "optimal", "subtree", "sibling", "local", "cells", "values"])
    text = project.read_text().replace("[data]\n", '[data]\nperson = "name"\n')
    project.write_text(f'{text}\n[search]\nmethod = "{method}"\n')
    write_key(Path("study.key"), random.randbytes(32))
    return project


def leaks_of(seed):
    """In the current folder. None if nothing was released."""
    project = random_project(random := Random(seed))
    if random.random() < 0.3:
        command("fit study.toml")
    command("fix study.toml")
    try:
        settings = load_project(project)
        result = Anonymizer(read_data(settings, project)).release(settings, project=project)
        export(result, Path("out.csv"), project)
    except WorkbenchError as error:
        assert "independent check" not in str(error), error
        return None
    return unaccepted_leaks(
        pd.read_csv("out.csv", dtype=str, keep_default_na=False), as_exported(result, project), CODES
    )


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    released = 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["XDG_CONFIG_HOME"] = folder
            try:
                found = leaks_of(seed)
            except Exception as error:
                found = repr(error)
            released += found is not None
            if found:
                print(seed, found, flush=True)
    print(f"{released} of {count} were released")
