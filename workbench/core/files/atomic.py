"""Atomic writes: a file is written under a temporary name, and takes its own only when it is complete."""

import errno
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from workbench.core.errors import InputError, reason
from workbench.core.files.temp import TempFile, remove_abandoned, temp_name_beside
from workbench.core.i18n.translation import _
from workbench.core.tasks import end_checkpoints

# The first bytes of the files that cannot be made again. Every write checks that it replaces none of them.
KEY_MARK, LOOKUP_MARK, LEDGER_MARK = "workbench-key", "workbench-lookup", "workbench-ledger"
RECORD_MARK = "workbench-exports"

# The characters of a name that are kept when a file is set aside, so that the added suffix still fits.
_LONGEST_NAME = 55


class WriteMode(Enum):
    """Who may read a new file, and what it may overwrite. All but ORDINARY create it with mode 0600."""

    # Takes the usual permissions, and overwrites anything but a key, a look-up table, a ledger or a record.
    ORDINARY = auto()
    # Overwrites what ORDINARY does.
    PRIVATE = auto()
    # As PRIVATE, but also allowed on a drive that has no permissions.
    GUARDED = auto()
    # May also overwrite a look-up table. The caller checks first that the old one is no longer needed.
    LOOKUP = auto()
    # May also overwrite a ledger. Allowed on a drive that has no permissions.
    LEDGER = auto()
    # As GUARDED, but may also overwrite a record of exports. It takes its name before the files it tells of.
    RECORD = auto()
    # Never overwrites.
    KEY = auto()
    # As KEY, but also allowed on a drive that has no permissions.
    COPY = auto()


_NEEDING_PERMISSIONS = (WriteMode.PRIVATE, WriteMode.LOOKUP, WriteMode.KEY)
_NEVER_REPLACING = (WriteMode.KEY, WriteMode.COPY)


def check_target(path: Path, inputs: Iterable[Path], kind: WriteMode = WriteMode.ORDINARY) -> None:
    """Refuse a destination that cannot take a file, that holds a secret, or that is one of `inputs`."""
    try:
        # Raises for a loop of links or a forbidden folder, which pathlib lets pass in later Pythons.
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
        if any(_same_file(path, source) for source in inputs):
            problem = _("{path} is one of this project's input files. Choose another name.")
        elif path.exists() and not path.is_file():
            problem = _("{path} is not an ordinary file. Give the name of a file to write.")
        elif not path.resolve().parent.is_dir():
            problem = _("The folder of {path} does not exist. Create it, or choose another.")
        elif not os.access(path.resolve().parent, os.W_OK):
            problem = _("The folder of {path} is read-only. Choose another.")
        elif not path.exists():
            return
        # The suffix identifies a key that is too damaged to begin with its mark.
        elif kind is WriteMode.KEY or path.resolve().suffix.lower() == ".key" or _begins(path, KEY_MARK):
            problem = _("{path} is a key, which is never written over. Choose another name.")
        elif kind is not WriteMode.LOOKUP and _begins(path, LOOKUP_MARK):
            problem = _("{path} is the look-up table of a release. Choose another name.")
        elif kind is not WriteMode.LEDGER and (
            path.resolve().suffix.lower() == ".ledger" or _begins(path, LEDGER_MARK)
        ):
            problem = _("{path} is a ledger, which is never written over. Choose another name.")
        elif kind is not WriteMode.RECORD and _begins(path, RECORD_MARK):
            problem = _("{path} is a record of exports, which is never written over. Choose another name.")
        elif not os.access(path, os.W_OK):
            problem = _("{path} is read-only. Choose another name.")
        else:
            return
    except OSError as error:
        raise _unwritable(path, error) from error
    except RuntimeError as error:  # how pathlib reports a loop of links
        raise _unwritable(path, OSError(errno.ELOOP, os.strerror(errno.ELOOP))) from error
    raise InputError(problem.format(path=path))


def make_private_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        message = _("The folder {path} cannot be made: {reason}. Check its permissions.")
        raise InputError(message.format(path=folder, reason=reason(error))) from error


def open_to_others(path: Path) -> bool:
    """Whether anyone but the owner may open the file. Always False on Windows, whose ACLs are not read."""
    return os.name != "nt" and bool(path.stat().st_mode & 0o077)


class _PendingFile(TempFile):
    def __init__(self, target: Path, kind: WriteMode) -> None:
        super().__init__(target)
        self.kind = kind


