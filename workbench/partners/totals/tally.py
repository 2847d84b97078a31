"""One site's own answer to a question, in whole numbers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags, totals
from workbench.data.sources.read_table import detected_options
from workbench.data.table import DataTable
from workbench.data.values.notation import DecimalMark, parse_number
from workbench.data.values.type_inference import is_missing_marker
from workbench.dp import domain
from workbench.dp.cell_parser import with_decimal_mark
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.partners.totals.question import TotalQuestion
from workbench.project.settings.query import Statistic
from workbench.project.settings.settings import Settings

# The largest tally of one site, in steps. Both protocols can add this much from every site.
LARGEST = 10**28


@dataclass(frozen=True)
class Tally:
    cells: list[int]
    notices: list[Notice]


def exact_tally(table: DataTable, settings: Settings, question: TotalQuestion, cancel: TaskContext) -> Tally:
    """The exact tally of every row. A value that would make it inexact is refused."""
    mark = settings.read_options.decimal or detected_options(table).decimal
    settings = with_decimal_mark(settings, table.names, mark)
    settings, name = question.imposed_on(settings), question.column or ""
    for condition in question.where:
        if not condition.values:
            _check_numbers(table, settings, condition.column, np.ones(table.rows, np.bool_))
    rows = domain.matching(table, settings, question.where)
    if question.statistic is Statistic.SUM or question.banded:
        _check_numbers(table, settings, name, rows)
    if question.statistic is Statistic.SUM:
        _check_decimals(table, settings, question, rows)
    valued = rows
    if name and question.statistic is not Statistic.HISTOGRAM:
        # Markers such as NA are left out, so that a bare data file counts as a project's does.
        column = table.column(name)
        marked = np.array(list(map(is_missing_marker, column.values)), np.bool_).take(column.codes)
        valued = rows & ~marked & domain.present(table, settings, name)
    cells = _cells(table, settings, question, valued, cancel)
    if any(abs(cell) > LARGEST for cell in cells):
        message = _("{where} adds up to more than 28 digits, which would overflow. Use a larger unit.")
        raise InputError(message.format(where=table.column(name).where))
    return Tally(cells, [*_remarks(table, settings, question, rows, cells), *_blanks(rows, valued)])


def bounded_tally(
    table: DataTable, settings: Settings, question: TotalQuestion, unit: PrivacyUnit, cancel: TaskContext
) -> list[int]:
    """The tally that noise is added to. No cell can make it fail, or change how another is read."""
    settings = question.imposed_on(settings)
    rows = domain.answering_rows(table, settings, question.query, unit)
    return _cells(table, settings, question, rows, cancel)


def _cells(
    table: DataTable, settings: Settings, question: TotalQuestion, rows: Flags, cancel: TaskContext
) -> list[int]:
    if (name := question.column) is None:
        return [int(rows.sum())]
    if question.statistic is Statistic.COUNT:
        return [int((rows & domain.present(table, settings, name)).sum())]
    if question.statistic is Statistic.HISTOGRAM:
        return list(totals(domain.cells(table, settings, name).codes[rows], question.cells).tolist())
    ends, total = [int(question.steps(bound)) for bound in question.domain.bounds or ()], 0
    pairs = zip(domain.decimals(table, settings, name), _counts(table, name, rows), strict=True)
    for value, count in cancel.between(pairs):
        if value is not None and count:
            steps = round(question.steps(value))
            total += count * (min(max(steps, ends[0]), ends[1]) if ends else steps)
    return [total]


def _counts(table: DataTable, name: str, rows: Flags) -> list[int]:
    column = table.column(name)
    return list(totals(column.codes[rows], column.distinct).tolist())


def _check_numbers(table: DataTable, settings: Settings, name: str, rows: Flags) -> None:
    """Refuse values that are not plain numbers. A unit is refused too, since other sites may use another."""
    column = table.column(name)
    used = np.flatnonzero(_counts(table, name, rows & domain.present(table, settings, name))).tolist()
    readings = {c: {parse_number(column.values[c], mark) for mark in DecimalMark} - {None} for c in used}
    if wrong := [c for c in used if not readings[c] and not is_missing_marker(column.values[c])]:
        message = _(
            "{where}: some values are not numbers: {values}. Correct them, state the decimal mark, "
            "or list them as missing in a project."
        )
        raise InputError(message.format(where=column.where, values=column.cite(wrong)))
    if settings.column(name).reading.decimal or column.origin.options.separator is None:
        return
    if doubtful := [c for c in used if len(readings[c]) > 1]:
        message = _("{where}: some numbers can be read in two ways: {values}. State the decimal mark.")
        raise InputError(message.format(where=column.where, values=column.cite(doubtful)))


def _check_decimals(table: DataTable, settings: Settings, question: TotalQuestion, rows: Flags) -> None:
    column = table.column(question.column or "")
    pairs = zip(domain.decimals(table, settings, column.name), _counts(table, column.name, rows), strict=True)
    if finer := [
        c for c, (x, count) in enumerate(pairs) if count and x and question.steps(x).denominator > 1
    ]:
        message = _(
            "{where}: some values have more decimals than the question's {decimals}: {values}. "
            "Round them, or ask for a question with more decimals."
        )
        raise InputError(
            message.format(where=column.where, decimals=question.places, values=column.cite(finer))
        )


def _blanks(rows: Flags, valued: Flags) -> Iterator[Notice]:
    if blank := int((rows & ~valued).sum()):
        message = ngettext(
            "{count} of your rows is blank or marked as missing in this column, and adds nothing.",
            "{count} of your rows are blank or marked as missing in this column, and add nothing.",
            blank,
        )
        text = message.format(count=number(blank))
        yield Notice(text) if valued.any() else Notice(text, Severity.WARNING)


def _remarks(
    table: DataTable, settings: Settings, question: TotalQuestion, rows: Flags, cells: list[int]
) -> Iterator[Notice]:
    if not rows.any():
        yield Notice(_("None of your rows passes the question's filters."), Severity.WARNING)
    if question.statistic is Statistic.HISTOGRAM and cells[-1]:
        message = ngettext(
            "{count} of your rows is in no category, and counts as missing or other.",
            "{count} of your rows are in no category, and count as missing or other.",
            cells[-1],
        )
        yield Notice(message.format(count=number(cells[-1])), Severity.WARNING)
    if bounds := question.domain.bounds:
        values = domain.numbers(table, settings, question.column or "")[rows]
        if beyond := int(((values < bounds[0]) | (values > bounds[1])).sum()):
            message = ngettext(
                "{count} of your values is beyond the bounds, and counts as the nearer bound.",
                "{count} of your values are beyond the bounds, and count as the nearer bound.",
                beyond,
            )
            yield Notice(message.format(count=number(beyond)), Severity.WARNING)
