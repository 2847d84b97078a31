"""What the user chose for one column."""

from dataclasses import dataclass, field
from enum import StrEnum

from workbench.hierarchy.levels import Flat, Rule
from workbench.tables.detection import Reading


class Role(StrEnum):
    IDENTIFIER = "identifier"
    QUASI = "quasi"
    SENSITIVE = "sensitive"
    INSENSITIVE = "insensitive"


class Action(StrEnum):
    """What becomes of an identifier."""

    DROP = "drop"
    INTEGER = "integer"
    HASH = "hash"
    UUID = "uuid"


@dataclass(frozen=True)
class ColumnSettings:
    # With no role, the column is not released.
    role: Role | None = None
    reading: Reading = field(default_factory=Reading)
    hierarchy: Rule = field(default_factory=Flat)
    action: Action = Action.DROP

    @property
    def pseudonymised(self) -> bool:
        return self.role is Role.IDENTIFIER and self.action is not Action.DROP

    @property
    def released(self) -> bool:
        return self.pseudonymised or self.role not in (None, Role.IDENTIFIER)
