"""Setting an exported file beside its source, for the oracle."""

import pandas as pd

from tests.anonymize.leaks.oracle import find_leaks
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.anonymize.keyed_columns import as_exported
from workbench.data.sources.dataframe import to_frame
from workbench.data.values.notation import ValueType
from workbench.privacy.roles import Role
from workbench.project.file.loading import load_project, read_data
from workbench.project.overrides import apply_overrides
from workbench.project.suggestions.table_settings import profile_table


def leaks_left(project, *, codes=(), left_out=(), **overrides):
    """Exports the project, and gives the leaks that the oracle finds in the file."""
    settings = apply_overrides(load_project(project), overrides)
    table, out = read_data(settings, project), project.with_name("judged.csv")
    result = Anonymizer(table).release(settings)
    export(result, out, project)
    released = pd.read_csv(out, dtype=str, keep_default_na=False)
    return leaks_in(released, as_exported(result, project), codes=codes, left_out=left_out)


def unaccepted_leaks(released, result, codes=(), of_project=()):
    """By its definition, `unique_values` spares perturbed values and days since the first event."""
    settings = result.settings
    accepted = [leak for leak in (*result.leaks, *of_project) if leak.accepted]
    allowed = {
        (leak.kind, name) for leak in accepted for name in ([leak.column] if leak.column else released)
    }
    allowed |= {
        ("unique_values", name)
        for name in released
        if settings.counts_days(name) or any(each.perturbs for each in settings.transforms(name))
    }
    stated = [name for name in released if settings.column(name).reading.type is ValueType.TEXT]
    return leaks_in(released, result, codes=(*codes, *stated)) - allowed


def leaks_in(released, result, *, codes=(), left_out=()):
    """`released` is the file of `result`, as text."""
    table, settings = result.source, result.settings
    # The export has checked that these are the rows behind the written ones.
    ours, rows = result.table_with_rows()
    if result.pseudonymised:
        # A file is in the order of its pseudonyms too, which a result does not have.
        shown = list(released.columns.difference(list(result.pseudonymised)))
        released, rows = released.sort_values(shown), rows[to_frame(ours).sort_values(shown).index]
    released = released.set_axis(rows)
    # A quasi-identifier that did not fit still counts. A column of which nothing is known never was one.
    unfitted = [name for name, column in settings.columns.items() if column.did_not_fit]
    profiles = profile_table(table) if unfitted else ()
    unfitted = [p.name for p in profiles if p.name in unfitted and p.role is Role.QUASI and not p.guessed]
    return find_leaks(
        to_frame(table),
        released,
        quasi=settings.columns_with_role(Role.QUASI, table.names),
        sensitive=settings.columns_with_role(Role.SENSITIVE, table.names),
        left_out=list(dict.fromkeys([*left_out, *unfitted])),
        pseudonyms=result.pseudonymised,
        codes=codes,
        person=settings.person,
        k=settings.privacy.k,
    )
