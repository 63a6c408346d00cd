import pytest

from testkit.desktop import virtual_display
from testkit.godot.engine import (
    GODOT,
    SAMPLE,
    Godot,
    complaints,
    free_port,
    make_project,
    open_in_editor,
)
from testkit.scripted import ScriptedServer, make_object


@pytest.fixture(scope="session")
def first_import(tmp_path_factory):
    """An empty project with the addon, and what the editor printed on first opening it."""
    if not GODOT:
        pytest.skip("Godot 4 is not on the PATH, and GODOT is not set")
    folder = make_project(tmp_path_factory.mktemp("godot") / "José 测试")
    return folder, open_in_editor(folder)


@pytest.fixture(scope="session")
def project(first_import):
    return first_import[0]


@pytest.fixture(scope="session")
def sample(project):
    """A copy of the sample, prepared as its README says."""
    folder = make_project(project.with_name("the sample"), SAMPLE)
    assert complaints(open_in_editor(folder)) == []
    return folder


@pytest.fixture(scope="session")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture
def server():
    with ScriptedServer() as scripted:
        scripted.objects["ball"] = make_object()
        yield scripted


@pytest.fixture
def godot(project, server):
    """Connected to `server`, with its ball found."""
    with Godot(project, server.port) as engine:
        engine.show(server)
        assert engine.take_events() == ["connected", "found ball"]
        yield engine


@pytest.fixture
def alone(project):
    """With no server."""
    with Godot(project, free_port()) as engine:
        yield engine
