"""Notices about values that may not mean what they are counted as."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from workbench.notices import Fix, Notice, Severity
from workbench.tables.detection import Reading, is_missing_marker, strays_among_numbers
from workbench.tables.notation import NOTATIONS, ValueType
from workbench.tables.table import Column
from workbench.translation import _, listing, ngettext, quoted

# Digits, marks and at most one word, as in a number or a date; but no code with a leading zero.
# Unicode's class of letters would be closer, but takes milliseconds to compile at every use.
_MAY_BE_A_QUANTITY = r"^[^A-Za-z]*[^0-9 ]{0,9}[^A-Za-z]*[0-9]$"
_CODE = r"^0[0-9]+$"


class MergeNotice(Notice):
    """Tells of merged spellings. A sensitive column has another wording, since it keeps them."""


class MarkerNotice(Notice):
    """Tells of a mark such as NA that counts as a value, which it does not in a sensitive column."""


def merge_notice(column: Column, reading: Reading, groups: Sequence[Sequence[int]]) -> Iterator[Notice]:
    merges = [
        f"{quoted(column.values[code])} → {quoted(column.values[group[0]])}"
        for group in groups
        for code in group[1:]
    ]
    if merges:
        message = _("{where}: spellings of one value were merged into the commonest: {merges}.")
        apart = Fix(_("Keep them apart"), "reading", replace(reading, merge_spellings=False), column.name)
        yield MergeNotice(message.format(where=column.where, merges=listing(merges, most=4)), fixes=(apart,))


def marker_notice(column: Column, reading: Reading, values: Sequence[str]) -> Iterator[Notice]:
    if markers := [text for text in values if is_missing_marker(text)]:
        message = ngettext(
            "{where}: {values} counts as a real value. If it means “unknown”, list it as missing.",
            "{where}: {values} count as real values. If they mean “unknown”, list them as missing.",
            len(markers),
        )
        listed = replace(reading, missing=(*reading.missing, *markers))
        yield MarkerNotice(
            message.format(where=column.where, values=listing(map(quoted, markers))),
            Severity.WARNING,
            (Fix(_("Treat as missing"), "reading", listed, column.name),),
        )


def stray_text_notice(column: Column, reading: Reading, present: Sequence[int]) -> Iterator[Notice]:
    if strays := strays_among_numbers(column, present):
        message = _(
            "{where} holds numbers but is read as text, because of {values}. "
            "Correct the file, list such values as missing, or set the type to text."
        )
        listed = replace(reading, missing=(*reading.missing, *(column.values[code] for code in strays)))
        fixes = (
            Fix(_("Treat as missing"), "reading", listed, column.name),
            Fix(_("Keep as text"), "reading", replace(reading, type=ValueType.TEXT), column.name),
        )
        yield Notice(message.format(where=column.where, values=column.cite(strays)), Severity.WARNING, fixes)


def twin_notice(column: Column, reading: Reading, codes: Sequence[int]) -> Iterator[Notice]:
    """In text, 30 and 30.0 are not merged, since codes can differ so. But they may pass for diversity."""
    if not reading.merge_spellings:
        return
    values = column.dictionary.take(np.array(codes, np.intp))
    likely = pc.and_not(
        pc.match_substring_regex(values, _MAY_BE_A_QUANTITY), pc.match_substring_regex(values, _CODE)
    )
    first_spelling: dict[object, int] = {}
    for code in np.array(codes, np.intp)[np.asarray(likely, np.bool_)].tolist():
        readings = (notation.parse(column.values[code]) for notation in NOTATIONS)
        meaning = next((quantity for quantity in readings if quantity is not None), None)
        if meaning is not None and (twin := first_spelling.setdefault(meaning, code)) != code:
            message = _(
                "{where} is read as text, so {values} count as two values though they look like one. "
                "Correct the file, list its other text as missing, or set the type to text."
            )
            text = Fix(_("Keep as text"), "reading", replace(reading, type=ValueType.TEXT), column.name)
            yield Notice(
                message.format(where=column.where, values=column.cite([twin, code])),
                Severity.WARNING,
                (text,),
            )
            return
