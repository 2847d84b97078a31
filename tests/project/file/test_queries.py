"""The list of queries that a project keeps."""

import shutil
from pathlib import Path

import pytest

from tests.support import CLINIC, write_file
from workbench.core.errors import InputError
from workbench.project.file.loading import load_project
from workbench.project.file.saving import save_project
from workbench.project.settings.query import NoiseKind, PlannedQuery, Query, RowFilter, Statistic

ADULT_WOMEN = RowFilter("sex", ("F",)), RowFilter("age", (), 18, 65.5)
LISTED = (
    PlannedQuery(Query(Statistic.COUNT, where=ADULT_WOMEN), noise=NoiseKind.LAPLACE),
    PlannedQuery(Query(Statistic.MEAN, "age", group_by="sex"), 2),
    PlannedQuery(Query(Statistic.HISTOGRAM, "illness", (RowFilter("sex", ("F", "M")),), thresholded=True)),
)


@pytest.fixture
def project(tmp_path):
    write_file(tmp_path / "data.csv", CLINIC)
    return Path(shutil.copy(Path(__file__).with_name("format-1-queries.toml"), tmp_path))


def test_the_frozen_list_keeps_its_meaning_and_its_wording(project):
    settings, written = load_project(project), project.read_text().partition("[[dp.query]]")[2]
    assert settings.statistics.queries == LISTED
    save_project(settings, project, project)
    assert written in project.read_text()


def test_a_changed_list_is_read_back_whatever_its_names_and_values_hold(project):
    odd = PlannedQuery(Query(Statistic.COUNT, where=(RowFilter("a>=b", ("x|y", ' "z" ')),)))
    project.write_text(f"# mine\n{project.read_text()}")
    for listed in ((*LISTED[::-1], odd), (), (odd,)):
        assert not save_project(load_project(project).with_statistics(queries=listed), project, project)
        assert load_project(project).statistics.queries == listed


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("low = 18", 'low = "a"', "numbers low and high"), ("weight = 2", "wait = 2", "not a known key")],
)
def test_a_wrong_query_is_refused_with_its_place(project, old, new, words):
    project.write_text(project.read_text().replace(old, new))
    with pytest.raises(InputError, match=f"dp.query.*{words}"):
        load_project(project)


def test_the_commands_price_and_publish_the_list_and_leave_it_in_the_project(project, cli):
    answers = cli("dp", "plan", project, "--epsilon", 1, "--delta", 1e-6, "--json").json["answers"]
    assert [answer["epsilon"] for answer in answers] == [0.25, 0.5, 0.25]
    assert load_project(project).statistics.queries == LISTED
    assert 'Mean of "age"' in cli("simulate", project, "--view", "composition", "--epsilon", 1).out
    save_project(load_project(project).with_statistics(queries=()), project, project)
    assert "lists no query" in cli("dp", "plan", project, "--epsilon", 0.1).err
