"""A table's typed and transformed columns, cached so that new settings redo only what they affect."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.core.errors import InputError, suggestion
from workbench.core.files.fingerprint import file_fingerprint
from workbench.core.i18n.translation import _, quoted
from workbench.core.memo import Memo
from workbench.core.notices import Fix
from workbench.core.tasks import NEVER, TaskContext
from workbench.data.grouping import Codes, Flags
from workbench.data.table import Column, DataTable
from workbench.data.values.calendar_days import read_days
from workbench.data.values.identities import identities
from workbench.data.values.quantities import Quantities, read_quantities
from workbench.data.values.sensitive_values import counted
from workbench.data.values.type_inference import ParseOptions
from workbench.data.values.typed_column import TypedColumn, interpret
from workbench.hierarchy.hierarchy import Flat, Hierarchy, HierarchyRule, build_hierarchy
from workbench.hierarchy.icd import Icd
from workbench.pii.codes import are_codes
from workbench.pii.column_names import read_name
from workbench.pii.column_roles import suggest_role
from workbench.pii.column_values import present_values
from workbench.pii.demographics import trait_of
from workbench.pii.detector import known_values, scan_column, with_prose
from workbench.pii.known_identifiers import KnownIdentifiers
from workbench.pii.pii_type import PiiMatch, PiiType
from workbench.privacy.people import People, SetPerson, headcounts
from workbench.privacy.roles import Role
from workbench.project.event_days import days_of_rows, first_event_of_rows
from workbench.project.redacted_columns import RedactedColumn, redacted_column
from workbench.project.settings.settings import Settings
from workbench.project.settings.table import TableSettings
from workbench.transforms.days_since_first import days_column
from workbench.transforms.level import Level
from workbench.transforms.lowest_of_person import LowestOfPerson
from workbench.transforms.transform import FEWEST_SHARING, CarriedCells, ColumnFacts, Transform


class PreparedColumns:
    """Each method takes the settings and returns a cached result. Any thread may call any of them."""

    def __init__(self, table: DataTable, claimed: Mapping[str, RedactedColumn] | None = None) -> None:
        """`claimed` has a result's redacted columns, for the independent check, which reads them itself."""
        self.table, self._claimed = table, claimed or {}
        self.memo = Memo()

    def source(self, settings: TableSettings, name: str) -> Column:
        """The column as it was read, less any cells that are blanked because they identify someone.

        Where its dates are released as days, or each person's lowest value is, it holds those numbers.
        Where it is redacted, it holds the masks.
        """
        if settings.counts_days(name):
            return self._days(settings, name)
        if settings.redaction(name):
            assert isinstance(settings, Settings), "redaction needs the project's k"
            return self.redacted(settings, name).column
        column = self.table.column(name)
        for transform in settings.transforms(name):
            if isinstance(transform, LowestOfPerson):
                column = self._lowest(settings, column, transform)
            column = self._on_source(settings, column, transform)
        return column

    def redacted(
        self, settings: Settings, name: str, cancel: TaskContext = NEVER, released: Flags | None = None
    ) -> RedactedColumn:
        redaction = settings.redaction(name)
        assert redaction
        return self._claimed.get(name) or redacted_column(self, settings, name, redaction, cancel, released)

    def redacted_columns(
        self, settings: Settings, cancel: TaskContext = NEVER, released: Flags | None = None
    ) -> dict[str, RedactedColumn]:
        names = filter(settings.redaction, self.table.names)
        return {name: self.redacted(settings, name, cancel, released) for name in names}

    def is_knowable(self, settings: TableSettings, name: str) -> bool | None:
        """Whether an outsider could know a column that has no role. None if nothing tells."""
        chosen = settings.column(name)
        # A column keeps its hierarchy when the user leaves it out, which shows that it was tagged.
        # A sensitive column of diagnoses is given one too.
        if not isinstance(chosen.hierarchy, Flat | Icd) or chosen.joined:
            return True
        return self.memo.reuse(("knowable", name), None, partial(_is_knowable, self.table.column(name)))

    def column(self, settings: TableSettings, name: str) -> TypedColumn:
        inputs = self.source(settings, name), settings.reading(name)
        return self.memo.reuse(("column", name), inputs, lambda: interpret(*inputs))

    def columns(self, settings: TableSettings, role: Role) -> list[TypedColumn]:
        return [self.column(settings, name) for name in settings.columns_with_role(role, self.table.names)]

    def counted_column(self, settings: TableSettings, name: str) -> TypedColumn:
        """As the models count a sensitive column's values, before any top coding or rounding."""
        inputs = self.source(settings, name), self.column(settings, name)
        return self.memo.reuse(("counted", name), inputs, lambda: counted(*inputs))

    def quantities(self, settings: TableSettings, name: str) -> Quantities | None:
        return self.quantities_in(self.source(settings, name), settings.reading(name))

    def quantities_in(self, column: Column, reading: ParseOptions) -> Quantities | None:
        """The numbers or dates in a column of the table, or in one derived from it."""
        slot = (
            "quantities",
            column.name,
            type(column).__name__,
            column in self.table.columns,
            reading == ParseOptions(),
        )
        return self.memo.reuse(slot, (column, reading), lambda: read_quantities(column, reading))

    def holds_quantities(self, settings: TableSettings, name: str) -> bool:
        """Whether the column holds amounts or dates, and not text, codes or keys."""
        if settings.counts_days(name):
            return True
        found, reading = self.quantities(settings, name), settings.column(name).reading
        return found is not None and not self.memo.reuse(
            ("codes", name), (found, reading), lambda: are_codes(found, reading)
        )

    def hierarchy(self, settings: Settings, name: str) -> Hierarchy:
        return self._hierarchy("hierarchy", self.column(settings, name), settings)

    def counted_hierarchy(self, settings: Settings, name: str) -> Hierarchy:
        """A sensitive column's hierarchy, for a level of it or t-closeness by hierarchical distance."""
        return self._hierarchy("counted hierarchy", self.counted_column(settings, name), settings)

    def carried_hierarchy(self, settings: Settings, name: str) -> Hierarchy:
        """A mark such as "unknown" in a sensitive column gets no label, or it would pass for a value."""
        sensitive = settings.column(name).role is Role.SENSITIVE
        return (self.counted_hierarchy if sensitive else self.hierarchy)(settings, name)

    def facts(self, settings: Settings, name: str) -> ColumnFacts:
        return ColumnFacts(
            self.source(settings, name),
            partial(self.column, settings, name),
            partial(self.quantities, settings, name),
            partial(self.holds_quantities, settings, name),
            partial(read_days, self.table.column(name), settings.column(name).reading),
            partial(self.carried_hierarchy, settings, name),
            partial(self.facts, settings),
            self.memo,
        )

    def cells(self, settings: Settings, name: str) -> tuple[CarriedCells, Column]:
        """A carried column after the transforms that do not depend on the result, and as it then reads."""
        chosen, facts = settings.column(name), self.facts(settings, name)
        fixed = [transform for transform in settings.transforms(name) if not transform.follows_result]
        # An insensitive column is released as it was read, even where it is listed as missing.
        typed = chosen.role is Role.SENSITIVE or bool(chosen.top_bottom)

        def transformed() -> tuple[CarriedCells, Column]:
            cells = as_read = CarriedCells.of(facts.source)
            if typed:
                column = facts.typed()
                missing = np.flatnonzero(facts.source.by_value(column.codes) >= len(column.present))
                cells = cells.without(missing) if len(missing) else cells
            for transform in fixed:
                cells = transform.on_cells(cells, facts, None)
            return cells, facts.source if cells is as_read else cells.column(facts.source)

        tree = facts.hierarchy() if any(isinstance(transform, Level) for transform in fixed) else None
        inputs = facts.source, chosen.reading, fixed, typed, tree
        return self.memo.reuse(("cells", name), inputs, transformed)

    def people(self, settings: TableSettings) -> People | None:
        if settings.person is None:
            return None
        if settings.person not in self.table.names:
            message = _("People are told apart by a column {name}, which {file} does not have.")
            problem = message.format(name=quoted(settings.person), file=self.table.origin.name)
            rows = Fix(_("Count rows instead"), SetPerson(None))
            raise InputError(f"{problem} {suggestion(settings.person, self.table.names)}", rows)
        return self.people_by(settings, settings.person)

    def people_by(self, settings: TableSettings, name: str) -> People:
        who = identities(self.table.column(name), settings.column(name).reading)
        return self.memo.reuse(("people", name), who, lambda: People.of(who))

    def pii_matches(
        self, settings: TableSettings, name: str, cancel: TaskContext = NEVER
    ) -> Sequence[PiiMatch]:
        """What the scan for identifiers finds in a released column of the input, the gravest first."""
        if settings.column(name).joined:
            return []  # it is scanned in the table that it comes from
        if any(transform.over_time for transform in settings.transforms(name)):
            return []  # every cell is a date or is refused, and none is released as it was read
        if settings.redaction(name):
            return []  # what the scan would find is masked, which the independent check confirms
        column, quasi = self.table.column(name), settings.column(name).role is Role.QUASI
        identifiers = settings.columns_with_role(Role.IDENTIFIER, self.table.names)
        people = self.people(settings)

        def scanned() -> list[PiiMatch]:
            known = [self._known(each) for each in cancel.between(identifiers)]
            return scan_column(column, known, cancel, quasi=quasi)

        matches = self.memo.reuse(("scan", name), (identifiers, quasi), scanned)
        add_prose = partial(with_prose, matches, column, people, cancel)
        return self.memo.reuse(("prose", name), (matches, people), add_prose)

    def direct_matches(
        self, settings: TableSettings, name: str, cancel: TaskContext = NEVER
    ) -> list[PiiMatch]:
        """The matches in a column that identify someone outright.

        So does a date that few people share, in a carried column of text, which no rounding reaches.
        """
        matches = self.pii_matches(settings, name, cancel)
        direct, dates = [m for m in matches if m.is_direct], [m for m in matches if m.kind is PiiType.DATES]
        chosen, column = settings.column(name), self.table.column(name)
        if not (dates and chosen.carried) or self.quantities_in(column, chosen.reading):
            return direct
        people = self.people(settings)

        def rare() -> list[PiiMatch]:
            few = headcounts(column.codes, column.distinct, people).take(dates[0].codes) < FEWEST_SHARING
            return [replace(dates[0], codes=dates[0].codes[few])] if few.any() else []

        return direct + self.memo.reuse(("rare dates", name), (dates[0], people), rare)

    def _days(self, settings: TableSettings, name: str) -> Column:
        table, people = self.table, self.people(settings)
        readings = settings.counting_days(table.names), [settings.column(n).reading for n in table.names]
        inputs = readings, people, settings.first_event, settings.states_one_row_each

        def counted_from_first() -> Column:
            first = self.memo.reuse(
                "first events", inputs, lambda: first_event_of_rows(table, settings, people)
            )
            days = days_of_rows(table, settings, name) - first
            return days_column(table.column(name), np.where(days < 0, np.nan, days))

        return self.memo.reuse(("days", name), inputs, counted_from_first)

    def _lowest(self, settings: TableSettings, column: Column, transform: LowestOfPerson) -> Column:
        people, reading = self.people(settings), settings.column(column.name).reading
        if people is None:
            return column
        return self.memo.reuse(
            ("lowest", column.name),
            (column, people, reading),
            lambda: transform.on_people(column, read_quantities(column, reading), people),
        )

    def _known(self, name: str) -> KnownIdentifiers:
        return self.memo.reuse(("known", name), None, lambda: known_values(self.table.column(name)))

    def _on_source(self, settings: TableSettings, column: Column, transform: Transform) -> Column:
        if type(transform).on_source is Transform.on_source:
            return column
        matches = self.direct_matches(settings, column.name)

        def identifying() -> Codes:
            return np.asarray(np.unique(np.concatenate([np.arange(0), *(match.codes for match in matches)])))

        slot = "source", column.name, transform.keys
        return self.memo.reuse(
            slot, (column, transform, matches), lambda: transform.on_source(column, identifying)
        )

    def _hierarchy(self, slot: str, column: TypedColumn, settings: Settings) -> Hierarchy:
        rule = released_rule(self, settings, column)
        inputs = column, rule, [file_fingerprint(path) for path in rule.files()]
        return self.memo.reuse((slot, column.name), inputs, lambda: build_hierarchy(column, rule))


