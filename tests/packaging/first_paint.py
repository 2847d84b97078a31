"""Runs `workbench ARGUMENT...`, and prints a line of JSON at the window's first paint and once it is idle."""

import json
import sys
import time

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

from workbench.cli.main import run

_POLL_MILLISECONDS = 20


class Watcher(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint and isinstance(watched, QMainWindow):
            QApplication.instance().removeEventFilter(self)
            tell(modules=sorted(sys.modules))
            self.await_rest(watched)
        return False

    def await_rest(self, window):
        from workbench.gui.jobs import jobs_running

        if "pyqtgraph" in sys.modules and not jobs_running(window):
            tell(released=window.release.result is not None, modules=sorted(sys.modules))
            window.close()
        else:
            QTimer.singleShot(_POLL_MILLISECONDS, lambda: self.await_rest(window))


def tell(**facts):
    print(json.dumps({"time": time.time(), "cpu": time.process_time(), **facts}), flush=True)


if __name__ == "__main__":
    application, watcher = QApplication(["workbench"]), Watcher()
    application.installEventFilter(watcher)
    sys.exit(run(sys.argv[1:]))
