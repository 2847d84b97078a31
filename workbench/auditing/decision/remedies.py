"""The change to a release's settings that answers each kind of finding."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import SAFE_HARBOR, TEXT_INFERENCE
from workbench.auditing.identifiers import pii_matches
from workbench.auditing.linkage.hashed_pseudonyms import HASHED, reversed_hashes
from workbench.auditing.linkage.joins import joins
from workbench.auditing.safe_harbor.rules import safe_harbor_settings
from workbench.core.tasks import TaskContext
from workbench.data.table import DataTable
from workbench.data.values.typed_column import TypedColumn
from workbench.pii.pii_type import PiiType
from workbench.privacy.earth_movers_distance import Distance
from workbench.privacy.roles import LEFT_OUT, Role
from workbench.project.settings.columns import LevelLimits
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.column_settings import retagged, with_roles
from workbench.text.inference.attack import holds_text
from workbench.transforms.rounding import AutoRounding

# The findings that larger groups answer.
ON_GROUPS = frozenset(
    (
        *("prosecutor", "linkage", "presence", "journalist", "composition", "isolation"),
        *("individual_risk", "household_risk"),
    )
)
# The "Shift in belief" finding allows a rise of this much.
_SHIFT = 0.5
_FEW_VALUES = 10


def with_remedies(
    settings: Settings,
    table: DataTable,
    assessment: Assessment,
    result: AnonymizationResult | None,
    cancel: TaskContext,
    *,
    first: bool,
) -> Settings:
    """`assessment` is of `result`, or of the file itself. The `first` trial takes only the mildest steps."""
    audit_input, names = assessment.audited.audit_input, {concern.name for concern in assessment.open}
    if SAFE_HARBOR in names:
        settings = safe_harbor_settings(table, settings, cancel)[0]
    if "identifiers" in names:
        settings = _without_identifiers(settings, audit_input, result, cancel, first=first)
    for name in _keys(audit_input, names, cancel):
        if name in table.names:
            settings = _removed(settings, name, key=True)
    if "shared_columns" in names and audit_input.outside:
        shared = joins(audit_input, audit_input.outside, cancel)
        if not any(join.outright for join in shared):
            # An outsider does know these columns, so the groups must cover them.
            known = [j.name for j in shared if j.name in table.names and settings.column(j.name).carried]
            settings = with_roles(settings, table, dict.fromkeys(known, Role.QUASI), cancel)
    if TEXT_INFERENCE in names and (finding := assessment.audited.finding(TEXT_INFERENCE)):
        # Redaction keeps ordinary words, and those are what tells.
        for name in {guess["text"] for guess in finding.figures[TEXT_INFERENCE] if guess["exposes"]}:
            settings = _removed(settings, name, key=False)
    for column in audit_input.table.columns if TEXT_INFERENCE in names else ():
        if holds_text(column):
            settings = _removed(settings, column.name, key=False)
    if first and not ("background" in names and audit_input.settings.ruled_out):
        # The thresholds and the leaks' repairs often mend the rest too.
        return settings
    if names & ON_GROUPS and not first:
        settings = settings.with_privacy(k=max(2 * settings.privacy.k, audit_input.settings.isolation_t))
    for column in audit_input.sensitive:
        if settings.column(column.name).role is Role.SENSITIVE:
            settings = _with_protection(settings, column, audit_input, names)
    return settings


def _without_identifiers(
    settings: Settings,
    audit_input: AuditInput,
    result: AnonymizationResult | None,
    cancel: TaskContext,
    *,
    first: bool,
) -> Settings:
    for match in pii_matches(audit_input, cancel):
        name, kind = match.column.name, match.kind
        chosen = settings.column(name)
        if not chosen.released or (first and match.is_direct and kind is not PiiType.TAGGED):
            # The leak check blanks the cells that name someone, and keeps the column if they are few.
            continue
        if chosen.role is Role.QUASI and kind is not PiiType.TAGGED:
            used = result.generalisations[name].level if result and name in result.generalisations else 0
            settings = settings.with_columns([name], limits=LevelLimits((used or 0) + 1))
        elif first and chosen.carried and kind in (PiiType.DATES, PiiType.EXACT_FIGURES):
            settings = settings.with_transform(name, chosen.transform(AutoRounding) or AutoRounding())
        else:
            settings = _removed(settings, name, key=kind in (PiiType.TAGGED, PiiType.RECORD_NUMBERS))
    return settings


def _keys(audit_input: AuditInput, names: set[str], cancel: TaskContext) -> Iterator[str]:
    """The columns by which the open findings tie rows to another file, or to each other."""
    for concern, other in (("shared_columns", audit_input.outside), ("composition", audit_input.earlier)):
        if concern in names and other:
            yield from (join.name for join in joins(audit_input, other, cancel) if join.outright)
    if HASHED in names:
        yield from (each.name for each in reversed_hashes(audit_input, cancel))
    if "linked_rows" in names:
        given = audit_input.settings
        yield from (name for name in (*given.pseudonyms, given.person) if name and name not in given.quasi)


def _removed(settings: Settings, name: str, *, key: bool) -> Settings:
    """A key becomes an identifier, so that its values are sought in the other columns."""
    identifier = key or settings.column(name).role is Role.IDENTIFIER
    settings = retagged(settings, {name: Role.IDENTIFIER if identifier else LEFT_OUT}, keep_pseudonyms=False)
    settings = settings.with_columns([name], transforms=(), dropped_for=LeakKind.IDENTIFIER)
    return replace(settings, weight=None) if settings.weight == name else settings


def _with_protection(
    settings: Settings, column: TypedColumn, audit_input: AuditInput, names: set[str]
) -> Settings:
    name, held = column.name, settings.column(column.name).protection
    counts = column.counts[: len(column.present)]
    if len(counts) < 2:
        return settings
    if "background" in names and (ruled_out := audit_input.settings.ruled_out.get(name)):
        settings = settings.with_protection(name, l=max(held.l or 0, min(len(ruled_out) + 2, len(counts))))
    few = len(counts) <= _FEW_VALUES or counts.max() > 0.4 * counts.sum()
    if "homogeneity" in names and not settings.column(name).forbid_homogeneous:
        settings = settings.with_columns([name], forbid_homogeneous=True)
    elif "homogeneity" in names and column.ordered and not few:
        # What is left is a narrow range, which lies far from the whole file's values.
        settings = settings.with_protection(name, t=round(0.7 * (held.t or 0.4), 2))
    if "belief" in names and few:
        # No value's share can rise by more than the distance between the class and the file.
        t = _SHIFT if held.t is None or held.t_distance is None else round(0.8 * held.t, 2)
        settings = settings.with_protection(name, t=min(t, held.t or t), t_distance=Distance.EQUAL)
    elif "belief" in names:
        settings = settings.with_protection(name, alpha=min(_SHIFT, held.alpha or _SHIFT))
    return settings
