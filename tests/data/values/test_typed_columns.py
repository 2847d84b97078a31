"""Types, missing values and spellings."""

from datetime import datetime
from decimal import Decimal

import pandas as pd
import pytest

from tests.support import write_file
from workbench.core.errors import InputError
from workbench.data.sources.dataframe import from_frame
from workbench.data.sources.read_table import read_table
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions, detect_type
from workbench.data.values.typed_column import interpret


def column_of(values):
    return from_frame(pd.DataFrame({"id": range(len(values)), "x": values})).column("x")


def cells(column):
    return [column.values[code] for code in column.codes]


def test_numbers_that_floats_cannot_tell_apart_keep_their_exact_order():
    big, vast = 10**20, 10**60
    numbers = [str(big + 1), str(vast + 1), "7.0", str(big), "-3", "7", "7", str(vast), "0.10", "NA"]
    typed = interpret(column_of(numbers), ParseOptions())
    assert typed.values == ["-3", "0.10", "7", *map(str, (big, big + 1, vast, vast + 1)), ""]
    assert cells(typed)[2] == "7"


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["30", "-1.5", "1e3", "NA", ""], "number"),
        (["41 250,50", "38 000,00"], "number"),
        (["$1,200.50", "$-", "($30.00)"], "number"),
        (["$1,200.50 USD", "$30.00 USD"], "number"),
        (["02138", "2138"], "text"),
        (["30", "thirty"], "text"),
        (["NA", "FR"], "text"),
        (["1601-12-31", "25 mars 1991", "May 3, 2020", "?"], "date"),
        (["2021-02-30"], "text"),
        (["", ""], "text"),
    ],
)
def test_the_type_is_judged_from_every_value(values, kind):
    assert detect_type(column_of(values), ParseOptions()) == kind


@pytest.mark.parametrize(
    ("values", "reading", "expected"),
    [
        (["Male", "male", "male", "MALE"], {}, ["male"] * 4),
        (["Male", "male"], {"merge_spellings": False}, ["Male", "male"]),
        (["30.0", "30", "30"], {}, ["30"] * 3),
        (["1.1", "1.10"], {"type": ValueType.TEXT}, ["1.1", "1.10"]),
        (["30", "NA", "N/A", "NULL", "?", "."], {}, ["30", "", "", "", "", ""]),
        (["FR", "NA"], {}, ["FR", "NA"]),
        (["flu", "Unknown", "unknown"], {"missing": ("unknown",)}, ["flu", "", ""]),
        (["30", "999", "999.0"], {"missing": ("999",)}, ["30", "", ""]),
        (["30", "-99"], {"missing": ("-99.0",)}, ["30", ""]),
        (["9007199254740993001", "9007199254740993002"], {}, ["9007199254740993001", "9007199254740993002"]),
    ],
)
def test_spellings_and_missing_values(values, reading, expected):
    assert cells(interpret(column_of(values), ParseOptions(**reading))) == expected


@pytest.mark.parametrize(
    ("values", "notice", "fixed"),
    [
        (["Flu", "flu", "flu"], '"Flu" → "flu"', ["Flu", "flu", "flu"]),
        (["flu", "N/A"], "counts as a real value", ["flu", ""]),
        (["1", "2", "3", "4", "refused"], "counts as missing", ["1", "2", "3", "4", ""]),
        ([*"12345", *["9+"] * 3], "read as text", [*"12345", "", "", ""]),
    ],
)
def test_a_notice_offers_a_fix_that_works(values, notice, fixed):
    (given,) = interpret(column_of(values), ParseOptions()).notices
    assert notice in given.text
    assert cells(interpret(column_of(values), given.fixes[0].action.options)) == fixed


@pytest.mark.parametrize(
    ("text", "kind", "meanings"),
    [
        ("01/02/2020", ValueType.DATE, [datetime(2020, 2, 1), datetime(2020, 1, 2)]),
        ("1,234", ValueType.NUMBER, [Decimal(1234), Decimal("1.234")]),
    ],
)
def test_an_ambiguous_notation_is_asked_about_and_not_guessed(text, kind, meanings):
    column = column_of([text])
    with pytest.raises(InputError, match="Say which") as raised:
        interpret(column, ParseOptions()).quantities(kind)
    assert [
        interpret(column, fix.action.options).quantities(kind)[0] for fix in raised.value.fixes
    ] == meanings


def test_a_french_spreadsheet_has_numbers_and_day_first_dates(tmp_path):
    text = "Départs;;\r\n;;\r\nPrénom;Revenu;Né le\r\nZoé;41 250,50;25/03/1991\r\nLéa;900,00;02/11/1991\r\n"
    table = read_table(write_file(tmp_path / "a.csv", text.encode("cp1252")))
    income, born = (interpret(table.column(name), ParseOptions()) for name in ("Revenu", "Né le"))
    assert income.quantities(ValueType.NUMBER) == [900, Decimal("41250.5")]
    assert born.quantities(ValueType.DATE) == [datetime(1991, 3, 25), datetime(1991, 11, 2)]


def test_a_time_zone_never_shifts_the_day():
    column = interpret(column_of(["1890-12-31T23:30:00-05:00"]), ParseOptions())
    assert column.quantities(ValueType.DATE) == [datetime(1890, 12, 31, 23, 30)]


def test_a_stated_type_names_the_values_that_do_not_fit():
    with pytest.raises(InputError, match=r'1 value is not a number: "old" \(row 2\)'):
        interpret(column_of(["30", "old"]), ParseOptions(type=ValueType.NUMBER))


@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (pd.Series([30, None, 30.5]), ["30", "", "30.5"]),
        (pd.Series([9007199254740993001, None], dtype="Int64"), ["9007199254740993001", ""]),
        (pd.Series([9007199254740993001, None, "x"], dtype=object), ["9007199254740993001", "", "x"]),
        (pd.Series([1, True, [2]]), ["1", "True", "[2]"]),
        (pd.Series(pd.Categorical(["a", None], ["a", "unused"])), ["a", ""]),
        (pd.Series(pd.to_datetime(["1890-01-01", None])), ["1890-01-01", ""]),
    ],
)
def test_a_frame_is_read_as_text(series, expected):
    column = column_of(series)
    assert cells(column) == expected
    assert column.distinct == len(set(expected))
