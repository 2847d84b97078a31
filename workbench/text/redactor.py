"""Decides what is masked in a column of texts, and writes the texts with their masks."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.text.masks import Mask, Span, column_mask
from workbench.text.patterns import WHOLE_DATE, find_patterns
from workbench.text.short_forms import own_initials, short_form_uses
from workbench.text.table_values import (
    TableValues,
    ages_in_words,
    identifier_uses,
    measures,
    possible_ages,
    value_uses,
)
from workbench.text.usage import Usage
from workbench.text.words import BREAK, Words, following, previous

# A mask for each character or word, as its place in `Redactor.masks`. 0 is none.
Cover = NDArray[np.uint16]


@dataclass(frozen=True, eq=False, repr=False)
class Entities:
    """What a named-entity model makes of a column, as flags for each use of a word."""

    uses: Mapping[Mask, Flags]
    # Read in a language that it knows, with nothing else to suggest a name.
    vouched: Flags
    # In a language that it does not know, and so redacted strictly.
    in_other_language: Flags
    model: str = ""


class Redactor:
    """Reads a column's distinct texts once. `redact` is then quick, for any k and any lists of words."""

    def __init__(
        self,
        column: Column,
        person_of_row: Codes | None = None,
        values: TableValues | None = None,
        cancel: TaskContext = NEVER,
    ) -> None:
        """With no `person_of_row`, each row is another person. A negative one is nobody known."""
        values = values or TableValues()
        self.column, self.words = column, Words(column.values)
        words = self.words
        quasi = [column_mask(each.name) for each in values.quasi_identifiers]
        self.masks: list[str] = list(dict.fromkeys(["", *Mask, *quasi]))
        # Where each date with a day, a month and a year begins and ends in `words.joined`.
        self.whole_dates: set[tuple[int, int]] = set()
        self._patterns = self._cover_patterns(cancel)
        in_pattern = self._of_words(self._patterns)
        self._names = identifier_uses(words, column.codes, values.names, cancel)
        self._others = identifier_uses(words, column.codes, values.other_identifiers, cancel)
        identifying = (in_pattern > 0) | self._names.own | self._others.own
        self.usage = Usage(words, self._names.anybody, identifying)

        # What the table itself says must not show. No list of words lets it through.
        self.fixed: Cover = np.zeros(len(words), np.uint16)
        spelt = ages_in_words(words) & values.has_age
        # Such an age has one mask, or the number of masks would tell "fifty" from "fifty-two".
        self._inside_age = spelt & previous(spelt) & words.follows(f"[^{BREAK},.]+")
        if values.has_age:
            self.fixed[possible_ages(words) | spelt] = self._code(Mask.NUMBER)
        for each, mask in zip(values.quasi_identifiers, map(self.masks.index, quasi), strict=True):
            self.fixed[short_form_uses(words, column.codes, each, cancel) & (self.fixed == 0)] = mask
            for first, last in value_uses(words, each, cancel):
                is_number = words.vocabulary[words.word[first]].isdigit()
                self.fixed[first : last + 1] = self._code(Mask.NUMBER) if is_number else mask
        for each in values.names:
            self.fixed[short_form_uses(words, column.codes, each, cancel) & (self.fixed == 0)] = self._code(
                Mask.NAME
            )
        self.fixed[own_initials(words, column.codes, values.names, cancel)] = self._code(Mask.NAME)
        self.fixed[self._others.own] = self._code(Mask.ID)
        self.fixed[self._names.own | self.usage.titled] = self._code(Mask.NAME)
        self.fixed = np.where(in_pattern > 0, in_pattern, self.fixed)

        self._person = np.arange(len(column.codes)) if person_of_row is None else person_of_row
        cancel.check()
        # For each word of the vocabulary, the people whose texts use it as an ordinary word.
        self.ordinary_people = self.people_using(self.usage.ordinary)

    def redact(
        self,
        k: int,
        keep: Collection[str] = (),
        mask: Collection[str] = (),
        entities: Entities | None = None,
        sentences: Collection[str] = (),
        people: Codes | None = None,
    ) -> "Redacted":
        """`keep` and `mask` are lists of folded words, and so are `sentences`, which take theirs along.

        With `entities`, a word that the model vouches for is no longer masked only for being rare.
        `people` stands in for `ordinary_people`, where only some rows count.
        """
        words, usage = self.words, self.usage
        ordinary = usage.ordinary & ((self.ordinary_people if people is None else people) >= k).take(
            words.word
        )
        of_word, name = np.zeros(len(words), np.uint16), self._code(Mask.NAME)
        doubtful = ~ordinary if entities is None else ~ordinary & ~entities.vouched
        of_word[doubtful] = self._code(Mask.WORD)
        of_word[doubtful & usage.like_a_name & ~usage.ordinary] = name
        of_word[doubtful & usage.numeric] = self._code(Mask.NUMBER)
        unusual = ~ordinary & ~usage.everyday
        of_word[unusual & (self._others.anybody | self._others.misspelt)] = self._code(Mask.ID)
        of_word[(unusual & self._names.misspelt) | (self._names.anybody & ~usage.ordinary)] = name
        of_word[(doubtful & usage.name_word) | usage.monogram] = name
        for entity_mask, uses in entities.uses.items() if entities else ():
            of_word[uses] = self._code(entity_mask)
        kept = words.among(keep)
        of_word[kept] = 0
        of_word = np.where(self.fixed > 0, self.fixed, of_word)
        free = (self.fixed == 0) & ~kept & np.isin(of_word, (0, self._code(Mask.WORD)))
        of_word[usage.whole_names(of_word == name) & free] = name
        of_word[words.among(mask) & (of_word == 0)] = self._code(Mask.WORD)
        # Without its unit, a dose would read as an age or a trait.
        of_word[measures(words) & following(of_word > 0) & (of_word == 0)] = self._code(Mask.NUMBER)
        if sentences:
            sentence = np.cumsum(words.follows(r".*(?:[\0\n]|[.!?;].*\s).*") & ~usage.titled)
            of_word[np.isin(sentence, sentence[words.among(sentences)])] = self._code(Mask.SENTENCE)
        return Redacted(self, of_word, entities)

    def people_using(self, which: Flags, rows: Flags | bool = True) -> Codes:
        """For each word of the vocabulary, the people whose texts hold one of the flagged uses, in `rows`."""
        size = max(len(self.words.vocabulary), 1)
        text, word = np.divmod(pd.unique(self.words.text[which] * size + self.words.word[which]), size)
        writers = pd.DataFrame({"text": self.column.codes, "person": self._person})[
            (self._person >= 0) & rows
        ].drop_duplicates()
        if writers["person"].is_unique:
            of_text = np.bincount(writers["text"], minlength=self.column.distinct)
            return np.bincount(word, of_text.take(text), size).astype(np.intp)
        pairs = pd.DataFrame({"text": text, "word": word}).merge(writers)
        distinct = pd.unique(pairs["person"].astype(np.int64) * size + pairs["word"])
        return np.bincount(distinct % size, minlength=size)

    def _code(self, mask: str) -> int:
        return self.masks.index(mask)

    def _cover_patterns(self, cancel: TaskContext) -> Cover:
        cover, offsets = np.zeros(len(self.words.joined), np.uint16), self.words.offsets.tolist()
        # The later patterns are painted first, so that the earlier ones lie on top.
        for text, span, pattern in reversed(list(find_patterns(self.column.values, cancel))):
            start, end = offsets[text] + span.start, offsets[text] + span.end
            cover[start:end] = self._code(span.mask)
            if pattern is WHOLE_DATE:
                self.whole_dates.add((start, end))
        return cover

    def _of_words(self, cover: Cover) -> Cover:
        """Each word's mask, if any of its characters has one."""
        edges = np.column_stack([self.words.starts, self.words.ends]).ravel()
        return np.maximum.reduceat(cover, edges)[::2] if len(edges) else cover[:0]

    def cover_words(self, of_word: Cover) -> Cover:
        """Each character's mask. The words of one name or value share one, with what stands between them."""
        words = self.words
        alone = np.isin(of_word, [self._code(mask) for mask in (Mask.WORD, Mask.NUMBER, Mask.DATE)])
        continues = (self.usage.attached & previous(~alone)) | self._inside_age
        sentence = self._code(Mask.SENTENCE)
        continues |= (of_word == sentence) & ~words.follows(f".*{BREAK}.*")
        continues &= of_word == np.roll(of_word, 1)
        pieces = np.append(np.column_stack([of_word * continues, of_word]).ravel(), 0).astype(np.uint16)
        edges = np.concatenate(
            [[0], np.column_stack([words.starts, words.ends]).ravel(), [len(words.joined)]]
        )
        cover = pieces.repeat(np.diff(edges))
        return np.where((self._patterns > 0) & (cover != sentence), self._patterns, cover)


