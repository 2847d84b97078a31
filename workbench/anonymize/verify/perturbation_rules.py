"""The rules of noise, rank swapping and PRAM.

The check does not know the draw. It tests what holds under every draw, and then that the column's changes
are as many and as large as were asked, short of a chance of one in ten billion.
"""

import math
from collections.abc import Iterator
from decimal import Decimal
from statistics import NormalDist

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.anonymize.verify.cells import Array, CodedColumn, flags, groups
from workbench.anonymize.verify.expected_release import RuleInputs, TransformRule, WrittenColumn, unmeasurable
from workbench.core.i18n.translation import _

_BEYOND_CHANCE = math.log(1e10)
# In standard deviations. The largest draw that 52 random bits can give is 8.2.
_FARTHEST = 9
# The noise that is drawn may be this share weaker or stronger than was asked.
_LEEWAY = 0.01
# A float's last digit is in doubt from here up.
_MOST_UNITS = 1e14


class _DrawnRule(TransformRule):
    def __init__(self, inputs: RuleInputs, amount: Decimal) -> None:
        assert inputs.source
        self.source, self.amount = inputs.source, amount
        # The values that the draw may change. Every other must read as it would without it.
        self.changing = inputs.real_values() & flags(pc.not_equal(inputs.source.values, ""))

    def expected(self, intended: CodedColumn, column: WrittenColumn) -> CodedColumn:
        """A cell that may change must not be blank. `faults` judges what it has become."""
        found, values = column.cells, column.by_written_row(self.source.value_of_row)
        drawn = self.changing.take(values) & _filled(intended) & _filled(found)
        codes = np.where(drawn, found.codes.astype(np.intp) + len(intended.values), intended.codes)
        return CodedColumn(codes, pa.concat_arrays([intended.values, found.values]))

    def _drawn_rows(self, column: WrittenColumn) -> tuple[Array, Array, Array]:
        """For the cells that were drawn: the true value, the written text, and one cell of each draw.

        A person's rows that have one value share a draw, and so count once in a test of chance.
        """
        values = column.by_written_row(self.source.value_of_row)
        rows = np.flatnonzero(self.changing.take(values) & _filled(column.cells))
        separate = np.arange(len(rows))
        if column.input_people and len(rows):
            people = column.by_written_row(column.input_people[0]).take(rows)
            separate = groups([people, values.take(rows)], column.classes.poll)[1]
        return values.take(rows), column.cells.codes.take(rows), separate

    def _categories(self, column: WrittenColumn) -> tuple[Array, Array]:
        """One numbering of the texts: for each input value as it would read, and for each written text."""
        assert column.source
        true = column.source.labels[0]
        codes = CodedColumn.of(pa.concat_arrays([true, column.cells.values])).codes.astype(np.intp)
        return codes[: len(true)], codes[len(true) :]


class NoiseRule(_DrawnRule):
    def __init__(self, inputs: RuleInputs, amount: Decimal) -> None:
        super().__init__(inputs, amount)
        if (found := inputs.numbers()) is None:
            raise unmeasurable("noise")
        self.changing &= ~np.isnan(found.numbers)
        self.are_dates, self.mark = found.are_dates, "," if found.decimal_comma else "."
        self.numbers = np.floor(found.numbers) if found.are_dates else found.numbers
        true = self.numbers.take(self.source.value_of_row[self.changing.take(self.source.value_of_row)])
        self.deviation, self.least = float(amount) * true.std(), true.min()
        decimals = self._read(self.source.values.filter(self.changing))[1]
        self.decimals = int(decimals.max())
        self.unit = max(10.0**-self.decimals, np.abs(true).max() / _MOST_UNITS)
        self.bottom, self.top = (
            float(end) if end is not None else sign * math.inf
            for sign, end in ((-1, self.source.bottom), (1, self.source.top))
        )
        self.changing &= (self.numbers >= self.bottom) & (self.numbers < self.top)

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        values, texts, separate = self._drawn_rows(column)
        true = self.numbers.take(values)
        noisy, decimals = (each.take(texts) for each in self._read(column.cells.values))
        floor = -math.inf if self.are_dates or self.least < 0 else 0
        allowed = (np.abs(noisy - true) <= _FARTHEST * self.deviation + self.unit) & (noisy >= floor)
        allowed &= decimals <= self.decimals
        yield _("Values that the noise cannot have given"), int((~allowed).sum())
        # Noise is cut short at 0 and at a tail, so each test takes the rows that have room for it.
        true, moves = true.take(separate), (noisy - true).take(separate)
        room = {-1: true - max(floor, self.bottom), 1: self.top - true}
        amiss = 0
        for deviations in (0.3, 1, 2):
            # Half a unit more, which is where rounding tells a value from the next.
            distance = (math.floor(deviations * self.deviation / self.unit) + 0.5) * self.unit
            for side in (-1, 1):
                beyond = (side * moves > distance)[room[side] > distance + 2 * self.unit]
                amiss = max(amiss, self._amiss(int(beyond.sum()), len(beyond), distance))
        yield _("Values with too little or too much noise"), amiss

    def _amiss(self, found: int, trials: int, distance: float) -> int:
        least, most = (
            trials * NormalDist(0, self.deviation * scale).cdf(-distance)
            for scale in (1 - _LEEWAY, 1 + _LEEWAY)
        )
        return _beyond_chance(found, min(max(found, least), most), trials)

    def _read(self, texts: pa.Array) -> tuple[Array, Array]:
        """Each text's number, or NaN, and its decimals. A number has no thousands marks once it has noise."""
        if self.are_dates:
            days = pc.strptime(texts, "%Y-%m-%d", "s", error_is_null=True).cast(pa.int64())
            return days.to_numpy(zero_copy_only=False) / 86_400, np.zeros(len(texts))
        number = rf"(?P<number>-?[0-9]+(?:[{self.mark}][0-9]+)?)"
        written = pc.replace_substring(pc.struct_field(pc.extract_regex(texts, number), "number"), ",", ".")
        digits, exponent = (
            pc.struct_field(pc.extract_regex(texts, pattern), "found")
            for pattern in (f"[{self.mark}](?P<found>[0-9]+)", "[0-9][eE]-(?P<found>[0-9]+)")
        )
        decimals = pc.add(pc.utf8_length(digits).fill_null(0), exponent.cast(pa.int64()).fill_null(0))
        return written.cast(pa.float64()).to_numpy(zero_copy_only=False), decimals.to_numpy()


