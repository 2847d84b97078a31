"""The leak of text that gives a hidden column back, its repair, and the audit of what is then exported."""

import random

import pandas as pd
import pytest

import workbench
from tests.support import write_project
from tests.text.notes import REDACTED, TRADES, hidden_jobs, note, rows_of, workers
from workbench.project.file.loading import load_project

HIDDEN = {"role": "quasi", "min_level": 1}


def leaks_of(folder, cells, columns):
    project = write_project(folder, rows_of(cells), {**columns, "notes": REDACTED}, k=5)
    return [each["leak"] for each in workbench.open_project(project).anonymize().summary()["leaks"]]


def repaired(cli, project):
    out = project.with_name("out.csv")
    assert cli("anonymize", project, "-o", out).code == 1 and not out.exists()
    assert [each["leak"] for each in cli("fix", project, "--json").json["repairs"]] == ["telling_text"]
    assert cli("anonymize", project, "-o", out).code == 0
    return load_project(project), pd.read_csv(out)


def test_the_repair_masks_the_telling_words_and_no_others(cli, tmp_path):
    settings, written = repaired(cli, hidden_jobs(tmp_path))
    assert settings.redaction("notes").mask == set(TRADES.values())
    assert written["notes"].str.fullmatch(r"[a-z ]+ \[WORD\]").all()


def test_where_the_rest_of_a_sentence_tells_the_sentence_goes(cli, tmp_path):
    around = {"baker": "up at", "nurse": "on her", "pilot": "over", "farmer": "out in"}
    draw, cells = random.Random(0), workers()
    cells["notes"] = [f"{note(draw)}. {around[job]} {TRADES[job]}." for job in cells["job"]]
    project = write_project(tmp_path, rows_of(cells), {"sex": "quasi", "job": HIDDEN, "notes": REDACTED}, k=5)
    assert repaired(cli, project)[1]["notes"].str.fullmatch(r"[a-z ]+\. \[SENTENCE\]\.").all()


def test_text_that_masking_cannot_mend_is_left_out(cli, tmp_path):
    grammar = dict(zip(TRADES, ("because", "between during", "while", "until"), strict=True))
    settings, written = repaired(cli, hidden_jobs(tmp_path, word=grammar.get))
    assert settings.column("notes").dropped_for == "telling_text" and "notes" not in written


def test_text_that_only_repeats_a_released_column_is_no_leak(tmp_path):
    draw, cells = random.Random(0), workers(300)
    cells["hurt"] = [
        TRADES[job if draw.random() < 0.6 else draw.choice(list(TRADES))] for job in cells["job"]
    ]
    cells["notes"] = [note(draw, each) for each in cells["hurt"]]
    assert leaks_of(tmp_path, cells, {"sex": "quasi", "job": HIDDEN, "hurt": "insensitive"}) == []
    assert leaks_of(tmp_path, cells, {"sex": "quasi", "job": HIDDEN}) == ["telling_text"]


@pytest.mark.parametrize("seed", range(3))
def test_a_faint_hint_is_no_leak(tmp_path, seed):
    draw = random.Random(seed)
    cells = workers(400, seed, lambda job: TRADES[job if draw.random() < 0.05 else draw.choice(list(TRADES))])
    assert leaks_of(tmp_path, cells, {"sex": "quasi", "job": HIDDEN}) == []


def test_a_word_that_gives_a_few_people_away_is_a_leak(tmp_path):
    cells = workers(400, word=lambda _job: "")
    cells["job"][:16], cells["notes"][:16] = (
        ["priest"] * 16,
        [f"{each} sermon" for each in cells["notes"][:16]],
    )
    assert leaks_of(tmp_path, cells, {"sex": "quasi", "job": HIDDEN}) == ["telling_text"]


@pytest.mark.parametrize("sex", [{"sex": HIDDEN}, {}])
def test_words_of_sex_are_masked_where_the_sex_is_hidden_in_however_few_rows(cli, tmp_path, sex):
    cells = {"q": ["a"] * 10, "sex": list("FM" * 5), "notes": ["she is well", "he is well"] * 5}
    assert leaks_of(tmp_path, cells, {"q": "quasi", "sex": "quasi"}) == []
    project = write_project(tmp_path, rows_of(cells), {"q": "quasi", **sex, "notes": REDACTED}, k=5)
    assert set(repaired(cli, project)[1]["notes"]) == {"[WORD] is well"}


@pytest.mark.parametrize(
    "left", ["", "write to ada@example.org", "seen by Dr Quillon", "saw Vandrel today", "back on 3 May 2021"]
)
def test_an_audit_passes_redacted_text_and_finds_what_was_left_in_it(left):
    cells = workers(word=lambda _job: "with Dr [NAME] on [DATE 2024-06-30], the [JOB]")
    cells["notes"][7] += f" {left}"
    summary = workbench.audit(pd.DataFrame(cells), quasi=["sex", "job"]).summary()
    assert [(each["leak"], each["rows"]) for each in summary["leaks"]] == [("identifier", 1)] * bool(left)
    assert {each["rows"] for each in summary["identifiers_found"]} == ({1} if left else set())


def test_a_rare_word_in_redacted_text_is_no_leak_but_is_found():
    cells = workers(word=lambda _job: "with [NAME]")
    cells["notes"][7] += " and vandrel"
    summary = workbench.audit(pd.DataFrame(cells), quasi=["sex", "job"]).summary()
    assert not summary["leaks"]
    assert summary["identifiers_found"] == [{"column": "notes", "kind": "free_text", "rows": 1}]
