"""A recoding applied to a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Codes, combine, one_member
from workbench.hierarchy.levels import Hierarchy
from workbench.notices import Notice, notices_as_json
from workbench.privacy.classes import Classes
from workbench.privacy.figures import Figures
from workbench.recoding.problem import Problem, Recoding
from workbench.release.checks import Check, k_check, l_check, suppression_check, t_check
from workbench.release.pseudonyms.identities import Identities, identities
from workbench.settings.study import Settings
from workbench.tables.table import Column, Origin, Table, text_array
from workbench.translation import _

SUPPRESSED = -1


@dataclass(frozen=True, eq=False, repr=False)
class Outcome:
    """A release, and the settings that it answers. Classes are numbered by size, then by their text."""

    settings: Settings
    source: Table
    hierarchies: Mapping[str, Hierarchy]
    # The sensitive and insensitive columns, over all input rows.
    carried: Mapping[str, Column]
    recoding: Recoding
    loss: float
    class_of_row: Codes
    classes: Classes
    # Each quasi-identifier's released text, with a row for each class.
    labels: Mapping[str, Column]
    notices: tuple[Notice, ...] = ()

    @property
    def levels(self) -> dict[str, int]:
        return dict(zip(self.hierarchies, self.recoding.levels, strict=True))

    @property
    def rows_out(self) -> int:
        return int(self.classes.sizes.sum())

    @property
    def suppressed(self) -> int:
        return self.source.rows - self.rows_out

    @cached_property
    def figures(self) -> Figures:
        return Figures.of(self.classes)

    @property
    def pseudonymised(self) -> list[str]:
        return [name for name in self.source.names if self.settings.column(name).pseudonymised]

    def identities(self, name: str) -> Identities:
        return identities(self.source.column(name), self.settings.column(name).reading)

    def kept_rows(self) -> Codes:
        return np.flatnonzero(self.class_of_row != SUPPRESSED)

    def table(self, pseudonyms: Sequence[Column] = ()) -> Table:
        """The released rows, sorted by their text from left to right, so that their order tells nothing.

        `pseudonyms` are over all input rows. Without them, their columns show a placeholder.
        """
        kept, pseudonyms = self.kept_rows(), pseudonyms or self._placeholders()
        return self._take(kept.take(text_order(self._take(kept, pseudonyms).columns)), pseudonyms)

    def table_by_class(self) -> tuple[Table, Codes]:
        """The same rows with each class together, and the class of each. No pseudonym is drawn for it."""
        kept, placeholders = self.kept_rows(), self._placeholders()
        classes = self.class_of_row.take(kept)
        order = text_order(
            [column.take(kept) for column in (*self.carried.values(), *placeholders)],
            (classes, len(self.classes)),
        )
        return self._take(kept.take(order), placeholders), classes.take(order)

    def summary(self) -> dict[str, Any]:
        return {
            "rows_in": self.source.rows,
            "rows_out": self.rows_out,
            "suppressed": self.suppressed,
            "classes": len(self.classes),
            **self.figures.worst(),
            "loss": self.loss,
            "lower_bound": self.loss if self.recoding.optimal else self.recoding.lower_bound,
            "levels": self.levels,
            "optimal": self.recoding.optimal,
            "seconds": self.recoding.seconds,
            **notices_as_json(self.notices),
        }

    def checks(self) -> list[Check]:
        """The engine's own figures. An export is checked again, independently."""
        asked, checker = self.settings.privacy, _("Workbench")
        checks = [k_check(asked.k, self.figures.k, checker)]
        for name, column in self.figures.sensitive.items():
            checks += [
                l_check(name, asked.l, int(column.l.min()), checker),
                t_check(name, asked.t, float(column.t_input.max()), checker, against_input=True),
                t_check(name, asked.t, float(column.t_released.max()), checker, against_input=False),
            ]
        return [
            *checks,
            suppression_check(asked.suppression_limit(self.source.rows), self.suppressed, checker),
        ]

    def _placeholders(self) -> list[Column]:
        texts = text_array(["", _("(pseudonym)")])
        people = {name: self.identities(name) for name in self.pseudonymised}
        return [
            Column(name, (who.of_row != who.blank).astype(np.int8), texts, self.source.origin)
            for name, who in people.items()
        ]

    def _take(self, rows: Codes, pseudonyms: Sequence[Column]) -> Table:
        classes = self.class_of_row.take(rows)
        columns = {name: column.take(classes) for name, column in self.labels.items()}
        columns |= {name: column.take(rows) for name, column in self.carried.items()}
        columns |= {column.name: column.take(rows) for column in pseudonyms}
        return Table(
            tuple(columns[name] for name in self.source.names if name in columns), Origin(_("release"))
        )


def apply_recoding(
    settings: Settings, source: Table, carried: Sequence[Column], problem: Problem, recoding: Recoding
) -> Outcome:
    lattice = problem.lattice
    class_of_row, grouping = lattice.class_of_row(recoding.levels)
    suppressed = problem.suppressed(grouping)
    if suppressed is None:
        raise AssertionError("a method chose levels that do not meet the models")
    kept = np.flatnonzero(~suppressed)
    members = one_member(class_of_row, len(suppressed)).take(kept)
    labels = [
        h.generalise(level, members) for h, level in zip(lattice.hierarchies, recoding.levels, strict=True)
    ]
    order = text_order(labels, (grouping.classes.sizes.take(kept), lattice.rows + 1))
    number = np.full(len(suppressed), SUPPRESSED)
    number[kept.take(order)] = np.arange(len(kept))
    return Outcome(
        settings,
        source,
        {hierarchy.column.name: hierarchy for hierarchy in lattice.hierarchies},
        {column.name: column for column in carried},
        recoding,
        problem.loss(recoding.levels, grouping, suppressed),
        number.take(class_of_row),
        grouping.classes.only(~suppressed).merged(number.take(kept), len(kept)),
        {column.name: column.take(order) for column in labels},
    )


def text_order(columns: Sequence[Column], *leading: tuple[Codes, int]) -> Codes:
    parts = [*leading, *((column.text_ranks(), column.distinct) for column in columns)]
    key, _space = combine(parts, len(parts[0][0]), ordered=True)
    return np.argsort(key)
