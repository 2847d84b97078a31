"""Reading a written file as a recipient would, with none of the code that wrote it or that reads inputs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from workbench.release.read_back_sheet import read_sheet

Progress = Callable[[float], None]


@dataclass(frozen=True)
class Found:
    header: Sequence[str]
    # Text, with a blank for a missing value. Columns are named "0", "1" and so on.
    frame: pd.DataFrame
    labels: Sequence[str] = ()
    # How many things the file holds besides its table, such as notes, value labels or formulas.
    extras: int = 0
    # Where it is not the format's usual one.
    reader: str | None = None


def _delimited(separator: str, path: Path, _progress: Progress) -> Found:
    lines = pd.read_csv(
        path, sep=separator, header=None, dtype=object, na_filter=False, skip_blank_lines=False
    )
    return Found(lines.iloc[0].tolist(), lines.iloc[1:].reset_index(drop=True).rename(columns=str))


def _excel(path: Path, progress: Progress) -> Found:
    sheet = read_sheet(path, progress)
    frame = pd.DataFrame(sheet.lines[1:], dtype=object).fillna("").rename(columns=str)
    # A cell beyond the last name makes a column with none.
    header = sheet.lines[0] + [""] * (frame.shape[1] - len(sheet.lines[0]))
    return Found(header, frame, (), sheet.extras, sheet.reader)


def _parquet(path: Path, _progress: Progress) -> Found:
    from pyarrow import parquet

    with path.open("rb") as file:
        reader = parquet.ParquetFile(file)
        table = reader.read()
    frame = table.to_pandas(integer_object_nulls=True, ignore_metadata=True)
    return Found(table.column_names, _as_text(frame), (), len(reader.metadata.metadata or ()))


def _spss(path: Path, _progress: Progress) -> Found:
    import pyreadstat

    frame, about = pyreadstat.read_sav(str(path), user_missing=True)
    extras = [about.file_label, about.notes, about.value_labels, about.missing_ranges]
    return Found(about.column_names, _as_text(frame), about.column_labels, sum(map(bool, extras)))


def _stata(path: Path, _progress: Progress) -> Found:
    with pd.read_stata(path, iterator=True) as reader:
        frame = reader.read(convert_categoricals=False)
        labels, extras = reader.variable_labels(), [reader.data_label, reader.value_labels()]
    return Found(list(frame.columns), _as_text(frame), list(labels.values()), sum(map(bool, extras)))


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for position in range(frame.shape[1]):
        series = frame.iloc[:, position]
        if series.dtype == object:
            columns[str(position)] = series.map(_text).to_numpy()
        else:
            codes, values = pd.factorize(series, use_na_sentinel=False)
            columns[str(position)] = np.array([_text(value) for value in values.tolist()], object).take(codes)
    return pd.DataFrame(columns)


def _text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    return "" if value is None else str(value)


# Each with the name of the library that speaks.
READERS: dict[str, tuple[Callable[[Path, Progress], Found], str]] = {
    ".csv": (partial(_delimited, ","), "pandas"),
    ".tsv": (partial(_delimited, "\t"), "pandas"),
    ".xlsx": (_excel, "openpyxl"),
    ".parquet": (_parquet, "pyarrow"),
    ".sav": (_spss, "pyreadstat"),
    ".dta": (_stata, "pandas"),
}
