"""The cost, teachers and public texts of a private prompt. It never sees the private table."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, in_english, number, quoted
from workbench.core.notices import Notice, Severity
from workbench.data.table import DataTable
from workbench.dp import domain
from workbench.dp.cell_parser import decimal_mark_warnings
from workbench.dp.ledger.account import EntryKind, LedgerEntry
from workbench.dp.mechanisms import check_cost
from workbench.dp.noise_distributions import AdditiveNoise
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.advice import advice
from workbench.dp.publishing.entry_text import guarantee
from workbench.dp.publishing.published_prompt import prompt_title
from workbench.dp.training.encoding import classes_of
from workbench.dp.training.pate import vote_noise
from workbench.dp.training.prompt_pate import usual_teachers
from workbench.dp.training.prompts import USUAL_INSTRUCTION, LabelledText, Prompt
from workbench.project.settings.budget import Budget
from workbench.project.settings.settings import Settings

MOST_TEACHERS = 2_000
_MOST_CLASSES, _QUESTIONS_A_CLASS, _MOST_TESTS = 10, 4, 100
# A text as short as "No complaints" teaches little, and may be in the private table too, by chance.
_SHORT_CHARACTERS = 25


@dataclass(frozen=True)
class PromptPlan:
    settings: Settings
    text: str
    target: str
    # The prompt with no example yet.
    blank: Prompt
    unit: PrivacyUnit
    cost: Budget
    teachers: int
    voting: AdditiveNoise
    # The public texts that the teachers label, and the others on which the student is tested.
    questions: tuple[str, ...]
    tests: tuple[LabelledText, ...]

    def describe(self) -> str:
        return prompt_title(self.text, self.target)

    def entry(self) -> LedgerEntry:
        """The ledger entry, still without its answer."""
        with in_english():
            return LedgerEntry(EntryKind.PROMPT, self.cost, self.describe(), self.unit)

    def guarantee(self) -> str:
        return guarantee(self.entry())

    @property
    def majority_right(self) -> int:
        return max(Counter(test.label for test in self.tests).values(), default=0)

    @property
    def notices(self) -> tuple[Notice, ...]:
        message = _(
            "The prompt will quote public texts word for word. They must come from none of the private "
            "table's people, and be fit to publish. Copies of private texts are refused. ε does not cover "
            "that check: the prompt shows that its texts are not in the table."
        )
        notices = [Notice(message, Severity.WARNING)]
        if not self.tests:
            message = _(
                "The accuracy will not be measured. For that, the public table needs more than {count} "
                "texts, and a column {target} that labels some of them."
            )
            asked = _QUESTIONS_A_CLASS * len(self.blank.classes)
            text = message.format(count=number(asked), target=quoted(self.target))
            notices.append(Notice(text, Severity.WARNING))
        error = int(self.voting.error())
        if self.teachers <= error:
            message = _("The noise can outweigh all the teachers' votes. Use more teachers, or spend more.")
            notices.append(Notice(message, Severity.WARNING))
        message = _(
            "Teachers: {teachers}. Each votes on {questions} public texts, and each count has a 95 % error "
            "of ± {error}. They need about {rows} people between them. The model is asked {asked} times, "
            "each of which can take a second."
        )
        figures = {
            "teachers": self.teachers,
            "questions": len(self.questions),
            "error": error,
            "rows": 2 * self.teachers * len(self.blank.classes),
            "asked": self.teachers * len(self.questions) + 2 * len(self.tests),
        }
        notices.append(Notice(message.format(**{name: number(n) for name, n in figures.items()})))
        marks = decimal_mark_warnings(self.settings, domain.banded(self.settings, [self.target]))
        return (*notices, *advice(self.cost), *marks)


def plan_prompt(
    settings: Settings,
    text: str,
    target: str,
    public: DataTable,
    cost: Budget,
    teachers: int | None = None,
    instruction: str = "",
) -> PromptPlan:
    classes, unit = classes_of(settings, target), PrivacyUnit.of(settings)
    check_cost(cost, unit)
    if text in (target, settings.person):
        message = _("{name} is the target or tells people apart. Choose a column of free text.")
        raise InputError(message.format(name=quoted(text)))
    if len(classes) > _MOST_CLASSES:
        message = _("{name} has {count} public categories or bands, and a prompt can show {most}. Use fewer.")
        raise InputError(message.format(name=quoted(target), count=len(classes), most=_MOST_CLASSES))
    if teachers is not None and not 1 <= teachers <= MOST_TEACHERS:
        raise InputError(_("There can be from 1 to {most} teachers.").format(most=number(MOST_TEACHERS)))
    questions, tests = _public_texts(public, settings, text, target, len(classes))
    blank, voting = (
        Prompt(instruction.strip() or USUAL_INSTRUCTION, classes),
        vote_noise(len(questions), cost),
    )
    teachers = teachers or usual_teachers(voting)
    return PromptPlan(settings, text, target, blank, unit, cost, teachers, voting, questions, tests)


def texts_of(table: DataTable, name: str) -> list[str]:
    column = table.column(name)
    tidy = [value.strip() for value in column.values]
    return [tidy[code] for code in column.codes.tolist()]


def _public_texts(
    public: DataTable, settings: Settings, text: str, target: str, classes: int
) -> tuple[tuple[str, ...], tuple[LabelledText, ...]]:
    """The questions and the tests, which share no text. Labelled texts are kept for testing if possible."""
    labelled = target in public.names
    labels = domain.cells(public, settings, target).codes.tolist() if labelled else [classes] * public.rows
    distinct = [
        LabelledText(*pair) for pair in dict(zip(texts_of(public, text), labels, strict=True)).items()
    ]
    # The file may be sorted by class. A fixed order will do, since these texts are public.
    shuffled = [distinct[row] for row in np.random.default_rng(0).permutation(len(distinct))]
    texts = [each for each in shuffled if each.text]
    texts.sort(key=lambda each: (each.label < classes, len(each.text) < _SHORT_CHARACTERS))
    if len(texts) < classes:
        message = _("{file} needs at least {least} different texts under {name}, and has {count}.")
        raise InputError(
            message.format(file=public.origin.name, least=classes, name=quoted(text), count=len(texts))
        )
    asked = _QUESTIONS_A_CLASS * classes
    questions = tuple(each.text for each in texts[:asked])
    tests = [each for each in shuffled if each.text and each.text not in questions and each.label < classes]
    return questions, tuple(tests[:_MOST_TESTS])
