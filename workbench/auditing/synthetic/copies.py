"""The finding on synthetic rows that are copies of real ones, and the same test of the holdout."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import fisher_exact

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import NOT_EXAMINED, Finding, Threat
from workbench.auditing.linkage.column_pairs import namesakes
from workbench.auditing.listings import MOST_LINES
from workbench.auditing.synthetic.copied_share import CopiedShare, copied_share
from workbench.auditing.synthetic.distance import Nearest
from workbench.auditing.synthetic.lone_copies import lone_copies
from workbench.auditing.synthetic.tables import ComparedTables, compare_tables
from workbench.core.blocks import Mark, TableBlock
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number, percent, row_count
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags, one_member, spread
from workbench.pii.grades import Grade

# Past this many comparisons of two cells, a sample of the rows is searched. Exact copies are sought in all.
_MOST_COMPARISONS, _SMALLEST_SAMPLE = 1.5e11, 5000
# A smaller holdout measures chance too roughly, so the original's rows are added to it.
_ENOUGH_HELD = 1000
# With an interval that reaches this high, finding no copy says too little.
_MOST_UNSEEN = 0.15
_LEAST_OVERLAP = 0.01


@dataclass(frozen=True, eq=False)
class Copies:
    """What some rows owe to the original's."""

    # The rows that were searched, and their nearest real ones.
    rows: Codes
    nearest: Nearest
    estimate: CopiedShare
    # The rows, searched or not, that equal one real person's and nobody else's; and that person's rows.
    exact: Codes
    exact_sources: Codes
    # The share of other real people of whom that is true.
    exact_by_chance: float
    exact_beyond_chance: bool
    # The positions in `rows` of near copies that show one by one, though they are too few to estimate.
    lone: Codes

    @property
    def beyond_chance(self) -> bool:
        return self.estimate.beyond_chance or self.exact_beyond_chance or bool(len(self.lone))

    @property
    def certain(self) -> bool:
        """A refusal stops the whole audit, so it takes more evidence than an alarm does."""
        return self.exact_beyond_chance or self.estimate.low * self.estimate.contrast >= _LEAST_OVERLAP


def find_copies(
    tables: ComparedTables, rows: Codes, control: Codes, cancel: TaskContext, *, near: bool = True
) -> Copies:
    most = max(_SMALLEST_SAMPLE, int(_MOST_COMPARISONS / len(tables.real) / len(tables.columns)))
    searched = rows.take(spread(len(rows), most if near else _SMALLEST_SAMPLE))
    found = tables.nearest(tables.rows.take(searched), tables.real, cancel)
    estimate, by_chance = copied_share(found, tables, control, cancel, near=near)
    exact, matched = rows[_equal_to_one(tables, rows)], int(_equal_to_one(tables, control).sum())
    sources = one_member(tables.exact.take(tables.real), len(tables.exact)).take(tables.exact.take(exact))
    # A few copies are too small a share to estimate, but they show where real people are seldom equal.
    seldom = matched <= 0.01 * len(control) and np.mean(by_chance.second == 0) <= 0.01
    counts = [[len(exact), len(rows) - len(exact)], [matched, len(control) - matched]]
    # A generator that rounds meets a real row of round values far more often than the real shares say.
    own = tables.surprise_among(rows)[np.isin(rows, exact)]
    too_detailed = np.minimum(tables.surprise.take(sources), own) > np.log2(len(rows) * len(tables.real)) + 7
    beyond = seldom and (
        fisher_exact(counts, "greater").pvalue < 1e-3 or (not matched and too_detailed.any())
    )
    lone = lone_copies(found, by_chance) if near and not estimate.beyond_chance else rows[:0]
    return Copies(searched, found, estimate, exact, sources, matched / len(control), bool(beyond), lone)


