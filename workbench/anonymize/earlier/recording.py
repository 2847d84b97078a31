"""Writing to the record of exports: a new export, which exports were sent, or a fresh start."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.anonymize.earlier.comparison import Comparison, grouped, name_in_record
from workbench.anonymize.earlier.digests import TableDigests, data_digest, digested_columns
from workbench.anonymize.earlier.record import (
    MAIN_TABLE,
    Export,
    ExportedTable,
    Extract,
    Record,
    RecordAction,
    RecordError,
    RowDigests,
    read_record,
    set_aside,
)
from workbench.anonymize.pseudonyms.key import new_key
from workbench.anonymize.pseudonyms.lookup import locked
from workbench.anonymize.result import AnonymizationResult
from workbench.core.errors import InputError
from workbench.core.files.atomic import FileBatch, atomic_batch, make_private_folder
from workbench.core.i18n.translation import _
from workbench.core.interruptible import run_interruptibly
from workbench.core.notices import Fix, Notice, Severity
from workbench.core.tasks import NEVER, TaskContext, checkpoint, end_checkpoints
from workbench.data.grouping import Codes, Flags, one_member
from workbench.project.file.record_link import link_beside, link_of, name_in_project, private_folder
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import RecordLink


def record_export(
    results: Sequence[AnonymizationResult],
    project: Path | None,
    batch: FileBatch,
    release: Path | None = None,
    cancel: TaskContext = NEVER,
) -> list[Notice]:
    """Adds the export to the record, in the batch that writes it. `release` is None for a DataFrame.

    `results` has one for each table, the person table's first.
    """
    settings, earlier = results[0].settings, results[0].earlier
    if (link := settings.record or (link_of(project) if project else None)) is None:
        return []
    batch.hold(locked(link.path, cancel.check))
    record = read_record(link)
    digests = [
        TableDigests(PreparedColumns(r.source), r.settings, record.key.secret, cancel) for r in results
    ]
    sent = record.counting_as_sent(digest := data_digest(digests))
    judged = {(export.number, export.digest) for export in earlier.sent.exports} if earlier else set()
    if unseen := [export.name for export in sent if (export.number, export.digest) not in judged]:
        message = _(
            "Nothing was written, since {files} has come to count as sent after this release was made. "
            "Make the release again, so that it is checked against that."
        )
        raise InputError(message.format(files=unseen[-1]), Fix(_("Make it again"), RecordAction.REFRESH))
    tables = {
        name_in_record(result.settings): run_interruptibly(
            partial(_exported, record, sent, result, own, cancel), checkpoint
        )
        for result, own in zip(results, digests, strict=True)
    }
    file, now = release.name if release else "", datetime.now().astimezone()
    k = min(result.settings.privacy.k for result in results)
    export = Export(len(record.exports) + 1, now, file, k, None, digest, tables)
    if private := link.path.parent == private_folder():
        make_private_folder(private_folder())
    replace(record, exports=[*record.exports, export]).write(batch)
    if project:
        name_in_project(link, project, batch)
    return [_first_record_notice(link, project, private=private)] if record.key.new else []


def _exported(
    record: Record,
    sent: Sequence[Export],
    result: AnonymizationResult,
    digests: TableDigests,
    cancel: TaskContext,
) -> ExportedTable:
    name, own = name_in_record(result.settings), result.own_generalisations
    comparison = Comparison(record, name, digests, {n: each.hierarchy for n, each in own.items()}, cancel)
    columns = digested_columns(PreparedColumns(result.source), result.settings)
    order = np.argsort(comparison.members)
    rows = RowDigests(**{kind: each.take(order) for kind, each in vars(digests.of_rows(columns)).items()})
    extract = Extract(columns, rows, comparison.members.take(order))
    known = (each.extract for each in record.latest_of_extracts(name))
    extract = next((each for each in known if _same(each, extract)), extract)
    changes = [comparison.changed_since(e.tables[name].extract) for e in sent if name in e.tables]
    apart: list[Codes | Flags] = [np.logical_or.reduce(changes)] if changes else []
    earlier = None if result.settings.acceptance(LeakKind.EARLIER_RELEASE, None) else result.earlier
    if earlier and name != MAIN_TABLE:
        # The record does not say which visit an event was of, so its groups keep what that visit showed.
        cohorts = earlier.by_holding[earlier.sent.latest_series]
        apart += [cohorts.of_member[: len(order)], cohorts.changes]
    groups, first = _groups(result, apart, order)
    labels = {
        column: digests.labels(each.hierarchy, each.level).take(each.hierarchy.column.codes.take(first))
        for column, each in own.items()
        if each.level is not None
    }
    return ExportedTable(extract, groups, labels)


def _same(one: Extract, other: Extract) -> bool:
    arrays = ([extract.members, *vars(extract.rows).values()] for extract in (one, other))
    return one.columns == other.columns and all(map(np.array_equal, *arrays))


def _groups(result: AnonymizationResult, apart: Sequence[Codes | Flags], order: Codes) -> tuple[Codes, Codes]:
    """The group of each row in this `order`, and an input row of each group.

    A group is a class, cut by what else sets rows `apart`, such as a change that a recipient saw. Groups are
    numbered as they first occur, so that the numbers do not tell the order of their labels.
    """
    released = order[result.rows.kept.take(order)]
    columns = [each.take(released) for each in (result.class_of_row, *apart)]
    codes, distinct = pd.factorize(grouped(columns, len(released)))
    groups = np.full(len(order), -1)
    groups[released] = codes
    return groups.take(order), released.take(one_member(codes, len(distinct)))


def _first_record_notice(link: RecordLink, project: Path | None, *, private: bool) -> Notice:
    if not private:
        message = _(
            "Exports are recorded in {record}, so that a later extract is checked against them. "
            "Keep it and {key} with the project, and never send them."
        )
        return Notice(message.format(record=link.path.name, key=link.key.name))
    if project is None:
        return Notice(_("Save the project, so that a later extract is checked against this export."))
    message = _("The project's folder is read-only, so its exports are recorded in {path}, for you alone.")
    return Notice(message.format(path=link.path), Severity.WARNING)


def mark_sent(link: RecordLink, sent: Mapping[int, bool | None]) -> None:
    """Records, by their numbers, which exports the user says were sent and which were not."""
    with locked(link.path, NEVER.check), atomic_batch() as batch:
        read_record(link).with_sent(sent).write(batch)


def start_again(link: RecordLink) -> None:
    with locked(link.path, NEVER.check):
        try:
            read_record(link)
        except RecordError:
            end_checkpoints()
            set_aside(link)
            if link.path.parent == private_folder():
                make_private_folder(private_folder())
            with atomic_batch() as batch:
                Record(link, new_key(link.key)).write(batch)
        else:
            raise InputError(
                _("The record of exports is sound. Mark the exports that were not sent instead.")
            )


@contextmanager
def record_for(link: RecordLink | None, project: Path, notices: list[Notice]) -> Iterator[RecordLink]:
    """The link to save a project with. The record of work that had no project moves beside it."""
    beside = link_of(project) if project.exists() else None
    beside = beside if beside and beside.exists() else link_beside(project)
    if link is None or not link.exists():
        yield beside
    elif beside.path != link.path and beside.exists():
        message = _("This project keeps its own record of exports. Those in {path} are no longer checked.")
        notices.append(Notice(message.format(path=beside.path), Severity.WARNING))
        yield link
    elif link.path.parent == private_folder() != beside.path.parent:
        with locked(link.path, NEVER.check):
            record = read_record(link)
            with atomic_batch() as batch:
                replace(record, link=beside, key=replace(record.key, path=beside.key, new=True)).write(batch)
            left = link
            try:
                yield beside
            except BaseException:
                left = beside
                raise
            finally:
                for path in (left.path, left.key):
                    path.unlink()
    else:
        yield link
