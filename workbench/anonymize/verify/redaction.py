"""What redacted text must not hold, read from the written file with none of the redactor's code."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence, Set
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.anonymize.verify.cells import CancelPoll, CodedColumn, text_array
from workbench.anonymize.verify.expected_release import RuleInputs, TransformRule, WrittenColumn
from workbench.core.i18n.translation import _

_DAY, _SHIFTED = r"\[DAY (-?\d+)\]", r"\[DATE (\d{4}-\d\d-\d\d)\]"
_IDENTIFIER = (
    r"(?i)[a-z0-9]@[a-z0-9-]+\.[a-z]{2}|\b(?:https?://|www\.)[a-z0-9]|[0-9](?:[ .-]?[0-9]){6}"
    r"|\b[0-3]?[0-9]/[0-3]?[0-9]/(?:19|20)[0-9]{2}\b"
)
# It stands where a mask did, so that the words on its two sides make no phrase.
_GAP = "|"
_SHORTEST_NUMBER, _TEXTS_AT_ONCE = 3, 5000
_AGES, _SHORTEST_MISSPELT, _LONGEST_NAME = range(11, 111), 5, 30
_EPOCH = date(1970, 1, 1)


class RedactionRule(TransformRule):
    """The engine claims the redacted text as the column's source. Other rules hold the file to it."""

    def __init__(
        self,
        inputs: RuleInputs,
        mode: str,
        keep: Collection[str],
        mask: Collection[str],
        mask_sentence: Collection[str],
    ) -> None:
        self.text, self.offsets = inputs.text(), inputs.offsets_seen
        self.strict, self.keep, self.mask = (
            mode == "strict",
            frozenset(keep),
            frozenset({*mask, *mask_sentence}),
        )
        self._split = cache(lambda piece: re.findall(r"[^\W_]+|\|", self.text.fold(piece)))

    def faults(self, column: WrittenColumn) -> Iterator[tuple[str, int]]:
        cells, poll = column.cells, column.classes.poll
        masks = "|".join([_DAY, _SHIFTED, *map(re.escape, self.text.masks)])
        bare = pc.replace_substring_regex(cells.values, masks, f" {_GAP} ")
        yield (
            _("Texts with an identifier's pattern"),
            cells.rows_where(pc.match_substring_regex(bare, _IDENTIFIER)),
        )
        written, read = self._words(bare, poll), self._words(self.text.original.values, poll)

        def rows_with(words: Set[str]) -> int:
            return cells.rows_where(pa.array([not words.isdisjoint(each) for each in written]))

        people = self._people_by_word(read, column)
        allowed = {_GAP, *(word for each in self.keep for word in self._split(each))}
        rare = {word for word in set().union(*written) if people[word] < column.classes.k} - allowed
        if self.strict:
            yield _("Texts with a word that fewer than k people use"), rows_with(rare)
        if self.mask:
            yield _("Texts with a word that was to be masked"), rows_with(self.mask)

        lines = [f" {' '.join(self._without_measures(words))} " for words in written]
        shown = np.zeros(len(cells.codes), bool)
        for other, whole in (
            *((each, False) for each in (*self.text.names, *self.text.other_identifiers)),
            *((each, True) for each in self.text.quasi_identifiers),
        ):
            sought = [self._sought(words, whole=whole) for words in self._words(other.values, poll)]
            rows = zip(cells.codes.tolist(), column.by_written_row(other.codes).tolist(), strict=True)
            shown |= [any(each in lines[text] for each in sought[value]) for text, value in rows]
        yield _("Texts with their row's identifier or quasi-identifier"), int(shown.sum())
        texts = bare.to_pylist()
        yield _("Texts with an age"), cells.rows_where(pa.array(map(self._tells_an_age, texts), pa.bool_()))
        yield (
            _("Texts with initials, or a form of their row's name"),
            self._rows_naming(texts, written, rare, column),
        )

    def _tells_an_age(self, text: str) -> bool:
        if re.search(r"(?i)(?:^| )(?:aged [0-9]{1,3}|[0-9]{1,3}-year-old)(?:$|[ ,.])", text):
            return True
        # A number that stands by itself, and so is no part of a decimal, a time or a blood pressure.
        alone = r"(?:^|[ (])([0-9]{2,3})(?=$|[;)]|[,.](?![0-9]| \|)| ([^\W_]*))"
        found = re.findall(alone, text) if self.text.has_age else []
        return any(int(age) in _AGES and self.text.fold(after) not in self.text.units for age, after in found)

    def _rows_naming(
        self, texts: Sequence[str], written: Sequence[list[str]], rare: Set[str], column: WrittenColumn
    ) -> int:
        codes, original, rare = column.cells.codes, self.text.original, rare - set(self.text.everyday)
        dotted = (re.findall(r"(?:^|[ (])([A-Z])\.([A-Z])\.", text) for text in texts)
        found = np.array(
            [any(self.keep.isdisjoint(map(str.lower, pair)) for pair in each) for each in dotted], bool
        ).take(codes)
        capitals = [re.findall(r"(?:^|[ (])([A-Z]{2,5})(?=$|[,.)]| [a-z])", text) for text in texts]
        read, sources = original.values.to_pylist(), column.by_written_row(original.codes).tolist()
        for other in self.text.names:
            names = [
                [w for w in words if w != _GAP] for words in self._words(other.values, column.classes.poll)
            ]
            rows = zip(codes.tolist(), column.by_written_row(other.codes).tolist(), sources, strict=True)
            found |= np.array(
                [
                    self._has_initials(capitals[text], names[name])
                    or any(
                        _one_slip(word, part) for word in rare & set(written[text]) for part in names[name]
                    )
                    or self._has_given_name(written[text], read[source], names[name])
                    for text, name, source in rows
                ],
                bool,
            )
        return int(found.sum())

    def _has_initials(self, capitals: Sequence[str], name: Sequence[str]) -> bool:
        initials = "".join(part[0] for part in name)
        return initials.upper() in capitals and initials not in self.text.grammar

    def _has_given_name(self, written: Sequence[str], read: str, name: Sequence[str]) -> bool:
        """Whether "will" is left wherever it was, though one use of it began the row's own "will young"."""
        if (
            len(name) < 2
            or name[0] not in self.text.grammar
            or name[1] in self.text.grammar
            or min(map(len, name[:2])) < 2
        ):
            return False
        read = self.text.fold(read)
        return f" {name[0]} {name[1]} " in f" {read} " and written.count(name[0]) >= self._split(read).count(
            name[0]
        )

    def expected(self, intended: CodedColumn, column: WrittenColumn) -> CodedColumn:
        """Each row's own text where its dates are right and it is otherwise as claimed."""
        found, texts = column.cells, intended.texts().to_numpy(zero_copy_only=False).copy()
        dated = pc.match_substring_regex(found.values, f"{_DAY}|{_SHIFTED}").to_numpy(zero_copy_only=False)
        # The rules of the shifted columns have found each person's offset by now.
        seen = pd.concat(self.offsets.values()).to_numpy().tolist() if self.offsets else []
        offsets = dict(seen)
        for row in np.flatnonzero(dated.take(found.codes)).tolist():
            text, source = found.values[found.codes[row]].as_py(), int(column.input_rows[row])
            offset = offsets.get(column.input_people[0][source] if column.input_people else source, np.nan)
            days = [int(count) + self.text.first_events[source] for count in re.findall(_DAY, text)]
            days += [(date.fromisoformat(day) - _EPOCH).days - offset for day in re.findall(_SHIFTED, text)]
            right = re.sub(_SHIFTED, "[DATE]", text) == texts[row] and self._were_written(days, source)
            texts[row] = text if right else "\0"
        return CodedColumn.of(text_array(list(texts)))

    def _were_written(self, days: Sequence[float], row: int) -> bool:
        """Whether the row's own text has the day of the month and the year of each."""
        original = self.text.original.values[self.text.original.codes[row]].as_py()
        numbers = {int(digits) for digits in re.findall(r"\d{1,4}", original)}
        if np.isnan(days).any():
            return False
        return all({on.day, on.year} <= numbers for on in (_EPOCH + timedelta(day) for day in days))

    def _words(self, texts: pa.Array, poll: CancelPoll) -> list[list[str]]:
        found = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            poll()
            batch = texts.slice(start, _TEXTS_AT_ONCE).to_pylist()
            found += [[word for piece in text.split() for word in self._split(piece)] for text in batch]
        return found

    def _people_by_word(self, read: Sequence[Sequence[str]], column: WrittenColumn) -> Counter[str]:
        codes = self.text.original.codes
        people, nobody = column.input_people or (np.arange(len(codes)), -1)
        if self.text.counts_released:
            people, codes = column.by_written_row(people), column.by_written_row(codes)
        texts = defaultdict(set)
        for person, text in zip(people.tolist(), codes.tolist(), strict=True):
            texts[person].add(text)
        texts.pop(nobody, None)
        return Counter(word for own in texts.values() for word in {w for text in own for w in read[text]})

    def _without_measures(self, words: Sequence[str]) -> Iterator[str]:
        """The number of a dose or a duration may equal any value by chance."""
        for word, after in zip(words, [*words[1:], _GAP], strict=False):
            yield _GAP if word.isdigit() and after in self.text.units else word

    def _sought(self, words: Sequence[str], *, whole: bool) -> list[str]:
        """A quasi-identifier's whole value, or each word of an identifier."""
        telling = [word for word in words if word not in self.text.grammar and word != _GAP]
        if whole:
            phrase = " ".join(words)
            return [f" {phrase} "] if telling and (len(phrase) > 1 or phrase.isdigit()) else []
        return [f" {word} " for word in telling if len(word) >= (_SHORTEST_NUMBER if word.isdigit() else 2)]


def _one_slip(word: str, name: str) -> bool:
    """Whether one letter was added, lost, changed or swapped with the next."""
    if not all(_SHORTEST_MISSPELT <= len(each) <= _LONGEST_NAME and each.isalpha() for each in (word, name)):
        return False
    at = next((at for at, (a, b) in enumerate(zip(word + " ", name + "|", strict=False)) if a != b))
    word, name = word[at:], name[at:]
    return word[1:] in (name, name[1:]) or word == name[1:] or word == name[1::-1] + name[2:]
