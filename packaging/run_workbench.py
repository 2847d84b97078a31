"""`launch.py [ARGUMENT...]`: the window, a command, or the sample without a window."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import displays
import system_packages
from environment import ROOT, RUN_PINS, Environment
from processes import LaunchError, exit_code, hand_over, say

SAMPLE = ROOT / "resources" / "sample" / "patients.toml"


def run(arguments: Sequence[str]) -> int:
    environment = Environment()
    environment.prepare(RUN_PINS)
    # -P: a stray random.py in the caller's folder must not be imported.
    workbench = [environment.python, "-P", "-m", "workbench"]
    if not arguments and not displays.is_offered():
        return _anonymize_sample(workbench, "There is no display")
    if _opens_window(arguments) and displays.is_offered() and not _window_can_open(environment.python):
        reason = "Qt cannot open the display that DISPLAY, WAYLAND_DISPLAY or QT_QPA_PLATFORM names"
        if arguments:
            raise LaunchError(f"{reason}. Run this on a desktop or over ssh -X.")
        return _anonymize_sample(workbench, reason)
    return hand_over([*workbench, *(arguments or [str(SAMPLE)])])


def _opens_window(arguments: Sequence[str]) -> bool:
    if not arguments:
        return True
    if "--help" in arguments or "-h" in arguments:
        return False
    return arguments[0] == "check" or bool(Path(arguments[0]).suffix)


def _window_can_open(python: str) -> bool:
    needs = system_packages.missing()
    # Qt has the last word: on Wayland it does without the X libraries.
    if displays.qt_starts(python):
        if system_packages.FONT in needs:
            say(system_packages.advice([system_packages.FONT]))
        return True
    if any(need in system_packages.LIBRARIES for need in needs):
        raise LaunchError(system_packages.advice(needs))
    return False


def _anonymize_sample(workbench: Sequence[str], reason: str) -> int:
    say(f"{reason}, so the sample is anonymized here instead.\n")
    # Kept, because the result names the file.
    release = Path(tempfile.mkdtemp(prefix="workbench-sample-"), "patients-released.csv")
    status = subprocess.call([*workbench, "anonymize", str(SAMPLE), "-o", str(release)])
    say("\nTo get the window, run the same command on a desktop or over ssh -X.")
    if needs := system_packages.missing():
        say(system_packages.advice(needs))
    return exit_code(status)
