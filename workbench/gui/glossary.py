"""Each term in one plain sentence."""

from workbench.settings.columns import Role
from workbench.tables.notation import DateOrder, DecimalMark, ValueType
from workbench.translation import _

ROLE_NAMES: dict[Role | None, str] = {
    Role.IDENTIFIER: _("Identifier"),
    Role.QUASI: _("Quasi-identifier"),
    Role.SENSITIVE: _("Sensitive"),
    Role.INSENSITIVE: _("Insensitive"),
    None: _("Not released"),
}
TYPE_NAMES = {ValueType.TEXT: _("Text"), ValueType.NUMBER: _("Number"), ValueType.DATE: _("Date")}
DECIMAL_MARKS = {DecimalMark.POINT: _("Point: 1,234.5"), DecimalMark.COMMA: _("Comma: 1.234,5")}
DATE_ORDERS = {DateOrder.DAY_FIRST: _("Day first: 31/12"), DateOrder.MONTH_FIRST: _("Month first: 12/31")}

ROLES: dict[Role | None, str] = {
    Role.IDENTIFIER: _("Names a person outright, like a name or a patient number, and is dropped."),
    Role.QUASI: _("Something an outsider could know, like age or postal code, which is made coarser."),
    Role.SENSITIVE: _("What an outsider must not learn, like a diagnosis, which ℓ and t protect."),
    Role.INSENSITIVE: _("Neither known to outsiders nor private, and released exactly as it is."),
    None: _("A column with no role is left out of the release."),
}

K = _("Every released row shares its quasi-identifiers with at least k − 1 others.")
L = _("Every class holds at least ℓ different values of each sensitive column.")
T = _("No class's mix of sensitive values is farther than t from the whole table's: 0 is the same mix.")
SUPPRESSION = _("The largest share of rows that may be left out, so that the others keep more detail.")
METHOD = _("Optimal proves that no choice of levels loses less; greedy is anjana's step-by-step choice.")
LOSS = _("Detail lost runs from 0 %, every value exact, to 100 %, every value hidden or row left out.")
CLASS = _("An equivalence class is the rows that look the same in every quasi-identifier.")
UNIQUENESS = _("A row is unique when no other has its values, so whoever knows them has found the person.")
RISK = _("Average risk is the chance of picking a person's row from those that look like it.")
PSEUDONYM = _("A pseudonym stands in for an identifier, and only its key or look-up table leads back.")
NOISE = _("Differential privacy adds random noise to an answer, so that no one row shows in it.")
EPSILON = _("ε limits how much one row can sway an answer: smaller is more private and noisier.")
HIERARCHY = _("A hierarchy puts a column's values in ever wider groups, and a release uses one level of it.")

TERMS = (
    *((ROLE_NAMES[role], ROLES[role]) for role in Role),
    (_("Hierarchy"), HIERARCHY),
    (_("Equivalence class"), CLASS),
    (_("k-anonymity"), K),
    (_("ℓ-diversity"), L),
    (_("t-closeness"), T),
    (_("Suppression"), SUPPRESSION),
    (_("Loss"), LOSS),
    (_("Method"), METHOD),
    (_("Uniqueness"), UNIQUENESS),
    (_("Average risk"), RISK),
    (_("Pseudonym"), PSEUDONYM),
    (_("Noise"), NOISE),
    ("ε", EPSILON),
)
