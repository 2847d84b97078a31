"""The three questions with their answers, and what to do."""

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QToolButton, QWidget

from workbench.auditing.decision.advice import Advice
from workbench.auditing.decision.answers import Answer, Reply
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.finding import Threat
from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Severity
from workbench.gui.shell import glossary
from workbench.gui.widgets.card import Card
from workbench.gui.widgets.layouts import column_of, hbox, scroll_area, vbox
from workbench.gui.widgets.notices import LOOKS
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.widgets.theme import icon
from workbench.gui.workspaces.audit.findings import GRADE_LOOKS
from workbench.pii.grades import Grade

# In characters.
_QUESTION_WIDTH = 32


def _rule() -> QFrame:
    return QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)


class QuestionRow:
    def __init__(self, threat: Threat) -> None:
        self.answer: Answer | None = None
        self.name, self.question = Label(threat.word, bold=True), Label(threat.question, wrap=True)
        self.name.setToolTip(tooltip(glossary.THREATS[threat]))
        self.reply = QToolButton(autoRaise=True, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.reply.setFont(self.name.font())
        self.reply.setToolTip(tooltip(_("Show the findings behind this answer.")))
        self.sentence = Label(wrap=True)
        for label in (self.question, self.sentence):
            label.setAlignment(Qt.AlignmentFlag.AlignTop)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)

    def show_answer(self, answer: Answer) -> None:
        self.answer = answer
        self.reply.setText(answer.word)
        self.reply.setAccessibleName(labelled(answer.threat.word, answer.word))
        self.sentence.setText(answer.sentence)
        self.show_icon()

    def show_icon(self) -> None:
        if answer := self.answer:
            calm = GRADE_LOOKS[Grade.NOT_TESTED if answer.reply is Reply.NOT_TESTED else Grade.NOTHING_FOUND]
            self.reply.setIcon(
                icon(*(calm if answer.severity is Severity.INFO else LOOKS[answer.severity][:2]))
            )


class QuestionsCard(Card):
    topic = "audit-decision.md#the-three-questions"
    evidence_wanted = Signal(object)

    def __init__(self) -> None:
        super().__init__(
            _("The three questions"), _("They are those of the Article 29 Working Party's Opinion 05/2014.")
        )
        self.rows = {threat: QuestionRow(threat) for threat in Threat}
        content = QWidget()
        grid = QGridLayout()
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(2, 1)
        for place, row in enumerate(self.rows.values()):
            row.question.setFixedWidth(_QUESTION_WIDTH * self.fontMetrics().averageCharWidth())
            grid.addWidget(_rule(), 2 * place, 0, 1, 3)
            grid.addLayout(vbox(row.name, (row.question, 1), spacing=2), 2 * place + 1, 0)
            grid.addWidget(
                row.reply, 2 * place + 1, 1, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft
            )
            grid.addLayout(vbox((row.sentence, 1), margins=(0, 4, 0, 0)), 2 * place + 1, 2)
            row.reply.clicked.connect(partial(self._want_evidence, row))
        self.steps, self.outcome = Label(wrap=True), Label(wrap=True)
        self.steps.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._to_do = column_of(_rule(), Label(_("What to do"), bold=True), self.steps, spacing=4)
        vbox(grid, self._to_do, (None, 1), on=content, margins=0)
        self.repair = QPushButton(_("Repair in &Release"))
        self.repair.setToolTip(tooltip(_("Open the file in the Release workspace, with these changes made.")))
        self.body.addWidget(scroll_area(content, transparent=True), 1)
        self.body.addLayout(hbox((self.outcome, 1), self.repair))

    def show_answers(self, assessment: Assessment) -> None:
        for answer in assessment.answers:
            self.rows[answer.threat].show_answer(answer)
        self.pages.show_content()

    def show_advice(self, advice: Advice | None, otherwise: str = "") -> None:
        """While there is no advice, `otherwise` says why."""
        steps = advice.steps if advice else ()
        self.steps.setText("\n".join(f"{place}. {step.sentence}" for place, step in enumerate(steps, 1)))
        self._to_do.setVisible(bool(steps))
        self.outcome.setText(advice.outcome if advice else otherwise)
        self.repair.setVisible(bool(advice and advice.settings))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            for row in vars(self).get("rows", {}).values():
                row.show_icon()

    def _want_evidence(self, row: QuestionRow) -> None:
        self.evidence_wanted.emit(row.answer)
