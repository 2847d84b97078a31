"""Settings that follow the suggestions."""

from collections.abc import Mapping

from workbench.cancellation import NEVER, Cancellation
from workbench.errors import WorkbenchError
from workbench.hierarchy.levels import Flat, Rule
from workbench.hierarchy.suggestion import suggest_rule
from workbench.profiling.roles import suggest_role
from workbench.profiling.values import present_values
from workbench.settings.columns import Role
from workbench.settings.study import Settings
from workbench.tables.detection import Reading
from workbench.tables.interpretation import interpret
from workbench.tables.table import Column, Table


def with_roles(
    settings: Settings, table: Table, roles: Mapping[str, Role | None], cancel: Cancellation = NEVER
) -> Settings:
    """These roles, and a suggested hierarchy for each new quasi-identifier that has none."""
    names = set(table.names)
    for name, role in roles.items():
        cancel.check()
        before = settings.column(name)
        rule = before.hierarchy
        if role is Role.QUASI and before.role is not role and rule == Flat() and name in names:
            rule = _suggested_rule(table.column(name), before.reading)
        settings = settings.with_columns([name], role=role, hierarchy=rule)
    return settings


def _suggested_rule(column: Column, reading: Reading) -> Rule:
    code = suggest_role(column.name, present_values(column, reading)).code
    try:
        return suggest_rule(interpret(column, reading), code=code)
    except WorkbenchError:
        # The values do not fit their stated type, which the release will report.
        return Flat()
