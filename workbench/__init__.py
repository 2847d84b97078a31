"""The Anonymization Workbench: turn a table of personal data into a release that can be defended."""

from workbench.api import Audit, Project, Release, Table, audit, open_project, read_table
from workbench.errors import WorkbenchError

__all__ = ["Audit", "Project", "Release", "Table", "WorkbenchError", "audit", "open_project", "read_table"]
