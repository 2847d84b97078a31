"""Errors that a user can put right, and helpers to word them."""

import difflib
import errno
import os
import traceback
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Fix, Notice, Severity

Choice = TypeVar("Choice", bound=StrEnum)


class WorkbenchError(Exception):
    """An error that the user can mend. Its message, the only public part, names the cause and the fix."""

    def __init__(self, message: str, *fixes: Fix, in_project: str = "") -> None:
        self._notice = Notice(message, Severity.ERROR, fixes, in_project)
        super().__init__(self._notice.full_text)
        self.fixes = fixes

    def notice(self) -> Notice:
        return self._notice

    def figures(self) -> dict[str, Any]:
        """The extra JSON keys that a command prints beside `error`."""
        return {}


class InputError(WorkbenchError):
    """A file, setting or argument is wrong."""


class UnmetError(WorkbenchError):
    """The input is valid, but the thresholds or the budget cannot be met."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    by_folded = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    if nearest:
        return _("Did you mean {name}?").format(name=quoted(by_folded[nearest[0]]))
    return _("Choose from {names}.").format(names=listing(map(quoted, by_folded.values()), most=12))


def parse_enum(options: type[Choice], name: str, value: object) -> Choice:
    for option in options:
        if option == value:
            return option
    problem = _("{name} cannot be {value}.").format(name=name, value=quoted(str(value)))
    raise InputError(f"{problem} {suggestion(str(value), options)}")


def wrong_kind(key: str, value: object, expected: str) -> InputError:
    message = _("{key} must be {expected}, not {value}.")
    return InputError(message.format(key=key, expected=expected, value=quoted(str(value))))


def reason(error: OSError) -> str:
    """Why a file operation failed. Python words it in English, so the usual reasons are translated here."""
    usual: dict[int | None, str] = {
        errno.EACCES: _("Permission denied"),
        errno.EPERM: _("Operation not permitted"),
        errno.ENOENT: _("No such file or directory"),
        errno.EEXIST: _("File exists"),
        errno.EISDIR: _("Is a directory"),
        errno.ENOTDIR: _("Not a directory"),
        errno.ENOSPC: _("No space left on device"),
        errno.EROFS: _("Read-only file system"),
        errno.ENAMETOOLONG: _("File name too long"),
        errno.ELOOP: _("Too many levels of symbolic links"),
        errno.EIO: _("Input/output error"),
    }
    return usual.get(error.errno) or error.strerror or type(error).__name__


def unreadable(path: Path, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        message = _("{path} does not exist. Check its name and its folder.")
    elif os.path.isdir(path):
        message = _("{path} is a folder. Choose a file.")
    else:
        message = _("{path} cannot be read: {reason}. Check its permissions, or work on a copy.")
    return InputError(message.format(path=path, reason=reason(error)))


def refuse_later_format(file: Path | str, version: int | str, ours: int) -> None:
    """Refuse a file from a newer workbench. A `version` that is no number is for the caller to report."""
    digits = str(version)[:9]
    if digits.isascii() and digits.isdigit() and int(digits) > ours:
        message = _("{file} has format {theirs}, and this version reads up to {ours}. Use a newer workbench.")
        raise InputError(message.format(file=file, theirs=digits, ours=ours))


def describe_fault(error: BaseException) -> str:
    """Describe a bug in the program without the exception's message, which may quote a cell."""
    if isinstance(error, MemoryError):
        return _("The computer ran out of memory. Close other programs, or use fewer rows or columns.")
    place = "?"
    for frame, line in traceback.walk_tb(error.__traceback__):
        # Frames are recognised by module name, since a bundle's code has no full path.
        if frame.f_globals.get("__name__", "").startswith("workbench."):
            place = f"{Path(frame.f_code.co_filename).name}:{line}"
    return _(
        "The workbench hit a fault of its own ({kind} at {place}). Please report it with this message."
    ).format(kind=type(error).__name__, place=place)
