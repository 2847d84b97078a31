"""Guessing columns from free text: in an audit, in a release, and with the models."""

import random

import numpy as np
import pandas as pd
import pytest
import tomlkit

import workbench
from tests.auditing.examining import audit_input_of, examined
from tests.support import write_file, write_project
from tests.text.notes import REDACTED, TRADES, hidden_jobs, note, rows_of, workers
from workbench.auditing.inference.free_text import free_text
from workbench.core.errors import UnmetError
from workbench.core.tasks import NEVER, Cancelled, TaskContext
from workbench.pii.grades import Grade
from workbench.text.inference.cross_validation import FOLDS, cross_validate, folds_of
from workbench.text.inference.targets import Target
from workbench.text.inference.vocabulary import Vocabulary


def finding_of(columns, quasi=("sex", "job"), sensitive=(), **settings):
    audit_input = audit_input_of(columns, quasi=quasi, sensitive=sensitive, **settings)
    return examined(free_text, audit_input).get("text_inference")


def by_column(figures, method="words"):
    return {each["column"]: each for each in figures["text_inference"] if each["method"] == method}


def test_a_word_gives_a_column_away_and_only_the_tables_quote_it():
    columns = workers()
    finding = finding_of(columns)
    job, sex = (by_column(finding.figures)[name] for name in ("job", "sex"))
    assert job["accuracy"] == 1 and job["beyond_chance"] and not sex["beyond_chance"]
    assert job["baseline"] == max(map(columns["job"].count, TRADES)) / 120
    assert {line[3]: line[1] for line in finding.listings[1].rows[:4]} == TRADES
    told = f"{finding.sentence} {finding.figures} {finding.method}"
    assert "floor" in told and not any(word in told for pair in TRADES.items() for word in pair)


def test_text_exposes_only_a_column_that_the_file_hides():
    columns = workers()
    assert finding_of(columns).grade is Grade.MEASURED
    columns["job"][:10] = "*" * 10
    finding = finding_of(columns, identifiers=("notes",))
    assert finding.grade is Grade.EXPOSED and by_column(finding.figures)["job"]["texts"] == 110


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_texts_stay_at_chance_and_are_never_graded_nothing_found(seed):
    columns = workers(300, seed)
    random.Random(seed).shuffle(columns["notes"])
    finding = finding_of(columns)
    assert finding.grade is Grade.MEASURED and "floor" in finding.sentence
    for guess in by_column(finding.figures).values():
        assert not guess["beyond_chance"] and guess["accuracy"] == pytest.approx(guess["baseline"], abs=0.08)


def test_the_job_groups_of_forum_authors(shared):
    authors = pd.read_csv(shared / "data" / "authors.csv")
    found = by_column(finding_of(authors, ("occupation",)).figures)["occupation"]
    assert found["accuracy"] >= 0.40 and found["baseline"] == 59 / 300
    authors["comments"] = np.random.default_rng(1).permutation(authors["comments"])
    shuffled = by_column(finding_of(authors, ("occupation",)).figures)["occupation"]
    assert shuffled["accuracy"] < 0.24 and not shuffled["beyond_chance"]


@pytest.mark.parametrize("named", [{"person": "who"}, {"pseudonyms": ("who",)}, {"identifiers": ("who",)}])
def test_recognising_an_author_is_no_guess(named):
    draw, people = random.Random(0), workers(60)
    rows = [
        {"who": f"p{n}", "sex": people["sex"][n], "job": people["job"][n], "notes": note(draw, f"quirk{n}")}
        for n in range(60)
        for _visit in range(5)
    ]
    assert not by_column(finding_of(rows, **named).figures)["job"]["beyond_chance"]
    assert by_column(finding_of(pd.DataFrame(rows).drop(columns="who")).figures)["job"]["accuracy"] > 0.8


def test_a_rare_sensitive_value_is_not_lost_among_the_others():
    draw = random.Random(0)
    illness = ["HIV"] * 24 + [draw.choice(["flu", "gout", "acne"]) for _person in range(576)]
    notes = [note(draw, *["antiretrovirals"] * (each == "HIV")) for each in illness]
    finding = finding_of({"q": "a", "illness": illness, "notes": notes}, ("q",), ("illness",))
    assert by_column(finding.figures)["illness"]["beyond_chance"]
    assert finding.listings[1].rows[0][1:4] == ("antiretrovirals", "illness", "HIV")
    assert 'to test: "q"' in finding.sentence


