"""Tables as the Python API takes and reads them, and the warnings that it gives."""

import os
import warnings
from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from workbench.core.errors import InputError, parse_enum
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice
from workbench.data import table as tables
from workbench.data.sources.dataframe import from_frame, to_frame
from workbench.data.sources.named_tables import source_named
from workbench.data.sources.options import ReadOptions
from workbench.data.values.notation import DateOrder, DecimalMark
from workbench.project.file.loading import options_for
from workbench.project.settings.settings import Settings

FilePath = str | os.PathLike[str]


class Table:
    """A file's rows as text, read once for several audits or releases. Get one from `read_table`."""

    def __init__(self, table: tables.DataTable) -> None:
        self._table = table

    def to_frame(self) -> pd.DataFrame:
        """Returns a new DataFrame with every cell as text. An empty cell is the empty string."""
        return to_frame(self._table)

    def __repr__(self) -> str:
        return repr(self._table)


Data: TypeAlias = Table | pd.DataFrame | FilePath


def read_table(
    path: FilePath,
    *,
    sheet: str | None = None,
    table: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    header_line: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Table:
    """Read a CSV, Excel, OpenDocument, Parquet, SPSS, Stata, SAS or SQLite file, or a PostgreSQL table.

    Args:
        path: The file, or a server's URL. A file's format is told from its content, whatever its name,
            and the options that are left out are detected.
        sheet: The name of a workbook's sheet. It is needed if several sheets hold data.
        table: The name of a database's table or view. It is needed if there are several.
        separator: The character between the values of a text file, such as ";".
        encoding: Any name that Python knows, such as "cp1252".
        header_line: The line of column names, counted from 1, or 0 if there is none.
        decimal: "." or ",", for the columns whose numbers could be read either way.
        date_order: "dmy" or "mdy", for the columns whose dates could be read either way.

    Returns:
        The table, for `audit` or `Project.anonymize`.

    Raises:
        WorkbenchError: The file is missing, damaged, encrypted or too large, or an option does not suit it.
    """
    mark = None if decimal is None else parse_enum(DecimalMark, "decimal", decimal)
    order = None if date_order is None else parse_enum(DateOrder, "date_order", date_order)
    options = ReadOptions(separator, encoding, header_line, sheet, mark, order, table=table)
    return Table(source_named(path).read(options))


def warn(notice: Notice) -> None:
    warnings.warn(notice.full_text, stacklevel=3)


def as_table(data: Data | Mapping[str, Data], settings: Settings | None = None) -> tables.DataTable:
    if isinstance(data, Table):
        return data._table
    if isinstance(data, pd.DataFrame):
        return from_frame(data)
    if isinstance(data, str | os.PathLike):
        source = source_named(data)
        return source.read(options_for(settings, source) if settings else ReadOptions())
    message = _("The data is a {kind}. Give a path, a DataFrame or the result of read_table.")
    raise InputError(message.format(kind=type(data).__name__))
