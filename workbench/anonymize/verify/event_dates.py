"""The rules for a person's dates, worked out from their definitions."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.anonymize.verify.cells import CodedColumn, flags, text_array
from workbench.anonymize.verify.expected_release import RuleInputs, TransformRule, WrittenColumn
from workbench.core.i18n.translation import _

_CENTURY, _YEAR = 36_525, 365


def origins(events: pd.DataFrame, births: pd.DataFrame) -> pd.Series:
    """Each person's first day or, if that is in their first year, the first after it.

    Both frames have the columns `person` and `day`.
    """
    first = events.groupby("person")["day"].min()
    birthday = births.groupby("person")["day"].max().reindex(first.index) + _YEAR
    later = events[events["day"] >= events["person"].map(birthday)].groupby("person")["day"].min()
    return first.mask((birthday - first).between(1, _YEAR + 1), later.reindex(first.index).fillna(birthday))


class DaysSinceFirstRule(TransformRule):
    """The engine claims the column's days as its source. Other rules hold the file to that source."""

    def __init__(self, inputs: RuleInputs) -> None:
        self.own, self.all_days, self.stated_first, self.births, _read = inputs.event_dates()

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        assert column.source
        if (first := self.stated_first) is None:
            people = column.input_people[0] if column.input_people else np.arange(len(self.own))
            *events, births = (
                pd.DataFrame({"person": people, "day": d}) for d in (*self.all_days, self.births)
            )
            first = origins(pd.concat(events), births).reindex(people).to_numpy()
        texts = pd.Series(column.source.values.to_pylist(), dtype=object)
        # A text that is no whole number, such as a date, matches no count of days.
        numbers = texts.where(texts.str.fullmatch(r"-?[0-9]+"), np.inf).mask(texts == "").astype(float)
        claimed = numbers.to_numpy().take(column.by_written_row(column.source.value_of_row))
        days = column.by_written_row(np.where(self.own < first, np.nan, self.own - first))
        wrong = (claimed != days) & ~(np.isnan(claimed) & np.isnan(days))
        yield _("Days that are not those since the person's first event"), int(wrong.sum())


class LowestOfPersonRule(TransformRule):
    """The engine claims each row's number as its source. Other rules hold the file to that source."""

    def __init__(self, inputs: RuleInputs) -> None:
        self.read, self.claimed = inputs.numbers_read_and_claimed()

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        lowest = self.read
        if column.input_people:
            people, nobody = column.input_people
            lowest = np.where(people == nobody, lowest, pd.Series(lowest).groupby(people).transform("min"))
        wrong = (self.claimed != lowest) & ~(np.isnan(self.claimed) & np.isnan(lowest))
        yield _("Values that are not the person's lowest"), int(column.by_written_row(wrong).sum())


class DateShiftRule(TransformRule):
    """The check does not know the key. It finds each row's offset from the file, and tests those."""

    def __init__(self, inputs: RuleInputs, days: int) -> None:
        self.most, self.dates, self.offsets = days, inputs.event_dates(), inputs.offsets_seen

    def expected(self, intended: CodedColumn, column: WrittenColumn) -> CodedColumn:
        """A date must stay one, unless it is withheld, and any other cell must be blank."""
        found = column.cells
        dated = ~np.isnan(column.by_written_row(self.dates.own))
        dated &= flags(pc.not_equal(intended.values, "")).take(intended.codes)
        filled = flags(pc.not_equal(found.values, "")).take(found.codes)
        blank, wrong = len(found.values), len(found.values) + 1
        codes = np.where(dated, np.where(filled, found.codes.astype(np.intp), wrong), blank)
        return CodedColumn(codes, pa.concat_arrays([found.values, text_array(["", "\0"])]))

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        assert column.source
        found = column.cells
        rows = np.flatnonzero(flags(pc.not_equal(found.values, "")).take(found.codes))
        codes, inputs = found.codes.take(rows), column.input_rows.take(rows)
        offsets = self.dates.read(found.values).take(codes) - self.dates.own.take(inputs)
        if not pc.match_substring_regex(found.values, "[0-9]{4}").true_count:
            offsets -= np.round(offsets / _CENTURY) * _CENTURY  # a year of two digits tells no century
        within = (np.abs(offsets) >= 1) & (np.abs(offsets) <= self.most)
        yield _("Dates that are not shifted within the range"), int((~within).sum())
        people = column.input_people[0].take(inputs) if column.input_people else inputs
        self.offsets[id(self)] = pd.DataFrame({"person": people, "offset": offsets}).drop_duplicates()
        seen = pd.concat(self.offsets.values()).drop_duplicates()
        yield (
            _("People whose dates are not all shifted alike"),
            seen.person[seen.person.duplicated()].nunique(),
        )
        true = _clock(column.source.values).take(column.source.value_of_row.take(inputs))
        yield (
            _("Shifted dates with another time of day"),
            pc.not_equal(true, _clock(found.values).take(codes)).true_count,
        )


def _clock(texts: pa.Array) -> pa.Array:
    found = pc.extract_regex(texts, "[^0-9](?P<clock>[0-9]{1,2}[:h][0-9]{2}[0-9:]*)")
    return pc.struct_field(found, "clock").fill_null("")
