"""The sums that a table of counts states: which cells are the total of which others.

A label's words only propose a total. It is used if the published numbers bear it out, and a total with no
such word, such as a country above its regions, is found from the numbers alone.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations

import numpy as np

from workbench.auditing.counts.bands import Band, band_of, tilings
from workbench.auditing.counts.cells import CellKind, plain
from workbench.auditing.counts.columns import heads_public_categories
from workbench.auditing.counts.layout import Axis, Cells, group_by
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, Floats, sums, totals

# The odds against chance at which numbers alone show a total: of a whole axis, and of each possible run.
_ODDS_FOR_WHOLE, _ODDS_FOR_RUN = 30, 200
_MOST_LABELS_SEARCHED, _LINES_SEARCHED, _LONGEST_STRIDE = 4000, 40, 8
_MOST_SECTIONS, _MOST_BANDS = 100, 300
_FEWEST_LINES = 3
_ROUNDING_BASES, _FEWEST_ROUNDED = (3, 5), 8
_DENOMINATOR = re.compile(
    r"population|denominat|tested|eligible|enrol|cohort|respondents|participants|surveyed|screened"
    r"|examined|sample.?size|repondants|interrogee?s|depistee?s|inscrite?s"
)
_ANSWER = re.compile(r"yes|no|oui|non|true|false|vrai|faux|(pos|neg)([ia]ti(ve|f)s?)?")
_NEGATION = re.compile(r"(?<![a-z])(non|not|un)[ _-]?$")


@dataclass(frozen=True, eq=False)
class Relation:
    """One total along one axis, on every line where the table has it."""

    cells: Cells
    axis: Axis
    totals: Codes
    parts: Codes
    # For each part, the position of its total in `totals`.
    line: Codes
    # Whether the totals hold people who are in none of the parts.
    has_remainder: bool = False

    @cached_property
    def gaps(self) -> Floats:
        """Each total, less the parts that are shown."""
        cells = self.cells
        shown = np.where(cells.shown.take(self.parts), cells.low.take(self.parts), 0)
        return np.asarray(cells.low.take(self.totals) - sums(self.line, len(self.totals), shown))

    @cached_property
    def total_shown(self) -> Flags:
        return self.cells.shown.take(self.totals)

    @cached_property
    def complete(self) -> Flags:
        hidden = self.line[~self.cells.shown.take(self.parts)]
        return np.asarray(self.total_shown & (totals(hidden, len(self.totals)) == 0))

    @cached_property
    def exceeded(self) -> Flags:
        return np.asarray(self.total_shown & (self.gaps < 0))

    @cached_property
    def exact(self) -> Flags:
        return np.asarray(self.complete & (self.gaps == 0))

    @property
    def mostly_exact(self) -> bool:
        """A line of zeros adds up whatever it means, so it has no say."""
        tested = self.exceeded | (self.complete & (self.cells.low.take(self.totals) > 0))
        return bool(2 * (self.exact & tested).sum() >= tested.sum())

    @cached_property
    def log_odds(self) -> float:
        """How unlikely it is that the parts come this close to the totals by chance."""
        if self.exceeded.any() or (self.complete & ~self.exact).any():
            return -math.inf
        filled = totals(self.line[self.cells.low.take(self.parts) > 0], len(self.totals))
        telling = self.total_shown & (filled > 1)
        # Lines with the same numbers are one coincidence.
        pairs = np.unique(np.column_stack([self.cells.low.take(self.totals), self.gaps])[telling], axis=0)
        return float(np.maximum(np.log((pairs[:, 0] + 1) / (2 * pairs[:, 1] + 1)), 0).sum())


@dataclass
class Totals:
    relations: list[Relation] = field(default_factory=list)
    # Totals by name that their parts do not add up to, as in a rounded table.
    unused: list[Relation] = field(default_factory=list)
    # By axis, the labels that are the total of others.
    labels: dict[Axis, Flags] = field(default_factory=dict)
    # The heading that was taken for everybody on its line, by its numbers alone.
    denominator: str | None = None


def find_totals(cells: Cells, k: int, cancel: TaskContext) -> Totals:
    found = Totals()
    rounded = _is_rounded(cells)
    wholes = {}
    for axis in cancel.between(cells.axes):
        search = _AxisSearch(cells, axis, rounded)
        search.run(found, cancel)
        if axis is cells.across and not search.is_total.any() and (guessed := search.unnamed_denominator(k)):
            found.relations.append(guessed)
            found.denominator = axis.labels[int(search.is_total.argmax())]
        found.labels[axis], wholes[axis] = search.is_total, search.is_whole
    for relation in cancel.between(list(_over_several_axes(cells, found.labels, wholes))):
        if borne_out := _borne_out(relation, rounded):
            found.relations.append(borne_out)
    return found


def _denominators(headings: Sequence[str]) -> Flags:
    """The headings that count everybody. Beside "non-respondents", "respondents" is only a part."""
    found = [_DENOMINATOR.search(plain(text)) for text in headings]
    parts = {each[0] for each in found if each and _NEGATION.search(each.string[: each.start()])}
    return np.array([each is not None and each[0] not in parts for each in found])


def _is_an_answer(label: int, headings: Sequence[str]) -> bool:
    """Whether a heading is one such as "yes", or has its opposite beside it, and so counts only some."""
    texts = [plain(text) for text in headings]
    return bool(_ANSWER.fullmatch(texts[label])) or any(
        own != other and other.endswith(own) and _NEGATION.search(other.removesuffix(own))
        for text in texts
        for own, other in permutations((texts[label], text))
    )


def _is_rounded(cells: Cells) -> bool:
    counts = np.unique(cells.low[cells.shown])
    return len(counts) >= _FEWEST_ROUNDED and any(not (counts % base).any() for base in _ROUNDING_BASES)


def _borne_out(relation: Relation, rounded: bool) -> Relation | None:
    if rounded:
        return relation if relation.exact.any() and relation.log_odds > -math.inf else None
    if relation.mostly_exact:
        return relation
    return None if relation.exceeded.any() else replace(relation, has_remainder=True)


def _relation(cells: Cells, axis: Axis, groups: Codes, heads: Codes, parts: Codes) -> Relation:
    """Each of `heads` as the total of the `parts` in its group, where it has any."""
    heads = heads[np.isin(groups.take(heads), groups.take(parts))]
    heads = heads[np.unique(groups[heads], return_index=True)[1]]
    parts = parts[np.isin(groups.take(parts), groups.take(heads))]
    return Relation(cells, axis, heads, parts, np.searchsorted(groups.take(heads), groups.take(parts)))


class _AxisSearch:
    def __init__(self, cells: Cells, axis: Axis, rounded: bool) -> None:
        self.cells, self.axis, self.rounded, self.size = cells, axis, rounded, len(axis.labels)
        self.groups, self.count = group_by([a for a in cells.axes if a is not axis], len(cells))
        self.is_total, self.is_whole = np.zeros(self.size, np.bool_), np.zeros(self.size, np.bool_)
        order = np.argsort(axis.codes, kind="stable")
        self.cells_of = np.split(order, np.cumsum(totals(axis.codes, self.size))[:-1])

    def run(self, found: Totals, cancel: TaskContext) -> None:
        named = self.axis.named_totals.copy()
        if self.axis is self.cells.across and not named.any():
            named = _denominators(self.axis.labels)
        found.relations += self._wider_bands()
        others = np.flatnonzero(~named & ~self.is_total)
        if 2 < len(others) <= _MOST_LABELS_SEARCHED:
            found.relations += self._runs(others, cancel)
            if self.axis is self.cells.across:
                for stride in range(2, min(_LONGEST_STRIDE, self.size // 3) + 1):
                    for start in range(stride):
                        found.relations += self._runs(np.arange(start, self.size, stride), cancel)
        found.relations += self._largest_as_whole(np.flatnonzero(~named & ~self.is_total))
        # "Total hip replacement" is a part like any other, which shows in the others' exceeding it.
        for label in cancel.between(np.flatnonzero(named).tolist()):
            tried = list(self._proposals(label, named))
            if tried and all(
                each.gaps[each.total_shown].sum() < -0.2 * self._people(label) for each, _w in tried
            ):
                named[label] = False
        for label in cancel.between(np.flatnonzero(named).tolist()):
            self._named_total(label, named, found)

    def unnamed_denominator(self, k: int) -> Relation | None:
        """The column that the others together never exceed, if it leaves fewer than k people on some line.

        Whatever its heading, a reader can take it for everybody. Mere categories that come so close would
        cross on another line.
        """
        if self.size < 2 or self.rounded or heads_public_categories(self.cells.columns.counts):
            return None
        label = int(sums(self.axis.codes, self.size, self.cells.low).argmax())
        relation = self._of(label, np.delete(np.arange(self.size), label))
        if _is_an_answer(label, self.axis.labels) or relation.exceeded.any():
            return None
        tested = relation.complete & (self.cells.low.take(relation.totals) > 0)
        if tested.sum() < _FEWEST_LINES or not (relation.gaps[tested] < k).any():
            return None
        self.is_total[label] = self.is_whole[label] = True
        return replace(relation, has_remainder=True)

    @cached_property
    def _bands(self) -> dict[int, Band]:
        labels = self.axis.labels if self.size <= _MOST_BANDS else ()
        return {label: band for label, text in enumerate(labels) if (band := band_of(text))}

    def _wider_bands(self) -> Iterator[Relation]:
        """Such as "0-17" beside "0-4" and "5-17"."""
        for label, band in self._bands.items():
            for parts in tilings(band, self._bands):
                relation = self._of(label, parts)
                if len(relation.totals) and relation.mostly_exact and _borne_out(relation, self.rounded):
                    self.is_total[label] = True
                    yield relation

    def _ways_through_bands(self, leaves: Codes) -> list[Codes]:
        """Where two sets of bands overlap, each set that spans them all, with the labels that are no band."""
        bands = {label: band for label, band in self._bands.items() if label in leaves}
        if not bands:
            return []
        whole = min(band[0] for band in bands.values()), max(band[1] for band in bands.values())
        rest = [label for label in leaves.tolist() if label not in bands]
        return [np.sort([*parts, *rest]) for parts in tilings(whole, bands)]

    def _people(self, label: int) -> float:
        return float(self.cells.low.take(self.cells_of[label]).sum())

    def _of(self, label: int, parts: Sequence[int] | Codes) -> Relation:
        members = np.concatenate([self.cells_of[part] for part in parts])
        return _relation(self.cells, self.axis, self.groups, self.cells_of[label], members)

    def _named_total(self, label: int, named: Flags, found: Totals) -> None:
        tried = list(self._proposals(label, named))
        self.is_total[label] = True
        self.is_whole[label] = not tried or named.sum() == 1
        usable = [(fit, whole) for each, whole in tried if (fit := _borne_out(each, self.rounded))]
        if not usable:
            found.unused += [each for each, _whole in tried[:1]]
            return

        def misfit(relation: Relation) -> tuple[bool, float]:
            return relation.has_remainder, float(np.abs(relation.gaps[relation.total_shown]).sum())

        if any(whole for _each, whole in usable) and named.sum() == 1:
            usable = [pair for pair in usable if pair[1]]
        best, whole = min(usable, key=lambda pair: misfit(pair[0]))
        self.is_whole[label] |= whole
        found.relations.append(best)
        # One total may be broken down in several ways, each in a section of its own.
        for each, _whole in usable:
            apart = not each.has_remainder and not np.intersect1d(each.parts, best.parts).size
            if each is not best and (each.log_odds > 1 or (apart and named.sum() == 1)):
                found.relations.append(each)

    def _proposals(self, label: int, named: Flags) -> Iterator[tuple[Relation, bool]]:
        """What a total by name may sum, each with whether that is the whole axis."""
        leaves = np.flatnonzero(~named & ~self.is_total)
        marks = np.flatnonzero(named)
        position = int(np.searchsorted(marks, label))
        start = marks[position - 1] if position else -1
        end = marks[position + 1] if position + 1 < len(marks) else self.size
        before, after = leaves[(leaves > start) & (leaves < label)], leaves[(leaves > label) & (leaves < end)]
        # Subtotals stand above their parts unless the axis ends in a total, and the reverse.
        runs: list[Codes] = [before] * bool(named[-1] or not named[0]) + [after] * bool(
            named[0] or not named[-1]
        )
        if len(marks) > 2:
            runs.append(marks[marks != label])
        if len(marks) == 1:
            runs += [*self._sections(leaves), *self._ways_through_bands(leaves)]
        for parts in (*(run for run in runs if len(run) > 0 and not np.array_equal(run, leaves)), leaves):
            if len(parts) and len((relation := self._of(label, parts)).totals):
                yield relation, parts is leaves

    def _sections(self, leaves: Codes) -> Iterator[Codes]:
        """The labels under each heading, such as the sexes and then the ages."""
        for outer in self.cells.labels:
            above = np.zeros(self.size, np.intp)
            above[self.axis.codes] = outer.codes
            nests = (above.take(self.axis.codes) == outer.codes).all()
            if nests and len(outer.labels) <= min(len(leaves) // 2 + 1, _MOST_SECTIONS):
                yield from (leaves[above.take(leaves) == each] for each in range(len(outer.labels)))

    def _largest_as_whole(self, labels: Codes) -> Iterator[Relation]:
        if len(labels) > 2:
            people = sums(self.axis.codes, self.size, self.cells.low)
            label = int(labels[people.take(labels).argmax()])
            relation = self._of(label, labels[labels != label])
            if relation.log_odds >= math.log(_ODDS_FOR_WHOLE):
                self.is_total[label] = self.is_whole[label] = True
                yield relation

    @cached_property
    def _sample(self) -> tuple[Floats, Flags]:
        """By label, on the fullest lines: the counts, and whether each is hidden."""
        cells = self.cells
        fullest = np.argsort(-totals(self.groups[cells.shown], self.count), kind="stable")[:_LINES_SEARCHED]
        place = np.full(self.count, -1)
        place[fullest] = np.arange(len(fullest))
        taken = np.flatnonzero(place.take(self.groups) >= 0)
        at = self.axis.codes.take(taken), place.take(self.groups.take(taken))
        counts, hidden = np.zeros((self.size, len(fullest))), np.zeros((self.size, len(fullest)), np.bool_)
        counts[at], hidden[at] = np.where(cells.shown, cells.low, 0).take(taken), ~cells.shown.take(taken)
        return counts, hidden

    def _runs(self, labels: Codes, cancel: TaskContext) -> Iterator[Relation]:
        """The labels that are the sum of those just after or before them, from the innermost outwards."""
        least = math.log(_ODDS_FOR_RUN * self.size)
        while len(labels) > 2:
            absorbed = np.zeros(self.size, np.bool_)
            for ordered in (labels, labels[::-1]):
                for label, parts in self._possible_runs(ordered, cancel):
                    if absorbed[label] or absorbed.take(parts).any():
                        continue
                    if (relation := self._of(label, parts)).log_odds >= least:
                        absorbed[parts] = self.is_total[label] = True
                        yield relation
            if not absorbed.any():
                return
            labels = labels[~absorbed.take(labels)]

    def _possible_runs(self, labels: Codes, cancel: TaskContext) -> Iterator[tuple[int, Codes]]:
        counts, hidden = (each[labels] for each in self._sample)
        running, unknown = np.cumsum(counts, axis=0), np.cumsum(hidden, axis=0)
        # On each line, the last label at which the run's sum does not yet exceed the total.
        ends = np.column_stack(
            [
                np.searchsorted(line, line + own, "right") - 1
                for line, own in zip(running.T, counts.T, strict=True)
            ]
        )
        ends = np.where(hidden, len(labels) - 1, ends).min(axis=1)
        gaps = counts - (running[ends] - running)
        fits = (hidden | (gaps == 0) | (unknown[ends] > unknown)).all(axis=1) & counts.any(axis=1)
        for start in np.flatnonzero(fits & (ends > np.arange(len(labels)) + 1)).tolist():
            cancel.check()
            yield int(labels[start]), labels[start + 1 : ends[start] + 1]


def _over_several_axes(
    cells: Cells, are_totals: dict[Axis, Flags], wholes: dict[Axis, Flags]
) -> Iterator[Relation]:
    """Totals over two axes or more, such as a grand total, where the table has no margin between."""
    axes = cells.axes[:62]
    pattern, inner = np.zeros(len(cells), np.int64), np.zeros(len(cells), np.int64)
    for bit, axis in enumerate(axes):
        # A blank among labels is how a database writes a total, and a lone total has blanks beside it.
        whole = wholes[axis].take(axis.codes) | axis.blank
        pattern |= whole.astype(np.int64) << bit
        inner |= (are_totals[axis].take(axis.codes) & ~whole).astype(np.int64) << bit
    patterns = np.unique(pattern[cells.kinds != CellKind.BLANK]).tolist()[:64]
    for upper, lower in permutations(patterns, 2):
        summed = upper & ~lower
        between = any(p not in (upper, lower) and p & lower == lower and p | upper == upper for p in patterns)
        if lower & ~upper or summed.bit_count() < 2 or between:
            continue
        groups = group_by([axis for bit, axis in enumerate(axes) if not summed >> bit & 1], len(cells))[0]
        heads, parts = np.flatnonzero(pattern == upper), (pattern == lower) & (inner & summed == 0)
        first, *_rest, last = (axis for bit, axis in enumerate(axes) if summed >> bit & 1)
        if not any(wholes[axis].take(axis.codes.take(heads)).any() for axis in (first, *_rest, last)):
            continue
        relation = _relation(cells, last, groups, heads, np.flatnonzero(parts))
        if relation.mostly_exact or not relation.exceeded.any():
            yield relation
        elif len(first.labels) <= _MOST_LABELS_SEARCHED:
            # Each section, such as the sexes and then the ages, holds everybody once.
            for section in np.unique(first.codes[parts]).tolist():
                own = _relation(cells, last, groups, heads, np.flatnonzero(parts & (first.codes == section)))
                if (own.gaps <= cells.low.take(own.totals) / 2).all():
                    yield own
