"""Time and memory to read a million-row CSV file, beside pandas.read_csv.

    python -m tests.benchmarks.reading FOLDER

FOLDER holds adult.csv. The rows are Adult's, drawn with replacement, each cell then redrawn from its column
with probability 0.2. Each read has a new process, and its time leaves out the imports.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import REPOSITORY

ROWS = 1_000_000
REDRAWN = 0.2
RUNS = 5
MOST_RATIO = 2
MOST_BYTES = 400e6


def make(adult, target):
    import numpy as np
    import pandas as pd

    source = pd.read_csv(adult, sep=None, engine="python", dtype=str)
    random = np.random.default_rng(0)
    drawn = random.integers(len(source), size=ROWS)
    columns = {}
    for name, values in source.items():
        rows = np.where(random.random(ROWS) < REDRAWN, random.integers(len(source), size=ROWS), drawn)
        columns[name] = values.to_numpy()[rows]
    pd.DataFrame(columns).to_csv(target, index=False)
    return {"bytes": target.stat().st_size}


def ours(file):
    from workbench.tables.reading import read_table

    return measured(lambda: read_table(file).rows)


def pandas(file):
    import pandas as pd

    return measured(lambda: len(pd.read_csv(file)))


def measured(read):
    start = time.perf_counter()
    rows = read()
    seconds = time.perf_counter() - start
    assert rows == ROWS
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"seconds": seconds, "peak": peak}


def in_new_process(part, *paths):
    command = [sys.executable, "-m", "tests.benchmarks.reading", part.__name__, *map(str, paths)]
    return json.loads(subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, check=True).stdout)


def report(adult):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "million.csv"
        # A child starts with its parent's peak, so the parent holds no table.
        size = in_new_process(make, adult / "adult.csv", file)["bytes"]
        runs = [[in_new_process(part, file) for part in (ours, pandas)] for _run in range(RUNS)]
    seconds = [statistics.median(run[side]["seconds"] for run in runs) for side in (0, 1)]
    peaks = [max(run[side]["peak"] for run in runs) for side in (0, 1)]
    print(f"{ROWS:,} rows, {size / 1e6:.0f} MB; median time and highest peak of {RUNS} runs")
    for name, taken, peak in zip(("read_table", "pandas.read_csv"), seconds, peaks, strict=True):
        print(f"{name}: {taken:.2f} s, {peak / 1e6:.0f} MB")
    ratio = seconds[0] / seconds[1]
    print(f"{ratio:.2f} times pandas' time (target: at most {MOST_RATIO}, under {MOST_BYTES / 1e6:.0f} MB)")
    return ratio <= MOST_RATIO and peaks[0] < MOST_BYTES


if __name__ == "__main__":
    match sys.argv[1:]:
        case [folder]:
            sys.exit(0 if report(Path(folder).resolve()) else "The target is missed.")
        case [("make" | "ours" | "pandas") as part, *paths]:
            print(json.dumps(globals()[part](*map(Path, paths))))
        case _:
            sys.exit(__doc__)
