"""The words of a redacted column for the user to review, the doubtful ones first."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

import numpy as np

from workbench.core.i18n.translation import _, number
from workbench.data.grouping import Codes, Flags
from workbench.text.masks import Mask, Span
from workbench.text.redactor import Redacted

# A word that is kept this many times for each use as a name is in no doubt.
_SELDOM = 5


class Reason(StrEnum):
    """Why a word is kept or masked, in the order of the review. The values appear in JSON."""

    ALSO_A_NAME = auto()
    KEPT_THOUGH_RARE = auto()
    NO_CAPITALS = auto()
    MAY_BE_ORDINARY = auto()
    KEPT_BY_USER = auto()
    MASKED_BY_USER = auto()
    ORDINARY = auto()
    RARE = auto()
    NAME = auto()
    IDENTIFYING = auto()

    @property
    def doubtful(self) -> bool:
        return self in list(Reason)[:4]

    def describe(self) -> str:
        return {
            Reason.ALSO_A_NAME: _("Some texts write it as a name"),
            Reason.KEPT_THOUGH_RARE: _("Few people use it"),
            Reason.NO_CAPITALS: _("No capitals tell if it is a name"),
            Reason.MAY_BE_ORDINARY: _("Looks like a name, but is frequent"),
            Reason.KEPT_BY_USER: _("You chose to keep it"),
            Reason.MASKED_BY_USER: _("Masked by you, or by a repair"),
            Reason.ORDINARY: _("An ordinary word"),
            Reason.RARE: _("Fewer than k people use it"),
            Reason.NAME: _("A known name"),
            Reason.IDENTIFYING: _("Part of an identifier or a trait"),
        }[self]


class ReviewedWord(NamedTuple):
    # Without capitals or accents.
    word: str
    people: int
    kept: int
    masked: int
    reason: Reason

    @property
    def outcome(self) -> str:
        if self.kept and self.masked:
            return _("Partly masked")
        return _("Kept") if self.kept else _("Masked")

    def cells(self) -> tuple[str, ...]:
        return self.word, number(self.people), self.outcome, self.reason.describe()

    def summary(self) -> dict[str, Any]:
        return {**self._asdict(), "doubtful": self.reason.doubtful}


@dataclass(frozen=True, eq=False, repr=False)
class WordReview:
    redacted: Redacted
    words: list[ReviewedWord]

    @property
    def doubtful(self) -> int:
        return sum(each.reason.doubtful for each in self.words)

    @staticmethod
    def header() -> tuple[str, ...]:
        return _("Word"), _("People"), _("In the release"), _("Why")

    def texts_with(self, word: str) -> Codes:
        """The distinct texts that hold a folded word."""
        words = self.redacted.redactor.words
        return np.asarray(np.unique(words.text[words.word == words.code_of.get(word, -1)]))

    def examples(self, word: str, most: int) -> list[tuple[str, str]]:
        """Texts that hold a folded word, as they were read and as they are redacted."""
        read = self.redacted.redactor.column.values
        return [(read[text], self.redacted.texts[text]) for text in self.texts_with(word)[:most].tolist()]

    def places(self, word: str, text: int) -> list[Span]:
        """Where one text holds a folded word. Each span's mask is the word as it is written there."""
        words = self.redacted.redactor.words
        uses = np.arange(*np.searchsorted(words.text, [text, text + 1]))
        uses, offset = uses[words.word[uses] == words.code_of[word]], int(words.offsets[text])
        edges = zip(words.starts[uses].tolist(), words.ends[uses].tolist(), strict=True)
        return [Span(start - offset, end - offset, words.joined[start:end]) for start, end in edges]


def review_words(redacted: Redacted, k: int, keep: frozenset[str], mask: frozenset[str]) -> WordReview:
    redactor = redacted.redactor
    words, usage, shown = redactor.words, redactor.usage, redacted.of_word == 0

    def has(which: Flags) -> Flags:
        return np.asarray(words.uses(which) > 0)

    people, kept = redactor.people_using(np.ones(len(words), np.bool_)), words.uses(shown)
    in_sentence = redacted.of_word == redactor.masks.index(Mask.SENTENCE)
    free = redactor.fixed == 0
    uncommon = shown & ~usage.numeric & ~usage.everyday
    # The first that holds is the reason.
    tests = {
        Reason.MASKED_BY_USER: has(words.among(mask)) | ~has(~in_sentence),
        Reason.IDENTIFYING: ~has(free),
        Reason.KEPT_BY_USER: has(words.among(keep)),
        Reason.ALSO_A_NAME: has(uncommon) & (_SELDOM * words.uses(usage.as_name | usage.named) > kept),
        Reason.KEPT_THOUGH_RARE: has(uncommon) & (people < k),
        Reason.NO_CAPITALS: has(uncommon) & ~has(~usage.caseless),
        Reason.ORDINARY: kept > 0,
        Reason.NAME: has(usage.named) & ~has(~usage.capital & ~usage.caseless),
        Reason.MAY_BE_ORDINARY: redactor.people_using(free & ~usage.numeric) >= k,
    }
    reasons = list(Reason)
    reason = np.select(list(tests.values()), list(map(reasons.index, tests)), reasons.index(Reason.RARE))
    columns = people.tolist(), kept.tolist(), words.uses(~shown).tolist(), [reasons[n] for n in reason]
    found = [ReviewedWord(*each) for each in zip(words.vocabulary, *columns, strict=True)]
    rank = {each: place for place, each in enumerate(reasons)}
    return WordReview(redacted, sorted(found, key=lambda each: (rank[each.reason], -each.people, each.word)))
