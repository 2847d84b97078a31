"""The plain figures of any file, whoever made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arrays import Flags, totals
from workbench.errors import InputError
from workbench.hierarchy.levels import TOP
from workbench.notices import Notice, Severity, notices_as_json
from workbench.privacy.classes import Classes
from workbench.privacy.figures import Figures
from workbench.risk.uniqueness import class_of_row
from workbench.tables.detection import Reading
from workbench.tables.interpretation import TypedColumn, interpret
from workbench.tables.table import Table
from workbench.tables.tidying import tidy_name
from workbench.translation import _, listing, ngettext, number, quoted


@dataclass(frozen=True, eq=False)
class Findings:
    rows: int
    figures: Figures
    notices: tuple[Notice, ...]

    def summary(self) -> dict[str, Any]:
        sizes = self.figures.sizes
        return {
            "rows": self.rows,
            "suppressed": self.rows - int(sizes.sum()),
            "classes": len(sizes),
            "uniques": int((sizes == 1).sum()),
            **self.figures.worst(),
            "max_risk": 1 / self.figures.k,
            "average_risk": len(sizes) / int(sizes.sum()),
            **notices_as_json(self.notices),
        }


def audit_table(table: Table, quasi: Sequence[str], sensitive: Sequence[str]) -> Findings:
    quasi, sensitive = list(map(tidy_name, quasi)), list(map(tidy_name, sensitive))
    if not quasi:
        raise InputError(
            _("An audit needs a quasi-identifier. Name the columns that an outsider could know.")
        )
    if both := [name for name in quasi if name in sensitive]:
        message = _("{names} cannot be both a quasi-identifier and sensitive. Name each column once.")
        raise InputError(message.format(names=listing(map(quoted, both))))
    known = [interpret(table.column(name), Reading()) for name in dict.fromkeys(quasi)]
    # A suppressed cell is no value, and must not pass for diversity.
    secret = [interpret(table.column(name), Reading(missing=(TOP,))) for name in dict.fromkeys(sensitive)]

    groups, count = class_of_row(known)
    classes = Classes.of(groups, count, secret)
    starred = np.zeros(count, np.bool_)
    if count > 1:
        starred[groups[np.logical_and.reduce([_is_top(column) for column in known])]] = True
    notices = [
        *table.notices,
        *(notice for column in (*known, *secret) for notice in column.notices),
        *_starred_findings(classes.only(starred)),
    ]
    written = totals(*class_of_row([table.column(column.name) for column in known]))
    if written.min() < classes.sizes.min():
        message = _(
            "As the file writes them, these columns give k = {k}: the figures count different spellings "
            "as one value. If they are different values, or a reader could match them, that is its k."
        )
        notices.append(Notice(message.format(k=number(int(written.min()))), Severity.WARNING))
    if 0 < table.skipped < classes.sizes.min():
        message = _(
            "Empty rows were skipped. If they are people whose values are all missing, "
            "they form a class of their own, and k is {k} at most."
        )
        notices.append(Notice(message.format(k=number(table.skipped)), Severity.WARNING))
    if unexamined := [name for name in table.names if name not in (*quasi, *sensitive)]:
        message = _("Not examined: {names}. These columns may identify people whatever the figures say.")
        notices.append(Notice(message.format(names=listing(map(quoted, unexamined))), Severity.WARNING))
    return Findings(table.rows, Figures.of(classes.only(~starred)), tuple(notices))


def _is_top(column: TypedColumn) -> Flags:
    return np.array([value == TOP for value in column.values]).take(column.codes)


def _starred_findings(starred: Classes) -> Iterator[Notice]:
    for name, spread in starred.sensitive.items():
        if showing := int(spread.present.sum()):
            message = ngettext(
                "{count} suppressed row still shows its {column} (ℓ = {l}). "
                "Someone who rules out the other rows can reach it.",
                "{count} suppressed rows still show their {column} (ℓ = {l}). "
                "Someone who rules out the other rows can reach them.",
                showing,
            )
            text = message.format(count=number(showing), column=quoted(name), l=int(spread.distinct[0]))
            yield Notice(text, Severity.WARNING)
