"""What an SQLite file holds beside its table: other tables, its schema, and what was deleted from it."""

from contextlib import closing

from workbench.core.i18n.translation import _, quoted
from workbench.core.interruptible import run_interruptibly
from workbench.core.tasks import TaskContext
from workbench.data.other_contents.inventory import OtherParts
from workbench.data.sources.databases.sqlite_file import copy_in_memory, side_file
from workbench.data.sources.input_file import InputFile
from workbench.data.sources.tidying import tidy_name
from workbench.data.table import DataTable

_HEADER_BYTES = 100
_MOST_BYTES = 500_000_000
# SQLite's own tables that hold counts only. Its sqlite_stat4 holds sample rows.
_COUNTERS = "sqlite_sequence", "sqlite_stat1"


def list_sqlite(table: DataTable, source: InputFile, contents: OtherParts, cancel: TaskContext) -> None:
    if source.size > _MOST_BYTES:
        contents.add_unread(_("what the file holds beside its table"))
        return
    content, own = source.read(source.size), table.origin.options.table
    with closing(copy_in_memory(content)) as copy:
        for kind, name, definition in copy.execute("SELECT type, name, sql FROM sqlite_master").fetchall():
            contents.add_texts(_("the database's schema"), [definition], quoted(name))
            if kind == "table" and name not in (own, *_COUNTERS):
                contents.add_unread(_("the table {name}").format(name=quoted(name)))
        for (name,) in copy.execute("SELECT name FROM pragma_table_xinfo(?)", [own]):
            if tidy_name(name) not in table.names:
                contents.add_unread(_("column {name}").format(name=quoted(name)))
    # Where a program does not ask for it, SQLite may or may not clear the space that it leaves unused.
    compact = any(_is_compact(content, cleared, cancel) for cleared in ("ON", "OFF"))
    if not compact or side_file(source, "-wal"):
        contents.add_unread(
            _("the unused space, where deleted rows may remain"),
            _("Run VACUUM on the database and close it, or save the table alone as CSV."),
        )


def _is_compact(content: bytes, secure_delete: str, cancel: TaskContext) -> bool:
    """Whether rebuilding the file from its present rows gives the same bytes, so that it holds no others."""

    def rebuilt() -> bytes:
        for setting in (f"secure_delete = {secure_delete}", "trusted_schema = OFF", "temp_store = MEMORY"):
            copy.execute(f"PRAGMA {setting}")
        copy.execute("VACUUM")
        return copy.serialize()

    with closing(copy_in_memory(content)) as copy:
        again = run_interruptibly(rebuilt, cancel.check, copy.interrupt)
    return memoryview(again)[_HEADER_BYTES:] == memoryview(content)[_HEADER_BYTES:]
