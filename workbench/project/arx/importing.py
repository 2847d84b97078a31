"""From an ARX project to one of ours, with a list of what was left behind."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.files.atomic import check_target
from workbench.core.i18n.translation import _, listing, number, one_line, quoted
from workbench.core.notices import Notice, Severity
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.read_table import FileSource, read_table
from workbench.data.sources.tidying import tidy_text
from workbench.data.table import Column, DataTable
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import interpret
from workbench.hierarchy.hierarchy import TOP, Flat, HierarchyRule
from workbench.hierarchy.listed import HierarchyFile
from workbench.privacy.roles import Role
from workbench.project.arx.archive import ArxArchive, open_archive
from workbench.project.arx.attributes import ArxAttribute, left_behind, read_attributes, reading_of
from workbench.project.arx.column_options import with_column_options
from workbench.project.arx.models import with_models
from workbench.project.arx.new_files import NewFiles, new_files
from workbench.project.arx.subset import ResearchSubset, chosen_records, read_subset
from workbench.project.file.saving import save_project
from workbench.project.settings.settings import Settings

_DATA = "data/input.csv"


def is_arx_project(path: Path) -> bool:
    return path.suffix.lower() == ".deid"


def import_arx(source: Path, project: Path, cancel: TaskContext = NEVER) -> list[Notice]:
    """Write `project`, in place of any file of that name, with its data and hierarchies beside it."""
    check_target(project, [source])
    with open_archive(source, cancel) as archive, new_files(project) as files:
        attributes = read_attributes(archive)
        settings, table, subset = _carry_data(archive, files, cancel)
        settings, of_columns = _carry_columns(settings, table, archive, attributes, files, cancel)
        config = archive.xml("input/config.xml")
        exact = [n for n, c in settings.columns.items() if _is_exact(c.hierarchy, table.column(n), c.reading)]
        settings, of_models = with_models(settings, table, archive, config, exact, subset)
        settings, of_steering = with_column_options(settings, attributes, config, exact)
        if settings.privacy.needs_population:
            # ARX's population is its whole input, of which it releases a subset.
            settings = replace(settings, population=files.write("population", archive.blocks(_DATA)))
        notices = [*_of_subset(subset), *of_models, *of_columns, *of_steering, *_stricter_than_arx(settings)]
        notices.sort(key=lambda notice: -notice.severity)
        cancel.check()
        _save(settings, project, table, source, notices)
    message = _("The original data is now also in {path}. Protect it as you do the ARX project.")
    copies = listing(str(path) for path in (settings.data_file, settings.population) if path)
    return [*notices, *table.notices, Notice(message.format(path=copies))]


def _carry_data(
    archive: ArxArchive, files: NewFiles, cancel: TaskContext
) -> tuple[Settings, DataTable, ResearchSubset]:
    separator = archive.xml("project.xml").findtext("separator") or None
    path = files.write("data", archive.blocks(_DATA))
    try:
        options = ReadOptions(separator, header_line=1)
        table = read_table(path, options, cancel)
        subset = read_subset(archive, path, table.origin.separator, cancel)
        if subset.is_partial:
            files.rewrite(path, chosen_records(subset, path, table.origin.separator, cancel))
            table = read_table(path, options, cancel)
        return Settings(FileSource(path), options), table, subset
    except InputError as error:
        message = _("The data in {file} cannot be read. {problem}")
        problem = str(error).replace(path.name, _DATA)
        raise InputError(message.format(file=archive.name, problem=problem)) from None


def _of_subset(subset: ResearchSubset) -> Iterator[Notice]:
    if subset.is_partial:
        message = _("The data holds only ARX's research subset: {kept} of {rows} rows.")
        yield Notice(message.format(kept=number(subset.chosen.count(1)), rows=number(len(subset.chosen))))


def _stricter_than_arx(settings: Settings) -> Iterator[Notice]:
    protections = [
        settings.privacy,
        *filter(None, (column.protection for column in settings.columns.values())),
    ]
    compares = any({"t", "beta", "delta_disclosure"} & set(protection.asked()) for protection in protections)
    if compares and settings.privacy.max_suppression_percent:
        message = _(
            "Where rows are suppressed, t, β and δ must hold here against both the original table and the "
            "release. ARX checks only the original, so this release may lose more than ARX's. "
            "That is intended."
        )
        yield Notice(message)


def _carry_columns(
    settings: Settings,
    table: DataTable,
    archive: ArxArchive,
    attributes: Sequence[ArxAttribute],
    files: NewFiles,
    cancel: TaskContext,
) -> tuple[Settings, list[Notice]]:
    defined, names = {attribute.name for attribute in attributes}, set(table.names)
    if not defined & names:
        raise archive.damaged(_("its attributes are not the columns of its data"))
    notices = []
    for attribute in attributes:
        cancel.check()
        if attribute.name in names:
            column = table.column(attribute.name)
            reading, of_type = reading_of(attribute, column)
            rule, of_rule = _import_hierarchy(archive, attribute, column, reading, files)
            settings = settings.with_columns(
                [column.name], role=attribute.role, reading=reading, hierarchy=rule
            )
            notices += [*of_type, *of_rule, *left_behind(attribute)]
    for odd, message in (
        (defined - names, _("Not carried over: the settings of {names}, which the data does not have.")),
        (
            names - defined,
            _("The ARX project gives no role to {names}. Columns without one are not released."),
        ),
    ):
        if odd:
            notices.append(Notice(message.format(names=listing(map(quoted, sorted(odd)))), Severity.WARNING))
    return settings, notices


def _save(
    settings: Settings, project: Path, table: DataTable, source: Path, notices: Sequence[Notice]
) -> None:
    lines = [_("Imported from the ARX project {file}.").format(file=quoted(source.name))]
    for notice in notices:
        warns = notice.severity is not Severity.INFO
        lines.append(_("Warning: {text}").format(text=notice.text) if warns else notice.text)
    heading = "".join(f"# {one_line(line)}\n" for line in lines)
    save_project(settings, project, table=table, heading=heading)


def _import_hierarchy(
    archive: ArxArchive, attribute: ArxAttribute, column: Column, reading: ParseOptions, files: NewFiles
) -> tuple[HierarchyRule, list[Notice]]:
    member, quasi = attribute.hierarchy, attribute.role is Role.QUASI
    # An identifier's hierarchy would be one more list of the people.
    if member is None or attribute.role in (None, Role.IDENTIFIER):
        return Flat(), []
    if not archive.has(member):
        message = _("Not carried over: the hierarchy of {name}, which is missing from the archive.")
        severity = Severity.WARNING if quasi else Severity.INFO
        return Flat(), [Notice(message.format(name=quoted(attribute.name)), severity)]
    rule = HierarchyFile(files.write(column.name, [_rewritten(archive, member, column.origin.separator)]))
    try:
        if quasi:
            rule.labels(interpret(column, reading))
    except InputError:
        # The faulty file is kept for the user to mend. The error quotes values, which must stay out of the
        # project's comments.
        message = _(
            "The hierarchy of {name} leaves out some values, or is not a tree. "
            "No release is made until {file} is mended; trying one shows where."
        )
        return rule, [Notice(message.format(name=quoted(attribute.name), file=rule.name()), Severity.WARNING)]
    return rule, []


def _is_exact(rule: HierarchyRule, column: Column, reading: ParseOptions) -> bool:
    """Whether the hierarchy has exactly ARX's labels. Our reader fills gaps and may add a top level."""
    if not isinstance(rule, HierarchyFile):
        return False
    with rule.path.open(encoding="utf-8", newline="") as file:
        rows = {tuple(map(tidy_text, row)) for row in csv.reader(file, delimiter=";")}
    try:
        rule.labels(typed := interpret(column, reading))
    except InputError:
        return False
    return rows.issuperset(rule.branches(typed))


def _rewritten(archive: ArxArchive, member: str, separator: str) -> bytes:
    """The file in UTF-8 with semicolons on every line, since a hierarchy file's separator is detected."""
    lines, written = io.StringIO(archive.text(member), newline=""), io.StringIO()
    try:
        rows = csv.reader(lines, delimiter=separator, strict=True)
        csv.writer(written, delimiter=";").writerows(row if row[1:] else [*row, TOP] for row in rows if row)
    except csv.Error:
        raise archive.damaged(_("{member} is not valid CSV").format(member=quoted(member))) from None
    return written.getvalue().encode()
