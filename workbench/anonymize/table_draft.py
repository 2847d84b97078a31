"""One table on its way into a file: what a writer is given, and what the verifier must then find."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from workbench.anonymize.checks import ThresholdCheck
from workbench.anonymize.keyed_columns import PREVIEW_SECRET
from workbench.anonymize.output_content import (
    release_content,
    without_identifying_labels,
    without_telling_codes,
)
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.verify.expectations.build import build_expectations
from workbench.anonymize.verify.expected_release import ExpectedRelease
from workbench.core.errors import InputError, UnmetError
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice
from workbench.core.tasks import TaskContext
from workbench.data.table import Column
from workbench.data.writers.content import OutputTable
from workbench.data.writers.output_format import OutputFormat


@dataclass(frozen=True, eq=False, repr=False)
class TableDraft:
    content: OutputTable
    expected: ExpectedRelease
    notices: Sequence[Notice]


def draft_table(
    result: AnonymizationResult,
    pseudonyms: Sequence[Column],
    form: OutputFormat,
    path: Path,
    cancel: TaskContext,
    *,
    with_codebook: bool,
) -> TableDraft:
    """Sorts and describes the released rows. Nothing is written: `path` is only for messages."""
    if result.keyed and result.secret in (None, PREVIEW_SECRET):
        raise AssertionError("a release was to be written before `with_key` had drawn it")
    table, input_rows = result.table_with_rows(pseudonyms, cancel.check)
    try:
        content, notices = release_content(result, result.without_joined(table), cancel), list[Notice]()
        form.check(content)
    except InputError as error:
        raise InputError(_("{path} was not written. {problem}").format(path=path, problem=error)) from error
    # Only a codebook and the formats with labels let a label out.
    labelled = bool(form.heading(content.names, {}).labels)
    if with_codebook or labelled:
        content, notices = without_identifying_labels(result, content, cancel)
    if labelled:
        content, renumbered = without_telling_codes(result, content)
        notices += renumbered
    expected = build_expectations(result, table, input_rows, form, content, cancel)
    return TableDraft(content, expected, [*notices, *form.heading(content.names, content.labels).notices])


def all_passed(checks: Iterable[ThresholdCheck], path: Path, cancel: TaskContext) -> list[ThresholdCheck]:
    """Runs the checks of a written file, and raises at the first that fails."""
    passed: list[ThresholdCheck] = []
    for check in checks:
        # The number of checks is not known ahead, so the progress only approaches its end.
        cancel.check(len(passed) / (len(passed) + 4))
        if not check.passed:
            raise UnmetError(
                _(
                    "{path} was not written: read back, it failed the independent check. {subject}: "
                    "asked {asked}, but {checker} found {obtained}. Please report this."
                ).format(path=path, **vars(check))
            )
        passed.append(check)
    return passed
