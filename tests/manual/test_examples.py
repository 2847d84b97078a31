"""Each page's examples run as written, in order, in a copy of the sample. CONTRIBUTING.md has the rules."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
import tomlkit

import workbench
from tests.project.arx.arx_archives import make_deid
from tests.support import README_SURVEY, REPOSITORY
from workbench.core.optional_libraries import PSI_HAS_BUILD

pytestmark = pytest.mark.slow

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
# A block with its language, and the file's name if the text before it ends with one and a colon.
BLOCK = re.compile(r"(?:`([\w-]+\.\w+)`[  ]?:\s+)?^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
LAUNCHER = "python3 packaging/launch.py"
NOT_RUN = {
    "sets up .venv": re.escape(LAUNCHER) + "( test.*)?",
    "installs with pip": r"python3 -m venv .+|workbench-env/bin/.+",
    "is a benchmark": r"python (-m tests\.benchmarks\.|tests/benchmarks/).+",
    "is the long walk, whose short form is a test": r"python -m tests\.gui\.monkey .+",
}
if not PSI_HAS_BUILD:
    NOT_RUN["needs a library with no build for this system"] = "workbench partners overlap-.+"
if not README_SURVEY.exists():
    NOT_RUN["needs a table that is not ours to ship"] = f".+ {README_SURVEY.stem}.+"


class Reader:
    """Follows one page in the working folder."""

    def __init__(self, cli, configuration):
        self.cli, self.configuration, self.names, self.unused = cli, configuration, {}, set()

    def follow(self, name, language, text):
        if name and language in ("toml", "csv"):
            Path(name).write_text(text, encoding="utf-8")
            self.unused.add(name)
        elif language == "sh":
            for line in text.replace("\\\n", " ").splitlines():
                self.type(shlex.split(line, comments=True))
        elif language == "python":
            exec(text, self.names)
        elif language == "toml":
            self.take(tomllib.loads(text))
        else:
            assert language == "text", f"Name the file or the language of:\n{text}"

    def type(self, words):
        line = " ".join(words)
        if not words or any(re.fullmatch(rule, line) for rule in NOT_RUN.values()):
            return
        program, *arguments = ["workbench", *words[2:]] if line.startswith(LAUNCHER) else words
        assert program == "workbench", f"Neither run nor excused: {line}"
        finished = self.cli(*(name for word in arguments for name in _expanded(word)))
        assert finished.code == 0, f"{line}\n{finished.out}\n{finished.err}"
        self.unused -= set(arguments)

    def take(self, keys):
        """Presets, a whole project, or keys to add to the sample's."""
        if "preset" in keys:
            presets = self.configuration / "anonymization-workbench" / "presets.toml"
            presets.parent.mkdir(parents=True, exist_ok=True)
            presets.write_text(tomlkit.dumps(keys), encoding="utf-8")
            listed = self.cli("presets", "--json").json["presets"]
            assert {own["name"] for own in keys["preset"]} <= {preset["name"] for preset in listed}
            return
        project = Path("patients.toml")
        present = {} if "format" in keys else tomllib.loads(project.read_text(encoding="utf-8"))
        project.write_text(tomlkit.dumps(_merged(present, keys)), encoding="utf-8")
        assert workbench.open_project(project).anonymize().summary()["rows_out"]


def _expanded(word):
    return sorted(Path().glob(word)) or [word] if word.startswith("*.") else [word]


def _merged(present, added):
    if isinstance(present, dict) and isinstance(added, dict):
        return present | {key: _merged(present.get(key), value) for key, value in added.items()}
    return added


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```" in page.read_text("utf-8")],
    ids=lambda page: page.relative_to(REPOSITORY).as_posix(),
)
def test_the_examples_run_as_written(page, sample, cli, configuration, monkeypatch):
    text = page.read_text("utf-8")
    blocks = BLOCK.findall(text)
    assert 2 * len(blocks) == text.count("```")
    # The reader has the README's survey and an ARX project, where a page says so.
    if README_SURVEY.exists():
        shutil.copy(README_SURVEY, sample.parent)
    make_deid(sample.parent)
    monkeypatch.chdir(sample.parent)
    reader = Reader(cli, configuration)
    for block in blocks:
        reader.follow(*block)
    assert not reader.unused, "Written, and given to no command"
