"""A database server as a `Source`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.core.interruptible import Result
from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.sources.databases.address import ServerAddress
from workbench.data.sources.databases.database import Database
from workbench.data.sources.databases.passwords import came_in_url, password_advice
from workbench.data.sources.databases.reading import read_database_table
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.read_table import PREVIEW_ROWS, FilePreview, as_read_from, preview_of
from workbench.data.sources.registry import SQLITE
from workbench.data.sources.source import Source
from workbench.data.table import DataTable


@dataclass(frozen=True)
class ServerSource(Source):
    """A database on a server. The options name its table, as they name a workbook's sheet."""

    address: ServerAddress
    path: Path | None = field(default=None, init=False)

    @property
    def name(self) -> str:
        return self.address.database

    def describe(self) -> str:
        return self.address.url

    def exists(self) -> bool:
        """Only connecting would tell, and `read` then says what is wrong."""
        return True

    def read(self, options: ReadOptions, cancel: TaskContext = NEVER) -> DataTable:
        return self._read(options, cancel, None)

    def preview(self, options: ReadOptions, cancel: TaskContext = NEVER) -> FilePreview:
        return preview_of(self._read(options, cancel, PREVIEW_ROWS), SQLITE.options)

    def options_offered(self, cancel: TaskContext = NEVER) -> tuple[frozenset[str], tuple[str, ...]]:
        return SQLITE.options, self.with_database(lambda database: tuple(database.tables), cancel)

    def fingerprint(self, *, strict: bool = False) -> None:
        """A server has no cheap sign that a table has changed."""

    def sha256(self, cancel: TaskContext = NEVER) -> None:
        """A table on a server has no bytes that anyone could hash again."""

    def with_database(self, work: Callable[[Database], Result], cancel: TaskContext) -> Result:
        # Imported late, so that a run on files never loads the code that can reach the network.
        from workbench.data.sources.databases.server_connection import with_server

        return with_server(self.address, work, cancel)

    def _read(self, options: ReadOptions, cancel: TaskContext, most: int | None) -> DataTable:
        table = self.with_database(lambda opened: read_database_table(opened, options, cancel, most), cancel)
        if most is None and came_in_url(self.address):
            table = replace(table, notices=(*table.notices, Notice(password_advice(self.address))))
        return as_read_from(self, table, options, cancel)