class FileBatch:
    """Files that are committed together, or not at all. Get one from `atomic_batch`."""

    def __init__(self) -> None:
        self._files: list[_PendingFile] = []
        self._current = Path()
        self._held = ExitStack()

    def hold(self, lock: AbstractContextManager[None]) -> None:
        """Takes a lock, and keeps it until the batch is committed or given up."""
        self._held.enter_context(lock)

    def add(self, path: Path, inputs: Iterable[Path] = (), kind: WriteMode = WriteMode.ORDINARY) -> Path:
        """Create the private temporary file that will become `path`, and return where to write it."""
        check_target(path, inputs, kind)
        self._current = path
        target = path.resolve()
        remove_abandoned(target.parent)
        self._files.append(file := _PendingFile(target, kind))
        if kind in _NEEDING_PERMISSIONS and open_to_others(file.path):
            message = _("The drive of {path} cannot keep a file to its owner alone. Choose another drive.")
            raise InputError(message.format(path=path))
        return file.path

    def _commit(self) -> None:
        """Old versions are set aside first, so that a power cut never mixes new files with old ones."""
        for file in self._files:
            self._current = file.target
            _finish(file)
        end_checkpoints()
        keys = [file for file in self._files if file.kind in _NEVER_REPLACING]
        others = [file for file in self._files if file.kind not in _NEVER_REPLACING]
        others.sort(key=lambda file: file.kind is not WriteMode.RECORD)
        set_aside: dict[Path, Path] = {}
        placed: list[Path] = []
        try:
            for file in keys:
                self._current = file.target
                file.place_new()
                placed.append(file.target)
            for file in reversed(others if others[1:] else []):
                self._current = file.target
                if file.target.exists():
                    set_aside[file.target] = file.target.replace(_aside(file.target))
            for file in others:
                self._current = file.target
                file.place()
                # A lone file was not set aside, so to undo it would leave neither version.
                if others[1:]:
                    placed.append(file.target)
        except BaseException:
            _undo(placed, set_aside)
            raise
        for folder in {file.target.parent for file in self._files}:
            _flush(folder)
        for earlier in set_aside.values():
            with suppress(OSError):
                earlier.unlink()


@contextmanager
def atomic_batch() -> Iterator[FileBatch]:
    """If the block succeeds, every file added to the batch replaces its target. Otherwise none does."""
    batch = FileBatch()
    try:
        yield batch
        batch._commit()
    except OSError as error:
        raise _unwritable(batch._current, error) from error
    finally:
        with batch._held:
            for file in batch._files:
                file.discard()


@contextmanager
def atomic_write(
    path: Path, inputs: Iterable[Path] = (), kind: WriteMode = WriteMode.ORDINARY
) -> Iterator[Path]:
    """Yield a private temporary file, which replaces `path` only if the block succeeds."""
    with atomic_batch() as batch:
        yield batch.add(path, inputs, kind)


def _finish(file: _PendingFile) -> None:
    with file.path.open("rb+") as written:
        os.fsync(written.fileno())
        if sys.platform == "darwin":
            import fcntl

            # On macOS, fsync leaves the data in the drive's own cache. Some drives cannot do more.
            with suppress(OSError):
                fcntl.fcntl(written, fcntl.F_FULLFSYNC)
    if file.kind is WriteMode.ORDINARY:
        with suppress(OSError):  # some removable drives have no permissions
            if file.target.exists():
                shutil.copymode(file.target, file.path)
            else:
                file.path.chmod(_usual_mode(file.target))


def _flush(folder: Path) -> None:
    """Sync the folder, so that a new name outlasts a power cut. Windows and some drives cannot do this."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _undo(placed: list[Path], set_aside: dict[Path, Path]) -> None:
    try:
        for target in reversed(placed):
            target.unlink()
        for target in reversed(list(set_aside)):
            set_aside[target].replace(target)
            del set_aside[target]
    except OSError as error:
        moves = "; ".join(f"{earlier} → {target}" for target, earlier in set_aside.items())
        message = _(
            "Writing failed, and so did putting things back: {reason}. "
            "Do not use {paths} as they are. Earlier files to rename by hand: {moves}."
        )
        paths = ", ".join(map(str, dict.fromkeys([*placed, *set_aside])))
        raise InputError(
            message.format(reason=reason(error), paths=paths, moves=moves or _("none"))
        ) from error


def _usual_mode(target: Path) -> int:
    """The permissions of a new file, learnt by making one, since reading the umask is not thread-safe."""
    probe = temp_name_beside(target)
    probe.touch(exist_ok=False)
    try:
        return probe.stat().st_mode
    finally:
        probe.unlink()


def _aside(target: Path) -> Path:
    """A name for the old version, not hidden: after a crash it may be the only copy of personal data."""
    return target.with_name(f"{target.name[:_LONGEST_NAME]}.{secrets.token_hex(6)}.earlier")


def _begins(path: Path, mark: str) -> bool:
    with path.open("rb") as file:
        return file.read(64).lstrip(b'\xef\xbb\xbf" \r\n').startswith(mark.encode())


def _same_file(one: Path, other: Path) -> bool:
    return one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other))


def _unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        _(
            "{path} cannot be written: {reason}. Nothing was changed. "
            "Free some space, close the file in other programs, or choose another folder."
        ).format(path=path, reason=reason(error))
    )
