"""A hierarchy over one column's values, as one array a level."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number, quoted
from workbench.core.notices import FixAction, Notice, Severity
from workbench.data.grouping import Floats, narrow, totals
from workbench.data.sources.tidying import tidy_name
from workbench.data.table import Column, recode, text_array
from workbench.data.values.typed_column import TypedColumn, fold
from workbench.hierarchy.ranges import names_range, range_check

TOP = "*"
MOST_LEVELS = 32
# Released text does not follow the language, so that a project gives one release everywhere.
OTHER = "Other"

# For each level between the value and the top, a label for each value present; then the top label.
LevelLabels = tuple[Sequence[Sequence[str] | pa.Array], str]


class HierarchyRule:
    """A way to generalise values. Subclasses are frozen dataclasses, and part of the settings."""

    # Whether people wrote the labels, which may then contradict the values.
    listed: ClassVar[bool] = False
    # No level below this one is ever released, whatever the limits say.
    lowest: ClassVar[int] = 0

    def labels(self, column: TypedColumn) -> LevelLabels:
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def level_name(self, level: int) -> str | None:
        """A level's name, or None where it is known only by how many labels it has."""
        return None

    def named_members(self, column: TypedColumn) -> list[str | None] | None:
        """For a rule whose labels list their members: the name under which each value present is listed."""
        return None

    def naming_only(self, members: Collection[str]) -> "HierarchyRule":
        """The same groups, under labels that list no other members than these."""
        return self

    def files(self) -> tuple[Path, ...]:
        return ()

    def notices(self, column: TypedColumn) -> Iterable[Notice]:
        return ()


@dataclass(frozen=True)
class Flat(HierarchyRule):
    """The value, then the top."""

    def labels(self, column: TypedColumn) -> LevelLabels:
        return [], TOP

    def describe(self) -> str:
        return _("No groups")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    column: TypedColumn
    rule: HierarchyRule
    # Each level is a column with one row for each of `column`'s values.
    levels: tuple[Column, ...]

    @property
    def top(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def losses(self) -> tuple[Floats, ...]:
        """For each level and value, (m − 1) / (D − 1): the share of the other values it is confused with."""
        others = max(self.column.distinct - 1, 1)
        return tuple((totals(level.codes, level.distinct)[level.codes] - 1) / others for level in self.levels)

    @cached_property
    def out_of_range(self) -> Mapping[str, str]:
        """The values outside the range that one of their labels names, each with the lowest such label."""
        if not self.rule.listed:
            return {}
        outside = range_check(self.column)
        found: dict[str, str] = {}
        for level in self.levels[1:]:
            labels = level.codes[: len(self.column.present)]
            codes = np.flatnonzero(np.array([names_range(label) for label in level.values]).take(labels))
            for code, label in zip(codes.tolist(), labels.take(codes).tolist(), strict=True):
                if outside(code, level.values[label]):
                    found.setdefault(self.column.values[code], level.values[label])
        return found

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        notices = tuple(self.rule.notices(self.column))
        if not self.out_of_range:
            return notices
        value, label = next(iter(self.out_of_range.items()))
        message = ngettext(
            "{where}: {value} is outside the range of its label {label}. "
            "A reader would be misled: move the value, or rename the group.",
            "{where}: {count} values are outside the range of their label, such as {value} in {label}. "
            "A reader would be misled: move the values, or rename the groups.",
            len(self.out_of_range),
        ).format(
            where=self.column.where,
            count=number(len(self.out_of_range)),
            value=quoted(value),
            label=quoted(label),
        )
        return (*notices, Notice(message, Severity.WARNING))

    def branches(self) -> list[tuple[str, ...]]:
        """For each value, its label at every level."""
        labels = ([level.values[code] for code in level.codes.tolist()] for level in self.levels)
        return list(zip(*labels, strict=True))

    def level_name(self, level: int) -> str:
        if level == 0:
            return _("exact values")
        if level == self.top:
            return _("hidden completely")
        groups = int(np.count_nonzero(~self.levels[level].blank_values()))
        counted = ngettext("{count} group", "{count} groups", groups).format(count=number(groups))
        return self.rule.level_name(level) or counted


class UniqueLabels:
    """Gives out the labels that a rule makes up, so that none reads like a value."""

    def __init__(self, values: Iterable[str]) -> None:
        self._taken = set(map(fold, values))

    def new(self, wanted: str) -> str:
        """`wanted`, numbered if a value or an earlier label reads the same."""
        label, count = wanted, 1
        while fold(label) in self._taken:
            count += 1
            label = f"{wanted} #{count}"
        self._taken.add(fold(label))
        return label


def check_label(label: str) -> None:
    if not label or label != tidy_name(label) or label[0] in "*=+-@":
        message = _("{label} cannot name a group. Start it with a letter, and leave out extra spaces.")
        raise InputError(message.format(label=quoted(label)))


def build_hierarchy(column: TypedColumn, rule: HierarchyRule) -> Hierarchy:
    between, top = rule.labels(column)
    blank = text_array([""] * (column.distinct - len(column.present)))
    values = np.arange(column.distinct)
    coded = [
        (narrow(values, len(values)), column.dictionary),
        *(recode(values, pa.concat_arrays([text_array(level), blank])) for level in between),
        (np.zeros(len(values), np.int8), text_array([top])),
    ]
    levels = (Column(column.name, codes, labels, column.origin) for codes, labels in coded)
    return Hierarchy(column, rule, tuple(levels))


# The most combinations of levels among which a search can prove the optimum. More take too much memory to
# list, and their levels would not pack into 63 bits.
MOST_NODES = 2**21


@dataclass(frozen=True)
class SetHierarchy(FixAction):
    column: str
    rule: HierarchyRule
