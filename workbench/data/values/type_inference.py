"""What type of value a column holds. A few odd cells, such as #DIV/0! or 31/02/2020, do not change it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.notices import FixAction
from workbench.data.grouping import Codes, Counts, Flags, spread
from workbench.data.table import Column, text_array
from workbench.data.values.notation import (
    NOTATIONS,
    DateOrder,
    DecimalMark,
    Notation,
    ValueType,
    has_leading_zero,
    is_money,
    usual_unit,
    which_are_numbers,
)

# The markers that mean "missing" among numbers or dates. In text they may be real: NA is Namibia.
MISSING_MARKERS = ("NA", "N/A", "#N/A", "NaN", "NULL", "?", ".")
_FOLDED_MARKERS = tuple(marker.lower() for marker in MISSING_MARKERS)
# Other ways to say "no value". "None" is not among them, since it is a real answer to many questions.
NO_VALUE_MARKS = (
    *("-", "--", "---", "–", "—", "..", "...", "??", "n.a.", "n/d", "unk", "unknown", "missing"),
    *("not known", "not stated", "not specified", "not recorded", "not available", "not applicable"),
    *("unspecified", "no answer", "refused", "don't know", "don’t know", "prefer not to say"),
    *("inconnu", "inconnue", "manquant", "non renseigné", "non renseignée", "non précisé", "sans objet"),
    *("ne sait pas", "nsp", "non disponible", "refus"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#valeur!", "#nombre!", "#nom?"),
)
# A survey's codebook joins them and adds its own notes, as in "Don't know/Refused (VOL.)".
_NO_ANSWER = r"(?:don['’]?t know|do not know|dk|refus(?:ed|al)?(?: to answer)?|no answer|ne sait pas|nsp)"
_NOTE = r"(?:[(\[][^)\]]*[)\]])?"
_NO_ANSWERS = rf"(?i)^{_NOTE} ?{_NO_ANSWER}(?: ?/ ?{_NO_ANSWER})* ?{_NOTE}$"
# With this many different numbers for each other value, a column was meant to hold numbers.
_NUMBERS_PER_STRAY = 4
# A column keeps its type with two odd cells, or this share of its rows if that is more.
_ODD_CELLS, _ODD_SHARE = 2, 0.02
# Text that this many rows share, such as "90+" or "Never", is a category and no slip of the hand.
_SHARED = 3
_CATEGORY = r"[A-Za-z<>≤≥+*\[]|[^\x00-\x7f]"
# Up to this many different numbers are a list of answers, of which "refused" is one.
_MOST_ANSWERS = 12
_GLANCE = 24
LAST_YEARS = range(1900, 2201)


@dataclass(frozen=True)
class ParseOptions:
    """What the user said about a column's values. Whatever is None is detected."""

    type: ValueType | None = None
    missing: tuple[str, ...] = ()
    merge_spellings: bool = True
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # Real values that look like marks for a missing one, such as "unknown" or 999.
    not_missing: tuple[str, ...] = ()
    # The last year that a two-digit year can stand for. With None, no such date is in the future.
    last_year: int | None = None

    def __post_init__(self) -> None:
        if self.last_year is not None and self.last_year not in LAST_YEARS:
            raise InputError(_("last_year must be a year from 1900 to 2200, such as 2050."))

    def under(self, notation: Notation) -> "ParseOptions":
        """These options, with the notation's type and its decimal mark or order of dates stated."""
        if isinstance(notation.variant, DecimalMark):
            return replace(self, type=notation.type, decimal=notation.variant)
        return replace(self, type=notation.type, date_order=notation.variant)


@dataclass(frozen=True, eq=False)
class InferredType:
    # Text has no notation, and an ambiguous column has two.
    notations: tuple[Notation, ...] = ()
    # The codes of the few values that no such notation reads. They count as missing.
    odd: Codes = field(default_factory=lambda: np.arange(0))


def is_missing_marker(text: str) -> bool:
    return text.lower() in _FOLDED_MARKERS


def missing_markers(values: pa.Array) -> Flags:
    return _among(values, _FOLDED_MARKERS)


