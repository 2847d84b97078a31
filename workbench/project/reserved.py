"""Keys for publishing with differential privacy. No release depends on them, but they must be sound."""

from workbench.project.section import Section, wrong_kind
from workbench.translation import _

COLUMN_KEYS = ("bounds", "categories")


def check_public_domain(column: Section) -> None:
    expected = _("two numbers, the lower first")
    bounds = column.items("bounds", (int, float), expected)
    if "bounds" in column.entries and not (len(bounds) == 2 and bounds[0] <= bounds[1]):
        raise wrong_kind("bounds", bounds, expected)
    column.items("categories", (str, int, float), _("a list of values"))


def check_budget(dp: Section) -> None:
    with dp.reading(("budget", "max_rows_per_person")):
        dp.get("max_rows_per_person", int)
        budget = dp.section("budget")
    with budget.reading(("epsilon", "delta")):
        for key, value in budget.entries.items():
            if type(value) not in (int, float) or not value >= 0:
                raise wrong_kind(key, value, _("a number, 0 or more"))
