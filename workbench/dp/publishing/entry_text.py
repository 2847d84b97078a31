"""Titles, tables and remarks for a ledger's entries. Showing an entry again costs nothing."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from workbench.core.errors import InputError
from workbench.core.i18n import language
from workbench.core.i18n.translation import _, in_english, listing, ngettext, number, quoted
from workbench.dp.ledger.account import EntryKind, LedgerEntry
from workbench.dp.privacy_unit import ColumnUnit
from workbench.dp.publishing.answers import Predictions, PublishedAnswer, query_of
from workbench.dp.publishing.published_prompt import PublishedPrompt, prompt_title
from workbench.dp.publishing.randomised_response import RandomisedResponses
from workbench.project.settings.query import Query, Statistic

TabularAnswer = PublishedAnswer | RandomisedResponses | Predictions | PublishedPrompt


def answer_of(entry: LedgerEntry) -> TabularAnswer | None:
    """The entry's answer as a table. None for the kinds of entry that have no table to show."""
    if entry.kind is EntryKind.QUERY:
        return PublishedAnswer.of(entry)
    if entry.kind is EntryKind.PREDICTIONS:
        return Predictions.of(entry)
    if entry.kind is EntryKind.PROMPT:
        return PublishedPrompt.of(entry)
    return RandomisedResponses.of(entry) if entry.kind is EntryKind.RESPONSES else None


def answered(entries: Iterable[LedgerEntry]) -> list[tuple[LedgerEntry, TabularAnswer]]:
    return [(entry, answer) for entry in entries if (answer := answer_of(entry))]


def guarantee(entry: LedgerEntry) -> str:
    if entry.unit is None:
        return ""
    if isinstance(entry.unit, ColumnUnit):
        message = _(
            "Only the target {name} is protected, at {cost} for {unit}. The other columns, and who is in "
            "the table, are not protected at all."
        )
        return message.format(
            name=quoted(entry.unit.only), cost=entry.amount.describe(), unit=entry.unit.describe()
        )
    message = _("Differentially private at {cost} for {unit}.")
    return message.format(cost=entry.amount.describe(), unit=entry.unit.describe())


def remarks(entry: LedgerEntry, answer: TabularAnswer) -> list[str]:
    """How the answer was made, and what its error does not cover."""
    people = entry.unit is not None and entry.unit.person is not None
    if isinstance(answer, RandomisedResponses):
        said = [answer.correction()]
        if people:
            said.append(
                _("Everybody gives as many responses; those for rows that they lack start as missing.")
            )
    elif isinstance(answer, Predictions):
        said = [_("Models that stay private voted on each row. A lead below the error may be noise alone.")]
    elif isinstance(answer, PublishedPrompt):
        said = answer.remarks()
    else:
        said = [_("Noise: {method}.").format(method=answer.method.describe())]
        if answer.query.thresholded:
            said.append(_("Rare values do not show, and a count near the threshold is likelier too high."))
        if answer.query.statistic is Statistic.MEDIAN:
            said.append(_("The error was drawn privately too, and holds at least 95 % of the time."))
        said += _too_few(answer)
    if people:
        said.append(_("A person's further rows, and rows that name nobody, are not counted."))
    return said


def _too_few(answer: PublishedAnswer) -> list[str]:
    if not (figures := answer.uninformative()):
        return []
    if answer.query.group_by is None:
        return [_("Do not use this figure: its margin is as wide as the bounds. It may rest on no row.")]
    message = ngettext(
        "Do not use the figure for {groups}: its margin is as wide as the bounds. It may rest on no row.",
        "Do not use the figures for {groups}: their margins are as wide as the bounds. They may rest "
        "on no row.",
        len(figures),
    )
    return [message.format(groups=listing(quoted(answer.place(figure)[0]) for figure in figures))]


def entry_summary(entry: LedgerEntry) -> dict[str, Any]:
    answer = answer_of(entry)
    return {
        "entry": entry.number,
        "time": entry.time,
        "kind": entry.kind,
        "description": entry.description,
        "epsilon": float(entry.amount.epsilon),
        "delta": float(entry.amount.delta),
        "unit": entry.unit and entry.unit.summary(),
        **(answer.summary() if answer else {}),
    }


def title_of(entry: LedgerEntry) -> str:
    """An entry's description in the user's language. The ledger stores it in English."""
    if language.current() == language.ENGLISH:
        return entry.description
    # An entry that a later version wrote, and that cannot be read, keeps its English description.
    with suppress(InputError, LookupError, TypeError):
        match entry.kind:
            case EntryKind.QUERY:
                return PublishedAnswer.of(entry).query.describe()
            case EntryKind.RESPONSES:
                return RandomisedResponses.of(entry).describe()
            case EntryKind.SYNTHETIC:
                names = listing((quoted(column["name"]) for column in entry.answer["columns"]), 12)
                return _("Synthetic rows of {names}").format(names=names)
            case EntryKind.PARTNERS:
                return partners_title(query_of(entry))
            case EntryKind.MODEL:
                columns = [column["name"] for column in entry.answer["columns"]]
                return model_title(entry.answer["method"], entry.answer["target"], columns)
            case EntryKind.PREDICTIONS:
                return predictions_title(entry.answer["target"], len(entry.answer["votes"]))
            case EntryKind.PROMPT:
                return prompt_title(entry.answer["text"], entry.answer["target"])
    with in_english():
        stored = _notes()
    return dict(zip(stored, _notes(), strict=True)).get(entry.description, entry.description)


def partners_title(query: Query) -> str:
    return _("Part of a total with partners: {question}").format(question=query.describe())


def model_title(method: str, target: str, columns: Iterable[str]) -> str:
    message = _("Model of {target} from {names} (method: {method})")
    return message.format(target=quoted(target), names=listing(map(quoted, columns), 12), method=method)


def predictions_title(target: str, count: int) -> str:
    message = ngettext("{count} prediction of {target}", "{count} predictions of {target}", count)
    return message.format(count=number(count), target=quoted(target))


def _notes() -> tuple[str, ...]:
    return (
        _("Budget set"),
        _("Budget lowered"),
        _("Budget raised"),
        _("Spent from a later copy of this ledger"),
    )
