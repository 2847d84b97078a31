"""Entity redaction: the words that a model takes for names, and the rare words that it can vouch for."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Flags
from workbench.text.languages import languages_of
from workbench.text.masks import Mask
from workbench.text.redactor import Entities, Redactor
from workbench.text.table_values import measures
from workbench.text.usage import common_words
from workbench.text.words import Words, fold, listed
from workbench.text_models.entity_recogniser import Entity, EntityKind, EntityRecogniser

# A missed name costs more than a masked word.
_LEAST_SCORE = 0.2
_TEXTS_AT_ONCE = 64
# Longer words in capitals, such as ROUX, are often French surnames.
_LONGEST_INITIALISM = 3
# Headings give these a capital. Their endings make nouns and adjectives, and hardly ever a name.
_FRENCH_TERM = re.compile(
    r"[a-z]{3,}(?:tion|sion|ssement|logie|graphie|scopie|tomie|pathie|therapie|emie|urie|isme|iste|atif)s?"
)


class EntityReader:
    """Remembers each text that the model has read, so that cancelled work resumes where it stopped."""

    def __init__(self, recogniser: EntityRecogniser) -> None:
        self._recogniser, self._found = recogniser, dict[str, list[Entity]]()

    def entities(self, redactor: Redactor, cancel: TaskContext = NEVER) -> Entities:
        texts = redactor.column.values
        unread = [text for text in texts if text not in self._found]
        for start, step in cancel.steps(range(0, len(unread), _TEXTS_AT_ONCE)):
            batch = unread[start : start + _TEXTS_AT_ONCE]
            self._found.update(zip(batch, self._recogniser.find(batch, step, _LEAST_SCORE), strict=True))
        kinds = _uses_by_kind(redactor.words, [self._found[text] for text in texts])
        return _judged(redactor, kinds, self._recogniser, cancel)


def _uses_by_kind(words: Words, found: Sequence[Sequence[Entity]]) -> dict[EntityKind, Flags]:
    """A use of a word is of a kind if any of its characters is."""
    kinds = {kind: np.zeros(len(words), np.bool_) for kind in EntityKind}
    for offset, own in zip(words.offsets[:-1].tolist(), found, strict=True):
        for entity in own:
            first = np.searchsorted(words.ends, offset + entity.start, "right")
            kinds[entity.kind][first : np.searchsorted(words.starts, offset + entity.end)] = True
    return kinds


def _judged(
    redactor: Redactor, kinds: dict[EntityKind, Flags], recogniser: EntityRecogniser, cancel: TaskContext
) -> Entities:
    words, usage, known = redactor.words, redactor.usage, recogniser.languages
    person, place, unread = kinds[EntityKind.PERSON], kinds[EntityKind.PLACE], kinds[EntityKind.UNREAD]
    # An English model finds people and places in French too, but takes many French words for organisations.
    expected = sorted({*known, *(["fr"] if "en" in known else [])})
    telling = ~(person | place | usage.as_name | usage.numeric | (redactor.fixed > 0))
    language = languages_of(words, telling, expected, cancel)
    native, other = np.isin(language, list(known)), language == ""
    # A heading is too short to tell its language, so the rest of its text does.
    french = ~native & (words.in_text_with(language == "fr") > 0)
    term = french & words.among(_french_terms()) & ~usage.named
    plain = ~native & (words.among(common_words()) | term) & ~usage.as_name & ~usage.named
    uses = {
        Mask.WORD: unread,
        Mask.ORGANISATION: kinds[EntityKind.ORGANISATION] & native,
        Mask.PLACE: place & ~plain,
        Mask.NAME: person & (~plain | words.written(lambda word: len(word) == 1)),
    }
    initialism = words.written(lambda word: word.isupper() and len(word) <= _LONGEST_INITIALISM)
    # A capital at the start of a sentence does not show that its writer gives one to names.
    caseless = words.in_text_with(usage.as_name & usage.capital) == 0
    may_be_name = native | caseless | (usage.capital & ~(initialism & usage.ordinary))
    doubtful = (kinds[EntityKind.ORGANISATION] | kinds[EntityKind.OTHER]) & may_be_name
    doubtful |= usage.as_name | (usage.name_word & (usage.named | ~native))
    doubtful &= native | usage.named | ~words.written(lambda word: _FRENCH_TERM.fullmatch(fold(word)))
    # The model was not taught that a number can identify. Doses and short codes, such as B12, do not.
    dose = re.compile(rf"(?i)\d{{1,4}}(?:{'|'.join(listed('units'))})|[a-z]\d\d?")
    doubtful |= usage.numeric & ~(words.written(dose.fullmatch) | measures(words))
    if not recogniser.ignores_case:
        # Such a model misses most names that have no capital to mark them.
        doubtful |= caseless
    return Entities(uses, (~doubtful & ~other) | term | (plain & french), other, recogniser.name)


@cache
def _french_terms() -> frozenset[str]:
    return frozenset(term + ending for term in listed("french_terms") for ending in ("", "s", "e", "es"))
