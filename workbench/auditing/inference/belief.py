"""Prior against posterior belief: how far a person's class shifts a guess at their sensitive value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.inference.chance import SIGNIFICANCE, ChanceShifts, stand_out
from workbench.auditing.inference.class_distributions import NEARLY_ALL, ClassDistributions, untested
from workbench.auditing.listings import band_chart
from workbench.core.blocks import ChartSpec, TableBlock
from workbench.core.i18n.translation import _, listing, number, number_rounded_up, percent, quoted, row_count
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags, Floats
from workbench.pii.grades import Grade
from workbench.privacy.model import TOLERANCE

# After such a rise the guess is more likely right than wrong, as it was not before.
_LARGE = 0.5
_BAND_ENDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False)
class _Shifts:
    distributions: ClassDistributions
    # For each entry of the distributions' `spread`.
    prior: Floats
    rises: Floats
    # For each class.
    largest: Floats

    @classmethod
    def of(cls, distributions: ClassDistributions) -> "_Shifts":
        spread = distributions.spread
        prior = spread.expected(spread.overall)
        rises = spread.shares - prior
        return cls(distributions, prior, rises, spread.largest(rises, 0))

    @cached_property
    def large(self) -> Flags:
        return self.rises > _LARGE + TOLERANCE

    @cached_property
    def reached(self) -> Flags:
        return self.distributions.rows_holding(self.large)

    @cached_property
    def chance(self) -> ChanceShifts:
        return ChanceShifts.of(self.distributions.spread, _LARGE)

    def exposes(self, significance: float) -> bool:
        """Near certainty exposes people whatever caused it. A lesser belief must be more than chance."""
        spread = self.distributions.spread
        return bool(self.large.any()) and (
            spread.shares[self.large].max() >= NEARLY_ALL - TOLERANCE
            or stand_out(spread, self.large, significance)
            or not self.chance.explains(int(self.large.sum()), significance)
        )

    def best_entry(self, group: int) -> int:
        entries = self.distributions.entries(group)
        return int(entries.start + self.rises[entries].argmax())


def belief(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    name, title = "belief", _("Shift in belief")
    if lacking := untested(audit_input, name, title):
        yield lacking
        return
    every = list(map(_Shifts.of, cancel.between(ClassDistributions.each(audit_input))))
    every.sort(key=lambda shifts: -shifts.largest.max())
    worst, rise = every[0], float(every[0].largest.max())
    rows = np.flatnonzero(np.logical_or.reduce([shifts.reached for shifts in every]))
    exposing = [s for s in cancel.between(every) if s.exposes(SIGNIFICANCE / 2 / len(every))]
    entry = int(worst.rises.argmax())
    at_worst = _(
        "At worst, knowing a person's class raises the belief in one value of {column} from {prior} to "
        "{posterior}."
    ).format(
        column=quoted(worst.distributions.column.name),
        prior=percent(worst.prior[entry]),
        posterior=percent(worst.prior[entry] + rise),
    )
    if rise <= TOLERANCE:
        grade, told = Grade.NOTHING_FOUND, [_("Every class mirrors the whole file, so no belief shifts.")]
    elif not len(rows):
        grade, told = Grade.MEASURED, [at_worst, _("For nobody does it rise by over 50 points.")]
    else:
        message = _("For {rows} ({share}), belief in the true value rises by over 50 points.")
        told = [message.format(rows=row_count(len(rows)), share=percent(len(rows) / audit_input.table.rows))]
        grade = Grade.EXPOSED if exposing else Grade.MEASURED
        told += [at_worst] if exposing else [_("Values dealt out at random could do as much."), at_worst]
    yield Finding(
        name,
        title,
        Threat.INFERENCE,
        grade,
        " ".join(told),
        rate=len(rows) / audit_input.table.rows,
        rows=rows,
        figures={"belief_shift": round(rise, 12)},
        brief=_("For {rows}, knowing a person's group makes it much easier to guess {columns}.").format(
            rows=row_count(len(rows)),
            columns=listing(quoted(each.distributions.column.name) for each in every if each.reached.any()),
        )
        if exposing
        else "",
        listings=[
            *(table for shifts in cancel.between(every) for table in _largest(shifts)),
            *([_against_chance(every, exposing)] if len(rows) else []),
        ],
        bars=[_distribution(shifts) for shifts in every],
        method=_(
            "Before, the attacker believes in a value by its share of the whole file; after, by its share of "
            "the person's class. A rise of over 50 points exposes people if it reaches 90 %, or if values "
            "dealt out at random would seldom give it. Suppressed rows count as one more class."
        ),
    )


def _against_chance(every: list[_Shifts], exposing: list[_Shifts]) -> TableBlock:
    shifted = [shifts for shifts in every if shifts.large.any()]
    lines = [
        [
            shifts.distributions.column.name,
            number(int(shifts.reached.sum())),
            number(shifts.chance.rows, 1),
            (Grade.EXPOSED if shifts in exposing else Grade.MEASURED).word,
        ]
        for shifts in shifted
    ]
    header = [_("Column"), _("Rows"), _("Expected by chance"), _("Result")]
    title = _("Rises of over 50 points, against chance")
    return TableBlock(title, header, lines, lambda line: np.flatnonzero(shifted[line].reached))


def _largest(shifts: _Shifts) -> list[TableBlock]:
    distributions, column = shifts.distributions, shifts.distributions.column
    spread = distributions.spread
    # Of a class's entries that rise most, the first.
    tied = np.flatnonzero(shifts.rises == shifts.largest.take(spread.classes))
    best = np.zeros(len(shifts.rises), np.bool_)
    best[tied[np.diff(spread.classes.take(tied).astype(np.intp), prepend=-1) > 0]] = True

    def describe(group: int) -> list[str]:
        entry = shifts.best_entry(group)
        prior, rise = shifts.prior[entry], shifts.rises[entry]
        value = column.values[spread.values[entry]]
        return [value, percent(prior), percent(prior + rise), number_rounded_up(100 * rise, 1)]

    return distributions.listing(
        _("The largest shifts in belief about {column}").format(column=quoted(column.name)),
        shifts.largest > TOLERANCE,
        shifts.largest,
        [column.name, _("Before"), _("After"), _("Shift, in points")],
        describe,
        best,
    )


def _distribution(shifts: _Shifts) -> ChartSpec:
    distributions = shifts.distributions
    bands = np.searchsorted(np.add(_BAND_ENDS, TOLERANCE), shifts.largest)
    labels = [_("≤ {points}").format(points=number(100 * end)) for end in _BAND_ENDS]
    title = _("Rows by their class's largest shift in {column}").format(
        column=quoted(distributions.column.name)
    )
    axis, sizes = _("Shift, in percentage points"), distributions.spread.present
    return band_chart(
        title, axis, labels, bands, sizes, lambda bar: np.flatnonzero(distributions.rows_in(bar))
    )
