"""Hierarchy rules as a project file writes them."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.hierarchy.dates import Dates, Period
from workbench.hierarchy.intervals import Intervals
from workbench.hierarchy.levels import Flat, Rule
from workbench.hierarchy.listed import HierarchyFile, Tree
from workbench.hierarchy.masks import Mask
from workbench.hierarchy.rare import Rare
from workbench.project.paths import path_from, path_to
from workbench.project.section import Section, wrong_kind
from workbench.settings.study import choose
from workbench.translation import _

_KINDS = ("intervals", "mask", "dates", "rare", "file", "tree")


def read_rule(section: Section, folder: Path) -> Rule:
    with section.reading((*_KINDS, "pad", "step")):
        match sorted(section.entries):
            case []:
                return Flat()
            case ["intervals"]:
                widths = section.items("intervals", (int, float), _("a list of numbers"))
                return Intervals(tuple(Decimal(str(width)) for width in widths))
            case ["mask"] | ["mask", "pad"] | ["mask", "step"] | ["mask", "pad", "step"]:
                return Mask(
                    section.get("mask", int) or 0,
                    section.get("pad", int) or 0,
                    step=section.get("step", int) or 1,
                )
            case ["rare"]:
                return Rare(tuple(section.items("rare", (int,), _("a list of whole numbers"))))
            case ["dates"]:
                return Dates(
                    tuple(choose(Period, "dates", name) for name in section.get("dates", list) or ())
                )
            case ["file"]:
                return HierarchyFile(path_from(folder, section.get("file", str) or ""))
            case ["tree"]:
                expected = _("a list of lists of text")
                rows = section.items("tree", (list,), expected)
                for row in rows:
                    if not all(isinstance(label, str) for label in row):
                        raise wrong_kind("tree", row, expected)
                return Tree(tuple(map(tuple, rows)))
        raise InputError(
            _("give exactly one of {kinds}. pad goes with mask.").format(kinds=", ".join(_KINDS))
        )


def write_rule(rule: Rule, folder: Path) -> dict[str, Any] | None:
    match rule:
        case Flat():
            return None
        case Intervals(widths):
            return {"intervals": [int(width) if width == int(width) else float(width) for width in widths]}
        case Mask(characters, pad, _side, step):
            return {"mask": characters} | ({"pad": pad} if pad else {}) | ({"step": step} if step > 1 else {})
        case Rare(thresholds):
            return {"rare": list(thresholds)}
        case Dates(periods):
            return {"dates": [period.value for period in periods]}
        case HierarchyFile(path):
            return {"file": path_to(folder, path)}
        case Tree(rows):
            return {"tree": [list(row) for row in rows]}
    raise TypeError(type(rule))
