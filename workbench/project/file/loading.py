"""From a project file to settings."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workbench.core.errors import InputError, refuse_later_format, unreadable, wrong_kind
from workbench.core.i18n.translation import _
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.sources.input_file import refuse_pipe
from workbench.data.sources.options import ReadOptions
from workbench.data.sources.source import Source
from workbench.data.sources.tidying import tidy_name, tidy_text
from workbench.data.table import DataTable
from workbench.data.values.notation import DateOrder, DecimalMark, ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.privacy.roles import Role
from workbench.project.file import FORMAT, record_link, used_keys, word_lists
from workbench.project.file.dp_keys import DOMAIN_KEYS, read_domain, read_statistics
from workbench.project.file.hierarchy_rules import read_rule, rule_digest
from workbench.project.file.link_keys import LINK_KEYS, read_links
from workbench.project.file.long_trees import parse_project
from workbench.project.file.paths import path_in
from workbench.project.file.privacy_keys import PRIVACY_KEYS, read_thresholds
from workbench.project.file.section import TomlSection
from workbench.project.file.source_keys import SOURCE_KEYS, read_source
from workbench.project.file.transform_keys import TRANSFORM_KEYS, read_acceptances, read_transforms
from workbench.project.settings.columns import ColumnSettings, LevelLimits
from workbench.project.settings.leak_registry import LeakKind
from workbench.project.settings.prediction import Learner, Prediction
from workbench.project.settings.privacy import Privacy
from workbench.project.settings.protection import PROTECTION_KEYS, Protection
from workbench.project.settings.recipient import Recipient
from workbench.project.settings.report import ReportDetails, review_date_from
from workbench.project.settings.settings import (
    TIME_LIMIT_SECONDS,
    ProjectSettings,
    PseudonymFiles,
    RecodingMethod,
    Settings,
)
from workbench.project.settings.snapshot import Snapshot
from workbench.project.settings.table import TableSettings

_SECTIONS = (
    "data",
    "columns",
    "release",
    "privacy",
    "search",
    "pseudonyms",
    "report",
    "seen",
    "dp",
    "evaluate",
    "redaction",
)
_TOP_KEYS = ("format", *_SECTIONS, "accept", "tables", record_link.SECTION, used_keys.SECTION)
_TABLE_SECTIONS = ("data", "columns", "seen")
_RELEASE_KEYS = ("recipient", "keep_earlier_groups")
_COLUMN_KEYS = (
    *("role", "type", "missing", "not_missing", "merge_spellings", "decimal", "date_order", "last_year"),
    *("suggested", "did_not_fit"),
    *("hierarchy", "weight", "min_level", "max_level", "reviewed", "forbid_homogeneous", "dropped_for"),
    "left_out",
    *TRANSFORM_KEYS,
    *PROTECTION_KEYS,
    *DOMAIN_KEYS,
)


class DataMoved(InputError):
    """The project is sound, but its data is not where it says."""


def is_project(path: Path) -> bool:
    return path.suffix.lower() == ".toml"


def load_project(path: Path) -> Settings:
    top = _parse(path)
    folder = path.resolve().parent
    _check_format(top, path)
    used_keys.listed_keys(dict(top.entries), path)
    with top.reading(_TOP_KEYS):
        sections = {name: top.section(name) for name in _SECTIONS}
        events = top.section("tables")
    project, table = _project_settings(sections, folder), _table_settings(sections, top, folder)
    with sections["release"].reading(_RELEASE_KEYS):
        keep = sections["release"].get("keep_earlier_groups", bool) is True
    project = replace(project, keep_earlier_groups=keep, record=record_link.link_in(dict(top.entries), path))
    with sections["redaction"].reading(("words",)):
        words = path_in(sections["redaction"], "words", folder)
    settings = _with_event_tables(project, table, events, folder)
    return word_lists.with_lists(settings, words) if words else settings


def _with_event_tables(
    project: ProjectSettings, table: TableSettings, events: TomlSection, folder: Path
) -> Settings:
    if not events.entries:
        return Settings.of(project, table)
    with events.reading(events.entries):
        if not table.name or table.name in events.entries:
            raise InputError(
                _('Give the person table a name of its own under [data], as in name = "people".')
            )
        others = [_event_table(events.section(name), name, folder) for name in events.entries]
    return Settings.of_linked(project, [table, *others], table.name)


def _event_table(top: TomlSection, name: str, folder: Path) -> TableSettings:
    with top.reading((*_TABLE_SECTIONS, "accept")):
        sections = {part: top.section(part) for part in _TABLE_SECTIONS}
    return replace(_table_settings(sections, top, folder), name=name)


def _table_settings(sections: Mapping[str, TomlSection], top: TomlSection, folder: Path) -> TableSettings:
    data, columns = sections["data"], sections["columns"]
    people = "person", "weight", "household", "population"
    with data.reading((*SOURCE_KEYS, *people, "name", *LINK_KEYS, "not_imported")):
        (source, options), population = read_source(data, folder), path_in(data, "population", folder)
        one_row_each, weight = data.entries.get("person") is False, _column_name(data, "weight")
        person = None if one_row_each else _column_name(data, "person")
        household = _column_name(data, "household")
        table_name, links = data.get("name", str) or "", read_links(data)
        not_imported = tuple(data.items("not_imported", (str,), _("a list of text")))
    with columns.reading(columns.entries):
        chosen = {tidy_name(name): _column(columns.section(name), folder) for name in columns.entries}
        if len(chosen) < len(columns.entries):
            raise InputError(_("two column names differ only in spaces or accents. Keep one of them."))
    return TableSettings(
        source,
        options,
        chosen,
        person=person,
        one_row_each=one_row_each,
        weight=weight,
        household=household,
        population=population,
        accepted=read_acceptances(top, columns),
        not_imported=not_imported,
        name=table_name,
        links=links,
        seen=_snapshot(sections["seen"]),
    )


def _project_settings(sections: Mapping[str, TomlSection], folder: Path) -> ProjectSettings:
    privacy, search, pseudonyms = (sections[name] for name in ("privacy", "search", "pseudonyms"))
    statistics = read_statistics(sections["dp"], folder)
    report, prediction = read_report_details(sections["report"]), _prediction(sections["evaluate"])
    with pseudonyms.reading(("key", "lookup")):
        secrets = PseudonymFiles(*(path_in(pseudonyms, key, folder) for key in ("key", "lookup")))
    with sections["release"].reading(_RELEASE_KEYS):
        recipient = sections["release"].choice("recipient", Recipient)
    with privacy.reading(PRIVACY_KEYS):
        thresholds = Privacy(**read_thresholds(privacy.entries))
    with search.reading(("method", "time_limit")):
        return ProjectSettings(
            recipient=recipient,
            privacy=thresholds,
            method=search.choice("method", RecodingMethod) or RecodingMethod.OPTIMAL,
            time_limit=search.entries.get("time_limit", TIME_LIMIT_SECONDS),
            pseudonyms=secrets,
            report=report,
            statistics=statistics,
            prediction=prediction,
        )


def read_data(settings: TableSettings, project: Path, cancel: TaskContext = NEVER) -> DataTable:
    if settings.source is None:
        raise DataMoved(_('{file} names no data. Add path = "…" under [data].').format(file=project.name))
    if not settings.source.exists():
        message = _(
            "{file} names the data file {data}, which does not exist. Correct the path, or use --data."
        )
        raise DataMoved(message.format(file=project.name, data=settings.source.describe()))
    if settings.data_file:
        refuse_pipe(settings.data_file)
    return settings.source.read(settings.read_options, cancel)


def options_for(settings: TableSettings, other: Source) -> ReadOptions:
    """The project's way of reading carries over to another extract, unless that is another kind of file."""
    options = settings.read_options
    suffixes = {source.path and source.path.suffix.lower() for source in (settings.source, other) if source}
    if len(suffixes) == 1:
        return options
    return ReadOptions(
        decimal=options.decimal,
        date_order=options.date_order,
        skip_hidden_rows=options.skip_hidden_rows,
        table=options.table,
    )


