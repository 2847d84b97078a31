"""Infers missing bounds and categories from the data, so that a simulation can start at once."""

from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, number, quoted
from workbench.core.notices import Notice, Severity
from workbench.data.grouping import one_member, totals
from workbench.data.table import DataTable
from workbench.data.values.notation import DecimalMark
from workbench.dp import domain
from workbench.dp.cell_parser import with_decimal_mark
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.synthetic.plan import released_columns
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.query import Query, Statistic
from workbench.project.settings.settings import Settings

_MOST_CATEGORIES = 60
# A column with this few values, such as 0, 1 and a blank, gets categories: most bands would be empty.
_MOST_CODES = 3


def infer_domains(prepared: PreparedTable, settings: Settings, query: Query) -> tuple[Settings, list[Notice]]:
    """Complete the settings for a query. The result depends on the rows, and must never be saved."""
    histogram = query.statistic is Statistic.HISTOGRAM
    summed = None if histogram or query.statistic is Statistic.COUNT else query.column
    split = query.column if histogram and not query.thresholded else None, query.group_by
    return _completed(prepared, settings, summed, [name for name in split if name is not None])


def infer_synthesis_domains(prepared: PreparedTable, settings: Settings) -> tuple[Settings, list[Notice]]:
    return _completed(prepared, settings, None, released_columns(settings))


def _completed(
    prepared: PreparedTable, settings: Settings, summed: str | None, split: list[str]
) -> tuple[Settings, list[Notice]]:
    inferred = []
    if settings.person is not None and settings.statistics.max_rows_per_person is None:
        most = _most_rows(prepared.table, settings)
        settings = settings.with_statistics(max_rows_per_person=most)
        inferred.append(_("the most rows of one person ({count})").format(count=number(most)))
    if summed is not None and settings.column(summed).domain.bounds is None:
        settings = _with_bounds(prepared, settings, summed, inferred)
    for name in split:
        if (stated := settings.column(name).domain).bounds or stated.categories:
            continue
        domain.check_not_identifier(settings, name)
        coded = len(prepared.table.column(name).values) <= _MOST_CODES
        numeric = prepared.holds_numbers(settings, name) and not coded
        settings = (_with_bounds if numeric else _with_categories)(prepared, settings, name, inferred)
    if not inferred:
        return settings, []
    message = _(
        "Borrowed from the data, for this simulation only: {what}. "
        "That would leak, so to publish, state what anybody could know."
    )
    return settings, [Notice(message.format(what=listing(inferred)), Severity.WARNING)]


def _most_rows(table: DataTable, settings: Settings) -> int:
    def counted(most: int) -> int:
        return int(domain.counted_rows(table, settings, PrivacyUnit(settings.person, most)).sum())

    # This searches with the function that publishing uses to limit rows, so that the two cannot disagree.
    everybody, low, high = counted(table.rows), 0, 1
    while counted(high) < everybody:
        low, high = high, 2 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if counted(middle) < everybody else (low, middle)
    return high


def _with_bounds(prepared: PreparedTable, settings: Settings, name: str, inferred: list[str]) -> Settings:
    column, notations = settings.column(name), prepared.column(settings, name).notations
    if len(notations) == 1 and isinstance(notations[0].variant, DecimalMark):
        settings = with_decimal_mark(settings, [name], notations[0].variant)
    values = domain.numbers(prepared.table, settings, name)
    if np.isnan(values).all():
        message = _("{name} holds no numbers, so it has no sum, mean or median. Choose another column.")
        raise InputError(message.format(name=quoted(name)))
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    high = high if high > low else low + max(abs(low), 1)
    settings = settings.with_columns([name], domain=replace(column.domain, bounds=(low, high)))
    try:
        domain.band_edges(settings, name)
    except InputError:
        # The stated width would need too many bands to reach an outlier, so it is dropped.
        settings = settings.with_columns([name], domain=replace(column.domain, bounds=(low, high), band=None))
    what = _("the bounds of {name} ({low} to {high})")
    inferred.append(what.format(name=quoted(name), low=number(low, 6), high=number(high, 6)))
    return settings


def _with_categories(prepared: PreparedTable, settings: Settings, name: str, inferred: list[str]) -> Settings:
    cells, column = domain.folded_cells(prepared.table, settings, name), prepared.column(settings, name)
    counts = totals(cells.codes, len(cells.labels))[:-1]
    if not len(counts):
        raise InputError(_("{name} holds no values. Choose another column.").format(name=quoted(name)))
    commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES])
    rows = one_member(cells.codes, len(cells.labels))[commonest].tolist()
    texts = (column.text(row) or prepared.table.column(name).text(row) for row in rows)
    categories = tuple(text for text in texts if text != domain.LEFTOVER)
    whole = len(counts) == len(commonest)
    what = _("the categories of {name}") if whole else _("the {count} commonest values of {name}")
    inferred.append(what.format(name=quoted(name), count=len(commonest)))
    return settings.with_columns([name], domain=replace(settings.column(name).domain, categories=categories))
