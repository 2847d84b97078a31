"""The window's longest freeze with a hierarchy of 50,000 values.

    python -m tests.benchmarks.tree

It needs a display; Xvfb will do.
"""

import tempfile
import time
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from tests.benchmarks.measuring import in_new_process
from tests.support import write_project
from workbench.gui.application import load_engine, start_application
from workbench.gui.jobs import jobs_running
from workbench.gui.main_window import MainWindow
from workbench.gui.shell.layout_saver import WINDOW_SIZE

LEAVES = 50_000


class Stopwatch:
    """A freeze is a gap between the beats of a quick timer."""

    def __init__(self, window):
        self._window, self._beats, self.phases = window, [], {}
        self._heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._heart.timeout.connect(lambda: self._beats.append(time.perf_counter()))
        self._heart.start()

    def run(self, act):
        self._beats[:] = [time.perf_counter()]
        act()
        QApplication.processEvents()
        while jobs_running(self._window):
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.sendPostedEvents()
        QApplication.processEvents()
        self._beats.append(time.perf_counter())
        return self._beats[-1] - self._beats[0], max(b - a for a, b in pairwise(self._beats))

    def record(self, phase, *acts):
        times, freezes = zip(*map(self.run, acts), strict=True)
        self.phases[phase] = max(times), max(freezes)


def edit_tree(project):
    start_application()
    window = MainWindow()
    list(load_engine(window))  # as every start does
    window.resize(*WINDOW_SIZE)
    window.show()
    QTest.qWaitForWindowExposed(window)
    watch = Stopwatch(window)
    watch.run(lambda: QTest.qWait(300))
    watch.record("Open and show", lambda: window.open(project))
    card = window.workspace.hierarchy
    tree = card.tree

    def index(label):
        return tree.nodes.index_of(tree.nodes.outline.by_label[label])

    def answer(text=""):
        dialog = QApplication.activeModalWidget()
        QTest.keyClicks(dialog.focusWidget(), text)
        QTest.keyClick(dialog, Qt.Key.Key_Return)

    def select(label):
        return lambda: tree.setCurrentIndex(index(label))

    watch.record("Expand", *(lambda g=g: tree.expand(index(g)) for g in ("A4****", "A49***", "A499**")))
    watch.record(
        "Search, a key at a time", *(lambda k=k: QTest.keyClicks(card.finder.box, k) for k in "A49999")
    )
    watch.record("Group", card.group.trigger, lambda: answer("Last"))
    assert tree.selected_nodes()[0].label == "Last"
    watch.record("Move", select("A00001"), card.move_to.trigger, lambda: answer("Last"))
    assert tree.selected_nodes()[0].parent.label == "Last"
    watch.record("Undo and redo", window.commands.undo.trigger, window.commands.redo.trigger)
    watch.record("Save, and save again", *[window.commands.save.trigger] * 2)
    assert "Last" in project.read_text(encoding="utf-8")
    watch.record("Reopen", lambda: window.open(project))
    card = window.workspace.hierarchy
    assert "Last" in card.tree.nodes.outline.by_label
    watch.record("Remove all groups", card.build_menu.flat.trigger)
    watch.record("Open a builder", card.build_menu.ordered.trigger)
    watch.run(QApplication.activeModalWidget().reject)
    return watch.phases


def measure():
    """Times are in seconds. `phases` has each step's time until done, and its longest freeze."""
    rows = [["code"], *([f"A{n:05}"] for n in range(LEAVES))]
    with tempfile.TemporaryDirectory() as folder:
        columns = {"code": {"role": "quasi", "hierarchy": {"mask": 4}}}
        phases = in_new_process(edit_tree, write_project(Path(folder), rows, columns, k=5))
    return {"tree_freeze": max(freeze for _done, freeze in phases.values()), "phases": phases}


if __name__ == "__main__":
    print(f"{'':<28}{'Until done':>11}{'Longest freeze':>16}")
    for phase, (done, freeze) in measure()["phases"].items():
        print(f"{phase:<28}{done * 1e3:>8.0f} ms{freeze * 1e3:>13.0f} ms")
