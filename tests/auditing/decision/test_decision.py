"""Accepting findings, deciding, and saving that, through the command and Python."""

import hashlib
import re
import shutil
from dataclasses import fields, replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import workbench
from tests.report.reading import Page
from tests.support import write_file
from workbench.auditing.audit_input import AuditInput
from workbench.auditing.decision.audit_file import TABLES, SavedAudit, open_audit, save_audit
from workbench.data.sources.read_table import read_table
from workbench.data.values.notation import DateOrder, DecimalMark, ValueType
from workbench.data.values.type_inference import ParseOptions
from workbench.project.settings.audit import AuditSettings, AuditThresholds, Law
from workbench.project.settings.recipient import Recipient
from workbench.text.inference.text_model import TextModel

FROZEN = Path(__file__).with_name("format-1")
ROLES = "--quasi", "sex", "--sensitive", "illness", "--json"
ACCEPT = "--accept", "identifiers=Drawn at random.", "--accept", "leaks=The same numbers."


@pytest.fixture
def keyed(tmp_path):
    rows = [[70001 + 7 * row, "FM"[row % 2], ("flu", "gout", "mumps")[row % 3]] for row in range(60)]
    return write_file(tmp_path / "keyed.csv", [["id", "sex", "illness"], *rows])


@pytest.fixture
def ward(tmp_path):
    return Path(shutil.copytree(FROZEN, tmp_path / "moved")) / "ward.audit"


@pytest.mark.parametrize("approval", ["approve", "approve-with-conditions"])
def test_an_open_finding_stops_an_approval_and_nothing_is_written(cli, keyed, tmp_path, approval):
    files = "--save", tmp_path / "a.audit", "--report", tmp_path / "r.html"
    done = cli("audit", keyed, *ROLES, *ACCEPT[:2], "--decision", approval, "--note", "Be careful.", *files)
    assert done.code == 1 and "(leaks)" in done.err and "(identifiers)" not in done.err
    assert not list(tmp_path.glob("[ar].*"))


def test_an_approval_is_saved_with_its_reasons_and_reported(cli, keyed, tmp_path):
    saved, report = tmp_path / "a.audit", tmp_path / "r.html"
    first = cli(
        "audit", keyed, *ROLES, *ACCEPT, "--decision", "approve", "--recipient", "Ünal", "--save", saved
    )
    again = cli("audit", saved, "--json", "--report", report)
    assert (first.code, again.code, again.json["decision"]) == (0, 0, "approve")
    assert again.json == first.json
    page = Page(report)
    assert f"Approved on {date.today().isoformat()}." in page.first_page and "☐" not in page.text
    assert "Yes, but accepted" in page.first_page and "Ünal" in page.first_page
    assert "Drawn at random." in page.text
    # The approval was for that recipient.
    assert "decide again" in cli("audit", saved, "--report", report, "--recipient", "Anyone").err
    assert "audit the file itself" in cli("audit", saved, "--quasi", "illness").err
    assert cli("audit", saved, "--json", "--decision", "refuse").code == 1


def test_conditions_answer_a_lesser_finding_but_not_for_the_public():
    rows = [["F", "kuru"]] * 18 + [["F", "flu"]] * 2 + [["M", "flu"]] * 100 + [["M", "gout"]] * 100
    table, roles = (
        pd.DataFrame(rows, columns=["sex", "illness"]),
        {"quasi": ["sex"], "sensitive": ["illness"]},
    )
    audit = workbench.audit(table, **roles, audience="contract")
    assert audit.summary()["recommendation"] == "approve-with-conditions"
    with pytest.raises(workbench.WorkbenchError, match="belief"):
        audit.decide("approve")
    with pytest.raises(workbench.WorkbenchError, match="in writing"):
        audit.decide("approve-with-conditions", note=" ")
    audit.decide("approve-with-conditions", note="No joins.")
    assert audit.summary()["decision_note"] == "No joins."
    with pytest.raises(workbench.WorkbenchError, match="only with a reason"):
        audit.accept("belief", " ")
    with pytest.raises(workbench.WorkbenchError, match="Did you mean"):
        audit.accept("beleif", "Known.")
    audit.accept("belief", "Known.")
    assert (audit.summary()["decision"], audit.summary()["recommendation"]) == (None, "approve")
    assert workbench.audit(table, **roles, audience="public").summary()["recommendation"] == "refuse"


