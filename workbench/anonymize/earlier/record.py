"""The record of a project's exports. It holds keyed digests and group numbers, and no value of any row.

The file has three lines: its mark and format, the JSON, and that line's HMAC. The key is a file of its own.
"""

import base64
import hmac
import json
import os
import secrets
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.anonymize.pseudonyms.key import PseudonymKey, new_key, read_key
from workbench.core.errors import InputError, refuse_later_format, unreadable
from workbench.core.files.atomic import RECORD_MARK, FileBatch, WriteMode
from workbench.core.i18n.translation import _
from workbench.core.interruptible import run_interruptibly
from workbench.core.notices import Fix, FixAction
from workbench.core.tasks import checkpoint
from workbench.data.grouping import Codes
from workbench.project.settings.settings import RecordLink

FORMAT = 1
# The record's name for a lone table, and for the person table of linked ones.
MAIN_TABLE = ""
_DIGEST, _NUMBER = "<u8", "<i4"

Digests = NDArray[np.uint64]


class RecordAction(FixAction, Enum):
    """What a notice's button asks the window to do with the record."""

    SHOW = auto()
    START_AGAIN = auto()
    REFRESH = auto()


SHOW_EXPORTS = Fix(_("Earlier exports…"), RecordAction.SHOW)


class RecordError(InputError):
    """The record or its key is missing or damaged."""


@dataclass(frozen=True)
class DigestedColumns:
    """The columns that an extract's digests were made from."""

    # The column that names a row or its person, if there is one.
    identifier: str | None
    quasi: tuple[str, ...]
    carried: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class RowDigests:
    # Of the identifier. 0 for a row that has none.
    identity: Digests
    # Of all the released columns, and of the carried ones alone.
    content: Digests
    carried: Digests


@dataclass(frozen=True, eq=False, repr=False)
class Extract:
    """One state of a table. Its rows are in the order of their numbers, which follow their digests."""

    columns: DigestedColumns
    rows: RowDigests
    # A number for each row, which the same row has in every extract.
    members: Codes


@dataclass(frozen=True, eq=False, repr=False)
class ExportedTable:
    extract: Extract
    # For each row of the extract: its group, or -1 if it was not released.
    groups: Codes
    # For each quasi-identifier that was all at one level: a digest of each group's label.
    labels: Mapping[str, Digests]


@dataclass(frozen=True, eq=False, repr=False)
class Export:
    number: int
    time: datetime
    # Empty for rows that were handed to a Python program.
    file: str
    k: int
    # Whether the user said that it was sent, or that it was not.
    sent: bool | None
    # Of all the data, whatever the order of its rows and columns.
    digest: str
    # Under `MAIN_TABLE`, and each event table under its name.
    tables: Mapping[str, ExportedTable]

    @property
    def rows(self) -> int:
        return sum(int(np.count_nonzero(table.groups >= 0)) for table in self.tables.values())

    @property
    def name(self) -> str:
        return self.file or _("a DataFrame")


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    link: RecordLink
    key: PseudonymKey
    exports: Sequence[Export] = ()

    def latest_of_extracts(self, table: str) -> list[ExportedTable]:
        """The last export of each of a table's extracts, the latest first."""
        found: dict[Extract, ExportedTable] = {}
        for export in reversed(self.exports):
            if table in export.tables:
                found.setdefault(export.tables[table].extract, export.tables[table])
        return list(found.values())

    def counting_as_sent(self, digest: str) -> list[Export]:
        """All exports but the latest ones of the data with this digest, unless the user said otherwise."""
        others = [export.number for export in self.exports if export.digest != digest]
        changed_after = max(others, default=0)
        return [e for e in self.exports if (e.number <= changed_after if e.sent is None else e.sent)]

    def with_sent(self, sent: Mapping[int, bool | None]) -> "Record":
        if unknown := sent.keys() - {export.number for export in self.exports}:
            message = _("The record has no export {number}. List the exports to see their numbers.")
            raise InputError(message.format(number=min(unknown)))
        return replace(self, exports=[replace(e, sent=sent.get(e.number, e.sent)) for e in self.exports])

    def write(self, batch: FileBatch) -> None:
        sealed = run_interruptibly(self._sealed, checkpoint)
        batch.add(self.link.path, kind=WriteMode.RECORD).write_bytes(sealed)
        if self.key.new:
            self.key.write(batch, WriteMode.COPY)

    def _sealed(self) -> bytes:
        extracts = list(dict.fromkeys(t.extract for export in self.exports for t in export.tables.values()))
        content = {
            "extracts": [_extract_entries(extract) for extract in extracts],
            "exports": [_export_entries(export, extracts) for export in self.exports],
        }
        checkpoint()
        body = json.dumps(content).encode()
        return b"\n".join((f"{RECORD_MARK} {FORMAT}".encode(), body, _seal(self.key, body), b""))


