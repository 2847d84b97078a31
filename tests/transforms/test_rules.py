"""Each transform has a rule in the independent check, which stops an export where it was applied wrongly."""

from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np
import pytest

from tests.anonymize.leaks.test_repairs import staff
from tests.support import accepting, write_file, write_project
from workbench.anonymize.anonymizer import Anonymizer
from workbench.anonymize.export import export
from workbench.anonymize.leaks.repair import with_leaks_prevented
from workbench.anonymize.verify import perturbation_rules, transform_rules
from workbench.core.errors import UnmetError
from workbench.project.file.loading import load_project, read_data
from workbench.transforms import microaggregation, registry, rounding
from workbench.transforms.blanking import Blanking
from workbench.transforms.finest_rounding import RoundingChoice
from workbench.transforms.lowest_of_person import LowestOfPerson
from workbench.transforms.transform import CarriedCells, Transform
from workbench.transforms.withholding import Withholding

pytestmark = pytest.mark.slow

REPAIRED = {
    "band": {"role": "insensitive", "transform": {"withhold": "proxy"}},
    "pay": {"role": "insensitive", "transform": {"round": "auto"}},
    "team": {"role": "insensitive", "transform": {"blank": "identifiers"}},
    "weight": {"role": "insensitive", "transform": {"average": "mean"}},
}


def result_of(project):
    settings = load_project(project)
    return Anonymizer(read_data(settings, project)).release(settings)


def rounds_down(monkeypatch):
    monkeypatch.setattr(rounding, "bins_of", lambda numbers, step: np.floor(numbers / float(step)))


def rounds_too_finely(monkeypatch):
    monkeypatch.setattr(
        rounding, "finest_rounding", lambda *_, **__: RoundingChoice(Decimal(100), None, None)
    )


def withholds_nothing(monkeypatch):
    monkeypatch.setattr(Withholding, "on_cells", lambda _self, cells, *_: cells)


def withholds_single_rows(monkeypatch):
    monkeypatch.setattr(Withholding, "on_cells", lambda _self, cells, *_: cells.blanked(np.arange(120) > 0))


def blanks_nothing(monkeypatch):
    monkeypatch.setattr(Blanking, "on_source", lambda _self, column, _identifying: column)


def averages_wrongly(monkeypatch):
    monkeypatch.setitem(microaggregation._FIGURES, microaggregation.Aggregate.MEAN, microaggregation._median)


@pytest.mark.parametrize(
    ("sabotage", "column"),
    [
        (rounds_down, "pay"),
        (rounds_too_finely, "pay"),
        (withholds_nothing, "band"),
        (withholds_single_rows, "band"),
        (blanks_nothing, "team"),
        (averages_wrongly, "weight"),
    ],
)
def test_a_faulty_transform_is_caught_even_if_the_leak_check_is_blind(
    sabotage, column, tmp_path, monkeypatch
):
    project, data = staff(tmp_path, REPAIRED), tmp_path / "data.csv"
    write_file(data, data.read_text().replace(",A,", ",ada@example.org,", 1))
    export(result_of(project), tmp_path / "sound.csv")
    sabotage(monkeypatch)
    with pytest.raises(UnmetError, match=f'independent check.* in "{column}"'):
        export(replace(result_of(project), checked_leaks=()), tmp_path / "out.csv")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("role", ["quasi", "insensitive"])
def test_a_value_that_is_not_the_person_s_lowest_is_caught(role, tmp_path, monkeypatch):
    rows = [["who", "q", "age"], *([f"p{row // 2}", "a", 30 + row % 2] for row in range(24))]
    columns = {
        "who": "identifier",
        "q": "quasi",
        "age": {"role": role, "transform": {"per_person": "lowest"}},
    }
    project = write_project(tmp_path, rows, columns, k=3)
    write_file(project, project.read_text().replace("[data]\n", '[data]\nperson = "who"\n'))
    export(result_of(project), tmp_path / "sound.csv")
    monkeypatch.setattr(LowestOfPerson, "on_people", lambda _self, column, *_: column)
    with pytest.raises(UnmetError, match="independent check"):
        export(replace(result_of(project), checked_leaks=()), tmp_path / "out.csv")


def test_every_transform_has_a_rule_and_one_with_none_stops_the_export(tmp_path, monkeypatch):
    found = {**vars(transform_rules), **vars(perturbation_rules)}
    rules = {name for name in found if name.endswith("Rule") and not name.startswith(("_", "Transform"))}
    assert rules == {f"{kind.__name__}Rule" for kind in registry.TRANSFORMS}

    @dataclass(frozen=True)
    class Novel(Transform):
        keys = ("novel",)

    monkeypatch.setattr(registry, "TRANSFORMS", (*registry.TRANSFORMS, Novel))
    result = result_of(accepting(staff(tmp_path), ("proxy", "band"), ("unique_values", "pay")))
    with pytest.raises(UnmetError, match="cannot measure novel"):
        export(
            replace(result, settings=result.settings.with_transform("team", Novel())), tmp_path / "out.csv"
        )


def test_a_field_that_the_rule_does_not_take_stops_the_export(tmp_path, monkeypatch):
    monkeypatch.setattr(transform_rules.CarriedAverageRule, "__init__", lambda _self, _inputs: None)
    with pytest.raises(UnmetError, match="cannot measure average"):
        export(result_of(staff(tmp_path, REPAIRED)), tmp_path / "out.csv")


def test_a_perturbed_column_is_not_rounded_and_has_no_unique_values_leak(tmp_path, monkeypatch):
    @dataclass(frozen=True)
    class Rotation(Transform):
        keys, truthful, perturbs = ("rotate",), False, True

        def on_cells(self, cells, facts, rows):
            return CarriedCells(np.roll(cells.codes, 1), cells.texts)

    monkeypatch.setattr(registry, "TRANSFORMS", (Rotation, *registry.TRANSFORMS))
    before = result_of(staff(tmp_path, {"band": {}}))
    assert [leak.kind for leak in before.leaks] == ["unique_values"]
    anonymizer, settings = Anonymizer(before.source), before.settings.with_transform("pay", Rotation())
    assert with_leaks_prevented(anonymizer, settings)[0].column("pay").transforms == (Rotation(),)
    result = anonymizer.release(settings.with_transform("pay", rounding.AutoRounding()))
    assert (result.leaks, result.transforms["pay"]) == ((), (Rotation(),))
