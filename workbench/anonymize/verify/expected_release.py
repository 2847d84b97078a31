"""What a written file must be found to hold. All text is as the file's format stores it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from workbench.anonymize.verify.cells import Array, CodedColumn, take_in_chunks
from workbench.anonymize.verify.equivalence_classes import FileClasses
from workbench.core.errors import UnmetError
from workbench.core.i18n.translation import _


class Uniformity(Enum):
    """How alike a method must treat a quasi-identifier's rows."""

    ONE_LEVEL = auto()
    ONE_LABEL_A_VALUE = auto()
    NONE = auto()


@dataclass(frozen=True)
class ExpectedThreshold:
    # The figure's name in `checks.py`.
    name: str
    asked: float
    # Recursive diversity's ℓ, where `asked` is its c.
    l: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class InputColumn:
    """A column of the input. Where order matters, its values run from lowest to highest, blanks last."""

    value_of_row: Array
    values: pa.Array
    # For each level, each value's label, after the transforms that come before the search. Level 0 at least.
    labels: Sequence[pa.Array]
    ordered: bool = False
    # The values as numbers, without the blanks, for a column that is top or bottom coded or averaged.
    numbers: Sequence[Decimal] = ()
    bottom: Decimal | None = None
    top: Decimal | None = None
    # For a sensitive column: the rank that each value counts as, or -1 for one that counts as missing.
    ranks: Array | None = None
    # For hierarchical distance: each rank's group, at every level below the top.
    groups: Sequence[Array] = ()


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedPopulation:
    """One column of the population table."""

    # The input's values keep their codes, and those that it lacks follow.
    value_of_row: Array
    # For each level, each value's label; null where the hierarchy cannot place it.
    labels: Sequence[pa.Array]


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedQuasi:
    # The levels that may be released, from the lowest up.
    levels: Sequence[int]
    # "mean" or "median".
    average: str | None = None
    population: ExpectedPopulation | None = None


@dataclass(frozen=True, eq=False, repr=False)
class WrittenColumn:
    """One column as it was read back, with what a transform's rule needs to judge it."""

    pieces: Sequence[CodedColumn]
    # None for a column of pseudonyms.
    source: InputColumn | None
    input_rows: Array
    classes: FileClasses
    # Where k counts people: each input row's person, and the code that means unknown, or -1.
    input_people: tuple[Array, int] | None
    # Each input row's household, and the code that means none, or -1.
    input_households: tuple[Array, int] | None
    # The pieces of every column of the file, by its position.
    table: Sequence[Sequence[CodedColumn]]

    @cached_property
    def cells(self) -> CodedColumn:
        return CodedColumn.joined(self.pieces, self.classes.poll)

    def by_written_row(self, of_input_row: Array) -> Array:
        """For each written row, the entry of the input row that it came from."""
        return take_in_chunks(of_input_row, self.input_rows, self.classes.poll)


class InputNumbers(NamedTuple):
    """The numbers or dates of a column, and how the column writes them."""

    # For each value of the `InputColumn`, NaN if it is no quantity. A date is its days since 1 January 1970.
    numbers: Array
    # The units around a number, with {} in its place.
    template: str
    decimal_comma: bool
    are_dates: bool


class EventDates(NamedTuple):
    """Dates for each input row, as whole days since 1 January 1970, or NaN."""

    own: Array
    # Those of every column that is released as days.
    counted: Sequence[Array]
    # The person's first event, where linked tables state it.
    first: Array | None
    births: Array
    # Reads other texts as the column's dates are read.
    read: Callable[[pa.Array], Array]


class InputText(NamedTuple):
    """A column of text before its redaction, and the columns whose values it must not show."""

    original: CodedColumn
    names: Sequence[CodedColumn]
    other_identifiers: Sequence[CodedColumn]
    quasi_identifiers: Sequence[CodedColumn]
    # Whether a column tells the age, and whether a word needs k of the released people, or of the input's.
    has_age: bool
    counts_released: bool
    # Each input row's first event as days since 1 January 1970, or NaN where days are not counted.
    first_events: Array
    masks: Sequence[str]
    # Takes the capitals and accents off a text.
    fold: Callable[[str], str]
    # Words such as "no", which are not sought as a value, and those that make a number a dose or a duration.
    grammar: Collection[str]
    units: Collection[str]
    # Words that are no misspelling of anybody's name.
    everyday: Collection[str]