@pytest.mark.parametrize(
    ("size", "asked", "recommended"),
    [
        (4, {}, "refuse"),
        (5, {}, "approve"),
        (4, {"k": 3}, "approve"),
        (10, {"k": 3, "audience": "public"}, "refuse"),
        (11, {"audience": "public"}, "approve"),
        (11, {"preset": "ema-0070"}, "refuse"),
    ],
)
def test_the_smallest_group_is_held_to_the_audience_and_the_thresholds(size, asked, recommended):
    audit = workbench.audit(pd.DataFrame({"sex": ["F"] * size + ["M"] * 20}), quasi=["sex"], **asked)
    assert audit.summary()["recommendation"] == recommended


def test_an_approval_names_what_it_takes_for_granted(tmp_path):
    table = pd.DataFrame({"sex": list("FM" * 20), "town": list("AABBC" * 8)})
    workbench.audit(table, quasi=["sex"]).report(tmp_path / "r.html")
    page = Page(tmp_path / "r.html").first_page
    assert 'only if no outsider knows "town". No column was named as sensitive.' in page


def test_an_approval_says_when_sensitive_values_make_rows_unique(tmp_path):
    rows = [["F", 150 + height, 60 + weight] for height in range(10) for weight in range(10)]
    table = pd.DataFrame(rows, columns=["sex", "height", "weight"])
    workbench.audit(table, quasi=["sex"], sensitive=["height", "weight"]).report(tmp_path / "r.html")
    page = Page(tmp_path / "r.html").first_page
    assert "can be approved" in page and 'only if no outsider knows "height", "weight".' in page
    assert "are unique" in page


@pytest.mark.parametrize(("audience", "short"), [("public", True), ("contract", False)])
def test_the_recipient_is_told_of_groups_too_small_for_the_audience(tmp_path, audience, short):
    audit = workbench.audit(pd.DataFrame({"sex": list("FM" * 6)}), quasi=["sex"], k=5, audience=audience)
    audit.report(tmp_path / "r.html", edition="recipient")
    assert ("that its audience needs" in Page(tmp_path / "r.html").first_page) == short


def test_format_1_opens_wherever_its_folder_is(cli, ward):
    done = cli("audit", ward, "--json")
    assert (done.code, done.json["passes"], done.json["k"]) == (0, False, 8)
    assert (done.json["decision"], done.json["decision_date"]) == ("approve-with-conditions", "2026-12-31")
    assert [concern["reason"] for concern in done.json["concerns"]] == ["The ward has no more patients."]
    assert {"linkage", "safe_harbor"} <= {
        f["name"] for f in done.json["findings"] if f["grade"] != "not_tested"
    }
    workbench.open_audit(ward).save(ward.with_name("again.audit"))
    assert ward.with_name("again.audit").read_bytes() == ward.read_bytes()


@pytest.mark.parametrize("changed", ["ward.csv", "town.csv", "job.csv"])
def test_a_changed_file_takes_the_decision_with_it(cli, ward, changed):
    file = ward.with_name(changed)
    file.write_bytes(file.read_bytes() + b"\n")
    done = cli("audit", ward, "--json", "--report", ward.with_name("r.html"))
    assert (done.code, done.json["decision"], done.json["concerns"][0]["reason"]) == (1, None, None)
    assert done.json["warnings"][0].startswith(f"{changed}: changed since")
    assert ("The university" in Page(ward.with_name("r.html")).text) == (changed != "ward.csv")
    with pytest.warns(UserWarning, match="no longer holds"):
        workbench.open_audit(ward)


def test_an_acceptance_does_not_cover_a_finding_that_has_grown(cli, ward):
    ward.write_text(re.sub(r"extent = \d+", "extent = 2", ward.read_text(encoding="utf-8")), encoding="utf-8")
    done = cli("audit", ward, "--json")
    assert (done.code, done.json["decision"]) == (1, None)
    assert "no longer holds" in done.err