def read_record(link: RecordLink) -> Record:
    """The record, or an empty one with a new key where the project has never had one."""
    if not link.exists():
        return Record(link, new_key(link.key))
    if not os.path.lexists(link.path):
        raise _unusable(_("The record of exports {path} is missing."), link)
    try:
        heading, *lines = (link.path.read_bytes() if link.path.is_file() else b"").splitlines() or [b""]
    except OSError as error:
        raise unreadable(link.path, error) from error
    mark, _space, version = heading.decode(errors="replace").partition(" ")
    if mark == RECORD_MARK:
        refuse_later_format(link.path, version, FORMAT)
    try:
        key = read_key(link.key)
    except InputError:
        raise _unusable(_("{key}, the key to the record of exports, is missing or damaged."), link) from None
    if (mark, version) != (RECORD_MARK, str(FORMAT)) or len(lines) != 2 or lines[1] != _seal(key, lines[0]):
        raise _unusable(_("The record of exports {path} is damaged, or {key} is not its key."), link)
    content = json.loads(lines[0])
    extracts = [_extract(entries) for entries in content["extracts"]]
    return Record(link, key, [_export(entries, extracts) for entries in content["exports"]])


def set_aside(link: RecordLink) -> None:
    """Renames what is left of a record, which may yet be mended."""
    suffix = f".{secrets.token_hex(6)}.earlier"
    for path in filter(os.path.lexists, (link.path, link.key)):
        try:
            path.rename(path.with_name(path.name + suffix))
        except OSError as error:
            raise unreadable(path, error) from error


def _unusable(problem: str, link: RecordLink) -> RecordError:
    advice = _(
        "Without it, a release cannot be checked against those that were sent before. Restore it from a "
        "backup. If nothing was sent, start the record again."
    )
    return RecordError(
        f"{problem.format(path=link.path, key=link.key)} {advice}",
        Fix(_("Start the record again"), RecordAction.START_AGAIN),
        in_project=_('[exports] record = "FILE"; or run “workbench exports --start-again” on it'),
    )


def _seal(key: PseudonymKey, body: bytes) -> bytes:
    return hmac.new(key.secret, b"record " + body, "sha256").hexdigest().encode()


def _extract_entries(extract: Extract) -> dict[str, Any]:
    return {
        "columns": vars(extract.columns),
        "rows": {name: _packed(digests, _DIGEST) for name, digests in vars(extract.rows).items()},
        "members": _packed(extract.members, _NUMBER),
    }


def _extract(entries: Mapping[str, Any]) -> Extract:
    columns = entries["columns"]
    return Extract(
        DigestedColumns(columns["identifier"], tuple(columns["quasi"]), tuple(columns["carried"])),
        RowDigests(**{name: _unpacked(text, _DIGEST) for name, text in entries["rows"].items()}),
        _unpacked(entries["members"], _NUMBER),
    )


def _export_entries(export: Export, extracts: Sequence[Extract]) -> dict[str, Any]:
    tables = {
        name: {
            "extract": extracts.index(table.extract),
            "groups": _packed(table.groups, _NUMBER),
            "labels": {column: _packed(digests, _DIGEST) for column, digests in table.labels.items()},
        }
        for name, table in export.tables.items()
    }
    return vars(export) | {"time": export.time.isoformat(timespec="seconds"), "tables": tables}


def _export(entries: dict[str, Any], extracts: Sequence[Extract]) -> Export:
    tables = {
        name: ExportedTable(
            extracts[table["extract"]],
            _unpacked(table["groups"], _NUMBER),
            {column: _unpacked(text, _DIGEST) for column, text in table["labels"].items()},
        )
        for name, table in entries["tables"].items()
    }
    read: dict[str, Any] = {"time": datetime.fromisoformat(entries["time"]), "tables": tables}
    return Export(**entries | read)


def _packed(values: NDArray[Any], kind: str) -> str:
    # Digests do not compress, so no time is spent trying.
    level = int(kind == _NUMBER or not values.any())
    return base64.b64encode(zlib.compress(values.astype(kind).tobytes(), level)).decode()


def _unpacked(text: str, kind: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), kind)
