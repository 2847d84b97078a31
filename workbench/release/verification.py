"""Reading a written file back, and checking it against what was promised."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from workbench.release.checks import Check, k_check, l_check, suppression_check, t_check
from workbench.release.second_opinion import PANDAS, measure_k, measure_l, measure_t, measure_t_against
from workbench.translation import _, number, quoted


@dataclass(frozen=True)
class InputValues:
    """A sensitive column of the input: each value as written, from lowest to highest, with its rows."""

    counts: Sequence[tuple[str, int]]
    ordered: bool


@dataclass(frozen=True)
class Promise:
    header: Sequence[str]
    # Columns by their position in the header.
    quasi: Sequence[int]
    sensitive: Mapping[int, InputValues]
    rows_in: int
    rows_out: int
    suppression_limit: int
    k: int
    l: int | None
    t: float | None


def verify(path: Path, separator: str, promise: Promise) -> Iterator[Check]:
    """Each check in turn. The caller stops at the first that fails, since the later ones build on it."""
    try:
        lines = pd.read_csv(
            path, sep=separator, header=None, dtype=object, na_filter=False, skip_blank_lines=False
        )
    except ValueError:
        yield Check(_("The file reads back"), _("yes"), _("no"), False, PANDAS)
        return
    header = lines.iloc[0].tolist()
    frame = lines.iloc[1:].reset_index(drop=True).rename(columns=str)
    expected = list(promise.header)
    subject = _("Columns: the released ones and no other")
    yield Check(subject, number(len(expected)), number(len(header)), header == expected, PANDAS)
    rows = len(frame)
    yield Check(
        _("Rows written"), number(promise.rows_out), number(rows), 0 < rows == promise.rows_out, PANDAS
    )
    yield suppression_check(promise.suppression_limit, promise.rows_in - rows, PANDAS)

    quasi = [str(position) for position in promise.quasi]
    yield k_check(promise.k, *measure_k(frame, quasi))
    for position, source in promise.sensitive.items():
        name, column = header[position], str(position)
        counts = (
            pd.DataFrame(source.counts, columns=["value", "rows"]).groupby("value", sort=False)["rows"].sum()
        )
        if strangers := int((~frame[column].isin(["", *counts.index])).sum()):
            subject = _("Values of {column} that the input lacks").format(column=quoted(name))
            yield Check(subject, "0", number(strangers), False, PANDAS)
        if promise.l is not None:
            yield l_check(name, promise.l, *measure_l(frame, quasi, column))
        if promise.t is not None:
            to_input = measure_t_against(frame, quasi, column, counts, ordered=source.ordered)
            yield t_check(name, promise.t, *to_input, against_input=True)
            to_release = measure_t(frame, quasi, column, list(counts.index) if source.ordered else None)
            yield t_check(name, promise.t, *to_release, against_input=False)
