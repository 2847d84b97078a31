"""The overlap of 100,000 values with 100,000, each step in a process of its own.

python -m tests.benchmarks.overlap
"""

import os
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.measuring import in_new_process, peak_megabytes, timed
from tests.support import write_file
from workbench.core.tasks import TaskContext
from workbench.data.sources.read_table import read_table
from workbench.partners.psi import steps
from workbench.partners.psi.matching import MatchingRule

VALUES, COMMON = 100_000, 37_000


class Watched(TaskContext):
    """Notes when the work could have been cancelled, and the progress that it told."""

    def __init__(self):
        super().__init__()
        self.times, self.shares = [time.perf_counter()], set()

    def check(self, progress=None):
        self.times.append(time.perf_counter())
        self.shares.add(progress)


def run_step(name, folder):
    request, reply, secret, work = folder / "request", folder / "reply", folder / "secret", Watched()
    if name == "ask":
        done = steps.ask(read_table(folder / "ours.csv"), "id", MatchingRule(), secret, request, work)
    elif name == "answer":
        done = steps.answer(read_table(folder / "theirs.csv"), "id", request, reply, work)
    else:
        done = steps.read(reply, secret, None, work)
        assert done.figures["overlap"] == COMMON
    gap = max(later - earlier for earlier, later in pairwise(work.times))
    sent = done.written[0].stat().st_size if done.written else 0
    return time.process_time(), len(work.shares - {None}), gap, sent / 1e6, peak_megabytes()


def measure(folder):
    os.environ["XDG_CONFIG_HOME"] = str(folder)
    for name, first in (("ours", 0), ("theirs", VALUES - COMMON)):
        write_file(folder / f"{name}.csv", [["id"], *([f"P{n:09}"] for n in range(first, first + VALUES))])
    total = 0
    for name in ("ask", "answer", "read"):
        (processor, reports, gap, sent, peak), seconds = timed(in_new_process, run_step, name, folder)
        total += seconds
        print(
            f"{name:<7}{seconds:5.1f} s ({processor:.1f} s of processor), progress told {reports} times, "
            f"longest wait to cancel {gap:.2f} s, sends {sent:.1f} MB, peak {peak:.0f} MB"
        )
    print(f"in all {total:5.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
