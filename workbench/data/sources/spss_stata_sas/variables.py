"""The variables of statistical packages as text: their display formats and their value labels."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import numpy as np
import pyarrow as pa

from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Notice, Severity
from workbench.data.sources.cell_text import SECONDS_A_DAY, duration_text, moment_text, number_text
from workbench.data.sources.tidying import tidy_text
from workbench.data.table import Storage
from workbench.data.values.typed_column import fold

Render = Callable[[float], str]
Value = float | str

_EXCUSE_CODE = re.compile(r"-\d+|9+[5-9]|88+|77+|9")
# The label of a tail in one of our own exports, whose code is nobody's exact value.
_OPEN_BAND = re.compile(r"(<|>=) -?[0-9.]+")
# Many surveys write yes as 1 and no as 5.
_WIDEST_PAIR_OF_CODES = 4


@dataclass(frozen=True)
class StatisticsPackage:
    # A pattern for each kind of display format, the first that matches being the one meant.
    formats: Sequence[tuple[str, Render]]
    # The format that pads with zeros; its group is the width.
    padded: str


def _since(epoch: datetime, seconds_a_unit: float) -> Render:
    return lambda value: moment_text(epoch, value * seconds_a_unit)


def _period(a_year: int, pattern: str, value: float) -> str:
    years, within = divmod(int(value), a_year)
    return pattern.format(1960 + years, within + 1)


_1582, _1960 = datetime(1582, 10, 14), datetime(1960, 1, 1)

SPSS = StatisticsPackage(
    (("[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", _since(_1582, 1)), ("[DM]?TIME", duration_text)), r"N(\d+)(\.0)?"
)
STATA = StatisticsPackage(
    (
        ("%-?t[cC]_?[Hh][Hh][^DdNnYyJj]*$", lambda value: duration_text(value / 1000 % SECONDS_A_DAY)),
        ("%-?t[cC]", _since(_1960, 0.001)),
        ("%-?t?d", _since(_1960, SECONDS_A_DAY)),
        ("%-?tw", partial(_period, 52, "{}w{}")),
        ("%-?tm", partial(_period, 12, "{}-{:02}")),
        ("%-?tq", partial(_period, 4, "{}q{}")),
        ("%-?th", partial(_period, 2, "{}h{}")),
    ),
    r"%0(\d+)\.0[fg]",
)
SAS = StatisticsPackage(
    (
        (
            r"(DATETIME|DATEAMPM|MDYAMPM|NLDATM\w*|(E|B|IS)8601D[TNZ]|DT(DATE|MONYY|YEAR))[\d.]*$",
            _since(_1960, 1),
        ),
        (r"(TIME|TIMEAMPM|HHMM|MMSS|TOD|(E|B|IS)8601TM)[\d.]*$", duration_text),
        (
            r"(DATE|(DDMMYY|MMDDYY|YYMMDD|YYMM|MMYY|YYQ)[BCDNPS]?|MONYY|YYMON|(WEEK|WORD)DAT[EX]|JULIAN|YEAR"
            r"|NLDATE\w*|(E|B|IS)8601DA)[\d.]*$",
            _since(_1960, SECONDS_A_DAY),
        ),
    ),
    r"Z(\d+)\.?0?",
)


class PackageVariable:
    def __init__(
        self,
        package: StatisticsPackage,
        display: str,
        single: bool,
        labels: Mapping[Value, str],
        *,
        scale: bool,
    ) -> None:
        self._render = next(
            (render for pattern, render in package.formats if re.match(pattern, display)), None
        )
        padded = re.fullmatch(package.padded, display)
        self._width = int(padded[1]) if padded else 0
        self._single = single
        self._labels = {
            self.code(value): text for value, label in labels.items() if (text := tidy_text(label))
        }
        self._stored = {self.code(value): value for value in labels}
        numbers = {self.code(value): value for value in labels if not isinstance(value, str)}
        points = {
            code: numbers[code] for code in self._labels if code in numbers and not self._is_excuse(code)
        }
        # This is decided by the labels alone, so that one row cannot change how the others are read.
        remarks = _marks_a_quantity(list(points.values()), [self._labels[code] for code in points], scale)
        self._remarks = {code: self._labels.pop(code) for code in points} if remarks else {}

    def _is_excuse(self, code: str) -> bool:
        """Whether a label, such as "Refused" for 99, means that there is no answer and so no number."""
        return bool(_EXCUSE_CODE.fullmatch(code)) and not re.search(r"\d", self._labels[code])

    def code(self, value: Value) -> str:
        if isinstance(value, str):
            return tidy_text(value)
        if self._render:
            try:
                return self._render(value)
            except (OverflowError, ValueError):
                pass
        value = float(value)
        # As a double, the single 0.1 is 0.10000000149.
        text = number_text(value, str(np.float32(value)) if self._single else None)
        return text.zfill(self._width) if text.isdigit() else text

    def storage(self, *, as_text: bool) -> Storage:
        if self._render:
            return Storage()
        codes = {
            text: code if as_text else self._stored[code] for code, text in self._distinct_labels().items()
        }
        return Storage(pa.string() if as_text else None, codes, self._remarks)

    def _distinct_labels(self) -> dict[str, str]:
        # This is decided by the labels alone. If one row's stray code could rename a label, it would move a
        # published count.
        uses = Counter(map(fold, self._labels.values()))
        return {c: f"{text} ({c})" if uses[fold(text)] > 1 else text for c, text in self._labels.items()}

    def labelled(self, codes: list[str], where: str) -> tuple[list[str], list[Notice]]:
        """The text for each code. A label that could stand for another code too is followed by its own."""
        unused = [f"{code} = {quoted(label)}" for code, label in self._remarks.items() if code in codes]
        message = _("{where} holds quantities, so its numbers were read in place of these labels: {labels}.")
        notices = [Notice(message.format(where=where, labels=listing(unused)))] if unused else []
        if not self._labels:
            return codes, notices
        bare = [code for code in codes if code and code not in self._labels]
        uses = set(map(fold, self._labels.values()))
        texts = self._distinct_labels() | {code: f"{code} ({code})" for code in bare if fold(code) in uses}
        shared = [texts[code] for code in codes if texts.get(code) != self._labels.get(code)]
        # Where most codes have no label they are quantities, and a lone label is that of a ticked box.
        partly = bare if 2 * len(bare) < sum(map(bool, codes)) else []
        return [texts.get(code, code) if code else "" for code in codes], [
            *notices,
            *_notices(where, shared, partly),
        ]


def _marks_a_quantity(points: Sequence[float], labels: Sequence[str], scale: bool) -> bool:
    """Whether labels only remark on a point of a quantity, as "90 or older" does, or on its two ends."""
    if all(map(_OPEN_BAND.fullmatch, labels)):
        return False
    if len(points) == 1:
        # A lone label for 1 is a ticked box.
        return points[0] != 1
    if len(points) == 2 and abs(points[0] - points[1]) > _WIDEST_PAIR_OF_CODES:
        return scale or any(re.search(r"\d", label) for label in labels)
    return False


def _notices(where: str, shared: Sequence[str], bare: Sequence[str]) -> Iterator[Notice]:
    if shared:
        message = _(
            "{where}: one label stands for several codes, which were kept apart: {values}. They count as "
            "different values, for ℓ too. If they mean the same, recode them in the file."
        )
        yield Notice(
            message.format(where=where, values=listing(map(quoted, shared), most=4)), Severity.WARNING
        )
    if bare:
        message = _("{where}: some codes have no label, and were kept as they are: {values}.")
        yield Notice(message.format(where=where, values=listing(map(quoted, bare), most=4)))
