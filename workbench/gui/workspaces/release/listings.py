"""What the tabs beneath the plots list."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.views.class_list import sensitive_values
from workbench.core.i18n.translation import _, number, number_rounded_up, round_up
from workbench.data.grouping import Codes
from workbench.data.table import DataTable
from workbench.gui.shell import glossary
from workbench.gui.widgets.grid import GridContents
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.live_release import ShownRelease
from workbench.privacy.equivalence_classes import SUPPRESSED

NO_RELEASE = _("There is no release yet. The message above the plots says what to do.")
_VALUES_SHOWN = 6
_WIDEST_CHECK = 640
_CHECKS_MEASURED = 100


def released_rows(released: ShownRelease, only: Codes | None = None) -> GridContents:
    table, classes = released.rows, released.class_of_row
    sizes = released.result.classes.sizes
    rows: Sequence[int] | Codes = range(table.rows) if only is None else only
    # Shade by position when classes are filtered out, since two neighbours may then both be even.
    bands = classes if only is None else np.cumsum(np.diff(classes.take(only), prepend=-1) != 0) - 1

    def text(row: int, column: int) -> str:
        if column > 1:
            return table.columns[column - 2].text(rows[row])
        group = int(classes[rows[row]])
        return number(int(sizes[group]) if column else group + 1)

    shown_only = _("Shown here only: it is not exported.")
    return GridContents(
        (_("Class"), _("Size"), *table.names),
        len(rows),
        text,
        lambda row: None if bands[row] % 2 else Tone.AFTER,
        {0: f"{glossary.CLASS} {shown_only}", 1: f"{_('The rows in this class.')} {shown_only}"},
        table.columns,
    )


def original_rows(
    table: DataTable, result: AnonymizationResult | None, only: Codes | None = None
) -> GridContents:
    rows: Sequence[int] | Codes = range(table.rows) if only is None else only

    def suppressed(row: int) -> bool:
        return result is not None and result.class_of_row[rows[row]] == SUPPRESSED

    def text(row: int, column: int) -> str:
        if column:
            return table.columns[column - 1].text(rows[row])
        if result is None:
            return "–"
        if suppressed(row):
            return _("suppressed")
        return _("class {number}").format(number=number(int(result.class_of_row[rows[row]]) + 1))

    return GridContents(
        (_("In the release"), *table.names),
        len(rows),
        text,
        lambda row: Tone.BEFORE if suppressed(row) else None,
        {0: _("The class that this row is released in, unless it is suppressed (left out).")},
        table.columns,
    )


def class_rows(released: ShownRelease) -> GridContents:
    result, order = released.result, released.weakest
    figures = _class_figures(result)
    columns: list[tuple[str, Callable[[int], str]]] = [(name, text) for name, _explanation, text in figures]
    columns += [(name, labels.text) for name, labels in result.labels.items()]
    columns += [(name, partial(_values_text, result, name)) for name in result.figures.sensitive]
    return GridContents(
        tuple(name for name, _text in columns),
        len(order),
        lambda row, column: columns[column][1](int(order[row])),
        lambda row: Tone.QUIET if row % 2 else None,
        {position: explanation for position, (_name, explanation, _text) in enumerate(figures)},
        list(result.labels.values()),
        after_source=len(result.figures.sensitive),
    )


def _class_figures(result: AnonymizationResult) -> list[tuple[str, str, Callable[[int], str]]]:
    """For each figure of a class: its heading, its explanation, and a function from a class to its text."""
    figures = result.figures
    columns: list[tuple[str, str, Callable[[int], str]]] = [
        (_("Class"), _("The classes closest to a threshold come first."), lambda group: number(group + 1)),
        (_("Size"), _("The rows in this class."), lambda group: number(int(figures.sizes[group]))),
    ]
    if result.settings.person:
        counted = _("The different people in this class, which is what k counts.")
        columns.append((_("People"), counted, lambda group: number(int(figures.headcounts[group]))))
    if not figures.sensitive:
        return columns
    l, t = figures.l_by_class(), figures.t_by_class()
    columns.append(("ℓ", glossary.L, lambda group: number(int(l[group]))))
    if asked := [measure.column for measure in result.measures if measure.name == "entropy_l"]:
        entropy_l = np.min([figures.sensitive[name or ""].entropy_l for name in asked], axis=0)
        even = _("How many equally common values would be as diverse as this class's.")
        # Rounded down, so that diversity is never overstated.
        columns.append((_("Entropy ℓ"), even, lambda group: number(-round_up(-entropy_l[group], 3))))
    return [*columns, ("t", glossary.T, lambda group: number_rounded_up(t[group]))]


def _values_text(result: AnonymizationResult, name: str, group: int) -> str:
    values = sensitive_values(result, name, group, _VALUES_SHOWN + 1)
    parts = [f"{value} × {number(rows)}" for value, rows in values[:_VALUES_SHOWN]]
    return ", ".join(parts + ["…"] * (len(values) > _VALUES_SHOWN)) or _("(all missing)")


def check_rows(checks: Sequence[ThresholdCheck]) -> GridContents:
    asked = (check for check in checks if check.passed is not None)
    cells = [
        (c.subject, c.asked, c.obtained, ("✔ " if c.passed else "✘ ") + c.status, c.checker) for c in asked
    ]
    return GridContents(
        (_("Check"), _("Asked"), _("Obtained"), _("Status"), _("Checked by")),
        len(cells),
        lambda row, column: cells[row][column],
        lambda row: Tone.QUIET if row % 2 else None,
        {4: _("An exported file is read back and checked again, by pycanon or by plain pandas.")},
        widest_column=_WIDEST_CHECK,
        measured_rows=_CHECKS_MEASURED,
    )
