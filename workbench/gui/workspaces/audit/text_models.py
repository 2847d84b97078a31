"""The choice of the models that also guess columns from free text, beneath that finding."""

from PySide6.QtWidgets import QCheckBox, QWidget

from workbench.auditing.finding import TEXT_INFERENCE
from workbench.core.i18n.translation import _
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.text import Label
from workbench.gui.workspaces.audit.case import AuditDocument
from workbench.text.inference.text_model import TextModel
from workbench.text_models.store import is_available


class TextModelChoice(QWidget):
    topic = "text.md#in-an-audit"

    def __init__(self, document: AuditDocument) -> None:
        super().__init__()
        self._document = document
        self.boxes = {model: QCheckBox(model.word) for model in TextModel}
        for box in self.boxes.values():
            box.clicked.connect(self._choose)
        needs = Label(_("Each needs its model from File > Text models, and can take minutes."), wrap=True)
        vbox(hbox(*self.boxes.values(), None), needs, on=self, margins=(8, 2, 8, 2), spacing=2)

    def show_for(self, finding: str) -> None:
        for model, box in self.boxes.items() if finding == TEXT_INFERENCE else ():
            box.setChecked(model in self._document.case.settings.text_models)
            box.setEnabled(box.isChecked() or is_available(model.purpose))
        self.setVisible(finding == TEXT_INFERENCE)

    def _choose(self) -> None:
        ticked = tuple(model for model, box in self.boxes.items() if box.isChecked())
        self._document.change_settings(text_models=ticked)
