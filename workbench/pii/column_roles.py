"""The role that one column should have, from its name, its variable label and its values."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.data.grouping import Floats, spread
from workbench.data.table import Column
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.pii import column_content as content
from workbench.pii.clinical_codes import are_clinical_codes
from workbench.pii.column_names import head_of, read_name, speaks_of, words_of
from workbench.pii.column_values import ColumnValues, present_values
from workbench.pii.demographics import are_both_sexes
from workbench.pii.pii_type import PiiType
from workbench.pii.private_words import instead_of_private
from workbench.pii.subjects import (
    is_plain_scale,
    mentions,
    most_protective_first,
    subject_of_values,
    subjects_of,
)
from workbench.pii.words import word_list
from workbench.privacy.roles import Role

# A column in which this share of the rows has a value of its own is too exact to be released unexamined.
EXACT = 0.5
_CODES = (PiiType.POSTAL, PiiType.POSTAL_CODES, PiiType.FIVE_DIGITS, PiiType.CLINICAL_CODES, PiiType.DESIGN)
_PLACES = frozenset((PiiType.PLACE, PiiType.POSTAL, PiiType.POSTAL_CODES, PiiType.FIVE_DIGITS))
_RANDOM_KEY = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32,64}")
# A label with more words is a sentence, which may mention a school or a job only in passing.
_LONGEST_PHRASE = 4
# Numbers with more different values are amounts, and no list of places or jobs.
_MOST_LISTED = 100
_SAMPLED = 1000
_SCHOOL_YEARS = range(6, 21)
# In kilograms or pounds, and for a baby in grams.
_HEAVIEST_BODY, _BIRTH_WEIGHTS = 700, (2000, 4500)


@dataclass(frozen=True)
class RoleSuggestion:
    kind: PiiType
    # The values are codes, to be masked rather than cut into intervals.
    code: bool
    # The variable label says it, and the name does not.
    by_label: bool = False
    # Being a quasi-identifier is only a precaution.
    guessed: bool = False

    @property
    def reason(self) -> str:
        return self.kind.label_reason if self.by_label else self.kind.reason


def suggest_role(name: str, values: ColumnValues) -> RoleSuggestion:
    """Where the name, the label and the values disagree, the more protective role wins."""
    column = _Evidence(name, values.typical())
    kind, values = column.classify(), column.values
    digits = bool(values.sample) and content.is_whole(values)
    padded = digits and values.type is ValueType.TEXT
    # "Year code" and "age code" are still quantities.
    coded = read_name(name).coded and digits and kind not in (PiiType.DATE, PiiType.TRAIT, PiiType.WEIGHT)
    classified = digits and kind is PiiType.HEALTH and column.is_classification
    by_label = kind in column.labelled and kind not in column.named
    guessed = kind.is_guess or (by_label and column.only_in_passing(kind)) or column.may_be_question(kind)
    return RoleSuggestion(kind, kind in _CODES or padded or coded or classified, by_label, guessed)


def is_sampling_weight(column: Column) -> bool:
    if PiiType.WEIGHT in read_name(column.name).kinds:
        return True
    # Reading the values takes time, and most columns are ruled out by their words.
    if not (mentions("weighing", words_of(column.name)) or PiiType.WEIGHT in subjects_of(column.label)):
        return False
    return suggest_role(column.name, present_values(column, ParseOptions())).kind is PiiType.WEIGHT


def holds_places(column: Column) -> bool:
    """Whether the name, the variable label or the values suggest places or postal codes."""
    if not _PLACES.isdisjoint((*subjects_of(column.name), *subjects_of(column.label))):
        return True
    return suggest_role(column.name, present_values(column, ParseOptions())).kind in _PLACES


@dataclass
class _Evidence:
    name: str
    values: ColumnValues

    def classify(self) -> PiiType:
        values = self.values
        by_words = next((kind for kind in self._kinds if not self._is_overruled(kind)), None)
        unique = content.is_near_unique(values)
        named_identifier = by_words is not None and by_words.role is Role.IDENTIFIER
        # Some of these codes would pass for a nine-digit or ten-digit personal number.
        if not (named_identifier or unique) and are_clinical_codes(values):
            return PiiType.CLINICAL_CODES
        if shown := content.identifying_content(values):
            return shown
        if by_words and named_identifier:
            return by_words
        if self._has_random_keys:
            return PiiType.RANDOM_KEYS
        if by_words not in (PiiType.POSTAL, PiiType.DATE) and (linking := content.linking_content(values)):
            return linking
        # A "hospital number" that never repeats is the patient's.
        if unique and read_name(self.name).labels and by_words is not PiiType.POSTAL:
            return PiiType.NEAR_UNIQUE
        if by_words and by_words.role is Role.QUASI:
            return PiiType.NEAR_UNIQUE if unique and self._numbers_the_rows(by_words) else by_words
        if self._is_sampling_weight:
            return PiiType.WEIGHT
        if self._in_values is PiiType.TRAIT_VALUES or self._is_school_year:
            return PiiType.TRAIT if self._is_school_year else PiiType.TRAIT_VALUES
        if by_words and by_words.role is Role.SENSITIVE:
            return self._key_under(by_words) or instead_of_private(self.name, values, self._kinds) or by_words
        return self._without_private_words(by_words)

    def _without_private_words(self, harmless: PiiType | None) -> PiiType:
        values = self.values
        if content.is_near_unique(values) and (values.type is ValueType.TEXT or content.is_whole(values)):
            return PiiType.NEAR_UNIQUE
        if content.has_long_numbers(values):
            return PiiType.LONG_NUMBERS
        exact = content.is_near_unique(values, EXACT)
        if harmless and not exact:
            return harmless
        if self._ends_in_id:
            return PiiType.RECORD_NUMBERS
        if content.holds_names(self.name, values):
            return PiiType.TITLED_NAMES
        if self._in_values is PiiType.ANSWERS and not is_plain_scale(values):
            return PiiType.UNKNOWN
        if self._in_values:
            return self._in_values
        if content.has_five_digits(values):
            return PiiType.FIVE_DIGITS
        return PiiType.EXACT_FIGURES if exact and values.type is ValueType.NUMBER else PiiType.UNKNOWN

    @cached_property
    def named(self) -> list[PiiType]:
        return [kind for kind in subjects_of(self.name) if self._is_plausible(kind)]

    @cached_property
    def labelled(self) -> list[PiiType]:
        """A label such as "Uses a phone" or "Name of the party" does not make its few answers identifiers."""
        values = self.values
        varied = not content.is_categories(values) and (
            values.type is ValueType.TEXT or len(self._words(values.label)) <= _LONGEST_PHRASE + 2
        )
        kinds = (kind for kind in subjects_of(values.label) if self._is_plausible(kind))
        return [kind for kind in kinds if varied or kind.role is not Role.IDENTIFIER]

    def only_in_passing(self, kind: PiiType) -> bool:
        """Whether a long label names something private as well as what others can know."""
        return (
            kind.role is Role.QUASI
            and len(self._words(self.values.label)) > _LONGEST_PHRASE
            and any(other.role is Role.SENSITIVE for other in self._kinds)
            and not self._is_demographic
        )

    def may_be_question(self, kind: PiiType) -> bool:
        """Whether a trait's word stands over answers on a scale, which may be the trait or a view of it."""
        return kind is PiiType.TRAIT and self._in_values is PiiType.ANSWERS and not self._is_demographic

    @property
    def is_classification(self) -> bool:
        """Whether the numbers are a nomenclature's, unlike the 0 and 1 of "heart disease"."""
        listed = any(speaks_of(text, "nomenclatures") for text in self._texts)
        return listed and max(map(len, self.values.sample)) >= 3

    @property
    def _texts(self) -> tuple[str, str]:
        return self.name, self.values.label

    @staticmethod
    def _words(text: str) -> list[str]:
        return [word for word in words_of(text) if not word.isdigit()]

    @cached_property
    def _kinds(self) -> tuple[PiiType, ...]:
        kinds = most_protective_first([*self.named, *self.labelled])
        # A "household ID" is no mere record's number, and a "stratum ID" is no person's.
        first = [PiiType.HOUSEHOLD] if PiiType.HOUSEHOLD in kinds else []
        private = any(kind.role is Role.SENSITIVE for kind in self.named)
        if PiiType.DESIGN in self.named and not (private or speaks_of(self.name, "people")):
            kinds = tuple(kind for kind in kinds if kind is not PiiType.RECORD_NUMBERS)
        return *first, *kinds

    @cached_property
    def _is_demographic(self) -> bool:
        return any(speaks_of(text, topic) for text in self._texts for topic in ("sex", "age", "birth"))

    @cached_property
    def _in_values(self) -> PiiType | None:
        values = self.values
        if values.type is not ValueType.TEXT:
            return None
        few = values.distinct <= content.MOST_CATEGORIES
        if few and are_both_sexes(values.texts.to_pylist(), values.counts):
            return PiiType.TRAIT_VALUES
        return subject_of_values(values)

    @cached_property
    def _numbers(self) -> Floats:
        """Those of a sample of the different values."""
        values = self.values
        if values.type is not ValueType.NUMBER or not values.notations:
            return np.empty(0)
        numbers = values.notations[0].floats(values.texts.take(spread(values.distinct, _SAMPLED)))
        return numbers.compress(~np.isnan(numbers))

    def _is_plausible(self, kind: PiiType) -> bool:
        values = self.values
        if kind.role is Role.IDENTIFIER and values.rows > values.distinct and content.is_yes_or_no(values):
            return False  # "has_phone"
        if kind is PiiType.RECORD_NUMBERS:
            return not (self._codes_categories or self._counts_relatives)
        if kind is PiiType.REMARKS:
            return values.type is ValueType.TEXT  # a French "note" is a mark
        if kind is PiiType.PERSON:
            # A "student" or "client" column with only a few numbers holds categories.
            few = min(content.MOST_CATEGORIES, values.rows // 2)
            answers = self._in_values is PiiType.ANSWERS
            return not answers and (values.type is ValueType.TEXT or values.distinct > few)
        if kind.role is Role.INSENSITIVE:
            return values.type is ValueType.NUMBER
        return True

    @property
    def _codes_categories(self) -> bool:
        """Whether a "status ID" numbers a few kinds of thing. A "patient ID" numbers people, however few."""
        values = self.values
        if not content.is_categories(values) or not all(
            re.fullmatch(r"\d\d?", text) for text in values.sample
        ):
            return False
        thing = " ".join(word for word in self._words(self.name) if word not in word_list("keys"))
        kinds = subjects_of(thing)
        named = bool(kinds) or speaks_of(thing, "things")
        return named and all(kind.role is not Role.IDENTIFIER for kind in kinds)

    @property
    def _counts_relatives(self) -> bool:
        """Whether "n children" is how many a person has, and not a child's number. Some have none."""
        sample = self.values.sample
        small = "0" in sample and all(re.fullmatch(r"[012]?\d", text) for text in sample)
        return small and PiiType.TRAIT in subjects_of(self.name) and not speaks_of(self.name, "keys")

    def _is_overruled(self, kind: PiiType) -> bool:
        """Whether a word for a place or a trait only says what an answer or an amount is about."""
        if kind not in (PiiType.PLACE, PiiType.TRAIT) or self._is_demographic:
            return False
        values, kinds = self.values, self._kinds
        if self._in_values is PiiType.TRAIT_VALUES:
            return False
        opinion = any(mentions("opinions", words_of(text)) for text in self._texts)
        scale = values.type is ValueType.NUMBER or content.is_yes_or_no(values)
        answers = self._in_values is PiiType.ANSWERS
        if values.distinct <= content.MOST_CATEGORIES and opinion and (answers or scale):
            return True
        if PiiType.WEIGHT in kinds or (
            kind is PiiType.PLACE and PiiType.HEALTH in kinds and content.is_yes_or_no(values)
        ):
            return True  # "died in hospital"
        return PiiType.MONEY in kinds and self._has_amounts

    @property
    def _has_amounts(self) -> bool:
        """Whether the numbers are sums, as under "hospital cost", and not codes, as under "cost center"."""
        values, numbers = self.values, self._numbers
        if not len(numbers) or values.distinct <= _MOST_LISTED or read_name(self.name).coded:
            return False
        # Codes are whole, and either have one length or follow each other closely.
        regular = len(set(map(len, values.sample))) == 1 or 2 * values.distinct > np.ptp(numbers)
        if regular and not (numbers % 1).any():
            return False
        named = any(PiiType.MONEY in subjects_of(head_of(text)) for text in self._texts)
        return named or content.is_near_unique(values, EXACT)

    def _numbers_the_rows(self, kind: PiiType) -> bool:
        """Whether values that never repeat are the people's own, under a name such as "child" or "team"."""
        if (
            kind not in (PiiType.PLACE, PiiType.TRAIT)
            or self._is_demographic
            or kind in read_name(self.name).kinds
        ):
            return False
        return self.values.type is ValueType.TEXT or content.is_whole(self.values)

    def _key_under(self, kind: PiiType) -> PiiType | None:
        """A private word is no reason to release keys, as under "admission" or "insurance"."""
        values = self.values
        if values.type is ValueType.TEXT:
            return PiiType.NEAR_UNIQUE if content.is_near_unique(values) else None
        if kind is PiiType.MONEY and kind in read_name(self.name).kinds:
            return None
        if content.has_long_numbers(values) and not self.is_classification:
            return PiiType.LONG_NUMBERS
        if not (content.is_near_unique(values) and content.is_whole(values) and len(self._numbers)):
            return None
        serial = values.distinct == values.rows and values.distinct > 0.8 * np.ptp(self._numbers)
        lengths = set(map(len, values.sample))
        alike = len(lengths) == 1 and min(lengths) >= 5 and kind is not PiiType.MONEY
        return PiiType.NEAR_UNIQUE if serial or alike else None

    @property
    def _has_random_keys(self) -> bool:
        sample = self.values.sample
        return 2 * sum(bool(_RANDOM_KEY.fullmatch(text)) for text in sample) > len(sample)

    @property
    def _ends_in_id(self) -> bool:
        """Whether a name such as "custid" ends in a run-together ID, over values that could be keys."""
        last, values = "".join(self._words(self.name)[-1:]), self.values
        keys = all(re.fullmatch(r"[\w-]*\d[\w-]*", text) for text in values.sample)
        named = last.endswith("id") and last != "id" and last not in word_list("unstemmed")
        return named and keys and values.distinct > content.MOST_CATEGORIES

    @property
    def _is_school_year(self) -> bool:
        numbers = self._numbers
        if "".join(self._words(self.name)) not in word_list("school_years"):
            return False
        whole = [int(text) for text in self.values.sample if re.fullmatch(r"\d\d?", text)]
        return (
            2 * len(whole) > len(self.values.sample)
            and max(whole) in _SCHOOL_YEARS
            and not (numbers % 1).any()
        )

    @property
    def _is_sampling_weight(self) -> bool:
        numbers = self._numbers
        if not len(numbers) or numbers.min() < 0:
            return False
        if PiiType.WEIGHT in self._kinds:
            return True
        words = self._words(self.name)
        # "Birth weight", "weight (kg)" and the like say what was weighed.
        of_a_body = any(
            kind.role is Role.SENSITIVE
            for text in (" ".join(w for w in words if not mentions("weighing", [w])), self.values.label)
            for kind in subjects_of(text)
        )
        if of_a_body or not mentions("weighing", words) or len(words) > 2:
            return False
        median, top = float(np.median(numbers)), float(numbers.max())
        baby = _BIRTH_WEIGHTS[0] < median < _BIRTH_WEIGHTS[1] and top < 2 * median
        # Weights are scaled to a mean of one, or to the size of a population.
        scaled = numbers.min() < 1 < top and (0.5 < median < 2 or 0.8 < numbers.mean() < 1.25)
        return bool(scaled or (top > _HEAVIEST_BODY and median > _HEAVIEST_BODY / 2 and not baby))
