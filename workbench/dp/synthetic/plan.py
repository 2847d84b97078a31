"""What a synthesis would make and cost. It needs no table, so nothing here can depend on the rows."""

from collections.abc import Collection
from dataclasses import dataclass

from workbench.core.errors import InputError, suggestion
from workbench.core.i18n.translation import _, listing, number, quoted
from workbench.core.notices import Fix, Notice
from workbench.dp.cell_parser import decimal_mark_warnings
from workbench.dp.domain import DOMAIN_KEYS, banded, has_public_domain
from workbench.dp.mechanisms import check_cost
from workbench.dp.privacy_unit import PrivacyUnit
from workbench.dp.publishing.advice import advice
from workbench.dp.synthetic.columns import PublicColumn, public_column
from workbench.dp.synthetic.noise import NoiseScales, scales_for
from workbench.privacy.roles import Role
from workbench.project.settings.budget import Budget
from workbench.project.settings.changes import ClearDomain, SetRole
from workbench.project.settings.query import NoiseKind
from workbench.project.settings.settings import Settings

MOST_COLUMNS = 100


@dataclass(frozen=True)
class SynthesisPlan:
    columns: tuple[PublicColumn, ...]
    unit: PrivacyUnit
    cost: Budget
    scales: NoiseScales
    warnings: tuple[Notice, ...] = ()

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def describe(self) -> str:
        return _("Synthetic rows of {names}").format(names=listing(map(quoted, self.names), 12))

    def notices(self) -> list[Notice]:
        message = _(
            "Each count gets noise with a standard deviation of {rows} rows, "
            "so patterns among fewer than about {few} rows are lost."
        )
        deviation = self.scales.additive.deviation
        notices = [*advice(self.cost), *self.warnings]
        notices.append(
            Notice(message.format(rows=number(deviation, 1), few=number(round(3 * deviation) + 1)))
        )
        if self.scales.additive.noise is NoiseKind.LAPLACE and len(self.columns) > 3:
            notices.append(Notice(_("This spends no δ. With a δ such as 1e-6, the rows would be closer.")))
        return notices


def released_columns(settings: Settings) -> list[str]:
    """The columns to synthesize, in the project's order. The person column is never among them.

    A repair or the fit drops a column for what it found in the rows, so one that has public values stays in.
    """
    return [
        name
        for name, column in settings.columns.items()
        if name != settings.person
        and (column.shows_values or (column.dropped_by_rows and has_public_domain(settings, name)))
    ]


def check_no_stated_column_is_omitted(settings: Settings) -> None:
    """Refuses an identifier or a left-out column that has a public domain.

    Both may have been suggested from the rows, which must not decide unasked what is published.
    """
    for name, column in settings.columns.items():
        omitted = column.role is Role.IDENTIFIER or (column.left_out and not column.dropped_by_rows)
        if omitted and name != settings.person and has_public_domain(settings, name):
            message = _(
                "{name} has public categories or bounds, but is an identifier. Give it another role to use "
                "it, or remove them to leave it out."
            )
            if column.left_out:
                message = _(
                    "{name} has public categories or bounds, but is left out. Give it a role to use it, "
                    "or remove them."
                )
            fix = Fix(_("Leave out {name}").format(name=quoted(name)), ClearDomain(name))
            raise InputError(message.format(name=quoted(name)), fix)


def with_only_columns(settings: Settings, names: Collection[str]) -> Settings:
    """Settings that release only these columns, for one synthesis. They are not saved."""
    released = released_columns(settings)
    for name in names:
        if name not in released:
            problem = _("{name} is not among the released columns.").format(name=quoted(name))
            raise InputError(f"{problem} {suggestion(name, released)}" if released else problem)
    return settings.with_columns(
        [name for name in released if name not in names], role=None, dropped_for=None, did_not_fit=False
    )


def plan_synthesis(settings: Settings, cost: Budget) -> SynthesisPlan:
    """Check the settings and the cost, and calibrate the noise. Only the ledger knows what is left."""
    names, unit = released_columns(settings), PrivacyUnit.of(settings)
    _check_columns(settings, names)
    check_cost(cost, unit)
    columns = tuple(public_column(settings, name) for name in names)
    warnings = decimal_mark_warnings(settings, banded(settings, names))
    return SynthesisPlan(columns, unit, cost, scales_for(len(names), unit, cost), tuple(warnings))


def _check_columns(settings: Settings, names: list[str]) -> None:
    if not names:
        raise InputError(
            _("No column is released. Make those that you want quasi-identifying, sensitive or insensitive.")
        )
    if len(names) > MOST_COLUMNS:
        message = _("{count} columns are released, and synthetic rows can have {most}. Leave some out.")
        raise InputError(message.format(count=number(len(names)), most=MOST_COLUMNS))
    if unstated := [name for name in names if not has_public_domain(settings, name)]:
        message = _(
            "Synthetic rows need public categories or bounds for every released column, and these have "
            "none: {names}. State what anybody could know without seeing the data, or leave them out."
        )
        keys = _("{keys}; or name each column that you want with --column").format(keys=DOMAIN_KEYS)
        fixes = [
            Fix(_("Leave out {name}").format(name=quoted(name)), SetRole(name, None)) for name in unstated
        ]
        text = message.format(names=listing(map(quoted, unstated), MOST_COLUMNS))
        raise InputError(text, *fixes[:3], in_project=keys)


def with_public_columns(settings: Settings, left_out: frozenset[str]) -> Settings:
    """Releases only the columns that have public values and are not in `left_out`."""
    stated = (name for name in released_columns(settings) if has_public_domain(settings, name))
    return with_only_columns(settings, [name for name in stated if name not in left_out])
