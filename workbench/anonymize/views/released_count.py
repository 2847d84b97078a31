"""A count of one value, as the recipient could make it from the release."""

import numpy as np

from workbench.anonymize.result import AnonymizationResult
from workbench.project.prepared_table import PreparedTable


def released_count(
    prepared: PreparedTable, result: AnonymizationResult, name: str | None, value: str
) -> tuple[int, int]:
    """The rows that show the value itself, and those together with the rows whose label may stand for it.

    With no `name`, every row counts. The column must be one whose values are released.
    """
    if name is None:
        return result.rows_out, result.rows_out
    kept, typed = result.kept_rows(), prepared.column(result.settings, name)
    if name in result.carried:
        cells = result.carried[name].take(kept)
    else:
        cells = result.labels[name].take(result.class_of_row.take(kept))
    having = np.array([text == value for text in typed.values]).take(typed.codes.take(kept))
    source = prepared.source(result.settings, name)
    spellings = {value, *source.dictionary.take(np.unique(source.codes.take(kept[having]))).to_pylist()}
    sure = np.array([text in spellings for text in cells.values]).take(cells.codes)
    # A value that was changed at random is counted as it reads.
    truthful = all(transform.truthful for transform in result.transforms_of(name))
    possible = sure | (truthful & np.isin(cells.codes, cells.codes[having]))
    return int(sure.sum()), int(possible.sum())
