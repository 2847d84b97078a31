"""Writing linked tables, which take their names together, once they have been checked together."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.export import check_destination, record_frame, release_batch
from workbench.anonymize.keyed_columns import needed_key, with_key
from workbench.anonymize.leaks.result_check import refuse_leaks
from workbench.anonymize.linked.pseudonyms import linked_pseudonyms, lookup_entries
from workbench.anonymize.linked.result import LinkedResult
from workbench.anonymize.pseudonyms.key import PseudonymKey, key_path
from workbench.anonymize.table_draft import TableDraft, all_passed, draft_table
from workbench.anonymize.verify.expectations.links import expected_table
from workbench.anonymize.verify.links import ExpectedTable, WrittenTable, verify_links
from workbench.anonymize.verify.read_back import READERS, FileContents, Progress, read_sqlite_table
from workbench.anonymize.verify.verify_export import verify
from workbench.core.errors import InputError, reason, suggestion
from workbench.core.files.fingerprint import file_sha256
from workbench.core.i18n.translation import _, labelled, listing, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.sources.databases.database import ForeignKey
from workbench.data.table import DataTable
from workbench.data.writers.content import OutputTable
from workbench.data.writers.output_format import OutputFormat
from workbench.data.writers.registry import FORMATS
from workbench.data.writers.sqlite import SQLITE, TableKeys, check_table_names, write_tables
from workbench.project.linked_tables import shared_keys, table_order
from workbench.project.settings.settings import Settings

# The share of the work that is done at each of these points.
_SORTED, _WRITTEN, _CHECKED = 0.35, 0.5, 0.95


@dataclass(frozen=True)
class LinkedExport:
    # By table: its file, and the checks of that file alone.
    paths: Mapping[str, Path]
    checks: Mapping[str, Sequence[ThresholdCheck]]
    # The checks of the files together.
    link_checks: Sequence[ThresholdCheck]
    notices: Sequence[Notice]
    # Of the bytes that were checked.
    sha256: Mapping[Path, str]


@dataclass(frozen=True)
class LinkedCodebook:
    """One file that describes every table, and is written with them."""

    path: Path
    # Given what was written by table, in which format, each file's SHA-256, and the draft to fill.
    write: Callable[[Mapping[str, OutputTable], OutputFormat, Mapping[Path, str], Path, TaskContext], None]


def table_paths(settings: Settings, output: Path, suffix: str | None = None) -> dict[str, Path]:
    """Where each table goes: into one SQLite file, or under its name in a folder, by default as CSV."""
    if output.suffix.lower() in FORMATS and not os.path.isdir(output):
        if FORMATS[output.suffix.lower()] is SQLITE and suffix is None:
            check_table_names(settings.tables)
            return dict.fromkeys(table_order(settings), output)
        message = _("{path} names one file, and the project has several tables. Give a folder for them.")
        raise InputError(message.format(path=output))
    suffix = f".{(suffix or 'csv').lower().removeprefix('.')}"
    if suffix not in FORMATS:
        problem = _("{format} is not a format that can be written.").format(format=quoted(suffix[1:]))
        raise InputError(f"{problem} {suggestion(suffix[1:], (known[1:] for known in FORMATS))}")
    return {name: output / f"{name}{suffix}" for name in table_order(settings)}


def check_linked_destination(paths: Mapping[str, Path], settings: Settings, project: Path | None) -> None:
    """Refuse, before any work, a folder that cannot take the tables, or that would be sent with a secret."""
    private = project, *settings.files(), key_path(settings, project), settings.pseudonyms.lookup
    private += (settings.record.path if settings.record else None,)
    with folder_for_now(paths) as folder:
        for file in filter(None, private):
            if folder and file.resolve().is_relative_to(folder.resolve()):
                message = _(
                    "The folder {folder} is for the recipient, and {file} is not. Choose an empty folder."
                )
                raise InputError(message.format(folder=folder, file=file.name))
        for path in paths.values():
            check_destination(path, settings, project)


@contextmanager
def folder_for_now(paths: Mapping[str, Path], *, keep: bool = False) -> Iterator[Path | None]:
    """The tables' own folder, or None if they share a file.

    A folder that is absent is made. It goes again, unless it is to be kept and all went well.
    """
    if len(set(paths.values())) == 1:
        yield None
        return
    folder = next(iter(paths.values())).parent
    absent = not os.path.isdir(folder)
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        message = _("The folder {path} cannot be made: {reason}. Choose another.")
        raise InputError(message.format(path=folder, reason=reason(error))) from error
    try:
        yield folder
        absent &= not keep
    finally:
        if absent:
            with suppress(OSError):
                folder.rmdir()


def released_table_of(
    linked: LinkedResult, name: str, project: Path | None, warn: Callable[[Notice], None]
) -> DataTable:
    """One table's sorted rows, with the pseudonyms that an export of `linked` writes. May create the key."""
    refuse_leaks(linked.leaks)
    key, result = _needed_key(linked, project), linked.tables[name].result
    table = with_key(result, key).table(linked_pseudonyms(linked, key, NEVER.check)[name])
    record_frame(linked.results, key, project, warn)
    return result.without_joined(table)


