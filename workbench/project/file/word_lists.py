"""The words kept or masked in redacted columns. They may be names, so their file is guarded."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit

from workbench.core.errors import InputError, refuse_later_format, unreadable
from workbench.core.files.toml_text import parse_toml
from workbench.core.i18n.translation import _, quoted
from workbench.project.file.section import TomlSection
from workbench.project.settings.settings import Settings
from workbench.transforms.redaction import Redaction, WordChoice

FORMAT = 1
SUFFIX = ".words"
HEADING = "# Words from the data, which may name people. Guard this file as you do the data."


def file_beside(project: Path) -> Path:
    # It is TOML, but with that suffix it would be offered as a project.
    return project.resolve().with_suffix(SUFFIX)


def lists_text(settings: Settings) -> str:
    """The file's text, or "" if no column has a word on either list."""
    lists = [
        {
            **({"table": table.name} if settings.is_linked else {}),
            "column": name,
            **{choice.value: sorted(words) for choice, words in found.lists.items() if words},
        }
        for table in settings.tables.values()
        for name, column in table.columns.items()
        if (found := column.transform(Redaction)) and any(found.lists.values())
    ]
    return f"{HEADING}\n" + tomlkit.dumps({"format": FORMAT, "words": lists}) if lists else ""


def with_lists(settings: Settings, path: Path) -> Settings:
    """Refuses a file that is lost or does not fit, since a word that was to be masked would be released."""
    top = TomlSection(_parsed(path), path.name)
    with top.reading(("format", "words")):
        entries = top.items("words", (dict,), _("a list of tables, each headed [[words]]"))
    for section in (top.entry("words", entry) for entry in entries):
        with section.reading(("table", "column", *WordChoice)):
            table = settings.tables.get(section.get("table", str) or settings.name)
            name = section.get("column", str) or ""
            if table is None or (redaction := table.column(name).transform(Redaction)) is None:
                message = _("The project redacts no column {name}. Correct the name, or remove its words.")
                raise InputError(message.format(name=quoted(name)))
            # A word that is on both lists is masked.
            for choice in WordChoice:
                for word in section.items(choice, (str,), _("a list of text")):
                    redaction = redaction.with_word(word, choice)
        settings = settings.with_table(table.with_transform(name, redaction))
    return replace(settings, word_lists=path)


def _parsed(path: Path) -> dict[str, Any]:
    damaged = _(
        "{file} should list the words to keep or mask, but is missing or damaged. Restore it, or remove "
        "[redaction] from the project and review the words again."
    ).format(file=path)
    try:
        entries = parse_toml(path.read_text("utf-8-sig"))
    except (FileNotFoundError, ValueError):
        raise InputError(damaged) from None
    except OSError as error:
        raise unreadable(path, error) from None
    if not isinstance(version := entries.get("format"), int):
        raise InputError(damaged)
    refuse_later_format(path.name, version, FORMAT)
    if not entries.get("words"):
        raise InputError(damaged)
    return entries
