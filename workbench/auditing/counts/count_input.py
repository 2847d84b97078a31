"""A table of counts under audit. Its classes are its cells, and their sizes are people, not lines."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.auditing.audit_input import Attack, AuditInput
from workbench.auditing.counts.cells import CellKind
from workbench.auditing.counts.columns import SetCounts, sort_columns, suggest_counts
from workbench.auditing.counts.layout import Cells, lay_out
from workbench.auditing.counts.recovery import Recovery, recover
from workbench.auditing.counts.shared_values import Breakdown, breakdowns
from workbench.auditing.counts.totals import Totals, find_totals
from workbench.auditing.finding import Threat
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, ngettext, number, percent, quoted
from workbench.core.notices import Fix, InputWarning, Notice, RecordDoubt, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.privacy.earth_movers_distance import GroundDistance
from workbench.privacy.equivalence_classes import SUPPRESSED, EquivalenceClasses
from workbench.privacy.figures import PrivacyFigures, SensitiveFigures
from workbench.privacy.model import TOLERANCE
from workbench.project.settings.audit import AuditSettings, AuditThresholds

# What is called a small cell where no threshold was chosen.
_USUAL_K = 5


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CountInput(AuditInput):
    cells: Cells
    totals: Totals
    recovery: Recovery
    # Whether the audit found the columns of counts itself.
    guessed: bool = False

    def __post_init__(self) -> None:
        """The labels divide the people whatever their roles, so no quasi-identifier is needed."""

    @property
    def attacks(self) -> Sequence[Attack]:
        from workbench.auditing.counts.findings import COUNT_ATTACKS

        return COUNT_ATTACKS

    @property
    def counts_people(self) -> bool:
        return True

    @property
    def of_table(self) -> None:
        return None

    @property
    def k(self) -> int:
        return small_below(self.settings)

    @cached_property
    def inner(self) -> Flags:
        """The cells that are no total, in which nobody is counted twice."""
        are_totals = [flags.take(axis.codes) for axis, flags in self.totals.labels.items()]
        return np.asarray(~np.any(are_totals, axis=0))

    @cached_property
    def known(self) -> Codes:
        """The cells that certainly hold somebody, and whose count is shown or given back."""
        told = self.cells.shown | self.recovery.given_back
        return np.flatnonzero(told & (self.recovery.low > 0))

    @cached_property
    def people_counted(self) -> int:
        """At least this many: a total holds the people of its suppressed cells too."""
        return int(max(self.recovery.low[self.inner].sum(), self.recovery.low.max()))

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        return list(breakdowns(self.cells, self.totals, self.recovery, self.inner, self.settings))

    @cached_property
    def _class_cells(self) -> Codes:
        """The inner cells, and any total that is smaller than them all."""
        sizes, inner = self.recovery.high.take(self.known), self.inner.take(self.known)
        return np.asarray(self.known[inner | (sizes < sizes[inner].min(initial=math.inf))])

    @cached_property
    def classes(self) -> EquivalenceClasses:
        return EquivalenceClasses(self.recovery.high.take(self._class_cells).astype(np.int64), {})

    @cached_property
    def members(self) -> Codes:
        return self.cells.lines.take(self._class_cells // self.cells.width)

    @cached_property
    def class_of_row(self) -> Codes:
        """The smallest cell of each line."""
        order, found = np.argsort(-self.classes.sizes, kind="stable"), np.full(self.table.rows, SUPPRESSED)
        found[self.members.take(order)] = order
        return found

    @cached_property
    def suppressed(self) -> EquivalenceClasses:
        return EquivalenceClasses(np.zeros(0, np.int64), {})

    @cached_property
    def figures(self) -> PrivacyFigures:
        named = (each for each in self.breakdowns if each.axis.name in self.settings.sensitive)
        sensitive = {each.axis.name: SensitiveFigures.of(each.spread, GroundDistance()) for each in named}
        return PrivacyFigures(self.classes.sizes, self.classes.sizes, sensitive)

    @property
    def own_figures(self) -> Mapping[str, Any]:
        return {
            "count_columns": list(self.cells.across.labels),
            "people": self.people_counted,
            "suppressed": int((self.cells.kinds == CellKind.SUPPRESSED).sum()),
        }

    @property
    def figure_labels(self) -> Mapping[str, str]:
        return {
            "rows": _("Lines"),
            "suppressed": _("Suppressed cells"),
            "classes": _("Cells with people in them"),
            "uniques": _("Cells of one person"),
            "k": _("k: people in the smallest cell"),
        }

    @property
    def short_answers(self) -> Mapping[Threat, str]:
        k = self.figures.k
        smallest = ngettext("The smallest cell has {k} person.", "The smallest cell has {k} people.", k)
        marks = _("No cell is suppressed.")
        if not self.cells.shown.all():
            marks = _("Suppressed cells: {count}. Given back: {found}.").format(
                count=number(self.own_figures["suppressed"]),
                found=number(int(self.recovery.given_back.sum())),
            )
        sharing = sum(
            having[others == 0].sum() for _c, having, others in (b.sharing() for b in self.breakdowns)
        )
        shared = _("{share} of people are in a group that gives a sensitive value away.")
        shared = shared.format(share=percent(min(sharing / self.people_counted, 1)))
        if not sharing:
            shared = _("No group gives a sensitive value away.")
        return {
            Threat.SINGLING_OUT: smallest.format(k=number(k)),
            Threat.LINKABILITY: marks,
            Threat.INFERENCE: shared if self.breakdowns else _("No column was named as sensitive."),
        }

    def own_notices(self) -> Iterator[Notice]:
        # Headings such as years, and a line of totals, are in place in a table of counts.
        yield from (
            notice for notice in self.table.notices if not isinstance(notice, RecordDoubt | InputWarning)
        )
        if self.guessed:
            message = _(
                "The table seems to hold counts, in {names}, so people were counted and not lines. If each "
                "row is one person's, say so (--no-count)."
            )
            yield Notice(
                message.format(names=_names(self.settings.count)), Severity.WARNING, (_rows_are_people(),)
            )
        if self.totals.denominator:
            message = _("{name} was taken to count everybody on its line, since no other count exceeds it.")
            yield Notice(message.format(name=quoted(self.totals.denominator)))
        if further := [name for name in self.cells.across.labels if name not in self.settings.count]:
            message = _("Also read as counts: {names}. If one holds labels, make it a quasi-identifier.")
            yield Notice(message.format(names=_names(further)))
        if self.outside or self.population or self.earlier or self.settings.known or self.settings.ruled_out:
            message = _(
                "A table of counts is judged alone: the attacker's files and knowledge were not used."
            )
            yield Notice(message, Severity.WARNING)


def small_below(settings: AuditSettings, otherwise: int = _USUAL_K) -> int:
    asked = settings.thresholds
    by_risk = math.ceil(1 / asked.max_risk - TOLERANCE) if asked.max_risk else 0
    return max(asked.k or 0, by_risk) or otherwise


def by_counts(audit_input: AuditInput, cancel: TaskContext) -> AuditInput:
    """The input as a table of counts, if it is said to be one, or looks like one and is worse as one.

    So a wrong guess can fail a file of people, and says how to undo that, but it can never pass one.
    """
    settings = audit_input.settings
    if settings.count and audit_input.original:
        raise InputError(_("A table of counts cannot be compared with an original. Give one or the other."))
    if type(audit_input) is not AuditInput or audit_input.ours or audit_input.original:
        return audit_input
    if settings.count:
        return _read(audit_input, settings, cancel)
    if not (guess := suggest_counts(audit_input.table, settings)):
        return audit_input
    settings = SetCounts(guess).applied_to(settings)
    # On a mere hint, a file that fails by its lines anyway keeps the fuller audit of rows.
    asked = settings.thresholds != AuditThresholds()
    may_pass = audit_input.figures.k >= small_below(settings, otherwise=1 if asked else _USUAL_K)
    if may_pass or suggest_counts(audit_input.table, audit_input.settings, sure=True):
        try:
            counted = replace(_read(audit_input, settings, cancel), guessed=True)
        except InputError as error:
            message = _("The table seems to hold counts. If each row is one person's, say so (--no-count).")
            raise InputError(f"{error} {message}", _rows_are_people()) from error
        recovery = counted.recovery
        gives_away = recovery.given_back.any() or recovery.unsolved.any() or recovery.remainders
        if gives_away or counted.figures.k < max(counted.k, audit_input.figures.k):
            return counted
    message = _(
        "There may be counts in {names}, but lines were counted. To count people, use the role count "
        "(--count)."
    )
    notice = Notice(
        message.format(names=_names(guess)), Severity.WARNING, (Fix(_("Count people"), SetCounts(guess)),)
    )
    return replace(audit_input, notices=(notice,))


def _read(audit_input: AuditInput, settings: AuditSettings, cancel: TaskContext) -> CountInput:
    table = audit_input.table
    cells = lay_out(table, sort_columns(table, settings), settings, audit_input.contents(cancel))
    found = find_totals(cells, small_below(settings), cancel)
    given: dict[str, Any] = {
        field.name: getattr(audit_input, field.name) for field in fields(AuditInput) if field.init
    }
    given["settings"] = settings
    recovery = recover(cells, found, small_below(settings), cancel)
    counted = CountInput(**given, cells=cells, totals=found, recovery=recovery)
    if not len(counted.known):
        message = _("{file}: no count above 0 is shown in {names}, so there is nothing to measure.")
        raise InputError(message.format(file=table.origin.name, names=_names(cells.across.labels)))
    return counted


def _rows_are_people() -> Fix:
    return Fix(_("Each row is one person's"), SetCounts(()))


def _names(names: Sequence[str]) -> str:
    return listing(map(quoted, names))
