"""Numbers such as 999 or -99 that stand for "unknown"."""

import numpy as np

from workbench.data.table import Column
from workbench.data.values.notation import ValueType
from workbench.data.values.patterns import matching
from workbench.data.values.type_inference import ParseOptions, detect, present_codes

# 99, 998, 9997, 777, 888, -1, -9, -99 and the like, also with decimals of zeros or nines.
_SENTINEL = r"^(?:9+[789]|777+|888+|-9*[1789])(?:[.,](?:0+|9+))?$"
_FEWEST_OTHER_VALUES = 5
# A sentinel lies this many times as far from zero as any real value.
_FAR = 3


def sentinel_codes(column: Column, reading: ParseOptions) -> list[int]:
    """The values that are written like a sentinel, and that lie far outside the range of all the others."""
    notations = detect(column, reading).notations
    if not notations or notations[0].type is not ValueType.NUMBER:
        return []
    codes = present_codes(column, reading)
    texts = column.dictionary.take(codes)
    suspect = matching(texts, _SENTINEL)
    if not suspect.any():
        return []
    numbers = notations[0].floats(texts)
    others = numbers[~suspect & ~np.isnan(numbers)]
    if len(others) < _FEWEST_OTHER_VALUES:
        return []
    # Among small steps around zero, -1 is a value like any other, unless it stands apart from them.
    below = (numbers < 0) & (others.min() >= 0) & ((numbers < -1) | (others.min() > 1))
    far = suspect & (below | (np.abs(numbers) > _FAR * np.abs(others).max()))
    listed = {notations[0].parse(text) for text in (*reading.missing, *reading.not_missing)}
    return [code for code in codes[far].tolist() if notations[0].parse(column.values[code]) not in listed]