def allowed_notations(reading: ParseOptions, texts: Sequence[str] = ()) -> list[Notation]:
    """The notations that the user's settings leave open. `texts` are some values, which show the unit."""
    stated = {ValueType.NUMBER: reading.decimal, ValueType.DATE: reading.date_order}
    unit, day_numbers = usual_unit(texts) if texts else None, reading.type is ValueType.DATE
    return [
        replace(n, unit=unit)
        if n.type is ValueType.NUMBER
        else replace(n, last_year=reading.last_year, day_numbers=day_numbers)
        for n in NOTATIONS
        if reading.type in (None, n.type) and stated[n.type] in (None, n.variant)
    ]


def present_codes(column: Column, reading: ParseOptions) -> Codes:
    """The values that would not be missing in a column of numbers or dates."""
    blanks = ["", *_FOLDED_MARKERS, *(text.lower() for text in reading.missing)]
    return np.flatnonzero(~_among(column.dictionary, blanks))


def doubtful_marks(column: Column) -> str:
    """1.234 can be a thousand and more only where the separator betrays a decimal-comma locale."""
    return "[.,]" if column.origin.separator == ";" else ","


def likely_notations(column: Column, reading: ParseOptions, codes: Codes) -> list[Notation]:
    """The notations that read some of a small sample of the values. This rules out text cheaply."""
    counts = column.counts.take(codes)
    commonest = np.argpartition(counts, -3)[-3:] if len(codes) > 3 else np.arange(0)
    texts = column.dictionary.take(codes.take(np.union1d(spread(len(codes), _GLANCE), commonest))).to_pylist()
    texts = [text for text in texts if not text.isalpha()]
    return [n for n in allowed_notations(reading, texts) if any(n.parse(text) is not None for text in texts)]


def best_notations(
    column: Column, reading: ParseOptions, notations: Sequence[Notation], codes: Codes
) -> InferredType:
    """Of these notations, those that read the most rows of `codes`, if the other rows are few enough."""
    values, counts = column.dictionary.take(codes), np.maximum(column.counts.take(codes), 1)
    unread: dict[Notation, Flags] = {}
    for notation in notations:
        if _misses_too_much(notation, values):
            continue
        missed = ~notation.reads(values)
        may_be_codes = notation.type is ValueType.NUMBER and reading.type is None
        are_codes = may_be_codes and has_leading_zero(values.filter(~missed))
        if not are_codes and _are_odd_cells(values, counts, missed, reading):
            unread[notation] = missed
    # Eight digits that make a date are one, even if a few do not.
    dates = {notation: missed for notation, missed in unread.items() if notation.type is ValueType.DATE}
    if not (unread := dates or unread):
        return InferredType()
    rows = {notation: int(counts[missed].sum()) for notation, missed in unread.items()}
    best = tuple(notation for notation in unread if rows[notation] == min(rows.values()))
    return InferredType(best, codes[np.logical_and.reduce([unread[notation] for notation in best])])


# Suggestions, notices and the leak check all ask about the same columns, and reading every value is slow.
_known: WeakKeyDictionary[Column, dict[ParseOptions, InferredType]] = WeakKeyDictionary()


def detect(column: Column, reading: ParseOptions) -> InferredType:
    known = _known.setdefault(column, {})
    if reading not in known:
        known[reading] = _detected(column, reading)
    return known[reading]


def fitting_notations(column: Column, reading: ParseOptions) -> list[Notation]:
    """The notations that read the column: none for text, two where the writing is ambiguous."""
    return list(detect(column, reading).notations)


def detect_type(column: Column, reading: ParseOptions) -> ValueType:
    if reading.type:
        return reading.type
    fitting = fitting_notations(column, reading)
    return fitting[0].type if fitting else ValueType.TEXT


