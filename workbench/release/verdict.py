"""A release in one sentence."""

from workbench.notices import warnings_among
from workbench.release.caveats import repeated_identifiers
from workbench.release.outcome import Outcome
from workbench.settings.study import Method
from workbench.translation import _, ngettext, number, percent


def verdict(outcome: Outcome) -> str:
    if outcome.recoding.optimal:
        standing = _("proven best")
    elif outcome.settings.method is Method.GREEDY:
        standing = _("greedy, not proven best")
    else:
        standing = _("search cut short, not proven best: none can lose under {bound}").format(
            bound=percent(outcome.recoding.lower_bound)
        )
    sentence = _(
        "Meets {thresholds} · keeps {kept} of {rows} rows · loses {loss} of detail · {standing}"
    ).format(
        thresholds=outcome.settings.privacy.describe(),
        kept=number(outcome.rows_out),
        rows=number(outcome.source.rows),
        loss=percent(outcome.loss),
        standing=standing,
    )
    cautions = [_("one person may fill a class")] if repeated_identifiers(outcome) else []
    if count := len(warnings_among(outcome.notices)):
        cautions.append(ngettext("{count} warning", "{count} warnings", count).format(count=count))
    return " · ".join([sentence, *cautions])
