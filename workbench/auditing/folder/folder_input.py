"""A folder under audit. Each table is audited as a recipient would join it, and the worst figures stand."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.auditing.audit_input import Attack, AuditInput
from workbench.auditing.finding import NOT_EXAMINED, Finding, Threat
from workbench.auditing.folder.contents import FolderTable, read_folder
from workbench.auditing.folder.joins import joined_columns
from workbench.auditing.folder.roles import Folder, TableKind, examine_folder, roles_by_table
from workbench.auditing.identifiers import identifiers
from workbench.auditing.other_contents.findings import authors, not_examined
from workbench.auditing.run_audit import AuditResult, audit
from workbench.auditing.verdict import plain_figures
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, clauses, labelled, listing, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.other_contents.inventory import UnreadPart
from workbench.data.sources.options import ReadOptions
from workbench.data.table import DataTable, Origin
from workbench.pii.grades import Grade
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.figures import PrivacyFigures
from workbench.project.settings.audit import AuditSettings

_LOWEST, _HIGHEST = ("k", "l", "entropy_l"), ("t", "max_risk", "average_risk")
_SUMMED = "rows", "suppressed", "classes", "uniques"


@dataclass(frozen=True, eq=False)
class TableAudit:
    file: FolderTable
    findings: Sequence[Finding]
    # None for a table that is only scanned for identifiers, or whose audit was refused.
    result: AuditResult | None = None
    # The other tables' quasi-identifiers that were joined to it, and its k without them.
    joined: Sequence[str] = ()
    own_k: int | None = None
    refusal: UnreadPart | None = None

    @property
    def k(self) -> int | None:
        return self.result.audit_input.figures.k if self.result else None

    @property
    def passes(self) -> bool | None:
        grave = any(f.grade is Grade.IDENTIFIED or f.name == NOT_EXAMINED for f in self.findings)
        return False if grave or self.refusal else self.result.verdict.passes if self.result else None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FolderInput(AuditInput):
    """`table` and `settings` are those of the table in view, which the attacker's files are set against."""

    folder: Folder
    # By table. The thresholds of `settings` hold for them all.
    roles: Mapping[str, AuditSettings]
    audits: list[TableAudit] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.original or self.holdout:
            raise InputError(
                _("A folder cannot be compared with an original. Audit the synthetic file alone.")
            )

    def prepare(self, cancel: TaskContext) -> None:
        files = self.folder.contents.tables.values()
        roles = self.present_roles
        self.audits[:] = [self._audit(file, roles, cancel) for file in cancel.between(list(files))]
        if not self.measured:
            refusals = [each.refusal for each in self.audits if each.refusal]
            advice = _("An audit needs a quasi-identifier. Name the columns that an outsider could know.")
            raise InputError(_nothing_measured(self.folder, refusals, "" if refusals else advice))

    @property
    def present_roles(self) -> dict[str, AuditSettings]:
        in_view = (file.name for file in self.folder.contents.tables.values() if file.table is self.table)
        roles = {**self.roles, **dict.fromkeys(in_view, self.settings)}
        return {name: each.held_as(self.settings) for name, each in roles.items()}

    @property
    def name(self) -> str:
        return self.folder.contents.name

    @property
    def origins(self) -> Sequence[Origin]:
        return list(self.folder.contents.files.values())

    @property
    def folder_path(self) -> Path:
        return self.folder.contents.path

    @property
    def attacks(self) -> Sequence[Attack]:
        from workbench.auditing.folder.findings import folder_findings

        return [folder_findings]

    @property
    def measured(self) -> list[AuditResult]:
        return [each.result for each in self.audits if each.result]

    @property
    def of_table(self) -> AuditInput | None:
        return next(
            (e.result.audit_input.of_table for e in self.audits if e.result and e.file.table is self.table),
            None,
        )

    @cached_property
    def _worst(self) -> AuditInput:
        return min((result.audit_input for result in self.measured), key=lambda each: each.figures.k)

    @cached_property
    def classes(self) -> EquivalenceClasses:
        return self._worst.classes

    @cached_property
    def suppressed(self) -> EquivalenceClasses:
        return EquivalenceClasses(self.classes.sizes[:0], {})

    @cached_property
    def figures(self) -> PrivacyFigures:
        return self._worst.figures

    @property
    def counts_people(self) -> bool:
        return True

    @property
    def own_figures(self) -> Mapping[str, Any]:
        each = [plain_figures(result.audit_input) for result in self.measured]
        return {
            key: worst([figures[key] for figures in each if figures[key] is not None] or [None])
            for keys, worst in ((_SUMMED, sum), (_LOWEST, min), (_HIGHEST, max))
            for key in keys
        }

    @property
    def figure_labels(self) -> Mapping[str, str]:
        return {"rows": _("Rows in all the tables"), "k": _("k: people in the smallest class of any table")}

    @property
    def short_answers(self) -> Mapping[Threat, str]:
        k, worst = self.figures.k, next(e for e in self.audits if e.k == self.figures.k)
        joins = _("Joins between its tables: {count}.").format(count=len(self.folder.joins.links))
        l = self.own_figures["l"]
        diversity = _("Every group has at least {l} different sensitive values.").format(l=l)
        if not l or l < 2:
            diversity = _("Not every group has different sensitive values.")
        return {
            Threat.SINGLING_OUT: _("The lowest k is {k}, in {file}.").format(k=k, file=worst.file.name),
            Threat.LINKABILITY: joins,
            Threat.INFERENCE: _("No column was named as sensitive.") if l is None else diversity,
        }

    def own_notices(self) -> Iterator[Notice]:
        if described := self.folder.described:
            message = _(
                "The roles in {files} are those that the folder's own codebook gives, unless you changed "
                "them."
            )
            yield Notice(message.format(files=listing(described)))
        for each in self.audits:
            if each.result:
                roles = each.result.audit_input.settings
                if pseudonyms := [name for name in roles.pseudonyms if name in each.file.table.names]:
                    message = _(
                        "Taken for pseudonyms: {names}. Name any that is used elsewhere as an identifier."
                    )
                    text = message.format(names=listing(map(quoted, pseudonyms)))
                    yield Notice(labelled(each.file.name, text), Severity.WARNING)
                for notice in each.result.notices:
                    said = notice.text.startswith(each.file.table.origin.name)
                    text = notice.text if said else labelled(each.file.name, notice.text)
                    yield replace(
                        notice, text=text, fixes=notice.fixes if each.file.table is self.table else ()
                    )

    def _audit(
        self, file: FolderTable, roles: Mapping[str, AuditSettings], cancel: TaskContext
    ) -> TableAudit:
        settings = roles.get(file.name, AuditSettings()).held_as(self.settings)
        others = (self.outside, self.population, self.earlier) if file.table is self.table else (None,) * 3
        quasi = {name: each.quasi for name, each in roles.items()}
        made_from = settings, others, quasi if self.folder.joins.keys_of(file) else None
        before, audited = self.folder.audits.get(file.name, (None, None))
        if before != made_from:
            try:
                audited = _audit_table(file, self.folder, settings, quasi, others, cancel)
            except InputError as error:
                audited = TableAudit(file, (), refusal=UnreadPart(file.name, error.notice().text))
            self.folder.audits[file.name] = made_from, audited
        assert isinstance(audited, TableAudit)
        return audited


