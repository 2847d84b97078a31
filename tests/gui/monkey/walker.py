"""A seeded random walk through the window. The seed fixes its luck, but not when each job ends."""

import contextlib
import faulthandler
import sys
import time
import traceback
from collections import Counter, deque
from random import Random

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication, QDialog

from tests.gui.monkey import faults, invariants, memory
from tests.gui.monkey.answering import Answerer, waiting_for_an_answer
from tests.gui.monkey.files import Files
from tests.gui.monkey.gestures import choose, usable
from tests.gui.monkey.moves import next_move
from workbench.gui.jobs import cancel_jobs, jobs_running
from workbench.gui.main_window import MainWindow
from workbench.gui.shell.appearance import SYSTEM
from workbench.gui.shell.layout_saver import WINDOW_SIZE
from workbench.gui.workspaces.audit.page import AuditPage
from workbench.project.settings.settings import RecodingMethod

HANG_SECONDS = 150
PAUSES_MILLISECONDS = 0, 0, 0, 1, 4, 15
SAMPLE_EVERY = 250


class Walk:
    def __init__(self, seed, folder, *, brisk, only_release=False, tell=lambda _line: None):
        """A `brisk` walk never waits for long work, such as training. `tell` gets each action beforehand."""
        self.seed, self.brisk, self.only_release, self._tell = seed, brisk, only_release, tell
        self.random = Random(seed)
        self.files = Files(folder, self.random)
        self.counts, self.failures, self.samples, self.exports = Counter(), [], [], []
        self.window, self.may_close = None, True
        self._trail, self._faults = deque(maxlen=25), []

    @property
    def busy(self):
        return jobs_running(self.window)

    def note(self, words):
        self._trail.append(words)
        self._tell(words)

    def run(self, actions):
        """In one event loop, as the program runs: each `yield` gives it that many milliseconds."""
        loop, steps = QEventLoop(), self._steps(actions)
        level = loop.thread().loopLevel() + 1

        def advance():
            pause = None
            try:
                # No user can act between a dialog's closing and the end of its own loop.
                pause = next(steps, None) if loop.thread().loopLevel() == level else 3
            finally:
                loop.quit() if pause is None else QTimer.singleShot(pause, loop, advance)

        with contextlib.chdir(self.files.folder), faults.listening(self._faults):
            QTimer.singleShot(0, loop, advance)
            loop.exec()
        faulthandler.cancel_dump_traceback_later()
        self.failures += self._faults

    def close_window(self):
        if self.window.close():
            self.counts["windows closed in mid-job"] += 1
            self._new_window()

    def _new_window(self):
        if self.window:
            self.window.deleteLater()
        self.window = MainWindow(self.files.folder / "memory")
        self.window.resize(*WINDOW_SIZE)
        self.window.show()
        self.window.activateWindow()

    def _steps(self, actions):
        answerer = Answerer(self)
        self._new_window()
        for step in range(1, actions + 1):
            # One window lasts the second half, since closing it would hide what it leaks.
            self.may_close = step < actions / 2
            try:
                yield from self._step(step, last=step == actions)
            except Exception:
                self._faults.append(traceback.format_exc())
            if self._faults:
                self._fail(step)
                if self.brisk:
                    break
                yield from self._abandon_window()
                self._new_window()
        yield from self._abandon_window()
        # The palette is the whole application's.
        self.window.appearance.choices[SYSTEM].trigger()
        for part in (self.window, answerer):
            part.deleteLater()
        yield 1
        if grown := memory.growth(self.samples):
            self.failures.append(f"Seed {self.seed}: memory does not level off: {grown}")

    def _step(self, step, last):
        # Only this can end a hang of the window's own thread.
        faulthandler.dump_traceback_later(2 * HANG_SECONDS, exit=True, file=sys.__stderr__)
        # A dialog is disabled with its workspace while a file is read, and then goes with it.
        yield from self._until(lambda: (modal := QApplication.activeModalWidget()) is None or usable(modal))
        words, deed = next_move(self)
        busy, place = self.busy, type(self.window.in_view).__name__
        self.note(f"{step} {place}{' (busy)' * busy}: {words}")
        self.counts.update({"actions": 1, "while a job ran": int(busy), place: 1})
        deed()
        invariants.check_in_passing(self.window)
        yield self.random.choice(PAUSES_MILLISECONDS)
        yield from self._until(lambda: not waiting_for_an_answer())
        invariants.check_in_passing(self.window)
        sampled, command_state = step % SAMPLE_EVERY == 0, self.window.in_view.command_state()
        # While a file is read there is little to do but cancel.
        # An export needs a release, so a walk that is after exports mostly waits for one.
        waits = command_state.reading or self.only_release
        if last or sampled or self.random.random() < (0.6 if waits else 0.2):
            yield from self._rest(patient=last or sampled)
        if sampled:
            self.samples.append(memory.held(self.window))
            self._tell(f"# {step}: {self.samples[-1]}")

    def _rest(self, patient):
        window = self.window
        if self.brisk or not patient:
            self._leave_anjana()
        compared = window.in_view is window.release or isinstance(window.in_view, AuditPage)
        give_up = time.monotonic() + (1.5 if compared else 0.15)
        impatient = self.brisk or not patient
        yield from self._until(lambda: self._at_rest() or (impatient and time.monotonic() > give_up))
        if self._at_rest() and not (impatient and self._anjana_chosen()):
            self.counts["compared with a fresh result"] += invariants.check_at_rest(window)
            while self.exports:
                if (export := self.exports.pop()).path.exists():
                    self.counts["exports read back"] += 1
                    export.check()

    def _at_rest(self):
        return not (self.busy or waiting_for_an_answer())

    def _anjana_chosen(self):
        return (
            self.window.workspace and self.window.workspace.document.settings.method is RecodingMethod.GREEDY
        )

    def _leave_anjana(self):
        """Its process takes seconds to start, so the walk mostly changes its mind in mid-search."""
        if self._anjana_chosen() and not QApplication.activeModalWidget():
            thresholds = getattr(self.window.workspace, "thresholds", None)
            if thresholds and usable(thresholds.method):
                self.note("  back to the first method")
                choose(thresholds.method, 0)

    def _until(self, condition):
        deadline = time.monotonic() + HANG_SECONDS
        while not condition():
            assert time.monotonic() < deadline, "a job or a question never ends"
            yield 3

    def _fail(self, step):
        lines = [f"Seed {self.seed} failed at action {step}, after:", *self._trail, self._faults[0]]
        self.failures.append("\n".join(lines))
        self._tell(f"! {self.failures[-1]}")
        self.exports.clear()
        self._faults.clear()

    def _abandon_window(self):
        yield from self._until(lambda: not waiting_for_an_answer())
        for dialog in self.window.findChildren(QDialog):
            dialog.reject()
        self.window.manual.close()
        self.window.hide()
        cancel_jobs(self.window)
        yield from self._until(self._at_rest)
