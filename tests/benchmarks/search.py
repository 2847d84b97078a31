"""The search on Adult, on a million and ten million rows, and on twenty quasi-identifiers.

    python -m tests.benchmarks.search FOLDER [PART ...]

FOLDER holds adult.csv and a hierarchy <column>.csv for each column. The parts are adult, large and wide.
"""

import statistics
import time
from dataclasses import replace

from tests.benchmarks.measuring import in_new_process, peak_megabytes, run_parts, timed
from tests.benchmarks.tables import adult_study, wide_study, write_enlarged_adult
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.anonymize.trade_off.frontier import curve
from workbench.core.tasks import NEVER, TaskContext, running
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.settings import RecodingMethod

COLD_RUNS = 5
WIDE_SECONDS = 30
# Each slider goes from where it starts to one end, and then to the other.
SLIDERS = {
    "k": [*range(6, 101), *range(99, 1, -1)],
    "max_suppression_percent": [
        *(n / 2 for n in range(9, -1, -1)),
        *(n / 2 for n in range(1, 20)),
        *range(10, 31),
    ],
    "l": [*range(2, 15), *range(13, 1, -1)],
    "t": [n / 100 for n in (*range(50, 0, -1), *range(2, 101))],
}


class Watch(TaskContext):
    """Its longest gap between two checks is the longest that a cancel could wait."""

    def __init__(self):
        super().__init__()
        self.longest, self._last = 0.0, time.perf_counter()

    def check(self, progress=None):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now


def opened(project):
    settings = load_project(project)
    return Anonymizer(read_data(settings, project)), settings


def first_release(project, method="optimal", k=5):
    """From the table in memory to the finished release."""
    anonymizer, settings = opened(project)
    result, whole = timed(
        anonymizer.release, replace(settings, method=RecodingMethod(method)).with_privacy(k=k)
    )
    return {"search": result.recoding.seconds, "whole": whole, "loss": result.loss}


def slider(project, name):
    anonymizer, settings = opened(project)
    first, *values = SLIDERS[name]
    anonymizer.recoding(settings.with_privacy(**{name: first}))

    def lap():
        steps = [1e3 * timed(anonymizer.recoding, settings.with_privacy(**{name: n}))[1] for n in values]
        return statistics.median(steps), statistics.quantiles(steps, n=20)[-1]

    return {"first": lap(), "second": lap()}


def whole_curve(project):
    anonymizer, settings = opened(project)
    return timed(list, curve(anonymizer, settings, "k", range(2, 101), NEVER))[1]


def file_to_export(project):
    start = time.perf_counter()
    anonymizer, settings = opened(project)
    with running(searching := Watch()):
        result, release = timed(anonymizer.release, settings, searching)
    searching.check()
    with running(exporting := Watch()):
        export(result, project.with_name("release.csv"), project, exporting)
    assert result.recoding.optimal
    return {
        "release": release,
        "whole": time.perf_counter() - start,
        "peak": peak_megabytes(),
        "cancel": [searching.longest, exporting.longest],
    }


def anytime(project):
    anonymizer, settings = opened(project)
    start, shown = time.perf_counter(), []

    def note(result):
        shown.append((time.perf_counter() - start, result.loss, result.recoding.lower_bound))

    note(anonymizer.release(replace(settings, time_limit=WIDE_SECONDS), watch := Watch(), note))
    return {"shown": shown, "peak": peak_megabytes(), "cancel": watch.longest}


def report_adult(folder, adult):
    project = adult_study(folder, adult)
    anjana = in_new_process(first_release, project, "greedy")
    print(f"anjana's search: {anjana['search']:.2f} s, loss {anjana['loss']:.6f}")
    cold = [in_new_process(first_release, project) for _run in range(COLD_RUNS)]
    for key, what in (("search", "First search"), ("whole", "  from table to release")):
        seconds = statistics.median(run[key] for run in cold)
        print(f"{what}: {seconds:.3f} s, {anjana['search'] / seconds:.0f} times faster")
    print(f"The curve k = 2 … 100, from cold: {in_new_process(whole_curve, project):.2f} s")
    for method in ("subtree", "sibling", "values", "cells", "local"):
        for k in (5, 10):
            run = in_new_process(first_release, project, method, k)
            print(f"{method}, k = {k}: loss {run['loss']:.6f} in {run['whole']:.2f} s")
    for name in SLIDERS:
        project = adult_study(folder, adult, sensitive=["occupation"] if name in ("l", "t") else [])
        for lap, (median, high) in in_new_process(slider, project, name).items():
            print(f"A step of {name}, {lap} lap: median {median:.0f} ms, 95th percentile {high:.0f} ms")


def report_large(folder, adult):
    runs = []
    for rows in (10**6, 10**7):
        # In one folder, the second table would be checked against the first one's export.
        (own := folder / str(rows)).mkdir()
        data = in_new_process(write_enlarged_adult, adult, rows, own / "large.csv")
        runs.append(run := in_new_process(file_to_export, adult_study(own, adult, data)))
        print(
            f"{rows:,} rows: proven optimum in {run['release']:.2f} s; file to checked export in "
            f"{run['whole']:.1f} s and {run['peak']:.0f} MB; a cancel waits at most "
            f"{run['cancel'][0] * 1e3:.0f} ms in the search and {run['cancel'][1] * 1e3:.0f} ms in the export"
        )
    print(
        "  ten times the rows: {:.1f} times the time, {:.1f} times the memory".format(
            *(runs[1][key] / runs[0][key] for key in ("whole", "peak"))
        )
    )


def report_wide(folder, _adult):
    run = in_new_process(anytime, wide_study(folder))
    for seconds, loss, bound in run["shown"]:
        print(f"20 quasi-identifiers, after {seconds:.1f} s: loss {loss:.4f}, lower bound {bound:.4f}")
    print(f"  peak {run['peak']:.0f} MB; a cancel waits at most {run['cancel'] * 1e3:.0f} ms")


PARTS = {"adult": report_adult, "large": report_large, "wide": report_wide}

if __name__ == "__main__":
    run_parts(PARTS, __doc__)
