"""Keeps long hand-made trees away from tomlkit and tomllib, which take seconds over thousands of lines."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from workbench.core.files.toml_text import parse_toml

_LONG = 200
_AS_WRITTEN = re.compile(rf'(?<=tree = )\[\n(?:    \["[^\n]*"\],\n){{{_LONG},}}+\]')
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f]')
_PLAIN_ROW = re.compile(r'    \["[^"\\\x00-\x1f\x7f]*"(?:, "[^"\\\x00-\x1f\x7f]*")*\],')
_ESCAPES = {'"': '\\"', "\\": "\\\\"}


def parse_project(text: str) -> dict[str, Any]:
    """Gives what `parse_toml` does, far sooner where long trees are written as they were saved."""
    trees = LongTrees()
    if (short := trees.hidden_in(text)) != text:
        # An error is left to the whole text, whose line numbers are the user's.
        with suppress(ValueError):
            document = parse_toml(short)
            # What only looks like a tree, inside a string or a comment, is no value to put back.
            if trees.put_back(document) == len(_AS_WRITTEN.findall(text)):
                return document
    return parse_toml(text)


def read_without_long_trees(project: Path) -> dict[str, Any]:
    """The project's TOML, for a reader that needs no hierarchy. Raises OSError or ValueError."""
    return parse_toml(LongTrees().hidden_in(project.read_text(encoding="utf-8-sig")))


class LongTrees:
    """Swaps each long tree for a short placeholder, and back once tomlkit has written the rest."""

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}

    def hidden_in(self, text: str) -> str:
        return _AS_WRITTEN.sub(lambda match: f'"{self._stand_in(match[0])}"', text)

    def shortened(self, rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]] | str:
        if len(rows) < _LONG:
            return rows
        if _NEEDS_ESCAPE.search("".join(set(chain.from_iterable(rows)))):
            rows = [[_escaped(label) for label in row] for row in rows]
        lines = '"],\n    ["'.join(map('", "'.join, rows))
        return self._stand_in(f'[\n    ["{lines}"],\n]')

    def restored_in(self, text: str) -> str:
        for written, stand_in in self._stand_ins.items():
            text = text.replace(f'"{stand_in}"', written)
        return text

    def put_back(self, table: dict[str, Any]) -> int:
        """Swaps the placeholders for rows, and counts them. Raises ValueError if a label has an escape."""
        count = sum(self.put_back(value) for value in table.values() if isinstance(value, dict))
        for written, stand_in in self._stand_ins.items():
            if table.get("tree") == stand_in:
                lines = written.split("\n")[1:-1]
                if not all(_PLAIN_ROW.fullmatch(line) for line in lines):
                    raise ValueError
                table["tree"] = [line.strip()[2:-3].split('", "') for line in lines]
                count += 1
        return count

    def _stand_in(self, written: str) -> str:
        return self._stand_ins.setdefault(written, secrets.token_hex(16))


def _escaped(label: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: _ESCAPES.get(match[0], f"\\u{ord(match[0]):04x}"), label)
