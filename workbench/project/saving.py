"""From settings to a project file, keeping the comments and other keys of the file it came from."""

from collections.abc import Mapping, MutableMapping
from enum import Enum
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.atomic import replacing
from workbench.project import FORMAT
from workbench.project.paths import path_to
from workbench.project.rules import write_rule
from workbench.settings.columns import ColumnSettings
from workbench.settings.study import Settings


def save_project(settings: Settings, path: Path, previous: Path | None = None) -> None:
    folder = path.resolve().parent
    document = _template(previous)
    document["format"] = FORMAT
    source = path_to(folder, settings.data) if settings.data else None
    _update(document, "data", {"path": source, **vars(settings.read_options)})
    columns = document.setdefault("columns", tomlkit.table(is_super_table=True))
    for name in dict.fromkeys([*columns, *settings.columns]):
        _update(columns, name, _column_entries(settings.column(name), folder))
    _update(document, "privacy", vars(settings.privacy))
    _update(document, "search", {"method": settings.method})
    with replacing(path, settings.files()) as draft:
        draft.write_text(tomlkit.dumps(document), encoding="utf-8", newline="")


def _template(previous: Path | None) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(previous.read_text(encoding="utf-8-sig") if previous else "")
    except (OSError, ValueError, TOMLKitError):
        # The settings matter more than the comments of a file that has gone bad since it was opened.
        return tomlkit.document()


def _column_entries(column: ColumnSettings, folder: Path) -> dict[str, Any]:
    reading = column.reading
    return {
        "role": column.role,
        "type": reading.type,
        "decimal": reading.decimal,
        "date_order": reading.date_order,
        "missing": list(reading.missing) or None,
        "merge_spellings": None if reading.merge_spellings else False,
        "hierarchy": write_rule(column.hierarchy, folder),
    }


def _update(parent: MutableMapping[str, Any], name: str, entries: Mapping[str, Any]) -> None:
    """Set the entries that have changed in table `name`, and remove those that are None."""
    if name not in parent:
        parent[name] = {}
    table = parent[name]
    for key, value in entries.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = _item(value)
    if not table:
        del parent[name]


def _item(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        for key, entry in value.items():
            # A branch a line, so that an edit to a tree is a small diff.
            inline[key] = tomlkit.item(list(entry)).multiline(True) if key == "tree" else entry
        return inline
    return value
