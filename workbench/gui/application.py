"""Starting Qt, loading the engine after the first paint, and the hook for unforeseen exceptions."""

import builtins
import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer, QEvent, QEventLoop, QObject, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication, QWidget

from workbench.core.errors import InputError, UnmetError
from workbench.core.files.app_folders import data_folder
from workbench.core.files.atomic import atomic_write, check_target
from workbench.core.i18n.translation import _
from workbench.core.resources import resource_path, sample_project
from workbench.gui.jobs import JobRunner, as_notice, cancel_jobs, jobs_running
from workbench.gui.main_window import MainWindow
from workbench.gui.shell.language_menu import translate_qt

if TYPE_CHECKING:
    from workbench.anonymize.result import AnonymizationResult

# A window that starts minimised is never painted, so the start goes on after this long anyway.
_TIMEOUT_MILLISECONDS = 1500

# Imported one at a time, each building on those before it, so that no step freezes the window.
_MODULES = (
    "numpy",
    "pyarrow",
    "pyarrow.compute",
    "pandas",
    "pyqtgraph",
    "workbench.gui.shell.files.opening",
    "workbench.gui.workspaces.release.view",
)
_COLLECT_MILLISECONDS = 500
_CHECK_SECONDS = 120


class FirstPaint(QObject):
    """Calls `then` once, when the window is on the screen."""

    def __init__(self, window: QWidget, then: Callable[[], None]) -> None:
        super().__init__(window)
        self._window, self._then = window, then
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._continue)
        self._timer.start(_TIMEOUT_MILLISECONDS)
        window.installEventFilter(self)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._timer.start(0)
        return False

    def _continue(self) -> None:
        self._window.removeEventFilter(self)
        self._then()


def preload_modules() -> Iterator[None]:
    """Runs on the window's thread: pyqtgraph makes Qt objects, and two importing threads may deadlock."""
    for module in _MODULES:
        import_module(module)
        yield


def start_application() -> QApplication:
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["workbench"])
    application.setApplicationName("anonymization-workbench")
    # Wayland finds the icon through the desktop entry of this name.
    application.setDesktopFileName("anonymization-workbench")
    application.setWindowIcon(QIcon(str(resource_path("icons", "workbench.svg"))))
    application.setStyle("Fusion")
    translate_qt(application)
    # Qt calls into Python hundreds of times a frame, and each call may wait this long for the GIL.
    sys.setswitchinterval(0.0005)
    # PySide's import hook reads the source of every new module, for features that the workbench never uses.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)
    if gc.isenabled():
        # Automatic garbage collection may run on a worker thread, and destroy a Qt object there.
        gc.disable()
        gc.freeze()
        collector = QTimer(application, interval=_COLLECT_MILLISECONDS)
        collector.timeout.connect(_collect_garbage)
        collector.start()
    return application


def run_window(file: Path | None, workspace: int = 0, beside: Path | None = None) -> int:
    application = start_application()
    window = _show_window(data_folder())
    signal.signal(signal.SIGINT, lambda *_signal: window.close())
    # SIGTERM exits without asking, and leaves the recovery copy on disk.
    signal.signal(signal.SIGTERM, lambda number, _frame: application.exit(128 + number))
    FirstPaint(window, lambda: _after_first_paint(window, file, workspace, beside))
    code = application.exec()
    cancel_jobs(window)
    return code


def check_window(screenshot: Path | None) -> "AnonymizationResult":
    if screenshot:
        check_target(screenshot, ())
        if screenshot.suffix.lower() != ".png":
            raise InputError(
                _("{path}: a screenshot is written as PNG. End its name in .png.").format(path=screenshot)
            )
    application = start_application()
    window = _show_window()
    window.open(sample_project())
    deadline = time.monotonic() + _CHECK_SECONDS
    while jobs_running(window) and time.monotonic() < deadline:
        application.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    application.processEvents()
    try:
        workspace = window.workspace
        result = workspace.live.result if workspace else None
        if result is None or window.message.isVisible():
            bar = window.message if window.message.isVisible() or workspace is None else workspace.verdict
            raise UnmetError(
                _("The window did not show the sample's release. {why}").format(why=bar.label.text())
            )
        if screenshot:
            picture = QBuffer()
            window.grab().save(picture, "PNG")
            with atomic_write(screenshot) as temp_path:
                temp_path.write_bytes(picture.data().data())
        return result
    finally:
        window.close()


def _show_window(state_folder: Path | None = None) -> MainWindow:
    window = MainWindow(state_folder)

    def surface(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        window.message.show_notice(as_notice(error))

    sys.excepthook = surface
    window.layout_saver.show_window()
    return window


def load_engine(window: MainWindow) -> Iterator[None]:
    for _module in preload_modules():
        if window.workspace is None:
            # Modules are never freed, and scanning them would slow every garbage collection.
            gc.freeze()
        yield


def _after_first_paint(window: MainWindow, file: Path | None, workspace: int, beside: Path | None) -> None:
    def steps() -> Iterator[None]:
        yield from load_engine(window)
        if file:
            window.open(file)
        if workspace:
            window.commands.workspaces.setCurrentIndex(workspace)
        if beside:
            window.in_view.open(beside)
        if not (file or workspace or beside):
            window.return_to_last_workspace()

    JobRunner(window).run_incrementally(steps())


def _collect_garbage() -> None:
    due = [
        generation for generation in range(3) if gc.get_count()[generation] > gc.get_threshold()[generation]
    ]
    if due:
        gc.collect(due[-1])
