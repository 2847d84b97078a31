"""The window's commands in the Learn workspace, which never changes another workspace's document."""

from pathlib import Path
from typing import cast

from workbench.core.i18n.translation import _
from workbench.gui.shell.page import CommandState, WindowContext, WorkspacePage
from workbench.gui.widgets.text import make_action
from workbench.gui.workspaces.learn.contents import ContentsPage
from workbench.gui.workspaces.learn.lesson_page import LessonPage
from workbench.gui.workspaces.release.page import ReleasePage
from workbench.lessons.progress import LessonProgress, progress_path
from workbench.lessons.registry import LessonWithText
from workbench.lessons.studies import Study


class LearnPage(WorkspacePage):
    topic = "trainee.md"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        progress = LessonProgress(progress_path() if context.state_folder else None)
        self.contents, self.page = ContentsPage(progress), LessonPage(progress, self._open_study)
        self.addWidget(self.contents)
        self.addWidget(self.page)
        explanation = _("Go back to the list. The steps that you have done are remembered.")
        self._leave = make_action(self, _("All lessons"), explanation, self._show_contents)
        explanation = _("Open the first lesson whose challenge you have not passed.")
        self._next_lesson = make_action(self, _("Next lesson"), explanation, self.contents.choose_next)
        self.contents.chosen.connect(self._begin)
        self.page.left.connect(self._show_contents)
        self.page.changed.connect(self.changed)

    def command_state(self) -> CommandState:
        commands, exercise, attempt = self.context.commands, self.page.exercise, self.page.attempt
        if exercise is None or attempt is None:
            self._next_lesson.setEnabled(self.contents.next_lesson() is not None)
            return CommandState(self._next_lesson, {commands.open: self._ask_open})
        document = exercise.document
        offered = {
            commands.open: self._ask_open,
            commands.undo: document.undo if document and document.history.past else None,
            commands.redo: document.redo if document and document.history.future else None,
        }
        return CommandState(self._leave, offered, menus=exercise.menus, name=attempt.lesson.title)

    def open(self, path: Path) -> None:
        """The user's own files open in Release, never in a lesson."""
        self._release().open(path)

    def may_close(self) -> bool:
        return True

    def _ask_open(self) -> None:
        self._release()
        self.context.commands.open.trigger()

    def _release(self) -> ReleasePage:
        self.context.commands.workspaces.setCurrentIndex(0)
        return cast(ReleasePage, self.context.window.findChild(ReleasePage))

    def _open_study(self) -> Study | None:
        view = cast(ReleasePage, self.context.window.findChild(ReleasePage)).workspace
        return Study(view.document.anonymizer, view.document.settings) if view else None

    def _begin(self, lesson: LessonWithText) -> None:
        self.setCurrentWidget(self.page)
        self.page.begin(lesson)

    def _show_contents(self) -> None:
        self.page.end()
        self.setCurrentWidget(self.contents)
        self.contents.refresh()
        self.changed.emit()
