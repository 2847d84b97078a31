"""The window on Adult, with nine quasi-identifiers, k = 5 and 5 % suppression.

    python -m tests.benchmarks.window FOLDER

FOLDER holds adult.csv and a hierarchy <column>.csv for each column. It needs a display; Xvfb will do.
"""

import statistics
import sys
import tempfile
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from tests.benchmarks.measuring import in_new_process, peak_megabytes
from tests.benchmarks.tables import adult_study, write_enlarged_adult

STEPS = {"k": [+1] * 25 + [-1] * 28 + [+1] * 3, "max_suppression_percent": [+1] * 14 + [-1] * 24 + [+1] * 10}


def window(project):
    """Each step is timed from the key press to the end of the paint that shows its release."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest

    from workbench.gui import main_window
    from workbench.gui.application import load_engine, start_application
    from workbench.gui.jobs import JobRunner
    from workbench.gui.shell.layout_saver import WINDOW_SIZE
    from workbench.gui.workspaces.release import exporting

    application = start_application()
    main = main_window.MainWindow()
    main.resize(*WINDOW_SIZE)
    main.show()
    QTest.qWaitForWindowExposed(main)
    beats, freezes = [], {}
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()

    def awaited(runners):
        """The sentence on what the recipient loses follows the release, and the next step may cut it off."""
        later = main.workspace and main.workspace.live.loses_jobs
        runners = runners or main.findChildren(JobRunner)
        return [runner for runner in runners if runner.busy and runner is not later]

    def timed(phase, act, runners=None):
        beats[:] = [start := time.perf_counter()]
        act()
        # Finding the runners on every turn would itself slow the worker down.
        while busy := awaited(runners):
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
    timed("loading the engine at the start", lambda: JobRunner(main).run_incrementally(load_engine(main)))
    timed("opening", lambda: main.open(project))
    sliders, steps = main.workspace.thresholds.sliders, []
    # Finding the runners is the benchmark's own work, so it is kept out of a step's time.
    runners = main.findChildren(JobRunner)
    for name, directions in STEPS.items():
        for direction in directions:
            steps.append(timed("slider steps", partial(press, sliders[name].slider, direction), runners))
            assert main.findChildren(JobRunner) == runners
            assert main.workspace.live.result.recoding.optimal
    timed("a fast drag", drag)
    exporting.ask_to_save = lambda *_arguments: project.with_name("release.csv")
    timed("exporting", main.commands.export.trigger)
    assert project.with_name("release.csv").exists()
    return {"steps": steps, "freezes": freezes, "peak": peak_megabytes()}


def scrolling(project):
    """Seconds to jump to a far page of the release, and of the original, and paint it."""
    from PySide6.QtTest import QTest

    from workbench.gui.application import start_application
    from workbench.gui.jobs import jobs_running
    from workbench.gui.main_window import MainWindow
    from workbench.gui.shell.layout_saver import WINDOW_SIZE

    application = start_application()
    main = MainWindow()
    main.resize(*WINDOW_SIZE)
    main.show()
    main.open(project)
    while jobs_running(main):
        application.processEvents()
        time.sleep(0.01)
    tabs, steps = main.workspace.tabs, []
    for tab in (0, 1):
        tabs.setCurrentIndex(tab)
        QTest.qWait(200)
        bar = tabs.grids[tab].verticalScrollBar()
        assert bar.maximum() > 900_000
        for step in range(1, 101):
            start = time.perf_counter()
            bar.setValue(bar.maximum() * step // 100)
            application.processEvents()
            steps.append(time.perf_counter() - start)
    return steps


def measure(adult):
    """Times are in seconds. `freezes` has the longest of each phase."""
    with tempfile.TemporaryDirectory() as folder:
        shown = in_new_process(window, adult_study(Path(folder), adult))
    steps = statistics.quantiles(shown["steps"], n=20)
    return {
        "step_median": steps[9],
        "step_95th": steps[18],
        "drag_freeze": shown["freezes"]["a fast drag"],
        "freezes": shown["freezes"],
        "peak_megabytes": shown["peak"],
    }


def report(adult):
    shown = measure(adult)
    median, slow = shown["step_median"] * 1e3, shown["step_95th"] * 1e3
    print(f"Slider step redrawn: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    for phase, seconds in shown["freezes"].items():
        print(f"Longest freeze, {phase}: {seconds * 1e3:.0f} ms")
    print(f"Peak memory of the window: {shown['peak_megabytes']:.0f} MB")
    with tempfile.TemporaryDirectory() as folder:
        million = write_enlarged_adult(adult, 10**6, Path(folder) / "million.csv")
        pages = in_new_process(scrolling, adult_study(Path(folder), adult, million))
    median, longest = statistics.median(pages) * 1e3, max(pages) * 1e3
    print(f"Scrolling a million rows by a page: median {median:.0f} ms, longest {longest:.0f} ms")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    report(Path(sys.argv[1]).resolve())
