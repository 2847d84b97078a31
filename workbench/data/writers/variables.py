"""What SPSS and Stata share: strict names with labels, dates as numbers, strings of limited length."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from workbench.core.errors import InputError
from workbench.core.files.pyreadstat_file import watched
from workbench.core.i18n.translation import _, listing, number, quoted
from workbench.core.notices import Notice, Severity
from workbench.data.writers.content import OutputColumn, OutputTable, all_match
from workbench.data.writers.output_format import OutputFormat, OutputHeader, Progress
from workbench.data.writers.stored_types import StoredColumn, StoredType
from workbench.data.writers.value_labels import LabelRules

_MOST_VARIABLES = 32_767
_CELLS_A_STEP = 20_000
# Whole seconds, in the years that both the packages and pandas can read.
_READABLE_MOMENT = r"^(1[7-9]|2[01])[^.]*$"


class _WatchedFrame(pd.DataFrame):  # type: ignore[misc]
    """pyreadstat takes no callback and holds the interpreter, except when it asks for a column or a row."""

    _metadata = ["progress", "done"]  # noqa: RUF012

    @classmethod
    def of(cls, columns: Mapping[str, NDArray[Any]], progress: Progress) -> "_WatchedFrame":
        frame = cls(columns, copy=False)
        frame.progress, frame.done = progress, 0.1
        return frame

    def items(self) -> Iterator[Any]:
        for column in super().items():
            self.progress(self.done)
            yield column

    def itertuples(self, **options: Any) -> Iterator[tuple[Any, ...]]:
        step = max(_CELLS_A_STEP // len(self.columns), 1)
        for row, cells in enumerate(super().itertuples(**options)):
            if not row % step:
                self.progress(0.1 + 0.9 * row / len(self))
            yield cells
        self.done = 1.0


@dataclass(frozen=True)
class PackageLimits:
    """The rules of one statistics package."""

    name: str
    longest_name: int
    reserved: re.Pattern[str]
    longest_label: int
    # In bytes of UTF-8.
    largest_label: int
    longest_string: int
    value_labels: LabelRules
    # Given the most characters before the point, and how the numbers are stored.
    number_format: Callable[[int, StoredColumn], str]
    # A date is a number: its distance from the epoch. For each type: its unit, and its display format.
    epoch: np.datetime64
    calendar: Mapping[StoredType, tuple[np.timedelta64, str]]
    # Given the frame, the path and the keywords that pyreadstat's writers share.
    save: Callable[..., None]

    def heading(self, names: Sequence[str], given: Mapping[str, str]) -> OutputHeader:
        """A column with no variable label has its name for one."""
        legal = self._legal_names(names)
        labels = [self._label(given.get(name) or name) for name in names]
        notices = []
        changes = {old: f"{quoted(old)} → {new}" for old, new in zip(names, legal, strict=True) if old != new}
        if renamed := [change for name, change in changes.items() if not given.get(name)]:
            message = _("Some columns were renamed for {package}, and keep their names as labels: {changes}.")
            notices.append(Notice(message.format(package=self.name, changes=listing(renamed, 20))))
        if renamed := [change for name, change in changes.items() if given.get(name)]:
            message = _("Some columns were renamed for {package}: {changes}.")
            notices.append(Notice(message.format(package=self.name, changes=listing(renamed, 20))))
        cut = [name for name, label in zip(names, labels, strict=True) if label != (given.get(name) or name)]
        if lost := [quoted(name) for name in cut if not given.get(name)]:
            message = _("{package} cannot hold these names whole, even as labels: {names}.")
            notices.append(Notice(message.format(package=self.name, names=listing(lost)), Severity.WARNING))
        if lost := [quoted(name) for name in cut if given.get(name)]:
            message = _(
                "{package} cannot hold the variable labels of {names} whole. A codebook has them in full."
            )
            notices.append(Notice(message.format(package=self.name, names=listing(lost)), Severity.WARNING))
        return OutputHeader(legal, labels, notices)

    def stored_column(self, field: OutputColumn) -> StoredColumn:
        stored = self.value_labels.stored(field)
        if stored.type is StoredType.BOOLEAN:
            codes = {text: float(text == "True") for text in field.present.to_pylist()}
            return StoredColumn(StoredType.CODE, codes=codes)
        if stored.type in self.calendar and not all_match(field.present, _READABLE_MOMENT):
            return StoredColumn()
        return stored

    def output_format(self) -> OutputFormat:
        return OutputFormat(
            self.name, self.write, self.heading, check=self.check, stored_column=self.stored_column
        )

    def check(self, content: OutputTable) -> None:
        if len(content.fields) > _MOST_VARIABLES:
            message = _(
                "The release has {count} columns, and {package} takes {most}. Export to CSV or Parquet."
            )
            count, most = number(len(content.fields)), number(_MOST_VARIABLES)
            raise InputError(message.format(count=count, package=self.name, most=most))
        too_long = _("text written for {package} is limited to {most} bytes.").format(
            package=self.name, most=number(self.longest_string)
        )
        for field in content.fields:
            field.refuse_if(lambda text: len(text.encode()) > self.longest_string, too_long)

    def write(self, content: OutputTable, path: Path, progress: Progress) -> None:
        import pyreadstat

        heading = self.heading(content.names, content.labels)
        columns, formats, labels = {}, {}, {}
        for name, field in zip(heading.names, content.fields, strict=True):
            progress(0)
            stored = self.stored_column(field)
            values = self._values(field, stored)
            columns[name] = values.take(field.codes)
            if stored.type in self.calendar:
                formats[name] = self.calendar[stored.type][1]
            elif stored.type is not StoredType.TEXT:
                whole = len(str(int(np.nanmax(np.abs(values), initial=0)))) + bool((values < 0).any())
                formats[name] = self.number_format(whole, stored)
            remarks = {float(text): label for text, label in stored.remarks.items()}
            if by_code := {code: text for text, code in stored.codes.items()} | remarks:
                labels[name] = dict(sorted(by_code.items()))
        options = {
            "column_labels": list(heading.labels),
            "variable_format": formats,
            "variable_value_labels": labels,
        }
        progress(0.1)
        try:
            self.save(_WatchedFrame.of(columns, progress), str(path), **options)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            # Its message may quote a cell. All else that it refuses was refused by `check`.
            raise _cut_short() from error

    def _values(self, field: OutputColumn, stored: StoredColumn) -> NDArray[Any]:
        """What is written for each of the column's values."""
        texts = pc.if_else(field.missing, "", field.dictionary).to_pylist()
        if stored.type in self.calendar:
            moments = np.array([text or "NaT" for text in texts], "datetime64[ms]")
            return np.asarray((moments - self.epoch) / self.calendar[stored.type][0])
        written = [stored.codes.get(text, text) if text else "" for text in texts]
        if stored.type is StoredType.TEXT:
            return np.array(written, object)
        return np.array([np.nan if value == "" else float(value) for value in written])

    def _legal_names(self, names: Sequence[str]) -> list[str]:
        stems = [self._legal(name) for name in names]
        chosen: dict[int, str] = {}
        taken: set[str] = set()
        # A name that needs no change keeps it. SPSS does not tell capitals from small letters.
        for position in sorted(range(len(names)), key=lambda i: stems[i] != names[i]):
            name, count = stems[position], 1
            while name.lower() in taken:
                count += 1
                name = f"{stems[position][: self.longest_name - len(str(count)) - 1]}_{count}"
            taken.add(name.lower())
            chosen[position] = name
        return [chosen[position] for position in range(len(names))]

    def _legal(self, name: str) -> str:
        plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        stem = re.sub(r"[^A-Za-z0-9_]+", "_", plain).strip("_")
        if not stem[:1].isalpha() or self.reserved.fullmatch(stem):
            stem = f"v_{stem}"
        return stem[: self.longest_name].rstrip("_")

    def _label(self, name: str) -> str:
        cut = name[: self.longest_label].encode()[: self.largest_label]
        return cut.decode(errors="ignore").strip()


def confirm_written(path: Path, frame: Any, read: Callable[..., Any]) -> None:
    """ReadStat passes over a write of which the drive took nothing, and leaves a file cut short."""
    # A drive that is still full says so here, and ReadStat is spared a damaged file.
    with path.open("ab", buffering=0) as file:
        size = file.tell()
        file.write(b"\0")
        file.truncate(size)
    last = frame.columns[-1]
    with path.open("rb") as opened, watched(opened, size, lambda _share: frame.progress(1)) as written:
        cells = read(written, usecols=[last], output_format="dict")[0][last]
    if len(cells) != len(frame):
        raise _cut_short()


def _cut_short() -> OSError:
    # The error has no number, since `reason` would replace the words of one that has.
    return OSError(None, _("the drive did not take the data"))