def test_numbers_are_guessed_by_quartile_even_where_most_rows_lack_them():
    draw, ages = random.Random(0), [*range(20, 100), *[""] * 400]
    notes = [note(draw, *["retired"] * (age != "" and age >= 80)) for age in ages]
    finding = finding_of({"age": list(map(str, ages)), "notes": notes}, ("age",))
    age = by_column(finding.figures)["age"]
    assert (age["texts"], age["baseline"]) == (80, 0.25)
    assert finding.listings[1].rows[0][1:4] == ("retired", "age", "80 to 99")


def test_too_few_people_are_said_to_be_untested_and_a_table_with_no_text_has_no_finding():
    finding = finding_of(workers(19))
    assert finding.grade is Grade.NOT_TESTED and "may be much" in finding.sentence
    assert finding_of(workers() | {"notes": "none"}) is None


def test_texts_that_share_no_word_tell_nothing():
    columns = workers(40) | {"notes": [" ".join(f"w{n}x{m}" for m in range(7)) for n in range(40)]}
    assert not by_column(finding_of(columns).figures)["job"]["beyond_chance"]


def test_the_guesses_are_those_of_ridge_regression(monkeypatch):
    from sklearn.kernel_ridge import KernelRidge

    monkeypatch.setattr("workbench.text.inference.cross_validation._LEADS", (0.0,))
    draw = np.random.default_rng(0)
    answers, people = draw.integers(3, size=200), draw.integers(70, size=200)
    points = draw.normal(size=(200, 6)) + np.eye(6)[answers]
    folds, right = folds_of(people), 0
    assert all(len(set(folds[people == person])) == 1 for person in people)
    for test in (folds == fold for fold in range(FOLDS)):
        truth = np.eye(3)[answers[~test]]
        model = KernelRidge(2, kernel="poly", degree=1, gamma=1).fit(points[~test], truth - truth.mean(0))
        right += ((model.predict(points[test]) + truth.mean(0)).argmax(1) == answers[test]).sum()
    (score,) = cross_validate(points @ points.T, 2, [Target("x", list("abc"), answers)], people, NEVER)
    assert score.accuracy == right / 200


def test_texts_are_as_alike_as_by_scikit_learn():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [*workers(30)["notes"], "pain pain pain and Cough", "unheard of", "zzz"]
    weighted = TfidfVectorizer(min_df=2, sublinear_tf=True, token_pattern=r"\w+").fit_transform(texts)
    expected = (weighted @ weighted.T).toarray()
    assert Vocabulary(texts, NEVER).similarities(NEVER) == pytest.approx(expected, abs=1e-6)


def test_it_can_be_cancelled():
    (task := TaskContext()).cancel()
    with pytest.raises(Cancelled):
        list(free_text(audit_input_of(workers(), quasi=("job",), sensitive=()), task))


def test_redaction_stops_a_quoted_value(cli, tmp_path):
    finished = cli("anonymize", hidden_jobs(tmp_path, word=str), "-o", tmp_path / "out.csv", "--json")
    job = by_column(finished.json)["job"]
    assert job["accuracy_before"] == 1 and not (job["beyond_chance"] or job["exposes"])
    assert "floor" not in finished.err


def test_of_an_accepted_leak_only_the_internal_report_has_the_words(cli, tmp_path):
    export = (
        "anonymize",
        hidden_jobs(tmp_path, accept=[("telling_text", "notes")]),
        "-o",
        tmp_path / "out.csv",
    )
    for edition in ("internal", "recipient"):
        finished = cli(*export, "--report", tmp_path / f"{edition}.html", "--edition", edition)
        assert 'With it, "job" is guessed right 100' in finished.err
        assert "Before redaction" in finished.out and "cockpit" not in finished.out + finished.err
        report = (tmp_path / f"{edition}.html").read_text("utf-8")
        assert ("cockpit" in report) == ("Before redaction" in report) == (edition == "internal")
    plain, detailed = cli(*export, "--json"), cli(*export, "--json", "--details").json
    assert by_column(plain.json)["job"]["exposes"] and "cockpit" not in plain.out
    assert ("cockpit", "pilot") in {(each["word"], each["value"]) for each in detailed["telling_words"]}


@pytest.mark.parametrize(
    ("job", "exposes"),
    [
        ("quasi", False),
        ("sensitive", False),
        ({"role": "sensitive", "transform": {"pram": 0.5}}, True),
        (None, True),
        ({"type": "number"}, True),
    ],
)
def test_a_release_is_exposed_only_beyond_what_it_shows(tmp_path, job, exposes):
    columns = {"sex": "quasi", "notes": REDACTED} | ({"job": job} if job else {})
    release = workbench.open_project(write_project(tmp_path, rows_of(workers()), columns, k=3)).anonymize()
    guess = by_column(release.summary())["job"]
    assert guess["accuracy"] == 1 and guess["exposes"] == exposes
    if exposes:
        with pytest.raises(UnmetError, match="gives back what the release hides"):
            release.to_frame()


