"""All the settings of one study. A saved project is one of these, and undo is a stack of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypeVar

from workbench.errors import InputError, suggestion
from workbench.notices import Fix
from workbench.settings.columns import ColumnSettings, Role
from workbench.settings.privacy import Privacy
from workbench.settings.snapshot import Snapshot
from workbench.tables.options import ReadOptions
from workbench.tables.table import Table
from workbench.translation import _, quoted

Choice = TypeVar("Choice", bound=StrEnum)

_UNTAGGED = ColumnSettings()


class Method(StrEnum):
    OPTIMAL = "optimal"
    GREEDY = "greedy"


@dataclass(frozen=True)
class PseudonymFiles:
    """Where the secrets are kept. The project holds these paths, never their contents."""

    key: Path | None = None
    lookup: Path | None = None


@dataclass(frozen=True)
class Settings:
    data: Path | None = None
    read_options: ReadOptions = field(default_factory=ReadOptions)
    columns: Mapping[str, ColumnSettings] = field(default_factory=dict)
    privacy: Privacy = field(default_factory=Privacy)
    method: Method = Method.OPTIMAL
    pseudonyms: PseudonymFiles = field(default_factory=PseudonymFiles)
    # Not something that the user chose, so it never makes two settings differ.
    seen: Snapshot | None = field(default=None, compare=False)

    def column(self, name: str) -> ColumnSettings:
        return self.columns.get(name, _UNTAGGED)

    def having(self, role: Role | None, names: Iterable[str]) -> list[str]:
        return [name for name in names if self.column(name).role is role]

    def released(self) -> set[str]:
        """The columns whose own values a release shows, exact or generalised."""
        return {name for name, column in self.columns.items() if column.role not in (None, Role.IDENTIFIER)}

    def having_seen(self, table: Table) -> "Settings":
        seen = Snapshot.of(table, self.released())
        # A column that has left the data stays on record while it has settings, or it would pass for a typo.
        earlier = self.seen.distinct if self.seen else {}
        gone = {
            name: n for name, n in earlier.items() if name not in seen.distinct and self.column(name).role
        }
        return replace(self, seen=replace(seen, distinct={**seen.distinct, **gone}))

    def with_columns(self, names: Iterable[str], **changes: Any) -> "Settings":
        columns = {**self.columns, **{name: replace(self.column(name), **changes) for name in names}}
        return replace(self, columns={name: kept for name, kept in columns.items() if kept != _UNTAGGED})

    def with_privacy(self, **changes: Any) -> "Settings":
        return replace(self, privacy=replace(self.privacy, **changes))

    def fixed(self, fix: Fix) -> "Settings":
        change = {fix.setting: fix.value}
        if fix.column is not None and fix.setting == "name":
            # The column's settings go to the new name, or with None are forgotten.
            renamed = {fix.value: self.column(fix.column)} if isinstance(fix.value, str) else {}
            return replace(self, columns={n: c for n, c in self.columns.items() if n != fix.column} | renamed)
        if fix.column is not None:
            return self.with_columns([fix.column], **change)
        if isinstance(fix.value, Method):
            return replace(self, method=fix.value)
        return self.with_privacy(**change)

    def files(self) -> list[Path]:
        """The files that these settings read, and that must never be written over."""
        hierarchies = [path for column in self.columns.values() for path in column.hierarchy.files()]
        return [self.data, *hierarchies] if self.data else hierarchies


def choose(options: type[Choice], name: str, value: object) -> Choice:
    for option in options:
        if option == value:
            return option
    problem = _("{name} cannot be {value}.").format(name=name, value=quoted(str(value)))
    raise InputError(f"{problem} {suggestion(str(value), options)}")
