"""How a column is best read, where its name or its role tells more than its values do."""

import re
from dataclasses import replace
from datetime import date
from weakref import WeakKeyDictionary

import numpy as np

from workbench.data.grouping import spread
from workbench.data.table import Column
from workbench.data.values.date_forms import has_two_digit_year, read_day_number
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import read_quantities
from workbench.data.values.type_inference import ParseOptions, detect, detect_type, is_missing_marker
from workbench.data.values.value_warnings import YEARS_AHEAD
from workbench.pii.codes import are_codes
from workbench.pii.column_names import read_name, speaks_of
from workbench.pii.column_roles import suggest_role
from workbench.pii.column_values import present_values
from workbench.pii.pii_type import PiiType
from workbench.privacy.roles import Role

_SAMPLED = 1000
# Day numbers from 1913 on. Smaller numbers under a date's name are years, or months and days.
_USUAL_FIRST_DAY = date(1913, 1, 1)
# A column that has no date from these years ago does not reach back a century.
_MIDDLE_OF_A_LIFE = range(40, 80)
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1)+")
# The settings and the notices both ask, and the answer takes a whole suggestion of a role.
_known_codes: WeakKeyDictionary[Column, dict[ParseOptions, bool]] = WeakKeyDictionary()


def suggested_reading(column: Column, reading: ParseOptions, role: Role | None = None) -> ParseOptions:
    """The suggested way to parse a column. What the user has stated in `reading` stays."""
    if reading.type is None and _holds_day_numbers(column, reading):
        reading = replace(reading, type=ValueType.DATE)
    if reading.type is None and _holds_padded_amounts(column, reading):
        reading = replace(reading, type=ValueType.NUMBER)
    if reading.last_year is None and _looks_ahead(column, reading):
        reading = replace(reading, last_year=date.today().year + YEARS_AHEAD)
    if role in (Role.QUASI, Role.SENSITIVE) and reading.type is None and _holds_codes(column, reading):
        # As numbers, 714.3 and 714.30 would be one value, V58 would be none, and t would be understated.
        markers = [text for text in column.values if is_missing_marker(text) and text not in reading.missing]
        reading = replace(reading, type=ValueType.TEXT, missing=(*reading.missing, *markers))
    if role is Role.QUASI and _holds_genotypes(column):
        reading = replace(reading, merge_spellings=False)
    return reading


def _holds_day_numbers(column: Column, reading: ParseOptions) -> bool:
    """Whether the column holds day numbers, which a spreadsheet writes for dates without a format."""
    if not speaks_of(column.name, "days") or speaks_of(column.name, "amounts"):
        return False
    if detect_type(column, reading) is ValueType.DATE:
        return False
    days = [read_day_number(text) for text in _sample(column)]
    usual = sum(day is not None and day.date() >= _USUAL_FIRST_DAY for day in days)
    return usual > 0 and bool(detect(column, replace(reading, type=ValueType.DATE)).notations)


def _holds_padded_amounts(column: Column, reading: ParseOptions) -> bool:
    """A leading zero makes a column text. Under an amount's name, one or two are slips of the hand."""
    named = read_name(column.name)
    if named.coded or not (speaks_of(column.name, "amounts") or PiiType.MONEY in named.kinds):
        return False
    if detect_type(column, reading) is not ValueType.TEXT or read_quantities(column, reading) is None:
        return False
    return bool(detect(column, replace(reading, type=ValueType.NUMBER)).notations)


def _looks_ahead(column: Column, reading: ParseOptions) -> bool:
    """Whether two-digit years such as those of an expiry lie a little ahead, and not a century back."""
    notations = detect(column, reading).notations
    if not notations or notations[0].type is not ValueType.DATE or speaks_of(column.name, "birth"):
        return False
    days = (notations[0].parse(text) for text in _sample(column) if has_two_digit_year(text))
    years_ago = [date.today().year - day.year for day in days if isinstance(day, date)]
    a_century_back = any(years >= 100 - YEARS_AHEAD for years in years_ago)
    return a_century_back and not any(years in _MIDDLE_OF_A_LIFE for years in years_ago)


def _holds_codes(column: Column, reading: ParseOptions) -> bool:
    """Whether the numbers are codes. A short scale, such as 1 to 5, is not, and keeps its order."""
    known = _known_codes.setdefault(column, {})
    if reading not in known:
        known[reading] = detect_type(column, reading) is ValueType.NUMBER and _are_codes(column, reading)
    return known[reading]


def _are_codes(column: Column, reading: ParseOptions) -> bool:
    if (quantities := read_quantities(column, reading)) is None:
        return False
    if suggest_role(column.name, present_values(column, reading)).code:
        return True
    return are_codes(quantities, reading) and bool(np.nanmax(np.abs(quantities.numbers)) >= 100)


def _holds_genotypes(column: Column) -> bool:
    """In AA, Aa and aa the capitals are the value, and no matter of spelling."""
    pairs = [text.lower() for text in _sample(column) if _GENOTYPE.fullmatch(text.lower())]
    return len(set(pairs)) < len(pairs)


def _sample(column: Column) -> list[str]:
    return list(column.dictionary.take(spread(column.distinct, _SAMPLED)).to_pylist())