def check_holdout(tables: ComparedTables, cancel: TaskContext) -> None:
    """Refuses a holdout that shares rows with the original, since it would pass copies off as chance."""
    if tables.held is None:
        return
    control = tables.real.take(spread(len(tables.real), _SMALLEST_SAMPLE))
    overlap = find_copies(tables, tables.holdout, control, cancel, near=False)
    if overlap.certain:
        ours, theirs = _pairs(overlap)
        message = _(
            "The holdout, {file}, overlaps the original: about {rows} of it are in both, such as {place}, "
            "which is {other} of {original}. Give real people that the generator never saw, or no holdout."
        )
        shown = {"place": "", "other": ""}
        for row, source in zip(ours[:1] - tables.holdout[0], theirs[:1], strict=True):
            shown = {"place": tables.held.origin.place(row), "other": tables.original.origin.place(source)}
        rows = row_count(max(len(ours), round(overlap.estimate.share * tables.held.rows)))
        names = {"file": tables.held.origin.name, "original": tables.original.origin.name}
        raise InputError(message.format(rows=rows, **shown, **names))


def check_holdout_unseen(audit_input: AuditInput, cancel: TaskContext) -> None:
    """Refuses a holdout that the table copies: its people are real too, and would pass for chance."""
    if audit_input.holdout is None:
        return
    tables = compare_tables(replace(audit_input, holdout=None), audit_input.holdout, cancel)
    rows, control = (
        each.take(spread(len(each), _SMALLEST_SAMPLE)) for each in (tables.synthetic, tables.real)
    )
    if find_copies(tables, rows, control, cancel).certain:
        message = _(
            "{file} copies real people of the holdout, {holdout}, so the generator saw them. Check that the "
            "original and the holdout are not swapped, and give as the original every row that it saw."
        )
        raise InputError(message.format(file=tables.file.origin.name, holdout=tables.original.origin.name))


def copy_findings(tables: ComparedTables, cancel: TaskContext) -> Iterator[Finding]:
    control = (
        tables.holdout if len(tables.holdout) >= _ENOUGH_HELD else np.append(tables.real, tables.holdout)
    )
    copies = find_copies(tables, tables.synthetic, control, cancel)
    estimate, (ours, theirs) = copies.estimate, _pairs(copies)
    share, interval = estimate.share, [estimate.low, estimate.high]
    least = len(copies.lone) / len(copies.rows)
    if copies.exact_beyond_chance:
        least = max(least, len(copies.exact) / tables.file.rows - copies.exact_by_chance)
    share, *interval = (max(figure, least) for figure in (share, *interval))
    notices = []
    if len(copies.rows) < tables.file.rows:
        message = _("Near copies were sought among {rows} drawn at random, and exact copies among all.")
        notices.append(Notice(message.format(rows=row_count(len(copies.rows)))))
    unsure = not copies.beyond_chance and estimate.high * estimate.contrast > _MOST_UNSEEN
    unalarming = Grade.MEASURED if unsure or estimate.low or not estimate.contrast else Grade.NOTHING_FOUND
    yield Finding(
        "copies",
        _("Copies of real rows"),
        Threat.SINGLING_OUT,
        Grade.IDENTIFIED if copies.beyond_chance else unalarming,
        " ".join(_sentences(copies, tables.file.rows, share, interval)),
        rate=share,
        rows=np.sort(ours) - len(tables.real) if copies.beyond_chance else None,
        figures={
            "copied_share": share,
            "copied_share_interval": interval,
            "exact_copies": len(copies.exact),
            "exact_copies_by_chance": round(copies.exact_by_chance * tables.file.rows, 1),
        },
        listings=[_side_by_side(tables, ours, theirs)] if copies.beyond_chance else [],
        method=" ".join([_METHOD, chance_method(tables)]),
        notices=notices,
    )
    if unsure:
        message = _("There are too few rows to rule out copies: up to {high} of them may be copied.")
        yield Finding(
            NOT_EXAMINED,
            _("Too few rows to judge"),
            Threat.SINGLING_OUT,
            Grade.NOT_TESTED,
            message.format(high=percent(estimate.high)),
            notices=[Notice(message.format(high=percent(estimate.high)), Severity.WARNING)],
        )


