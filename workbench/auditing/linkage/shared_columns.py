"""The other columns that the audited file shares with the outside file, as ways to join the two."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import Finding, Threat
from workbench.auditing.linkage.column_pairs import ColumnPair, namesakes, pair_columns
from workbench.auditing.linkage.joins import Join, joins
from workbench.auditing.linkage.linking import Linking, MatchCounts, linking
from workbench.auditing.linkage.record_linkage import crowd_size
from workbench.auditing.listings import MOST_LINES
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, listing, ngettext, number, quoted, row_count
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, group_rows, one_member
from workbench.data.table import DataTable
from workbench.pii.grades import Grade
from workbench.privacy.equivalence_classes import SUPPRESSED
from workbench.privacy.people import headcounts


@dataclass(frozen=True, eq=False)
class _Attempt:
    name: str
    # The rows that the column ties to one outside person: by itself, and with the quasi-identifiers.
    alone: Codes
    rows: Codes
    other_rows: Codes
    # The most rows that it might tie, given the labels in doubt.
    possible: int
    outright: bool = False
    # Those of `rows` that too few other people's read like for the match to be a guess.
    singled_out: Codes = field(default_factory=lambda: np.empty(0, np.intp))


def shared_columns(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    needs = _("It needs an outside file that shares a column other than the quasi-identifiers.")
    title = _("Joining on other columns")
    finding = Finding("shared_columns", title, Threat.LINKABILITY, Grade.NOT_TESTED, needs)
    # Pseudonyms are other values than the outside file's, unless they do join.
    shared = joins(audit_input, audit_input.outside, cancel) if audit_input.outside else []
    found = [join for join in shared if join.outright or join.name not in audit_input.settings.pseudonyms]
    if audit_input.outside and found:
        finding = _tested(finding, audit_input, audit_input.outside, found, cancel)
    yield finding


def _tested(
    finding: Finding, audit_input: AuditInput, outside: DataTable, found: Sequence[Join], cancel: TaskContext
) -> Finding:
    link = linking(audit_input, outside, cancel) if namesakes(audit_input.settings.quasi, outside) else None
    quasi, owners = (list(link.pairs.values()), link.owners) if link else ([], None)
    attempts, pairs, notices = [], [], []
    for join in found:
        if join.outright and _is_confirmed(audit_input, join, link):
            attempts.append(_Attempt(join.name, join.rows, join.rows, join.other_rows, len(join.rows), True))
            continue
        if join.outright:
            message = _(
                "{name} has the same values in both files, but most rows that it joins differ in their "
                "quasi-identifiers. It was taken for two unrelated numberings. If it is one, it names people."
            )
            notices.append(Notice(message.format(name=quoted(join.name)), Severity.WARNING))
        added = pair_columns(audit_input, join.name, join.other, cancel, maybe_rounded=True)
        attempts.append(
            _together(audit_input, join.name, join.rows[join.single], [*quasi, added], owners, cancel)
        )
        pairs += [] if join.outright else [added]
    if len(pairs) > 1:
        name = _("All but the keys, together")
        attempts.append(_together(audit_input, name, np.empty(0, np.intp), [*quasi, *pairs], owners, cancel))
    attempts.sort(key=lambda attempt: (not attempt.outright, -len(attempt.rows)))
    best, already = attempts[0], np.zeros(audit_input.table.rows, np.bool_)
    if link:
        already[audit_input.rows_in(link.by_class(link.fits.fewest) == 1)] = True
    reached = np.zeros(audit_input.table.rows, np.bool_)
    for attempt in attempts:
        reached[attempt.rows] |= attempt.outright or not best.outright
    grade, sentence = _result(audit_input, outside, found, attempts, reached, already)
    return replace(
        finding,
        grade=Grade.MEASURED if notices and grade is Grade.NOTHING_FOUND else grade,
        sentence=sentence,
        rate=float(reached.mean()),
        rows=np.flatnonzero(reached),
        listings=list(_listings(audit_input, outside, attempts)),
        method=_(
            "Each column that both files have is tried alone, and with the quasi-identifiers. "
            "A key is a column that tells rows apart, and whose joined rows agree in the quasi-identifiers."
        ),
        notices=notices,
    )


def _is_confirmed(audit_input: AuditInput, join: Join, link: Linking | None) -> bool:
    """Whether joined rows agree in their quasi-identifiers, as two unrelated row numberings would not."""
    if link is None or join.name in audit_input.settings.identifiers:
        return True
    told = audit_input.class_of_row.take(join.rows) != SUPPRESSED
    rows, other_rows = join.rows[told], join.other_rows[told]
    if not len(rows):
        return True
    fitting = [p.may_fit(rows, other_rows) for p in link.pairs.values()]
    if 2 * np.logical_and.reduce(fitting).sum() >= len(rows):
        return True
    # A column may have changed, as age does, so one that agrees far beyond chance is enough.
    strangers = np.random.default_rng(0).permutation(other_rows)
    by_chance = [p.may_fit(rows, strangers).sum() for p in link.pairs.values()]
    return any(
        fit.sum() - chance > 3 * len(rows) ** 0.5 for fit, chance in zip(fitting, by_chance, strict=True)
    )


def _together(
    audit_input: AuditInput,
    name: str,
    alone: Codes,
    pairs: Sequence[ColumnPair],
    owners: Codes | None,
    cancel: TaskContext,
) -> _Attempt:
    groups, count = group_rows(
        [(p.labels.codes, p.labels.distinct) for p in pairs], len(pairs[0].labels.codes)
    )
    fits = MatchCounts.of(pairs, one_member(groups, count), owners, cancel)
    rows = np.flatnonzero((fits.fewest == 1).take(groups))
    possible = int(((fits.fewest <= 1) & (fits.most >= 1)).take(groups).sum())
    few = headcounts(groups, count, audit_input.people).take(groups.take(rows)) < crowd_size(audit_input)
    other_rows = fits.sure.one_row.take(groups.take(rows))
    return _Attempt(name, alone, rows, other_rows, possible, singled_out=rows[few])


def _tells_more(audit_input: AuditInput, outside: DataTable) -> bool:
    """Whether finding a row tells the outside file's holder anything: another value, or who is in the file.

    The holder of the very table that a file was made from learns nothing.
    """
    if audit_input.ours:
        return False
    settings, table = audit_input.settings, audit_input.table
    known = {*namesakes(table.names, outside), *settings.quasi, *settings.pseudonyms}
    return outside.rows > 2 * table.rows or any(c.name not in known and c.distinct > 1 for c in table.columns)


def _result(
    audit_input: AuditInput,
    outside: DataTable,
    found: Sequence[Join],
    attempts: Sequence[_Attempt],
    reached: Flags,
    already: Flags,
) -> tuple[Grade, str]:
    keys = [attempt.name for attempt in attempts if attempt.outright]
    count, further = int(reached.sum()), int((reached & ~already).sum())
    possible = max(attempt.possible for attempt in attempts)
    if keys:
        grade = Grade.IDENTIFIED
        message = ngettext(
            "{count} of {total} joins straight to {file} on {names}, whatever the quasi-identifiers hide.",
            "{count} of {total} join straight to {file} on {names}, whatever the quasi-identifiers hide.",
            count,
        )
    elif any(not already.take(a.singled_out).all() for a in attempts) and _tells_more(audit_input, outside):
        grade = Grade.EXPOSED
        message = _(
            "{file} also has {names}. With them, {count} of {total} can be matched to exactly one of its "
            "people, and the quasi-identifiers alone miss {further} of those."
        )
    elif further:
        grade = Grade.MEASURED
        message = _(
            "Someone who also knows {names} can match {count} of {total} to exactly one person of {file}. "
            "The quasi-identifiers alone miss {further} of those."
        )
    elif possible > already.sum():
        grade = Grade.MEASURED
        message = _(
            "Knowing {names} too is not known to match any further row to one person of {file}, "
            "but some labels leave a doubt: up to {possible} of {total} may be matched."
        )
    else:
        grade = Grade.NOTHING_FOUND
        message = _("Knowing {names} too matches no further row to one person of {file}.")
    sentence = message.format(
        count=number(count),
        further=number(further),
        possible=number(possible),
        total=row_count(audit_input.table.rows),
        file=outside.origin.name,
        names=listing(map(quoted, keys or [join.name for join in found])),
    )
    if keys and (starred := int((reached & (audit_input.class_of_row == SUPPRESSED)).sum())):
        message = ngettext(
            "That includes {count} suppressed row.", "That includes {count} suppressed rows.", starred
        )
        sentence += " " + message.format(count=number(starred))
    return grade, sentence


def _listings(
    audit_input: AuditInput, outside: DataTable, attempts: Sequence[_Attempt]
) -> Iterator[TableBlock]:
    shown, best = attempts[:MOST_LINES], attempts[0]
    yield TableBlock(
        _("Rows tied to one person, by column"),
        [_("Column"), _("Key"), _("Alone"), _("With the quasi-identifiers"), _("At most")],
        [
            [
                a.name,
                _("yes") if a.outright else _("no"),
                *map(number, (len(a.alone), len(a.rows), a.possible)),
            ]
            for a in shown
        ],
        lambda line: shown[line].rows,
        len(attempts),
    )
    if len(best.rows):
        pairs = zip(best.rows[:MOST_LINES].tolist(), best.other_rows[:MOST_LINES].tolist(), strict=True)
        yield TableBlock(
            _("Joined rows: {name}").format(name=best.name),
            [_("In the outside file"), _("In this file")],
            [[outside.origin.place(other), audit_input.table.origin.place(row)] for row, other in pairs],
            lambda line: best.rows[line : line + 1],
            len(best.rows),
        )
