"""Array types, and the grouping of rows by their integer codes."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from workbench.core.tasks import checkpoint

Codes = NDArray[np.integer[Any]]
Counts = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_LARGEST_KEY = 2**62
# Up to this many possible keys a row, a direct table beats a hash.
_DIRECT_TABLE_RATIO = 12
_DIRECT_TOTAL_RATIO = 6
# Past this many rows, a hash table outgrows the processor's cache and sorting is quicker.
_MOST_ROWS_HASHED = 50_000


def combine(parts: Iterable[tuple[Codes, int]], rows: int, *, ordered: bool = False) -> tuple[Codes, int]:
    """One mixed-radix key a row from (codes, number of codes) pairs, and the size of the key space.

    With `ordered`, the keys sort as the tuples of codes do.
    """
    key: NDArray[Any] = np.zeros(rows, np.int32)
    space = 1
    for codes, radix in _in_runs(parts):
        checkpoint()
        if space * radix > _LARGEST_KEY:
            distinct, key = distinct_keys(key, space, ordered=ordered)
            space = len(distinct)
        space *= radix
        if space >= 2**31:
            key = key.astype(np.int64, copy=False)
        key *= radix
        key += codes
    return key, space


def _in_runs(parts: Iterable[tuple[Codes, int]]) -> Iterator[tuple[Codes, int]]:
    """Joins neighbouring parts while they fit in 16 bits, where arithmetic is several times quicker."""
    run: tuple[Codes, int] | None = None
    for codes, radix in parts:
        if radix == 1:
            continue
        if run and codes.itemsize <= 2 and run[0].itemsize <= 2 and (space := run[1] * radix) < 2**15:
            joined = np.multiply(run[0], radix, dtype=np.int8 if space < 2**7 else np.int16)
            joined += codes
            run = joined, space
            continue
        if run:
            yield run
        run = codes, radix
    if run:
        yield run


def distinct_keys(key: Codes, space: int, *, ordered: bool = False) -> tuple[Codes, Codes]:
    """The keys that occur, and each row's position among them."""
    checkpoint()
    if space <= _DIRECT_TABLE_RATIO * len(key):
        key = key.astype(np.intp, copy=False)
        seen = np.zeros(space, np.bool_)
        seen[key] = True
        distinct = np.flatnonzero(seen)
        position = np.empty(space, np.intp)
        position[distinct] = np.arange(len(distinct))
        return distinct, position.take(key)
    row_bits = len(key).bit_length()
    if len(key) and (ordered or len(key) > _MOST_ROWS_HASHED) and space << row_bits <= _LARGEST_KEY:
        return _by_sorting(key, row_bits)
    groups, distinct = pd.factorize(key, sort=ordered)
    return distinct, groups


def _by_sorting(key: Codes, row_bits: int) -> tuple[Codes, Codes]:
    """Each key carries its row's number in its last bits, since sorting is far quicker than `argsort`."""
    keys = key.astype(np.int64)
    keys <<= row_bits
    keys |= np.arange(len(key))
    keys.sort()
    checkpoint()
    rows = keys & ((1 << row_bits) - 1)
    keys >>= row_bits
    first = np.empty(len(keys), np.bool_)
    first[0] = True
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    distinct = keys.compress(first)
    first[0] = False
    groups = np.empty(len(keys), np.intp)
    groups[rows] = np.cumsum(first, out=keys)
    return distinct, groups


def group_rows(parts: Iterable[tuple[Codes, int]], rows: int, *, ordered: bool = False) -> tuple[Codes, int]:
    """Each row's group among the rows that agree in every part, and the number of groups."""
    distinct, groups = distinct_keys(*combine(parts, rows, ordered=ordered), ordered=ordered)
    return groups, len(distinct)


def one_member(groups: Codes, count: int) -> Codes:
    """A row from each group."""
    members = np.empty(count, np.intp)
    members[groups] = np.arange(len(groups))
    return members


def totals(groups: Codes, count: int, weights: Counts | None = None) -> Counts:
    return sums(groups, count, weights).astype(np.int64, copy=False)


def totals_by_key(key: Codes, space: int, weights: Counts) -> tuple[Codes, Counts]:
    """The keys that occur, in order, and the total of each. Every weight is above 0."""
    if space <= _DIRECT_TOTAL_RATIO * len(key):
        table = np.bincount(key, weights)
        filled = np.flatnonzero(table > 0)
        return filled, table.take(filled).astype(np.int64)
    distinct, position = distinct_keys(key, space, ordered=True)
    return distinct, totals(position, len(distinct), weights)


def sums(groups: Codes, count: int, weights: Floats | Counts | None) -> NDArray[Any]:
    checkpoint()
    return np.bincount(groups, weights, minlength=count)


def narrow(codes: Codes, count: int) -> Codes:
    """`codes`, all below `count`, in the smallest signed type that holds them."""
    return codes.astype(np.min_scalar_type(-max(count, 1)), copy=False)


def spread(size: int, most: int) -> Codes:
    """A sample of `most` positions at most. Even spacing could fall in step with a pattern in the data."""
    if size <= most:
        return np.arange(size)
    return np.sort(np.random.default_rng(0).choice(size, most, replace=False))


def fingerprints(count: int) -> NDArray[Any]:
    """Numbers whose sum stands for a set: two different sets share one with a chance of 2⁻⁶⁴."""
    return np.random.default_rng(0).integers(2**64, size=count, dtype=np.uint64)
