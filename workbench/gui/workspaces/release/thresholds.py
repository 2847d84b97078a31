"""The sliders, the choice of method, and the button for the other models."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QPaintEvent, QShortcut
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from workbench.anonymize.search.methods import RECIPES
from workbench.core.i18n.translation import _
from workbench.gui.shell import glossary
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import paint_control_background
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.slider_box import K_STOPS, L_STOPS, LARGEST, T_STOPS, SliderBox
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.workspaces.release.privacy_models.drawer import models_on
from workbench.project.settings.protection import DiversityKind
from workbench.project.settings.settings import RecodingMethod

_SUPPRESSION_STOPS = (*(step / 2 for step in range(20)), *range(10, 30), *range(30, 101, 5))


class ThresholdSliders(QWidget):
    topic = "window.md#the-sliders"

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.sliders = {
            "k": SliderBox(_("k: smallest class"), glossary.K, K_STOPS, (1, LARGEST), start=5),
            "l": SliderBox(_("ℓ: diversity"), glossary.L, L_STOPS, (1, LARGEST), start=2, optional=True),
            "t": SliderBox(_("t: closeness"), glossary.T, T_STOPS, (0, 1), start=0.5, optional=True),
            "max_suppression_percent": SliderBox(
                _("Suppression limit"),
                glossary.SUPPRESSION,
                _SUPPRESSION_STOPS,
                (0, 100),
                start=5,
                suffix=" %",
            ),
        }
        # A shortcut to k, because Tab from the columns would first go through the whole hierarchy.
        QShortcut(QKeySequence("Alt+K"), self).activated.connect(self._go_to_k)
        methods = [(method, recipe.title, recipe.explanation) for method, recipe in RECIPES.items()]
        self.method = ChoiceBox(_("Method"), glossary.METHOD, methods)
        self.method.chosen.connect(self._choose_method)
        self.more = QToolButton()
        self.more.setCheckable(True)
        self.more.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.more.setToolTip(tooltip(glossary.MORE_MODELS))

        layout = hbox(on=self, margins=(10, 6, 10, 7), spacing=14)
        for name, slider in self.sliders.items():
            slider.edited.connect(partial(self._edit, name))
            layout.addWidget(slider, 1)
        method = vbox(spacing=2)
        self.method_heading = Label(_("Method"))
        method.addWidget(self.method_heading)
        method.addWidget(self.method)
        layout.addLayout(method)
        layout.addWidget(self.more)

        document.changed.connect(self._follow)
        self._follow()

    def paintEvent(self, event: QPaintEvent) -> None:
        paint_control_background(self)

    def _go_to_k(self) -> None:
        self.sliders["k"].box.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def _edit(self, name: str, value: float | None) -> None:
        self._document.change(self._document.settings.with_privacy(**{name: value}), gesture=name)

    def _choose_method(self, method: RecodingMethod) -> None:
        self._document.change(replace(self._document.settings, method=method))

    def _follow(self) -> None:
        settings = self._document.settings
        kind = settings.privacy.l_kind
        self.sliders["l"].set_whole(kind is not DiversityKind.ENTROPY)
        self.sliders["l"].setToolTip(tooltip(glossary.DIVERSITIES[kind]))
        for name, slider in self.sliders.items():
            slider.set_value(getattr(settings.privacy, name))
        self.method.set_value(settings.method)
        count = models_on(settings)
        text = _("&More models\n{count} in use").format(count=count) if count else _("&More models")
        self.more.setText(text)
