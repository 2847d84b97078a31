"""What the recipient's edition of a report may know. Whatever is not copied here cannot reach it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow.compute as pc

from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.linkage.own_table import OwnTable
from workbench.auditing.own_release import release_for_audit
from workbench.core.i18n.translation import _, clauses, quoted
from workbench.data.grouping import narrow
from workbench.data.table import Column, DataTable, Origin
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.project.settings.audit import AuditSettings, AuditThresholds
from workbench.transforms.blanking import Blanking

# A count below this, or below the k that was asked, is never printed.
SMALL_COUNT = 5


@dataclass(frozen=True, eq=False)
class RecipientSummary:
    # The file's own contents and its columns' roles, with no other table and no hierarchy.
    audit_input: AuditInput
    sha256: str
    # For a release: the thresholds that its export was checked against, in words.
    checked: str | None = None
    # Whether those thresholds count people rather than rows. The file itself does not tell people apart.
    counts_people: bool = False
    # For a release: how each column is released, where a recipient must know it to read the column rightly.
    treatments: Mapping[str, str] = field(default_factory=dict)
    pseudonyms: tuple[str, ...] = ()
    # The accepted leaks, each with the user's reason.
    accepted: Sequence[Leak] = ()
    # The sensitive columns that are changed at random. They are not measured, since the file would flatter.
    perturbed: tuple[str, ...] = ()
    # The columns that the recipient gets by joining the other tables of a linked release.
    joined: tuple[str, ...] = ()


def from_release(result: AnonymizationResult, sha256: str) -> RecipientSummary:
    """The suppression limit is left out of the thresholds, since it would bound the input's row count."""
    settings, own = result.settings, release_for_audit(replace(result, true_values={}))
    assert isinstance(own.table, OwnTable)
    bare = _used_values_only(own.table.columns)
    table = OwnTable(bare.columns, bare.origin, pseudonyms=_used_values_only(own.table.pseudonyms).columns)
    as_written = ParseOptions(ValueType.TEXT, merge_spellings=False)
    roles = AuditSettings(
        quasi=own.settings.quasi,
        sensitive=tuple(name for name in own.settings.sensitive if name not in result.keyed),
        readings={name: own.settings.readings.get(name, ParseOptions()) for name in result.carried}
        | dict.fromkeys(result.labels, as_written),
        thresholds=AuditThresholds(k=settings.privacy.k),
    )
    return RecipientSummary(
        AuditInput(table, roles, ours=True, leaks=own.leaks),
        sha256,
        settings.thresholds(),
        settings.person is not None,
        {name: clauses(transforms_in_words(result, name)) for name in table.names},
        tuple(result.pseudonymised),
        result.leaks,
        tuple(name for name in own.settings.sensitive if name in result.keyed),
        tuple(name for name in table.names if name in result.joined),
    )


def transforms_in_words(result: AnonymizationResult, name: str) -> list[str]:
    # Where cells were blanked, the recipient sees only that they are blank.
    transforms = [each for each in result.transforms_of(name) if not isinstance(each, Blanking)]
    words = [each.describe() for each in transforms]
    if untrue := [place for place, each in enumerate(transforms) if not each.truthful]:
        words[untrue[-1]] = _("{how}, so not the row's own value").format(how=words[untrue[-1]])
    if name in result.redacted and (entities := result.redacted[name].redacted.entities):
        words.append(_("read by the model {model}").format(model=quoted(entities.model)))
    return words


def from_audit(audit_input: AuditInput, sha256: str) -> RecipientSummary:
    given = audit_input.settings
    roles = AuditSettings(
        quasi=given.quasi,
        sensitive=given.sensitive,
        identifiers=given.identifiers,
        pseudonyms=given.pseudonyms,
        readings=given.readings,
        person=given.person,
        count=given.count,
        no_count=given.no_count,
        thresholds=given.thresholds,
        audience=given.audience,
        law=given.law,
    )
    table = _used_values_only(audit_input.table.columns)
    if isinstance(audit_input.table, OwnTable):
        roles = replace(roles, person=given.person if given.person in table.names else None)
        table = OwnTable(
            table.columns, table.origin, pseudonyms=_used_values_only(audit_input.table.pseudonyms).columns
        )
    accepted = [leak for leak in audit_input.leaks or () if leak.accepted]
    file = AuditInput(
        table, roles, ours=audit_input.ours, leaks=audit_input.leaks, given_contents=audit_input.contents()
    )
    return RecipientSummary(file, sha256, accepted=accepted)


def _used_values_only(columns: Iterable[Column]) -> DataTable:
    """Rebuilds each column's dictionary, which still holds the suppressed values, in the input's order."""
    bare = []
    for column in columns:
        used = np.flatnonzero(column.counts)
        used = used.take(pc.sort_indices(column.dictionary.take(used)).to_numpy().astype(np.intp))
        renumbered = np.zeros(column.distinct, np.intp)
        renumbered[used] = np.arange(len(used))
        codes = narrow(renumbered, len(used)).take(column.codes)
        origin = replace(
            column.origin, name=_("file"), source=None, file=None, lines=None, sheets=(), fingerprint=None
        )
        bare.append(Column(column.name, codes, column.dictionary.take(used), origin))
    return DataTable(tuple(bare), Origin(_("file")))
