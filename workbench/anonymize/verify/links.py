"""Verifies linked files together: joins them as a recipient would, and measures k across them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.anonymize.checks import ThresholdCheck, figure_check, none_check
from workbench.anonymize.verify.cells import Array, CancelPoll, CodedColumn, flags, groups
from workbench.anonymize.verify.event_dates import origins
from workbench.anonymize.verify.expected_release import ExpectedRelease
from workbench.anonymize.verify.pycanon_check import PANDAS
from workbench.anonymize.verify.read_back import FileContents
from workbench.core.i18n.translation import _, labelled, number


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedKey:
    """A column of pseudonyms: its position in the file, and its originals by input row."""

    position: int
    originals: CodedColumn


@dataclass(frozen=True, eq=False, repr=False)
class ExpectedTable:
    release: ExpectedRelease
    key: ExpectedKey | None
    # Each linking column, with the table that it points to.
    links: Sequence[tuple[ExpectedKey, str]]
    # The keys that share their pseudonyms with other tables', by the name that they share.
    shared: Sequence[tuple[ExpectedKey, str]]
    max_events: int | None
    # By input row, where dates are released as days: each column's, and the day they are counted from.
    days: tuple[Sequence[Array], Array] | None
    # By input row of the person table: the day of birth, or NaN.
    births: Array | None
    # By input row: the person whom the engine claims that it belongs to, or -1.
    claimed_people: Array


@dataclass(eq=False, repr=False)
class WrittenTable:
    expected: ExpectedTable
    # The columns that the joins need, by position.
    columns: Mapping[int, CodedColumn]
    # By written row, once the table is joined: its class across the tables, and its person.
    classes: Array = field(init=False)
    people: Array = field(init=False)

    @classmethod
    def of(cls, found: FileContents, expected: ExpectedTable, poll: CancelPoll) -> "WrittenTable":
        keys = [expected.key, *(key for key, _table in (*expected.links, *expected.shared))]
        needed = {*(key.position for key in keys if key), *expected.release.quasi} & set(
            range(len(found.header))
        )
        return cls(
            expected, {position: CodedColumn.joined(found.columns[position], poll) for position in needed}
        )

    def originals(self, key: ExpectedKey) -> pa.Array:
        """What each written row's pseudonym stands for, with 17.0 as 17."""
        plain = pc.replace_substring_regex(key.originals.values, r"^(\d+)\.0+$", r"\1")
        return plain.take(key.originals.codes.take(self.expected.release.input_rows))


def verify_links(tables: Mapping[str, WrittenTable], k: int, poll: CancelPoll) -> Iterator[ThresholdCheck]:
    """`tables` have each passed their own checks, and come after those that they point to."""
    people, *others = tables
    # What is released of a person in a table of one row each is known beside every one of their events.
    traits = [name for name in others if _is_of_traits(tables[name].expected, people)]
    for position, name in enumerate(order := list(dict.fromkeys([people, *traits, *others]))):
        known = [tables[each] for each in order[:position] if each in traits]
        for check in _joined(tables[name], tables, known, k, poll):
            yield ThresholdCheck(**{**vars(check), "subject": labelled(name, check.subject)})
    if shared := list(_shared_keys(tables)):
        yield none_check(_("Shared keys whose pseudonyms differ between tables"), sum(shared), PANDAS)
    if any(table.expected.days for table in tables.values()):
        subject = _("People whose days do not count from their first event in any table")
        yield none_check(subject, _miscounted([table.expected for table in tables.values()]), PANDAS)


def _is_of_traits(table: ExpectedTable, people: str) -> bool:
    own = any(position < len(table.release.header) for position in table.release.quasi)
    owners = table.claimed_people[table.claimed_people >= 0]
    return own and {name for _key, name in table.links} == {people} and np.bincount(owners).max() == 1