def export_linked(
    linked: LinkedResult,
    paths: Mapping[str, Path],
    project: Path | None = None,
    cancel: TaskContext = NEVER,
    *,
    codebook: LinkedCodebook | None = None,
) -> LinkedExport:
    """Write every table to its path from `table_paths`, with the codebook, look-up table and key, or none."""
    cancel.check(0.0)
    check_linked_destination(paths, linked.settings, project)
    files = list(dict.fromkeys(paths.values()))
    together, form = len(files) == 1, FORMATS[files[0].suffix.lower()]
    output = files[0] if together else files[0].parent
    refuse_leaks(linked.leaks, output)
    key = _needed_key(linked, project)
    columns, drafts = linked_pseudonyms(linked, key, cancel.check), dict[str, TableDraft]()
    for name, step in _steps(linked, cancel.subtask(0, _SORTED)):
        result = with_key(linked.tables[name].result, key, step)
        drafts[name] = draft_table(
            result, columns[name], form, paths[name], step, with_codebook=bool(codebook)
        )
    notices = [replace(n, text=labelled(name, n.text)) for name, d in drafts.items() for n in d.notices]
    notices += _other_files(output, [*files, *([codebook.path] if codebook else [])])
    entries = lookup_entries(linked, columns)
    batched = release_batch(linked.results, files, entries, key, project, notices, cancel)
    with folder_for_now(paths, keep=True), batched as (batch, temp_paths):
        temp = dict(zip(files, temp_paths, strict=True))
        contents = {name: draft.content for name, draft in drafts.items()}
        if together:
            write_tables(contents, _keys(linked), temp[output], cancel.subtask(_SORTED, _WRITTEN).check)
        else:
            for name, step in _steps(linked, cancel.subtask(_SORTED, _WRITTEN)):
                form.write(contents[name], temp[paths[name]], step.check)
        checks, written = {}, dict[str, WrittenTable]()
        for name, step in _steps(linked, cancel.subtask(_WRITTEN, _CHECKED)):
            expected = _expected(linked, name, drafts[name])
            path = paths[name]
            read = (
                partial(read_sqlite_table, table=name, others=paths) if together else READERS[path.suffix][0]
            )
            checks[name], written[name] = _checked(expected, read, temp[path], path, step)
        joined = verify_links(written, linked.settings.privacy.k, cancel.check)
        link_checks = all_passed(joined, output, cancel.subtask(_CHECKED, _CHECKED))
        sha256 = {path: file_sha256(temp[path], cancel.check) for path in files}
        if codebook:
            codebook.write(
                contents, form, sha256, batch.add(codebook.path), cancel.subtask(_CHECKED, _CHECKED)
            )
    return LinkedExport(paths, checks, link_checks, notices, sha256)


def _needed_key(linked: LinkedResult, project: Path | None) -> PseudonymKey | None:
    return next(filter(None, (needed_key(table.result, project) for table in linked.tables.values())), None)


def _steps(linked: LinkedResult, cancel: TaskContext) -> Iterator[tuple[str, TaskContext]]:
    """Each table's name, with its share of the work."""
    ends = np.cumsum([0, *(table.result.rows_out for table in linked.tables.values())])
    for name, start, end in zip(linked.tables, ends / ends[-1], ends[1:] / ends[-1], strict=False):
        cancel.check(start)
        yield name, cancel.subtask(start, end)


def _keys(linked: LinkedResult) -> dict[str, TableKeys]:
    links = {name: table.links for name, table in linked.settings.tables.items()}
    pointed_to = {
        parent: (links[parent].key or "",) for own in links.values() for parent in own.parents.values()
    }
    return {
        name: TableKeys(
            pointed_to.get(name, ()),
            tuple(
                ForeignKey((column,), parent, pointed_to[parent]) for column, parent in own.parents.items()
            ),
        )
        for name, own in links.items()
    }


def _expected(linked: LinkedResult, name: str, draft: TableDraft) -> ExpectedTable:
    table, people = linked.tables[name], linked.people.rows.people
    assert people
    groups = shared_keys(linked.settings)
    shared = {place.column: str(group[0]) for group in groups for place in group if place.table == name}
    owners = np.append(people.of_row, -1).take(table.join.person_rows)
    return expected_table(table.result, draft.expected, owners, shared)


def _checked(
    expected: ExpectedTable,
    read: Callable[[Path, Progress], FileContents],
    temp_path: Path,
    path: Path,
    cancel: TaskContext,
) -> tuple[list[ThresholdCheck], WrittenTable]:
    """Checks one table alone, and keeps what was read for the check of the links."""
    found = list[FileContents]()

    def read_and_keep(file: Path, progress: Progress) -> FileContents:
        found.append(read(file, progress))
        return found[0]

    reading = cancel.subtask(0, 0.5).check
    checks = verify(temp_path, path.suffix.lower(), expected.release, reading, cancel.check, read_and_keep)
    return all_passed(checks, path, cancel.subtask(0.5, 1)), WrittenTable.of(found[0], expected, cancel.check)


def _other_files(folder: Path, own: Sequence[Path]) -> Iterator[Notice]:
    names = {path.name for path in own}
    found = sorted(path.name for path in folder.iterdir()) if folder.is_dir() else []
    if others := [name for name in found if name not in names and not name.startswith(".")]:
        message = _("{folder} also holds {names}, which this export has not checked. Send only the release.")
        yield Notice(message.format(folder=folder, names=listing(map(quoted, others))), Severity.WARNING)
