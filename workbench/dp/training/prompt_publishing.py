"""Publishing a student prompt: check, vote, charge. Its JSON file is made from the ledger's entry alone."""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.core.tasks import NEVER, TaskContext
from workbench.data.table import DataTable
from workbench.dp import domain
from workbench.dp.ledger.account import LedgerEntry
from workbench.dp.ledger.ledger import Ledger
from workbench.dp.publishing.published_prompt import PublishedPrompt
from workbench.dp.publishing.queries import PublishedQueries
from workbench.dp.training.noise import PublishedTrainingNoise
from workbench.dp.training.prompt_extracts import refuse_extract
from workbench.dp.training.prompt_pate import (
    PrivateTexts,
    prompt_votes,
    shots_for,
    student_prompt,
    teacher_prompts,
)
from workbench.dp.training.prompt_plan import PromptPlan, texts_of
from workbench.dp.training.prompts import REPLY_START, LabelledText, Prompt
from workbench.dp.training.publishing import stored_guarantee

FORMAT = 1
# A stored file reads the same in every language.
_SCORING = (
    "Give the model these messages, then the text to label as the user's. Start its reply with "
    "'reply_start' and a space, and take the class whose entry in 'answers' is likeliest to follow."
)


def publish_prompt(
    table: DataTable, plan: PromptPlan, ledger: Ledger, cancel: TaskContext = NEVER
) -> PublishedQueries:
    """Draw the noisy votes, choose the student and charge the ledger. If cancelled, nothing is spent."""
    from workbench.text_models.store import load_instruction_model

    ledger.check(plan.cost)
    refuse_extract(plan, table.column(plan.text).values, cancel)
    blank, source = plan.blank, PublishedTrainingNoise()
    teachers = teacher_prompts(blank, private_texts(table, plan), plan.teachers, source)
    model = load_instruction_model(cancel.subtask(0, 0))
    most = blank.tokens_a_text(model, shots_for(blank))
    questions = list(dict.fromkeys(model.pieces(text, most)[0] for text in plan.questions))
    tests = [LabelledText(model.pieces(text, most)[0], label) for text, label in plan.tests]
    testing = len(tests) / (plan.teachers * len(questions) + 2 * len(tests))

    # A teacher that fails abstains, so a model that cannot work must show here, on public texts.
    blank.scores(model, questions[:1], cancel.subtask(0, 0))
    zero_shot_right = blank.right(model, tests, cancel.subtask(0, testing))
    counts = prompt_votes(model, teachers, questions, cancel.subtask(testing, 1 - testing))
    drawn = source.noisy(counts, plan.voting, cancel)
    student = student_prompt(blank, questions, drawn)
    examples = [example.text for example in student.examples]
    answer = PublishedPrompt(
        text=plan.text,
        target=plan.target,
        classes=list(blank.classes),
        instruction=blank.instruction,
        model=model.name,
        teachers=plan.teachers,
        examples=examples,
        votes=[drawn[questions.index(text)].tolist() for text in examples],
        error_95=int(plan.voting.error()),
        tested=len(tests),
        student_right=student.right(model, tests, cancel.subtask(1 - testing, 1)),
        zero_shot_right=zero_shot_right,
        majority_right=plan.majority_right,
    )
    cancel.check(1.0)
    account = ledger.charge([replace(plan.entry(), answer=vars(answer))])
    return PublishedQueries(account, account.entries[-1:])


def private_texts(table: DataTable, plan: PromptPlan) -> PrivateTexts:
    """The rows that count, and have both a text and a class."""
    settings, person = plan.settings, plan.unit.person
    texts, labels = texts_of(table, plan.text), domain.cells(table, settings, plan.target).codes
    usable = (labels < len(plan.blank.classes)) & np.array(list(map(bool, texts)), np.bool_)
    rows = np.flatnonzero(domain.counted_rows(table, settings, plan.unit, usable))
    owners = rows if person is None else domain.people(table, settings, person)[0][rows].astype(np.intp)
    return PrivateTexts([LabelledText(texts[row], int(labels[row])) for row in rows], owners)


def prompt_of(entry: LedgerEntry) -> dict[str, Any]:
    """The content of a published prompt's JSON file."""
    kept = PublishedPrompt.of(entry)
    prompt = Prompt(
        kept.instruction, tuple(kept.classes), tuple(map(LabelledText, kept.examples, kept.labels))
    )
    messages = [{"role": "system", "content": prompt.system}]
    for asked, replied in prompt.turns():
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": replied}]
    head = {"format": FORMAT, "guarantee": stored_guarantee(entry), "scoring": _SCORING}
    return (
        head | {"messages": messages, "reply_start": REPLY_START, "answers": prompt.answers} | kept.summary()
    )
