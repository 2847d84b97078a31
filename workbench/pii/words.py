"""The detector's word lists: two files for column names and labels, and `text_words.toml` for cells."""

import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any


def word_list(title: str) -> frozenset[str]:
    return word_lists()[title]


@cache
def word_lists() -> dict[str, frozenset[str]]:
    """Every list by its title, with the words of each phrase run together."""
    document: dict[str, Any] = {}
    for file in ("column_words.toml", "subject_words.toml", "text_words.toml"):
        document |= tomllib.loads(files("workbench.pii").joinpath(file).read_text("utf-8"))
    for kind, entry in document.pop("kinds").items():
        document |= {kind: entry["words"], f"{kind} alone": entry.get("alone", "")}
    document |= {f"topic {topic}": text for topic, text in document.pop("topics").items()}
    document |= {f"subject {kind}": text for kind, text in document.pop("subjects").items()}
    document |= {f"values {kind}": text for kind, text in document.pop("in_values").items()}
    document |= {f"breakdown {topic}": text for topic, text in document.pop("breakdowns").items()}
    filler = document["filler"].split(", ")

    def spellings(text: str) -> Iterator[str]:
        for words in map(str.split, text.split(",")):
            yield "".join(words)
            # "né le" needs its filler, or any "ne" would be a date.
            if len(essential := [word for word in words if word not in filler]) > 1:
                yield "".join(essential)

    return {title: frozenset(filter(None, spellings(text))) for title, text in document.items()}


def without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
