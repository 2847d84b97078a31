"""k, ℓ and t of a frame of text, by pycanon or, where it is unfit or too slow, by plain pandas.

Nothing here may use the engine: it is the second opinion on it. Blank means missing.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

PYCANON, PANDAS = "pycanon", "pandas"

# pycanon loops over the classes in Python, and for t over the values too. Each limit is a few seconds.
_MOST_CLASSES_FOR_K = 250_000
_MOST_CLASSES_FOR_L = 20_000
_MOST_CLASS_VALUE_PAIRS = 15_000
_MOST_ROW_VALUE_PAIRS = 20_000_000
_CELLS_AT_ONCE = 2_000_000


def measure_k(frame: pd.DataFrame, quasi: list[str]) -> tuple[int, str]:
    from pycanon import anonymity

    sizes = frame.groupby(quasi, sort=False).size()
    if len(sizes) > _MOST_CLASSES_FOR_K:
        return int(sizes.min()), PANDAS
    return int(anonymity.k_anonymity(frame, quasi)), PYCANON


def measure_l(frame: pd.DataFrame, quasi: list[str], column: str) -> tuple[int, str]:
    from pycanon import anonymity

    present, classes = _present(frame, quasi, column)
    if present is None:
        return 0, PANDAS
    if classes > _MOST_CLASSES_FOR_L:
        return int(present.groupby(quasi, sort=False)[column].nunique().min()), PANDAS
    return int(anonymity.l_diversity(present, quasi, [column])), PYCANON


def measure_t(
    frame: pd.DataFrame, quasi: list[str], column: str, order: Sequence[str] | None
) -> tuple[float, str]:
    """Against the frame's own distribution. `order` lists the values from lowest to highest, if they rank."""
    from pycanon import anonymity

    present, classes = _present(frame, quasi, column)
    if present is None:
        return np.inf, PANDAS
    counts = present[column].value_counts()
    rank = {value: float(position) for position, value in enumerate(order or ())}
    slow = (
        classes * len(counts) > _MOST_CLASS_VALUE_PAIRS or len(present) * len(counts) > _MOST_ROW_VALUE_PAIRS
    )
    # On one number alone, pycanon divides by zero.
    if slow or len(counts) == 1:
        if order:
            counts = counts[sorted(counts.index, key=rank.__getitem__)]
        return measure_t_against(frame, quasi, column, counts, ordered=bool(order))
    if order:
        present = present.assign(**{column: present[column].map(rank)})
    return float(anonymity.t_closeness(present, quasi, [column])), PYCANON


def measure_t_against(
    frame: pd.DataFrame, quasi: list[str], column: str, counts: pd.Series, *, ordered: bool
) -> tuple[float, str]:
    """Against a distribution given as rows by value. pycanon knows only the frame's own."""
    present, classes = _present(frame, quasi, column)
    if present is None:
        return np.inf, PANDAS
    expected = (counts / counts.sum()).to_numpy()
    cells = pd.DataFrame(
        {"class": present.groupby(quasi).ngroup(), "value": counts.index.get_indexer(present[column])}
    )
    shares = cells.groupby("class")["value"].value_counts(normalize=True).reset_index(name="share")
    if not ordered:
        surplus = (shares["share"] - expected[shares["value"]]).clip(lower=0)
        return float(surplus.groupby(shares["class"]).sum().max()), PANDAS
    worst = 0.0
    batch = min(max(_CELLS_AT_ONCE // len(expected), 1), classes)
    for _start, part in shares.groupby(shares["class"] // batch):
        observed = np.zeros((part["class"].nunique(), len(expected)))
        observed[part["class"] % batch, part["value"]] = part["share"]
        worst = max(worst, np.abs(np.cumsum(observed - expected, axis=1)).sum(axis=1).max())
    return float(worst / max(len(expected) - 1, 1)), PANDAS


def _present(frame: pd.DataFrame, quasi: list[str], column: str) -> tuple[pd.DataFrame | None, int]:
    """The rows that have a value, or None if some class has no such row; and the number of classes."""
    # pycanon gives wrong answers, silently, on any index but the default.
    present = frame.loc[frame[column] != "", [*quasi, column]].reset_index(drop=True)
    classes = frame.groupby(quasi, sort=False).ngroups
    return (present if present.groupby(quasi, sort=False).ngroups == classes else None), classes
