"""`workbench anonymize` for a linked project: a file for each table, checked and written together."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.anonymize.leaks.leak import open_leaks
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.export import check_linked_destination, export_linked, table_paths
from workbench.anonymize.views.text_inference import linked_text_inference
from workbench.cli import report_options as reports
from workbench.cli.output import print_json, print_notices, print_table, say
from workbench.cli.progress import abort_on_interrupt, search_linked, show_progress
from workbench.cli.release_details import print_checks
from workbench.cli.text_guesses import guesses_json, print_guesses
from workbench.core.i18n.translation import _, number
from workbench.core.notices import notices_as_json
from workbench.project.linked_input import read_tables
from workbench.project.settings.report import Edition
from workbench.project.settings.settings import Settings
from workbench.report.linked_writing import check_linked_report, linked_codebook, write_linked_report
from workbench.text.inference.text_model import TextModel


def release_linked(
    settings: Settings,
    project: Path,
    output: Path,
    *,
    suffix: str | None,
    codebook: Path | None,
    report: Path | None,
    edition: Edition,
    models: Sequence[TextModel],
    as_json: bool,
) -> None:
    paths = table_paths(settings, output, suffix)
    check_linked_destination(paths, settings, project)
    check_linked_report(report, edition, codebook, paths, settings, project)
    with abort_on_interrupt():
        with show_progress(_("Reading…")) as work:
            anonymizer = LinkedAnonymizer.of(read_tables(settings, project, work))
        result = search_linked(anonymizer, project, settings)
        accepted = [leak.notice() for leak in result.leaks if leak.accepted]
        # The figures of a random draw wait for the export, which may first have to make the key.
        print_notices(early := [*accepted, *result.notices_of(draws=False)])
        with show_progress(_("Guessing from the text…")) as work:
            # A leak stops the export, so no model's minutes are spent on it.
            guessed = linked_text_inference(result, work, () if open_leaks(result.leaks) else models)
        with show_progress(_("Writing and checking…")) as work:
            described = linked_codebook(result, codebook) if codebook else None
            exported = export_linked(result, paths, project, work, codebook=described)
    result = result.as_exported(project)
    told = [*accepted, *result.notices, *exported.notices, *guessed.notices()]
    print_notices([notice for notice in told if notice not in early])
    if report:
        write = partial(write_linked_report, result, exported, report, edition, project=project)
        reports.write_report(write, release=output)
    if as_json:
        print_json(result.summary() | guesses_json(guessed) | notices_as_json(told))
        return
    say(result.verdict())
    say(_("Wrote {path}.").format(path=output))
    if codebook:
        say(_("Wrote the codebook {path}.").format(path=codebook))
    reports.say_written(report)
    lines = (
        (name, number(table.result.source.rows), number(table.result.rows_out), table.describe_quasi())
        for name, table in result.tables.items()
    )
    print_table((_("Table"), _("Rows"), _("Released"), _("Quasi-identifiers")), lines)
    print_checks(exported.link_checks)
    passed = sum(len(checks) for checks in exported.checks.values())
    say(
        _("Each table also passed its own checks, {count} in all. The report lists them.").format(
            count=passed
        )
    )
    print_guesses(guessed)
