import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.dp.training.prompt_studies import notes_study, public_file
from tests.text_models.smallest import SMALLEST, kept_folder
from workbench.core import optional_libraries
from workbench.core.errors import InputError
from workbench.core.tasks import Cancelled, TaskContext
from workbench.text_models import store
from workbench.text_models.hub import HubUnreachable, hub_offer
from workbench.text_models.offer import RECORD, folder_offer
from workbench.text_models.purpose import Purpose

EMBEDDINGS = Purpose.EMBEDDINGS
FROZEN = Path(__file__).with_name("format-1-model.json")


@pytest.fixture
def folder(tmp_path):
    """A model as someone would fetch it by hand."""
    return shutil.copytree(kept_folder(EMBEDDINGS), tmp_path / "mini", ignore=shutil.ignore_patterns(RECORD))


@pytest.fixture
def on_the_hub():
    try:
        return hub_offer(SMALLEST[EMBEDDINGS])
    except HubUnreachable:
        pytest.skip("there is no network")


def stored_files():
    return sorted(path.name for path in store.models_folder().rglob("*") if path.is_file())


def test_a_missing_model_is_not_fetched_and_the_error_says_how_to_get_it():
    assert not store.is_available(Purpose.ENTITIES)
    with pytest.raises(InputError, match="workbench models entities --download"):
        store.load_entity_recogniser()


def test_without_the_extra_the_features_say_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(optional_libraries, "find_spec", lambda _name: None)
    with pytest.raises(InputError, match=r"pip install .*tokenizers"):
        store.load_embedder()
    listed, refused = cli("models"), cli("models", "entities", "--download", "--yes")
    assert (listed.code, refused.code) == (0, 2)
    assert "“text” extra" in listed.err
    assert "“text” extra" in refused.err


def test_without_the_extra_a_prompt_its_lesson_and_the_attack_say_how_to_get_it(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(optional_libraries, "find_spec", lambda _name: None)
    project, task = notes_study(tmp_path), ("--text", "note", "--target", "clinic", "--epsilon", 1)
    for finished in (
        cli("dp", "prompt", project, *task, "--public", public_file(tmp_path), "-o", tmp_path / "p.json"),
        cli("learn", "prompts", "leak"),
        cli("audit", tmp_path / "data.csv", "--quasi", "clinic", "--text-model", "embeddings"),
    ):
        assert finished.code == 2 and "pip install" in finished.err
    assert cli("learn", "notes", "redact").code == 0


@pytest.mark.parametrize(
    "arguments",
    ["--download", "entities --download --remove", "entities --name a/b", "entities --download --name ../b"],
)
def test_a_muddled_command_is_refused(cli, arguments):
    assert cli("models", *arguments.split()).code == 2


def test_a_record_of_format_1_opens_and_a_later_or_damaged_one_is_reported(cli):
    (record := store.models_folder() / EMBEDDINGS / RECORD).parent.mkdir(parents=True)
    shutil.copy(FROZEN, record)
    [model] = cli("models", EMBEDDINGS, "--json").json["models"]
    assert (model["name"], model["licence"]) == (SMALLEST[EMBEDDINGS], "apache-2.0")
    for text, words in (('{"format": 2}', "newer workbench"), ("[1", "is damaged")):
        record.write_text(text)
        assert words in cli("models").err
        with pytest.raises(InputError, match=words):
            store.load_embedder()


def test_pickled_weights_are_refused(cli, tmp_path):
    for name in ("config.json", "tokenizer.json", "pytorch_model.bin"):
        (tmp_path / name).write_text("{}")
    assert "lacks model.safetensors" in cli("models", EMBEDDINGS, "--folder", tmp_path).err


@pytest.mark.slow
def test_nothing_is_downloaded_until_the_size_and_licence_are_accepted(cli, on_the_hub):
    finished = cli("models", EMBEDDINGS, "--download", "--name", SMALLEST[EMBEDDINGS])
    assert finished.code == 2
    assert "91 MB, licence: apache-2.0" in finished.err
    assert stored_files() == []


@pytest.mark.slow
def test_a_cancelled_download_leaves_nothing(on_the_hub):
    class CancelledMidway(TaskContext):
        def check(self, progress=None):
            if progress and progress > 0.03:
                raise Cancelled

    with pytest.raises(Cancelled):
        store.install(EMBEDDINGS, on_the_hub, CancelledMidway())
    assert stored_files() == []


@pytest.mark.slow
def test_a_folder_is_installed_without_its_code_and_can_be_removed(cli, folder):
    (folder / "modeling.py").write_text("")
    assert cli("models", EMBEDDINGS, "--folder", folder, "--json").json["models"][0]["name"] == "mini"
    shutil.rmtree(folder)
    assert stored_files() == ["config.json", "model.safetensors", "tokenizer.json", RECORD]
    assert store.load_embedder().embed(["A note"]).shape == (1, 384)
    assert cli("models", EMBEDDINGS, "--remove").code == 0
    assert stored_files() == []
    with pytest.raises(InputError, match="No text model"):
        store.load_embedder()


@pytest.mark.slow
def test_a_model_that_is_damaged_after_it_was_loaded_is_refused(folder):
    store.install(EMBEDDINGS, folder_offer(folder))
    store.load_embedder()
    with (store.models_folder() / EMBEDDINGS / "model.safetensors").open("r+b") as weights:
        weights.seek(50_000_000)
        weights.write(b"damage")
    with pytest.raises(InputError, match="has changed since"):
        store.load_embedder()


@pytest.mark.slow
def test_a_model_that_cannot_be_used_leaves_the_installed_one(embedding_model, folder):
    def refused(words, purpose=EMBEDDINGS, **stated):
        offer = folder_offer(folder)
        with pytest.raises(InputError, match=words):
            store.install(purpose, replace(offer, card=replace(offer.card, **stated)))

    refused("does not find people's names", Purpose.ENTITIES)
    refused("its model_type is", Purpose.INSTRUCTIONS)
    refused("did not arrive intact", sha256={"config.json": "0" * 64})
    refused("did not arrive intact", sizes={"config.json": 5})
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 7}))
    refused("are damaged")
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "model.safetensors").write_bytes(b"cut short")
    refused("are damaged")
    assert store.load_embedder().name == SMALLEST[EMBEDDINGS]