def _parse(path: Path) -> TomlSection:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return TomlSection(parse_project(file.read()), path.name)
    except OSError as error:
        raise unreadable(path, error) from error
    except UnicodeDecodeError:
        raise InputError(
            _("{file} is not UTF-8 text. Save the project as UTF-8.").format(file=path.name)
        ) from None
    except ValueError as error:
        if is_project(path):
            message = _("{file} is not valid TOML: {reason}. Correct it in a text editor.")
        else:
            message = _("{file} is not a project. Open it in the window, tag its columns and save a project.")
        raise InputError(message.format(file=path.name, reason=error)) from None


def _check_format(top: TomlSection, path: Path) -> None:
    version = top.entries.get("format")
    if type(version) is not int or version < 1:
        message = _(
            "{file} does not say which format it has. If it is a project, start it with: format = {ours}"
        )
        raise InputError(message.format(file=path.name, ours=FORMAT))
    refuse_later_format(path.name, version, FORMAT)


def _column_name(section: TomlSection, key: str) -> str | None:
    written = section.get(key, str)
    if written is None:
        return None
    if not (name := tidy_name(written)):
        raise wrong_kind(key, written, _("the name of a column"))
    return name


def _column(section: TomlSection, folder: Path) -> ColumnSettings:
    with section.reading(_COLUMN_KEYS):
        missing, not_missing = (
            tuple(
                tidy_text(str(value))
                for value in section.items(key, (str, int, float), _("a list of values"))
            )
            for key in ("missing", "not_missing")
        )
        reading = ParseOptions(
            section.choice("type", ValueType),
            missing,
            section.get("merge_spellings", bool) is not False,
            section.choice("decimal", DecimalMark),
            section.choice("date_order", DateOrder),
            not_missing,
            section.get("last_year", int),
        )
        role, left_out = section.choice("role", Role), section.get("left_out", bool) is True
        if role and left_out:
            raise InputError(_("The column has both a role and left_out = true. Remove one of them."))
        rule, digest = read_rule(section.section("hierarchy"), folder), section.get("suggested", str)
        limits = LevelLimits(section.entries.get("min_level", 0), section.entries.get("max_level"))
        matching = [each for each in (LevelLimits(), limits) if digest and digest == rule_digest(rule, each)]
        return ColumnSettings(
            role,
            reading,
            rule,
            section.entries.get("weight", 1),
            limits,
            read_transforms(section),
            Protection(**read_thresholds(section.entries)),
            section.get("forbid_homogeneous", bool) is True,
            section.choice("dropped_for", LeakKind),
            read_domain(section),
            left_out=left_out,
            did_not_fit=section.get("did_not_fit", bool) is True,
            suggested=rule if matching else None,
            suggested_limits=matching[0] if matching else LevelLimits(),
        )


def read_report_details(section: TomlSection) -> ReportDetails:
    with section.reading(vars(ReportDetails())):
        texts = {
            key: section.get(key, str) or "" for key in ("purpose", "recipient", "attacker", "responsible")
        }
        return ReportDetails(**texts, review_date=review_date_from(section.entries.get("review_date")))


def _prediction(section: TomlSection) -> Prediction:
    with section.reading(vars(Prediction())):
        target, group = (_column_name(section, key) for key in ("target", "group"))
        return Prediction(target, group, section.choice("model", Learner) or Learner.LOGISTIC)


def _snapshot(section: TomlSection) -> Snapshot | None:
    if not section.entries:
        return None
    with section.reading(("rows", "columns")):
        distinct, categories = {}, {}
        for entry in section.get("columns", list) or ():
            match entry:
                case [str(name), int(count)]:
                    distinct[name] = count
                case [str(name), int(count), str(digests)]:
                    distinct[name], categories[name] = count, frozenset(digests.split())
                case _damaged:
                    raise InputError(
                        _("this record of the data is damaged. Delete it; saving writes it anew.")
                    )
        return Snapshot(section.get("rows", int) or 0, distinct, categories)
