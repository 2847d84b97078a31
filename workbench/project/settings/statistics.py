"""What the user states before publishing with differential privacy. None of it may come from the data."""

import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, localised
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery
from workbench.project.settings.ranges import check_positive, check_whole

_LARGEST_BOUND = 1e15


class Neighbours(StrEnum):
    ADD_REMOVE = "add_remove"
    REPLACE = "replace"


@dataclass(frozen=True)
class Domain:
    """What anybody could know of a column's values without seeing the data."""

    bounds: tuple[float, float] | None = None
    categories: tuple[str, ...] | None = None
    # The width of the bands that numbers are counted in, for histograms and synthetic rows.
    band: float | None = None

    def __post_init__(self) -> None:
        if self.bounds is not None:
            low, high = self.bounds
            if not (-_LARGEST_BOUND <= low < high <= _LARGEST_BOUND) or math.isclose(
                low, high, rel_tol=1e-12
            ):
                message = _(
                    "The bounds are {low} and {high}, but must be two ordinary numbers, the lower first."
                )
                raise InputError(message.format(low=localised(str(low)), high=localised(str(high))))
        if self.categories is not None and not self.categories:
            raise InputError(_("The list of categories is empty. List the possible values, or remove it."))
        if self.band is not None:
            check_positive("band", self.band)


@dataclass(frozen=True)
class LedgerLink:
    """The ledger that a project has begun to spend from."""

    path: Path
    id: str


@dataclass(frozen=True)
class DpSettings:
    budget: Budget | None = None
    # How many of one person's rows count, where the table has a `person` column.
    max_rows_per_person: int | None = None
    neighbours: Neighbours = Neighbours.ADD_REMOVE
    ledger: LedgerLink | None = None
    # The questions that the user means to publish together.
    queries: tuple[PlannedQuery, ...] = ()

    def __post_init__(self) -> None:
        if self.max_rows_per_person is not None:
            check_whole("max_rows_per_person", self.max_rows_per_person)
