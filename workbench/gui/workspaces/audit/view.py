"""The Audit workspace: its parts, and the live audit that feeds them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from workbench.auditing.counts.columns import SetCounts
from workbench.auditing.decision.advice import Advice, advise
from workbench.auditing.decision.answers import Answer
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import Finding
from workbench.auditing.run_audit import AuditResult, audit, only_knowledge_differs
from workbench.auditing.verdict import figure_lines_by_key
from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Fix, Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.grouping import Codes
from workbench.data.values.type_inference import SetParseOptions
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.files.recent import RecentLocations
from workbench.gui.shell.live_result import LiveResult
from workbench.gui.widgets.card import BusyOverlay
from workbench.gui.widgets.layouts import column_of, row_of, split, vbox
from workbench.gui.widgets.notices import LOOKS, SUCCESS, WORKING, NoticeBar, NoticeList
from workbench.gui.widgets.progress import ProgressBar
from workbench.gui.widgets.text import button_text
from workbench.gui.workspaces.audit.attack_inputs import InputsCard
from workbench.gui.workspaces.audit.attacker import AttackerCard
from workbench.gui.workspaces.audit.case import AuditCase, AuditDocument
from workbench.gui.workspaces.audit.columns import AuditColumns
from workbench.gui.workspaces.audit.deciding import DecisionCard
from workbench.gui.workspaces.audit.detail import DetailCard
from workbench.gui.workspaces.audit.findings import FiguresCard, FindingsCard
from workbench.gui.workspaces.audit.missing_inputs import AskInput, input_request, missing_inputs
from workbench.gui.workspaces.audit.questions import QuestionsCard
from workbench.gui.workspaces.audit.roles import ROLES
from workbench.gui.workspaces.audit.rows import RowsCard
from workbench.gui.workspaces.audit.text_models import TextModelChoice
from workbench.gui.workspaces.audit.thresholds import ThresholdsCard
from workbench.project.settings.audit import AuditThresholds

_SLOW_MILLISECONDS = 250
_GAP = 6
_RECOMMENDATION = _("The audit's recommendation")
DECISION, FINDINGS = range(2)


@dataclass(frozen=True, eq=False)
class AuditAnswer:
    audited: AuditResult
    figures: dict[str, tuple[str, str]]


class LiveAudit(LiveResult[AuditAnswer]):
    def __init__(self, document: AuditDocument, parent: QObject) -> None:
        super().__init__(parent, _SLOW_MILLISECONDS)
        self._document = document
        # The next audit reuses the findings of this one that a change does not affect.
        self._last: AuditResult | None = None
        self._asked: AuditCase | None = None

    @property
    def audited(self) -> AuditResult | None:
        return self.current.audited if self.current else None

    @property
    def assessment(self) -> Assessment | None:
        return Assessment(self.audited, self._document.case.record) if self.audited else None

    def refresh(self) -> None:
        before, self._asked = self._asked, self._document.case
        if self.current and before and before.same_inputs(self._asked):
            # Only the record has changed, and no finding depends on that.
            self.answered.emit(self.current)
        else:
            self.compute(partial(_answer, self._asked, self._last))

    def _finish(self, answer: AuditAnswer) -> None:
        self._last = answer.audited
        super()._finish(answer)


def _answer(case: AuditCase, last: AuditResult | None, cancel: TaskContext) -> AuditAnswer:
    audited = audit(case.audit_input(), cancel, last)
    return AuditAnswer(audited, figure_lines_by_key(audited.audit_input, audited.findings))


def _if_synthetic(case: AuditCase) -> Iterator[Notice]:
    """Made-up rows are mostly unique, so they would be refused as if they were people's."""
    judged_otherwise = case.original or case.result or case.folder or case.settings.count
    if not judged_otherwise and re.search(r"(?i)synth(?!ea)|fake|simul|fictif", case.file_name):
        text = _("These rows are judged as real people's. If they are synthetic, give the real table too.")
        yield Notice(text, Severity.WARNING, (input_request("original"),))


