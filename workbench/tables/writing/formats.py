"""The formats that can be written, by suffix."""

from pathlib import Path

from workbench.errors import InputError
from workbench.tables.writing.delimited import CSV, TSV
from workbench.tables.writing.excel import EXCEL
from workbench.tables.writing.format import Format
from workbench.tables.writing.parquet import PARQUET
from workbench.tables.writing.spss import SPSS
from workbench.tables.writing.stata import STATA
from workbench.translation import _

FORMATS = {".csv": CSV, ".tsv": TSV, ".xlsx": EXCEL, ".parquet": PARQUET, ".sav": SPSS, ".dta": STATA}


def format_of(path: Path) -> Format:
    if path.suffix.lower() not in FORMATS:
        message = _("{path} names no format that can be written. End its name in {suffixes} or {last}.")
        *suffixes, last = FORMATS
        raise InputError(message.format(path=path, suffixes=", ".join(suffixes), last=last))
    return FORMATS[path.suffix.lower()]
