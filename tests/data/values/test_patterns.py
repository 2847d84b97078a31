import random

import pyarrow.compute as pc
import pytest

from workbench.data.table import text_array
from workbench.data.values.notation import ISO_MOMENT, NOTATIONS
from workbench.data.values.patterns import matching

PATTERNS = (r"^\d+$", r"\w\s\w", r"(?i)^k\b", r"\pL", "[[:alpha:]]", "^a{,2}$", r"1\z", "^.$", ISO_MOMENT)
PIECES = (*"19akK.,-$% ", "\n", "\v", "\u0663", "\u212a", "é", "2020-01-02", "{,2}")


@pytest.mark.parametrize("pattern", [*PATTERNS, NOTATIONS[0]._amount.pattern])
def test_a_value_matches_alone_as_it_does_for_arrow(pattern):
    draw = random.Random(0)
    texts = ["a{,2}", *("".join(draw.choices(PIECES, k=draw.randrange(4))) for _text in range(400))]
    expected = pc.match_substring_regex(text_array(texts), pattern).to_pylist()
    assert any(expected)
    assert [matching(text_array([text]), pattern)[0] for text in texts] == expected
