"""The role that a column's name and content suggest."""

from dataclasses import dataclass

from workbench.profiling.values import Values
from workbench.settings.columns import Role
from workbench.translation import _


@dataclass(frozen=True)
class Suggestion:
    role: Role
    reason: str
    code: bool = False


def suggest_role(name: str, values: Values) -> Suggestion:
    return Suggestion(Role.QUASI, _("Nothing is known of this column, so it is protected."))
