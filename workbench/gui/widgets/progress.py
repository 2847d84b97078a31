"""A bar that shows how far a background job has got, and a dialog for a job that must be waited for."""

from collections.abc import Callable
from concurrent.futures import wait

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from workbench.core.i18n.translation import _
from workbench.core.tasks import Cancelled, TaskContext
from workbench.gui.jobs import JobRunner, on_a_worker

_STEPS = 1000
_UNANNOUNCED_SECONDS = 0.1


class ProgressBar(QProgressBar):
    """Polls `jobs` while it is visible. For a job that reports no progress, it only shows activity."""

    def __init__(self, width: int, jobs: JobRunner | None = None) -> None:
        super().__init__(textVisible=False)
        self.jobs = jobs
        self.setFixedSize(width, 12)
        self.setAccessibleName(_("Progress"))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._poll)

    def showEvent(self, event: QShowEvent) -> None:
        self._poll()
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()

    def _poll(self) -> None:
        share = self.jobs.progress if self.jobs else None
        self.setMaximum(0 if share is None else _STEPS)
        self.setValue(round((share or 0) * _STEPS))


def run_and_wait(parent: QWidget, text: str, work: Callable[[TaskContext], object]) -> bool:
    """Whether the work was done, and not cancelled. For a caller that needs to know before it returns."""
    future = on_a_worker(work, task := TaskContext())
    if not wait([future], _UNANNOUNCED_SECONDS).done:
        dialog = QProgressDialog(text, _("Cancel"), 0, 0, parent)
        dialog.setWindowTitle(_("Anonymization Workbench"))
        timer = QTimer(dialog, interval=20)
        timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
        timer.start()
        dialog.exec()
        timer.stop()
        dialog.deleteLater()
        task.cancel()
    try:
        future.result()
    except Cancelled:
        return False
    return True
