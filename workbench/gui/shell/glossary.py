"""Each term in one plain sentence."""

from workbench.anonymize.search.methods import RECIPES
from workbench.auditing.finding import Threat
from workbench.core.i18n.translation import _, pgettext
from workbench.data.values.notation import DateOrder, DecimalMark, ValueType
from workbench.pii.grades import Grade
from workbench.privacy.earth_movers_distance import Distance
from workbench.privacy.roles import LEFT_OUT, Role, RoleChoice
from workbench.project.settings.protection import DiversityKind, LikenessKind
from workbench.project.settings.report import Edition
from workbench.transforms.microaggregation import Aggregate

ROLE_NAMES: dict[RoleChoice, str] = {
    Role.IDENTIFIER: _("Identifier"),
    Role.QUASI: _("Quasi-identifier"),
    Role.SENSITIVE: _("Sensitive"),
    Role.INSENSITIVE: _("Insensitive"),
    LEFT_OUT: _("Left out"),
    None: _("Undecided"),
}
TYPE_NAMES = {ValueType.TEXT: _("Text"), ValueType.NUMBER: _("Number"), ValueType.DATE: _("Date")}
DECIMAL_MARKS = {DecimalMark.POINT: _("Point: 1,234.5"), DecimalMark.COMMA: _("Comma: 1.234,5")}
DATE_ORDERS = {DateOrder.DAY_FIRST: _("Day first: 31/12"), DateOrder.MONTH_FIRST: _("Month first: 12/31")}

ROLES: dict[RoleChoice, str] = {
    Role.IDENTIFIER: _("Names a person outright, like a name or a patient number, and is dropped."),
    Role.QUASI: _("Something an outsider could know, like age or postal code, which is made coarser."),
    Role.SENSITIVE: _("What an outsider must not learn, like a diagnosis, which ℓ and t protect."),
    Role.INSENSITIVE: _("Neither known to outsiders nor private, and released exactly as it is."),
    LEFT_OUT: _("Not needed by the recipient, and not released."),
    None: _("Not released until it has a role. A note lists such columns."),
}

K = _("Every released row shares its quasi-identifiers with at least k − 1 others.")
L = _("Every class holds at least ℓ different values of each sensitive column.")
T = _("No class's mix of sensitive values is farther than t from the whole table's: 0 is the same mix.")
SUPPRESSION = _("The largest share of rows that may be left out, so that the others keep more detail.")
METHOD = _("The method decides how finely levels are chosen: for a column, a branch, a value or a class.")
LOSS = _("Detail lost runs from 0 %, every value exact, to 100 %, every value hidden or row left out.")
CLASS = _("An equivalence class is the rows that look the same in every quasi-identifier.")
UNIQUENESS = _("A row is unique when no other has its values, so whoever knows them has found the person.")
KNOWING_EVERYTHING = _(
    "Many columns together make most rows unique in any table. That is no leak, unless outsiders know them."
)
LEAK = _("A leak is a way in which a release gives people away although it meets its thresholds.")
REPAIR = _("A repair changes the settings so that a leak is gone, and loses as little as it can.")
ROUNDING = _("Rounding releases a number as the nearest multiple of a step, and a date as its period.")
RISK = _("Average risk is the chance of picking a person's row from those that look like it.")
PSEUDONYM = _("A pseudonym stands in for an identifier, and only its key or look-up table leads back.")
COUNT = _("In a table of counts, a column that says how many people each line stands for.")
NOISE = _("Differential privacy adds random noise to an answer, so that no one row shows in it.")
EPSILON = _("ε limits how much one row can sway an answer: smaller is more private and noisier.")
HIERARCHY = _("A hierarchy puts a column's values in ever wider groups, and a release takes labels from it.")

MORE_MODELS = _("Further conditions that a release must meet, for all sensitive columns or for one.")
SCOPE = _("What is asked of one sensitive column holds on top of what is asked of them all.")
L_KIND = _("The kind of ℓ decides whether rare values count as much as common ones.")
C = _("A class's commonest value must be under c times as frequent as its ℓ-th and rarer ones together.")
DIVERSITIES = {
    DiversityKind.DISTINCT: L,
    DiversityKind.ENTROPY: _("Every class is as varied as ℓ equally common values would be; ℓ may be 2.5."),
    DiversityKind.RECURSIVE: _("Every class holds ℓ different values, and c limits its commonest one."),
}
T_DISTANCE = _("The distance says how far apart two sensitive values are when mixes are compared.")
ALPHA = _("No sensitive value fills more than the share α of a class: 0.5 is half.")
BETA = _("No sensitive value is more than 1 + β times as common in a class as in the whole table.")
BETA_KIND = _("The kind of β decides whether common values get a tighter limit than rare ones.")
DISCLOSURE = _("Every class holds every sensitive value, at close to its usual share: smaller δ is closer.")
RISK_LIMIT = _("The chance of picking a person's row from those like it is at most this, on average.")
PERSON = _("Where one person has several rows, name the column that tells people apart, and k counts them.")
POPULATION = _(
    "A table with a row for everybody who could have been in the data, and every quasi-identifier."
)
K_MAP = _("Every released row looks like at least this many people of the population table.")
MAX_PRESENCE = _("Of the people in the population who look alike, at most this share is in the release.")
MIN_PRESENCE = _("Of the people in the population who look alike, at least this share is in the release.")
TIME_LIMIT = _("After this many seconds, a search ends with the best release that it has found.")
STOP = _("End the search now with the best release so far, which can then be exported.")

