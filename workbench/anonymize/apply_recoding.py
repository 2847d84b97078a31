"""Applies a search's recoding to the table: labels and numbers the classes, and transforms the columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.anonymize.carried_columns import SearchAssumptions, released_column
from workbench.anonymize.earlier.holding_back import HoldingBack
from workbench.anonymize.generalisation import Generalisation, decided_classes
from workbench.anonymize.leaks.proxy_search import find_proxies
from workbench.anonymize.leaks.proxy_splits import ProxySplits
from workbench.anonymize.requirements import no_hierarchical_distance
from workbench.anonymize.result import AnonymizationResult, text_order
from workbench.anonymize.search.problem import Recoding, SearchProblem
from workbench.anonymize.search.recoded_classes import RecodedClasses, recoded_at, steps_of
from workbench.core.errors import UnmetError
from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Fix, Notice
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, group_rows, one_member, totals
from workbench.data.table import Column, text_array
from workbench.data.values.typed_column import TypedColumn
from workbench.privacy.equivalence_classes import SUPPRESSED, EquivalenceClasses, ValueDistribution
from workbench.privacy.homogeneity import NoHomogeneousClass, usual_values
from workbench.privacy.household_suppression import with_household_risks
from workbench.privacy.model import ColumnModel, PrivacyModel
from workbench.privacy.roles import Role
from workbench.privacy.t_closeness import TCloseness
from workbench.project.population_checks import population_doubts
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.changes import LeaveOut
from workbench.project.settings.settings import Settings
from workbench.project.survey_design import households_of
from workbench.transforms.neighbour_means import Microaggregation
from workbench.transforms.rounding import AutoRounding, Rounding
from workbench.transforms.transform import CarriedCells, ResultRows
from workbench.transforms.withholding import Withholding

_MOST_RETRIES = 6


def apply_recoding(
    prepared: PreparedTable,
    settings: Settings,
    problem: SearchProblem,
    recoding: Recoding,
    assumed: SearchAssumptions,
    cancel: TaskContext,
    holding: HoldingBack | None = None,
) -> AnonymizationResult:
    """The result's sensitive columns may fail the models, if what the search `assumed` proves wrong."""
    lattice = problem.lattice
    recoded = recoded_at(problem, steps_of(lattice, recoding), cancel)
    if recoded is None:
        raise AssertionError("a method chose a recoding that does not meet the models")
    if holding:
        by_search = recoded.rows_suppressed
        problem, recoded = holding.apply(problem, recoded, cancel)
        lattice, gone = problem.lattice, recoded.rows_suppressed
        recoding = replace(
            recoding, loss=recoded.loss, suppressed=gone, held_back=gone - by_search, optimal=False
        )
    kept = np.flatnonzero(~recoded.suppressed)
    # Until the classes are numbered, a suppressed row's is one past the last.
    position = np.full(len(recoded.suppressed), len(kept))
    position[kept] = np.arange(len(kept))
    tuple_of_row = lattice.tuple_of_row[: lattice.rows]
    class_of_row = position.take(recoded.class_of_tuple).take(tuple_of_row)
    k, people = settings.privacy.k, prepared.people(settings)
    rows = ResultRows(k, np.where(class_of_row < len(kept), class_of_row, SUPPRESSED), len(kept), people)
    labels = list(cancel.between(_labels(prepared, settings, problem, recoded, kept, rows)))

    # Means can make two classes read alike. They are then one, which meets the models as both did.
    alike, count = group_rows([(column.codes, column.distinct) for column in labels], len(kept))
    members = one_member(alike, count)
    classes = recoded.classes.only(~recoded.suppressed)
    sizes = totals(alike, count, classes.sizes)
    cancel.check()
    order = text_order([column.take(members) for column in labels], (sizes, lattice.rows + 1))
    number = np.argsort(order).take(alike)
    class_of_row = np.append(number, SUPPRESSED).take(class_of_row)

    kept_rows = lattice.tuples.sizes * ~recoded.suppressed.take(recoded.class_of_tuple)
    generalisations = {}
    for column, dimension in cancel.between(enumerate(lattice.dimensions)):
        hierarchy, levels = dimension.hierarchy, np.array(dimension.levels, np.int8)
        cut = None
        if recoding.node is not None:
            level = levels[recoding.node[column]]
            cut, level_of_tuple = np.full(hierarchy.column.distinct, level), np.full(len(kept_rows), level)
            rows_by_level = (np.arange(hierarchy.top + 1) == level) * kept_rows.sum()
        else:
            level_of_tuple = levels.take(recoded.steps[column])
            rows_by_level = totals(level_of_tuple, hierarchy.top + 1, kept_rows)
            if recoding.cut is not None:
                cut = levels.take(recoding.cut[column][: hierarchy.column.distinct])
        generalisations[dimension.name] = Generalisation(
            hierarchy, cut, rows_by_level, recoded.losses[column], level_of_tuple, tuple_of_row
        )
    doubts: tuple[Notice, ...] = ()
    if settings.privacy.needs_population:
        doubts = tuple(
            population_doubts(prepared.population_table(settings, cancel), lattice.finest_classes(), settings)
        )
    proxies = find_proxies(prepared, settings, cancel)
    households = households_of(prepared, settings)
    rows = ResultRows(k, class_of_row, count, people, households=households)
    before_rules = {name: prepared.cells(settings, name)[1] for name in proxies}
    decided = partial(decided_classes, generalisations, rows)
    splits = ProxySplits(proxies, before_rules, rows, decided, frozenset(generalisations))
    rows = replace(rows, revealing_classes=splits.revealing_classes)
    classes, carried, counted, models = classes.merged(number, count), {}, {}, problem.models
    if settings.privacy.max_household_risk is not None and households:
        classes = with_household_risks(classes, households, class_of_row)
    cancellable = replace(rows, cancel=cancel)
    for name in cancel.between(settings.carried(prepared.table.names)):
        size = assumed.group_sizes.get(name)
        carried[name] = released_column(prepared, settings, name, cancellable, group_size=size)
        if settings.column(name).role is not Role.SENSITIVE:
            continue
        judge = partial(_count_sensitive, prepared, settings, problem, rows, classes)
        counted[name], spread, own = judge(carried[name].column)
        if assumed.roundings.get(name) and not _meets(own, classes, name, spread):
            # The finest rounding would fail a threshold that the search met with the one that it assumed.
            fallback = released_column(prepared, settings, name, rows, assumed.roundings[name])
            if sum(isinstance(transform, Rounding) for transform in fallback.transforms) == 1:
                carried[name], (counted[name], spread, own) = fallback, judge(fallback.column)
        classes = replace(classes, sensitive={**classes.sensitive, name: spread})
        models = (*(model for model in models if model.column_read != name), *own)
    columns = {name: each.column for name, each in carried.items()}
    redacted = prepared.redacted_columns(settings, cancel, rows.kept)
    for name, text in redacted.items():
        if text is not prepared.redacted(settings, name):
            withheld = columns[name].blank_values().take(columns[name].codes)
            columns[name] = CarriedCells.of(text.column).blanked(withheld).column(text.column)
    return AnonymizationResult(
        settings,
        prepared.table,
        models,
        generalisations,
        columns,
        counted,
        {name: each.transforms for name, each in carried.items()},
        proxies,
        prepared.population(settings, cancel),
        recoding,
        recoded.loss,
        rows,
        replace(classes, sensitive={name: classes.sensitive[name] for name in counted}),
        {column.name: column.take(members.take(order)) for column in labels},
        population_doubts=doubts,
        redacted=redacted,
    )


