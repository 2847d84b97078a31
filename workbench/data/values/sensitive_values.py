"""How the values of a sensitive column are counted, so that nothing passes for diversity which is none.

"HIV" and "H.I.V." count as one value, and "unknown" as none. A release still writes each as it was read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.i18n.translation import _, listing, ngettext, number, quoted
from workbench.core.notices import Fix, Notice
from workbench.data.grouping import Codes, Flags, narrow
from workbench.data.table import Column, text_array
from workbench.data.values import type_inference
from workbench.data.values.type_inference import ParseOptions, SetParseOptions
from workbench.data.values.typed_column import TypedColumn, interpret
from workbench.data.values.value_warnings import MarkerNotice, MergeNotice

_MARKS = (*type_inference.MISSING_MARKERS, "*")
_MOST_NOTED = 5
_PUNCTUATION = r"""[\s.,;:!?'"’()\[\]_/]+"""


def missing_marks(column: Column, reading: ParseOptions) -> Flags:
    """For each value, whether it is a mark that says "no value", such as - or unknown."""
    real = {text.lower() for text in reading.not_missing}
    if pc.index(column.dictionary, "+").as_py() >= 0:
        real.add("-")  # a negative test
    lower = pc.utf8_lower(column.dictionary)
    marks = np.asarray(pc.is_in(lower, text_array([mark.lower() for mark in _MARKS])), np.bool_)
    marks = marks | type_inference.say_no_value(column.dictionary)
    return marks & ~np.asarray(pc.is_in(lower, text_array(list(real))), np.bool_)


def counted(column: Column, typed: TypedColumn) -> TypedColumn:
    """`typed` is the column as it is read. The result has one value for all that count as one."""
    reading, marks = typed.reading, []
    if not typed.notations and (marks := typed.dictionary.filter(missing_marks(typed, reading)).to_pylist()):
        typed = interpret(column, replace(reading, missing=(*reading.missing, *marks)))
    if not typed.notations and reading.merge_spellings:
        typed = _without_punctuation(typed)
    others = (notice for notice in typed.notices if not isinstance(notice, MarkerNotice | MergeNotice))
    notices = *_marks_notice(column, reading, marks), *_spellings_notice(column, reading, typed), *others
    return replace(typed, notices=notices)


def recounted(written: Column, typed: TypedColumn) -> TypedColumn:
    """`typed` after a transform that gave its rows the text of `written`, such as a rounded number."""
    ranks = np.full(written.distinct, typed.distinct)
    np.minimum.at(ranks, written.codes, typed.codes.astype(np.intp))
    ranks[written.blank_values() | (ranks >= len(typed.present))] = typed.distinct
    # Values that still count as one, such as 30 and 30.0, all take the text of one of them.
    example = np.full(typed.distinct + 1, written.distinct)
    example[ranks] = np.where(ranks < typed.distinct, np.arange(written.distinct), written.distinct)
    texts = pa.concat_arrays([written.dictionary, text_array([""])]).take(example.take(ranks))
    return _regrouped(typed, written.codes, texts, ranks)


def _regrouped(typed: TypedColumn, codes: Codes, texts: pa.Array, ranks: Codes) -> TypedColumn:
    """A column like `typed`, whose rows read `texts[codes]`. The texts keep the order of their `ranks`."""
    order = np.lexsort((ranks, np.asarray(pc.equal(texts, ""), np.bool_)))
    encoded = texts.take(order).dictionary_encode()
    new_code = np.empty(len(texts), np.intp)
    new_code[order] = encoded.indices.to_numpy()
    values = encoded.dictionary
    return replace(typed, codes=narrow(new_code, len(values)).take(codes), dictionary=values)


def _without_punctuation(typed: TypedColumn) -> TypedColumn:
    """Signs stay, as in A+, HIV- and <=50K, and so does whatever stands between the digits of a number."""
    lower = pc.utf8_lower(pc.utf8_normalize(typed.dictionary, "NFKC"))
    words = pc.replace_substring_regex(pc.replace_substring_regex(lower, _PUNCTUATION, ""), r"-(.)", r"\1")
    others = pc.replace_substring_regex(lower, r"\s|(.)\.$", r"\1")
    keys = pc.if_else(pc.utf8_is_alpha(pc.utf8_slice_codeunits(lower, 0, 1)), words, others)
    groups = keys.dictionary_encode()
    if len(groups.dictionary) == typed.distinct:
        return typed
    group_of_value, commonest = groups.indices.to_numpy(), np.zeros(len(groups.dictionary), np.intp)
    rarest_first = np.argsort(-typed.counts, kind="stable")[::-1]
    commonest[group_of_value.take(rarest_first)] = rarest_first
    texts = typed.dictionary.take(commonest.take(group_of_value))
    return _regrouped(typed, typed.codes, texts, np.arange(typed.distinct))


class MarksNote(Notice):
    """Says which of a column's texts count as missing."""


def notices_of(columns: Sequence[TypedColumn]) -> list[Notice]:
    """A survey has "Don't know" under every question, which one note then says for all."""
    notices = [notice for column in columns for notice in column.notices]
    marked = [c.name for c in columns if any(isinstance(notice, MarksNote) for notice in c.notices)]
    if len(marked) <= _MOST_NOTED:
        return notices
    message = _(
        "In {count} sensitive columns, answers such as “Don't know” count as missing, so they add nothing "
        "to ℓ: {names}."
    )
    together = Notice(message.format(count=number(len(marked)), names=listing(map(quoted, marked))))
    return [*(notice for notice in notices if not isinstance(notice, MarksNote)), together]


def _marks_notice(column: Column, reading: ParseOptions, marks: Sequence[str]) -> Iterator[Notice]:
    if marks:
        message = ngettext(
            "{where}: {values} is taken to mean that the value is missing, so it adds nothing to ℓ.",
            "{where}: {values} are taken to mean that the value is missing, so they add nothing to ℓ.",
            len(marks),
        )
        real = replace(reading, not_missing=(*reading.not_missing, *marks))
        fix = Fix(_("Count as a real value"), SetParseOptions(column.name, real))
        yield MarksNote(message.format(where=column.where, values=listing(map(quoted, marks))), fixes=(fix,))


def _spellings_notice(column: Column, reading: ParseOptions, typed: TypedColumn) -> Iterator[Notice]:
    of_value = column.by_value(typed.codes, typed.distinct - 1)
    theirs = typed.dictionary.take(of_value)
    differs = pc.and_(pc.not_equal(column.dictionary, theirs), pc.not_equal(theirs, ""))
    if len(codes := np.flatnonzero(np.asarray(differs, np.bool_) & (column.counts > 0))):
        pairs = [f"{quoted(column.values[code])} = {quoted(theirs[code].as_py())}" for code in codes[:4]]
        message = _("{where}: some spellings count as one value, though each is released as it is: {pairs}.")
        apart = Fix(
            _("Keep them apart"), SetParseOptions(column.name, replace(reading, merge_spellings=False))
        )
        told = listing(pairs + [""] * (len(codes) - len(pairs)), most=4)
        yield Notice(message.format(where=column.where, pairs=told), fixes=(apart,))
