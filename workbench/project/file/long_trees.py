"""Keeps long hand-made trees away from tomlkit and tomllib, which take seconds over thousands of lines."""

import re
import secrets
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from workbench.core.files.toml_text import parse_toml

_LONG = 200
_AS_WRITTEN = re.compile(rf'(?<=tree = )\[\n(?:    \["[^\n]*"\],\n){{{_LONG},}}+\]')
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f]')
_ESCAPES = {'"': '\\"', "\\": "\\\\"}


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

    def _stand_in(self, written: str) -> str:
        return self._stand_ins.setdefault(written, secrets.token_hex(16))


def _escaped(label: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: _ESCAPES.get(match[0], f"\\u{ord(match[0]):04x}"), label)
