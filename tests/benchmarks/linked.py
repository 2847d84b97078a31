"""Times a linked release from the command line: python -m tests.benchmarks.linked [PEOPLE ...]

The patients are invented, with five quasi-identifiers and ten visits each on average. Each command has a new
process. `anonymize` includes reading, both searches, the leak check, writing and the independent check.
"""

import contextlib
import io
import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.measuring import in_new_process, peak_megabytes

EVENTS_EACH = 10


def write_tables(folder, people):
    """Patients with five traits, and ten visits each on average, of very unequal numbers."""
    draw, events = np.random.default_rng(0), people * EVENTS_EACH

    def skewed(prefix, kinds, rows):
        shares = 1 / np.arange(1, kinds + 1)
        return np.array([f"{prefix}{n:04}" for n in range(kinds)]).take(
            draw.choice(kinds, rows, p=shares / shares.sum())
        )

    keys = np.char.add("P", draw.choice(90 * people, people, replace=False).astype(str))
    patients = {
        "patient_id": keys,
        "birth_date": np.datetime64("1930-01-01") + draw.integers(0, 30_000, people),
        "sex": draw.choice(["F", "M"], people),
        "postal_code": skewed("0", 400, people),
        "marital_status": draw.choice(["Married", "Single", "Divorced", "Widowed"], people),
        "ethnicity": skewed("Group ", 8, people),
    }
    busy = draw.gamma(1.5, size=people)
    admitted = np.datetime64("2020-01-01") + draw.integers(0, 1800, events)
    visits = {
        "visit_id": np.char.add("V", draw.permutation(events).astype(str)),
        "patient_id": keys.take(draw.choice(people, events, p=busy / busy.sum())),
        "admitted": admitted,
        "discharged": admitted + draw.geometric(0.4, events) - 1,
        "provider_id": skewed("DR", 500, events),
        "diagnosis": skewed("Illness ", 300, events),
        "cost": draw.lognormal(5, 1, events).round(2),
    }
    for name, columns in (("patients", patients), ("visits", visits)):
        pd.DataFrame(columns).to_csv(folder / f"{name}.csv", index=False)


def run(*arguments):
    """Includes importing the workbench."""
    start, processor = time.perf_counter(), time.process_time()
    from workbench.cli import main

    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        assert main.run([*map(str, arguments), "--json"]) == 0, err.getvalue()
    seconds = f"{time.perf_counter() - start:.1f} s ({time.process_time() - processor:.1f} s of processor)"
    return json.loads(out.getvalue()), f"{seconds}, {peak_megabytes():,.0f} MB"


def measure(people):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        in_new_process(write_tables, folder, people)
        files, project = (folder / "patients.csv", folder / "visits.csv"), folder / "study.toml"
        first = in_new_process(run, "init", *files, "-o", project, "--recipient", "contract")[1]
        summary, release = in_new_process(run, "anonymize", project, "-o", folder / "out")
    kept = ", ".join(f"{table['rows_out']:,} {name}" for name, table in summary["tables"].items())
    print(f"{people:,} people: init {first}; anonymize {release}; keeps {kept}; loss {summary['loss']:.3f}")


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (10_000, 100_000)):
        measure(size)
