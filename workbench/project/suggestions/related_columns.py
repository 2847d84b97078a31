"""What columns say about each other's roles: copies, bands, dummies and series of questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Counts, Flags, Floats, distinct_keys, spread
from workbench.data.table import Column, DataTable
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import read_quantities, real_values
from workbench.data.values.type_inference import ParseOptions
from workbench.pii import questions
from workbench.pii.column_content import MOST_CATEGORIES
from workbench.pii.column_names import read_name, speaks_of, words_of
from workbench.pii.demographics import Demographic, trait_of
from workbench.pii.pii_type import PiiType
from workbench.pii.proxies import prediction_errors
from workbench.pii.subjects import mentions, subjects_of
from workbench.pii.words import word_list
from workbench.privacy.roles import Role
from workbench.project.suggestions.profile import ColumnProfile

_ROWS_SAMPLED, _ROWS_GLANCED = 3000, 300
# One column gives another if it makes at most this share of the errors of chance, which makes at least these.
_OF_CHANCE, _FEWEST_BY_CHANCE = 0.08, 8
# Two dates move together if their ranks correlate as well as the first, and a scale's items as the second.
_IN_STEP, _ONE_SCALE = 0.9, 0.4
# A period's end need only follow its start this closely.
_ONE_PERIOD = 0.6
_FEWEST_CORRELATED = 20
# A column with more values can give another just because each value belongs to a few people.
_MOST_LISTED = 60
# With fewer rows for each, the places of a column could only be released in arbitrary groups.
_ROWS_A_PLACE = 50
# Only so many quasi-identifiers, and sensitive columns, are compared with every other column.
_MOST_COMPARED, _MOST_SENSITIVE = 40, 100
_SHORTEST_CHECKLIST, _SHORTEST_BATTERY = 5, 3
_FEWEST_QUESTIONS, _LONGEST_TITLE, _ALL_BUT_A_FEW = 10, 4, 0.95
_MOST_BANDS = 5
_PLACES = (PiiType.PLACE, PiiType.POSTAL, PiiType.POSTAL_CODES)
_DATES = (PiiType.DATE, PiiType.DATES)

_COPY = _("It says the same as {name}, which is easier to read.")
_BAND = _("It follows from {name}, and would give back what is hidden there.")
_SMALLER_PLACE = _("Its places are too small to release, and {name} gives the larger ones.")
_BIRTH = _("It tells the age, which {name} gives more simply.")
_SAME_TIME = _("It moves with {name}, and would give back what is hidden there.")
_SAME_AS_SENSITIVE = _("It follows from {name}, which is sensitive.")
_ANSWER = _("It is a question with a few stock answers, which others are unlikely to know.")
_SERIES = _("It is one of a series of columns with the same answers, as in a questionnaire.")
_AREAS = _("The survey's design tells {name}. Give it a role if the recipient needs standard errors.")
_SMALL_AREAS = _(
    "The survey's design marks out small areas, such as villages. "
    "Give it a role if the recipient needs standard errors."
)


@dataclass(eq=False)
class _Sampled:
    """A column's profile, with its values in the rows that are compared."""

    profile: ColumnProfile
    column: Column
    reading: ParseOptions
    rows: Codes

    @cached_property
    def codes(self) -> Codes:
        return distinct_keys(self.column.codes.take(self.rows), self.column.distinct)[1]

    @cached_property
    def filled(self) -> Flags:
        return real_values(self.column, self.reading).take(self.column.codes.take(self.rows))

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.codes[self.filled]))

    @cached_property
    def numbers(self) -> Floats | None:
        """Each row's number or date, or NaN. None for text and for codes."""
        found = None if self.profile.code else read_quantities(self.column, self.reading)
        values, position = np.unique(self.column.codes.take(self.rows), return_inverse=True)
        return found.numbers_of(values)[position] if found else None

    @cached_property
    def order(self) -> Codes | None:
        """The rows by their numbers. Ties are shuffled, or the table's own order could pass for theirs."""
        shuffled = np.random.default_rng(0).permutation(len(self.rows))
        return (
            None
            if self.numbers is None
            else shuffled.take(self.numbers.take(shuffled).argsort(kind="stable"))
        )

    @cached_property
    def counts(self) -> Counts:
        return np.bincount(self.codes[self.filled], minlength=1)

    @cached_property
    def trait(self) -> Demographic | None:
        return trait_of(self.column)

    def readability(self) -> tuple[object, ...]:
        """A sort key, the most readable first: words before numbers, and a plain name before a code's."""
        profile = self.profile
        named = self.trait and speaks_of(profile.name, self.trait.name.lower())
        in_words = profile.type is ValueType.TEXT and not profile.code
        return (
            profile.guessed,
            not self.trait,
            not in_words,
            read_name(profile.name).coded,
            not named,
            profile.missing,
        )

    def gives(self, other: "_Sampled", *, where_filled: bool = False) -> bool:
        """Whether this column's value tells the other's, wherever that has one, or else where both have."""
        rows = other.filled & self.filled if where_filled else other.filled
        known, wanted = self.codes[rows], other.codes[rows]
        if not len(known) or other.distinct < 2:
            return False
        # Chance makes no more errors than the commonest value would, so a few rows rule out most pairs.
        most_errors = _OF_CHANCE * (len(known) - other.counts.max())
        step = 1 + len(known) // _ROWS_GLANCED
        if prediction_errors(known[::step], wanted[::step]) > 2 * most_errors / step + _FEWEST_BY_CHANCE:
            return False
        by_chance = prediction_errors(known, np.random.default_rng(0).permutation(wanted))
        return by_chance >= _FEWEST_BY_CHANCE and prediction_errors(known, wanted) <= _OF_CHANCE * by_chance

    def is_copy_of(self, other: "_Sampled") -> bool:
        alike = abs(self.distinct - other.distinct) <= 0.2 * max(self.distinct, other.distinct) - 0.2
        return (
            (alike or self.distinct == other.distinct)
            and other.gives(self)
            and self.gives(other, where_filled=True)
        )

    def is_band_of(self, other: "_Sampled") -> bool:
        """Whether each of its values has one stretch of the other's order."""
        if not 2 <= self.distinct < other.distinct or other.order is None:
            return False
        in_order = self.codes.take(other.order[self.filled.take(other.order)])
        breaks = np.count_nonzero(np.diff(in_order)) - self.distinct + 1
        by_chance = len(in_order) - (self.counts**2).sum() / len(in_order) - self.distinct + 1
        return bool(by_chance >= 2 * _FEWEST_BY_CHANCE and breaks <= _OF_CHANCE * by_chance)

    def correlation(self, other: "_Sampled") -> float:
        """How closely the two columns' ranks go together, in either direction. 0 where too few rows tell."""
        if self.numbers is None or other.numbers is None:
            return 0
        both = ~np.isnan(self.numbers + other.numbers)
        pair = [np.unique(each[both], return_inverse=True)[1] for each in (self.numbers, other.numbers)]
        if both.sum() < _FEWEST_CORRELATED or not all(ranks.any() for ranks in pair):
            return 0
        return float(abs(np.asarray(np.corrcoef(np.array(pair, np.float64)))[0, 1]))

    def moves_with(self, other: "_Sampled") -> bool:
        return min(self.distinct, other.distinct) > MOST_CATEGORIES and self.correlation(other) >= _IN_STEP

    def ends(self, start: "_Sampled") -> bool:
        """Whether its dates close the periods that the other's open, however long some of them are."""
        if self.numbers is None or start.numbers is None or start.trait:
            return False
        return not (self.numbers < start.numbers).any() and self.correlation(start) >= _ONE_PERIOD


