"""A query on a table, the same whether it is simulated or published."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, number, quoted
from workbench.project.settings.ranges import check_positive


class Statistic(StrEnum):
    COUNT = "count"
    HISTOGRAM = "histogram"
    SUM = "sum"
    MEAN = "mean"
    MEDIAN = "median"


class NoiseKind(StrEnum):
    LAPLACE = "laplace"
    GAUSSIAN = "gaussian"


@dataclass(frozen=True)
class RowFilter:
    """Rows whose cell is one of `values`; or, with none, a number from `low` up to and including `high`."""

    column: str
    values: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        ends = [end for end in (self.low, self.high) if end is not None]
        if bool(ends) == bool(self.values) or not all(math.isfinite(e) and e >= ends[0] for e in ends):
            message = _("The filter on {name} needs either values, or a range with its lower end first.")
            raise InputError(message.format(name=quoted(self.column)))
        # Surrogates stand for bytes that the terminal's encoding cannot read. No ledger can hold them.
        if re.search("[\ud800-\udfff]", "".join(self.values)):
            message = _("The filter on {name} is not in this computer's encoding. Type it again.")
            raise InputError(message.format(name=quoted(self.column)))

    @classmethod
    def parse(cls, text: str) -> "RowFilter":
        """Parse a filter such as `sex=F`, `ward=A|B`, `age>=18` or `age<=65`."""
        if found := re.fullmatch(r"(.+?)([<>]?=)(.*)", text, re.DOTALL):
            column, sign, rest = (part.strip() for part in found.groups())
            if sign == "=":
                return cls(column, tuple(value.strip() for value in rest.split("|")))
            with suppress(ValueError):
                return cls(column, low=float(rest)) if sign == ">=" else cls(column, high=float(rest))
        message = _('{text} is not a filter. Write one such as "sex=F", "ward=A|B", "age>=18" or "age<=65".')
        raise InputError(message.format(text=quoted(text)))

    def describe(self) -> str:
        name = quoted(self.column)
        if self.values:
            return _("{name} is {values}").format(name=name, values=listing(map(quoted, self.values)))
        low = "" if self.low is None else f"{number(self.low, 9)} ≤ "
        return f"{low}{name}" if self.high is None else f"{low}{name} ≤ {number(self.high, 9)}"


@dataclass(frozen=True)
class Query:
    statistic: Statistic
    # A count with a column counts the rows that have a value in it.
    column: str | None = None
    # A row counts only if it passes all of these filters.
    where: tuple[RowFilter, ...] = ()
    # One answer for each of this column's public categories or bands.
    group_by: str | None = None
    # For a histogram whose categories are not public: only those with enough rows show, which spends δ.
    thresholded: bool = False

    def __post_init__(self) -> None:
        if self.column is None and self.statistic is not Statistic.COUNT:
            raise InputError(_("A histogram, sum, mean or median needs a column. Name one."))
        if self.thresholded and self.statistic is not Statistic.HISTOGRAM:
            raise InputError(_("Only a histogram can be thresholded."))

    def describe(self) -> str:
        what = {
            Statistic.COUNT: _("Count of rows") if self.column is None else _("Count of values of {name}"),
            Statistic.HISTOGRAM: _("Histogram of {name}"),
            Statistic.SUM: _("Sum of {name}"),
            Statistic.MEAN: _("Mean of {name}"),
            Statistic.MEDIAN: _("Median of {name}"),
        }[self.statistic].format(name=quoted(self.column or ""))
        if self.group_by is not None:
            what = _("{what} by {name}").format(what=what, name=quoted(self.group_by))
        if not self.where:
            return what
        conditions = _(" and ").join(condition.describe() for condition in self.where)
        return _("{what}, where {conditions}").format(what=what, conditions=conditions)


@dataclass(frozen=True)
class PlannedQuery:
    """A query on a list whose members share one amount of ε and δ."""

    query: Query
    weight: float = 1
    # None means Gaussian noise if the plan has a δ, and Laplace if not.
    noise: NoiseKind | None = None

    def __post_init__(self) -> None:
        check_positive("weight", self.weight)
