"""Finding the release that mends an audited file: each trial is made, and then audited as the file was."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.fit.fitting import fit_hierarchies
from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.leaks.repair import repair_all
from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.by_hand import BEYOND_REPAIR
from workbench.auditing.decision.concerns import Concern, needed_k
from workbench.auditing.decision.remedies import with_remedies
from workbench.auditing.own_release import release_for_audit
from workbench.auditing.run_audit import audit
from workbench.core.errors import WorkbenchError
from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.other_contents.inventory import OtherParts
from workbench.data.table import DataTable, Origin, compact
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import TypedColumn, interpret
from workbench.hierarchy.hierarchy import TOP, HierarchyRule
from workbench.hierarchy.label_parsing import span_of
from workbench.hierarchy.listed import Tree
from workbench.hierarchy.ordered import natural_order
from workbench.privacy.roles import Role
from workbench.project.presets.presets import tightened
from workbench.project.settings.acceptance import Acceptance
from workbench.project.settings.audit import AuditSettings
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import RecodingMethod, Settings
from workbench.project.suggestions.column_settings import with_roles
from workbench.project.suggestions.table_settings import FIRST_PRIVACY
from workbench.transforms.pseudonyms import Pseudonyms

Kept = TypeVar("Kept")
_MOST_TRIALS = 4
_SEARCH_SECONDS = 5


@dataclass(frozen=True, eq=False)
class Trial:
    # The settings with which Release makes `result`.
    settings: Settings
    result: AnonymizationResult
    # The audit of the result, against the same attacker.
    after: Assessment

    @property
    def left(self) -> list[Concern]:
        return [concern for concern in self.after.open if concern.name not in BEYOND_REPAIR]


def best_trial(
    assessment: Assessment, cancel: TaskContext, release: AnonymizationResult | None = None
) -> Trial | None:
    """Tightens the settings until nothing is open, or nothing more helps. None if no release can be made.

    `release` is given where the audit is of one of our own, whose settings are then the ones to change.
    """
    audit_input = assessment.audited.audit_input
    anonymizer = Anonymizer(release.source if release else audit_input.table)
    settings = release.settings if release else _as_it_stands(audit_input, cancel)
    settings = _held_to(settings, audit_input.settings)
    if any(concern.name == "leaks" for concern in assessment.open):
        # The steward's acceptance of a leak does not bind the officer.
        settings = replace(settings, accepted=tuple(a for a in settings.accepted if a.leak is LeakKind.INPUT))
    trials: list[Trial] = []
    with suppress(WorkbenchError):
        for place in range(_MOST_TRIALS):
            step = cancel.subtask(place / _MOST_TRIALS, (place + 1) / _MOST_TRIALS)
            last, result = (trials[-1].after, trials[-1].result) if trials else (assessment, release)
            tighter = with_remedies(settings, anonymizer.table, last, result, step, first=not trials)
            if trials and tighter == settings:
                break
            trials.append(_trial(anonymizer, tighter, assessment, step, own=release is not None))
            settings = replace(trials[-1].result.settings, time_limit=tighter.time_limit)
            if not trials[-1].left:
                break
    return min(trials, key=lambda t: (sum(c.grave for c in t.left), len(t.left)), default=None)


def _held_to(settings: Settings, asked: AuditSettings) -> Settings:
    thresholds = replace(asked.thresholds, k=needed_k(asked))
    return replace(settings, privacy=tightened(thresholds, settings.privacy))


def _as_it_stands(audit_input: AuditInput, cancel: TaskContext) -> Settings:
    """A project that would release the audited table under the audit's roles."""
    table, given = audit_input.table, audit_input.settings
    pseudonyms = [name for name in given.pseudonyms if name not in given.identifiers]
    roles = {
        **dict.fromkeys(table.names, Role.INSENSITIVE),
        **dict.fromkeys(given.quasi, Role.QUASI),
        **dict.fromkeys(given.sensitive, Role.SENSITIVE),
        **dict.fromkeys([*pseudonyms, *given.identifiers], Role.IDENTIFIER),
    }
    if given.person and roles[given.person] is Role.INSENSITIVE:
        roles[given.person] = Role.IDENTIFIER
        pseudonyms.append(given.person)
    settings = Settings(
        table.origin.source,
        table.origin.options,
        person=given.person,
        weight=given.weight if roles.get(given.weight or "") is Role.INSENSITIVE else None,
        recipient=given.audience,
        privacy=replace(FIRST_PRIVACY, k=1),
    )
    for name, reading in given.readings.items():
        settings = settings.with_columns([name], reading=reading)
    for column in audit_input.quasi:
        if rule := _rule_over_labels(column, given.branches.get(column.name, ())):
            settings = settings.with_hierarchy(column.name, rule)
        elif TOP in column.present:
            # Suppressed cells would make text of a column of numbers or dates, which has no intervals.
            reading = settings.column(column.name).reading
            reading = replace(reading, missing=(*reading.missing, TOP))
            rest = interpret(table.column(column.name), reading)
            if len(rest.present) > 2 and rest.notations and rest.notations[0].type is not ValueType.TEXT:
                settings = settings.with_columns([column.name], reading=reading)
    settings = with_roles(settings, table, roles, cancel)
    for name in pseudonyms:
        settings = settings.with_transform(name, Pseudonyms())
    return settings


