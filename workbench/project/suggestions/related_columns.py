"""What columns say about each other's roles: copies, bands, dummies and series of questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, spread
from workbench.data.table import DataTable
from workbench.data.values.notation import ValueType
from workbench.data.values.quantities import real_values
from workbench.data.values.type_inference import ParseOptions
from workbench.pii import questions
from workbench.pii.column_content import MOST_CATEGORIES
from workbench.pii.column_names import speaks_of, words_of
from workbench.pii.demographics import Demographic
from workbench.pii.pii_type import PiiType
from workbench.pii.subjects import mentions, subjects_of
from workbench.pii.words import word_list
from workbench.privacy.roles import Role
from workbench.project.suggestions.profile import ColumnProfile
from workbench.project.suggestions.sampled_column import SampledColumn

_ROWS_SAMPLED = 3000
# A scale's items go together if their ranks correlate this well.
_ONE_SCALE = 0.4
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


def with_relations(
    table: DataTable, profiles: Sequence[ColumnProfile], readings: Sequence[ParseOptions], cancel: TaskContext
) -> list[ColumnProfile]:
    """The profiles, corrected by how their columns depend on each other."""
    rows = _rows_compared(table, profiles)
    columns = [SampledColumn(*each, rows) for each in zip(profiles, table.columns, readings, strict=True)]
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


def _leave_out(column: SampledColumn, reason: str, beside: SampledColumn | None = None) -> None:
    about = beside.profile.name if beside else None
    column.profile = replace(column.profile, left_out=True, guessed=False, explanation=reason, about=about)


def _make_sensitive(column: SampledColumn, reason: str, beside: SampledColumn | None = None) -> None:
    about = beside.profile.name if beside else None
    column.profile = replace(
        column.profile, role=Role.SENSITIVE, guessed=False, explanation=reason, about=about
    )


def _leave_out_unusable(columns: Sequence[SampledColumn]) -> None:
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


def _recognise_answers(columns: Sequence[SampledColumn], cancel: TaskContext) -> None:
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


def _doubt_passing_mentions(columns: Sequence[SampledColumn]) -> None:
    """In a questionnaire, a late word of a long label, as in "Is there a school?", makes only a guess."""
    if sum(questions.is_question(column.column) for column in columns) < _FEWEST_QUESTIONS:
        return
    for column in (c for c in columns if c.profile.choice is Role.QUASI and not c.trait):
        kind, words = column.profile.kind, questions.label_words(column.column)
        by_label = column.profile.explanation == kind.label_reason
        if by_label and len(words) > _LONGEST_TITLE and kind not in subjects_of(" ".join(words[:2])):
            column.profile = replace(column.profile, guessed=True)


def _leave_out_repeats(columns: Sequence[SampledColumn], cancel: TaskContext) -> None:
    """Of the quasi-identifiers that tell one thing, only one is kept."""
    quasi = sorted((c for c in columns if c.profile.choice is Role.QUASI), key=SampledColumn.readability)
    known = [column for column in quasi if not column.profile.guessed][:_MOST_COMPARED]
    # Every copy goes before any band, so that a band is never blamed on a column that is left out itself.
    for test in (_as_copy, _as_too_exact, _as_band):
        for column in cancel.between(reversed(quasi)):
            earlier = set(quasi[: quasi.index(column)])
            for kept in known:
                both_kept = kept is not column and not (kept.profile.left_out or column.profile.left_out)
                if both_kept and (reason := test(column, kept, kept in earlier)):
                    _leave_out(column, reason, kept)


def _as_copy(column: SampledColumn, kept: SampledColumn, more_readable: bool) -> str | None:
    # Where a few people have many rows each, any two of their traits can look like copies.
    apart = column.trait and kept.trait and column.trait is not kept.trait
    return _COPY if more_readable and not apart and column.is_copy_of(kept) else None


def _as_too_exact(column: SampledColumn, kept: SampledColumn, more_readable: bool) -> str | None:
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


def _as_band(column: SampledColumn, kept: SampledColumn, _more_readable: bool) -> str | None:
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


def _leave_out_telling_design(columns: Sequence[SampledColumn]) -> None:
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


def _are_small_areas(design: Sequence[SampledColumn]) -> bool:
    """Sampling units may be numbered afresh in each stratum, so they are counted together too."""
    units = np.unique(np.stack([column.codes for column in design]), axis=1).shape[1]
    most, rows = max(column.profile.distinct for column in design), len(design[0].column.codes)
    return units > _MOST_LISTED or (most > MOST_CATEGORIES and rows < _ROWS_A_PLACE * most)


def _recognise_copies_of_sensitive(columns: Sequence[SampledColumn], cancel: TaskContext) -> None:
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


def _recognise_series(columns: Sequence[SampledColumn]) -> None:
    """Neighbouring columns with the same few answers are the items of a checklist or of a scale."""
    for answers, neighbours in groupby(columns, _answers):
        series = list(neighbours)
        if answers:
            items = series if _is_checklist(series) else _scale_items(series) if len(answers) > 2 else []
            for column in items:
                if column.profile.guessed:
                    _make_sensitive(column, _SERIES)


def _is_checklist(series: Sequence[SampledColumn]) -> bool:
    """Whether many are known to be private. A run that has "married" in it describes the person instead."""
    roles = [column.profile.role for column in series if not column.profile.guessed]
    private = roles.count(Role.SENSITIVE)
    long_enough = len(series) >= _SHORTEST_CHECKLIST and private >= max(2, len(series) / 4)
    return long_enough and Role.QUASI not in roles and not _has_dummies(series)


def _scale_items(series: Sequence[SampledColumn]) -> list[SampledColumn]:
    """Those that go with two of their neighbours. An age group that is also coded 1 to 5 does not."""
    items = []
    for position, column in enumerate(series):
        near = [other for other in series[max(position - 3, 0) : position + 4] if other is not column]
        private = (other for other in near if other.profile.guessed or other.profile.role is not Role.QUASI)
        if column.profile.guessed and sum(column.correlation(other) >= _ONE_SCALE for other in private) >= 2:
            items.append(column)
    return items


def _answers(column: SampledColumn) -> frozenset[str]:
    if not 2 <= column.profile.distinct <= MOST_CATEGORIES or column.column.distinct > 2 * MOST_CATEGORIES:
        return frozenset()
    real = real_values(column.column, column.reading)
    return frozenset(text.lower() for text, kept in zip(column.column.values, real, strict=True) if kept)


def _has_dummies(series: Sequence[SampledColumn]) -> bool:
    """Whether three neighbours exclude each other, as the dummies of one unnamed category do."""
    marked = [c.filled & (c.codes != c.counts.argmax()) for c in series]
    return any((sum(marked[start : start + 3], np.zeros(1)) <= 1).all() for start in range(len(series) - 2))