def with_relations(
    table: DataTable, profiles: Sequence[ColumnProfile], readings: Sequence[ParseOptions], cancel: TaskContext
) -> list[ColumnProfile]:
    """The profiles, corrected by how their columns depend on each other."""
    rows = _rows_compared(table, profiles)
    columns = [_Sampled(*each, rows) for each in zip(profiles, table.columns, readings, strict=True)]
    _leave_out_unusable(columns)
    _recognise_answers(columns, cancel)
    _leave_out_repeats(columns, cancel)
    _leave_out_telling_design(columns)
    _recognise_copies_of_sensitive(columns, cancel)
    _recognise_series(columns)
    # Last, or the steps above would take these for columns of which nothing is known, and release them.
    _doubt_passing_mentions(columns)
    return [column.profile for column in columns]


def _rows_compared(table: DataTable, profiles: Sequence[ColumnProfile]) -> Codes:
    """One row for each person, where people have several. Their rows agree in every trait anyway."""
    people = (
        table.column(p.name)
        for p in profiles
        if p.kind in (PiiType.RECORD_NUMBERS, PiiType.PERSON, PiiType.RANDOM_KEYS)
        and not p.missing
        and (speaks_of(p.name, "people") or p.name.lower() == "id")
        and not speaks_of(p.name, "others")
    )
    person = next((column for column in people if 2 * column.distinct < table.rows), None)
    rows = np.arange(table.rows)
    if person is not None:
        rows = np.sort(person.by_value(rows)[person.counts > 0])
    return rows.take(spread(len(rows), _ROWS_SAMPLED))


