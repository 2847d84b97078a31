"""What the attack on a release's free text tries to guess, and what the attacker sees of each row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.anonymize.result import AnonymizationResult
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column
from workbench.data.values.notation import ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import interpret
from workbench.pii.demographics import Demographic, trait_of
from workbench.privacy.roles import Role
from workbench.project.linked_joins import joined_name
from workbench.project.prepared_columns import PreparedColumns
from workbench.text.inference.attack import holds_text
from workbench.text.inference.targets import Target


@dataclass(frozen=True, eq=False, repr=False)
class Sought:
    """A column's true values, for an attacker who has only the text, and for one who has the whole row."""

    alone: Target
    # Empty where the release shows all of the column.
    beside_row: Sequence[Target]
    is_sex: bool

    @property
    def is_hidden(self) -> bool:
        """Whether the release shows nothing of the column."""
        return any(each.known is not None and not np.ptp(each.known) for each in self.beside_row)

    def joined(self, table: str, rows: Codes) -> "Sought":
        """For the rows of a table that points to this column's."""
        name = joined_name(table, self.alone.name)
        alone, *beside = (replace(each.take(rows), name=name) for each in (self.alone, *self.beside_row))
        return Sought(alone, beside, self.is_sex)


def text_columns(prepared: PreparedColumns, result: AnonymizationResult) -> list[str]:
    def is_text(name: str) -> bool:
        read = result.source.column(name)
        was_text = prepared.memo.reuse(("holds text", name), read, partial(holds_text, read))
        return was_text and holds_text(result.true_column(name))

    own = (name for name in result.carried if name not in result.joined)
    return [name for name in own if name in result.redacted or is_text(name)]


def sought_in(prepared: PreparedColumns, result: AnonymizationResult, cancel: TaskContext) -> list[Sought]:
    """The quasi-identifiers, released or left out, and the sensitive columns, with the row's person's."""
    sought, shown = list(cancel.between(_sought(prepared, result))), list(_shown(prepared, result))
    for table, (above, rows) in result.traits_in.items():
        theirs = prepared.memo.reuse(("above", table), above.source, partial(PreparedColumns, above.source))
        sought += [each.joined(table, rows) for each in cancel.between(_sought(theirs, above))]
        shown += [codes.take(rows) for codes in _shown(theirs, above)]
    return [replace(s, beside_row=[replace(each, shown=shown) for each in s.beside_row]) for s in sought]


def left_in_doubt(target: Target, kept: Flags) -> Flags:
    """The released rows that show the same of the column as one with another answer does."""
    assert target.known is not None
    known = target.known.astype(np.intp) - target.known.min()
    one_answer = np.zeros(known.max() + 1, np.intp)
    one_answer[known[kept]] = target.of_row[kept]
    return kept & np.isin(known, known[kept & (one_answer.take(known) != target.of_row)])


def _sought(prepared: PreparedColumns, result: AnonymizationResult) -> Iterator[Sought]:
    settings, texts = result.settings, text_columns(prepared, result)
    for name in result.source.names:
        chosen, column = settings.column(name), result.source.column(name)
        if chosen.joined or name in texts:
            continue
        known: Codes = np.zeros(result.source.rows, np.intp)
        if name in result.labels:
            true, known = Target.coarse_and_fine(prepared.column(settings, name)), _label(result, name)
        elif chosen.role is Role.SENSITIVE and name in result.carried:
            counted = prepared.counted_column(settings, name)
            true = Target.coarse_and_fine(counted)
            if name in result.keyed:
                # The leak check comes before the draw. Noise leaves an amount's quartile, more or less.
                known = true[0].of_row if len(true) > 1 else known
            else:
                known = (
                    _released(prepared, result, name)[-1].of_row
                    if result.transforms_of(name)
                    else counted.codes
                )
        elif chosen.role is None and prepared.is_knowable(settings, name):
            # A left-out column's stated type may not suit its cells, which must not stop an export.
            is_text = chosen.reading.type is ValueType.TEXT
            true = _read(prepared, column, chosen.reading if is_text else replace(chosen.reading, type=None))
        else:
            continue
        if true:
            beside = [replace(each, known=known) for each in true]
            hidden = [each for each in beside if left_in_doubt(each, result.rows.kept).any()]
            yield Sought(true[0], hidden, trait_of(column) is Demographic.SEX)


def _shown(prepared: PreparedColumns, result: AnonymizationResult) -> Iterator[Codes]:
    """What the release shows of each row, but for its texts and what is changed at random."""
    passed = {*result.joined, *result.keyed, *text_columns(prepared, result)}
    yield from (_label(result, name) for name in result.labels if name not in passed)
    for name in (name for name in result.carried if name not in passed):
        yield from (each.of_row for each in _released(prepared, result, name))


def _label(result: AnonymizationResult, name: str) -> Codes:
    # A suppressed row has no class. It is never attacked, so any label will do.
    return result.labels[name].codes.take(result.class_of_row, mode="clip")


def _released(prepared: PreparedColumns, result: AnonymizationResult, name: str) -> list[Target]:
    return _read(prepared, result.carried[name], replace(result.settings.column(name).reading, type=None))


def _read(prepared: PreparedColumns, column: Column, reading: ParseOptions) -> list[Target]:
    """Nothing, for a column of free text."""
    return prepared.memo.reuse(
        ("answers", column.name),
        (column, reading),
        lambda: [] if holds_text(column) else Target.coarse_and_fine(interpret(column, reading)),
    )
