"""Redaction: free text is released with masks in place of the words that could identify someone."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from typing import Any, Self

from workbench.core.errors import InputError, parse_enum
from workbench.core.i18n.translation import _, quoted
from workbench.text.words import words_of
from workbench.transforms.transform import Transform


class RedactionMode(StrEnum):
    STRICT = auto()
    ENTITIES = auto()


class WordChoice(StrEnum):
    """What the user wants of a word, throughout a column."""

    KEEP = auto()
    MASK = auto()
    # The word takes each sentence that holds it along.
    MASK_SENTENCE = auto()


@dataclass(frozen=True)
class Redaction(Transform):
    """It comes before every other transform, so all that follows sees only the redacted text.

    It needs the table's other columns, so `project/redacted_columns.py` works it out.
    """

    keys = ("redact",)

    mode: RedactionMode = RedactionMode.STRICT
    # Folded words. They may be names, so they are stored apart from the project, and no report shows them.
    keep: frozenset[str] = field(default=frozenset(), repr=False)
    mask: frozenset[str] = field(default=frozenset(), repr=False)
    mask_sentence: frozenset[str] = field(default=frozenset(), repr=False)

    @classmethod
    def read(cls, entries: Mapping[str, Any]) -> Self:
        return cls(parse_enum(RedactionMode, "redact", entries["redact"]))

    def entries(self) -> dict[str, Any]:
        return {"redact": self.mode.value}

    def describe(self) -> str:
        if self.mode is RedactionMode.ENTITIES:
            return _(
                "redacted, with masks in place of identifiers and of the names and places that a model found"
            )
        return _("redacted, with masks in place of identifiers, names and rare words")

    @property
    def lists(self) -> dict[WordChoice, frozenset[str]]:
        return {choice: getattr(self, choice) for choice in WordChoice}

    @property
    def masked(self) -> frozenset[str]:
        return self.mask | self.mask_sentence

    def with_words(self, folded: Set[str], choice: WordChoice | None) -> Self:
        """With no `choice`, the rules decide on the words again."""
        lists: dict[str, Any] = {
            each: own | folded if each is choice else own - folded for each, own in self.lists.items()
        }
        return replace(self, **lists)

    def with_word(self, text: str, choice: WordChoice | None) -> Self:
        if len(words := frozenset(found := words_of(text))) != 1 or len(found) != 1:
            message = _("{text} is not one word. Give each word by itself, without spaces or punctuation.")
            raise InputError(message.format(text=quoted(text)))
        return self.with_words(words, choice)
