"""A quasi-identifier as a search sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from workbench.data.grouping import Codes, Floats, distinct_keys, narrow
from workbench.data.table import text_array
from workbench.hierarchy.hierarchy import Hierarchy


@dataclass(frozen=True)
class Dimension:
    """A quasi-identifier's allowed levels and their costs. A *step* is a position among the `levels`.

    The values that only a population table has are coded after the column's own. They take a label of
    the hierarchy where it has one for them, and otherwise a further code that no row shares.
    """

    hierarchy: Hierarchy
    levels: tuple[int, ...]
    # The column's part of the loss. The weights of a study add up to 1.
    weight: float
    # For each level of the hierarchy, the labels of the values that only the population table has.
    outsiders: tuple[tuple[int, ...], ...] = ()

    @property
    def name(self) -> str:
        return self.hierarchy.column.name

    @property
    def top(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def labels(self) -> Sequence[Codes]:
        """For each step, each value's label."""
        every = [self.hierarchy.levels[level].codes for level in self.levels]
        if self.outsiders:
            every = [np.append(own, self.outsiders[n]) for own, n in zip(every, self.levels, strict=True)]
        return [narrow(labels, int(labels.max()) + 1) for labels in every]

    @cached_property
    def radices(self) -> Sequence[int]:
        return [int(labels.max()) + 1 for labels in self.labels]

    @cached_property
    def costs(self) -> Floats:
        """For each step and value, what one cell adds to its row's loss."""
        costs = np.zeros((len(self.levels), len(self.labels[0])))
        # By label, since a value of the population may stand for rows that share its label.
        for step, (level, labels) in enumerate(zip(self.levels, self.labels, strict=True)):
            by_label = np.zeros(self.radices[step])
            by_label[labels[: self.hierarchy.column.distinct]] = self.hierarchy.losses[level]
            costs[step] = by_label.take(labels)
        return costs * self.weight

    @cached_property
    def losses(self) -> Sequence[float]:
        """For each step, the column's term of the loss before any row is suppressed."""
        counts = self.hierarchy.column.counts
        # The last bits of a matrix product depend on the processor, and they would order equal losses.
        return list(((self.costs[:, : len(counts)] * counts).sum(axis=1) / counts.sum()).tolist())

    @cached_property
    def entropies(self) -> Sequence[float]:
        """For each step, the bits that its labels tell about a row, rounded so that all processors agree."""
        shares = self.hierarchy.column.counts / len(self.hierarchy.column.codes)
        by_label = (np.bincount(self.hierarchy.levels[level].codes, shares) for level in self.levels)
        return [round(float(-(share * np.log2(share)).sum()), 9) for share in by_label]

    @cached_property
    def texts(self) -> tuple[Codes, list[str]]:
        """For each step and value, its label's position among the texts of all steps; and those texts.

        A recipient sees only the text, so labels of different levels that read alike are one. A value of the
        population that has no label is one past the last text.
        """
        levels = [self.hierarchy.levels[level].dictionary for level in self.levels]
        coded = pa.concat_arrays(list(map(text_array, levels))).dictionary_encode()
        texts = coded.dictionary.to_numpy(zero_copy_only=False).tolist()
        positions = np.split(coded.indices.to_numpy(), np.cumsum(list(map(len, levels)))[:-1])
        by_step = [
            np.append(own, len(texts)).take(labels, mode="clip")
            for own, labels in zip(positions, self.labels, strict=True)
        ]
        return narrow(np.array(by_step), len(texts) + 1), texts

    def labels_at(self, cut: Codes) -> tuple[Codes, int]:
        """Each value's label where each has its own step, and the number of labels."""
        ids, texts = self.texts
        distinct, labels = distinct_keys(ids[cut, np.arange(len(cut))], len(texts) + 1)
        return narrow(labels, len(distinct)), len(distinct)

    def costs_at(self, cut: Codes) -> Floats:
        return np.asarray(self.costs[cut, np.arange(len(cut))])
