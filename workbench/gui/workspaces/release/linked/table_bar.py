"""The tabs that choose which of the linked tables is in view, and the way to their links."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu, QTabBar, QToolButton, QWidget

from workbench.anonymize.leaks.leak import Leak, open_leaks
from workbench.core.i18n.translation import _, labelled
from workbench.core.notices import Severity
from workbench.gui.shell.document import Document
from workbench.gui.shell.files.links_dialog import LinksDialog
from workbench.gui.widgets.layouts import hbox
from workbench.gui.widgets.notices import LOOKS
from workbench.gui.widgets.text import button_text, make_action, tooltip
from workbench.gui.widgets.theme import icon


class TableBar(QWidget):
    """It is hidden where the project has one table."""

    topic = "linked-tables.md"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._names = document, list[str]()
        self.tabs = QTabBar(expanding=False, drawBase=False, usesScrollButtons=True)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setAccessibleName(_("Table in view"))
        self.tabs.currentChanged.connect(self._choose)
        self.menu = QMenu(_("Ta&bles"), self, toolTipsVisible=True)
        self.edit = make_action(
            self, _("&Links…"), _("Shows how the tables are linked, and changes it."), self._edit
        )
        self.edit.setIconText(_("Links…"))
        self.menu.addAction(self.edit)
        for text, keys, step in (
            (_("&Next table"), "Ctrl+PgDown", 1),
            (_("&Previous table"), "Ctrl+PgUp", -1),
        ):
            action = self.menu.addAction(text)
            action.setShortcut(keys)
            action.triggered.connect(partial(self._turn, step))
        self.button = QToolButton()
        self.button.setDefaultAction(self.edit)
        hbox((self.tabs, 1), self.button, on=self, margins=0)
        if document.linked:
            document.changed.connect(self._follow)
            self._follow()
        else:
            self.hide()

    def mark_leaks(self, leaks: Sequence[Leak]) -> None:
        leaking = {leak.table for leak in open_leaks(leaks)}
        for position, name in enumerate(self._names):
            self.tabs.setTabIcon(position, icon(*LOOKS[Severity.ERROR][:2]) if name in leaking else QIcon())
            self.tabs.setTabToolTip(
                position, tooltip(labelled(name, _("This table has a leak.")) if name in leaking else name)
            )

    def _follow(self) -> None:
        settings = self._document.settings
        if (names := list(settings.tables)) != self._names:
            self._names = []
            while self.tabs.count():
                self.tabs.removeTab(0)
            for name in names:
                self.tabs.addTab(button_text(name))
            self.tabs.setCurrentIndex(names.index(settings.name))
            self._names = names

    def _choose(self, position: int) -> None:
        if self._names:
            self._document.show_table(self._names[position])

    def _turn(self, step: int) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + step) % self.tabs.count())

    def _edit(self) -> None:
        document = self._document
        if document.linked:
            dialog = LinksDialog(self.window(), document.linked, document.settings, _("Apply"))
            dialog.chosen.connect(document.change)
            dialog.open()
