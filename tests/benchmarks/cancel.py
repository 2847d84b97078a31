"""The longest that a cancel waits, in each kind of job.

    python -m tests.benchmarks.cancel [JOB ...]

Each job is a command, run in this process on made-up tables once its libraries are loaded. The wait is the
longest time between two checks for a cancel. The job with text models is left out unless the tests have
downloaded their models.
"""

import contextlib
import gc
import importlib
import io
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np

from tests.auditing.synthetic.generators import people, thirds, with_copies
from tests.benchmarks.audit import write_partitioned
from tests.benchmarks.linked import write_tables
from tests.dp.training.training_studies import patients, study
from tests.support import write_file, write_project
from tests.text.notes import rows_of, workers
from tests.text_models.smallest import KEPT
from workbench.cli import main, progress
from workbench.core.tasks import TaskContext, running
from workbench.text_models.purpose import Purpose

LIBRARIES = "sklearn.ensemble", "sklearn.linear_model", "fairlearn.metrics", "dp_accounting", "opendp.prelude"
ROLES = {"sex": "quasi", "age": {"role": "quasi", "hierarchy": {"intervals": [5, 10]}}, "region": "quasi"}
ROLES |= {"job": "quasi", "diagnosis": "sensitive"}


class Watch(TaskContext):
    def __init__(self, clock=time.perf_counter):
        super().__init__()
        self.longest, self._clock, self._last = 0.0, clock, clock()

    def check(self, progress=None):
        now = self._clock()
        self.longest, self._last = max(self.longest, now - self._last), now


def table(folder, rows):
    people(rows)[list(ROLES)].to_csv(folder / "people.csv", index=False)
    return folder / "people.csv"


def export(suffix, rows):
    def job(folder):
        project = write_project(folder, table(folder, rows), ROLES, k=5, max_suppression_percent=5)
        yield "anonymize", project, "-o", folder / f"release{suffix}"

    return job


def many_values(folder, count=300_000):
    codes = [f"C{code:07}" for code in np.random.default_rng(0).choice(10**7, count, replace=False)]
    tree = write_file(folder / "tree.csv", [[code, code[:5], code[:3], "*"] for code in codes])
    columns = {"code": {"role": "quasi", "hierarchy": {"file": str(tree)}}}
    project = write_project(folder, [["code"], *([code] for code in codes)], columns, k=5)
    yield "anonymize", project, "-o", folder / "release.csv"


def fit(folder):
    people(100_000).to_csv(data := folder / "people.csv", index=False)
    yield "init", data, "-o", folder / "study.toml"


def linked(folder):
    write_tables(folder, 10_000)
    files, project = (folder / "patients.csv", folder / "visits.csv"), folder / "study.toml"
    yield "init", *files, "-o", project, "--recipient", "contract"
    yield "anonymize", project, "-o", folder / "out"


def workbook(folder):
    yield from export(".xlsx", 20_000)(folder)
    yield "audit", folder / "release.xlsx", "--quasi", "age", "--save", folder / "release.audit"


def linkage(folder):
    write_partitioned(folder)
    quasi = (part for name in ("pay", "rent", "debt", "tax", "job") for part in ("--quasi", name))
    yield "audit", folder / "release.csv", *quasi, "--outside", folder / "people.csv"


def synthetic_audit(folder):
    original, _holdout, fresh = thirds(people(90_000))
    original.to_csv(folder / "real.csv", index=False)
    with_copies(fresh, original, 0.05).to_csv(folder / "made.csv", index=False)
    yield "audit", folder / "made.csv", "--original", folder / "real.csv"


def redaction(folder, notes=20_000, how="strict"):
    columns = {"sex": "quasi", "job": "quasi", "notes": {"role": "insensitive", "transform": {"redact": how}}}
    yield "anonymize", write_project(folder, rows_of(workers(notes)), columns, k=5), "-o", folder / "out.csv"


def text_models(folder):
    (command,) = redaction(folder, 100, "entities")
    with patch.dict(os.environ, WORKBENCH_MODELS=str(KEPT)):
        yield *command, "--text-model", Purpose.EMBEDDINGS


def training(folder):
    project = study(folder, patients(50_000))
    terms = "--method", "dp-sgd", "--epsilon", 1, "--delta", 1e-6
    yield "dp", "train", project, "--target", "stay", *terms, "-o", folder / "model.json"
    yield "evaluate", project, "--target", "stay"


JOBS = {
    "csv": export(".csv", 1_000_000),
    "spss": export(".sav", 500_000),
    "stata": export(".dta", 500_000),
    **{
        job.__name__: job
        for job in (many_values, fit, linked, workbook, linkage, synthetic_audit, redaction, training)
    },
    **({"text_models": text_models} if all((KEPT / purpose).is_dir() for purpose in Purpose) else {}),
}


def longest_wait(command, watch):
    with (
        patch.object(progress._ProgressTask, "check", lambda _task, _progress=None: watch.check()),
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()) as err,
        running(watch),
    ):
        code = main.run([*map(str, command), "--json"])
    # An audit exits with 1 if its file does not pass.
    assert code == 0 or (code, command[0]) == (1, "audit"), err.getvalue()
    return watch.longest


def measure(jobs=tuple(JOBS), new_watch=Watch):
    """For each job, the longest wait in seconds."""
    for library in LIBRARIES:
        importlib.import_module(library)
    waits = {}
    for name in jobs:
        with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CONFIG_HOME=folder):
            for command in JOBS[name](Path(folder)):
                main._application(command[0])
                # As in the window, where the collector does not walk the modules.
                gc.freeze()
                waits[name] = max(waits.get(name, 0), longest_wait(command, new_watch()))
    gc.unfreeze()
    return waits


if __name__ == "__main__":
    for job, seconds in measure(sys.argv[1:] or JOBS).items():
        print(f"{job}: {1000 * seconds:.0f} ms")
