"""Writing a release, which takes its name only once an independent check has passed."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from workbench.atomic import check_target, replacing
from workbench.cancellation import NEVER, Cancellation
from workbench.errors import InputError, UnmetError
from workbench.notices import Notice
from workbench.release.checks import Check
from workbench.release.outcome import Outcome
from workbench.release.verification import InputValues, Promise, verify
from workbench.settings.columns import Role
from workbench.settings.study import Settings
from workbench.tables.interpretation import interpret
from workbench.tables.table import Table
from workbench.tables.writing import defused, write_csv
from workbench.translation import _

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
EXPORT_FORMATS = {
    ".csv": _("CSV"),
    ".tsv": _("TSV"),
    ".xlsx": _("Excel"),
    ".parquet": _("Parquet"),
    ".sav": _("SPSS"),
    ".dta": _("Stata"),
}


@dataclass(frozen=True)
class Exported:
    checks: tuple[Check, ...]
    notices: tuple[Notice, ...]


def key_path(settings: Settings, project: Path | None) -> Path | None:
    """Where the key of the keyed hash is, or will be made."""
    return settings.pseudonyms.key or (project.with_suffix(".key") if project else None)


def released_table(outcome: Outcome, project: Path | None = None) -> Table:
    return outcome.table()


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    check_target(path, inputs)
    if path.suffix.lower() not in _SEPARATORS:
        raise InputError(
            _("{path}: a release is written as CSV. End its name in .csv or .tsv.").format(path=path)
        )


def export(
    outcome: Outcome, path: Path, project: Path | None = None, cancel: Cancellation = NEVER
) -> Exported:
    """`project` is never written over, and gives the key its default place."""
    protected = [project] if project else []
    source = outcome.source.origin.path
    check_destination(path, [*protected, *outcome.settings.files(), *([source] if source else [])])
    separator = _SEPARATORS[path.suffix.lower()]
    checks = []
    with replacing(path) as draft:
        write_csv(outcome.table(), draft, separator, cancel)
        for check in verify(draft, separator, _promise(outcome)):
            cancel.check()
            if not check.passed:
                raise UnmetError(
                    _(
                        "{path} was not written: read back, it failed the independent check. {subject}: "
                        "asked {asked}, but {checker} found {obtained}. Please report this."
                    ).format(path=path, **vars(check))
                )
            checks.append(check)
    return Exported(tuple(checks), ())


def _promise(outcome: Outcome) -> Promise:
    """From the settings and the input, so that a fault in building the release cannot vouch for itself."""
    settings, asked = outcome.settings, outcome.settings.privacy
    role = {name: settings.column(name).role for name in outcome.source.names}
    names = [name for name in role if role[name] in (Role.QUASI, Role.SENSITIVE, Role.INSENSITIVE)]
    sensitive = {}
    for name in settings.having(Role.SENSITIVE, names):
        column = interpret(outcome.source.column(name), settings.column(name).reading)
        counts = zip(column.values, column.counts.tolist(), strict=True)
        written = [(defused(value), rows) for value, rows in counts if value]
        sensitive[names.index(name)] = InputValues(written, column.ordered)
    return Promise(
        header=[defused(name) for name in names],
        quasi=[position for position, name in enumerate(names) if role[name] is Role.QUASI],
        sensitive=sensitive,
        rows_in=outcome.source.rows,
        rows_out=outcome.rows_out,
        suppression_limit=asked.suppression_limit(outcome.source.rows),
        k=asked.k,
        l=asked.l,
        t=asked.t,
    )
