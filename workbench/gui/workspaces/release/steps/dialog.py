"""The dialog that leads through the three steps, and makes the first project from their answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPushButton, QStackedWidget, QTabBar, QWidget

from workbench.anonymize.first_project import first_project
from workbench.anonymize.linked.coordinator import LinkedAnonymizer
from workbench.anonymize.linked.editing import first_linked_project
from workbench.core.i18n.translation import _
from workbench.core.tasks import TaskContext
from workbench.data.limits import check_suggestible
from workbench.data.table import DataTable
from workbench.gui.jobs import JobRunner, cancel_jobs
from workbench.gui.shell.document import Data, Document
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.messages import MessageBar
from workbench.gui.widgets.text import Label, button_text
from workbench.gui.workspaces.release.steps.column_list import (
    ColumnRow,
    ColumnStep,
    column_rows,
    offered_rows,
)
from workbench.gui.workspaces.release.steps.known_step import KnownStep
from workbench.gui.workspaces.release.steps.needs_step import NeedsStep
from workbench.gui.workspaces.release.steps.recipient_step import RecipientStep
from workbench.project.settings.settings import Settings
from workbench.project.suggestions.answers import Answers, with_answers
from workbench.project.suggestions.linked_profiles import profile_linked
from workbench.project.suggestions.linked_settings import with_linked_answers
from workbench.project.suggestions.profile import ColumnProfile
from workbench.project.suggestions.table_settings import profile_table


@dataclass
class _TableSteps:
    """The second and third steps of one table."""

    table: DataTable
    settings: Settings
    answers: Answers
    known: KnownStep
    needs: NeedsStep
    rows: Sequence[ColumnRow] = ()

    @classmethod
    def of(cls, table: DataTable, settings: Settings) -> "_TableSteps":
        return cls(
            table,
            settings,
            Answers.of(settings, table.names),
            KnownStep(table, settings),
            NeedsStep(settings),
        )


class StepsDialog(QDialog):
    """Nothing changes until the last step is confirmed. The change is then one step for Undo."""

    topic = "suggestions.md"

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(_("Three questions about this release"))
        self._document, settings = document, document.settings
        self._tables = {
            name: _TableSteps.of(document.table_named(name), settings.showing(name))
            for name in settings.tables
        }
        self._own, self._position = self._tables[settings.name], 0
        self.recipient = RecipientStep(settings.recipient)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.recipient)
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setAccessibleName(_("Table in view"))
        for name, own in self._tables.items():
            self._stack.addWidget(own.known)
            self._stack.addWidget(own.needs)
            self.tabs.addTab(button_text(name))
        self.tabs.setCurrentIndex(list(self._tables).index(settings.name))
        self.tabs.currentChanged.connect(lambda: self._go_to(self._position, focus=False))

        self.heading, self._advice = Label(bold=True, scale=1.25), Label(wrap=True)
        self.message = MessageBar()
        self.decline = QPushButton(_("Tag the columns myself"), autoDefault=False)
        self.back, self.confirm = QPushButton(_("&Back"), autoDefault=False), QPushButton()
        self.decline.clicked.connect(self.reject)
        self.back.clicked.connect(lambda: self._go_to(self._position - 1))
        self.confirm.clicked.connect(self._go_on)
        buttons = hbox(self.decline, None, self.back, self.confirm)
        vbox(self.heading, self._advice, self.tabs, (self._stack, 1), self.message, buttons, on=self)
        self.confirm.setDefault(True)
        self.resize(1260, max(480, min(330 + 24 * len(document.table.columns), 680)))

        self._profiling = JobRunner(self, on_failure=self.message.show_notice)
        self._making = JobRunner(self, on_failure=self.message.show_notice)
        self._making.busy_changed.connect(self._follow_work)
        self.finished.connect(lambda: cancel_jobs(self))
        self._profiling.submit(partial(_rows, self._tables), self._take_rows)
        self._go_to(0)

    @property
    def known(self) -> KnownStep:
        return self._own.known

    @property
    def needs(self) -> NeedsStep:
        return self._own.needs

    @property
    def _steps(self) -> list[RecipientStep | ColumnStep]:
        return [self.recipient, self.known, self.needs]

    @property
    def _step(self) -> RecipientStep | ColumnStep:
        return self._steps[self._position]

    def _keep_answers(self) -> None:
        if isinstance(step := self._step, ColumnStep):
            self._own.answers = step.answers
        for own in self._tables.values():
            own.answers = replace(own.answers, recipient=self.recipient.recipient)

    def _take_rows(self, rows: Mapping[str, Sequence[ColumnRow]]) -> None:
        for name, own in self._tables.items():
            own.rows = rows[name]
        if isinstance(step := self._step, ColumnStep):
            step.show_rows(offered_rows(self._own.rows, step.answers))
            step.take_focus()

    def _go_to(self, position: int, *, focus: bool = True) -> None:
        self._keep_answers()
        self._own, self._position = list(self._tables.values())[self.tabs.currentIndex()], position
        step = self._step
        if isinstance(step, ColumnStep):
            step.answers = self._own.answers
            if self._own.rows:
                step.show_rows(offered_rows(self._own.rows, step.answers))
        self.tabs.setVisible(position > 0 and len(self._tables) > 1)
        heading = _("Step {step} of {steps}: {question}")
        self.heading.setText(
            heading.format(step=position + 1, steps=len(self._steps), question=step.question)
        )
        self._advice.setText(step.advice)
        self._stack.setCurrentWidget(step)
        self.message.dismiss()
        self.back.setEnabled(position > 0)
        self.confirm.setText(_("&Finish") if step is self.needs else _("&Next"))
        if focus:
            step.take_focus()

    def _go_on(self) -> None:
        if self._step is not self.needs:
            self._go_to(self._position + 1)
            return
        self._keep_answers()
        document, tables = self._document, self._tables.items()
        profiles = {name: [row.profile for row in own.rows] for name, own in tables if own.rows}
        answers = {name: own.answers for name, own in tables}
        work = partial(_project, document.data, document.settings, profiles, answers)
        self._making.submit(work, self._finish)
        self.message.show_work(
            _("Looking for leaks, and fitting the hierarchies to this table…"), self._making
        )

    def _follow_work(self, busy: bool) -> None:
        for part in (self.tabs, self._stack, self.back, self.confirm):
            part.setEnabled(not busy)
        if not busy:
            self._step.take_focus()

    def _finish(self, settings: Settings) -> None:
        self._document.change(settings)
        self.accept()


def _rows(tables: Mapping[str, _TableSteps], cancel: TaskContext) -> dict[str, list[ColumnRow]]:
    for own in tables.values():
        check_suggestible(own.table.origin.name, len(own.table.columns))
    first = next(iter(tables.values()))
    if first.settings.is_linked:
        profiles = profile_linked(first.settings, {name: own.table for name, own in tables.items()}, cancel)
    else:
        profiles = {first.settings.name: profile_table(first.table, first.settings, cancel)}
    return {
        name: column_rows(own.table, own.settings, profiles[name], cancel) for name, own in tables.items()
    }


def _project(
    data: Data,
    settings: Settings,
    profiles: Mapping[str, Sequence[ColumnProfile]],
    answers: Mapping[str, Answers],
    cancel: TaskContext,
) -> Settings:
    # There are no profiles yet if the steps were confirmed faster than a large table is profiled.
    profiling, fitting, name = cancel.subtask(0, 0.1), cancel.subtask(0.1, 1), settings.name
    if isinstance(data, LinkedAnonymizer):
        tables = {each: data.anonymizers[each].table for each in settings.tables}
        profiles = profiles or profile_linked(settings, tables, profiling)
        settings, profiles = with_linked_answers(
            settings, tables, profiles, answers, answers[name].recipient, cancel
        )
        return first_linked_project(data, settings, profiles, fitting)[0].showing(name)
    own = profiles.get(name) or profile_table(data.table, settings, profiling)
    settings, own = with_answers(settings, data.table, own, answers[name], cancel)
    return first_project(data, settings, own, fitting).settings
