"""Publishing queries, responses or synthetic rows. It shows only what the user stated, and the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtWidgets import QFormLayout

from workbench.core.blocks import TableBlock
from workbench.core.i18n.translation import _, one_line, quoted
from workbench.core.notices import Fix, FixAction, Notice, Severity
from workbench.dp.domain import has_public_domain, missing_domains, queryable_columns
from workbench.dp.publishing.plan import make_plan
from workbench.dp.publishing.queries import publish
from workbench.dp.publishing.randomised_response import plan_responses, publish_responses
from workbench.dp.synthetic.plan import plan_synthesis, released_columns, with_public_columns
from workbench.dp.synthetic.publishing import synthesize
from workbench.gui.budget import terms
from workbench.gui.budget.column_ticks import ColumnTicks
from workbench.gui.budget.domain_dialog import missing_domain_notice
from workbench.gui.budget.fields import USUAL_AMOUNT, BudgetFields, add_row
from workbench.gui.budget.ledger_watch import LedgerWatch
from workbench.gui.budget.publish_request import Pricing, PublishRequest, RequestPage, RequestPart, SetAmount
from workbench.gui.budget.spending_pane import SpendingPane
from workbench.gui.budget.state import StatisticsState
from workbench.gui.shell.document import Document
from workbench.gui.shell.page import WindowContext
from workbench.gui.widgets.card import ContentOrHint
from workbench.gui.widgets.choice import ChoiceBox
from workbench.gui.widgets.grid import Grid, GridContents
from workbench.gui.widgets.notices import Command
from workbench.gui.widgets.text import Label
from workbench.project.settings.budget import Budget
from workbench.project.settings.query import PlannedQuery, Query
from workbench.project.settings.settings import Settings

ADD_QUESTION = Fix(_("Add the question"), Command.ADD_QUESTION)
_SOME_DELTA = Budget.of(1, 1e-7).delta
_NO_COLUMN = _("Synthetic rows need a column that has a role, and public values that you have stated.")


@dataclass(frozen=True)
class _Unlist(FixAction):
    query: Query


class QueriesPage(RequestPage):
    topic = "statistics.md#queries"

    def __init__(self, document: Document, state: StatisticsState, watch: LedgerWatch) -> None:
        introduction = _("The queries on your list share this amount by their weights. Planning is free.")
        super().__init__(document, watch, introduction, BudgetFields(_("Spend in all: ε"), Budget.of(0.5)))
        self._state = state
        self.grid = Grid(_("The plan"))
        self.pages = ContentOrHint(self.grid)
        self.body.addWidget(self.pages)
        state.list_changed.connect(self.refresh)

    def pricing(self) -> Pricing | Notice:
        queries = [item.query for item in self._state.planned]
        if not queries:
            return Notice(_("Your list is empty."), fixes=(ADD_QUESTION,))
        if unstated := missing_domains(self._document.settings, queries):
            return missing_domain_notice(*next(iter(unstated.items())))
        if any(query.thresholded for query in queries) and not (amount := self.amount.value()).delta:
            message = _("A histogram whose categories are not public needs a δ above 0.")
            enough = Budget(amount.epsilon, _SOME_DELTA)
            fix = Fix(_("Spend {amount}").format(amount=enough.describe()), SetAmount(enough))
            return Notice(message, Severity.WARNING, (fix,))
        return partial(_request_queries, self._state.planned)

    def fixes_for_repeat(self, description: str) -> tuple[Fix, ...]:
        repeated = (item.query for item in self._state.planned if item.query.describe() == description)
        return tuple(Fix(_("Take it off my list"), _Unlist(query)) for query in repeated)[:1]

    def show_request(self, request: PublishRequest | None) -> None:
        if request is None:
            self.pages.show_hint(
                _("Each query's expected error will show here, once the point below is settled.")
            )
            return
        rows = [(part.description, part.cost.describe(), part.expected_error) for part in request.parts]
        header = _("Query"), _("Spends"), _("Expected error (95 %)")
        explained = {1: terms.WEIGHT, 2: terms.ERROR}
        table = TableBlock("", header, rows, column_explanations=explained)
        self.grid.show_contents(GridContents.of(table, widest_column=390))
        self.pages.show_content()


def _request_queries(planned: Sequence[PlannedQuery], settings: Settings, amount: Budget) -> PublishRequest:
    plan = make_plan(settings, planned, amount)
    return PublishRequest(
        [RequestPart(step.query.describe(), step.cost, step.describe_error()) for step in plan.steps],
        plan.steps[0].unit,
        plan.notices,
        lambda table, ledger, cancel: publish(table, plan, ledger, cancel).entries,
    )


class ResponsesPage(RequestPage):
    topic = "statistics.md#randomised-response"

    def __init__(self, document: Document, watch: LedgerWatch) -> None:
        introduction = _(
            "Each value of one column is kept or replaced at random. The recipient gets that column alone, "
            "shuffled, with a note on how to correct the counts. A histogram at the same ε is far more exact."
        )
        super().__init__(
            document, watch, introduction, BudgetFields(_("Spend: ε"), Budget.of(1), with_delta=False)
        )
        self._name: str | None = None
        self.column = ChoiceBox(_("Column"), terms.RESPONSES).shrinkable()
        self.column.setMaximumWidth(320)
        self.expected = Label(wrap=True)
        form = QFormLayout(verticalSpacing=10)
        add_row(form, _("Column"), terms.RESPONSES, self.column)
        add_row(form, _("Expect"), terms.ERROR, self.expected)
        self.body.addLayout(form)
        self.body.addStretch()
        self.column.chosen.connect(self._choose)

    def pricing(self) -> Pricing | Notice:
        settings = self._document.settings
        names = queryable_columns(settings, self._document.table.names)
        if self._name not in names:
            self._name = next((name for name in names if has_public_domain(settings, name)), None)
        self.column.set_options([(name, one_line(name), "") for name in names])
        self.column.set_value(self._name)
        if self._name is None:
            return Notice(_("Choose a column."))
        return (
            partial(_request_responses, self._name)
            if has_public_domain(settings, self._name)
            else missing_domain_notice(self._name, False)
        )

    def show_request(self, request: PublishRequest | None) -> None:
        self.expected.setText(request.parts[0].expected_error if request else "–")

    def _choose(self, name: str) -> None:
        self._name = name
        self.refresh()


def _request_responses(name: str, settings: Settings, amount: Budget) -> PublishRequest:
    survey = plan_responses(settings, name, amount)
    description = _("Randomised response on {name}").format(name=quoted(name))
    return PublishRequest(
        [RequestPart(description, survey.cost, survey.describe_error())],
        survey.unit,
        survey.notices,
        lambda table, ledger, cancel: publish_responses(table, survey, ledger, cancel).entries,
    )


class SyntheticPage(RequestPage):
    topic = "statistics.md#synthetic-rows"

    def __init__(self, document: Document, state: StatisticsState, watch: LedgerWatch) -> None:
        introduction = _(
            "Invented rows that follow noisy counts of the columns and of some pairs of them. "
            "To see first how near they would come, choose Synthetic rows under Explore, which is free."
        )
        super().__init__(document, watch, introduction, BudgetFields(_("Spend: ε"), USUAL_AMOUNT))
        self._state = state
        self.columns = ColumnTicks(_("Columns of the synthetic rows"), state)
        self.body.addWidget(Label(_("Columns. The fewer you tick, the less noise each gets.")))
        self.body.addWidget(self.columns)
        self.columns.fix_chosen.connect(self.fix_chosen)
        state.left_out_changed.connect(self.refresh)

    def pricing(self) -> Pricing | Notice:
        settings, left_out = self._document.settings, self._state.left_out
        self.columns.show_columns(released_columns(settings), partial(has_public_domain, settings))
        if not released_columns(with_public_columns(settings, left_out)):
            return Notice(_NO_COLUMN)
        return partial(_request_synthesis, left_out)

    def show_request(self, request: PublishRequest | None) -> None:
        """Nothing more to show: the request's notices give the expected noise."""


