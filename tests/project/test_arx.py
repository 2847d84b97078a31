"""Importing ARX projects."""

import os
import zipfile
from xml.sax.saxutils import escape

import pytest

from tests.support import snapshot, write_file
from workbench.cancellation import Cancellation, Cancelled
from workbench.errors import InputError
from workbench.notices import Severity
from workbench.project.arx import archive
from workbench.project.arx.importing import import_arx
from workbench.project.loading import load_project
from workbench.settings.privacy import Privacy

DATA = """\
name;age;illness;pay;seen
Ada;31;flu;10;01.02.2020
Bea;36;gout;20;03.04.2020
Carl;42;flu;30;01.02.2020
Dan;48;gout;40;03.04.2020
"""
AGES = "31;30 à 39;*\n36;30 à 39;*\n42;40 à 49;*\n48;40 à 49;*\n"
ATTRIBUTES = {
    "name": {"type": "IDENTIFYING_ATTRIBUTE"},
    "age": {"type": "QUASI_IDENTIFYING_ATTRIBUTE", "datatype": "Integer", "ref": "hierarchies/age.csv"},
    "illness": {"type": "SENSITIVE_ATTRIBUTE", "datatype": "String"},
    "pay": {"type": "INSENSITIVE_ATTRIBUTE", "datatype": "Decimal"},
    "seen": {"type": "INSENSITIVE_ATTRIBUTE", "datatype": "Date/Time", "format": "dd.MM.yyyy"},
}
SENSITIVE = {"type": "SENSITIVE_ATTRIBUTE"}


def tags(entries):
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in entries)


def make_deid(folder, criteria=("2-anonymity",), changes=None, members=None, config="", limit="0.07"):
    """`changes` adds to the attributes' tags; `members` replaces members, or removes those that are None."""
    changes = changes or {}
    attributes = (
        {"name": name, **ATTRIBUTES.get(name, {}), **changes.get(name, {})} for name in ATTRIBUTES | changes
    )
    assignments = "".join(f"<assigment>{tags(attribute.items())}</assigment>" for attribute in attributes)
    models = tags(("criterion", text) for text in criteria)
    content = {
        "project.xml": "<project><separator>;</separator></project>",
        "data/input.csv": DATA,
        "input/definition.xml": f"<definition>{assignments}</definition>",
        "input/config.xml": f"<config><relativeMaxOutliers>{limit}</relativeMaxOutliers>{config}"
        f"<criteria>{models}</criteria></config>",
        "input/hierarchies/age.csv": AGES,
        **(members or {}),
    }
    with zipfile.ZipFile(folder / "old.deid", "w") as file:
        for name, text in content.items():
            if text is not None:
                file.writestr(name, text)
    return folder / "old.deid"


def imported(folder, **how):
    """The settings, the text of the warnings, and the text of all the notices."""
    notices = import_arx(make_deid(folder, **how), folder / "study.toml")
    warnings = [notice.text for notice in notices if notice.severity is Severity.WARNING]
    return load_project(folder / "study.toml"), " ".join(warnings), " ".join(n.text for n in notices)


def test_roles_types_hierarchies_and_models_come_over(cli, tmp_path):
    criteria = (
        "2-anonymity",
        "distinct-2-diversity for attribute 'illness'",
        "0.2-closeness with equal distance for attribute 'illness'",
    )
    settings, warnings, _all = imported(tmp_path, criteria=criteria)
    assert (settings.privacy, warnings) == (Privacy(2, 2, 0.2, 7), "")
    assert [(c.role, c.reading.type) for c in settings.columns.values()] == [
        ("identifier", "text"),
        ("quasi", "number"),
        ("sensitive", "text"),
        ("insensitive", "number"),
        ("insensitive", "date"),
    ]
    assert settings.column("seen").reading.date_order == "dmy"
    assert settings.data.read_text(encoding="utf-8") == DATA
    result = cli("anonymize", tmp_path / "study.toml", "-o", tmp_path / "out.csv", "--json").json
    assert (result["levels"], result["optimal"]) == ({"age": 1}, True)


