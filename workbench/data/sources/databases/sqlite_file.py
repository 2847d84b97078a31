"""An SQLite file as a format: opening it read only, and saying what went wrong."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files.fingerprint import file_fingerprint, strict_fingerprint
from workbench.core.i18n.translation import _
from workbench.core.interruptible import Result, run_interruptibly
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.sources.damaged_files import as_input_error, damaged
from workbench.data.sources.databases.database import Database
from workbench.data.sources.databases.reading import read_database_table
from workbench.data.sources.input_file import InputFile
from workbench.data.sources.options import ReadOptions
from workbench.data.table import DataTable

SIGNATURE = b"SQLite format 3\x00"
LOCK_SECONDS = 3.0
_PAGE_SIZE = slice(16, 18)
# These two bytes of the header are 1 for a file with a journal, and 2 for one with a write-ahead log.
_JOURNAL_MODE = slice(18, 20)


def read_sqlite(source: InputFile, options: ReadOptions, cancel: TaskContext, most: int | None) -> DataTable:
    table = with_sqlite(source, lambda database: read_database_table(database, options, cancel, most), cancel)
    if log := side_file(source, "-wal"):
        message = _(
            "{file} has recent changes in {log}. They were read, but a report's SHA-256 does not cover them."
        )
        notice = Notice(message.format(file=source.name, log=log.name))
        table = replace(table, notices=(*table.notices, notice))
    return table


def page_size(source: InputFile) -> int:
    stated = int.from_bytes(source.read(_PAGE_SIZE.stop)[_PAGE_SIZE])
    return 65_536 if stated == 1 else stated


def side_file(source: InputFile, ending: str) -> Path | None:
    """The database's "-wal" or "-journal" file, if it holds anything."""
    path = Path(f"{source.path.resolve()}{ending}")
    return path if source.piped is None and (file_fingerprint(path) or (0, 0))[1] else None


def with_sqlite(source: InputFile, work: Callable[[Database], Result], cancel: TaskContext) -> Result:
    from sqlalchemy.exc import DBAPIError

    from workbench.data.sources.databases.sqlite import SqliteDatabase

    def run() -> Result:
        with closing(connection):
            try:
                with closing(SqliteDatabase(source.name, connection)) as database:
                    return work(database)
            except (DBAPIError, sqlite3.Error) as error:
                if explained := _explained(source.name, getattr(error, "orig", error)):
                    raise explained from None
                raise

    def interrupt() -> None:
        with suppress(sqlite3.ProgrammingError):  # closed meanwhile
            connection.interrupt()

    with as_input_error(source.path):
        # SQLite takes the missing end of a page for zeros, and so for rows of NULL.
        if source.size % page_size(source):
            raise damaged(source.path)
        before, unlocked = strict_fingerprint(source.path), _is_idle_with_log(source)
        connection = _connect(source, unlocked=unlocked)
        result = run_interruptibly(run, cancel.check, interrupt)
    if unlocked and strict_fingerprint(source.path) != before:
        raise _in_use(source.name)
    return result


def _is_idle_with_log(source: InputFile) -> bool:
    """Whether locking the file would make SQLite create its two log files, and leave them behind."""
    logs = source.piped is None and 2 in source.read(_JOURNAL_MODE.stop)[_JOURNAL_MODE]
    return logs and not Path(f"{source.path.resolve()}-wal").exists()


def _connect(source: InputFile, *, unlocked: bool) -> sqlite3.Connection:
    if source.piped is None:
        uri = f"{source.path.resolve().as_uri()}?mode=ro&immutable={unlocked:d}"
        # SQLite takes the server of a Windows share for a host, and refuses it, unless it is in the path.
        uri = uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
        return sqlite3.connect(uri, LOCK_SECONDS, check_same_thread=False, uri=True)
    return copy_in_memory(source.piped)


def copy_in_memory(file: bytes) -> sqlite3.Connection:
    content = bytearray(file)
    content[_JOURNAL_MODE] = b"\x01\x01"  # a database in memory cannot have a log
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.deserialize(content)
    return connection


def _explained(file: str, error: BaseException) -> InputError | None:
    """None for damage. SQLite's own words are never passed on, since they may quote a cell."""
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_READONLY")):
        return _in_use(file)
    if str(error).startswith("Could not decode"):
        message = _("{file} holds text that is not UTF-8. Save the table as CSV, and state its encoding.")
    elif code == "SQLITE_ERROR":
        message = _(
            "{file}: this table or view needs a table, function or extension that the file does not hold. "
            "Choose another, or save it as an ordinary table in the program that made the file."
        )
    else:
        return None
    return InputError(message.format(file=file))


def _in_use(file: str) -> InputError:
    message = _(
        "{file} is being written, or a write to it was cut short. "
        "Close the program that uses it, or open and close the file there, and try again."
    )
    return InputError(message.format(file=file))
