"""The leak check of a file under audit, so that an audit agrees with a release's own verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.anonymize.leaks import identifier
from workbench.anonymize.leaks.leak import Leak, ReleasedRows, find_leaks
from workbench.anonymize.leaks.person import person_columns
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.event_days import are_event_days
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.identifiers import pii_matches
from workbench.auditing.other_contents.scanning import scan_other_contents
from workbench.auditing.redacted_text import is_redacted
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, listing, ngettext, number, percent, quoted, row_count
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Counts, Flags, group_rows
from workbench.data.table import DataTable
from workbench.data.values.type_inference import ParseOptions
from workbench.pii.column_content import FEWEST_ROWS_TO_JUDGE
from workbench.pii.grades import Grade
from workbench.pii.person_columns import PersonColumns
from workbench.pii.pii_type import PiiType
from workbench.privacy.equivalence_classes import SUPPRESSED
from workbench.privacy.people import headcounts
from workbench.privacy.roles import Role
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.privacy import Privacy
from workbench.project.settings.settings import Settings
from workbench.transforms.pseudonyms import Pseudonyms
from workbench.transforms.transform import CarriedCells, ResultRows

_MOST_TOLD = 3
# The leak check and the search for a person column share their prepared columns.
_PREPARED: WeakKeyDictionary[DataTable, PreparedColumns] = WeakKeyDictionary()


def leaks(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    found = _leaks_of_file(audit_input, cancel) if audit_input.leaks is None else audit_input.leaks
    reached = np.zeros(audit_input.table.rows, np.bool_)
    for leak in found:
        reached[leak.rows] = True
    kinds = {leak.kind for leak in found} - {LeakKind.INPUT}
    yield Finding(
        "leaks",
        _("Leaks"),
        _threat(kinds),
        Grade.EXPOSED if kinds else Grade.MEASURED if found else Grade.NOTHING_FOUND,
        _sentence(found, reached, table_alone=scan_other_contents(audit_input, cancel).may_expose),
        float(reached.mean()),
        np.flatnonzero(reached) if found else None,
        {"leaks": [leak.summary() for leak in found]},
        [_listing(found)] if found else [],
        method=_(
            "The check that every release must pass: for identifiers, for one person who fills a class, for "
            "values that too few share, for classes with one sensitive value, and for a pseudonym whose rows "
            "single a person out. Whether a column gives a generalised value back can be checked only when "
            "the release is made."
        ),
        brief=next((_brief(leak) for leak in found if leak.kind in kinds), ""),
        of_histories=audit_input.linked and kinds == {LeakKind.HISTORY},
        proviso=_proviso(audit_input, [leak for leak in found if leak.kind in kinds]),
    )


def _leaks_of_file(audit_input: AuditInput, cancel: TaskContext) -> Sequence[Leak]:
    """In redacted text, only the cells with a pattern or a name can have the `identifier` leak."""
    released, unclean = _as_release(audit_input), {}
    # As in a release, days since the first event are never too exact. The history leak judges them.
    found = [
        leak
        for leak in find_leaks(released, cancel)
        if not (leak.kind is LeakKind.UNIQUE_VALUES and are_event_days(released.carried[leak.column or ""]))
    ]
    for name, column in released.carried.items():
        if is_redacted(column, cancel):
            own = (each for each in pii_matches(audit_input, cancel) if each.column.name == name)
            rows = (each.in_rows() for each in own if each.kind is not PiiType.FREE_TEXT)
            clean = ~reduce(np.logical_or, rows, np.zeros(len(column.codes), np.bool_))
            unclean[name] = CarriedCells.of(column).blanked(clean).column(column)
    if not unclean:
        return found
    left = identifier.find(replace(released, carried={**released.carried, **unclean}), cancel)
    return [*left, *(leak for leak in found if leak.kind is not LeakKind.IDENTIFIER)]


def _brief(leak: Leak) -> str:
    if leak.kind is not LeakKind.HISTORY or leak.rate is None:
        return leak.sentence
    message = _("For {share} of people, knowing two of their events is enough to find them, or nearly.")
    return message.format(share=percent(leak.rate))


def amount_proviso(audit_input: AuditInput, name: str) -> str:
    """For a column that was only guessed to tell people apart. An amount may as well be a class's mean."""
    guessed = name in audit_input.table.names and name not in audit_input.settings.named()
    if guessed and _prepared(audit_input).holds_quantities(_as_settings(audit_input), name):
        return _("It passes only if rows that share {name} are not one person's.").format(name=quoted(name))
    return ""