def _is_knowable(column: Column) -> bool | None:
    suggested = suggest_role(column.name, present_values(column, ParseOptions()))
    if trait_of(column) or (suggested.kind.role is Role.QUASI and not suggested.guessed):
        return True
    # A code mostly has its description beside it, which is what the user chose to release.
    coded = read_name(column.name).coded
    return None if suggested.guessed and suggested.kind is not PiiType.EXACT_FIGURES and not coded else False


def released_rule(prepared: PreparedColumns, settings: Settings, column: TypedColumn) -> HierarchyRule:
    """A column's hierarchy rule, with labels that name no value which fewer than k people have here."""
    rule = settings.column(column.name).hierarchy
    if type(rule).named_members is HierarchyRule.named_members:
        return rule
    people = prepared.people(settings)

    def people_by_member() -> dict[str, int] | None:
        if (members := rule.named_members(column)) is None:
            return None
        names, codes = np.unique([name or "" for name in (*members, None)], return_inverse=True)
        return dict(
            zip(
                names.tolist(), headcounts(codes.take(column.codes), len(names), people).tolist(), strict=True
            )
        )

    found = prepared.memo.reuse(("members", column.name), (column, rule, people), people_by_member)
    return (
        rule
        if found is None
        else rule.naming_only([name for name, n in found.items() if n >= settings.privacy.k])
    )
