"""Record linkage: the released rows that fit exactly one person of an outside file."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.linkage.column_pairs import namesakes
from workbench.auditing.linkage.joins import joins
from workbench.auditing.linkage.linking import Linking, linking, nothing_shared
from workbench.auditing.listings import band_chart, class_table
from workbench.core.blocks import ChartSpec, TableBlock
from workbench.core.i18n.translation import _, ngettext, number, row_count
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Counts
from workbench.pii.grades import Grade

_BAND_STARTS = (0, 1, 2, 3, 5, 10, 20, 100)
# Where no threshold was chosen, a class of this many people hides each of them.
_CROWD = 5


def record_linkage(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    needs = _("It needs an outside file: people whom an attacker can name, with what is known of them.")
    untested = Finding(
        "linkage", _("Linkage to an outside file"), Threat.LINKABILITY, Grade.NOT_TESTED, needs
    )
    if (outside := audit_input.outside) is None:
        yield untested
    elif namesakes(audit_input.settings.quasi, outside):
        yield _tested(untested, audit_input, linking(audit_input, outside, cancel))
    elif any(join.outright for join in joins(audit_input, outside, cancel)):
        # Raising an error would hide the more serious finding that a key joins the two files.
        notice = Notice(str(nothing_shared(audit_input, outside)), Severity.WARNING)
        yield replace(
            untested, sentence=_("It needs an outside file with a quasi-identifier."), notices=[notice]
        )
    else:
        raise nothing_shared(audit_input, outside)


def crowd_size(audit_input: AuditInput) -> int:
    """Where one outside person fits this many people's rows, only a guess says which is theirs."""
    return audit_input.fewest_asked or _CROWD


def _tested(finding: Finding, audit_input: AuditInput, link: Linking) -> Finding:
    fewest, most = link.by_class(link.fits.fewest), link.by_class(link.fits.most)
    sizes = audit_input.classes.sizes
    unique, file = fewest == 1, link.other.origin.name
    matched, possible = int(sizes @ unique), int(sizes @ ((fewest <= 1) & (most >= 1)))
    crowded = unique & (audit_input.headcounts >= crowd_size(audit_input))
    exposed = bool((unique & ~crowded).any())
    if matched and not exposed:
        message = _(
            "Only one person of {file} fits {count} of {total} on {columns}, but each such row reads like "
            "those of {others} or more people, so which is theirs is a guess."
        )
    elif matched:
        message = ngettext(
            "{count} of {total} fits exactly one person of {file} on {columns}: "
            "if its person is in that file, the row can be given a name.",
            "{count} of {total} each fit exactly one person of {file} on {columns}: "
            "if their people are in that file, those rows can be given a name.",
            matched,
        )
    elif possible:
        message = _("No row is known to fit exactly one person of {file} on {columns}.")
    else:
        message = _("No row fits exactly one person of {file} on {columns}.")
    total = row_count(audit_input.table.rows)
    others = number(int(audit_input.headcounts[crowded].min())) if crowded.any() else ""
    parts = [
        message.format(count=number(matched), total=total, file=file, columns=link.columns, others=others)
    ]
    if exposed and (right := int(sizes @ (unique / audit_input.headcounts) + 0.5)) < matched:
        message = _(
            "Several people's rows fit the same person, so only about {count} of the names can be right."
        )
        parts.append(message.format(count=number(right)))
    if possible > matched:
        message = _("Some labels or values leave a doubt, so the true figure may be as high as {rows}.")
        parts.append(message.format(rows=row_count(possible)))
    if unmatched := int(sizes @ (most == 0)):
        message = ngettext("{count} row fits nobody there.", "{count} rows fit nobody there.", unmatched)
        parts.append(message.format(count=number(unmatched)))
    doubtful = possible or link.doubted or not most.any()
    return replace(
        finding,
        grade=Grade.EXPOSED if exposed else Grade.MEASURED if matched or doubtful else Grade.NOTHING_FOUND,
        sentence=" ".join(parts),
        rate=matched / audit_input.table.rows,
        rows=audit_input.rows_in(unique),
        figures={"unique_matches": matched, "possible_unique_matches": possible},
        listings=[_matches(audit_input, link, fewest)] if matched else [],
        bars=[
            fitting_people_chart(audit_input, fewest, _("People of the outside file who are known to fit"))
        ],
        method=_(
            "A person fits a row when each of the row's labels covers that person's value. "
            "Suppressed rows fit everybody, and are left out."
        ),
        notices=link.notices,
    )


def fitting_people_chart(audit_input: AuditInput, fitting: Counts, axis: str) -> ChartSpec:
    """The rows by the number of people who fit their class."""
    bands = np.searchsorted(_BAND_STARTS, fitting, side="right") - 1
    labels = [str(low) if high == low + 1 else f"{low}–{high - 1}" for low, high in pairwise(_BAND_STARTS)]
    labels.append(f"{_BAND_STARTS[-1]}+")
    title = _("Rows by the number of people who fit them")
    return band_chart(title, axis, labels, bands, audit_input.classes.sizes, audit_input.rows_in)


def _matches(audit_input: AuditInput, link: Linking, fewest: Counts) -> TableBlock:
    sizes, people = audit_input.classes.sizes, link.by_class(link.fits.sure.one_row)
    cells = {
        _("In the outside file"): lambda c: link.place(people[c]),
        _("In this file"): lambda c: audit_input.table.origin.place(int(audit_input.members[c])),
        _("Rows"): lambda c: number(int(sizes[c])),
    }
    return class_table(audit_input, _("Unique matches"), -sizes, cells, np.flatnonzero(fewest == 1))
