"""How far one quasi-identifier is generalised in a release."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.i18n.translation import _, joined, percent
from workbench.data.grouping import Codes, Counts, Flags, totals
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.transforms.microaggregation import Aggregate
from workbench.transforms.transform import ResultRows


@dataclass(frozen=True, eq=False)
class Generalisation:
    # With top and bottom coding applied.
    hierarchy: Hierarchy
    # Each value's level, unless the recoding is local.
    cut: Codes | None
    # The released rows at each level.
    rows_by_level: Counts
    # The loss of this column alone, from 0 to 1, whatever its weight.
    loss: float
    _level_of_tuple: Codes
    _tuple_of_row: Codes

    @cached_property
    def level(self) -> int | None:
        """None where the released rows mix levels."""
        used = np.flatnonzero(self.rows_by_level)
        return int(used[0]) if len(used) == 1 else None

    @property
    def hidden(self) -> bool:
        """Whether every released row is at the top level."""
        return self.level == self.hierarchy.top

    @property
    def hidden_cells(self) -> int:
        return int(self.rows_by_level[-1])

    def level_of_row(self) -> Codes:
        """The level of each input row's cell."""
        return self._level_of_tuple.take(self._tuple_of_row)

    def describe(self, aggregate: Aggregate | None = None) -> str:
        if aggregate and self.level != 0:
            figures = _("class means") if aggregate is Aggregate.MEAN else _("class medians")
            if self.hidden:
                return figures
            return _("{labels}, as {figures}").format(labels=self.describe(), figures=figures)
        if self.level is not None:
            return self.hierarchy.level_name(self.level)
        total = int(self.rows_by_level.sum())
        return joined(
            _("{level} ({share})").format(
                share=percent(rows / total, 0), level=self.hierarchy.level_name(level)
            )
            for level, rows in enumerate(self.rows_by_level.tolist())
            if rows
        )


def decided_classes(
    generalisations: Mapping[str, Generalisation], rows: ResultRows, name: str, part_of_value: Codes
) -> Flags:
    """Flags the classes whose label in column `name` covers only values of one part, and so decides it."""
    generalisation = generalisations[name]
    hierarchy = generalisation.hierarchy
    whole = np.ones((hierarchy.top + 1, hierarchy.column.distinct), np.bool_)
    for height in np.flatnonzero(generalisation.rows_by_level).tolist():
        level = hierarchy.levels[height]
        differs = part_of_value != level.by_value(part_of_value).take(level.codes)
        whole[height] = (totals(level.codes[differs], level.distinct) == 0).take(level.codes)
    undecided = rows.kept & ~whole[generalisation.level_of_row(), hierarchy.column.codes]
    return np.asarray(totals(rows.class_of_row[undecided], rows.classes) == 0)
