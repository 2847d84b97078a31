"""Hierarchies that list every value with its labels: in a file, or made by hand."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.errors import InputError, unreadable
from workbench.core.i18n.translation import _, ngettext, number, quoted
from workbench.core.notices import Fix
from workbench.data.grouping import group_rows
from workbench.data.sources.cell_collector import Record
from workbench.data.sources.csv_dialect import read_plain_columns, read_records
from workbench.data.sources.tidying import tidy_name, tidy_text, tidy_values
from workbench.data.table import text_array
from workbench.data.values.typed_column import TypedColumn, fold
from workbench.hierarchy.hierarchy import MOST_LEVELS, TOP, HierarchyRule, LevelLabels, SetHierarchy

# A value, then its label at each level up to the top. A repeated label stays as it is at that level.
Branch = tuple[str, ...]
_LONGEST_PREAMBLE = 5
_HEADING = re.compile(
    r"(level|niveau|lvl|value|valeur|group|groupe|category|catégorie|label|parent|top|code|original|leaf)"
    r"[ _-]?\d*"
)


class UnplacedError(InputError):
    """A list lacks some of the column's values."""

    def __init__(self, message: str, fix: Fix, partial_tree: "PartialTree") -> None:
        super().__init__(message, fix)
        self.partial_tree = partial_tree


class ListedHierarchy(HierarchyRule):
    listed = True

    def branches(self, column: TypedColumn | None = None) -> tuple[Branch, ...]:
        """The branch of every listed value. `column` helps to tell a file's header from a value."""
        raise NotImplementedError

    def name(self) -> str:
        raise NotImplementedError

    def regular_levels(self) -> list[pa.Array] | None:
        """The labels by level, if the list needs no tidying. A long list is read ten times faster so."""
        raise NotImplementedError

    def labels(self, column: TypedColumn) -> LevelLabels:
        if levels := self.regular_levels():
            listed, *groups, top = levels
            rows = pc.index_in(column.dictionary.filter(~column.blank_values()), listed)
            if not rows.null_count:
                return [level.take(rows) for level in groups], top[0].as_py()
        branches = self.branches(column)
        found = match_values(column, branches)
        if unplaced := [code for code, branch in enumerate(found) if branch is None]:
            raise self._outside(column, unplaced, branches)
        between = range(1, len(branches[0]) - 1)
        return [[branch[level] for branch in found if branch] for level in between], branches[0][-1]

    def _outside(self, column: TypedColumn, codes: list[int], branches: tuple[Branch, ...]) -> InputError:
        message = ngettext(
            "{where}: {count} value is not in {hierarchy}: {values}. "
            "Add it to the hierarchy, or list it as missing.",
            "{where}: {count} values are not in {hierarchy}: {values}. "
            "Add them to the hierarchy, or list them as missing.",
            len(codes),
        ).format(
            where=column.where, count=number(len(codes)), hierarchy=self.name(), values=column.cite(codes)
        )
        *below, top = branches[0]
        added = tuple((*[column.values[code]] * len(below), top) for code in codes)
        fix = Fix(_("Add ungrouped"), SetHierarchy(column.name, Tree(branches + added)))
        return UnplacedError(message, fix, PartialTree(column, self))


@dataclass(frozen=True, eq=False)
class PartialTree:
    """A list that does not place every value yet. It can be shown and edited, but not released."""

    column: TypedColumn
    rule: ListedHierarchy


@dataclass(frozen=True)
class Tree(ListedHierarchy):
    rows: tuple[Branch, ...]

    def branches(self, column: TypedColumn | None = None) -> tuple[Branch, ...]:
        return self._checked

    def regular_levels(self) -> list[pa.Array] | None:
        return self._regular

    @cached_property
    def _regular(self) -> list[pa.Array] | None:
        if len(depths := set(map(len, self.rows))) != 1:
            return None
        levels = [text_array([row[level] for row in self.rows]) for level in range(depths.pop())]
        return levels if _are_regular(levels) else None

    @cached_property
    def _checked(self) -> tuple[Branch, ...]:
        if self._regular:
            return self.rows
        return checked_branches([(i, list(row)) for i, row in enumerate(self.rows, 1)], self.name())

    def name(self) -> str:
        return _("the project's hierarchy")

    def describe(self) -> str:
        return _("Grouped by hand")