class AuditView(QWidget):
    # Emitted once the parts exist. They are made a few at a time, so as not to freeze the window.
    built = Signal()
    # Emitted with a fix that only the page can apply: reading a file, or auditing a newer release.
    fix_requested = Signal(Fix)

    def __init__(self, case: AuditCase, files: RecentLocations) -> None:
        super().__init__()
        self.document = AuditDocument(case, self)
        self.live = LiveAudit(self.document, self)
        # What the parts show, which may be outdated.
        self._drawn: AuditResult | None = None
        # The advice on the present audit, once it is worked out, and the audit and open concerns it is for.
        self.advice: Advice | None = None
        self._advised: tuple[AuditResult, list[str]] | None = None
        self.advising = JobRunner(self, on_failure=self._show_no_advice)
        JobRunner(self).run_incrementally(self._build(files))

    def _build(self, files: RecentLocations) -> Iterator[None]:
        self.columns = AuditColumns(self.document, files)
        yield
        self.attacker, self.thresholds = AttackerCard(self.document), ThresholdsCard(self.document)
        self.verdict, self.progress = NoticeBar(bold=True), ProgressBar(110, self.live.jobs)
        self.verdict.row.addWidget(self.progress)
        self.notices = NoticeList(shown=1)
        yield
        self.findings, self.figures = FindingsCard(), FiguresCard()
        self.inputs, self.detail, self.rows = InputsCard(self.document), DetailCard(), RowsCard()
        self.text_models = TextModelChoice(self.document)
        yield
        self.questions = QuestionsCard()
        self.decision = DecisionCard(self.document, lambda: self.live.assessment)
        self.tabs, self._pages = QTabBar(expanding=False, drawBase=False), QStackedWidget()
        self.tabs.setAccessibleName(_("The decision, or the findings"))
        for title in (_("Decision"), _("Findings")):
            self.tabs.addTab(title)
        faded = self.findings, self.figures, self.detail, self.questions, self.decision.pages
        self.overlays = [BusyOverlay(part) for part in faded]
        self._arrange()
        yield
        self.live.outdated.connect(self._show_outdated)
        self.live.slow.connect(self._show_working)
        self.live.answered.connect(self._show)
        self.live.refused.connect(self._show_problem)
        self.tabs.currentChanged.connect(self._turn)
        self.questions.evidence_wanted.connect(self._show_evidence)
        self.findings.chosen.connect(self._show_finding)
        self.detail.rows_wanted.connect(self._show_rows)
        self.attacker.table_wanted.connect(lambda kind: self.fix_requested.emit(input_request(kind)))
        for source in (self.detail.input_wanted, self.verdict.fix_chosen, self.notices.fix_chosen):
            source.connect(self._apply_fix)
        self._clear("")
        self._show_working()
        self.built.emit()

    def _arrange(self) -> None:
        finding = row_of(
            self.inputs, (column_of((self.detail, 1), self.text_models, spacing=0), 1), spacing=_GAP
        )
        details = split("finding_and_rows", Qt.Orientation.Vertical, {finding: 400, self.rows: 200})
        summary = column_of((self.findings, 1), self.figures, spacing=_GAP - 1)
        found = split("findings", Qt.Orientation.Horizontal, {summary: 340, details: 680})
        found.setStretchFactor(1, 1)
        self._pages.addWidget(column_of((self.questions, 1), self.decision, spacing=_GAP - 1))
        self._pages.addWidget(found)
        results = column_of(self.tabs, self.verdict, self.notices, (self._pages, 1), spacing=_GAP - 1)
        choices = column_of((self.columns, 1), self.attacker, self.thresholds, spacing=_GAP - 1)
        whole = split("main", Qt.Orientation.Horizontal, {choices: 330, results: 1020})
        whole.setStretchFactor(1, 1)
        vbox(whole, on=self, margins=_GAP)

    def take_focus(self) -> None:
        (self.findings.list if self.tabs.currentIndex() == FINDINGS else self.tabs).setFocus()

    def _turn(self, position: int) -> None:
        self._pages.setCurrentIndex(position)
        if assessment := self.live.assessment:
            self._show_verdict(assessment)

    def _show_verdict(self, assessment: Assessment) -> None:
        """Above the findings it gives the measure, and above the questions what follows from it."""
        verdict, decision = assessment.audited.verdict, assessment.decision
        if self.tabs.currentIndex() == FINDINGS:
            self.verdict.show_notice(Notice(verdict.sentence, verdict.severity))
            return
        outcome = decision.outcome if decision else assessment.recommendation
        text = f"{assessment.headline} {assessment.grounds}"
        if decision:
            text = f"{decision.sentence} {labelled(_RECOMMENDATION, assessment.headline)}"
        self.verdict.show_notice(Notice(text, outcome.severity), None if outcome.severity else SUCCESS)

    def _show_evidence(self, answer: Answer) -> None:
        findings, names = self.findings.findings, [concern.name for concern in answer.concerns]
        own = [p for p, f in enumerate(findings) if f.name in names or f.threat is answer.threat]
        self.tabs.setCurrentIndex(FINDINGS)
        if own:
            self.findings.choose(min(own, key=lambda p: [*names, findings[p].name].index(findings[p].name)))
        self.take_focus()

    def _advise(self, assessment: Assessment) -> None:
        wanted = assessment.audited, [concern.name for concern in assessment.open]
        if wanted != self._advised:
            self._advised = wanted
            self._show_advice(None)
            release = self.document.case.result
            self.advising.submit(lambda cancel: advise(assessment, cancel, release), self._show_advice)

    def _show_advice(self, advice: Advice | None) -> None:
        self.advice = advice
        self.questions.show_advice(advice, _("Working out what to do…"))

    def _show_no_advice(self, problem: Notice) -> None:
        self.questions.show_advice(None, problem.text)

    def _drop_advice(self) -> None:
        self.advising.cancel()
        self.advice = self._advised = None
        self.questions.repair.hide()

    def _show_outdated(self) -> None:
        self._drop_advice()
        table = self.document.case.table
        if self._drawn and self._drawn.audit_input.table is not table:
            self._clear(_("Auditing…"))
            self._show_working()
        elif self._only_knowledge_changed():
            self.findings.keep_choice()
        self.verdict.set_look(WORKING)
        self.rows.show_table(table)

    def _show_working(self) -> None:
        case = self.document.case
        text = _("Measuring and attacking {file}…").format(
            file=case.file_name if case.folder else case.table.origin.name
        )
        # While the user types, a verdict of another height would move the field.
        if not self._only_knowledge_changed():
            self.verdict.show_notice(Notice(text), WORKING)
        self.progress.show()
        self._fade(True)

    def _show(self, answer: AuditAnswer) -> None:
        self._drawn = audited = answer.audited
        assessment = Assessment(audited, self.document.case.record)
        self._show_verdict(assessment)
        case = self.document.case
        self.notices.show_notices([*_if_synthetic(case), *assessment.notices(), *audited.notices])
        # No threshold is measured on synthetic rows.
        self.thresholds.setHidden(bool(case.original) and case.settings.thresholds == AuditThresholds())
        self.questions.show_answers(assessment)
        self.decision.show_assessment(assessment)
        self._advise(assessment)
        self.figures.show_figures(answer.figures)
        self.findings.show_findings(audited.findings)
        self.rows.set_audit_input(None if audited.audit_input.original else audited.audit_input.of_table)
        self.progress.hide()
        self._fade(False)

    def _show_problem(self, problem: Notice) -> None:
        self._drop_advice()
        self.progress.hide()
        if self._only_knowledge_changed() and not problem.fixes:
            # Keep the finding in view, with the field in which the problem can be corrected.
            self.verdict.show_notice(problem)
            self._fade(True)
            return
        case = self.document.case
        if case.settings.quasi or case.settings.count or case.original:
            self.verdict.show_notice(problem)
        else:
            self.verdict.show_notice(replace(problem, fixes=(input_request("quasi"),)), LOOKS[Severity.INFO])
        self._clear(_("Nothing to show yet. See the message above."))
        self._fade(False)

    def _only_knowledge_changed(self) -> bool:
        """Whether the case differs from what is drawn only by what was typed or ticked beside a finding."""
        drawn, case = self._drawn, self.document.case
        editable = self.inputs.isVisibleTo(self) or self.text_models.isVisibleTo(self)
        if drawn is None or not editable or not case.settings.quasi:
            return False
        return only_knowledge_differs(drawn.audit_input, case.audit_input())

    def _clear(self, hint: str) -> None:
        self._drawn = None
        self.notices.show_notices([])
        self.questions.pages.show_hint(hint)
        self.decision.pages.show_hint("")
        self.findings.pages.show_hint(hint)
        self.figures.pages.show_hint(hint)
        self.detail.show_hint(hint)
        self.inputs.hide()
        self.text_models.hide()
        self.rows.show_table(self.document.case.table)

    def _fade(self, faded: bool) -> None:
        self.notices.setEnabled(not faded)
        for overlay in self.overlays:
            overlay.raise_()
            overlay.setVisible(faded)

    def _show_finding(self, finding: Finding) -> None:
        if self._drawn:
            self.detail.show_finding(finding, missing_inputs(finding, self.document.case))
            self.inputs.show_for("" if self.document.case.folder else finding.name, self._drawn.audit_input)
            self.text_models.show_for("" if self.document.case.folder else finding.name)

    def _show_rows(self, rows_of: Callable[[], Codes], what: str) -> None:
        if self.live.audited:
            self.rows.show_rows(rows_of, what)

    def _apply_fix(self, fix: Fix) -> None:
        self.findings.keep_choice()
        case = self.document.case
        action = fix.action
        if role := next((role for role in ROLES if action == AskInput(role.setting)), None):
            menu, asker = QMenu(self), self.focusWidget() or self.verdict
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.setStyleSheet("QMenu { menu-scrollable: 1 }")
            for name in case.table.names:
                menu.addAction(button_text(name)).triggered.connect(
                    partial(self.columns.set_role, role, [name])
                )
            menu.popup(asker.mapToGlobal(asker.rect().bottomLeft()))
        elif action == AskInput("sampling_fraction"):
            self.attacker.ask_fraction()
        elif isinstance(action, SetCounts):
            self.document.change(replace(case, settings=action.applied_to(case.settings)))
        elif isinstance(action, SetParseOptions):
            self.document.change(
                case.with_settings(readings={**case.settings.readings, action.column: action.options})
            )
        else:
            self.fix_requested.emit(fix)
