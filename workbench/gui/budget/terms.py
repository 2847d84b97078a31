"""The terms of publishing, each in one plain sentence."""

from workbench.core.i18n.translation import _, quoted
from workbench.project.settings.query import Statistic
from workbench.project.settings.statistics import Neighbours

EXPLORE = _("Try questions out with simulated noise. It shows true values, and spends nothing.")
PUBLISH = _("Draw real noise and pay for it from the budget. No true value is ever shown here.")
QUESTION = _("What you want to know. It is the same question whether you explore it or publish it.")
STATISTICS = {
    Statistic.COUNT: (_("Count"), _("How many rows there are, or how many have a value in a column.")),
    Statistic.HISTOGRAM: (_("Histogram"), _("How many rows there are in each category or band.")),
    Statistic.SUM: (_("Sum"), _("A column's numbers added up, each first held within its bounds.")),
    Statistic.MEAN: (_("Mean"), _("The average of a column's numbers, each first held within its bounds.")),
    Statistic.MEDIAN: (_("Median"), _("The middle one of a column's numbers.")),
}
GROUP_BY = _("One answer for each public category or band of this column, at no further cost.")
FILTER = _("Only rows that pass every filter are counted.")
THRESHOLDED = _("With no public list, only values that many rows share can be shown, and that spends δ.")
LIST = _("The queries that you mean to publish together. They share one amount of ε and δ.")
WEIGHT = _("A query with twice the weight gets twice the ε, and so less noise.")
STATED = _("The promise rests on these. They must come from you, and never from looking at the data.")
UNIT = _("Whom the promise protects: each row, or each person with all of their rows.")
PERSON = _("Rows that share a value here are one person. The Release workspace's k then counts people too.")
OWN_ROWS = _("You state that nobody has two rows, so that to protect a row is to protect a person.")
MOST_ROWS = _("A person's further rows are left out. A higher limit keeps more rows, and needs more noise.")
NEIGHBOURS = _("The two tables that nobody should be able to tell apart from the answers.")
KINDS_OF_NEIGHBOUR = {
    Neighbours.ADD_REMOVE: (_("One added or removed"), _("Hides even whether somebody is in the data.")),
    Neighbours.REPLACE: (
        _("One replaced"),
        _("Hides what somebody's record holds, but takes the number of records to be public."),
    ),
}
PUBLIC_VALUES = _("What anybody could know of a column without seeing the data: its categories or bounds.")
CATEGORIES = _("Every value that the column could hold. Any other is counted with the missing ones.")
BOUNDS = _("The lowest and highest numbers to expect. A number outside them counts as the nearer one.")
BAND = _("For histograms, groups and synthetic rows, numbers are counted in bands of this width.")
DELTA = _("δ is the small chance that the promise of ε fails. Keep it far below one over the rows.")
BUDGET = _("The most ε and δ that all the answers from this data may ever spend together.")
LEDGER = _("A file beside the project that records each published answer and what it cost.")
ERROR = _("19 times in 20, the noise moves the answer by no more than this.")
RESPONSES = _("Each value of one column is replaced at random by a known chance, so any one can be denied.")
SYNTHETIC = _("Invented rows that follow noisy counts of the real columns and of some pairs of them.")
DISTANCE = _("The share of rows that would have to change for the two to agree. 0 % is a perfect match.")

TERMS = (
    ("δ", DELTA),
    (_("Budget"), BUDGET),
    (_("Ledger"), LEDGER),
    (_("Unit"), UNIT),
    (_("Neighbours"), NEIGHBOURS),
    (_("Public values"), PUBLIC_VALUES),
    (_("Thresholded histogram"), THRESHOLDED),
    (_("95 % error"), ERROR),
    (_("Randomised response"), RESPONSES),
    (_("Synthetic rows"), SYNTHETIC),
)


def protected(person: str | None) -> str:
    return _("Each row") if person is None else _("People, told apart by {name}").format(name=quoted(person))