def strays_among_numbers(column: Column, present: Sequence[int]) -> list[int]:
    """The codes of the few values, such as 90+ or "Never", that keep a column of numbers text."""
    codes = np.array(present, np.intp)
    values = column.dictionary.take(codes)
    others = codes[~which_are_numbers(values)].tolist()
    if len(codes) - len(others) < _NUMBERS_PER_STRAY * len(others) or has_leading_zero(values):
        return []
    # A star is a suppressed cell, as any release may have.
    return [
        code for code in others if column.values[code] != "*" and not is_missing_marker(column.values[code])
    ]


def _detected(column: Column, reading: ParseOptions) -> InferredType:
    if reading.type is ValueType.TEXT:
        return InferredType()
    if not len(codes := present_codes(column, reading)):
        return InferredType(tuple(allowed_notations(reading)[:1]) if reading.type else ())
    found = best_notations(column, reading, likely_notations(column, reading, codes), codes)
    if len(found.notations) < 2:
        return found
    settled = _choose_notation(
        column, found.notations, column.dictionary.take(np.setdiff1d(codes, found.odd))
    )
    return best_notations(column, reading, [settled], codes) if settled else found


def _choose_notation(column: Column, both: Sequence[Notation], values: pa.Array) -> Notation | None:
    """Which of two notations that read equally many values to use. None where only the user can say."""
    stated, first = column.origin.options, both[0]
    decimal = DecimalMark.POINT if column.origin.stored_numbers else stated.decimal
    if settled := next((n for n in both if n.variant in (decimal, stated.date_order)), None):
        return settled
    if first.type is ValueType.DATE:
        unordered = values.filter(pc.match_substring_regex(values, r"^\d{1,2}[-/.]\d|^\d{8}$")).to_pylist()
        return None if any(first.parse(text) != both[1].parse(text) for text in unordered) else first
    if is_money(first.unit):
        # Only a small price, as of fuel, has three decimals. So the mark in $80,000 sets off thousands.
        grouped = [n for n in both if _any(values, rf"[0-9]{{2}}[{n.other().variant}][0-9]{{3}}")]
        if len(grouped) == 1:
            return grouped[0]
        if first.unit and first.unit[0].strip() in ("$", "£"):
            return first
    return None if _any(values, rf"{doubtful_marks(column)}[0-9]") else first


def _misses_too_much(notation: Notation, values: pa.Array) -> bool:
    """Parsing dates is slow, so a sample first tells whether they are in another order, or are no dates."""
    if notation.type is ValueType.NUMBER or len(values) <= 10 * _GLANCE:
        return False
    return bool(notation.reads(values.take(spread(len(values), 10 * _GLANCE))).mean() < 0.7)


def _are_odd_cells(values: pa.Array, counts: Counts, unread: Flags, reading: ParseOptions) -> bool:
    """Whether the unread values are slips, errors or marks for a missing value, and not categories."""
    if not unread.any():
        return True
    texts, rows = values.filter(unread), counts[unread]
    if _among(texts, [text.lower() for text in reading.not_missing]).any():
        return False
    if np.count_nonzero(~unread) > _MOST_ANSWERS:
        others = ~say_no_value(texts)
        texts, rows = texts.filter(others), rows[others]
    readable = int(counts[~unread].sum())
    few = rows.sum() <= min(max(_ODD_CELLS, _ODD_SHARE * readable), readable / _NUMBERS_PER_STRAY)
    return bool(few) and not _any(texts.filter(rows >= _SHARED), _CATEGORY)


def say_no_value(values: pa.Array) -> Flags:
    """Flags the texts such as "unknown" or "refused"."""
    return _among(values, NO_VALUE_MARKS) | are_refusals(values)


def are_refusals(values: pa.Array) -> Flags:
    """Flags the texts by which somebody who was asked gave no answer."""
    return np.asarray(pc.match_substring_regex(values, _NO_ANSWERS), np.bool_)


def _among(values: pa.Array, lower_case: Sequence[str]) -> Flags:
    return np.asarray(pc.is_in(pc.utf8_lower(values), text_array(lower_case)), np.bool_)


def _any(values: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(values, pattern).true_count)


@dataclass(frozen=True)
class SetParseOptions(FixAction):
    column: str
    options: ParseOptions
