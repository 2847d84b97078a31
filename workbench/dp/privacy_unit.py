"""Whom a guarantee protects, and against which change."""

from dataclasses import dataclass, replace
from typing import Literal

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, listing, number, quoted, row_count
from workbench.core.notices import Fix
from workbench.privacy.people import SetPerson
from workbench.privacy.roles import Role
from workbench.project.settings.changes import PlainChange, SetMaxRowsPerPerson
from workbench.project.settings.settings import Settings
from workbench.project.settings.statistics import Neighbours

_MOST_OFFERED = 3


@dataclass(frozen=True)
class PrivacyUnit:
    # The column that tells people apart. With None, the unit is a row.
    person: str | None = None
    # The most rows of one person that count. Further rows are left out.
    most_rows: int = 1
    neighbours: Neighbours = Neighbours.ADD_REMOVE

    @classmethod
    def of(cls, settings: Settings) -> "PrivacyUnit":
        stated = settings.statistics
        if settings.person is None and stated.max_rows_per_person is not None:
            message = _(
                "A limit on each person's rows needs the column that tells people apart. "
                "Name it, or remove the limit."
            )
            rows = Fix(_("Protect rows"), SetMaxRowsPerPerson(None))
            raise InputError(message, rows, in_project='[data] person = "…"')
        if settings.person is not None and stated.max_rows_per_person is None:
            message = _("People are told apart by {name}, so state how many rows of one person may count.")
            one = Fix(_("One row a person"), SetMaxRowsPerPerson(1))
            text = message.format(name=quoted(settings.person))
            raise InputError(text, one, in_project="[dp] max_rows_per_person = 1")
        return cls(settings.person, stated.max_rows_per_person or 1, stated.neighbours)

    def summary(self) -> dict[str, object]:
        return {"person": self.person, "max_rows": self.most_rows, "neighbours": self.neighbours}

    def describe(self) -> str:
        replaced = self.neighbours is Neighbours.REPLACE
        if self.person is None:
            return _("one row replaced") if replaced else _("one row added or removed")
        several = _("up to {count} rows").format(count=number(self.most_rows))
        rows = row_count(1) if self.most_rows == 1 else several
        message = _("one person ({rows}) replaced") if replaced else _("one person ({rows}) added or removed")
        return message.format(rows=rows)


def check_unit_is_stated(settings: Settings) -> None:
    """Refuse to publish while the project has identifiers but no unit. The rows may not be used to guess."""
    names = settings.columns_with_role(Role.IDENTIFIER, settings.columns)
    if not names or settings.person is not None or settings.one_row_each:
        return
    message = _(
        "Before publishing, say who a person is, or somebody with several rows would not be protected. "
        "Do identifiers ({names}) tell people apart, or is each row another person?"
    )
    label = _("Count people by {name}")
    raise InputError(
        message.format(names=listing(map(quoted, names))),
        *(Fix(label.format(name=quoted(name)), SetPerson(name)) for name in names[:_MOST_OFFERED]),
        Fix(_("Each row is another person"), PlainChange.STATE_ONE_ROW_EACH),
        in_project='[data] person = "…", [dp] max_rows_per_person = 1 / [data] person = false',
    )


def with_person_column(settings: Settings, person: str | Literal[False] | None) -> Settings:
    """Set the person column, given as in a project file. Until a limit is set, one row a person counts."""
    most = (settings.statistics.max_rows_per_person or 1) if person else None
    settings = replace(settings, person=person or None, one_row_each=person is False)
    return settings.with_statistics(max_rows_per_person=most)


@dataclass(frozen=True)
class ColumnUnit(PrivacyUnit):
    """The unit of label DP, which hides only the values in one column, and not even who is in the table."""

    only: str = ""

    def summary(self) -> dict[str, object]:
        return super().summary() | {"only": self.only}

    def describe(self) -> str:
        if self.person is None:
            return _("one row's value of {name} changed").format(name=quoted(self.only))
        return _("one person's values of {name} changed").format(name=quoted(self.only))
