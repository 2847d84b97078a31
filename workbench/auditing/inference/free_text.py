"""The finding on what a file's free text gives away about its other columns."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.auditing.audit_input import AuditInput
from workbench.auditing.finding import TEXT_INFERENCE, Finding, Threat
from workbench.auditing.leaks import found_person_columns
from workbench.auditing.linkage.own_table import OwnTable
from workbench.core.tasks import TaskContext
from workbench.data.table import Column
from workbench.data.values.identities import identities
from workbench.data.values.type_inference import ParseOptions
from workbench.hierarchy.label_parsing import is_hidden, mask_of, span_of
from workbench.pii.grades import Grade
from workbench.privacy.people import People
from workbench.text.inference.attack import attack, holds_text
from workbench.text.inference.figures import METHOD, TITLE, Guess, TextInference
from workbench.text.inference.targets import Target
from workbench.text.inference.text_model import TextModel

_LABELS_READ = 200


def free_text(audit_input: AuditInput, cancel: TaskContext) -> Iterator[Finding]:
    """It is never graded “nothing found”, since a stronger attacker may succeed where this one fails."""
    table = audit_input.table
    if isinstance(table, OwnTable) and table.text_inference:
        found = table.text_inference(cancel, audit_input.settings.text_models)
    else:
        found = _measure(audit_input, cancel)
    if not found.texts:
        return
    yield Finding(
        TEXT_INFERENCE,
        TITLE,
        Threat.INFERENCE,
        Grade.EXPOSED if found.exposing else Grade.MEASURED if found.guesses else Grade.NOT_TESTED,
        found.sentence,
        rate=found.ranked[0].score.accuracy if found.guesses else None,
        figures=found.summary(),
        listings=[each for each in (found.table(words=True), found.words_table()) if each.rows],
        method=METHOD,
    )


def _measure(audit_input: AuditInput, cancel: TaskContext) -> TextInference:
    settings, guesses = audit_input.settings, []
    if not (texts := [c.name for c in cancel.between(audit_input.table.columns) if holds_text(c)]):
        return TextInference()
    sought = [column for column in (*audit_input.quasi, *audit_input.sensitive) if column.name not in texts]
    targets, people = list(map(Target.of, sought)), _people(audit_input, texts, cancel)
    # The true values are lost. Text that tells a coarse one, beyond the other columns, may tell more.
    hidden = [t for c, t in zip(sought, targets, strict=True) if not audit_input.ours and _is_coarsened(c)]
    nothing = np.zeros(audit_input.table.rows, np.intp)
    beside = {t: replace(t, known=nothing, shown=[o.of_row for o in targets if o is not t]) for t in hidden}
    for name in texts:
        for model in (None, *settings.text_models):
            # An instruction model is asked about the text alone.
            judged = {t: t for t in hidden} if model is TextModel.INSTRUCTIONS else beside
            asked = list(dict.fromkeys([*targets, *judged.values()]))
            attempts = attack(audit_input.table.column(name), asked, people, model, cancel)
            for target in filter(attempts.__contains__, targets):
                exposes = target in judged and attempts[judged[target]].decisive
                guesses.append(Guess(name, target.name, model, attempts[target], exposes=exposes))
    tested = {guess.column for guess in guesses}
    return TextInference(texts, guesses, [target.name for target in targets if target.name not in tested])


def _people(audit_input: AuditInput, texts: list[str], cancel: TaskContext) -> People | None:
    """By the column that the auditor named, or else by any that is seen to tie a person's rows together."""
    if audit_input.people:
        return audit_input.people
    table, settings = audit_input.table, audit_input.settings
    names = [*settings.pseudonyms, found_person_columns(audit_input, cancel).certain, *settings.identifiers]
    ties = (
        *(table.pseudonyms if isinstance(table, OwnTable) else ()),
        *(table.column(n) for n in names if n and n not in texts),
    )
    return next((People.of(identities(tie, ParseOptions())) for tie in ties if tie.repeats), None)


def _is_coarsened(column: Column) -> bool:
    """Whether the column has suppressed cells, masked codes or ranges."""
    return any(
        is_hidden(label) or mask_of(label) or ((span := span_of(label)) and span.low != span.high)
        for label in column.values[:_LABELS_READ]
    )
