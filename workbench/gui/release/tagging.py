"""Giving columns their roles, with the hierarchy or type that each role suggests."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject

from workbench.gui.document import Document
from workbench.gui.jobs import JobRunner
from workbench.hierarchy.levels import Flat
from workbench.profiling.suggestions import with_roles
from workbench.settings.columns import Action, ColumnSettings, Role
from workbench.settings.study import Settings


class Tagger(QObject):
    """The roles take effect at once. What they suggest, which can take seconds, follows."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        # Each column as it was just after tagging.
        self._awaiting: dict[str, ColumnSettings] = {}
        self._since = 0
        self._jobs = JobRunner(self)

    def tag(self, roles: Mapping[str, Role | None], *, keep_pseudonyms: bool = False) -> None:
        before = settings = self._document.settings
        for role in set(roles.values()):
            changes: dict[str, object] = {"role": role}
            if role is Role.IDENTIFIER:
                # A tree made by hand would keep the column's values in the project.
                changes["hierarchy"] = Flat()
            if role is not Role.IDENTIFIER or not keep_pseudonyms:
                changes["action"] = Action.DROP
            settings = settings.with_columns([name for name in roles if roles[name] is role], **changes)
        if not self._awaiting:
            self._since = self._document.steps
        self._document.change(settings)
        for name, role in roles.items():
            if role in (Role.QUASI, Role.SENSITIVE) and role is not before.column(name).role:
                self._awaiting[name] = settings.column(name)
        if self._awaiting:
            untagged = settings.with_columns(self._awaiting, role=None)
            wanted = {name: column.role for name, column in self._awaiting.items()}
            self._jobs.submit(partial(with_roles, untagged, self._document.table, wanted), self._complete)

    def _complete(self, suggested: Settings) -> None:
        tagged, self._awaiting = self._awaiting, {}

        def completed(settings: Settings) -> Settings:
            untouched = {
                name: suggested.column(name) for name in tagged if settings.column(name) == tagged[name]
            }
            return replace(settings, columns={**settings.columns, **untouched})

        self._document.amend(completed, self._since)
