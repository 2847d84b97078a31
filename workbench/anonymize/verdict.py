"""The verdict: one line that says whether a release is ready, and what it keeps."""

from collections.abc import Sequence

from workbench.anonymize.leaks.leak import Leak, open_leaks
from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.search.methods import RECIPES
from workbench.core.i18n.translation import _, ngettext, number, percent
from workbench.core.notices import warnings_among
from workbench.project.settings.settings import RecodingMethod


def verdict(result: AnonymizationResult, *, searching: bool = False) -> str:
    """`searching` marks an interim result of a search that is still running."""
    return f"{readiness(result.leaks, result.settings.thresholds())} · {_kept(result, searching=searching)}"


def readiness(leaks: Sequence[Leak], thresholds: str) -> str:
    stopping = open_leaks(leaks)
    if count := len(stopping):
        message = ngettext("Not ready: {count} leak", "Not ready: {count} leaks", count)
        parts = [message.format(count=number(count))]
    else:
        parts = [_("Ready"), _("Meets {thresholds}").format(thresholds=thresholds)]
    if accepted := len(leaks) - len(stopping):
        message = ngettext("{count} leak accepted", "{count} leaks accepted", accepted)
        parts.append(message.format(count=number(accepted)))
    return " · ".join(parts)


def _kept(result: AnonymizationResult, *, searching: bool = False) -> str:
    sentence = _("keeps {kept} of {rows} rows · loses {loss} of detail").format(
        kept=number(result.rows_out), rows=number(result.source.rows), loss=percent(result.loss)
    )
    # A release with an open leak cannot be exported, so it is not called the best.
    cautions = [_optimality(result, searching)] if searching or not open_leaks(result.leaks) else []
    if result.settings.household is not None and result.suppressed:
        cautions.append(_("households kept whole"))
    if any(column.cut is None and column.level is None for column in result.generalisations.values()):
        cautions.append(_("detail varies from row to row"))
    if RECIPES[result.settings.method].overlapping:
        cautions.append(_("an attacker who knows the method learns more"))
    if count := len(warnings_among(result.notices)):
        cautions.append(ngettext("{count} warning", "{count} warnings", count).format(count=count))
    return " · ".join([sentence, *cautions])


def _optimality(result: AnonymizationResult, searching: bool) -> str:
    recoding, settings = result.recoding, result.settings
    if recoding.held_back is not None and not recoding.cut_short:
        message = ngettext("{count} row held back", "{count} rows held back", recoding.held_back)
        return (
            message.format(count=number(recoding.held_back))
            if recoding.held_back
            else _("earlier groups kept")
        )
    allowed = {name: settings.column(name).limits.allowed(h.top) for name, h in result.hierarchies.items()}
    if all(len(levels) == 1 for levels in allowed.values()):
        return _("levels set by hand")
    if recoding.cut_short:
        return _("best so far, still searching") if searching else _("search cut short, not proven best")
    if settings.method is RecodingMethod.GREEDY:
        return _("greedy, not proven best")
    if not recoding.optimal and settings.method is RecodingMethod.OPTIMAL:
        return _("best found, not proven best")
    if not recoding.optimal:
        return _("method {name}, not proven best").format(name=RECIPES[settings.method].title)
    limited = any(len(levels) <= result.hierarchies[name].top for name, levels in allowed.items())
    return _("proven best within the level limits") if limited else _("proven best")
