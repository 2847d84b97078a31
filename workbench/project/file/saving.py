"""From settings to a project file, keeping the comments and other keys of the file it came from."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Item
from tomlkit.items import Table as TomlTable

from workbench.core.errors import InputError
from workbench.core.files.atomic import WriteMode, atomic_batch
from workbench.core.files.toml_text import parse_toml
from workbench.core.i18n.translation import _, one_line
from workbench.core.notices import Notice, Severity
from workbench.data.sources.tidying import tidy_name
from workbench.data.table import DataTable
from workbench.hierarchy.hierarchy import Flat
from workbench.project.file import FORMAT, record_link, used_keys, word_lists
from workbench.project.file.dp_keys import read_queries, write_domain, write_statistics
from workbench.project.file.hierarchy_rules import rule_digest, write_rule
from workbench.project.file.link_keys import write_links
from workbench.project.file.long_trees import LongTrees, read_without_long_trees
from workbench.project.file.paths import path_to
from workbench.project.file.privacy_keys import write_privacy, write_protection
from workbench.project.file.section import TomlSection
from workbench.project.file.source_keys import write_source
from workbench.project.file.transform_keys import write_acceptances, write_transforms
from workbench.project.settings.columns import ColumnSettings, LevelLimits
from workbench.project.settings.prediction import Learner
from workbench.project.settings.settings import TIME_LIMIT_SECONDS, Settings
from workbench.project.settings.snapshot import Snapshot
from workbench.project.settings.table import TableSettings

# The default values. A key that the user wrote out with its default stays in the file.
_DEFAULTS: dict[str, object] = {
    "action": "drop",
    "merge_spellings": True,
    "missing": [],
    "weight": 1,
    "neighbours": "add_remove",
    "min_level": 0,
    "l_kind": "distinct",
    "beta_kind": "basic",
    "model": "logistic",
    "time_limit": TIME_LIMIT_SECONDS,
}


def save_project(
    settings: Settings,
    path: Path,
    previous: Path | None = None,
    *,
    table: DataTable | None = None,
    comments: Mapping[str, Mapping[str, str]] | None = None,
    heading: str = "",
    previous_text: str = "",
) -> list[Notice]:
    """Writes the project, with a snapshot of `table`. `comments` go beside the columns' headings.

    They are by table and column, and "" stands for the only table or the person table. `heading` is lines of
    comment to begin with. `previous_text` is what `previous` held when it was last read. It stands in for a
    file that has since vanished or gone bad.
    """
    _refuse_newer(path)
    if table is not None:
        settings = settings.with_snapshot(table)
    words, words_file = word_lists.lists_text(settings), word_lists.file_beside(path)
    inputs = [file for file in settings.files() if file != settings.word_lists]
    settings = replace(settings, word_lists=words_file if words else None).showing_people()
    trees, folder = LongTrees(), path.resolve().parent
    template = heading + (_template(project_text(previous), trees) or _template(previous_text, trees))
    plain = tomllib.loads(template)
    used = used_keys.listed_keys(plain, previous or path)
    keys = [used_keys.entry_for(key, fingerprint, path) for key, fingerprint in used.items()]
    columns = {}
    for name, own in {"": settings, **settings.other_tables}.items():
        written = plain.get("tables", {}).get(name, {}) if name else plain
        names = dict.fromkeys([*map(tidy_name, written.get("columns", ())), *own.columns])
        columns[name] = {column: _column_entries(own.column(column), folder, trees) for column in names}
    had_words = previous == path and plain.get("redaction", {}).get("words") == words_file.name
    apply = partial(_apply, settings, columns, keys, folder)
    apply(plain)
    text, notices = tomlkit.dumps(plain), []
    if revised := _revised(template, apply, comments or {}, expected=text):
        text = revised
    elif "#" in template:
        message = _(
            "{file} was laid out in a way that could not be edited in place, so its comments are lost."
        )
        notices.append(Notice(message.format(file=path.name), Severity.WARNING))
    secrets = [file for file in vars(settings.pseudonyms).values() if file]
    # A project lists some of the data's values. One that exists keeps the permissions that its owner gave it.
    kind = WriteMode.ORDINARY if path.exists() else WriteMode.GUARDED
    with atomic_batch() as batch:
        if words:
            words_path = batch.add(words_file, [*inputs, *secrets], WriteMode.GUARDED)
            words_path.write_text(words, encoding="utf-8", newline="")
        temp_path = batch.add(path, [*settings.files(), *secrets], kind)
        temp_path.write_text(trees.restored_in(text), encoding="utf-8", newline="")
    if had_words and not words:
        words_file.unlink(missing_ok=True)
    return notices


def _refuse_newer(path: Path) -> None:
    with suppress(OSError, ValueError):
        version = read_without_long_trees(path).get("format")
        if isinstance(version, int) and version > FORMAT:
            message = _("{file} was saved by a newer workbench, and is left as it is. Choose another name.")
            raise InputError(message.format(file=path.name))


def project_text(path: Path | None) -> str:
    """The project file's text, or "" where it cannot be read."""
    with suppress(OSError, ValueError):
        return path.read_text(encoding="utf-8-sig") if path else ""
    return ""