def test_text_narrows_a_released_band(tmp_path):
    draw, ages = random.Random(0), [20 + n % 20 for n in range(300)]
    cells = {"age": ages, "notes": [note(draw, "abcdefghij"[age % 10] * 3) for age in ages]}
    columns = {"age": {"role": "quasi", "hierarchy": {"intervals": [10]}, "min_level": 1}, "notes": REDACTED}
    release = workbench.open_project(write_project(tmp_path, rows_of(cells), columns, k=5)).anonymize()
    age = by_column(release.summary())["age"]
    assert age["exposes"] and age["label_alone"] < 0.15 and age["label_and_text"] > 0.95


def test_the_notes_of_events_tell_of_their_people(cli, tmp_path):
    people, draw = workers(80), random.Random(0)
    write_file(
        tmp_path / "people.csv", rows_of({"id": range(80), "sex": people["sex"], "job": people["job"]})
    )
    visits = [[n, note(draw, TRADES[people["job"][n]])] for n in draw.sample([*range(80)] * 2, 160)]
    write_file(tmp_path / "visits.csv", [["id", "notes"], *visits])
    key = {"role": "identifier", "action": "integer"}
    project = {
        "format": 1,
        "data": {"path": "people.csv", "name": "people", "key": "id", "person": "id"},
        "columns": {"id": key, "sex": {"role": "quasi"}, "job": {"role": "quasi", "min_level": 1}},
        "accept": [{"leak": "history", "reason": "The rows are made up."}],
        "tables": {
            "visits": {
                "data": {"path": "visits.csv", "links": {"id": "people"}},
                "columns": {"id": key, "notes": REDACTED},
            }
        },
    }
    path = write_file(tmp_path / "linked.toml", tomlkit.dumps(project))
    assert 'hides of "people ▸ job"' in cli("anonymize", path, "-o", tmp_path / "out").err
    assert cli("fix", path).code == 0
    finished = cli("anonymize", path, "-o", tmp_path / "out", "--json")
    assert finished.code == 0, finished.err
    job = by_column(finished.json)["people ▸ job"]
    assert (job["text"], job["accuracy_before"], job["exposes"]) == ("visits ▸ notes", 1, False)


def test_the_advice_is_to_remove_text_that_exposes(tmp_path):
    columns = workers()
    columns["job"][:30], columns["notes"] = "*" * 30, [f"[NAME] {each}" for each in columns["notes"]]
    summary = workbench.audit(write_file(tmp_path / "in.csv", rows_of(columns)), quasi=["job"]).advice()
    assert any(step["sentence"] == 'Remove "notes".' for step in summary["advice"])


def test_a_model_that_is_not_installed_stops_the_command_before_it_writes(cli, tmp_path):
    finished = cli(
        "anonymize", hidden_jobs(tmp_path), "-o", tmp_path / "out.csv", "--text-model", "embeddings"
    )
    assert finished.code == 2 and "install" in finished.err
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("embedding_model")
def test_embeddings_read_a_meaning_that_no_two_texts_spell_alike():
    foods = "bread cake croissants baguettes muffins pies scones bagels biscuits pastries buns tarts cookies"
    beasts = "cows sheep goats pigs horses hens ducks geese cattle lambs calves donkeys turkeys"
    rows = [
        {"job": job, "notes": f"I spend all my days with {word}"}
        for job, words in (("baker", foods), ("farmer", beasts))
        for word in words.split()
    ]
    frame = pd.DataFrame(rows)
    assert not by_column(workbench.audit(frame, quasi=["job"]).summary(), "embeddings")
    summary = workbench.audit(frame, quasi=["job"], text_models=["embeddings"]).summary()
    assert by_column(summary)["job"]["accuracy"] <= 0.5
    assert by_column(summary, "embeddings")["job"]["accuracy"] > 0.85
    assert "Models used" in str(summary)


@pytest.mark.slow
@pytest.mark.usefixtures("instruction_model")
def test_an_instruction_model_is_asked_outright():
    tasks = {"baker": "I bake bread and cakes", "pilot": "I fly planes from the airport"}
    rows = [{"job": job, "notes": f"{tasks[job]} {n} days a month"} for job in tasks for n in range(2, 12)]
    summary = workbench.audit(pd.DataFrame(rows), quasi=["job"], text_models=["instructions"]).summary()
    job = by_column(summary, "instructions")["job"]
    assert (job["texts"], job["baseline"]) == (20, 0.5) and job["accuracy"] > 0.8
