"""What the verifier must find of one linked table, beside what it must find of any table."""

from collections.abc import Mapping

from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.verify.cells import CodedColumn
from workbench.anonymize.verify.expected_release import ExpectedRelease
from workbench.anonymize.verify.links import ExpectedKey, ExpectedTable
from workbench.data.grouping import Codes
from workbench.project.event_days import births_of_rows, days_of_rows


def expected_table(
    result: AnonymizationResult, release: ExpectedRelease, people: Codes, shared: Mapping[str, str]
) -> ExpectedTable:
    """`people` has each input row's person, or -1. `shared` names the kind of each key that tables share."""
    settings, data, links = result.settings, result.source, result.settings.links
    names = [name for name in data.names if settings.column(name).released]

    def key(name: str) -> ExpectedKey:
        found = result.identities(name)
        return ExpectedKey(names.index(name), CodedColumn(found.of_row, found.texts))

    pointed_to = any(
        settings.name in other.links.parents.values() for other in settings.other_tables.values()
    )
    days = None
    if (dated := settings.counting_days(data.names)) and settings.first_event:
        days = (
            [days_of_rows(data, settings, name) for name in dated],
            days_of_rows(data, settings, settings.first_event),
        )
    return ExpectedTable(
        release,
        key(links.key) if links.key and pointed_to else None,
        [(key(name), parent) for name, parent in links.parents.items()],
        [(key(name), kind) for name, kind in shared.items()],
        links.max_events,
        days,
        None if links.parents else births_of_rows(data, settings),
        people,
    )
