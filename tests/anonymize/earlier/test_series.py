"""A series of releases leaves nobody in a group under k, by a count that shares no code with the product."""

import shutil
from random import Random

import pandas as pd
import pytest
import tomlkit

from tests.anonymize.earlier.series import COLUMNS, attempt, leaks, people, project_of, read, release, under_k
from tests.support import accepting
from workbench.anonymize.earlier import holding_back
from workbench.anonymize.leaks import earlier_release

pytestmark = pytest.mark.slow


def test_stroke_by_halves_and_with_leavers(cli, shared, tmp_path):
    whole = read(shared / "data" / "stroke.csv")
    whole[::2].to_csv(tmp_path / "data.csv", index=False)
    project = tmp_path / "study.toml"
    assert cli("init", tmp_path / "data.csv", "-o", project).code == 0
    document = tomlkit.parse(project.read_text("utf-8"))
    document["columns"]["id"]["action"] = "hash"
    project.write_text(tomlkit.dumps(document), "utf-8")
    quasi = [name for name, column in document["columns"].items() if column.get("role") == "quasi"]
    series = [release(cli, project, whole[::2], "first.csv")]

    unguarded = shutil.copytree(tmp_path, tmp_path / "unguarded") / project.name
    assert cli("exports", unguarded, "--not-sent", 1).code == 0
    assert len(under_k([*series, release(cli, unguarded, whole, "second.csv")], quasi)) > 20

    series.append(release(cli, project, whole, "second.csv"))
    series.append(release(cli, project, whole.drop(whole.index[::100]), "third.csv"))
    assert not under_k(series, quasi)
    assert len(series[1]) > 0.97 * len(whole) and len(series[2]) > 0.9 * len(whole)


@pytest.mark.parametrize("method", ["optimal", "greedy", "subtree", "sibling", "local", "values", "cells"])
def test_people_come_and_go_for_a_year(method, cli, tmp_path):
    everybody, random, project = people(900), Random(method), project_of(tmp_path)
    series = [release(cli, project, everybody[:400], "0.csv", "--method", method)]
    assert cli("fix", project).code == 0
    gone = []
    for quarter, end in enumerate([600, 610, 900], 1):
        gone += random.sample(range(400), 3)
        extract = everybody[:end].drop(gone).sample(frac=1, random_state=quarter)
        series.append(release(cli, project, extract, f"{quarter}.csv", "--method", method))
        assert method == "cells" or len(series[-1]) > len(extract) / 2
    assert not under_k(series)


@pytest.mark.parametrize("seed", range(6))
def test_the_leak_is_found_exactly_where_pandas_finds_it(seed, cli, tmp_path):
    everybody, random = people(700, seed), Random(seed)
    project = project_of(tmp_path, COLUMNS | {"age": COLUMNS["age"] | {"min_level": 1 + seed % 3}})
    first = release(cli, project, everybody[:350], "first.csv")
    extract = everybody[random.choice([0, 2, 120]) : random.choice([353, 700])]
    found = attempt(cli, project, extract, "second.csv")
    second = release(cli, accepting(project, ("earlier_release", None)), extract, "second.csv")
    exposed = under_k([first, second])
    assert leaks(found) == ["earlier_release"] * bool(exposed)
    assert not exposed or f"leaves {len(exposed)} row" in found.json["leaks"][0]["sentence"]


def test_newcomers_wait_until_there_are_k(cli, tmp_path):
    project, old = project_of(tmp_path), people(400)
    new = people(405)[400:].assign(age="41", sex="F")
    first = release(cli, project, old, "first.csv")
    assert cli("fix", project).code == 0
    assert attempt(cli, project, pd.concat([old, new[:4]]), "second.csv").json["held_back"] == 4
    assert read(tmp_path / "second.csv").equals(first)
    assert len(release(cli, project, pd.concat([old, new]), "third.csv")) == len(first) + 5


