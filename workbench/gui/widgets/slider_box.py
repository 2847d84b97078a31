"""A slider for the usual values of a setting, with a box in which any value can be typed."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QGridLayout, QSlider, QWidget

from workbench.gui.widgets.text import Label, tooltip

LARGEST = 999_999_999
# The stops of sliders that several workspaces have.
SHARES = tuple(step / 100 for step in range(1, 101))
K_STOPS = (*range(1, 31), *range(35, 101, 5), 125, 150, 200, 250, 300, 400, 500)
L_STOPS = range(1, 16)
T_STOPS = (0.0, *SHARES)


class _Box(QDoubleSpinBox):
    """Accepts either decimal mark. Qt would drop the foreign one, and read a t of 0,1 as 1."""

    def textFromValue(self, value: float) -> str:
        text, point = super().textFromValue(value), self.locale().decimalPoint()
        return text.rstrip("0").removesuffix(point) if point in text else text

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self.decimals():
            text = re.sub("[.,]", self.locale().decimalPoint(), text)
        return super().validate(text, position)


class SliderBox(QWidget):
    # Emitted with the new value, or None when switched off.
    edited = Signal(object)

    def __init__(
        self,
        title: str,
        explanation: str,
        stops: Sequence[float],
        limits: tuple[float, float],
        *,
        start: float,
        optional: bool = False,
        suffix: str = "",
        one_row: bool = False,
    ) -> None:
        super().__init__()
        self._stops = stops
        self._whole = all(isinstance(stop, int) for stop in stops)
        self.setToolTip(tooltip(explanation))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(stops) - 1)
        self.slider.setPageStep(5)
        # Every keystroke is applied at once, so that an export never uses a value that has been typed over.
        self.box = _Box(suffix=suffix, decimals=0 if self._whole else 9)
        self.box.setKeyboardTracking(True)
        self.box.setRange(*limits)
        self.box.setButtonSymbols(QAbstractSpinBox.ButtonSymbols.NoButtons)
        self.box.setSingleStep(stops[1] - stops[0])
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.box.setFixedWidth(self.fontMetrics().horizontalAdvance("000000") + 16)
        self.switch = QCheckBox(title) if optional else None
        self.heading = heading = self.switch or Label(title)
        for control in (self.slider, self.box):
            control.setAccessibleName(title)
            control.setAccessibleDescription(explanation)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        if one_row:
            grid.addWidget(heading, 1, 0)
        else:
            grid.addWidget(heading, 0, 1, 1, 2)
        grid.addWidget(self.slider, 1, 1)
        grid.addWidget(self.box, 1, 2)

        self.set_value(start)
        self.slider.valueChanged.connect(self._slid)
        self.box.valueChanged.connect(self._typed)
        if self.switch:
            self.switch.toggled.connect(self._switched)

    def value(self) -> float | None:
        if self.switch and not self.switch.isChecked():
            return None
        value = self.box.value()
        return int(value) if self._whole or value.is_integer() else value

    def set_value(self, value: float | None) -> None:
        """None switches the control off, and keeps its last value for when it is switched on."""
        with QSignalBlocker(self):
            if self.switch:
                self.switch.setChecked(value is not None)
            self._enable()
            # Rewriting an equal value would disturb someone who is typing "0.0" on the way to "0.05".
            if value is not None and value != self.box.value():
                self.box.setValue(value)
            self._follow_box()

    def set_whole(self, whole: bool) -> None:
        """Whether the box takes whole numbers only."""
        if whole != self._whole:
            self._whole = whole
            with QSignalBlocker(self):
                self.box.setDecimals(0 if whole else 9)

    def _slid(self, position: int) -> None:
        self.box.setValue(self._stops[position])

    def _typed(self) -> None:
        self._follow_box()
        self.edited.emit(self.value())

    def _switched(self) -> None:
        self._enable()
        self.edited.emit(self.value())

    def _enable(self) -> None:
        for control in (self.slider, self.box):
            control.setEnabled(self.switch is None or self.switch.isChecked())

    def _follow_box(self) -> None:
        value = self.box.value()
        if value == self._stops[self.slider.value()]:
            return
        with QSignalBlocker(self.slider):
            self.slider.setValue(min(range(len(self._stops)), key=lambda i: abs(self._stops[i] - value)))