_METHOD = _(
    "Each row was compared with every real row. A copy is much nearer to one real person than to the next. "
    "The share is estimated from how often that happens, beyond what chance gives, and has a 95 % interval. "
    "A few copies are reported if each is nearer than chance brings any row. "
    "A copy that was changed until it is as near to other people is not counted."
)


def chance_method(tables: ComparedTables) -> str:
    if tables.held:
        message = _("Chance was measured on the people of {file}, whom the generator never saw.")
        return message.format(file=tables.held.origin.name)
    return _("With no holdout, chance was measured between the real people themselves.")


def _sentences(copies: Copies, rows: int, share: float, interval: list[float]) -> Iterator[str]:
    if len(copies.lone) and not copies.exact_beyond_chance:
        message = _("{rows} are near copies of real people who are like nobody else.")
        yield message.format(rows=row_count(len(copies.lone)))
        return
    if copies.beyond_chance:
        message = _("About {share} of the rows are copies of real people's rows (between {low} and {high}).")
    elif not copies.estimate.contrast:
        message = _("Nearly every real row is like several others, so a copy could not be told from chance.")
    elif copies.estimate.low:
        message = _(
            "The copied share is {share} ({low} to {high}), too little to tell from the method's error."
        )
    else:
        message = _("No copying is shown beyond chance: the copied share is {share} ({low} to {high}).")
    yield message.format(share=percent(share), low=percent(interval[0]), high=percent(interval[1]))
    if count := len(copies.exact):
        message = ngettext(
            "{count} row equals one person's exactly, where chance gives {chance}.",
            "{count} rows each equal one person's exactly, where chance gives {chance}.",
            count,
        )
        expected = round(copies.exact_by_chance * rows)
        yield message.format(count=number(count), chance=number(expected))
    elif copies.beyond_chance:
        yield _("None is exact: their values were changed a little.")


def _equal_to_one(tables: ComparedTables, rows: Codes) -> Flags:
    """Whether each row equals that of exactly one real person, other than its own."""
    groups, people = tables.exact.take(tables.real), tables.rows.people.take(tables.real)
    holders = np.bincount(
        np.unique(groups * len(people) + people) // len(people), minlength=len(tables.exact)
    )
    return np.asarray(holders.take(tables.exact.take(rows)) - (rows < len(tables.real)) == 1)


def _pairs(copies: Copies) -> tuple[Codes, Codes]:
    """The rows that are more likely copies than not, the plainest first, and the real row behind each."""
    near, likely = copies.nearest, copies.estimate.probabilities
    order = np.lexsort((near.first - near.second, -likely.round(1)))
    order = order[(near.first < near.second).take(order)]
    order = order[: max(1, np.count_nonzero(likely.take(order) > 0.5))]
    order = order if copies.estimate.beyond_chance else copies.lone
    ours, theirs = copies.rows.take(order), near.rows.take(order)
    if not copies.exact_beyond_chance:
        return ours, theirs
    inexact = ~np.isin(ours, copies.exact)
    return np.append(copies.exact, ours[inexact]), np.append(copies.exact_sources, theirs[inexact])


def _side_by_side(tables: ComparedTables, ours: Codes, theirs: Codes) -> TableBlock:
    names, shown = [column.name for column in tables.columns], ours[: MOST_LINES // 2] - len(tables.real)
    real = namesakes(names, tables.original)
    lines = []
    for row, source in zip(shown.tolist(), theirs.tolist(), strict=False):
        place = _("Synthetic, {place}").format(place=tables.file.origin.place(row))
        lines.append([place, *(tables.file.column(name).text(row) for name in names)])
        place = _("Real, {place}").format(place=tables.original.origin.place(source))
        lines.append([place, *(real[name].text(source) for name in names)])
    return TableBlock(
        _("Each likely copy, and the real row under it"),
        [_("Row"), *names],
        lines,
        lambda line: shown[line // 2 : line // 2 + 1],
        2 * len(ours),
        marks={line: Mark.BAND for line in range(len(lines)) if line // 2 % 2},
    )
