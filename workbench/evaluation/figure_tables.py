"""An evaluation as tables of figures, which the window, the command line and the report share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from workbench.core.axes import category_axis, linear_axis
from workbench.core.blocks import ChartSeries, ChartSpec, TableBlock
from workbench.core.i18n.translation import _, number, percent, quoted
from workbench.evaluation.accuracy_and_fairness import GroupScores, Scores
from workbench.evaluation.auc import CHANCE_AUC
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.results import Evaluation, InferenceResults, VariantKind
from workbench.evaluation.utility_curve import UtilityCurve

Source = TypeVar("Source")

_NO_FIGURE = "–"


@dataclass(frozen=True)
class FigureLine:
    name: str
    # One plain sentence on what the figures mean.
    meaning: str
    figures: Sequence[Estimate | None]
    # Whether the figures are shown as percentages.
    shares: bool = True


def figure_table(title: str, header: Sequence[str], lines: Sequence[FigureLine]) -> TableBlock:
    """A line whose last figures are still being computed ends in blank cells."""
    rows = [[line.name, *(estimate_text(figure, line.shares) for figure in line.figures)] for line in lines]
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    return TableBlock(title, header, rows, row_explanations=dict(enumerate(line.meaning for line in lines)))


def estimate_text(figure: Estimate | None, share: bool = True) -> str:
    if figure is None:
        return _NO_FIGURE
    scale, decimals = (100, 1) if share else (1, 3)
    low, high = (number(scale * end, decimals) for end in (figure.low, figure.high))
    value = percent(figure.value) if share else number(figure.value)
    return _("{value} ({low}–{high})").format(value=value, low=low, high=high)


def power_chart(evaluation: Evaluation) -> ChartSpec:
    """Each version's AUC with its interval, as a bar that starts at chance."""
    found = {r.kind.word: r.scores.auc for r in evaluation.results if r.scores and r.scores.auc}
    places = [-place for place in range(len(found)) for _end in range(2)]
    bars = [end for auc in found.values() for end in sorted((CHANCE_AUC, auc.value))]
    intervals = [end for auc in found.values() for end in (auc.low, auc.high)]
    across = _("People ranked rightly (AUC): 0.5 is a coin, and 1 is perfect")
    target = quoted(evaluation.prediction.target or "")
    return ChartSpec(
        _("How well each version predicts {target}").format(target=target),
        linear_axis(across, min([CHANCE_AUC, *intervals]) - 0.02, 1.03),
        category_axis(_("Model trained on"), list(found)),
        [
            ChartSeries(_("Predictive power"), bars, places, "ranges", "after"),
            ChartSeries(_("95\u00a0% interval"), intervals, places, "whiskers", "text"),
        ],
        (CHANCE_AUC, _("a coin")),
        figures=TableBlock(
            "", [_("Version"), _("Prediction AUC")], [(name, auc.value) for name, auc in found.items()]
        ),
    )


def overall(evaluation: Evaluation) -> TableBlock:
    scores = [*(result.scores for result in evaluation.results), evaluation.majority]
    lines = [*_accuracies(scores), *(_gaps(scores) if evaluation.prediction.group else ())]
    return figure_table(_("Accuracy and fairness"), [*_header(evaluation), _("Commonest value")], lines)


def attacks(evaluation: Evaluation) -> TableBlock:
    lines = list(_attacks([result.leaks for result in evaluation.results]))
    return figure_table(_("What the model leaks"), _header(evaluation), lines)


def by_group(evaluation: Evaluation) -> Iterator[TableBlock]:
    """A table for each group that is large enough to judge."""
    results, value = evaluation.results, quoted(evaluation.positive_class)
    for place, group in enumerate(evaluation.majority.groups):
        if group.accuracy is None:
            continue
        scores = [result.scores.groups[place] if result.scores else None for result in results]
        leaks = [result.leaks_by_group[place] if result.scores else InferenceResults() for result in results]
        lines = [*_accuracies(scores), *_rates(scores, value), *_attacks(leaks)]
        title = _("Group {name}: {rows} held-out rows").format(
            name=quoted(group.name), rows=number(group.rows)
        )
        yield figure_table(title, _header(evaluation), lines)


