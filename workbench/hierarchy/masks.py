"""Codes with ever more of their last characters hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.errors import InputError
from workbench.hierarchy.levels import MOST_LEVELS, TOP, Rule
from workbench.tables.interpretation import TypedColumn
from workbench.translation import _, ngettext

LONGEST_PAD = 64


@dataclass(frozen=True)
class Mask(Rule):
    characters: int
    # Shorter values get leading zeros up to this length first.
    pad: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.characters <= MOST_LEVELS - 2:
            raise InputError(_("A mask hides from 1 to {most} characters.").format(most=MOST_LEVELS - 2))
        if not 0 <= self.pad <= LONGEST_PAD:
            raise InputError(_("A mask pads to at most {most} characters.").format(most=LONGEST_PAD))

    def labels(self, column: TypedColumn) -> tuple[Sequence[Sequence[str]], str]:
        codes = [value.rjust(self.pad, "0") for value in column.present]
        hidden = range(1, self.characters + 1)
        return [[code[:-count].ljust(len(code), "*") for code in codes] for count in hidden], TOP

    def describe(self) -> str:
        return ngettext(
            "Mask of {count} character", "Mask of up to {count} characters", self.characters
        ).format(count=self.characters)

    def level_name(self, level: int) -> str:
        return ngettext("last character hidden", "last {count} characters hidden", level).format(count=level)


def fitting_mask(column: TypedColumn) -> Mask:
    """A mask that leaves two characters, and restores zeros that a spreadsheet seems to have dropped."""
    longest = max(map(len, column.present), default=1)
    short = sum(len(value) < longest for value in column.present)
    lost_zeros = 4 <= longest <= LONGEST_PAD and 0 < short < len(column.present) / 2
    padded = lost_zeros and all(value.isdigit() for value in column.present)
    return Mask(min(max(longest - 2, 1), 6), longest if padded else 0)
