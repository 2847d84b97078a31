"""BERT and DistilBERT in NumPy. PyTorch is larger than the workbench, and ONNX Runtime has telemetry."""

import math
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.special import softmax
from threadpoolctl import ThreadpoolController

from workbench.core.tasks import TaskContext
from workbench.text_models.model_files import Floats, ModelFiles, finite

# Enough rows for fast matrix products, and few enough to cancel at once.
_BATCH_TOKENS = 768
# The limit on threads holds for the whole process, so two tasks at once would not restore it.
_ALL_CORES = threading.Lock()
_DISTILBERT_AS_BERT = {
    "transformer.": "encoder.",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        config = files.config()
        files.require("model_type", config.get("model_type"), "bert", "distilbert")
        files.require("hidden_act", config.get("hidden_act", config.get("activation")), "gelu")
        positions = config.get("position_embedding_type", "absolute")
        files.require("position_embedding_type", positions, "absolute")
        self._layers = int(config.get("num_hidden_layers") or config["n_layers"])
        self._heads = int(config.get("num_attention_heads") or config["n_heads"])
        self._epsilon = float(config.get("layer_norm_eps", 1e-12))
        self._weights = {_bert_name(name): values for name, values in files.weights().items()}
        self.tokenizer = files.tokenizer()
        self._opening, self._closing = self.tokenizer.encode("").ids
        # How many tokens fit between the opening and the closing one.
        self.window = len(self._weights["embeddings.position_embeddings.weight"]) - 2

    def states(self, sequences: Sequence[Sequence[int]], task: TaskContext) -> Iterator[Floats]:
        """For each sequence of tokens, a row for each of them, between those of the two that frame it."""
        framed = [[self._opening, *tokens, self._closing] for tokens in sequences]
        blas = ThreadpoolController().select(user_api="blas")
        cores = max((library["num_threads"] for library in blas.info()), default=1)
        batches = _even_batches(framed, cores)
        for start in range(0, len(batches), cores):
            # A core takes a batch of its own. Sharing each product leaves the others idle in between.
            with _ALL_CORES, blas.limit(limits=1), ThreadPoolExecutor(cores) as pool:
                done = list(pool.map(partial(self._run, task=task), batches[start : start + cores]))
            task.check(min((start + cores) / len(batches), 1))
            for batch in done:
                yield from batch

    def linear(self, name: str, rows: Floats) -> Floats:
        product = rows @ self._weights[f"{name}.weight"].T
        product += self._weights[f"{name}.bias"]
        return product

    def _run(self, batch: list[list[int]], task: TaskContext) -> list[Floats]:
        """The sequences lie end to end, so that no time is spent on padding."""
        weights, ends = self._weights, np.cumsum([0, *map(len, batch)])
        positions = np.concatenate([np.arange(len(tokens)) for tokens in batch])
        rows = weights["embeddings.word_embeddings.weight"][np.concatenate(batch)]
        rows += weights["embeddings.position_embeddings.weight"][positions]
        if (segments := weights.get("embeddings.token_type_embeddings.weight")) is not None:
            rows += segments[0]
        rows = self._normalised("embeddings", rows)
        for layer in task.between(f"encoder.layer.{number}" for number in range(self._layers)):
            query, key, value = (
                self.linear(f"{layer}.attention.self.{part}", rows).reshape(len(rows), self._heads, -1)
                for part in ("query", "key", "value")
            )
            query *= query.shape[-1] ** -0.5
            for start, end in pairwise(ends):
                scores = query[start:end].swapaxes(0, 1) @ key[start:end].transpose(1, 2, 0)
                value[start:end] = (softmax(scores, -1) @ value[start:end].swapaxes(0, 1)).swapaxes(0, 1)
            rows += self.linear(f"{layer}.attention.output.dense", value.reshape(rows.shape))
            rows = self._normalised(f"{layer}.attention.output", rows)
            task.check()
            inner = _gelu(self.linear(f"{layer}.intermediate.dense", rows))
            rows = self._normalised(f"{layer}.output", rows + self.linear(f"{layer}.output.dense", inner))
        return np.split(finite(rows), ends[1:-1])

    def _normalised(self, name: str, rows: Floats) -> Floats:
        rows -= rows.mean(axis=1, keepdims=True)
        rows /= np.sqrt(np.square(rows).mean(axis=1, keepdims=True) + self._epsilon)
        rows *= self._weights[f"{name}.LayerNorm.weight"]
        rows += self._weights[f"{name}.LayerNorm.bias"]
        return rows


def _even_batches(sequences: list[list[int]], cores: int) -> list[list[list[int]]]:
    """In their order, in batches of about as many tokens, and as many batches for each core."""
    starts = np.cumsum([0, *map(len, sequences)])
    count = cores * math.ceil(starts[-1] / (cores * _BATCH_TOKENS))
    edges = np.unique(np.searchsorted(starts, np.linspace(0, starts[-1], count + 1)))
    return [sequences[start:end] for start, end in pairwise(edges)]


def _bert_name(name: str) -> str:
    name = name.removeprefix("bert.").removeprefix("distilbert.")
    for theirs, ours in _DISTILBERT_AS_BERT.items():
        name = name.replace(theirs, ours)
    return name


def _gelu(values: Floats) -> Floats:
    """The tanh form, which is within 0.0005 of the exact one, and many times faster in NumPy."""
    factor = np.square(values)
    factor *= 0.0356774081
    factor += 0.7978845608
    factor *= values
    np.tanh(factor, out=factor)
    factor += 1
    values *= factor
    values *= 0.5
    return values
