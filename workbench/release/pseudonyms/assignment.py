"""The pseudonyms of one release."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import distinct_keys
from workbench.release.outcome import Outcome
from workbench.release.pseudonyms.drawing import keyed_hash, random_uuid, shuffled_integers
from workbench.release.pseudonyms.key import Key
from workbench.settings.columns import Action
from workbench.tables.table import Column, text_array

_VALUES_BETWEEN_CHECKS = 10_000


@dataclass(eq=False)
class _Memory:
    # By column and key.
    columns: dict[tuple[str, bytes], Column] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


# Random pseudonyms are drawn once an outcome, so that its frame and all its exports agree.
_drawn: WeakKeyDictionary[Outcome, _Memory] = WeakKeyDictionary()


def pseudonyms(outcome: Outcome, key: Key | None, check: Callable[[], None]) -> list[Column]:
    """Each pseudonymised column, over all input rows. A suppressed row has no pseudonym of its own."""
    memory = _drawn.setdefault(outcome, _Memory())
    columns = []
    with memory.lock:
        for name in outcome.pseudonymised:
            hashed = outcome.settings.column(name).action is Action.HASH
            secret = key.secret if key and hashed else b""
            if hashed and not secret:
                raise AssertionError("a keyed hash was asked for with no key")
            if (name, secret) not in memory.columns:
                memory.columns[name, secret] = _assign(outcome, name, secret, check)
            columns.append(memory.columns[name, secret])
    return columns


def pairs(outcome: Outcome, column: Column) -> Iterator[tuple[str, str]]:
    """Each pseudonym with each spelling of its original, from released rows only, sorted."""
    kept, original = outcome.kept_rows(), outcome.source.column(column.name)
    code = np.zeros(original.distinct, np.intp)
    code[original.codes.take(kept)] = column.codes.take(kept)
    used = np.flatnonzero(code)
    pseudonym = column.dictionary.take(code.take(used)).to_pylist()
    yield from sorted(zip(pseudonym, original.dictionary.take(used).to_pylist(), strict=True))


def _assign(outcome: Outcome, name: str, secret: bytes, check: Callable[[], None]) -> Column:
    settings, people = outcome.settings.column(name), outcome.identities(name)
    released, _position = distinct_keys(people.of_row.take(outcome.kept_rows()), len(people.texts))
    released = released[released != people.blank]
    if settings.action is Action.INTEGER:
        texts = shuffled_integers(len(released), outcome.source.column(name).values)
    else:
        texts = []
        for start in range(0, len(released), _VALUES_BETWEEN_CHECKS):
            check()
            batch = people.texts.take(released[start : start + _VALUES_BETWEEN_CHECKS]).to_pylist()
            if settings.action is Action.HASH:
                texts += [keyed_hash(secret, text, folded=settings.reading.merge_spellings) for text in batch]
            else:
                texts += [random_uuid() for _text in batch]
    # Code 0 is the blank.
    code = np.zeros(len(people.texts), np.intp)
    code[released] = np.arange(1, len(released) + 1)
    return Column(name, code.take(people.of_row), text_array(["", *texts]), outcome.source.origin)
