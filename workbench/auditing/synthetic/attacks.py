"""Singling out, linkability and inference from a synthetic table, each against what chance gives.

The attacks follow Giomi and others, "A Unified Framework for Quantifying Privacy Risk in Synthetic Data"
(2023). Each is made on people of the original, and again where it can succeed only by chance: on the
holdout's people or, with no holdout, from other real rows in the place of the synthetic ones.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from workbench.auditing.finding import Finding, Threat
from workbench.auditing.synthetic.copies import chance_method
from workbench.auditing.synthetic.tables import ComparedTables
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, listing, number, percent, quoted
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, group_rows, spread, totals
from workbench.pii.grades import Grade
from workbench.privacy.roles import Role

_MOST_TARGETS, _MOST_SECRETS, _FEW = 5000, 12, 5
# The descriptions that single out: so many of each of these sizes, and one of all the columns.
_SETS_OF_A_SIZE, _SIZES, _BANDS = 2, (3, 5, 8), 12
# A number with more different values than this is guessed rightly within a share of the others' spread.
_MOST_CODES, _TOLERANCE = 16, 0.05
# An attack exposes people if chance would do as well less often than this, and it gains this much.
_SIGNIFICANCE, _LEAST_RISK = 1e-3, 0.01


class Attempts(NamedTuple):
    """For each target: whether the attack succeeds, and a number shared by attempts that rest on one row."""

    successes: Flags
    guides: Codes

    def part(self, targets: slice) -> "Attempts":
        return Attempts(self.successes[targets], self.guides[targets])

    def interval(self, confidence: float) -> tuple[float, float]:
        """Wilson's. Attempts that rest on one row succeed or fail together, and so count as fewer."""
        rate, count = float(self.successes.mean()), len(self.successes)
        clustered = (np.bincount(self.guides, self.successes - rate) ** 2).sum()
        count = max(1, round(count / max(1, clustered / (count * rate * (1 - rate) or 1))))
        low, high = binomtest(round(rate * count), count).proportion_ci(confidence, "wilson")
        return low, high


# From the rows that the attacker holds, and the targets.
Attack = Callable[[Codes, Codes], Attempts]
_NO_RISK = _("The attack succeeds for {rate} of people, and chance for {chance}. That shows no risk.")


@dataclass(frozen=True, eq=False)
class Outcome:
    attempts: Attempts
    by_chance: Attempts

    @property
    def rate(self) -> float:
        return float(self.attempts.successes.mean())

    @property
    def chance(self) -> float:
        return float(self.by_chance.successes.mean())

    @property
    def risk(self) -> float:
        """The share of those whom chance misses that the attack reaches."""
        return self._scaled(self.rate - self.chance)

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Newcombe's interval for the difference of the two rates, scaled as `risk` is."""
        (low, high), (least, most) = self.attempts.interval(confidence), self.by_chance.interval(confidence)
        gain = self.rate - self.chance
        below, above = (
            np.hypot(self.rate - low, most - self.chance),
            np.hypot(high - self.rate, self.chance - least),
        )
        return self._scaled(gain - below), self._scaled(gain + above)

    def exposes(self, attempts: int = 1) -> bool:
        """The best of several `attempts` must stand further from chance."""
        return self.risk >= _LEAST_RISK and self.interval(1 - 2 * _SIGNIFICANCE / attempts)[0] > 0

    def summary(self) -> dict[str, object]:
        return {
            "rate": self.rate,
            "chance": self.chance,
            "risk": self.risk,
            "interval": list(self.interval()),
        }

    def _scaled(self, gain: float) -> float:
        return float(np.clip(gain / (1 - self.chance), 0, 1)) if self.chance < 1 else 0.0


def attack_findings(
    tables: ComparedTables, sensitive: Sequence[str], cancel: TaskContext
) -> Iterator[Finding]:
    yield _singling_out_finding(tables, cancel)
    yield _linkability_finding(tables, cancel)
    yield _inference_finding(tables, sensitive, cancel)


def _some(rows: Codes, most: int) -> Codes:
    return rows.take(spread(len(rows), most))


