"""The Python API's audits: examine a table or a folder, decide on it, and report."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.api.tables import Data, FilePath, as_table, warn
from workbench.auditing import run_audit as auditing
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision import audit_file
from workbench.auditing.decision.advice import Advice, advise, write_repair
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.audit_file import SavedAudit, save_audit
from workbench.auditing.decision.record import Outcome
from workbench.auditing.folder.folder_input import folder_input, is_folder, open_folder
from workbench.auditing.from_arguments import audit_settings, read_audited_table
from workbench.core.errors import parse_enum
from workbench.data.other_contents.dataframe import frame_contents
from workbench.data.sources.named_tables import source_named
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.tidying import tidy_name
from workbench.project.presets.presets import chosen_thresholds
from workbench.project.settings.audit import Law
from workbench.project.settings.recipient import Recipient
from workbench.project.settings.report import Edition, ReportDetails, review_date_from
from workbench.report.writing import (
    check_report_path,
    write_audit_report,
)


class Audit:
    """How exposed the people in a table are. Get one from `audit` or `open_audit`."""

    def __init__(self, saved: SavedAudit) -> None:
        self._saved = saved
        self._assessment = Assessment(auditing.audit(saved.audit_input), saved.record)

    @cached_property
    def _advice(self) -> Advice:
        return advise(self._assessment)

    def summary(self) -> dict[str, Any]:
        """Returns the figures, `findings`, `recommendation` and `decision`, as `audit --json` does."""
        return self._assessment.summary(self._saved.notices)

    def advice(self) -> dict[str, Any]:
        """Returns the steps to take, as `advice`, and as `advice_mends` whether they are enough.

        They are found by repairing a copy of the table and auditing that, which takes longer than the audit.
        """
        return self._advice.summary()

    def repair(self, project: FilePath) -> None:
        """Write a project that releases the audited file with the advice taken.

        Args:
            project: The TOML file to write or replace.

        Raises:
            WorkbenchError: There is nothing that a release can mend, or the file cannot be written.
        """
        write_repair(self._advice, Path(project), self._saved.files())

    def accept(self, finding: str, reason: str) -> None:
        """Let a finding stand. That withdraws any decision.

        Args:
            finding: The `name` of one of the summary's `concerns`.
            reason: Why it may stand. The internal report prints it.

        Raises:
            WorkbenchError: There is no such concern, or no reason.
        """
        self._assessment = self._assessment.accept(finding, reason)
        vars(self).pop("_advice", None)

    def decide(
        self,
        decision: str,
        *,
        note: str = "",
        purpose: str = "",
        recipient: str = "",
        attacker: str = "",
        responsible: str = "",
        review_date: date | str | None = None,
    ) -> None:
        """Record a decision on the file, with today's date. `save` keeps it, and `report` prints it.

        Args:
            decision: "approve", "approve-with-conditions" or "refuse".
            note: The conditions, or else the reason.
            purpose: What the file is for.
            recipient: Who gets the file.
            attacker: Whom you assume, as for `report`.
            responsible: Who decides.
            review_date: When to look at it again.

        Raises:
            WorkbenchError: An argument is wrong, or an approval leaves a finding open that must be accepted.
        """
        details = ReportDetails(purpose, recipient, attacker, responsible, review_date_from(review_date))
        self._assessment = self._assessment.decide(parse_enum(Outcome, "decision", decision), note, details)

    def save(self, path: FilePath) -> None:
        """Save the audit's files, roles and decision, for `open_audit`, the command or the window.

        Args:
            path: The file to write or replace, whose name ends in .audit.

        Raises:
            WorkbenchError: A table is no file or has changed since it was read, or `path` is not writable.
        """
        save_audit(replace(self._saved, record=self._assessment.record), Path(path))

    def report(
        self,
        path: FilePath,
        *,
        edition: str = "internal",
        purpose: str = "",
        recipient: str = "",
        attacker: str = "",
        responsible: str = "",
        review_date: date | str | None = None,
    ) -> None:
        """Write a report to sign. A detail that is not given, here or to `decide`, is a line to fill in.

        Args:
            path: The file to write or replace. Its suffix, .pdf or .html, chooses the format.
            edition: "internal" has every finding, and can show personal data. "recipient" tells only
                what the audited file itself shows, and gives a UserWarning for a grave finding left out.
            purpose: What the file is for.
            recipient: Who gets the file.
            attacker: Whom you assume, if not someone who knows that a person is in the file, and their
                quasi-identifiers. The words change no figure.
            responsible: Who answers for the file.
            review_date: When to look at it again, as a date or as text such as "2030-06-30".

        Raises:
            WorkbenchError: An argument is wrong, or `path` is one of the audit's tables or is not writable.
        """
        details = ReportDetails(purpose, recipient, attacker, responsible, review_date_from(review_date))
        chosen = parse_enum(Edition, "edition", edition)
        check_report_path(Path(path), self._saved.files())
        assessment = self._assessment.with_details(details)
        advice = self._advice if chosen is Edition.INTERNAL else None
        for notice in write_audit_report(assessment, Path(path), chosen, advice=advice):
            warn(notice)


def audit(
    table: Data,
    *,
    quasi: Iterable[str] = (),
    sensitive: Iterable[str] = (),
    identifiers: Iterable[str] = (),
    pseudonyms: Iterable[str] = (),
    k: int | None = None,
    preset: str | None = None,
    person: str | None = None,
    weight: str | None = None,
    household: str | None = None,
    count: Iterable[str] = (),
    no_count: bool = False,
    sampling_fraction: float | None = None,
    outside: Data | None = None,
    population: Data | None = None,
    earlier: Data | None = None,
    original: Data | None = None,
    holdout: Data | None = None,
    hierarchies: Mapping[str, FilePath] | None = None,
    types: Mapping[str, str] | None = None,
    missing: Mapping[str, Iterable[object]] | None = None,
    not_missing: Mapping[str, Iterable[object]] | None = None,
    know: Mapping[str, object] | None = None,
    rule_out: Mapping[str, Iterable[object]] | None = None,
    isolation: tuple[float, int] | None = None,
    audience: str | None = None,
    law: str = "gdpr",
    text_models: Iterable[str] = (),
) -> Audit:
    """Measure how exposed the people in a table are, and attack it as an outsider would.

    Rows that agree in every quasi-identifier form a class, and a small class singles people out. The audit
    measures the classes, scans for identifiers, and runs each linkage and inference attack that the
    arguments allow. An audit that finds nothing shows only that these attacks failed.

    Args:
        table: The table to audit, made by any tool. What a file holds beside its table is examined too,
            and so are a DataFrame's index and `attrs`. Of a folder, every file is audited, and how they join.
        quasi: The quasi-identifiers: the columns that an outsider could know. At least one is needed,
            except for a synthetic table, a table of counts or a folder.
        sensitive: The columns whose values an attacker must not learn.
        identifiers: The columns that name people. Their values are sought in the other columns too.
        pseudonyms: The columns that stand for people, which would otherwise be taken for identifiers.
        k: The smallest class with which the table passes.
        preset: The name of thresholds to pass, such as "health-canada". With `k`, both must be met.
        person: The column that tells people apart. A class's size then counts people, not rows.
        weight: The column of sampling weights: how many people of the population each row stands for.
        household: The column that tells households apart, for the risk that any member is found.
        count: For a table of counts, the column or columns that say how many people a line stands for.
        no_count: Whether each row is one person's, though the table looks like one of counts.
        sampling_fraction: The share of the population that is in the table, such as 0.01, for estimating
            how many people are unique in that population.
        outside: A table that the attacker holds, to link rows to. Columns are matched by name.
        population: A table of everybody who could be in `table`, for journalist risk, k-map and δ-presence.
        earlier: An earlier release about the same people, for what the two give away together.
        original: The real table that `table` was synthesised from. The audit then looks for copies of its
            rows, and measures each attack against chance, in place of the tests on classes.
        holdout: With `original`: real rows that the generator never saw, on which chance is measured.
        hierarchies: By column, a hierarchy file that says which values each label covers.
        types: By column, "text", "number" or "date", in place of the detected type.
        missing: By column, further values that mean "unknown".
        not_missing: By sensitive column, marks such as "NA" that are real values.
        know: By column, what a neighbour knows about one person, whom the audit then looks up.
        rule_out: By sensitive column, the values that the attacker can rule out.
        isolation: (c, t), by default (2, 5). A guess isolates a record if fewer than t records lie within
            c times that record's distance from the guess.
        audience: Who would get the table: "public", "contract" or "internal". The recommendation suits them.
        law: "gdpr", or "hipaa", which adds the Safe Harbor checklist to the findings.
        text_models: "embeddings" or "instructions": installed models that also guess columns from free text.

    Returns:
        The audit. A table that fails raises no error: read `summary()["passes"]`.

    Raises:
        WorkbenchError: A table cannot be read, a named column is not in it, or an argument is wrong.
    """
    trees = {tidy_name(name): Path(path).absolute() for name, path in (hierarchies or {}).items()}
    settings = audit_settings(
        quasi=quasi,
        sensitive=sensitive,
        identifiers=identifiers,
        pseudonyms=pseudonyms,
        person=person,
        weight=weight,
        household=household,
        count=count,
        no_count=no_count,
        sampling_fraction=sampling_fraction,
        hierarchies=trees,
        types=types or {},
        missing=missing or {},
        not_missing=not_missing or {},
        known=know or {},
        ruled_out=rule_out or {},
        isolation=isolation,
        text_models=text_models,
    )
    settings = replace(
        settings,
        thresholds=chosen_thresholds(preset, k),
        audience=None if audience is None else parse_enum(Recipient, "audience", audience),
        law=parse_enum(Law, "law", law),
    )
    outside_table, population_table, earlier_table, real, held = (
        None if data is None else as_table(data) for data in (outside, population, earlier, original, holdout)
    )
    if isinstance(table, str | os.PathLike) and is_folder(table):
        folder, others = (
            open_folder(Path(table), ReadOptions()),
            (outside_table, population_table, earlier_table),
        )
        return Audit(SavedAudit(folder_input(folder, settings, *others, original=real, holdout=held), trees))
    if isinstance(table, str | os.PathLike):
        audited = read_audited_table(source_named(table), ReadOptions(), settings)
    else:
        audited = as_table(table)
    contents = frame_contents(table) if isinstance(table, pd.DataFrame) else None
    audit_input = AuditInput(
        audited,
        settings,
        outside_table,
        population_table,
        earlier_table,
        given_contents=contents,
        original=real,
        holdout=held,
    )
    return Audit(SavedAudit(audit_input, trees))


def open_audit(path: FilePath) -> Audit:
    """Run a saved audit again, with its files, roles and decision.

    If a file no longer has the bytes that were audited, a UserWarning says so and the decision is gone.

    Args:
        path: The .audit file. Paths inside it are relative to its folder.

    Returns:
        The audit.

    Raises:
        WorkbenchError: The saved audit is damaged or of a later format, or one of its files cannot be read.
    """
    saved = audit_file.open_audit(Path(path))
    opened = Audit(saved)
    for notice in (*saved.notices, *opened._assessment.notices()):
        warn(notice)
    return opened
