"""The Python API: make a release with `open_project`, or examine any table with `audit`.

Wherever a table is wanted, give a path, a DataFrame or the result of `read_table`. Import these names from
`workbench` itself. Everything else is internal, and so are the classes' constructors.
"""

from workbench.api.audits import Audit, audit, open_audit
from workbench.api.releases import Project, Release, open_project
from workbench.api.tables import Table, read_table

__all__ = ["Audit", "Project", "Release", "Table", "audit", "open_audit", "open_project", "read_table"]
