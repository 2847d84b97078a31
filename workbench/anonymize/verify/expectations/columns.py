"""The input's columns for the independent check: tables from value to label, and each transform's rule.

The reading of values and the hierarchies' rules are shared with the engine. The transforms are not.
"""

import inspect
from dataclasses import fields, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.anonymize.result import AnonymizationResult
from workbench.anonymize.verify import expected_release, perturbation_rules, transform_rules
from workbench.anonymize.verify.cells import CodedColumn
from workbench.anonymize.verify.expected_release import InputColumn, InputNumbers, RuleInputs, TransformRule
from workbench.anonymize.verify.top_bottom_coding import coded, tail_members
from workbench.data.grouping import Codes, Flags, Floats
from workbench.data.table import text_array
from workbench.data.values.calendar_days import read_days
from workbench.data.values.identities import identities
from workbench.data.values.notation import DecimalMark, ValueType
from workbench.data.values.quantities import real_values
from workbench.data.values.typed_column import TypedColumn
from workbench.data.writers.output_format import OutputFormat
from workbench.hierarchy.hierarchy import HierarchyRule, build_hierarchy
from workbench.hierarchy.intervals import Intervals
from workbench.privacy.roles import Role
from workbench.project.event_days import births_of_rows, days_of_rows, first_event_of_rows
from workbench.project.prepared_columns import PreparedColumns, released_rule
from workbench.project.redacted_columns import counts_released_people, table_values
from workbench.project.settings.columns import ColumnSettings
from workbench.project.settings.settings import Settings
from workbench.text.masks import Mask, column_mask
from workbench.text.usage import everyday_words
from workbench.text.words import fold, listed
from workbench.transforms.microaggregation import Average
from workbench.transforms.neighbour_means import Microaggregation
from workbench.transforms.perturbation import Perturbation
from workbench.transforms.pseudonyms import Pseudonyms
from workbench.transforms.transform import Transform


def quasi_source(prepared: PreparedColumns, settings: Settings, name: str, form: OutputFormat) -> InputColumn:
    typed, chosen = prepared.column(settings, name), settings.column(name)
    numbers = typed.quantities(ValueType.NUMBER) if chosen.top_bottom or chosen.aggregate else ()
    chosen = replace(chosen, hierarchy=released_rule(prepared, settings, typed))
    labels = [form.stored(level) for level in labels_by_level(typed, chosen)]
    bottom, top = chosen.top_bottom.bottom, chosen.top_bottom.top
    return InputColumn(
        typed.codes, form.stored(typed.dictionary), labels, typed.ordered, numbers, bottom, top
    )


def carried_source(
    prepared: PreparedColumns, settings: Settings, name: str, *, tree: bool
) -> tuple[InputColumn, Codes]:
    """A carried column before any transform, and the input's code of each of its values.

    With `tree`, it has the groups of the column's hierarchy.
    """
    column, chosen = prepared.source(settings, name), settings.column(name)
    measured = bool(chosen.top_bottom) or settings.is_averaged(name) or settings.is_rescaled(name)
    if chosen.role is Role.INSENSITIVE and not measured:
        return InputColumn(column.codes, column.dictionary, [column.dictionary]), np.arange(column.distinct)
    typed = prepared.column(settings, name)
    position = column.by_value(typed.codes, len(typed.present))
    order = np.argsort(position, kind="stable")
    present = position.take(order) < len(typed.present)
    values = pc.if_else(present, column.dictionary.take(order), pa.scalar("", pa.large_string()))
    quantities = typed.quantities(ValueType.NUMBER) if measured else []
    numbers = [quantities[code] for code in position.take(order)[present].tolist()] if measured else []
    of_row, ends = np.argsort(order).take(column.codes), (chosen.top_bottom.bottom, chosen.top_bottom.top)
    source = InputColumn(of_row, values, [values], typed.ordered, numbers, *ends)
    if chosen.role is Role.INSENSITIVE:
        return source, order
    counted = prepared.counted_column(settings, name)
    ranks, count = column.by_value(counted.codes, len(counted.present)).take(order), len(counted.present)
    levels = build_hierarchy(counted, chosen.hierarchy).levels[:-1] if tree else ()
    groups = [level.codes[:count] for level in levels]
    ranks = np.where(ranks < count, ranks, -1)
    return replace(source, ordered=counted.ordered, ranks=ranks, groups=groups), order


def labels_by_level(column: TypedColumn, chosen: ColumnSettings) -> list[pa.Array]:
    labels = [level.dictionary.take(level.codes) for level in build_hierarchy(column, _rule(chosen)).levels]
    if not (coding := chosen.top_bottom):
        return labels
    numbers = column.quantities(ValueType.NUMBER)
    return coded(labels, tail_members(numbers, column.distinct, coding.bottom, coding.top))


def _rule(chosen: ColumnSettings) -> HierarchyRule:
    """The column's hierarchy rule, with its intervals ending where top or bottom coding begins."""
    rule = chosen.hierarchy
    if not isinstance(rule, Intervals):
        return rule
    bottoms = [end for end in (rule.bottom, chosen.top_bottom.bottom) if end is not None]
    tops = [end for end in (rule.top, chosen.top_bottom.top) if end is not None]
    if bottoms and tops and max(bottoms) >= min(tops):
        return rule
    return replace(rule, bottom=max(bottoms, default=None), top=min(tops, default=None))


