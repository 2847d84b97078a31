import pytest

from workbench.core.files.atomic import atomic_write
from workbench.core.tasks import NEVER, Cancelled, TaskContext, checkpoint, running


def test_a_subtask_reports_its_share_of_the_progress():
    task = TaskContext()
    step = task.subtask(0.5, 1).subtask(0, 0.5)
    step.check(0.5)
    assert task.progress == 0.625
    step.check()
    assert task.progress == 0.625


def test_a_subtask_is_cancelled_with_its_task():
    task = TaskContext()
    step = task.subtask(0, 1)
    task.cancel()
    with pytest.raises(Cancelled):
        step.check()


@pytest.mark.parametrize("check", [checkpoint, NEVER.check, NEVER.subtask(0, 1).check])
def test_code_without_a_context_stops_with_its_job_until_a_file_has_changed(check, tmp_path):
    task = TaskContext()
    task.cancel()
    with running(task):
        with pytest.raises(Cancelled):
            check()
        with atomic_write(tmp_path / "done"):
            pass
        check()
    check()
