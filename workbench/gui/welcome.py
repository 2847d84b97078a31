"""What the window shows before a file is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from workbench.gui.theme import Tone, icon
from workbench.gui.widgets.text import Label, button_text, tooltip
from workbench.translation import _

_RECENT = 5


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        emblem = QLabel()
        emblem.setPixmap(icon("account-group", Tone.AFTER).pixmap(72, 72))
        self.open_file = QPushButton(icon("folder-open-outline"), _("Open a file…"), autoDefault=True)
        self.open_sample = QPushButton(icon("flask-outline"), _("Try the sample"), autoDefault=True)
        buttons = QHBoxLayout()
        buttons.addStretch()
        for button in (self.open_file, self.open_sample):
            button.setMinimumSize(170, 40)
            buttons.addWidget(button)
        buttons.addStretch()

        layout = QVBoxLayout(self)
        layout.setSpacing(14)
        layout.addStretch(2)
        for line in (
            emblem,
            Label(_("Anonymization Workbench"), bold=True, scale=2),
            Label(
                _("Open a table, tag its columns, move the sliders, and export a checked release."), scale=1.2
            ),
        ):
            layout.addWidget(line, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(buttons)
        for text in (
            _("Or drop a file here: CSV, a spreadsheet, Parquet, SPSS, Stata, SAS or an ARX project."),
            _("The sample is 5,000 invented patients. Nothing you open leaves this computer."),
        ):
            layout.addWidget(Label(text), alignment=Qt.AlignmentFlag.AlignHCenter)
        self.recent: list[QPushButton] = []
        self._recent_heading = Label(_("Recent files"), bold=True)
        self._recent_list = QVBoxLayout()
        self._recent_list.setSpacing(2)
        self._recent_list.addWidget(self._recent_heading, alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addLayout(self._recent_list)
        layout.addStretch(3)

    def set_recent(self, paths: Sequence[Path], open_file: Callable[[Path], None]) -> None:
        for button in self.recent:
            button.hide()
            button.deleteLater()
        self.recent = [
            QPushButton(button_text(path.name), flat=True, autoDefault=True) for path in paths[:_RECENT]
        ]
        for button, path in zip(self.recent, paths, strict=False):
            button.setIcon(icon("history"))
            button.setToolTip(tooltip(str(path)))
            button.clicked.connect(partial(open_file, path))
            self._recent_list.addWidget(button, alignment=Qt.AlignmentFlag.AlignHCenter)
        self._recent_heading.setVisible(bool(paths))
