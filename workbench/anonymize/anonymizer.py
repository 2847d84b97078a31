"""The anonymizer: runs the search, applies its recoding and checks the result for leaks."""

import threading
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.anonymize import requirements
from workbench.anonymize.apply_recoding import apply_recoding, failing_columns, next_assumption
from workbench.anonymize.carried_columns import SearchAssumptions, assumed_column, first_assumption
from workbench.anonymize.caveats import caveats, one_row_each_warning, undecided_notice
from workbench.anonymize.earlier.comparison import EarlierReleases, earlier_releases
from workbench.anonymize.earlier.holding_back import HoldingBack, no_finer_than_before
from workbench.anonymize.earlier.sent import sent_exports
from workbench.anonymize.keyed_columns import drawn, preview_secret
from workbench.anonymize.leaks.repair_notes import repair_notes
from workbench.anonymize.leaks.result_check import scan_in_background, with_leaks
from workbench.anonymize.levels_and_groups import check_levels_and_groups, level_and_group_notices
from workbench.anonymize.redaction_notices import redaction_notices
from workbench.anonymize.residual_identifiers import residual_identifier_notices
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.search.infeasibility import out_of_time, search_longer, why_infeasible
from workbench.anonymize.search.lattice import Lattice
from workbench.anonymize.search.methods import RECIPES, search, use_method
from workbench.anonymize.search.optimal import best_nodes
from workbench.anonymize.search.problem import TIE, Recoding, SearchProblem
from workbench.anonymize.search.recoded_classes import recoded_at, steps_of
from workbench.anonymize.search.search_budget import SearchBudget
from workbench.anonymize.survey_notices import survey_notices
from workbench.anonymize.time_caveats import time_caveats
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.i18n.translation import _, percent
from workbench.core.notices import InputWarning, Notice
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Counts, totals
from workbench.data.table import DataTable
from workbench.data.values.sensitive_values import notices_of
from workbench.privacy.households import Households
from workbench.privacy.people import People
from workbench.privacy.roles import Role
from workbench.privacy.uniqueness import Exposure, class_of_row, exposures
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import RecodingMethod, Settings
from workbench.project.survey_design import households_of, risk_weights

_MOST_CACHED = 2 * len(RecodingMethod)


class _CachedSearch(NamedTuple):
    constraints: object
    recoding: Recoding | None
    was_spent: bool
    # Whether it ran out of time on only a part of the time limit. A search with all of it may do better.
    short_of_time: bool


