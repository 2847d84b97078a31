"""Known shares of copies, and tables that copy nobody."""

import numpy as np
import pandas as pd
import pytest

import workbench
from tests.auditing.synthetic.generators import independent, jittered, people, thirds, with_copies
from tests.dp.synthetic_studies import adult_with_domains, patients, ward_project, with_budget
from tests.support import write_project
from workbench.auditing.synthetic import copies

ORIGINAL, HOLDOUT, FRESH = thirds(people(4500))
slow = pytest.mark.slow


def audited(table, original=ORIGINAL, **keywords):
    return workbench.audit(table, original=original, **keywords).summary()


def alarms(summary):
    return {f["name"] for f in summary["findings"] if f["grade"] in ("exposed", "identified")}


def real_table(name, request):
    if name == "made-up":
        return people(6000)
    path = request.getfixturevalue("shared") / "data" / name
    return pd.read_csv(path, sep=None, engine="python").drop(columns="id", errors="ignore")


@slow
@pytest.mark.parametrize(("faithful", "held"), [(True, True), (False, False)])
@pytest.mark.parametrize("name", ["made-up", "stroke.csv", "adult/adult.csv"])
def test_shares_of_0_5_and_20_percent_are_told_apart(name, faithful, held, request):
    original, holdout, fresh = thirds(real_table(name, request))
    honest = fresh if faithful else independent(original)
    none, few, many = found = [
        audited(with_copies(honest, original, share), original, holdout=holdout if held else None)
        for share in (0, 0.05, 0.2)
    ]
    assert [each["copied_share"] for each in found] == pytest.approx([0, 0.05, 0.2], abs=0.025)
    assert none["copied_share_interval"][1] < few["copied_share"] < many["copied_share_interval"][0]
    assert [each["passes"] for each in found] == [True, False, False]
    assert not alarms(none) and "copies" in alarms(few) & alarms(many)


@slow
def test_a_fifth_of_copies_under_heavy_noise_still_fails(request):
    original, _holdout, _fresh = thirds(real_table("adult/adult.csv", request))
    assert not audited(with_copies(independent(original), original, 0.2, 0.25), original)["passes"]


def test_each_attack_gains_from_copies_and_nothing_from_the_population():
    honest, copied = (audited(table, holdout=HOLDOUT) for table in (FRESH, with_copies(FRESH, ORIGINAL, 0.5)))
    assert not alarms(honest) and honest["passes"] and "k" not in honest
    for threat in ("singling_out", "linkability", "inference"):
        figures = copied[threat]
        assert figures["risk"] == pytest.approx(
            (figures["rate"] - figures["chance"]) / (1 - figures["chance"])
        )
        assert 0.05 < figures["interval"][0] < figures["risk"] < figures["interval"][1] < 0.6
        assert f"synthetic_{threat}" in alarms(copied) and honest[threat]["risk"] < 0.05


@slow
def test_a_whole_copy_is_found_however_it_is_written(tmp_path):
    copy = ORIGINAL.sample(frac=1, random_state=1).iloc[:, ::-1].rename(columns=str.upper)
    copy = copy.assign(AGE=copy["AGE"].astype(float), JOB=copy["JOB"].str.lower())
    copy.to_csv(path := tmp_path / "copy.csv", sep=";", decimal=",", na_rep="N/A", index=False)
    found = audited(path)
    assert (found["exact_copies"], found["copied_share"]) == (len(ORIGINAL), 1)


@slow
def test_a_changed_cell_does_not_hide_a_copy():
    changed = ORIGINAL[:300].assign(region=FRESH["region"][:300])
    assert audited(pd.concat([changed, FRESH[300:]]))["copied_share"] == pytest.approx(0.2, abs=0.04)


@slow
def test_three_exact_copies_fail_a_table_even_if_only_a_sample_is_searched(monkeypatch):
    monkeypatch.setattr(copies, "_MOST_COMPARISONS", 0)
    monkeypatch.setattr(copies, "_SMALLEST_SAMPLE", 500)
    found = audited(pd.concat([FRESH, ORIGINAL[:3]], ignore_index=True))
    assert (found["exact_copies"], found["passes"], found["findings"][0]["rows"]) == (3, False, 3)
    assert any("500 rows drawn at random" in notice for notice in found["notices"])


