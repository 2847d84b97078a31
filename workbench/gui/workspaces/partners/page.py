"""The Partners workspace: which step is in view, and where a file that arrives belongs."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from workbench.core.files.atomic import check_target
from workbench.core.i18n.translation import _
from workbench.core.notices import Fix, Notice
from workbench.gui.budget.publish_request import SET_BUDGET
from workbench.gui.shell.files.writing import FileWriter
from workbench.gui.shell.page import CommandState, WindowContext, WorkspacePage
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.text import make_action
from workbench.gui.workspaces.partners.contents import Overview, StepList
from workbench.gui.workspaces.partners.data_choice import DataChoice
from workbench.gui.workspaces.partners.file_fields import ask_for_files
from workbench.gui.workspaces.partners.inbox import Inbox, InboxItem
from workbench.gui.workspaces.partners.step_page import StepPage
from workbench.gui.workspaces.partners.step_runner import StepRunner
from workbench.gui.workspaces.partners.tasks import following
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.partners.envelope import FileKind, is_partners_file
from workbench.partners.guide import ProtocolStep, StepResult
from workbench.partners.psi.steps import write_matches

# The written files that the same party needs in a later step, in the order of `StepResult.written`.
_CARRIED = {
    ProtocolStep.OVERLAP_ASK: (None, FileKind.OVERLAP_SECRET),
    ProtocolStep.SITE_KEY: (FileKind.SITE_CARD, FileKind.SITE_SECRET),
    ProtocolStep.TOTAL_ASK: (FileKind.TOTAL_QUESTION,),
    ProtocolStep.TOTAL_DEAL: (FileKind.TOTAL_SHARES,),
    ProtocolStep.TOTAL_ADD: (FileKind.TOTAL_SUBTOTAL,),
    ProtocolStep.ENCRYPTED_ASK: (FileKind.ENCRYPTED_QUESTION, FileKind.ENCRYPTED_SECRET),
}


class PartnersPage(WorkspacePage):
    topic = "partners.md"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.setAcceptDrops(True)
        self._release = cast(ReleasePage, context.window.findChild(ReleasePage))
        self.inbox, self.sources = Inbox(self), DataChoice(context, self._release, self)
        self._runner, self._writer = StepRunner(context, self), FileWriter(context, self)
        self.steps, self.overview, self._stack = StepList(), Overview(), QStackedWidget()
        self._pages: dict[ProtocolStep, StepPage] = {}
        self._stack.addWidget(self.overview)
        hbox(self.steps, (self._stack, 1), on=(whole := QWidget()))
        self.addWidget(whole)
        explanation = _("See what a partner's file asks, at the step that takes it.")
        self._receive = make_action(self, _("Open a received file…"), explanation, self._ask_received)
        self.steps.chosen.connect(self._show)
        self.overview.chosen.connect(self._enter)
        self.inbox.arrived.connect(self._go_to_step_for)
        self.inbox.jobs.failed.connect(context.message.show_notice)
        self._runner.finished.connect(self._take)
        self._runner.failed.connect(self._refuse)
        self._runner.busy_changed.connect(self._follow_work)
        self.sources.reader.jobs.busy_changed.connect(self.changed)
        self._release.changed.connect(self._follow_release)

    @property
    def page(self) -> StepPage | None:
        return page if isinstance(page := self._stack.currentWidget(), StepPage) else None

    def command_state(self) -> CommandState:
        commands, state = self.context.commands, self._release.command_state()
        offered = {action: state.offered.get(action) for action in (commands.save, commands.save_as)}
        reading = state.reading or self._runner.busy or self.sources.reader.jobs.busy
        self._receive.setEnabled(not reading)
        offered[commands.open] = self._ask_open
        # No caption: with an ε, even the number of rows is a true value.
        return replace(
            state, main=self._receive, offered=offered, renamed={}, menus=(), reading=reading, table=None
        )

    def open(self, path: Path) -> None:
        if is_partners_file(path):
            self.inbox.take([path])
        else:
            self.sources.open(path)

    def may_close(self) -> bool:
        self._runner.finish()
        return self._writer.may_abandon()

    def inputs(self) -> list[Path]:
        chosen = self.sources.chosen
        return [chosen.origin.path] if chosen and chosen.origin.path else []

    def go_to(self, step: ProtocolStep | None) -> None:
        self.steps.setCurrentItem(self.steps.items[step])

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accepts a drop of several files. The window itself handles a single one."""
        urls = event.mimeData().urls()
        if len(urls) > 1 and all(url.isLocalFile() for url in urls):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.inbox.take([Path(url.toLocalFile()) for url in event.mimeData().urls()])

    def _show(self, step: ProtocolStep | None) -> None:
        if step and step not in self._pages:
            self._pages[step] = page = StepPage(step, self.context, self.inbox, self.sources)
            page.requested.connect(lambda job: self._runner.start(job, self.sources.document))
            page.next.clicked.connect(partial(self._enter, following(step)))
            page.save.clicked.connect(partial(self._save_rows, page))
            page.problem.fix_chosen.connect(self._apply_fix)
            self._stack.addWidget(page)
        self._stack.setCurrentWidget(self._pages[step] if step else self.overview)

    def _enter(self, step: ProtocolStep | None) -> None:
        self.go_to(step)
        if page := self.page:
            (page.back if page.done else page.fields[0].control).setFocus()

    def _ask_open(self) -> None:
        title = _("Open a table, a project or a partner's file")
        for path in ask_for_files(self, title, self.context.files.folder, several=False):
            self.open(path)

    def _ask_received(self) -> None:
        title = _("Choose the files that you received")
        self.inbox.take(ask_for_files(self, title, self.context.files.folder, several=True))

    def _go_to_step_for(self, received: Sequence[InboxItem]) -> None:
        if problems := [each.problem for each in received if each.problem]:
            self.context.message.show_notice(
                replace(problems[0], text="\n".join(p.text for p in problems[:3]))
            )
        else:
            self.context.message.dismiss()
        found = [each.found for each in received if each.found]
        if steps := [file.next_step for file in found if not (self.page and self.page.awaits(file.kind))]:
            self._enter(max(steps, key=list(ProtocolStep).index))

    def _follow_release(self) -> None:
        self._runner.release_publisher(self.sources.opened)
        self.changed.emit()

    def _follow_work(self, busy: bool) -> None:
        self.changed.emit()
        if self.page and not busy:
            self.page.take_focus()

    def _take(self, done: StepResult) -> None:
        page = self._pages[done.step]
        page.show_done(done)
        page.take_focus()
        for path, kind in zip(done.written, _CARRIED.get(done.step, ()), strict=False):
            if kind:
                self.inbox.take([path], kind)

    def _refuse(self, problem: Notice) -> None:
        if self.page:
            self.page.show_problem(problem)

    def _apply_fix(self, fix: Fix) -> None:
        if self.page and (document := self.sources.document):
            self.page.problem.hide()
            if fix == SET_BUDGET:
                self._runner.publisher(document).ask_budget()
            else:
                document.apply(fix)

    def _save_rows(self, page: StepPage) -> None:
        inputs = [
            *self.inputs(),
            *self._release.inputs(),
            *(s.path for f in page.files for s in f.received),
        ]
        suggested, check = self.context.files.folder / "matches.csv", partial(check_target, inputs=inputs)
        done = page.done
        if done and (
            path := self._writer.ask_path(_("Save the matching rows"), suggested, {".csv": "CSV"}, check)
        ):
            success = _("Wrote {path}.").format(path=path)
            self._writer.write(lambda _cancel: write_matches(done.table.rows, path), success)