def _proviso(audit_input: AuditInput, found: Sequence[Leak]) -> str:
    """For leaks that are all rare values, in columns that the auditor called neither known nor private."""
    if len(found) == 1 and found[0].kind is LeakKind.PERSON:
        return amount_proviso(audit_input, found[0].column or "")
    # In a handful of rows, a column whose values never repeat need be no key.
    few = audit_input.table.rows < FEWEST_ROWS_TO_JUDGE
    rare = {LeakKind.UNIQUE_VALUES, *([LeakKind.IDENTIFIER] if few else [])}
    names = [leak.column for leak in found if leak.column and leak.kind in rare]
    if not names or len(names) < len(found) or set(names) & set(audit_input.settings.named()):
        return ""
    return _("It passes only if no outsider knows {names}.").format(names=listing(map(quoted, names)))


def _threat(kinds: set[LeakKind]) -> Threat:
    inferred = {LeakKind.HOMOGENEOUS, LeakKind.TELLING_TEXT}
    if not kinds or kinds - {*inferred, LeakKind.HISTORY, LeakKind.EARLIER_RELEASE}:
        return Threat.SINGLING_OUT
    return Threat.INFERENCE if kinds <= inferred else Threat.LINKABILITY


def all_columns(audit_input: AuditInput, _cancel: TaskContext) -> Iterator[Finding]:
    """Counts the rows unique on all columns. Most are in any wide table, so this is not a leak."""
    settings, rows = audit_input.settings, audit_input.table.rows
    keys = {settings.person, *settings.identifiers, *settings.pseudonyms, *settings.quasi}
    if not (others := [audit_input.written(name) for name in audit_input.table.names if name not in keys]):
        return
    groups, count = group_rows([(c.codes, c.distinct) for c in (*audit_input.written_quasi, *others)], rows)
    unique = np.flatnonzero((headcounts(groups, count, audit_input.people) <= 1).take(groups))
    message = ngettext(
        "For someone who knows everything else in a row, {count} row ({share}) is unique.",
        "For someone who knows everything else in a row, {count} rows ({share}) are unique.",
        len(unique),
    )
    yield Finding(
        "all_columns",
        _("Knowing every column"),
        Threat.LINKABILITY,
        Grade.MEASURED if len(unique) else Grade.NOTHING_FOUND,
        message.format(count=number(len(unique)), share=percent(len(unique) / rows)),
        len(unique) / rows,
        unique,
        {"uniques_in_all_columns": len(unique)},
        method=_(
            "The thresholds cover the quasi-identifiers alone. If an outsider could know another column too, "
            "make it one."
        ),
    )


def found_person_columns(audit_input: AuditInput, cancel: TaskContext) -> PersonColumns:
    """The columns that may tell people apart, where the auditor named none."""
    if audit_input.ours or audit_input.settings.person or audit_input.settings.count:
        return PersonColumns()
    return person_columns(_prepared(audit_input), _as_settings(audit_input), cancel)


class PeopleInClasses(NamedTuple):
    column: str
    counts: Counts


