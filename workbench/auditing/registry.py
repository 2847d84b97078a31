"""Every attack and measure of an audit. Findings of the same grade are reported in this order."""

from collections.abc import Callable, Iterable

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding
from workbench.auditing.identifiers import identifiers
from workbench.auditing.inference.background_knowledge import background
from workbench.auditing.inference.belief import belief
from workbench.auditing.inference.free_text import free_text
from workbench.auditing.inference.homogeneity import homogeneity
from workbench.auditing.inference.isolation import isolation
from workbench.auditing.leaks import all_columns, leaks
from workbench.auditing.linkage.composition import composition
from workbench.auditing.linkage.hashed_pseudonyms import hashed_pseudonyms
from workbench.auditing.linkage.journalist import journalist
from workbench.auditing.linkage.lookup import lookup
from workbench.auditing.linkage.pseudonym_trails import linked_rows
from workbench.auditing.linkage.record_linkage import record_linkage
from workbench.auditing.linkage.shared_columns import shared_columns
from workbench.auditing.linkage.table_linkage import presence
from workbench.auditing.measures.privacy_models import models
from workbench.auditing.measures.prosecutor import prosecutor
from workbench.auditing.measures.samples import sample_risks
from workbench.auditing.measures.subsets import column_sets
from workbench.auditing.other_contents.findings import authors, not_examined
from workbench.auditing.safe_harbor.checklist import safe_harbor
from workbench.auditing.synthetic.findings import against_original
from workbench.core.tasks import TaskContext

ATTACKS_AND_MEASURES: list[Callable[[AuditInput, TaskContext], Iterable[Finding]]] = [
    # A successful join comes even before the identifiers, since it proves that they can be used.
    shared_columns,
    hashed_pseudonyms,
    # Direct identifiers.
    identifiers,
    # What else the file holds.
    not_examined,
    authors,
    # What stops the export of a release.
    leaks,
    # Linkage.
    record_linkage,
    linked_rows,
    lookup,
    composition,
    presence,
    journalist,
    # Measures.
    prosecutor,
    column_sets,
    sample_risks,
    models,
    all_columns,
    # Inference.
    homogeneity,
    background,
    belief,
    isolation,
    free_text,
    # Checklists.
    safe_harbor,
]
# A synthetic table's rows are nobody's, so the tests of classes would raise alarms that mean nothing.
FOR_SYNTHETIC: list[Callable[[AuditInput, TaskContext], Iterable[Finding]]] = [
    against_original,
    not_examined,
    authors,
]