def failing_columns(result: AnonymizationResult) -> list[str]:
    """The sensitive columns that met the models as the search assumed them, but fail as released."""
    classes, settings = result.classes, result.settings
    return [
        name
        for name, spread in classes.sensitive.items()
        if settings.column(name).forbid_homogeneous
        or any(t.follows_result for t in settings.transforms(name))
        if not _meets([model for model in result.models if model.column_read == name], classes, name, spread)
    ]


def next_assumption(
    prepared: PreparedTable, result: AnonymizationResult, assumed: SearchAssumptions, failing: list[str]
) -> SearchAssumptions:
    """The assumptions for the next search. Each retry leaves more room for suppression, so few are run."""
    settings, rows, retries = result.settings, result.rows, assumed.retries + 1
    roundings, no_usual_value = dict(assumed.roundings), set(assumed.no_usual_value)
    group_sizes = dict(assumed.group_sizes)
    for name in failing:
        if means := settings.column(name).transform(Microaggregation):
            # Larger groups still hold enough people once some are suppressed, so they stay as assumed.
            size = means.size + means.size * retries**2 // 2
            group_sizes |= dict.fromkeys(settings.microaggregated_with(name), size)
        asked = [model for model in result.models if isinstance(model, ColumnModel) and model.column == name]
        if asked and Withholding() in result.transforms[name]:
            message = _(
                "{name} must be blank in some classes, or it would give a quasi-identifier back. "
                "Those classes then cannot meet {symbol}. Leave the column out, or switch {symbol} off."
            )
            leave = Fix(_("Leave it out"), LeaveOut((name,)))
            raise UnmetError(
                message.format(name=quoted(name), symbol=asked[0].symbol), leave, asked[0].switch_off()
            )
        before = prepared.counted_column(settings, name)
        if (
            len(usual_values(before, rows.people, rows.kept)) < len(usual_values(before, rows.people))
            or retries > 1
        ):
            no_usual_value.add(name)
        if name in roundings and (rule := settings.column(name).transform(AutoRounding)):
            cells, facts = prepared.cells(settings, name)[0], prepared.facts(settings, name)
            roundings[name] = rule.shared_by(cells, facts, rows, rows.fewest_sharing * 2**assumed.retries)
    if retries > _MOST_RETRIES and (grouped := [name for name in failing if name in group_sizes]):
        message = _(
            "No microaggregation of {names} was found that also meets the thresholds. "
            "Allow less suppression, or round instead."
        )
        raise UnmetError(message.format(names=listing(map(quoted, grouped))))
    if retries > _MOST_RETRIES:
        message = _(
            "No rounding of {names} was found that also meets the thresholds. Choose its step yourself, "
            "or leave it out."
        )
        raise UnmetError(message.format(names=listing(map(quoted, failing))))
    return SearchAssumptions(roundings, frozenset(no_usual_value), retries, group_sizes=group_sizes)


