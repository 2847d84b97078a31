"""The installed models, one for each purpose. Loading one never touches the network."""

import hashlib
import os
import threading
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from workbench.core.errors import InputError, WorkbenchError, reason, unreadable
from workbench.core.files.app_folders import data_folder
from workbench.core.files.atomic import atomic_batch, make_private_folder
from workbench.core.files.fingerprint import file_sha256, strict_fingerprint
from workbench.core.i18n.translation import _, quoted
from workbench.core.interruptible import run_interruptibly
from workbench.core.optional_libraries import has_text_extra, require_text_extra
from workbench.core.tasks import NEVER, Cancelled, TaskContext
from workbench.text_models.embedder import Embedder
from workbench.text_models.entity_recogniser import EntityRecogniser
from workbench.text_models.instruction_model import InstructionModel
from workbench.text_models.model_files import FILE_NAMES, ModelFiles
from workbench.text_models.offer import RECORD, ModelCard, Offer, read_record
from workbench.text_models.purpose import Purpose

Model = TypeVar("Model")

_BUILDERS: dict[Purpose, Callable[[ModelFiles], object]] = {
    Purpose.ENTITIES: EntityRecogniser,
    Purpose.EMBEDDINGS: Embedder,
    Purpose.INSTRUCTIONS: InstructionModel,
}
# Each loaded model, with the fingerprints of the files that it came from.
_LOADED: dict[Purpose, tuple[object, object]] = {}
_LOADING = threading.Lock()


def load_entity_recogniser(task: TaskContext = NEVER) -> EntityRecogniser:
    return _load(Purpose.ENTITIES, EntityRecogniser, task)


def load_embedder(task: TaskContext = NEVER) -> Embedder:
    return _load(Purpose.EMBEDDINGS, Embedder, task)


def load_instruction_model(task: TaskContext = NEVER) -> InstructionModel:
    return _load(Purpose.INSTRUCTIONS, InstructionModel, task)


def models_folder() -> Path:
    if stated := os.environ.get("WORKBENCH_MODELS"):
        return Path(stated)
    if (folder := data_folder()) is None:
        raise InputError(_("There is no home folder to keep text models in. Name one in WORKBENCH_MODELS."))
    return folder / "models"


def is_available(purpose: Purpose) -> bool:
    """Whether there is a model to load. Loading may still find it damaged."""
    try:
        return has_text_extra() and (models_folder() / purpose / RECORD).exists()
    except (InputError, OSError):
        return False


def installed(purpose: Purpose) -> ModelCard | None:
    record = models_folder() / purpose / RECORD
    return read_record(record) if strict_fingerprint(record) else None


def require_model(purpose: Purpose) -> ModelCard:
    """The installed model, or an error that says how to get the extra or the model."""
    require_text_extra()
    if (card := installed(purpose)) is None:
        message = _(
            "No text model is installed for this job: {purpose}. Get one under File > Text models, or run: "
            "{command}"
        )
        raise InputError(message.format(purpose=purpose.describe().lower(), command=_command(purpose)))
    return card


def install(purpose: Purpose, offer: Offer, task: TaskContext = NEVER) -> ModelCard:
    """Replaces the purpose's model, but only once the new one has arrived whole and has been run."""
    require_text_extra()
    card, folder = offer.card, models_folder() / purpose
    make_private_folder(folder)
    paths, digests, done = {}, {}, 0
    with atomic_batch() as batch:
        for name, size in card.sizes.items():
            paths[name], digest, end = batch.add(folder / name), hashlib.sha256(), done + size
            with paths[name].open("wb") as file, closing(offer.blocks(name)) as blocks:
                for block in blocks:
                    # No more is taken than the user agreed to.
                    if (done := done + len(block)) > end:
                        break
                    task.check(done / (card.size or 1))
                    digest.update(block)
                    file.write(block)
            digests[name] = digest.hexdigest()
            if done != end or digests[name] != card.sha256.get(name, digests[name]):
                message = _("{file} of the model {model} did not arrive intact. Get the model again.")
                raise InputError(message.format(file=name, model=quoted(card.name)))
        _built(_BUILDERS[purpose], ModelFiles(card.name, card.languages, paths))
        task.check()
        card = replace(card, sha256=digests)
        batch.add(folder / RECORD).write_text(card.as_record(), "utf-8")
    return card


def remove(purpose: Purpose) -> None:
    folder = models_folder() / purpose
    try:
        for name in (RECORD, *FILE_NAMES):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        message = _("The model in {path} cannot be removed: {reason}. Check its permissions.")
        raise InputError(message.format(path=folder, reason=reason(error))) from error
    _LOADED.pop(purpose, None)


def _load(purpose: Purpose, kind: type[Model], task: TaskContext) -> Model:
    card, folder = require_model(purpose), models_folder() / purpose
    paths = {name: folder / name for name in card.sizes}
    with _LOADING:
        state = card, [strict_fingerprint(path) for path in paths.values()]
        loaded_from, model = _LOADED.get(purpose, (None, None))
        if loaded_from == state and isinstance(model, kind):
            return model
        for name, path in paths.items():
            try:
                intact = path.is_file() and file_sha256(path, task.check) == card.sha256[name]
            except OSError as error:
                raise unreadable(path, error) from error
            if not intact:
                message = _(
                    "{path} is missing or has changed since the model was installed. Install it again under "
                    "File > Text models, or run: {command}"
                )
                raise InputError(message.format(path=path, command=_command(purpose)))
        files = ModelFiles(card.name, card.languages, paths)
        built = run_interruptibly(partial(_built, kind, files), task.check)
        _LOADED[purpose] = state, built
        return built


def _built(builder: Callable[[ModelFiles], Model], files: ModelFiles) -> Model:
    try:
        return builder(files)
    except (WorkbenchError, Cancelled, MemoryError):
        raise
    # The tokenizers library raises a bare Exception for a file that it cannot read.
    except Exception as error:
        message = _("The files of the model {model} are damaged, or do not suit this job. Choose another.")
        raise InputError(message.format(model=quoted(files.name))) from error


def _command(purpose: Purpose) -> str:
    return f"workbench models {purpose} --download"
