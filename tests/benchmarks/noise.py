"""Exploring on Adult: 10,000 runs redrawn at each step of ε, from the key press to the end of the paint.

    python -m tests.benchmarks.noise FOLDER

FOLDER holds adult.csv and a hierarchy <column>.csv for each column. It needs a display; Xvfb will do.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt
from PySide6.QtTest import QTest

from tests.benchmarks.tables import adult_study
from workbench.dp.simulation.simulator import SimulationView
from workbench.gui.application import start_application
from workbench.gui.budget.modes import EXPLORE
from workbench.gui.jobs import jobs_running
from workbench.gui.main_window import MainWindow
from workbench.gui.shell.layout_saver import WINDOW_SIZE
from workbench.gui.workspaces.statistics.page import StatisticsPage
from workbench.project.settings.query import Query, Statistic

STEPS = [Qt.Key.Key_Left] * 10 + [Qt.Key.Key_Right] * 20 + [Qt.Key.Key_Left] * 10
QUERIES = [
    Query(Statistic.COUNT),
    Query(Statistic.HISTOGRAM, "age", group_by="education"),
    *(Query(kind, "age", group_by="education") for kind in (Statistic.SUM, Statistic.MEAN, Statistic.MEDIAN)),
]


def measure(project):
    application, main = start_application(), MainWindow(project.parent)
    main.resize(*WINDOW_SIZE)
    main.show()
    main.open(project)
    while jobs_running(main):
        QTest.qWait(20)
    space = main.show_page(StatisticsPage).workspace
    space.switch_to(EXPLORE)
    pane = space.explore
    pane.sliders.more.setChecked(True)

    def settle():
        QTest.qWait(20)
        while jobs_running(main):
            QTest.qWait(20)

    def step(key):
        before, start = pane.shown, time.perf_counter()
        QTest.keyClick(pane.sliders.epsilon.slider, key)
        while pane.shown is before:
            application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        for _turn in range(2):
            application.sendPostedEvents()
            application.processEvents()
        return 1_000 * (time.perf_counter() - start)

    print(
        f"{'':<12}" + "".join(f"{query.statistic:>12}" for query in QUERIES),
        " (ms: median / 90th percentile)",
    )
    for query in QUERIES:
        space.state.add(query)
    for position, view in enumerate(SimulationView):
        pane.tabs.setCurrentIndex(position)
        print(f"{view:<12}", end="")
        for query in QUERIES:
            space.state.ask(query)
            settle()
            if pane.shown is None:
                print(f"{'–':>12}", end="")
                continue
            assert pane.shown.request.params.runs == 10_000
            times = sorted(map(step, STEPS))
            print(f"{statistics.median(times):.0f} / {times[-5]:.0f}".rjust(12), end="", flush=True)
        print()


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        measure(adult_study(Path(folder), Path(sys.argv[1]).resolve()))
