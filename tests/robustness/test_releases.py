"""`releases.py` run by hand tries hundreds of projects."""

import pytest

from tests.robustness.releases import leaks_of

pytestmark = pytest.mark.slow


# With 8, a band of age in 40 rows. With 1 and 9, noise and shifted dates beside redacted notes.
@pytest.mark.parametrize("seed", [1, 8, 9])
def test_a_repaired_project_lets_out_no_leak(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert leaks_of(seed) == set()
