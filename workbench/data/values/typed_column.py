"""A column as the privacy models see it: typed, its missing values blank, one spelling a value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number
from workbench.core.interruptible import run_interruptibly
from workbench.core.notices import Fix, Notice, Severity
from workbench.core.tasks import checkpoint
from workbench.data.grouping import Codes, Floats, narrow
from workbench.data.sources.tidying import INVISIBLE
from workbench.data.table import Column, text_array
from workbench.data.values import type_inference, value_warnings
from workbench.data.values.notation import DateOrder, DecimalMark, Notation, Quantity, ValueType
from workbench.data.values.type_inference import InferredType, ParseOptions, SetParseOptions

_MANY_TEXTS = 100_000
# Full-width letters become plain ones.
_LOOK_ALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, INVISIBLE))


@dataclass(frozen=True, eq=False)
class TypedColumn(Column):
    """Values are in their natural order, with the blank, if there is one, last."""

    reading: ParseOptions
    notations: tuple[Notation, ...]
    notices: tuple[Notice, ...]
    # The few cells of the input that are no number or date. They are blank here.
    odd: tuple[str, ...] = ()

    @property
    def ordered(self) -> bool:
        return len(self.notations) == 1

    @cached_property
    def present(self) -> list[str]:
        """The values but the blank, so that the blank's code is their number."""
        return [value for value in self.values if value]

    @cached_property
    def floats(self) -> Floats:
        """The values present as numbers, and then NaN, which a blank's code points to."""
        return np.array([*self.quantities(ValueType.NUMBER), np.nan], np.float64)

    def quantities(self, kind: ValueType) -> list[Any]:
        """The values present as numbers or dates, whatever type was detected."""
        notations = self.notations
        if not notations or notations[0].type is not kind:
            # Only a stated type makes numbers into days, or ages could be grouped by month.
            found = _required(self, replace(self.reading, type=kind)).notations
            notations = tuple(replace(notation, day_numbers=False) for notation in found)
        if len(notations) > 1:
            question = which_notation(self, self.reading, notations)
            raise InputError(question.text, *question.fixes, in_project=question.in_project)
        return _parse_all(self, notations[0], range(len(self.present)))


def fold(text: str) -> str:
    """A key that is the same for all the spellings of one text value."""
    checkpoint()
    plain = text if text.isascii() else text.translate(_LOOK_ALIKES)
    return " ".join(plain.casefold().split())


# Suggestions, notices and the leak check all read the same columns, and parsing is slow.
_latest: WeakKeyDictionary[Column, TypedColumn] = WeakKeyDictionary()


def interpret(column: Column, reading: ParseOptions) -> TypedColumn:
    typed = _latest.get(column)
    if typed is None or typed.reading != reading:
        typed = _latest[column] = _interpreted(column, reading)
    return typed


def _interpreted(column: Column, reading: ParseOptions) -> TypedColumn:
    stated = reading.type in (ValueType.NUMBER, ValueType.DATE)
    detected = _required(column, reading) if stated else type_inference.detect(column, reading)
    notations = detected.notations
    codes = _present_codes(column, reading, typed=bool(notations))
    odd, codes = codes[np.isin(codes, detected.odd)].tolist(), codes[~np.isin(codes, detected.odd)]
    if len(notations) == 1:
        if reading.merge_spellings and reading.missing:
            # Where 999 is listed as missing, so is 999.0.
            listed = {notations[0].parse(text) for text in reading.missing}
            parsed = _parse_all(column, notations[0], codes.tolist())
            codes = codes[np.array([quantity not in listed for quantity in parsed], np.bool_)]
        ranks = _quantity_ranks(column, notations[0], codes)
    else:
        ranks = _text_ranks(text_array([_natural_order(fold(column.values[c])) for c in codes.tolist()]))

    # Each value's spellings follow one another, the commonest first. Only their order needs their text.
    text_ranks, shared = np.zeros(len(codes), np.intp), np.bincount(ranks).take(ranks) > 1
    text_ranks[shared] = _text_ranks(column.dictionary.take(codes[shared]))
    rarity = -column.counts.take(codes) * reading.merge_spellings
    order = np.lexsort((text_ranks, rarity, ranks)) if shared.any() else np.argsort(ranks)
    in_order = codes.take(order)
    first = (np.diff(ranks.take(order), prepend=-1) > 0) | (not reading.merge_spellings)
    kept, position = in_order[first], np.cumsum(first) - 1
    new_code = np.full(column.distinct, len(kept))
    new_code[in_order] = position
    blank = text_array([""] * (len(codes) < column.distinct))
    values = pa.concat_arrays([column.dictionary.take(kept).cast(blank.type), blank])

    present = codes.tolist()
    merged = zip(in_order[~first].tolist(), kept.take(position[~first]).tolist(), strict=True)
    notices = [
        *value_warnings.merge_notice(column, reading, merged),
        *value_warnings.marker_notice(column, reading, values),
    ]
    if notations:
        notices += value_warnings.odd_cells_notice(column, reading, notations[0].type, odd)
        notices += value_warnings.century_notice(column, reading, notations[0], present)
        notices += value_warnings.day_numbers_notice(column, reading, notations[0], present)
        notices += value_warnings.sentinel_notice(column, reading)
    elif reading.type is None:
        strays = list(value_warnings.stray_text_notice(column, reading, present))
        notices += strays or value_warnings.twin_notice(column, reading, kept.tolist())
    typed = TypedColumn(
        column.name,
        narrow(new_code, len(values)).take(column.codes),
        values,
        column.origin,
        reading,
        tuple(notations),
        tuple(notices),
        tuple(column.values[code] for code in odd),
        label=column.label,
    )
    return (
        replace(typed, notices=(*notices, which_notation(typed, reading, notations)))
        if notations[1:]
        else typed
    )


