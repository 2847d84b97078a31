"""Finds the rounding and the top and bottom coding that lose least while enough people share each value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from workbench.data.grouping import Codes, Counts, Floats, totals
from workbench.data.values.notation import EPOCH
from workbench.hierarchy.dates import DatePeriod
from workbench.transforms.transform import ResultRows

# A multiple, for numbers; one of `DATE_STEPS`, for dates.
Step = Decimal | str

DAY = "day"
DATE_STEPS = (DAY, *(period.value for period in DatePeriod))

_MONTHS_IN = dict(zip(DATE_STEPS[1:], (1, 3, 12, 60, 120), strict=True))
# A tail is the values under a top or bottom code. Its label is no number, so its rows drop out of most
# analyses. Each such row costs this on top of its loss.
_TAIL_PRICE = 0.5
_NEARLY_ALL, _COMMON_IN_TAIL = 0.9, 0.05
# A number that is released as another costs this, so that small counts stay exact where a short tail will do.
_MOVE_PRICE = 0.05
# A little over a half, so that 0.25, which a float may hold as slightly less, rounds up to 0.3.
_HALF = 0.5 + 1e-9


class RoundingChoice(NamedTuple):
    step: Step | None
    bottom: Decimal | None
    top: Decimal | None


def bins_of(numbers: Floats, step: Step) -> Floats:
    """Each value's bin: a whole number shared by values that round alike. Dates are days since `EPOCH`."""
    if isinstance(step, Decimal):
        return np.floor(numbers / float(step) + _HALF)
    days = np.floor(numbers)
    if step == DAY:
        return days
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) + 12 * EPOCH.year
    return (months // _MONTHS_IN[step]).astype(np.float64)


def date_of(day: float | Decimal) -> datetime:
    return EPOCH + timedelta(days=math.floor(day))


def finest_rounding(
    numbers: Floats, codes: Codes, rows: ResultRows, fewest: int, finest: Step | None, *, of_dates: bool
) -> RoundingChoice | None:
    """`numbers` has an entry for each of the `codes`, NaN where it does not count.

    Loss is measured as for a quasi-identifier: a cell loses the share of the other values that read like it.
    None where fewer than `fewest` people have a value.
    """
    values = _Values.of(numbers, codes, rows, fewest)
    if values is None:
        return None
    best, least = RoundingChoice(None, None, _edge(-math.inf, values.sorted[0], of_dates)), math.inf
    # One number in two spellings must be rounded to read alike, and a time of day must go.
    exact = not of_dates and len(values.sorted) == np.count_nonzero(~np.isnan(numbers))
    steps = [*([None] if exact else []), *(DATE_STEPS if of_dates else _multiples(values.sorted))]
    if isinstance(finest, Decimal):
        coarser = (step for step in steps if isinstance(step, Decimal) and step > finest)
        # Decimal's own remainder fails where the quotient has over 28 digits.
        steps = [finest, *(step for step in coarser if not Fraction(step) % Fraction(finest))]
    elif finest:
        steps = steps[steps.index(finest) :]
    for step in steps:
        bins = values.sorted if step is None else bins_of(values.sorted, step)
        starts = np.flatnonzero(np.diff(bins, prepend=-np.inf))
        if values.loss(starts) >= least:
            break
        if (middle := values.middle(starts)) is None:
            continue
        low, high = middle
        between = starts[(starts >= low) & (starts < high)]
        groups = np.concatenate([[0] * bool(low), between, [high] * (high < len(bins))]).astype(np.intp)
        in_tails = sum(map(_tail_rows, (values.rows[:low], values.rows[high:]))) / values.rows.sum()
        labels = bins * float(step) if isinstance(step, Decimal) else values.sorted
        changed = ~np.isclose(labels, values.sorted, 1e-12, 0)
        moved = values.rows[low:high][changed[low:high]].sum() / values.rows.sum()
        if (cost := values.loss(groups) + _TAIL_PRICE * in_tails + _MOVE_PRICE * moved) < least:
            # A tail begins beyond the nearest value's label too, so that no two labels seem to overlap.
            x = values.sorted
            bottom = _edge(x[low - 1], min(x[low], labels[low]), of_dates) if low else None
            top = _edge(max(x[high - 1], labels[high - 1]), x[high], of_dates) if high < len(x) else None
            best, least = RoundingChoice(step, bottom, top), cost
    return best


@dataclass(frozen=True, eq=False)
class _Values:
    sorted: Floats
    rows: Counts
    # Where people may have several rows: the distinct (person, value) pairs, sorted by person, then value.
    pairs: tuple[Codes, Codes] | None
    fewest: int
    # A bottom tail has enough people once it holds the first of these values, and a top tail the second.
    reach: tuple[int, int]

    @classmethod
    def of(cls, numbers: Floats, codes: Codes, rows: ResultRows, fewest: int) -> "_Values | None":
        known = ~np.isnan(numbers)
        distinct, position = np.unique(numbers[known], return_inverse=True)
        rank = np.zeros(len(numbers), np.intp)
        rank[known] = position
        of_row, counted = rank.take(codes), known.take(codes) & rows.kept
        counts = totals(of_row[counted], len(distinct))
        if rows.people is None:
            upto, pairs = np.cumsum(counts), None
            if upto[-1] < fewest:
                return None
            low, high = np.searchsorted(upto, [fewest, upto[-1] - fewest + 1]).tolist()
        else:
            pairs = people, owned = rows.people.pairs(of_row, len(distinct), counted)
            firsts = np.flatnonzero(np.diff(people, prepend=-1))
            if len(firsts) < fewest:
                return None
            low, high = np.sort(owned[firsts])[fewest - 1], np.sort(owned[firsts - 1])[-fewest]
        return cls(distinct, counts, pairs, fewest, (int(low), int(high)))

    def loss(self, starts: Codes) -> float:
        """The loss if the values from each of the `starts` up to the next are released as one."""
        widths = np.diff(starts, append=len(self.sorted))
        rows, commonest = (total.reduceat(self.rows, starts) for total in (np.add, np.maximum))
        # Where one value fills most of a bin, as 0 often does, its label still says that value.
        lost = (rows - commonest * (2 * commonest > rows)) @ (widths - 1)
        return float(lost / self.rows.sum() / max(len(self.sorted) - 1, 1))

    def middle(self, starts: Codes) -> tuple[int, int] | None:
        """The first value between the tails, and the first of the top tail. None if no bin can stay."""
        ends, rows = np.append(starts, len(self.sorted)), np.add.reduceat(self.rows, starts)
        changes = np.flatnonzero(np.diff(self._headcounts(starts, rows) >= self.fewest, prepend=0, append=0))
        if not len(changes):
            return None
        upto = np.append(0, np.cumsum(rows))
        longest = 2 * int(np.argmax(upto[changes[1::2]] - upto[changes[::2]]))
        first, beyond = changes[longest : longest + 2].tolist()
        low_bin, high_bin = (np.searchsorted(starts, self.reach, side="right") - 1).tolist()
        first = first and max(first, low_bin + 1)
        beyond = min(beyond, high_bin) if beyond < len(starts) else beyond
        return (int(ends[first]), int(ends[beyond])) if first < beyond else None

    def _headcounts(self, starts: Codes, rows: Counts) -> Counts:
        if self.pairs is None:
            return rows
        people, values = self.pairs
        bins = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(self.sorted))).take(values)
        new = (np.diff(people, prepend=-1) != 0) | (np.diff(bins, prepend=-1) != 0)
        return totals(bins[new], len(starts))


