"""Notices about values that may not mean what they are counted as."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.i18n.translation import _, listing, ngettext, quoted
from workbench.core.notices import Fix, Notice, Severity
from workbench.data.table import Column
from workbench.data.values import type_inference
from workbench.data.values.date_forms import has_two_digit_year, read_day_number
from workbench.data.values.notation import NOTATIONS, Notation, ValueType
from workbench.data.values.patterns import matching
from workbench.data.values.sentinels import sentinel_codes
from workbench.data.values.type_inference import ParseOptions, SetParseOptions

# Digits, marks and at most one word, as in a number or a date; but no code with a leading zero.
# Unicode's class of letters would be closer, but takes milliseconds to compile at every use.
_MAY_BE_A_QUANTITY = r"^[^A-Za-z]*[^0-9 ]{0,9}[^A-Za-z]*[0-9]$"
_CODE = r"^0[0-9]+$"
# Such as A123 or EUR 5, which is never a date, and a number only if the letters are a currency.
_LETTERS_THEN_DIGITS = r"^[A-Za-z]+[-_ ]?[0-9]+$"
# How far ahead a two-digit year may lie, in a column such as a date of expiry.
YEARS_AHEAD = 20


class MergeNotice(Notice):
    """Tells of merged spellings. A sensitive column has another wording, since it keeps them."""


class MarkerNotice(Notice):
    """Tells of a mark such as NA that counts as a value, which it does not in a sensitive column."""


def merge_notice(
    column: Column, reading: ParseOptions, merged: Iterable[tuple[int, int]]
) -> Iterator[Notice]:
    """`merged` pairs the code of each rarer spelling with that of the commonest."""
    merges = [f"{quoted(column.values[rare])} → {quoted(column.values[kept])}" for rare, kept in merged]
    if merges:
        message = _("{where}: spellings of one value were merged into the commonest: {merges}.")
        apart = Fix(
            _("Keep them apart"), SetParseOptions(column.name, replace(reading, merge_spellings=False))
        )
        yield MergeNotice(message.format(where=column.where, merges=listing(merges, most=4)), fixes=(apart,))


def marker_notice(column: Column, reading: ParseOptions, values: pa.Array) -> Iterator[Notice]:
    if markers := values.filter(type_inference.missing_markers(values)).to_pylist():
        message = ngettext(
            "{where}: {values} counts as a real value. If it means “unknown”, list it as missing.",
            "{where}: {values} count as real values. If they mean “unknown”, list them as missing.",
            len(markers),
        )
        listed = replace(reading, missing=(*reading.missing, *markers))
        yield MarkerNotice(
            message.format(where=column.where, values=listing(map(quoted, markers))),
            Severity.WARNING,
            (Fix(_("Treat as missing"), SetParseOptions(column.name, listed)),),
        )


def odd_cells_notice(
    column: Column, reading: ParseOptions, kind: ValueType, odd: Sequence[int]
) -> Iterator[Notice]:
    if not odd:
        return
    if kind is ValueType.NUMBER:
        message = ngettext(
            "{where}: {values} is not a number, so it counts as missing. To keep it, correct the file.",
            "{where}: {values} are not numbers, so they count as missing. To keep them, correct the file.",
            len(odd),
        )
    else:
        message = ngettext(
            "{where}: {values} is not a date, so it counts as missing. To keep it, correct the file.",
            "{where}: {values} are not dates, so they count as missing. To keep them, correct the file.",
            len(odd),
        )
    listed = replace(reading, missing=(*reading.missing, *(column.values[code] for code in odd)))
    fixes = (
        Fix(_("Leave as missing"), SetParseOptions(column.name, listed)),
        Fix(
            _("Read the column as text"), SetParseOptions(column.name, replace(reading, type=ValueType.TEXT))
        ),
    )
    yield Notice(message.format(where=column.where, values=column.cite(odd)), Severity.WARNING, fixes)


def century_notice(
    column: Column, reading: ParseOptions, notation: Notation, present: Sequence[int]
) -> Iterator[Notice]:
    """Shows the rule for two-digit years, with an example, and offers the other usual one."""
    if notation.type is not ValueType.DATE:
        return
    # Only a date with no run of four digits can have a short year.
    codes = np.array(present, np.intp)
    codes = codes[~np.asarray(pc.match_substring_regex(column.dictionary.take(codes), r"\d{4}"), np.bool_)]
    if (code := next((c for c in codes.tolist() if has_two_digit_year(column.values[c])), None)) is None:
        return
    if reading.last_year:
        message = _("{where}: a two-digit year is one from {first} to {last}, so {value} is in {year}.")
        other = Fix(
            _("No date is in the future"), SetParseOptions(column.name, replace(reading, last_year=None))
        )
    else:
        message = _("{where}: a two-digit year is never in the future, so {value} is in {year}.")
        later = replace(reading, last_year=date.today().year + YEARS_AHEAD)
        other = Fix(
            _("Allow dates up to {year}").format(year=later.last_year), SetParseOptions(column.name, later)
        )
    day, last = notation.parse(column.values[code]), reading.last_year or 0
    year = day.year if isinstance(day, datetime) else None
    text = message.format(
        where=column.where, first=last - 99, last=last, value=column.cite([code]), year=year
    )
    yield Notice(text, fixes=(other,), in_project=f"last_year = {last or date.today().year + YEARS_AHEAD}")


def day_numbers_notice(
    column: Column, reading: ParseOptions, notation: Notation, present: Sequence[int]
) -> Iterator[Notice]:
    if not notation.day_numbers:
        return
    if (code := next((c for c in present if read_day_number(column.values[c])), None)) is not None:
        message = _("{where}: its numbers are read as a spreadsheet's days, so {value} is {date}.")
        day = str(notation.parse(column.values[code]))[:10]
        numbers = Fix(
            _("Read them as numbers"), SetParseOptions(column.name, replace(reading, type=ValueType.NUMBER))
        )
        text = message.format(where=column.where, value=column.cite([code]), date=day)
        yield Notice(text, fixes=(numbers,), in_project='type = "date" / "number"')


def sentinel_notice(column: Column, reading: ParseOptions) -> Iterator[Notice]:
    if texts := [column.values[code] for code in sentinel_codes(column, reading)]:
        message = ngettext(
            "{where}: {values} lies far from the other numbers. If it means “unknown”, list it as missing.",
            "{where}: {values} lie far from the other numbers. If they mean “unknown”, list them as missing.",
            len(texts),
        )
        missing = replace(reading, missing=(*reading.missing, *texts))
        real = replace(reading, not_missing=(*reading.not_missing, *texts))
        fixes = (
            Fix(_("Treat as missing"), SetParseOptions(column.name, missing)),
            Fix(_("Count as a real value"), SetParseOptions(column.name, real)),
        )
        text = message.format(where=column.where, values=listing(map(quoted, texts)))
        yield Notice(text, Severity.WARNING, fixes, in_project=f"missing = {json.dumps(missing.missing)}")


def stray_text_notice(column: Column, reading: ParseOptions, present: Sequence[int]) -> Iterator[Notice]:
    if strays := type_inference.strays_among_numbers(column, present):
        message = _(
            "{where} holds numbers but is read as text, because of {values}. "
            "Correct the file, list such values as missing, or set the type to text."
        )
        listed = replace(reading, missing=(*reading.missing, *(column.values[code] for code in strays)))
        fixes = (
            Fix(_("Treat as missing"), SetParseOptions(column.name, listed)),
            Fix(_("Keep as text"), SetParseOptions(column.name, replace(reading, type=ValueType.TEXT))),
        )
        yield Notice(message.format(where=column.where, values=column.cite(strays)), Severity.WARNING, fixes)


def twin_notice(column: Column, reading: ParseOptions, codes: Sequence[int]) -> Iterator[Notice]:
    """In text, 30 and 30.0 are not merged, since codes can differ so. But they may pass for diversity."""
    if not reading.merge_spellings:
        return
    values = column.dictionary.take(np.array(codes, np.intp))
    likely = matching(values, _MAY_BE_A_QUANTITY) & ~matching(values, _CODE)
    if (lettered := likely & matching(values, _LETTERS_THEN_DIGITS)).any():
        likely[lettered] = NOTATIONS[0].reads(values.filter(lettered))
    first_spelling: dict[object, int] = {}
    for code in np.array(codes, np.intp)[likely].tolist():
        readings = (notation.parse(column.values[code]) for notation in NOTATIONS)
        meaning = next((quantity for quantity in readings if quantity is not None), None)
        if meaning is not None and (twin := first_spelling.setdefault(meaning, code)) != code:
            message = _(
                "{where} is read as text, so {values} count as two values though they look like one. "
                "Correct the file, list its other text as missing, or set the type to text."
            )
            text = Fix(_("Keep as text"), SetParseOptions(column.name, replace(reading, type=ValueType.TEXT)))
            yield Notice(
                message.format(where=column.where, values=column.cite([twin, code])),
                Severity.WARNING,
                (text,),
            )
            return
