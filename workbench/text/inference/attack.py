"""Guesses columns from a column of text, by its words and by the text models that the user asks for."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.pii.column_content import is_free_text
from workbench.pii.detector import shown_values
from workbench.privacy.people import People
from workbench.text.inference.cross_validation import Score, cross_validate
from workbench.text.inference.targets import MISSING, Target
from workbench.text.inference.text_model import TextModel
from workbench.text.inference.vocabulary import Evidence, TellingWord, Vocabulary
from workbench.text.masks import STANDARD_MASK

FEWEST_PEOPLE = 20
# So that a few people with very many texts do not fill the sample.
_MOST_OF_A_PERSON = 10
_WORDS_PENALTY, _EMBEDDINGS_PENALTY = 0.3, 1.0


# By model, where None is the attack on the words alone.
MOST_TEXTS = {None: 3000, TextModel.EMBEDDINGS: 1000, TextModel.INSTRUCTIONS: 40}


@dataclass(frozen=True, repr=False)
class Attempt:
    score: Score
    # Only for a guess from the words that is beyond chance. Any other list would be noise.
    words: tuple[TellingWord, ...] = ()
    # The people whose value one word gives away, and the words that a repair would mask.
    given_away: int = 0
    to_mask: frozenset[str] = frozenset()
    # The name of the text model that made it.
    model: str = ""

    @property
    def decisive(self) -> bool:
        """Whether the text tells much of many people, or nearly all of a few."""
        return self.score.large or self.given_away > 0


def holds_text(column: Column) -> bool:
    """Redaction can make many texts the same, so a column with masks counts whatever its values are."""
    if not pc.any(pc.match_substring_regex(column.dictionary, r"\S\s+\S+\s+\S|\S{80}")).as_py():
        return False
    values = shown_values(column)
    return is_free_text(values) or bool(values.matching(STANDARD_MASK).any())


def attack(
    column: Column,
    targets: Sequence[Target],
    people: People | None,
    model: TextModel | None,
    cancel: TaskContext,
    among: Flags | None = None,
) -> dict[Target, Attempt]:
    """Only the rows flagged in `among` are used. A target that too few people have is left out."""
    person = np.arange(len(column.codes))
    if people:
        person = np.where(people.of_row < people.count, people.of_row, people.count + person)
    usable = ~column.blank_values().take(column.codes)
    usable = usable if among is None else usable & among
    attempts: dict[Target, Attempt] = {}
    for (rows, guessed), part in cancel.steps(list(_samples(usable, targets, person, model))):
        texts = column.dictionary.take(column.codes.take(rows)).to_pylist()
        attempts.update(
            zip(guessed, _attempts(texts, guessed, rows, person.take(rows), model, part), strict=True)
        )
    return attempts


def _samples(
    usable: Flags, targets: Collection[Target], person: Codes, model: TextModel | None
) -> Iterator[tuple[Codes, list[Target]]]:
    """The columns share one sample, but for those that many rows lack, which each have their own."""
    full = [target for target in targets if (target.of_row[usable] != MISSING).sum() >= 0.8 * usable.sum()]
    sparse = ((usable & (each.of_row != MISSING), [each]) for each in targets if each not in full)
    for flags, together in ((usable, full), *sparse):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(flags))
        by_person = np.argsort(person.take(rows), kind="stable")
        ordered = person.take(rows).take(by_person)
        turn = np.empty(len(rows), np.intp)
        turn[by_person] = np.arange(len(rows)) - np.searchsorted(ordered, ordered)
        rows = rows[turn < (1 if model is TextModel.INSTRUCTIONS else _MOST_OF_A_PERSON)][: MOST_TEXTS[model]]
        if guessed := [each for each in together if _can_be_guessed(each.take(rows), person.take(rows))]:
            yield rows, guessed


def _can_be_guessed(target: Target, people: Codes) -> bool:
    present = target.of_row != MISSING
    return len(np.unique(people[present])) >= FEWEST_PEOPLE and len(np.unique(target.of_row[present])) > 1


def _by_words(score: Score, evidence: Evidence) -> Attempt:
    attempt = Attempt(score, given_away=evidence.given_away())
    words = evidence.telling_words() if score.beyond_chance or attempt.decisive else ()
    return replace(attempt, words=words, to_mask=evidence.to_mask() if attempt.decisive else frozenset())


def _attempts(
    texts: list[str],
    targets: Sequence[Target],
    rows: Codes,
    people: Codes,
    model: TextModel | None,
    cancel: TaskContext,
) -> list[Attempt]:
    sampled = [target.take(rows) for target in targets]
    if model is None:
        vocabulary = Vocabulary(texts, cancel)
        scores = cross_validate(vocabulary.similarities(cancel), _WORDS_PENALTY, sampled, people, cancel)
        return [
            _by_words(score, vocabulary.evidence(target, people))
            for target, score in zip(cancel.between(sampled), scores, strict=True)
        ]
    from workbench.text.inference.asking import ask
    from workbench.text_models.purpose import Purpose
    from workbench.text_models.store import load_embedder, load_instruction_model, require_model

    if model is TextModel.INSTRUCTIONS:
        scores = ask(load_instruction_model(cancel), texts, targets, rows, cancel)
        return [Attempt(score, model=require_model(Purpose.INSTRUCTIONS).name) for score in scores]
    vectors = load_embedder(cancel).embed(texts, cancel.subtask(0, 0.95)).astype(np.float64)
    # The texts of one column are all alike, so what they share is removed, and the rest is scaled up.
    vectors -= vectors.mean(axis=0)
    similarities = vectors @ vectors.T / max(np.square(vectors).sum(axis=1).mean(), 1e-6)
    scores = cross_validate(similarities, _EMBEDDINGS_PENALTY, sampled, people, cancel.subtask(0.95, 1))
    return [Attempt(score, model=require_model(Purpose.EMBEDDINGS).name) for score in scores]
