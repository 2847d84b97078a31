"""Where the officer accepts findings, and approves or refuses the file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.concerns import Concern
from workbench.auditing.decision.record import DecisionRecord, Outcome
from workbench.core.errors import WorkbenchError
from workbench.core.i18n.translation import _, joined, labelled, one_line
from workbench.core.notices import Notice, Severity
from workbench.gui.shell.files.reporting import DetailsFields
from workbench.gui.widgets.card import FormCard
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.workspaces.audit.case import AuditDocument
from workbench.project.settings.audit import Law
from workbench.project.settings.recipient import Recipient, why_k

_MOST_IN_VIEW = 6
_BUTTONS = {
    Outcome.APPROVE: _("Approve…"),
    Outcome.WITH_CONDITIONS: _("Approve with conditions…"),
    Outcome.REFUSE: _("Refuse…"),
}
_LAWS = {
    Law.GDPR: _("The file is judged by the three questions."),
    Law.HIPAA: _("The file is also held to the Safe Harbor list."),
}


class DecisionCard(FormCard):
    topic = "audit-decision.md#the-decision"

    def __init__(self, document: AuditDocument, present: Callable[[], Assessment | None]) -> None:
        """`present` gives the assessment of the case as it is now, or None while there is none."""
        super().__init__(_("Your decision"), _("It holds for this file and these roles alone."))
        self._document, self._present = document, present
        self._concerns: list[Concern] = []
        audiences = [
            (each, each.word if each else _("Not stated"), why_k(each)) for each in (None, *Recipient)
        ]
        self.audience = ChoiceBox(_("Audience"), _("Who would get the file."), audiences)
        self.law = ChoiceBox(_("Law"), "", [(law, law.word, said) for law, said in _LAWS.items()])
        self.audience.chosen.connect(lambda chosen: document.change_settings(audience=chosen))
        self.law.chosen.connect(lambda chosen: document.change_settings(law=chosen))
        self.header.addLayout(hbox(Label(_("Audience")), self.audience, Label(_("Law")), self.law, spacing=6))
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setAllColumnsShowFocus(True)
        self.list.setAccessibleName(_("Stands against approval"))
        self.list.setHeaderLabels([_("Stands against approval"), _("Status")])
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.list.currentItemChanged.connect(self._name_button)
        self.list.itemActivated.connect(self._accept)
        self.accept = QPushButton()
        self.accept.clicked.connect(self._accept)
        self.status = ElidedLabel(bold=True)
        self.buttons = {outcome: QPushButton(text) for outcome, text in _BUTTONS.items()}
        for outcome, button in self.buttons.items():
            button.clicked.connect(partial(self._decide, outcome))
        self.body.addWidget(self.list)
        self.body.addLayout(hbox(self.accept, (self.status, 1), *self.buttons.values(), spacing=6))
        document.changed.connect(self._follow)
        self._follow()

    def show_assessment(self, assessment: Assessment) -> None:
        position, self._concerns = self.list.currentIndex().row(), assessment.concerns
        self.list.clear()
        for concern in self._concerns:
            item = QTreeWidgetItem(self.list, [concern.title, _status(concern)])
            item.setToolTip(0, tooltip(concern.sentence))
            item.setToolTip(1, tooltip(item.text(1)))
        self.list.setCurrentIndex(self.list.model().index(max(min(position, len(self._concerns) - 1), 0), 0))
        lines = min(len(self._concerns), _MOST_IN_VIEW) * self.list.sizeHintForRow(0)
        self.list.setFixedHeight(lines + self.list.header().sizeHint().height() + 2 * self.list.frameWidth())
        for part in (self.list, self.accept):
            part.setVisible(bool(self._concerns))
        decision = assessment.decision
        self.status.setText(
            f"{decision.sentence} {one_line(decision.note)}" if decision else _("Not decided.")
        )
        self._name_button()
        self.pages.show_content()

    @property
    def _chosen(self) -> Concern | None:
        position = self.list.currentIndex().row()
        return self._concerns[position] if 0 <= position < len(self._concerns) else None

    def _follow(self) -> None:
        settings = self._document.case.settings
        self.audience.set_value(settings.audience)
        self.law.set_value(settings.law)

    def _name_button(self) -> None:
        accepted = self._chosen and self._chosen.reason
        self.accept.setText(_("Take the acceptance back") if accepted else _("Accept with a reason…"))

    def _accept(self) -> None:
        concern, assessment = self._chosen, self._present()
        if concern and assessment and concern.reason:
            self._record(assessment, assessment.reopen(concern.name))
        elif concern and assessment:
            AcceptDialog(self, assessment, concern, self._record).open()

    def _decide(self, outcome: Outcome) -> None:
        if assessment := self._present():
            DecisionDialog(self, assessment, outcome, self._record).open()

    def _record(self, before: Assessment, after: Assessment) -> None:
        # The audit of a release follows that release, which may have changed while a dialog was open.
        if (present := self._present()) and present.audited is before.audited:
            self._document.change(replace(self._document.case, record=after.record))


def _status(concern: Concern) -> str:
    if concern.reason:
        return labelled(_("Accepted"), one_line(concern.reason))
    return _("Ground for refusal") if concern.grave else _("Needs conditions")


class _RecordingDialog(FormDialog):
    """Stays open, and says why, if the engine refuses what was entered."""

    topic = "audit-decision.md#the-decision"

    def __init__(
        self, parent: QWidget, title: str, introduction: str, change: Callable[[], None], action: str
    ) -> None:
        super().__init__(parent, title, introduction, action)
        self._change, self.problem = change, NoticeBar()
        self.body.addWidget(self.problem)
        self.setMinimumWidth(600)

    def accept(self) -> None:
        try:
            self._change()
        except WorkbenchError as error:
            self.problem.show_notice(error.notice())
        else:
            super().accept()


Recorder = Callable[[Assessment, Assessment], None]


class AcceptDialog(_RecordingDialog):
    def __init__(self, parent: QWidget, assessment: Assessment, concern: Concern, record: Recorder) -> None:
        def change() -> None:
            record(assessment, assessment.accept(concern.name, self.reason.text()))

        super().__init__(parent, concern.title, concern.sentence, change, _("Accept the finding"))
        self.reason = QLineEdit(placeholderText=_("Why it may stand. The report prints this."))
        self.reason.setAccessibleName(_("Reason"))
        self.form.addRow(Label(_("Reason")), self.reason)
        self.reason.setFocus()


class DecisionDialog(_RecordingDialog):
    def __init__(self, parent: QWidget, assessment: Assessment, outcome: Outcome, record: Recorder) -> None:
        def change() -> None:
            # The fields show all that is on record, so one that was emptied stays empty.
            blank = Assessment(assessment.audited, DecisionRecord(accepted=assessment.record.accepted))
            record(assessment, blank.decide(outcome, self.note.toPlainText(), self.details.entered()))

        introduction = labelled(_("The audit's recommendation"), assessment.headline)
        super().__init__(parent, _("Decision"), introduction, change, outcome.action)
        earlier = assessment.record.decision
        self.note = QPlainTextEdit(earlier.note if earlier and earlier.outcome is outcome else "")
        self.note.setTabChangesFocus(True)
        self.note.setAccessibleName(outcome.note_name)
        self.note.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        self.form.addRow(Label(outcome.note_name), self.note)
        self.details = DetailsFields(self.form, assessment.record.details)
        self.note.setFocus()
        if obstacles := assessment.obstacles(outcome):
            message = _("First accept each of these with a reason, or have the file mended: {findings}.")
            text = message.format(findings=joined(concern.title for concern in obstacles))
            self.problem.show_notice(Notice(text, Severity.ERROR))
            self.confirm.setEnabled(False)