def _tail_rows(rows: Counts) -> float:
    """The rows that a tail is charged for. One that is nearly all one value, such as 0, hides little."""
    total, commonest = float(rows.sum()), float(rows.max(initial=0))
    return total - commonest * (1 - _COMMON_IN_TAIL) if commonest > _NEARLY_ALL * total else total


def _multiples(values: Floats) -> Iterator[Decimal]:
    """1, 2 and 5 times each power of ten, from the usual gap between the values to beyond them all."""
    largest = float(np.abs(values).max()) or 1.0
    gap = float(np.median(np.diff(values))) if len(values) > 1 else largest / 100
    for power in range(math.floor(math.log10(gap) + 1e-6), math.ceil(math.log10(largest)) + 1):
        yield from (Decimal(digit).scaleb(power) for digit in (1, 2, 5))


def _edge(above: float, most: float, of_dates: bool) -> Decimal:
    """The roundest edge above one value and not above the next, so that it does not repeat a rare value."""
    if of_dates:
        date = date_of(most)
        decade = datetime(max(date.year // 10 * 10, 1), 1, 1)
        starts = decade, date.replace(month=1, day=1), date.replace(day=1), date
        return next(Decimal(day) for start in starts if (day := (start - EPOCH).days) > above)
    exact = Decimal(repr(float(most)))
    for power in range(exact.adjusted(), exact.adjusted() - 17, -1):
        for step in (Decimal(1).scaleb(power), Decimal(5).scaleb(power - 1)):
            if float(edge := math.floor(exact / step) * step) > above:
                return edge
    return exact
