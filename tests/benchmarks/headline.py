"""The headline figures of speed, as one table.

    python -m tests.benchmarks.headline DATA

DATA holds adult/, wide/acs30/ and wide/credit24/, as docs/benchmarks.md describes. It needs a display.
"""

import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks import cancel, startup, tree, wide_init, window
from tests.benchmarks.measuring import in_new_process, timed
from tests.benchmarks.search import opened
from tests.benchmarks.tables import adult_study, income_study
from workbench.project.settings.settings import RecodingMethod

COLD_RUNS = 5


def first_search(project, thresholds):
    anonymizer, settings = opened(project)
    return anonymizer.recoding(settings.with_privacy(**thresholds)).seconds


def until_the_search(project):
    """From the table in memory, through its types and hierarchies, to the lattice."""
    anonymizer, settings = opened(project)
    return timed(anonymizer.problem, settings)[1]


def loss_after(project, seconds):
    anonymizer, settings = opened(project)
    return anonymizer.recoding(replace(settings, time_limit=seconds)).loss


def whole_search(project, method):
    anonymizer, settings = opened(project)
    start = time.perf_counter()
    recoding = anonymizer.recoding(replace(settings, method=method))
    state = "cut short at" if recoding.cut_short else "ends after"
    return f"{state} {time.perf_counter() - start:.1f} s, at loss {recoding.loss:.4f}"


def cold(work, *arguments):
    return statistics.median(in_new_process(work, *arguments) for _run in range(COLD_RUNS))


def ms(seconds):
    return f"{1000 * seconds:.0f} ms"


def rows(data, folder):
    adult, acs, credit = data / "adult", data / "wide/acs30/project.toml", data / "wide/credit24/project.toml"
    yield "`acs30`: loss after 5 s", f"{in_new_process(loss_after, acs, 5):.4f}"
    yield "`acs30`: left to itself", in_new_process(whole_search, acs, RecodingMethod.OPTIMAL)
    yield "`credit24`: time until the search starts", f"{cold(until_the_search, credit):.2f} s"
    for name, thresholds in (("k = 5", {}), ("ℓ = 3", {"l": 3}), ("t = 0.2", {"t": 0.2})):
        project = adult_study(folder, adult, sensitive=["occupation"] if thresholds else [])
        yield f"Adult, first search, {name}", ms(cold(first_search, project, thresholds))
    shown = window.measure(adult)
    steps = f"median {ms(shown['step_median'])}, 95th percentile {ms(shown['step_95th'])}"
    yield "Adult, a slider step from key to paint", steps
    yield "Longest freeze in a fast drag", ms(shown["drag_freeze"])
    yield "Longest freeze on a tree of 50,000 values", ms(tree.measure()["tree_freeze"])
    yield "From the command to the sample's release on screen", f"{startup.measure()['ready']:.1f} s"
    sibling = in_new_process(whole_search, income_study(folder, adult), RecodingMethod.SIBLING)
    yield "`sibling` with t on an amount, 200,000 rows", sibling
    wide = wide_init.measure()
    yield f"`init` on {wide['columns']:,} columns of {wide_init.ROWS} rows", f"{wide['seconds']:.1f} s"
    job, wait = max(in_new_process(cancel.measure).items(), key=lambda entry: entry[1])
    yield "The longest wait for a cancel", f"{ms(wait)} ({job})"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("| Work | Measured |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for work, figure in rows(Path(sys.argv[1]).resolve(), Path(scratch)):
            print(f"| {work} | {figure} |", flush=True)
