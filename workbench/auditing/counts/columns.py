"""Which columns of a table hold counts, which hold figures derived from them, and which hold labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from workbench.auditing.counts.cells import CellKind, plain, read_cell
from workbench.core.notices import FixAction
from workbench.data.grouping import Codes, group_rows, spread
from workbench.data.table import Column, DataTable
from workbench.pii.column_names import read_name, speaks_of
from workbench.pii.demographics import are_both_sexes
from workbench.pii.pii_type import PiiType
from workbench.pii.words import word_list
from workbench.project.settings.audit import AuditSettings

TOTAL_WORDS = re.compile(
    r"\b(?:(?:grand|sub|sous)[ -]?)?tota(?:l|ls|le|ux)(?: general)?\b"
    r"|^\W*(?:all|tous|toutes|ensemble|overall|sum|somme|both sexes|les deux sexes|persons|_t)\b"
    r"(?! +(?:other|les autres))"
)
_LONE_TOTAL = re.compile(r"(.* )?(sub|sous)?-?tota(l|ls|ux)( general)?:?|all \w+|ensemble|both sexes")
_YEAR = re.compile(r"(19|20)\d\d(\.0)?")
_BAND_OR_PERIOD = re.compile(r"\b(19|20)\d\d\b|\d+ ?(-|–|_|to|a) ?\d+|\d\+|[<>≥≤] ?\d")
_FIGURE = re.compile(r"[-+<]? ?\d[\d ,.']* ?%?")
_SAMPLED, _MOST_LABELS, _LONGEST_CELL = 100, 20, 60
_MOSTLY = 0.8
# Rows of people would repeat their labels this often by chance, so labels that never repeat are no accident.
_CHANCE_REPEATS = 4
_NEVER_COUNTS = frozenset({PiiType.MONEY, PiiType.POSTAL, PiiType.DATE, PiiType.WEIGHT, PiiType.DESIGN})
_OF_PEOPLE = frozenset({PiiType.NAMES, PiiType.PERSON, PiiType.CONTACT})


@dataclass(frozen=True)
class SetCounts(FixAction):
    """Says which columns hold counts. With none, it says that each row is one person's."""

    columns: tuple[str, ...]

    def applied_to(self, settings: AuditSettings) -> AuditSettings:
        def rest(names: Sequence[str]) -> tuple[str, ...]:
            return tuple(name for name in names if name not in self.columns)

        return replace(
            settings,
            quasi=rest(settings.quasi),
            sensitive=rest(settings.sensitive),
            identifiers=rest(settings.identifiers),
            pseudonyms=rest(settings.pseudonyms),
            weight=None if settings.weight in self.columns else settings.weight,
            count=self.columns,
            no_count=not self.columns,
        )


def is_total(label: str) -> bool:
    return bool(TOTAL_WORDS.search(plain(label)))


