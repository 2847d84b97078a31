"""`workbench init`: write a first project from a data file or an ARX project."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.caveats import undecided_notice
from workbench.anonymize.first_project import first_project
from workbench.anonymize.leaks.input import input_doubts
from workbench.auditing.safe_harbor.rules import safe_harbor_settings
from workbench.cli.first_project import column_comments, column_reasons, repair_notices
from workbench.cli.init_linked import suggest_linked_project
from workbench.cli.options import option
from workbench.cli.output import AsJson, choice_word, print_json, print_notices, print_table, say
from workbench.cli.progress import abort_on_interrupt, show_progress
from workbench.cli.read_options import NO_OPTIONS, with_read_options
from workbench.core.errors import InputError
from workbench.core.files.atomic import check_target
from workbench.core.i18n.translation import _, listing, percent, quoted
from workbench.core.notices import InputWarning, Notice, Severity, notices_as_json
from workbench.data.limits import check_suggestible
from workbench.data.sources.input_file import refuse_pipe
from workbench.data.sources.named_tables import source_named
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.read_table import detected_options, with_detected_options
from workbench.data.sources.tidying import tidy_name
from workbench.privacy.roles import LEFT_OUT, Role, RoleChoice
from workbench.project.arx.importing import import_arx, is_arx_project
from workbench.project.file.loading import is_project, load_project
from workbench.project.file.saving import save_project
from workbench.project.linked_input import list_inputs
from workbench.project.prepared_columns import PreparedColumns
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.recipient import Recipient, why_k
from workbench.project.settings.settings import Settings
from workbench.project.settings.table import TableSettings
from workbench.project.suggestions.answers import Answers, with_answers
from workbench.project.suggestions.table_settings import FIRST_PRIVACY, profile_table, table_notices

HELP = _("Write a first project, with suggested roles and hierarchies, or bring over an ARX project.")
_FILES_HELP = _("A data file or an ARX project (.deid). Several files, sheets or database tables are linked.")


@with_read_options()
def command(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help=_FILES_HELP)],
    output: Annotated[Path, option("PROJECT", _("The new project file (.toml)."), "-o", "--output")],
    recipient: Annotated[
        Recipient | None, typer.Option(help=_("Who gets the release. For the public, k is 11 rather than 5."))
    ] = None,
    quasi: Annotated[list[str] | None, option("COL", _("A column that an outsider could know."))] = None,
    sensitive: Annotated[list[str] | None, option("COL", _("A column to protect."))] = None,
    insensitive: Annotated[list[str] | None, option("COL", _("A column to release as it is."))] = None,
    identifier: Annotated[list[str] | None, option("COL", _("A column that names people."))] = None,
    need: Annotated[list[str] | None, option("COL", _("A column that the recipient needs most."))] = None,
    leave_out: Annotated[list[str] | None, option("COL", _("A column that is not needed at all."))] = None,
    person_table: Annotated[
        str | None, option("NAME", _("Of linked tables, the one that has a row for each person."))
    ] = None,
    safe_harbor: Annotated[
        bool, typer.Option("--safe-harbor", help=_("Also apply the rules of HIPAA's Safe Harbor."))
    ] = False,
    options: ReadOptions = NO_OPTIONS,
    as_json: AsJson = False,
) -> None:
    for file in files:
        _check_files(file, output)
    stated: dict[RoleChoice, list[str] | None] = {
        Role.QUASI: quasi,
        Role.SENSITIVE: sensitive,
        Role.INSENSITIVE: insensitive,
        Role.IDENTIFIER: identifier,
        LEFT_OUT: leave_out,
    }
    answers = _answers(recipient, stated, need or [])
    file = files[0]
    advice = _("The roles are only suggestions. Review each one in the project before you release anything.")
    listed, of_listing = ({}, []) if is_arx_project(file) and len(files) == 1 else list_inputs(files, options)
    if len(listed) > 1 and safe_harbor:
        raise InputError(_("--safe-harbor is for one table. Choose one, or leave the option out."))
    if len(listed) > 1:
        notices, reasons = suggest_linked_project(listed, of_listing, output, answers, person_table)
    elif person_table is not None:
        raise InputError(_("--person-table is for several tables. Give the others too, or leave it out."))
    elif listed:
        (table,) = listed.values()
        notices, reasons = _suggest(
            file, replace(options, table=table.options.table), output, answers, safe_harbor=safe_harbor
        )
        notices += of_listing
    elif safe_harbor:
        message = _("{file} has rules of its own. Leave out --safe-harbor, or give its data file.")
        raise InputError(message.format(file=file.name))
    elif answers != Answers():
        message = _(
            "{file} has roles and thresholds of its own. Leave out --recipient, --quasi and the like."
        )
        raise InputError(message.format(file=file.name))
    elif options == NO_OPTIONS:
        notices, reasons = import_arx(file, output), {}
        advice = _(
            "Review the roles, and the comments at the top of the project, before you release anything."
        )
    else:
        message = _("{file} says itself how its data is read. Leave out --separator and the like.")
        raise InputError(message.format(file=file.name))
    settings = load_project(output)
    print_notices([*notices, Notice(advice)] if as_json else notices)
    if as_json:
        columns = [
            {
                **({"table": table.name} if settings.is_linked else {}),
                "name": name,
                "role": column.role,
                "left_out": column.choice is LEFT_OUT,
                "reason": reason,
            }
            for table in settings.tables.values()
            for name, column, reason in _columns(table, reasons)
        ]
        print_json({"columns": columns, **notices_as_json([*notices, Notice(advice)])})
    else:
        _print_project(settings, output, reasons)
        say("")
        say(advice)


def _check_files(file: Path, output: Path) -> None:
    if is_project(file):
        raise InputError(_("{file} is a project already. Give its data file.").format(file=file.name))
    refuse_pipe(file)
    check_target(output, [file])
    if os.path.lexists(output):
        raise InputError(_("{path} exists already. Choose another name, or delete it.").format(path=output))
    if not is_project(output):
        raise InputError(_("{path} is no name for a project. End it in .toml.").format(path=output))


def _answers(
    recipient: Recipient | None, stated: Mapping[RoleChoice, list[str] | None], needed: list[str]
) -> Answers:
    answers, named = Answers(recipient), set[str]()
    for choice, given in stated.items():
        names = [tidy_name(name) for name in given or ()]
        # A needed column may be given a role too, but cannot be left out.
        taken = named.union(map(tidy_name, needed)) if choice is LEFT_OUT else named
        if twice := sorted(taken.intersection(names)):
            message = _("The options contradict each other about {names}. Name each column once.")
            raise InputError(message.format(names=listing(map(quoted, twice))))
        answers, named = answers.with_choice(names, choice), named.union(names)
    return answers.with_needed([tidy_name(name) for name in needed], True)


def _suggest(
    file: Path, options: ReadOptions, output: Path, answers: Answers, *, safe_harbor: bool
) -> tuple[list[Notice], dict[str, dict[str, str]]]:
    table = source_named(file).read(options)
    check_suggestible(table.origin.name, len(table.columns))
    table = with_detected_options(table)
    settings = Settings(table.origin.source, detected_options(table), privacy=FIRST_PRIVACY)
    settings, profiles = with_answers(settings, table, profile_table(table), answers)
    notices = list(table_notices(table, profiles))
    if answers.recipient:
        notices.append(Notice(why_k(answers.recipient)))
    if safe_harbor:
        settings, done = safe_harbor_settings(table, settings)
        notices += done
    prepared = Anonymizer(table)
    with abort_on_interrupt(), show_progress(_("Fitting the hierarchies…")) as work:
        settings, repairs, left_out = first_project(prepared, settings, profiles, work)
    notices = [notice for notice in notices if not isinstance(notice, InputWarning)]
    notices += [*repair_notices(repairs), *_input_doubt_notices(prepared, settings)]
    notices += undecided_notice(settings, table)
    reasons = column_reasons(settings, profiles, left_out)
    save_project(settings, output, table=table, comments={"": column_comments(profiles, reasons)})
    return notices, {"": reasons}


def _input_doubt_notices(prepared: PreparedColumns, settings: Settings) -> Iterator[Notice]:
    for leak in input_doubts(prepared, settings):
        waiting = _("Nothing is released until that is answered.")
        yield Notice(f"{leak.full_sentence} {waiting}", Severity.WARNING)


def _columns(
    table: TableSettings, reasons: Mapping[str, Mapping[str, str]]
) -> list[tuple[str, ColumnSettings, str | None]]:
    # An undecided column has a reason, but no settings.
    own = reasons.get(table.name, {})
    return [(name, table.column(name), own.get(name)) for name in own or table.columns]


def _print_project(settings: Settings, path: Path, reasons: Mapping[str, Mapping[str, str]]) -> None:
    limit = percent(settings.privacy.max_suppression_percent / 100)
    message = _("Wrote {path}: {models}, with at most {limit} of rows suppressed.")
    say(message.format(path=path, models=settings.thresholds(), limit=limit))
    for table in settings.tables.values():
        first = _("Column of {table}").format(table=table.name) if settings.is_linked else _("Column")
        header = (first, _("Role"), _("Hierarchy"), _("Why"))[: 4 if reasons else 3]
        rows = (
            (
                name,
                choice_word(c.choice),
                c.hierarchy.describe() if c.role is Role.QUASI else "",
                reason or "",
            )
            for name, c, reason in _columns(table, reasons)
        )
        print_table(header, (row[: len(header)] for row in rows))
