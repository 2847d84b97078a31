"""The three kinds of pseudonym."""

import hmac
import secrets
import uuid
from collections.abc import Iterable

# 128 bits: among a billion people, the chance that any two collide is under 1e-20.
_HASH_BYTES = 16


def shuffled_integers(count: int, originals: Iterable[str]) -> list[str]:
    """1 to `count`; or from 1001, 10001 and so on, where one could be mistaken for a real identifier."""
    taken = {int(text) for text in originals if text.isascii() and text.isdigit() and len(text) < 100}
    base = 0
    while any(base < value <= base + count for value in taken):
        base = 10 * base or 10 ** max(len(str(count)), 3)
    numbers = [str(base + position) for position in range(1, count + 1)]
    secrets.SystemRandom().shuffle(numbers)
    return numbers


def random_uuid() -> str:
    return str(uuid.UUID(bytes=secrets.token_bytes(16), version=4))


def keyed_hash(key: bytes, text: str, *, folded: bool) -> str:
    """Releases are linked by these for years, so the recipe can never change."""
    # Kept apart, or the exact "ab3" of one file would take the pseudonym of the folded "aB3" of another.
    prefix = b"folded:" if folded else b"exact:"
    return hmac.digest(key, prefix + text.encode(), "sha256")[:_HASH_BYTES].hex()
