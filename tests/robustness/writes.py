"""Every kind of write, as a command or a call, in a folder that `prepare` has filled."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tests.anonymize.linked.hospital import LINKED_PROJECT, hospital, write_tables
from tests.compat.tour import HEADER, LINES, PROJECT, ROWS
from tests.project.arx.arx_archives import make_deid
from tests.robustness.parsers import command
from tests.robustness.ward import TRANSFORMS, ward_rows
from tests.support import write_file, write_project
from workbench.core.optional_libraries import PSI_HAS_BUILD, has_text_extra


@dataclass(frozen=True)
class Write:
    # A command line, or a call.
    action: str | Callable[[], object]
    # Files that hold something else beforehand.
    replaces: str = ""
    # A convenience, whose failure the user is not troubled with.
    quiet: bool = False


def _project():
    from workbench.project.file.loading import load_project
    from workbench.project.file.saving import save_project

    save_project(load_project(Path("named.toml")), Path("study.toml"), Path("study.toml"))


def _preset():
    from workbench.project.presets.presets import save_preset
    from workbench.project.settings.audit import AuditThresholds

    save_preset(AuditThresholds(name="Board", k=3))


def _progress():
    from workbench.core.errors import InputError
    from workbench.lessons.progress import LessonProgress, progress_path

    (progress := LessonProgress(progress_path())).replace_file()
    if progress.problem:
        raise InputError(progress.problem.text)


def _recovery():
    from threading import Lock

    from workbench.core.tasks import NEVER
    from workbench.gui.shell.files.recovery import _write
    from workbench.project.file.loading import load_project

    _write(Lock(), Path("work.toml"), load_project(Path("study.toml")), "study", NEVER)


def _recent():
    from workbench.gui.shell.files.recent import RecentFiles

    RecentFiles(Path()).add(Path("study.toml"))


def _layout():
    from workbench.gui.shell.layout_file import WindowLayout, write_layout

    write_layout(Path(), WindowLayout())


def _language():
    from workbench.gui.shell.language_menu import _save

    _save("fr")


def _text_model():
    """Only the writing is tried: a real model's weights would be copied and run for every mishap."""
    from unittest.mock import patch

    from workbench.text_models import store
    from workbench.text_models.offer import folder_offer
    from workbench.text_models.purpose import Purpose

    with patch.dict("os.environ", WORKBENCH_MODELS="workbench-models"), patch.object(store, "_built"):
        store.install(Purpose.EMBEDDINGS, folder_offer(Path("fetched")))


def _partners(step):
    return next(line for line in LINES if line.startswith(f"partners {step} "))


_SPEND = "study.toml --epsilon 1"
_OVERLAP_STEPS = ["overlap-ask", "overlap-answer"] if PSI_HAS_BUILD else []
_STEPS = [*_OVERLAP_STEPS, "site-key", "total-ask", "total-deal", "total-add"]
_STEPS += ["encrypted-ask", "encrypted-give", "encrypted-add", "split-key", "join-key"]
WRITES = {
    **{
        suffix: Write(f"anonymize study.toml -o out.{suffix}", f"out.{suffix}")
        for suffix in ("csv", "tsv", "xlsx", "parquet", "sav", "dta", "sqlite")
    },
    "key": Write("anonymize named.toml -o new.csv --key new.key --lookup new-lookup.csv"),
    "look-up table": Write("anonymize named.toml -o named.csv --key new.key --lookup lookup.csv"),
    "record of exports": Write("anonymize study.toml -o next.csv --k 6"),
    "sent exports": Write("exports study.toml --not-sent 1"),
    "project": Write(_project),
    "new project": Write("init data.csv -o first.toml"),
    "ARX import": Write("init old.deid -o imported.toml"),
    "hierarchy": Write("hierarchy study.toml --column Age -o Age.csv", "Age.csv"),
    "web report": Write("audit data.csv --quasi Ward --k 1 --report r.html --edition internal", "r.html"),
    "saved audit": Write("audit data.csv --quasi Ward --json --save a.audit", "a.audit"),
    "codebook": Write("anonymize study.toml -o out.csv --codebook book.csv", "out.csv book.csv"),
    "PDF report": Write("anonymize study.toml -o out.csv --report r.pdf --edition internal", "r.pdf"),
    "linked tables": Write(
        "anonymize linked.toml -o linked --codebook book.csv", "linked/visits.csv book.csv"
    ),
    "linked database": Write("anonymize linked.toml -o linked.sqlite --lookup lookup.csv", "linked.sqlite"),
    "new linked project": Write("init patients.csv visits.csv -o first.toml --recipient contract"),
    "repairs": Write("fix ward.toml"),
    "fitted hierarchies": Write("fit ward.toml"),
    "word lists": Write("words ward.toml --column notes --mask cough"),
    "drawn values": Write("anonymize ward.toml -o out.csv", "out.csv"),
    "first ledger": Write("dp count named.toml --epsilon 1"),
    "ledger and answers": Write(f"dp count {_SPEND} -o answers.csv", "answers.csv"),
    "responses": Write(f"dp respond {_SPEND} --column Illness -o said.csv", "said.csv said-readme.txt"),
    "synthetic rows": Write(f"dp synthesize {_SPEND} -o synthetic.csv", "synthetic.csv"),
    "model": Write(f"dp train {_SPEND} --target Stay --method labels -o model.json"),
    "presets": Write(_preset),
    "lesson progress": Write(_progress),
    "recovery": Write(_recovery, "about.txt work.toml"),
    "recent files": Write(_recent, "recent.txt", quiet=True),
    "layout": Write(_layout, quiet=True),
    "language": Write(_language),
    **{step: Write(_partners(step)) for step in _STEPS},
}
if PSI_HAS_BUILD:
    WRITES["matching rows"] = Write("partners overlap-read reply --secret asked -o both.csv", "both.csv")