@pytest.mark.parametrize(
    ("criterion", "privacy", "said"),
    [
        ("shannon-entropy-2.5-diversity for attribute 'illness'", Privacy(2, 3), "Weakened"),
        ("entropy-2.0-diversity for attribute 'illness'", Privacy(2, 2), "Weakened"),
        ("recursive-(3.0,2)-diversity for attribute 'illness'", Privacy(2, 2), "Weakened"),
        ("1.0E-4-closeness with hierarchical distance for attribute 'illness'", Privacy(2, t=1e-4), "equal"),
        ("0.3-closeness with ordered distance for attribute 'illness'", Privacy(2, t=0.3), "equal"),
        ("distinct-2-diversity for attribute 'gone'", Privacy(2), '"gone"'),
        ("(0.0,0.2)-presence", Privacy(2), "(0.0,0.2)-presence"),
        ("a model of the future", Privacy(2), "may not meet it"),
        ("Inclusion", Privacy(2), "research subset"),
    ],
)
def test_a_dropped_or_changed_model_is_a_warning_and_a_comment(tmp_path, criterion, privacy, said):
    settings, warnings, _all = imported(tmp_path, criteria=("2-anonymity", criterion), limit="0.0")
    assert settings.privacy == privacy
    assert said in warnings
    comments = (tmp_path / "study.toml").read_text(encoding="utf-8").partition("format = ")[0]
    assert said in comments


def test_without_k_anonymity(tmp_path):
    settings, warnings, _all = imported(tmp_path, criteria=["(0.1)-average-reidentification-risk"])
    assert settings.privacy.k == 5
    assert "k = 5 was added" in warnings
    settings, warnings, _all = imported(tmp_path, criteria=["distinct-2-diversity for attribute 'illness'"])
    assert (settings.privacy.k, warnings) == (2, "")


def test_the_strictest_threshold_holds_for_all_and_equal_distance_stays_equal(tmp_path):
    criteria = (
        "2-anonymity",
        "distinct-2-diversity for attribute 'illness'",
        "distinct-3-diversity for attribute 'pay'",
        "0.2-closeness with equal distance for attribute 'illness'",
        "0.4-closeness with equal distance for attribute 'pay'",
    )
    settings, warnings, _all = imported(tmp_path, criteria=criteria, changes={"pay": SENSITIVE})
    assert (settings.privacy.l, settings.privacy.t, settings.column("pay").reading.type) == (3, 0.2, "text")
    assert '3, now applies to "illness"' in warnings
    assert '0.2, now applies to "pay"' in warnings


def test_all_else_that_is_left_behind_is_listed(tmp_path):
    weights = "".join(
        f"<attributeWeight>{tags([('attribute', name), ('weight', weight)])}</attributeWeight>"
        for name, weight in (("age", "0.9"), ("pay", "0.5"))
    )
    changes = {
        "age": {"min": "1", "max": "2"},
        "pay": {"type": "QUASI_IDENTIFYING_ATTRIBUTE", "microaggregationFunction": "Arithmetic mean"},
        "seen": {"type": "NEW_KIND"},
        "illness": {"datatype": "Integer"},
        "gone": SENSITIVE,
    }
    settings, warnings, every = imported(
        tmp_path, changes=changes, config=f"<metric>Height</metric>{weights}"
    )
    assert (settings.column("seen").role, settings.column("illness").reading.type) == (None, "text")
    for said in ("at least", "micro-aggregation", "NEW_KIND", '"gone"'):
        assert said in warnings
    for said in ("at most", "attribute weights", '"Height"', '"illness" is read as text'):
        assert said in every


def test_tabs_and_windows_accents(tmp_path):
    members = {
        "project.xml": "<project><name>Été</name><separator>\t</separator></project>".encode("cp1252"),
        "data/input.csv": DATA.replace(";", "\t"),
        "input/hierarchies/age.csv": AGES.replace(";", "\t").encode("cp1252"),
    }
    settings, _warnings, _all = imported(tmp_path, members=members)
    assert settings.column("age").hierarchy.branches()[0] == ("31", "30 à 39", "*")


@pytest.mark.parametrize(("ages", "said"), [(None, "missing from the archive"), ("31;*\n", "leaves out")])
def test_a_faulty_hierarchy_is_a_warning(tmp_path, ages, said):
    assert said in imported(tmp_path, members={"input/hierarchies/age.csv": ages})[1]


