"""The Python API's releases: open a project, anonymize its data, and export the result."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export, released_table
from workbench.anonymize.keyed_columns import as_exported
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.export import export_linked, released_table_of, table_paths
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.views.recipient_loss import RecipientLoss, recipient_loss
from workbench.anonymize.views.text_inference import linked_text_inference, text_inference
from workbench.api.tables import Data, FilePath, as_table, warn
from workbench.core.errors import InputError, parse_enum, suggestion
from workbench.core.i18n.translation import _, listing, quoted
from workbench.core.notices import Notice, warnings_among
from workbench.data.sources.dataframe import to_frame
from workbench.project.file.loading import load_project, read_data
from workbench.project.linked_input import read_tables, with_extract
from workbench.project.overrides import apply_overrides
from workbench.project.settings.report import Edition, refuse_past_review
from workbench.project.settings.settings import Settings
from workbench.report.linked_writing import check_linked_report, linked_codebook, write_linked_report
from workbench.report.writing import (
    check_codebook_path,
    check_report_path,
    release_codebook,
    release_files,
    write_release_report,
)
from workbench.text.inference.text_model import text_models_named


class Release:
    """Rows that meet a project's thresholds. Get one from `Project.anonymize`."""

    def __init__(self, anonymizer: Anonymizer, settings: Settings, project: Path) -> None:
        self._anonymizer, self._project = anonymizer, project
        self._result = anonymizer.release(settings, project=project)

    @cached_property
    def _loses(self) -> RecipientLoss:
        return recipient_loss(self._anonymizer, self._result)

    def summary(self, *, text_models: Iterable[str] = ()) -> dict[str, Any]:
        """Returns the counts, the figures obtained, the `loss` and `leaks`, as `anonymize --json` does.

        Args:
            text_models: "embeddings" or "instructions": installed models that also guess columns from the
                free text. A later report has their figures too.

        Raises:
            WorkbenchError: A model is not installed, or is damaged.
        """
        guessed = text_inference(self._result, models=text_models_named(text_models))
        return self._result.summary() | self._loses.summary() | guessed.summary()

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        """Returns the released rows as text. A missing value is the empty string.

        The independent check needs a file to read back, so hand out what `export` writes instead.
        Each warning about the release is given as a UserWarning.

        Args:
            table: Of a linked project, the name of the table that is wanted.

        Raises:
            WorkbenchError: A leak is neither repaired nor accepted, or the pseudonyms' key cannot be used.
        """
        _refuse_if_given(table=table)
        notices = list[Notice]()
        frame = to_frame(released_table(self._result, self._project, notices.append))
        result = self._as_exported()
        for notice in (*_accepted(result), *warnings_among(result.notices), *notices):
            warn(notice)
        return frame

    def export(
        self,
        path: FilePath,
        *,
        report: FilePath | None = None,
        edition: str = "internal",
        codebook: FilePath | None = None,
        format: str | None = None,
    ) -> None:
        """Write the release. The file appears only once the independent check has read it back and passed it.

        Each warning about the release, such as that a new key was made, is given as a UserWarning.

        Args:
            path: The file to write or replace: .csv, .tsv, .xlsx, .parquet, .sav, .dta, .sqlite or .db.
            report: A .pdf or .html report to write afterwards, with the details of the project's [report].
            edition: The report's: "internal", which can show personal data, or "recipient".
            codebook: A .pdf, .html, .csv or .xlsx file for the recipient, which says what was done to each
                column. It is written with the release, or neither is.
            format: A linked project's `path` is a folder or an SQLite file. This is the suffix of the files
                in the folder, if not "csv".

        Raises:
            WorkbenchError: A leak is neither repaired nor accepted, the check fails, or a file cannot be
                written or is one that the project uses. If only the report fails, the release stays.
        """
        _refuse_if_given(format=format)
        result, project, release = self._result, self._project, Path(path)
        chosen = parse_enum(Edition, "edition", edition)
        if report is not None:
            protected = release_files(result.settings, project, release, result.source.origin.path)
            check_report_path(Path(report), protected)
            refuse_past_review(result.settings.report)
        described = None
        if codebook is not None:
            check_codebook_path(Path(codebook), [] if report is None else [Path(report)])
            described = release_codebook(result, release, Path(codebook), project)
        exported = export(result, release, project, codebook=described)
        result = self._as_exported()
        notices = [*_accepted(result), *warnings_among([*result.notices, *exported.notices])]
        if report is not None:
            notices += write_release_report(result, exported, release, Path(report), chosen, project=project)
        for notice in notices:
            warn(notice)

    def _as_exported(self) -> AnonymizationResult:
        """A release that was made before its key had a preview's draw, and so had its figures."""
        if (result := as_exported(self._result, self._project)) is not self._result:
            self._result = result
            vars(self).pop("_loses", None)
        return result


