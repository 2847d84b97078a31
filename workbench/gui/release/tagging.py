"""Giving columns their roles, and each new quasi-identifier a suggested hierarchy."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QObject

from workbench.gui.document import Document
from workbench.gui.jobs import JobRunner
from workbench.hierarchy.levels import Flat
from workbench.profiling.suggestions import with_roles
from workbench.settings.columns import Role
from workbench.settings.study import Settings


class Tagger(QObject):
    """The roles take effect at once. The hierarchies, which can take seconds, follow."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._awaiting: set[str] = set()
        self.jobs = JobRunner(self)

    def tag(self, roles: Mapping[str, Role | None], **changes: object) -> None:
        settings = self._document.settings
        self._awaiting |= {
            n for n, role in roles.items() if role is Role.QUASI is not settings.column(n).role
        }
        for role in set(roles.values()):
            settings = settings.with_columns(
                [name for name in roles if roles[name] is role], role=role, **changes
            )
        self._document.change(settings)
        if self._awaiting:
            untagged = settings.with_columns(self._awaiting, role=None)
            wanted = dict.fromkeys(self._awaiting, Role.QUASI)
            self.jobs.submit(partial(with_roles, untagged, self._document.table, wanted), self._complete)

    def _complete(self, suggested: Settings) -> None:
        settings = self._document.settings
        for name in settings.having(Role.QUASI, self._awaiting):
            if settings.column(name).hierarchy == Flat():
                settings = settings.with_columns([name], hierarchy=suggested.column(name).hierarchy)
        self._awaiting.clear()
        self._document.amend(settings)
