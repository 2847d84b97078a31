"""What a user should know about a budget before spending it. None of it comes from the rows."""

import math
from fractions import Fraction

from workbench.core.i18n.translation import _, number, significant
from workbench.core.notices import Notice, Severity
from workbench.project.settings.budget import Budget

EXPLAINED_ABOVE, _WARNED_ABOVE = 1, 10
_SMALL_DELTA = Fraction(1, 10**6)


def advice(budget: Budget) -> list[Notice]:
    notices, epsilon = [], float(budget.epsilon)
    if epsilon > _WARNED_ABOVE:
        message = _(
            "ε = {epsilon} is above 10 and promises almost nothing: the answers may give away one "
            "person's values. Use 1 or less where you can."
        )
        notices.append(Notice(message.format(epsilon=significant(epsilon)), Severity.WARNING))
    elif epsilon > EXPLAINED_ABOVE:
        message = _(
            "ε = {epsilon} is above 1. An answer can be up to {factor} times likelier with one person's "
            "data than without, where ε = 1 allows 2.7 times."
        )
        notices.append(
            Notice(message.format(epsilon=significant(epsilon), factor=number(math.exp(epsilon), 1)))
        )
    if budget.delta > _SMALL_DELTA:
        # The number of rows is not public, so the user is left to compare.
        message = _(
            "δ = {delta} is the chance that the promise fails outright, and must be far below 1 / rows. "
            "It is too large for a table of more than about {rows} rows. One in a million is usual."
        )
        rows = number(int(1 / (10 * budget.delta)))
        notices.append(
            Notice(message.format(delta=significant(float(budget.delta)), rows=rows), Severity.WARNING)
        )
    return notices