@dataclass(frozen=True)
class HierarchyFile(ListedHierarchy):
    path: Path

    def regular_levels(self) -> list[pa.Array] | None:
        try:
            levels = read_plain_columns(self.path)
        except OSError as error:
            raise unreadable(self.path, error) from error
        # A header never ends in the top label, so a regular list has none.
        if levels is None or not _are_regular(levels):
            return None
        names = (name for level in levels[1:] for name in level.unique().to_pylist())
        return levels if all(name == " ".join(name.split()) for name in names) else None

    def branches(self, column: TypedColumn | None = None) -> tuple[Branch, ...]:
        if levels := self.regular_levels():
            return tuple(zip(*(level.to_numpy(zero_copy_only=False) for level in levels), strict=True))
        try:
            records = list(read_records(self.path))
        except OSError as error:
            raise unreadable(self.path, error) from error
        # Excel's hint about the separator is no value.
        records = [r for r in records if "".join(r[1]).strip() and r != (1, ["sep=", ""])]
        return checked_branches(_one_spacing(_without_heading(records, column)), self.name())

    def name(self) -> str:
        return self.path.name

    def describe(self) -> str:
        return _("From {file}").format(file=self.name())

    def files(self) -> tuple[Path, ...]:
        return (self.path,)


def unused_branches(column: TypedColumn, rule: HierarchyRule) -> list[Branch]:
    """The branches that a listed hierarchy has for values that the table lacks."""
    if not isinstance(rule, ListedHierarchy):
        return []
    listed = rule.branches(column)
    used = {branch[0] for branch in match_values(column, listed) if branch}
    return [branch for branch in listed if branch[0] not in used]


def match_values(column: TypedColumn, branches: Sequence[Branch]) -> list[Branch | None]:
    """For each value present, the branch that lists it, in its own spelling or else another."""

    def meaning(text: str) -> object:
        quantity = column.notations[0].parse(text) if column.ordered else None
        return fold(text) if quantity is None else quantity

    exact = {branch[0]: branch for branch in branches}
    if all(value in exact for value in column.present):
        return [exact[value] for value in column.present]
    loose: dict[object, Branch | None] = {}
    for branch in branches:
        key = meaning(branch[0])
        other = loose.setdefault(key, branch)
        if other and other[1:] != branch[1:]:
            loose[key] = None  # two spellings in different groups: neither is the obvious one
    return [exact.get(value) or loose.get(meaning(value)) for value in column.present]


def checked_branches(records: Sequence[Record], name: str) -> tuple[Branch, ...]:
    """Branches of one length under one top label, in which each label has one parent."""
    rows: list[Record] = []
    for line, cells in records:
        labels = [tidy_text(cell) for cell in cells]
        # A missing value stays blank whatever the hierarchy says of it.
        if labels and labels[0]:
            rows.append((line, [label for label in labels if label]))
    if not rows:
        message = _("{name} is empty. Give it a line for each value: the value, then ever wider groups.")
        raise InputError(message.format(name=name))
    ends = {labels[-1] for _line, labels in rows}
    has_top = len(ends) == 1 and all(len(labels) > 1 for _line, labels in rows)
    top = ends.pop() if has_top else TOP
    for _line, labels in rows:
        if len(labels) > 1 and labels[-1] == top:
            labels.pop()
    depth = max(len(labels) for _line, labels in rows)
    if depth >= MOST_LEVELS:
        message = _("{name} has more than {most} levels. Remove some, or check that it is a hierarchy.")
        raise InputError(message.format(name=name, most=MOST_LEVELS))
    rows = [(line, [*labels, top]) for line, labels in _padded(rows, depth)]
    _check_parents(rows, name)
    return tuple(dict.fromkeys(tuple(labels) for _line, labels in rows))


