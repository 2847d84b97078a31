"""What the attack tries to guess of a column: one of a limited number of answers for each row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.i18n.translation import _
from workbench.data.grouping import Codes
from workbench.data.values.typed_column import TypedColumn
from workbench.hierarchy.hierarchy import TOP

# The codes of a row with no value, which is not scored, and of a value too rare to be guessed.
MISSING, RARE = -1, -2
_MOST_ANSWERS = 200
_MOST_NUMBERS, _BANDS, _FINE_BANDS = 10, 4, 20


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    name: str
    answers: list[str]
    of_row: Codes
    # For an attacker who has the whole row: what it shows of this column, and then of each other.
    known: Codes | None = None
    shown: Sequence[Codes] = ()

    @classmethod
    def of(cls, column: TypedColumn) -> "Target":
        """Numbers and dates are guessed by quartile, since a near miss tells nearly as much as a hit."""
        return cls._of(column, _BANDS if column.ordered and len(column.present) > _MOST_NUMBERS else 0)

    @classmethod
    def coarse_and_fine(cls, column: TypedColumn) -> list["Target"]:
        """The fine one, if it differs, is for an attacker who knows a row's band and tries to narrow it."""
        coarse = cls.of(column)
        fine = cls._of(column, _FINE_BANDS if column.ordered and len(column.present) > _MOST_ANSWERS else 0)
        return [coarse] if coarse.answers == fine.answers else [coarse, fine]

    @classmethod
    def _of(cls, column: TypedColumn, bands: int) -> "Target":
        values = column.present
        counts = column.counts[: len(values)] * np.array([value != TOP for value in values], np.bool_)
        shown, answer = np.flatnonzero(counts), np.full(column.distinct, MISSING)
        if bands:
            middles = (np.cumsum(counts) - counts / 2)[shown] / counts.sum()
            answer[shown] = np.unique((middles * bands).astype(np.intp), return_inverse=True)[1]
            ends = (np.flatnonzero(answer == band)[[0, -1]] for band in range(answer.max() + 1))
            answers = [_band(values[low], values[high]) for low, high in ends]
        else:
            commonest = np.argsort(-counts, kind="stable")[: min(len(shown), _MOST_ANSWERS)]
            answer[shown], answer[commonest] = RARE, np.arange(len(commonest))
            answers = [values[code] for code in commonest]
        return cls(column.name, answers, answer.take(column.codes))

    def take(self, rows: Codes) -> "Target":
        known = None if self.known is None else self.known.take(rows)
        return replace(
            self, of_row=self.of_row.take(rows), known=known, shown=[c.take(rows) for c in self.shown]
        )

    @property
    def counts(self) -> Codes:
        return np.bincount(self.of_row[self.of_row >= 0], minlength=len(self.answers))


def _band(low: str, high: str) -> str:
    return low if low == high else _("{low} to {high}").format(low=low, high=high)
