"""The masks that stand in redacted text. They are the same in every language, as a release must be."""

from enum import StrEnum
from typing import NamedTuple

from workbench.core.i18n.translation import _


class Mask(StrEnum):
    NAME = "[NAME]"
    PLACE = "[PLACE]"
    ORGANISATION = "[ORGANISATION]"
    ADDRESS = "[ADDRESS]"
    EMAIL = "[EMAIL]"
    URL = "[URL]"
    PHONE = "[PHONE]"
    ID = "[ID]"
    DATE = "[DATE]"
    AGE = "[AGE]"
    NUMBER = "[NUMBER]"
    WORD = "[WORD]"
    SENTENCE = "[SENTENCE]"


STANDARD_MASK = rf"\[(?:{'|'.join(mask.name for mask in Mask)})\]"
# With those of the quasi-identifiers, and the dates that follow their person's rule.
ANY_MASK = r"\[(?:[^\W\da-z][^\Wa-z]*|DAY -?\d+|DATE \d{4}-\d\d-\d\d)\]"


MEANINGS: dict[str, str] = {
    Mask.NAME: _("A name, or a word that is written like one"),
    Mask.PLACE: _("The name of a place"),
    Mask.ORGANISATION: _("The name of an organisation"),
    Mask.ADDRESS: _("A street address or a postal code"),
    Mask.EMAIL: _("An e-mail address"),
    Mask.URL: _("A web or network address"),
    Mask.PHONE: _("A phone number"),
    Mask.ID: _("A number or code that may be someone's"),
    Mask.DATE: _("A date, or a part of one"),
    Mask.AGE: _("An age"),
    Mask.NUMBER: _("A number that is rare, or may be a trait"),
    Mask.WORD: _("A word that is rare, or would tell what the file hides"),
    Mask.SENTENCE: _("One or more sentences that would tell what the file hides"),
}


class Span(NamedTuple):
    """The characters `text[start:end]`, and the mask that replaces them."""

    start: int
    end: int
    mask: str


def column_mask(name: str) -> str:
    """The mask of a quasi-identifier's values. A joined column's name begins with its table's."""
    words = "".join(c if c.isalnum() else " " for c in name.rpartition(" ▸ ")[2]).upper().split()
    return f"[{'_'.join(words)}]" if words else Mask.WORD