@dataclass(frozen=True, eq=False)
class _Look:
    """What a column's name and a sample of its rows suggest."""

    column: Column

    @cached_property
    def words(self) -> set[str]:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.column.name)
        found = re.findall(r"[^\W\d_]+|%", plain(spaced))
        return {*found, *(word.removesuffix("s") for word in found if len(word) > 3)}

    def says(self, title: str) -> bool:
        return not self.words.isdisjoint(word_list(title))

    @cached_property
    def texts(self) -> list[str]:
        codes = self.column.codes.take(spread(len(self.column.codes), _SAMPLED))
        return [text[:_LONGEST_CELL] for text in self.column.dictionary.take(codes).to_pylist() if text]

    @cached_property
    def kinds(self) -> list[CellKind]:
        return [read_cell(text).kind for text in self.texts]

    @cached_property
    def reads_as_counts(self) -> bool:
        """Bands of ages read as ranges of counts, so some plain number is needed."""
        unread = self.kinds.count(CellKind.INVALID)
        padded = any(re.fullmatch(r"0\d+", text) for text in self.texts)
        marks = {t for t, kind in zip(self.texts, self.kinds, strict=True) if kind is CellKind.SUPPRESSED}
        has_number = CellKind.SHOWN in self.kinds and len(marks) <= 4
        return has_number and unread <= (1 - _MOSTLY) * len(self.kinds) + self.named_count and not padded

    @cached_property
    def is_percentage(self) -> bool:
        signs = sum(text.endswith("%") for text in self.texts)
        return self._has_figures and (self.says("shares") or 2 * signs > len(self.texts))

    @cached_property
    def is_statistic(self) -> bool:
        fractions = not self.reads_as_counts and any(re.search(r"\d[.,]\d", text) for text in self.texts)
        return self._has_figures and (self.says("statistics") or fractions)

    @cached_property
    def _has_figures(self) -> bool:
        figures = [bool(_FIGURE.fullmatch(plain(text))) for text in self.texts if re.search(r"\d", text)]
        return 2 * sum(figures) > len(figures) and 5 * len(figures) > len(self.texts)

    @cached_property
    def named_count(self) -> bool:
        """Whether the name is one such as "n" or "number of deaths", and not "ward number"."""
        known = word_list("counts alone") | word_list("filler")
        alone = bool(self.words) and all(w in known or w.removesuffix("s") in known for w in self.words)
        leading = re.match(r"(n|nb|no\.?|num|number|nombre)[ _](of|de|d')", plain(self.column.name))
        return alone or bool(leading) or self.says("counts")

    @cached_property
    def is_frequency(self) -> bool:
        """Whether it is called "count", "number of deaths" or the like, which no row of a person has."""
        words = set(re.findall(r"[^\W_]+", plain(self.column.name))) - word_list("filler")
        return bool(words - {"number", "no"}) and words <= word_list("frequencies") | {"number", "no"}

    @cached_property
    def numbers_the_lines(self) -> bool:
        column = self.column
        if not 2 < column.distinct == len(column.codes) or column.text(0) not in ("0", "1"):
            return False
        return column.values == [str(line + int(column.text(0))) for line in range(column.distinct)]

    @cached_property
    def may_be_counts(self) -> bool:
        if not self.reads_as_counts or self.is_percentage or self.is_statistic:
            return False
        name = read_name(self.column.name)
        if self.heads_a_category or self.named_count:
            return PiiType.MONEY not in name.kinds or self.heads_a_category
        coded = name.coded or self.says("numbering") or self.says("periods") or self.says("keys")
        trait = speaks_of(self.column.name, "age") or speaks_of(self.column.name, "sex")
        years = all(_YEAR.fullmatch(text) or is_total(text) for text in self.texts)
        return not (
            coded or trait or years or self.numbers_the_lines or _NEVER_COUNTS.intersection(name.kinds)
        )

    @cached_property
    def heads_a_category(self) -> bool:
        return bool(_BAND_OR_PERIOD.search(plain(self.column.name)))

    @cached_property
    def has_marks(self) -> bool:
        return any(re.match(r"[<≤*]|\[?[xc]\]?$|suppr", plain(text)) for text in self.texts)

    @cached_property
    def is_top_coded(self) -> bool:
        return bool(pc.any(pc.match_substring_regex(self.column.dictionary, r"^[>≥]")).as_py())


@dataclass(frozen=True)
class CountColumns:
    counts: list[Column]
    percentages: list[Column]
    labels: list[Column]


def sort_columns(table: DataTable, settings: AuditSettings) -> CountColumns:
    """Columns of counts that the user left out count too, or the rest of a cross-tabulation would pass."""
    named = {*settings.quasi, *settings.sensitive, *settings.identifiers, *settings.pseudonyms}
    looks = [_Look(c) for c in table.columns if c.name not in named and c.name not in settings.count]
    percentages = [look.column for look in looks if look.is_percentage]
    figures = {*percentages, *(look.column for look in looks if look.is_statistic)}
    others = [c for c in table.columns if c not in figures and c.name not in settings.count]
    labels = _without_counts(others, [look for look in looks if look.may_be_counts], table.rows)
    counts = [c for c in table.columns if c not in labels and c not in figures]
    return CountColumns(counts, percentages, labels)