def _natural_order(folded: str) -> str:
    """Sorts "ward 9" before "ward 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), folded) + "\0" + folded


def _text_ranks(texts: pa.Array) -> Codes:
    """As `_ranks`, but Python's own sort could not be cancelled, and would hold up the window."""
    ranks = partial(pc.rank, texts, tiebreaker="dense")
    return (
        np.asarray(ranks() if len(texts) < _MANY_TEXTS else run_interruptibly(ranks, checkpoint), np.intp) - 1
    )


def _ranks(meanings: Sequence[Any]) -> Codes:
    """Each one's place in order. Equal ones share a place."""
    places = {meaning: place for place, meaning in enumerate(sorted(set(meanings)))}
    return np.array([places[meaning] for meaning in meanings], np.intp)


def _quantity_ranks(column: Column, notation: Notation, codes: Codes) -> Codes:
    """Floats order many numbers at once. Only those that floats cannot tell apart are parsed exactly."""
    if notation.type is not ValueType.NUMBER:
        return _ranks(_parse_all(column, notation, codes.tolist()))
    floats = notation.floats(column.dictionary.take(codes))
    ranks = np.unique(floats, return_inverse=True)[1]
    unsure = (np.bincount(ranks).take(ranks) > 1) | np.isnan(floats)
    if unsure.any():
        ranks *= len(codes)
        ranks[unsure] += _ranks(_parse_all(column, notation, codes[unsure].tolist()))
        ranks = np.unique(ranks, return_inverse=True)[1]
    return ranks


def _present_codes(column: Column, reading: ParseOptions, *, typed: bool) -> Codes:
    missing = column.blank_values()
    if typed:
        missing = missing | type_inference.missing_markers(column.dictionary)
    same = fold if reading.merge_spellings else str
    if listed := {same(text) for text in reading.missing}:
        missing = missing | np.array([same(text) in listed for text in column.values], np.bool_)
    return np.flatnonzero(~missing)


def _required(column: Column, reading: ParseOptions) -> InferredType:
    """The notation of a column whose type is stated. Raises where more than a few cells do not suit it."""
    if (detected := type_inference.detect(column, reading)).notations:
        return detected
    present = _present_codes(column, reading, typed=True).tolist()
    allowed = type_inference.allowed_notations(reading, [column.values[code] for code in present[:1000]])
    misfits = ([code for code in present if n.parse(column.values[code]) is None] for n in allowed)
    if fewest := min(misfits, key=len):
        raise not_of_type(column, reading.type, fewest)
    return InferredType(tuple(allowed[:1]))


def _parse_all(column: Column, notation: Notation, codes: Sequence[int]) -> list[Quantity]:
    parsed = [notation.parse(column.values[code]) for code in codes]
    if misfits := [code for code, quantity in zip(codes, parsed, strict=True) if quantity is None]:
        raise not_of_type(column, notation.type, misfits)
    return [quantity for quantity in parsed if quantity is not None]


def not_of_type(column: Column, kind: ValueType | None, codes: Sequence[int]) -> InputError:
    if kind is ValueType.NUMBER:
        problem = ngettext("{count} value is not a number", "{count} values are not numbers", len(codes))
    else:
        problem = ngettext("{count} value is not a date", "{count} values are not dates", len(codes))
    return InputError(
        _(
            "{where}: {problem}: {values}. Correct the file, list such values as missing, "
            "or use a type and a hierarchy that suit text."
        ).format(
            where=column.where, problem=problem.format(count=number(len(codes))), values=column.cite(codes)
        )
    )


def which_notation(column: Column, reading: ParseOptions, notations: Sequence[Notation]) -> Notice:
    one, other = notations
    differing = (code for code, text in enumerate(column.values) if one.parse(text) != other.parse(text))
    example = next(differing, 0)
    if one.type is ValueType.DATE:
        message = _("{where}: {value} may have the day or the month first. Say which.")
        keys = 'date_order = "dmy" / "mdy"'
        choices = {
            _("Day first"): replace(reading, date_order=DateOrder.DAY_FIRST),
            _("Month first"): replace(reading, date_order=DateOrder.MONTH_FIRST),
        }
    else:
        message = _(
            "{where}: the mark in {value} may set off decimals or thousands. Say which is the decimal mark."
        )
        keys = 'decimal = "." / ","'
        choices = {
            _("Decimal point"): replace(reading, decimal=DecimalMark.POINT),
            _("Decimal comma"): replace(reading, decimal=DecimalMark.COMMA),
        }
    fixes = tuple(Fix(label, SetParseOptions(column.name, choice)) for label, choice in choices.items())
    text = message.format(where=column.where, value=column.cite([example]))
    return Notice(text, Severity.WARNING, fixes, in_project=keys)
