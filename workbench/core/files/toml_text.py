"""Reading TOML that anyone may have written."""

import re
import tomllib
from typing import Any

from workbench.core.i18n.translation import _

_DEEPEST = 32
# Past any float, and well short of the digits that Python refuses to print.
_MOST_BITS = 4096
# tomllib takes time and memory by the square of a key's parts.
_LONG_KEY = re.compile(r"""[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){500}""")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises only ValueError. Whatever it returns can be walked, and quoted in a message."""
    too_deep = ValueError(_("its lists or tables are nested too deeply"))
    # A line at a time, since one search of a long file would hold up every other thread.
    if any(_LONG_KEY.match(line) for line in text.split("\n") if "." in line):
        raise too_deep
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [document]
    for _depth in range(_DEEPEST):
        if any(isinstance(value, int) and value.bit_length() > _MOST_BITS for value in level):
            raise ValueError(_("it holds a number with too many digits"))
        holders = (v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list))
        level = [value for holder in holders for value in holder]
    if level:
        raise too_deep
    return document
