"""What a column's values show that it holds, whatever it is called."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench.profiling import check_digits
from workbench.profiling.kinds import Kind
from workbench.profiling.values import Values
from workbench.tables.notation import ValueType

# Shares of the different values. One number in ten passes a check digit by chance, so most must.
_MOST, _SOME = 0.7, 0.2
_FEWEST_ROWS_TO_JUDGE = 20
_NEAR_UNIQUE = 0.9
_LONGEST_PATTERN = 120
_GAPS = str.maketrans("", "", " .-")
_YES_OR_NO = {"0", "1", "y", "n", "o", "yes", "no", "oui", "non", "true", "false", "vrai", "faux"}


@dataclass(frozen=True)
class _Shape:
    kind: Kind
    pattern: str
    share: float = _SOME
    check: Callable[[str], bool] | None = None

    def fits(self, sample: list[str]) -> bool:
        found = filter(re.compile(self.pattern, re.ASCII).fullmatch, sample)
        passing = sum(1 for text in found if not self.check or self.check(text.translate(_GAPS)))
        return passing > 0 and passing >= self.share * len(sample)


# One of these anywhere in any cell is enough: nothing else looks like them.
_ANYWHERE = {
    # Without Unicode classes, which take milliseconds to compile for each column.
    Kind.EMAILS: r"[^\s@]@[^\s@,;]+\.[A-Za-z]{2}",
    Kind.SSN: r"(?:^|[^\w-])\d{3}-\d\d-\d{4}(?:$|[^\w-])",
    Kind.PHONES: r"\(\d{3}\) ?\d{3}[-. ]\d{4}\b|(?:^|[^\w.-])(?:\d{3}-\d{3}-\d{4}|0[1-9](?:[ .]\d\d){4})\b",
}
_STREET = (
    "street|st|road|rd|avenue|ave|av|lane|ln|drive|dr|boulevard|blvd|bd|way|court|close|place|square"
    "|rue|chemin|route|impasse|allee|quai|rang"
)
# Numbers with a check come first, since a phone number has none and an NHS number looks like one.
_CHECKED = (
    _Shape(Kind.NIR, r"[1-478] ?\d\d ?\d\d ?(?:\d\d|2[AB])(?: ?\d{3}){2} ?\d\d", _SOME, check_digits.nir),
    _Shape(Kind.IBAN, r"[A-Z]{2}\d\d(?: ?[A-Z\d]){11,30}", _SOME, check_digits.iban),
    _Shape(Kind.CARDS, r"[2-6](?:[ -]?\d){12,18}", _MOST, check_digits.luhn),
    _Shape(Kind.NHS, r"\d{3}[ -]?\d{3}[ -]?\d{4}", _MOST, check_digits.nhs),
    _Shape(Kind.SIN, r"\d{3}[ -]?\d{3}[ -]?\d{3}", _MOST, check_digits.luhn),
)
_UNCHECKED = (
    _Shape(Kind.SSN, r"\d{3} \d\d \d{4}"),
    _Shape(Kind.NINO, r"(?i)[A-CEGHJ-PR-TW-Z]{2}(?: ?\d\d){3} ?[A-D]"),
    _Shape(Kind.ONLINE, r"(?i)(?:https?://|www\.)\S+|(?:[\da-f]{0,4}:){5,7}[\da-f]{1,4}"),
    _Shape(Kind.ONLINE, r"(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.(?!$)|$)){4}", _MOST),
    _Shape(Kind.PHONES, r"(?:\+|00)[1-9](?:[ ()-]{0,2}\d){9,14}|\+\d{1,3}(?:\.\d{1,4}){3,5}"),
    _Shape(Kind.PHONES, r"(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}|\(?0[1-9](?:[ )-]{0,2}\d){8,9}"),
    _Shape(Kind.STREETS, rf"(?i)\d{{1,5}}\w?,? (?:\S+ ){{0,4}}(?:{_STREET})\b.*", _MOST),
    _Shape(Kind.TITLED_NAMES, r"(?:\S+, )?(?:Mr|Mrs|Ms|Miss|Dr|Dre|Prof|Mme|Mlle|M\.)\.? [^\d\sa-z].+"),
)
_POSTAL = _Shape(
    Kind.POSTAL_CODES,
    # Canadian, British and long US codes. Five bare digits may as well be a salary.
    r"(?i)[A-Z]\d[A-Z][ -]?\d[A-Z]\d|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|\d{5}-\d{4}",
    _SOME,
)
_FIVE_DIGITS = _Shape(Kind.FIVE_DIGITS, r"\d{5}", 0.85)
# Dates that cannot be parsed, such as those with two-digit years, single people out all the same.
_DATES = _Shape(Kind.DATES, r"\d{1,4}([-/.])(?:\d\d?|[A-Za-z]{3})\1\d{2,4}(?:[T ].*)?", _MOST)


def identifying_content(values: Values) -> Kind | None:
    if values.type is ValueType.DATE and values.notations:
        return None
    sample = _short(values)
    if shape := next((shape for shape in _CHECKED if shape.fits(sample)), None):
        return shape.kind
    if kind := next((kind for kind, pattern in _ANYWHERE.items() if values.matching(pattern).any()), None):
        return kind
    if shape := next((shape for shape in _UNCHECKED if shape.fits(sample)), None):
        return shape.kind
    return Kind.FREE_TEXT if _is_free_text(values) else None


def linking_content(values: Values) -> Kind | None:
    """Dates and postal codes, by which a row is matched with other files."""
    sample = _short(values)
    if values.type is ValueType.DATE or _DATES.fits(sample):
        return Kind.DATES
    return Kind.POSTAL_CODES if _POSTAL.fits(sample) else None


def has_five_digits(values: Values) -> bool:
    return _FIVE_DIGITS.fits(_short(values))


def has_long_numbers(values: Values) -> bool:
    lengths = set(map(len, values.sample))
    return len(lengths) == 1 and lengths.pop() >= 9 and is_whole(values)


def is_whole(values: Values) -> bool:
    return all(text.isdigit() for text in values.sample)


def is_yes_or_no(values: Values) -> bool:
    return bool(values.sample) and {text.lower() for text in values.sample} <= _YES_OR_NO


def is_near_unique(values: Values, share: float = _NEAR_UNIQUE) -> bool:
    return values.rows >= _FEWEST_ROWS_TO_JUDGE and values.distinct >= share * values.rows


def _is_free_text(values: Values) -> bool:
    """Sentences that do not recur. A survey's answers may be as long, but many people give each."""
    sentences = values.matching(r"\S(?:\s+\S+){5}") | (np.asarray(pc.utf8_length(values.texts)) >= 80)
    found = int(sentences.sum())
    once = int(np.count_nonzero(values.counts[sentences] == 1))
    return found > 0 and found >= _SOME * values.distinct and once >= _MOST * found


def _short(values: Values) -> list[str]:
    return [text[:_LONGEST_PATTERN].replace("\u00a0", " ").replace("\u202f", " ") for text in values.sample]
