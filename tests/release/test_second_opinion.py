"""pycanon and the pandas fallback both measure what the definitions say."""

from contextlib import suppress
from random import Random

import pandas as pd
import pytest

import workbench
from tests import brute_force
from tests.random_studies import random_privacy, random_study
from tests.support import read_rows
from workbench.errors import UnmetError
from workbench.release import second_opinion
from workbench.release.second_opinion import measure_k, measure_l, measure_t


@pytest.mark.parametrize("checker", ["pycanon", "pandas"])
def test_the_figures_are_those_of_the_definitions(checker, monkeypatch):
    if checker == "pandas":
        for limit in ("_MOST_CLASSES_FOR_K", "_MOST_CLASSES_FOR_L", "_MOST_CLASS_VALUE_PAIRS"):
            monkeypatch.setattr(second_opinion, limit, 0)
        monkeypatch.setattr(second_opinion, "_CELLS_AT_ONCE", 12)
    speakers = []
    for seed in range(60):
        study = random_study(Random(seed), quasi=(1, 2), rows=(5, 90), sensitive=(1, 1))
        frame, quasi = pd.DataFrame(study.rows), list(study.hierarchies)
        order = sorted(brute_force.present(study.rows, "s0"), key=float) if study.sensitive["s0"] else None
        measured = {
            "k": measure_k(frame, quasi),
            "l": measure_l(frame, quasi, "s0"),
            "t": measure_t(frame, quasi, "s0", order),
        }
        for name, expected in brute_force.figures(study.rows, quasi, study.sensitive).items():
            assert measured[name][0] == pytest.approx(float(expected), abs=1e-10), (seed, name)
        speakers.append({speaker for _figure, speaker in measured.values()})
    assert speakers.count({checker}) >= 20


def test_a_sound_release_is_never_stopped(tmp_path):
    exported = 0
    for seed in range(50):
        random, release = Random(seed), None
        study = random_study(random, sensitive=(1, 2))
        with suppress(UnmetError):
            release = workbench.open_project(study.write(tmp_path)).anonymize(**random_privacy(random, study))
        if release:
            release.export(tmp_path / "out.csv")
            assert read_rows(tmp_path / "out.csv")[1:] == release.to_frame().to_numpy().tolist()
            exported += 1
    assert exported >= 30
