"""The registry of leaks. It is among the settings because a project file names the leaks that it accepts."""

from enum import StrEnum, auto


class LeakKind(StrEnum):
    """The ways in which a release can meet its thresholds and still give people away.

    Each is checked by the module of its name in `anonymize/leaks/`. They are repaired in this order, since
    the later ones count people and look only at the columns that are left.
    """

    INPUT = auto()
    PERSON = auto()
    IDENTIFIER = auto()
    PROXY = auto()
    UNIQUE_VALUES = auto()
    HOMOGENEOUS = auto()
    TELLING_TEXT = auto()
    HISTORY = auto()
    EARLIER_RELEASE = auto()
