"""Figures with their intervals as lines against k or ε."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

from workbench.core.axes import ChartAxis, spanning_axis
from workbench.core.blocks import ChartSeries, ChartSpec, LineStyle, SeriesColour, TableBlock
from workbench.core.i18n.translation import _, number
from workbench.evaluation.confidence_intervals import Estimate
from workbench.evaluation.evaluator import STOPS
from workbench.evaluation.results import VariantKind
from workbench.evaluation.utility_curve import CurveParameter, UtilityCurve

_COLOURS: Sequence[SeriesColour] = "after", "laplace", "error", "before", "gaussian"
# As factors: from the last value to the original's place, and on to the edge.
_APART, _MARGIN = 10**0.25, 10**0.12


def line_of(
    position: int, name: str, x: Sequence[float], points: Sequence[Estimate | None]
) -> list[ChartSeries]:
    """Each `position` has its own colour and line style. The line is broken where a figure is missing."""
    colour, known = _COLOURS[position], [(at, point) for at, point in zip(x, points, strict=True) if point]
    ends = [(at, end) for at, point in known for end in (point.low, point.high)]
    return [
        ChartSeries(
            name,
            x,
            [point.value if point else math.nan for point in points],
            get_args(LineStyle)[position],
            colour,
        ),
        ChartSeries("", [at for at, _end in ends], [end for _at, end in ends], "whiskers", colour),
        ChartSeries("", [at for at, _point in known], [point.value for _at, point in known], "dots", colour),
    ]


def numbers_of(across: str, rows: Sequence[tuple[str, float | str, Estimate | None]]) -> TableBlock:
    header = _("Series"), across, _("Value"), _("95 % interval, from"), _("95 % interval, to")
    return TableBlock("", header, [(name, at, x.value, x.low, x.high) for name, at, x in rows if x])


def curve_picture(curve: UtilityCurve, name: str) -> ChartSpec:
    """One of the curve's figures, by its name."""
    # The axis spans all the values to come, so that it holds still as the lines grow.
    values = sorted({*STOPS[curve.against], curve.present})
    low, high = values[0], values[-1]
    # The original stands at the end that is least private.
    origin = low / _APART if curve.against is CurveParameter.K else high * _APART
    original = VariantKind.ORIGINAL.word
    ticks = [*((value, number(value, 9)) for value in STOPS[curve.against]), (origin, original)]
    ends = min(low, origin) / _MARGIN, max(high, origin) * _MARGIN
    places: list[float | str] = [original, *curve.values]
    figures = curve.figures()[name]
    _line, interval, dot = line_of(0, "", [origin], figures[:1])
    reach = [end for figure in figures if figure for end in (figure.low, figure.high)]
    # The axis spans a tenth at least, or a difference that is mere chance would fill it.
    up = spanning_axis(name, [max(min(reach) - 0.05, 0), min(max(reach) + 0.05, 1)])
    return ChartSpec(
        _("{figure} as {symbol} moves").format(figure=name, symbol=curve.against.symbol),
        ChartAxis(curve.against.word, *ends, ticks, logarithmic=True),
        replace(up, ticks=[tick for tick in up.ticks if 0 <= tick[0] <= 1]),
        [*line_of(0, "", curve.values, figures[1:]), interval, replace(dot, style="rings")],
        (curve.present, _("now")),
        figures=numbers_of(
            curve.against.symbol, [(name, *pair) for pair in zip(places, figures, strict=True)]
        ),
    )
