"""What the engine tells a user besides its result."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


class Severity(IntEnum):
    INFO = 0
    WARNING = 1
    ERROR = 2


@dataclass(frozen=True)
class Fix:
    """A change of one setting that mends a problem. `column` is None for a privacy setting."""

    label: str
    setting: str
    value: object
    column: str | None = None


@dataclass(frozen=True)
class Notice:
    text: str
    severity: Severity = Severity.INFO
    fixes: tuple[Fix, ...] = ()


def warnings_among(notices: Iterable[Notice]) -> list[Notice]:
    return [notice for notice in notices if notice.severity >= Severity.WARNING]