def test_a_decision_past_its_review_is_flagged_and_not_reported(cli, ward):
    ward.write_text(ward.read_text(encoding="utf-8").replace("2099-", "2020-"), encoding="utf-8")
    assert "due for review on 2020-01-31" in cli("audit", ward, "--json").err
    assert "has passed" in cli("audit", ward, "--json", "--report", ward.with_name("r.pdf")).err
    assert not ward.with_name("r.pdf").exists()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("format = 1", "format = 2", "newer workbench"),
        ("format = 1", "", "states no format"),
        ("format = 1", "format = ", "damaged"),
        ('"town.csv"', '"gone.csv"', "gone.csv, which is not there"),
        ('path = "town.csv"', 'url = "postgresql://localhost/town"', "not a known key"),
        ('sha256 = "', '# sha256 = "', "needs its path and its sha256"),
        ('"approve-with-conditions"', '"fine"', "[decision]"),
        ('"illness"', '"ailment"', 'no column "ailment"'),
    ],
)
def test_a_damaged_audit_is_named(cli, ward, old, new, complaint):
    ward.write_text(ward.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    done = cli("audit", ward)
    assert done.code == 2 and complaint in done.err


def test_every_setting_and_table_is_saved_but_no_fact_about_a_person(ward):
    table = read_table(ward.with_name("ward.csv"))
    settings = AuditSettings(
        quasi=("age",),
        sensitive=("illness",),
        identifiers=("number",),
        pseudonyms=("job",),
        readings={
            "age": ParseOptions(
                ValueType.TEXT, ("x",), False, DecimalMark.COMMA, DateOrder.DAY_FIRST, ("y",), 2050
            )
        },
        person="number",
        weight="weight",
        household="job",
        count=("weight",),
        no_count=True,
        sampling_fraction=0.5,
        thresholds=AuditThresholds(
            k=2, l=2, t=0.0, max_risk=0.5, max_average_risk=0.1, name="Ours", source="é"
        ),
        audience=Recipient.PUBLIC,
        law=Law.HIPAA,
        known={"age": "private"},
        ruled_out={"illness": ("flu",)},
        text_models=(TextModel.EMBEDDINGS,),
        isolation_c=1.5,
        isolation_t=3,
    )
    # A setting or a table that an audit gains must be added here, and so to the format.
    assert [name for name, value in vars(AuditSettings()).items() if getattr(settings, name) == value] == [
        "branches"
    ]
    assert set(TABLES) == {field.name for field in fields(AuditInput) if "DataTable" in str(field.type)}
    save_audit(SavedAudit(AuditInput(settings=settings, **dict.fromkeys(TABLES, table))), ward)
    opened = open_audit(ward)
    assert (opened.audit_input.settings, tuple(opened.tables())) == (replace(settings, known={}), TABLES)
    assert "private" not in ward.read_text(encoding="utf-8")


def test_the_first_format_keeps_its_text_models_and_counts(ward):
    opened = open_audit(ward.with_name("guessed.audit"))
    settings = opened.audit_input.settings
    assert settings.text_models == (TextModel.EMBEDDINGS, TextModel.INSTRUCTIONS)
    assert (settings.count, opened.notices) == (("weight",), [])


def test_a_folder_is_decided_on_as_a_whole(cli, keyed, tmp_path):
    (folder := tmp_path / "sent").mkdir()
    shutil.copy(keyed, folder)
    write_file(folder / "secret.key", "0123456789abcdef" * 4)
    roles, saved = (*ROLES, "--identifier", "id", "--advice"), tmp_path / "sent.audit"
    done = cli("audit", folder, *roles, "--law", "hipaa")
    advised = [step["sentence"] for step in done.json["advice"]]
    assert advised[:2] == ["Take secret.key out of the folder.", 'keyed.csv: Remove "id".']
    assert "safe_harbor" in [concern["name"] for concern in done.json["concerns"]]

    (folder / "secret.key").unlink()
    pd.read_csv(keyed).drop(columns="id").to_csv(folder / "keyed.csv", index=False)
    assert "Save it elsewhere" in cli("audit", folder, *ROLES, "--save", folder / "a.audit").err
    first = cli("audit", folder, *ROLES, "--decision", "approve", "--save", saved)
    assert cli("audit", saved, "--json").json == first.json and first.json["decision"] == "approve"
    write_file(folder / "README.txt", "Added later.")
    done = cli("audit", saved, "--json")
    assert (done.code, done.json["decision"]) == (1, None) and "README.txt: changed since" in done.err


def test_format_1_of_a_folder_opens(cli, ward):
    done = cli("audit", ward.with_name("sent.audit"), "--json")
    assert (done.json["decision"], done.json["k"], done.json["meets_thresholds"]) == ("refuse", 8, False)


def test_nothing_is_saved_or_reported_of_bytes_that_were_not_audited(keyed, tmp_path):
    audit = workbench.audit(keyed, quasi=["sex"])
    audit.decide("refuse")
    write_file(keyed, "sex\nF\n")
    for write, name in ((audit.save, "a.audit"), (audit.report, "r.html")):
        with pytest.raises(workbench.WorkbenchError, match="has changed"):
            write(tmp_path / name)
    with pytest.raises(workbench.WorkbenchError, match="Only an audit of files"):
        workbench.audit(pd.DataFrame({"sex": ["F"]}), quasi=["sex"]).save(tmp_path / "a.audit")


def test_the_recipient_reads_the_conditions_but_no_reason(ward):
    audit, report = workbench.open_audit(ward), ward.with_name("r.html")
    audit.report(report, edition="recipient")
    assert "Conditions Delete it after the study." in Page(report).first_page
    assert "no more patients" not in Page(report).text
    audit.decide("refuse", note="It joins to town.csv.")
    audit.report(report, edition="recipient")
    assert (
        re.search(r"Refused on .* Question", Page(report).first_page) and "town.csv" not in Page(report).text
    )


@pytest.mark.parametrize("edition", ["internal", "recipient"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_hipaa_is_shown_only_when_it_is_asked_for(keyed, tmp_path, edition):
    for law in ("gdpr", "hipaa"):
        audit = workbench.audit(keyed, quasi=["sex"], law=law)
        audit.report(tmp_path / "r.html", edition=edition)
        page = Page(tmp_path / "r.html")
        assert ("HIPAA" in page.text) == ("Safe Harbor" in page.text) == (law == "hipaa")
        assert "Opinion 05/2014" in page.first_page and "GDPR" in page.first_page
        assert audit.summary()["safe_harbor_found"] == {"R": ["id"]}


def test_the_report_lists_every_column_at_fault_and_sends_its_reader_nowhere(tmp_path):
    columns = {f"contact{n}": [f"p{row}.{n}@example.org" for row in range(12)] for n in range(25)}
    workbench.audit(pd.DataFrame({"sex": list("FM" * 6), **columns}), quasi=["sex"]).report(
        tmp_path / "r.html"
    )
    text = Page(tmp_path / "r.html").text
    assert all(f"{name} e-mail addresses" in text for name in columns)
    assert "workbench" not in text.replace("Anonymization Workbench", "").lower()


@pytest.mark.slow
def test_a_manager_is_told_to_refuse_the_stroke_release_and_remove_id(shared, tmp_path):
    file = shared / "data" / "stroke-released.csv"
    quasi = ["gender", "age", "hypertension", "heart_disease", "ever_married", "work_type", "Residence_type"]
    audit = workbench.audit(file, quasi=[*quasi, "smoking_status"], sensitive=["stroke"], k=5)
    audit.report(tmp_path / "r.html")
    page = Page(tmp_path / "r.html").first_page
    assert re.search(r'\d Refuse this file\. Remove "id"\.', page)
    assert hashlib.sha256(file.read_bytes()).hexdigest() in page and audit.advice()["advice_mends"]
    audit.report(tmp_path / "r.pdf")
    pdf = (tmp_path / "r.pdf").read_bytes()
    assert f"/CreationDate (D:{date.today():%Y%m%d})".encode() in pdf
    assert len(re.findall(rb"/Type /Page\b", pdf)) <= 6
