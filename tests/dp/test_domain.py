"""Cells are mapped one by one, by what the project states."""

from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from tests.dp.publishing_support import settings_of, table_of
from workbench.core.errors import InputError
from workbench.data.sources.options import ReadOptions
from workbench.data.values.notation import DecimalMark, ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.dp import domain
from workbench.dp.cell_parser import decimal_mark_warnings, with_decimal_mark
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.hierarchy.intervals import Intervals
from workbench.project.settings.query import RowFilter
from workbench.project.settings.statistics import Domain

ODD = ["Male", "MALE", "Ｍale", "30", "30.0", "030", "1,5", "1.5", "1,500", "", "NA", "999.0", "-4", "1e99"]


def test_spellings_fold_and_all_else_is_left_over():
    settings = settings_of(x=["male", "30", "1.5", "NA"])
    codes = domain.cells(table_of(x=ODD), settings, "x").codes.tolist()
    assert codes == [0, 0, 0, 1, 1, 4, 2, 2, 4, 4, 3, 4, 4, 4]


@pytest.mark.parametrize(
    "reading", [ParseOptions(), ParseOptions(ValueType.TEXT, ("NA", "?"), merge_spellings=False)]
)
def test_codes_stay_apart_whatever_init_wrote_of_them(reading):
    table = table_of(x=["714.3", "714.30", "250.00", "30.0", "30", "NA", "?"])
    listed, unlisted = settings_of(x=["714.30", "714.3", "NA"]), settings_of(x=Domain())
    listed, unlisted = (each.with_columns(["x"], reading=reading) for each in (listed, unlisted))
    assert domain.cells(table, listed, "x").codes.tolist() == [1, 0, 3, 3, 3, 2, 3]
    assert domain.folded_cells(table, unlisted, "x").labels[:-1] == ("250.00", "30", "714.3", "714.30")
    assert np.flatnonzero(domain.matching(table, unlisted, [RowFilter.parse("x=NA")])).tolist() == [5]


@pytest.mark.parametrize(
    ("separator", "upper", "mark", "expected"),
    [
        (",", 5000, None, [1200, 1.2]),
        (";", 5000, None, [1.2, 1200]),
        (None, 5000, None, [1200, 1.2]),
        *((separator, 10, None, [1.2, 1.2]) for separator in (",", ";", None)),
        ("\t", 5000, DecimalMark.COMMA, [1.2, 1200]),
        (";", 5000, DecimalMark.POINT, [1200, 1.2]),
        (None, 5000, DecimalMark.COMMA, [1.2, 1.2]),
    ],
)
def test_only_a_number_with_two_readings_needs_a_rule(separator, upper, mark, expected):
    table = table_of(separator, x=["3,5", "3.5", "1.234,5", "1,234.5", "1,200", "1.200"])
    settings = with_decimal_mark(settings_of(x=(0, upper)), ["x"], mark)
    for stored in (None, *DecimalMark):
        settings = replace(settings, read_options=ReadOptions(separator, decimal=stored))
        assert domain.numbers(table, settings, "x").tolist() == [3.5, 3.5, 1234.5, 1234.5, *expected]
        assert bool(decimal_mark_warnings(settings, ["x"])) == ((separator, upper, mark) == (";", 5000, None))


@pytest.mark.parametrize("separator", [",", ";", None])
def test_money_percentages_and_units_are_read_cell_by_cell(separator):
    cells = {
        "$1,200": 1200,
        "1.200 €": 1200,
        "80\u202f000,50\u00a0€": 80_000.5,
        "CHF 1’200.50": 1200.5,
        "($5)": -5,
    }
    cells |= {"10%": 10, "12,5 %": 12.5, "70 kg": 70, "Ward 12": np.nan, "3 to 5": np.nan, "999 kg": np.nan}
    settings = settings_of(x=(-10, 100_000)).with_columns(["x"], reading=ParseOptions(missing=("999",)))
    np.testing.assert_equal(
        domain.numbers(table_of(separator, x=list(cells)), settings, "x"), list(cells.values())
    )
    assert domain.numbers(table_of(separator, x=["1,859 €"]), settings_of(x=(0, 3)), "x").tolist() == [1.859]
    assert domain.cells(
        table_of(separator, x=["5 MG", "5 g"]), settings_of(x=["5 mg"]), "x"
    ).codes.tolist() == [0, 1]


@pytest.mark.parametrize("stated", [["male", "30"], (0, 100)])
def test_no_cell_changes_how_another_is_read(stated):
    settings = settings_of(x=stated)
    alone = [domain.cells(table_of(x=[cell]), settings, "x").codes[0] for cell in ODD]
    assert domain.cells(table_of(x=ODD), settings, "x").codes.tolist() == alone


def test_numbers_follow_the_stated_mark_and_missing_values():
    table, settings = table_of(x=["1,5", "1.500", "999,0", "many"]), settings_of(x=(0, 9))
    comma = settings.with_columns(["x"], reading=ParseOptions(missing=("999",), decimal=DecimalMark.COMMA))
    np.testing.assert_equal(domain.numbers(table, settings, "x"), [1.5, 1.5, 999, np.nan])
    np.testing.assert_equal(domain.numbers(table, comma, "x"), [1.5, 1500, np.nan, np.nan])


def test_bands_come_from_the_width_or_the_bounds_and_never_from_the_hierarchy():
    plain = settings_of(x=(3, 110))
    tens = plain.with_columns(["x"], hierarchy=Intervals((Decimal(10), Decimal(20))))
    stated = tens.with_columns(["x"], domain=Domain((3, 110), band=50))
    assert [domain.labels_of(s, "x")[0] for s in (stated, tens, plain)] == ["[0, 50)", "[0, 5)", "[0, 5)"]
    assert domain.cells(table_of(x=[-7, 49.9, 50, 110, 500, "?"]), stated, "x").codes.tolist() == [
        0,
        0,
        1,
        2,
        2,
        3,
    ]
    tenths = domain.cells(table_of(x=[0.3]), settings_of(x=Domain((0, 1), band=0.1)), "x")
    assert tenths.labels[tenths.codes[0]] == "[0.3, 0.4)"


@pytest.mark.parametrize(
    ("stated", "words"),
    [
        (["a", "A"], "cannot be told"),
        (["a", ""], "a missing value"),
        (Domain((0, 1e9), band=1), "wider"),
        (Domain(), "no public"),
    ],
)
def test_an_unusable_domain_is_refused(stated, words):
    with pytest.raises(InputError, match=words):
        domain.labels_of(settings_of(x=stated), "x")


def test_a_person_counts_for_their_first_rows_and_nobody_for_none():
    table = table_of(who=["Al", "Bo", "al", "", "AL", "N/A", "Bo"], x=[1, 2, 3, 4, 5, 6, 7])
    settings = settings_of(most_rows=2)
    unit = PrivacyUnit.of(settings)
    assert np.flatnonzero(domain.counted_rows(table, settings, unit)).tolist() == [0, 1, 2, 6]
    late = domain.matching(table, settings, [RowFilter.parse("x>=3"), RowFilter.parse("x=3.0|5|7")])
    assert np.flatnonzero(
        domain.counted_rows(table, settings, replace(unit, most_rows=1), late)
    ).tolist() == [2, 6]
