"""Tables to and from pandas."""

import datetime

import numpy as np
import pandas as pd

from workbench.tables.table import Origin, Table, text_array
from workbench.tables.tidying import Cells, assemble


def from_frame(frame: pd.DataFrame) -> Table:
    """The frame's cells as text. Its index is left behind."""
    cells = [_cells(frame.iloc[:, position]) for position in range(frame.shape[1])]
    return assemble([str(name) for name in frame.columns], cells, Origin("DataFrame"), all_records=True)


def to_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame(
        {column.name: np.array(column.values, object).take(column.codes) for column in table.columns}
    )


def _cells(series: pd.Series) -> Cells:
    if series.dtype == object:
        # Python holds 1, 1.0 and True equal, and cannot hash a list: compare their text instead.
        series = series.map(_text, na_action="ignore")
    codes, distinct = pd.factorize(series, use_na_sentinel=False)
    return codes, text_array(["" if pd.isna(value) else _text(value) for value in distinct])


def _text(value: object) -> str:
    # pandas turns a column of integers into floats as soon as one is missing.
    if isinstance(value, float | np.floating) and float(value).is_integer() and abs(float(value)) < 2**53:
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return str(value)
