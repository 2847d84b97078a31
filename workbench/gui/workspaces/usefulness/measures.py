"""The simulated methods side by side, on one figure at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from workbench.core.axes import logarithmic_axis, spanning_axis
from workbench.core.blocks import ChartSeries, ChartSpec, SeriesColour, SeriesStyle
from workbench.core.i18n.translation import _, percent, quoted, significant
from workbench.evaluation.accuracy_and_fairness import Scores
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.figure_tables import FigureLine
from workbench.evaluation.private_training.comparison import EPSILONS, MethodComparison
from workbench.gui.workspaces.usefulness import terms
from workbench.gui.workspaces.usefulness.charts import line_of, numbers_of


@dataclass(frozen=True)
class TrainingMeasure:
    name: str
    meaning: str
    # None for the attack, which is made on a model rather than on its predictions.
    of: Callable[[Scores], Estimate | None] | None
    shares: bool = True


def measures(comparison: MethodComparison) -> Iterator[TrainingMeasure]:
    yield TrainingMeasure(_("Prediction AUC"), terms.PREDICTION_AUC, lambda scores: scores.auc, shares=False)
    yield TrainingMeasure(_("Accuracy"), terms.ACCURACY, lambda scores: scores.accuracy)
    yield TrainingMeasure(_("Balanced accuracy"), terms.BALANCED, lambda scores: scores.balanced_accuracy)
    yield TrainingMeasure(_("Membership AUC"), terms.AUC, None, shares=False)
    if comparison.majority.demographic_parity_gap:
        yield TrainingMeasure(_("Demographic parity gap"), terms.PARITY, lambda s: s.demographic_parity_gap)
    if comparison.majority.equalised_odds_gap:
        yield TrainingMeasure(_("Equalised odds gap"), terms.ODDS, lambda scores: scores.equalised_odds_gap)
    for place, group in enumerate(comparison.majority.groups):
        for name, meaning, figure in (
            (_("Accuracy for {group}"), terms.ACCURACY, "accuracy"),
            (_("Balanced accuracy for {group}"), terms.BALANCED, "balanced_accuracy"),
        ):
            if getattr(group, figure):
                yield TrainingMeasure(
                    name.format(group=quoted(group.name)), meaning, partial(_of_group, place, figure)
                )


def _of_group(place: int, figure: str, scores: Scores) -> Estimate | None:
    found: Estimate | None = getattr(scores.groups[place], figure)
    return found


def header() -> list[str]:
    return [_("Method"), *(f"ε = {significant(epsilon)}" for epsilon in EPSILONS)]


def lines(comparison: MethodComparison, measure: TrainingMeasure) -> list[FigureLine]:
    """A line for each method, then those of the baseline models, which do not depend on ε."""
    of, found = measure.of, []
    plain = comparison.non_private
    for method, points in comparison.series().items():
        results = [point.typical for point in points]
        figures = [of(result.scores) if of else result.membership.attack.auc for result in results]
        found.append(FigureLine(method.describe(), method.explain(), figures, measure.shares))
    figure = of(plain.scores) if of else plain.membership.attack.auc
    meaning = _("The same model, trained with no noise.")
    found.append(FigureLine(_("Not private"), meaning, [figure] * len(EPSILONS), measure.shares))
    if of:
        found.append(
            FigureLine(
                _("Commonest value"),
                terms.COMMONEST,
                [of(comparison.majority)] * len(EPSILONS),
                measure.shares,
            )
        )
    return found


def picture(comparison: MethodComparison, measure: TrainingMeasure) -> ChartSpec:
    every, count = lines(comparison, measure), len(comparison.series())
    across = logarithmic_axis(_("ε (lower is more private)"), EPSILONS[0], EPSILONS[-1])
    series: list[ChartSeries] = []
    for position, line in enumerate(every[:count]):
        x = [epsilon * 10 ** (0.012 * (position - 2)) for epsilon in EPSILONS[: len(line.figures)]]
        series += line_of(position, line.name, x, line.figures)
    looks: list[tuple[SeriesStyle, SeriesColour]] = [("line", "quiet"), ("limits", "text")]
    for line, look in zip(every[count:], looks, strict=False):
        if level := line.figures[0]:
            series.append(ChartSeries(line.name, [across.low, across.high], [level.value] * 2, *look))
    ends = [end for line in every for figure in line.figures if figure for end in (figure.low, figure.high)]
    up = spanning_axis(measure.name, ends or [0, 1])
    if measure.shares:
        up = replace(up, ticks=[(at, percent(at)) for at, _text in up.ticks if 0 <= at <= 1])
    rows = [(line.name, *pair) for line in every for pair in zip(EPSILONS, line.figures, strict=False)]
    heading = _("Each method as ε moves: {figure}").format(figure=measure.name)
    return ChartSpec(heading, across, up, series, figures=numbers_of("ε", rows))
