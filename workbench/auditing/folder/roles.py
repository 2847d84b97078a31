"""What each table of a folder is, and the roles of its columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any

from workbench.auditing.counts.columns import SetCounts
from workbench.auditing.event_days import counts_days, whole_numbers
from workbench.auditing.folder.contents import FolderContents, FolderTable
from workbench.auditing.folder.joins import Joins, KeyColumn, find_joins
from workbench.auditing.suggested_roles import SuggestedRoles, suggest_audit
from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, quoted
from workbench.core.tasks import TaskContext
from workbench.data.table import Column
from workbench.pii.column_names import read_name
from workbench.pii.detector import audit_column
from workbench.pii.pii_type import PiiType
from workbench.project.settings.audit import AuditSettings

_CODEBOOK = ["column", "label", "role", "type", "released_as"]
_LISTS = "quasi", "sensitive", "identifiers", "pseudonyms", "count"
_SINGLES = "person", "weight", "household"
_BY_COLUMN = "readings", "branches", "known", "ruled_out"
_RANDOM = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,64}")
_NAMING = frozenset({PiiType.NAMES, PiiType.CONTACT})
_MOST_CODES = 20
_MOSTLY, _WIDEST_LOOKUP, _WIDEST_CODE_LIST, _SAMPLED = 0.8, 3, 4, 200


class TableKind(StrEnum):
    DATA = auto()
    # It leads from a pseudonym to a person, and holds little else.
    LOOKUP = auto()
    # It explains other tables' columns or codes, and its rows are nobody's.
    CODEBOOK = auto()


@dataclass(frozen=True)
class Lookup:
    """A table whose `key` leads to identifiers, and the columns of other tables that hold that key."""

    key: KeyColumn
    leads_to: Sequence[str]
    opens: Sequence[KeyColumn]


@dataclass(eq=False, repr=False)
class Folder:
    contents: FolderContents
    kinds: dict[str, TableKind]
    suggested: dict[str, SuggestedRoles]
    lookups: list[Lookup]
    joins: Joins
    # The tables whose suggested roles are those of a codebook in the folder.
    described: list[str]
    # The last audit of each table, after what it was made from.
    audits: dict[str, tuple[object, Any]] = field(default_factory=dict)

    @property
    def data(self) -> list[FolderTable]:
        """The tables whose k is measured, with the table of people first."""
        tables = self.contents.tables.values()
        found = [file for file in tables if self.kinds[file.name] is TableKind.DATA] or list(tables)
        return sorted(found, key=lambda file: not (self.joins.people and self.joins.people.file is file))


def examine_folder(contents: FolderContents, cancel: TaskContext) -> Folder:
    files = list(contents.tables.values())
    suggested = {file.name: suggest_audit(file.table, cancel) for file in files}
    kinds = {file.name: TableKind.CODEBOOK for file in files if _explains_columns(file, files)}
    others = [file for file in files if file.name not in kinds]
    keys = [
        KeyColumn(file, file.table.column(name))
        for file in others
        for settings in [suggested[file.name].settings]
        for name in filter(None, (*settings.identifiers, settings.household))
    ]
    lookups = [found for file in others if (found := _as_lookup(file, others, keys, suggested, cancel))]
    for lookup in lookups:
        if (
            not suggested[lookup.key.file.name].settings.quasi
            or len(lookup.key.file.table.names) <= _WIDEST_LOOKUP
        ):
            kinds[lookup.key.file.name] = TableKind.LOOKUP
    for file in others:
        if file.name not in kinds:
            kinds[file.name] = TableKind.CODEBOOK if _lists_codes(file, others, suggested) else TableKind.DATA
    data = [file for file in files if kinds[file.name] is TableKind.DATA]
    # Two tables of counts share their labels, and those are nobody's key.
    records = [file for file in data if not suggested[file.name].settings.count]
    joins = find_joins(records, [key for key in keys if key.file in records], cancel)
    folder = Folder(contents, kinds, suggested, lookups, joins, [])
    for file in records:
        roles = _in_a_folder(file, suggested[file.name], folder)
        if described := _from_codebook(file, roles, files):
            folder.described.append(file.name)
        suggested[file.name] = described or roles
    return folder


def roles_by_table(folder: Folder, given: AuditSettings) -> dict[str, AuditSettings]:
    """A plain name in `given` is for every table that has it, and TABLE.COLUMN is for one.

    Named quasi-identifiers replace the suggested ones, in the tables that have any and those joined to them.
    """
    files = folder.data
    own = {file.name: _columns_named(file) for file in files}
    for name in given.named():
        if not any(name in names for names in own.values()):
            problem = _("No table in {folder} has a column {name}.")
            hint = suggestion(name, [column for file in files for column in file.table.names])
            raise InputError(f"{problem.format(folder=folder.contents.name, name=quoted(name))} {hint}")
    told = {file for file in files if not own[file.name].keys().isdisjoint(given.quasi)}
    for _step in files:
        pairs = ({link.child.file, link.parent.file} for link in folder.joins.links)
        told = told.union(*(pair for pair in pairs if pair & told))
    return {
        file.name: _merged(given, own[file.name], folder.suggested[file.name].settings, told=file in told)
        for file in files
    }


def _columns_named(file: FolderTable) -> dict[str, str]:
    prefixes = "", f"{file.stem}.", f"{file.name}."
    return {prefix + name: name for prefix in prefixes for name in file.table.names}


def _merged(
    given: AuditSettings, own: Mapping[str, str], guess: AuditSettings, *, told: bool
) -> AuditSettings:
    stated = {role: [own[name] for name in getattr(given, role) if name in own] for role in _LISTS}
    singles = {role: own.get(getattr(given, role)) for role in _SINGLES}
    taken = {*(name for names in stated.values() for name in names), singles["weight"]}
    changes: dict[str, Any] = {}
    for role in _LISTS:
        # As for one file, the scan still finds the identifiers that the user did not name.
        dropped = (told and role in ("quasi", "identifiers")) or (role == "count" and given.no_count)
        dropped |= role == "sensitive" and told and bool(given.sensitive)
        guessed = [] if dropped else [name for name in getattr(guess, role) if name not in taken]
        changes[role] = tuple(dict.fromkeys([*stated[role], *guessed]))
    changes |= {role: name or getattr(guess, role) for role, name in singles.items()}
    for role in _BY_COLUMN:
        changes[role] = {
            **getattr(guess, role),
            **{own[n]: v for n, v in getattr(given, role).items() if n in own},
        }
    settings = replace(given, **changes)
    return SetCounts(settings.count).applied_to(settings) if settings.count else settings


def _explains_columns(file: FolderTable, files: Sequence[FolderTable]) -> bool:
    """Whether it is a data dictionary: one of its first columns names the columns of the other tables."""
    names = {name.casefold() for other in files if other is not file for name in other.table.names}

    def names_columns(column: Column) -> bool:
        named = (
            sum(text.casefold() in names for text in column.values)
            if column.distinct <= 2 * len(names)
            else 0
        )
        return named > 1 and named >= _MOSTLY * column.distinct

    # Records in long form name columns too, but each on many rows.
    return any(
        names_columns(column)
        and (file.table.names[:5] == _CODEBOOK or file.table.rows <= 3 * column.distinct)
        for column in file.table.columns[:2]
    )


def _lists_codes(
    file: FolderTable, files: Sequence[FolderTable], suggested: Mapping[str, SuggestedRoles]
) -> bool:
    """Whether it only gives the words for the codes in a column of another table."""
    first, *words = file.table.columns
    described = all(
        not column.repeats and all(re.search(r"[^\W\d_]{3}", text) for text in column.values)
        for column in words
    )
    if first.repeats or not (0 < len(words) < _WIDEST_CODE_LIST and described):
        return False
    return any(
        column.repeats and KeyColumn(other, column).share_in(KeyColumn(file, first)) >= _MOSTLY
        for other in files
        if other is not file
        for settings in [suggested[other.name].settings]
        for column in map(other.table.column, (*settings.quasi, *settings.sensitive))
        if read_name(column.name).kinds or column.name in settings.sensitive
    )


def _as_lookup(
    file: FolderTable,
    files: Sequence[FolderTable],
    keys: Sequence[KeyColumn],
    suggested: Mapping[str, SuggestedRoles],
    cancel: TaskContext,
) -> Lookup | None:
    table, guess = file.table, suggested[file.name].settings
    narrow = len(table.names) <= _WIDEST_LOOKUP
    if guess.count:
        return None
    naming = [
        column.name
        for column in (table.columns if narrow else map(table.column, guess.identifiers))
        if any(m.is_direct and 2 * m.count > table.rows for m in audit_column(column, (), cancel))
    ]
    if not _lists_codes(file, files, suggested):
        by_name = (name for name in guess.identifiers if _NAMING.intersection(read_name(name).kinds))
        naming = list(dict.fromkeys([*naming, *by_name]))
    unique = [
        KeyColumn(file, column)
        for column in table.columns
        if column.distinct >= _MOSTLY * table.rows and (narrow or column.name in guess.identifiers)
    ]
    opened = {
        key: list(_holders(key, files, keys))
        for key in cancel.between(unique)
        if key.column.name not in naming
    }
    if not opened:
        return None
    key = max(opened, key=lambda key: len(opened[key]))
    # A table from one number to another is a look-up table too, unless it only bridges two other tables.
    own = {held.column for held in opened[key]}
    outside = [
        other.column.name
        for other, found in opened.items()
        if other is not key
        and {held.column for held in found} <= own
        and _is_a_number_of_record(other.column)
    ]
    leads_to = naming or (outside if narrow and opened[key] else [])
    return Lookup(key, leads_to, opened[key]) if leads_to and (opened[key] or narrow) else None


def _holders(key: KeyColumn, files: Sequence[FolderTable], keys: Sequence[KeyColumn]) -> Iterator[KeyColumn]:
    """In each other table, the column that holds the key. Numbers from 1 up must at least be a key there."""
    for file in files:
        if file is not key.file:
            columns = [other for other in keys if other.file is file]
            if key.telling:
                columns += [KeyColumn(file, column) for column in file.table.columns if column.distinct > 1]
            name = key.column.name.casefold()
            ranked = sorted(
                (other for other in columns if other.meets(key)),
                key=lambda other: (
                    other.column.name.casefold() == name,
                    other.share_in(key) + key.share_in(other),
                ),
            )
            yield from ranked[-1:]


def _is_a_number_of_record(column: Column) -> bool:
    name = read_name(column.name)
    says_original = re.search(r"(?i)orig|real|source|true", column.name)
    return bool(says_original) or not {PiiType.RECORD_NUMBERS, PiiType.PERSON}.isdisjoint(name.kinds)


def _in_a_folder(file: FolderTable, guess: SuggestedRoles, folder: Folder) -> SuggestedRoles:
    """A release's keys are pseudonyms, and its "dates" may be numbers of days that no outsider knows."""
    settings, reasons = guess.settings, dict(guess.reasons)
    linking = {key.column.name for key in folder.joins.keys_of(file)}
    linking |= {key.column.name for lookup in folder.lookups for key in lookup.opens if key.file is file}
    drawn = {name for name in settings.identifiers if _looks_drawn(file.table.column(name))}
    days = [name for name in settings.quasi if counts_days(file.table.column(name))]
    if days:
        # Whoever replaced the dates has also renumbered the keys that people share, such as a hospital's.
        columns = map(file.table.column, settings.quasi)
        drawn |= {c.name for c in columns if c.distinct > _MOST_CODES and _numbers_all(c)} - set(days)
    pseudonyms = [n for n in file.table.names if (n in linking or n in drawn) and n != settings.household]
    reasons |= dict.fromkeys(
        pseudonyms, _("It is taken for a pseudonym. If it is used outside, it is an identifier.")
    )
    reasons |= dict.fromkeys(days, _("It holds numbers of days, which tell no date."))
    changes: dict[str, Any] = {
        role: tuple(name for name in getattr(settings, role) if name not in (*pseudonyms, *days))
        for role in _LISTS
    }
    changes["pseudonyms"] = tuple(pseudonyms)
    return SuggestedRoles(replace(settings, **changes), reasons)