def _joined(
    table: WrittenTable,
    tables: Mapping[str, WrittenTable],
    traits: Sequence[WrittenTable],
    k: int,
    poll: CancelPoll,
) -> Iterator[ThresholdCheck]:
    expected, release = table.expected, table.expected.release
    parts = [table.columns[position].codes for position in release.quasi if position in table.columns]
    claimed = expected.claimed_people.take(release.input_rows)
    if expected.key:
        cells = table.columns[expected.key.position]
        uses = np.bincount(cells.codes, minlength=len(cells.values)) * flags(pc.not_equal(cells.values, ""))
        yield none_check(_("Rows that share a key"), int(uses[uses > 1].sum()), PANDAS)
    if not expected.links:
        table.classes, table.people = groups(parts, poll)[0], claimed
        return
    people, orphans, untrue = np.full(release.rows_out, -1), 0, 0
    for link, name in expected.links:
        poll()
        parent, cells = tables[name], table.columns[link.position]
        assert parent.expected.key
        filled = flags(pc.not_equal(cells.values, "")).take(cells.codes)
        keys = parent.columns[parent.expected.key.position].texts()
        rows = np.where(
            filled, pc.index_in(cells.values, keys).fill_null(-1).to_numpy().take(cells.codes), -1
        )
        found = rows >= 0
        orphans += int((filled & ~found).sum())
        meant = parent.originals(parent.expected.key).take(rows[found])
        untrue += pc.not_equal(table.originals(link).filter(found), meant).true_count
        untrue += int((parent.people.take(rows) != claimed)[found].sum())
        people[found] = parent.people.take(rows[found])
        parts.append(np.where(found, parent.classes.take(rows).astype(np.intp) + 1, 0))
    for other in traits:
        of_person = pd.Series(other.classes.astype(np.intp) + 1, other.people)
        parts.append(of_person.reindex(people, fill_value=0).to_numpy())
    yield none_check(_("Rows that point to no released row"), orphans + int((people < 0).sum()), PANDAS)
    yield none_check(_("Rows that point to another row than in the input"), untrue, PANDAS)
    table.classes, table.people = groups(parts, poll)[0], people
    heads = pd.Series(people).groupby(table.classes, sort=False).nunique()
    yield figure_check(name="k_linked", asked=k, obtained=int(heads.min()), checker=PANDAS)
    # The table's other models were measured on the engine's classes, which must not be wider than these.
    measured = groups([release.cells[position].codes for position in release.quasi], poll)[0]
    split = len(groups([measured, table.classes], poll)[1]) - int(measured.max()) - 1
    yield none_check(_("Classes that a join splits"), split, PANDAS)
    if expected.max_events is not None:
        most, limit = int(np.bincount(people).max()), expected.max_events
        yield ThresholdCheck(
            _("Most rows of one person"), f"≤ {number(limit)}", number(most), most <= limit, PANDAS
        )


def _shared_keys(tables: Mapping[str, WrittenTable]) -> Iterator[int]:
    """For each kind of shared key, the pseudonyms that are not one for each original."""
    pairs: dict[str, list[pd.DataFrame]] = {}
    for table in tables.values():
        for key, name in table.expected.shared:
            cells = table.columns[key.position]
            rows = np.unique(cells.codes, return_index=True)[1]
            own = {
                "pseudonym": cells.texts(rows).to_pylist(),
                "original": key.originals.texts(table.expected.release.input_rows.take(rows)).to_pylist(),
            }
            pairs.setdefault(name, []).append(pd.DataFrame(own))
    for frames in pairs.values():
        both = pd.concat(frames).query("pseudonym != ''").drop_duplicates()
        yield len(both) - int(both.nunique().min() if len(both) else 0)


def _miscounted(tables: Sequence[ExpectedTable]) -> int:
    """Counted from any other day, such as one that is the same for everybody, the days would tell dates."""
    events, stated, births = [], [], []
    for table in tables:
        own = pd.DataFrame({"person": table.claimed_people})
        if table.days:
            events += [own.assign(day=days) for days in table.days[0]]
            stated.append(own.assign(day=table.days[1]))
        if table.births is not None:
            births.append(own.assign(day=table.births))
    right = origins(pd.concat(events).query("person >= 0").dropna(), pd.concat(births))
    found = pd.concat(stated).drop_duplicates().join(right.rename("right"), on="person", how="inner")
    return int(found["person"][found["day"] != found["right"]].nunique())
