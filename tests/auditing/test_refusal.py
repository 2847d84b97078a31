"""A file that meets its thresholds and still gives people away is refused, and does not pass."""

import base64
import hashlib
import hmac

import pandas as pd
import pytest

import workbench
from tests.auditing.decision.test_advice import concerns, mend, people, steps

ROLES = {"quasi": ["sex", "band"], "sensitive": ["illness"], "k": 5}
ROWS = range(len(people()))
EMAILS = [f"Person{row}@example.org" for row in ROWS]


def outcome(table, **roles):
    summary = workbench.audit(table, **ROLES | roles).summary()
    assert summary["meets_thresholds"] and summary["passes"] == (summary["recommendation"] != "refuse")
    return summary["passes"], {concern["name"] for concern in summary["concerns"]}


def digests(algorithm, texts):
    return [hashlib.new(algorithm, str(text).encode()).hexdigest() for text in texts]


def test_the_exit_code_follows_the_refusal(cli, tmp_path):
    people().assign(id=[70001 + 7 * row for row in ROWS]).to_csv(file := tmp_path / "t.csv", index=False)
    asked = "audit", file, "--quasi", "sex", "--quasi", "band", "--json"
    done = cli(*asked, "--k", 5)
    assert (done.code, done.json["passes"], done.json["meets_thresholds"]) == (1, False, True)
    assert done.json["verdict"].startswith("The file does not pass.") and '"id"' in done.json["verdict"]
    assert cli(*asked).code == cli(*asked, "--k", 5, "--pseudonym", "id").code == 0
    accepted = [f"--accept={concern['name']}=Drawn anew" for concern in done.json["concerns"]]
    assert cli(*asked, "--k", 5, *accepted, "--decision", "approve").code == 0


def test_a_clean_file_passes_and_a_leak_does_not():
    assert outcome(people()) == (True, set())
    told = people()
    told.loc[(told.sex == "F") & (told.band == "20-29"), "illness"] = "kuru"
    assert not outcome(told)[0]


def test_rare_values_fail_a_file_unless_they_are_neither_known_nor_private():
    table = people().assign(hours=[97.5, *(20 + row // 12 for row in ROWS[1:])])
    summary = workbench.audit(table, **ROLES).summary()
    assert summary["passes"] and summary["verdict"].endswith('only if no outsider knows "hours".')
    assert outcome(table, sensitive=["hours"])[0] is outcome(table, audience="public")[0] is False


@pytest.mark.parametrize(("left", "passes"), [(1, True), (24, False)])
def test_a_stray_word_in_redacted_text_leaves_the_pass(left, passes):
    words = [f"quib{chr(97 + row)}le" if row < left else "nurse" for row in ROWS]
    notes = [f"[NAME] came in with the {word} and went home after a short visit" for word in words]
    summary = workbench.audit(people().assign(notes=notes), **ROLES).summary()
    assert (summary["passes"], "so read it" in summary["verdict"]) == (passes, passes)


def test_a_date_that_the_groups_cover_passes_unless_the_file_is_for_the_public():
    table = people().assign(band=[f"2020-0{1 + row // 2 % 6}-11" for row in ROWS])
    assert outcome(table) == (True, {"identifiers"})
    assert not outcome(table, audience="public")[0]


@pytest.mark.parametrize(("name", "passes"), [("START", True), ("birth_date", False), ("cost", False)])
def test_days_since_the_first_event_are_no_exact_figures(name, passes):
    assert outcome(people().assign(**{name: [row * 7919 % 4001 for row in ROWS]}))[0] is passes


@pytest.mark.parametrize(
    "pseudonyms",
    [
        digests("md5", ROWS),
        [f"P-{text[:10].upper()}" for text in digests("sha256", (f"{row:05}" for row in ROWS))],
        [base64.b64encode(bytes.fromhex(text)).decode() for text in digests("sha1", ROWS)],
        digests("sha512", (10_000 + row * 7919 % 80_000 for row in ROWS)),
    ],
)
def test_a_hash_of_a_number_is_undone(pseudonyms):
    summary = workbench.audit(people().assign(key=pseudonyms), **ROLES, pseudonyms=["key"]).summary()
    first = summary["findings"][0]
    assert (summary["passes"], first["name"], first["rows"]) == (False, "hashed_pseudonyms", len(ROWS))


def test_a_hash_of_an_outside_column_identifies():
    table = people().assign(key=digests("sha256", map(str.lower, EMAILS)))
    assert outcome(table, pseudonyms=["key"]) == (True, set())
    outside = people()[["sex", "band"]].assign(email=EMAILS)
    first = workbench.audit(table, **ROLES, pseudonyms=["key"], outside=outside).summary()["findings"][0]
    assert (first["grade"], first["rows"]) == ("identified", len(ROWS)) and '"email"' in first["sentence"]


@pytest.mark.parametrize("digits", [8, 64])
def test_a_hash_with_a_key_is_a_pseudonym(digits):
    keys = [hmac.new(b"secret", str(row).encode(), "sha256").hexdigest()[:digits] for row in ROWS]
    assert outcome(people().assign(key=keys), pseudonyms=["key"]) == (True, set())


def measured():
    """Many share each height and each weight, and nobody has both as another of their class does."""
    return people().assign(
        height=[150 + row // 12 % 5 * 10 for row in ROWS], weight=[50 + row // 60 * 10 for row in ROWS]
    )


def test_an_outside_file_that_has_the_sensitive_columns_singles_rows_out():
    table, sensitive = measured(), ["illness", "height", "weight"]
    assert outcome(table, sensitive=sensitive)[0]
    passes, found = outcome(table, sensitive=sensitive, outside=table.drop(columns="illness"))
    assert not passes and "shared_columns" in found
    # Whoever has every column learns nothing from a match, unless it is who is in the file.
    assert outcome(table, sensitive=sensitive, outside=table)[0]
    strangers = pd.concat([table.assign(height=height) for height in (100, 110)])
    assert not outcome(table, sensitive=sensitive, outside=pd.concat([table, strangers]))[0]


@pytest.mark.slow
def test_the_advice_mends_both(tmp_path):
    table = measured().assign(key=digests("md5", ROWS))
    table.to_csv(tmp_path / "t.csv", index=False)
    table.drop(columns=["illness", "key"]).to_csv(tmp_path / "outside.csv", index=False)
    roles = {**ROLES, "pseudonyms": ["key"], "outside": tmp_path / "outside.csv"}
    first, again = mend(tmp_path / "t.csv", tmp_path, **roles)
    assert {"hashed_pseudonyms", "shared_columns"} <= concerns(first) and 'Remove "key"' in steps(first)
    assert first.advice()["advice_mends"] and concerns(again) == set()


@pytest.mark.slow
def test_a_release_that_keeps_its_record_numbers_does_not_pass(cli, shared):
    file = shared / "data" / "stroke-released.csv"
    done = cli("audit", file, "--quasi", "gender", "--quasi", "age", "--k", 2, "--json")
    assert (done.code, done.json["meets_thresholds"], done.json["recommendation"]) == (1, True, "refuse")