def _count_sensitive(
    prepared: PreparedTable,
    settings: Settings,
    problem: SearchProblem,
    rows: ResultRows,
    classes: EquivalenceClasses,
    written: Column,
) -> tuple[TypedColumn, ValueDistribution, list[PrivacyModel]]:
    """A sensitive column as it is counted, its values by class, and the models that it must meet."""
    name, column = written.name, prepared.recounted(settings, written, "released")
    grounds = (m.ground for m in problem.models if isinstance(m, TCloseness) and m.column == name)
    if any(g.hierarchy and g.hierarchy.column.distinct != column.distinct for g in grounds):
        raise no_hierarchical_distance(name)
    if any(column is searched for searched in problem.lattice.sensitive):
        spread = classes.sensitive[name]
    else:
        spread = ValueDistribution.of(column, rows.class_of_row + 1, rows.classes + 1)
        spread = spread.only(np.arange(rows.classes + 1) > 0)
    models = [
        NoHomogeneousClass(name, usual_values(column, rows.people, rows.kept))
        if isinstance(model, NoHomogeneousClass)
        else model
        for model in problem.models
        if model.column_read == name
    ]
    return column, spread, models


def _meets(
    models: Sequence[PrivacyModel], classes: EquivalenceClasses, name: str, spread: ValueDistribution
) -> bool:
    judged, everything = replace(classes, sensitive={name: spread}), np.ones(len(classes), np.bool_)
    for model in models:
        among_released = model.failing_among(judged, everything)
        if model.judge(judged).failing.any() or (among_released is not None and among_released.any()):
            return False
    return True


def _labels(
    prepared: PreparedTable,
    settings: Settings,
    problem: SearchProblem,
    recoded: RecodedClasses,
    kept: Codes,
    rows: ResultRows,
) -> Iterator[Column]:
    for dimension, texts, steps in zip(problem.lattice.dimensions, recoded.texts, recoded.steps, strict=True):
        hierarchy, labels = dimension.hierarchy, dimension.texts[1]
        dictionary = prepared.memo.reuse(("label texts", dimension.name), labels, partial(text_array, labels))
        column = Column(dimension.name, texts.take(kept), dictionary, hierarchy.column.origin)
        for transform in settings.transforms(dimension.name):
            if transform.follows_result:
                above_values = np.array(dimension.levels).take(steps) > 0
                generalised = np.bincount(recoded.class_of_tuple, above_values).take(kept) > 0
                column = transform.on_labels(column, hierarchy, generalised, rows)
        yield column