def suggest_counts(table: DataTable, settings: AuditSettings, *, sure: bool = False) -> tuple[str, ...]:
    """The columns of counts, if the table looks like one of counts and not one of people.

    With `sure`, a name such as "platelet count" is not enough, since the guess could then pass a file.
    """
    if settings.no_count or settings.person or settings.household or table.rows < 2:
        return ()
    looks = [_Look(column) for column in table.columns]
    named = {*settings.quasi, *settings.sensitive}
    fitting = [
        look
        for look in looks
        if look.may_be_counts and (look.named_count or look.column.name not in settings.quasi)
    ]
    if not fitting:
        return ()
    others = [look.column for look in looks if not (look.is_percentage or look.is_statistic)]
    labels = _without_counts(others, fitting, table.rows, needs_one=True)
    counts = [look for look in fitting if look.column not in labels]
    if not counts or not 0 < len(labels) <= _MOST_LABELS:
        return ()
    if not sure and any(look.is_frequency for look in counts):
        return tuple(look.column.name for look in counts)
    if settings.weight or any(map(_is_about_a_person, labels)):
        return ()
    apart = _distinct(labels, table.rows)
    is_grid, one_each = _is_grid(labels, table.rows, apart), apart >= _MOSTLY * table.rows
    has_totals = any(_LONE_TOTAL.fullmatch(plain(text)) for c in labels for text in _short_labels(c))
    has_totals |= len(counts) > 2 and _ends_in_a_sum(counts)
    # Nobody hides a large count, so beside ">= 200", "< 140" is the other tail of a measurement.
    has_marks = any(look.has_marks for look in counts) and not any(look.is_top_coded for look in counts)
    by_name = _are_named(counts)
    across = len(counts) > 1 and heads_public_categories([look.column for look in counts])
    likely = (
        (has_totals and (has_marks or by_name or one_each))
        or (one_each and len(counts) == 1 and counts[0].is_frequency)
        or (is_grid and (by_name or has_marks or across or named.isdisjoint(c.column.name for c in counts)))
        or (one_each and (by_name or has_marks or across) and (len(labels) == 1 or not sure))
    )
    return tuple(look.column.name for look in counts) if likely else ()


def heads_public_categories(counts: Sequence[Column]) -> bool:
    """Whether the headings are periods, bands of ages or the sexes, which outsiders know of a person."""
    names = [column.name for column in counts if not is_total(column.name)]
    banded = sum(bool(_BAND_OR_PERIOD.search(plain(name))) for name in names)
    singular = [re.sub(r"men$", "man", name.lower()).removesuffix("s") for name in names]
    return 2 * banded > len(names) or (
        bool(names) and are_both_sexes(singular, np.ones(len(names), np.int64))
    )


def _short_labels(column: Column) -> list[str]:
    """Those that may be a total. One pass of Arrow spares reading a million values in Python."""
    may = pc.match_substring_regex(column.dictionary, r"(?i)^.{0,40}tota|^all |^ensemble|^both ")
    return list(column.dictionary.filter(may)[:_SAMPLED].to_pylist())


def _are_named(counts: Sequence[_Look]) -> bool:
    return 2 * sum(look.named_count for look in counts) >= len(counts) or is_total(counts[-1].column.name)


def _ends_in_a_sum(counts: Sequence[_Look]) -> bool:
    """A questionnaire's items have a total too, so some cell must be suppressed."""
    return is_total(counts[-1].column.name) and any(look.has_marks for look in counts)


def _without_counts(
    columns: Sequence[Column], fitting: Sequence[_Look], rows: int, *, needs_one: bool = False
) -> list[Column]:
    """The labels among `columns`. A column of numbers is one if it is needed to tell the lines apart."""
    labels = [column for column in columns if all(look.column is not column for look in fitting)]
    doubtful = [look for look in fitting if not (look.named_count or look.heads_a_category or look.has_marks)]
    for look in doubtful[: len(fitting) - needs_one]:
        column, apart = look.column, _distinct(labels, rows)
        # Codes divide the lines evenly, and counts do not.
        even = column.counts.min() > 1 and column.counts.max() <= 3 * np.median(column.counts)
        if apart < _MOSTLY * rows and even and _distinct([*labels, column], rows) > apart:
            labels.append(column)
    return [column for column in columns if column in labels]


def _distinct(columns: Sequence[Column], rows: int) -> int:
    parts: list[tuple[Codes, int]] = [(column.codes, column.distinct) for column in columns]
    return group_rows(parts, rows)[1]


def _is_grid(labels: Sequence[Column], rows: int, apart: int) -> bool:
    alike = np.prod([((column.counts / rows) ** 2).sum() for column in labels])
    return (
        apart == rows and sum(c.distinct > 1 for c in labels) > 1 and rows**2 / 2 * alike >= _CHANCE_REPEATS
    )


def _is_about_a_person(column: Column) -> bool:
    kinds = read_name(column.name).kinds
    if PiiType.RECORD_NUMBERS in kinds:
        return speaks_of(column.name, "people") or plain(column.name) in word_list("keys")
    return bool(_OF_PEOPLE.intersection(kinds)) and not speaks_of(column.name, "others")