def curve_table(curve: UtilityCurve) -> TableBlock:
    """A row for the original, and one for each value of k or ε."""
    columns = [[estimate_text(figure, share=False) for figure in each] for each in curve.figures().values()]
    rows = list(zip([VariantKind.ORIGINAL.word, *curve.names], *columns, strict=True))
    return TableBlock(curve.against.word, [_("Version"), *curve.figures()], rows)


def _header(evaluation: Evaluation) -> list[str]:
    return [_("Figure (95\u00a0% interval)"), *(result.kind.word for result in evaluation.results)]


def _line(
    name: str,
    meaning: str,
    sources: Sequence[Source | None],
    figure: Callable[[Source], Estimate | None],
    shares: bool = True,
) -> FigureLine:
    return FigureLine(
        name, meaning, [None if source is None else figure(source) for source in sources], shares
    )


def _accuracies(scores: Sequence[Scores | GroupScores | None]) -> Iterator[FigureLine]:
    meaning = _("How often a model ranks a person with the outcome above one without. A coin gets 0.5.")
    yield _line(_("Prediction AUC"), meaning, scores, lambda of: of.auc, shares=False)
    meaning = _("The share of held-out rows that the model predicts rightly.")
    yield _line(_("Accuracy"), meaning, scores, lambda of: of.accuracy)
    meaning = _(
        "The share predicted rightly for each value of the target, averaged: a rare one counts in full."
    )
    yield _line(_("Balanced accuracy"), meaning, scores, lambda of: of.balanced_accuracy)


def _gaps(scores: Sequence[Scores | None]) -> Iterator[FigureLine]:
    meaning = _("The widest difference between groups in how often the model predicts a value.")
    yield _line(_("Demographic parity gap"), meaning, scores, lambda of: of.demographic_parity_gap)
    meaning = _("The widest difference between groups in the true-positive or the false-positive rate.")
    yield _line(_("Equalised odds gap"), meaning, scores, lambda of: of.equalised_odds_gap)


def _rates(scores: Sequence[GroupScores | None], value: str) -> Iterator[FigureLine]:
    meaning = _("The share of the group for which the model predicts {value}.").format(value=value)
    yield _line(_("Predicted {value}").format(value=value), meaning, scores, lambda of: of.selection_rate)
    meaning = _("Of those who have {value}, the share for which the model says so.").format(value=value)
    yield _line(_("True-positive rate"), meaning, scores, lambda of: of.true_positive_rate)
    meaning = _("Of those who lack {value}, the share for which the model says it.").format(value=value)
    yield _line(_("False-positive rate"), meaning, scores, lambda of: of.false_positive_rate)


def _attacks(leaks: Sequence[InferenceResults]) -> Iterator[FigureLine]:
    found = [each.membership for each in leaks]
    unseen = _("The same attack on a model that knows the population but saw none of these people.")
    meaning = _("How well an attacker tells training rows from others: 0.5 is a coin, and 1 is certainty.")
    yield _line(_("Membership AUC"), meaning, found, lambda of: of.attack.auc, shares=False)
    yield _line(_("Membership AUC, baseline"), unseen, found, lambda of: of.baseline.auc, shares=False)
    meaning = _("The share of training rows that an attacker finds while wrongly accusing 1 in 100 others.")
    yield _line(_("Members caught"), meaning, found, lambda of: of.attack.true_positive_rate)
    yield _line(_("Members caught, baseline"), unseen, found, lambda of: of.baseline.true_positive_rate)
    by_column = [{inference.column: inference for inference in each.inferences} for each in leaks]
    for column in dict.fromkeys(name for each in by_column for name in each):
        inferences, name = [each.get(column) for each in by_column], quoted(column)
        meaning = _("How often an attacker with the model and the rest of a training row guesses this value.")
        yield _line(_("{name} guessed").format(name=name), meaning, inferences, lambda of: of.members)
        meaning = _("The same for people whom the model never saw. Only what lies above this is a leak.")
        baseline = _("{name} guessed, baseline").format(name=name)
        yield _line(baseline, meaning, inferences, lambda of: of.baseline)
