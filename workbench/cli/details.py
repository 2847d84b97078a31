"""The window's views of a release, for `anonymize --details`."""

from typing import Any

from workbench.cli.output import print_table
from workbench.release.class_list import sensitive_values, weakest_first
from workbench.release.comparison import Comparison
from workbench.release.outcome import Outcome
from workbench.translation import _, listing, number, number_rounded_up

_CLASSES_LISTED = 10
_VALUES_LISTED = 5


def details_json(outcome: Outcome, comparison: Comparison) -> dict[str, Any]:
    bands = zip(comparison.band_starts, comparison.rows_before, comparison.rows_after or (), strict=True)
    steps = zip(comparison.exposures_before, comparison.exposures_after or (), strict=True)
    figures = outcome.figures
    return {
        "class_sizes": [
            {"smallest": start, "rows_before": was, "rows_after": now} for start, was, now in bands
        ],
        "uniqueness": [
            {"column": was.column, "uniques_before": was.uniques, "uniques_after": now.uniques}
            for was, now in steps
        ],
        "weakest_classes": [
            {
                "labels": {name: column.text(index) for name, column in outcome.labels.items()},
                "size": int(figures.sizes[index]),
                "l": int(figures.l_by_class()[index]) if figures.sensitive else None,
                "t": float(figures.t_by_class()[index]) if figures.sensitive else None,
                "values": {
                    name: dict(sensitive_values(outcome, name, index, _VALUES_LISTED))
                    for name in figures.sensitive
                },
            }
            for index in weakest_first(outcome)[:_CLASSES_LISTED].tolist()
        ],
    }


def print_details(outcome: Outcome, comparison: Comparison) -> None:
    details = details_json(outcome, comparison)
    print_table(
        (_("Class size from"), _("Rows before"), _("Rows after")),
        ([number(figure) for figure in band.values()] for band in details["class_sizes"]),
    )
    print_table(
        (_("Knowing also"), _("Unique rows before"), _("Unique rows after")),
        (
            (s["column"], number(s["uniques_before"]), number(s["uniques_after"]))
            for s in details["uniqueness"]
        ),
    )
    print_table(
        (_("Weakest classes"), _("Size"), "ℓ", "t", *outcome.figures.sensitive),
        (
            (
                " | ".join(entry["labels"].values()),
                number(entry["size"]),
                "" if entry["l"] is None else number(entry["l"]),
                "" if entry["t"] is None else number_rounded_up(entry["t"]),
                *(listing(f"{v} × {n}" for v, n in values.items()) for values in entry["values"].values()),
            )
            for entry in details["weakest_classes"]
        ),
    )
