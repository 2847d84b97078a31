"""`releases.py` run by hand tries hundreds of projects."""

import pytest

from tests.robustness.releases import leaks_of

pytestmark = pytest.mark.slow


# With 8, a band of age in 40 rows. With 1 and 9, noise and shifted dates beside redacted notes.
@pytest.mark.parametrize("seed", [1, 8, 9])
def test_a_repaired_project_lets_out_no_leak(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert leaks_of(seed) == set()


def test_the_oracle_sees_what_a_blind_leak_check_lets_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("workbench.anonymize.leaks.proxy_search.relation", lambda *_, **__: None)
    assert leaks_of(15) == {("proxy", "band")}