COLUMN_OPTIONS = _("Set this column's level limits and weight, and what becomes of its numbers.")
PROTECT = _("Round, group or change at random the values of this column, with a preview.")
WEIGHT = _("Detail lost in a column of weight 2 counts double, so the search spares it.")
LOWEST = _("The column is never released more finely than its lowest level.")
HIGHEST = _("The column is never released more coarsely than its highest level.")
FIX = _("The column is released at this level and no other.")
LIFT = _("Let the search choose any level of this column.")
FIX_ALL = _("Keep every column at the level now shown, if the method gives each column one level.")
LIFT_ALL = _("Let the search choose any level of every column.")
AGGREGATE = _("A number can be released as the average of its class.")
BOTTOM_CODING = _("Bottom coding gives all numbers below this one a single label, such as < 18.")
TOP_CODING = _("Top coding gives all numbers from this one up a single label, such as >= 90.")

AUDITED_COLUMNS = _("A column's role says what an attacker could know, and what must be kept from them.")
AUDITED_IDENTIFIER = _("Names a person outright. Its values are sought in the other columns too.")
AUDITED_QUASI = _("Something an outsider could know, like age or postal code, and match people by.")
AUDITED_SENSITIVE = _("What an outsider must not learn, like a diagnosis.")
AUDITED_OTHER = _("Neither known to outsiders nor private. It is still scanned for identifiers.")
AUDITED_HIERARCHY = _("A hierarchy says which values each label covers, where its wording does not.")
SAMPLING_WEIGHT = _("In a sample, a row's weight is how many people of the population it stands for.")
HOUSEHOLD = _("The column that tells households apart: whoever finds one member has found them all.")
WHOLE_HOUSEHOLDS = _("The column that tells households apart. Each is then released or suppressed whole.")
INDIVIDUAL_RISK_LIMIT = _(
    "The chance of matching a row to the right person of the population is at most this. "
    "It needs the sampling weights."
)
HOUSEHOLD_RISK_LIMIT = _("The chance that any member of a household is matched is at most this.")
SAMPLING_FRACTION = _("If the file is a sample with no weights: the share of the population that it holds.")
ATTACKER = _("Other files that an attacker might hold. Each makes further attacks possible.")
OUTSIDE = _("A file of people whom the attacker can name, such as a register, with some of the same columns.")
EARLIER = _("Another release about the same people: two can reveal together what neither does alone.")
ORIGINAL = _("If the file is synthetic: the real table that it was made from. Copies of its rows are sought.")
HOLDOUT = _("Real rows that the generator never saw. They show what an attack gets by chance.")
THRESHOLDS = _("Thresholds are the figures that a file is held to, and a preset is a named set of them.")
HIGHEST_RISK = _("The chance of picking the most exposed person's row: one over the smallest class.")
FINDING = _("A finding is what one examination or attack has shown. The gravest comes first.")
RATE = _("The share of the file that the finding reaches. Its sentence says exactly what is counted.")
NEIGHBOUR = _("Type what someone could know of one person, and see which rows are left.")
RULED_OUT = _("Tick what an attacker knows that a person does not have, and see what is left.")
ISOLATION = _(
    "A guess isolates a person when fewer than t rows lie within c times its distance from that person."
)
ISOLATION_C = _("The crowd is counted up to c times as far from the guess as the person is.")
ISOLATION_T = _("A person is isolated when the crowd has fewer rows than this.")
SMALLEST_SETS = _("Whoever knows a person's values in any one such set of columns has found their row.")
UNWRITTEN_ROW = _("The row's number in this release. An export with pseudonyms may order them otherwise.")
SAFE_HARBOR = _(
    "HIPAA's Safe Harbor drops identifiers, and keeps only years, ages to 89 and three ZIP digits."
)
GRADES = {
    Grade.IDENTIFIED: _("People are named or joined outright. No threshold makes up for that."),
    Grade.EXPOSED: _("An attack reaches people."),
    Grade.MEASURED: _("A figure to weigh, with no harm shown."),
    Grade.NOTHING_FOUND: _("This attack reached nobody. Another may."),
    Grade.NOT_TESTED: _("The test lacks something that it needs."),
}
THREATS = {
    Threat.SINGLING_OUT: _("Singling out is finding the one row that is a given person's."),
    Threat.LINKABILITY: _("Linkability is joining a person's row to what another file says of them."),
    Threat.INFERENCE: _("Inference is learning something of a person, even without finding their row."),
}
EDITIONS = {
    Edition.INTERNAL: _(
        "For you and whoever signs. It lists the riskiest records, so guard it like the data."
    ),
    Edition.RECIPIENT: _("To hand over with the file. It tells nothing that the file itself does not."),
}
# Keyed like the figures of an audit.
FIGURES = {
    "rows": _("Every row of the file, suppressed or not."),
    "suppressed": _("Rows whose quasi-identifiers are all *. They belong to no class."),
    "copied_share": _("The share of the synthetic rows that lie nearer to a real row than chance allows."),
    "classes": CLASS,
    "uniques": UNIQUENESS,
    "k": _("Every row shares its quasi-identifiers with at least k − 1 others."),
    "l": L,
    "entropy_l": _("Every class is as varied as this many equally common values would be."),
    "t": T,
    "max_risk": HIGHEST_RISK,
    "average_risk": RISK,
    "expected_reidentifications": _("How many rows an attacker would rightly match to the population."),
    "expected_reidentifications_household": _("How many would be found if one member gave away the others."),
}

