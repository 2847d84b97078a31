"""Group disclosure: a table that puts all of a group's people under one value tells that value of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.auditing.counts.columns import heads_public_categories
from workbench.auditing.counts.layout import Axis, Cells, group_by
from workbench.auditing.counts.recovery import Recovery
from workbench.auditing.counts.totals import Totals
from workbench.data.grouping import Codes, Counts, Flags, Floats, one_member, sums, totals, totals_by_key
from workbench.privacy.equivalence_classes import ValueDistribution
from workbench.privacy.homogeneity import USUAL_SHARE
from workbench.project.settings.audit import AuditSettings


@dataclass(frozen=True, eq=False)
class Breakdown:
    """How the groups' people are spread over the values of one private axis."""

    axis: Axis
    # The private axes, which are no part of a group.
    private: Sequence[Axis]
    # The inner cells, each with its group and the least and the most that it holds.
    cells: Codes
    groups: Codes
    count: int
    low: Floats
    high: Floats
    # By group, the people whom a total holds and no cell does.
    unlisted: Floats

    @cached_property
    def spread(self) -> ValueDistribution:
        """Of the people who are certainly there, in the groups that have any."""
        width, filled = len(self.axis.labels), self.low > 0
        _used, groups = np.unique(self.groups[filled], return_inverse=True)
        values, count = self.axis.codes.take(self.cells[filled]), len(_used)
        people: Counts = self.low[filled].astype(np.int64)
        pairs, counts = totals_by_key(groups * width + values, count * width, people)
        return ValueDistribution(
            pairs // width, pairs % width, counts, count, totals(values, width, people), False
        )

    def sharing(self) -> tuple[Codes, Floats, Floats]:
        """A cell of each group in which all, or all but one, have its value; those people; and the others."""
        values, width = self.axis.codes.take(self.cells), len(self.axis.labels)
        pairs, pair = np.unique(self.groups.astype(np.int64) * width + values, return_inverse=True)
        high = np.minimum(self.high, 2)
        having, group = sums(pair, len(pairs), self.low), pairs // width
        others = (sums(self.groups, self.count, high) + self.unlisted).take(group) - sums(
            pair, len(pairs), high
        )
        overall = sums(values, width, self.low) / max(self.low.sum() + self.unlisted.sum(), 1)
        telling = (having > others) & (others <= 1) & (overall.take(pairs % width) < USUAL_SHARE)
        return self.cells.take(one_member(pair, len(pairs)))[telling], having[telling], others[telling]


def breakdowns(
    cells: Cells, found: Totals, recovery: Recovery, inner: Flags, settings: AuditSettings
) -> Iterator[Breakdown]:
    """With no sensitive column named, whatever outsiders are not said to know is taken for private."""
    across_is_private = cells.width > 1 and not heads_public_categories(cells.columns.counts)
    unknown = [axis for axis in cells.axes if axis.name and axis.name not in settings.quasi]
    if not settings.quasi:
        # Were every label private, the table would be one group. The innermost division is taken instead.
        unknown = [] if across_is_private else unknown[-1:]
    private = [axis for axis in cells.labels if axis.name in settings.sensitive] or unknown
    private = [axis for axis in cells.labels if any(axis.name == each.name for each in private)]
    across = [each for each in found.relations if each.axis is cells.across]
    if across_is_private:
        private.append(cells.across)
    public = [axis for axis in (*cells.labels, cells.across) if axis not in private]
    named = [axis for axis in public if axis.name in settings.quasi or not axis.name]
    needed = [axis for axis in public if axis in named or any(axis.name == a.name for a in cells.axes)]
    groups, count = group_by(needed, len(cells))
    taken = np.flatnonzero(inner)
    for axis in private:
        unlisted = np.zeros(count)
        for relation in across if axis is cells.across else found.relations:
            if relation.axis.name == axis.name:
                on_inner = totals(relation.line[inner.take(relation.parts)], len(relation.totals)) > 0
                some = 2 * (relation.has_remainder & ~relation.complete)
                gaps = np.where(relation.complete, np.maximum(relation.gaps, 0), some) * on_inner
                unlisted += sums(groups.take(relation.totals), count, gaps)
        low, high = recovery.low.take(taken), recovery.high.take(taken)
        if low.any():
            yield Breakdown(axis, private, taken, groups.take(taken), count, low, high, unlisted)
