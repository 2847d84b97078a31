"""The tab on what the release's free text gives away. It is measured once the settings are at rest."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QPushButton, QWidget

from workbench.anonymize.views.text_inference import linked_text_inference, text_inference
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice, Severity
from workbench.gui.jobs import JobRunner
from workbench.gui.widgets.grid import Grid, GridContents
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.notices import NoticeBar
from workbench.gui.widgets.progress import ProgressBar
from workbench.gui.widgets.text import tooltip
from workbench.gui.workspaces.release.live_release import LiveRelease, ReleaseAnswer
from workbench.text.inference.figures import METHOD, TextInference
from workbench.text.inference.text_model import TextModel

# Longer than the pause between two steps of a drag.
_REST_MILLISECONDS = 400
_WAITING = _("The text is attacked once there is a release.")


class TextGuessesTab(QWidget):
    topic = "text.md#in-a-release"

    # Emitted whenever `found` has been measured.
    measured = Signal()

    def __init__(self, live: LiveRelease) -> None:
        super().__init__()
        self._live = live
        # Of the current release, and None while that is not known.
        self.found: TextInference | None = None
        self.jobs = JobRunner(self, on_failure=lambda problem: self.notice.show_notice(problem))
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self._measure)

        self.notice, self.grid = NoticeBar(), Grid(_("How often a guess is right"))
        self.notice.setToolTip(tooltip(METHOD))
        self.words = QCheckBox(_("List the words that tell most"))
        self.words.toggled.connect(self._fill)
        self.models = {
            TextModel.EMBEDDINGS: QPushButton(_("Try sentence embeddings")),
            TextModel.INSTRUCTIONS: QPushButton(_("Ask the instruction model")),
        }
        for model, button in self.models.items():
            button.setToolTip(
                tooltip(_("Each needs its model from File > Text models, and can take minutes."))
            )
            button.clicked.connect(lambda _checked=False, model=model: self._measure([model]))
        self.progress, self.stop = ProgressBar(110, self.jobs), QPushButton(_("Cancel"))
        self.stop.clicked.connect(self.jobs.cancel)
        foot = hbox(self.words, None, self.progress, self.stop, *self.models.values(), margins=(4, 0, 4, 2))
        vbox(self.notice, (self.grid, 1), foot, on=self, margins=0, spacing=2)

        self.jobs.busy_changed.connect(self._enable)
        live.outdated.connect(self._forget)
        live.answered.connect(self._follow)
        self._forget()

    def _forget(self) -> None:
        self._rest.stop()
        self.jobs.cancel()
        if self.notice.label.text() != _WAITING:
            self.found = None
            self.notice.show_notice(Notice(_WAITING))
            self._fill()

    def _follow(self, answer: ReleaseAnswer) -> None:
        if answer is self._live.current and answer.released:
            self._rest.start()

    def _measure(self, models: Sequence[TextModel] = ()) -> None:
        if linked := self._live.linked:
            self.jobs.submit(partial(linked_text_inference, linked, models=models), self._show)
        elif result := self._live.result:
            self.jobs.submit(partial(text_inference, result, models=models), self._show)

    def _show(self, found: TextInference) -> None:
        self.found = found
        self.notice.show_notice(Notice(found.sentence, Severity.WARNING if found.exposing else Severity.INFO))
        self._fill()
        self.measured.emit()

    def _fill(self) -> None:
        contents = GridContents()
        if found := self.found:
            contents = GridContents.of(
                found.words_table() if self.words.isChecked() else found.table(words=True)
            )
        self.grid.show_contents(contents)
        self._enable()

    def _enable(self) -> None:
        """Only a model's run can be cancelled. The attack on the words is brief."""
        asking = self.jobs.busy and self.found is not None
        focused = any(button.hasFocus() for button in (self.stop, *self.models.values()))
        self.progress.setVisible(self.jobs.busy)
        self.stop.setVisible(asking)
        if focused:
            (self.stop if asking else self.grid).setFocus(Qt.FocusReason.OtherFocusReason)
        for button in self.models.values():
            button.setEnabled(bool(self.found and self.found.guesses) and not asking)