def _rule_over_labels(column: TypedColumn, branches: Sequence[Sequence[str]]) -> HierarchyRule | None:
    """For a column that is generalised already: the rest of its hierarchy, or its ranges in their order."""
    above: dict[str, Sequence[str]] = {}
    for branch in branches:
        for level, label in enumerate(branch):
            above.setdefault(label, [*[label] * level, *branch[level:]])
    if above and all(value in above for value in column.present):
        rows = [tuple(above[value]) for value in column.present]
        # The levels below the file's own would all read alike.
        same = 0
        while same < len(rows[0]) - 2 and all(row[same + 1] == row[0] for row in rows):
            same += 1
        return Tree(tuple(row[same:] for row in rows))
    if column.notations and column.notations[0].type is not ValueType.TEXT:
        return None
    spans = {value: span for value in column.present if (span := span_of(value))}
    if len(spans) < 4 or len(spans) < len(set(column.present) - {TOP}) - 1:
        return None
    return replace(natural_order(column), order=tuple(sorted(spans, key=lambda value: spans[value].low)))


def _trial(
    anonymizer: Anonymizer, settings: Settings, assessment: Assessment, cancel: TaskContext, *, own: bool
) -> Trial:
    def search(wanted: Settings) -> AnonymizationResult:
        return anonymizer.release(replace(wanted, time_limit=_SEARCH_SECONDS), cancel)

    result = search(settings)
    if accepted := _accepted_leaks(assessment, result.leaks):
        result = search(replace(settings, accepted=(*settings.accepted, *accepted)))
    repaired = repair_all(anonymizer, result, search).result
    if isinstance(repaired, WorkbenchError):
        raise repaired
    if not own and _hides_a_column(repaired):
        # Round intervals are easier to advise, so the hierarchies are fitted only to save a column.
        with suppress(WorkbenchError):
            fit = fit_hierarchies(anonymizer, repaired.settings, cancel, stated=list(repaired.labels))
            fitted = repair_all(anonymizer, search(fit.settings), search).result
            if isinstance(fitted, AnonymizationResult) and fitted.loss < repaired.loss:
                repaired = fitted
    kept = replace(repaired.settings, time_limit=settings.time_limit)
    unproven = repaired.settings.method is RecodingMethod.OPTIMAL and not repaired.recoding.optimal
    if (unproven or repaired.recoding.cut_short) and repaired.levels:
        # A longer search might end elsewhere, at a release that was never audited.
        kept = kept.with_levels(repaired.levels)
    before = assessment.audited.audit_input
    again = _own_for_audit(before, repaired) if own else _as_handed_back(before, repaired)
    return Trial(kept, repaired, Assessment(audit(again, cancel), assessment.record))


def _hides_a_column(result: AnonymizationResult) -> bool:
    return any(each.hidden and each.hierarchy.column.distinct > 1 for each in result.generalisations.values())


def _accepted_leaks(assessment: Assessment, leaks: Sequence[Leak]) -> list[Acceptance]:
    """The officer's acceptance of the file's leaks, in the form that lets them out of a release."""
    reason = next((concern.reason for concern in assessment.accepted if concern.name == "leaks"), None)
    if not (reason and (finding := assessment.audited.finding("leaks"))):
        return []
    seen = {(each["leak"], each["column"]) for each in finding.figures["leaks"]}
    chosen = (leak for leak in leaks if not leak.accepted and (leak.kind, leak.column) in seen)
    return [Acceptance(leak.kind, leak.column, reason, leak.doubt) for leak in chosen]


def _own_for_audit(before: AuditInput, result: AnonymizationResult) -> AuditInput:
    start, given = release_for_audit(result), before.settings
    settings = replace(
        start.settings,
        thresholds=given.thresholds,
        audience=given.audience,
        law=given.law,
        sampling_fraction=given.sampling_fraction,
        ruled_out=_only(given.ruled_out, start.settings.sensitive),
        isolation_c=given.isolation_c,
        isolation_t=given.isolation_t,
    )
    # The input, which a release is attacked with by default, has no file of its own to tell it by.
    added = before.outside if before.outside and before.outside.origin is not result.source.origin else None
    population = start.population or before.population
    return replace(
        start,
        settings=settings,
        outside=added or start.outside,
        population=population,
        earlier=before.earlier,
    )


def _as_handed_back(before: AuditInput, result: AnonymizationResult) -> AuditInput:
    """The released table under the first audit's roles. The old pseudonyms stand in for the new ones."""
    released = result.table([result.source.column(name) for name in result.pseudonymised])
    origin = Origin(_("the repaired file"))
    table = DataTable(tuple(compact(column, origin) for column in released.columns), origin)
    given, names = before.settings, set(table.names)
    changed = [name for name, each in result.generalisations.items() if each.level != 0]
    # A pseudonym that was not named as one is still a record number to this audit.
    settings = replace(
        given,
        quasi=tuple(result.labels),
        sensitive=tuple(name for name in given.sensitive if name in result.sensitive),
        identifiers=(),
        pseudonyms=tuple(name for name in given.pseudonyms if name in names),
        readings=_only(given.readings, names) | dict.fromkeys(changed, ParseOptions()),
        branches=_only(given.branches, names),
        person=given.person if given.person in names else None,
        weight=given.weight if given.weight in names else None,
        household=given.household if given.household in names else None,
        known={},
        ruled_out=_only(given.ruled_out, result.sensitive),
    )
    return replace(
        before,
        table=table,
        settings=settings,
        identifier_columns=[before.table.column(name) for name in given.identifiers],
        given_contents=OtherParts(),
    )


def _only(by_column: Mapping[str, Kept], names: Collection[str]) -> dict[str, Kept]:
    return {name: each for name, each in by_column.items() if name in names}
