"""The words of a sample of texts: how alike they make the texts (TF-IDF), and which of them tell most."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Floats
from workbench.text.inference.cross_validation import Expectation
from workbench.text.inference.targets import MISSING, Target
from workbench.text.masks import ANY_MASK
from workbench.text.words import fold, listed, spellings_of

# A mask counts as a word, since the fact that something was masked can tell.
_MASK = re.compile(f"({ANY_MASK})")
_TEXTS_AT_ONCE = 100
_MOST_WORDS, _FEWEST_PEOPLE = 8, 3
# Log-likelihood ratios. Chance reaches the second about once in ten million words and answers.
_WORTH_MASKING, _NO_ACCIDENT = 4.5, 15
_SURE, _MOST_TRIED = 0.8, 300


@dataclass(frozen=True, repr=False)
class TellingWord:
    """Both the word and the value are the table's own data."""

    word: str
    value: str
    # The people who use the word, the share of them who have the value, and that share among all.
    people: int
    share: float
    usual_share: float


class Vocabulary:
    def __init__(self, texts: Sequence[str], cancel: TaskContext) -> None:
        from scipy import sparse

        # For each folded word: its number, and the first spelling that was seen.
        seen: dict[str, tuple[int, str]] = {}
        used, ends = list[int](), [0]
        for text in cancel.between(texts):
            parts = _MASK.split(text)
            for word in (*parts[1::2], *spellings_of(" ".join(parts[::2]))):
                used.append(seen.setdefault(fold(word), (len(seen), word))[0])
            ends.append(len(used))
        self._words = [word if word[0] == "[" else word.lower() for _number, word in seen.values()]
        entries = np.ones(len(used), np.float32), np.array(used, np.int64), ends
        self._uses: Any = sparse.csr_array(entries, shape=(len(texts), max(len(seen), 1)))
        self._uses.sum_duplicates()

    def similarities(self, cancel: TaskContext) -> Floats:
        """The cosine of each two texts. No label is used, so the held-out texts may be among them."""
        # Not scikit-learn's TF-IDF: importing that would slow the window's sliders for a second or two.
        weighted, count = self._uses.copy(), self._uses.shape[0]
        texts_with = np.bincount(weighted.indices).take(weighted.indices)
        rarity = (1 + np.log((1 + count) / (1 + texts_with))) * (texts_with > 1)
        weighted.data = ((1 + np.log(weighted.data)) * rarity).astype(np.float32)
        weighted.eliminate_zeros()
        weighted.data /= np.repeat(np.sqrt((weighted**2).sum(axis=1)), np.diff(weighted.indptr))
        across, starts = weighted.T.tocsr(), range(0, count, _TEXTS_AT_ONCE)
        return np.vstack(
            [(weighted[at : at + _TEXTS_AT_ONCE] @ across).toarray() for at in cancel.between(starts)]
        )

    def evidence(self, target: Target, people: Codes) -> "Evidence":
        return Evidence(self._words, self._uses, target, people)


class Evidence:
    """Which words point to which answers. A person counts once for each answer that they have."""

    def __init__(self, words: Sequence[str], uses: Any, target: Target, people: Codes) -> None:
        from scipy import sparse

        rows = np.flatnonzero(target.of_row != MISSING)
        pairs, first, pair = np.unique(
            np.stack([people[rows], target.of_row[rows]]), axis=1, return_index=True, return_inverse=True
        )
        members = sparse.csr_array((np.ones(len(rows)), (pair.ravel(), rows)), (pairs.shape[1], len(people)))
        self._by_word, self._answer = (members @ uses > 0).astype(np.float64).T.tocsr(), pairs[1]
        self._words, self._answers = words, target.answers
        self._expected = Expectation(target).learnt_from(rows)[rows.take(first)]
        holders = sparse.csr_array(pairs[1][:, None] == np.arange(len(target.answers)), dtype=np.float64)
        together = (self._by_word @ holders).tocoo()
        users = self._by_word.sum(axis=1).take(together.row)
        usual = (self._by_word @ self._expected)[together.row, together.col] / users
        ratio = _ratio(users, together.data / users, usual) * (together.data >= _FEWEST_PEOPLE)
        order = np.argsort(-ratio, kind="stable")[: np.count_nonzero(ratio > 0)]
        order = order.take(np.sort(np.unique(together.row.take(order), return_index=True)[1]))
        # Each word with the answer that it points to, the most telling first.
        self._ranked = list(zip(together.row[order].tolist(), together.col[order].tolist(), strict=True))

    def telling_words(self) -> tuple[TellingWord, ...]:
        return tuple(
            TellingWord(self._words[word], self._answers[answer], *self._shares(self._users(word), answer))
            for word, answer in self._ranked[:_MOST_WORDS]
        )

    def given_away(self) -> int:
        """The people whose answer a word tells nearly for sure, where it was less likely than not."""
        people = set[int]()
        for word, answer in self._ranked[:_MOST_TRIED]:
            count, share, usual = self._shares(users := self._users(word), answer)
            if share >= _SURE and usual < 0.5 and _ratio(count, share, usual) >= _NO_ACCIDENT:
                people.update(users[self._answer[users] == answer].tolist())
        return len(people)

    def to_mask(self) -> frozenset[str]:
        """The folded words that tell most. One that only keeps company with a stronger one is spared."""
        chosen, covered, spared = set[str](), np.arange(0), listed("grammar") - listed("sex")
        for word, answer in self._ranked[:_MOST_TRIED]:
            users, folded = np.setdiff1d(self._users(word), covered), fold(self._words[word])
            if folded[0] == "[" or folded in spared or not len(users):
                continue
            count, share, usual = self._shares(users, answer)
            if count * share >= _FEWEST_PEOPLE and _ratio(count, share, usual) >= _WORTH_MASKING:
                chosen.add(folded)
                covered = np.union1d(covered, users)
        return frozenset(chosen)

    def _users(self, word: int) -> Codes:
        return np.asarray(self._by_word.indices[slice(*self._by_word.indptr[word : word + 2])])

    def _shares(self, users: Codes, answer: int) -> tuple[int, float, float]:
        """Their number, the share of them who have the answer, and the share that was to be expected."""
        share, usual = np.mean(self._answer[users] == answer), self._expected[users, answer].mean()
        return len(users), float(share), float(usual)


def _ratio(users: Any, share: Any, usual: Any) -> Any:
    """The log-likelihood ratio of a share against the usual one, or 0 if it is no higher."""
    from scipy.special import rel_entr

    return users * (rel_entr(share, usual) + rel_entr(1 - share, np.maximum(1 - usual, 0))) * (share > usual)
