"""Small tables and settings for the tests of published noise."""

import numpy as np

from workbench.data.sources.options import ReadOptions
from workbench.data.table import Column, DataTable, Origin, recode, text_array
from workbench.dp.publishing.plan import make_plan
from workbench.privacy.roles import Role
from workbench.project.settings.budget import Budget
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.query import PlannedQuery
from workbench.project.settings.settings import Settings
from workbench.project.settings.statistics import Domain, DpSettings, Neighbours


def table_of(separator=",", /, **columns):
    origin = Origin("data.csv", options=ReadOptions(separator))
    coded = {name: recode(np.arange(len(v)), text_array(list(map(str, v)))) for name, v in columns.items()}
    return DataTable(tuple(Column(name, *cells, origin) for name, cells in coded.items()), origin)


def settings_of(most_rows=None, neighbours=Neighbours.ADD_REMOVE, **domains):
    """A tuple is a column's bounds, and a list its categories. People are told apart by `who`."""

    def stated(value):
        if isinstance(value, list):
            return Domain(categories=tuple(map(str, value)))
        return value if isinstance(value, Domain) else Domain(bounds=value)

    return Settings(
        columns={name: ColumnSettings(Role.QUASI, domain=stated(value)) for name, value in domains.items()},
        person="who" if most_rows else None,
        statistics=DpSettings(max_rows_per_person=most_rows, neighbours=neighbours),
    )


def step_of(settings, query, epsilon=1, delta=0):
    return make_plan(settings, [PlannedQuery(query)], Budget.of(epsilon, delta)).steps[0]