def _outcome(tables: ComparedTables, attack: Attack, members: Codes, stand_ins: Codes) -> Outcome:
    """With no holdout, the real rows `stand_ins` take the place of the synthetic ones."""
    targets = _some(members, _MOST_TARGETS)
    if tables.held:
        both = attack(tables.synthetic, np.append(targets, _some(tables.holdout, _MOST_TARGETS)))
        return Outcome(both.part(slice(len(targets))), both.part(slice(len(targets), None)))
    # More rows make any attack stronger, so both attackers hold as many.
    size = min(len(stand_ins), len(tables.synthetic))
    stand_ins = np.random.default_rng(1).permutation(stand_ins)[:size]
    return Outcome(attack(_some(tables.synthetic, size), targets), attack(stand_ins, targets))


def _singled_out(
    tables: ComparedTables, everyone: Codes, cancel: TaskContext, known: Codes, targets: Codes
) -> Attempts:
    random, count = np.random.default_rng(0), len(tables.columns)
    bands = [column.bands(len(tables.real), _BANDS) for column in tables.columns]
    sets = [random.permutation(count)[:size] for size in _SIZES * _SETS_OF_A_SIZE if size < count]
    found = np.zeros(len(targets), np.bool_)
    for columns in cancel.between([*sets, np.arange(count)]):
        groups, size = group_rows([(bands[c], int(bands[c].max()) + 1) for c in columns], len(tables.rows))
        described, alone = (totals(groups.take(rows), size) == 1 for rows in (known, everyone))
        found |= (described & alone).take(groups.take(targets))
    return Attempts(found, targets)


def _singling_out_finding(tables: ComparedTables, cancel: TaskContext) -> Finding:
    # A description from a real row would fit that row too, so half the people stand in for the generator.
    halves = np.random.default_rng(0).integers(2, size=len(tables.real))
    aside = (halves.take(tables.rows.people.take(tables.real)) == 1) & (tables.held is None)
    members = tables.real[~aside]
    attack = partial(_singled_out, tables, np.append(members, tables.holdout), cancel)
    outcome = _outcome(tables, attack, members, tables.real[aside])
    return _finding(
        tables,
        Threat.SINGLING_OUT,
        _("Singling out a real person"),
        _("Descriptions taken from the synthetic rows single out {rate} of people; chance gives {chance}."),
        _(
            "A row that is unique in some of its columns gives a description, with its numbers in bands. "
            "That singles a person out if it fits them and no other real person."
        ),
        outcome,
    )


