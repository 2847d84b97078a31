"""How the launcher reports, and starts other programs. Runs on Python 3.6."""

import os
import signal
import subprocess
import sys

_ANSWER_SECONDS = 60


class LaunchError(Exception):
    """Says what went wrong and how to mend it."""


def say(text: str) -> None:
    # Standard output belongs to `workbench`, whose --json must stay clean.
    print(text, file=sys.stderr, flush=True)


def ask(command: "list[str]") -> "str | None":
    """What a quick command prints, or None if it cannot run, fails or hangs."""
    try:
        output = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_ANSWER_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return output.decode(errors="replace").strip()


def run_aside(command: "list[str]", variables: "dict[str, str] | None" = None) -> bool:
    """Runs a set-up step that must leave the caller's standard input and output alone."""
    environment = {**os.environ, **(variables or {})}
    return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=2, env=environment) == 0


def hand_over(command: "list[str]") -> int:
    """Gives the terminal, the signals and the exit code to this command."""
    if os.name == "posix":
        os.execv(command[0], command)
    # On Windows, exec would return to the prompt while the command still runs.
    process = subprocess.Popen(command)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return process.wait()


def exit_code(status: int) -> int:
    """A process's status as a shell gives it, so that death by a signal stays a failure."""
    return 128 - status if status < 0 else status
