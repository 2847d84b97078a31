"""The noisy counts that a synthesis published, and how its ledger entry holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _
from workbench.data.grouping import Codes, Counts, Floats
from workbench.dp.ledger.account import EntryKind, LedgerEntry
from workbench.dp.synthetic.columns import PublicColumn, stored_column
from workbench.project.settings.query import NoiseKind

_FORMAT = 1
# Far above what the least ε gives.
_MOST_DEVIATION = 1e18
# These cap the output, since noise alone may ask for any number of rows.
_MOST_ROWS, _MOST_CELLS = 5_000_000, 100_000_000


@dataclass(frozen=True, eq=False)
class PairMarginal:
    """Counts by the groups of two columns. The first is the earlier."""

    columns: tuple[int, int]
    counts: Counts


@dataclass(frozen=True, eq=False)
class Marginals:
    columns: tuple[PublicColumn, ...]
    # For each column: the count of each cell, and the group that the cell is in.
    counts: tuple[Counts, ...]
    groups: tuple[Codes, ...]
    # The pairs, in the order in which they were chosen. One may come twice.
    pairs: tuple[PairMarginal, ...]
    noise: NoiseKind
    # The standard deviation of every count's noise.
    deviation: float
    # The seed for drawing rows, so that they come out the same each time. It has no part in the noise.
    seed: int

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(int(groups.max()) + 1 for groups in self.groups)

    @cached_property
    def total(self) -> float:
        return noisy_total([*self.counts, *(pair.counts for pair in self.pairs)])

    @property
    def rows(self) -> int:
        return min(round(self.total), _MOST_ROWS, _MOST_CELLS // len(self.columns))

    def mean_pairs(self) -> dict[tuple[int, int], Floats]:
        """The counts of each pair, averaged over the times that it was counted."""
        return {
            columns: np.mean([pair.counts for pair in self.pairs if pair.columns == columns], axis=0)
            for columns in dict.fromkeys(pair.columns for pair in self.pairs)
        }

    def summary(self) -> dict[str, Any]:
        names = [column.name for column in self.columns]
        return {
            "rows": self.rows,
            "columns": names,
            "pairs": [[names[column] for column in pair] for pair in self.mean_pairs()],
            "noise": self.noise.value,
            "deviation": self.deviation,
        }

    def answer(self) -> dict[str, Any]:
        columns = zip(self.columns, self.counts, self.groups, strict=True)
        return {
            "format": _FORMAT,
            "rows": self.rows,
            "noise": self.noise.value,
            "deviation": self.deviation,
            "seed": self.seed,
            "columns": [
                column.stored() | {"counts": _line(counts), "groups": _line(groups)}
                for column, counts, groups in columns
            ],
            "pairs": [{"columns": _line(np.array(p.columns)), "counts": _line(p.counts)} for p in self.pairs],
        }

    @classmethod
    def of(cls, entry: LedgerEntry) -> "Marginals":
        if entry.kind is not EntryKind.SYNTHETIC:
            message = _("Entry {number} of the ledger holds no synthetic rows. Choose one that does.")
            raise InputError(message.format(number=entry.number))
        try:
            if entry.answer["format"] == _FORMAT:
                return cls._read(entry.answer)
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            pass
        message = _("Entry {number} of the ledger cannot be read. It may need a newer workbench.")
        raise InputError(message.format(number=entry.number))

    @classmethod
    def _read(cls, answer: Mapping[str, Any]) -> "Marginals":
        columns = tuple(map(stored_column, answer["columns"]))
        counts, groups = (
            tuple(
                _array(stored[key]).reshape(c.size)
                for stored, c in zip(answer["columns"], columns, strict=True)
            )
            for key in ("counts", "groups")
        )
        pairs = []
        for stored in answer["pairs"]:
            first, second = _array(stored["columns"]).tolist()
            shape = groups[first].max() + 1, groups[second].max() + 1
            pairs.append(PairMarginal((first, second), _array(stored["counts"]).reshape(shape)))
        noise, deviation = NoiseKind(answer["noise"]), float(answer["deviation"])
        seed = int(answer["seed"])
        numbered = all(np.array_equal(used := np.unique(group), np.arange(len(used))) for group in groups)
        if not (numbered and 0 <= deviation < _MOST_DEVIATION and seed >= 0):
            raise ValueError
        return cls(columns, counts, groups, tuple(pairs), noise, deviation, seed)


def noisy_total(marginals: Sequence[Counts]) -> float:
    """Estimate the number of rows. A marginal of fewer cells holds less noise, and weighs more."""
    totals = [counts.sum(dtype=np.float64) for counts in marginals]
    return max(float(np.average(totals, weights=[1 / counts.size for counts in marginals])), 1.0)


def _line(numbers: Codes) -> str:
    """Join numbers into one string, since the ledger's JSON would give each its own line."""
    return " ".join(map(str, numbers.ravel().tolist()))


def _array(line: str) -> Counts:
    return np.array([int(word) for word in line.split()], np.int64)