def _leave_out(column: _Sampled, reason: str, beside: _Sampled | None = None) -> None:
    about = beside.profile.name if beside else None
    column.profile = replace(column.profile, left_out=True, guessed=False, explanation=reason, about=about)


def _make_sensitive(column: _Sampled, reason: str, beside: _Sampled | None = None) -> None:
    about = beside.profile.name if beside else None
    column.profile = replace(
        column.profile, role=Role.SENSITIVE, guessed=False, explanation=reason, about=about
    )


def _leave_out_unusable(columns: Sequence[_Sampled]) -> None:
    has_sex = any(c.trait is Demographic.SEX for c in columns if c.profile.role is Role.QUASI)
    for column in columns:
        profile = column.profile
        if profile.role is not Role.QUASI:
            continue
        located = profile.kind is PiiType.PLACE and mentions("coordinates", words_of(profile.name))
        if not profile.distinct:
            _leave_out(column, _("It is empty."))
        elif questions.is_about_the_interviewer(column.column):
            _leave_out(column, _("It describes the interviewer, who worked in one area."))
        elif has_sex and "".join(words_of(profile.name)) in word_list("honorifics"):
            _leave_out(column, _("It is part of a name, and another column gives the sex."))
        elif located and column.numbers is not None and (column.numbers[column.filled] % 1).any():
            _leave_out(column, _("Coordinates can point to a home, and make no areas that can be read."))


def _recognise_answers(columns: Sequence[_Sampled], cancel: TaskContext) -> None:
    """A question that takes a few stock answers is no trait, though it may mention a country or a job."""
    asked = {c: _answers(c) for c in columns if questions.is_question(c.column) and c.numbers is None}
    of_no_trait = Counter(
        answers for c, answers in asked.items() if c.profile.kind.is_guess or c.profile.role is Role.SENSITIVE
    )
    found = []
    for column in cancel.between(c for c in columns if c.profile.choice is Role.QUASI and not c.trait):
        profile, answers = column.profile, asked.get(column, frozenset())
        if not answers or profile.kind is PiiType.TRAIT_VALUES:
            continue
        texts = [text for text in column.column.values if text.lower() in answers]
        if questions.are_yes_and_no(texts):
            # What few people say yes to can point to them, if others can see it.
            is_answer = profile.kind.is_guess and column.counts.max() <= _ALL_BUT_A_FEW * column.counts.sum()
        else:
            shared = of_no_trait[answers] >= _SHORTEST_BATTERY
            plain = profile.kind.is_guess and questions.are_statements(texts)
            is_answer = shared or plain or questions.are_opinions(texts)
        if is_answer:
            found.append(column)
    # "Was the passenger in third class?" is worded as a question, but only repeats a column that others know.
    knowable = [c for c in columns if c.profile.choice is Role.QUASI and c not in found]
    listed = [column for column in knowable if column.distinct <= _MOST_LISTED][:_MOST_SENSITIVE]
    for column in cancel.between(found):
        if not any(other.gives(column) for other in listed):
            _make_sensitive(column, _ANSWER)