def _request_synthesis(left_out: frozenset[str], settings: Settings, amount: Budget) -> PublishRequest:
    settings = with_public_columns(settings, left_out)
    plan = plan_synthesis(settings, amount)
    return PublishRequest(
        [RequestPart(plan.describe(), plan.cost, "")],
        plan.unit,
        plan.notices(),
        lambda table, ledger, cancel: [synthesize(table, settings, amount, ledger, cancel)],
    )


class PublishPane(SpendingPane):
    def __init__(
        self, context: WindowContext, document: Document, state: StatisticsState, watch: LedgerWatch
    ) -> None:
        queries, responses = QueriesPage(document, state, watch), ResponsesPage(document, watch)
        synthetic = SyntheticPage(document, state, watch)
        pages = (
            (queries, _("Queries"), terms.LIST),
            (responses, _("Randomised response"), terms.RESPONSES),
            (synthetic, _("Synthetic rows"), terms.SYNTHETIC),
        )
        super().__init__(context, document, watch, pages)
        self._state, self.queries, self.responses, self.synthetic = state, queries, responses, synthetic

    def _apply_fix(self, fix: Fix) -> None:
        if fix == ADD_QUESTION:
            self._state.add(self._state.query)
        elif isinstance(fix.action, _Unlist):
            self._state.remove([fix.action.query])
        else:
            super()._apply_fix(fix)
