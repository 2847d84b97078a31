"""Writing a table as CSV whose text stays text in a spreadsheet."""

import csv
from pathlib import Path

import numpy as np

from workbench.cancellation import NEVER, Cancellation
from workbench.tables.notation import DecimalMark, parse_number
from workbench.tables.table import Table

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Small, since no other thread runs while a batch is written.
_BATCH = 500


def defused(text: str) -> str:
    """`text` as it is written: behind an apostrophe if a spreadsheet would run it."""
    if not text.startswith(_FORMULA_STARTS) or text == "-":
        return text
    return text if any(parse_number(text, mark) is not None for mark in DecimalMark) else "'" + text


def write_csv(table: Table, path: Path, separator: str = ",", cancel: Cancellation = NEVER) -> None:
    texts = [np.array([defused(value) for value in column.values], object) for column in table.columns]
    with path.open("w", encoding="utf-8", newline="") as file:
        # Both line-break characters are in the terminator, so a value that holds either gets quoted.
        writer = csv.writer(file, delimiter=separator, lineterminator="\r\n")
        writer.writerow(defused(name) for name in table.names)
        for start in range(0, table.rows, _BATCH):
            cancel.check()
            cells = (
                text.take(column.codes[start : start + _BATCH]).tolist()
                for text, column in zip(texts, table.columns, strict=True)
            )
            writer.writerows(zip(*cells, strict=True))
