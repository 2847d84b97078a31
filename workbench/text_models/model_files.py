"""Reads a model's settings, tokenizer and weights. All three are data: no code of the model's is run."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, quoted

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Floats = NDArray[np.float32]

CONFIG, WEIGHTS = "config.json", "model.safetensors"
_STORED_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_TOKENIZER, _VOCABULARY, _TOKENIZER_CONFIG = "tokenizer.json", "vocab.txt", "tokenizer_config.json"
FILE_NAMES = (CONFIG, _TOKENIZER, _VOCABULARY, _TOKENIZER_CONFIG, WEIGHTS)


def needed_files(model: str, present: Collection[str]) -> tuple[str, ...]:
    """Which of a model's files to take. The rest, which may hold code, are never opened."""
    tokenizer = (_TOKENIZER,) if _TOKENIZER in present else (_VOCABULARY, _TOKENIZER_CONFIG)
    needed = (CONFIG, *tokenizer, WEIGHTS)
    if missing := [name for name in needed if name not in present]:
        message = _(
            "The model {model} lacks {files}. Choose one with its weights in a single safetensors file: "
            "other formats can run code when they are opened."
        )
        raise InputError(message.format(model=quoted(model), files=listing(missing)))
    return needed


@dataclass(frozen=True)
class ModelFiles:
    name: str
    languages: tuple[str, ...]
    paths: Mapping[str, Path]

    def config(self) -> dict[str, Any]:
        return dict(json.loads(self.paths[CONFIG].read_bytes()))

    def require(self, setting: str, value: object, *supported: object) -> None:
        """Refuses a network that would be computed wrongly."""
        if value not in supported:
            message = _(
                "The model {model} cannot be run for this job: its {setting} is {value}, not {supported}. "
                "Choose another model."
            )
            raise InputError(
                message.format(
                    model=quoted(self.name),
                    setting=setting,
                    value=quoted(str(value)),
                    supported=" / ".join(map(str, supported)),
                )
            )

    def tokenizer(self) -> "Tokenizer":
        from tokenizers import Tokenizer
        from tokenizers.implementations import BertWordPieceTokenizer

        if _TOKENIZER in self.paths:
            tokenizer = Tokenizer.from_str(self.paths[_TOKENIZER].read_text("utf-8"))
        else:
            lowercase = json.loads(self.paths[_TOKENIZER_CONFIG].read_bytes()).get("do_lower_case", True)
            built = BertWordPieceTokenizer(str(self.paths[_VOCABULARY]), lowercase=lowercase)
            tokenizer = Tokenizer.from_str(built.to_str())
        # A tokenizer's own limit would drop the end of a long text without a word.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # "[SEP]" or "<|im_end|>" in someone's text stays text.
        tokenizer.encode_special_tokens = True
        return tokenizer

    def weights(self) -> dict[str, Floats]:
        """The library checks the file. NumPy reads it, since the library would hold the GIL for seconds."""
        from safetensors import safe_open

        with safe_open(self.paths[WEIGHTS], "numpy") as checked:
            names = checked.keys()
        weights = {}
        with self.paths[WEIGHTS].open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            start = file.tell()
            for name in names:
                stored, (first, end) = header[name]["dtype"], header[name]["data_offsets"]
                if stored not in _STORED_TYPES:
                    continue
                file.seek(start + first)
                values = np.frombuffer(file.read(end - first), _STORED_TYPES[stored])
                if stored == "BF16":
                    # NumPy has no bfloat16, which is the upper half of a float32.
                    values = np.left_shift(values, 16, dtype="<u4").view("<f4")
                weights[name] = values.astype(np.float32, copy=False).reshape(header[name]["shape"])
        return weights


def finite(values: Floats) -> Floats:
    """A NaN compares as false with any threshold, and so would pass for "nothing found"."""
    if not np.isfinite(values).all():
        raise InputError(_("The text model gave no usable answer. Its files are damaged: install it again."))
    return values
