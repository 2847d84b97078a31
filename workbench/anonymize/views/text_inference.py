"""What a release's free text gives away, before and after redaction. The figures are internal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from workbench.anonymize.linked.result import LinkedResult
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.text_targets import sought_in, text_columns
from workbench.core.tasks import NEVER, TaskContext
from workbench.project.linked_joins import joined_name
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.settings import Settings
from workbench.text.inference.attack import attack
from workbench.text.inference.figures import Guess, TextInference
from workbench.text.inference.text_model import TextModel
from workbench.transforms.transform import ResultRows

# By a result's rows, which stay the same when its random draws are made.
_MEASURED: WeakKeyDictionary[ResultRows, tuple[Settings, dict[TextModel | None, TextInference]]] = (
    WeakKeyDictionary()
)


def text_inference(
    result: AnonymizationResult, cancel: TaskContext = NEVER, models: Sequence[TextModel] = ()
) -> TextInference:
    """It includes any model that was run on this result before, so that a report shows its figures."""
    settings, measured = _MEASURED.get(result.rows, (None, {}))
    if settings != result.settings:
        _MEASURED[result.rows] = result.settings, (measured := {})
    for model, step in cancel.steps([model for model in (None, *models) if model not in measured]):
        measured[model] = _measure(result, model, step)
    return replace(measured[None], guesses=[g for each in list(measured.values()) for g in each.guesses])


def linked_text_inference(
    linked: LinkedResult, cancel: TaskContext = NEVER, models: Sequence[TextModel] = ()
) -> TextInference:
    texts, guesses, untested = list[str](), list[Guess](), list[str]()
    for table, step in cancel.steps(list(linked.tables)):
        found = text_inference(linked.tables[table].result, step, models)
        texts += [joined_name(table, text) for text in found.texts]
        guesses += [replace(guess, text=joined_name(table, guess.text)) for guess in found.guesses]
        untested += found.untested
    return TextInference(texts, guesses, untested)


def _measure(result: AnonymizationResult, model: TextModel | None, cancel: TaskContext) -> TextInference:
    prepared = PreparedColumns(result.source)
    if not (texts := text_columns(prepared, result)):
        return TextInference()
    sought, guesses = sought_in(prepared, result, cancel), []
    alone = [each.alone for each in sought]
    # An instruction model is asked about the text alone.
    beside = [] if model is TextModel.INSTRUCTIONS else [t for each in sought for t in each.beside_row]
    for name, step in cancel.steps(texts):
        run = partial(attack, people=result.rows.people, model=model, among=result.rows.kept)
        after = run(result.true_column(name), [*alone, *beside], cancel=step.subtask(0, 0.5))
        before = run(
            result.source.column(name), alone * (name in result.redacted), cancel=step.subtask(0.5, 1)
        )
        for each in (each for each in sought if each.alone in after):
            attempts = [after[target] for target in each.beside_row if target in after]
            exposes = any(attempt.decisive for attempt in attempts)
            best = max(
                (a.score for a in attempts), key=lambda s: (s.large, s.accuracy - s.baseline), default=None
            )
            if model is TextModel.INSTRUCTIONS:
                exposes = each.is_hidden and after[each.alone].decisive
            guesses.append(
                Guess(name, each.alone.name, model, after[each.alone], before.get(each.alone), best, exposes)
            )
    tested = {guess.column for guess in guesses}
    return TextInference(texts, guesses, [each.name for each in alone if each.name not in tested])
