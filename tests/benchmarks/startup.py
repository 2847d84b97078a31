"""From the start of the process to the window's first paint, and on to when it has nothing left to do.

python tests/benchmarks/startup.py        (it needs a display)
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workbench.core.resources import sample_project

WATCHED = Path(__file__).parents[1] / "packaging" / "first_paint.py"
RUNS = 5


def start(language, arguments):
    with tempfile.TemporaryDirectory() as home:
        variables = {"LANGUAGE": language, "XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        environment = os.environ | variables
        # An installed copy has its byte code, and without it every start would compile the source.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        started = time.time()
        lines = subprocess.check_output(
            [sys.executable, "-P", WATCHED, *arguments], env=environment, timeout=120
        )
    painted, idle = map(json.loads, lines.splitlines())
    assert idle["released"] == bool(arguments)
    return painted["time"] - started, painted["cpu"], idle["time"] - started, idle["cpu"]


def measure(language="en", opens_sample=True):
    """Medians, in seconds from the start of the process."""
    arguments = [sample_project()] if opens_sample else []
    start(language, arguments)  # leaves the byte code and the disk's cache as a second start finds them
    figures = zip(*(start(language, arguments) for _run in range(RUNS)), strict=True)
    names = "first_paint", "first_paint_cpu", "ready", "ready_cpu"
    return dict(zip(names, map(statistics.median, figures), strict=True))


if __name__ == "__main__":
    print(f"Medians of {RUNS} starts, in seconds\n")
    print("| Opens | Language | First paint | (CPU) | Ready, with any release shown | (CPU) |")
    print("| --- " * 6 + "|")
    for name, opens_sample in (("Nothing", False), ("The sample", True)):
        for language in ("en", "fr"):
            medians = " | ".join(f"{each:.2f}" for each in measure(language, opens_sample).values())
            print(f"| {name} | {language} | {medians} |", flush=True)