class _LinkedRelease(Release):
    def __init__(self, anonymizer: LinkedAnonymizer, settings: Settings, project: Path) -> None:
        self._linked, self._project = anonymizer.release(settings, project=project), project
        # Until then the project may have no key, and the figures of a random draw are an example's.
        self._went_out = False

    def summary(self, *, text_models: Iterable[str] = ()) -> dict[str, Any]:
        linked = self._linked.as_exported(self._project) if self._went_out else self._linked
        return (
            linked.summary() | linked_text_inference(linked, models=text_models_named(text_models)).summary()
        )

    def to_frame(self, table: str | None = None) -> pd.DataFrame:
        linked, notices = self._linked, list[Notice]()
        if table is None or table not in linked.tables:
            raise InputError(
                f"{_('Name one of the linked tables.')} {suggestion(table or '', linked.tables)}"
            )
        frame = to_frame(released_table_of(linked, table, self._project, notices.append))
        for notice in (*self._told(), *notices):
            warn(notice)
        return frame

    def export(
        self,
        path: FilePath,
        *,
        report: FilePath | None = None,
        edition: str = "internal",
        codebook: FilePath | None = None,
        format: str | None = None,
    ) -> None:
        linked, project, chosen = self._linked, self._project, parse_enum(Edition, "edition", edition)
        report, codebook = (None if file is None else Path(file) for file in (report, codebook))
        paths = table_paths(linked.settings, Path(path), format)
        check_linked_report(report, chosen, codebook, paths, linked.settings, project)
        described = linked_codebook(linked, codebook) if codebook else None
        exported = export_linked(linked, paths, project, codebook=described)
        notices = [*self._told(), *warnings_among(exported.notices)]
        if report:
            notices += write_linked_report(linked, exported, report, chosen, project=project)
        for notice in notices:
            warn(notice)

    def _told(self) -> list[Notice]:
        self._went_out, linked = True, self._linked.as_exported(self._project)
        return [*(leak.notice() for leak in linked.leaks), *warnings_among(linked.notices)]


class Project:
    """A project file's settings. Get one from `open_project`."""

    def __init__(self, path: Path) -> None:
        self._path = path.absolute()
        self._settings = load_project(path)
        self._anonymizer: Anonymizer | None = None
        self._linked: LinkedAnonymizer | None = None

    def anonymize(self, *, data: Data | Mapping[str, Data] | None = None, **overrides: object) -> Release:
        """Search for a release that meets the project's thresholds. No file is written.

        Args:
            data: A table to use in place of the project's own, such as its next extract. The project's
                own is read only once, and later calls build on the earlier searches. For a linked
                project, give a folder, a workbook or a database, or else tables by their names.
            **overrides: Any key of the project's [privacy] or [search], for this call alone, as in
                `anonymize(k=10, l=2, l_kind="entropy")`. None switches an optional threshold off.

        Returns:
            The release. It may still have leaks, which its `summary` lists and its `export` refuses.

        Raises:
            WorkbenchError: No release meets the thresholds, a keyword is wrong, or the data cannot be used.
        """
        settings = apply_overrides(self._settings, overrides)
        if settings.is_linked:
            return self._linked_release(settings, data)
        if data is not None:
            return Release(Anonymizer(as_table(data, settings)), settings, self._path)
        self._anonymizer = self._anonymizer or Anonymizer(read_data(settings, self._path))
        return Release(self._anonymizer, settings, self._path)

    def _linked_release(self, settings: Settings, data: Data | Mapping[str, Data] | None) -> Release:
        if data is None:
            self._linked = self._linked or LinkedAnonymizer.of(read_tables(settings, self._path))
            return _LinkedRelease(self._linked, settings, self._path)
        if isinstance(data, str | os.PathLike):
            settings = with_extract(settings, data)
            tables = read_tables(settings, self._path)
        elif isinstance(data, Mapping) and data.keys() == settings.tables.keys():
            tables = {name: as_table(given, settings.showing(name)) for name, given in data.items()}
        else:
            message = _("The project links several tables. Give a folder, or a table for each of {names}.")
            raise InputError(message.format(names=listing(map(quoted, settings.tables), 20)))
        return _LinkedRelease(LinkedAnonymizer.of(tables), settings, self._path)


def open_project(path: FilePath) -> Project:
    """Read a project file, such as one that the window or `workbench init` wrote.

    Args:
        path: The project's TOML file. Paths inside it are relative to its folder.

    Returns:
        The project. Its data is not read until `anonymize` needs it.

    Raises:
        WorkbenchError: The file cannot be read, has a wrong key or value, or is of a later format.
    """
    return Project(Path(path))


def _refuse_if_given(**keywords: object) -> None:
    for keyword in (keyword for keyword, value in keywords.items() if value is not None):
        raise InputError(_("{keyword} is only for a project of linked tables.").format(keyword=keyword))


def _accepted(result: AnonymizationResult) -> list[Notice]:
    return [leak.notice() for leak in result.leaks]
