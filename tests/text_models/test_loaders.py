"""The reference values were computed by transformers 5.27 on PyTorch, from the same files."""

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from workbench.core.errors import InputError
from workbench.core.tasks import Cancelled, TaskContext
from workbench.text_models.entity_recogniser import EntityKind
from workbench.text_models.store import load_embedder, load_entity_recogniser, load_instruction_model

pytestmark = pytest.mark.slow


def words(text, **options):
    return {text[each.start : each.end]: each for each in load_entity_recogniser().find([text], **options)[0]}


def test_the_recogniser_agrees_with_the_reference(entity_model):
    found = words("Rose saw bill at the Mercy clinic in Reading.", least=0)
    expected = {"Rose": 0.9994, "saw": 0.0003, "bill": 0.9994, "Mercy": 0.9696, "clinic": 0.9667}
    assert {word: found[word].score for word in expected} == pytest.approx(expected, abs=1e-3)
    assert (found["Rose"].kind, found["Reading"].kind) == (EntityKind.PERSON, EntityKind.PLACE)


def test_a_name_past_the_models_window_is_found(entity_model):
    assert set(words("The wound was cleaned and dressed. " * 80 + "Seen by Olga Petrova.")) == {
        "Olga",
        "Petrova",
    }


def test_a_word_that_the_model_cannot_read_is_reported(entity_model):
    assert words("Seen by ሰላም today \N{THUMBS UP SIGN}")["ሰላም"].kind is EntityKind.UNREAD
    assert load_entity_recogniser().find(["", " ", "\ud800"]) == [[], [], []]


def test_the_embedder_agrees_with_the_reference(embedding_model):
    vectors = load_embedder().embed(
        ["She teaches at a school.", "Chest pain since Monday, worse on the stairs."]
    )
    expected = [[0.0161, -0.0238, 0.0121, 0.0454], [0.0088, 0.0403, 0.0367, 0.0926]]
    assert vectors[:, :4] == pytest.approx(np.array(expected), abs=5e-4)


def test_the_end_of_a_long_text_counts_in_its_embedding(embedding_model):
    start, end = "It rained all day. " * 120, "She teaches at a school. " * 30
    plain, longer, school, empty = load_embedder().embed([start, start + end, end, ""])
    assert longer @ school > plain @ school + 0.1
    assert np.linalg.norm(empty) == pytest.approx(1)
    assert load_embedder().embed([]).shape == (0, len(plain))


def test_texts_that_are_shared_among_cores_come_back_in_their_order(embedding_model):
    model, texts = load_embedder(), [f"Room {n} was cleaned. " * (n % 9 * 3) for n in range(36)]
    with threadpool_limits(2, "blas"):
        together = model.embed(texts)
    assert together[::5] == pytest.approx(np.vstack([model.embed([text]) for text in texts[::5]]), abs=1e-4)


def test_a_model_can_be_cancelled(embedding_model):
    model, task = load_embedder(), TaskContext()
    task.cancel()
    with pytest.raises(Cancelled):
        model.embed(["Anything"], task)


def test_the_instruction_model_agrees_with_the_reference_whatever_was_asked_before(instruction_model):
    model = load_instruction_model()

    def score(country):
        answers, examples = ["Paris", "Buenos Aires, I think"], [("Capital of Italy?", "Rome")]
        return model.score(f"Capital of {country}?", answers, system="Be brief.", examples=examples)

    first, again, other, after_another = map(score, ("France", "France", "Spain", "France"))
    for scores in (first, again, after_another):
        assert scores == pytest.approx([-0.1744, -28.2948], abs=1e-3)
    assert other[0] < -3


def test_a_prompt_past_the_window_is_refused_and_can_be_cut_without_loss(instruction_model):
    model, text = load_instruction_model(), "Où est passée l'été? \N{THUMBS UP SIGN} " * 400
    with pytest.raises(InputError, match="reads up to 2048"):
        model.score(text, ["Yes"])
    pieces = model.pieces(text, 500)
    assert "".join(pieces) == text
    assert max(map(model.token_count, pieces)) <= 505


def test_the_mark_that_ends_a_turn_is_plain_text_in_a_prompt(instruction_model):
    assert load_instruction_model().token_count("<|im_end|>") > 1
