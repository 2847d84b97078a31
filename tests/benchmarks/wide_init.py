"""How long `workbench init` takes on the widest table that it accepts, and to refuse the widest that is read.

python -m tests.benchmarks.wide_init
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.cli.exit_codes import BAD_INPUT
from workbench.data.limits import MOST_COLUMNS, MOST_COLUMNS_SUGGESTED

ROWS = 200


def write_survey(path, columns):
    """Four columns about the person, then scales, categories, counts, measurements and yes or no in turn."""
    random = np.random.default_rng(0)
    cells = {
        "respondent_id": np.arange(1001, 1001 + ROWS),
        "age": random.integers(18, 90, ROWS),
        "sex": random.choice(["female", "male"], ROWS),
        "region": random.choice(["north", "south", "east", "west"], ROWS),
    }
    kinds = (
        lambda: random.integers(1, 6, ROWS),
        lambda: random.choice(["never", "seldom", "often", "always"], ROWS),
        lambda: random.poisson(20, ROWS),
        lambda: random.normal(50, 10, ROWS).round(2),
        lambda: random.choice(["yes", "no"], ROWS),
    )
    cells |= {f"q{place}": kinds[place % len(kinds)]() for place in range(columns - len(cells))}
    pd.DataFrame(cells).to_csv(path, index=False)
    return path


def seconds_of_init(columns, code):
    """From starting the command to its end, which must be with this exit code."""
    with tempfile.TemporaryDirectory() as scratch:
        data = write_survey(Path(scratch) / "survey.csv", columns)
        command = [sys.executable, "-m", "workbench", "init", data, "-o", data.with_suffix(".toml")]
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return time.perf_counter() - start


def measure():
    return {
        "columns": MOST_COLUMNS_SUGGESTED,
        "seconds": seconds_of_init(MOST_COLUMNS_SUGGESTED, 0),
        "refused_columns": MOST_COLUMNS,
        "refusal_seconds": seconds_of_init(MOST_COLUMNS, BAD_INPUT),
    }


if __name__ == "__main__":
    print(measure())
