"""The `telling_text` leak: free text gives back what the release hides of another column."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.anonymize.leaks.leak import Leak, LeakCheck, ReleasedRows, Repair, drop_repair
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.text_targets import Sought, left_in_doubt, sought_in, text_columns
from workbench.core.i18n.translation import _, listing, ngettext, number, percent, quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Flags
from workbench.data.table import Column
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.settings import Settings
from workbench.text.inference.attack import Attempt, attack
from workbench.text.inference.targets import Target
from workbench.text.words import Words, listed
from workbench.transforms.redaction import Redaction, WordChoice

_MOST_ROUNDS, _SLOW_PROGRESS = 5, 0.9
# Masking may take this share of the words that redaction left. Past that, the texts are not worth having.
_MOST_LOST = 0.5


def find(released: ReleasedRows, cancel: TaskContext) -> Iterator[Leak]:
    prepared, settings, result = released.prepared, released.settings, released.result
    if result is None or not (texts := text_columns(prepared, result)):
        return
    sought = sought_in(prepared, result, cancel)
    for name in texts:
        if prepared.direct_matches(settings, name) and not settings.acceptance(LeakKind.IDENTIFIER, name):
            continue  # that leak's repair comes first, and may be enough
        column = result.carried[name]
        told = _told(result, column, sought, cancel)
        sex_words, rows = _telling_the_sex(prepared, result, column, sought)
        if not told and not sex_words:
            continue
        parts = list(_sentences(name, told, int(rows.sum())))
        if told:
            rows = result.rows.kept & ~column.blank_values().take(column.codes)
        repair = drop_repair(name, LeakKind.TELLING_TEXT, None)
        if name in result.redacted:
            repair = _Masking(released, name, sought, sex_words).repair()
        yield Leak(LeakKind.TELLING_TEXT, name, np.flatnonzero(rows), " ".join(parts), repair)


def _told(
    result: AnonymizationResult, texts: Column, sought: Sequence[Sought], cancel: TaskContext
) -> dict[Target, Attempt]:
    targets = [target for each in sought for target in each.beside_row]
    attempts = attack(texts, targets, result.rows.people, None, cancel.subtask(0, 0), result.rows.kept)
    return {target: attempt for target, attempt in attempts.items() if attempt.decisive}


def _telling_the_sex(
    prepared: PreparedColumns, result: AnonymizationResult, texts: Column, sought: Sequence[Sought]
) -> tuple[set[str], Flags]:
    """Words such as "she" need no learning, so one row whose sex is hidden is enough."""
    hidden = np.zeros(len(texts.codes), np.bool_)
    for target in (target for each in sought if each.is_sex for target in each.beside_row):
        hidden |= left_in_doubt(target, result.rows.kept)
    if not hidden.any():
        return set(), hidden
    words = prepared.memo.reuse(("words", texts.name), texts, lambda: Words(texts.values))
    # A column that is called "father" has the mask [FATHER].
    uses = words.among(listed("sex")) & ~words.follows(r".*\[")
    rows = hidden & np.isin(texts.codes, words.text[uses])
    # All are masked, or the one that stays would tell by its absence.
    return {words.vocabulary[word] for word in np.unique(words.word[uses])} if rows.any() else set(), rows


def _sentences(name: str, told: dict[Target, Attempt], with_sex: int) -> Iterator[str]:
    if told:
        message = _("{text} gives back what the release hides of {names}.")
        names = dict.fromkeys(target.name for target in told)
        yield message.format(text=quoted(name), names=listing(map(quoted, names)))
        first = max(told, key=lambda target: (told[target].score.large, told[target].score.gain))
        score, column = told[first].score, quoted(first.name)
        if score.large:
            message = _(
                "With it, {column} is guessed right {rate} of the time, "
                "against {usual} from the other columns."
            )
            yield message.format(column=column, rate=percent(score.accuracy), usual=percent(score.baseline))
        else:
            message = _("Single words tell {column} for {count} people or more.")
            yield message.format(column=column, count=number(told[first].given_away))
    if with_sex:
        message = ngettext(
            "{text} has words such as “she” or “Mr” in {count} row whose sex is hidden.",
            "{text} has words such as “she” or “Mr” in {count} rows whose sex is hidden.",
            with_sex,
        )
        yield message.format(text=quoted(name), count=number(with_sex))


class _Masking:
    """Masks the words that tell most and attacks again, in rounds, since others then take their place."""

    def __init__(
        self, released: ReleasedRows, name: str, sought: Sequence[Sought], sex_words: set[str]
    ) -> None:
        self._released, self._name, self._sought, self._sex_words = released, name, sought, sex_words
        self._found: list[Redaction | None] = []

    def repair(self) -> Repair:
        action = _(
            "Mask the words or sentences of {name} that tell most, or leave it out if that is not enough."
        )
        return Repair(action.format(name=quoted(self._name)), self._apply, prepare=self._enough)

    def _apply(self, settings: Settings) -> Settings:
        if redaction := self._enough(NEVER):
            return settings.with_transform(self._name, redaction)
        return drop_repair(self._name, LeakKind.TELLING_TEXT, None).apply(settings)

    def _enough(self, cancel: TaskContext) -> Redaction | None:
        if not self._found:
            # What stands around a masked word often tells it, and then the whole sentence must go.
            tries = (
                self._in_rounds(choice, cancel) for choice in (WordChoice.MASK, WordChoice.MASK_SENTENCE)
            )
            self._found.append(next(filter(None, tries), None))
        return self._found[0]

    def _in_rounds(self, choice: WordChoice, cancel: TaskContext) -> Redaction | None:
        prepared, result, name = self._released.prepared, self._released.result, self._name
        redaction = self._released.settings.redaction(name)
        assert result and redaction
        redaction = redaction.with_words(self._sex_words, WordChoice.MASK)
        fewest = (1 - _MOST_LOST) * np.sum(result.redacted[name].redacted.of_word == 0)
        gain = np.inf
        for _round in range(_MOST_ROUNDS):
            settings = result.settings.with_transform(name, redaction)
            masked = prepared.redacted(settings, name, cancel, result.rows.kept)
            if np.sum(masked.redacted.of_word == 0) < fewest:
                break
            if not (told := _told(result, masked.column, self._sought, cancel)):
                return redaction
            before, gain = (
                gain,
                sum(each.score.gain + each.given_away / each.score.texts for each in told.values()),
            )
            more = {word for attempt in told.values() for word in attempt.to_mask}
            if not more or (choice is WordChoice.MASK and gain > _SLOW_PROGRESS * before):
                break
            redaction = redaction.with_words(more, choice)
        return None


CHECK = LeakCheck(
    _("Text gives a hidden value back"),
    find,
    left_out=_("left out, since its words give back what the release hides"),
    left_out_comment=_("Its words give back what the release hides."),
)
