"""The one way to write a file: it takes its name whole, or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.errors import InputError
from workbench.translation import _


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Refuse a destination that cannot take a file, or that is one of `inputs` under any name."""
    try:
        if any(_same_file(path, source) for source in inputs):
            problem = _("{path} is one of this project's input files. Choose another name.")
        elif path.exists() and not path.is_file():
            problem = _("{path} is not an ordinary file. Give the name of a file to write.")
        elif not path.resolve().parent.is_dir():
            problem = _("The folder of {path} does not exist. Create it, or choose another.")
        elif path.exists() and not os.access(path, os.W_OK):
            problem = _("{path} is read-only. Choose another name.")
        else:
            return
    except OSError as error:
        raise _unwritable(path, error) from error
    except RuntimeError as error:  # how pathlib reports a loop of links
        raise _unwritable(path, OSError(errno.ELOOP, os.strerror(errno.ELOOP))) from error
    raise InputError(problem.format(path=path))


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Yield a private draft beside `path`, which replaces it only if the block succeeds."""
    check_target(path, inputs)
    target = path.resolve()
    draft = target.with_name(f".workbench-{secrets.token_hex(6)}.draft")
    try:
        # Created with the usual permissions only to learn them: reading the umask is not thread-safe.
        draft.touch(exist_ok=False)
        usual_mode = draft.stat().st_mode
        with suppress(OSError):  # some removable drives have no permissions
            draft.chmod(0o600)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        with suppress(OSError):
            if target.exists():
                shutil.copymode(target, draft)
            else:
                draft.chmod(usual_mode)
        draft.replace(target)
    except OSError as error:
        raise _unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def _same_file(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        _(
            "{path} cannot be written: {reason}. Nothing was changed. "
            "Free some space, close the file in other programs, or choose another folder."
        ).format(path=path, reason=error.strerror or type(error).__name__)
    )
