"""What the window shows before a file is open."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from workbench.core.i18n.translation import _
from workbench.gui.widgets.card import Emblem
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.text import Label, button_text, tooltip
from workbench.gui.widgets.theme import icon

_RECENT = 5


class Welcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.open_file = QPushButton(icon("folder-open-outline"), _("Open a file…"), autoDefault=True)
        self.open_sample = QPushButton(icon("flask-outline"), _("Try the sample"), autoDefault=True)
        self.connect_to_server = QPushButton(
            icon("database-outline"), _("Connect to a database…"), autoDefault=True
        )
        self.audit_file = QPushButton(icon("shield-search"), _("Audit a file…"), autoDefault=True)
        self.audit_file.setToolTip(tooltip(_("Find out how exposed the people in any file are, and why.")))
        layout = _lay_out(
            self,
            "account-group",
            _("Anonymization Workbench"),
            _("Open a table, tag its columns, move the sliders, and export a checked release."),
            [self.open_file, self.connect_to_server, self.open_sample, self.audit_file],
            _("Or drop a file here: CSV, a spreadsheet, Parquet, SPSS, Stata, SAS, SQLite or ARX."),
            _("The sample is 5,000 invented patients. Nothing you open leaves this computer."),
        )
        invitation = _("New to this? Learn by trying, in short lessons")
        self.learn = QPushButton(icon("school-outline"), invitation, autoDefault=True)
        layout.addWidget(self.learn, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.recent: list[QPushButton] = []
        self._recent_heading = Label(_("Recent files"), bold=True)
        self._recent_list = vbox(spacing=2)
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


class AuditWelcome(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.open_file = QPushButton(icon("folder-open-outline"), _("Audit a file…"), autoDefault=True)
        self.open_folder = QPushButton(icon("folder-search-outline"), _("Audit a folder…"), autoDefault=True)
        self.audit_release = QPushButton(icon("shield-search"), _("Audit the release"), autoDefault=True)
        self.audit_release.setToolTip(tooltip(_("The one in the Release workspace, once it has one.")))
        _lay_out(
            self,
            "shield-search",
            _("Audit"),
            _("Find out whether a file may be shared: records, synthetic rows or a table of counts."),
            [self.open_file, self.open_folder, self.audit_release],
            _("Or drop a file here: CSV, a spreadsheet, Parquet, SPSS, Stata, SAS or SQLite."),
            _("The file is only read, and stays on this computer."),
        ).addStretch(3)


class SharedDocumentWelcome(QWidget):
    def __init__(self, icon_name: str, title: str, purpose: str) -> None:
        super().__init__()
        self.open_file = QPushButton(icon("folder-open-outline"), _("Open a file…"), autoDefault=True)
        self.open_sample = QPushButton(icon("flask-outline"), _("Try the sample"), autoDefault=True)
        _lay_out(
            self,
            icon_name,
            title,
            purpose,
            [self.open_file, self.open_sample],
            _("It works on the same table and project as the Release workspace."),
        ).addStretch(3)


def _lay_out(
    page: QWidget, icon_name: str, title: str, purpose: str, buttons: Sequence[QPushButton], *remarks: str
) -> QVBoxLayout:
    emblem = Emblem(icon_name, 72)
    row = hbox(None)
    for button in buttons:
        button.setMinimumSize(170, 40)
        row.addWidget(button)
    row.addStretch()
    layout = vbox((None, 2), on=page, spacing=14)
    for line in (emblem, Label(title, bold=True, scale=2), Label(purpose, scale=1.2)):
        layout.addWidget(line, alignment=Qt.AlignmentFlag.AlignHCenter)
    layout.addLayout(row)
    for text in remarks:
        layout.addWidget(Label(text), alignment=Qt.AlignmentFlag.AlignHCenter)
    return layout
