"""The option and the output of the attack on free text, which `anonymize` and `audit` share."""

from typing import Annotated, Any

import typer

from workbench.cli.output import print_block, say
from workbench.core.i18n.translation import _
from workbench.text.inference.figures import TextInference
from workbench.text.inference.text_model import TextModel

TextModels = Annotated[
    list[TextModel] | None,
    typer.Option("--text-model", help=_("Also guess columns from free text with this installed model.")),
]


def guesses_json(found: TextInference, *, details: bool = False) -> dict[str, Any]:
    return found.summary() | (found.words_summary() if details else {})


def print_guesses(found: TextInference, *, details: bool = False) -> None:
    """The words are cell values, and a command's output is often logged, so they wait to be asked for."""
    if found.texts and not found.notices():
        say("")
        say(found.sentence)
    for table in (found.table(words=False), *[found.words_table()] * details):
        if table.rows:
            print_block(table)