def is_folder(named: str | os.PathLike[str]) -> bool:
    """Unlike `Path.is_dir`, it raises nothing for a name that no file can have, such as a long URL."""
    return os.path.isdir(named)


def open_folder(path: Path, options: ReadOptions, cancel: TaskContext = NEVER) -> Folder:
    folder = examine_folder(read_folder(path, options, cancel), cancel)
    if not folder.data:
        raise InputError(_nothing_measured(folder, [], ""))
    return folder


def folder_input(
    folder: Folder, settings: AuditSettings, *others: DataTable | None, **synthetic: DataTable | None
) -> FolderInput:
    """The audit's input for roles as a user names them. `others` are the attacker's tables."""
    roles, first = roles_by_table(folder, settings), folder.data[0]
    given: dict[str, Any] = dict(zip(("outside", "population", "earlier"), others, strict=False)) | synthetic
    return FolderInput(first.table, roles[first.name], **given, folder=folder, roles=roles)


def _nothing_measured(folder: Folder, refusals: Sequence[UnreadPart], advice: str) -> str:
    contents = folder.contents
    told = [labelled(name, what) for name, what in contents.secrets.items()]
    told += [
        labelled(each.key.file.name, _("a look-up table from pseudonyms to identifiers"))
        for each in folder.lookups
    ]
    told += [labelled(each.part, each.advice.rstrip(".")) for each in (*refusals, *contents.unread)]
    message = _("{folder} holds no table that can be measured.").format(folder=contents.name)
    return " ".join(filter(None, [message, advice, f"{clauses(told[:10])}." if told else ""]))


def _audit_table(
    file: FolderTable,
    folder: Folder,
    settings: AuditSettings,
    quasi: Mapping[str, Sequence[str]],
    others: Sequence[DataTable | None],
    cancel: TaskContext,
) -> TableAudit:
    joined = joined_columns(file, folder.joins, quasi)
    names = [column.name for column in joined.quasi]
    if file not in folder.data or not (settings.quasi or settings.count or names):
        # No class is formed, so every column is scanned as a quasi-identifier is.
        lookup = folder.kinds[file.name] is TableKind.LOOKUP
        every = replace(settings, quasi=tuple(file.table.names), sensitive=())
        scanned = AuditInput(file.table, every, given_contents=file.rest)
        scans = (not_examined, authors) if lookup else (identifiers, not_examined, authors)
        return TableAudit(file, [finding for scan in scans for finding in scan(scanned, cancel)])
    if joined.person and not (settings.person or settings.count):
        pseudonyms = tuple(dict.fromkeys([*settings.pseudonyms, joined.person.name]))
        settings = replace(settings, person=joined.person.name, pseudonyms=pseudonyms)
    added = [c for c in (*joined.quasi, joined.person) if c and c.name not in file.table.names]
    table = replace(file.table, columns=(*file.table.columns, *added))
    together = replace(settings, quasi=(*settings.quasi, *names))
    outside, population, earlier = others
    linked = joined.person is not None
    result = audit(
        AuditInput(table, together, outside, population, earlier, given_contents=file.rest, linked=linked),
        cancel,
    )
    own_k = None
    if names and settings.quasi:
        own_k = AuditInput(table, settings, given_contents=file.rest).figures.k
    return TableAudit(file, result.findings, result, names, own_k)
