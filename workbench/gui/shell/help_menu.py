"""The Help menu: the manual at the present topic, the terms, and the version."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QApplication, QFormLayout, QWidget

from workbench.core.i18n.translation import _
from workbench.gui.widgets.dialogs import reading_dialog
from workbench.gui.widgets.text import Label

if TYPE_CHECKING:
    from workbench.gui.shell.manual.window import ManualWindow


class ManualLauncher:
    def __init__(self, window: QWidget) -> None:
        self._owner = window
        self.window: ManualWindow | None = None

    def open(self, page: QWidget) -> None:
        from workbench.gui.shell.manual.window import ManualWindow

        if self.window is None:
            self.window = ManualWindow()
            self._owner.destroyed.connect(self.window.deleteLater)
        self.window.open(topic_of(QApplication.focusWidget()) or topic_of(page))

    def close(self) -> None:
        if self.window:
            self.window.close()


def topic_of(widget: QWidget | None) -> str:
    """The manual topic of the widget, or of its nearest ancestor that has a `topic` attribute."""
    while widget is not None:
        if topic := getattr(widget, "topic", ""):
            return str(topic)
        widget = widget.parentWidget()
    return ""


def show_about(parent: QWidget) -> None:
    lines = (
        (_("Version"), _version("anonymization-workbench")),
        (_("Licence"), "Apache 2.0"),
        (_("Independent check"), f"pandas {_version('pandas')}, pycanon {_version('pycanon')}"),
        (_("Greedy method"), f"anjana {_version('anjana')}"),
    )
    show_definitions(parent, _("About the Anonymization Workbench"), lines)


def _version(distribution: str) -> str:
    from importlib.metadata import PackageNotFoundError, version  # slow to import

    try:
        return version(distribution)
    except PackageNotFoundError:
        return _("(not installed)")


def show_definitions(parent: QWidget, title: str, lines: tuple[tuple[str, str], ...]) -> None:
    page = QWidget()
    form = QFormLayout(page, horizontalSpacing=16, verticalSpacing=9)
    for term, meaning in lines:
        form.addRow(Label(term, bold=True), Label(meaning))
    dialog = reading_dialog(parent, title, page)
    dialog.setMinimumWidth(380)
    dialog.resize((page.sizeHint() + QSize(50, 70)).boundedTo(parent.size() * 0.9))
    dialog.open()
