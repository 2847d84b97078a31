"""Reading a table from a file of any supported format."""

from dataclasses import dataclass
from pathlib import Path

from workbench.cancellation import NEVER, Cancellation
from workbench.tables.delimited import read_delimited
from workbench.tables.options import ReadOptions
from workbench.tables.sheets import WhichSheet
from workbench.tables.table import Table

__all__ = ["READABLE_SUFFIXES", "Preview", "WhichSheet", "detected_options", "preview", "read_table"]

READABLE_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".parquet"),
    *(".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
)


@dataclass(frozen=True)
class Preview:
    """The first rows of a file, and how they were read."""

    table: Table
    # Each option as stated or detected; None where it does not apply or the file gives no evidence.
    used: ReadOptions
    # The names of the options that mean something for this format.
    applicable: frozenset[str]
    sheets: tuple[str, ...]


def read_table(path: Path, options: ReadOptions | None = None, cancel: Cancellation = NEVER) -> Table:
    return read_delimited(path, options, cancel)


def preview(path: Path, options: ReadOptions | None = None, cancel: Cancellation = NEVER) -> Preview:
    table = read_table(path, options, cancel)
    applicable = frozenset({"separator", "encoding", "header_line", "decimal", "date_order"})
    return Preview(table, detected_options(table), applicable, ())


def detected_options(table: Table) -> ReadOptions:
    """What a new project stores about the file that `table` was read from."""
    return ReadOptions(table.origin.separator)
