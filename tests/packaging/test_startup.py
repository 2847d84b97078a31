"""What the first paint does without. tests/benchmarks/startup.py has the times."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import REPOSITORY
from workbench.core.resources import sample_project

pytestmark = pytest.mark.slow

HEAVY = {
    *("numpy", "pandas", "pyarrow", "scipy", "pyqtgraph", "reportlab", "openpyxl", "pyreadstat", "anjana"),
    *("pycanon", "opendp", "dp_accounting", "sklearn", "fairlearn", "tenseal", "private_set_intersection"),
}


def test_the_window_shows_before_the_engine_loads_and_then_opens_its_file(tmp_path):
    variables = {
        "QT_QPA_PLATFORM": "offscreen",
        "XDG_DATA_HOME": str(tmp_path),
        "PYTHONPATH": str(REPOSITORY),
    }
    command = [sys.executable, "-P", Path(__file__).with_name("first_paint.py"), sample_project()]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    painted, idle = map(json.loads, done.stdout.splitlines())
    assert not HEAVY.intersection(painted["modules"]), "Import it where it is first needed."
    pages = [name for name in painted["modules"] if name.endswith(".page")]
    assert pages == ["workbench.gui.shell.page", "workbench.gui.workspaces.release.page"]
    assert idle["released"]
    assert HEAVY.intersection(idle["modules"]) == {"numpy", "pandas", "pyarrow", "pyqtgraph"}
    assert "workbench.anonymize.export" not in idle["modules"]