def _template(text: str, trees: LongTrees) -> str:
    with suppress(ValueError):
        text = trees.hidden_in(text)
        tables = {name: table for name, table in parse_toml(text).items() if name != "format"}
        if _is_editable(tables):
            return text
    # The settings matter more than the comments of a file that has gone bad since it was opened.
    return ""


def _is_editable(sections: dict[str, Any]) -> bool:
    """Whether each section is of the kind that saving expects, down to those of the linked tables."""
    return (
        all(isinstance(sections.pop(name, []), list) for name in ("accept", used_keys.SECTION))
        and _all_tables(sections)
        and all(_all_tables(sections.get(name, {})) for name in ("columns", "tables"))
        and all(map(_is_editable, sections.get("tables", {}).values()))
    )


def _all_tables(entries: Mapping[str, Any]) -> bool:
    return all(isinstance(entry, dict) for entry in entries.values())


def _revised(
    template: str, apply: Callable[[Any], None], comments: Mapping[str, Mapping[str, str]], expected: str
) -> str | None:
    # tomlkit can misplace keys among dotted or scattered tables. Then the comments go, never a setting.
    with suppress(LookupError, ValueError, TOMLKitError):
        document: Any = tomlkit.parse(template)
        apply(document)
        for table, by_column in comments.items():
            columns = (document["tables"][table] if table else document)["columns"]
            for name, comment in by_column.items():
                if isinstance(heading := columns.get(name), TomlTable):
                    heading.comment(one_line(comment))
        text = tomlkit.dumps(document)
        if tomllib.loads(text) == tomllib.loads(expected):
            return text
    return None


def _apply(
    settings: Settings,
    entries: Mapping[str, Any],
    keys: list[dict[str, str]],
    folder: Path,
    document: MutableMapping[str, Any],
) -> None:
    document["format"] = FORMAT
    _apply_data(settings, entries[""], folder, document, named=settings.is_linked)
    _update(document, "release", {"recipient": settings.recipient})
    _update(document, "release", {"keep_earlier_groups": settings.keep_earlier_groups or None})
    _update(document, record_link.SECTION, record_link.link_entries(settings.record, folder))
    _update(document, "privacy", write_privacy(settings.privacy))
    time_limit = None if settings.time_limit == TIME_LIMIT_SECONDS else settings.time_limit
    _update(document, "search", {"method": settings.method, "time_limit": time_limit})
    secrets = {name: path and path_to(folder, path) for name, path in vars(settings.pseudonyms).items()}
    _update(document, "pseudonyms", secrets)
    _update(document, "redaction", {"words": settings.word_lists and path_to(folder, settings.word_lists)})
    _update(document, "report", {key: value or None for key, value in vars(settings.report).items()})
    statistics = write_statistics(settings.statistics, folder)
    if _has_queries(document, settings):
        del statistics["query"]
    _update(document, "dp", statistics)
    model = None if settings.prediction.model is Learner.LOGISTIC else settings.prediction.model
    _update(document, "evaluate", {**vars(settings.prediction), "model": model})
    _update_list(document, "accept", write_acceptances(settings.accepted))
    _update_list(document, used_keys.SECTION, keys)
    if settings.seen:
        _update(document, "seen", _snapshot_entries(settings.seen))
    _apply_event_tables(settings, entries, folder, document)


def _has_queries(document: Mapping[str, Any], settings: Settings) -> bool:
    """Whether the file lists these queries already, perhaps in other words and with comments."""
    listed = document.get("dp", {}).get("query", [])
    with suppress(InputError):
        section = TomlSection({"query": listed.unwrap() if isinstance(listed, Item) else listed}, "")
        return read_queries(section) == settings.statistics.queries
    return False


