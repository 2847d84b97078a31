"""Fitting hierarchies to tables that have none, at k = 5 and 5 % suppression.

    python -m tests.benchmarks.fit FOLDER [PART ...]

FOLDER holds adult.csv, and its parent households.csv and census-with-zip.csv. The parts are real and million.
The household survey is `testdata` of the R package sdcMicro. The census is 4,624 Adult rows with a ZIP code,
from the repository tisl-lab/data-privacy-class. The time is the whole fit, with the search that tries it out.
"""

from tests.benchmarks.measuring import in_new_process, peak_megabytes, run_parts, timed
from tests.benchmarks.search import Watch, opened
from tests.benchmarks.tables import write_enlarged_adult
from tests.support import write_project
from workbench.anonymize.fit.fitting import fit_hierarchies
from workbench.data.sources.read_table import read_table


def measure(folder, data, count):
    columns = dict.fromkeys(read_table(data).names[:count], "quasi")
    anonymizer, settings = opened(write_project(folder, data, columns, k=5, max_suppression_percent=5))
    fit, seconds = timed(fit_hierarchies, anonymizer, settings, watch := Watch())
    result, searching = timed(anonymizer.unchecked_release, fit.settings)
    hidden = [name for name, each in result.generalisations.items() if each.hidden]
    return (
        f"{data.name}: loss {fit.loss:.4f} in {seconds:.1f} s, hidden {hidden}, search {searching:.2f} s, "
        f"peak {peak_megabytes():.0f} MB, longest wait for a cancel {1000 * watch.longest:.0f} ms"
    )


def real(folder, adult):
    tables = (
        (adult / "adult.csv", 9),
        (adult.parent / "households.csv", 9),
        (adult.parent / "census-with-zip.csv", 11),
    )
    for data, count in tables:
        print(in_new_process(measure, folder, data, count))


def million(folder, adult):
    print(in_new_process(measure, folder, write_enlarged_adult(adult, 1_000_000, folder / "million.csv"), 9))


if __name__ == "__main__":
    run_parts({"real": real, "million": million}, __doc__)
