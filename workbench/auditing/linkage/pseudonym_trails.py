"""The finding on people whose rows a pseudonym ties together across classes."""

from collections.abc import Iterator

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.identifiers import pii_matches
from workbench.auditing.leaks import amount_proviso, found_person_columns
from workbench.auditing.linkage.joins import filled
from workbench.auditing.linkage.own_table import OwnTable
from workbench.core.i18n.translation import _, ngettext, number, percent, quoted, row_count
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Flags, group_rows
from workbench.data.table import Column
from workbench.pii.grades import Grade
from workbench.privacy.people import People
from workbench.privacy.pseudonym_trails import trails

# Pairs of a key and a person, for each key or person. A few mistyped keys stay below it.
_SHARED = 1.2


def _is_shared(key: Column, people: People | None) -> bool:
    """Whether a key is one such as a hospital's: several people have it, and a person has several."""
    if people is None:
        return False
    whose = int(people.of_row.max()) + 1
    pairs = group_rows([(key.codes, key.distinct), (people.of_row, whose)], len(key.codes))[1]
    return pairs > _SHARED * max(key.distinct, whose)


def linked_rows(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    """Yields no finding unless a pseudonym or a person's key repeats. A shared surname is neither."""
    table, settings = audit_input.table, audit_input.settings
    keys = found_person_columns(audit_input, cancel)
    names = {settings.person, *settings.pseudonyms, keys.certain, *keys.possible}
    named = [c for c in table.columns if c.name in names]
    found = {
        column.name: trails(column.codes, _keyed(audit_input, column, cancel), audit_input.class_of_row)
        for column in cancel.between([*named, *(table.pseudonyms if isinstance(table, OwnTable) else ())])
        if column.counts.max() > 1 and not _is_shared(column, audit_input.people)
    }
    if not any(each.linked for each in found.values()):
        return
    name, worst = max(found.items(), key=lambda entry: (entry[1].alone, entry[1].linked))
    theirs = _("Theirs are {rows} ({share}).").format(
        rows=row_count(len(worst.rows)), share=percent(len(worst.rows) / table.rows)
    )
    yield Finding(
        "linked_rows",
        _("One person's rows, tied together"),
        Threat.LINKABILITY,
        Grade.EXPOSED if worst.alone else Grade.MEASURED,
        " ".join([worst.sentence(name), *([theirs] if worst.alone else [])]),
        len(worst.rows) / table.rows,
        worst.rows,
        figures={"people_singled_out": worst.alone},
        method=_(
            "The attacker knows the quasi-identifiers of all of a person's rows, such as each visit's date."
        ),
        brief=ngettext(
            "{name} ties each person's rows together, and {count} person's rows are like nobody else's.",
            "{name} ties each person's rows together, and {count} people's rows are like nobody else's.",
            worst.alone,
        ).format(name=quoted(name), count=number(worst.alone)),
        proviso=amount_proviso(audit_input, name) if sum(bool(e.alone) for e in found.values()) == 1 else "",
        of_histories=audit_input.linked,
    )


def _keyed(audit_input: AuditInput, column: Column, cancel: TaskContext) -> Flags:
    """The rows whose cell stands for a person, unlike a blank or a stock phrase in an identifier column."""
    keyed, settings = filled(column).take(column.codes), audit_input.settings
    if column.name in settings.identifiers and column.name != settings.person:
        found = (m.in_rows() for m in pii_matches(audit_input, cancel) if m.column.name == column.name)
        keyed = keyed & np.logical_or.reduce([np.zeros_like(keyed), *found])
    return np.asarray(keyed)
