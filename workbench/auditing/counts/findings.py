"""The findings on a table of counts: small cells, suppressed cells given back, and shared values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.auditing.audit_input import Attack, AuditInput
from workbench.auditing.counts.cells import CellKind
from workbench.auditing.counts.count_input import CountInput
from workbench.auditing.counts.layout import Cells
from workbench.auditing.counts.recovery import most_values_left
from workbench.auditing.finding import NOT_EXAMINED, Finding, Threat
from workbench.auditing.identifiers import identifiers
from workbench.auditing.listings import MOST_LINES
from workbench.auditing.other_contents.findings import authors, not_examined
from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, listing, ngettext, number, percent, quoted
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes
from workbench.pii.grades import Grade
from workbench.privacy.homogeneity import USUAL_SHARE


def small_cells(table: CountInput) -> Iterator[Finding]:
    cells, k = table.cells, table.k
    small = np.flatnonzero(cells.shown & (cells.low > 0) & (cells.low < k))
    small = small.take(np.argsort(cells.low.take(small), kind="stable"))
    people = int(cells.low[small[table.inner.take(small)]].sum())
    if len(small):
        sentence = ngettext(
            "{count} cell shows fewer than {k} people: {least} at {place}.",
            "{count} cells show fewer than {k} people, such as {least} at {place}.",
            len(small),
        ).format(count=number(len(small)), k=k, least=int(cells.low[small[0]]), place=cells.place(small[0]))
    elif table.figures.k < k:
        sentence = _("No cell shows a count above 0 and below {k}, but a suppressed one can be worked out.")
        sentence = sentence.format(k=k)
    else:
        sentence = _("No cell shows a count above 0 and below {k}.").format(k=k)
    lines = [[int(cells.low[cell]), *_where(cells, cell)] for cell in small[:MOST_LINES].tolist()]
    yield Finding(
        "small_cells",
        _("Small cells"),
        Threat.SINGLING_OUT,
        Grade.EXPOSED if table.figures.k < k else Grade.NOTHING_FOUND,
        sentence,
        people / table.people_counted if len(small) or table.figures.k >= k else None,
        cells.rows_of(small),
        {"small_cells": len(small)},
        _listing(_("The small cells"), [_("People")], lines, cells, small),
        method=_(
            "The people in {names} were counted, not the lines. Every cell and every total is judged. "
            "A count of 0 is nobody's, so it is not small."
        ).format(names=listing(map(quoted, cells.across.labels))),
    )


def suppressed_cells(table: CountInput) -> Iterator[Finding]:
    cells, recovery = table.cells, table.recovery
    found = np.flatnonzero(recovery.given_back)
    low, high = recovery.low.astype(np.int64), recovery.high
    found = found.take(np.lexsort((low.take(found), (high - low).take(found))))
    listed, exact = found[:MOST_LINES].tolist(), int((low == high)[found].sum())
    how = {False: _("the totals"), True: _("its percentage")}
    lines = [
        [cells.written(c), _range(low[c], high[c]), how[bool(recovery.by_percentage[c])], *_where(cells, c)]
        for c in listed
    ]
    rests = np.array(list(recovery.remainders), np.intp)
    rest_lines = [[rest, cells.written(c), *_where(cells, c)] for c, rest in recovery.remainders.items()]
    fails = bool(len(found) or len(rests))
    doubts = list(_doubts(table))
    yield Finding(
        "suppressed_cells",
        _("Suppressed cells given back"),
        Threat.LINKABILITY,
        Grade.EXPOSED if fails else Grade.MEASURED if doubts else Grade.NOTHING_FOUND,
        " ".join([*_recovery_sentences(table, found, exact, rests), *doubts]),
        min(
            (low[found[table.inner.take(found)]].sum() + sum(recovery.remainders.values()))
            / table.people_counted,
            1,
        ),
        cells.rows_of(np.append(found, rests)),
        {
            "cells_given_back": len(found),
            "cells_given_back_exactly": exact,
            "small_remainders": len(rests),
            "given_back": [
                {"place": cells.place(c), "low": int(low[c]), "high": int(high[c])} for c in listed
            ],
        },
        [
            *_listing(
                _("The cells that are given back"),
                [_("Shown as"), _("People"), _("From")],
                lines,
                cells,
                found,
            ),
            *_listing(
                _("Totals that exceed their parts by a few people"),
                [_("People not listed"), _("Total")],
                rest_lines[:MOST_LINES],
                cells,
                rests,
            ),
        ],
        method=_(
            "The least and the most that each suppressed cell can hold are worked out from all the totals "
            "and percentages together. It is given back if one count is left, or if it may be below {k} and "
            "at most {values} counts above 0 are left. As a reader would, the test assumes that a table "
            "which prints zeros suppresses none, and that a dash or a blank beside other marks is nil, "
            "unless the totals refute that."
        ).format(k=table.k, values=most_values_left(table.k)),
        fails=fails,
    )


def unsolved_cells(table: CountInput) -> Iterator[Finding]:
    cells, unsolved = table.cells, np.flatnonzero(table.recovery.unsolved)
    if not len(unsolved):
        return
    message = ngettext(
        "{count} suppressed cell could not be checked, at {place}: its totals contradict its mark, or tie "
        "too many cells together. Correct the table, or audit it in parts.",
        "{count} suppressed cells could not be checked, the first at {place}: their totals contradict their "
        "marks, or tie too many cells together. Correct the table, or audit it in parts.",
        len(unsolved),
    )
    lines = [[cells.written(cell), *_where(cells, cell)] for cell in unsolved[:MOST_LINES].tolist()]
    yield Finding(
        NOT_EXAMINED,
        _("Cells that were not checked"),
        Threat.LINKABILITY,
        Grade.NOT_TESTED,
        message.format(count=number(len(unsolved)), place=cells.place(unsolved[0])),
        listings=_listing(_("What was not examined"), [_("Shown as")], lines, cells, unsolved),
    )


def shared_values(table: CountInput) -> Iterator[Finding]:
    name, title, cells = "homogeneity", _("Groups that share one value"), table.cells
    if not table.breakdowns:
        yield Finding(name, title, Threat.INFERENCE, Grade.NOT_TESTED, _("No column was named as sensitive."))
        return
    found = [
        (int(others), int(having), int(cell), each)
        for each in table.breakdowns
        for cell, having, others in zip(*each.sharing(), strict=True)
    ]
    found.sort(key=lambda entry: (entry[0], -entry[1]))
    lines = [
        [
            having,
            others,
            each.axis.labels[each.axis.codes[cell]],
            cells.place(cell),
            cells.describe(cell, without=each.private),
        ]
        for others, having, cell, each in found[:MOST_LINES]
    ]
    whole = [entry for entry in found if not entry[0]]
    parts = [_("No group has all its people under one value.")]
    if whole:
        message = ngettext(
            "In {count} group, at {place}, everybody has the same value, so it is known of each.",
            "In {count} groups, the first at {place}, everybody has the same value, so it is known of each.",
            len(whole),
        )
        parts = [message.format(count=number(len(whole)), place=lines[0][3])]
    if nearly := len(found) - len(whole):
        message = ngettext(
            "In {count} group, all but one person share a value, and that one can tell it of the others.",
            "In {count} groups, all but one person share a value, and that one can tell it of the others.",
            nearly,
        )
        parts.append(message.format(count=number(nearly)))
    chosen = np.array([cell for _others, _having, cell, _each in found], np.intp)
    reached = max(sum(entry[1] for entry in whole if entry[3] is each) for each in table.breakdowns)
    yield Finding(
        name,
        title,
        Threat.INFERENCE,
        Grade.EXPOSED if whole else Grade.MEASURED if found else Grade.NOTHING_FOUND,
        " ".join(parts),
        min(reached / table.people_counted, 1),
        cells.rows_of(chosen[: len(whole)]),
        {"groups_sharing_a_value": len(whole)},
        _listing(title, [_("People"), _("Others"), _("Value")], lines, cells, chosen),
        method=_(
            "A group is the people who agree in every label that is not sensitive. It gives a value away if "
            "its other cells are absent, 0, or 0 by the totals, and under {usual} of all people have that "
            "value."
        ).format(usual=percent(USUAL_SHARE)),
    )


def _recovery_sentences(table: CountInput, found: Codes, exact: int, rests: Codes) -> Iterator[str]:
    cells, recovery = table.cells, table.recovery
    if len(found):
        first = int(found[0])
        message = ngettext(
            "{count} suppressed cell can be worked out from the rest of the table: {place} holds {range}. "
            "Suppress more cells, or leave out the totals and percentages that give it back.",
            "{count} suppressed cells can be worked out from the rest of the table, {exact} of them exactly: "
            "{place} holds {range}. Suppress more cells, or leave out the totals and percentages that give "
            "them back.",
            len(found),
        )
        holds = _range(recovery.low[first], recovery.high[first])
        yield message.format(
            count=number(len(found)), exact=number(exact), place=cells.place(first), range=holds
        )
    if len(rests):
        message = ngettext(
            "{count} total exceeds its parts by fewer than {k} people, at {place}, which gives back a small "
            "cell that was left out.",
            "{count} totals exceed their parts by fewer than {k} people, the first at {place}, which gives "
            "back small cells that were left out.",
            len(rests),
        )
        yield message.format(count=number(len(rests)), k=table.k, place=cells.place(int(rests[0])))
    if len(found) or len(rests):
        return
    if not (cells.kinds == CellKind.SUPPRESSED).any() and cells.shown.all():
        yield _("No cell is suppressed.")
    elif table.totals.relations:
        yield _("No suppressed cell was worked out from the totals.")
    else:
        yield _("The table has no totals to work a suppressed cell out from. Totals published elsewhere may.")


def _doubts(table: CountInput) -> Iterator[str]:
    cells = table.cells
    if table.totals.unused and not cells.shown.all():
        message = _(
            "Some totals are not the sum of their parts, as in a rounded table, and were not used: {places}."
        )
        yield message.format(
            places=listing((cells.place(int(each.totals[0])) for each in table.totals.unused), 3)
        )
    if len(beside := np.flatnonzero(table.recovery.unexplained_percentage)):
        message = _(
            "A percentage or a rate is shown beside a suppressed count, first at {place}. Whoever knows "
            "what it is a share of gets the count back, so suppress it too."
        )
        yield message.format(place=cells.place(int(beside[0])))


def _range(low: float, high: float) -> str:
    return (
        number(int(low))
        if low == high
        else _("{low} to {high}").format(low=number(int(low)), high=number(int(high)))
    )


def _where(cells: Cells, cell: int) -> tuple[str, str]:
    return cells.place(cell), cells.describe(cell)


def _listing(
    title: str, header: Sequence[str], lines: Sequence[Sequence[object]], cells: Cells, listed: Codes
) -> list[TableBlock]:
    def rows_of(line: int) -> Codes:
        return cells.rows_of(listed[line : line + 1])

    return (
        [TableBlock(title, [*header, _("In this file"), _("Labels")], lines, rows_of, len(listed))]
        if lines
        else []
    )


def _direct_identifiers(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    """A label or a count that never repeats is nobody's own, so each is scanned as a quasi-identifier is."""
    others = tuple(name for name in audit_input.table.names if name not in audit_input.settings.identifiers)
    roles = replace(audit_input.settings, quasi=others, sensitive=(), count=())
    return identifiers(replace(audit_input, settings=roles), cancel)


def _on_counts(find: Callable[[CountInput], Iterable[Finding]]) -> Attack:
    def attack(audit_input: AuditInput, _cancel: TaskContext) -> Iterable[Finding]:
        assert isinstance(audit_input, CountInput)
        return find(audit_input)

    return attack


COUNT_ATTACKS: list[Attack] = [
    _direct_identifiers,
    not_examined,
    authors,
    *map(_on_counts, (unsolved_cells, small_cells, suppressed_cells, shared_values)),
]