def _linked(
    tables: ComparedTables, halves: Sequence[Sequence[int]], cancel: TaskContext, known: Codes, targets: Codes
) -> Attempts:
    one, other = (tables.nearest(tables.rows.take(targets), known, cancel, half).rows for half in halves)
    # A row that is nearest to a crowd, as where the generator repeats itself, links nobody in particular.
    crowds = totals(one[one == other], len(tables.rows)) > max(_FEW, len(targets) // 100)
    return Attempts((one == other) & ~crowds.take(one), one)


def _linkability_finding(tables: ComparedTables, cancel: TaskContext) -> Finding:
    def entropy(position: int) -> float:
        shares = np.bincount(tables.columns[position].levels.take(tables.real)) / len(tables.real)
        return float(-(shares * np.log2(shares + 1e-300)).sum())

    halves: tuple[list[int], list[int]] = [], []
    # The attack is strongest where both halves tell about as much.
    for position in sorted(range(len(tables.columns)), key=entropy, reverse=True):
        min(halves, key=lambda half: (sum(map(entropy, half)), len(half))).append(position)
    one, other = (
        listing(quoted(tables.columns[position].name) for position in sorted(half)) for half in halves
    )
    method = _(
        "One file has a person's {one}, and another their {other}. "
        "The two are linked if the same synthetic row is nearest to both."
    )
    return _finding(
        tables,
        Threat.LINKABILITY,
        _("Linking two files on a person"),
        _("The synthetic rows link the two halves of a record for {rate} of people; chance gives {chance}."),
        method.format(one=one, other=other),
        _outcome(tables, partial(_linked, tables, halves, cancel), tables.real, tables.real),
    )


def _guessed(
    tables: ComparedTables, secret: int, cancel: TaskContext, known: Codes, targets: Codes
) -> Attempts:
    column, others = tables.columns[secret], [c for c in range(len(tables.columns)) if c != secret]
    guides = tables.nearest(tables.rows.take(targets), known, cancel, others).rows
    right = column.values.take(guides) == column.values.take(targets)
    if column.numbers is None or column.centres is None:
        return Attempts(right, guides)
    if len(column.centres) <= _MOST_CODES:
        return Attempts(column.levels.take(guides) == column.levels.take(targets), guides)
    low, high = np.nanquantile(column.numbers.take(tables.real), (0.05, 0.95))
    error = np.abs(column.numbers.take(guides) - column.numbers.take(targets))
    return Attempts(right | (error <= _TOLERANCE * (high - low)), guides)


def _inference_finding(tables: ComparedTables, sensitive: Sequence[str], cancel: TaskContext) -> Finding:
    names = [column.name for column in tables.columns]
    secrets = [name for name in names if name in sensitive]
    secrets = secrets or [name for name in names if tables.kinds[name].role is Role.SENSITIVE] or names
    outcomes = {
        name: _outcome(tables, partial(_guessed, tables, names.index(name), cancel), tables.real, tables.real)
        for name in secrets[:_MOST_SECRETS]
    }
    attempts = len(outcomes)
    ranked = sorted(outcomes.items(), key=lambda item: (not item[1].exposes(attempts), -item[1].risk))
    sentence = _(
        "Someone who knows a person's other columns guesses their {column} rightly {rate} of the time; "
        "chance gives {chance}."
    )
    method = _(
        "The guess is the value of the nearest synthetic row. An amount is right within 5 % of the range of "
        "the middle 90 % of people. What holds for everybody like that person is chance, and no leak."
    )
    finding = _finding(
        tables,
        Threat.INFERENCE,
        _("Guessing a real person's value"),
        sentence,
        method,
        ranked[0][1],
        attempts,
        column=quoted(ranked[0][0]),
    )
    lines = [(name, percent(each.rate), percent(each.chance), percent(each.risk)) for name, each in ranked]
    header = _("Column"), _("Guessed rightly"), _("By chance"), _("Risk beyond chance")
    message = _(
        "Inference was tried on {count} columns, and not on {names}. Name those as sensitive to try them."
    )
    untried = message.format(count=number(attempts), names=listing(map(quoted, secrets[attempts:])))
    return replace(
        finding,
        figures={"inference": {**ranked[0][1].summary(), "column": ranked[0][0]}},
        listings=[TableBlock(_("Guesses, by column"), header, lines)],
        notices=[Notice(untried)] if secrets[attempts:] else [],
    )


def _finding(
    tables: ComparedTables,
    threat: Threat,
    title: str,
    sentence: str,
    method: str,
    outcome: Outcome,
    attempts: int = 1,
    column: str = "",
) -> Finding:
    exposes, (low, high) = outcome.exposes(attempts), outcome.interval()
    if exposes:
        result = _("The risk beyond chance is {risk} (between {low} and {high}).")
    else:
        result = _("That shows no risk beyond chance.")
    told = sentence.format(rate=percent(outcome.rate), chance=percent(outcome.chance), column=column)
    scale = _("The risk is the share that the attack reaches of the people whom chance misses.")
    return Finding(
        f"synthetic_{threat.value}",
        title,
        threat,
        Grade.EXPOSED if exposes else Grade.NOTHING_FOUND,
        f"{told} {result.format(risk=percent(outcome.risk), low=percent(low), high=percent(high))}",
        brief="" if exposes else _NO_RISK.format(rate=percent(outcome.rate), chance=percent(outcome.chance)),
        rate=outcome.risk if exposes else None,
        figures={threat.value: outcome.summary()},
        method=" ".join([method, chance_method(tables), scale]),
    )
