"""Writing a release, which takes its name only once an independent check has passed."""

from collections.abc import Iterable
from pathlib import Path

from workbench.atomic import check_target, replacing
from workbench.cancellation import NEVER, Cancellation
from workbench.errors import InputError, UnmetError
from workbench.release.checks import Check
from workbench.release.outcome import Outcome
from workbench.release.verification import InputValues, Promise, verify
from workbench.settings.columns import Role
from workbench.tables.interpretation import interpret
from workbench.tables.writing import defused, write_csv
from workbench.translation import _

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def check_destination(path: Path, inputs: Iterable[Path]) -> None:
    check_target(path, inputs)
    if path.suffix.lower() not in _SEPARATORS:
        raise InputError(
            _("{path}: a release is written as CSV. End its name in .csv or .tsv.").format(path=path)
        )


def export(
    outcome: Outcome, path: Path, protected: Iterable[Path] = (), cancel: Cancellation = NEVER
) -> list[Check]:
    """`protected` names files never to write over, besides those that the release was made from."""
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
    return checks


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
