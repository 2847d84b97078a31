"""Reading a table from a file of any supported format."""

from pathlib import Path

from workbench.cancellation import NEVER, Cancellation
from workbench.tables.delimited import read_delimited
from workbench.tables.options import ReadOptions
from workbench.tables.table import Table


def read_table(path: Path, options: ReadOptions | None = None, cancel: Cancellation = NEVER) -> Table:
    return read_delimited(path, options, cancel)
