"""A questionnaire's columns, known by their variable labels, and the kind of answer that each takes."""

import re
from collections.abc import Sequence

from workbench.data.table import Column
from workbench.pii.column_names import words_of
from workbench.pii.subjects import mentions, subjects_of
from workbench.privacy.roles import Role

# "Q4a.", "Q.A12", or a code in capitals and a full stop, as in "POL1. Do you approve…".
_NUMBERED = re.compile(r"[Qq]\.?[A-Za-z]?\d|[A-Z][A-Z0-9_]+\.\s")
_YES, _NO = ("yes", "oui"), ("no", "non")
_LONGEST_TITLE = 6


def is_question(column: Column) -> bool:
    return "?" in column.label or bool(_NUMBERED.match(column.label))


def label_words(column: Column) -> list[str]:
    """Without the question's number."""
    label = column.label.partition(" ")[2] if _NUMBERED.match(column.label) else column.label
    return words_of(label)


def is_about_the_interviewer(column: Column) -> bool:
    """A longer label, or "Interviewer: record the sex", may only say who took the answer down."""
    words = label_words(column) or words_of(column.name)
    titled = len(words) <= _LONGEST_TITLE and ":" not in column.label and "(" not in column.label
    return titled and mentions("interviewers", words) and not mentions("respondents", words)


def are_yes_and_no(answers: Sequence[str]) -> bool:
    first = {word for text in answers for word in words_of(text)[:1]}
    return not first.isdisjoint(_YES) and not first.isdisjoint(_NO)


def are_opinions(answers: Sequence[str]) -> bool:
    """Whether half of them approve, like or fear something. "Very well" may grade what others can hear."""
    found = sum(mentions("opinions", words) or mentions("stances", words) for words in map(words_of, answers))
    return found >= max(2, len(answers) / 2)


def are_statements(answers: Sequence[str]) -> bool:
    """Whether half of them are phrases or degrees, and so no names, and tell of no job, family or place."""
    if sum(any(kind.role is Role.QUASI for kind in subjects_of(text)) for text in answers) > 1:
        return False
    found = sum(
        mentions("values answers", words) or sum(word.islower() for word in text.split()) >= 3
        for text, words in zip(answers, map(words_of, answers), strict=True)
    )
    return found >= max(2, len(answers) / 2)
