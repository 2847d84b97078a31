"""The file that holds the key of the keyed hash."""

import hashlib
import os
import re
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.atomic import KEY_MARK, Batch, Kind, check_target, open_to_others
from workbench.errors import InputError, refuse_later_format, unreadable
from workbench.notices import Notice, Severity
from workbench.settings.study import Settings
from workbench.transforms.pseudonyms import Action
from workbench.translation import _

FORMAT = 1
_KEY_BYTES = 32
_MOST_BYTES_READ = 4096


@dataclass(frozen=True)
class Key:
    path: Path
    secret: bytes = field(repr=False)
    # Drawn just now, and not yet on disk.
    new: bool = False

    def draft(self, batch: Batch) -> None:
        text = f"{KEY_MARK} {FORMAT}\n{self.secret.hex()}\n{_check_digits(self.secret)}\n"
        batch.draft(self.path, kind=Kind.KEY).write_bytes(text.encode())


def key_path(settings: Settings, project: Path | None) -> Path | None:
    """Where the key is, or will be made."""
    return settings.pseudonyms.key or (project.resolve().with_suffix(".key") if project else None)


def with_key_named(settings: Settings, project: Path | None) -> Settings:
    """So that the hashes stay the same when the project is saved under another name."""
    if not any(column.pseudonymised and column.action is Action.HASH for column in settings.columns.values()):
        return settings
    return replace(settings, pseudonyms=replace(settings.pseudonyms, key=key_path(settings, project)))


def find_key(settings: Settings, project: Path | None) -> Key:
    """The key on disk, or else a new one. Nothing is written."""
    path = key_path(settings, project)
    if path is None:
        raise InputError(
            _("A keyed hash needs a key file. Save the project, and the key goes beside it, or name one."),
            in_project=_('[pseudonyms] key = "FILE"; or give --key'),
        )
    # A broken link is a key on a drive that is away, not a call for a new one.
    if os.path.lexists(path):
        return Key(path, _read(path))
    check_target(path, (), Kind.KEY)
    return Key(path, secrets.token_bytes(_KEY_BYTES), new=True)


def new_key_notice(path: Path) -> Notice:
    message = _(
        "A new key was made: {path}. Its pseudonyms will not match those of any earlier release. "
        "Back it up, and never send it with a release: whoever has it can test a guessed identifier."
    )
    return Notice(message.format(path=path), Severity.WARNING)


def exposure_notices(key: Key) -> list[Notice]:
    if key.new or not open_to_others(key.path):
        return []
    message = _("Other users of this computer have access to the key {path}. Restrict it with chmod 600.")
    return [Notice(message.format(path=key.path), Severity.WARNING)]


def _read(path: Path) -> bytes:
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            raise _damaged(path)
        with path.open("rb") as file:
            words = file.read(_MOST_BYTES_READ).decode("utf-8-sig", "replace").split()
    except OSError as error:
        raise unreadable(path, error) from error
    match words:
        case [mark, version, *rest] if mark == KEY_MARK and re.fullmatch("[1-9][0-9]{0,5}", version):
            refuse_later_format(path, version, FORMAT)
            if len(rest) == 2 and re.fullmatch(f"[0-9a-f]{{{2 * _KEY_BYTES}}}", rest[0]):
                secret = bytes.fromhex(rest[0])
                if rest[1] == _check_digits(secret):
                    return secret
    raise _damaged(path)


def _check_digits(secret: bytes) -> str:
    """Without them, one mistyped digit would be a sound key that matches nothing."""
    return hashlib.sha256(secret).hexdigest()[:8]


def _damaged(path: Path) -> InputError:
    message = _(
        "{path} is not a key, or is damaged, and was left as it is. Restore it from a backup. "
        "Or name a file that does not exist, to make a key that will not match earlier releases."
    )
    return InputError(message.format(path=path))
