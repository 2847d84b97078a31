"""Reads an export back with plain pandas, and holds it to what the window said and to the oracle of leaks."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tests.anonymize.leaks.judging import unaccepted_leaks
from tests.anonymize.linked.hospital import with_people
from tests.robustness.ward import CODES
from workbench.anonymize.keyed_columns import as_exported
from workbench.anonymize.linked.result import LinkedResult
from workbench.anonymize.result import AnonymizationResult
from workbench.data.sources.dataframe import to_frame
from workbench.data.table import DataTable
from workbench.privacy.roles import Role
from workbench.project.settings.settings import Settings

SUFFIXES = ".csv", ".csv", ".csv", ".xlsx", ".parquet"


@dataclass(frozen=True)
class Export:
    path: Path
    verdict: str
    settings: Settings
    # As the Release tab has them, or None if the window showed no release as current.
    rows: DataTable | None
    result: AnonymizationResult | None
    project: Path | None

    @classmethod
    def as_shown(cls, space, path):
        released = space.live.current and space.live.current.released
        document, rows = space.document, released and released.rows
        return cls(
            path, space.verdict.label.text(), document.settings, rows, space.live.result, document.project
        )

    def check(self):
        assert self.rows, f"{self.path.name} was written while the window said: {self.verdict}"
        frame, settings = _read(self.path), self.settings
        said = f"{self.path.name} is not what the window said ({self.verdict})"
        assert list(frame) == list(self.rows.names), f"{said}: its columns are {list(frame)}"
        assert not [name for name in frame if settings.column(name).role is None], f"{said}: untagged columns"
        assert len(frame) == _figure(r"keeps ([\d,]+) of", self.verdict), f"{said}: it has {len(frame)} rows"

        classes = frame.groupby(settings.columns_with_role(Role.QUASI, frame))
        assert classes.size().min() >= _figure(r"k ≥ ([\d,]+)", self.verdict), f"{said}: a class is under k"
        if l := _figure(r"ℓ ≥ ([\d.]+)", self.verdict) if settings.privacy.l else None:
            for name in settings.columns_with_role(Role.SENSITIVE, frame):
                fewest = classes[name].agg(lambda values: values[values != ""].nunique()).min()
                assert fewest >= math.ceil(l), f"{said}: a class has {fewest} values of {name}"
        if settings.privacy.t is not None and "illness" in settings.columns_with_role(Role.SENSITIVE, frame):
            distance = _farthest(frame, classes.ngroup()) if settings.privacy.t_distance is None else 0
            assert distance <= _figure(r"t ≤ ([\d.]+)", self.verdict) + 1e-9, f"{said}: t is {distance}"

        leaks = unaccepted_leaks(frame, as_exported(self.result, self.project), CODES)
        assert not leaks, f"{self.path.name} has leaks that were not accepted: {leaks}"

        # Until the first export has made the key, the window shows an example of a draw.
        unseen = {*self.result.pseudonymised, *self.result.keyed}
        shown = [column for column in self.rows.columns if column.name not in unseen]
        nulls = settings.columns_with_role(Role.QUASI, frame) if self.path.suffix == ".parquet" else []

        def cell(column, row):
            """Parquet holds a suppressed cell as a null."""
            return "" if column.name in nulls and column.text(row) == "*" else _plain(column.text(row))

        in_window = sorted(tuple(cell(column, row) for column in shown) for row in range(self.rows.rows))
        in_file = sorted(frame[[column.name for column in shown]].itertuples(index=False, name=None))
        assert in_file == in_window, f"{said}: {sorted(set(in_file) ^ set(in_window))[:4]}"


@dataclass(frozen=True)
class LinkedExport:
    # A folder of CSV files.
    path: Path
    linked: LinkedResult | None
    project: Path | None

    def check(self):
        assert self.linked, f"{self.path.name} was written while the window showed no release"
        frames = {}
        for name, table in self.linked.as_exported(self.project).tables.items():
            frames[name] = written = _read(self.path / f"{name}.csv")
            whole = to_frame(table.result.table()).map(_plain)
            shown = list(written.columns.difference(list(table.result.pseudonymised)))
            written, whole = (each.sort_values(shown, ignore_index=True) for each in (written, whole))
            assert written[shown].equals(whole[shown]), f"{name} is not what the window showed"
            # A recipient can join the quasi-identifiers of the tables above.
            joined = whole.assign(**written)
            leaks = unaccepted_leaks(joined, table.result, of_project=self.linked.leaks)
            assert not leaks, f"{name} has leaks that were not accepted: {leaks}"
        if len(frames) == 3:
            with_people(frames)  # which fails on an event of nobody


def _farthest(frame, class_of_row):
    """Between categories, the earth mover's distance is half the sum of the differences in share."""
    known = frame.illness != ""
    shares = pd.crosstab(class_of_row[known], frame.illness[known], normalize="index")
    return (shares - frame.illness[known].value_counts(normalize=True)).abs().sum(axis=1).max() / 2


def _read(path):
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    elif path.suffix == ".xlsx":
        frame = pd.read_excel(path, dtype=object, keep_default_na=False)
    else:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False, skip_blank_lines=False)
    return frame.astype(object).map(_plain)


def _plain(cell):
    """Typed formats give numbers and dates, and CSV guards what a spreadsheet would take for a formula."""
    return "" if pd.isna(cell) else re.sub(r"^'|\.0$| 00:00:00$", "", str(cell))


def _figure(pattern, verdict):
    return float(re.search(pattern, verdict)[1].replace(",", ""))
