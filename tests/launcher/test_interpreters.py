"""Finding a supported Python."""

import ast
import sys

import pytest

import interpreters
import launch
from environment import ROOT


def offer(monkeypatch, verdicts):
    monkeypatch.setattr(interpreters, "running_one_suits", lambda: False)
    monkeypatch.setattr(interpreters, "candidates", lambda: list(verdicts))
    monkeypatch.setattr(interpreters, "verdict", verdicts.get)


def test_candidates_are_judged_by_running_them(tmp_path):
    assert interpreters.verdict(sys.executable) != interpreters.UNSUPPORTED
    assert interpreters.verdict(str(tmp_path / "absent")) == interpreters.UNSUPPORTED


def test_pyenv_versions_are_found_without_their_shims(tmp_path, monkeypatch):
    python = tmp_path / "versions/3.11.9/bin/python"
    python.parent.mkdir(parents=True)
    python.touch()
    monkeypatch.setenv("PYENV_ROOT", str(tmp_path))
    assert str(python) in interpreters.candidates()


def test_the_first_python_that_suits_takes_over(monkeypatch):
    offer(monkeypatch, {"a": interpreters.UNSUPPORTED, "b": interpreters.NO_VENV, "c": interpreters.SUITS})
    monkeypatch.setattr(launch, "hand_over", lambda command: command)
    assert launch.main(["test", "-x"]) == ["c", launch.__file__, "test", "-x"]


@pytest.mark.parametrize(
    ("verdict", "advice"),
    [(interpreters.UNSUPPORTED, "3.11 or 3.12"), (interpreters.NO_VENV, "install python3.11-venv")],
)
def test_without_one_the_message_says_how_to_get_it(monkeypatch, capsys, verdict, advice):
    offer(monkeypatch, {"python3.11": verdict})
    assert launch.main([]) == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize("name", ["launch", "interpreters", "processes"])
def test_the_first_modules_parse_on_an_old_python(name):
    ast.parse((ROOT / "packaging" / f"{name}.py").read_bytes(), feature_version=(3, 6))
