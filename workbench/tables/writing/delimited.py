"""Writing CSV and TSV whose text a spreadsheet does not run."""

import csv
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from workbench.tables.notation import DecimalMark, parse_number
from workbench.tables.writing.content import Content
from workbench.tables.writing.format import Format, Heading, Progress
from workbench.translation import _

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Small, since no other thread runs while a batch is written.
_BATCH = 500


def defused(text: str) -> str:
    """`text` as it is written: behind an apostrophe if a spreadsheet would run it."""
    # Text that already has apostrophes gets one more, so that two values never become one.
    bare = text.lstrip("'")
    if not bare.startswith(_FORMULA_STARTS) or bare == "-":
        return text
    return text if any(parse_number(bare, mark) is not None for mark in DecimalMark) else "'" + text


def _heading(names: Sequence[str]) -> Heading:
    return Heading([defused(name) for name in names])


def _write(separator: str, content: Content, path: Path, progress: Progress) -> None:
    texts = [np.array([defused(value) for value in field.values], object) for field in content.fields]
    with path.open("w", encoding="utf-8", newline="") as file:
        # Both line-break characters are in the terminator, so a value that holds either gets quoted.
        writer = csv.writer(file, delimiter=separator, lineterminator="\r\n")
        writer.writerow(_heading(content.names).names)
        for start in range(0, content.rows, _BATCH):
            progress(start / content.rows)
            cells = (
                text.take(field.codes[start : start + _BATCH]).tolist()
                for text, field in zip(texts, content.fields, strict=True)
            )
            writer.writerows(zip(*cells, strict=True))


CSV = Format(_("CSV"), partial(_write, ","), _heading, defused)
TSV = Format(_("TSV"), partial(_write, "\t"), _heading, defused)
