"""Uses the bundle as someone would who has no Python: from another folder, with an empty environment."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import displays
from freezing import SELF_TEST_FLAG
from processes import LaunchError, say

_SECONDS = 600


class User:
    def __init__(self, program: Path, home: Path, display: dict[str, str]) -> None:
        self._program, self._home = program, home
        homes = dict.fromkeys(("HOME", "USERPROFILE", "TEMP", "PATH"), str(home))
        # Windows starts nothing without it.
        system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self._variables = homes | system | display

    def run(self, line: str, language: str = "en") -> str:
        start = time.monotonic()
        try:
            done = subprocess.run(
                [str(self._program), *line.split()],
                cwd=self._home,
                env=self._variables | {"LANGUAGE": language},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise LaunchError(f"`workbench {line}` did not end in {_SECONDS} s.") from None
        if done.returncode:
            raise LaunchError(f"`workbench {line}` ended with code {done.returncode}:\n{done.stderr}")
        say(f"{time.monotonic() - start:6.1f} s  workbench {line}")
        return done.stdout

    def ask(self, line: str) -> dict[str, Any]:
        return dict(json.loads(self.run(f"{line} --json")))


def run(bundle: Path, home: Path) -> None:
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(bundle / "_internal" / "workbench" / "resources" / "sample", home)
    with ExitStack() as stack:
        display = stack.enter_context(displays.private_display()) if sys.platform == "linux" else {}
        if display is None:
            say("Xvfb does not start here, so the window is tried offscreen.")
            display = {"QT_QPA_PLATFORM": "offscreen"}
        program = bundle / ("workbench.exe" if sys.platform == "win32" else "workbench")
        _use(User(program, home, display), home)


def _use(user: User, home: Path) -> None:
    user.run(SELF_TEST_FLAG)
    _expect(user.run("--help") != user.run("--help", "fr"), "It does not speak French.")
    user.run("check --screenshot window.png")
    _expect((home / "window.png").read_bytes().startswith(b"\x89PNG"), "The screenshot is no PNG.")
    best = user.ask("anonymize patients.toml -o release.sav --report report.pdf")
    _expect((home / "report.pdf").read_bytes().startswith(b"%PDF"), "The report is no PDF.")
    _expect(user.ask("inspect release.sav")["rows"] == best["rows_out"], "The SPSS file lost rows.")
    # anjana takes ℓ or t, but not both.
    project = (home / "patients.toml").read_text(encoding="utf-8")
    (home / "greedy.toml").write_text(project.replace("\nt = ", "\n# t = "), encoding="utf-8")
    _expect(user.ask("anonymize greedy.toml -o greedy.xlsx --method greedy")["k"] >= 10, "k is not met.")
    user.run("audit greedy.xlsx --quasi sex --sensitive diagnosis --report audit.html")
    user.run("init patients.csv visits.csv -o study.toml --recipient contract")
    user.run("anonymize study.toml -o study.sqlite")
    _expect((home / "study.sqlite").read_bytes().startswith(b"SQLite"), "The linked release is no database.")
    user.run("init notes.csv -o notes.toml")
    user.run("anonymize notes.toml -o redacted.csv")
    _expect("[NAME]" in (home / "redacted.csv").read_text(encoding="utf-8"), "The notes are not redacted.")
    count = user.ask("dp count patients.toml --epsilon 1")
    _expect(abs(count["value"] - best["rows_in"]) < 100, "The noisy count is far from the true one.")
    user.run("dp synthesize patients.toml --column sex --column visits -o synthetic.parquet --epsilon 1")
    user.run("evaluate patients.toml --target sex")
    user.run("partners split-key job.csv --shares 3 --threshold 2 -o shares")


def _expect(holds: bool, fault: str) -> None:
    if not holds:
        raise LaunchError(fault)