def people_in_classes(audit_input: AuditInput, cancel: TaskContext = NEVER) -> PeopleInClasses | None:
    """Counts people by a column that certainly tells them apart, though the auditor did not say so."""
    name = found_person_columns(audit_input, cancel).certain
    # An amount that a class's rows share may be that class's mean.
    if name is None or _prepared(audit_input).holds_quantities(_as_settings(audit_input), name):
        return None
    people = _prepared(audit_input).people_by(_as_settings(audit_input), name)
    classes, count = audit_input.class_of_row, len(audit_input.classes)
    kept = classes != SUPPRESSED
    # As in the leak check, each row with no value there counts as another person.
    unknown = headcounts(classes, count, None, kept & (people.of_row == people.count))
    return PeopleInClasses(name, headcounts(classes, count, people, kept) + unknown)


def _prepared(audit_input: AuditInput) -> PreparedColumns:
    """The cached value holds a copy of the table: a reference to its own key would keep both alive."""
    table = audit_input.table
    if table not in _PREPARED:
        _PREPARED[table] = PreparedColumns(replace(table))
    return _PREPARED[table]


def _as_settings(audit_input: AuditInput) -> Settings:
    """With no threshold chosen, the file is held to the k that it has."""
    given = audit_input.settings
    roles = {
        **dict.fromkeys(filter(None, (given.person, *given.identifiers, *given.pseudonyms)), Role.IDENTIFIER),
        **dict.fromkeys(given.quasi, Role.QUASI),
        **dict.fromkeys(given.sensitive, Role.SENSITIVE),
    }
    columns = {
        name: ColumnSettings(roles.get(name, Role.INSENSITIVE), given.readings.get(name, ParseOptions()))
        for name in audit_input.table.names
    }
    for name in {given.person, *given.pseudonyms}.intersection(columns):
        if name and columns[name].role is Role.IDENTIFIER:
            columns[name] = replace(columns[name], transforms=(Pseudonyms(),))
    privacy = Privacy(k=given.thresholds.k or max(audit_input.figures.k, 1))
    person = given.person if given.person in columns else None
    return Settings(columns=columns, privacy=privacy, person=person, weight=given.weight)


def _as_release(audit_input: AuditInput) -> ReleasedRows:
    prepared, settings, table = _prepared(audit_input), _as_settings(audit_input), audit_input.table
    return ReleasedRows(
        prepared,
        settings,
        ResultRows(
            settings.privacy.k, audit_input.class_of_row, len(audit_input.classes), prepared.people(settings)
        ),
        {column.name: column.take(audit_input.members) for column in audit_input.quasi},
        frozenset(column.name for column in audit_input.quasi if column.distinct == 1),
        {name: table.column(name) for name in settings.carried(table.names)},
        {column.name: column for column in audit_input.sensitive},
        audit_input.classes.sensitive,
    )


def _sentence(found: Sequence[Leak], reached: Flags, *, table_alone: bool) -> str:
    if not found:
        more = _("The table has no leak, but the file holds more.")
        return more if table_alone else _("The file has no leak.")
    if len(found) > 1 and reached.any():
        message = ngettext(
            "The file has {count} leak, in {rows} ({share}).",
            "The file has {count} leaks, in {rows} ({share}).",
            len(found),
        )
    else:
        message = ngettext("The file has {count} leak.", "The file has {count} leaks.", len(found))
    rows, share = row_count(int(reached.sum())), percent(float(reached.mean()))
    told = [message.format(count=number(len(found)), rows=rows, share=share)]
    for leak in found[:_MOST_TOLD]:
        told.append(leak.sentence)
        if leak.accepted:
            told.append(_("That was accepted, which does not lessen it."))
    if further := len(found[_MOST_TOLD:]):
        more = ngettext("{count} more is listed.", "{count} more are listed.", further)
        told.append(more.format(count=number(further)))
    return " ".join(told)


def _listing(found: Sequence[Leak]) -> TableBlock:
    header = [_("Leak"), _("Column"), _("Rows")]
    lines = [[leak.title, leak.column or "", number(len(leak.rows))] for leak in found]
    if any(leak.accepted for leak in found):
        header.append(_("Accepted because"))
        lines = [[*line, leak.reason or ""] for line, leak in zip(lines, found, strict=True)]
    return TableBlock(_("The leaks"), header, lines, lambda line: found[line].rows)
