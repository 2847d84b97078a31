"""From settings to a project file, keeping the comments and other keys of the file it came from."""

import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from workbench.atomic import replacing
from workbench.project import FORMAT
from workbench.project.paths import path_to
from workbench.project.rules import write_rule
from workbench.settings.columns import Action, ColumnSettings
from workbench.settings.study import Settings
from workbench.tables.tidying import tidy_name

# A default that the user wrote out may stay.
_DEFAULTS: dict[str, object] = {"action": "drop", "merge_spellings": True, "missing": []}


def save_project(settings: Settings, path: Path, previous: Path | None = None) -> None:
    text = _revised(_template(previous), settings, path.resolve().parent)
    with replacing(path, settings.files()) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def _template(previous: Path | None) -> str:
    try:
        text = previous.read_text(encoding="utf-8-sig") if previous else ""
        tomllib.loads(text)
    except (OSError, ValueError):
        # The settings matter more than the comments of a file that has gone bad since it was opened.
        return ""
    return text


def _revised(template: str, settings: Settings, folder: Path) -> str:
    plain = tomllib.loads(template)
    _apply(settings, plain, folder)
    fresh = tomlkit.dumps(plain)
    # tomlkit can misplace keys among dotted or scattered tables. Then the comments go, never a setting.
    with suppress(LookupError, ValueError, TOMLKitError):
        document = tomlkit.parse(template)
        _apply(settings, document, folder)
        text = tomlkit.dumps(document)
        if tomllib.loads(text) == tomllib.loads(fresh):
            return text
    return fresh


def _apply(settings: Settings, document: MutableMapping[str, Any], folder: Path) -> None:
    document["format"] = FORMAT
    source = path_to(folder, settings.data) if settings.data else None
    _update(document, "data", {"path": source, **vars(settings.read_options)})
    columns = document.setdefault("columns", tomlkit.table(is_super_table=True))
    # A name keeps the spelling that it has in the file, or the column would be there twice.
    written = {tidy_name(name): name for name in columns}
    for name in dict.fromkeys([*written, *settings.columns]):
        _update(document["columns"], written.get(name, name), _column_entries(settings.column(name), folder))
    _update(document, "privacy", vars(settings.privacy))
    _update(document, "search", {"method": settings.method})
    secrets = {name: path and path_to(folder, path) for name, path in vars(settings.pseudonyms).items()}
    _update(document, "pseudonyms", secrets)


def _column_entries(column: ColumnSettings, folder: Path) -> dict[str, Any]:
    reading = column.reading
    return {
        "role": column.role,
        "action": None if column.action is Action.DROP else column.action,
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
        if given := {key: _item(value) for key, value in entries.items() if value is not None}:
            parent[name] = given
        return
    table = parent[name]
    for key, value in entries.items():
        if value is None:
            if key in table and table[key] != _DEFAULTS.get(key):
                del table[key]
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
