"""The figures of the attack on free text, as sentences, tables and JSON.

Only `words_table`, `words_summary` and `table(words=True)` quote the data. A sentence may be logged.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, joined, listing, number, percent, quoted
from workbench.core.notices import Notice, Severity
from workbench.text.inference.attack import FEWEST_PEOPLE, MOST_TEXTS, Attempt
from workbench.text.inference.cross_validation import Score
from workbench.text.inference.text_model import TextModel

TITLE = _("Guesses from free text")
FLOOR = _(
    "These figures are a floor: a large language model, or a reader who knows the people, guesses more."
)
METHOD = _(
    "The attacker learns from some people's texts and values, and guesses the other people's (TF-IDF and "
    "ridge regression, five folds, {most} texts at most). A person's texts stay in one fold. Numbers and "
    "dates are guessed by quartile."
).format(most=number(MOST_TEXTS[None]))
_WORDS_SHOWN = 4


@dataclass(frozen=True, repr=False)
class Guess:
    """How well one method guesses one column from one column of text."""

    text: str
    column: str
    model: TextModel | None
    # On the text that the file holds.
    attempt: Attempt
    # Where a release redacts the text: on the text as it was read.
    before: Attempt | None = None
    # In a release: the guess of the exact value from the text and the row, against the row alone.
    beside_row: Score | None = None
    # Whether the text gives away more of the column than the file shows.
    exposes: bool = False

    @property
    def score(self) -> Score:
        return self.attempt.score

    def summary(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "column": self.column,
            "method": self.model.value if self.model else "words",
            **asdict(self.score),
            "accuracy_before": self.before and self.before.score.accuracy,
            "label_alone": self.beside_row and self.beside_row.baseline,
            "label_and_text": self.beside_row and self.beside_row.accuracy,
            "exposes": self.exposes,
        }


@dataclass(frozen=True, repr=False)
class TextInference:
    # The columns of free text. With none, there is nothing to say.
    texts: Sequence[str] = ()
    guesses: Sequence[Guess] = ()
    # The columns that could not be guessed from any text.
    untested: Sequence[str] = ()

    @property
    def ranked(self) -> list[Guess]:
        return sorted(self.guesses, key=lambda g: (not g.exposes, not g.score.beyond_chance, -g.score.gain))

    @property
    def exposing(self) -> list[str]:
        """The columns of text that give away more than the file shows."""
        return list(dict.fromkeys(guess.text for guess in self.guesses if guess.exposes))

    @property
    def sentence(self) -> str:
        return " ".join(self._sentences()) if self.texts else ""

    def notices(self) -> list[Notice]:
        """What the attack on the words finds is a leak. A model runs on request, and so only warns."""
        by_model = any(guess.exposes and guess.model for guess in self.guesses)
        return [Notice(self.sentence, Severity.WARNING)] if by_model else []

    def summary(self) -> dict[str, Any]:
        return {"text_inference": [guess.summary() for guess in self.ranked]}

    def words_summary(self) -> dict[str, Any]:
        words = [
            {"text": guess.text, "column": guess.column, "before_redaction": before, **asdict(word)}
            for guess, before, attempt in self._attempts()
            for word in attempt.words
        ]
        return {"telling_words": words}

    def table(self, *, words: bool) -> TableBlock:
        guesses = self.ranked
        redacted = any(guess.before for guess in guesses)
        columns = {
            _("Text"): [g.text for g in guesses] if len(self.texts) > 1 else [],
            _("Column"): [g.column for g in guesses],
            _("Method"): [g.model.word if g.model else _("Words") for g in guesses]
            if any(guess.model for guess in guesses)
            else [],
            _("Commonest answer"): [percent(g.score.baseline) for g in guesses],
            _("Before redaction"): [percent(g.before.score.accuracy) if g.before else "" for g in guesses],
            _("As released") if redacted else _("From the text"): [
                percent(g.score.accuracy) for g in guesses
            ],
            _("Result"): list(map(_result, guesses)),
            _("Words that tell most"): [
                joined(each.word for each in g.attempt.words[:_WORDS_SHOWN]) for g in guesses if words
            ],
        }
        filled = {title: cells for title, cells in columns.items() if any(cells)}
        return TableBlock(
            _("How often a guess is right"), list(filled), list(zip(*filled.values(), strict=True))
        )

    def words_table(self) -> TableBlock:
        lines = [
            (
                _("{text}, before redaction").format(text=guess.text) if before else guess.text,
                word.word,
                guess.column,
                word.value,
                number(word.people),
                percent(word.share),
                percent(word.usual_share),
            )
            for guess, before, attempt in self._attempts()
            for word in attempt.words
        ]
        header = (
            _("Text"),
            _("Word"),
            _("Column"),
            _("Points to"),
            _("People"),
            _("True of them"),
            _("True of all"),
        )
        return TableBlock(_("Words that tell most"), header, lines)

    def _attempts(self) -> Iterator[tuple[Guess, bool, Attempt]]:
        yield from ((guess, False, guess.attempt) for guess in self.ranked)
        yield from ((guess, True, guess.before) for guess in self.ranked if guess.before)

    def _sentences(self) -> Iterator[str]:
        texts = listing(map(quoted, self.texts))
        if not self.guesses:
            message = _(
                "What {texts} gives away was not measured, and may be much. That takes {count} people with a "
                "text, and a quasi-identifier or sensitive column in which they differ."
            )
            yield message.format(texts=texts, count=number(FEWEST_PEOPLE))
            return
        first = self.ranked[0]
        if first.score.beyond_chance or first.exposes:
            yield from _told(first)
        else:
            message = _(
                "This attack guesses no column from {texts} clearly better than the commonest answer."
            )
            yield message.format(texts=texts)
            if before := [g.column for g in self.ranked if g.before and g.before.score.beyond_chance]:
                yield _("Before redaction it did: {names}.").format(names=_names(before))
        clear = [g.column for g in self.ranked if g.score.beyond_chance or g.exposes]
        if others := [name for name in clear if name != first.column]:
            yield _("Also guessed better than by chance: {names}.").format(names=_names(others))
        if self.untested:
            yield _("Too few people or values to test: {names}.").format(names=_names(self.untested))
        if models := [guess.attempt.model for guess in self.guesses if guess.attempt.model]:
            yield _("Models used: {names}.").format(names=_names(models))
        yield FLOOR


def _names(names: Sequence[str]) -> str:
    return listing(map(quoted, dict.fromkeys(names)))


def _result(guess: Guess) -> str:
    if guess.exposes:
        return _("Can tell what the file hides")
    return _("Better than chance") if guess.score.beyond_chance else _("Not shown by this attack")


def _told(guess: Guess) -> Iterator[str]:
    names = {"text": quoted(guess.text), "column": quoted(guess.column)}
    message = _(
        "From {text}, {column} is guessed right {rate} of the time, against {usual} for the commonest answer."
    )
    yield message.format(**names, rate=percent(guess.score.accuracy), usual=percent(guess.score.baseline))
    if guess.before:
        yield _("Before redaction it was {rate}.").format(rate=percent(guess.before.score.accuracy))
    if guess.exposes and (beside := guess.beside_row) and beside.beyond_chance:
        message = _(
            "Beside the other columns, the text raises the right guesses of {column} from {usual} to {rate}."
        )
        yield message.format(**names, rate=percent(beside.accuracy), usual=percent(beside.baseline))
    elif guess.exposes:
        yield _("The file hides or coarsens {column}, and the text may give that back.").format(**names)
    if guess.exposes:
        yield _("Mask the words that tell most, or leave the text out.")