def test_one_changed_value_is_hidden_among_k(cli, tmp_path):
    project, extract = project_of(tmp_path), people(400)
    first = release(cli, project, extract, "first.csv")
    extract.loc[0, "illness"] = "measles"
    assert leaks(attempt(cli, project, extract, "second.csv")) == ["earlier_release"]
    assert cli("fix", project).code == 0
    second = release(cli, project, extract, "second.csv")
    assert "measles" not in set(second["illness"])
    assert len(first) - len(second) >= 5 and not under_k([first, second])


def test_a_fit_leaves_the_groups_that_were_sent(cli, tmp_path):
    project, everybody = project_of(tmp_path, COLUMNS | {"age": "quasi"}), people(900)
    everybody[:200].to_csv(tmp_path / "data.csv", index=False)
    assert "age" in cli("fit", project, "--json").json["fitted"]
    first = release(cli, project, everybody[:200], "first.csv")
    assert cli("fix", project).code == 0
    everybody.to_csv(tmp_path / "data.csv", index=False)
    again = cli("fit", project, "--json").json
    assert again["fitted"] == [] and 'an earlier export has their groups: "age"' in again["notices"][0]
    assert set(release(cli, project, everybody, "second.csv")["age"]) == set(first["age"])


def test_two_tries_at_one_extract_both_count_later(cli, tmp_path):
    project, everybody = project_of(tmp_path), people(800)
    tries = [release(cli, project, everybody[:300], f"{k}.csv", "--k", k) for k in (8, 14)]
    assert cli("fix", project).code == 0
    later = release(cli, project, everybody[2:], "later.csv")
    assert not any(under_k([each, later]) for each in tries) and len(later) > 700


def test_without_an_identifier_rows_are_found_by_their_values(cli, tmp_path):
    project = project_of(tmp_path, {name: COLUMNS[name] for name in ("age", "sex", "illness")})
    extract = people(401).drop(columns="id")
    first = release(cli, project, extract[:400], "first.csv")
    assert "1 that came" in attempt(cli, project, extract[::-1], "second.csv").json["error"]
    assert cli("fix", project).code == 0
    assert release(cli, project, extract[::-1], "second.csv").equals(first)


def test_the_independent_check_refuses_what_the_engine_lets_through(cli, tmp_path, monkeypatch):
    project, extract = project_of(tmp_path), people(401)
    release(cli, project, extract[:400], "first.csv")
    assert cli("fix", project).code == 0
    monkeypatch.setattr(holding_back.HoldingBack, "apply", lambda _self, *given: given[:2])
    found = earlier_release.small_groups
    monkeypatch.setattr(earlier_release, "small_groups", lambda views, rows, _k: found(views, rows, 1))
    refused = attempt(cli, project, extract, "second.csv")
    assert "Rows in a group under k beside an earlier release" in refused.json["error"]
    assert not (tmp_path / "second.csv").exists()
    assert len(cli("exports", project, "--json").json["exports"]) == 1


def test_the_earlier_groups_are_kept_when_a_label_comes_to_name_one_more_value(cli, tmp_path):
    towns = ["Brest"] * 42 + ["Caen"] * 6 + ["Lyon"] * 14 + ["Nice"] * 14 + ["Dinan"] * 8
    everybody = people(len(towns)).assign(town=towns)[["id", "town", "illness"]]
    groups = {"role": "quasi", "hierarchy": {"groups": [[["Brest", "Dinan"], ["Caen", "Lyon", "Nice"]]]}}
    project = project_of(tmp_path, {"id": COLUMNS["id"], "town": groups}, max_suppression_percent=0)
    first = release(cli, project, everybody[:-6], "first.csv")
    assert cli("fix", project).code == 0
    second = release(cli, project, everybody, "second.csv")
    assert "{Brest} or other" in set(first["town"])
    assert set(second["town"]) == {"{Brest, Dinan}", "{Caen, Lyon, Nice}"} and len(second) == len(towns)
