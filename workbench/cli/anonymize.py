"""`workbench anonymize`: search for a project's release, verify it and export it."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import EXPORT_FORMATS, check_destination, export
from workbench.anonymize.keyed_columns import as_exported
from workbench.anonymize.leaks.result_check import refuse_leaks
from workbench.anonymize.pseudonyms.key import key_path
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.verdict import verdict
from workbench.anonymize.views.recipient_loss import recipient_loss
from workbench.anonymize.views.text_inference import text_inference
from workbench.cli import report_options as reports
from workbench.cli.anonymize_linked import release_linked
from workbench.cli.options import Project, option
from workbench.cli.output import AsJson, print_json, print_notices, print_table, say
from workbench.cli.progress import abort_on_interrupt, search, show_progress
from workbench.cli.release_details import details_json, print_checks, print_details
from workbench.cli.text_guesses import TextModels, guesses_json, print_guesses
from workbench.core.errors import InputError, WorkbenchError
from workbench.core.files.atomic import check_target
from workbench.core.i18n.translation import _
from workbench.core.notices import notices_as_json, warnings_among
from workbench.data.sources.named_tables import source_named
from workbench.project.file.loading import load_project, options_for, read_data
from workbench.project.linked_input import with_extract
from workbench.project.overrides import apply_overrides
from workbench.project.presets.presets import find_preset, tightened
from workbench.project.settings.protection import DiversityKind
from workbench.project.settings.report import Edition, refuse_past_review
from workbench.project.settings.settings import PseudonymFiles, RecodingMethod, Settings
from workbench.report.writing import (
    CODEBOOK_FORMATS,
    check_codebook_path,
    release_codebook,
    release_files,
    write_release_report,
)
from workbench.text.inference.text_model import text_models_named

HELP = _("Find the best release of a project's data, check it and write it.")
_OUTPUT_HELP = _("The file to write: {suffixes}. For linked tables, a folder or an SQLite file.").format(
    suffixes=", ".join(EXPORT_FORMATS)
)
_CODEBOOK_HELP = _("Also write what was done to each column: {suffixes}.").format(
    suffixes=", ".join(CODEBOOK_FORMATS)
)


def command(
    project: Project,
    output: Annotated[Path, option("OUT", _OUTPUT_HELP, "-o", "--output")],
    data: Annotated[Path | None, option("FILE", _("Read this file, database or folder instead."))] = None,
    form: Annotated[
        str | None,
        option("SUFFIX", _("Of the files in a linked project's folder; csv if not given."), "--format"),
    ] = None,
    k: Annotated[int | None, option("N", _("Fewest rows in a class."))] = None,
    l: Annotated[float | None, option("N", _("Fewest sensitive values in a class."))] = None,
    l_kind: Annotated[DiversityKind | None, typer.Option(help=_("How those values are counted."))] = None,
    c: Annotated[float | None, option("X", _("The c of recursive diversity."))] = None,
    t: Annotated[float | None, option("X", _("Farthest a class may stray, 0 to 1."))] = None,
    preset: Annotated[str | None, option("NAME", _("Meet this preset's thresholds too."))] = None,
    max_suppression: Annotated[float | None, option("PERCENT", _("Most rows that may be left out."))] = None,
    method: Annotated[RecodingMethod | None, typer.Option(help=_("How values are generalised."))] = None,
    time_limit: Annotated[
        float | None, option("SECONDS", _("Then take the best release found so far."))
    ] = None,
    key: Annotated[Path | None, option("FILE", _("The key of hashed identifiers; made if absent."))] = None,
    lookup: Annotated[
        Path | None, option("FILE", _("Also write a table from pseudonyms to originals."))
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help=_("Also show the classes, uniqueness and distributions."))
    ] = False,
    text_model: TextModels = None,
    codebook: Annotated[Path | None, option("FILE", _CODEBOOK_HELP)] = None,
    report: reports.ReportFile = None,
    edition: reports.WhichEdition = None,
    as_json: AsJson = False,
) -> None:
    asked = {
        "k": k,
        # Only entropy's ℓ may have a fraction.
        "l": int(l) if l is not None and l.is_integer() else l,
        "l_kind": l_kind,
        "c": c,
        "t": t,
        "max_suppression_percent": max_suppression,
        "method": method,
        "time_limit": time_limit,
    }
    given = {name: value for name, value in asked.items() if value is not None}
    models = text_models_named(text_model or ())
    settings = apply_overrides(load_project(project), given)
    if preset is not None:
        settings = replace(settings, privacy=tightened(find_preset(preset), settings.privacy))
    # The project's own key must not be overwritten even when --key names another.
    if not settings.is_linked or not os.path.isdir(output):
        check_target(output, filter(None, [key and key_path(settings, project)]))
    secrets = PseudonymFiles(key or settings.pseudonyms.key, lookup or settings.pseudonyms.lookup)
    if settings.is_linked:
        if details:
            raise InputError(_("--details is for one table. For linked tables, ask for a --report."))
        reports.check_report(None, (), None if report else edition)
        settings = replace(with_extract(settings, data) if data else settings, pseudonyms=secrets)
        also = {"codebook": codebook, "report": report}
        chosen = edition or Edition.INTERNAL
        release_linked(
            settings, project, output, suffix=form, edition=chosen, models=models, as_json=as_json, **also
        )
        return
    if form:
        raise InputError(_("--format is for linked tables. One table takes its format from its file's name."))
    reports.check_report(report, release_files(settings, project, output, data, key, lookup), edition)
    if report:
        refuse_past_review(settings.report)
    if codebook:
        check_codebook_path(codebook, release_files(settings, project, output, data, key, lookup, report))
    settings = replace(settings, pseudonyms=secrets)
    check_destination(output, settings, project, data)

    with abort_on_interrupt():
        anonymizer = _read(settings, project, data)
        result = _release(anonymizer, settings, project)
        accepted = [leak.notice() for leak in result.leaks if leak.accepted]
        # The figures of a random draw wait for the export, which may first have to make the key.
        of_draw = [linkage.notice() for linkage in result.linkages]
        print_notices([*accepted, *(notice for notice in result.notices if notice not in of_draw)])
        described = release_codebook(result, output, codebook, project) if codebook else None
        # A leak stops the export, so no model's minutes are spent on it.
        refuse_leaks(result.leaks, output)
        with show_progress(_("Guessing from the text…")) as work:
            guessed = text_inference(result, work, models)
        with show_progress(_("Writing and checking…")) as work:
            loses = recipient_loss(anonymizer, result, work)
            exported = export(result, output, project, work, codebook=described)
    if (written := as_exported(result, project)) is not result:
        result, loses = written, recipient_loss(anonymizer, written)
    print_notices([*(linkage.notice() for linkage in result.linkages), *exported.notices, *guessed.notices()])
    if report:
        chosen = edition or Edition.INTERNAL
        write = partial(write_release_report, result, exported, output, report, chosen, project=project)
        reports.write_report(write, release=output)

    if as_json:
        told = notices_as_json([*accepted, *result.notices, *exported.notices, *guessed.notices()])
        more = details_json(anonymizer, result) if details else {}
        print_json(result.summary() | loses.summary() | guesses_json(guessed, details=details) | told | more)
        return
    say(verdict(result))
    say(loses.sentence)
    say(_("Wrote {path}.").format(path=output))
    if codebook:
        say(_("Wrote the codebook {path}.").format(path=codebook))
    reports.say_written(report)
    print_table(
        (_("Quasi-identifier"), _("Level"), _("Released as")),
        (
            (
                name,
                _("mixed") if column.level is None else str(column.level),
                column.describe(result.settings.column(name).aggregate),
            )
            for name, column in result.generalisations.items()
        ),
    )
    print_checks(exported.checks)
    print_guesses(guessed, details=details)
    if details:
        print_details(anonymizer, result)


def _read(settings: Settings, project: Path, data: Path | None) -> Anonymizer:
    with show_progress(_("Reading…")) as work:
        if data:
            source = source_named(data)
            return Anonymizer(source.read(options_for(settings, source), work))
        return Anonymizer(read_data(settings, project, work))


def _release(anonymizer: Anonymizer, settings: Settings, project: Path) -> AnonymizationResult:
    try:
        return search(anonymizer, settings, project)
    except WorkbenchError:
        # A changed or misread file is often the real cause.
        print_notices(warnings_among([*anonymizer.table.notices, *anonymizer.changes(settings)]))
        raise
