"""The list of tasks and steps, and the first page, which says what each task is for."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QPushButton, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.core.i18n.translation import _
from workbench.gui.widgets.card import Card, Emblem
from workbench.gui.widgets.layouts import hbox, vbox
from workbench.gui.widgets.text import Label, tooltip
from workbench.gui.widgets.theme import icon
from workbench.gui.workspaces.partners.tasks import TASKS, PartnerTask
from workbench.partners.guide import ProtocolStep, assumption, guidance


class StepList(QTreeWidget):
    # Emitted with a step, or None for the first page.
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(_("Tasks and their steps"))
        self.setHeaderLabels([_("Step"), _("Who does it")])
        self.setRootIsDecorated(False)
        self.setItemsExpandable(False)
        self.setIndentation(12)
        self.items: dict[ProtocolStep | None, QTreeWidgetItem] = {
            None: self._heading(_("All tasks"), "home-outline")
        }
        for task in TASKS:
            heading = self._heading(task.name, task.icon_name)
            heading.setToolTip(0, tooltip(f"{task.question}\n{task.summary}"))
            heading.setFlags(Qt.ItemFlag.ItemIsEnabled)
            for place, (step, (name, who)) in enumerate(task.steps.items(), 1):
                self.items[step] = item = QTreeWidgetItem(heading, [f"{place}. {name}", who])
                item.setSizeHint(1, QSize(self.fontMetrics().horizontalAdvance(who) + 12, self._line(8)))
                item.setToolTip(0, tooltip(guidance(step).title))
                item.setToolTip(1, tooltip(guidance(step).who))
        self.expandAll()
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.setFixedWidth(self.sizeHintForColumn(0) + self.sizeHintForColumn(1) + 24)
        self.setCurrentItem(self.items[None])
        self.currentItemChanged.connect(self._choose)

    def _line(self, margin: int) -> int:
        return self.fontMetrics().height() + margin

    def _heading(self, text: str, icon_name: str) -> QTreeWidgetItem:
        item, font = QTreeWidgetItem(self, [text]), self.font()
        font.setBold(True)
        item.setFont(0, font)
        item.setIcon(0, icon(icon_name))
        item.setSizeHint(1, QSize(0, self._line(16)))
        item.setFirstColumnSpanned(True)
        return item

    def _choose(self, item: QTreeWidgetItem) -> None:
        """A task's heading leads to the first page too."""
        self.chosen.emit(next((step for step, own in self.items.items() if own is item), None))


class Overview(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        introduction = _(
            "Choose your question. Each organisation works offline, and you pass small files in turn. "
            "If you were sent one, drop it on this window."
        )
        self.buttons: list[QPushButton] = []
        vbox(
            Label(
                _("Get answers with other organisations, without sharing anybody's data"),
                bold=True,
                scale=1.4,
            ),
            Label(introduction, wrap=True),
            *((self._card(task), 1) for task in TASKS),
            Label(assumption(), wrap=True),
            on=self,
            spacing=12,
        )

    def _card(self, task: PartnerTask) -> Card:
        card, first = Card(task.name, task.summary), next(iter(task.steps))
        button = QPushButton(_("Go to step 1"))
        button.setAccessibleName(_("{task}: go to step 1").format(task=task.name))
        button.setToolTip(tooltip(guidance(first).title))
        button.clicked.connect(partial(self.chosen.emit, first))
        self.buttons.append(button)
        words = vbox(
            None, Label(task.question, bold=True, wrap=True, scale=1.2), Label(task.summary, wrap=True), None
        )
        card.body.addLayout(hbox(Emblem(task.icon_name, 40), (words, 1), button, spacing=14))
        return card
