import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.dp.training.prompt_studies import PRIVATE, QUESTIONS, TESTS, notes_study, public_file
from workbench.core.errors import InputError
from workbench.core.optional_libraries import has_text_extra
from workbench.core.tasks import NEVER
from workbench.dp.ledger.file import read_account
from workbench.dp.private_table import load_for_publishing, read_for_publishing, read_public_rows
from workbench.dp.training.noise import PublishedTrainingNoise
from workbench.dp.training.prompt_extracts import refuse_extract
from workbench.dp.training.prompt_pate import PrivateTexts, ballot, student_prompt, teacher_prompts
from workbench.dp.training.prompt_plan import plan_prompt
from workbench.dp.training.prompt_publishing import private_texts, prompt_of
from workbench.dp.training.prompts import LabelledText, Prompt
from workbench.project.settings.budget import Budget
from workbench.text_models.store import load_instruction_model

BLANK = Prompt("Label the text.", ("lungs", "bones"))
HERE = Path(__file__).parent


def publish(cli, project, public, *more):
    task = "--text", "note", "--target", "clinic", "--public", public, "--epsilon", 50
    return cli("dp", "prompt", project, *task, "-o", project.with_name("prompt.json"), *more)


def planned(project, public, cost):
    settings = load_for_publishing(project)
    return plan_prompt(settings, "note", "clinic", read_public_rows(public, settings), cost)


@pytest.mark.slow
def test_the_student_holds_only_public_texts_and_is_tested_beside_zero_shot(cli, tmp_path, instruction_model):
    project = notes_study(tmp_path)
    said = publish(cli, project, public_file(tmp_path), "--teachers", 2, "--epsilon", 100, "--json").json
    written = (tmp_path / "prompt.json").read_text()
    assert len(said["examples"]) == 4
    assert all(QUESTIONS[example["text"]] == example["label"] for example in said["examples"])
    assert [said[f"{whose}accuracy"] for whose in ("", "zero_shot_", "majority_")] == [1, 1, 0.5]
    assert said["epsilon_spent"] == json.loads(written)["guarantee"]["epsilon"] == 100
    assert "Zed" not in written + project.with_suffix(".ledger").read_text()
    again = cli("dp", "ledger", project, "--entry", 2, "-o", tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == written and "no gain" in again.out


@pytest.mark.slow
def test_a_teacher_with_no_example_abstains_and_a_long_text_is_cut_to_fit(instruction_model):
    model, questions = load_instruction_model(), ["I cough.", "My hip aches."]
    assert not ballot(model, BLANK, questions, NEVER).any()
    teacher = BLANK.with_examples([LabelledText("cough " * 5_000, 0)], 4)
    assert ballot(model, teacher, questions, NEVER).sum(axis=1).tolist() == [1, 1]


def test_a_person_teaches_one_teacher_with_no_more_rows_than_count(tmp_path):
    rows = [[("p", "P")[n % 2] + str(n % 15), f"{n % 15} {n}", "lungs"] for n in range(90)]
    rows += [["", "nobody", "lungs"], ["q", " ", "lungs"], ["r", "unlisted", "skin"]]
    project = notes_study(tmp_path, rows, person="name", max_rows_per_person=3)
    plan = planned(project, public_file(tmp_path), Budget.of(1))
    private = private_texts(read_for_publishing(plan.settings, project), plan)
    assert [example.text for example in private.examples] == [row[1] for row in rows[:45]]
    teachers = teacher_prompts(BLANK, private, 20, PublishedTrainingNoise())
    people = [name for each in teachers for name in {example.text.split()[0] for example in each.examples}]
    assert len(people) == len(set(people)) > 3


class SameDraws:
    """Gives each unit and row the same draw in two neighbouring tables."""

    def integers(self, below, count):
        return np.random.default_rng(below).integers(below, size=100)[:count]


def test_one_more_person_changes_at_most_one_teacher():
    examples = [LabelledText(str(row), row % 3 % 2) for row in range(60)]

    def teachers(people):
        private = PrivateTexts(examples[: 2 * people], np.arange(2 * people) // 2)
        return teacher_prompts(BLANK, private, 5, SameDraws())

    changed = [sum(a != b for a, b in zip(teachers(n), teachers(n + 1), strict=True)) for n in range(30)]
    assert max(changed) == 1


def test_the_noise_covers_a_teacher_that_changes_every_vote(tmp_path):
    plan = planned(notes_study(tmp_path), public_file(tmp_path), Budget.of(0.5))
    assert set(plan.questions) == set(QUESTIONS) and {test.text for test in plan.tests} == set(TESTS)
    assert plan.voting.scale == pytest.approx(2 * 8 / 0.5) and plan.teachers == 227


def test_the_student_takes_the_clearest_texts_of_each_class_in_turn():
    votes = np.array([[9, 0], [5, 4], [20, 0], [7, 0], [-3, 2], [0, 1], [1, 4]])
    assert student_prompt(BLANK, "abcdefg", votes).examples == (("c", 0), ("e", 1), ("a", 0), ("g", 1))


def test_a_class_that_begins_another_can_lose_to_it():
    assert Prompt("", ("1", "10")).answers == ["1.", "10."] and BLANK.answers == ["lungs", "bones"]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ((), "workbench models instructions" if has_text_extra() else "extra"),
        (("--text", "clinic"), "Choose a column of free text"),
        (("--text", "notes"), 'Did you mean "note"'),
        (("--teachers", 0), "from 1 to 2,000"),
        (("--public", "copy.csv"), "the project's own data"),
        (("--public", "one.csv"), "at least 2 different texts"),
        (("-o", "prompt.csv"), "End its name in .json"),
    ],
)
def test_a_refusal_says_why_and_spends_nothing(cli, tmp_path, monkeypatch, more, said):
    monkeypatch.chdir(tmp_path)
    project = notes_study(tmp_path)
    shutil.copy("data.csv", "copy.csv")
    Path("one.csv").write_text("note,clinic\nSame,lungs\nSame,bones\n")
    finished = publish(cli, project, public_file(tmp_path), *more)
    assert finished.code == 2 and said in finished.err and not project.with_suffix(".ledger").exists()


