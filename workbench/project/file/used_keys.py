"""The project's record of the keys that it has used, so that a lost key is never replaced unnoticed.

Each is a [[used_key]] entry with the key's path and fingerprint. The project never holds the key itself.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from workbench.core.errors import InputError
from workbench.core.files.atomic import atomic_write
from workbench.core.files.toml_text import parse_toml
from workbench.core.i18n.translation import _
from workbench.project.file.long_trees import read_without_long_trees
from workbench.project.file.paths import path_from_folder_of

SECTION = "used_key"


def used_keys(project: Path | None) -> dict[Path, str]:
    """Each key's fingerprint by its full path, as the project file has them now."""
    with suppress(OSError, ValueError):
        if project:
            return listed_keys(read_without_long_trees(project), project)
    return {}


def listed_keys(document: dict[str, Any], project: Path) -> dict[Path, str]:
    found, entries = {}, document.get(SECTION, [])
    for entry in entries if isinstance(entries, list) else [None]:
        match entry:
            case {"path": str(path), "fingerprint": str(fingerprint)} if "\0" not in path:
                found[Path(os.path.realpath(project.resolve().parent / path))] = fingerprint
            case _damaged:
                message = _(
                    "{file}: each [[used_key]] needs a path and a fingerprint. Correct it, or delete it."
                )
                raise InputError(message.format(file=project.name))
    return found


def entry_for(key: Path, fingerprint: str, project: Path) -> dict[str, str]:
    return {"path": path_from_folder_of(project, key), "fingerprint": fingerprint}


def record_key(key: Path, fingerprint: str, project: Path) -> None:
    """Adds the entry at the end, so that every other byte of the project stays as it is."""
    if Path(os.path.realpath(key)) in used_keys(project):
        return
    entry = "\n" + tomlkit.dumps({SECTION: [entry_for(key, fingerprint, project)]})
    with atomic_write(project) as temp_path:
        content = project.read_bytes()
        line_end = "\r\n" if b"\r\n" in content else "\n"
        content += entry.replace("\n", line_end).encode()
        parse_toml(content.decode("utf-8-sig"))
        temp_path.write_bytes(content)
