"""What is to be predicted, for whom and from what. It shows the names of columns, and nothing of the rows."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QFormLayout, QSizePolicy

from workbench.core.errors import InputError
from workbench.core.i18n.translation import _, one_line
from workbench.dp.domain import has_public_domain, queryable_columns
from workbench.dp.synthetic.plan import released_columns
from workbench.gui.budget.column_ticks import ColumnTicks
from workbench.gui.budget.fields import add_row
from workbench.gui.budget.state import StatisticsState
from workbench.gui.shell.document import Document
from workbench.gui.widgets.card import FormCard
from workbench.gui.widgets.choice import ChoiceBox, Option
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.workspaces.usefulness import terms
from workbench.project.settings.settings import Settings

_LISTED_LINES = 8


def target_of(settings: Settings) -> str:
    if settings.prediction.target is not None:
        return settings.prediction.target
    if len(released_columns(settings)) < 2:
        raise InputError(_("A model needs two released columns. Give the columns their roles in Release."))
    raise InputError(_("Choose a column to predict, at the left."))


def predictors(settings: Settings, state: StatisticsState) -> tuple[str, ...]:
    """The ticked columns. Empty while all are ticked, which leaves the choice to the engine."""
    usable = _usable(settings, state)
    ticked = tuple(name for name in usable if name not in state.left_out)
    if not ticked:
        raise InputError(_("Tick a column to predict from, at the left. It needs public values."))
    return () if len(ticked) == len(usable) else ticked


def _others(settings: Settings) -> list[str]:
    return [name for name in released_columns(settings) if name != settings.prediction.target]


def _usable(settings: Settings, state: StatisticsState) -> list[str]:
    """A simulation borrows public values from the data, but only where no column has any."""
    stated = [name for name in _others(settings) if has_public_domain(settings, name)]
    return _others(settings) if state.exploring and not stated else stated


class TaskCard(FormCard):
    def __init__(self, document: Document, state: StatisticsState) -> None:
        super().__init__(_("The task"), terms.TASK)
        self._document, self._state = document, state
        self.target = ChoiceBox(_("Predict"), terms.TARGET).shrinkable()
        self.group = ChoiceBox(_("Group to watch"), terms.GROUP).shrinkable()
        learners = [(learner, learner.word, meaning) for learner, meaning in terms.LEARNERS.items()]
        self.model = ChoiceBox(_("Model"), terms.MODEL, learners).shrinkable()
        self._form = form = QFormLayout(verticalSpacing=4)
        add_row(form, _("Predict"), terms.TARGET, self.target)
        add_row(form, _("Group to watch"), terms.GROUP, self.group)
        add_row(form, _("Model"), terms.MODEL, self.model)
        self._heading, self.columns = Label(_("Predict from")), ColumnTicks(_("Predict from"), state)
        self.columns.setFixedHeight(_LISTED_LINES * (self.fontMetrics().height() + 3))
        self.body.addLayout(form)
        for part in (self._heading, self.columns):
            part.setToolTip(tooltip(terms.PREDICTORS))
            self.body.addWidget(part)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

        for setting, box in (("target", self.target), ("group", self.group), ("model", self.model)):
            box.chosen.connect(partial(self._choose, setting))
        for signal in (document.changed, state.mode_changed):
            signal.connect(self._show)
        self._show()

    def show_fields(self, *, private: bool, tested: bool) -> None:
        """Hides the model for private training (always logistic), and the group if nothing is tested."""
        self._form.setRowVisible(self.model, not private)
        self._form.setRowVisible(self.group, tested)
        self._heading.setVisible(private)
        self.columns.setVisible(private)

    def show_suggestion(self, name: str | None) -> None:
        """What the box of the target shows while none is chosen."""
        text = _("{name} (suggested)").format(name=one_line(name)) if name else _("Choose a column")
        self.target.setPlaceholderText(text)
        self.target.update()

    def _choose(self, setting: str, value: object) -> None:
        self._document.change(self._document.settings.with_prediction(**{setting: value}))

    def _show(self) -> None:
        document, settings = self._document, self._document.settings
        prediction, released = settings.prediction, set(released_columns(settings))
        targets = [name for name in document.table.names if name in released]
        self.target.set_options(_options(targets, prediction.target))
        self.group.set_options(
            [
                (None, _("No groups"), ""),
                *_options(queryable_columns(settings, document.table.names), prediction.group),
            ]
        )
        self.target.set_value(prediction.target)
        self.group.set_value(prediction.group)
        self.model.set_value(prediction.model)
        self.columns.show_columns(_others(settings), set(_usable(settings, self._state)).__contains__)


def _options(names: Sequence[str], chosen: str | None) -> list[Option]:
    """A chosen column stays listed even if it can no longer be used, and the pane at the right says why."""
    return [(name, one_line(name), "") for name in dict.fromkeys([*names, chosen]) if name is not None]
