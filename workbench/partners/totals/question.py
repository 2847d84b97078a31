"""What the sites add up. All of it is public."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, localised, ngettext, number, quoted
from workbench.core.notices import Notice
from workbench.dp.cell_parser import decimal_mark_warnings
from workbench.dp.domain import MOST_BANDS, band_edges, labels_of, read_as_numbers
from workbench.dp.mechanisms import check_cost
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.answers import exact_text
from workbench.dp.sensitivity import count_sensitivity, sum_sensitivity
from workbench.partners.fields import expect_type
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import NoiseKind, Query, RowFilter, Statistic
from workbench.project.settings.settings import Settings
from workbench.project.settings.statistics import Domain

STATISTICS = (Statistic.COUNT, Statistic.SUM, Statistic.HISTOGRAM)
USUAL_DECIMALS, MOST_DECIMALS = 2, 12
_MOST_FILTERS = 100
# Keeps the noise far from the end of OpenDP's 64-bit integers.
LARGEST_SCALE = 2.0**55


@dataclass(frozen=True)
class TotalQuestion:
    statistic: Statistic
    column: str | None = None
    where: tuple[RowFilter, ...] = ()
    domain: Domain = Domain()  # noqa: RUF009 (frozen)
    # A sum is added in whole steps of its last decimal place.
    decimals: int = USUAL_DECIMALS
    # The ε that each site spends. With None, the total is exact.
    epsilon: float | None = None

    def __post_init__(self) -> None:
        if self.statistic not in STATISTICS:
            raise InputError(_("Sites can add up a count, a sum or a histogram. Choose one of those."))
        if self.column is None and self.statistic is not Statistic.COUNT:
            raise InputError(_("A sum or a histogram needs a column. Name one."))
        if not 0 <= self.decimals <= MOST_DECIMALS:
            raise InputError(_("A sum can have from 0 to {most} decimals.").format(most=MOST_DECIMALS))
        if len(self.where) > _MOST_FILTERS:
            raise InputError(_("A question can have {most} filters at most.").format(most=_MOST_FILTERS))
        if self.cost:
            check_cost(self.cost, PrivacyUnit())
        self._check_domain()
        if self.banded and self.domain.band is None:
            # The question carries the width, so that every site's version counts in the same bands.
            edges = band_edges(self.imposed_on(Settings()), self.column or "")
            object.__setattr__(self, "domain", replace(self.domain, band=float(edges[1] - edges[0])))
        self.labels()

    @property
    def query(self) -> Query:
        return Query(self.statistic, self.column, self.where)

    @property
    def cost(self) -> Budget | None:
        return None if self.epsilon is None else Budget.of(self.epsilon)

    @property
    def banded(self) -> bool:
        return self.statistic is Statistic.HISTOGRAM and self.domain.categories is None

    @property
    def places(self) -> int:
        return self.decimals if self.statistic is Statistic.SUM else 0

    @property
    def cells(self) -> int:
        return len(self.labels()) or 1

    def labels(self) -> tuple[str, ...]:
        """A histogram's labels, with the leftover last. Other statistics have none."""
        if self.statistic is not Statistic.HISTOGRAM:
            return ()
        return labels_of(self.imposed_on(Settings()), self.column or "")

    def about(self, column: str) -> "TotalQuestion":
        """The same question, for a site that has another name for the column."""
        if self.column is None:
            raise InputError(_("This question counts rows, and takes no column. Leave the column out."))
        where = tuple(replace(c, column=column) if c.column == self.column else c for c in self.where)
        return replace(self, column=column, where=where)

    def imposed_on(self, settings: Settings) -> Settings:
        return settings.with_columns([self.column], domain=self.domain) if self.column else settings

    def warnings(self, settings: Settings) -> list[Notice]:
        """Warn a site of numbers that a noisy tally could read in two ways."""
        imposed = self.imposed_on(settings)
        return decimal_mark_warnings(imposed, read_as_numbers(imposed, self.query))

    def steps(self, value: Decimal | float) -> Fraction:
        return Fraction(str(value)) * int(10**self.places)

    def describe(self) -> list[str]:
        said = [_("Question: {question}.").format(question=self.query.describe())]
        if labels := self.labels():
            said.append(_("Categories: {labels}.").format(labels=listing(map(quoted, labels), len(labels))))
        if self.domain.bounds:
            low, high = (localised(exact_text(bound)) for bound in self.domain.bounds)
            message = _("Values below {low} or above {high} count as the nearer of the two.")
            said.append(message.format(low=low, high=high))
        if self.statistic is Statistic.SUM:
            message = ngettext(
                "It is added to {count} decimal.", "It is added to {count} decimals.", self.places
            )
            said.append(message.format(count=self.places))
        if self.cost is None:
            return [*said, _("The total is exact: it has no noise, and can give away a rare person.")]
        message = _("Each site adds noise of its own, and spends {cost} from its ledger.")
        return [*said, message.format(cost=self.cost.describe())]

    def stored(self) -> dict[str, Any]:
        return {**vars(self), "where": list(map(vars, self.where)), "domain": vars(self.domain)}

    @classmethod
    def of(cls, stored: Any) -> "TotalQuestion":
        """Parse a stored question. Call it inside `ReceivedFile.reading`, which reports its errors."""
        bounds, categories, band = (stored["domain"][key] for key in ("bounds", "categories", "band"))
        domain = Domain(
            None if bounds is None else tuple(map(_number, bounds)),
            None if categories is None else _texts(categories),
            _number(band),
        )
        where = tuple(
            RowFilter(
                expect_type(c["column"], str), _texts(c["values"]), _number(c["low"]), _number(c["high"])
            )
            for c in stored["where"]
        )
        column = None if stored["column"] is None else expect_type(stored["column"], str)
        decimals, epsilon = expect_type(stored["decimals"], int), _number(stored["epsilon"])
        return cls(Statistic(stored["statistic"]), column, where, domain, decimals, epsilon)

    def _check_domain(self) -> None:
        bounds, categories, band = self.domain.bounds, self.domain.categories, self.domain.band
        if self.statistic is Statistic.HISTOGRAM:
            if bool(bounds) == bool(categories) or (categories and band):
                raise InputError(_("A histogram needs either public categories, or public bounds for bands."))
            if len(categories or ()) > MOST_BANDS:
                message = _("A histogram can have {most} categories at most. List fewer.")
                raise InputError(message.format(most=number(MOST_BANDS)))
        elif categories or band or (bounds and self.statistic is Statistic.COUNT):
            raise InputError(_("Categories and bands are for a histogram, and bounds for that or a sum."))
        elif self.statistic is Statistic.SUM and self.cost and not bounds:
            raise InputError(_("A sum with differential privacy needs public bounds. State them."))
        elif any(self.steps(bound).denominator > 1 for bound in bounds or ()):
            raise InputError(_("The bounds have more decimals than the sum. Round them, or add decimals."))


def noise_for(question: TotalQuestion, unit: PrivacyUnit, cost: Budget) -> AdditiveNoise:
    """A site adds all the noise that its own guarantee needs, so that none relies on another's honesty."""
    check_cost(cost, unit)
    if question.statistic is Statistic.SUM:
        low, high = (int(question.steps(bound)) for bound in question.domain.bounds or ())
        sensitivity = sum_sensitivity(unit, low, high, several=False)
    else:
        sensitivity = count_sensitivity(unit, several=question.statistic is Statistic.HISTOGRAM)
    noise = AdditiveNoise.calibrated(NoiseKind.LAPLACE, sensitivity, cost)
    if noise.steps > LARGEST_SCALE:
        raise InputError(_("The noise would overflow. The question needs fewer decimals or narrower bounds."))
    return noise


def _number(value: Any) -> Any:
    return value if value is None or type(value) is int else expect_type(value, float)


def _texts(values: object) -> tuple[str, ...]:
    return tuple(expect_type(value, str) for value in expect_type(values, list))
