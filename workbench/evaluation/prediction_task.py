"""The prediction task: its target and features, and the rows for training, testing and attacks."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, ngettext, number, percent, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes
from workbench.data.values.typed_column import TypedColumn
from workbench.evaluation.train_test_split import HELD_OUT, hold_out
from workbench.privacy.roles import Role
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.settings import Settings

# The class of a row whose target is missing or hidden.
UNKNOWN = -1
MOST_CLASSES = MOST_GROUPS = 50
FEWEST_ROWS, FEWEST_IN_CLASS = 100, 10
# More rows than these take longer and tell little more.
MOST_LEARNT, _MOST_PROBED = 100_000, 50_000


@dataclass(frozen=True, eq=False)
class PredictionTask:
    """Its arrays of rows hold row numbers of the original table."""

    target: TypedColumn
    # The target's class in every row.
    truth: Codes
    features: dict[str, TypedColumn]
    group: TypedColumn | None
    people: Codes | None
    # Each variant of the table is made from these rows alone.
    train: Codes
    # The training rows that a model is fitted on: those with a target, up to MOST_LEARNT.
    fit_rows: Codes
    # Half of `fit_rows` are attacked as members. The baseline's model is fitted on the other half.
    members: Codes
    reference_rows: Codes
    test: Codes
    notices: tuple[Notice, ...]

    @cached_property
    def probes(self) -> Codes:
        """The rows that a model is asked about: the members, then the held-out rows."""
        return np.concatenate([self.members, self.test])

    @property
    def classes(self) -> list[str]:
        return self.target.present

    @property
    def positive_class(self) -> int:
        """The class whose rates are shown by group: of two the rarer, and of more the second commonest."""
        return int(np.argsort(-self.target.counts[: len(self.classes)], kind="stable")[1])

    @property
    def group_names(self) -> list[str]:
        return [value or _("(missing)") for value in self.group.values] if self.group else []

    def people_of(self, rows: Codes) -> Codes | None:
        return None if self.people is None else self.people[rows]


def make_task(prepared: PreparedTable, settings: Settings, cancel: TaskContext) -> PredictionTask:
    target, group = _target(prepared, settings), _group(prepared, settings)
    names = [name for name in prepared.table.names if _is_released(settings, name) and name != target.name]
    columns = (prepared.column(settings, name) for name in cancel.between(names))
    features = {column.name: column for column in columns if column.present}
    if not features:
        message = _("No released column but {name} holds values, so there is nothing to predict it from.")
        raise InputError(message.format(name=quoted(target.name)))
    truth = np.where(target.codes == len(target.present), UNKNOWN, target.codes.astype(np.intp))
    people = _people(prepared, settings)
    cancel.check()
    train, held = hold_out(truth, people)
    known, tested = train[truth[train] != UNKNOWN], held[truth[held] != UNKNOWN]
    learnt, test = subsample(known, MOST_LEARNT), subsample(tested, _MOST_PROBED)
    halves = hold_out(truth[learnt], None if people is None else people[learnt], 0.5, seed=1)
    if not all(len(np.unique(truth[rows])) > 1 for rows in (test, *(learnt[half] for half in halves))):
        message = _("Too few people have a second value of {name} to both learn and test it. Choose another.")
        raise InputError(message.format(name=quoted(target.name)))
    notices = [*_missing_notice(target), *_repeat_warning(prepared, settings)]
    if len(learnt) < len(known):
        message = _("To save time, the models learn from {learnt} rows at most, and are tested on {tested}.")
        notices.append(Notice(message.format(learnt=number(len(learnt)), tested=number(len(test)))))
    members, reference_rows = learnt[halves.train], learnt[halves.test]
    return PredictionTask(
        target, truth, features, group, people, train, learnt, members, reference_rows, test, tuple(notices)
    )


def subsample(rows: Codes, most: int) -> Codes:
    """At most `most` of the rows, drawn with a fixed seed."""
    return rows if len(rows) <= most else np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def suggested_target(prepared: PreparedTable, settings: Settings) -> str | None:
    """A sensitive column that a model can learn, or None.

    The best has few values, few gaps, and an outcome that is rare, since a release loses that first.
    """
    usable = []
    for name in settings.columns_with_role(Role.SENSITIVE, prepared.table.names):
        if len(prepared.table.column(name).values) <= MOST_CLASSES:
            with suppress(InputError):
                usable.append(_target(prepared, settings.with_prediction(target=name)))
    usable = [column for column in usable if column.name != settings.prediction.group]

    def rank(column: TypedColumn) -> tuple[bool, int, int]:
        counts = column.counts[: len(column.present)]
        thin = counts.min() < FEWEST_ROWS or counts.sum() < 0.9 * prepared.table.rows
        return bool(thin), len(counts), int(counts.min())

    best = min(usable, key=rank, default=None)
    return best.name if best else None


def _is_released(settings: Settings, name: str) -> bool:
    """The column that tells people apart identifies them, whatever its role."""
    return settings.column(name).shows_values and name != settings.person


def _target(prepared: PreparedTable, settings: Settings) -> TypedColumn:
    if (name := settings.prediction.target) is None:
        raise InputError(_("Choose a column to predict (on the command line: --target COL)."))
    where = prepared.table.column(name).where
    if not _is_released(settings, name):
        message = _(
            "{where}: its values are not released, so no recipient could learn to predict them. "
            "Choose a quasi-identifying, sensitive or insensitive column."
        )
        raise InputError(message.format(where=where))
    column = prepared.column(settings, name)
    counts = column.counts[: len(column.present)]
    if len(counts) < 2:
        message = _("{where}: it has one value or none, so there is nothing to predict. Choose another.")
    elif len(counts) > MOST_CLASSES:
        message = _(
            "{where}: it has {values} different values, and a model here tells at most {most} apart. "
            "Choose a column of a few categories, or group these values in the data."
        )
    elif counts.sum() < FEWEST_ROWS:
        message = _(
            "{where}: only {rows} rows have a value. With fewer than {fewest}, the figures would be chance."
        )
    elif np.sort(counts)[-2] < FEWEST_IN_CLASS:
        message = _("{where}: to be learnt, two of its values need {few} rows each. Choose another column.")
    else:
        return column
    figures = {"values": number(len(counts)), "rows": number(int(counts.sum()))}
    limits = {"most": MOST_CLASSES, "fewest": FEWEST_ROWS, "few": FEWEST_IN_CLASS}
    raise InputError(message.format(where=where, **figures, **limits))


def _group(prepared: PreparedTable, settings: Settings) -> TypedColumn | None:
    """The column of groups. It is read from the original rows, so it need not be released."""
    if (name := settings.prediction.group) is None:
        return None
    column = prepared.column(settings, name)
    if name == settings.prediction.target:
        message = _("{where}: it is the column to predict. Choose another as the group to watch.")
    elif name == settings.person or settings.column(name).role is Role.IDENTIFIER:
        message = _("{where}: it identifies people, so it makes no groups. Choose another group to watch.")
    elif column.distinct > MOST_GROUPS:
        message = _(
            "{where}: its {values} values make too many groups to compare. Choose one with {most} at most."
        )
    else:
        return column
    raise InputError(message.format(where=column.where, values=number(column.distinct), most=MOST_GROUPS))


def _people(prepared: PreparedTable, settings: Settings) -> Codes | None:
    """Each row's person. A row that belongs to nobody counts as a person of its own."""
    if (people := prepared.people(settings)) is None:
        return None
    person, count = people.of_row, people.count
    return np.where(person == count, count + np.arange(len(person)), person)


def _missing_notice(target: TypedColumn) -> Iterator[Notice]:
    if rows := int(target.counts[len(target.present) :].sum()):
        message = ngettext(
            "{count} row has no value of {name}. No model learns from it or is tested on it.",
            "{count} rows have no value of {name}. No model learns from them or is tested on them.",
            rows,
        )
        yield Notice(message.format(count=number(rows), name=quoted(target.name)))


def _repeat_warning(prepared: PreparedTable, settings: Settings) -> Iterator[Notice]:
    identifiers = settings.columns_with_role(Role.IDENTIFIER, prepared.table.names)
    # One identifier that never repeats shows that each row is another person.
    if not settings.person and identifiers and all(prepared.table.column(n).repeats for n in identifiers):
        message = _(
            "Values of {name} repeat, so one person may be among both the training rows and the {share} "
            "held out. That flatters accuracy and hides leaks. Name the column that tells people apart."
        )
        yield Notice(message.format(name=quoted(identifiers[0]), share=percent(HELD_OUT)), Severity.WARNING)
