from dataclasses import dataclass

import numpy as np

from workbench.arrays import Floats, sums
from workbench.errors import UnmetError
from workbench.notices import Fix
from workbench.privacy.classes import Classes, Distribution
from workbench.privacy.model import Model, Verdict
from workbench.translation import _, ngettext, number, quoted


@dataclass(frozen=True)
class DistinctDiversity(Model):
    """Every class holds at least `minimum` different sensitive values."""

    column: str
    minimum: int

    def judge(self, classes: Classes) -> Verdict:
        failing = classes.sensitive[self.column].distinct < self.minimum
        return Verdict(failing, doomed=classes.sizes * failing)

    def obstacle(self, whole_table: Classes) -> UnmetError:
        # The poorest column sets the limit, so that one fix is enough.
        most, column = min((int(values.distinct[0]), name) for name, values in whole_table.sensitive.items())
        problem = ngettext(
            "No release can reach ℓ = {l}: column {column} has only {most} value.",
            "No release can reach ℓ = {l}: column {column} has only {most} different values.",
            most,
        ).format(l=number(self.minimum), column=quoted(column), most=number(most))
        if most < 2:
            advice = _("Switch ℓ off, or give that column another role.")
            return UnmetError(f"{problem} {advice}", Fix(_("Switch ℓ off"), "l", None))
        advice = _("Lower ℓ to {most} or less.").format(most=number(most))
        return UnmetError(
            f"{problem} {advice}", Fix(_("Set ℓ to {most}").format(most=number(most)), "l", most)
        )


def entropy_diversity(spread: Distribution) -> Floats:
    """exp(H) for each class: how many equally frequent values would be as hard to guess. 0 for none."""
    shares = spread.counts / spread.present.take(spread.classes)
    entropy = sums(spread.classes, spread.class_count, -shares * np.log(shares))
    return np.where(spread.present > 0, np.exp(entropy), 0.0)
