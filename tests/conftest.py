"""Fixtures for the whole suite."""

import gc
import os
import shutil
import uuid
from contextlib import nullcontext
from functools import cache

import pytest
from typer.main import get_command

# Tests read the English messages, and the catalogue is chosen on import.
os.environ["LANGUAGE"] = "en"

from displays import private_display
from tests.postgresql import running_server
from tests.support import REPOSITORY, Finished
from tests.text_models.smallest import use_smallest
from workbench.cli import main
from workbench.core.resources import sample_project
from workbench.data.sources.databases import passwords
from workbench.text_models.purpose import Purpose


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """Modules and collected tests live to the end, so the collector need not walk them again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        # Nor need it look again after every few hundred new objects.
        gc.set_threshold(20_000)
        gc.enable()


@pytest.fixture(scope="session", autouse=True)
def display_of_its_own():
    """Parallel workers on one display would take the focus from each other's windows."""
    shares_display = "PYTEST_XDIST_WORKER" in os.environ and os.environ.get("QT_QPA_PLATFORM") == "xcb"
    with private_display() if shares_display else nullcontext() as variables:
        os.environ.update(variables or {})
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of real tables beside the repository. They are not ours to ship."""
    folder = REPOSITORY.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="session")
def postgresql_server():
    with running_server() as server:
        yield server


@pytest.fixture
def postgresql(postgresql_server, monkeypatch, tmp_path):
    """An empty database on a real server. No password is known from the user's set-up or another test."""
    for name in ("PGPASSWORD", "PGHOST", "PGPORT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setattr(passwords, "_GIVEN", {})
    with postgresql_server.new_database() as database:
        yield database


@pytest.fixture
def entity_model(configuration):
    """Installs the smallest real model that serves. Without such a fixture, a test has no model."""
    use_smallest(Purpose.ENTITIES)


@pytest.fixture
def embedding_model(configuration):
    use_smallest(Purpose.EMBEDDINGS)


@pytest.fixture
def instruction_model(configuration):
    use_smallest(Purpose.INSTRUCTIONS)


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample's project file and data, free to change."""
    return shutil.copytree(sample_project().parent, tmp_path / "sample") / sample_project().name


@pytest.fixture(scope="session")
def built_command_line():
    """The tests run thousands of commands, and building the command line costs more than many of them."""
    build = main._application
    return cache(lambda asked: get_command(build(asked)))


@pytest.fixture
def cli(capsys, monkeypatch, built_command_line):
    """Runs `workbench` with these arguments, in this process."""
    monkeypatch.setattr(main, "_application", built_command_line)

    def invoke(*arguments):
        capsys.readouterr()
        code = main.run([str(argument) for argument in arguments])
        return Finished(code, *capsys.readouterr())

    return invoke


@pytest.fixture(scope="session", autouse=True)
def configuration_of_shared_fixtures(tmp_path_factory):
    """Those of a module or a session are made before `configuration`."""
    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("shared-configuration"))
    os.environ["WORKBENCH_MODELS"] = str(tmp_path_factory.mktemp("no-models"))


@pytest.fixture(autouse=True)
def configuration(tmp_path_factory, monkeypatch):
    """A configuration folder for each test, so that none reads or writes the user's presets."""
    folder = tmp_path_factory.getbasetemp() / "configuration" / uuid.uuid4().hex
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    monkeypatch.setenv("WORKBENCH_MODELS", str(folder.with_name(f"{folder.name}-models")))
    return folder
