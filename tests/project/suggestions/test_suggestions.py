"""Settings that follow the suggestions."""

import math
from dataclasses import replace
from decimal import Decimal
from random import Random

from tests.project.suggestions.columns import table_of
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.hierarchy.hierarchy import MOST_NODES, Flat
from workbench.hierarchy.intervals import Intervals
from workbench.hierarchy.masks import Mask
from workbench.privacy.roles import Role
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.column_settings import with_roles
from workbench.project.suggestions.table_settings import first_settings, profile_table

TABLE = table_of({"age": range(20, 80), "zip": range(10_000, 70_000, 1000), "colour": ["red", "blue"] * 30})
QUASI = dict.fromkeys(TABLE.names, Role.QUASI)


def test_new_quasi_identifiers_get_a_hierarchy_that_suits_them():
    settings = with_roles(Settings(), TABLE, QUASI)
    assert [type(column.hierarchy) for column in settings.columns.values()] == [Intervals, Mask, Flat]


def test_the_users_hierarchy_is_kept_even_when_it_is_none():
    own = Intervals((Decimal(7),))
    before = Settings().with_columns(["age"], hierarchy=own).with_columns(["zip"], role=Role.QUASI)
    after = with_roles(before, TABLE, QUASI)
    assert (after.column("age").hierarchy, after.column("zip").hierarchy) == (own, Flat())


def test_other_roles_get_no_hierarchy_and_none_clears_a_role():
    before = Settings().with_columns(["zip"], role=Role.SENSITIVE)
    after = with_roles(before, TABLE, {"age": Role.SENSITIVE, "zip": None})
    assert after == Settings().with_columns(["age"], role=Role.SENSITIVE)


def test_a_wrong_type_or_an_absent_column_still_gets_its_role():
    before = Settings().with_columns(["colour"], reading=ParseOptions(ValueType.NUMBER))
    after = with_roles(before, TABLE, {"colour": Role.QUASI, "gone": Role.QUASI})
    assert after.columns_with_role(Role.QUASI, after.columns) == ["colour", "gone"]


def test_many_columns_get_fewer_levels_so_that_the_optimum_stays_in_reach():
    table = table_of({f"q{i}": range(100) for i in range(10)})
    settings = with_roles(Settings(), table, dict.fromkeys(table.names, Role.QUASI))
    levels = [len(column.hierarchy.widths) + 2 for column in settings.columns.values()]
    assert min(levels) >= 3
    assert math.prod(levels) <= MOST_NODES


def test_sensitive_codes_are_read_as_text():
    table = table_of({"diagnosis code": [250, 401] * 5, "income": [250, 401] * 5})
    settings = first_settings(Settings(), table, profile_table(table))
    assert [column.reading.type for column in settings.columns.values()] == [ValueType.TEXT, None]


def test_a_question_that_only_repeats_what_others_may_know_is_not_released_as_an_answer():
    random = Random(0)
    ports = random.choices(["Aldon", "Brimsey", "Corwick"], k=300)
    table = table_of(
        {
            "q1": ports,
            "q2": ["Yes" if port == "Aldon" else "No" for port in ports],
            "q3": random.choices(["Yes", "No"], k=300),
        }
    )
    labels = "", "Did you board at Aldon?", "Did you enjoy the crossing?"
    columns = (replace(column, label=label) for column, label in zip(table.columns, labels, strict=True))
    _port, dummy, answer = profile_table(replace(table, columns=tuple(columns)))
    assert answer.role is Role.SENSITIVE
    assert dummy.role is Role.QUASI
