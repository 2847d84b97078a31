"""Writing a release, which takes its name only once an independent check has passed."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.earlier.recording import record_export
from workbench.anonymize.keyed_columns import needed_key, with_key
from workbench.anonymize.leaks.result_check import refuse_leaks
from workbench.anonymize.pseudonyms import lookup as lookups
from workbench.anonymize.pseudonyms.assignment import pairs, pseudonyms
from workbench.anonymize.pseudonyms.key import (
    PseudonymKey,
    exposure_notices,
    key_path,
    new_key_notice,
)
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.table_draft import all_passed, draft_table
from workbench.anonymize.verify.verify_export import verify
from workbench.core.errors import InputError
from workbench.core.files.atomic import FileBatch, WriteMode, atomic_batch, check_target
from workbench.core.files.fingerprint import file_sha256
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice, Severity, warnings_among
from workbench.core.optional_libraries import pycanon_notices
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.table import DataTable
from workbench.data.writers.content import OutputTable
from workbench.data.writers.output_format import OutputFormat
from workbench.data.writers.registry import FORMATS, format_of
from workbench.project.settings.settings import Settings
from workbench.transforms.pseudonyms import IdentifierAction

EXPORT_FORMATS = {suffix: form.name for suffix, form in FORMATS.items()}

# The share of the work that is done at each of these points.
_SORTED, _WRITTEN, _READ_BACK, _CHECKED = 0.15, 0.35, 0.7, 0.98


@dataclass(frozen=True)
class ExportResult:
    checks: tuple[ThresholdCheck, ...]
    notices: tuple[Notice, ...]
    # Of the bytes that were checked.
    sha256: str


@dataclass(frozen=True)
class Codebook:
    """A file that describes the release, and is written with it."""

    path: Path
    # Given what was written, in which format, the release's SHA-256, and the draft to fill.
    write: Callable[[OutputTable, OutputFormat, str, Path, TaskContext], None]


def check_destination(
    path: Path, settings: Settings, project: Path | None = None, data: Path | None = None
) -> None:
    """Refuse, before any work, files that an export could not write. `data` stands in for the project's."""
    inputs = [file for file in (project, data, *settings.files()) if file]
    key, lookup = key_path(settings, project), settings.pseudonyms.lookup
    check_target(path, inputs)
    format_of(path)
    places = [os.path.realpath(file).casefold() for file in (path, key, lookup) if file]
    if len(set(places)) < len(places):
        message = _("The release, the key and the look-up table must be different files, but are {paths}.")
        raise InputError(message.format(paths=", ".join(str(file) for file in (path, key, lookup) if file)))
    if lookup and any(column.pseudonymised for column in settings.columns.values()):
        lookups.check_lookup_target(lookup, [*inputs, path, *([key] if key else [])])
    if key:
        check_target(path, [key])


def released_table(
    result: AnonymizationResult,
    project: Path | None = None,
    warn: Callable[[Notice], None] = lambda _notice: None,
) -> DataTable:
    """The sorted rows, with the pseudonyms that an export of `result` writes. May create the key."""
    refuse_leaks(result.leaks)
    key = needed_key(result, project)
    table = with_key(result, key).table(pseudonyms(result, key, NEVER.check))
    record_frame([result], key, project, warn)
    return table


def record_frame(
    results: Sequence[AnonymizationResult],
    key: PseudonymKey | None,
    project: Path | None,
    warn: Callable[[Notice], None],
) -> None:
    """Records rows that go out with no file as an export, and saves a new key."""
    with atomic_batch() as batch:
        notices = list(record_export(results, project, batch))
        if key and key.new:
            key.write(batch)
            notices.append(new_key_notice(key.path))
    for notice in warnings_among(notices):
        warn(notice)
    for notice in key.record_in(project) if key else ():
        warn(notice)