def _looks_drawn(column: Column) -> bool:
    """Whether its values are the numbers from 1 up, or random."""
    if numbers := whole_numbers(column):
        return max(numbers) <= 2 * len(numbers)
    return all(_RANDOM.fullmatch(text) for text in column.dictionary[:_SAMPLED].to_pylist() if text)


def _numbers_all(column: Column) -> bool:
    numbers = whole_numbers(column)
    return bool(numbers) and (min(numbers), max(numbers)) == (1, len(numbers))


def _from_codebook(
    file: FolderTable, guess: SuggestedRoles, files: Sequence[FolderTable]
) -> SuggestedRoles | None:
    for book in (other.table for other in files if other.table.names[:5] == _CODEBOOK):
        column, role = book.column("column"), book.column("role")
        tables = book.column("table") if "table" in book.names else None
        rows = (row for row in range(book.rows) if tables is None or tables.text(row) == file.stem)
        said = {column.text(row): role.text(row).casefold() for row in rows}
        if said.keys() != set(file.table.names):
            continue
        # These stems are in the roles' names in English and in French.
        quasi, sensitive, keys = (
            tuple(name for name, text in said.items() if re.search(stem, text))
            for stem in ("quasi", "sensi", "(?<!quasi-)identifi")
        )
        settings = replace(guess.settings, quasi=quasi, sensitive=sensitive, identifiers=(), pseudonyms=keys)
        return SuggestedRoles(settings, dict.fromkeys(said, _("The folder's codebook gives it this role.")))
    return None
