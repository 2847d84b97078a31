"""The keys for publishing with differential privacy: [dp], and a column's public domain."""

from pathlib import Path
from typing import Any

from workbench.core.errors import InputError, wrong_kind
from workbench.core.i18n.translation import _
from workbench.data.sources.tidying import tidy_text
from workbench.project.file.paths import path_from, path_to
from workbench.project.file.query_keys import read_query, write_query
from workbench.project.file.section import TomlSection
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery
from workbench.project.settings.statistics import Domain, DpSettings, LedgerLink, Neighbours

DOMAIN_KEYS = ("bounds", "categories", "band")


def read_domain(column: TomlSection) -> Domain:
    expected = _("two numbers, the lower first")
    bounds = column.items("bounds", (int, float), expected)
    if "bounds" in column.entries and not (len(bounds) == 2 and bounds[0] < bounds[1]):
        raise wrong_kind("bounds", bounds, expected)
    categories = column.items("categories", (str, int, float), _("a list of values"))
    return Domain(
        (bounds[0], bounds[1]) if bounds else None,
        tuple(tidy_text(str(value)) for value in categories) if "categories" in column.entries else None,
        column.entries.get("band"),
    )


def write_domain(domain: Domain) -> dict[str, Any]:
    return {
        "bounds": domain.bounds and list(domain.bounds),
        "categories": domain.categories and list(domain.categories),
        "band": domain.band,
    }


def read_statistics(dp: TomlSection, folder: Path) -> DpSettings:
    with dp.reading(("budget", "max_rows_per_person", "neighbours", "ledger", "query")):
        stated, linked = dp.section("budget"), dp.section("ledger")
        with stated.reading(("epsilon", "delta")):
            if "budget" in dp.entries and "epsilon" not in stated.entries:
                raise InputError(_("a budget needs an epsilon. Add one, such as epsilon = 1.0."))
            budget = Budget.of(**stated.entries) if stated.entries else None
        with linked.reading(("path", "id")):
            path, name = linked.get("path", str), linked.get("id", str)
            if "ledger" in dp.entries and not (path and name):
                raise InputError(_("the ledger needs its path and its id. Restore them from a backup."))
        return DpSettings(
            budget,
            dp.get("max_rows_per_person", int),
            dp.choice("neighbours", Neighbours) or Neighbours.ADD_REMOVE,
            LedgerLink(path_from(folder, path), name) if path and name else None,
            read_queries(dp),
        )


def read_queries(dp: TomlSection) -> tuple[PlannedQuery, ...]:
    listed = dp.items("query", (dict,), _("sections headed [[dp.query]]"))
    return tuple(read_query(dp.entry("query", entries)) for entries in listed)


def write_statistics(statistics: DpSettings, folder: Path) -> dict[str, Any]:
    budget = statistics.budget
    entries: dict[str, Any] = {
        "budget": budget and {name: float(amount) for name, amount in vars(budget).items()},
        "max_rows_per_person": statistics.max_rows_per_person,
        "neighbours": None if statistics.neighbours is Neighbours.ADD_REMOVE else statistics.neighbours,
        "query": [write_query(planned) for planned in statistics.queries] or None,
    }
    # The link to the ledger is never removed, since another program may have begun it after these settings
    # were read.
    return entries | (write_link(statistics.ledger, folder) if statistics.ledger else {})


def write_link(link: LedgerLink, folder: Path) -> dict[str, Any]:
    return {"ledger": {"path": path_to(folder, link.path), "id": link.id}}
