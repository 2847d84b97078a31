"""What to do about each of the three questions, and whether doing it was found to be enough."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.decision.answers import threats_of
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.by_hand import BEYOND_REPAIR, TABLE_ALONE, removal, steps_by_hand
from workbench.auditing.decision.concerns import DIVERSITY, GROUP_SIZE, Concern
from workbench.auditing.decision.remedies import ON_GROUPS
from workbench.auditing.decision.repair import Trial, best_trial
from workbench.auditing.finding import NOT_EXAMINED, TEXT_INFERENCE, Threat
from workbench.core.errors import InputError, UnmetError
from workbench.core.files.atomic import check_target
from workbench.core.i18n.translation import _, clauses, joined, listing, ngettext, number, percent, quoted
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.table import compact
from workbench.project.file.loading import is_project
from workbench.project.file.saving import save_project
from workbench.project.settings.settings import Settings
from workbench.transforms.blanking import Blanking
from workbench.transforms.rescaling import Rescaling
from workbench.transforms.transform import Transform

_UNTRIED = _("These changes could not be tried here. Audit the new file when it comes.")
_COARSEN = _("Coarsen {name}: {how}.")
_MOST_TOLD_APART, _MOST_LISTED = 2, 30
# The concerns that are about a column's own values or the rest of the file, and not about the groups.
_ON_COLUMNS = frozenset(
    ("identifiers", "shared_columns", "hashed_pseudonyms", "linked_rows", "safe_harbor", "leaks")
)


@dataclass(frozen=True)
class Step:
    sentence: str
    # The questions whose answers it bears on.
    threats: frozenset[Threat]


@dataclass(frozen=True, eq=False)
class Advice:
    steps: Sequence[Step] = ()
    # What came of taking the steps and auditing again. Empty where there is nothing to do.
    outcome: str = ""
    # Whether that audit left nothing open.
    mends: bool = False
    # The settings with which Release takes the steps, if it can.
    settings: Settings | None = None
    # What someone needs to take the steps with another program: the new labels, and the rows to leave out.
    particulars: Sequence[str] = ()

    def summary(self) -> dict[str, Any]:
        steps = [
            {"sentence": step.sentence, "threats": [t.value for t in Threat if t in step.threats]}
            for step in self.steps
        ]
        return {"advice": steps, "advice_mends": self.mends}


def advise(
    assessment: Assessment, cancel: TaskContext = NEVER, release: AnonymizationResult | None = None
) -> Advice:
    """`release` is the audited one, where the audit is of one of our own."""
    concerns = assessment.open
    if not concerns:
        return Advice(mends=True)
    audit_input = assessment.audited.audit_input
    if audit_input.original or audit_input.settings.count or audit_input.folder_path:
        return Advice(_by_hand(assessment), _UNTRIED)
    by_hand = [_step(BEYOND_REPAIR[c.name], [c]) for c in concerns if c.name in BEYOND_REPAIR]
    if len(by_hand) == len(concerns):
        return Advice(by_hand)
    if release and release.settings.is_linked:
        step = _step(_("Raise the release's thresholds."), concerns)
        return Advice([step, *by_hand], _UNTRIED)
    trial = best_trial(assessment, cancel, release)
    steps = list(_changes(assessment, trial, release)) if trial else []
    if not (trial and steps):
        outcome = _("No change to the rows was found that mends this file.")
        step = _step(_("Ask for a file with fewer columns, or about more people."), concerns)
        return Advice([step, *by_hand], outcome)
    mends, particulars = not (trial.left or by_hand), list(_particulars(trial.result))
    return Advice([*steps, *by_hand], _outcome(trial), mends, trial.settings, particulars)


def write_repair(advice: Advice, path: Path, protected: Iterable[Path | None]) -> None:
    """Writes the project with which Release takes the advice."""
    check_target(path, filter(None, protected))
    if not is_project(path):
        raise InputError(_("{path} is not the name of a project. End it in .toml.").format(path=path))
    if advice.settings is None:
        raise UnmetError(_("No project was written, since there is nothing here that a release can mend."))
    save_project(advice.settings, path)


def _step(sentence: str, concerns: Sequence[Concern]) -> Step:
    return Step(sentence, frozenset(threat for concern in concerns for threat in threats_of(concern)))


def _by_hand(assessment: Assessment) -> list[Step]:
    answered: dict[str, list[Concern]] = {}
    for concern in assessment.open:
        for sentence in steps_by_hand(assessment, concern):
            answered.setdefault(sentence, []).append(concern)
    return [_step(sentence, concerns) for sentence, concerns in answered.items()]


def _outcome(trial: Trial) -> str:
    result = trial.result
    kept = _("It keeps {kept} of {rows} rows.").format(
        kept=number(result.rows_out), rows=number(result.source.rows)
    )
    if not trial.left:
        return f"{_('A copy with these changes was audited again, and nothing stood against it.')} {kept}"
    message = _("A copy with these changes was audited again. They are not enough for: {findings}.")
    return f"{message.format(findings=joined(concern.title for concern in trial.left))} {kept}"


def _particulars(result: AnonymizationResult) -> Iterator[str]:
    yield _("The changed copy meets {thresholds}.").format(thresholds=result.settings.thresholds())
    for name, column in result.generalisations.items():
        if column.level != 0 and not column.hidden:
            labels = [quoted(text) for text in compact(result.labels[name], result.source.origin).values]
            message = _("{name} becomes one of {labels}.")
            yield message.format(name=quoted(name), labels=listing(labels, _MOST_LISTED))
    for name in result.source.names:
        if result.settings.column(name).shows_values and (how := _coarsening(result.transforms_of(name))):
            yield _COARSEN.format(name=quoted(name), how=how)
    if len(rows := np.flatnonzero(~result.rows.kept)):
        places = [result.source.origin.place(row) for row in rows[:_MOST_LISTED].tolist()]
        named = listing([*places, *[""] * (len(rows) - len(places))], _MOST_LISTED)
        yield _("The rows to leave out: {places}.").format(places=named)


def _changes(assessment: Assessment, trial: Trial, release: AnonymizationResult | None) -> Iterator[Step]:
    """How the trial differs from the audited file, or from the audited `release`."""
    result, concerns = trial.result, [c for c in assessment.open if c.name not in BEYOND_REPAIR]
    on_columns = [c for c in concerns if c.name in _ON_COLUMNS and c.threat is not Threat.INFERENCE]
    on_columns = on_columns or concerns
    on_values = [c for c in concerns if c.threat is Threat.INFERENCE or c.name == DIVERSITY]
    on_groups = [*(c for c in concerns if c.name in (*ON_GROUPS, GROUP_SIZE)), *on_values] or concerns
    names = [n for n in result.source.names if release is None or release.settings.column(n).released]
    if gone := [name for name in names if not result.settings.column(name).released]:
        on_text = [concern for concern in concerns if concern.name == TEXT_INFERENCE]
        yield _step(removal(gone), [*on_columns, *on_text])
    if _holds_more(assessment):
        yield _step(TABLE_ALONE, [c for c in concerns if c.name in (NOT_EXAMINED, "identifiers")])
    for sentence in _transformed(result, release, names):
        yield _step(sentence, on_columns)
    if uneven := [] if release else _written_unevenly(assessment, result):
        message = _("Write each value of {names} in one way only, and each missing one as a blank.")
        yield _step(message.format(names=listing(map(quoted, uneven), 12)), on_groups)
    for sentence in _widened(result, release):
        yield _step(sentence, on_groups)
    if (count := result.suppressed) and not (release and np.array_equal(release.rows.kept, result.rows.kept)):
        message = ngettext(
            "Leave out the {count} row ({share}) whose group is still too small or too telling.",
            "Leave out the {count} rows ({share}) whose groups are still too small or too telling.",
            count,
        )
        yield _step(message.format(count=number(count), share=percent(count / result.source.rows)), on_groups)


def _written_unevenly(assessment: Assessment, result: AnonymizationResult) -> list[str]:
    """The quasi-identifiers in which a release merges spellings that a reader of the file can tell apart."""
    written = assessment.audited.audit_input.written
    return [
        name for name, each in result.hierarchies.items() if each.column.distinct < written(name).distinct
    ]


def _holds_more(assessment: Assessment) -> bool:
    names, finding = {concern.name for concern in assessment.open}, assessment.audited.finding("identifiers")
    outside = finding and finding.figures["identifiers_outside_table"]
    return NOT_EXAMINED in names or bool(outside and "identifiers" in names)


def _transformed(
    result: AnonymizationResult, before: AnonymizationResult | None, names: Sequence[str]
) -> Iterator[str]:
    """A wide table's many roundings make one step. `_particulars` has each."""
    coarsened = []
    for name in (name for name in names if result.settings.column(name).shows_values):
        had = [each.describe() for each in before.transforms_of(name)] if before else []
        new = [each for each in result.transforms_of(name) if each.describe() not in ("", *had)]
        if any(isinstance(each, Blanking) for each in new):
            yield _("Blank the cells of {name} that identify someone.").format(name=quoted(name))
        if how := _coarsening(new):
            coarsened.append((name, how))
    if len(coarsened) > _MOST_TOLD_APART:
        yield _("Round {names}.").format(names=listing((quoted(name) for name, _how in coarsened), 20))
    else:
        yield from (_COARSEN.format(name=quoted(name), how=how) for name, how in coarsened)


def _coarsening(transforms: Iterable[Transform]) -> str:
    told = (each.describe() for each in transforms if not isinstance(each, Blanking | Rescaling))
    return clauses(filter(None, told))


def _widened(result: AnonymizationResult, before: AnonymizationResult | None) -> Iterator[str]:
    hidden, wider = [], []
    for name, column in result.generalisations.items():
        was = before.generalisations.get(name) if before else None
        same = column.describe() == was.describe() if was else column.level == 0
        if same or column.hierarchy.column.distinct == 1:
            continue
        if column.hidden:
            hidden.append(name)
        else:
            wider.append((name, column.describe()))
    if len(wider) > _MOST_TOLD_APART + 1:
        yield _("Put {names} in wider groups.").format(
            names=listing((quoted(name) for name, _how in wider), 12)
        )
    else:
        yield from (_("Widen {name}: {labels}.").format(name=quoted(name), labels=how) for name, how in wider)
    if hidden:
        yield _("Hide every value of {names}.").format(names=listing(map(quoted, hidden), 12))
