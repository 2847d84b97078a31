"""The keys of one query: [[dp.query]] in a project, or [[query]] in a plan's own file."""

from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.project.file.section import TomlSection
from workbench.project.settings.query import NoiseKind, PlannedQuery, Query, RowFilter, Statistic

_QUERY_KEYS = ("statistic", "column", "where", "group_by", "thresholded", "weight", "noise")


def read_query(section: TomlSection) -> PlannedQuery:
    with section.reading(_QUERY_KEYS):
        if (statistic := section.choice("statistic", Statistic)) is None:
            raise InputError(_('a query needs a statistic. Add one, such as statistic = "count".'))
        filters = (
            RowFilter.parse(each) if isinstance(each, str) else _read_filter(section.entry("where", each))
            for each in section.items("where", (str, dict), _("a list of filters"))
        )
        query = Query(
            statistic,
            section.get("column", str),
            tuple(filters),
            section.get("group_by", str),
            section.get("thresholded", bool) or False,
        )
        return PlannedQuery(query, section.entries.get("weight", 1), section.choice("noise", NoiseKind))


def write_query(planned: PlannedQuery) -> dict[str, Any]:
    query = planned.query
    entries = {
        "statistic": query.statistic.value,
        "column": query.column,
        "where": [_write_filter(each) for each in query.where] or None,
        "group_by": query.group_by,
        "thresholded": query.thresholded or None,
        "weight": None if planned.weight == 1 else planned.weight,
        "noise": planned.noise and planned.noise.value,
    }
    return {key: value for key, value in entries.items() if value is not None}


def _read_filter(section: TomlSection) -> RowFilter:
    with section.reading(("column", "values", "low", "high")):
        column, low, high = section.get("column", str), *map(section.entries.get, ("low", "high"))
        if column is None or any(end is not None and type(end) not in (int, float) for end in (low, high)):
            raise InputError(_("a filter needs a column, and either values or the numbers low and high."))
        return RowFilter(column, tuple(section.items("values", (str,), _("a list of values"))), low, high)


def _write_filter(condition: RowFilter) -> dict[str, Any]:
    """A table of keys, because the short form "ward=A|B" cannot hold a name with = or a value with |."""
    entries = {**vars(condition), "values": list(condition.values) or None}
    return {key: value for key, value in entries.items() if value is not None}
