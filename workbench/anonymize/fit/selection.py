"""Choosing the quasi-identifiers that fit together, so that none is hidden and no guess costs the others."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from workbench.anonymize.fit.choices import whole_range
from workbench.anonymize.fit.descent import Descent, Partitions
from workbench.anonymize.fit.table_fit import TableFit
from workbench.data.grouping import Codes, Counts, totals
from workbench.pii.demographics import breakdown_of
from workbench.privacy.homogeneity import NoHomogeneousClass

# A column tells the recipient next to nothing if it loses the first, or keeps the second of its entropy.
_MOST_LOSS, _LEAST_ENTROPY = 0.9, 0.15
# An optional column is kept if it loses at most the first, and together they cost the others the second.
_MOST_OPTIONAL_LOSS, _MOST_COST_TO_OTHERS = 0.5, 0.03
# They may also bring the others up to this loss, which is about that of ages in five-year bands.
_SMALL_LOSS = 0.07
# Known quasi-identifiers are taken back while the others lose at most this, as are guesses if all are.
_FAIR_LOSS = 0.22
# A sensitive column must be able to go with age and sex in classes of this many times k, or in
# this many classes if the table is small.
_ROOMY = 8
# A survey with this many sensitive columns gets classes of about this many times k, or this many classes.
_MANY_SENSITIVE, _WIDE_TIMES, _WIDE_CLASSES = 30, 3, 16
# To keep more quasi-identifiers, it does without at most the first share of those columns, and lets age
# and sex lose the second.
_MOST_GIVEN_UP, _WIDE_LOSS = 0.15, 0.14
_MOST_MISSES, _MOST_TRIED, _WIDE_TRIES = 8, 14, 4


def columns_that_fit(fit: TableFit, quasi: Sequence[str], optional: Collection[str]) -> list[str]:
    """The required columns, and the optional ones that cost them little. The simplest are tried first.

    In a first release, a required column that would be as good as hidden becomes optional.
    """
    names = [name for name in quasi if name not in optional]
    if not fit.first_release and len(names) == len(quasi):
        return names
    entropies = {name: _entropy(fit.choices[name].column.counts) for name in quasi}
    are_guesses, wide = not names, is_wide(fit)
    if wide:
        names = [name for name in names if name in fit.essential or name in fit.stated]
    names = names or [min(quasi, key=lambda name: (name in optional, entropies[name]))]
    while True:
        descent = _quick_descent(fit, names)[0]
        partitions = descent.from_exact_values().partitions
        if not (hidden := as_good_as_hidden(fit, names, descent, partitions)):
            break
        names = [name for name in names if name not in hidden]
    required = 0 if are_guesses else len(names)
    before = descent.column_losses(partitions).mean()
    allowed = _FAIR_LOSS if are_guesses else max(before + _MOST_COST_TO_OTHERS, _SMALL_LOSS)
    waiting = sorted(set(quasi) - set(names), key=lambda name: (name in optional, entropies[name], name))
    if wide:
        waiting = _breakdowns_first(fit, [name for name in waiting if entropies[name] > _LEAST_ENTROPY])
    misses = 0
    for name in waiting[:_MOST_TRIED]:
        descent = _quick_descent(fit, [*names, name])[0]
        found = descent.settled((*partitions, fit.choices[name].fixed[0]), 2)
        losses = descent.column_losses(found.partitions)
        most = allowed if name in optional else max(allowed, _WIDE_LOSS if wide else _FAIR_LOSS)
        cheap = losses[: required or None].mean() <= most and losses[-1] <= _MOST_OPTIONAL_LOSS
        if cheap and not as_good_as_hidden(fit, [*names, name], descent, found.partitions):
            names, partitions = [*names, name], found.partitions
        elif (misses := misses + 1) == _MOST_MISSES:
            break
    return [name for name in quasi if name in names]


def _breakdowns_first(fit: TableFit, names: Sequence[str]) -> list[str]:
    """A wide survey has room for few quasi-identifiers, so one of each usual breakdown is tried first."""
    usual: dict[int, str] = {}
    for name in names:
        if (place := breakdown_of(fit.choices[name].column)) is not None:
            usual.setdefault(place, name)
    others = (name for name in names if breakdown_of(fit.choices[name].column) is None)
    return [*(usual[place] for place in sorted(usual)), *others]


def is_wide(fit: TableFit) -> bool:
    rules = sum(isinstance(model, NoHomogeneousClass) for model in fit.problem.models)
    return fit.first_release and rules >= _MANY_SENSITIVE


def _quick_descent(fit: TableFit, names: Sequence[str], *, roomy: bool = False) -> tuple[Descent, Codes]:
    """It goes by k alone. Among many sensitive columns, a small class always shows one value of some."""
    descent, of_row = fit.descent(names)
    if not (roomy or is_wide(fit)):
        return replace(descent, judge=None), of_row
    times, fewest = (_ROOMY, _ROOMY) if roomy else (_WIDE_TIMES, _WIDE_CLASSES)
    k = max(descent.k, min(times * descent.k, fit.problem.lattice.rows / fewest))
    return replace(descent, judge=None, k=k, tuples=replace(descent.tuples, differing=())), of_row


def as_good_as_hidden(
    fit: TableFit, names: Sequence[str], descent: Descent, partitions: Partitions
) -> list[str]:
    """The columns that a first release is better without. One column is always left."""
    if not fit.first_release:
        return []
    useless, starred = [], []
    kept = descent.tuples.rows * ~descent.suppressed(partitions)
    for name, partition, values, loss in zip(
        names, partitions, descent.tuples.values, descent.column_losses(partitions), strict=True
    ):
        column = fit.choices[name].column
        told = _entropy(totals(partition.take(values), 1, kept.astype(np.int64)))
        if name not in fit.essential and (
            loss >= _MOST_LOSS
            or fit.choices[name].tells_nothing(partition)
            or told < _LEAST_ENTROPY * _entropy(column.counts)
        ):
            useless.append(name)
        # An essential column goes only if it would be all stars, and no single band can hold it instead.
        elif len(partition) > 1 and not partition.max() and not whole_range(column):
            starred.append(name)
    if len(starred) == len(names):
        # Nothing fits these thresholds, so the columns stay for when the user moves a slider.
        return []
    found = [n for n in useless if n not in fit.stated] or [n for n in starred if n not in fit.stated]
    return found[1:] if len(found) == len(names) else found


def hindering_columns(fit: TableFit, names: Sequence[str], partitions: Partitions) -> list[str]:
    """The sensitive columns for whose sake a first release would hide age or sex. They are worth less.

    Few people may have a value in such a column, or one sex only, so that most classes show a single one.
    """
    essential = [name for name in names if name in fit.essential]
    chosen = (
        (fit.choices[name], each) for name, each in zip(names, partitions, strict=True) if name in essential
    )
    if not fit.first_release or not any(choices.tells_nothing(each) for choices, each in chosen):
        return []
    descent, of_row = _quick_descent(fit, essential, roomy=True)
    hindering, rules = _costly_rules(fit, descent, of_row, descent.from_exact_values().partitions)
    # Without most of its sensitive columns, a release would have little to show beside age and sex.
    return hindering if 2 * len(hindering) <= rules else []


def fit_of_survey(fit: TableFit, names: Sequence[str]) -> tuple[Partitions, list[str]]:
    """A wide survey's roomy groups, and the few sensitive columns that would forbid them.

    Those are mostly follow-up questions, of which a class may have a single answer.
    """
    descent, of_row = _quick_descent(fit, names)
    partitions = descent.improved(descent.from_exact_values(), _WIDE_TRIES).partitions
    # The classes that fail are mostly a minority's, so a question goes sooner than its rows would.
    hindering, rules = _costly_rules(fit, replace(descent, limit=descent.limit // 4), of_row, partitions)
    return partitions, hindering[::-1][: int(_MOST_GIVEN_UP * rules)]


def _costly_rules(
    fit: TableFit, descent: Descent, of_row: Codes, partitions: Partitions
) -> tuple[list[str], int]:
    """The columns whose homogeneous classes would pass the suppression limit, and how many were judged."""
    classes = fit.classes(descent, of_row, partitions)[1]
    failing = {
        model.column: model.judge(classes).failing & (classes.headcounts >= fit.problem.k)
        for model in fit.problem.models
        if isinstance(model, NoHomogeneousClass) and model.column not in fit.stated
    }
    hindering, suppressed = [], classes.headcounts < fit.problem.k
    for name in sorted(failing, key=lambda name: int(classes.sizes @ failing[name])):
        if (failing[name] > suppressed).any() and classes.sizes @ (
            suppressed | failing[name]
        ) > descent.limit:
            hindering.append(name)
        else:
            suppressed |= failing[name]
    return hindering, len(failing)


def _entropy(counts: Counts) -> float:
    shares = counts[counts > 0] / max(int(counts.sum()), 1)
    return float(-(shares * np.log2(shares)).sum())