class RankSwappingRule(_DrawnRule):
    def __init__(self, inputs: RuleInputs, amount: Decimal) -> None:
        super().__init__(inputs, amount)
        if (found := inputs.numbers()) is None:
            raise unmeasurable("swap")
        self.changing &= ~np.isnan(found.numbers)
        values = self.source.value_of_row
        ranked = np.sort(found.numbers.take(values[self.changing.take(values)]))
        self.count, self.reach = len(ranked), math.floor(amount * len(ranked) / 100)
        # The ranks that each value's rows take up.
        self.first = np.searchsorted(ranked, found.numbers)
        self.last = np.searchsorted(ranked, found.numbers, side="right") - 1

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        values, texts, _separate = self._drawn_rows(column)
        of_value, of_text = self._categories(column)
        true, given = of_value.take(values), of_text.take(texts)
        yield _foreign_values(true, given)
        ranks = pd.DataFrame({"first": self.first, "last": self.last}, of_value)[self.changing].groupby(
            level=0
        )
        first, last = ranks["first"].min(), ranks["last"].max()
        above = first.reindex(given).to_numpy() - self.last.take(values)
        below = self.first.take(values) - last.reindex(given).to_numpy()
        yield _("Values swapped too many ranks away"), int((np.maximum(above, below) > self.reach).sum())
        # Each row that is not shown takes its partner's value along, and leaves the partner another.
        unshown = self.count - len(values)
        surplus = pd.Series(given).value_counts().sub(pd.Series(true).value_counts(), fill_value=0)
        yield _("Values that the swap added or lost"), max(int(surplus.clip(lower=0).sum()) - unshown, 0)
        # A row seldom gets its own value from its partner, if that value takes up a small part of the reach.
        rare = (last - first).reindex(true).to_numpy() < max(self.reach / 8, 1)
        pairs, unmoved = int(rare.sum()) // 2, max(int((true == given)[rare].sum()) - unshown - 1, 0) // 2
        yield _("Values that were not swapped"), 2 * _beyond_chance(unmoved, min(unmoved, pairs / 2), pairs)


class PramRule(_DrawnRule):
    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        assert column.source
        values, texts, separate = self._drawn_rows(column)
        of_value, of_text = self._categories(column)
        yield _foreign_values(of_value.take(values), of_text.take(texts))
        if not len(values):
            return
        true, given = of_value.take(values.take(separate)), of_text.take(texts.take(separate))
        inputs, size = self.source.value_of_row, len(of_value) + len(of_text)
        real = self.changing & flags(pc.not_equal(column.source.labels[0], ""))
        counts = np.bincount(of_value.take(inputs[real.take(inputs)]), minlength=size)
        picked = float(self.amount) / (1 - np.square(counts / counts.sum()).sum())
        # A picked row draws by the input's shares, among the categories that some written row truly has.
        before = np.bincount(true, minlength=size)
        shares = counts * (before > 0) / counts[before > 0].sum()
        changed = _beyond_chance(
            int((true != given).sum()), picked * (1 - shares.take(true)).sum(), len(true)
        )
        yield _("Categories changed too seldom or too often"), changed
        expected = (1 - picked) * before + picked * len(true) * shares
        off = _beyond_chance(np.bincount(given, minlength=size), expected, len(true))
        yield _("Rows by which the categories' counts are off"), off


def _filled(cells: CodedColumn) -> Array:
    return flags(pc.not_equal(cells.values, "")).take(cells.codes)


def _foreign_values(true: Array, given: Array) -> tuple[str, int]:
    """A suppressed person's value must not get out in another row."""
    return _("Values that no released row truly has"), int((~np.isin(given, true)).sum())


def _beyond_chance(found: int | Array, expected: float | Array, trials: int) -> int:
    """How far counts of independent events are from their means, where Chernoff's bound rules that out."""
    from scipy.special import rel_entr  # SciPy is slow to import, and few exports need it

    surprise = rel_entr(found, expected) + rel_entr(trials - found, np.maximum(trials - expected, 1e-9))
    return math.ceil(float(np.sum(np.abs(found - np.asarray(expected)) * (surprise > _BEYOND_CHANCE))))