def export(
    result: AnonymizationResult,
    path: Path,
    project: Path | None = None,
    cancel: TaskContext = NEVER,
    *,
    codebook: Codebook | None = None,
) -> ExportResult:
    """Write the release, its codebook, its look-up table and a new key: all of them or none.

    `project` gives the key its default place, and gets a record of the key's fingerprint.
    """
    cancel.check(0.0)
    check_destination(path, result.settings, project, result.source.origin.path)
    refuse_leaks(result.leaks, path)
    form, key = format_of(path), needed_key(result, project)
    columns = pseudonyms(result, key, cancel.check)
    draft = draft_table(
        with_key(result, key, cancel), columns, form, path, cancel, with_codebook=bool(codebook)
    )
    entries = ((column.name, *pair) for column in columns for pair in pairs(result, column))
    notices = list(draft.notices)
    with release_batch([result], [path], entries, key, project, notices, cancel) as (batch, (temp_path,)):
        cancel.check(_SORTED)
        form.write(draft.content, temp_path, cancel.subtask(_SORTED, _WRITTEN).check)
        cancel.check(_WRITTEN)
        reading = cancel.subtask(_WRITTEN, _READ_BACK).check
        found = verify(temp_path, path.suffix.lower(), draft.expected, reading, cancel.check)
        checks = all_passed(found, path, cancel.subtask(_READ_BACK, _CHECKED))
        sha256 = file_sha256(temp_path, cancel.check)
        if codebook:
            codebook.write(
                draft.content, form, sha256, batch.add(codebook.path), cancel.subtask(_CHECKED, _CHECKED)
            )
    return ExportResult(tuple(checks), tuple(notices), sha256)


@contextmanager
def release_batch(
    results: Sequence[AnonymizationResult],
    paths: Sequence[Path],
    entries: Iterable[lookups.Entry],
    key: PseudonymKey | None,
    project: Path | None,
    notices: list[Notice],
    cancel: TaskContext,
) -> Iterator[tuple[FileBatch, list[Path]]]:
    """Yields a draft for each path. All are committed, with the look-up table and a new key, or none is.

    `results` has the person table's first. What the user must be told is added to `notices`.
    """
    result, output = results[0], paths[0].parent if paths[1:] else paths[0]
    notices += [*_secret_notices(result, key, paths[0]), *pycanon_notices()]
    lookup = result.settings.pseudonyms.lookup if result.pseudonymised else None
    with lookups.locked(lookup, cancel.check) if lookup else nullcontext(), atomic_batch() as batch:
        drafts = [batch.add(path) for path in paths]
        if lookup:
            listed = list(entries)
            releases, replaced = lookups.releases_still_served(lookup, paths, listed)
            notices += replaced
        yield batch, drafts
        if lookup:
            for path, draft in zip(paths, drafts, strict=True):
                releases |= lookups.release_record(lookup, path, draft)
            table = lookups.LookupTable(releases, listed)
            lookups.write_lookup(table, batch.add(lookup, kind=WriteMode.LOOKUP))
        notices += record_export(results, project, batch, output, cancel.subtask(_CHECKED, _CHECKED))
        if key and key.new:
            key.write(batch)
        cancel.check(1.0)
    notices += key.record_in(project) if key else []


def _secret_notices(result: AnonymizationResult, key: PseudonymKey | None, release: Path) -> Iterator[Notice]:
    lookup = result.settings.pseudonyms.lookup
    if key:
        yield from exposure_notices(key)
        if key.new:
            yield new_key_notice(key.path)
        elif any(result.settings.column(n).action is IdentifierAction.HASH for n in result.pseudonymised):
            message = _(
                "These pseudonyms match those of other releases made with {path}. Whoever has two can "
                "join them, and together they may single people out although each meets k."
            )
            yield Notice(message.format(path=key.path.name), Severity.WARNING)
    if lookup and not result.pseudonymised:
        if os.path.lexists(lookup):
            message = _(
                "No column has pseudonyms, so {path} was left as it is. It does not go with {release}."
            )
        else:
            message = _("No column has pseudonyms, so the look-up table {path} was not written.")
        yield Notice(message.format(path=lookup, release=release.name), Severity.WARNING)
    elif lookup:
        message = _("The look-up table is {path}. It undoes the pseudonyms: never send it with the release.")
        yield Notice(message.format(path=lookup))
    if os.name == "nt" and ((key and key.new) or (lookup and result.pseudonymised)):
        yield Notice(
            _(
                "On Windows, a key or look-up table has the permissions of its folder. "
                "Keep it in a folder that only you can open."
            ),
            Severity.WARNING,
        )
