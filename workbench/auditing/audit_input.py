"""A file under audit: its columns and classes, and the other tables that an attacker holds."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from workbench.anonymize.leaks.leak import Leak
from workbench.auditing.finding import Finding, Threat
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Counts, Flags, group_rows, one_member, totals
from workbench.data.other_contents.inventory import OtherParts
from workbench.data.other_contents.listing import contents_of
from workbench.data.table import Column, DataTable, Origin
from workbench.data.values.sensitive_values import counted
from workbench.data.values.tail_labels import with_tails
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import TypedColumn, interpret
from workbench.hierarchy.hierarchy import TOP
from workbench.pii.detector import known_values
from workbench.pii.known_identifiers import KnownIdentifiers
from workbench.privacy.equivalence_classes import SUPPRESSED, EquivalenceClasses, ValueDistribution
from workbench.privacy.figures import PrivacyFigures
from workbench.privacy.model import TOLERANCE
from workbench.privacy.people import People
from workbench.privacy.uniqueness import class_of_row
from workbench.project.settings.audit import AuditSettings

_NO_CONTENTS = OtherParts()
Attack = Callable[["AuditInput", TaskContext], Iterable[Finding]]


@dataclass(frozen=True, eq=False, repr=False)
class AuditInput:
    table: DataTable
    settings: AuditSettings
    # People whom the attacker can name, with their quasi-identifiers.
    outside: DataTable | None = None
    # Everybody who could have been in the file, a row a person.
    population: DataTable | None = None
    # An earlier release about the same people.
    earlier: DataTable | None = None
    # For one of our own releases: the input's identifier columns, whose values must not be in it.
    identifier_columns: Sequence[Column] = ()
    # In our own releases, rows that are all * are a class like any other.
    ours: bool = False
    # For one of our own releases: the leaks that its own check found, with their rows in this table.
    leaks: Sequence[Leak] | None = None
    # The contents outside the table, where there is no file to read them from, such as a DataFrame's index.
    given_contents: OtherParts | None = None
    # For a synthetic table: the real one that it was made from, and real rows that its generator never saw.
    original: DataTable | None = None
    holdout: DataTable | None = None
    # Whether it is one of a folder's linked tables, with each row tied to its person.
    linked: bool = False
    # What the user should know of how the roles were chosen.
    notices: tuple[Notice, ...] = ()
    _columns: dict[str, TypedColumn] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for name in self.settings.named():
            self.table.column(name)
        if self.holdout and not self.original:
            raise InputError(_("A holdout is for auditing a synthetic table. Give its original too."))
        if not (self.settings.quasi or self.settings.count or self.original):
            raise InputError(
                _("An audit needs a quasi-identifier. Name the columns that an outsider could know.")
            )

    def prepare(self, cancel: TaskContext) -> None:
        """Does the reading that the attacks and the figures share."""
        self.contents(cancel)

    @property
    def name(self) -> str:
        return self.table.origin.name

    @property
    def origins(self) -> Sequence[Origin]:
        """The files that the audit is about."""
        return [self.table.origin]

    @property
    def folder_path(self) -> Path | None:
        return None

    @property
    def of_table(self) -> "AuditInput | None":
        """The input whose classes are those of `table`'s rows, if its rows are people."""
        return self

    @property
    def attacks(self) -> Sequence[Attack]:
        # The attacks are slow to import, and most runs audit nothing.
        from workbench.auditing.registry import ATTACKS_AND_MEASURES, FOR_SYNTHETIC

        return FOR_SYNTHETIC if self.original else ATTACKS_AND_MEASURES

    @property
    def counts_people(self) -> bool:
        return self.settings.person is not None

    @property
    def own_figures(self) -> Mapping[str, Any]:
        """This and the next three are for a subclass whose rows are not people, such as a table of counts."""
        return {}

    @property
    def figure_labels(self) -> Mapping[str, str]:
        return {}

    @property
    def short_answers(self) -> Mapping[Threat, str]:
        return {}

    def own_notices(self) -> Iterator[Notice] | None:
        return None

    def contents(self, cancel: TaskContext = NEVER) -> OtherParts:
        """What the file holds outside the table. Our own release has none, as it is not a file yet."""
        return self.given_contents or (_NO_CONTENTS if self.ours else contents_of(self.table, cancel))

    def written(self, name: str) -> Column:
        """The column as the file stores it: each spelling apart, and with the values declared missing."""
        return self.contents().stored.get(name) or self.table.column(name)

    @property
    def written_quasi(self) -> list[Column]:
        """The columns that form the classes, unmerged: a recipient can tell any two spellings apart.

        The input of one of our own releases goes to no recipient, so it is read as its project reads it.
        """
        return list(self.quasi) if self.ours else [self.written(column.name) for column in self.quasi]

    @cached_property
    def known_values(self) -> list[KnownIdentifiers]:
        """The values of the identifier columns, which must be nowhere else in the file."""
        return list(
            map(known_values, [*map(self.written, self.settings.identifiers), *self.identifier_columns])
        )

    def column(self, name: str) -> TypedColumn:
        if name not in self._columns:
            reading = self.settings.readings.get(name, ParseOptions())
            column = self.table.column(name)
            if name in self.settings.sensitive:
                # A suppressed cell is no value, and must not pass for diversity.
                starred = () if TOP in reading.not_missing else (TOP,)
                typed = interpret(column, replace(reading, missing=(*reading.missing, *starred)))
                self._columns[name] = with_tails(column, counted(column, typed))
            else:
                self._columns[name] = interpret(column, reading)
        return self._columns[name]

    @property
    def quasi(self) -> list[TypedColumn]:
        return [self.column(name) for name in self.quasi_names]

    @property
    def quasi_names(self) -> list[str]:
        return list(dict.fromkeys(self.settings.quasi))

    @property
    def sensitive(self) -> list[TypedColumn]:
        return [self.column(name) for name in dict.fromkeys(self.settings.sensitive)]

    @cached_property
    def people(self) -> People | None:
        if self.settings.person is None:
            return None
        column = self.column(self.settings.person)
        return People(column.codes, len(column.present))

    @cached_property
    def class_of_row(self) -> Codes:
        """`SUPPRESSED` for a row whose quasi-identifiers are all *."""
        groups, _classes, starred = self._groups
        return np.where(starred, SUPPRESSED, np.cumsum(~starred) - 1).take(groups)

    @cached_property
    def classes(self) -> EquivalenceClasses:
        """Their `sensitive` distributions are over the whole file, suppressed rows included."""
        _groups, classes, starred = self._groups
        return classes.only(~starred)

    @property
    def headcounts(self) -> Counts:
        """The people in each class. A class whose people are all unknown may be one person's."""
        return np.maximum(self.classes.headcounts, 1)

    @property
    def fewest_asked(self) -> int:
        """The people that the thresholds ask of each class, or 0 if they ask for none."""
        asked = self.settings.thresholds
        return max(asked.k or 0, math.ceil(1 / asked.max_risk - TOLERANCE) if asked.max_risk else 0)

    @cached_property
    def suppressed(self) -> EquivalenceClasses:
        """The suppressed rows as one class, or as none."""
        _groups, classes, starred = self._groups
        return classes.only(starred)

    @cached_property
    def figures(self) -> PrivacyFigures:
        return PrivacyFigures.of(self.classes)

    @cached_property
    def members(self) -> Codes:
        """A row from each class."""
        return one_member(self.class_of_row + 1, len(self.classes) + 1)[1:]

    def with_settings(self, settings: AuditSettings) -> "AuditInput":
        """A copy that shares the cached columns and classes, so `settings` must not change those."""
        audit_input = replace(self, settings=settings)
        vars(audit_input).update(vars(self), settings=settings)
        return audit_input

    def classes_by(self, columns: Sequence[Column]) -> "ClassGroups":
        """The classes as an attacker who knows only these columns sees them."""
        classes, parts = self.classes, [(c.codes.take(self.members), c.distinct) for c in columns]
        groups, count = group_rows(parts, len(classes))
        sizes = totals(groups, count, classes.sizes)
        people = classes.people.merged(groups, count).distinct if classes.people else sizes
        return ClassGroups(groups, sizes, people, self.members.take(one_member(groups, count)))

    def labels(self, class_number: int) -> list[str]:
        return [column.text(int(self.members[class_number])) for column in self.written_quasi]

    def rows_in(self, classes: Flags) -> Codes:
        return np.flatnonzero(np.append(classes, False).take(self.class_of_row))

    def rows_of(self, class_number: int) -> Codes:
        return np.flatnonzero(self.class_of_row == class_number)

    @cached_property
    def _groups(self) -> tuple[Codes, EquivalenceClasses, Flags]:
        groups, count = class_of_row(self.written_quasi or self.table.columns)
        classes = EquivalenceClasses.of(groups, count, self.sensitive)
        if self.settings.person is not None:
            classes = replace(
                classes, people=ValueDistribution.of(self.column(self.settings.person), groups, count)
            )
        starred = np.zeros(count, np.bool_)
        if count > 1 and self.settings.quasi and not self.ours:
            starred[groups[np.logical_and.reduce([_is_top(column) for column in self.written_quasi])]] = True
        return groups, classes, starred


class ClassGroups(NamedTuple):
    of_class: Codes
    # For each group: its rows, its people, and one of its rows.
    sizes: Counts
    people: Counts
    members: Codes


def _is_top(column: Column) -> Flags:
    return np.array([value == TOP for value in column.values]).take(column.codes)
