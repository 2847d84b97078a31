import time

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from workbench.core.errors import InputError
from workbench.gui.widgets.progress import run_and_wait


def test_a_job_that_is_waited_for_ends_fails_or_is_cancelled_with_escape(qtbot):
    def endless(task):
        while True:
            task.check()
            time.sleep(0.005)

    def failing(_task):
        raise InputError("full")

    qtbot.addWidget(parent := QWidget())
    assert run_and_wait(parent, "Writing…", lambda _task: time.sleep(0.15))
    with pytest.raises(InputError):
        run_and_wait(parent, "Writing…", failing)
    QTimer.singleShot(0, lambda: QTest.keyClick(QApplication.activeModalWidget(), Qt.Key.Key_Escape))
    assert not run_and_wait(parent, "Writing…", endless)
