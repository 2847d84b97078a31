"""The result of anonymizing a table: its classes, labels, transformed columns, figures and leaks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.anonymize.checks import ThresholdCheck, figure_check, suppression_check
from workbench.anonymize.earlier.comparison import EarlierReleases
from workbench.anonymize.generalisation import Generalisation
from workbench.anonymize.leaks.leak import Leak
from workbench.anonymize.nearest_value_match import Linkage
from workbench.anonymize.ordering import sorted_rows, take_in_chunks
from workbench.anonymize.search.problem import Recoding
from workbench.core.i18n.translation import _
from workbench.core.notices import Notice, notices_as_json
from workbench.core.tasks import NEVER
from workbench.data.grouping import Codes, combine
from workbench.data.table import Column, DataTable, Origin, text_array
from workbench.data.values.identities import Identities, identities
from workbench.data.values.typed_column import TypedColumn
from workbench.hierarchy.hierarchy import Hierarchy
from workbench.pii.proxies import Relation
from workbench.privacy.average_risk import average_risk
from workbench.privacy.equivalence_classes import EquivalenceClasses
from workbench.privacy.figures import PrivacyFigures
from workbench.privacy.model import ObtainedFigure, PrivacyModel
from workbench.privacy.t_closeness import TCloseness
from workbench.project.population_columns import PopulationColumn
from workbench.project.redacted_columns import RedactedColumn
from workbench.project.settings.settings import Settings
from workbench.transforms.transform import ResultRows, Transform


@dataclass(frozen=True, eq=False, repr=False)
class AnonymizationResult:
    """A release, with the settings that produced it. Classes are numbered by size, then by their text."""

    settings: Settings
    source: DataTable
    models: Sequence[PrivacyModel]
    generalisations: Mapping[str, Generalisation]
    # The sensitive and insensitive columns, over all input rows.
    carried: Mapping[str, Column]
    # The sensitive ones, as the models count their values.
    sensitive: Mapping[str, TypedColumn]
    # The transforms applied to each carried column, as they were resolved for this result.
    transforms: Mapping[str, Sequence[Transform]]
    # For each carried column that is a proxy: its relations to the quasi-identifiers.
    proxies: Mapping[str, Sequence[Relation]]
    # Each quasi-identifier's column of the population table, where a model needs one.
    population: Mapping[str, PopulationColumn]
    recoding: Recoding
    loss: float
    rows: ResultRows
    classes: EquivalenceClasses
    # Each quasi-identifier's released text, with a row for each class.
    labels: Mapping[str, Column]
    notices: tuple[Notice, ...] = ()
    # The notices that warn about the population table.
    population_doubts: tuple[Notice, ...] = ()
    # None until the leak check has run. An unchecked result can be measured, but not exported.
    checked_leaks: tuple[Leak, ...] | None = None
    # The exports that count as sent, against which the leak check judged it.
    earlier: EarlierReleases | None = None
    # Once the keyed transforms are drawn: their columns as they were before, and the secret of the draw.
    true_values: Mapping[str, Column] = field(default_factory=dict)
    secret: bytes | None = None
    # What the nearest-value match achieves on each of those columns, and then on all together.
    linkages: tuple[Linkage, ...] = ()
    # What was masked in each redacted column. It holds the text as it was read.
    redacted: Mapping[str, RedactedColumn] = field(default_factory=dict)
    # For a linked table: the results of the tables of its people's traits, with the row there of each row.
    traits_in: Mapping[str, tuple["AnonymizationResult", Codes]] = field(default_factory=dict)

    @property
    def class_of_row(self) -> Codes:
        return self.rows.class_of_row

    @property
    def leaks(self) -> tuple[Leak, ...]:
        if self.checked_leaks is None:
            raise AssertionError("a release was used before its leak check")
        return self.checked_leaks

    @property
    def hierarchies(self) -> dict[str, Hierarchy]:
        return {name: column.hierarchy for name, column in self.generalisations.items()}

    @property
    def levels(self) -> dict[str, int] | None:
        """None unless the method is full-domain."""
        if self.recoding.node is None:
            return None
        return {name: column.level or 0 for name, column in self.generalisations.items()}

    @property
    def rows_out(self) -> int:
        return int(self.classes.sizes.sum())

    @property
    def suppressed(self) -> int:
        return self.source.rows - self.rows_out

    @property
    def held_back(self) -> int:
        """The suppressed rows that are held back because of an earlier release. The limit leaves them out."""
        return self.recoding.held_back or 0

    @cached_property
    def figures(self) -> PrivacyFigures:
        # A column's own t-closeness model comes after the study's, so its distance is the one reported.
        return PrivacyFigures.of(
            self.classes, {m.column: m.ground for m in self.models if isinstance(m, TCloseness)}
        )

    @cached_property
    def measures(self) -> list[ObtainedFigure]:
        return [measure for model in self.models for measure in model.measures(self.classes)]

    @property
    def pseudonymised(self) -> list[str]:
        return [name for name in self.source.names if self.settings.column(name).pseudonymised]

    @property
    def keyed(self) -> dict[str, Transform]:
        """The carried columns that are drawn from the project's key, each with its transform."""
        return {name: each for name, applied in self.transforms.items() for each in applied if each.keyed}

    def true_column(self, name: str) -> Column:
        """A carried column before any keyed transform, as the privacy models and the leak check see it."""
        return self.true_values.get(name) or self.carried[name]

    @property
    def joined(self) -> list[str]:
        """The columns that come from linked tables. They are judged, but are no part of the release."""
        return [name for name, column in self.settings.columns.items() if column.joined]

    @property
    def own_generalisations(self) -> dict[str, Generalisation]:
        return {name: each for name, each in self.generalisations.items() if name not in self.joined}

    def without_joined(self, table: DataTable) -> DataTable:
        return replace(table, columns=tuple(c for c in table.columns if c.name not in self.joined))

    def transforms_of(self, name: str) -> Sequence[Transform]:
        """A column's transforms: as resolved for a carried column, and as set for any other."""
        return self.transforms.get(name, self.settings.transforms(name))

    def identities(self, name: str) -> Identities:
        return identities(self.source.column(name), self.settings.column(name).reading)

    def kept_rows(self) -> Codes:
        return np.flatnonzero(self.rows.kept)

    def table(self, pseudonyms: Sequence[Column] = ()) -> DataTable:
        """The released rows, sorted by their text from left to right, so that their order tells nothing.

        `pseudonyms` are over all input rows. Without them, their columns show a placeholder.
        """
        return self.table_with_rows(pseudonyms)[0]

    def table_with_rows(
        self, pseudonyms: Sequence[Column] = (), check: Callable[[], None] = NEVER.check
    ) -> tuple[DataTable, Codes]:
        """The table, and each row's number in the input. That is for the verifier: never write it."""
        kept, pseudonyms = self.kept_rows(), pseudonyms or self._placeholders()
        rows = sorted_rows(self._columns(kept, pseudonyms, check), kept, check)
        return DataTable(tuple(self._columns(rows, pseudonyms, check)), Origin(_("release"))), rows

    def table_by_class(self) -> tuple[DataTable, Codes]:
        """The same rows with each class together, and the class of each. No pseudonym is drawn for it."""
        kept, placeholders = self.kept_rows(), self._placeholders()
        classes = self.class_of_row.take(kept)
        order = text_order(
            [column.take(kept) for column in (*self.carried.values(), *placeholders)],
            (classes, len(self.classes)),
        )
        columns = self._columns(kept.take(order), placeholders, NEVER.check)
        return DataTable(tuple(columns), Origin(_("release"))), classes.take(order)

    def summary(self) -> dict[str, Any]:
        return {
            "rows_in": self.source.rows,
            "rows_out": self.rows_out,
            "suppressed": self.suppressed,
            "held_back": self.held_back,
            "classes": len(self.classes),
            **self.figures.worst(),
            "average_risk": average_risk(self.figures.sizes, self.figures.headcounts),
            "models": [dict(vars(measure)) for measure in self.measures],
            "method": self.settings.method.value,
            "loss": self.loss,
            "loss_by_column": {name: column.loss for name, column in self.generalisations.items()},
            "rows_by_level": {name: c.rows_by_level.tolist() for name, c in self.generalisations.items()},
            "lower_bound": self.loss if self.recoding.optimal else self.recoding.lower_bound,
            "levels": self.levels,
            "optimal": self.recoding.optimal,
            "cut_short": self.recoding.cut_short,
            "seconds": self.recoding.seconds,
            "perturbed": [linkage.summary() for linkage in self.linkages],
            "leaks": [leak.summary() for leak in self.leaks],
            **notices_as_json([*(leak.notice() for leak in self.leaks), *self.notices]),
        }

    def checks(self) -> list[ThresholdCheck]:
        """The engine's own figures. An export is checked again."""
        checker = _("Workbench")
        limit = self.settings.privacy.suppression_limit(self.source.rows)
        return [
            *(figure_check(checker=checker, **vars(measure)) for measure in self.measures),
            suppression_check(limit, self.suppressed, checker, self.held_back),
        ]

    def _placeholders(self) -> list[Column]:
        texts = text_array(["", _("(pseudonym)")])
        people = {name: self.identities(name) for name in self.pseudonymised}
        return [
            Column(name, (who.of_row != who.blank).astype(np.int8), texts, self.source.origin)
            for name, who in people.items()
        ]

    def _columns(
        self, rows: Codes, pseudonyms: Sequence[Column], check: Callable[[], None]
    ) -> Iterator[Column]:
        classes = take_in_chunks(self.class_of_row, rows, check)
        by_row = {**self.carried, **{column.name: column for column in pseudonyms}}
        for name in self.source.names:
            check()
            if name in by_row:
                yield by_row[name].take(rows)
            elif name in self.labels:
                yield self.labels[name].take(classes)


def text_order(columns: Sequence[Column], *leading: tuple[Codes, int]) -> Codes:
    parts = [*leading, *((column.text_ranks(), column.distinct) for column in columns)]
    key, _space = combine(parts, len(parts[0][0]), ordered=True)
    return np.argsort(key)
