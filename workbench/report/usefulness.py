"""The report on a release's utility and fairness. It is measured on original rows, so it is internal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.core.blocks import ChartSpec, Paragraph, TableBlock, bar_chart
from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, joined, labelled
from workbench.core.tasks import TaskContext
from workbench.evaluation import figure_tables, sentences
from workbench.evaluation.model_evaluator import ModelEvaluator
from workbench.evaluation.results import Evaluation
from workbench.evaluation.utility_curve import UtilityCurve
from workbench.project.prepared_table import PreparedTable
from workbench.project.settings.report import Edition
from workbench.project.settings.settings import Settings
from workbench.report.cover import with_date
from workbench.report.document import Block, Bullets, FieldList, Heading, Report, ReportSection, shorten
from workbench.report.provenance import Fingerprint, provenance_section


def usefulness_section(
    prepared: PreparedTable, settings: Settings, cancel: TaskContext
) -> Iterator[ReportSection]:
    """A section for a release's report, if a target was chosen. It leaves the synthetic table out."""
    if settings.prediction.target is None:
        return
    try:
        model_evaluator = ModelEvaluator(prepared, settings, cancel)
    except InputError as error:
        yield ReportSection(_("Usefulness and fairness"), [Paragraph(str(error))])
    else:
        evaluation = model_evaluator.evaluation(
            model_evaluator.original(cancel), model_evaluator.release(settings, cancel)
        )
        yield ReportSection(
            _("Usefulness and fairness"), [*_summary(evaluation), *_figures(evaluation, None)]
        )


def usefulness_report(
    evaluation: Evaluation, curve: UtilityCurve | None, files: Sequence[Fingerprint]
) -> Report:
    return Report(
        _("Usefulness report"),
        with_date(files[0].name),
        Edition.INTERNAL,
        list(_summary(evaluation)),
        [
            ReportSection(_("Usefulness and fairness"), list(_figures(evaluation, curve))),
            provenance_section(files),
        ],
    )


def _summary(evaluation: Evaluation) -> Iterator[Block]:
    if evaluation.results[1].scores and (verdict := sentences.verdict(evaluation)):
        yield Paragraph(verdict.text)
    yield figure_tables.power_chart(evaluation)
    yield Paragraph(sentences.rule(), aside=True)
    if found := [*sentences.descriptions(evaluation), *(n.text for n in sentences.findings(evaluation))]:
        yield Bullets(found)
    yield from _under_heading(figure_tables.overall(evaluation))
    yield Paragraph(" ".join(sentences.method(evaluation)))
    if notices := evaluation.all_notices():
        yield Heading(_("To bear in mind"))
        yield Bullets([shorten(notice.text, 800) for notice in notices])


def _figures(evaluation: Evaluation, curve: UtilityCurve | None) -> Iterator[Block]:
    import fairlearn
    import sklearn

    attacks, groups = figure_tables.attacks(evaluation), list(figure_tables.by_group(evaluation))
    yield from _under_heading(attacks)
    yield Paragraph(sentences.caveat())
    yield from _accuracy_by_group(evaluation)
    for group in groups:
        yield from _under_heading(group)
    if curve:
        yield from _under_heading(figure_tables.curve_table(curve))
        if gaps := list(sentences.missing_points(curve)):
            yield Bullets(gaps)
    yield Heading(_("What the figures mean"))
    shown = figure_tables.overall(evaluation), *groups[:1], attacks
    meanings = {table.text(row, 0): text for table in shown for row, text in table.row_explanations.items()}
    yield FieldList(list(meanings.items()))
    libraries = joined(f"{module.__name__} {module.__version__}" for module in (sklearn, fairlearn))
    yield Paragraph(labelled(_("Libraries"), libraries), aside=True)


def _accuracy_by_group(evaluation: Evaluation) -> Iterator[ChartSpec]:
    """A bar chart of each group's accuracy, with the original beside the release."""
    heights = {
        result.kind.word: [100 * group.accuracy.value for group in result.scores.groups if group.accuracy]
        for result in evaluation.results[:2]
        if result.scores
    }
    if names := [group.name for group in evaluation.majority.groups if group.accuracy]:
        axes = evaluation.prediction.group or "", _("Accuracy (%)")
        yield bar_chart(_("Accuracy by group"), names, heights, *axes)


def _under_heading(table: TableBlock) -> Iterator[Block]:
    yield Heading(table.title)
    yield replace(table, title="")
