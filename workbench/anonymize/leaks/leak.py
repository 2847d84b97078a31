"""What a leak, its check and its repair are, and how the checks are run over a release."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from workbench.anonymize.earlier.comparison import EarlierReleases
from workbench.core.i18n.translation import _, ngettext, number, one_line, percent, quoted
from workbench.core.notices import Fix, Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.data.values.typed_column import TypedColumn
from workbench.hierarchy.hierarchy import Flat
from workbench.privacy.equivalence_classes import ValueDistribution
from workbench.privacy.roles import Role
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.acceptance import Acceptance, Doubt
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.recipient import in_users_language
from workbench.project.settings.settings import Settings
from workbench.transforms.transform import ResultRows

if TYPE_CHECKING:
    from workbench.anonymize.result import AnonymizationResult


@dataclass(frozen=True, eq=False)
class Repair:
    """A change to the settings. `action` says in a sentence what it does."""

    action: str
    apply: Callable[[Settings], Settings]
    # A function, since only a repair that is shown needs its cost worked out.
    work_out_cost: Callable[[], str] = str
    # Whether it adds a standing rule, which changes nothing in a result that does not have the leak.
    is_rule: bool = False
    # Does the long work that `apply` needs, where it can be cancelled. `apply` is then quick.
    prepare: Callable[[TaskContext], object] = lambda _cancel: None

    @cached_property
    def cost(self) -> str:
        return self.work_out_cost()

    @property
    def sentence(self) -> str:
        return f"{self.action} {self.cost}".strip()


@dataclass(frozen=True, eq=False)
class Leak:
    kind: LeakKind
    # None for a leak of the whole table.
    column: str | None
    # The rows of the input that it concerns.
    rows: Codes = field(repr=False)
    sentence: str
    # None where only the user can say what is right. The sentence then ends in a question.
    repair: Repair | None = None
    answers: tuple[Fix, ...] = ()
    # How to answer the question in the project file or on the command line.
    advice: str = ""
    doubt: Doubt | None = None
    acceptance: Acceptance | None = None
    # The share of the released people that it concerns, for a leak that is measured by one.
    rate: float | None = None
    # In a linked project: the table that it is in.
    table: str | None = None

    @property
    def title(self) -> str:
        return check_for(self.kind).title

    @property
    def reason(self) -> str | None:
        """The user's reason for accepting the leak, or None if it is open."""
        return in_users_language(self.acceptance.reason) if self.acceptance else None

    @property
    def accepted(self) -> bool:
        return self.reason is not None

    @property
    def full_sentence(self) -> str:
        """The sentence with its advice, for the command line, which has no buttons for the answers."""
        return f"{self.sentence} {self.advice}".strip()

    def notice(self) -> Notice:
        if self.reason is None:
            return Notice(self.full_sentence, Severity.ERROR)
        accepted = _("This leak is accepted: {reason}").format(reason=one_line(self.reason))
        return Notice(f"{self.sentence} {accepted}", Severity.WARNING)

    def summary(self) -> dict[str, Any]:
        return {
            "leak": self.kind.value,
            "column": self.column,
            "rows": len(self.rows),
            "accepted": self.accepted,
            "reason": self.reason,
            "sentence": self.full_sentence,
            **({} if self.table is None else {"table": self.table}),
            **({} if self.rate is None else {"rate": self.rate}),
        }


@dataclass(frozen=True, eq=False, repr=False)
class ReleasedRows:
    """A result or an audited file, as the leak checks see it. Its columns span all the input rows."""

    prepared: PreparedColumns
    settings: Settings
    rows: ResultRows
    # Each quasi-identifier's text, with a row for each class.
    labels: Mapping[str, Column]
    # The quasi-identifiers that show one label in every row.
    hidden: frozenset[str]
    # The columns that are released without being generalised: the sensitive and the insensitive ones.
    carried: Mapping[str, Column]
    # The sensitive columns, with their values as the privacy models count them.
    sensitive: Mapping[str, TypedColumn]
    # For each sensitive column, how often each of its values occurs in each class.
    spreads: Mapping[str, ValueDistribution]
    # Takes a quasi-identifier's name and a division of its values into parts, such as ages into minors and
    # adults. Flags the classes whose label already tells the part, as [30, 40) does and [10, 20) does not.
    # None for an audited file, which no longer holds the exact values.
    decided: Callable[[str, Codes], Flags] | None = None
    # The exports that count as sent. None if there are none, and for an audited file.
    earlier: EarlierReleases | None = None
    # None for an audited file.
    result: "AnonymizationResult | None" = None


@dataclass(frozen=True)
class LeakCheck:
    """What a leak's module provides, as its `CHECK`."""

    # The leak's name in the window and in reports.
    title: str
    find: Callable[[ReleasedRows, TaskContext], Iterable[Leak]]
    # The repairs that a new project needs, whatever its thresholds turn out to be.
    prevent: Callable[[PreparedColumns, Settings, TaskContext], Iterable[Repair]] = lambda *_given: ()
    # For a column that `drop_repair` dropped: the words in a report, and the comment in a new project.
    left_out: str = _("not released")
    left_out_comment: str = ""


def check_for(kind: LeakKind) -> LeakCheck:
    """Imported by name, since `LeakKind` is in a lower layer, where project files are read."""
    check: LeakCheck = import_module(f"{__package__}.{kind}").CHECK
    return check


def drop_repair(name: str, kind: LeakKind, role: Role | None) -> Repair:
    def apply(settings: Settings) -> Settings:
        # A hierarchy made by hand would keep an identifier's values in the project.
        hierarchy = Flat() if role is Role.IDENTIFIER else settings.column(name).hierarchy
        return settings.with_columns([name], role=role, dropped_for=kind, hierarchy=hierarchy, transforms=())

    return Repair(
        _("Leave {name} out.").format(name=quoted(name)), apply, lambda: _("The release loses that column.")
    )


def suppression_cost(released: ReleasedRows, failing: Flags) -> str:
    """Words the cost of a repair that forbids the classes which hold the `failing` rows."""
    total, count = len(failing), int(failing.sum())
    suppressed = total - int(released.rows.kept.sum())
    if suppressed + count <= min(released.settings.privacy.suppression_limit(total), total - 1):
        message = ngettext(
            "That costs no more than suppressing {count} row ({share}).",
            "That costs no more than suppressing {count} rows ({share}).",
            count,
        )
    else:
        message = _(
            "Those classes hold {share} of the rows, too many to suppress, so the groups will be wider."
        )
    return message.format(count=number(count), share=percent(count / total))


def find_leaks(released: ReleasedRows, cancel: TaskContext = NEVER) -> tuple[Leak, ...]:
    found = (leak for kind in LeakKind for leak in cancel.between(check_for(kind).find(released, cancel)))
    acceptance = released.settings.acceptance
    return tuple(replace(leak, acceptance=acceptance(leak.kind, leak.column, leak.doubt)) for leak in found)


def open_leaks(leaks: Iterable[Leak]) -> list[Leak]:
    """The leaks that are not accepted, and so stop an export."""
    return [leak for leak in leaks if not leak.accepted]