def _apply_event_tables(
    settings: Settings, entries: Mapping[str, Any], folder: Path, document: MutableMapping[str, Any]
) -> None:
    if not settings.is_linked:
        document.pop("tables", None)
        return
    document.setdefault("tables", tomlkit.table(is_super_table=True))
    for name in [name for name in document["tables"] if name not in settings.other_tables]:
        del document["tables"][name]
    for name, table in settings.other_tables.items():
        document["tables"].setdefault(name, tomlkit.table(is_super_table=True))
        section = document["tables"][name]
        _apply_data(table, entries[name], folder, section, named=False)
        _update_list(section, "accept", write_acceptances(table.accepted))
        if table.seen:
            _update(section, "seen", _snapshot_entries(table.seen))


def _apply_data(
    settings: TableSettings,
    entries: Mapping[str, Any],
    folder: Path,
    document: MutableMapping[str, Any],
    *,
    named: bool,
) -> None:
    """Writes one table's [data] and [columns]. An event table needs no `name`, since its heading has it."""
    source = write_source(settings.source, settings.read_options, folder)
    population = settings.population and path_to(folder, settings.population)
    person = False if settings.states_one_row_each else settings.person
    people = {
        "person": person,
        "weight": settings.weight,
        "household": settings.household,
        "population": population,
    }
    linked = {"name": settings.name if named else None, **write_links(settings.links)}
    lost = {"not_imported": list(settings.not_imported) or None}
    _update(document, "data", {**source, **people, **linked, **lost})
    columns = document.setdefault("columns", tomlkit.table(is_super_table=True))
    # A name keeps the spelling that it has in the file, or the column would be there twice.
    written = {tidy_name(name): name for name in columns}
    for name, column in entries.items():
        _update(document["columns"], written.get(name, name), column)


def _update_list(document: MutableMapping[str, Any], name: str, wanted: list[dict[str, str]]) -> None:
    """The entries that stay are left as they are written, with their comments."""
    if not wanted:
        document.pop(name, None)
    elif name not in document:
        document[name] = wanted
    else:
        written = document[name]
        for position in reversed(range(len(written))):
            if written[position] not in wanted:
                del written[position]
        for entry in [entry for entry in wanted if entry not in list(written)]:
            written.append(entry)


def _column_entries(column: ColumnSettings, folder: Path, trees: LongTrees) -> dict[str, Any]:
    reading, rule = column.reading, write_rule(column.hierarchy, folder)
    if rule and "tree" in rule:
        rule["tree"] = trees.shortened(rule["tree"])
    return {
        "role": column.role,
        "left_out": column.left_out or None,
        "did_not_fit": column.did_not_fit or None,
        "dropped_for": column.dropped_for,
        "type": reading.type,
        "decimal": reading.decimal,
        "date_order": reading.date_order,
        "last_year": reading.last_year,
        "missing": list(reading.missing) or None,
        "not_missing": list(reading.not_missing) or None,
        "merge_spellings": None if reading.merge_spellings else False,
        "hierarchy": rule,
        "suggested": _suggested(column),
        **write_domain(column.domain),
        "weight": None if column.weight == 1 else column.weight,
        "min_level": column.limits.lowest or None,
        "max_level": column.limits.highest,
        # `reviewed = true` was read as an accepted leak, and is written under [[accept]].
        "reviewed": None,
        **write_transforms(column.transforms),
        **write_protection(column.protection),
        "forbid_homogeneous": column.forbid_homogeneous or None,
    }


def _suggested(column: ColumnSettings) -> str | None:
    limits = column.limits if column.limits == column.suggested_limits else LevelLimits()
    absent = column.hierarchy == Flat() and limits == LevelLimits()
    return (
        rule_digest(column.hierarchy, limits) if column.suggested == column.hierarchy and not absent else None
    )


def _snapshot_entries(seen: Snapshot) -> dict[str, Any]:
    columns = [
        [name, count, " ".join(sorted(seen.categories[name]))] if name in seen.categories else [name, count]
        for name, count in seen.distinct.items()
    ]
    return {"rows": seen.rows, "columns": columns}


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
        # Entropy's l = 2.0 must become l = 2 for the kinds that take a whole number.
        elif table.get(key) != value or (key == "l" and type(value) is int and isinstance(table[key], float)):
            table[key] = _item(value)
    if not table:
        del parent[name]


def _item(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, dict):
        inline = tomlkit.inline_table()
        for key, entry in value.items():
            inline[key] = _item(entry)
        return inline
    if isinstance(value, list) and value and isinstance(value[0], list):
        # A row a line, so that an edit to a tree is a small diff.
        rows = tomlkit.array().multiline(True)
        rows.extend(value)
        return rows
    return value