# Each is a value, its name and its explanation.
DIVERSITY_KINDS = (
    (DiversityKind.DISTINCT, _("Distinct"), DIVERSITIES[DiversityKind.DISTINCT]),
    (DiversityKind.ENTROPY, _("Entropy"), DIVERSITIES[DiversityKind.ENTROPY]),
    (DiversityKind.RECURSIVE, _("Recursive (c, ℓ)"), DIVERSITIES[DiversityKind.RECURSIVE]),
)
DISTANCES = (
    (None, _("By the column's type"), _("Equal for text, and ordered for numbers and dates.")),
    (Distance.EQUAL, _("Equal"), _("Any two values are equally far apart.")),
    (Distance.ORDERED, _("Ordered"), _("Numbers or dates are as far apart as their places in order.")),
    (Distance.HIERARCHICAL, _("Hierarchical"), _("Values are close if the column's tree groups them.")),
)
LIKENESS_KINDS = (
    (LikenessKind.BASIC, _("Basic"), _("The same limit holds for every value.")),
    (
        LikenessKind.ENHANCED,
        _("Enhanced"),
        _("Common values get a tighter limit, so that none fills a class."),
    ),
)
AGGREGATES = (
    (None, _("Interval"), _("The hierarchy's label, such as [30, 40).")),
    (Aggregate.MEAN, _("Mean of the class"), _("The sum of the class's numbers, divided by their count.")),
    (Aggregate.MEDIAN, _("Median of the class"), _("The middle one of the class's numbers.")),
)

TERMS = (
    *((ROLE_NAMES[role], ROLES[role]) for role in Role),
    (_("Hierarchy"), HIERARCHY),
    (_("Equivalence class"), CLASS),
    (_("k-anonymity"), K),
    (_("ℓ-diversity"), L),
    (_("t-closeness"), T),
    (_("Entropy ℓ"), DIVERSITIES[DiversityKind.ENTROPY]),
    (_("Recursive (c, ℓ)"), C),
    (_("(α, k)-anonymity"), ALPHA),
    (_("β-likeness"), BETA),
    (_("δ-disclosure"), DISCLOSURE),
    (_("Population table"), POPULATION),
    (_("k-map"), K_MAP),
    (_("δ-presence"), MAX_PRESENCE),
    (_("Suppression"), SUPPRESSION),
    (_("Loss"), LOSS),
    (_("Method"), METHOD),
    *((recipe.title, recipe.explanation) for recipe in RECIPES.values()),
    (_("Weight"), WEIGHT),
    (_("Top coding"), TOP_CODING),
    (_("Bottom coding"), BOTTOM_CODING),
    (_("Rounding"), ROUNDING),
    (_("Leak"), LEAK),
    (pgettext("noun", "Repair"), REPAIR),
    (_("Uniqueness"), UNIQUENESS),
    (_("Average risk"), RISK),
    (_("Highest risk"), HIGHEST_RISK),
    (_("Finding"), FINDING),
    *((threat.word, THREATS[threat]) for threat in Threat),
    (_("Outside file"), OUTSIDE),
    (_("Sampling weight"), SAMPLING_WEIGHT),
    (_("Sampling fraction"), SAMPLING_FRACTION),
    (_("(c, t)-isolation"), ISOLATION),
    (_("Preset"), THRESHOLDS),
    (_("Safe Harbor"), SAFE_HARBOR),
    (_("Pseudonym"), PSEUDONYM),
    (_("Noise"), NOISE),
    ("ε", EPSILON),
)
