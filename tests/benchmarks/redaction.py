"""Scores redaction on labelled texts: python -m tests.benchmarks.redaction FOLDER [--held-out] [--speed]

FOLDER has english.jsonl and french.jsonl, each line a text and its spans. A method is given all the texts of
a language, as it would be a column, and is scored on one half. Rules are written on the development half
alone. Score the held-out half only once they are frozen.

`entities` is scored if its model is installed, and Presidio if PRESIDIO_PYTHON names a Python that has it.
"""

import hashlib
import json
import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from workbench.data.table import Column, Origin, recode, text_array
from workbench.text.entities import EntityReader
from workbench.text.redactor import Redactor
from workbench.text_models.purpose import Purpose
from workbench.text_models.store import is_available, load_entity_recogniser

K = 5
CASES = {"as written": str, "lower case": str.lower, "capitals": str.upper}


def is_held_out(text):
    return hashlib.sha256(text.encode()).digest()[0] % 2 == 1


def column_of(texts):
    return Column("notes", *recode(np.arange(len(texts)), text_array(texts)), Origin("notes"))


def strict(texts, _language):
    column = column_of(texts)
    redacted = Redactor(column).redact(K)
    return [redacted.spans(code) for code in column.codes.tolist()]


def entities(texts, _language):
    column = column_of(texts)
    redactor = Redactor(column)
    redacted = redactor.redact(K, entities=EntityReader(load_entity_recogniser()).entities(redactor))
    return [redacted.spans(code) for code in column.codes.tolist()]


def presidio(texts, language):
    command = [os.environ["PRESIDIO_PYTHON"], "-P", Path(__file__).with_name("presidio_peer.py"), language]
    return json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))


# Each takes the texts and their language, and gives each text's spans, which begin with a start and an end.
METHODS = {"strict": strict}
if is_available(Purpose.ENTITIES):
    METHODS["entities"] = entities
if "PRESIDIO_PYTHON" in os.environ:
    METHODS["Presidio"] = presidio


def score(examples, found):
    """The share of each kind of span whose letters and digits are all masked, and of other words kept."""
    outcomes = {}
    for example, spans in zip(examples, found, strict=True):
        text = example["text"]
        masked, labelled = np.zeros(len(text), bool), np.zeros(len(text), bool)
        for start, end, *_mask in spans:
            masked[start:end] = True
        for start, end, kind in example["spans"]:
            labelled[start:end] = True
            whole = all(masked[place] for place in range(start, end) if text[place].isalnum())
            outcomes.setdefault(kind, []).append(whole)
        for word in re.finditer(r"\w+", text):
            if not labelled[slice(*word.span())].any():
                outcomes.setdefault("kept", []).append(not masked[slice(*word.span())].any())
    return {kind: np.mean(each) for kind, each in outcomes.items()}


def in_case(text, case):
    """Letter by letter, so that the spans hold."""
    return "".join(case(letter) if len(case(letter)) == 1 else letter for letter in text)


def read(folder, language):
    return list(map(json.loads, (folder / f"{language}.jsonl").read_text("utf-8").splitlines()))


def accuracy(folder, held_out):
    print("method, language, case: names, places, numbers and dates masked; other words kept")
    for name, method in METHODS.items():
        for language in ("english", "french"):
            examples = read(folder, language)
            scored = [n for n, each in enumerate(examples) if is_held_out(each["text"]) == held_out]
            for title, case in CASES.items():
                found = method([in_case(each["text"], case) for each in examples], language)
                shares = score([examples[n] for n in scored], [found[n] for n in scored])
                figures = (f"{shares[kind]:.3f}" for kind in ("name", "place", "id", "date", "kept"))
                print(f"{name}, {language}, {title}:", *figures)


def speed(folder, count=100_000):
    """The English texts, each with a made-up name so that no two are alike."""
    texts, draw = [each["text"] for each in read(folder, "english")], random.Random(0)
    names = ("".join(draw.choices("abcdefghilmnoprstu", k=7)).title() for _note in range(count))
    notes = [f"{draw.choice(texts)} Seen by {name}." for name in names]
    wall, processor = time.perf_counter(), time.process_time()
    written = Redactor(column_of(notes)).redact(K).texts
    print(
        f"strict: {len(written):,} notes of {np.mean(list(map(len, notes))):.0f} characters in",
        f"{time.perf_counter() - wall:.1f} s, with {time.process_time() - processor:.1f} s of processor time",
    )
    if "entities" in METHODS:
        entities(notes[-10:], "english")  # loads the models
        wall, processor, few = time.perf_counter(), time.process_time(), notes[:300]
        entities(few, "english")
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(
            f"entities: {len(few)} notes in {wall:.1f} s of wall time, or {len(few) / wall:.1f} a second,",
            f"with {processor:.1f} s of processor time",
        )


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if "--speed" in sys.argv:
        speed(Path(sys.argv[1]))
    else:
        accuracy(Path(sys.argv[1]), "--held-out" in sys.argv)
