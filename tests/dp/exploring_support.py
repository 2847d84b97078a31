"""A small invented study, and the views of it."""

from dataclasses import replace

import numpy as np

from tests.support import write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.dp.simulation.parameters import SimulationParameters
from workbench.dp.simulation.simulator import SimulationRequest, SimulationView, Simulator
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.query import Query, RowFilter, Statistic
from workbench.project.settings.statistics import Neighbours

ROWS = 300
COLUMNS = {
    "who": "identifier",
    "age": {"role": "quasi", "hierarchy": {"intervals": [5, 10, 20]}, "bounds": [0, 100]},
    "sex": {"role": "quasi", "categories": ["F", "M"]},
    "ward": "quasi",
    "illness": "sensitive",
    "pay": {"role": "insensitive", "bounds": [-20, 60]},
}


def staff_project(folder, **columns):
    """A hundred people of three rows each. Some pay is missing, and some lies beyond its bounds."""
    random = np.random.default_rng(0)
    rows = [
        [
            f"p{row // 3}",
            int(random.triangular(18, 30, 95)),
            "FM"[random.integers(2)],
            random.choice(list("AAAABBBC")),
            random.choice(["flu", "flu", "gout", "asthma"]),
            "" if row % 25 == 0 else round(random.lognormal(3, 0.7) - 10, 1),
            "n",
        ]
        for row in range(ROWS)
    ]
    return write_project(
        folder, [[*COLUMNS, "note"], *rows], COLUMNS | columns, k=5, max_suppression_percent=10
    )


def ask(statistic, column=None, *where, **more):
    return Query(Statistic(statistic), column, tuple(map(RowFilter.parse, where)), **more)


class Study:
    def __init__(self, project):
        self.project, self.settings = project, load_project(project)
        self.anonymizer = Anonymizer(read_data(self.settings, project))
        self.explorer = Simulator(self.anonymizer)

    def protect(self, most_rows=None, neighbours="add_remove"):
        settings = replace(self.settings, person=most_rows and "who")
        self.settings = settings.with_statistics(
            max_rows_per_person=most_rows, neighbours=Neighbours(neighbours)
        )

    def simulate(self, view, query, epsilon=1.0, delta=1e-6, runs=20_000, beta=0.05, seed=1, **more):
        trial = SimulationParameters(epsilon, delta, runs, beta, seed)
        return self.explorer.simulate(
            SimulationRequest(SimulationView(view), self.settings, query, trial, **more)
        )

    def result(self, *arguments, **more):
        return self.simulate(*arguments, **more).result
