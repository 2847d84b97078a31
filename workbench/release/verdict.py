"""A release in one sentence."""

from workbench.release.outcome import Outcome
from workbench.settings.study import Method
from workbench.translation import _, number, percent


def verdict(outcome: Outcome) -> str:
    if outcome.recoding.optimal:
        standing = _("proven best")
    elif outcome.settings.method is Method.GREEDY:
        standing = _("greedy, not proven best")
    else:
        standing = _("search cut short, not proven best: none can lose under {bound}").format(
            bound=percent(outcome.recoding.lower_bound)
        )
    return _("Meets {thresholds} · keeps {kept} of {rows} rows · loses {loss} of detail · {standing}").format(
        thresholds=outcome.settings.privacy.describe(),
        kept=number(outcome.rows_out),
        rows=number(outcome.source.rows),
        loss=percent(outcome.loss),
        standing=standing,
    )
