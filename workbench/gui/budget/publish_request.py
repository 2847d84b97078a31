"""A request to publish, and the base class of the pages that prepare one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from workbench.core.errors import WorkbenchError
from workbench.core.i18n.translation import _, significant
from workbench.core.notices import Fix, FixAction, Notice, Severity
from workbench.core.tasks import TaskContext
from workbench.data.table import DataTable
from workbench.dp.ledger.account import LedgerEntry
from workbench.dp.ledger.ledger import Ledger
from workbench.dp.privacy_unit import PrivacyUnit, check_unit_is_stated
from workbench.dp.publishing.entry_text import title_of
from workbench.gui.budget.fields import BudgetFields
from workbench.gui.budget.ledger_watch import LedgerWatch
from workbench.gui.jobs import JobRunner
from workbench.gui.shell.document import Document
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.notices import Command, NoticeList
from workbench.gui.widgets.text import ElidedLabel, Label, tooltip
from workbench.gui.widgets.theme import icon
from workbench.project.settings.budget import Budget
from workbench.project.settings.settings import Settings

SET_BUDGET = Fix(_("Set the budget…"), Command.SET_BUDGET)


@dataclass(frozen=True)
class SetAmount(FixAction):
    """Puts another amount to spend on the page."""

    amount: Budget


@dataclass(frozen=True)
class RequestPart:
    """One of the answers that a request will publish."""

    description: str
    cost: Budget
    expected_error: str


@dataclass(frozen=True)
class PublishRequest:
    """A request that has been validated and priced without reading the rows."""

    parts: Sequence[RequestPart]
    unit: PrivacyUnit
    notices: Sequence[Notice]
    # Draws the noise, charges the ledger and returns the new entries.
    publish: Callable[[DataTable, Ledger, TaskContext], Sequence[LedgerEntry]]
    # Replaces the privacy unit's usual guarantee, where that would promise too much.
    guarantee: str = ""

    @property
    def cost(self) -> Budget:
        return sum((part.cost for part in self.parts), Budget())


Pricing = Callable[[Settings, Budget], PublishRequest]


class RequestPage(QWidget):
    requested = Signal(PublishRequest)
    priced = Signal()
    fix_chosen = Signal(Fix)
    # Whether an entry with the same description answers the same question.
    warns_of_repeats = True

    def __init__(
        self, document: Document, watch: LedgerWatch, introduction: str, amount: BudgetFields
    ) -> None:
        super().__init__()
        self._document, self._watch, self.amount = document, watch, amount
        # Set only while it matches the page's controls.
        self.request: PublishRequest | None = None
        self._obstacle: Notice | None = None
        self.body = QVBoxLayout()
        self.notices = NoticeList(shown=3)
        self.cost_label = ElidedLabel()
        self.button = QPushButton(icon("send-lock"), _("P&ublish…"))
        self.button.setMinimumSize(150, 32)
        self.button.setToolTip(tooltip(_("Asks you to confirm, then draws the noise and spends the budget.")))
        footer = hbox((self.cost_label, 1), self.button)
        vbox(Label(introduction, wrap=True), amount, (self.body, 1), self.notices, footer, on=self)

        self._jobs = JobRunner(self, on_failure=partial(self._take, None))
        self.button.clicked.connect(self._ask_to_publish)
        self.notices.fix_chosen.connect(self._apply_fix)
        amount.changed.connect(self.refresh)
        document.changed.connect(self.refresh)
        watch.changed.connect(self._show_notices)

    def pricing(self) -> Pricing | Notice:
        """A function that prices the request on a worker thread, or a notice of what is still missing."""
        raise NotImplementedError

    def show_request(self, request: PublishRequest | None) -> None:
        raise NotImplementedError

    def fixes_for_repeat(self, description: str) -> tuple[Fix, ...]:
        """The ways not to pay again for the part of a request that has this description."""
        return ()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self.request = None
        self.button.setEnabled(False)
        self._jobs.cancel()
        if not self.isVisible():
            return
        try:
            pricing, settings, amount = self.pricing(), self._document.settings, self.amount.value()
            check_unit_is_stated(settings)
        except WorkbenchError as error:
            pricing = error.notice()
        if isinstance(pricing, Notice):
            self._take(None, pricing)
        else:
            self._jobs.submit(lambda _cancel: pricing(settings, amount), self._take)

    def _ask_to_publish(self) -> None:
        if request := self.request:
            self.requested.emit(replace(request, notices=[*self._repeats(request), *request.notices]))

    def _take(self, request: PublishRequest | None, obstacle: Notice | None = None) -> None:
        self.request, self._obstacle = request, obstacle
        self.show_request(request)
        self._show_notices()
        self.priced.emit()

    def _show_notices(self) -> None:
        request = self.request
        obstacle = self._shortfall(request.cost) if request else self._obstacle
        notices = [*self._repeats(request), *request.notices] if request else []
        self.notices.show_notices([obstacle, *notices] if obstacle else notices)
        self.button.setEnabled(bool(request and not obstacle and not self._watch.problem))
        message = _("Spends {cost}, for {unit}.")
        self.cost_label.setText(
            message.format(cost=request.cost.describe(), unit=request.unit.describe()) if request else ""
        )

    def _shortfall(self, cost: Budget) -> Notice | None:
        if self._document.settings.statistics.budget is None:
            return Notice(_("There is no budget to publish from yet."), Severity.WARNING, (SET_BUDGET,))
        if (left := self._watch.remaining).covers(cost):
            return None
        message = _("This would spend {cost}, and the budget has ε = {epsilon}, δ = {delta} left.")
        epsilon, delta = significant(float(left.epsilon)), significant(float(left.delta))
        text = message.format(cost=cost.describe(), epsilon=epsilon, delta=delta)
        within = Budget(min(cost.epsilon, left.epsilon), min(cost.delta, left.delta))
        return Notice(
            text, Severity.ERROR, (Fix(_("Ask for what is left"), SetAmount(within)),) * bool(left.epsilon)
        )

    def _repeats(self, request: PublishRequest) -> list[Notice]:
        answered = {title_of(entry): entry.number for entry in self._watch.entries}
        message = _("{what} is in the ledger already, as entry {number}, where it is free to show again.")
        return [
            Notice(
                message.format(what=part.description, number=answered[part.description]),
                Severity.WARNING,
                self.fixes_for_repeat(part.description),
            )
            for part in request.parts
            if self.warns_of_repeats and part.description in answered
        ]

    def _apply_fix(self, fix: Fix) -> None:
        if isinstance(fix.action, SetAmount):
            self.amount.set_value(fix.action.amount)
        else:
            self.fix_chosen.emit(fix)
