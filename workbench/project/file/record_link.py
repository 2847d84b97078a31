"""Where a project's record of exports is. The project names it, so that its loss is noticed."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit

from workbench.core.errors import InputError
from workbench.core.files.app_folders import configuration_folder
from workbench.core.files.atomic import FileBatch
from workbench.core.i18n.translation import _
from workbench.core.resources import sample_project
from workbench.data.sources.source import Source
from workbench.project.file.long_trees import read_without_long_trees
from workbench.project.file.paths import path_from, path_to
from workbench.project.settings.settings import RecordLink

SECTION = "exports"
_SUFFIX = ".exports"


def link_in(document: dict[str, Any], project: Path) -> RecordLink | None:
    """The record that a parsed project names, or else the place for one. The sample keeps none."""
    project = project.resolve()
    match document.get(SECTION):
        case {"record": str(written), **others} if not others:
            return RecordLink(path_from(project.parent, written), expected=True)
        case None if project == sample_project():
            return None
        case None:
            return link_beside(project)
    message = _('{file}: [exports] must hold only record = "FILE". Correct it.')
    raise InputError(message.format(file=project.name))


def link_of(project: Path) -> RecordLink | None:
    """The link as the project file has it now."""
    return link_in(_parsed(project) or {}, project)


def link_beside(project: Path) -> RecordLink:
    beside, private = project.resolve().with_suffix(_SUFFIX), private_link(project)
    writable = os.access(beside.parent, os.W_OK) and not private.exists()
    return RecordLink(beside) if writable or RecordLink(beside).exists() else private


def private_link(place: Path | Source) -> RecordLink:
    """A place in the user's own folder, for a table that has no project or a project that is read-only."""
    if isinstance(place, Source):
        known_as = os.path.realpath(place.path) if place.path else place.describe()
    else:
        known_as = os.path.realpath(place)
    name = hashlib.sha256(os.fsencode(known_as)).hexdigest()[:32]
    return RecordLink(private_folder() / f"{name}{_SUFFIX}")


def private_folder() -> Path:
    return configuration_folder() / "exports"


def link_entries(link: RecordLink | None, folder: Path) -> dict[str, str | None]:
    return {"record": path_to(folder, link.path)} if link and link.exists() else {}


def name_in_project(link: RecordLink, project: Path, batch: FileBatch) -> None:
    """Adds the section at the end, so that every other byte stays. A read-only project is left as it is."""
    document, folder = _parsed(project), project.resolve().parent
    if document is None or SECTION in document or not all(os.access(p, os.W_OK) for p in (project, folder)):
        return
    section = "\n" + tomlkit.dumps({SECTION: {"record": path_to(folder, link.path)}})
    content = project.read_bytes()
    line_end = "\r\n" if b"\r\n" in content else "\n"
    batch.add(project).write_bytes(content + section.replace("\n", line_end).encode())


def _parsed(project: Path) -> dict[str, Any] | None:
    with suppress(OSError, ValueError):
        return read_without_long_trees(project)
    return None
