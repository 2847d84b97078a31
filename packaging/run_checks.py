"""`launch.py test`: the linter, the type checker, the import contracts and the tests."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import displays
import system_packages
from environment import ROOT, TEST_PINS, Environment
from processes import exit_code, say

# A desktop's own settings would change the sizes that the window tests see.
_DESKTOP_VARIABLES = (
    "WAYLAND_DISPLAY",
    "QT_FONT_DPI",
    "QT_QPA_PLATFORMTHEME",
    "QT_SCALE_FACTOR",
    "QT_SCREEN_SCALE_FACTORS",
    "QT_STYLE_OVERRIDE",
)
# Each worker has one core, for which a library's idle threads would only compete.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
# Elsewhere the workers would share one screen, and their windows would take the focus from each other.
_ALL_CORES = ("-n", "auto", "--maxprocesses", "4", "--dist", "worksteal") if sys.platform == "linux" else ()
# A dialog that nobody answers would otherwise hold the run for ever, and not say where.
_NO_HANG = ("-o", "faulthandler_timeout=150", "-o", "faulthandler_exit_on_timeout=true")
_IN_MEMORY, _ROOM_BYTES = Path("/dev/shm"), 8 * 10**9

QUICK, STATIC = "--quick", "--static"


def run(arguments: Sequence[str]) -> int:
    # Unwind when told to stop, so that neither Xvfb nor pytest is left running.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(exit_code(-number)))
    # Python compiles what is imported, once, which is far less than all that pip installs.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    environment = Environment()
    with ThreadPoolExecutor(1) as aside:
        needs = [] if STATIC in arguments else system_packages.missing_for_tests()
        installed = aside.submit(system_packages.install_if_root, needs)
        environment.prepare(TEST_PINS, byte_compile=False)
        installed.result()
    return check(environment.python, arguments)


def check(python: str, arguments: Sequence[str]) -> int:
    """Runs every step even after a failure, so that one run shows all there is to mend."""
    steps = {
        "ruff check": [python, "-m", "ruff", "check", "."],
        "ruff format": [python, "-m", "ruff", "format", "--check", "."],
        "mypy": [python, "-m", "mypy"],
        "lint-imports": [str(Path(python).with_name("lint-imports"))],
    }
    if QUICK in arguments:
        steps = {}
    # These use one core, so they run beside the tests and are heard afterwards.
    with ThreadPoolExecutor(1) as aside:
        results = aside.map(_quietly, steps.values())
        codes = {} if STATIC in arguments else {"pytest": _run_tests(python, arguments)}
        for name, (code, output) in zip(steps, results, strict=True):
            say(f"\n== {name}\n{output}")
            codes[name] = code
    failed = [f"{name} (exit code {code})" for name, code in codes.items() if code]
    say(f"\nFailed: {', '.join(failed)}." if failed else "\nAll checks passed.")
    return codes.get("pytest") or int(bool(failed))


def _run_tests(python: str, arguments: Sequence[str]) -> int:
    chosen = ("-m", "not slow") if QUICK in arguments else ()
    given = [argument for argument in arguments if argument != QUICK]
    with _test_variables() as variables:
        say("\n== pytest")
        tests = [python, "-m", "pytest", *chosen, *(given or (*_ALL_CORES, *_NO_HANG))]
        return exit_code(subprocess.call(tests, cwd=ROOT, env=variables))


def _quietly(command: Sequence[str]) -> tuple[int, str]:
    """A command's exit code, and all that it printed."""
    with tempfile.TemporaryFile() as output:
        status = subprocess.call(command, cwd=ROOT, stdout=output, stderr=subprocess.STDOUT)
        output.seek(0)
        return exit_code(status), output.read().decode(errors="replace").rstrip()


def _is_roomy(folder: Path) -> bool:
    """A container's is mostly small, and may not let the programs that some tests write run."""
    if sys.platform != "linux" or not os.access(folder, os.W_OK):
        return False
    drive = os.statvfs(folder)
    return drive.f_bavail * drive.f_frsize >= _ROOM_BYTES and not drive.f_flag & os.ST_NOEXEC


@contextmanager
def _test_variables() -> Iterator[dict[str, str]]:
    variables = {name: value for name, value in os.environ.items() if name not in _DESKTOP_VARIABLES}
    variables |= _ONE_THREAD
    with ExitStack() as stack:
        if sys.platform == "linux":
            if _is_roomy(_IN_MEMORY):
                # The tests flush many thousands of small files, and would wait for the disk at each.
                folder = stack.enter_context(tempfile.TemporaryDirectory(dir=_IN_MEMORY))
                variables["PYTEST_DEBUG_TEMPROOT"] = folder
            needs = system_packages.missing(with_xvfb=True)
            if needs:
                say(system_packages.advice(needs))
            possible = set(needs) <= {system_packages.FONT}
            display = stack.enter_context(displays.private_display()) if possible else None
            if display is None:
                say("Qt cannot run on Xvfb here. The window tests run offscreen, which hides some crashes.")
                variables.pop("DISPLAY", None)
            variables |= display or {"QT_QPA_PLATFORM": "offscreen"}
        yield variables
