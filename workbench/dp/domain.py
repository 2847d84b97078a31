"""Maps cells to the public categories, bands and bounds that the user stated. No row affects another."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import pairwise

import numpy as np

from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, number, quoted
from workbench.data.grouping import Codes, Flags, Floats
from workbench.data.table import DataTable, recode, text_array
from workbench.data.values.identities import folded
from workbench.data.values.type_inference import is_missing_marker
from workbench.data.values.typed_column import fold
from workbench.dp.cell_parser import CellParser, decimals_of, keys_of, memo_of, numbers_of
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.hierarchy.edges import band, plain, round_step, shown
from workbench.privacy.roles import Role
from workbench.project.settings.query import Query, RowFilter, Statistic
from workbench.project.settings.settings import Settings

# Published text does not follow the language, so that a ledger gives one file everywhere.
LEFTOVER = "(missing or other)"

DOMAIN_KEYS = '[columns.…] categories = ["F", "M"] / bounds = [0, 110]'
MOST_BANDS = 1_000
_USUAL_BANDS = 25


@dataclass(frozen=True, eq=False)
class DomainCells:
    """A code for each row. The last label is for missing values and all others."""

    codes: Codes
    labels: tuple[str, ...]


def leftover_label() -> str:
    """The translated label of the leftover cell, for the screen and reports. Data files use LEFTOVER."""
    return _("(missing or other)")


def stored_label(label: str) -> str:
    return label.replace(leftover_label(), LEFTOVER)


def labels_of(settings: Settings, name: str) -> tuple[str, ...]:
    """The public categories, or else the bands of the public bounds, and then the leftover."""
    check_not_identifier(settings, name)
    categories = settings.column(name).domain.categories
    if categories is None:
        return (*(band(*pair) for pair in pairwise(band_edges(settings, name))), leftover_label())
    seen = {"": "", fold(LEFTOVER): LEFTOVER}
    for category, key in zip(categories, CellParser.of(settings, name).stated(categories), strict=True):
        if key in seen:
            message = _("The categories of {name} hold {one}, which cannot be told from {other}. Remove it.")
            other = quoted(seen[key]) if key else _("a missing value")
            raise InputError(message.format(name=quoted(name), one=quoted(category), other=other))
        seen[key] = category
    return (*categories, leftover_label())


def check_not_identifier(settings: Settings, name: str) -> None:
    if name == settings.person or settings.column(name).role is Role.IDENTIFIER:
        message = _("{name} identifies people, so its values cannot head an answer. Choose another column.")
        raise InputError(message.format(name=quoted(name)))


def check_condition(settings: Settings, condition: RowFilter) -> None:
    """Refuse a filter value that is not a public category, since a typo would spend budget on no rows."""
    if categories := settings.column(condition.column).domain.categories:
        parser = CellParser.of(settings, condition.column)
        known = {"", *parser.stated(categories)}
        for value, key in zip(condition.values, parser.stated(condition.values), strict=True):
            if key not in known:
                message = _("{value} is not among the public categories of {name}.")
                problem = message.format(value=quoted(value), name=quoted(condition.column))
                raise InputError(f"{problem} {suggestion(value, categories)}")


def bounds_of(settings: Settings, name: str) -> tuple[float, float]:
    if (bounds := settings.column(name).domain.bounds) is None:
        message = _(
            "{name} has no public bounds. State the lowest and highest values that anybody could expect "
            "without seeing the data."
        )
        raise InputError(message.format(name=quoted(name)), in_project="[columns.…] bounds = [0, 110]")
    return bounds


def band_edges(settings: Settings, name: str) -> list[Decimal]:
    """Multiples of the width, from the band that holds the lower bound to the one that holds the upper."""
    column = settings.column(name)
    if column.domain.bounds is None:
        message = _(
            "{name} has no public categories or bounds. State what anybody could know without seeing "
            "the data."
        )
        raise InputError(message.format(name=quoted(name)), in_project=DOMAIN_KEYS)
    low, high = (Decimal(str(bound)) for bound in column.domain.bounds)
    # The hierarchy's intervals must not be used: they were suggested or fitted from the rows.
    width = _round_width(low, high) if column.domain.band is None else Decimal(str(column.domain.band))
    first, last = math.floor(low / width), math.floor(high / width)
    if last - first > MOST_BANDS:
        message = _(
            "Bands {width} wide cut the bounds of {name} into more than {most}. "
            "State wider ones, such as {wider}."
        )
        wider = plain(_round_width(low, high))
        raise InputError(
            message.format(width=shown(width), name=quoted(name), most=number(MOST_BANDS), wider=wider),
            in_project=f"[columns.…] band = {wider}",
        )
    return [position * width for position in range(first, last + 2)]


def cells(table: DataTable, settings: Settings, name: str) -> DomainCells:
    """Each row's public category or band. A number outside the bounds counts in the nearest band."""
    labels, domain = labels_of(settings, name), settings.column(name).domain
    column, parser = table.column(name), CellParser.of(settings, name)
    if domain.categories is not None:
        known = {key: code for code, key in enumerate(parser.stated(domain.categories))}
        codes = np.array([known.get(key, len(known)) for key in keys_of(column, parser)], np.intp)
    else:
        values, edges = numbers_of(column, parser), np.array(band_edges(settings, name), np.float64)
        found = np.searchsorted(edges[1:-1], values, side="right")
        codes = np.where(np.isnan(values), len(labels) - 1, found)
    return DomainCells(codes.take(column.codes), labels)


