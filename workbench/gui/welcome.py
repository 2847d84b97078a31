"""What the window shows before a file is open."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QVBoxLayout, QWidget

from workbench.gui.theme import Tone, icon
from workbench.gui.widgets.text import Label
from workbench.translation import _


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
            _("You can also drop a CSV file, a TSV file or a project here."),
            _("The sample is 5,000 invented patients. Nothing you open leaves this computer."),
        ):
            layout.addWidget(Label(text), alignment=Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch(3)
