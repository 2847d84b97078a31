"""The window's commands in the Release workspace, and the document that is open there.

The empty window shows this page, so modules that load the engine are imported on first use.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu

from workbench.core.i18n.translation import _
from workbench.core.notices import Fix, Notice, Severity
from workbench.gui.jobs import JobRunner, cancel_jobs
from workbench.gui.shell.files.recovery import Recovery, RecoveryFolder
from workbench.gui.shell.page import CommandState, WindowContext, WorkspacePage
from workbench.gui.shell.welcome import Welcome
from workbench.gui.widgets.notices import Command, NoticeBar, show_all_notices

if TYPE_CHECKING:
    from workbench.anonymize.export import ExportResult
    from workbench.anonymize.result import AnonymizationResult
    from workbench.data.table import DataTable
    from workbench.gui.shell.document import Document, DocumentState
    from workbench.gui.shell.files.opening import Opener
    from workbench.gui.workspaces.release.earlier_exports import EarlierExports
    from workbench.gui.workspaces.release.exporting import Exporter
    from workbench.gui.workspaces.release.presets import PresetsMenu
    from workbench.gui.workspaces.release.view import ReleaseView
    from workbench.project.settings.report import ReportDetails
    from workbench.project.settings.settings import Settings


class ReleasePage(WorkspacePage):
    topic = "window.md"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        window, commands, message = context.window, context.commands, context.message
        self.workspace: ReleaseView | None = None
        self.presets: PresetsMenu | None = None
        self._menus: tuple[QMenu, ...] = ()
        # Offers to recover unsaved work. The window places it above the workspaces.
        self.offer = NoticeBar()
        self.welcome = Welcome()
        self.addWidget(self.welcome)
        self._reading = False
        self._recovery = Recovery(context.state_folder, window)
        self._reveal_jobs = JobRunner(self)
        self._abandoned: RecoveryFolder | None = None

        self.welcome.open_file.clicked.connect(commands.open.trigger)
        self.welcome.connect_to_server.clicked.connect(commands.connect_to_server.trigger)
        self.welcome.open_sample.clicked.connect(commands.open_sample.trigger)
        self.welcome.audit_file.clicked.connect(commands.audit_file.trigger)
        self._recovery.failed.connect(message.show_notice)
        message.fix_chosen.connect(self._apply_fix)
        self.offer.fix_chosen.connect(self._answer_recovery)
        self.changed.connect(self._withdraw_stop)
        self._offer_recovery()

    @cached_property
    def _opener(self) -> Opener:
        from workbench.gui.shell.files.opening import Opener

        window = self.context.window
        opener = Opener(window, self.context.message)
        opener.opened.connect(self._open_document)
        opener.untagged.connect(self._suggest_roles)
        opener.imported.connect(partial(show_all_notices, window, _("What the ARX project had")))
        opener.jobs.busy_changed.connect(self._follow_reading)
        return opener

    @cached_property
    def _exporter(self) -> Exporter:
        from workbench.gui.workspaces.release.exporting import Exporter

        exporter = Exporter(self.context.window, self.context.message)
        exporter.exported.connect(self._show_checks)
        for jobs in (exporter.jobs, exporter.reporter.jobs):
            jobs.busy_changed.connect(self.changed)
        return exporter

    @property
    def _used_exporter(self) -> Exporter | None:
        """None until the first export, so that the first release does not wait for its modules."""
        return vars(self).get("_exporter")

    @cached_property
    def _earlier_exports(self) -> EarlierExports:
        from workbench.gui.workspaces.release.earlier_exports import EarlierExports

        exports = EarlierExports(self.context.window, self.context.message)
        exports.changed.connect(lambda: self.workspace.live.refresh() if self.workspace else None)
        return exports

    @property
    def result(self) -> AnonymizationResult | None:
        """The release for the present settings, or None while it is stale."""
        return self.workspace.live.result if self.workspace else None

    @property
    def project(self) -> Path | None:
        return self.workspace.document.project if self.workspace else None

    @property
    def report_details(self) -> ReportDetails:
        from workbench.project.settings.report import ReportDetails

        return self.workspace.document.settings.report if self.workspace else ReportDetails()

    def command_state(self) -> CommandState:
        commands, reading = self.context.commands, self._reading
        renamed = {commands.report: _("Re&port on the export…")}
        if self.workspace is None:
            return CommandState(commands.export, {commands.open: self._ask_open}, renamed, reading=reading)
        from workbench.anonymize.earlier.record import SHOW_EXPORTS

        document, live = self.workspace.document, self.workspace.live
        exporter = self._used_exporter
        # In a long search the command exports nothing, but offers to stop.
        exportable = (live.result or live.interim) and not (exporter and exporter.jobs.busy)
        offered = {
            commands.open: self._ask_open,
            commands.undo: document.undo if document.history.past else None,
            commands.redo: document.redo if document.history.future else None,
            commands.reread: partial(self._opener.reread, document),
            commands.replace_data: partial(self._opener.replace_data, document),
            commands.save: partial(self._save, document, rename=False),
            commands.save_as: partial(self._save, document, rename=True),
            commands.export: partial(self._export, self.workspace) if exportable else None,
            commands.export_with_codebook: partial(self._export, self.workspace, with_codebook=True)
            if exportable
            else None,
            commands.earlier_exports: partial(self._apply_fix, SHOW_EXPORTS) if document.record else None,
            commands.report: partial(exporter.report, document, live)
            if exporter and exporter.can_report(live)
            else None,
        }
        about = document.name, document.modified, document.table
        return CommandState(commands.export, offered, renamed, self._menus, reading, *about)

    def open(self, path: Path) -> None:
        # Ask about unsaved work first, because saving may change the file that is about to be read.
        if not self._opener.jobs.busy and self.may_close():
            self._opener.open(path)

    def open_linked(self, paths: Sequence[Path]) -> None:
        from workbench.data.sources.read_table import FileSource

        if not self._opener.jobs.busy and self.may_close():
            self._opener.open_linked([FileSource(path.absolute()) for path in paths])

    def open_server(self, url: str = "") -> None:
        """With no `url`, the dialog starts from the server of the open table, if it has one."""
        source = self.workspace.document.settings.source if self.workspace else None
        if not self._opener.jobs.busy and self.may_close():
            self._opener.open_server(url or (source.describe() if source and not source.path else ""))

    def take_repair(self, table: DataTable | None, settings: Settings) -> bool:
        """Opens an audited table under these settings. With no table, they replace those of the open one."""
        if table is None and self.workspace:
            document = self.workspace.document
            document.change(
                replace(settings, report=document.settings.report, record=document.settings.record)
            )
        elif table and not self._opener.jobs.busy and self.may_close():
            self._opener.open_read(table, settings)
        else:
            return False
        return True

    def may_close(self) -> bool:
        if self.workspace is None:
            return True
        from workbench.gui.shell.files import saving

        context, document, exporter = self.context, self.workspace.document, self._used_exporter
        return (exporter is None or exporter.may_abandon()) and saving.may_discard(
            context.window, context.message, document, context.files.folder
        )

    def inputs(self) -> list[Path]:
        return super().inputs() + (self.workspace.document.settings.files() if self.workspace else [])

    def end_recovery(self) -> None:
        """Removes the recovery copy, when the window closes normally."""
        self._recovery.forget()
        if self._abandoned:
            self._abandoned.unlock()

    def came_into_view(self) -> None:
        if self.workspace:
            self.workspace.live.refresh_if_files_changed()
            self._offer_reload()

    def _follow_reading(self, reading: bool) -> None:
        self._reading = reading
        self.changed.emit()

    def _ask_open(self) -> None:
        paths = self._opener.ask_paths(self.context.files.folder)
        if len(paths) > 1:
            self.open_linked(paths)
        elif paths:
            self.open_chosen(paths[0])

    def _save(self, document: Document, *, rename: bool) -> None:
        from workbench.gui.shell.files import saving

        context = self.context
        saving.save(context.window, context.message, document, context.files.folder, rename=rename)

    def _export(self, workspace: ReleaseView, *, with_codebook: bool = False) -> None:
        if workspace.live.current and not self._exporter.check_leaks(workspace.live.current.leaks):
            workspace.tabs.show_review()
            return
        self._exporter.export(
            workspace.document, workspace.live, self.context.files.folder, with_codebook=with_codebook
        )
        self._offer_reload()

    def _suggest_roles(self) -> None:
        if workspace := self.workspace:
            workspace.built.connect(lambda: workspace.columns.suggest.trigger())

    def _open_document(self, state: DocumentState) -> None:
        from workbench.gui.shell.document import Document
        from workbench.gui.workspaces.release.view import ReleaseView

        if self.workspace:
            cancel_jobs(self.workspace)
            self._reveal_jobs.cancel()
            self.workspace.setEnabled(False)
        if self._used_exporter and not (self.workspace and self.workspace.document.data is state.data):
            self._exporter.forget()
        document = Document(state)
        self.workspace = workspace = ReleaseView(document)
        self.addWidget(workspace)
        workspace.built.connect(self._await_first_answer)
        self._menus = ()
        live = workspace.live
        # Every change of the document outdates the release.
        for signal in (document.annotated, document.saved, live.outdated, live.answered):
            signal.connect(self.changed)
        document.changed.connect(self.context.message.dismiss)
        document.superseded.connect(self._open_document)
        workspace.fix_applier.reread_wanted.connect(partial(self._opener.reread_with, document))
        workspace.fix_applier.record_wanted.connect(self._apply_fix)
        document.saved.connect(self._remember)
        self._recovery.watch(document)
        self._remember()
        self.changed.emit()

    def _await_first_answer(self) -> None:
        """Shows the view only with its first answer, so that no empty panels flash."""
        from workbench.gui.workspaces.release.fitting import Fitter
        from workbench.gui.workspaces.release.presets import PresetsMenu

        if workspace := self.workspace:
            workspace.live.answered.connect(self._reveal)
            workspace.live.slow.connect(self._reveal)
            self.presets = PresetsMenu(workspace.document, self.context.message, workspace)
            Fitter(workspace, self.context.message)
            self._menus = workspace.columns.menu, workspace.hierarchy.menu, self.presets
            self._menus += (workspace.tables.menu,) if workspace.document.linked else ()
            self.changed.emit()

    def _reveal(self) -> None:
        if self.workspace and self.currentWidget() is not self.workspace:
            self._reveal_jobs.run_incrementally(self._bring_forward(self.workspace))

    def _bring_forward(self, workspace: ReleaseView) -> Iterator[None]:
        yield
        self.setCurrentWidget(workspace)
        if self.isVisible():
            workspace.columns.list.setFocus()
        for earlier in self.findChildren(type(workspace)):
            if earlier is not self.workspace:
                earlier.deleteLater()
                # The old view holds its rows in reference cycles, and they should not linger in memory.
                QTimer.singleShot(300, self, gc.collect)

    def _withdraw_stop(self) -> None:
        offered = any(fix.action is Command.STOP_SEARCH for fix in self.context.message.fixes)
        if offered and not (self.workspace and self.workspace.live.interim):
            self.context.message.dismiss()

    def _show_checks(self, result: AnonymizationResult, exported: ExportResult) -> None:
        if self.workspace and self.workspace.live.result is result:
            self.workspace.tabs.show_export(result, exported.checks)
            if any(linkage.example for linkage in result.linkages):
                self._show_written_draw(self.workspace, exported)
        self.changed.emit()

    def _show_written_draw(self, workspace: ReleaseView, exported: ExportResult) -> None:
        """The export has made the key, so the example draw gives way to the one in the file."""
        live = workspace.live

        def keep_checks() -> None:
            if live.result and self._exporter.can_report(live):
                workspace.tabs.show_export(live.result, exported.checks)

        live.refresh()
        live.answered.connect(keep_checks, Qt.ConnectionType.SingleShotConnection)

    def _remember(self) -> None:
        document = self.workspace.document if self.workspace else None
        if document and not document.is_sample and (path := document.path):
            self.context.files.remember(path)
        elif document and document.linked and (path := document.settings.data_file):
            self.context.files.folder = path.parent

    def _offer_reload(self) -> None:
        message = self.context.message
        if self.workspace and self.workspace.document.data_replaced and not message.isVisible():
            text = _("{file} has changed on disk. What you see and export is still the earlier data.")
            text = text.format(file=self.workspace.document.replaced_file)
            message.show_notice(Notice(text, Severity.WARNING, (Fix(_("Read it again"), Command.RELOAD),)))

    def _apply_fix(self, fix: Fix) -> None:
        from workbench.anonymize.earlier.record import RecordAction

        record = self.workspace.document.record if self.workspace else None
        if record and fix.action is RecordAction.SHOW:
            self._earlier_exports.show(record)
        elif record and fix.action is RecordAction.START_AGAIN:
            self._earlier_exports.start_again(record)
        elif self.workspace and fix.action is RecordAction.REFRESH:
            self.workspace.live.refresh()
        elif self.workspace and fix.action is Command.RELOAD:
            self._opener.reload(self.workspace.document)
        elif self.workspace and fix.action is Command.STOP_SEARCH:
            self.workspace.live.jobs.stop()
        elif self.workspace and fix.action is Command.ADD_CODEBOOK:
            self.context.commands.export_with_codebook.trigger()
        elif self.workspace and fix.action is Command.WRITE_REPORT:
            self._exporter.report(self.workspace.document, self.workspace.live)

    def _offer_recovery(self) -> None:
        self._abandoned = self._recovery.abandoned()
        self.offer.hide()
        if self._abandoned:
            message = _("The workbench stopped before your work on {file} was saved.")
            choices = Fix(_("Recover it"), Command.RECOVER), Fix(_("Discard it"), Command.DISCARD)
            self.offer.show_notice(
                Notice(message.format(file=self._abandoned.about()[0]), Severity.WARNING, choices)
            )

    def _answer_recovery(self, choice: Fix) -> None:
        if (copy := self._abandoned) is None:
            return

        def recovered() -> None:
            self._recovery.inherit(copy)
            self._offer_recovery()

        if choice.action is Command.DISCARD:
            copy.remove()
            self._offer_recovery()
        elif self.may_close():
            self._opener.open_project(copy.work, copy.about()[1], recovered)