if has_text_extra():
    WRITES["text model"] = Write(_text_model)


def _write_ward(name):
    columns = {"sex": "quasi", "age": "quasi"}
    if name == "repairs":
        columns |= dict.fromkeys(("band", "pay", "remark"), "insensitive")
    elif name != "fitted hierarchies":
        changed = "notes", "ward"
        columns |= {each: {"role": "insensitive", "transform": TRANSFORMS[each][0]} for each in changed}
    Path("ward").mkdir()
    data = write_file(Path("ward", "data.csv"), ward_rows(Random(0), 60))
    text = write_project(Path("ward"), data, columns, k=3).read_text()
    write_file(Path("ward.toml"), text.replace("[data]\n", "[data]\nperson = false\n"))


def prepare(name):
    """In the current folder, which also takes the configuration."""
    write_file(Path("data.csv"), [HEADER, *ROWS])
    write_file(Path("tree.csv"), "Flu;Ill;*\n")
    write_file(Path("study.toml"), PROJECT)
    write_file(Path("named.toml"), PROJECT.replace('"identifier"', '"identifier", action = "hash"'))
    make_deid(Path())
    if name in ("repairs", "fitted hierarchies", "word lists", "drawn values"):
        _write_ward(name)
    if "linked" in name:
        write_tables(Path(), hospital(60))
        shutil.copy(LINKED_PROJECT, "linked.toml")
        Path("linked").mkdir()
    if name == "text model":
        Path("fetched").mkdir()
        for size in (300, 9_000):  # the first is the model that gets replaced
            for file in ("config.json", "tokenizer.json", "model.safetensors"):
                write_file(Path("fetched", file), "1" * size)
            if size == 300:
                _text_model()
    action = WRITES[name].action
    earlier = {
        "look-up table": ["anonymize named.toml -o named.csv --key old.key --lookup lookup.csv"],
        **dict.fromkeys(("record of exports", "sent exports"), ("anonymize study.toml -o out.csv",)),
        "ledger and answers": [f"dp count {_SPEND}"],
        "matching rows": list(map(_partners, _OVERLAP_STEPS)),
    }.get(name, [])
    if name in _STEPS:
        family = {"site": ("site", "total"), "total": ("site", "total"), "join": ("split",)}
        words = family.get(first := name.partition("-")[0], (first,))
        steps = tuple(f"partners {word}-" for word in words)
        earlier = [line for line in LINES[: LINES.index(action)] if line.startswith(steps)]
    for line in earlier:
        assert command(line) == 0, line
    for file in WRITES[name].replaces.split():
        write_file(Path(file), "earlier\n")
