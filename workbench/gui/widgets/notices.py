"""The one way to show a notice: in place, with buttons for its fixes."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QPaintEvent, QPixmap
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QToolButton, QWidget

from workbench.core.i18n.translation import _, ngettext
from workbench.core.notices import Fix, FixAction, Notice, Severity
from workbench.gui.widgets.card import paint_panel
from workbench.gui.widgets.dialogs import reading_dialog
from workbench.gui.widgets.layouts import column_of, hbox, vbox
from workbench.gui.widgets.text import Label, button_text
from workbench.gui.widgets.theme import Tone, icon

_ICON_SIZE = 18

# An icon's name, its colour, and its name for screen readers.
Look = tuple[str, Tone, str]

LOOKS: dict[Severity, Look] = {
    Severity.INFO: ("information-outline", Tone.INFO, _("Note")),
    Severity.WARNING: ("alert", Tone.WARNING, _("Warning")),
    Severity.ERROR: ("close-octagon", Tone.ERROR, _("Problem")),
}
SUCCESS: Look = "check-circle", Tone.GOOD, _("Done")
WORKING: Look = "timer-sand", Tone.QUIET, _("Working")


class Command(FixAction, Enum):
    """What a notice's button asks of the window, where it changes no setting."""

    SET_BUDGET = auto()
    ADD_QUESTION = auto()
    USE_THRESHOLD = auto()
    AUDIT_RELEASE = auto()
    STOP_SEARCH = auto()
    WRITE_REPORT = auto()
    ADD_CODEBOOK = auto()
    FIT = auto()
    RELOAD = auto()
    RECOVER = auto()
    DISCARD = auto()


class NoticeBar(QWidget):
    fix_chosen = Signal(Fix)

    def __init__(
        self, *, bold: bool = False, closable: bool = False, narrow: bool = False, label: Label | None = None
    ) -> None:
        """In a `narrow` bar the buttons go beneath the text. A `label` replaces the usual one."""
        super().__init__()
        self._look = WORKING
        self._pixmaps: dict[tuple[str, int, float], QPixmap] = {}
        self.fixes: tuple[Fix, ...] = ()
        self._icon = QLabel()
        # With a fixed size, a change of icon does not lay the window out again.
        self._icon.setFixedSize(_ICON_SIZE, _ICON_SIZE)
        self.label = label or Label(bold=bold, wrap=True)
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        # The buttons are in a widget that can hide. An empty layout would narrow the text above it.
        self._button_strip = QWidget()
        self._button_row = hbox(on=self._button_strip, margins=0)
        content = QBoxLayout(QBoxLayout.Direction.TopToBottom if narrow else QBoxLayout.Direction.LeftToRight)
        content.addWidget(self.label, 1)
        content.addWidget(self._button_strip)
        self._button_strip.hide()
        self.row = hbox(self._icon, (content, 1), on=self, margins=(9, 7 if bold else 3, 6, 7 if bold else 3))
        self.close_button = QToolButton(autoRaise=True)
        self.close_button.setIcon(icon("close"))
        self.close_button.setAccessibleName(_("Dismiss"))
        self.close_button.clicked.connect(self.hide)
        self.row.addWidget(self.close_button)
        self.close_button.setVisible(closable)
        self.hide()

    def show_notice(self, notice: Notice, look: Look | None = None) -> None:
        self.label.setText(notice.text)
        self.set_look(look or LOOKS[notice.severity])
        if notice.fixes != self.fixes:
            self.fixes = notice.fixes
            for button in self.buttons:
                button.hide()
                button.deleteLater()
            self.buttons = [QPushButton(button_text(fix.label), autoDefault=False) for fix in notice.fixes]
            for button, fix in zip(self.buttons, notice.fixes, strict=True):
                button.clicked.connect(partial(self.fix_chosen.emit, fix))
                self._button_row.addWidget(button)
                button.show()
            self._button_strip.setVisible(bool(self.buttons))
        self.show()

    def set_look(self, look: Look) -> None:
        self._look = name, tone, meaning = look
        if (drawn := (name, tone.colour.rgb(), self.devicePixelRatioF())) not in self._pixmaps:
            self._pixmaps[drawn] = icon(name, tone).pixmap(_ICON_SIZE, _ICON_SIZE)
        self._icon.setPixmap(self._pixmaps[drawn])
        self._icon.setAccessibleName(meaning)
        self.update()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.set_look(self._look)

    def paintEvent(self, event: QPaintEvent) -> None:
        tone = self._look[1]
        paint_panel(self, tone.tint(0.1), tone.tint(0.4))


class NoticeList(QWidget):
    """Shows the most severe notices, and a button that opens the rest in a dialog."""

    fix_chosen = Signal(Fix)

    def __init__(self, shown: int) -> None:
        super().__init__()
        self.notices: list[Notice] = []
        self.bars = [NoticeBar() for _place in range(shown)]
        self._shown = shown
        self._column = vbox(on=self, margins=0, spacing=3)
        for bar in self.bars:
            bar.fix_chosen.connect(self.fix_chosen)
            self._column.addWidget(bar)
        self.more = QPushButton()
        self.more.clicked.connect(self._show_all)
        self.bars[-1].row.addWidget(self.more)
        self.hide()

    def show_notices(self, notices: Sequence[Notice]) -> None:
        ranked = sorted(notices, key=lambda notice: -notice.severity)
        if ranked == self.notices:
            return
        self.notices = ranked
        in_view, hidden = ranked[: self._shown], ranked[self._shown :]
        for position, bar in enumerate(self.bars):
            if position < len(in_view):
                bar.show_notice(in_view[position])
            else:
                bar.hide()
        self.more.setVisible(bool(hidden))
        if hidden:
            more = ngettext("{count} more notice…", "{count} more notices…", len(hidden))
            self.more.setText(more.format(count=len(hidden)))
            self.more.setIcon(icon(*LOOKS[hidden[0].severity][:2]))
        self.setVisible(bool(ranked))

    def _show_all(self) -> None:
        show_all_notices(self, _("All notices"), self.notices).fix_chosen.connect(self.fix_chosen)


def show_all_notices(parent: QWidget, title: str, notices: Sequence[Notice]) -> NoticeList:
    everything = NoticeList(len(notices))
    dialog = reading_dialog(parent, title, column_of(everything, None, margins=None))
    everything.fix_chosen.connect(dialog.accept)
    everything.show_notices(notices)
    dialog.resize(820, 340)
    dialog.open()
    return everything