def _doubt_passing_mentions(columns: Sequence[_Sampled]) -> None:
    """In a questionnaire, a late word of a long label, as in "Is there a school?", makes only a guess."""
    if sum(questions.is_question(column.column) for column in columns) < _FEWEST_QUESTIONS:
        return
    for column in (c for c in columns if c.profile.choice is Role.QUASI and not c.trait):
        kind, words = column.profile.kind, questions.label_words(column.column)
        by_label = column.profile.explanation == kind.label_reason
        if by_label and len(words) > _LONGEST_TITLE and kind not in subjects_of(" ".join(words[:2])):
            column.profile = replace(column.profile, guessed=True)


def _leave_out_repeats(columns: Sequence[_Sampled], cancel: TaskContext) -> None:
    """Of the quasi-identifiers that tell one thing, only one is kept."""
    quasi = sorted((c for c in columns if c.profile.choice is Role.QUASI), key=_Sampled.readability)
    known = [column for column in quasi if not column.profile.guessed][:_MOST_COMPARED]
    # Every copy goes before any band, so that a band is never blamed on a column that is left out itself.
    for test in (_as_copy, _as_too_exact, _as_band):
        for column in cancel.between(reversed(quasi)):
            earlier = set(quasi[: quasi.index(column)])
            for kept in known:
                both_kept = kept is not column and not (kept.profile.left_out or column.profile.left_out)
                if both_kept and (reason := test(column, kept, kept in earlier)):
                    _leave_out(column, reason, kept)


def _as_copy(column: _Sampled, kept: _Sampled, more_readable: bool) -> str | None:
    # Where a few people have many rows each, any two of their traits can look like copies.
    apart = column.trait and kept.trait and column.trait is not kept.trait
    return _COPY if more_readable and not apart and column.is_copy_of(kept) else None


def _as_too_exact(column: _Sampled, kept: _Sampled, more_readable: bool) -> str | None:
    own, theirs = column.profile, kept.profile
    if kept.trait is Demographic.AGE and (column.trait is Demographic.BIRTH or own.kind in _DATES):
        return _BIRTH if column.moves_with(kept) else None
    if own.kind in _DATES and theirs.kind in _DATES and not column.trait:
        return _SAME_TIME if more_readable and (column.moves_with(kept) or column.ends(kept)) else None
    if own.kind in _PLACES and theirs.kind in _PLACES and 2 < kept.distinct < column.distinct:
        numbered = own.kind is PiiType.PLACE and own.type is ValueType.NUMBER
        thin = len(column.column.codes) < _ROWS_A_PLACE * own.distinct
        if own.distinct > MOST_CATEGORIES and (numbered or thin) and column.gives(kept):
            return _SMALLER_PLACE
    return None


def _as_band(column: _Sampled, kept: _Sampled, _more_readable: bool) -> str | None:
    own, theirs = column.profile, kept.profile
    # A title tells the sex, and a school year the age, but sex and age are what the recipient asks for.
    if column.distinct >= kept.distinct or (column.trait and column.trait is not kept.trait):
        return None
    kinds = {own.kind, theirs.kind}
    if (own.guessed or kinds == {PiiType.TRAIT} or kinds <= set(_DATES)) and column.is_band_of(kept):
        return _BAND
    dummy = column.distinct == 2 and (theirs.kind not in _PLACES or own.name.startswith(theirs.name))
    most = _MOST_LISTED if own.guessed or dummy else MOST_CATEGORIES
    listed = kept.distinct <= most and kept.trait is not Demographic.AGE and theirs.kind not in _DATES
    return _BAND if listed and kept.gives(column) else None