SECRET = "Mrs Okafor has coughed blood since her husband went to prison in March."


@pytest.mark.parametrize(
    "copy",
    [
        SECRET,
        SECRET.upper().replace(" ", "  "),
        "Mrs [NAME] has coughd blood since her husband went to prison in [DATE].",
        "coughed blood since her husband went",
        f"A letter from the ward, which was sent on to us last week, says this. {SECRET} What should we do?",
    ],
)
def test_one_text_from_the_private_table_is_refused_though_changed(cli, tmp_path, copy):
    # The row has no class, and so teaches nothing, but its text is private all the same.
    project = notes_study(tmp_path, [*PRIVATE, ["z", SECRET, ""]])
    finished = publish(cli, project, public_file(tmp_path, [*QUESTIONS, copy]))
    assert finished.code == 2 and "are in the private table" in finished.err and "Okafor" not in finished.err
    assert not project.with_suffix(".ledger").exists() and not (tmp_path / "prompt.json").exists()


def test_private_tests_are_refused_but_not_a_phrase_that_is_shared_by_chance(tmp_path):
    project, private = notes_study(tmp_path), [SECRET, "No complaints", f"{SECRET} Her back is stiff too."]
    others = {f"Room {number}": "lungs" for number in range(10)}

    def check(tests):
        refuse_extract(planned(project, public_file(tmp_path, tests=tests), Budget.of(1)), private, NEVER)

    check(others | {"No complaints.": "bones"})
    with pytest.raises(InputError, match="are in the private table"):
        check(others | dict.fromkeys(private, "bones"))


def test_a_dry_run_is_the_same_whatever_the_rows(cli, tmp_path):
    public = public_file(tmp_path, list(QUESTIONS)[:3], {})
    first, second = (
        publish(cli, notes_study(tmp_path, r), public, "--dry-run") for r in (PRIVATE, PRIVATE[:1])
    )
    assert first == second and first.code == 0 and "accuracy will not be measured" in first.err
    assert "more than 8 texts" in first.err


def test_a_prompt_in_a_ledger_of_format_1_gives_the_same_file():
    entry = read_account(HERE / "format-1-prompt.ledger").entries[-1]
    assert prompt_of(entry) == json.loads((HERE / "format-1-prompt.json").read_text(encoding="utf-8"))
