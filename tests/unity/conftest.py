import pytest

from testkit.scripted import ScriptedServer, make_object
from testkit.unity.player import Player, build, build_package, has_mono


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The package's builder, and the program that runs the package against the stand-in engine."""
    if not has_mono():
        pytest.skip("needs unity-csc and unity-mono, which .ci/install-csharp installs")
    folder = tmp_path_factory.mktemp("unity")
    package = build_package(folder)
    return package, build(folder, package)


@pytest.fixture
def home(tmp_path, monkeypatch, home):
    folder = tmp_path / "José 测试" / home.name
    monkeypatch.setenv("ARBRIDGE_HOME", str(folder))
    monkeypatch.delenv("ARBRIDGE_PAIRING_CODE", raising=False)
    return folder


@pytest.fixture
def server(home):
    with ScriptedServer() as scripted:
        scripted.objects["ball"] = make_object()
        yield scripted


@pytest.fixture
def culture():
    """Turkish has both the decimal comma and the dotless i. A test may ask for others."""
    return "tr-TR"


@pytest.fixture
def unity(built, server, culture):
    """A game whose environment points at `server`. No exception may reach its Console."""
    with Player(built[1], server.environment, culture) as player:
        yield player
        assert player.Engine.Errors == []


@pytest.fixture
def bridge(unity):
    """Not yet updated, so a `Witness` misses nothing."""
    return unity.add("ARBridge")


@pytest.fixture
def send(unity, server, bridge):
    """Publishes states until one has reached the game and `condition` holds. The components have then seen it."""

    def publish(condition=lambda: True):
        def has_arrived():
            sequence = server.step()
            return unity.until(lambda: bridge.Sequence >= sequence) and condition()

        unity.until(has_arrived)

    return publish


@pytest.fixture(scope="session", params=["de-DE", "tr-TR"])
def core(built, request):
    """For tests that leave nothing behind, so that they can share a process."""
    with Player(built[1], culture=request.param) as player:
        yield player