def _leave_out_telling_design(columns: Sequence[_Sampled]) -> None:
    """Strata and sampling units are of use only together, so all go if they tell a place or are one."""
    design = [column for column in columns if column.profile.kind is PiiType.DESIGN]
    places = [column for column in columns if column.profile.kind in _PLACES]
    places.sort(key=lambda place: place.profile.left_out)
    if told := next((place for place in places for column in design if column.gives(place)), None):
        for column in design:
            _leave_out(column, _AREAS, told)
    elif design and _are_small_areas(design):
        for column in design:
            _leave_out(column, _SMALL_AREAS)


def _are_small_areas(design: Sequence[_Sampled]) -> bool:
    """Sampling units may be numbered afresh in each stratum, so they are counted together too."""
    units = np.unique(np.stack([column.codes for column in design]), axis=1).shape[1]
    most, rows = max(column.profile.distinct for column in design), len(design[0].column.codes)
    return units > _MOST_LISTED or (most > MOST_CATEGORIES and rows < _ROWS_A_PLACE * most)


def _recognise_copies_of_sensitive(columns: Sequence[_Sampled], cancel: TaskContext) -> None:
    """A code's description is as private as the code. An amount may be a place's, such as its tax rate."""
    sensitive = [
        c for c in columns if c.profile.role is Role.SENSITIVE and c.profile.kind is not PiiType.MONEY
    ]
    for column in cancel.between(c for c in columns if c.profile.guessed):
        for other in sensitive[:_MOST_SENSITIVE]:
            # Most pairs are told apart by this count, which is much quicker than the test.
            alike = abs(other.counts.max() - column.counts.max()) <= 0.25 * column.counts.max()
            coarse = column.distinct <= _MOST_BANDS and other.distinct > MOST_CATEGORIES
            if (alike and column.is_copy_of(other)) or (coarse and column.is_band_of(other)):
                _make_sensitive(column, _SAME_AS_SENSITIVE, other)
                break


def _recognise_series(columns: Sequence[_Sampled]) -> None:
    """Neighbouring columns with the same few answers are the items of a checklist or of a scale."""
    for answers, neighbours in groupby(columns, _answers):
        series = list(neighbours)
        if answers:
            items = series if _is_checklist(series) else _scale_items(series) if len(answers) > 2 else []
            for column in items:
                if column.profile.guessed:
                    _make_sensitive(column, _SERIES)


def _is_checklist(series: Sequence[_Sampled]) -> bool:
    """Whether many are known to be private. A run that has "married" in it describes the person instead."""
    roles = [column.profile.role for column in series if not column.profile.guessed]
    private = roles.count(Role.SENSITIVE)
    long_enough = len(series) >= _SHORTEST_CHECKLIST and private >= max(2, len(series) / 4)
    return long_enough and Role.QUASI not in roles and not _has_dummies(series)


def _scale_items(series: Sequence[_Sampled]) -> list[_Sampled]:
    """Those that go with two of their neighbours. An age group that is also coded 1 to 5 does not."""
    items = []
    for position, column in enumerate(series):
        near = [other for other in series[max(position - 3, 0) : position + 4] if other is not column]
        private = (other for other in near if other.profile.guessed or other.profile.role is not Role.QUASI)
        if column.profile.guessed and sum(column.correlation(other) >= _ONE_SCALE for other in private) >= 2:
            items.append(column)
    return items


def _answers(column: _Sampled) -> frozenset[str]:
    if not 2 <= column.profile.distinct <= MOST_CATEGORIES or column.column.distinct > 2 * MOST_CATEGORIES:
        return frozenset()
    real = real_values(column.column, column.reading)
    return frozenset(text.lower() for text, kept in zip(column.column.values, real, strict=True) if kept)


def _has_dummies(series: Sequence[_Sampled]) -> bool:
    """Whether three neighbours exclude each other, as the dummies of one unnamed category do."""
    marked = [c.filled & (c.codes != c.counts.argmax()) for c in series]
    return any((sum(marked[start : start + 3], np.zeros(1)) <= 1).all() for start in range(len(series) - 2))
