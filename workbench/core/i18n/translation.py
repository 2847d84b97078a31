"""Translates all text for users with gettext, and formats figures and lists for the language."""

import math
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from decimal import Decimal
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

from workbench.core.i18n import language
from workbench.core.resources import resource_path

_LONGEST_QUOTE = 60
_PLACEHOLDER = re.compile(r"\{.*?\}")
# Thousands are set off by the no-break space: many terminals lack the narrow one, and PDF lines break at it.
_FRENCH_MARKS = str.maketrans({",": "\u00a0", ".": ","})

_english_forced = ContextVar("english_forced", default=False)


@contextmanager
def in_english() -> Iterator[None]:
    """Use English on this thread, for text that is stored and so must not depend on the language."""
    earlier = _english_forced.set(True)
    try:
        yield
    finally:
        _english_forced.reset(earlier)


def _language() -> str:
    return language.ENGLISH if _english_forced.get() else language.current()


def catalogue_path(code: str) -> Path:
    """A language's messages, which packaging/catalogues.py compiles from the .po files beside them."""
    return resource_path("translations", code, "workbench.mo")


@cache
def _catalogue(code: str) -> NullTranslations:
    if code != language.ENGLISH:
        with (
            suppress(OSError, ValueError, LookupError, struct.error),
            catalogue_path(code).open("rb") as file,
        ):
            return GNUTranslations(file)
    return NullTranslations()


def catalogue_faults() -> list[str]:
    """A warning for the window or the command to show, if the language's catalogue could not be read."""
    code = language.current()
    if code == language.ENGLISH or isinstance(_catalogue(code), GNUTranslations):
        return []
    message = _("{path} cannot be read, so its messages stay in English. Install the workbench again.")
    return [message.format(path=catalogue_path(code))]


def _(message: str) -> str:
    return _catalogue(_language()).gettext(message)


def pgettext(context: str, message: str) -> str:
    """Translate a word that has several translations. `context` tells the translator which is meant."""
    return _catalogue(_language()).pgettext(context, message)


def ngettext(singular: str, plural: str, count: float) -> str:
    """Translate the singular or the plural. The choice is made here, since gettext takes no fractions."""
    catalogue = _catalogue(_language())
    one, many = catalogue.ngettext(singular, plural, 1), catalogue.ngettext(singular, plural, 2)
    if count != 1 and abs(count) < 2 and isinstance(catalogue, GNUTranslations):
        # French keeps the singular below two, unless it spells out "une" where the plural has the count.
        return one if set(_PLACEHOLDER.findall(one)) == set(_PLACEHOLDER.findall(many)) else many
    return one if count == 1 else many


def untranslated(text: str) -> str:
    """The English of a message without placeholders that was translated too early for `in_english`."""
    # gettext has no public way to list its messages. A plural's key is a tuple, and a context ends at \x04.
    messages = getattr(_catalogue(_language()), "_catalog", {})
    english = (key for key, translated in messages.items() if translated == text and isinstance(key, str))
    return next(english, text).rpartition("\x04")[2]


def has_decimal_comma() -> bool:
    return _language() == language.FRENCH


def localised(figure: str) -> str:
    """A figure as Python formats it, with the language's marks for decimals and thousands."""
    return figure.translate(_FRENCH_MARKS) if has_decimal_comma() else figure


def number(value: float, decimals: int = 3) -> str:
    """A figure with grouped thousands and no trailing zeros."""
    if isinstance(value, int):
        return localised(f"{value:,}")
    text = f"{value:,.{decimals}f}"
    return localised(text.rstrip("0").rstrip(".") if "." in text else text)


def significant(value: float, digits: int = 6, *, grouped: bool = True) -> str:
    """A figure to `digits` significant digits, for ε and δ. One in a million is always 0.000001."""
    text = f"{value:.{digits}g}"
    if 1e-12 <= abs(value) < 1e15:
        text = format(Decimal(text), ",f" if grouped else "f")
    return localised(text)


def round_up(value: float, decimals: int) -> float:
    return float(math.ceil(value * 10**decimals - 1e-6) / 10**decimals)


def number_rounded_up(value: float, decimals: int = 3) -> str:
    """A figure rounded up, for risks and losses, which must never look better than they are."""
    return number(round_up(value, decimals), decimals)


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage that reads 0 or 100 only when it is exactly that."""
    step = 10.0**-decimals
    value = 100 * share
    if 0 < value < step:
        return _("< {figure}\u00a0%").format(figure=number(step, decimals))
    if 100 - step < value < 100 - 1e-9:
        return _("> {figure}\u00a0%").format(figure=number(100 - step, decimals))
    return _("{figure}\u00a0%").format(figure=number(value, decimals))


def as_unicode(text: str) -> str:
    """Put U+FFFD for each byte of a file's name that is not UTF-8, which JSON and reports cannot hold."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def one_line(text: str) -> str:
    """Put a space for each line break or other character that does not print."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " for c in as_unicode(text))


def quoted(text: str) -> str:
    """A user's text inside a message: on one line, short, and with no control characters."""
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 1] + "…"
    return _('"{text}"').format(text=one_line(text))


def labelled(name: str, value: object) -> str:
    return _("{name}: {value}").format(name=name, value=value)


def clauses(parts: Iterable[str]) -> str:
    return ("\u00a0; " if _language() == language.FRENCH else "; ").join(parts)


def joined(items: Iterable[str]) -> str:
    """Join with commas, or with semicolons where a comma could be taken for a decimal one."""
    every = list(items)
    if has_decimal_comma() and any(re.search(r"\d,\d", item) for item in every):
        return clauses(every)
    return ", ".join(every)


def listing(items: Iterable[str], most: int = 6) -> str:
    every = list(items)
    shown = joined(every[:most])
    if len(every) <= most:
        return shown
    return _("{items} and {count} more").format(items=shown, count=number(len(every) - most))


def row_count(count: int) -> str:
    return ngettext("{count} row", "{count} rows", count).format(count=number(count))


def class_count(count: int) -> str:
    return ngettext("{count} class", "{count} classes", count).format(count=number(count))


def column_count(count: int) -> str:
    return ngettext("{count} column", "{count} columns", count).format(count=number(count))
