"""Writing an SPSS system file."""

import re
from typing import Any

from workbench.tables.writing.content import Field
from workbench.tables.writing.format import Format
from workbench.tables.writing.variables import Package
from workbench.translation import _


def _number_format(field: Field) -> str:
    whole = max(len(value.partition(".")[0]) for value in field.values)
    return f"F{whole + field.decimals + 1}.{field.decimals}"


def _save(frame: Any, path: str, **options: Any) -> None:
    import pyreadstat

    pyreadstat.write_sav(frame, path, row_compress=True, **options)


_RULES = Package(
    _("SPSS"),
    longest_name=64,
    reserved=re.compile("ALL|AND|BY|EQ|GE|GT|LE|LT|NE|NOT|OR|TO|WITH", re.IGNORECASE),
    longest_label=255,
    largest_label=255,
    longest_string=32_767,
    number_format=_number_format,
    save=_save,
)
SPSS = Format(_RULES.name, _RULES.write, _RULES.heading, check=_RULES.check)
