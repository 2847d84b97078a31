"""Entity redaction with the real model, from a project file to a checked export."""

import pytest

from tests.transforms.releases import exported, opened
from workbench.anonymize.redaction_notices import redaction_sentence
from workbench.core.errors import InputError
from workbench.core.tasks import Cancelled, TaskContext
from workbench.report.recipient_summary import transforms_in_words
from workbench.text_models.entity_recogniser import EntityRecogniser
from workbench.text_models.store import load_entity_recogniser, models_folder
from workbench.transforms.redaction import WordChoice

pytestmark = pytest.mark.slow
ENGLISH = "The nurse saw Tobias Wendlandt in Inverness about his falconry injury."
FRENCH = "Le patient vit avec Maëlle Kerbrat à Quimper et pratique la fauconnerie."


def study(folder, notes, mode="entities"):
    """Five more people have the plainest of notes."""
    notes = [*notes, *["seen"] * 5]
    cells = {"town": ["Oban"] * len(notes), "q": ["a"] * len(notes), "notes": notes}
    columns = {"town": "quasi", "notes": {"role": "insensitive", "transform": {"redact": mode}}}
    return opened(folder, cells, columns, k=3)


def redacted(folder, *notes, mode="entities"):
    return exported(study(folder, notes, mode).release(), folder)["notes"].tolist()[: len(notes)]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_names_and_places_are_masked_in_any_case_and_rare_words_stay(entity_model, tmp_path, case):
    english, french = redacted(tmp_path, case(ENGLISH), case(FRENCH))
    expected = case("The nurse saw {} in {} about his falconry injury.")
    assert english == expected.format("[NAME]", "[PLACE]")
    assert not any(word in french.lower() for word in ("maëlle", "kerbrat", "quimper"))


def test_french_keeps_rare_words_only_where_capitals_mark_the_names(entity_model, tmp_path):
    careful, hasty = redacted(tmp_path, FRENCH, FRENCH.capitalize())
    assert "pratique la fauconnerie" in careful
    assert not any(word in hasty for word in ("maëlle", "kerbrat", "quimper"))


def test_french_headings_stay_but_not_surnames_that_are_words(entity_model, tmp_path):
    [note] = redacted(
        tmp_path,
        "Antécédents : le patient a été vu par Berger au Laboratoire. Fontaine est venu le chercher.",
    )
    assert note.startswith("Antécédents : le patient") and "Laboratoire" in note
    assert "Berger" not in note and "Fontaine" not in note


def test_a_model_that_heeds_case_does_not_vouch_for_text_with_no_capitals(
    entity_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(load_entity_recogniser(), "ignores_case", False)
    written, lower = redacted(tmp_path, ENGLISH, ENGLISH.lower())
    assert "falconry" in written
    assert "falconry" not in lower


def test_patterns_traits_and_rare_numbers_are_still_masked(entity_model, tmp_path):
    [note] = redacted(
        tmp_path, "she takes 75 mg, lives at number 412 in oban, and writes from kit@example.org"
    )
    assert note == "she takes 75 mg, lives at number [NUMBER] in [TOWN], and writes from [EMAIL]"


def test_a_name_that_k_people_write_in_lower_case_is_masked(entity_model, tmp_path):
    notes = [f"seen by wendlandt on {ward}" for ward in ("arrival", "admission", "discharge")]
    assert redacted(tmp_path, *notes)[0] == "seen by [NAME] on arrival"


def test_a_text_longer_than_the_window_is_read_to_its_end(entity_model, tmp_path):
    start = "the wound was cleaned and dressed. " * 80
    assert redacted(tmp_path, f"{start}she lives with tobias wendlandt.") == [
        f"{start}she lives with [NAME]."
    ]


@pytest.mark.parametrize(
    "foreign",
    [
        "der patient wurde gestern von wolf untersucht",
        "el paciente vive con paloma desde hace años",
        "пациент живёт с верой",
        "患者和王伟住在一起",
        "ታካሚው ከሰላም ጋር ይኖራል",
    ],
)
def test_a_sentence_in_another_language_is_redacted_strictly(entity_model, tmp_path, foreign):
    result = study(tmp_path, [f"He keeps bees and pigeons. {foreign}"]).release()
    known, _stop, rest = exported(result, tmp_path)["notes"][0].partition(". ")
    assert known == "He keeps bees and pigeons"
    assert not any(letter.isalpha() and not (letter.isascii() and letter.isupper()) for letter in rest)


def test_the_user_is_told_of_texts_in_another_language(entity_model, tmp_path):
    notes = (
        ENGLISH,
        "He keeps bees and takes long walks every morning. Tobias Wendlandt. 12.",
        "der patient wurde gestern gründlich untersucht und entlassen",
    )
    notices = [notice.text for notice in study(tmp_path, notes).release().notices]
    assert any("1 text has sentences in a language" in text for text in notices)


def test_the_reports_name_the_model(entity_model, tmp_path):
    result, name = study(tmp_path, [ENGLISH]).release(), load_entity_recogniser().name
    assert name in redaction_sentence(result, "notes") and name in transforms_in_words(result, "notes")[-1]


def test_the_users_lists_overrule_the_model(entity_model, tmp_path):
    project = study(tmp_path, [ENGLISH])
    redaction = project.settings.redaction("notes")
    redaction = redaction.with_word("Inverness", WordChoice.KEEP).with_word("falconry", WordChoice.MASK)
    frame = exported(project.release(project.settings.with_transform("notes", redaction)), tmp_path)
    assert frame["notes"][0] == "The nurse saw [NAME] in Inverness about his [WORD] injury."


def test_with_no_model_nothing_is_released(tmp_path):
    with pytest.raises(InputError, match="workbench models entities --download"):
        study(tmp_path, [ENGLISH]).release()


def test_with_a_damaged_model_nothing_is_released(entity_model, tmp_path):
    (vocabulary := models_folder() / "entities" / "vocab.txt").unlink()
    vocabulary.write_text("[UNK]\n")
    with pytest.raises(InputError, match="has changed since"):
        study(tmp_path, [ENGLISH]).release()


def test_cancelled_work_resumes_and_no_text_is_read_twice(entity_model, tmp_path, monkeypatch):
    load_entity_recogniser()
    project, task, read = study(tmp_path, [f"room {n}" for n in range(70)]), TaskContext(), []
    find = EntityRecogniser.find

    def find_then_cancel(self, texts, *more):
        found = find(self, texts, *more)
        read.extend(texts)
        task.cancel()
        return found

    monkeypatch.setattr(EntityRecogniser, "find", find_then_cancel)
    with pytest.raises(Cancelled):
        project.anonymizer.release(project.settings, task)
    assert 0 < len(read) < 71
    project.release()
    project.release(project.settings.with_privacy(k=2))
    assert len(read) == 71