@slow
@pytest.mark.parametrize("keyed", [True, False])
def test_a_person_s_repeated_rows_do_not_hide_copies(keyed):
    original = pd.concat([ORIGINAL.assign(patient_id=np.arange(len(ORIGINAL)))] * 3, ignore_index=True)
    original = original if keyed else original.drop(columns="patient_id")
    assert audited(with_copies(FRESH, ORIGINAL, 0.2), original)["copied_share"] == pytest.approx(
        0.2, abs=0.04
    )


def test_where_everybody_has_twins_the_share_is_unknown():
    found = audited(FRESH[["sex", "job"]], ORIGINAL[["sex", "job"]])
    assert (found["copied_share"], found["copied_share_interval"]) == (0, [0, 1]) and not alarms(found)
    assert any("could not be told from chance" in finding["sentence"] for finding in found["findings"])


@slow
@pytest.mark.parametrize("seed", range(6))
def test_guesses_that_rest_on_the_same_few_rows_raise_no_alarm(seed):
    original, _holdout, fresh = thirds(people(9000)[["sex", "region", "diagnosis"]], seed)
    assert not alarms(audited(fresh, original))


@slow
def test_a_generator_that_repeats_itself_links_nobody():
    assert not alarms(audited(FRESH.iloc[[0, 1] * 500]))


@slow
def test_faithfulness_is_the_distance_between_tables_of_two_columns():
    names = ["sex", "job", "diagnosis"]
    made = FRESH[names].assign(job=np.where(FRESH["sex"] == "F", "Cook", FRESH["job"]))
    distances = [
        made.value_counts(pair, normalize=True).sub(ORIGINAL.value_counts(pair, normalize=True), fill_value=0)
        for pair in (names[:2], names[1:], names[::2])
    ]
    expected = np.mean([distance.abs().sum() / 2 for distance in distances])
    assert audited(made)["faithfulness"]["mean_distance"] == pytest.approx(expected)
    good, poor = (audited(table)["faithfulness"] for table in (FRESH, independent(ORIGINAL)))
    assert good["mean_distance"] == pytest.approx(good["real_sample"], abs=0.01)
    assert poor["mean_distance"] == pytest.approx(poor["independent_columns"], abs=0.025)
    assert poor["mean_distance"] > good["mean_distance"]


def stroke_project(folder, path):
    table = pd.read_csv(path, dtype=str).drop(columns="id")
    columns = {name: {"role": "quasi", "categories": sorted(set(table[name].dropna()))} for name in table}
    for name, bounds, band in (
        ("age", [0, 100], 5),
        ("avg_glucose_level", [50, 300], 25),
        ("bmi", [10, 60], 5),
    ):
        columns[name] = {"role": "quasi", "bounds": bounds, "band": band}
    return with_budget(write_project(folder, path, columns))


@slow
@pytest.mark.parametrize("name", ["made-up", "stroke.csv", "adult/adult.csv"])
def test_our_own_private_rows_pass(name, cli, tmp_path, request):
    if name == "made-up":
        project, original = ward_project(tmp_path, patients(4000)), tmp_path / "data.csv"
    else:
        original = request.getfixturevalue("shared") / "data" / name
        project = (
            stroke_project(tmp_path, original)
            if "stroke" in name
            else adult_with_domains(tmp_path, original.parent)
        )
    made = tmp_path / "made.csv"
    assert cli("dp", "synthesize", project, "-o", made, "--epsilon", 1, "--delta", 1e-6).code == 0
    done = cli("audit", made, "--original", original, "--k", 5, "--json")
    assert (done.code, done.json["passes"], alarms(done.json)) == (0, True, set())
    assert done.json["copied_share_interval"][0] < 0.02


def test_a_generator_that_rounds_may_meet_a_real_row_of_round_values():
    random, names = np.random.default_rng(0), ["glucose", "bmi", "pressure"]
    real, made = (pd.DataFrame(random.uniform(10, 40, (2000, 3)), columns=names) for _table in range(2))
    real, made = real.round(3), made.round(0)
    real.iloc[0] = made.iloc[0]
    summary = workbench.audit(made, original=real).summary()
    assert (summary["exact_copies"], "copies" in alarms(summary)) == (1, False)


def test_near_copies_of_a_few_outliers_fail_a_table():
    outliers = jittered(ORIGINAL, 0.01).loc[ORIGINAL["glucose"].nlargest(6).index]
    found = audited(pd.concat([outliers, FRESH[6:]], ignore_index=True))
    assert (found["exact_copies"], found["passes"], alarms(found)) == (0, False, {"copies"})
    assert 4 <= found["findings"][0]["rows"] <= 6 and "like nobody else" in found["verdict"]