@dataclass(frozen=True, eq=False, repr=False)
class Redacted:
    """What is masked in each distinct text of a column."""

    redactor: Redactor
    of_word: Cover
    entities: Entities | None = None

    @cached_property
    def texts(self) -> list[str]:
        joined, masks, pieces, done = self.redactor.words.joined, self.redactor.masks, list[str](), 0
        for start, end, mask in zip(*(each.tolist() for each in self._runs), strict=True):
            pieces += joined[done:start], masks[mask]
            done = end
        return "".join([*pieces, joined[done:]]).split(BREAK)[1:-1]

    def spans(self, text: int) -> list[Span]:
        """The masks of one text, in their order."""
        offset, end = self.redactor.words.offsets[text : text + 2].tolist()
        own = slice(*np.searchsorted(self._runs[0], [offset, end]))
        runs = zip(*(each[own].tolist() for each in self._runs), strict=True)
        return [Span(start - offset, end - offset, self.redactor.masks[mask]) for start, end, mask in runs]

    @cached_property
    def _runs(self) -> tuple[Codes, Codes, Cover]:
        of_character = self.redactor.cover_words(self.of_word)
        edges = np.flatnonzero(np.diff(of_character)) + 1
        masks = of_character.take(edges[:-1])
        return edges[:-1][masks > 0], edges[1:][masks > 0], masks[masks > 0]
