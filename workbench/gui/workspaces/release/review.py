"""The list of a release's leaks and notes, each with the buttons that resolve it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from workbench.anonymize.earlier.record import RecordAction
from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.leaks.repair import with_repairs
from workbench.anonymize.linked.editing import with_linked_repairs
from workbench.core.i18n.translation import _, number
from workbench.core.notices import Fix, FixAction, Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.dialogs import FormDialog
from workbench.gui.widgets.layouts import scroll_area, vbox
from workbench.gui.widgets.notices import Command, NoticeBar
from workbench.gui.widgets.text import Label
from workbench.gui.widgets.theme import Tone
from workbench.gui.workspaces.release.live_release import ReleaseAnswer
from workbench.project.settings.acceptance import Acceptance
from workbench.project.settings.changes import InTable, SetReadOptions, apply_change
from workbench.project.settings.settings import Settings

# Each line costs a few widgets, so the list is cut short for a table with very many notes.
_MOST_LINES = 150


@dataclass(frozen=True)
class _LeakAction(FixAction):
    """A button of a leak's line. The leak is named by its position in the release's list."""

    verb: Literal["repair", "accept", "withdraw"]
    position: int


def review_lines(answer: ReleaseAnswer) -> list[Notice]:
    """Why there is no release, or else its leaks; then the warnings, and then the notes."""
    lines = [*filter(None, [answer.problem]), *_leak_lines(answer), *answer.notices]
    return sorted(lines, key=lambda line: -line.severity)


def _leak_lines(answer: ReleaseAnswer) -> Iterator[Notice]:
    for position, leak in enumerate(answer.leaks):
        if leak.accepted:
            yield replace(leak.notice(), fixes=(Fix(_("Withdraw"), _LeakAction("withdraw", position)),))
            continue
        repair = (Fix(_("Repair"), _LeakAction("repair", position)),) if leak.repair else ()
        text = f"{leak.sentence}\n{leak.repair.sentence}" if leak.repair else leak.sentence
        yield Notice(
            text, Severity.ERROR, (*repair, *leak.answers, Fix(_("Accept…"), _LeakAction("accept", position)))
        )


class _Line(NoticeBar):
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(Tone.QUIET.tint(0.25))
            painter.drawLine(self.rect().bottomLeft(), self.rect().bottomRight())


class ReviewList(ContentOrHint):
    fix_chosen = Signal(Fix)

    def __init__(self) -> None:
        scroll = scroll_area(page := QWidget(), _("Leaks and notes"))
        super().__init__(scroll)
        self.lines: list[_Line] = []
        self._scroll, self._shown = scroll, list[Notice]()
        self._column = vbox(None, on=page, margins=0, spacing=0)

    def show_lines(self, notices: list[Notice]) -> None:
        if not notices:
            self.show_hint(_("No leak was found, and there is nothing to note."))
            return
        self.show_content()
        if notices == self._shown:
            return
        self._shown = notices
        if further := len(notices[_MOST_LINES:]):
            notices = [
                *notices[:_MOST_LINES],
                Notice(_("Further notes: {count}.").format(count=number(further))),
            ]
        while len(self.lines) < len(notices):
            line = _Line()
            line.fix_chosen.connect(self.fix_chosen)
            self._column.insertWidget(len(self.lines), line)
            self.lines.append(line)
        for position, line in enumerate(self.lines):
            line.show_notice(notices[position]) if position < len(notices) else line.hide()

    def take_focus(self) -> None:
        buttons = (button for line in self.lines if line.isVisible() for button in line.buttons)
        next(buttons, self._scroll).setFocus()


class FixApplier(QObject):
    """Makes the changes that the status line and the list offer. Each is one step for Undo."""

    # Emitted with settings under which the file must be read again.
    reread_wanted = Signal(Settings)
    fit_wanted = Signal()
    # Emitted with a fix that concerns the record of exports.
    record_wanted = Signal(Fix)

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._parent = document, parent
        self._jobs = JobRunner(self)
        # Finding the words to mask takes some seconds.
        self._jobs.busy_changed.connect(
            lambda busy: parent.setCursor(Qt.CursorShape.BusyCursor) if busy else parent.unsetCursor()
        )
        # A repair holds only for the settings that it was found under.
        document.changed.connect(self._jobs.cancel)
        self.answer = ReleaseAnswer(document.settings)

    def repair_all(self) -> None:
        document, leaks, linked = self._document, self.answer.leaks, self.answer.linked

        def repaired(settings: Settings, cancel: TaskContext) -> Settings:
            if linked:
                return with_linked_repairs(linked, cancel=cancel)[0].showing(settings.name)
            return with_repairs(document.anonymizer, settings, leaks, cancel)[0]

        if self._is_current():
            self._jobs.submit(partial(repaired, document.settings), document.change)

    def _is_current(self) -> bool:
        """A faded list's repairs are for earlier settings, and could undo the change made since."""
        return self._document.is_answered_by(self.answer.settings)

    def apply(self, fix: Fix) -> None:
        document, settings = self._document, self._document.settings
        if isinstance(fix.action, InTable) and fix.action.change in (*RecordAction, *Command):
            fix = replace(fix, action=fix.action.change)
        if isinstance(fix.action, SetReadOptions):
            self.reread_wanted.emit(apply_change(settings, fix.action))
        elif isinstance(fix.action, InTable) and isinstance(fix.action.change, SetReadOptions):
            self.reread_wanted.emit(apply_change(settings.showing(fix.action.table), fix.action.change))
        elif fix.action is Command.FIT:
            self.fit_wanted.emit()
        elif isinstance(fix.action, RecordAction):
            self.record_wanted.emit(fix)
        elif isinstance(fix.action, _LeakAction):
            self._resolve_leak(self.answer.leaks[fix.action.position], fix.action.verb)
        else:
            document.apply(fix)

    def _resolve_leak(self, leak: Leak, verb: str) -> None:
        document, settings = self._document, self._document.settings
        if verb == "accept":
            AcceptDialog(self._parent.window(), document, leak).open()
        elif verb == "withdraw" and leak.acceptance:
            own = settings.showing(leak.table or settings.name)
            document.change(own.without_acceptance(leak.acceptance).showing(settings.name))
        elif (repair := leak.repair) and self._is_current():
            self._jobs.submit(repair.prepare, lambda _ready: document.change(repair.apply(settings)))


class AcceptDialog(FormDialog):
    topic = "leaks.md#accepting-a-leak"

    def __init__(self, parent: QWidget, document: Document, leak: Leak) -> None:
        super().__init__(parent, _("Accept a leak"), leak.sentence, _("Accept the leak"))
        self._document, self._leak = document, leak
        self.reason = QPlainTextEdit(tabChangesFocus=True)
        self.reason.setMaximumHeight(90)
        self.reason.textChanged.connect(self._follow)
        self.form.addRow(_("&Why it may be released:"), self.reason)
        self.body.addWidget(Label(_("Both editions of the report print this reason."), wrap=True))
        self.setMinimumWidth(560)
        self.accepted.connect(self._apply)
        self._follow()
        self.reason.setFocus()

    def _follow(self) -> None:
        self.confirm.setEnabled(bool(self.reason.toPlainText().strip()))

    def _apply(self) -> None:
        leak = self._leak
        acceptance = Acceptance(leak.kind, leak.column, self.reason.toPlainText().strip(), leak.doubt)
        settings = self._document.settings
        own = settings.showing(leak.table or settings.name)
        self._document.change(own.with_acceptance(acceptance).showing(settings.name))
