"""What to tell of a redacted column: how much is masked, and what its text can still give away."""

from collections.abc import Iterator

import numpy as np

from workbench.anonymize.result import AnonymizationResult
from workbench.core.i18n.translation import _, ngettext, number, percent, quoted
from workbench.core.notices import Fix, Notice, Severity
from workbench.project.settings.changes import LeaveOut


def masked_share(result: AnonymizationResult, name: str) -> float:
    """The share of the words in the released rows that are masked."""
    redacted = result.redacted[name].redacted
    column, words = redacted.redactor.column, redacted.redactor.words
    rows = np.bincount(column.codes[result.rows.kept], minlength=column.distinct).take(words.text)
    return float(rows[redacted.of_word > 0].sum() / max(rows.sum(), 1))


def redaction_sentence(result: AnonymizationResult, name: str) -> str:
    message = _(
        "{name} is redacted, with {share} of its words masked. k does not cover it: a story can identify "
        "someone with no name in it. Review its words and read its texts before you release it."
    )
    parts = [message.format(name=quoted(name), share=percent(masked_share(result, name)))]
    if entities := result.redacted[name].redacted.entities:
        parts.append(_("The model that read it is {model}.").format(model=quoted(entities.model)))
    return " ".join(parts)


def redaction_notices(result: AnonymizationResult) -> Iterator[Notice]:
    for name in result.redacted:
        leave = Fix(_("Leave it out"), LeaveOut((name,)))
        yield Notice(redaction_sentence(result, name), Severity.WARNING, (leave,))
        if count := _rows_in_other_language(result, name):
            message = ngettext(
                "In {name}, {count} text has sentences in a language that the model does not seem to know. "
                "Those were redacted strictly.",
                "In {name}, {count} texts have sentences in a language that the model does not seem to know. "
                "Those were redacted strictly.",
                count,
            )
            yield Notice(message.format(name=quoted(name), count=number(count)))


def _rows_in_other_language(result: AnonymizationResult, name: str) -> int:
    redacted = result.redacted[name].redacted
    if redacted.entities is None:
        return 0
    texts = redacted.redactor.words.text[redacted.entities.in_other_language]
    return int(np.isin(redacted.redactor.column.codes[result.rows.kept], texts).sum())