def read_as_numbers(settings: Settings, query: Query) -> list[str]:
    """The columns whose cells the query takes for numbers."""
    counted = query.column if query.statistic is Statistic.HISTOGRAM and not query.thresholded else None
    summed = None if query.statistic in (Statistic.COUNT, Statistic.HISTOGRAM) else query.column
    ranged = [condition.column for condition in query.where if not condition.values]
    return [*banded(settings, filter(None, (counted, query.group_by))), *filter(None, [summed]), *ranged]


def banded(settings: Settings, names: Iterable[str]) -> list[str]:
    return [name for name in names if settings.column(name).domain.categories is None]


def has_public_domain(settings: Settings, name: str) -> bool:
    domain = settings.column(name).domain
    return domain.categories is not None or domain.bounds is not None


def folded_cells(table: DataTable, settings: Settings, name: str) -> DomainCells:
    """Each row's folded value, for a column with no public domain. These sorted labels are NOT public."""
    column = table.column(name)
    keys = keys_of(column, CellParser.of(settings, name))
    known = {key: code for code, key in enumerate(sorted(set(keys) - {""}))}
    codes = np.array([known.get(key, len(known)) for key in keys], np.intp)
    return DomainCells(codes.take(column.codes), (*known, leftover_label()))


def numbers(table: DataTable, settings: Settings, name: str) -> Floats:
    """Each row's number, not yet clamped. NaN where a cell is no number."""
    column = table.column(name)
    return numbers_of(column, CellParser.of(settings, name)).take(column.codes)


def decimals(table: DataTable, settings: Settings, name: str) -> list[Decimal | None]:
    """Each of the column's distinct values exactly, or None where it is no number."""
    return decimals_of(table.column(name), CellParser.of(settings, name))


def present(table: DataTable, settings: Settings, name: str) -> Flags:
    column = table.column(name)
    return np.array(list(map(bool, keys_of(column, CellParser.of(settings, name))))).take(column.codes)


def matching(table: DataTable, settings: Settings, conditions: Sequence[RowFilter]) -> Flags:
    """The rows that pass every filter. A blank among a filter's values matches the missing cells."""
    kept = np.ones(table.rows, np.bool_)
    for condition in conditions:
        column, parser = table.column(condition.column), CellParser.of(settings, condition.column)
        if condition.values:
            parser = replace(parser, categories=parser.categories or condition.values)
            wanted = set(parser.stated(condition.values))
            fits = np.array([key in wanted for key in keys_of(column, parser)])
        else:
            values = numbers_of(column, parser)
            fits = values >= (-math.inf if condition.low is None else condition.low)
            fits &= values <= (math.inf if condition.high is None else condition.high)
        kept &= fits.take(column.codes)
    return kept


def people(table: DataTable, settings: Settings, person: str) -> tuple[Codes, Flags]:
    """Each row's person as a code, and whether the row names a person at all."""
    column, reading = table.column(person), settings.column(person).reading

    def identify() -> tuple[Codes, Flags]:
        same, missing = folded if reading.merge_spellings else str, {"", *map(folded, reading.missing)}
        named = [not (folded(text) in missing or is_missing_marker(text)) for text in column.values]
        owners, _names = recode(column.codes, text_array(list(map(same, column.values))))
        return owners, np.array(named).take(column.codes)

    return memo_of(column).reuse("people", reading, identify)


def counted_rows(
    table: DataTable, settings: Settings, unit: PrivacyUnit, among: Flags | None = None
) -> Flags:
    """Each person's first `most_rows` rows of `among`. Rows that name nobody are left out."""
    kept = np.ones(table.rows, np.bool_) if among is None else among
    if unit.person is None:
        return kept
    owners, named = people(table, settings, unit.person)
    rows = np.flatnonzero(kept & named)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    earlier = np.arange(len(rows)) - np.searchsorted(owners[rows], owners[rows])
    counted = np.zeros(table.rows, np.bool_)
    counted[rows[earlier < min(unit.most_rows, table.rows)]] = True
    return counted


def answering_rows(table: DataTable, settings: Settings, query: Query, unit: PrivacyUnit) -> Flags:
    """The rows that a query counts. Filters apply first, so other rows do not use up a person's limit."""
    return counted_rows(table, settings, unit, matching(table, settings, query.where))


def _round_width(low: Decimal, high: Decimal) -> Decimal:
    least = (high - low) / _USUAL_BANDS
    # Whole bounds suggest whole values, unless they are 0 and 1, as for a proportion.
    if low == int(low) and high == int(high) and high - low > 1:
        least = max(least, Decimal(1))
    return round_step(least)


def missing_domains(settings: Settings, queries: Iterable[Query]) -> dict[str, bool]:
    """The columns whose public values are needed and not stated, and whether only bounds will do."""
    found: dict[str, bool] = {}
    for query in queries:
        counted = query.statistic is Statistic.HISTOGRAM and not query.thresholded
        for name in (query.group_by, query.column if counted else None):
            if name is not None and not has_public_domain(settings, name):
                found.setdefault(name, False)
        numeric = query.statistic not in (Statistic.COUNT, Statistic.HISTOGRAM)
        if numeric and query.column is not None and settings.column(query.column).domain.bounds is None:
            found[query.column] = True
    return found


def queryable_columns(settings: Settings, names: Iterable[str]) -> list[str]:
    """The columns that a query may be about: those that do not identify people."""
    return [
        name
        for name in names
        if name != settings.person and settings.column(name).role is not Role.IDENTIFIER
    ]
