"""A pseudonym that ties one person's rows together across classes, which k does not count."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from workbench.arrays import Codes, Flags, totals
from workbench.cancellation import Cancellation
from workbench.privacy.classes import SUPPRESSED
from workbench.risk.finding import Finding, Grade, Threat
from workbench.risk.leaks.audited_file import person_column
from workbench.risk.linkage.cover import fingerprints
from workbench.risk.linkage.joins import filled
from workbench.risk.linkage.own_table import OwnTable
from workbench.risk.subject import Subject
from workbench.translation import _, number, quoted


@dataclass(frozen=True, eq=False)
class Trails:
    # The people with several rows, those of them whose rows lie in several classes, and those whose
    # classes are nobody else's.
    linked: int
    in_several_classes: int
    alone: int
    # The rows of the last.
    rows: Codes

    def sentence(self, name: str) -> str:
        message = _(
            "{name} ties several rows together for {linked} of the people. For {alone} of them nobody else "
            "has rows in the same classes, so someone who knows of those rows can single them out, "
            "whatever k is."
        )
        if not self.alone:
            message = _(
                "{name} ties several rows together for {linked} of the people. "
                "Each shares that set of classes with somebody else, though perhaps with fewer than k."
            )
        return message.format(name=quoted(name), linked=number(self.linked), alone=number(self.alone))


def trails(person_of_row: Codes, known: Flags, class_of_row: Codes) -> Trails:
    rows = np.flatnonzero(known & (class_of_row != SUPPRESSED))
    people, classes, count = person_of_row.take(rows), class_of_row.take(rows), int(person_of_row.max()) + 1
    sums, one_class = np.zeros(count, np.uint64), np.zeros(count, np.intp)
    np.add.at(sums, people, fingerprints(int(class_of_row.max()) + 1).take(classes))
    one_class[people] = classes
    kinds, distinct = pd.factorize(sums)
    linked = totals(people, count) > 1
    alone = linked & (totals(kinds, len(distinct)).take(kinds) == 1)
    moving = np.count_nonzero(totals(people[one_class.take(people) != classes], count))
    return Trails(int(linked.sum()), int(moving), int(alone.sum()), rows[alone.take(people)])


def linked_rows(subject: Subject, cancel: Cancellation) -> Iterator[Finding]:
    """Says nothing of a file in which no such column repeats."""
    table, settings = subject.table, subject.settings
    names = {settings.person, *settings.identifiers, *settings.pseudonyms, person_column(subject, cancel)}
    named = [column for column in table.columns if column.name in names]
    found = {
        column.name: trails(column.codes, filled(column).take(column.codes), subject.class_of_row)
        for column in cancel.between([*named, *(table.pseudonyms if isinstance(table, OwnTable) else ())])
        if column.counts.max() > 1
    }
    if not any(each.linked for each in found.values()):
        return
    name, worst = max(found.items(), key=lambda entry: (entry[1].alone, entry[1].linked))
    yield Finding(
        "linked_rows",
        _("Rows tied by a pseudonym"),
        Threat.LINKABILITY,
        Grade.EXPOSED if worst.alone else Grade.MEASURED,
        worst.sentence(name),
        len(worst.rows) / table.rows,
        worst.rows,
        figures={"people_singled_out": worst.alone},
        method=_(
            "The attacker knows the quasi-identifiers of all of a person's rows, such as each visit's date."
        ),
    )