class Anonymizer(PreparedTable):
    """Makes releases of one table, and caches what they share. Thread-safe: searches run one at a time."""

    def __init__(self, table: DataTable) -> None:
        super().__init__(table)
        self._fingerprint = table.origin.source.fingerprint() if table.origin.source else None
        self._searching = threading.Lock()
        # Each method's latest search. The keys are weak, so that a replaced lattice can be freed.
        self._searches: WeakKeyDictionary[Lattice, dict[tuple[RecodingMethod, float], _CachedSearch]] = (
            WeakKeyDictionary()
        )

    @property
    def data_replaced(self) -> bool:
        """Whether the table's file has been written since it was read."""
        source = self.table.origin.source
        return source is not None and source.fingerprint() not in (None, self._fingerprint)

    def class_sizes_before(self, settings: Settings) -> Counts:
        columns = self.columns(settings, Role.QUASI)
        return self.memo.reuse("sizes", columns, lambda: totals(*class_of_row(columns)))

    def exposures_before(self, settings: Settings, names: list[str], people: People | None) -> list[Exposure]:
        columns = [
            self.column(settings, name)
            if settings.column(name).role is Role.QUASI
            else self.table.column(name)
            for name in names
        ]
        return self.memo.reuse("exposures", (columns, people), lambda: exposures(columns, people=people))

    def notices(self, settings: Settings) -> list[Notice]:
        """The notices about the input, which hold whether or not a release can be made."""
        sensitive = settings.columns_with_role(Role.SENSITIVE, self.table.names)
        columns = self.columns(settings, Role.QUASI) + [self.counted_column(settings, n) for n in sensitive]
        return [
            *self.table.notices,
            *self.changes(settings),
            *notices_of(columns),
            *undecided_notice(settings, self.table),
        ]

    def changes(self, settings: Settings) -> list[Notice]:
        """What is new in the data since the project was saved."""
        seen, shown = settings.seen, settings.showing_values()
        if seen is None:
            return []
        tagged = {name for name, column in settings.columns.items() if column.role}
        return self.memo.reuse(
            "changes", (seen, shown, tagged), lambda: list(seen.changes(self.table, shown, tagged))
        )

    def release(
        self,
        settings: Settings,
        cancel: TaskContext = NEVER,
        found: Callable[[AnonymizationResult], None] | None = None,
        project: Path | None = None,
        traits_in: Mapping[str, tuple[AnonymizationResult, Codes]] | None = None,
    ) -> AnonymizationResult:
        """Searches and checks for leaks. `found` gets interim results, and `cancel.stop()` takes the best.

        `project` tells where the key of the keyed transforms is. With no key yet, their draw is a preview.
        """
        secret = preview_secret(settings, project)

        def checked(result: AnonymizationResult) -> AnonymizationResult:
            result = replace(result, traits_in=traits_in or {})
            checked = with_leaks(self, result, cancel, self.earlier_releases(settings, cancel))
            return drawn(self, self._with_notices(checked, cancel), secret, cancel)

        budget = SearchBudget(cancel, settings.time_limit)
        interim = found and (lambda best: found(checked(best)))
        with scan_in_background(self, settings, cancel):
            problem, result = self._consistent_result(settings, cancel, interim)
        with self._searching:
            of_search = list(self._search_notices(settings, problem, result.recoding, budget.follow_up()))
        result = checked(result)
        return replace(result, notices=(*of_search, *result.notices))

    def recoding(self, settings: Settings, cancel: TaskContext = NEVER) -> Recoding:
        """Runs the search alone, for callers that need only the loss and the number of suppressed rows."""
        assumed = self._first_assumption(settings, cancel)
        held_back = self.groups_to_keep(settings, cancel) is not None
        regrouped = held_back or any(map(settings.microaggregated_with, settings.columns))
        if assumed.roundings or regrouped or any(c.forbid_homogeneous for c in settings.columns.values()):
            return self.unchecked_release(settings, cancel).recoding
        problem = self._problem(settings, assumed, cancel)
        with self._searching:
            return self._solve(settings, problem, SearchBudget(cancel, settings.time_limit))

    def unchecked_release(self, settings: Settings, cancel: TaskContext = NEVER) -> AnonymizationResult:
        """A result with no leak check or notices. It can be measured, but neither shown nor exported."""
        return self._consistent_result(settings, cancel)[1]

    def best_levels(
        self, settings: Settings, count: int, cancel: TaskContext = NEVER
    ) -> list[tuple[dict[str, int], Recoding]]:
        """The `count` full-domain releases that lose least, the best first, whatever the settings' method."""
        optimal = replace(settings, method=RecodingMethod.OPTIMAL)
        problem = self.problem(optimal, cancel)
        with self._searching:
            ranking = best_nodes(problem, SearchBudget(cancel, settings.time_limit), count)
        return [(problem.lattice.levels(recoding.node or ()), recoding) for recoding in ranking]

    def problem(self, settings: Settings, cancel: TaskContext = NEVER) -> SearchProblem:
        """The lattice and the models that a search under these settings starts from."""
        return self._problem(settings, self._first_assumption(settings, cancel), cancel)

    def earlier_releases(self, settings: Settings, cancel: TaskContext) -> EarlierReleases | None:
        """The table beside the exports that count as sent, if there are any."""
        if settings.is_linked:
            # One of several tables cannot tell whether the data has changed. `JoinedAnonymizer` is told.
            return None
        return earlier_releases(self, settings, sent_exports(self.memo, [(self, settings)], cancel), cancel)

    def _consistent_result(
        self,
        settings: Settings,
        cancel: TaskContext,
        found: Callable[[AnonymizationResult], None] | None = None,
    ) -> tuple[SearchProblem, AnonymizationResult]:
        """Searches until the result meets its models on the values as they are released.

        Automatic rounding depends on the rows that the search keeps, and the search on the rounded values. So
        the search assumes a rounding, and runs again if its result needs another.
        """
        assumed = self._first_assumption(settings, cancel)
        earlier: Recoding | None = None
        first: SearchBudget | None = None
        while True:
            problem = self._problem(settings, assumed, cancel)
            holding = self._holding_back(settings, problem, assumed, cancel)
            result_of = partial(
                apply_recoding, self, settings, problem, assumed=assumed, cancel=cancel, holding=holding
            )
            # A search that ran out of time is not repeated, if suppressing a few more rows will do.
            if (
                earlier
                and earlier.cut_short
                and recoded_at(problem, steps_of(problem.lattice, earlier), cancel)
            ):
                recoding = earlier
            else:
                report = found and partial(_report_interim, result_of, found)
                budget = (
                    first.follow_up(report) if first else SearchBudget(cancel, settings.time_limit, report)
                )
                first = first or budget
                with self._searching:
                    recoding = self._solve(settings, problem, budget)
            cancel.check()
            result = result_of(recoding)
            if not (failing := failing_columns(result)):
                return problem, result
            assumed, earlier = next_assumption(self, result, assumed, failing), recoding

    def _first_assumption(self, settings: Settings, cancel: TaskContext) -> SearchAssumptions:
        # Texts take long to read, and the later calls for them could not be cancelled.
        self.redacted_columns(settings, cancel)
        requirements.check_roles(settings, self.table)
        check_levels_and_groups(settings, self.table.names)
        return first_assumption(
            self, settings, requirements.judged_columns(settings, self.table.names), cancel
        )

    def _problem(self, settings: Settings, assumed: SearchAssumptions, cancel: TaskContext) -> SearchProblem:
        quasi = settings.columns_with_role(Role.QUASI, self.table.names)
        read = requirements.judged_columns(settings, self.table.names)
        sensitive = [assumed_column(self, settings, name, assumed, cancel) for name in read]
        models = requirements.models(self, settings, assumed)
        hierarchies = []
        for name in cancel.between(quasi):
            self.column(settings, name)
            cancel.check()
            hierarchies.append(self.coded_hierarchy(settings, name))
        population = self.population(settings, cancel)
        dimensions = requirements.dimensions(settings, hierarchies, population)
        if earlier := self.groups_to_keep(settings, cancel):
            dimensions = no_finer_than_before(dimensions, earlier, settings.privacy.k)
        people = self.people(settings)
        weights, households = risk_weights(self, settings), households_of(self, settings)
        outsiders = {name: column.codes for name, column in population.items()}
        cancel.check()
        lattice = self.memo.reuse(
            ("lattice", RECIPES[settings.method].suppresses_only, assumed.retries > 0),
            (dimensions, sensitive, people, population, weights, households),
            lambda: Lattice.of(dimensions, sensitive, people, outsiders, cancel, weights, households),
        )
        return SearchProblem(lattice, models, settings.privacy.suppression_limit(self.table.rows))

    def groups_to_keep(self, settings: Settings, cancel: TaskContext) -> EarlierReleases | None:
        """The earlier releases whose groups the search must keep."""
        earlier = self.earlier_releases(settings, cancel) if settings.keep_earlier_groups else None
        return None if earlier is None or earlier.lacking else earlier

    def _holding_back(
        self, settings: Settings, problem: SearchProblem, assumed: SearchAssumptions, cancel: TaskContext
    ) -> HoldingBack | None:
        if (earlier := self.groups_to_keep(settings, cancel)) is None:
            return None
        lattice, rows = problem.lattice, self.table.rows

        def by_row() -> Lattice:
            outsiders = {name: column.codes for name, column in self.population(settings, cancel).items()}
            given = lattice.dimensions, lattice.sensitive, self.people(settings), outsiders, cancel
            return Lattice.of(*given, risk_weights(self, settings), Households(np.arange(rows), rows))

        slot = "lattice by row", assumed.retries > 0
        return HoldingBack(earlier, lattice if lattice.households else self.memo.reuse(slot, lattice, by_row))

    def _solve(self, settings: Settings, problem: SearchProblem, budget: SearchBudget) -> Recoding:
        if recoding := self._search(settings, problem, budget, settings.method):
            return recoding
        raise out_of_time(settings.time_limit) if budget.was_spent else why_infeasible(problem)

    def _search(
        self, settings: Settings, problem: SearchProblem, budget: SearchBudget, method: RecodingMethod
    ) -> Recoding | None:
        # The key has the time limit, so that the trade-off's brief searches do not displace a long one.
        cached, slot = self._searches.setdefault(problem.lattice, {}), (method, settings.time_limit)
        constraints = problem.models, problem.suppression_limit
        whole = budget.share == 1
        known = cached.get(slot)
        if known is None or known.constraints != constraints or (whole and known.short_of_time):
            found = search(method, problem, budget, partial(self._search, settings, problem, budget))
            cached.pop(slot, None)
            cached[slot] = _CachedSearch(constraints, found, budget.was_spent, budget.was_spent and not whole)
            if len(cached) > _MOST_CACHED:
                del cached[next(iter(cached))]
        budget.was_spent |= cached[slot].was_spent
        return cached[slot].recoding

    def _with_notices(self, result: AnonymizationResult, cancel: TaskContext) -> AnonymizationResult:
        settings = result.settings
        misplaced = (notice for name in result.labels for notice in self.hierarchy(settings, name).notices)
        unmatched = (notice for column in result.population.values() for notice in column.notices)
        finders = (
            one_row_each_warning(self, settings, cancel),
            residual_identifier_notices(self, result, cancel),
            redaction_notices(result),
            caveats(result),
            time_caveats(self, settings),
            survey_notices(self, result),
            level_and_group_notices(self, result),
        )
        own = [notice for found in cancel.between(finders) for notice in found]
        # The readers' doubts about the input are left out, since the `input` leak reports them.
        of_input = (notice for notice in self.notices(settings) if not isinstance(notice, InputWarning))
        return replace(result, notices=(*own, *misplaced, *unmatched, *of_input, *repair_notes(result)))

    def _search_notices(
        self, settings: Settings, problem: SearchProblem, recoding: Recoding, budget: SearchBudget
    ) -> Iterator[Notice]:
        if recoding.cut_short:
            message = _(
                "The search was cut short. This release meets the thresholds, but a better one may exist."
            )
            yield Notice(message, fixes=(search_longer(settings.time_limit),))
        if settings.method is not RecodingMethod.GREEDY or recoding.held_back:
            return
        # The optimal search runs only for comparison, so its interim results must not be shown as greedy's.
        best = self._search(settings, problem, budget, RecodingMethod.OPTIMAL)
        if best and best.loss < recoding.loss - TIE:
            message = _("The optimal method loses {best} of detail here, where this one loses {loss}.")
            text = message.format(best=percent(best.loss), loss=percent(recoding.loss))
            yield Notice(text, fixes=(use_method(RecodingMethod.OPTIMAL),))
        elif best and best.optimal:
            yield Notice(_("The optimal method finds no better release at these settings."))


def _report_interim(
    result_of: Callable[[Recoding], AnonymizationResult],
    found: Callable[[AnonymizationResult], None],
    so_far: Recoding,
) -> None:
    if not failing_columns(result := result_of(so_far)):
        found(result)


def file_fingerprints(settings: Settings) -> list[tuple[int, int] | None]:
    return [file_fingerprint(path) for path in settings.files() if path != settings.data_file]
