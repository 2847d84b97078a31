"""What becomes of a column, in a word or two, and the group that the column list shows it in."""

from collections.abc import Sequence

from workbench.anonymize.result import AnonymizationResult
from workbench.core.i18n.translation import _, ngettext, number
from workbench.gui.shell import glossary
from workbench.privacy.roles import Role
from workbench.project.settings.columns import ColumnSettings
from workbench.transforms.transform import Transform

GROUPS = _KNOWN, _SENSITIVE, _OTHER, _UNDECIDED, _LEFT_OUT = (
    _("Outsiders could know"),
    _("Sensitive columns"),
    _("Also released"),
    _("Undecided, so not released"),
    _("Not released"),
)
# By a transform's first key. Of several, the first that is listed here speaks for the column.
_TRANSFORMED = {
    "redact": _("redacted"),
    "days": _("as days"),
    "shift": _("dates shifted"),
    **dict.fromkeys(("noise", "pram", "swap"), _("randomised")),
    **dict.fromkeys(("aggregate", "average", "microaggregate"), _("averaged")),
    "level": _("grouped"),
    "round": _("rounded"),
    "bottom_coding": _("capped"),
    **dict.fromkeys(("blank", "withhold"), _("partly blank")),
}


def group_of(column: ColumnSettings) -> str:
    if not column.released:
        return _UNDECIDED if column.choice is None else _LEFT_OUT
    return _KNOWN if column.role is Role.QUASI else _SENSITIVE if column.role is Role.SENSITIVE else _OTHER


def fate_of(name: str, column: ColumnSettings, result: AnonymizationResult | None) -> str:
    """With no `result`, a released column can only be told by its role."""
    if column.pseudonymised:
        return _("pseudonym")
    if not column.released:
        if column.choice is None:
            return _("too costly") if column.did_not_fit else _("choose a role")
        return _("identifier") if column.choice is Role.IDENTIFIER else _("left out")
    if result and name in result.carried:
        return _transformed(result.transforms_of(name))
    if not (result and (used := result.generalisations.get(name))):
        return glossary.ROLE_NAMES[column.choice].lower()
    if used.level == 0 or column.aggregate:
        return _transformed(result.transforms_of(name))
    if used.hidden:
        return _("hidden")
    if used.level is None:
        return _("partly grouped")
    labels = result.labels[name]
    count = int(labels.counts.astype(bool)[~labels.blank_values()].sum())
    return ngettext("{count} group", "{count} groups", count).format(count=number(count))


def _transformed(transforms: Sequence[Transform]) -> str:
    if not transforms:
        return _("unchanged")
    keys = {transform.keys[0] for transform in transforms}
    return next((words for key, words in _TRANSFORMED.items() if key in keys), _("changed"))
