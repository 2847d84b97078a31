"""The dictionary attack on pseudonyms that are a hash with no key: guess the input, hash it and compare."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.core.i18n.translation import _, number, percent, quoted, row_count
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, spread
from workbench.data.table import Column
from workbench.pii.grades import Grade

HASHED = "hashed_pseudonyms"
_ALGORITHMS = {"md5": "MD5", "sha1": "SHA-1", "sha256": "SHA-256", "sha512": "SHA-512"}
# Digests are compared on this many hexadecimal digits at most.
_MOST_DIGITS = 16
_HEX = re.compile(r"[0-9a-f]{8,128}")
# Whole digests of the algorithms above.
_BASE_64 = re.compile(r"([\w+/-]{22}|[\w+/-]{27}|[\w+/-]{43}|[\w+/-]{86})=*", re.ASCII)
_SAMPLED, _LONGEST_CELL = 50, 200
# Each source is tried on this many guesses. Once some hit, the numbers are tried up to the last figure.
_TRIED, _ALL_NUMBERS = 10_000, 1_000_000
_REVERSED: WeakKeyDictionary[AuditInput, list["Reversed"]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Reversed:
    name: str
    algorithm: str
    # The outside file's column whose values were hashed, or None for whole numbers.
    source: Column | None
    rows: Codes


def hashed_pseudonyms(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    """Yields no finding unless a column was reversed."""
    if not (found := reversed_hashes(audit_input, cancel)):
        return
    rows = np.unique(np.concatenate([each.rows for each in found]))
    reached = _("That undoes the pseudonyms of {rows} ({share}).").format(
        rows=row_count(len(rows)), share=percent(len(rows) / audit_input.table.rows)
    )
    yield Finding(
        HASHED,
        _("Pseudonyms that can be guessed"),
        Threat.LINKABILITY,
        Grade.IDENTIFIED if any(each.source for each in found) else Grade.EXPOSED,
        " ".join([*map(_sentence, found), reached]),
        len(rows) / audit_input.table.rows,
        rows,
        method=_(
            "Whole numbers and the outside file's values were hashed with MD5, SHA-1, SHA-256 and SHA-512, "
            "and compared with each column that reads as a hash. Numbers above {most} were only sampled, so "
            "more rows may be open to this."
        ).format(most=number(_ALL_NUMBERS)),
    )


def reversed_hashes(audit_input: AuditInput, cancel: TaskContext) -> list[Reversed]:
    if audit_input not in _REVERSED:
        # Our own pseudonyms are drawn at random, or made with a key.
        columns = () if audit_input.ours else audit_input.table.columns
        outside = audit_input.outside.columns if audit_input.outside else ()
        _REVERSED[audit_input] = [found for c in columns if (found := _reverse(c, outside, cancel))]
    return _REVERSED[audit_input]


def _sentence(found: Reversed) -> str:
    names = {"name": quoted(found.name), "algorithm": _ALGORITHMS[found.algorithm]}
    if found.source is None:
        message = _("{name} is the {algorithm} hash of a number, which anyone gets back by trying each.")
        return message.format(**names)
    message = _("{name} is the {algorithm} hash of {column} in {file}, so the two files join on it.")
    return message.format(column=quoted(found.source.name), file=found.source.origin.name, **names)


def _reverse(column: Column, outside: Sequence[Column], cancel: TaskContext) -> Reversed | None:
    sample = column.dictionary.take(spread(column.distinct, _SAMPLED)).to_pylist()
    # A label such as "P-" may stand before every digest.
    labels = {re.sub(r"[^\W_]*$", "", text) for text in sample if 7 < len(text) < _LONGEST_CELL}
    label = labels.pop() if len(labels) == 1 else ""
    lengths = [len(digest) for text in sample if (digest := _digest(text, label)) and not digest.isdigit()]
    if 2 * len(lengths) <= len(sample):
        return None
    digits = min(*lengths, _MOST_DIGITS)
    digests = [_digest(text, label)[:digits] for text in cancel.between(column.values)]
    wanted = set(digests)
    for source in (*outside, None):
        tried = _spellings(source, _TRIED) if source else _some_numbers()
        # Short digests meet a few guesses by chance.
        by_chance = len(wanted) * len(tried) / 16**digits
        needed = 1 if by_chance < 1e-6 else 3 + 4 * by_chance
        for algorithm in _ALGORITHMS:
            hits = wanted.intersection(_hashes(tried, algorithm, digits, cancel))
            if len(hits) < needed:
                continue
            rest = _spellings(source, source.distinct) if source else map(str, range(_ALL_NUMBERS))
            for digest in _hashes(rest, algorithm, digits, cancel):
                if digest in wanted:
                    hits.add(digest)
                if len(hits) >= len(wanted) - ("" in wanted):
                    break
            undone = np.array([digest in hits for digest in digests])
            return Reversed(column.name, algorithm, source, np.flatnonzero(undone.take(column.codes)))
    return None


def _digest(text: str, label: str) -> str:
    """The digest that a cell holds, in hexadecimal, or nothing."""
    text = text.removeprefix(label)
    if _HEX.fullmatch(plain := text.lower().replace("-", "")):
        return plain
    return base64.b64decode(text + "==", altchars=b"-_").hex() if _BASE_64.fullmatch(text) else ""


def _hashes(guesses: Iterable[str], algorithm: str, digits: int, cancel: TaskContext) -> Iterator[str]:
    hashed = getattr(hashlib, algorithm)
    for position, guess in enumerate(guesses):
        if not position % _TRIED:
            cancel.check()
        yield hashed(guess.encode(errors="replace"), usedforsecurity=False).hexdigest()[:digits]


def _spellings(source: Column, most: int) -> list[str]:
    values = source.dictionary.take(spread(source.distinct, most)).to_pylist()
    return list({spelt for text in values if text for spelt in (text, text.lower(), text.upper())})


@cache
def _some_numbers() -> list[str]:
    """Every small number, the first with leading zeros too, and a sample of the longer ones."""
    random = np.random.default_rng(0)
    longer = (random.integers(10**power, 10 ** (power + 1), _TRIED).tolist() for power in (4, 5, 6))
    padded = (f"{each:0{width}}" for width in range(2, 11) for each in range(300))
    return list({*map(str, range(_TRIED)), *padded, *(str(each) for sample in longer for each in sample)})
