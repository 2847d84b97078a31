"""Saving the audit in view, and asking about a decision that is not saved yet."""

from functools import partial
from pathlib import Path

from workbench.auditing.decision.audit_file import SUFFIX, SavedAudit, check_audit_path, save_audit
from workbench.core.errors import WorkbenchError
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice
from workbench.gui.shell.page import WindowContext
from workbench.gui.widgets.dialogs import Button, ask, ask_to_save, may_write
from workbench.gui.widgets.notices import SUCCESS
from workbench.gui.widgets.progress import run_and_wait
from workbench.gui.workspaces.audit.case import AuditCase


class AuditSaver:
    def __init__(self, context: WindowContext) -> None:
        self._context = context
        # The case as it was last saved or opened, its file, and that file's state at the time.
        self._last: tuple[AuditCase, Path, object] | None = None

    def remember(self, case: AuditCase, path: Path) -> None:
        self._last = case, path, file_fingerprint(path)
        self._context.files.remember(path)

    def unsaved(self, case: AuditCase) -> bool:
        """Roles alone are recalled anyway, so only what the officer has put on record counts."""
        recorded = bool(case.record.decision or case.record.accepted) and not case.result
        return recorded and not (
            self._last and self._last[0].same_audit(case) and self._last[0].record == case.record
        )

    def save(self, case: AuditCase, *, rename: bool = False) -> bool:
        message = self._context.message
        try:
            if path := self._path(case, rename=rename):
                saved = SavedAudit(case.audit_input(), case.hierarchy_files, case.record)
                if not run_and_wait(self._context.window, _("Writing…"), partial(save_audit, saved, path)):
                    message.show_notice(Notice(_("Cancelled.")))
                    return False
                self.remember(case, path)
                message.show_notice(Notice(_("Saved the audit as {path}.").format(path=path)), SUCCESS)
                return True
        except WorkbenchError as error:
            message.show_notice(error.notice())
        return False

    def may_discard(self, case: AuditCase | None) -> bool:
        if case is None or not self.unsaved(case):
            return True
        question = _("Save what you accepted and decided about {file}?").format(file=case.file_name)
        choice = ask(self._context.window, question, Button.Save | Button.Discard | Button.Cancel)
        return choice == Button.Discard or (choice == Button.Save and self.save(case))

    def _path(self, case: AuditCase, *, rename: bool) -> Path | None:
        window = self._context.window
        if self._last and self._last[0].subject is case.subject and not rename:
            _case, path, fingerprint = self._last
            return path if fingerprint == file_fingerprint(path) or may_write(window, path) else None
        origin = case.table.origin
        suggested = (origin.path.parent if origin.path else self._context.files.folder) / (
            origin.stem + SUFFIX
        )
        if case.folder:
            suggested = case.folder.contents.path.with_name(case.file_name + SUFFIX)
        check = partial(check_audit_path, protected=case.files())
        return ask_to_save(window, _("Save the audit"), suggested, {SUFFIX: _("Audit")}, check)