def rules_for(
    name: str,
    prepared: PreparedColumns,
    result: AnonymizationResult,
    form: OutputFormat,
    source: InputColumn | None,
    order: Codes | None = None,
) -> list[TransformRule]:
    """`prepared` must be new, so that no fact comes from the engine's cache.

    `order` has the input's code of each of a carried `source`'s values.
    """
    settings, original = result.settings, prepared.table.column(name)
    # An identifier that got into the file with no transform at all is held to the rule for pseudonyms.
    transforms = settings.transforms(name) or ([Pseudonyms()] if source is None else [])

    def identifying() -> pa.Array:
        texts = (match.texts for match in prepared.direct_matches(settings, name))
        return form.stored(pa.concat_arrays([text_array([]), *texts]))

    def numbers() -> InputNumbers | None:
        if order is None or (found := prepared.quantities(settings, name)) is None:
            return None
        comma, dates = found.notations[0].variant is DecimalMark.COMMA, found.type is ValueType.DATE
        return InputNumbers(found.numbers.take(order), "{}".join(found.units), comma, dates)

    def missing_quantities() -> pa.Array | None:
        found = prepared.quantities(settings, name)
        if found is None or not prepared.holds_quantities(settings, name):
            return None
        return form.stored(
            pa.concat_arrays([found.column.dictionary.filter(~found.present), text_array([""])])
        )

    def event_dates() -> expected_release.EventDates:
        days = partial(days_of_rows, prepared.table, settings)
        counted = [days(each) for each in settings.counting_days(prepared.table.names)]
        read = read_days(original, settings.column(name).reading)[1].days
        first = None if settings.first_event is None else days(settings.first_event)
        return expected_release.EventDates(
            days(name), counted, first, births_of_rows(prepared.table, settings), read
        )

    def hierarchy() -> list[pa.Array]:
        tree = prepared.carried_hierarchy(settings, name)
        values = prepared.source(settings, name).by_value(tree.column.codes, tree.column.distinct - 1)
        values = values if order is None else values.take(order)
        known, blank = values < len(tree.column.present), pa.scalar("", pa.large_string())
        return [pc.if_else(known, lv.dictionary.take(lv.codes.take(values)), blank) for lv in tree.levels]

    def grouped_with(together: str) -> dict[int, Flags]:
        found = {}
        for position, other in enumerate(n for n in prepared.table.names if settings.column(n).released):
            chosen = settings.column(other)
            means = chosen.transform(Microaggregation) if chosen.carried and other != name else None
            if means and means.together == together and (read := prepared.quantities(settings, other)):
                found[position] = ~np.isnan(read.numbers).take(read.column.codes)
        return found

    def real() -> Flags:
        assert order is not None
        return real_values(prepared.source(settings, name), settings.column(name).reading).take(order)

    def numbers_read_and_claimed() -> list[Floats]:
        if (found := prepared.quantities_in(original, settings.column(name).reading)) is None:
            raise expected_release.unmeasurable("per_person")
        claimed = prepared.source(settings, name)
        position = pc.index_in(claimed.dictionary, original.dictionary).fill_null(-1).to_numpy()
        numbers = np.append(found.numbers, np.nan)
        return [numbers.take(original.codes), numbers.take(position).take(claimed.codes)]

    inputs = RuleInputs(
        source,
        any(isinstance(transform, Average) for transform in transforms),
        lambda: (
            form.stored(original.dictionary),
            identities(original, settings.column(name).reading).of_row,
        ),
        identifying,
        numbers,
        missing_quantities,
        lambda: [(found.exact_part_of_row(), found.part_of_row) for found in result.proxies.get(name, ())],
        lambda kind: [_fields(each) for each in result.transforms[name] if type(each).__name__ == kind],
        event_dates=event_dates,
        offsets_seen=prepared.memo.reuse("offsets seen", None, dict),
        hierarchy=hierarchy,
        grouped_with=grouped_with,
        real_values=real,
        numbers_read_and_claimed=numbers_read_and_claimed,
        text=partial(_input_text, prepared, settings, name),
    )
    return [_transform_rule(transform, inputs) for transform in transforms]


def _input_text(prepared: PreparedColumns, settings: Settings, name: str) -> expected_release.InputText:
    table, values = prepared.table, table_values(prepared, settings)
    first = np.full(table.rows, np.nan)
    if settings.first_event or settings.counting_days(table.names):
        first = first_event_of_rows(table, settings, prepared.people(settings))
    return expected_release.InputText(
        CodedColumn(table.column(name).codes, table.column(name).dictionary),
        [CodedColumn(each.codes, each.dictionary) for each in values.names],
        [CodedColumn(each.codes, each.dictionary) for each in values.other_identifiers],
        [CodedColumn(each.codes, each.dictionary) for each in values.quasi_identifiers],
        values.has_age,
        counts_released_people(settings, name),
        first,
        [*Mask, *(column_mask(each.name) for each in values.quasi_identifiers)],
        fold,
        listed("grammar"),
        listed("units"),
        everyday_words(),
    )


def _transform_rule(transform: Transform, inputs: RuleInputs) -> TransformRule:
    """Refuses the export if the transform has no rule, or has a field that its rule does not take."""
    try:
        module = perturbation_rules if isinstance(transform, Perturbation) else transform_rules
        rule: type[TransformRule] = getattr(module, f"{type(transform).__name__}Rule")
        inspect.signature(rule).bind(inputs, **_fields(transform))
    except (AttributeError, TypeError):
        raise expected_release.unmeasurable(transform.keys[0]) from None
    return rule(inputs, **_fields(transform))


def _fields(transform: Any) -> dict[str, Any]:
    """A field with `compare=False` is the engine's own working, which the verifier must not rely on."""
    return {field.name: getattr(transform, field.name) for field in fields(transform) if field.compare}
