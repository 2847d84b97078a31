"""Which of a column's values a regular expression finds something in."""

import re
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.tasks import checkpoint
from workbench.data.grouping import Flags

# Arrow compiles its pattern anew at each call, which costs more than Python takes for so few short values.
_FEW_VALUES, _SHORT = 250, 24
_AT_ONCE = 50_000
# What Python would read otherwise than Arrow does: [[:alpha:]], [[...]] and the like.
_ARROW_ONLY = re.compile(r"\[\[|\[:|\{,|--|&&|\|\||~~")


def matching(values: pa.Array, pattern: str) -> Flags:
    """The pattern is in the syntax of RE2. A null matches nothing."""
    checkpoint()
    if len(values) > _AT_ONCE:
        starts = range(0, len(values), _AT_ONCE)
        return np.concatenate([matching(values.slice(start, _AT_ONCE), pattern) for start in starts])
    if len(values) <= _FEW_VALUES and not values.null_count and (compiled := _for_python(pattern)):
        texts = values.to_pylist()
        # The two agree on printable ASCII, but not on what a space, a line's end or a capital is elsewhere.
        if (
            (joined := "".join(texts)).isascii()
            and joined.isprintable()
            and max(map(len, ["", *texts])) <= _SHORT
        ):
            return np.array([compiled.search(text) is not None for text in texts], np.bool_)
    found = pc.match_substring_regex(values, pattern)
    return np.array(found.fill_null(False) if found.null_count else found, np.bool_)


@lru_cache(512)
def _for_python(pattern: str) -> re.Pattern[str] | None:
    try:
        return None if _ARROW_ONLY.search(pattern) else re.compile(pattern)
    except re.error:
        return None
