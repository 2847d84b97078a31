"""What the window's commands do in the Audit workspace."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from workbench.anonymize.result import AnonymizationResult
from workbench.auditing.decision.advice import Advice, advise
from workbench.auditing.decision.assessment import Assessment
from workbench.auditing.decision.audit_file import SUFFIX, is_saved_audit
from workbench.auditing.folder.folder_input import is_folder
from workbench.core.errors import WorkbenchError
from workbench.core.files.atomic import WriteMode, atomic_write, check_target
from workbench.core.i18n.translation import _, number
from workbench.core.json_text import as_json
from workbench.core.notices import Fix, Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.sources.options import ReadOptions
from workbench.data.table import DataTable
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.files.preview import TABLE_PATTERNS, TableReader, ask_for_table
from workbench.gui.shell.files.reporting import Reporter, Writer
from workbench.gui.shell.page import CommandState, WindowContext, WorkspacePage
from workbench.gui.shell.welcome import AuditWelcome
from workbench.gui.widgets.dialogs import ask_to_open, ask_to_save
from workbench.gui.widgets.notices import SUCCESS, Command
from workbench.gui.workspaces.audit.attacker import OTHER_TABLES
from workbench.gui.workspaces.audit.audit_saver import AuditSaver
from workbench.gui.workspaces.audit.case import AuditCase
from workbench.gui.workspaces.audit.defaults import file_case, folder_case, release_case, saved_case
from workbench.gui.workspaces.audit.missing_inputs import AskInput
from workbench.gui.workspaces.audit.saved_audits import choices_of, save_choices
from workbench.gui.workspaces.audit.view import DECISION, AuditView
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.project.settings.report import Edition, ReportDetails
from workbench.report.writing import write_audit_report

_AUDIT_RELEASE = Fix(_("Audit the present release"), Command.AUDIT_RELEASE)
_WITHDRAWN = Notice(
    _("The audit has changed, so its decision is withdrawn. Decide again, or undo the change."),
    Severity.WARNING,
)
_RECALLED = _(
    "Roles, types and thresholds are as you last left them for this file. "
    "Add the attacker's files and any hierarchies again."
)


class AuditPage(WorkspacePage):
    topic = "audit.md"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self.workspace: AuditView | None = None
        self._built = False
        self._release: ReleasePage | None = None
        self._saver = AuditSaver(context)
        # The choices that the case began with, or that were last saved. Unchanged guesses are not saved.
        self._choices: dict[str, Any] = {}
        self._reader = TableReader(context.window, context.message)
        self._reporter = Reporter(context.window, context.message)
        self._starting = JobRunner(self, on_failure=context.message.show_notice)
        self._starting.failed.connect(self._refresh)
        for jobs in (self._reader.jobs, self._reporter.jobs, self._starting):
            jobs.busy_changed.connect(self.changed)
        self.welcome = AuditWelcome()
        self.welcome.open_file.clicked.connect(context.commands.open.trigger)
        self.welcome.open_folder.clicked.connect(context.commands.audit_folder.trigger)
        self.welcome.audit_release.clicked.connect(context.commands.audit_release.trigger)
        self.welcome.audit_release.setEnabled(context.commands.audit_release.isEnabled())
        context.commands.audit_release.enabledChanged.connect(self.welcome.audit_release.setEnabled)
        self.addWidget(self.welcome)

    def command_state(self) -> CommandState:
        commands, view = self.context.commands, self.workspace
        renamed = {
            commands.save: _("&Save audit"),
            commands.save_as: _("Save audit &as…"),
        }
        reading = self._reader.jobs.busy or self._starting.busy
        if view is None or not self._built:
            return CommandState(commands.report, {commands.open: self._ask_open}, renamed, reading=reading)
        document, current = view.document, view.live.audited is not None
        # A decision is about a file's bytes, and a release has none until it is exported.
        savable = current and not document.case.result
        offered = {
            commands.open: self._ask_open,
            commands.undo: document.undo if document.history.past else None,
            commands.redo: document.redo if document.history.future else None,
            commands.reread: None if document.case.result else self._reread,
            commands.save: partial(self._save, rename=False) if savable else None,
            commands.save_as: partial(self._save, rename=True) if savable else None,
            commands.save_findings: self._save_findings if current else None,
            commands.report: self._report if current and not self._reporter.jobs.busy else None,
        }
        case = document.case
        name = _("Release of {file}").format(file=case.file_name) if case.result else case.file_name
        menus = (view.columns.menu,)
        caption = ""
        if case.folder:
            count = number(len(case.folder.data))
            caption = _("{folder} · tables: {count}").format(folder=case.file_name, count=count)
        unsaved = self._saver.unsaved(case)
        return CommandState(
            commands.report, offered, renamed, menus, reading, name, unsaved, case.table, caption
        )

    def open(self, path: Path) -> None:
        if not self._saver.may_discard(self._case):
            return
        if is_folder(path):
            self._starting.submit(partial(folder_case, path, self._case), self._begin)
        elif is_saved_audit(path):
            self._starting.submit(
                partial(saved_case, path.absolute()), partial(self._begin_saved, path.absolute())
            )
        else:
            self._reader.open(path.absolute(), ReadOptions(), self._begin_file)
            return
        self.context.message.show_work(_("Reading {file}…").format(file=path.name), self._starting)

    def inputs(self) -> list[Path]:
        return self.workspace.document.case.files() if self.workspace else []

    def may_close(self) -> bool:
        return self._reporter.may_abandon() and self._saver.may_discard(self._case)

    def audit_release(self, release: ReleasePage) -> None:
        if self._release is None:
            self._release = release
            release.changed.connect(self._check_release)
        if (result := release.result) and self._saver.may_discard(self._case):
            self._starting.submit(partial(release_case, result, self._case), self._begin)
            if self.workspace and self._built:
                self.workspace.live.invalidate()

    def came_into_view(self) -> None:
        self._check_release()

    @property
    def _case(self) -> AuditCase | None:
        return self.workspace.document.case if self.workspace else None

    def _ask_open(self) -> None:
        filters = [
            _("Tables and saved audits ({patterns})").format(patterns=f"*{SUFFIX} {TABLE_PATTERNS}"),
            _("All files (*)"),
        ]
        if path := ask_to_open(self, _("Choose the file to audit"), self.context.files.folder, filters):
            self.open_chosen(path)

    def _reread(self) -> None:
        if (case := self._case) and case.folder:
            self.open(case.folder.contents.path)
        elif case and (path := case.table.origin.path) and self._saver.may_discard(case):
            self._reader.open(path, case.table.origin.options, self._begin_file)

    def _begin_file(self, table: DataTable) -> None:
        if table.origin.path:
            self.context.files.remember(table.origin.path)
        self._starting.submit(partial(file_case, table, self._case, self.context.files.recent), self._begin)
        self.context.message.show_work(_("Looking at the columns…"), self._starting)

    def _begin_saved(self, path: Path, opened: tuple[AuditCase, Sequence[Notice]]) -> None:
        case, notices = opened
        if notices:
            # Saving must not replace the decision on the earlier file unasked.
            self.context.files.remember(path)
        else:
            self._saver.remember(case, path)
        self._begin(case)
        for notice in notices:
            self.context.message.show_notice(notice)

    def _begin(self, case: AuditCase) -> None:
        if not case.result:
            self.context.message.dismiss()
        if case.recalled:
            self.context.message.show_notice(Notice(_RECALLED))
        self._choices = choices_of(case)
        if self.workspace is None:
            self.workspace = AuditView(case, self.context.files)
            self.workspace.built.connect(partial(self._reveal, self.workspace))
            self.addWidget(self.workspace)
            return
        if self._built and not (case.result and self.workspace.document.case.result):
            self.workspace.findings.forget_choice()
            self.workspace.tabs.setCurrentIndex(DECISION)
        if case == self._case:
            self._refresh()
        self.workspace.document.change(case)
        if self._built:
            self.workspace.take_focus()

    def _reveal(self, view: AuditView) -> None:
        self._built = True
        view.document.changed.connect(self._refresh)
        view.live.answered.connect(self._save_choices)
        view.document.withdrawn.connect(lambda: self.context.message.show_notice(_WITHDRAWN))
        view.questions.repair.clicked.connect(self._repair)
        view.fix_requested.connect(self._apply_fix)
        for signal in (view.live.outdated, view.live.answered, view.live.refused):
            signal.connect(self.changed)
        self.setCurrentWidget(view)
        view.take_focus()
        self._refresh()

    def _refresh(self) -> None:
        if self.workspace and self._built:
            if self._outdated():
                self._mark_outdated(self.workspace)
            else:
                self.workspace.live.refresh()

    def _save_choices(self) -> None:
        if (
            (case := self._case)
            and not (case.result or case.folder)
            and (choices := choices_of(case)) != self._choices
        ):
            self._choices = choices
            save_choices(case, self.context.files.recent)

    def _outdated(self) -> bool:
        case = self._case
        return bool(case and case.result and self._release and case.result is not self._release.result)

    def _check_release(self) -> None:
        """When the release changes, audits it again if its input is the same, or marks the audit outdated."""
        view, release = self.workspace, self._release
        if not (view and self._built and release and self._outdated()):
            return
        audited, present = view.document.case.result, release.result
        if self.isVisible() and audited and present and present.source is audited.source:
            self.audit_release(release)
        else:
            self._mark_outdated(view)

    def _mark_outdated(self, view: AuditView) -> None:
        if self._release and self._release.result:
            text, fixes = _("This audit is outdated: the release has changed since."), [_AUDIT_RELEASE]
        else:
            text, fixes = _("This audit is outdated: the Release workspace has no release at present."), []
        view.live.refuse(Notice(text, Severity.WARNING, tuple(fixes)))

    def _apply_fix(self, fix: Fix) -> None:
        if fix == _AUDIT_RELEASE and self._release:
            self.audit_release(self._release)
        elif isinstance(fix.action, AskInput) and fix.action.need in OTHER_TABLES:
            title = _("Choose a file: {table}").format(table=OTHER_TABLES[fix.action.need][0])
            if path := ask_for_table(self, title, self.context.files.folder):
                self._reader.open(path, ReadOptions(), partial(self._add_table, fix.action.need))

    def _add_table(self, kind: str, table: DataTable) -> None:
        if self.workspace:
            added: dict[str, Any] = {kind: table}
            self.workspace.document.change(replace(self.workspace.document.case, **added))
            self.workspace.take_focus()

    def _suggested_path(self, case: AuditCase, ending: str) -> Path:
        if case.folder:
            return case.folder.contents.path.parent / f"{case.file_name}-{ending}"
        stem = (case.result.source if case.result else case.table).origin.stem + (
            "-release" if case.result else ""
        )
        return self.context.files.folder / f"{stem}-{ending}"

    def _inputs(self, case: AuditCase) -> list[Path]:
        project = self._release.project if self._release else None
        return [*case.files(), *filter(None, [project])]

    def _save(self, *, rename: bool) -> None:
        if case := self._case:
            self._saver.save(case, rename=rename)
            self.changed.emit()

    def _save_findings(self) -> None:
        """Saves the findings as `workbench audit --json` prints them."""
        if not (self.workspace and (assessment := self.workspace.live.assessment)):
            return
        advice = self.workspace.advice
        summary = assessment.summary() | (advice.summary() if advice else {})
        case, message = self.workspace.document.case, self.context.message
        try:
            check = partial(check_target, inputs=self._inputs(case))
            suggested = self._suggested_path(case, "findings.json")
            if path := ask_to_save(self, _("Save the findings"), suggested, {".json": "JSON"}, check):
                with atomic_write(path, kind=WriteMode.GUARDED) as temp_path:
                    temp_path.write_text(as_json(summary) + "\n", encoding="utf-8")
                message.show_notice(Notice(_("Saved the findings as {path}.").format(path=path)), SUCCESS)
        except WorkbenchError as error:
            message.show_notice(error.notice())

    def _report(self) -> None:
        if not ((view := self.workspace) and (audited := view.live.audited)):
            return
        case = view.document.case

        def writer(details: ReportDetails) -> Writer | None:
            if view.live.audited is not audited:
                return None
            record, advice = replace(case.record, details=details), view.advice
            view.document.change(replace(view.document.case, record=record))
            return partial(_write, Assessment(audited, record), advice, case.result)

        details, settled = case.record.details, case.record.settled_details
        if case.result and self._release and details == ReportDetails():
            details = self._release.report_details
        self._reporter.ask(details, self._suggested_path(case, "audit"), self._inputs(case), writer, settled)

    def _repair(self) -> None:
        if (view := self.workspace) and view.advice and (settings := view.advice.settings):
            case = view.document.case
            self.repair_requested.emit(None if case.result else case.table, settings)


def _write(
    assessment: Assessment,
    advice: Advice | None,
    release: AnonymizationResult | None,
    path: Path,
    edition: Edition,
    cancel: TaskContext,
) -> list[Notice]:
    if advice is None and edition is Edition.INTERNAL:
        advice = advise(assessment, cancel, release)
    return write_audit_report(assessment, path, edition, cancel, advice)
