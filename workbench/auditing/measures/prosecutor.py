"""Prosecutor risk: re-identification by an attacker who knows that their target is in the file."""

from collections.abc import Iterator

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.leaks import people_in_classes
from workbench.auditing.listings import MOST_LINES, ClassCells, band_chart, class_table, worst_first
from workbench.auditing.tally import Tally
from workbench.core.blocks import ChartSpec, TableBlock
from workbench.core.i18n.translation import _, ngettext, number, percent, quoted
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Counts
from workbench.pii.grades import Grade
from workbench.privacy.average_risk import average_risk
from workbench.privacy.size_bands import band_starts


def prosecutor(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    sizes, people, asked = audit_input.classes.sizes, audit_input.headcounts, audit_input.fewest_asked
    uniques, short = audit_input.rows_in(people == 1), people < max(asked, 2)
    if len(uniques):
        sentence = ngettext(
            "{count} row ({share}) is unique: whoever knows that person's quasi-identifiers, and that they "
            "are in the file, finds it. The average risk is {average}.",
            "{count} rows ({share}) are unique: whoever knows such a person's quasi-identifiers, and that "
            "they are in the file, finds their row. The average risk is {average}.",
            len(uniques),
        )
    else:
        sentence = _(
            "No row is unique. Whoever knows that a person is in the file picks them out with a chance of "
            "{highest} at most (1 in {k}), and of {average} on average."
        )
    sentence = sentence.format(
        count=number(len(uniques)),
        share=percent(len(uniques) / audit_input.table.rows),
        highest=percent(1 / people.min()),
        k=number(int(people.min())),
        average=percent(average_risk(sizes, people)),
    )
    tally, rows = Tally(_("Classes that are too small"), _("A class holds")), audit_input.rows_in(short)
    if len(uniques):
        tally.add(_("One person"), uniques, "", int((people == 1).sum()))
    if len(rows) > len(uniques):
        words = _("Fewer than {k} people").format(k=number(asked))
        tally.add(words, rows, _("The threshold is missed in {classes} ({rows})."), int(short.sum()))
    told = [sentence, *tally.sentences()]
    alone = ngettext(
        "{count} row ({share}) is unique in the columns that an outsider could know.",
        "{count} rows ({share}) are unique in the columns that an outsider could know.",
        len(uniques),
    ).format(count=number(len(uniques)), share=percent(len(uniques) / audit_input.table.rows))
    if (found := people_in_classes(audit_input, cancel)) and (found.counts[~short] < max(asked, 2)).any():
        short = found.counts < max(asked, 2)
        rows, column = audit_input.rows_in(short), quoted(found.column)
        message = _("But {column} tells people apart: counted by it, too few are in {classes} ({rows}).")
        words = _("Too few people by {column}").format(column=column)
        tally.add(words, rows, message, int(short.sum()), column=column)
        told.append(tally.sentences()[-1])
    if audit_input.settings.person:
        method = _("A row's prosecutor risk is 1 / the number of people who share its quasi-identifiers.")
    else:
        method = _(
            "A row's prosecutor risk is 1 / the number of rows that share its quasi-identifiers. "
            "Each row is taken for a different person."
        )
    cells: ClassCells = {
        _("Risk"): lambda c: percent(1 / people[c]),
        _("Rows"): lambda c: number(int(sizes[c])),
    }
    riskiest = class_table(audit_input, _("The riskiest classes"), -people, cells)
    yield Finding(
        "prosecutor",
        _("Prosecutor risk"),
        Threat.SINGLING_OUT,
        Grade.EXPOSED if len(rows) else Grade.MEASURED,
        " ".join(told),
        # The share whom the attacker can expect to find, which is not nil where nobody is unique.
        rate=average_risk(sizes, people),
        rows=rows,
        listings=[riskiest, _records(audit_input, people), *tally.tables()],
        bars=[_distribution(audit_input, people)],
        method=method,
        brief=alone if len(uniques) else told[-1],
    )


def _records(audit_input: AuditInput, people: Counts) -> TableBlock:
    chosen = np.zeros(len(people), np.bool_)
    chosen[worst_first(-people)] = True
    rows = audit_input.rows_in(chosen)
    counts = people.take(audit_input.class_of_row.take(rows))
    order = np.argsort(counts, kind="stable")[:MOST_LINES]
    rows, columns = rows.take(order), [*audit_input.written_quasi, *audit_input.sensitive]
    lines = [
        [audit_input.table.origin.place(row), percent(1 / count), *(column.text(row) for column in columns)]
        for row, count in zip(rows.tolist(), counts.take(order).tolist(), strict=True)
    ]
    header, total = [_("Record"), _("Risk"), *(c.name for c in columns)], int(audit_input.classes.sizes.sum())
    return TableBlock(_("The riskiest records"), header, lines, lambda line: rows[line : line + 1], total)


def _distribution(audit_input: AuditInput, people: Counts) -> ChartSpec:
    starts = band_starts(audit_input.settings.thresholds.k or 5, int(people.max()))
    bands = np.searchsorted(starts, people, side="right") - 1
    labels = [
        (_("1 in {count}") if after == start + 1 else _("≤ 1 in {count}")).format(count=number(start))
        for start, after in zip(starts, [*starts[1:], 0], strict=True)
    ]
    title, axis = _("Rows by their risk"), _("Chance of being picked out")
    return band_chart(title, axis, labels, bands, audit_input.classes.sizes, audit_input.rows_in)
