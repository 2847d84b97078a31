"""The result of one attack or measure, in a form that the window, the command line and a report show."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from workbench.core.blocks import ChartSpec, TableBlock
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice
from workbench.data.grouping import Codes
from workbench.pii.grades import Grade

# The finding on the parts of a file that could not be examined, which withholds the pass.
NOT_EXAMINED = "not_examined"
TEXT_INFERENCE = "text_inference"
# The checklist that is among the findings only where HIPAA is the law chosen.
SAFE_HARBOR = "safe_harbor"
# A full stop inside quotation marks is the user's own.
_FIRST_SENTENCE = re.compile(r'(?:"[^"]*"|«[^»]*»|[^"«])*?\.(?= [^a-z])')


class Threat(StrEnum):
    """The three questions of the Article 29 Working Party's Opinion 05/2014."""

    SINGLING_OUT = "singling_out"
    LINKABILITY = "linkability"
    INFERENCE = "inference"

    @property
    def word(self) -> str:
        return {
            "singling_out": _("Singling out"),
            "linkability": _("Linkability"),
            "inference": _("Inference"),
        }[self]

    @property
    def question(self) -> str:
        return {
            "singling_out": _("Can one person's row be picked out?"),
            "linkability": _("Can a row be tied to a person known from elsewhere?"),
            "inference": _("Can something private be learnt without finding the row?"),
        }[self]


@dataclass(frozen=True, eq=False)
class Finding:
    # Never translated: it names the finding in JSON.
    name: str
    title: str
    threat: Threat
    grade: Grade
    # The result in plain words. Where nothing was tested, it says what the test would need.
    sentence: str
    # The share of people affected, and their rows in the audited table.
    rate: float | None = None
    rows: Codes | None = None
    # Keys that it adds to the audit's JSON.
    figures: Mapping[str, Any] = field(default_factory=dict)
    listings: Sequence[TableBlock] = ()
    bars: Sequence[ChartSpec] = ()
    # How it was measured and what that assumes, in a sentence or two.
    method: str = ""
    notices: Sequence[Notice] = ()
    # Whether it keeps the file from passing, though it names nobody and the thresholds may be met.
    fails: bool = False
    # Whether it only says that linked tables keep each person's history, which is what they are made for.
    of_histories: bool = False
    # Where it is only a precaution, which leaves the file its pass: what that pass takes for granted.
    proviso: str = ""
    # What to say in place of the first sentence, where that is not the point.
    brief: str = ""

    @property
    def lead(self) -> str:
        """The one sentence for the decision's screen and a report's first page."""
        first = _FIRST_SENTENCE.match(self.sentence)
        return self.brief or (first[0] if first else self.sentence)

    @property
    def urgency(self) -> float:
        """The sort key. A part of the file that was not examined ranks just below people identified."""
        return Grade.IDENTIFIED - 0.5 if self.name == NOT_EXAMINED else self.grade

    def summary(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "threat": self.threat.value,
            "grade": self.grade.name.lower(),
            "rate": self.rate,
            "rows": None if self.rows is None else len(self.rows),
            "sentence": self.sentence,
        }
