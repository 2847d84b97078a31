"""Fitting a project's hierarchies to its table, and leaving out the quasi-identifiers that do not fit."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.fit.choices import free_choices, kept_choices, renumbered, whole_range
from workbench.anonymize.fit.descent import Partitions
from workbench.anonymize.fit.levels import nested_levels
from workbench.anonymize.fit.selection import (
    as_good_as_hidden,
    columns_that_fit,
    fit_of_survey,
    hindering_columns,
    is_wide,
)
from workbench.anonymize.fit.table_fit import TableFit
from workbench.core.errors import UnmetError
from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.hierarchy.hierarchy import Flat, build_hierarchy
from workbench.pii.demographics import trait_of
from workbench.privacy.people import headcounts
from workbench.privacy.roles import Role
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.columns import LevelLimits
from workbench.project.settings.settings import RecodingMethod, Settings
from workbench.project.suggestions.column_settings import suggested_rule

# In a larger lattice the search would take many seconds, so some columns lose their exact level.
_MOST_NODES = 100_000
# The search that tries the fit out gets this long. If it is cut short, the fit stands as it is.
_SEARCH_SECONDS = 10
# A column with more values than this has no groups worth sparing.
_MOST_GROUPED_VALUES = 200
# How many times the loss in age counts in a wide survey, which would otherwise keep only young and old.
_AGE_IN_A_SURVEY = 3


@dataclass(frozen=True)
class Fit:
    settings: Settings
    # The loss of the best full-domain release under those settings.
    loss: float
    # The quasi-identifiers that have a fitted hierarchy, and the columns that have lost their role.
    refitted: tuple[str, ...]
    left_out: tuple[str, ...]
    # Those that would have been fitted, but whose groups an earlier release has.
    sent: tuple[str, ...] = ()


def fit_hierarchies(
    prepared: PreparedColumns,
    settings: Settings,
    cancel: TaskContext = NEVER,
    *,
    optional: Collection[str] = (),
    stated: Collection[str] = (),
    first_release: bool = False,
) -> Fit:
    """Replaces the hierarchies that are absent or were suggested. Raises as a search would.

    An `optional` quasi-identifier loses its role unless it costs the others little. In a `first_release`,
    so does any that would be as good as hidden, except age, sex and those with a weight above 1. These go
    only if they would be all stars. One whose role the user has `stated` always stays.
    """
    # Except for a new project, the fit must not displace what the caller's anonymizer has cached.
    anonymizer = (
        prepared if first_release and isinstance(prepared, Anonymizer) else Anonymizer(prepared.table)
    )
    quasi = settings.columns_with_role(Role.QUASI, prepared.table.names)
    # New groups would cut across those that were sent, and many rows would have to be held back.
    keeps = isinstance(prepared, Anonymizer) and prepared.groups_to_keep(settings, cancel)
    sent = tuple(n for n in quasi if keeps and n in keeps.levels and settings.column(n).may_be_refitted)
    # A column that can be read two ways keeps its hierarchy, which asks the user which is meant.
    free = [
        n
        for n in quasi
        if n not in sent
        and settings.column(n).may_be_refitted
        and len(anonymizer.column(settings, n).notations) < 2
    ]
    fit = _table_fit(anonymizer, settings, free, first_release, cancel.subtask(0, 0.1))
    fit = replace(fit, stated=stated)
    names = columns_that_fit(replace(fit, cancel=cancel.subtask(0.1, 0.3)), quasi, optional)
    fit = replace(fit, cancel=cancel.subtask(0.3, 0.8))
    earlier: Partitions = ()
    questions: list[str] = []
    if is_wide(fit):
        # They were chosen with care, and a finer age is not worth the loss of one.
        fit = replace(fit, essential=names, age_weight=_AGE_IN_A_SURVEY)
        earlier, questions = fit_of_survey(fit, names)
        settings = settings.with_columns(questions, role=None, did_not_fit=True)
        fit = replace(
            fit, problem=_table_fit(anonymizer, settings, free, True, fit.cancel.subtask(0, 0)).problem
        )
    while True:
        descent, partitions = fit.best(names, earlier)
        if hindering := hindering_columns(fit, names, partitions):
            fewer = settings.with_columns(hindering, role=None, did_not_fit=True)
            found = fit_hierarchies(
                anonymizer, fewer, cancel, optional=optional, stated=stated, first_release=True
            )
            return replace(found, left_out=(*found.left_out, *hindering, *questions))
        if not (hidden := as_good_as_hidden(fit, names, descent, partitions)):
            break
        earlier = tuple(each for name, each in zip(names, partitions, strict=True) if name not in hidden)
        names = [name for name in names if name not in hidden]
    cancel.check(0.8)

    left_out = tuple(name for name in quasi if name not in names)
    fitted = settings.with_columns(left_out, role=None, did_not_fit=True)
    fitted = fitted.with_columns(set(left_out) & set(free), hierarchy=Flat(), limits=LevelLimits())
    fitted_levels = {}
    for name, partition, levels in zip(names, partitions, nested_levels(descent, partitions), strict=True):
        choices = fit.choices[name]
        if name in free:
            rule = choices.make_rule(levels) if choices.make_rule else Flat()
            if first_release and not partition.max():
                rule = whole_range(choices.column) or rule
            fitted = fitted.with_suggested_hierarchy(name, rule)
            built = build_hierarchy(choices.column, rule).levels
            same = (n for n, level in enumerate(built) if np.array_equal(renumbered(level.codes), partition))
            fitted_levels[name] = next(same, 0) if partition.max() else 0
    shown = [name for name, each in zip(names, partitions, strict=True) if first_release and each.max()]
    fitted, loss = _held_to_the_fit(anonymizer, fit, fitted, fitted_levels, shown, cancel.subtask(0.9, 1))
    return Fit(fitted, loss, tuple(fitted_levels), (*left_out, *questions), sent)


def sent_sentence(names: Sequence[str]) -> str:
    return _("Left alone, because an earlier export has their groups: {names}.").format(
        names=listing(map(quoted, names))
    )


def _table_fit(
    anonymizer: Anonymizer, settings: Settings, free: Sequence[str], first_release: bool, cancel: TaskContext
) -> TableFit:
    # A population table's values have no place in the units, so its models wait for the search.
    bare = settings.with_privacy(k_map=None, min_presence=None, max_presence=None)
    bare = replace(
        bare.with_columns(free, hierarchy=Flat(), limits=LevelLimits()), method=RecodingMethod.OPTIMAL
    )
    problem, people = anonymizer.problem(bare, cancel), anonymizer.people(settings)
    choices = {}
    for dimension in cancel.between(problem.lattice.dimensions):
        name, column = dimension.name, dimension.hierarchy.column
        if name in free:
            kind = suggested_rule(anonymizer.table.column(name), settings.column(name).reading)
            choices[name] = free_choices(
                column, kind, headcounts(column.codes, column.distinct, people), problem.k
            )
        else:
            choices[name] = kept_choices(dimension.hierarchy, dimension.levels)
    sensitive = (
        anonymizer.table.column(n) for n in settings.columns_with_role(Role.SENSITIVE, anonymizer.table.names)
    )
    columns = [*(each.column for each in choices.values()), *sensitive]
    grouped = [column for column in columns if column.distinct <= _MOST_GROUPED_VALUES]
    essential = {n for n, each in choices.items() if trait_of(each.column) or settings.column(n).weight > 1}
    return TableFit(problem, choices, essential, people, grouped, first_release, cancel)


def _held_to_the_fit(
    anonymizer: Anonymizer,
    fit: TableFit,
    settings: Settings,
    levels: Mapping[str, int],
    shown: Collection[str],
    cancel: TaskContext,
) -> tuple[Settings, float]:
    """Limits a column's levels where the search would be slow, or would undo what the fit has spared.

    The search goes by loss alone. It may keep a small group's exact value and suppress most of its people,
    coarsen age to refine another column, or hide one that is to be `shown`. `levels` are the fitted ones.
    """

    def limited(name: str, **limit: int) -> Settings:
        chosen = settings.column(name)
        return settings.with_suggested_hierarchy(name, chosen.hierarchy, replace(chosen.limits, **limit))

    def optimal() -> Settings:
        return replace(settings, method=RecodingMethod.OPTIMAL, time_limit=_SEARCH_SECONDS)

    loose = sorted(
        (name for name in levels if levels[name]), key=lambda name: -fit.choices[name].column.distinct
    )
    while loose and anonymizer.problem(optimal(), cancel).lattice.size > _MOST_NODES:
        settings = limited(name := loose.pop(0), lowest=levels[name])
    result = anonymizer.unchecked_release(optimal(), cancel)
    while True:
        before = settings
        coarser = {name for name, level in levels.items() if (result.levels or {}).get(name, 0) > level}
        undone = fit.rows_to_spare(~result.rows.kept).any() or coarser.intersection(shown, fit.essential)
        for name, level in levels.items() if result.recoding.optimal else ():
            used = result.generalisations[name]
            if undone and (used.level or 0) < level:
                settings = limited(name, lowest=level)
            elif used.hidden and name in shown:
                settings = limited(name, highest=used.hierarchy.top - 1)
        if settings == before:
            return settings, result.loss
        try:
            result = anonymizer.unchecked_release(optimal(), cancel)
        except UnmetError:
            # The search asks more than the fit could see, such as k-map. Then it needs all the levels.
            return before, result.loss