@dataclass(frozen=True, eq=False, repr=False)
class RuleInputs:
    """What a rule may know of its column's input. The slow facts are functions, since few rules need each."""

    # None for a column of pseudonyms.
    source: InputColumn | None
    # Whether the column is released as class means or medians.
    averaged: bool
    # The column's original values, and a code for each input row that its spellings of one value share.
    identities: Callable[[], tuple[pa.Array, Array]]
    # The values that identify someone outright.
    identifying: Callable[[], pa.Array]
    # None for text, and for any column but a sensitive or insensitive one.
    numbers: Callable[[], InputNumbers | None]
    # The texts that mean "no value". None unless the column holds amounts or dates, rather than codes.
    missing_quantities: Callable[[], pa.Array | None]
    # For each quasi-identifier that the column is a proxy of, two codes for each input row: the part that
    # its exact value is in, and the part that the column shows.
    proxy_parts: Callable[[], Sequence[tuple[Array, Array]]]
    # The fields of the transforms of a given name that the engine claims to have worked out on this result.
    claimed: Callable[[str], Sequence[Mapping[str, Any]]]
    event_dates: Callable[[], EventDates]
    # Shared by the rules of all the shifted columns, which leave there the offsets that they have found.
    offsets_seen: dict[int, Any]
    # For each level of a carried column's hierarchy, each value's label. A missing value has a blank.
    hierarchy: Callable[[], Sequence[pa.Array]]
    # For each other column that is microaggregated under a given name: its position in the file, and the
    # input rows that have a number or a date in it.
    grouped_with: Callable[[str], Mapping[int, Array]]
    # For each value of a carried column: whether it is neither missing nor a mark such as N/A.
    real_values: Callable[[], Array]
    # Each input row's number as it was read, and as the engine claims it for the column's source, or NaN.
    numbers_read_and_claimed: Callable[[], Sequence[Array]]
    text: Callable[[], InputText]


class TransformRule:
    """What a transform must have done to a column. Each rule overrides the methods that it needs."""

    def __init__(self, inputs: RuleInputs) -> None:
        """A rule also takes each field of its transform, under the field's name."""

    def labels(self, labels: pa.Array) -> pa.Array:
        """What each of the input's values must read as, given how it read before this transform."""
        return labels

    def expected(self, intended: CodedColumn, column: WrittenColumn) -> CodedColumn:
        """What each written row must read as, for a transform that may treat one value differently by row."""
        return intended

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        """What the column must not hold, and in how many cells it does."""
        return iter(())

    def counted(self, source: InputColumn, column: WrittenColumn) -> InputColumn:
        """A sensitive column's input as ℓ and t count it, where its labels follow from the written rows."""
        return source


class ExpectedCohorts(NamedTuple):
    """What someone who holds some earlier releases knows of the input's rows, and then of those that left."""

    # A code for the classes that the row was in. 0 if it was in none of the releases.
    cohort: Array
    # For the input's rows alone: a code for what else sets them apart, such as values that have changed.
    change: Array
    # Where k counts people: each row's person, or -1.
    person: Array | None
    # Where a row is in several cohorts, the others have an entry for each, and this is that entry's row.
    row: Array | None = None


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedRelease:
    header: Sequence[str]
    labels: Sequence[str]
    # Columns by their position in the header. `sources` has all but the pseudonyms.
    sources: Mapping[int, InputColumn]
    quasi: Mapping[int, ExpectedQuasi]
    sensitive: Mapping[int, Sequence[ExpectedThreshold]]
    # The rule of each transform that a column has.
    rules: Mapping[int, Sequence[TransformRule]]
    # The thresholds of the whole table, such as k.
    thresholds: Sequence[ExpectedThreshold]
    k: int
    uniformity: Uniformity
    # Where k counts people: each input row's person, and the code that means unknown, or -1.
    people: tuple[Array, int] | None
    rows_in: int
    suppression_limit: int
    # The engine's claims, which are checked and not trusted: what it meant to write, and from which rows.
    cells: Sequence[CodedColumn]
    # The same cells before a format changed any, as it may to defuse a formula. Rows are sorted by these.
    plain_cells: Sequence[CodedColumn]
    input_rows: Array
    rows_out: int
    # The columns in which the format writes a suppressed cell as missing, like a blank one.
    suppressed_as_missing: Sequence[int]
    # The columns of numbers that all have this many decimals, which a stored number does not remember.
    fixed_decimals: Mapping[int, int]
    # The value labels that only remark on a number, by the number's text.
    remarks: Mapping[int, Mapping[str, str]]
    # The input's code for each of a column's value labels, and whether the column holds places.
    input_codes: Mapping[int, tuple[Mapping[str, float | str], bool]]
    # Each input row's household, and the code that means none, or -1.
    households: tuple[Array, int] | None = None
    # Each input row's sampling weight, where a limit on risk needs it.
    weights: Array | None = None
    # For each set of earlier releases that a recipient may hold, unless their leak is accepted.
    earlier: Sequence[ExpectedCohorts] = ()
    # The rows that the engine claims to hold back for those, which the suppression limit leaves out.
    held_back: int = 0
    # The columns whose values are drawn at random. The privacy models are measured on their true values.
    keyed: Collection[int] = ()
    # Of a linked table: the columns that are measured but not written. Their positions follow the header's.
    joined: Sequence[str] = ()


def unmeasurable(setting: str) -> UnmetError:
    message = _("The independent check cannot measure {setting}, so the release is not written.")
    return UnmetError(message.format(setting=setting))