def _are_regular(levels: Sequence[pa.Array]) -> bool:
    """Whether `checked_branches` would change nothing. It asks a level at a time, which is far quicker."""
    if not 2 <= len(levels) <= MOST_LEVELS:
        return False
    coded = [level.dictionary_encode() for level in levels]
    labels = [level.dictionary for level in coded]
    parts = [(level.indices.to_numpy(), len(level.dictionary)) for level in coded]
    return (
        len(labels[0]) == len(levels[0])
        and len(labels[-1]) == 1
        and all(not pc.equal(level, "").true_count and tidy_values(level).equals(level) for level in labels)
        and all(group_rows(pair, len(levels[0]))[1] == pair[0][1] for pair in pairwise(parts[1:]))
    )


def _without_heading(records: list[Record], column: TypedColumn | None) -> list[Record]:
    count = _heading_lines(records, column.name if column else "")
    if not count or column is None:
        return records[count:]

    def unplaced(lines: list[Record]) -> int:
        return match_values(column, [(tidy_text(cells[0]),) for _line, cells in lines]).count(None)

    # Whatever it looks like, a line that alone places a value is no header.
    return records[count:] if unplaced(records[count:]) == unplaced(records) else records


def _heading_lines(records: Sequence[Record], column_name: str) -> int:
    """How many of the first records, none of which is empty, look like a title or a header."""
    if len(records) < 2:
        return 0
    rows = [[fold(cell) for cell in cells if cell.strip()] for _line, cells in records[:_LONGEST_PREAMBLE]]
    ends = [next(cell.strip() for cell in reversed(cells) if cell.strip()) for _line, cells in records]
    # The lines from `body` on share their top, and those before it do not.
    body = next((i + 1 for i in reversed(range(len(ends))) if ends[i] != ends[-1]), 0)
    topped = ends[-1] == "*" or sum(1 for cell in records[-1][1] if cell.strip()) > 2
    for position, row in enumerate(rows[: len(records) - 1]):
        if _names_levels(row, fold(column_name)) and (row[-1] != fold(ends[-1])):
            return position + 1
        if len(row) > 1:
            lone = topped and body == position + 1 and len(records) - body > 1
            return body if lone else 0
    return 0


def _names_levels(row: Sequence[str], column_name: str) -> bool:
    numbered = len(row) > 1 and list(row) == [str(level) for level in range(len(row))]
    named = len(row) > 1 and sum(bool(_HEADING.fullmatch(cell)) for cell in row) >= len(row) - 1
    return numbered or named or (len(row) > 1 and row[0] == column_name)


def _one_spacing(records: list[Record]) -> list[Record]:
    """Merge group names that differ only in their spaces, since they look the same."""
    first: dict[str, str] = {}
    names = dict.fromkeys(name for _line, cells in records for name in cells[1:] if name != cells[0])
    spelling = {name: first.setdefault(tidy_name(name), name) for name in names}
    if len(first) == len(spelling):
        return records
    return [
        (line, [name if name == cells[0] else spelling[name] for name in cells]) for line, cells in records
    ]


def _padded(rows: list[Record], depth: int) -> list[Record]:
    """Pad short branches: each repeats a label until its next group is at the level it has in longer ones."""
    level_of: dict[str, int] = {}
    for _line, labels in rows:
        for level, label in enumerate(labels[1:], 1):
            level_of[label] = max(level_of.get(label, 0), level)
    padded = []
    for line, labels in rows:
        branch = labels[:1]
        for position, label in enumerate(labels[1:], 1):
            latest = depth - (len(labels) - position)
            branch += [branch[-1]] * (min(level_of[label], latest) - len(branch)) + [label]
        padded.append((line, branch + [branch[-1]] * (depth - len(branch))))
    return padded


def _check_parents(rows: Sequence[Record], name: str) -> None:
    parents: dict[tuple[int, str], tuple[str, int]] = {}
    for line, labels in rows:
        for level, (label, parent) in enumerate(pairwise(labels)):
            known, known_line = parents.setdefault((level, label), (parent, line))
            if known != parent:
                raise InputError(
                    _(
                        "In {name}, {label} has two parents: {one} (line {one_line}) and {other} "
                        "(line {line}). Put it under one of them, or give the two different names."
                    ).format(
                        name=name,
                        label=quoted(label),
                        one=quoted(known),
                        one_line=known_line,
                        other=quoted(parent),
                        line=line,
                    )
                )
