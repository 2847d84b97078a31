"""Speed and memory on Adult, with nine quasi-identifiers, k = 5 and 5 % suppression.

    python -m tests.benchmarks.adult FOLDER

FOLDER holds adult.csv and a hierarchy <column>.csv for each column. It needs a display; Xvfb will do.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import workbench
from tests.support import ADULT_COLUMNS, REPOSITORY, write_project
from workbench.project.loading import load_project

COLD_RUNS = 5
STEPS = {"k": [+1] * 25 + [-1] * 28 + [+1] * 3, "max_suppression_percent": [+1] * 14 + [-1] * 24 + [+1] * 10}


def cold_search(project):
    """The first search of a new process, timed from the table in memory to the finished release."""
    table = workbench.read_table(load_project(project).data)
    start = time.perf_counter()
    summary = workbench.open_project(project).anonymize(data=table).summary()
    return {"whole": time.perf_counter() - start, **summary}


def window(project):
    """Each step is timed from the key press to the end of the paint that shows its release."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest

    from workbench.gui import main_window
    from workbench.gui.application import WINDOW_SIZE, start_application
    from workbench.gui.files import exporting
    from workbench.gui.jobs import JobRunner

    application = start_application()
    main = main_window.MainWindow()
    main.resize(*WINDOW_SIZE)
    main.show()
    QTest.qWaitForWindowExposed(main)
    beats, freezes = [], {}
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()

    def timed(phase, act):
        beats[:] = [start := time.perf_counter()]
        act()
        # Finding the runners on every turn would itself slow the worker down.
        while busy := [runner for runner in main.findChildren(JobRunner) if runner.busy]:
            while all(runner.busy for runner in busy):
                application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application.sendPostedEvents()
        application.processEvents()
        beats.append(end := time.perf_counter())
        freezes[phase] = max(freezes.get(phase, 0), *(b - a for a, b in pairwise(beats)))
        return end - start

    def press(slider, direction):
        QTest.keyClick(slider, Qt.Key.Key_Right if direction > 0 else Qt.Key.Key_Left)

    def pause(milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()

    def drag():
        for direction in [+1] * 45 + [-1] * 45:
            press(sliders["k"].slider, direction)
            pause(16)

    timed("opening", lambda: pause(300))
    freezes.clear()
    timed("opening", lambda: main.open(project))
    sliders, steps = main.workspace.thresholds.sliders, []
    for name, directions in STEPS.items():
        for direction in directions:
            steps.append(timed("slider steps", lambda n=name, d=direction: press(sliders[n].slider, d)))
            assert main.workspace.live.outcome.recoding.optimal
    timed("a fast drag", drag)
    exporting.ask_to_save = lambda *_arguments: project.with_name("release.csv")
    timed("exporting", main.commands.export.trigger)
    assert project.with_name("release.csv").exists()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {"steps": steps, "freezes": freezes, "peak": peak}


def in_new_process(part, project):
    command = [sys.executable, "-m", "tests.benchmarks.adult", part.__name__, str(project)]
    return json.loads(subprocess.run(command, cwd=REPOSITORY, stdout=subprocess.PIPE, check=True).stdout)


def report(adult):
    columns = {
        name: {"role": "quasi", "hierarchy": {"file": str(adult / f"{name}.csv")}} for name in ADULT_COLUMNS
    }
    with tempfile.TemporaryDirectory() as folder:
        project = write_project(Path(folder), adult / "adult.csv", columns, k=5, max_suppression_percent=5)
        shown = in_new_process(window, project)
        cold = [in_new_process(cold_search, project) for _run in range(COLD_RUNS)]
        greedy = workbench.open_project(project).anonymize(method="greedy").summary()
        columns["occupation"] = "sensitive"
        project = write_project(Path(folder), adult / "adult.csv", columns, k=5, max_suppression_percent=5)
        study = workbench.open_project(project)
        closeness = [study.anonymize(t=t / 100).summary()["seconds"] for t in range(60, 19, -1)]
    search, whole = (statistics.median(run[key] for run in cold) for key in ("seconds", "whole"))
    steps = statistics.quantiles(shown["steps"], n=20)
    print(f"anjana's search: {greedy['seconds']:.2f} s, loss {greedy['loss']:.6f}")
    print(f"First optimal search, median of {COLD_RUNS}: {search:.3f} s, loss {cold[0]['loss']:.6f}")
    print(f"  from table to release: {whole:.3f} s, {greedy['seconds'] / whole:.0f} times faster")
    print(f"Slider step redrawn: median {steps[9] * 1e3:.0f} ms, 95th percentile {steps[18] * 1e3:.0f} ms")
    for phase, seconds in shown["freezes"].items():
        print(f"Longest freeze, {phase}: {seconds * 1e3:.0f} ms")
    print(
        f"Search for a step of t: median {statistics.median(closeness):.2f} s, slowest {max(closeness):.2f} s"
    )
    print(f"Peak memory of the window: {shown['peak'] / 1e6:.0f} MB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case [folder]:
            report(Path(folder).resolve())
        case [("cold_search" | "window") as part, project]:
            print(json.dumps(globals()[part](Path(project))))
        case _:
            sys.exit(__doc__)