def test_the_files_are_private_and_take_no_other_files_place(tmp_path):
    others = [write_file(tmp_path / name, "mine") for name in ("study-data.csv", "study-age.csv")]
    write_file(tmp_path / "study.toml", "# to be replaced")
    settings, _warnings, _all = imported(tmp_path)
    assert [path.read_text() for path in others] == ["mine", "mine"]
    assert [path.name for path in settings.files()] == ["study-data-2.csv", "study-age-2.csv"]
    if os.name == "posix":
        assert {path.stat().st_mode & 0o777 for path in settings.files()} == {0o600}


def test_no_name_in_the_archive_becomes_a_path(tmp_path):
    folder = tmp_path / "inner"
    folder.mkdir()
    changes = {"../up": {"type": "QUASI_IDENTIFYING_ATTRIBUTE", "ref": "../../up.csv"}}
    members = {"data/input.csv": DATA.replace("age", "../up"), "input/../../up.csv": AGES}
    imported(folder, changes=changes, members=members)
    names = {path.relative_to(tmp_path).as_posix() for path in snapshot(tmp_path)}
    assert names == {f"inner/{name}" for name in ("old.deid", "study.toml", "study-data.csv", "study-up.csv")}


def test_java_objects_are_never_opened(tmp_path, monkeypatch):
    source, opened = make_deid(tmp_path, members={"input/config.dat": b"\xac\xed"}), []
    plain = zipfile.ZipFile.open
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda file, e: opened.append(e.filename) or plain(file, e))
    import_arx(source, tmp_path / "study.toml")
    assert {name.rpartition(".")[2] for name in opened} == {"xml", "csv"}


def assert_refused(source, said):
    project = write_file(source.with_name("study.toml"), "# mine")
    before = snapshot(source.parent)
    with pytest.raises(InputError, match=said):
        import_arx(source, project)
    assert snapshot(source.parent) == before


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ({"members": {"input/config.xml": '<!DOCTYPE c [<!ENTITY e "x">]><config>&e;</config>'}}, "DTD"),
        ({"members": {"input/config.xml": "<config>&e;</config>"}}, "not valid XML"),
        ({"members": {"input/config.xml": None}}, "has no .input/config.xml"),
        ({"members": {"input/definition.xml": "<definition>"}}, "line 1, is not valid XML"),
        ({"members": {"data/input.csv": None}}, "has no .data/input.csv"),
        ({"members": {"data/input.csv": DATA + "a;b;c;d;e;f\n"}}, "data/input.csv, line 6"),
        ({"members": {"data/input.csv": "x;y\n1;2\n"}}, "not the columns of its data"),
        ({"members": {"input/hierarchies/age.csv": '"31;*'}}, "not valid CSV"),
        ({"changes": {"age ": SENSITIVE}}, "twice"),
        ({"limit": "NaN"}, "suppression limit"),
    ],
)
def test_a_bad_archive_is_refused_and_leaves_nothing(tmp_path, how, said):
    assert_refused(make_deid(tmp_path, **how), said)


def test_a_cut_or_altered_archive_is_refused(tmp_path):
    source = make_deid(tmp_path)
    whole = source.read_bytes()
    assert_refused(write_file(source, whole[:-40]), "not a whole ZIP")
    assert_refused(write_file(source, whole.replace(b"Carl", b"Karl")), "cannot be unpacked")


def test_an_archive_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MOST_BYTES", 100)
    assert_refused(make_deid(tmp_path), "more than 4 GB")


def test_a_cancelled_import_leaves_nothing(tmp_path):
    class OnceDataIsWritten(Cancellation):
        def check(self, progress=None):
            if any(path.stat().st_size for path in tmp_path.glob("*.csv")):
                raise Cancelled

    source = make_deid(tmp_path)
    with pytest.raises(Cancelled):
        import_arx(source, tmp_path / "study.toml", OnceDataIsWritten())
    assert list(tmp_path.iterdir()) == [source]


def test_a_real_project_gives_an_optimal_release(cli, shared, tmp_path):
    result = cli("init", shared / "data" / "adult" / "arx-project.deid", "-o", tmp_path / "a.toml", "--json")
    assert [column["role"] for column in result.json["columns"]] == ["quasi"] * 9
    assert "research subset" in result.err
    summary = cli("anonymize", tmp_path / "a.toml", "-o", tmp_path / "out.csv", "--json").json
    assert (summary["rows_in"], summary["k"], summary["optimal"]) == (30_162, 5, True)
