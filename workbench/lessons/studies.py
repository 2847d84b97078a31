"""The tables that lessons work on: the sample, and tables small enough to read, with their releases.

They have no project file or ledger, so a lesson can overwrite nothing and spend nothing.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.result import AnonymizationResult
from workbench.core.i18n import language
from workbench.core.i18n.translation import _
from workbench.core.resources import sample_project
from workbench.data.table import DataTable
from workbench.dp import domain
from workbench.hierarchy.hierarchy import HierarchyRule
from workbench.privacy.roles import Role
from workbench.project.file.loading import load_project, read_data
from workbench.project.settings.query import RowFilter
from workbench.project.settings.settings import Settings
from workbench.project.settings.statistics import DpSettings

_DIAGNOSES = {
    "Arthritis": _("Arthritis"),
    "Asthma": _("Asthma"),
    "Back pain": _("Back pain"),
    "Cancer": _("Cancer"),
    "Depression": _("Depression"),
    "Diabetes": _("Diabetes"),
    "Fracture": _("Fracture"),
    "Heart disease": _("Heart disease"),
    "Hypertension": _("Hypertension"),
    "Migraine": _("Migraine"),
}


class Study(NamedTuple):
    anonymizer: Anonymizer
    settings: Settings

    @property
    def table(self) -> DataTable:
        return self.anonymizer.table


@cache
def sample() -> Study:
    return study_of(sample_project())


def count_in_sample(**values: str) -> int:
    """The sample's rows that have these values, by column."""
    filters = [RowFilter(name, (value,)) for name, value in values.items()]
    return int(domain.matching(sample().table, sample().settings, filters).sum())


def study_of(project: Path) -> Study:
    """Opens a project without its ledger and budget."""
    settings = load_project(project)
    table = read_data(settings, project)
    return Study(Anonymizer(table), replace(settings, statistics=DpSettings()))


def small_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> DataTable:
    import pandas as pd

    from workbench.data.sources.dataframe import from_frame

    return from_frame(pd.DataFrame(rows, columns=list(header)))


def cells(table: DataTable, names: Sequence[str], rows: Sequence[int] | None = None) -> list[list[str]]:
    """The text of the named columns, row by row, for a `TableBlock`."""
    columns = [table.column(name) for name in names]
    return [[column.text(row) for column in columns] for row in (range(table.rows) if rows is None else rows)]


def small_study(
    quasi: Mapping[str, HierarchyRule], rows: Sequence[Sequence[object]], *sensitive: str
) -> Study:
    """A study of these rows, whose columns are the quasi-identifiers and then the sensitive ones. k is 1."""
    settings = Settings().with_privacy(k=1).with_columns(sensitive, role=Role.SENSITIVE)
    for name, hierarchy in quasi.items():
        settings = settings.with_columns([name], role=Role.QUASI, hierarchy=hierarchy)
    return Study(Anonymizer(small_table((*quasi, *sensitive), rows)), settings)


def at_levels(study: Study, **levels: int) -> AnonymizationResult:
    return study.anonymizer.release(study.settings.with_levels(levels))


def by_input_row(result: AnonymizationResult) -> dict[int, tuple[str, ...]]:
    """What each row is released as, in the input's order. A suppressed one is absent."""
    table, sources = result.table_with_rows()
    return dict(sorted(zip(sources.tolist(), map(tuple, cells(table, table.names)), strict=True)))


def look_alikes(result: AnonymizationResult) -> Counter[tuple[str, ...]]:
    """The size of each equivalence class, by its labels. The table must have only quasi-identifiers."""
    return Counter(by_input_row(result).values())


def translate_diagnosis(value: str) -> str:
    """The sample is in English, so its diagnoses are translated for the trainee."""
    return _DIAGNOSES.get(value, value)


def column_names_note() -> str:
    """Explains the sample's English column names to a trainee who works in another language."""
    if language.current() == language.ENGLISH:
        return ""
    return _(
        "The sample is in English. Its columns are name, patient_number, sex, postal_code, job, "
        "birth_date, diagnosis and visits."
    )
