"""A search that takes long shows its best so far, which is never taken for its result."""

import numpy as np
import pytest

from tests.support import read_rows, write_project
from workbench.gui.jobs import jobs_running

pytestmark = pytest.mark.slow

_COLUMNS = [f"q{number}" for number in range(20)]


@pytest.fixture
def searching(user, tmp_path, qtbot):
    """Far more choices of levels than can be ruled out within the time limit."""
    rows = np.random.default_rng(1).geometric(0.25, (3000, len(_COLUMNS))) % 16
    columns = {name: {"role": "quasi", "hierarchy": {"intervals": [2, 4]}} for name in _COLUMNS}
    project = write_project(tmp_path, [_COLUMNS, *rows.tolist()], columns, k=5, max_suppression_percent=5)
    user.window.open(project)
    qtbot.waitUntil(lambda: bool(user.space and user.space.live.interim), timeout=30_000)
    qtbot.waitUntil(user.space.verdict.stop.isVisible)
    return user


def test_the_best_so_far_is_exported_only_after_a_stop(searching, tmp_path, qtbot):
    user = searching
    assert "best so far, still searching" in user.verdict
    assert user.space.live.result is None and user.space.verdict.progress.isVisible()
    user.window.commands.main_button.click()
    assert "Stop it first" in user.message
    user.click(user.window.message.buttons[0])
    assert "search cut short, not proven best" in user.verdict
    assert not user.message and not user.space.verdict.stop.isVisible()
    user.export(tmp_path / "out.csv")
    assert len(read_rows(tmp_path / "out.csv")) == user.space.live.result.rows_out + 1


def test_a_change_drops_the_best_so_far(searching, qtbot):
    user, live = searching, searching.space.live
    user.space.thresholds.sliders["k"].box.setValue(6)
    assert live.interim is None and not user.can_export
    qtbot.waitUntil(lambda: live.interim is not None, timeout=30_000)
    assert live.interim.settings.privacy.k == 6
    user.space.verdict.stop.click()
    qtbot.waitUntil(lambda: not jobs_running(user.window), timeout=30_000)
    assert live.result.settings.privacy.k == 6 and not live.result.recoding.optimal
